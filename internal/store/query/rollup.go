package query

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// The first six base counts are counts of outcomes. The two others count documents.
var (
	outcomeColumns = metric.Columns[:6]
	rowColumns     = []string{"rows_paired", "rows_exact", "rows_missed", "rows_extra"}
	// documentFlags derives those two where a row is about one document.
	documentFlags = metric.TotalErrors.SQL("") + " > 0 AS documents_with_errors, " + metric.AnnotatedValues.SQL("") + " > 0 AS annotated_documents"
	// countedOutcomes counts rows of outcomes under the names of the first six, and countsOfOutcome one row.
	countedOutcomes = eachOutcome("countIf(%s) AS %s")
	countsOfOutcome = eachOutcome("toUInt8(%s) AS %s")
)

// eachOutcome joins a format's texts for the condition and the column of each count of outcomes.
func eachOutcome(format string) string {
	list := make([]string, len(outcomeColumns))
	for i, column := range outcomeColumns {
		condition := "annotated_as_missing"
		if i < len(score.KindNames) {
			condition = "outcome = '" + score.KindNames[i] + "'"
		}
		list[i] = fmt.Sprintf(format, condition, column)
	}
	return strings.Join(list, ", ")
}

// The bounds on the cells of one roll-up, which takes about 200 bytes of memory for each.
const (
	minRollUpCells = 50_000
	maxRollUpCells = 800_000
	maxRollUps     = 8 // at a time
)

// RollUp sums a batch's outcomes into cells, and those into the totals of documents, fields and groups.
// docs are the batch's, in order. It takes ranges of them on one thread each, which bounds memory and costs half
// of what threads that share a range do.
func (r *Reader) RollUp(ctx context.Context, run View, batch model.Batch, docs []uint32) error {
	only := *run.Run
	only.Batches = model.Batches{{From: batch.ID, To: batch.ID}}
	cells, threads := len(docs)*run.Index.Width(), min(runtime.GOMAXPROCS(0), maxRollUps)
	ranges := min(1+cells/minRollUpCells, threads*(1+cells/(threads*maxRollUpCells)))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(threads)
	for part := range slices.Chunk(docs, 1+len(docs)/ranges) {
		g.Go(func() error {
			return r.rollUp(ctx, View{Run: &only, Index: run.Index, within: fmt.Sprintf(" AND doc BETWEEN %d AND %d", part[0], part[len(part)-1])})
		})
	}
	return g.Wait()
}

// rollUp sums the view's one batch. Each shard sums its own documents.
func (r *Reader) rollUp(ctx context.Context, v View) error {
	insert := func(ctx context.Context, table, selected string) error {
		return r.db.ExecOnShards(ctx, db.Statement{
			Name: "roll up " + table, Bulk: true, Settings: clickhouse.Settings{"max_threads": 1},
			SQL: "INSERT INTO " + r.db.LocalTable(table) + " " + r.db.Locally(fmt.Sprintf("SELECT %d AS run_id, %d AS batch_id, %s", v.ID, v.Batches[0].From, selected)),
		})
	}
	err := insert(ctx, "cells", fmt.Sprintf("field, doc, %s, %s FROM outcomes WHERE %s GROUP BY field, doc", countedOutcomes, documentFlags, v.committed()))
	if err != nil {
		return err
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		// A document can be without cells, so the join starts from its prediction.
		return insert(ctx, "document_totals", fmt.Sprintf(`doc, id, status, error, tags, annotation_hash,
			latency_ms, input_tokens, output_tokens, cost, document_type, predicted_type, table_rows, %s, %s
			FROM (SELECT * EXCEPT record FROM predictions WHERE %s) AS p
			LEFT JOIN (SELECT doc, %s FROM cells WHERE %[3]s GROUP BY doc) AS c USING doc`,
			eachColumn("%s", outcomeColumns), documentFlags, v.committed(), eachColumn("sum(%[1]s) AS %[1]s", outcomeColumns)))
	})
	g.Go(func() error { return insert(ctx, "totals", "* EXCEPT run FROM ("+Views{v}.sumCells(nil, true)+")") })
	return g.Wait()
}

// totals returns a table expression, with its WHERE, that has the view's rows in the form of the table totals.
// Those of groups may be left out unless they are asked for.
func (vs Views) totals(p *db.Params, groups bool) string {
	if vs.only() != nil {
		return "(" + vs.sumCells(p, groups) + ") WHERE true"
	}
	return "totals WHERE " + vs.committed()
}

// sumCells gives each item at least one row, even if it has no outcomes.
func (vs Views) sumCells(p *db.Params, groups bool) string {
	items, fields, groupOfField := []uint64{0}, []uint64{0}, []uint16{0}
	for _, run := range vs {
		for _, field := range run.Index.Fields {
			fields, groupOfField = append(fields, itemKey(run.ID, field.ID)), append(groupOfField, field.Group.ID)
		}
		for _, group := range run.Index.Groups {
			items = append(items, itemKey(run.ID, group.ID))
		}
	}
	cells, noCounts, noRows := vs.rows(p, cellGrain), eachColumn("0 AS %s", metric.Columns[:]), eachColumn("0 AS %s", rowColumns)
	sql := fmt.Sprintf(`SELECT run, field AS item, %s, %s FROM %s GROUP BY run, field
		UNION ALL SELECT toUInt32(intDiv(arrayJoin(%s) AS key, 65536)) AS run, toUInt16(key %% 65536), %s, %[2]s WHERE key > 0`,
		summedCounts, noRows, cells, db.Numbers(slices.Concat(items, fields)), noCounts)
	if !groups {
		return sql
	}
	documents := "predictions WHERE " + vs.committed() // document_totals may not have its rows yet
	if vs.only() != nil {
		documents = vs.rows(p, documentGrain)
	}
	return sql + fmt.Sprintf(`
		UNION ALL SELECT run, toUInt16(transform(run * 65536 + field, %s, %s, 0)) AS item, %s, %s, %s
		FROM %s GROUP BY run, item
		UNION ALL SELECT run, toUInt16(table_rows[at]) AS item, %s,
			sum(table_rows[at + 1]), sum(table_rows[at + 2]), sum(table_rows[at + 3]), sum(table_rows[at + 4])
		FROM (SELECT run, table_rows FROM %s) ARRAY JOIN range(1, length(table_rows), 5) AS at GROUP BY run, item`,
		db.Numbers(fields), db.Numbers(groupOfField), eachColumn("sum(%s)", outcomeColumns),
		eachColumn("uniqExactIf(doc, %s)", metric.Columns[len(outcomeColumns):]), noRows, cells, noCounts, documents)
}

// itemKey packs a run and one of its fields or groups into one number.
func itemKey(run uint32, item uint16) uint64 { return uint64(run)<<16 | uint64(item) }
