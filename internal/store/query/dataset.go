package query

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// heads returns a query for the latest state of each document that satisfies a condition on doc or id, in order.
func heads(ds model.Dataset, columns, condition string) string {
	sql := fmt.Sprintf("SELECT %s FROM documents WHERE node = %d AND %s AND %s ORDER BY doc", columns, ds.Node, db.InBatches(ds.Batches), condition)
	if ds.Batches.Single() {
		return sql
	}
	return sql + ", batch DESC LIMIT 1 BY doc"
}

// wholeHeads is heads with all that scanDocuments takes. It reads no record of an earlier state.
func wholeHeads(ds model.Dataset, condition string) string {
	own := fmt.Sprintf("node = %d AND %s AND %s", ds.Node, db.InBatches(ds.Batches), condition)
	if !ds.Batches.Single() {
		own += fmt.Sprintf(" AND (doc, batch) IN (SELECT doc, max(batch) FROM documents WHERE %s GROUP BY doc)", own)
	}
	return fmt.Sprintf("SELECT %s FROM documents WHERE %s ORDER BY doc", documentColumns, own)
}

// DatasetView is a revision of a dataset, perhaps narrowed to some of its documents.
type DatasetView struct {
	model.Dataset
	// Only is a condition in the dataset's scope; nil for all documents.
	Only *metric.Filter
	// Annotations keeps those in one of these states, unless it is nil, and Search those whose id has this text.
	Annotations []record.Annotation
	Search      string
}

// listed is the condition of Annotations and Search, which only a document's latest state may be asked.
func (v DatasetView) listed(p *db.Params) string {
	condition := "true"
	if v.Annotations != nil {
		condition += " AND " + db.OneOf(p, "annotation", v.Annotations)
	}
	if v.Search != "" {
		condition += " AND " + db.Contains(p, "id", v.Search)
	}
	return condition
}

func (v DatasetView) chosen(p *db.Params) string { return Views(nil).condition(p, v.Only, ofDocuments) }

// Head is what is known of a document without reading its record.
type Head struct {
	Doc          uint32
	ID           string
	Deleted      bool
	Annotation   record.Annotation
	DocumentType string
	// Chosen says that it satisfies the view's condition.
	Chosen bool
}

// EachHead calls visit for each document that the dataset has or had, in order. ids keeps to some unless it is nil.
func (r *Reader) EachHead(ctx context.Context, ds DatasetView, ids []string, visit func(Head)) error {
	if len(ds.Batches) == 0 {
		return nil
	}
	p := &db.Params{}
	condition := "true"
	if ids != nil {
		condition = db.OneOf(p, "id", ids)
	}
	var h Head
	return r.db.Each(ctx, db.Statement{Name: "document heads", Bulk: true, Params: p, SQL: heads(ds.Dataset, "doc, id, deleted, annotation, document_type, toBool("+ds.listed(p)+" AND "+ds.chosen(p)+")", condition)},
		[]any{&h.Doc, &h.ID, &h.Deleted, (*string)(&h.Annotation), &h.DocumentType, &h.Chosen}, func() error {
			visit(h)
			return nil
		})
}

// streaming keeps the blocks of a result with records small, so that large documents do not fill the memory.
var streaming = clickhouse.Settings{"max_block_size": 1024, "max_threads": 1}

// EachDocument calls visit for the documents with these ascending numbers, in order, leaving out deleted ones.
// The document is visit's to keep only if it is copied.
func (r *Reader) EachDocument(ctx context.Context, ds model.Dataset, docs []uint32, visit func(*model.Document) error) error {
	if len(docs) == 0 || len(ds.Batches) == 0 {
		return nil
	}
	first, last := docs[0], docs[len(docs)-1]
	condition := fmt.Sprintf("doc BETWEEN %d AND %d", first, last)
	if int(last-first) >= len(docs) {
		condition = "doc IN " + db.Numbers(docs)
	}
	st := db.Statement{Name: "documents", Bulk: true, Settings: streaming, SQL: wholeHeads(ds, condition)}
	return r.scanDocuments(ctx, st, func(_ uint32, d *model.Document) error { return visit(d) })
}

// EachState calls visit for every stored state of every document, deletions too, with its batch: by document, oldest first.
func (r *Reader) EachState(ctx context.Context, ds model.Dataset, visit func(batch uint32, d *model.Document) error) error {
	var batch uint32
	var d model.Document
	var packed string
	return r.db.Each(ctx, db.Statement{Name: "states of a dataset", Bulk: true, Settings: streaming, SQL: fmt.Sprintf(
		"SELECT batch, doc, deleted, record FROM documents WHERE node = %d AND %s ORDER BY doc, batch", ds.Node, db.InBatches(ds.Batches),
	)}, []any{&batch, &d.Doc, &d.Deleted, &packed}, func() error {
		if err := unpack(&d.Record, "", packed); err != nil {
			return err
		}
		return visit(batch, &d)
	})
}

const documentColumns = "node, doc, id, deleted, hash, field_set, corrected, file, review, record"

func (r *Reader) scanDocuments(ctx context.Context, st db.Statement, visit func(node uint32, d *model.Document) error) error {
	var node uint32
	var d model.Document
	var id, file, review, packed string
	return r.db.Each(ctx, st, []any{&node, &d.Doc, &id, &d.Deleted, &d.Hash, &d.FieldSet, &d.Corrected, &file, &review, &packed}, func() error {
		if d.Deleted {
			return nil
		}
		if err := unpack(&d.Record, id, packed); err != nil {
			return err
		}
		if d.File = nil; file != "" {
			if err := json.Unmarshal([]byte(file), &d.File); err != nil {
				return err
			}
		}
		if d.Review = (model.Review{}); review != "" {
			if err := json.Unmarshal([]byte(review), &d.Review); err != nil {
				return err
			}
		}
		return visit(node, &d)
	})
}

// unpack reads a record whose trees then share the string's memory, which is safe since trees are never changed.
func unpack(r *record.Record, id, packed string) error {
	*r = record.Record{}
	err := r.Unpack(unsafe.Slice(unsafe.StringData(packed), len(packed)))
	r.ID = id
	return err
}

// Documents returns the documents with these numbers that the dataset has.
func (r *Reader) Documents(ctx context.Context, ds model.Dataset, docs []uint32) (map[uint32]*model.Document, error) {
	result := map[uint32]*model.Document{}
	return result, r.EachDocument(ctx, ds, slices.Compact(slices.Sorted(slices.Values(docs))), func(d *model.Document) error {
		result[d.Doc] = new(*d)
		return nil
	})
}

// Document returns the document with this id, or nil.
func (r *Reader) Document(ctx context.Context, ds model.Dataset, id string) (*model.Document, error) {
	var docs []uint32
	if err := r.EachHead(ctx, DatasetView{Dataset: ds}, []string{id}, func(h Head) { docs = append(docs, h.Doc) }); err != nil || docs == nil {
		return nil, err
	}
	found, err := r.Documents(ctx, ds, docs)
	return found[docs[0]], err
}

// present returns a table expression, with its WHERE, of the documents that the datasets have.
func present(p *db.Params, datasets []DatasetView) (from string, nodes []uint32) {
	parts := make([]string, len(datasets))
	for i, ds := range datasets {
		parts[i] = fmt.Sprintf("(SELECT * FROM (%s) WHERE %s)", heads(ds.Dataset, "node, doc, id, deleted, annotation, tags", ds.chosen(p)), ds.listed(p))
		nodes = append(nodes, ds.Node)
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ") WHERE NOT deleted", nodes
}

// DatasetPages returns a page of documents for each dataset, by its node.
func (r *Reader) DatasetPages(ctx context.Context, datasets []DatasetView, w Window) (map[uint32]*Page[*model.Document], error) {
	p := &db.Params{}
	from, nodes := present(p, datasets)
	var doc uint32
	numbered, err := pages(ctx, r, listing{name: "documents of datasets", columns: "doc", from: from, owner: "node", owners: nodes, order: "doc", params: p},
		w, []any{&doc}, func() uint32 { return doc })
	if err != nil {
		return nil, err
	}
	result := map[uint32]*Page[*model.Document]{}
	var wanted []string
	for _, ds := range datasets {
		page := numbered[ds.Node]
		if result[ds.Node] = WithItems(page, []*model.Document{}); len(page.Items) > 0 {
			wanted = append(wanted, "("+wholeHeads(ds.Dataset, "doc IN "+db.Numbers(page.Items))+")")
		}
	}
	if wanted == nil {
		return result, nil
	}
	sql := "SELECT * FROM (" + strings.Join(wanted, " UNION ALL ") + ") ORDER BY doc"
	return result, r.scanDocuments(ctx, db.Statement{Name: "documents of pages", SQL: sql}, func(node uint32, d *model.Document) error {
		result[node].Items = append(result[node].Items, new(*d))
		return nil
	})
}

// TagCount is a tag with the number of documents that have it.
type TagCount struct {
	Tag   string
	Count int64
}

// Tags returns a page of the tags in use for each dataset, by its node.
func (r *Reader) Tags(ctx context.Context, datasets []DatasetView, w Window) (map[uint32]*Page[TagCount], error) {
	p := &db.Params{}
	from, nodes := present(p, datasets)
	var row TagCount
	return pages(ctx, r, listing{
		name: "tags", columns: "tag, documents", owner: "node", owners: nodes, order: "tag", params: p,
		from: "(SELECT node, arrayJoin(arrayDistinct(tags)) AS tag, toInt64(count()) AS documents FROM " + from + " GROUP BY node, tag)",
	}, w, []any{&row.Tag, &row.Count}, func() TagCount { return row })
}

// EachPrediction calls visit for every prediction that a run was given, scored or not, in no order.
// The record is visit's to keep only if it is copied.
func (r *Reader) EachPrediction(ctx context.Context, run *model.Run, visit func(*record.Record) error) error {
	return r.EachPredictionOf(ctx, View{Run: run}, visit)
}

// EachPredictionOf is EachPrediction for a view. If that is narrowed, it has only predictions that were scored.
func (r *Reader) EachPredictionOf(ctx context.Context, v View, visit func(*record.Record) error) error {
	p := &db.Params{}
	condition := hasPrediction
	if v.Only != nil {
		condition += " AND doc IN (SELECT doc FROM " + v.rows(p, grainOf(v.Only)) + ")"
	}
	return r.scanPredictions(ctx, v.Run, p, condition, func(_, _ uint32, prediction *record.Record) error { return visit(prediction) })
}

// PredictionsAt is EachPrediction for the documents with these numbers.
func (r *Reader) PredictionsAt(ctx context.Context, run *model.Run, docs []uint32, visit func(*record.Record) error) error {
	return r.scanPredictions(ctx, run, nil, hasPrediction+" AND doc IN "+db.Numbers(docs), func(_, _ uint32, prediction *record.Record) error { return visit(prediction) })
}

// EachScored calls visit for every document that a run has scored, in no order. A missing prediction is an empty record.
func (r *Reader) EachScored(ctx context.Context, run *model.Run, visit func(batch, doc uint32, prediction *record.Record) error) error {
	return r.scanPredictions(ctx, run, nil, "doc != 0", visit)
}

const hasPrediction = "status != '" + string(model.MissingPrediction) + "'"

func (r *Reader) scanPredictions(ctx context.Context, run *model.Run, p *db.Params, condition string, visit func(batch, doc uint32, prediction *record.Record) error) error {
	var prediction record.Record
	var batch, doc uint32
	var id, packed string
	return r.db.Each(ctx, db.Statement{Name: "predictions", Bulk: true, Settings: streaming, Params: p, SQL: fmt.Sprintf(
		"SELECT batch, doc, id, record FROM predictions WHERE run = %d AND %s AND %s", run.ID, db.InBatches(run.Batches), condition,
	)}, []any{&batch, &doc, &id, &packed}, func() error {
		prediction = record.Record{}
		if packed != "" {
			if err := unpack(&prediction, id, packed); err != nil {
				return err
			}
		}
		return visit(batch, doc, &prediction)
	})
}
