package object

import (
	"context"
	"encoding/json"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Dataset is a node's documents.
type Dataset struct {
	model.Dataset
	node *ExtractNode
}

// DocumentCount counts all documents.
func (d *Dataset) DocumentCount() int64 { return d.Dataset.Documents() }

// FullyAnnotated counts those that are scored.
func (d *Dataset) FullyAnnotated() int64 { return d.Full }

// PartlyAnnotated counts those marked as partial.
func (d *Dataset) PartlyAnnotated() int64 { return d.Partial }

// Unannotated counts those without annotations.
func (d *Dataset) Unannotated() int64 { return d.None }

func datasetsOf(nodes []*ExtractNode) []query.DatasetView {
	return each(nodes, func(n *ExtractNode) query.DatasetView { return query.DatasetView{Dataset: n.Node.Dataset} })
}

// Tags lists the tags in use.
func (d *Dataset) Tags(ctx context.Context) ([]query.TagCount, error) {
	pages, err := shared(d.node.siblings, []any{"tags"}, func(nodes []*ExtractNode) (map[uint32]*query.Page[query.TagCount], error) {
		return d.node.service.Store.Tags(ctx, datasetsOf(nodes), query.Window{Limit: MaxPageSize})
	})
	if err != nil {
		return nil, err
	}
	return pages[d.Node].Items, nil
}

// Documents lists documents.
func (d *Dataset) Documents(ctx context.Context, tags []string, only *string, onlyWhere *metric.Typed, annotation []record.Annotation, search *string,
	first int, after *string, offset *int64,
) (*DocumentPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	choice := query.Choice{Only: only, OnlyWhere: onlyWhere, Tags: tags}
	pages, err := shared(d.node.siblings, []any{"documents", choice, annotation, search, w}, func(nodes []*ExtractNode) (_ map[uint32]*query.Page[*model.Document], err error) {
		views := datasetsOf(nodes)
		for i, node := range nodes {
			views[i].Annotations = orAll(annotation)
			views[i].Search = searchText(search)
			views[i].Only, err = node.datasetScope().Only(ctx, choice)
			if err != nil {
				return nil, err
			}
		}
		return d.node.reader().DatasetPages(ctx, views, w)
	})
	if err != nil {
		return nil, err
	}
	return &DocumentPage{pageOf(pages[d.Node], func(docs []*model.Document) []*Document { return each(docs, d.node.DocumentOf) })}, nil
}

// Document finds one by id.
func (d *Dataset) Document(ctx context.Context, id string) (*Document, error) {
	doc, err := d.node.service.Store.Document(ctx, d.Dataset, input.NormalizeID(id))
	return d.node.DocumentOf(doc), err
}

// Document is a document of a dataset.
type Document struct {
	*model.Document
	node *ExtractNode
}

// DocumentOf returns the object of one of the node's documents, or nil for nil.
func (n *ExtractNode) DocumentOf(doc *model.Document) *Document {
	if doc == nil {
		return nil
	}
	return &Document{doc, n}
}

// Values returns the annotations.
func (d *Document) Values(canonical bool) json.RawMessage {
	values := d.Document.Values
	if values == nil {
		return nil
	}
	if canonical {
		values = annotate.Canonical(values, d.PartOf(d.node.Node.Definition.Index))
	}
	return values.JSON()
}

// Metadata returns what else is known of it.
func (d *Document) Metadata() json.RawMessage {
	if metadata := record.Metadata(d.Extra); metadata != nil {
		return metadata.JSON()
	}
	return nil
}

// PendingFields lists the fields that are not scored in it.
func (d *Document) PendingFields(ctx context.Context) ([]*taxonomy.Field, error) {
	return d.node.service.PendingFields(ctx, d.node.Node, d.Document)
}

// DatasetChange says what a mutation did to a dataset.
type DatasetChange struct {
	*evaluation.DatasetChange
	Node *ExtractNode
}

// InputReport says what an input was read as.
type InputReport struct{ *evaluation.Report }

// Taxonomy returns the one that it was read by.
func (r *InputReport) Taxonomy() *Taxonomy { return NewTaxonomy(r.Index) }

// Warnings lists what scoring would warn of.
func (r *InputReport) Warnings() []*Warning { return newWarnings(r.Report.Warnings, r.Index) }

// Warning is something in the inputs that users should know of.
type Warning struct {
	*model.Warning
	index *taxonomy.Index
}

func newWarnings(warnings model.Warnings, ix *taxonomy.Index) []*Warning {
	return each(warnings, func(w *model.Warning) *Warning { return &Warning{w, ix} })
}

// Message puts it in words.
func (w *Warning) Message() string { return w.Warning.Message(w.index.Whole().FieldPaths()) }
