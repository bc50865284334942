package analysis

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// SureGains returns what mending each field is worth, in points. The score alone would put rare fields first and the
// pooled F1 alone the columns of long tables, so it is the mean of both gains. The errors of one document often have one
// cause, so it is the documents that say how sure the gain is.
func (r *Run) SureGains(ctx context.Context) (map[taxonomy.ID]float64, error) {
	gains, err := r.ScoreGains(ctx)
	if err != nil {
		return nil, err
	}
	fields, err := r.totals(ctx, query.ByField)
	var all metric.Counts
	for _, counts := range fields {
		all = all.Add(counts)
	}
	for id, scoreGain := range gains {
		gains[id] = (scoreGain + pooledGain(all, fields[id])) / 2 * stats.SureShare(fields[id].DocumentsWithErrors())
	}
	return gains, err
}

// pooledGain is what the F1 of all values would gain if a field predicted just its annotations.
func pooledGain(all, field metric.Counts) float64 {
	mended := outcomes(
		all.CorrectValues()-field.CorrectValues()+field.AnnotatedValues(),
		all.PredictedValues()-field.PredictedValues()+field.AnnotatedValues(),
		all.AnnotatedValues(),
	)
	if gain := difference(mended.F1(), all.F1()); gain != nil {
		return *gain
	}
	return 0
}
