package object

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// QuickFilters counts within the fields that a search and a filter keep.
func (r *Run) QuickFilters(ctx context.Context, filter, search *string, besides []QuickFilterKind) ([]QuickFilterCount, error) {
	page, err := r.fieldItems(ctx, fieldArguments{Filter: filter, Search: search}, query.Everything)
	return countQuickFilters(each(Or(page).Items, func(item query.Item) metric.Counts { return item.Counts }), besides), err
}

// QuickFilters counts within the fields that a search and a filter keep.
func (c *Comparison) QuickFilters(ctx context.Context, filter, search *string, besides []QuickFilterKind) ([]QuickFilterCount, error) {
	fields, err := c.fields(ctx, fieldArguments{Filter: filter, Search: search}, Metric(metric.F1.Enum), nil)
	return countQuickFilters(each(fields, func(f analysis.FieldChanges) metric.Counts { return f.Now }), besides), err
}

func countQuickFilters(fields []metric.Counts, besides []QuickFilterKind) []QuickFilterCount {
	listed := metric.AnyQuickFilter(convert[string](besides))
	return each(metric.QuickFilters, func(quick metric.Condition) QuickFilterCount {
		result := QuickFilterCount{Kind: QuickFilterKind(quick.Kind), Label: quick.Label}
		for _, counts := range fields {
			figure := func(t *metric.Term) *float64 { return t.Metric.Value(counts) }
			if quick.Filter.Holds(figure) && (listed == nil || !listed.Holds(figure)) {
				result.Count++
			}
		}
		return result
	})
}
