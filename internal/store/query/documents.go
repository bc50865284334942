package query

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// DocumentTerms is the vocabulary of filters on a run's documents.
var DocumentTerms = metric.Terms.With(&metric.Term{Name: "latencyMs", Label: "Latency", SQL: "latency_ms"})

// DocumentResult is a document in one run.
type DocumentResult struct {
	Doc                         uint32
	ID                          string
	Status                      model.DocumentStatus
	Error                       string
	DocumentType, PredictedType string
	AnnotationHash              uint64
	LatencyMs, Cost             *float64
	InputTokens, OutputTokens   int64
	Counts                      metric.Counts
}

func (vs Views) documentResultColumns(p *db.Params) string {
	return "doc, id, status, error, document_type, predicted_type, annotation_hash, latency_ms, " + costColumn(p, vs) + ", toInt64(input_tokens), toInt64(output_tokens), " + countsForGo
}

// documentResultScanner returns the destinations of documentResultColumns, and a function that gives the scanned row.
func documentResultScanner() ([]any, func() *DocumentResult) {
	var d DocumentResult
	return countsDest(&d.Counts, &d.Doc, &d.ID, (*string)(&d.Status), &d.Error, &d.DocumentType, &d.PredictedType,
			&d.AnnotationHash, &d.LatencyMs, &d.Cost, &d.InputTokens, &d.OutputTokens),
		func() *DocumentResult {
			row := d
			d = DocumentResult{}
			return &row
		}
}

// DocumentQuery asks for documents of a run.
type DocumentQuery struct {
	Filter   *metric.Filter
	Search   string
	ID       *string                // nil for all
	IDs      []string               // nil for all
	Statuses []model.DocumentStatus // nil for all
	Order    Order
	Window   Window
}

// condition returns all that the query asks of the views' rows in a table.
func (q DocumentQuery) condition(p *db.Params, vs Views, on table) string {
	var described []string
	if q.Search != "" {
		described = append(described, db.Contains(p, "id", q.Search))
	}
	if q.ID != nil {
		described = append(described, "id = "+p.Bind(*q.ID))
	}
	if q.IDs != nil {
		described = append(described, db.OneOf(p, "id", q.IDs))
	}
	if q.Statuses != nil {
		described = append(described, db.OneOf(p, "status", q.Statuses))
	}
	if described != nil && on == ofValues {
		described = []string{fmt.Sprintf("doc IN (SELECT doc FROM document_totals WHERE %s AND %s)", vs.committed(), db.All(described...))}
	}
	return db.All(append(described, vs.condition(p, q.Filter, on))...)
}

// DocumentResults returns a page of documents for each view.
func (r *Reader) DocumentResults(ctx context.Context, vs Views, q DocumentQuery) (map[uint32]*Page[*DocumentResult], error) {
	p := &db.Params{}
	dest, item := documentResultScanner()
	return pages(ctx, r, listing{
		name: "documents of runs", columns: vs.documentResultColumns(p),
		from:  db.All(vs.rows(p, documentGrain), q.condition(p, vs, ofDocuments)),
		owner: "run", owners: vs.runIDs(), order: q.Order.then("doc"), params: p,
	}, q.Window, dest, item)
}

// FieldDocuments returns a page of documents for each of some fields of the view's run, with that field's counts.
func (r *Reader) FieldDocuments(ctx context.Context, v View, fields []taxonomy.ID, q DocumentQuery) (map[uint32]*Page[*DocumentResult], error) {
	p := &db.Params{}
	var cell DocumentResult
	var docs []uint32
	result, err := pages(ctx, r, listing{
		name: "documents of fields", columns: "doc, " + countsForGo,
		from:  db.All(v.rows(p, cellGrain), "field IN "+db.Numbers(fields), q.condition(p, Views{v}, ofValues)),
		owner: "field", owners: widen(fields), order: q.Order.then("doc"), params: p,
	}, q.Window, countsDest(&cell.Counts, &cell.Doc), func() *DocumentResult {
		docs = append(docs, cell.Doc)
		return new(cell)
	})
	if err != nil {
		return nil, err
	}
	whole, err := r.DocumentResultsAt(ctx, v.Whole(), docs)
	if err != nil {
		return nil, err
	}
	for _, page := range result {
		for _, item := range page.Items {
			if d := whole[item.Doc]; d != nil {
				counts := item.Counts
				*item = *d
				item.Counts = counts
			}
		}
	}
	return result, nil
}

// DocumentResultsAt returns documents of the view's run by their numbers, with the counts of the values that it chooses.
func (r *Reader) DocumentResultsAt(ctx context.Context, v View, docs []uint32) (map[uint32]*DocumentResult, error) {
	result := map[uint32]*DocumentResult{}
	if len(docs) == 0 {
		return result, nil
	}
	dest, item := documentResultScanner()
	p := &db.Params{}
	vs := Views{v.InAllDocuments()}
	from := "document_totals WHERE " + vs.committed()
	if vs.only() != nil {
		from = vs.recounted(p, "LEFT")
	}
	return result, r.db.Each(ctx, db.Statement{Name: "documents by number", Params: p, SQL: fmt.Sprintf(
		"SELECT %s FROM %s AND doc IN %s", vs.documentResultColumns(p), from, db.Numbers(docs),
	)}, dest, func() error {
		d := item()
		result[d.Doc] = d
		return nil
	})
}

// RunDoc is a document of a run.
type RunDoc struct{ Run, Doc uint32 }

// DocumentIDs returns the ids of the documents with these numbers, in each view.
func (r *Reader) DocumentIDs(ctx context.Context, vs Views, docs []uint32) (map[RunDoc]string, error) {
	ids := map[RunDoc]string{}
	if len(docs) == 0 {
		return ids, nil
	}
	var key RunDoc
	var id string
	return ids, r.db.Each(ctx, db.Statement{Name: "document ids", SQL: fmt.Sprintf(
		"SELECT run, doc, id FROM document_totals WHERE %s AND doc IN %s", vs.committed(), db.Numbers(docs),
	)}, []any{&key.Run, &key.Doc, &id}, func() error {
		ids[key] = id
		return nil
	})
}

func widen(ids []taxonomy.ID) []uint32 {
	wide := make([]uint32, len(ids))
	for i, id := range ids {
		wide[i] = uint32(id)
	}
	return wide
}
