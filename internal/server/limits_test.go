package server_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

// each repeats a text n times, with {i} counting from 0 and {next} from 1.
func each(n int, format string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("{i}", fmt.Sprint(i), "{next}", fmt.Sprint(i+1)).Replace(format))
	}
	return text.String()
}

func nested(depth int) map[string]any {
	value := map[string]any{}
	for range depth {
		value = map[string]any{"not": value}
	}
	return value
}

const filterFields = `query($w: MetricFilter) { extractNode(name: "n") { run { fields(where: $w) { totalCount } } } }`

func TestOversizedRequestsAreRefused(t *testing.T) {
	s := apptest.Start(t)
	for _, c := range []struct {
		want, query string
		variables   map[string]any
	}{
		{want: "256 KiB", query: "{ readOnly }" + strings.Repeat(" ", 256<<10)},
		{want: "`maxQueryTokens`", query: `{ extractNode(name: [` + each(10_000, "1 ") + `]) { name } }`},
		{want: "`maxQueryDepth`", query: `{ extractNode(name: "n") {` + each(10, "run { node {") + "name" + each(22, "}")},
		{want: "`maxQueryDepth`", query: each(2000, "{ a ")},
		{want: "`maxQueryDepth`", query: `{ extractNode(name: "n") { ...F0 } } fragment F10 on ExtractNode { name }` +
			each(10, "fragment F{i} on ExtractNode { run { node { ...F{next} } } }")},
		{want: "`maxQueryAliases`", query: "{" + each(101, "a{i}: readOnly ") + "}"},
		{want: "times in one place", query: "{" + each(5000, "readOnly ") + "}"},
		{want: "written out", query: "{ ...F0 }" + each(60, "fragment F{i} on Query { ...F{next} ...F{next} }")},
		{want: "operations and fragments", query: each(201, "query Q{i} { readOnly }")},
		{want: "`maxQueryCost`", query: `{ extractNodes(first: 1000) { items { runs(first: 1000) { items { name } } } } }`},
		{want: "`maxQueryCost`", query: `{ extractNodes { items { runs { items { documents { items { documentId } } } } } } }`},
		{want: "`maxQueryCost`", query: `query($n: Int!) { extractNodes(first: $n) { items { ...F } } }
			fragment F on ExtractNode { runs(first: $n) { items { name } } }`, variables: map[string]any{"n": 1000}},
		{want: "nests more than 64", query: filterFields, variables: map[string]any{"w": nested(100)}},
		{want: "nests more than 64", query: `{ extractNode(name: "n") { runs(where: ` + each(100, "{not: ") + "{}" + each(100, "}") + `) { totalCount } } }`},
		{want: "/uploads", query: "{ readOnly }", variables: map[string]any{"v": make([]int, 300_000)}},
		{want: "`maxBodySize`", query: "{ readOnly }", variables: map[string]any{"v": strings.Repeat("x", 8<<20)}},
	} {
		t.Run(c.want, func(t *testing.T) { wantError(t, s.Do(t, c.query, c.variables), "LIMIT_EXCEEDED", c.want) })
	}
	wantAnswer(t, "values that no query uses", 413, "LIMIT_EXCEEDED")(s.Send(t, "POST", "/graphql",
		[]byte(`{"query": "{ readOnly }", "extensions": {"v": [`+strings.Repeat("0,", 1<<20)+"0]}}"), "Content-Type", "application/json"))
	wantError(t, s.Do(t, "{ ...F } fragment F on Query { ...F }", nil), "GRAPHQL_VALIDATION_FAILED", "within itself")
}

func TestOversizedFiltersAreRefused(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	const byText = `query($f: String) { extractNode(name: "n") { run { fields(filter: $f) { totalCount } } } }`
	wantError(t, s.Do(t, byText, map[string]any{"f": "F1 < 1" + each(4000, " ")}), "LIMIT_EXCEEDED", "4000 bytes")
	for n, want := range map[int]string{99: "", 101: "LIMIT_EXCEEDED"} {
		text := s.Do(t, byText, map[string]any{"f": "F1 < 1" + each(n-1, " or F1 = {i}")})
		typed := s.Do(t, filterFields, map[string]any{"w": map[string]any{"or": slices.Repeat([]any{map[string]any{"f1": map[string]any{"lt": 1}}}, n)}})
		if text.Code() != want || typed.Code() != want {
			t.Errorf("%d conditions: %+v as text, %+v typed", n, text.Errors, typed.Errors)
		}
	}
}

func TestLimitsOnFilesAreTheOperators(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) {
		c.Limits = config.Limits{MaxDocumentSize: 4000, MaxDepth: 3, MaxFields: 5, MaxRowPairs: 8}
	})
	upload := func(values string) map[string]string {
		return map[string]string{"upload": s.Upload(t, "d.jsonl", []byte(`{"id": "d", "values": `+values+"}"))}
	}
	rows := func(row string) string { return `{"rows": [` + each(60, row+", ") + `{"a": "last"}]}` }
	for flag, values := range map[string]string{
		"`maxDocumentSize`": `{"a": "` + each(4000, "x") + `"}`,
		"`maxDepth`":        each(5, `{"a": `) + "1" + each(5, "}"),
		"`maxFields`":       "{" + each(5, `"a{i}": 1, `) + `"b": 1}`,
		"`maxRowPairs`":     rows(`{"a": "a{i}", "b": "b{next}"}`),
	} {
		wantError(t, s.Do(t, `mutation($a: RecordsInput!, $p: RecordsInput!) { evaluate(node: "n", annotations: $a, predictions: $p) { number } }`,
			map[string]any{"a": upload(values), "p": upload(rows(`{"a": "a{i}", "b": "b{i}"}`))}), "LIMIT_EXCEEDED", flag)
	}
	seed(t, s)
}

// endless is a body that never ends.
type endless struct{ read atomic.Bool }

func (e *endless) Read(b []byte) (int, error) {
	e.read.Store(true)
	return len(b), nil
}

func TestOversizedUploadIsToldWhy(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) { c.Limits.MaxUploadSize = 1 << 20 })
	client := &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}
	for _, declared := range []int64{9 << 30, -1, -1, -1, -1} {
		body := &endless{}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/uploads?name=a.jsonl", body)
		request.ContentLength, request.Header = declared, http.Header{"Expect": {"100-continue"}}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		answer, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil || response.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(string(answer), "for an upload") || body.read.Load() != (declared < 0) {
			t.Errorf("length %d: %s %s, %v; the body was read: %v", declared, response.Status, answer, err, body.read.Load())
		}
	}
}

func TestOrdinaryLargeQueriesPass(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	var catalogue struct{ MetricDefinitions []struct{ Name string } }
	s.Query(t, "{ metricDefinitions { name } }", nil, &catalogue)
	metrics := "fragment M on Metrics {"
	for _, metric := range catalogue.MetricDefinitions {
		metrics += " " + metric.Name
	}
	s.Query(t, introspection.Query, nil, nil)
	s.Query(t, "{"+each(100, "a{i}: readOnly ")+"}", nil, nil)
	s.Query(t, `{ extractNode(name: "n") { run {
		fields(first: 1000) { items { path metrics { ...M } documents(first: 10) { items { metrics { ...M } } } } }
		documents(first: 1000) { items { metrics { ...M } predictions { items { annotated predicted field { path } } } } }
	} } }`+metrics+"}", nil, nil)
}

func TestAnswerThatOutgrowsItsEstimateIsStopped(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) { c.Limits.MaxQueryCost = 20_000 })
	const query = `query($t: String) { readTaxonomy(file: {text: $t}) { fields { group { fields { group { fields { name } } } } } } }`
	taxonomy := func(fields int) map[string]any {
		return map[string]any{"t": "fields:\n" + each(fields, "  - name: f{i}\n")}
	}
	s.Query(t, query, taxonomy(10), nil)
	response := s.Do(t, query, taxonomy(50))
	wantError(t, response, "LIMIT_EXCEEDED", "grew past 20000 values")
	if string(response.Data) != "null" {
		t.Errorf("a shortened answer got out: %.100s", response.Data)
	}
}

func TestLongTextsCountTowardsTheCost(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) { c.Limits.MaxQueryCost = 1000 })
	long := each(100_000, "x")
	record := map[string]any{"id": "d", "text": long, "values": map[string]any{"a": long}}
	s.Query(t, `mutation($r: RecordsInput!) { evaluate(node: "n", annotations: $r, predictions: $r) { number } }`,
		map[string]any{"r": map[string]any{"records": []any{record}}}, nil)
	for _, field := range []string{"text", "values"} {
		const query = `{ extractNode(name: "n") { dataset { document(id: "d") { %s } } } }`
		s.Query(t, fmt.Sprintf(query, field), nil, nil)
		wantError(t, s.Do(t, fmt.Sprintf(query, each(3, "a{i}: "+field+" ")), nil), "LIMIT_EXCEEDED", "grew past")
	}
}

func TestArgumentsThatGqlgenLetsThroughAreChecked(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	for _, bad := range []string{"NaN", "Inf", "-infinity"} {
		wantError(t, s.Do(t, filterFields, map[string]any{"w": map[string]any{"or": []any{map[string]any{"f1": map[string]any{"lt": bad}}}}}), "BAD_INPUT", "finite")
	}
	wantError(t, s.Do(t, `query($n: Int) { extractNode(name: "n") { run(number: $n) { name } } }`, map[string]any{"n": 1<<32 + 1}), "BAD_INPUT", "32-bit")
	wantError(t, s.Do(t, `mutation { correctAnnotation(node: "n", id: "d", path: "name", value: 99999999999999999999) { id } }`, nil), "BAD_INPUT", "as a string")

	const sorted = `query($o: RunOrder) { extractNode(name: "n") { runs(orderBy: $o) { totalCount } } }`
	wantError(t, s.Do(t, sorted, map[string]any{"o": map[string]any{"by": "NAME", "direction": "desc"}}), "BAD_INPUT", `"DESC"`)

	const edit = `mutation($e: [TaxonomyEdit!]!) { editTaxonomy(node: "n", edits: $e) { name } }`
	for _, bad := range []map[string]any{{}, {"instructions": nil}, {"instructions": "a", "removeField": "city"}} {
		wantError(t, s.Do(t, edit, map[string]any{"e": []any{bad}}), "BAD_INPUT", "exactly one")
		wantError(t, s.Do(t, edit, map[string]any{"e": bad}), "BAD_INPUT", "exactly one")
	}
	s.Query(t, edit, map[string]any{"e": map[string]any{"instructions": "a"}}, nil)
}

// stall makes every read of the outcomes take minutes, and returns a way to count the reads that are under way.
func stall(t *testing.T, s *apptest.Server) (running func() uint64) {
	conn := database(t, s, "RENAME TABLE outcomes TO stalled", `CREATE VIEW outcomes AS SELECT * FROM stalled
		WHERE 0 IN (SELECT sleepEachRow(0.01) FROM numbers(30000) SETTINGS max_block_size = 1)`)
	return func() (n uint64) {
		const query = "SELECT count() FROM system.processes WHERE current_database = currentDatabase() AND query LIKE '%out' || 'comes%'"
		if err := conn.QueryRow(t.Context(), query).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
}

func TestSlowQueryIsStopped(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Restart(t, func(c *config.Server) { c.Limits.MaxQueryTime = 300 * time.Millisecond })
	running := stall(t, s)
	wantError(t, s.Do(t, readOutcomes, nil), "LIMIT_EXCEEDED", "longer than 300ms")
	eventually(t, "the SQL query stopped", func() bool { return running() == 0 })
}

func TestGreedyQueryIsStopped(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Restart(t, func(c *config.Server) { c.Limits.MaxQueryMemory = 32 << 20 })
	database(t, s, "RENAME TABLE outcomes TO greedy", "CREATE VIEW outcomes AS SELECT * FROM greedy WHERE doc IN (SELECT number FROM numbers(4000000))")
	wantError(t, s.Do(t, readOutcomes, nil), "LIMIT_EXCEEDED", "memory")
	if n := nodeCount(t, s); n != 1 {
		t.Errorf("afterwards there are %d nodes", n)
	}
}

func TestHangingUpStopsTheQuery(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	running := stall(t, s)
	ctx, hangUp := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/graphql", bytes.NewReader(fmt.Appendf(nil, `{"query": %q}`, readOutcomes)))
	request.Header.Set("Content-Type", "application/json")
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	eventually(t, "the SQL query started", func() bool { return running() > 0 })
	if n := nodeCount(t, s); n != 1 {
		t.Errorf("meanwhile another client sees %d nodes", n)
	}
	hangUp()
	eventually(t, "the SQL query stopped", func() bool { return running() == 0 })
}
