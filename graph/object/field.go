package object

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// FieldResult is one field in one run. Siblings are of one run.
type FieldResult struct {
	*taxonomy.Field
	Metrics  metric.Counts
	run      *Run
	siblings *siblings[*FieldResult]
}

func (r *Run) newFields(items []store.Item) []*FieldResult {
	return linkSiblings(each(items, func(item store.Item) *FieldResult {
		return &FieldResult{Field: r.index().Field(item.ID), Metrics: item.Counts, run: r}
	}), func(field *FieldResult, list *siblings[*FieldResult]) { field.siblings = list })
}

func fieldIDs(fields []*FieldResult) []taxonomy.ID {
	return each(fields, func(f *FieldResult) taxonomy.ID { return f.ID })
}

// Rating rates its F1.
func (f *FieldResult) Rating() *metric.Rating { return metric.Rate(f.Metrics.F1()) }

// Warnings lists what speaks against trusting it.
func (f *FieldResult) Warnings() []FieldWarning { return convert[FieldWarning](f.Metrics.Warnings()) }

// fieldArguments are those by which fields are chosen and sorted.
type fieldArguments struct {
	Filter       *string
	Where        map[string]any
	Search       *string
	QuickFilters []QuickFilterKind
	OrderBy      *Order
}

func (r *Run) fieldItems(ctx context.Context, a fieldArguments, w store.Window) (*store.Page[store.Item], error) {
	return loadForSiblings(r, []any{"fields", a, w}, func(v store.View) (map[uint32]*store.Page[store.Item], error) {
		filter, err := metric.Terms.Compile(a.Filter, a.Where)
		if err != nil {
			return nil, err
		}
		return r.store().Items(ctx, v, store.ItemQuery{
			Filter: metric.And(filter, metric.AnyQuickFilter(convert[string](a.QuickFilters))), Order: a.OrderBy.order(), Window: w,
			Candidates: func(ix *taxonomy.Index) (ids []taxonomy.ID) {
				for _, field := range ix.Fields {
					if matches(a.Search, field.Path) {
						ids = append(ids, field.ID)
					}
				}
				return ids
			},
		})
	})
}

// Fields lists fields across the run.
func (r *Run) Fields(ctx context.Context, filter *string, where map[string]any, search *string, quickFilters []QuickFilterKind,
	orderBy *Order, first int, after *string,
) (*FieldResultPage, error) {
	w, err := Window(first, after)
	if err != nil {
		return nil, err
	}
	page, err := r.fieldItems(ctx, fieldArguments{filter, where, search, quickFilters, orderBy}, w)
	if err != nil {
		return nil, err
	}
	return &FieldResultPage{pageOf(page, r.newFields)}, nil
}

// findField returns the field that has a path in the run or, since it may have been renamed, in the node.
// It is nil for one that the node got later.
func (r *Run) findField(path string) (*taxonomy.Field, error) {
	field, err := evaluation.FindField(r.index(), path)
	if current := r.Node.Node.Definition.Index.FieldAt(path); err != nil && current != nil {
		return r.index().Field(current.ID), nil
	}
	return field, err
}

// Field finds one by path.
func (r *Run) Field(ctx context.Context, path string) (*FieldResult, error) {
	if _, err := r.findField(path); err != nil {
		return nil, err
	}
	page, err := loadForSiblings(r, []any{"field", path}, func(v store.View) (map[uint32]*store.Page[store.Item], error) {
		found := map[*taxonomy.Index][]taxonomy.ID{}
		for _, run := range r.siblings.members {
			if field, _ := run.findField(path); field != nil {
				found[run.index()] = []taxonomy.ID{field.ID}
			}
		}
		return r.store().Items(ctx, v, store.ItemQuery{
			Window: store.Window{Limit: 1}, Candidates: func(ix *taxonomy.Index) []taxonomy.ID { return found[ix] },
		})
	})
	if err != nil || page == nil {
		return nil, err
	}
	return only(r.newFields(page.Items)), nil
}

// QuickFilterCount is a quick filter with the number of fields that it matches.
type QuickFilterCount struct {
	Kind  QuickFilterKind
	Label string
	Count int64
}

// QuickFilters counts the fields that each quick filter matches.
func (r *Run) QuickFilters(ctx context.Context) ([]QuickFilterCount, error) {
	counts, err := loadForSiblings(r, []any{"quickFilters"}, func(v store.View) (map[uint32][]int64, error) {
		return r.store().CountFields(ctx, v, metric.QuickFilters)
	})
	result := each(metric.QuickFilters, func(c metric.Condition) QuickFilterCount {
		return QuickFilterCount{Kind: QuickFilterKind(c.Kind), Label: c.Label}
	})
	for i, count := range counts {
		result[i].Count = count
	}
	return result, err
}

// GroupResult is one group in one run.
type GroupResult struct {
	Group   *taxonomy.Group
	Metrics metric.Counts
	Rows    *store.RowCounts
	Fields  []*FieldResult
	run     *Run
}

// Path returns the group's.
func (g *GroupResult) Path() string { return g.Group.Path }

// Name returns what the group is shown as.
func (g *GroupResult) Name() string { return GroupName(g.Group) }

// Rating rates its F1.
func (g *GroupResult) Rating() *metric.Rating { return metric.Rate(g.Metrics.F1()) }

// FieldGroups lists groups with their matching fields.
func (r *Run) FieldGroups(ctx context.Context, filter *string, where map[string]any, search *string, quickFilters []QuickFilterKind,
	orderBy *Order, groupFilter *string, groupWhere map[string]any, groupOrderBy *Order,
) ([]*GroupResult, error) {
	var fields, groups *store.Page[store.Item]
	var g errgroup.Group
	g.Go(func() (err error) {
		fields, err = r.fieldItems(ctx, fieldArguments{filter, where, search, quickFilters, orderBy}, store.Everything)
		return err
	})
	g.Go(func() (err error) {
		groups, err = loadForSiblings(r, []any{"groups", groupFilter, groupWhere, groupOrderBy}, func(v store.View) (map[uint32]*store.Page[store.Item], error) {
			condition, err := metric.Terms.Compile(groupFilter, groupWhere)
			if err != nil {
				return nil, err
			}
			return r.store().Items(ctx, v, store.ItemQuery{Groups: true, Filter: condition, Order: groupOrderBy.order(), Window: store.Everything})
		})
		return err
	})
	if err := g.Wait(); err != nil || fields == nil {
		return nil, err
	}
	byGroup := map[taxonomy.ID][]*FieldResult{}
	for _, field := range r.newFields(fields.Items) {
		byGroup[field.Group.ID] = append(byGroup[field.Group.ID], field)
	}
	unfiltered := Or(filter) == "" && where == nil && searchText(search) == "" && len(quickFilters) == 0
	var results []*GroupResult
	for _, item := range groups.Items {
		result := &GroupResult{Group: r.index().Group(item.ID), Metrics: item.Counts, Fields: byGroup[item.ID], run: r}
		if result.Group.Repeating {
			result.Rows = &item.Rows
		}
		// A table that holds only groups has no field to match, but it has rows to show.
		if len(result.Fields) > 0 || (unfiltered && result.Group.Repeating) {
			results = append(results, result)
		}
	}
	return results, nil
}
