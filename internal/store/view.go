package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Scored is a run with the taxonomy that it was scored by.
type Scored struct {
	*model.Run
	Index *taxonomy.Index
	// Rescored is a batch whose documents take the place of the run's own, or 0. The table totals knows nothing of it.
	Rescored uint32
}

// committed returns the condition for the run's rows.
func (r Scored) committed() string {
	own := fmt.Sprintf("run = %d AND %s", r.ID, inBatches(r.Batches))
	if r.Rescored == 0 {
		return own
	}
	rescored := fmt.Sprintf("run = %d AND batch = %d", r.ID, r.Rescored)
	return fmt.Sprintf("(%s OR %s AND doc NOT IN (SELECT doc FROM document_totals WHERE %[1]s))", rescored, own)
}

// Narrowing keeps the documents that satisfy each part that is not nil.
type Narrowing struct{ Tags, IDs []string }

// View is the committed rows of some runs, perhaps narrowed to some documents. Queries give a result per run.
type View struct {
	Runs       []Scored
	Narrowings []Narrowing
	// within is a further condition, while the view's one run is rolled up.
	within string
}

// ViewOf returns the view of one whole run.
func ViewOf(node *model.Node, run *model.Run) View {
	return View{Runs: []Scored{{Run: run, Index: node.Index(run)}}}
}

// Narrow returns the view with fewer documents.
func (v View) Narrow(n Narrowing) View {
	v.Narrowings = append(slices.Clip(v.Narrowings), n)
	return v
}

// Key identifies the view's rows, for caches.
func (v View) Key() string {
	var key strings.Builder
	for _, run := range v.Runs {
		fmt.Fprint(&key, run.ID, run.Batches, run.Rescored, " ")
	}
	for _, n := range v.Narrowings {
		fmt.Fprintf(&key, "%#v", n)
	}
	return key.String()
}

func (v View) runIDs() []uint32 {
	ids := make([]uint32, len(v.Runs))
	for i, run := range v.Runs {
		ids[i] = run.ID
	}
	return ids
}

// inBatches returns the condition that a row of an owner is committed.
func inBatches(batches model.Batches) string {
	if len(batches) == 0 {
		return "false"
	}
	spans := make([]string, len(batches))
	for i, span := range batches {
		if spans[i] = fmt.Sprintf("batch BETWEEN %d AND %d", span.From, span.To); span.From == span.To {
			spans[i] = fmt.Sprintf("batch = %d", span.From)
		}
	}
	return "(" + strings.Join(spans, " OR ") + ")"
}

// committed returns the condition for the runs' rows in any table, before narrowing.
func (v View) committed() string {
	if len(v.Runs) == 1 {
		return v.Runs[0].committed() + v.within
	}
	singles := []uint32{0}
	var others []string
	for _, run := range v.Runs {
		if run.Batches.Single() && run.Rescored == 0 {
			singles = append(singles, run.Batches[0].From)
		} else {
			others = append(others, " OR "+run.committed())
		}
	}
	return fmt.Sprintf("run IN %s AND (batch IN %s%s)", numbers(append(v.runIDs(), 0)), numbers(singles), strings.Join(others, ""))
}

// documents returns the condition for the view's rows in document_totals and predictions.
func (v View) documents(p *params) string {
	conditions := []string{v.committed()}
	for _, n := range v.Narrowings {
		if n.Tags != nil {
			conditions = append(conditions, "hasAny(tags, "+p.bind(n.Tags)+")")
		}
		if n.IDs != nil {
			conditions = append(conditions, oneOf(p, "id", n.IDs))
		}
	}
	return all(conditions...)
}

// where returns the condition for the view's rows in outcomes and cells. More conditions on document_totals may be given.
func (v View) where(p *params, onDocuments ...string) string {
	if len(v.Narrowings) == 0 && len(onDocuments) == 0 {
		return v.committed()
	}
	key := "doc"
	if len(v.Runs) != 1 {
		key = "run, doc"
	}
	return fmt.Sprintf("%s AND (%s) IN (SELECT %[2]s FROM document_totals WHERE %s AND %s)",
		v.committed(), key, v.documents(p), all(onDocuments...))
}

// placeOf returns the place of a number among some of our ids, from 1, or 0 if it is not one of them.
func placeOf[N ~uint16 | ~uint64](number string, ids []N) string {
	if len(ids) == 0 {
		return "toUInt64(0)"
	}
	return fmt.Sprintf("transform(%s, %s, range(1, toUInt64(%d)), toUInt64(0))", number, numbers(ids), len(ids)+1)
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
