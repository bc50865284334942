package server_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/npmcache"
)

func follow(selection string) string {
	return `subscription { runProgress(node: "n", number: 2) { status ` + selection + ` } }`
}

func TestSubscribersShareTheWork(t *testing.T) {
	debug := func(c *config.Server) { c.LogLevel = "debug" }
	writer := apptest.Start(t, debug, func(c *config.Server) {
		c.Temporary = false
		c.Database = enginetest.Options(t)
	})
	reader := apptest.Start(t, debug, func(c *config.Server) {
		c.Database = writer.Config().Database
		c.ReadOnly = true
	})
	seed(t, writer)
	writer.Query(t, startRun, nil, nil)

	// The list is loaded once for all who select it, and the document once for all who sent the same operation.
	const list = "node { dataset { documents { items { id } } } }"
	const document = `node { dataset { document(id: "d") { id } } }`
	const perKind = 75
	headsBefore := strings.Count(writer.Log(), `name="document heads"`)
	var subscribers []func(string) bool
	for _, s := range []*apptest.Server{writer, reader} {
		for i := range perKind {
			for _, selection := range []string{document, fmt.Sprintf("a%d: name %s", i, list)} {
				await := subscribe(t, s, follow(selection))
				if !await(`"id":"d"`) {
					t.Fatal("no first event")
				}
				subscribers = append(subscribers, await)
			}
		}
	}
	writer.Query(t, cancelRun, nil, nil)
	for _, await := range subscribers {
		if !await("CANCELLED") || !await("event: complete") {
			t.Fatal("a subscriber missed the end")
		}
	}
	// Each server has seen two states, and the writer perhaps a third as the run stopped.
	log := writer.Log() + reader.Log()
	lists := strings.Count(log, `name="documents of datasets"`)
	documents := strings.Count(log, `name="document heads"`) - headsBefore
	if lists < 4 || lists > 5 || documents < 4 || documents > 5 {
		t.Errorf("%d subscribers loaded the list %d times and the document %d times", len(subscribers), lists, documents)
	}
}

func TestSubscriberWhoStopsReadingHoldsUpNobody(t *testing.T) {
	s := apptest.Start(t)
	record := map[string]any{"id": "d", "text": each(1<<20, "x"), "values": map[string]any{"a": "b"}}
	s.Query(t, `mutation($r: RecordsInput!) { evaluate(node: "n", annotations: $r, predictions: $r) { number } }`,
		map[string]any{"r": map[string]any{"records": []any{record}}}, nil)
	s.Query(t, startRun, nil, nil)
	// An event is larger than the buffers of a connection.
	query := follow(`node { dataset { document(id: "d") { ` + each(10, "a{i}: text ") + ` } } }`)
	subscribe(t, s, query)
	ws, err := dial(t, s, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	ws.send("subscribe", map[string]string{"query": query})
	await := subscribe(t, s, query)
	if !await("RUNNING") {
		t.Fatal("no first event")
	}
	s.Query(t, cancelRun, nil, nil)
	if !await("CANCELLED") || !await("event: complete") {
		t.Error("the stream did not end with the run")
	}
	s.Restart(t) // nor do they keep the server from stopping
}

func TestSubscriberOverALimitStopsAlone(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Restart(t, func(c *config.Server) { c.Limits.MaxQueryTime = 300 * time.Millisecond })
	s.Query(t, startRun, nil, nil)
	stall(t, s)
	modest := subscribe(t, s, follow(""))
	greedy := subscribe(t, s, follow("node { run { predictions { items { annotated } } } }"))
	if !greedy("LIMIT_EXCEEDED") || !greedy("event: complete") {
		t.Error("the slow answer was not stopped")
	}
	s.Query(t, cancelRun, nil, nil)
	if !modest("CANCELLED") {
		t.Error("the wait for an event counted towards the limit")
	}
}

func TestResumedSubscriptionStartsFromThePresent(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Query(t, startRun, nil, nil)
	for range 3 {
		await := subscribe(t, s, follow(""))
		if !await("RUNNING") {
			t.Fatal("a new subscriber got the end of an earlier one")
		}
		s.Query(t, cancelRun, nil, nil)
		if !await("CANCELLED") {
			t.Fatal("the subscriber missed the end")
		}
		s.Query(t, `mutation { resumeRun(node: "n", number: 2) { number } }`, nil, nil)
	}
}

func TestWaitingSubscriberLetsSpaceBeReclaimed(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Query(t, startRun, nil, nil)
	if !watch(t, s)("RUNNING") {
		t.Fatal("no first event")
	}
	s.Query(t, `mutation { createExtractNode(name: "gone") { name }
		commitDataset(node: "gone", annotations: {records: [{id: "gone", values: {a: 1}}]}) { added }
		deleteExtractNode(node: "gone") }`, nil, nil)
	conn := database(t, s)
	eventually(t, "the deleted document was removed", func() bool {
		var rows uint64
		return conn.QueryRow(t.Context(), "SELECT count() FROM documents WHERE id = 'gone'").Scan(&rows) == nil && rows == 0
	})
}

func TestGraphQLSSEClient(t *testing.T) {
	dir, err := npmcache.Package{
		Name: "graphql-sse", Version: "2.6.1", Purpose: "a client of server-sent events",
		Files:     []string{"lib/client.mjs", "lib/parser.mjs", "lib/common.mjs", "lib/utils.mjs"},
		Integrity: "sha512-0KbuzZlrSx2a3BlnyaL0Rf6nHd/giVUGpo8MZiEEugeQIwitnKk5RVWkriXUpuPKxMw1p4GfxYLlEmR9DR21dQ==",
	}.Fetch(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	s := apptest.Start(t, withTokens)
	seed(t, s)
	const script = `const [, module, url, token, query] = process.argv;
		const client = (await import(module)).createClient({ url, headers: { Authorization: "Bearer " + token }, retryAttempts: 0 });
		for await (const result of client.iterate({ query })) console.log(JSON.stringify(result));`
	for query, want := range map[string]apptest.Response{
		`subscription { runProgress(node: "n", number: 1) { status } }`: {Data: []byte(`{"runProgress":{"status":"COMPLETED"}}`)},
		"{ readOnly }":            {Data: []byte(`{"readOnly":false}`)},
		"subscription {":          refusal("GRAPHQL_PARSE_FAILED"),
		"subscription { absent }": refusal("GRAPHQL_VALIDATION_FAILED"),
		`subscription($n: Int!) { runProgress(node: "n", number: $n) { status } }`: refusal("GRAPHQL_VALIDATION_FAILED"),
		follow(each(101, "a{i}: name ")):                                           refusal("LIMIT_EXCEEDED"),
		follow(""):                                                                 refusal("NOT_FOUND"),
		createNode:                                                                 refusal("FORBIDDEN"),
	} {
		output, err := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", script,
			filepath.Join(dir, "lib/client.mjs"), s.URL+"/graphql", readToken, query).CombinedOutput()
		var got apptest.Response
		if err != nil || json.Unmarshal(output, &got) != nil || got.Code() != want.Code() || string(got.Data) != string(want.Data) {
			t.Errorf("%.80s: %v, %s", query, err, output)
		}
	}
}

func refusal(code string) apptest.Response {
	var failure apptest.Error
	failure.Extensions.Code = code
	return apptest.Response{Errors: []apptest.Error{failure}}
}
