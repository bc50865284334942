package analysis

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
)

// Automation is the documents that could pass unreviewed.
type Automation struct {
	Threshold, Precision                                    float64
	AcceptedDocuments, WrongDocuments                       int64
	PercentDocumentsAccepted, PercentAcceptedDocumentsWrong float64
	AcceptedInterval, WrongInterval                         stats.Interval
}

var errPrecision = fault.New(fault.BadInput, "precision must be from 0 to 100")

// Automation passes the documents whose predicted values of some fields, or of all, have at least the lowest
// confidence at which those values reach a precision. It is nil if they reach it at none.
func (r *Run) Automation(ctx context.Context, precision float64, paths []string) (*Automation, error) {
	if !(precision >= 0 && precision <= 100) {
		return nil, errPrecision
	}
	field, err := r.scope().Dimension(ctx, "field")
	if err != nil {
		return nil, err
	}
	spelt := make([]string, len(paths))
	for i, path := range paths {
		spelt[i], err = field.Spell(path)
		if err != nil {
			return nil, err
		}
	}
	summary, err := r.summary(ctx)
	if err != nil || !r.HasFigures() {
		return nil, err
	}
	counts, err := r.reader.DocumentLevels(ctx, r.Narrow(metric.OneOf(&field.Term, spelt)))
	levels := make([]stats.Level, len(counts))
	for i, c := range counts {
		levels[i] = stats.Level{Documents: c.Documents, WrongDocuments: c.WrongDocuments, Values: c.Values, Correct: c.Correct}
	}
	a := stats.Automate(levels, summary.Documents, precision)
	if err != nil || a == nil {
		return nil, err
	}
	return &Automation{
		Threshold: fraction(counts[a.Levels-1].Level), Precision: percent(a.Correct, a.Values),
		AcceptedDocuments: a.Documents, PercentDocumentsAccepted: percent(a.Documents, summary.Documents), AcceptedInterval: a.Passing,
		WrongDocuments: a.WrongDocuments, PercentAcceptedDocumentsWrong: percent(a.WrongDocuments, a.Documents), WrongInterval: a.Wrong,
	}, nil
}
