package query

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// View is a run, perhaps narrowed to some of its documents and values. Every figure is of a view.
type View struct {
	*model.Run
	// Index is the taxonomy that the run was scored by. Narrow leaves out of its lists the types that it rules out.
	Index *taxonomy.Index
	// Prices are those of its model; nil if it has none.
	Prices *model.Prices
	// Only is what a value must satisfy to be counted; nil for all of them. Narrow sets it, and with it onlyKey.
	Only    *metric.Filter
	onlyKey xxh3.Uint128
	// Rescored is a batch whose documents take the place of the run's own, or 0. The table totals knows nothing of it.
	Rescored uint32
	// within is a further condition on the documents, which keys and caches know nothing of.
	within string
}

// ViewOf returns the view of a whole run.
func ViewOf(node *model.Node, run *model.Run) View {
	return View{Run: run, Index: node.Index(run), Prices: node.Prices[node.ModelOf(run)]}
}

// Narrow returns the view with a further condition, which may be nil.
func (v View) Narrow(only *metric.Filter) View {
	if only == nil {
		return v
	}
	v.Only = metric.And(v.Only, only)
	v.Index = among(v.Index, only)
	// The SQL names all that the condition depends on: the revision of the dataset, prices and the ids of fields.
	p := &db.Params{}
	v.onlyKey = xxh3.HashString128(Views{v}.condition(p, v.Only, ofValues) + p.String())
	return v
}

// Whole returns the view with all of its documents and values.
func (v View) Whole() View {
	v.Only = nil
	if v.Index != nil {
		v.Index = v.Index.Whole()
	}
	v.onlyKey = xxh3.Uint128{}
	return v
}

// InAllDocuments returns the view without the conditions that choose among documents.
func (v View) InAllDocuments() View {
	_, values := split(v.Only)
	return v.Whole().Narrow(values)
}

// Key identifies the view's rows, for caches.
func (v View) Key() string {
	return fmt.Sprintf("%d %v %d %x;", v.ID, v.Batches, v.Rescored, v.onlyKey)
}

// committed returns the condition for the run's rows in any table, before narrowing.
func (v View) committed() string {
	own := fmt.Sprintf("run = %d AND %s%s", v.ID, db.InBatches(v.Batches), v.within)
	if v.Rescored == 0 {
		return own
	}
	rescored := fmt.Sprintf("run = %d AND batch = %d", v.ID, v.Rescored)
	return fmt.Sprintf("(%s OR %s AND doc NOT IN (SELECT doc FROM document_totals WHERE %[1]s))", rescored, own)
}

func (v View) rows(p *db.Params, of grain) string { return Views{v}.rows(p, of) }

// Views is several runs that are narrowed alike, which one query reads. Its result is by run.
type Views []View

// ViewsOf returns the views of several whole runs of a node.
func ViewsOf(node *model.Node, runs []*model.Run) (views Views) {
	for _, run := range runs {
		views = append(views, ViewOf(node, run))
	}
	return views
}

// Narrow returns the views with a further condition, which may be nil. They must be of one node.
func (vs Views) Narrow(only *metric.Filter) (narrowed Views) {
	for _, v := range vs {
		narrowed = append(narrowed, v.Narrow(only))
	}
	return narrowed
}

// Key identifies the views' rows, for caches.
func (vs Views) Key() string {
	var key strings.Builder
	for _, v := range vs {
		key.WriteString(v.Key())
	}
	return key.String()
}

func (vs Views) only() *metric.Filter {
	if len(vs) == 0 {
		return nil
	}
	return vs[0].Only
}

func (vs Views) runIDs() []uint32 {
	ids := make([]uint32, len(vs))
	for i, v := range vs {
		ids[i] = v.ID
	}
	return ids
}

func (vs Views) committed() string {
	if len(vs) == 1 {
		return vs[0].committed()
	}
	singles := []uint32{0}
	var others []string
	for _, v := range vs {
		if v.Batches.Single() && v.Rescored == 0 {
			singles = append(singles, v.Batches[0].From)
		} else {
			others = append(others, " OR "+v.committed())
		}
	}
	return fmt.Sprintf("run IN %s AND (batch IN %s%s)", db.Numbers(append(vs.runIDs(), 0)), db.Numbers(singles), strings.Join(others, ""))
}

// documents returns the condition for the rows in document_totals of the documents that the views choose, whatever
// they choose among their values.
func (vs Views) documents(p *db.Params) string {
	documents, _ := split(vs.only())
	return db.All(vs.committed(), vs.condition(p, documents, ofDocuments))
}

// rows returns a table expression, with its WHERE, for the views' rows in document_totals, cells or outcomes. Where
// a condition is finer than the table, the rows are counted anew, and those that have no value left are gone.
func (vs Views) rows(p *db.Params, of grain) string {
	finer := grainOf(vs.only()) > of
	switch {
	case of == valueGrain:
		return "outcomes WHERE " + db.All(vs.committed(), vs.condition(p, vs.only(), ofValues))
	case of == cellGrain && finer:
		return fmt.Sprintf("(SELECT run, field, doc, %s, %s FROM %s GROUP BY run, field, doc) WHERE true", countedOutcomes, documentFlags, vs.rows(p, valueGrain))
	case of == cellGrain:
		return "cells WHERE " + db.All(vs.committed(), vs.condition(p, vs.only(), ofValues))
	case finer:
		return vs.recounted(p, "INNER")
	}
	return "document_totals WHERE " + vs.documents(p)
}

// recounted is the rows of document_totals with the counts of the chosen values, by a kind of join.
func (vs Views) recounted(p *db.Params, join string) string {
	return fmt.Sprintf(`(SELECT * FROM (SELECT * EXCEPT (%s) FROM document_totals WHERE %s) AS d
		%s JOIN (SELECT run, doc, %s, %s FROM %s GROUP BY run, doc) AS c USING (run, doc)) WHERE true`,
		countColumns, vs.committed(), join, eachColumn("sum(%[1]s) AS %[1]s", outcomeColumns), documentFlags, vs.rows(p, cellGrain))
}

// placeOf returns the place of a number among some of our ids, from 1, or 0 if it is not one of them.
func placeOf[N ~uint16 | ~uint64](number string, ids []N) string {
	if len(ids) == 0 {
		return "toUInt64(0)"
	}
	return fmt.Sprintf("transform(%s, %s, range(1, toUInt64(%d)), toUInt64(0))", number, db.Numbers(ids), len(ids)+1)
}

// countColumns lists the base counts, and summedCounts sums them under the same names.
var (
	countColumns = strings.Join(metric.Columns[:], ", ")
	summedCounts = eachColumn("sum(%[1]s) AS %[1]s", metric.Columns[:])
	// countsForGo is the select list that countsDest scans.
	countsForGo = eachColumn("toInt64(%s)", metric.Columns[:])
)

func eachColumn(format string, columns []string) string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = fmt.Sprintf(format, column)
	}
	return strings.Join(list, ", ")
}

// countsDest returns the destinations that scan countsForGo, after those given.
func countsDest(c *metric.Counts, before ...any) []any {
	for i := range c {
		before = append(before, &c[i])
	}
	return before
}
