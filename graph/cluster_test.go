package graph_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store"
)

// everyFigure reads each table of the demo's node.
var everyFigure = []string{
	`runs(filter: "score > 0", orderBy: {metric: F1}) { items { number ` + selectTables + ` } }`,
	`runs { items { latency { mean p50 p99 } warnings { message } quickFilters { count } fieldGroups { rows { annotated predicted exact } } } }`,
	`run { narrow(tags: ["source:fax"]) { ` + selectTables + ` latency { p95 } groups: fieldGroups { rows { missed extra } } } }`,
	`run { predictions(outcomes: [INCORRECT, EXTRA], first: 200) { totalCount items { documentId field { path } annotated predicted confidence reason } } }`,
	`run { fields { items { documents(search: "1", orderBy: {metric: TOTAL_ERRORS, direction: DESC}, first: 5) { totalCount items { documentId } }
		predictions(first: 5, after: "b2Zmc2V0OjU") { totalCount items { documentId annotatedRows } } } } }`,
	`run { documents(first: 5) { items { annotationChanged rows(withErrors: true) { totalCount items { predictions { outcome } } } } } }`,
	`dataset { tags { tag count } documents(tags: ["source:fax"], first: 10) { totalCount items { id values source { size } } } }`,
}

func TestAClusterGivesTheFiguresOfOneServer(t *testing.T) {
	shards := enginetest.Cluster(t, "two", 2)
	single := start(t, apptest.WithDemo())
	sharded := start(t, apptest.WithDemo(), apptest.With(func(c *config.Server) { c.Database, c.Cluster = shards[0].Options(), "two" }))
	analysis, err := os.ReadFile("../internal/analysis/testdata/everything.graphql")
	if err != nil {
		t.Fatal(err)
	}
	// Sums of squares are added up in another order.
	if diff := cmp.Diff(single.get(string(analysis)), sharded.get(string(analysis)), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Errorf("the analysis:\n%.3000s", diff)
	}
	for _, format := range []string{"csv", "documents", "results", "dataset"} {
		path := "/exports?node=invoices&format=" + format
		if !bytes.Equal(single.Get(t, path), sharded.Get(t, path)) {
			t.Errorf("%s differs", path)
		}
	}
	for _, a := range []api{single, sharded} {
		a.get(`mutation { renameExtractNode(node: "invoices", name: "n") { name }
			correctAnnotation(node: "n", id: "d1", path: "items.amount", rows: [0], value: 1) { id }
			deleteDocuments(node: "n", ids: ["d2"]) { deleted } rerun(node: "n", number: 3) { number } }`)
		a.settle()
	}
	for _, selection := range everyFigure {
		if diff := cmp.Diff(single.get(onNode(selection)), sharded.get(onNode(selection))); diff != "" {
			t.Errorf("%s\n%.3000s", selection, diff)
		}
	}
	for i, shard := range shards {
		conn, err := clickhouse.Open(shard.Options())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		var own, foreign uint64
		err = conn.QueryRow(t.Context(), fmt.Sprintf("SELECT countIf(doc %% 2 = %d), countIf(doc %% 2 != %[1]d) FROM outcomes_local", i)).Scan(&own, &foreign)
		if err != nil || own == 0 || foreign != 0 {
			t.Errorf("shard %d has %d outcomes of its documents and %d of others: %v", i, own, foreign, err)
		}
	}

	_, err = store.Open(t.Context(), store.Config{Options: shards[0].Options(), ReadOnly: true})
	if !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "cluster two with 2 shards") {
		t.Errorf("opening a sharded store without its cluster: %v", err)
	}

	if err := shards[1].Close(); err != nil {
		t.Fatal(err)
	}
	for _, selection := range []string{`fields(filter: "f1 > 1") { totalCount }`, `documents { totalCount }`, `narrow(tags: ["x"]) { score }`} {
		sharded.refuse(onRun(selection), "UNAVAILABLE", "cannot be reached")
	}
	sharded.refuse(evaluate, "UNAVAILABLE", "cannot be reached", vars{"predictions": sharded.file(`{"id": "d1", "due_date": "x"}`)})
}

func TestOneServerWritesAndOthersRead(t *testing.T) {
	database := enginetest.Options(t)
	on := func(readOnly bool) apptest.Option {
		return apptest.With(func(c *config.Server) { c.Database, c.Temporary, c.ReadOnly = database, false, readOnly })
	}
	writer := start(t, on(false))
	reader := start(t, on(true))
	if _, err := store.Open(t.Context(), store.Config{Options: database}); !fault.Is(err, fault.Conflict) {
		t.Errorf("a second writer: %v", err)
	}
	for range 2 {
		writer.get(evaluate, vars{"truth": writer.file(one, two), "predictions": writer.file(one, two)})
		writer.Restart(t)
	}
	reader.expect(onNode(`runs { items { fields { totalCount } } }`), `[2, 2]`)
	writer.get(`mutation { deleteRun(node: "n", number: 1) starVersion(node: "n", number: 1) { number } }`)
	reader.expect(onNode(`runs { items { number version { starred } } }`), `[{"number": 2, "version": true}]`)
	reader.refuse(`mutation { deleteExtractNode(node: "n") }`, "FORBIDDEN", "read-only")
	writer.get(`mutation { deleteExtractNode(node: "n") }`)
	reader.expect(`{ extractNodes { totalCount } }`, `0`)
}
