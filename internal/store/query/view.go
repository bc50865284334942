package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Narrowing keeps the documents that satisfy each part that is not nil.
type Narrowing struct{ Tags, IDs []string }

// View is a run, perhaps narrowed to some of its documents. Every figure is of a view.
type View struct {
	*model.Run
	// Index is the taxonomy that the run was scored by.
	Index *taxonomy.Index
	// Only has what a document must satisfy; nil for all of them.
	Only []Narrowing
	// Rescored is a batch whose documents take the place of the run's own, or 0. The table totals knows nothing of it.
	Rescored uint32
	// within is a further condition, while the run is rolled up.
	within string
}

// ViewOf returns the view of a whole run.
func ViewOf(node *model.Node, run *model.Run) View { return View{Run: run, Index: node.Index(run)} }

// Narrow returns the view with fewer documents.
func (v View) Narrow(narrowings ...Narrowing) View {
	v.Only = append(slices.Clip(v.Only), narrowings...)
	return v
}

// Whole returns the view with all of its documents.
func (v View) Whole() View {
	v.Only = nil
	return v
}

// Key identifies the view's rows, for caches.
func (v View) Key() string { return fmt.Sprintf("%d %v %d %#v;", v.ID, v.Batches, v.Rescored, v.Only) }

// committed returns the condition for the run's rows in any table, before narrowing.
func (v View) committed() string {
	own := fmt.Sprintf("run = %d AND %s%s", v.ID, db.InBatches(v.Batches), v.within)
	if v.Rescored == 0 {
		return own
	}
	rescored := fmt.Sprintf("run = %d AND batch = %d", v.ID, v.Rescored)
	return fmt.Sprintf("(%s OR %s AND doc NOT IN (SELECT doc FROM document_totals WHERE %[1]s))", rescored, own)
}

func (v View) documents(p *db.Params) string { return Views{v}.documents(p) }

func (v View) where(p *db.Params, onDocuments ...string) string {
	return Views{v}.where(p, onDocuments...)
}

// Views is several runs that are narrowed alike, which one query reads. Its result is by run.
type Views []View

// ViewsOf returns the views of several whole runs of a node.
func ViewsOf(node *model.Node, runs []*model.Run) (views Views) {
	for _, run := range runs {
		views = append(views, ViewOf(node, run))
	}
	return views
}

// Narrow returns the views with fewer documents.
func (vs Views) Narrow(n Narrowing) (narrowed Views) {
	for _, v := range vs {
		narrowed = append(narrowed, v.Narrow(n))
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

func (vs Views) only() []Narrowing {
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

// documents returns the condition for the views' rows in document_totals and predictions.
func (vs Views) documents(p *db.Params) string {
	conditions := []string{vs.committed()}
	for _, n := range vs.only() {
		if n.Tags != nil {
			conditions = append(conditions, "hasAny(tags, "+p.Bind(n.Tags)+")")
		}
		if n.IDs != nil {
			conditions = append(conditions, db.OneOf(p, "id", n.IDs))
		}
	}
	return db.All(conditions...)
}

// where returns the condition for the views' rows in outcomes and cells. More conditions on document_totals may be given.
func (vs Views) where(p *db.Params, onDocuments ...string) string {
	if len(vs.only()) == 0 && len(onDocuments) == 0 {
		return vs.committed()
	}
	key := "doc"
	if len(vs) != 1 {
		key = "run, doc"
	}
	return fmt.Sprintf("%s AND (%s) IN (SELECT %[2]s FROM document_totals WHERE %s AND %s)",
		vs.committed(), key, vs.documents(p), db.All(onDocuments...))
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
