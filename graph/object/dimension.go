package object

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// Dimension is something to choose and group by.
type Dimension struct {
	*query.Dimension
	scope *query.Scope
}

// Quoted returns its name as a condition takes it.
func (d *Dimension) Quoted() string { return metric.QuoteName(d.Name) }

// Values lists some of its values, for completion.
func (d *Dimension) Values(ctx context.Context, search *string, first int) ([]query.Suggestion, error) {
	if _, err := Window(first, nil, nil); err != nil {
		return nil, err
	}
	return d.scope.Suggest(ctx, d.Name, searchText(search), first)
}

func dimensionsIn(ctx context.Context, scope *query.Scope, search *string) ([]*Dimension, error) {
	all, err := scope.Dimensions(ctx)
	all = slices.DeleteFunc(all, func(d *query.Dimension) bool { return !matches(search, d.Name) })
	return each(all, func(d *query.Dimension) *Dimension { return &Dimension{d, scope} }), err
}

func dimensionIn(ctx context.Context, scope *query.Scope, name string) (*Dimension, error) {
	d, err := scope.Dimension(ctx, metric.UnquoteName(name))
	return &Dimension{d, scope}, err
}

func (n *ExtractNode) reader() *query.Reader { return n.service.Store.Reader }

func (n *ExtractNode) datasetScope() *query.Scope {
	return n.reader().DatasetScope(n.Node.Dataset, n.Node.Definition.Index)
}

// scope returns that of some runs. Without them it is that of the latest full run or, while there is none, of the dataset.
func (n *ExtractNode) scope(runs []int) (*query.Scope, error) {
	if len(runs) == 0 && n.LatestRun((*model.Run).CompletedFull) == nil {
		return n.datasetScope(), nil
	}
	views, err := n.service.Ask(n.Node).Views(runs)
	return n.reader().ScopeOf(n.Node, views), err
}

// Dimensions lists those of some runs.
func (n *ExtractNode) Dimensions(ctx context.Context, runs []int, search *string) ([]*Dimension, error) {
	scope, err := n.scope(runs)
	if err != nil {
		return nil, err
	}
	return dimensionsIn(ctx, scope, search)
}

// Dimension finds one by name.
func (n *ExtractNode) Dimension(ctx context.Context, name string, runs []int) (*Dimension, error) {
	scope, err := n.scope(runs)
	if err != nil {
		return nil, err
	}
	return dimensionIn(ctx, scope, name)
}

// Dimensions lists those of its documents.
func (d *Dataset) Dimensions(ctx context.Context, search *string) ([]*Dimension, error) {
	return dimensionsIn(ctx, d.node.datasetScope(), search)
}

// Dimension finds one by name.
func (d *Dataset) Dimension(ctx context.Context, name string) (*Dimension, error) {
	return dimensionIn(ctx, d.node.datasetScope(), name)
}
