package object

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// FieldResult is one field in one run. Siblings are of one run.
type FieldResult struct {
	*taxonomy.Field
	Metrics  metric.Counts
	run      *Run
	siblings *siblings[*FieldResult]
}

func (r *Run) newFields(items []query.Item) []*FieldResult {
	return linkSiblings(each(items, func(item query.Item) *FieldResult {
		return &FieldResult{Field: r.Index.Field(item.ID), Metrics: item.Counts, run: r}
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

func (r *Run) fieldItems(ctx context.Context, a fieldArguments, w query.Window) (*query.Page[query.Item], error) {
	return loadForSiblings(r, []any{"fields", a, w}, func(v query.Views) (map[uint32]*query.Page[query.Item], error) {
		filter, err := v.ItemLanguage(false).Compile(a.Filter, a.Where)
		if err != nil {
			return nil, err
		}
		return r.reader().Items(ctx, v, query.ItemQuery{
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
	orderBy *Order, first int, after *string, offset *int64,
) (*FieldResultPage, error) {
	w, err := Window(first, after, offset)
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
	field, err := evaluation.FindField(r.Index, path)
	if current := r.Node.Node.Definition.Index.FieldAt(path); err != nil && current != nil {
		return r.Index.Field(current.ID), nil
	}
	return field, err
}

// Field finds one by path.
func (r *Run) Field(ctx context.Context, path string) (*FieldResult, error) {
	if _, err := r.findField(path); err != nil {
		return nil, err
	}
	page, err := loadForSiblings(r, []any{"field", path}, func(v query.Views) (map[uint32]*query.Page[query.Item], error) {
		found := map[*taxonomy.Index][]taxonomy.ID{}
		for _, run := range r.siblings.members {
			if field, _ := run.findField(path); field != nil {
				found[run.Index] = []taxonomy.ID{field.ID}
			}
		}
		return r.reader().Items(ctx, v, query.ItemQuery{
			Window: query.Window{Limit: 1}, Candidates: func(ix *taxonomy.Index) []taxonomy.ID { return found[ix] },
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

// GroupResult is one group in one run.
type GroupResult struct {
	Group   *taxonomy.Group
	Metrics metric.Counts
	Rows    *query.RowCounts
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
	orderBy *Order, groupFilter *string, groupWhere map[string]any, groupOrderBy *Order, first *int, offset *int64,
) ([]*GroupResult, error) {
	w, err := fieldWindow(first, offset)
	if err != nil {
		return nil, err
	}
	var fields, groups *query.Page[query.Item]
	var g errgroup.Group
	g.Go(func() (err error) {
		fields, err = r.fieldItems(ctx, fieldArguments{filter, where, search, quickFilters, orderBy}, query.Everything)
		return err
	})
	g.Go(func() (err error) {
		groups, err = loadForSiblings(r, []any{"groups", groupFilter, groupWhere, groupOrderBy}, func(v query.Views) (map[uint32]*query.Page[query.Item], error) {
			condition, err := v.ItemLanguage(true).Compile(groupFilter, groupWhere)
			if err != nil {
				return nil, err
			}
			return r.reader().Items(ctx, v, query.ItemQuery{Groups: true, Filter: condition, Order: groupOrderBy.order(), Window: query.Everything})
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
		result := &GroupResult{Group: r.Index.Group(item.ID), Metrics: item.Counts, Fields: byGroup[item.ID], run: r}
		if result.Group.Repeating {
			result.Rows = &item.Rows
		}
		// A table that holds only groups has no field to match, but it has rows to show.
		if len(result.Fields) > 0 || (unfiltered && result.Group.Repeating) {
			results = append(results, result)
		}
	}
	return cutGroups(results, w, func(g *GroupResult) *[]*FieldResult { return &g.Fields }), nil
}

// fieldWindow is Window for a list of groups, which is whole unless first is given.
func fieldWindow(first *int, offset *int64) (query.Window, error) {
	w, err := Window(Or(first), nil, offset)
	if first == nil {
		w.Limit = query.Everything.Limit
	}
	return w, err
}

// cutGroups keeps the fields within a window, counted through all groups, and the groups that they are in.
// A group without fields goes with the field after it, or else with the last one.
func cutGroups[G, F any](groups []G, w query.Window, fieldsOf func(G) *[]F) (kept []G) {
	total := 0
	for _, group := range groups {
		total += len(*fieldsOf(group))
	}
	start := 0
	for _, group := range groups {
		fields := fieldsOf(group)
		count := len(*fields)
		from := max(w.Offset-start, 0)
		to := min(w.Offset+w.Limit-start, count)
		place := min(start, max(total-1, 0))
		if from < to {
			*fields = (*fields)[from:to]
			kept = append(kept, group)
		} else if count == 0 && place >= w.Offset && place < w.Offset+w.Limit {
			kept = append(kept, group)
		}
		start += count
	}
	return kept
}
