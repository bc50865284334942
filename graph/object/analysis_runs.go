package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func (n *ExtractNode) fieldTotals(ctx context.Context, runs []*model.Run) (map[uint32]analysis.Totals, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	return analysis.FieldTotals(ctx, n.service.Store.Reader, query.ViewsOf(n.Node, runs))
}

// TrendPoint is a field's metrics in one run.
type TrendPoint struct {
	Run     *Run
	Metrics metric.Counts
}

// Trend lists its metrics in the node's latest runs.
func (f *FieldResult) Trend(ctx context.Context, first int) ([]*TrendPoint, error) {
	if _, err := Window(first, nil, nil); err != nil {
		return nil, err
	}
	node := f.run.Node
	trends, err := shared(f.siblings, []any{"trend", first}, func([]*FieldResult) (map[taxonomy.ID][]*TrendPoint, error) {
		runs := analysis.LatestRuns(node.Node, first, func(*model.Run) bool { return true })
		totals, err := node.fieldTotals(ctx, runs)
		trends := map[taxonomy.ID][]*TrendPoint{}
		for _, run := range node.newRuns(runs) {
			for id, counts := range totals[run.Run.ID] {
				trends[id] = append(trends[id], &TrendPoint{run, counts})
			}
		}
		return trends, err
	})
	return trends[f.ID], err
}

// VersionSpread is how the figures of one version vary between its runs.
type VersionSpread struct {
	version *Version
	runs    []*model.Run
}

// Spread is nil until the version has been run twice.
func (v *Version) Spread() *VersionSpread {
	if runs := analysis.Repeats(v.node.Node, v.Version); runs != nil {
		return &VersionSpread{v, runs}
	}
	return nil
}

// Runs lists them, oldest first.
func (s *VersionSpread) Runs() []*Run { return s.version.node.newRuns(s.runs) }

// Score returns the spread of the score.
func (s *VersionSpread) Score() *stats.Spread {
	return analysis.SpreadOf(s.runs, func(run *model.Run) *float64 { return run.Summary.Score })
}

// Spread returns that of a pooled metric.
func (s *VersionSpread) Spread(metric Metric) *stats.Spread {
	return analysis.SpreadOf(s.runs, func(run *model.Run) *float64 { return metric.definition().Value(run.Summary.Counts) })
}

// FieldSpread is how one field's figures vary between runs.
type FieldSpread struct {
	*taxonomy.Field
	runs   []*model.Run
	totals map[uint32]analysis.Totals
}

// Fields lists the version's fields.
func (s *VersionSpread) Fields(ctx context.Context) ([]*FieldSpread, error) {
	node := s.version.node
	totals, err := shared(s.version.siblings, []any{"spread"}, func(versions []*Version) (map[uint32]analysis.Totals, error) {
		return node.fieldTotals(ctx, slices.Concat(each(versions, func(v *Version) []*model.Run { return analysis.Repeats(node.Node, v.Version) })...))
	})
	return each(node.Index(s.runs[0]).Fields, func(field *taxonomy.Field) *FieldSpread { return &FieldSpread{field, s.runs, totals} }), err
}

// Spread returns that of one metric.
func (f *FieldSpread) Spread(metric Metric) *stats.Spread {
	return analysis.SpreadOf(f.runs, func(run *model.Run) *float64 { return metric.definition().Value(f.totals[run.ID][f.ID]) })
}

// SuspectAnnotation is a value on which runs agree against the annotation.
type SuspectAnnotation struct {
	PlacedValue
	Predicted *string
	Runs      []int
	TaskID    string
}

// SuspectAnnotationPage is a page of suspect annotations.
type SuspectAnnotationPage struct{ Page[*SuspectAnnotation] }

// SuspectAnnotations lists the values on which runs agree against the annotation.
func (n *ExtractNode) SuspectAnnotations(ctx context.Context, runs []int, minRuns *int, path *string, outcomes []Outcome, first int, after *string, offset *int64,
) (*SuspectAnnotationPage, error) {
	q := query.SuspectQuery{Kinds: convert[string](orAll(outcomes))}
	var witnesses []*model.Run
	var errs [3]error
	witnesses, q.MinRuns, errs[0] = analysis.Witnesses(ctx, n.service.Store.Reader, n.Node, runs, minRuns)
	ix := n.Node.Definition.Index
	if len(witnesses) > 0 {
		ix = n.Index(witnesses[len(witnesses)-1])
	}
	q.Field, errs[1] = optionalField(ix, path)
	q.Window, errs[2] = Window(first, after, offset)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	page, err := n.service.Store.Suspects(ctx, query.ViewsOf(n.Node, witnesses), n.Node.Dataset, q)
	return &SuspectAnnotationPage{pageOf(page, func(suspects []*query.Suspect) []*SuspectAnnotation {
		return each(suspects, func(s *query.Suspect) *SuspectAnnotation {
			return &SuspectAnnotation{placedValue(ix, s.Outcome), nonEmpty(s.Outcome.Predicted), s.Runs, evaluation.SuspectID(witnesses[len(witnesses)-1], s)}
		})
	})}, err
}
