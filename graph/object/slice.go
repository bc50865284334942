package object

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Slice is a row of a breakdown whose last dimension is the tag.
type Slice struct{ *BreakdownRow }

// Tag returns its key.
func (s *Slice) Tag() string { return s.row.Keys[len(s.row.Keys)-1].Text }

// SlicePage is a page of slices.
type SlicePage struct{ Page[*Slice] }

// slices returns a page for each of some fields of the run, or under 0 for the run if fields is nil.
func (r *Run) slices(ctx context.Context, fields []taxonomy.ID, a documentArguments) (map[uint32]*query.Page[*Slice], error) {
	w, err := Window(a.First, a.After, a.Offset)
	if err != nil || !r.HasFigures() {
		return nil, err
	}
	b, pages, err := r.analysis().Slices(ctx, fields, a.Filter, a.Where, searchText(a.Search), query.RowQuery{Order: a.OrderBy.order(), Window: w})
	var all []*query.Row
	for _, page := range pages {
		all = append(all, page.Items...)
	}
	byRow := map[*query.Row]*Slice{}
	for _, row := range r.Node.newRows(b, all) {
		byRow[row.row] = &Slice{row}
	}
	result := map[uint32]*query.Page[*Slice]{}
	for owner, page := range pages {
		result[owner] = query.WithItems(page, each(page.Items, func(row *query.Row) *Slice { return byRow[row] }))
	}
	return result, err
}

// Slices lists its metrics by tag.
func (r *Run) Slices(ctx context.Context, filter *string, where map[string]any, search *string, orderBy *Order, first int, after *string, offset *int64) (*SlicePage, error) {
	pages, err := r.slices(ctx, nil, documentArguments{filter, where, search, nil, orderBy, first, after, offset})
	return &SlicePage{pageOf(pages[0], slices.Clone)}, err
}

// Slices lists its metrics by tag.
func (f *FieldResult) Slices(ctx context.Context, filter *string, where map[string]any, search *string, orderBy *Order, first int, after *string, offset *int64) (*SlicePage, error) {
	a := documentArguments{filter, where, search, nil, orderBy, first, after, offset}
	pages, err := shared(f.siblings, []any{"slices", a}, func(fields []*FieldResult) (map[uint32]*query.Page[*Slice], error) {
		return f.run.slices(ctx, fieldIDs(fields), a)
	})
	return &SlicePage{pageOf(pages[uint32(f.ID)], slices.Clone)}, err
}

// WeakSlice is documents in which the error rate is higher than elsewhere, or rose more.
type WeakSlice struct {
	Only   string
	PValue float64
	// Run is narrowed to it.
	Run *Run
	// baseline is nil outside a comparison.
	baseline *int
}

func (r *Run) newWeakSlices(found []analysis.WeakSlice, baseline *int, first int) ([]*WeakSlice, error) {
	found, err := head(found, first)
	return each(found, func(s analysis.WeakSlice) *WeakSlice {
		return &WeakSlice{s.Only.String(), s.PValue, r.Node.runsOf(query.Views{r.View.Narrow(s.Only)})[0], baseline}
	}), err
}

// WeakSlices lists the run's.
func (r *Run) WeakSlices(ctx context.Context, first int) ([]*WeakSlice, error) {
	found, err := r.analysis().WeakSlices(ctx)
	if err != nil {
		return nil, err
	}
	return r.newWeakSlices(found, nil, first)
}

// WeakSlices lists the comparison's.
func (c *Comparison) WeakSlices(ctx context.Context, first int) ([]*WeakSlice, error) {
	found, err := c.of.WeakSlices(ctx)
	if err != nil {
		return nil, err
	}
	return c.Run.newWeakSlices(found, &c.Baseline.Number, first)
}

// Comparison is the comparison narrowed to it, and nil for a weak slice of a run.
func (s *WeakSlice) Comparison(ctx context.Context) (*Comparison, error) {
	if s.baseline == nil {
		return nil, nil
	}
	return s.Run.Comparison(ctx, s.baseline, nil)
}

// DocumentCount counts its documents, or in a comparison those of them that are compared.
func (s *WeakSlice) DocumentCount(ctx context.Context) (int64, error) {
	c, err := s.Comparison(ctx)
	switch {
	case err != nil:
		return 0, err
	case c != nil:
		return c.DocumentsCompared, nil
	}
	return s.Run.DocumentCount(ctx)
}

// Metrics returns its counts in the run.
func (s *WeakSlice) Metrics(ctx context.Context) (*metric.Counts, error) { return s.Run.Metrics(ctx) }
