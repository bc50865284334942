package durability_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

// largeRun has 200,000 values, and wrong ones in the documents that a function picks.
func largeRun(wrong func(doc int) bool) (lines file) {
	for doc := range 500 {
		lines = fmt.Appendf(lines, `{"id": "d%d", "tags": ["scanner:s%d"], "values": {"rows": [`, doc, doc%5)
		for row := range 200 {
			lines = fmt.Appendf(lines, `{"a": "x%d", "b": "%t"},`, row, wrong(doc) && row < 9+doc%7)
		}
		lines = append(lines[:len(lines)-1], "]}}\n"...)
	}
	return lines
}

func TestLargeRunsArePrepared(t *testing.T) {
	t.Parallel()
	database := enginetest.Options(t)
	tables := connect(t, database)
	const done = "prepared FINAL WHERE stamp != ''"
	writer := apptest.Start(t, on(database))
	apply(t, writer,
		evaluate("small", invoices(1, 0, 20), invoices(2, 0, 20)),
		evaluate("n", largeRun(func(int) bool { return false }), largeRun(func(doc int) bool { return doc%11 == 0 })),
		evaluate("n", nil, largeRun(func(doc int) bool { return doc%5 == 3 })))
	eventually(t, "both large runs are prepared", func() bool { return tables.count(done) == 2 })

	// answers returns what a new server says, and the names of the queries that it makes for that.
	answers := func(database *clickhouse.Options) (said string, asked map[string]bool) {
		s := apptest.Start(t, on(database), readOnly, func(c *config.Server) { c.LogLevel = "debug" })
		for _, page := range []string{"run?", "run/compare?", "run/insights?", "run/documents?", "field?field=rows.b&"} {
			s.Get(t, "/"+page+"node=n&run=2")
		}
		asked = map[string]bool{}
		for _, found := range regexp.MustCompile(`msg=query name="?([a-z ]+?)"? duration`).FindAllStringSubmatch(s.Log(), -1) {
			asked[found[1]] = true
		}
		said = string(s.Do(t, `{ extractNode(name: "n") { run(number: 2) { weakSlices { only pValue } diagnoses { evidence } comparison {
			score { delta pValue } weakSlices { only pValue documentCount } changedCounts { fixed broken stillWrong }
			fieldGroups { changes { delta verdict } fields { changes { before after interval { low high } } } } } } } }`, nil).Data)
		must(t, s.App.Close())
		return said, asked
	}
	costly := []string{"counts by field", "counts by run", "spread of the score", "documents by value", "count changed values", "count errors", "wrong pairs", "breakdown"}
	prepared, asked := answers(database)
	for _, name := range costly {
		if asked[name] {
			t.Errorf("the pages of a prepared run made the query %q", name)
		}
	}
	if !strings.Contains(prepared, "s3") {
		t.Errorf("no weak slice in %s", prepared)
	}

	// A backup has none of it.
	other := enginetest.Options(t)
	restored := restore(t, apptest.Start(t, on(other)), writer.Get(t, "/backup"))
	must(t, restored.App.Close())
	must(t, connect(t, other).conn.Exec(t.Context(), "TRUNCATE TABLE prepared"))
	computed, asked := answers(other)
	for _, name := range costly {
		if !asked[name] {
			t.Errorf("the pages of an unprepared run did without the query %q", name)
		}
	}
	if computed != prepared {
		t.Errorf("prepared: %s\ncomputed: %s", prepared, computed)
	}

	// Tags are today's, whether or not the run has been prepared again yet.
	retagged := strings.ReplaceAll(string(largeRun(func(int) bool { return false })), "scanner:s", "scanner:new")
	apply(t, writer, mutation("n", `commitDataset(node: $node, annotations: {upload: $file}) { updated }`).with(file(retagged)))
	if now, _ := answers(database); now != strings.ReplaceAll(prepared, "s3", "new3") {
		t.Errorf("after the tags changed: %s", now)
	}

	apply(t, writer, mutation("n", deleteRun, 1))
	eventually(t, "nothing of the deleted run is left, and the other is prepared anew", func() bool {
		return tables.count("prepared WHERE baseline != 0") == 0 && tables.count(done) == 1
	})
	apply(t, writer, mutation("n", deleteNode))
	eventually(t, "nothing of the node is left", func() bool { return tables.count("prepared") == 0 })
}

// The list of runs is read from the catalog, which changes, so it must not be remembered.
func TestSortedRunsFollowTheCatalog(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	apply(t, s, evaluate("n", invoices(1, 0, 20), invoices(2, 0, 20)), mutation("n", startBatches))
	const list = `{ extractNode(name: "n") { runs(filter: "documents > 0") { totalCount } } }`
	before := string(s.Do(t, list, nil).Data)
	apply(t, s, addPredictions("n", 2, invoices(3, 0, 20)))
	if after := string(s.Do(t, list, nil).Data); !strings.Contains(before, ":1}") || !strings.Contains(after, ":2}") {
		t.Errorf("%s, and then %s", before, after)
	}
}
