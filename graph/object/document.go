package object

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// DocumentResult is one document in one run. Siblings are of one run, and of one field or none.
type DocumentResult struct {
	*query.DocumentResult
	run *Run
	// field is the one that its metrics and values are of; nil for all.
	field    *taxonomy.Field
	siblings *siblings[*DocumentResult]
}

func (r *Run) newDocuments(rows []*query.DocumentResult, field *taxonomy.Field) []*DocumentResult {
	return linkSiblings(each(rows, func(row *query.DocumentResult) *DocumentResult {
		return &DocumentResult{DocumentResult: row, run: r, field: field}
	}), func(d *DocumentResult, list *siblings[*DocumentResult]) { d.siblings = list })
}

func (r *Run) documentPage(page *query.Page[*query.DocumentResult], field *taxonomy.Field) *DocumentResultPage {
	return &DocumentResultPage{pageOf(page, func(rows []*query.DocumentResult) []*DocumentResult { return r.newDocuments(rows, field) })}
}

func documentNumbers(documents []*DocumentResult) []uint32 {
	return each(documents, func(d *DocumentResult) uint32 { return d.Doc })
}

// documentArguments are those by which documents are chosen, sorted and paged.
type documentArguments struct {
	Filter  *string
	Where   map[string]any
	Search  *string
	Status  []model.DocumentStatus
	OrderBy *Order
	First   int
	After   *string
	Offset  *int64
}

func (a documentArguments) query(language metric.Language) (q query.DocumentQuery, err error) {
	q = query.DocumentQuery{Search: searchText(a.Search), Statuses: orAll(a.Status), Order: a.OrderBy.order()}
	if q.Window, err = Window(a.First, a.After, a.Offset); err != nil {
		return q, err
	}
	q.Filter, err = language.Compile(a.Filter, a.Where)
	return q, err
}

type documentPages = map[uint32]*query.Page[*query.DocumentResult]

// Documents lists the run's documents.
func (r *Run) Documents(ctx context.Context, filter *string, where map[string]any, search *string, status []model.DocumentStatus,
	orderBy *Order, first int, after *string, offset *int64,
) (*DocumentResultPage, error) {
	a := documentArguments{filter, where, search, status, orderBy, first, after, offset}
	// A filter may name dimensions, which mean something in one node only.
	page, err := loadForSiblings(r, []any{"documents", a, r.Node.Node.ID}, func(v query.Views) (documentPages, error) {
		v = slices.DeleteFunc(v, func(v query.View) bool { return v.Dataset.Node != r.Dataset.Node })
		q, err := a.query(r.Node.scopeOf(v).DocumentLanguage(ctx, query.DocumentTerms))
		if err != nil {
			return nil, err
		}
		return r.reader().DocumentResults(ctx, v, q)
	})
	if err != nil {
		return nil, err
	}
	return r.documentPage(page, nil), nil
}

// Documents lists the documents in which the field was scored.
func (f *FieldResult) Documents(ctx context.Context, filter *string, where map[string]any, search *string, status []model.DocumentStatus,
	orderBy *Order, first int, after *string, offset *int64,
) (*DocumentResultPage, error) {
	a := documentArguments{filter, where, search, status, orderBy, first, after, offset}
	pages, err := shared(f.siblings, []any{"documents", a}, func(fields []*FieldResult) (documentPages, error) {
		q, err := a.query(f.run.scope().DocumentLanguage(ctx, metric.Terms))
		if err != nil {
			return nil, err
		}
		return f.run.reader().FieldDocuments(ctx, f.run.View, fieldIDs(fields), q)
	})
	if err != nil {
		return nil, err
	}
	return f.run.documentPage(pages[uint32(f.ID)], f.Field), nil
}

// Document finds one by id.
func (r *Run) Document(ctx context.Context, id string) (*DocumentResult, error) {
	page, err := loadForSiblings(r, []any{"document", id}, func(v query.Views) (documentPages, error) {
		return r.reader().DocumentResults(ctx, v, query.DocumentQuery{ID: new(input.NormalizeID(id)), Window: query.Window{Limit: 1}})
	})
	if err != nil || page == nil {
		return nil, err
	}
	return only(r.newDocuments(page.Items, nil)), nil
}

// DocumentID returns the document's id.
func (d *DocumentResult) DocumentID() string { return d.ID }

// Tags returns those that it has now.
func (d *DocumentResult) Tags(ctx context.Context) ([]string, error) {
	tags, err := shared(d.siblings, []any{"tags"}, func(documents []*DocumentResult) (map[uint32][]string, error) {
		return d.run.reader().TagsOf(ctx, d.run.Node.Node.Dataset, documentNumbers(documents))
	})
	return tags[d.Doc], err
}

// Error says why its extraction failed.
func (d *DocumentResult) Error() *string { return nonEmpty(d.DocumentResult.Error) }

// Metrics returns its counts.
func (d *DocumentResult) Metrics() metric.Counts { return d.Counts }

// Rating rates its F1.
func (d *DocumentResult) Rating() *metric.Rating { return metric.Rate(d.Counts.F1()) }

// Document returns it as the dataset has it now.
func (d *DocumentResult) Document(ctx context.Context) (*Document, error) {
	node := d.run.Node
	docs, err := shared(d.siblings, []any{"document"}, func(documents []*DocumentResult) (map[uint32]*model.Document, error) {
		return d.run.reader().Documents(ctx, node.Node.Dataset, documentNumbers(documents))
	})
	return node.DocumentOf(docs[d.Doc]), err
}

// AnnotationChanged reports whether the run scored other annotations than the dataset has now.
func (d *DocumentResult) AnnotationChanged(ctx context.Context) (bool, error) {
	if d.run.Dataset.Revision == d.run.Node.Node.Dataset.Revision {
		return false, nil
	}
	current, err := d.Document(ctx)
	return current == nil || current.Hash != d.AnnotationHash || current.TypeNameIn(d.run.Index) != d.DocumentResult.DocumentType, err
}
