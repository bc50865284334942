package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// RowColumns are those of the table totals that count the rows of a group.
var RowColumns = []string{"rows_paired", "rows_exact", "rows_missed", "rows_extra"}

// The first six base counts are counts of outcomes. The two others count documents.
var (
	outcomeColumns = metric.Columns[:metric.OutcomeCounts]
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
	cells, noCounts, noRows := vs.rows(p, cellGrain), eachColumn("0 AS %s", metric.Columns[:]), eachColumn("0 AS %s", RowColumns)
	sql := fmt.Sprintf(`SELECT run, field AS item, %s, %s FROM %s GROUP BY run, field
		UNION ALL SELECT toUInt32(intDiv(arrayJoin(%s) AS key, 65536)) AS run, toUInt16(key %% 65536), %s, %[2]s WHERE key > 0`,
		summedCounts, noRows, cells, db.Numbers(slices.Concat(items, fields)), noCounts)
	if !groups {
		return sql
	}
	return sql + fmt.Sprintf(`
		UNION ALL SELECT run, toUInt16(transform(run * 65536 + field, %s, %s, 0)) AS item, %s, %s, %s
		FROM %s GROUP BY run, item
		UNION ALL SELECT run, toUInt16(table_rows[at]) AS item, %s,
			sum(table_rows[at + 1]), sum(table_rows[at + 2]), sum(table_rows[at + 3]), sum(table_rows[at + 4])
		FROM (SELECT run, table_rows FROM %s) ARRAY JOIN range(1, length(table_rows), 5) AS at GROUP BY run, item`,
		db.Numbers(fields), db.Numbers(groupOfField), eachColumn("sum(%s)", outcomeColumns),
		eachColumn("uniqExactIf(doc, %s)", metric.Columns[len(outcomeColumns):]), noRows, cells, noCounts, vs.rows(p, documentGrain))
}

// itemKey packs a run and one of its fields or groups into one number.
func itemKey(run uint32, item uint16) uint64 { return uint64(run)<<16 | uint64(item) }
