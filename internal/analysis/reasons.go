package analysis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// ReasonCount is how many values are wrong for one reason.
type ReasonCount struct {
	Why value.Reason
	// OtherField is set in a field's counts of value.ReasonOtherField.
	OtherField   *taxonomy.Field
	Count, Extra int64
	// F1IfForgiven is set if the reason is harmless.
	F1IfForgiven *float64
}

func (c *ReasonCount) incorrect() int64 { return c.Count - c.Extra }

func harmless(reason value.Reason) bool {
	return slices.Contains([]value.Reason{value.ReasonCase, value.ReasonWhitespace, value.ReasonPunctuation, value.ReasonSeparator}, reason)
}

// forgiving returns the F1 if so many incorrect values were correct.
func forgiving(c metric.Counts, values int64) *float64 {
	return outcomes(c.CorrectValues()+values, c.PredictedValues(), c.AnnotatedValues()).F1()
}

// F1IfForgiven returns the F1 if all harmless reasons were forgiven.
func F1IfForgiven(c metric.Counts, reasons []*ReasonCount) *float64 {
	var values int64
	for _, reason := range reasons {
		if harmless(reason.Why) {
			values += reason.incorrect()
		}
	}
	return forgiving(c, values)
}

// reasonsOf sums errors by reason, most frequent first. With an index, each other field has its own count.
func reasonsOf(errors []query.ErrorCount, counts metric.Counts, ix *taxonomy.Index) []*ReasonCount {
	byKey := map[int]*ReasonCount{}
	for _, e := range errors {
		if e.Kind == score.Missed {
			continue
		}
		key, reason := int(e.Reason)<<16, &ReasonCount{Why: e.Reason}
		if ix != nil && e.Reason == value.ReasonOtherField {
			key += int(e.OtherField)
			reason.OtherField = ix.Field(e.OtherField)
		}
		reason = cmp.Or(byKey[key], reason)
		byKey[key] = reason
		reason.Count += e.Count
		if e.Kind == score.Extra {
			reason.Extra += e.Count
		}
	}
	var reasons []*ReasonCount
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		reason := byKey[key]
		reasons = append(reasons, reason)
		if harmless(reason.Why) {
			reason.F1IfForgiven = forgiving(counts, reason.incorrect())
		}
	}
	slices.SortStableFunc(reasons, func(a, b *ReasonCount) int { return cmp.Compare(b.Count, a.Count) })
	return reasons
}

// FieldReasons says why the values of a field with these counts are wrong.
func (r *Run) FieldReasons(ctx context.Context, field taxonomy.ID, counts metric.Counts) ([]*ReasonCount, error) {
	errors, err := r.reader.ErrorCounts(ctx, r.View)
	return reasonsOf(errors[field], counts, r.Index), err
}

// Reasons says why the values of all fields are wrong.
func (r *Run) Reasons(ctx context.Context) ([]*ReasonCount, error) {
	summary, err := r.summary(ctx)
	if err != nil || !r.HasFigures() {
		return nil, err
	}
	errors, err := r.reader.ErrorCounts(ctx, r.View)
	return reasonsOf(slices.Concat(slices.Collect(maps.Values(errors))...), summary.Counts, nil), err
}
