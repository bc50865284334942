package object

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// DocumentTypeResult is the documents of one type in a run.
type DocumentTypeResult struct {
	Name          *string
	Only          string
	Run           *Run
	DocumentCount int64
	Score         *float64
	Rating        *metric.Rating
	Healthy       bool
	Warnings      []FieldWarningCount
	Metrics       metric.Counts
}

// DocumentTypes lists those of its taxonomy.
func (r *Run) DocumentTypes(ctx context.Context) ([]*DocumentTypeResult, error) {
	types, err := r.analysis().Types(ctx)
	return each(types, func(t *analysis.TypeResult) *DocumentTypeResult {
		s := &t.Summary
		return &DocumentTypeResult{
			Name: nonEmpty(t.Name), Only: t.Only.String(), Run: r.Node.runsOf(query.Views{r.View.Narrow(t.Only)})[0], DocumentCount: s.Documents,
			Score: s.Score, Rating: metric.RateProject(s.Score), Healthy: s.Healthy(), Warnings: warningCounts(s), Metrics: s.Counts,
		}
	}), err
}

// Classification says how well a run tells types apart.
type Classification struct{ *analysis.Classification }

// Classification is nil unless documents and predictions have types.
func (r *Run) Classification(ctx context.Context) (*Classification, error) {
	c, err := r.analysis().Classification(ctx)
	if c == nil {
		return nil, err
	}
	return &Classification{c}, nil
}

// TypeClassification is one type against all others.
type TypeClassification struct {
	Name                              string
	DocumentCount, Predicted, Correct int64
	Precision, Recall, F1             *float64
}

// Types lists each type's figures.
func (c *Classification) Types() []*TypeClassification {
	return each(c.Classification.Types, func(t *analysis.TypeClassification) *TypeClassification {
		return &TypeClassification{
			Name: t.Name, DocumentCount: t.Counts.AnnotatedValues(), Predicted: t.Counts.PredictedValues(), Correct: t.Counts.CorrectValues(),
			Precision: t.Counts.Precision(), Recall: t.Counts.Recall(), F1: t.Counts.F1(),
		}
	})
}

// Confusion lists cells of the confusion matrix.
func (c *Classification) Confusion(first int, offset *int64) ([]*analysis.Confusion, error) {
	w, err := Window(first, nil, offset)
	if err != nil {
		return nil, err
	}
	return query.PageOf(c.Classification.Confusion, w).Items, nil
}

// ClassificationComparison is a run's classification beside its baseline's.
type ClassificationComparison struct {
	Accuracy *MetricChange
	Types    []*TypeComparison
}

// TypeComparison is how one type is told from the others in two runs.
type TypeComparison struct {
	Name                  string
	Precision, Recall, F1 *MetricChange
}

// Classification is nil unless the baseline predicts types.
func (c *Comparison) Classification(ctx context.Context) (*ClassificationComparison, error) {
	change, err := c.of.Classification(ctx)
	if change == nil {
		return nil, err
	}
	return &ClassificationComparison{
		Accuracy: &MetricChange{change.Accuracy},
		Types: each(change.Types, func(t *analysis.TypeChange) *TypeComparison {
			return &TypeComparison{t.Name, &MetricChange{t.Of(metric.Precision)}, &MetricChange{t.Of(metric.Recall)}, &MetricChange{t.Of(metric.F1)}}
		}),
	}, nil
}

// DocumentType returns its type as the node's taxonomy spells it, or nil.
func (d *Document) DocumentType() *string {
	return nonEmpty(d.TypeNameIn(d.node.Node.Definition.Index))
}

// DocumentType returns the type that it had in the run, or nil.
func (d *DocumentResult) DocumentType() *string { return nonEmpty(d.DocumentResult.DocumentType) }

// PredictedType returns the type that its prediction states, or nil.
func (d *DocumentResult) PredictedType() *string { return nonEmpty(d.DocumentResult.PredictedType) }
