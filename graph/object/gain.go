package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// gains is a way to say what mending each field of a run is worth.
type gains func(*analysis.Run, context.Context) (map[taxonomy.ID]float64, error)

func (f *FieldResult) gain(ctx context.Context, key string, of gains) (float64, error) {
	byField, err := shared(f.siblings, []any{key}, func([]*FieldResult) (map[taxonomy.ID]float64, error) {
		return of(f.run.analysis(), ctx)
	})
	return byField[f.ID], err
}

// ScoreGain returns what the score would gain if the field had no errors.
func (f *FieldResult) ScoreGain(ctx context.Context) (float64, error) {
	return f.gain(ctx, "scoreGain", (*analysis.Run).ScoreGains)
}

// SureGain weighs what is at stake in the field by how sure that is.
func (f *FieldResult) SureGain(ctx context.Context) (float64, error) {
	return f.gain(ctx, "sureGain", (*analysis.Run).SureGains)
}

func (r *Run) fieldsBy(ctx context.Context, of gains, first int) ([]*FieldResult, error) {
	page, err := r.fieldItems(ctx, fieldArguments{}, query.Everything)
	if err != nil || page == nil {
		return nil, err
	}
	byField, err := of(r.analysis(), ctx)
	if err != nil {
		return nil, err
	}
	items := slices.DeleteFunc(slices.Clone(page.Items), func(item query.Item) bool { return item.Counts.TotalErrors() == 0 })
	slices.SortStableFunc(items, func(a, b query.Item) int { return cmp.Compare(byField[b.ID], byField[a.ID]) })
	items, err = head(items, first)
	return r.newFields(items), err
}

// FieldsByGain lists the fields that hold the score back most.
func (r *Run) FieldsByGain(ctx context.Context, first int) ([]*FieldResult, error) {
	return r.fieldsBy(ctx, (*analysis.Run).ScoreGains, first)
}

// FieldsToFix lists the fields that are most worth mending.
func (r *Run) FieldsToFix(ctx context.Context, first int) ([]*FieldResult, error) {
	return r.fieldsBy(ctx, (*analysis.Run).SureGains, first)
}
