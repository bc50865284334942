package server_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

// seedWide makes the node "n" with many fields, and a completed run.
func seedWide(t *testing.T, s *apptest.Server, fields int) {
	t.Helper()
	values := map[string]any{}
	for i := range fields {
		values[fmt.Sprint("field", i)] = "text"
	}
	records := map[string]any{"records": []any{map[string]any{"id": "d", "values": values}}}
	s.Query(t, `mutation($r: RecordsInput!) { evaluate(node: "n", annotations: $r, predictions: $r) { number } }`, map[string]any{"r": records}, nil)
}

// forEachField selects something of the run, once for each of its fields.
func forEachField(selection string) string {
	return "run { fields(first: 1000) { items { trend(first: 1) { run { " + selection + " } } } } }"
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestNoResolverRunsOnceTheAnswerIsLost(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) { c.Limits.MaxQueryCost = 8000 })
	seedWide(t, s, 1000)
	const yaml = "version { definition { taxonomy { yaml } } }"
	one := allocated(func() { s.Query(t, `{ extractNode(name: "n") { run { `+yaml+` } } }`, nil, nil) })
	all := allocated(func() {
		wantError(t, s.Do(t, `{ extractNode(name: "n") { `+forEachField(yaml)+` } }`, nil), "LIMIT_EXCEEDED", "grew past")
	})
	if all > 300*one {
		t.Errorf("the refused query took the memory of %d of its 1,000 taxonomies", all/one)
	}
}

func TestAllThatAnAnswerRepeatsIsCharged(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) { c.Limits.MaxQueryCost = 20_000 })
	seedWide(t, s, 100)
	const edit = `mutation($i: String!, $e: [String!]) {
		editTaxonomy(node: "n", edits: [{instructions: $i}, {defaults: {emptyValues: $e}}]) { name } }`
	s.Query(t, edit, map[string]any{"i": each(20_000, "\x01"), "e": []string{each(100_000, "x")}}, nil)
	for about, selection := range map[string]string{
		"a long alias":       each(100_000, "a") + ": number",
		"a long argument":    "narrow(documentIds: [" + each(5000, `"d{i}" `) + "]) { number }",
		"control characters": "node { definition { taxonomy { instructions } } }",
		"a list of texts":    "node { definition { taxonomy { defaults { emptyValues } } } }",
	} {
		t.Run(about, func(t *testing.T) {
			s.Query(t, `{ extractNode(name: "n") { run { `+selection+` } } }`, nil, nil)
			wantError(t, s.Do(t, `{ extractNode(name: "n") { `+forEachField(selection)+` } }`, nil), "LIMIT_EXCEEDED", "grew past")
		})
	}
}

func TestErrorsOfManyItemsAreCutShort(t *testing.T) {
	s := apptest.Start(t)
	seedWide(t, s, 100)
	response := s.Do(t, `{ extractNode(name: "n") { `+forEachField(`field(path: "absent") { path }`)+` } }`, nil)
	wantError(t, response, "NOT_FOUND", "absent")
	if len(response.Errors) != 20 {
		t.Errorf("%d errors", len(response.Errors))
	}
}

func TestDeferIsRefused(t *testing.T) {
	wantError(t, apptest.Start(t).Do(t, `{ extractNode(name: "n") { run { ... @defer { score } } } }`, nil), "BAD_INPUT", "@defer")
}

func TestOneQueryLeavesRoomForOthers(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	running := stall(t, s)
	most := uint64(max(4, runtime.GOMAXPROCS(0)))
	send(t, s, `{ extractNode(name: "n") { run {`+each(100, "a{i}: predictions(first: {next}) { totalCount } ")+`} } }`)
	eventually(t, "the SQL queries started", func() bool { return running() >= min(most, 100) })
	if n := nodeCount(t, s); n != 1 {
		t.Errorf("meanwhile another client sees %d nodes", n)
	}
	if n := running(); n > most {
		t.Errorf("%d SQL queries run for one request", n)
	}
}

func TestLargeAnswersTakeTurns(t *testing.T) {
	s := apptest.Start(t)
	seedWide(t, s, 250)
	var requests sync.WaitGroup
	for range 6 {
		requests.Go(func() {
			response := s.Do(t, `{ extractNode(name: "n") { definition { taxonomy { fields { group { fields { id } } } } } } }`, nil)
			if n := strings.Count(string(response.Data), `"id"`); n != 250*250 {
				t.Errorf("%d values, and %+v", n, response.Errors)
			}
		})
	}
	requests.Wait()
}

func TestQueryIsStoppedWhenMemoryGrows(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Restart(t, func(c *config.Server) { c.Limits.MaxQueryMemory = 64 << 20 })
	stall(t, s)
	answer := send(t, s, readOutcomes)
	var loaded [][]byte // the server runs in this process
	eventually(t, "the query was stopped", func() bool {
		loaded = append(loaded, make([]byte, 1<<20))
		return len(answer) > 0
	})
	runtime.KeepAlive(loaded)
	if got := <-answer; !strings.Contains(got, "`maxQueryMemory`") {
		t.Errorf("got %s", got)
	}
}

func TestLimitsApplyToAMutationsResultAndNotToItsChange(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Restart(t, func(c *config.Server) { c.Limits.MaxQueryTime = 300 * time.Millisecond })
	stall(t, s)
	response := s.Do(t, `mutation {
		first: renameExtractNode(node: "n", name: "renamed") { run { predictions { items { annotated } } } }
		second: deleteExtractNode(node: "renamed") }`, nil)
	wantError(t, response, "LIMIT_EXCEEDED", `"first" was carried out`)
	if path := response.Errors[0].Path; !slices.Equal(path, []any{"first", "run"}) {
		t.Errorf("the error is at %v, and not within the result", path)
	}
	if got := s.Do(t, `{ extractNodes { items { name } } }`, nil); !strings.Contains(string(got.Data), "renamed") {
		t.Errorf("afterwards the nodes are %s", got.Data)
	}
}
