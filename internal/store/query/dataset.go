package query

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/ClickHouse/clickhouse-go/v2"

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

// Head is what is known of a document without reading its record.
type Head struct {
	Doc        uint32
	ID         string
	Deleted    bool
	Annotation record.Annotation
	// Tagged says that it has one of the tags that were asked for, or that none were.
	Tagged bool
}

// EachHead calls visit for each document that the dataset has or had, in order. ids keeps to some unless it is nil.
func (r *Reader) EachHead(ctx context.Context, ds model.Dataset, ids, tags []string, visit func(Head)) error {
	if len(ds.Batches) == 0 {
		return nil
	}
	p := &db.Params{}
	tagged, condition := "true", "true"
	if len(tags) > 0 {
		tagged = "toBool(hasAny(tags, " + p.Bind(tags) + "))"
	}
	if ids != nil {
		condition = db.OneOf(p, "id", ids)
	}
	var h Head
	return r.db.Each(ctx, db.Statement{Name: "document heads", Bulk: true, Params: p, SQL: heads(ds, "doc, id, deleted, annotation, "+tagged, condition)},
		[]any{&h.Doc, &h.ID, &h.Deleted, (*string)(&h.Annotation), &h.Tagged}, func() error {
			visit(h)
			return nil
		})
}

// streaming keeps the blocks of a result with records small, so that large documents do not fill the memory.
var streaming = clickhouse.Settings{"max_block_size": 1024, "max_threads": 1}

// EachDocument calls visit for the documents with these ascending numbers, in order, leaving out deleted ones.
// The document is visit's to keep only if it is copied.
func (r *Reader) EachDocument(ctx context.Context, ds model.Dataset, docs []uint32, visit func(*model.Document) error) error {
	if len(docs) == 0 {
		return nil
	}
	first, last := docs[0], docs[len(docs)-1]
	condition := fmt.Sprintf("doc BETWEEN %d AND %d", first, last)
	if int(last-first) >= len(docs) {
		condition = "doc IN " + db.Numbers(docs)
	}
	st := db.Statement{Name: "documents", Bulk: true, Settings: streaming, SQL: heads(ds, documentColumns, condition)}
	return r.scanDocuments(ctx, st, func(_ uint32, d *model.Document) error { return visit(d) })
}

const documentColumns = "node, doc, id, deleted, hash, field_set, corrected, file, record"

func (r *Reader) scanDocuments(ctx context.Context, st db.Statement, visit func(node uint32, d *model.Document) error) error {
	var node uint32
	var d model.Document
	var id, file, packed string
	return r.db.Each(ctx, st, []any{&node, &d.Doc, &id, &d.Deleted, &d.Hash, &d.FieldSet, &d.Corrected, &file, &packed}, func() error {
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
	if err := r.EachHead(ctx, ds, []string{id}, nil, func(h Head) { docs = append(docs, h.Doc) }); err != nil || docs == nil {
		return nil, err
	}
	found, err := r.Documents(ctx, ds, docs)
	return found[docs[0]], err
}

// DatasetQuery asks for documents of a dataset. Each list that is not nil keeps documents with one of its members.
type DatasetQuery struct {
	Tags        []string
	Annotations []record.Annotation
	Search      string
	Window      Window
}

// present returns a table expression, with its WHERE, of the documents that the datasets have.
func present(datasets []model.Dataset) (from string, nodes []uint32) {
	parts := make([]string, len(datasets))
	for i, ds := range datasets {
		parts[i], nodes = "("+heads(ds, "node, doc, id, deleted, annotation, tags", "true")+")", append(nodes, ds.Node)
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ") WHERE NOT deleted", nodes
}

// DatasetPages returns a page of documents for each dataset, by its node.
func (r *Reader) DatasetPages(ctx context.Context, datasets []model.Dataset, q DatasetQuery) (map[uint32]*Page[*model.Document], error) {
	p := &db.Params{}
	from, nodes := present(datasets)
	if q.Tags != nil {
		from += " AND hasAny(tags, " + p.Bind(q.Tags) + ")"
	}
	if q.Annotations != nil {
		from += " AND " + db.OneOf(p, "annotation", q.Annotations)
	}
	if q.Search != "" {
		from += " AND " + db.Contains(p, "id", q.Search)
	}
	var doc uint32
	numbered, err := pages(ctx, r, listing{name: "documents of datasets", columns: "doc", from: from, owner: "node", owners: nodes, order: "doc", params: p},
		q.Window, []any{&doc}, func() uint32 { return doc })
	if err != nil {
		return nil, err
	}
	result := map[uint32]*Page[*model.Document]{}
	var wanted []string
	for _, ds := range datasets {
		page := numbered[ds.Node]
		if result[ds.Node] = WithItems(page, []*model.Document{}); len(page.Items) > 0 {
			wanted = append(wanted, "("+heads(ds, documentColumns, "doc IN "+db.Numbers(page.Items))+")")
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
func (r *Reader) Tags(ctx context.Context, datasets []model.Dataset, w Window) (map[uint32]*Page[TagCount], error) {
	from, nodes := present(datasets)
	var row TagCount
	return pages(ctx, r, listing{
		name: "tags", columns: "tag, documents", owner: "node", owners: nodes, order: "tag",
		from: "(SELECT node, arrayJoin(arrayDistinct(tags)) AS tag, toInt64(count()) AS documents FROM " + from + " GROUP BY node, tag)",
	}, w, []any{&row.Tag, &row.Count}, func() TagCount { return row })
}

// EachPrediction calls visit for every prediction that a run was given, scored or not, in no order.
// The record is visit's to keep only if it is copied.
func (r *Reader) EachPrediction(ctx context.Context, run *model.Run, visit func(*record.Record) error) error {
	return r.scanPredictions(ctx, run, db.All(), visit)
}

// PredictionsAt is EachPrediction for the documents with these numbers.
func (r *Reader) PredictionsAt(ctx context.Context, run *model.Run, docs []uint32, visit func(*record.Record) error) error {
	return r.scanPredictions(ctx, run, "doc IN "+db.Numbers(docs), visit)
}

func (r *Reader) scanPredictions(ctx context.Context, run *model.Run, condition string, visit func(*record.Record) error) error {
	var prediction record.Record
	var id, packed string
	return r.db.Each(ctx, db.Statement{Name: "predictions", Bulk: true, Settings: streaming, SQL: fmt.Sprintf(
		"SELECT id, record FROM predictions WHERE run = %d AND %s AND status != '%s' AND %s",
		run.ID, db.InBatches(run.Batches), model.MissingPrediction, condition,
	)}, []any{&id, &packed}, func() error {
		if err := unpack(&prediction, id, packed); err != nil {
			return err
		}
		return visit(&prediction)
	})
}
