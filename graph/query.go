package graph

import (
	"context"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func (q queries) ExtractNodes(ctx context.Context, search *string, first int, after *string, offset *int64) (*object.ExtractNodePage, error) {
	w, err := object.Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	catalog, err := q.service.Store.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	return object.NewNodePage(q.service, catalog, search, w), nil
}

func (q queries) ExtractNode(ctx context.Context, name string) (*object.ExtractNode, error) {
	catalog, err := q.service.Store.Catalog(ctx)
	node := catalog.Named(evaluation.NormalizeName(name))
	if err != nil || node == nil {
		return nil, err
	}
	return object.NewNode(q.service, node), nil
}

func (q queries) Extractors(context.Context) ([]*extractor.Extractor, error) {
	return q.service.Extractors(), nil
}

func (queries) MetricDefinitions(context.Context) ([]*metric.Metric, error) { return metric.All, nil }

func (q queries) ReadTaxonomy(_ context.Context, file evaluation.TaxonomyFile) (*object.Taxonomy, error) {
	t, err := q.service.ReadTaxonomy(file)
	if err != nil {
		return nil, err
	}
	return object.NewTaxonomy(taxonomy.NewIndex(t)), nil
}

func (q queries) UploadProgress(_ context.Context, id string) (*model.Progress, error) {
	return q.service.UploadProgress(id), nil
}

func (q queries) ReadOnly(context.Context) (bool, error) { return q.service.Store.ReadOnly(), nil }
