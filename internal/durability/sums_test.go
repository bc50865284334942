package durability_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// ragged returns documents with lists, a group and a table within a table, any part of which may be missing.
func ragged(seed uint64, documents int) (lines file) {
	random := rand.New(rand.NewPCG(seed, 0))
	value := func() string { return []string{`null`, `"a"`, `"b"`, `["a", "c"]`}[random.IntN(4)] }
	list := func(item func() string) string {
		items := make([]string, random.IntN(4))
		for i := range items {
			items[i] = item()
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	part := func() string { return fmt.Sprintf(`{"code": %s}`, value()) }
	item := func() string { return fmt.Sprintf(`{"sku": %s, "qty": %s, "parts": %s}`, value(), value(), list(part)) }
	for i := range documents {
		if random.IntN(10) > 0 {
			lines = fmt.Appendf(lines, `{"id": "d%d", "values": {"total": %s, "vendor": {"name": %s}, "items": %s}}`+"\n", i, value(), value(), list(item))
		}
	}
	return lines
}

func TestTheStoredSumsAreThoseOfTheOutcomes(t *testing.T) {
	t.Parallel()
	options := enginetest.Options(t)
	s := apptest.Start(t, on(options))
	apply(t, s, evaluate("n", ragged(1, 300), ragged(2, 300)), evaluate("n", nil, ragged(3, 300)))
	const (
		columns = "correct, correct_missing, incorrect, missed, extra, as_missing, documents_with_errors, annotated_documents"
		counted = `countIf(outcome = 'CORRECT'), countIf(outcome = 'CORRECT_MISSING'), countIf(outcome = 'INCORRECT'), countIf(outcome = 'MISSED'),
			countIf(outcome = 'EXTRA'), countIf(annotated_as_missing), uniqExactIf(doc, outcome IN ('INCORRECT', 'MISSED', 'EXTRA')),
			uniqExactIf(doc, outcome IN ('CORRECT', 'INCORRECT', 'MISSED')) FROM outcomes`
	)
	summed := "sum(" + strings.ReplaceAll(columns, ", ", "), sum(") + ")"
	ch := connect(t, options)
	for stored, recounted := range map[string]string{
		"run, field, doc, " + columns + " FROM cells":                                                "run, field, doc, " + counted + " GROUP BY run, field, doc",
		"run, doc, " + columns + " FROM document_totals":                                             "run, doc, " + counted + " GROUP BY run, doc",
		"run, item, " + summed + " FROM totals WHERE item IN (SELECT field FROM cells) GROUP BY ALL": "run, field, " + counted + " GROUP BY run, field",
	} {
		rows := ch.count("(SELECT " + stored + ")")
		if differing := ch.count("(SELECT " + recounted + " EXCEPT SELECT " + stored + ")"); differing > 0 || rows == 0 || rows != ch.count("(SELECT "+recounted+")") {
			t.Errorf("%d of %d rows differ in: %s", differing, rows, stored)
		}
	}

	// A narrowed run is summed in SQL, its groups too.
	const groups = `groups: fieldGroups { path metrics { correctValues totalErrors annotatedAsMissing documentsWithErrors } rows { annotated predicted exact missed extra } }`
	var answer struct {
		ExtractNode struct{ Run struct{ Groups, Narrow any } }
	}
	s.Query(t, `{ extractNode(name: "n") { run(number: 2) { `+groups+` narrow(only: "document != 'none'") { `+groups+` } } } }`, nil, &answer)
	run := answer.ExtractNode.Run
	if whole, narrowed := fmt.Sprint(map[string]any{"groups": run.Groups}), fmt.Sprint(run.Narrow); whole != narrowed || !strings.Contains(whole, "items.parts") {
		t.Errorf("the groups are\n%s\nand summed in SQL\n%s", whole, narrowed)
	}
}

func TestMergesWaitForALargeBatchAndThenGoOn(t *testing.T) {
	t.Parallel()
	options := enginetest.Options(t)
	st := open(t, store.Config{Options: options, Embedded: true, Temporary: true})
	batch, err := st.BeginBatch(t.Context(), 1)
	must(t, err)
	w := st.NewDocumentWriter(1, batch)
	const blocks, rows = 20, 1000
	for i := range uint32(blocks * rows) {
		must(t, w.Add(t.Context(), nil, &model.Document{Record: record.Record{ID: "d", Annotation: record.None}, Doc: i + 1}))
		if (i+1)%rows == 0 {
			must(t, w.Flush(t.Context()))
		}
	}
	ch := connect(t, options)
	const parts = "system.parts WHERE active AND database = currentDatabase() AND table = 'documents'"
	err = ch.conn.Exec(t.Context(), "OPTIMIZE TABLE documents FINAL")
	if found := ch.count(parts); found != blocks || db.Exception(err) != proto.ErrAborted {
		t.Fatalf("the batch has %d parts, and a merge gave %v", found, err)
	}
	st.EndBatch(batch)
	eventually(t, "the parts are merged", func() bool { return ch.count(parts) < blocks })
	if found := ch.count("documents"); found != blocks*rows {
		t.Errorf("%d documents are stored", found)
	}
}
