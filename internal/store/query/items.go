package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Item is a field or a group in one run.
type Item struct {
	ID     taxonomy.ID
	Counts metric.Counts
	Rows   RowCounts
}

// RowCounts says how the rows of a repeating group were paired.
type RowCounts struct{ Paired, Exact, Missed, Extra int64 }

// Annotated returns the number of rows in the annotations.
func (r RowCounts) Annotated() int64 { return r.Paired + r.Missed }

// Predicted returns the number of rows in the predictions.
func (r RowCounts) Predicted() int64 { return r.Paired + r.Extra }

// ItemQuery asks for fields, or for groups.
type ItemQuery struct {
	Groups bool
	// Candidates returns the ids to choose from, in their natural order. If it is nil, all are.
	Candidates func(*taxonomy.Index) []taxonomy.ID
	Filter     *metric.Filter
	Order      Order
	Window     Window
}

func (q ItemQuery) candidates(ix *taxonomy.Index) (ids []taxonomy.ID) {
	switch {
	case q.Candidates != nil:
		return q.Candidates(ix)
	case q.Groups:
		for _, group := range ix.Groups {
			ids = append(ids, group.ID)
		}
		return ids
	}
	return model.FieldIDs(ix.Fields)
}

// items returns a table expression with one row for each candidate: run, item, its natural position, and the
// columns of totals.
func (vs Views) items(p *db.Params, q ItemQuery) string {
	var keys []uint64
	for _, run := range vs {
		for _, id := range q.candidates(run.Index) {
			keys = append(keys, itemKey(run.ID, id))
		}
	}
	columns := metric.Columns[:]
	if q.Groups {
		columns = slices.Concat(columns, RowColumns)
	}
	return fmt.Sprintf("(SELECT run, item, %s AS position, %s FROM %s AND position > 0 GROUP BY run, item)",
		placeOf("run * 65536 + item", keys), eachColumn("sum(%[1]s) AS %[1]s", columns), vs.totals(p, q.Groups))
}

// Items returns a page of fields or groups for each view.
func (r *Reader) Items(ctx context.Context, vs Views, q ItemQuery) (map[uint32]*Page[Item], error) {
	p := &db.Params{}
	var item Item
	columns, dest := "item, "+countsForGo, countsDest(&item.Counts, &item.ID)
	if q.Groups {
		columns += ", " + eachColumn("toInt64(%s)", RowColumns)
		dest = append(dest, &item.Rows.Paired, &item.Rows.Exact, &item.Rows.Missed, &item.Rows.Extra)
	}
	return pages(ctx, r, listing{
		name: "fields and groups", columns: columns, from: vs.items(p, q) + " WHERE " + q.Filter.SQL(p.Bind),
		owner: "run", owners: vs.runIDs(), order: q.Order.then("position"), params: p,
	}, q.Window, dest, func() Item { return item })
}

// countEach returns an array of the number of rows that satisfy each condition.
func countEach(p *db.Params, conditions []metric.Condition) string {
	filters := make([]string, len(conditions))
	for i, condition := range conditions {
		filters[i] = condition.Filter.SQL(p.Bind)
	}
	return "[" + eachColumn("toInt64(countIf(ifNull(%s, false)))", filters) + "]"
}
