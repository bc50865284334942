package object

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func (r *Run) analysis() *analysis.Run {
	return r.Node.service.Ask(r.Node.Node).Analyse(r.View)
}

func (m Metric) definition() *metric.Metric { return metric.ByEnum(string(m)) }

// head returns the start of a list.
func head[T any](list []T, first int) ([]T, error) {
	w, err := Window(first, nil, nil)
	if err != nil {
		return nil, err
	}
	return query.PageOf(list, w).Items, nil
}

// ScoreVariability returns the interval of the score.
func (r *Run) ScoreVariability(ctx context.Context) (*stats.Interval, error) {
	return r.analysis().ScoreVariability(ctx)
}

// Variability returns the interval of a pooled rate.
func (r *Run) Variability(ctx context.Context, metric Metric) (*stats.Interval, error) {
	return r.analysis().Variability(ctx, query.ByRun, 0, metric.definition())
}

// Variability returns the interval of one of its rates.
func (g *GroupResult) Variability(ctx context.Context, metric Metric) (*stats.Interval, error) {
	return g.run.analysis().Variability(ctx, query.ByGroup, g.Group.ID, metric.definition())
}

// Variability returns the interval of one of its rates.
func (f *FieldResult) Variability(ctx context.Context, metric Metric) (*stats.Interval, error) {
	return f.run.analysis().Variability(ctx, query.ByField, f.ID, metric.definition())
}

// Diagnoses lists those of the run, its groups and its fields.
func (r *Run) Diagnoses(ctx context.Context, first int, offset *int64) ([]*analysis.Diagnosis, error) {
	w, err := Window(first, nil, offset)
	if err != nil {
		return nil, err
	}
	diagnoses, err := r.analysis().AllDiagnoses(ctx)
	return query.PageOf(diagnoses, w).Items, err
}

// DiagnosisCount counts all of them.
func (r *Run) DiagnosisCount(ctx context.Context) (int, error) {
	diagnoses, err := r.analysis().AllDiagnoses(ctx)
	return len(diagnoses), err
}

func (r *Run) diagnosesOf(ctx context.Context, id taxonomy.ID) ([]*analysis.Diagnosis, error) {
	diagnoses, err := r.analysis().Diagnose(ctx)
	if err != nil {
		return nil, err
	}
	return diagnoses.Of[id], nil
}

// Diagnoses says what is wrong with the group as a whole.
func (g *GroupResult) Diagnoses(ctx context.Context) ([]*analysis.Diagnosis, error) {
	return g.run.diagnosesOf(ctx, g.Group.ID)
}

// Diagnoses says why the field fails.
func (f *FieldResult) Diagnoses(ctx context.Context) ([]*analysis.Diagnosis, error) {
	return f.run.diagnosesOf(ctx, f.ID)
}

// ReasonCount is how many values are wrong for one reason.
type ReasonCount struct {
	*analysis.ReasonCount
	Reason MismatchReason
}

func newReasons(reasons []*analysis.ReasonCount, err error) ([]*ReasonCount, error) {
	return each(reasons, func(c *analysis.ReasonCount) *ReasonCount { return &ReasonCount{c, MismatchReason(c.Why.String())} }), err
}

// MismatchReasons says why the run's values are wrong.
func (r *Run) MismatchReasons(ctx context.Context) ([]*ReasonCount, error) {
	return newReasons(r.analysis().Reasons(ctx))
}

// MismatchReasons says why the field's values are wrong.
func (f *FieldResult) MismatchReasons(ctx context.Context) ([]*ReasonCount, error) {
	return newReasons(f.run.analysis().FieldReasons(ctx, f.ID, f.Metrics))
}

// F1IfForgiven returns its F1 without the harmless mismatches.
func (f *FieldResult) F1IfForgiven(ctx context.Context) (*float64, error) {
	reasons, err := f.run.analysis().FieldReasons(ctx, f.ID, f.Metrics)
	return analysis.F1IfForgiven(f.Metrics, reasons), err
}

// WrongPair is an annotation and a wrong prediction that occur together.
type WrongPair struct {
	Annotated *string
	Predicted string
	Reason    MismatchReason
	Count     int64
}

// WrongPairs lists its most frequent ones.
func (f *FieldResult) WrongPairs(ctx context.Context, first int) ([]*WrongPair, error) {
	if first > query.WrongPairsKept {
		return nil, fault.New(fault.LimitExceeded, "first is at most %d here; predictions lists all wrong values", query.WrongPairsKept)
	}
	pairs, err := shared(f.siblings, []any{"wrongPairs"}, func(fields []*FieldResult) (map[taxonomy.ID][]query.WrongPair, error) {
		return f.run.reader().WrongPairs(ctx, f.run.View, fieldIDs(fields))
	})
	if err != nil {
		return nil, err
	}
	predicted := slices.DeleteFunc(slices.Clone(pairs[f.ID]), func(w query.WrongPair) bool { return w.Predicted == "" })
	return head(each(predicted, func(w query.WrongPair) *WrongPair {
		return &WrongPair{nonEmpty(w.Annotated), w.Predicted, MismatchReason(w.Reason.String()), w.Count}
	}), first)
}

// Confidence says what the model's confidence is worth.
func (r *Run) Confidence(ctx context.Context) (*analysis.Confidence, error) {
	summary, err := r.summary(ctx)
	if err != nil || !r.HasFigures() {
		return nil, err
	}
	levels, err := r.reader().ConfidenceCounts(ctx, r.View, nil)
	return analysis.NewConfidence(levels[0], summary.Counts.AnnotatedValues(), summary.Documents), err
}

// Confidence says what the model's confidence is worth on this field.
func (f *FieldResult) Confidence(ctx context.Context) (*analysis.Confidence, error) {
	levels, err := shared(f.siblings, []any{"confidence"}, func(fields []*FieldResult) (map[taxonomy.ID][]query.ConfidenceCount, error) {
		return f.run.reader().ConfidenceCounts(ctx, f.run.View, fieldIDs(fields))
	})
	return analysis.NewConfidence(levels[f.ID], f.Metrics.AnnotatedValues(), 0), err
}

// Automation says how many documents could pass unreviewed.
func (r *Run) Automation(ctx context.Context, precision float64, fields []string) (*analysis.Automation, error) {
	return r.analysis().Automation(ctx, precision, fields)
}
