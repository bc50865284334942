package query

import (
	"context"
	"fmt"
	"time"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// Doubted is a document with tasks other than spot checks.
type Doubted struct {
	Doc    uint32
	Doubts int
}

// DoubtedDocuments returns the first few, in order.
func (r *Reader) DoubtedDocuments(ctx context.Context, ds model.Dataset, limit int) (all []Doubted, err error) {
	if ds.Drafting.Doubts == 0 {
		return nil, nil
	}
	var doc, doubts uint32
	return all, r.db.Each(ctx, db.Statement{Name: "documents with doubts", SQL: fmt.Sprintf(
		"SELECT doc, doubts FROM (%s) WHERE doubts > 0 ORDER BY doc LIMIT %d", heads(ds, "doc, doubts", "true"), limit,
	)}, []any{&doc, &doubts}, func() error {
		all = append(all, Doubted{doc, int(doubts)})
		return nil
	})
}

// Check is a spot check.
type Check struct {
	Doc     uint32
	Lot     float32
	Finding model.Finding
}

// Checks returns those whose lots lie below a bound, the lowest first.
func (r *Reader) Checks(ctx context.Context, ds model.Dataset, bound float32) ([]Check, error) {
	if ds.Drafting.Agreed == 0 {
		return nil, nil
	}
	return Cached(ctx, r, fmt.Sprint("checks ", ds.Node, ds.Batches), func(ctx context.Context) (all []Check, _ int, err error) {
		var c Check
		err = r.db.Each(ctx, db.Statement{Name: "spot checks", SQL: fmt.Sprintf(
			"SELECT doc, lot, finding FROM (%s) ARRAY JOIN lots AS lot, findings AS finding WHERE lot < toFloat32(%v) ORDER BY lot, doc",
			heads(ds, "doc, lots, findings", "true"), bound,
		)}, []any{&c.Doc, &c.Lot, (*uint8)(&c.Finding)}, func() error {
			all = append(all, c)
			return nil
		})
		return all, 12 * len(all), err
	})
}

// PredictionOf returns what a run was given for the document with an id, scored or not, or nil.
func (r *Reader) PredictionOf(ctx context.Context, run *model.Run, id string) (found *record.Record, err error) {
	p := &db.Params{}
	err = r.scanPredictions(ctx, run, p, hasPrediction+" AND id = "+p.Bind(id), func(_, _ uint32, prediction *record.Record) error {
		found = new(*prediction)
		return nil
	})
	return found, err
}

// Revision is a change to a dataset, or to one document.
type Revision struct {
	model.Change
	Batch     uint32
	Documents int64
	// DocumentID is that of one of the documents.
	DocumentID string
}

// living returns the condition for the states of a dataset's documents since each was last deleted, that one included.
// Unless doc is 0, it is for that one document.
func living(ds model.Dataset, doc uint32) string {
	own := fmt.Sprintf("node = %d AND %s", ds.Node, db.InBatches(ds.Batches))
	if doc != 0 {
		own += fmt.Sprintf(" AND doc = %d", doc)
	}
	return fmt.Sprintf(`%s AND (doc, batch) NOT IN (SELECT doc, arrayJoin(arrayFilter(b -> b < ended, batches)) FROM (
		SELECT doc, groupArray(batch) AS batches, maxIf(batch, deleted) AS ended FROM documents WHERE %[1]s GROUP BY doc HAVING ended > 0))`, own)
}

// Revisions returns a page of the changes to a dataset or, unless doc is 0, to one document, the latest first.
func (r *Reader) Revisions(ctx context.Context, ds model.Dataset, doc uint32, w Window) (*Page[Revision], error) {
	if len(ds.Batches) == 0 {
		return PageOf([]Revision{}, w), nil
	}
	condition := living(ds, doc)
	if doc != 0 {
		condition += " AND NOT deleted"
	}
	var row Revision
	var at int64
	result, err := pages(ctx, r, listing{
		name: "changes of a dataset", columns: "batch, kind, note, author, at, documents, example", owner: "0", owners: []uint32{0}, order: "batch DESC", params: &db.Params{},
		from: `(SELECT batch, any(change_kind) AS kind, any(change_note) AS note, any(changed_by) AS author, any(changed_at) AS at,
			toInt64(count()) AS documents, min(id) AS example FROM documents WHERE ` + condition + " GROUP BY batch) WHERE true",
	}, w, []any{&row.Batch, (*string)(&row.Kind), &row.Note, &row.Author, &at, &row.Documents, &row.DocumentID}, func() Revision {
		row.At = time.UnixMilli(at).UTC()
		return row
	})
	return result[0], err
}

// Touched is a document that a change wrote.
type Touched struct {
	Doc  uint32
	Kind model.ChangeKind
	Note string
	// Deleted says that the change deleted it, and Gone that it has been deleted since.
	Deleted, Gone bool
}

// TouchedBy returns the documents of one of a dataset's batches, in order.
func (r *Reader) TouchedBy(ctx context.Context, ds model.Dataset, batch uint32) (all []Touched, err error) {
	if !ds.Batches.Has(batch) {
		return nil, nil
	}
	var t Touched
	err = r.db.Each(ctx, db.Statement{Name: "documents of a change", Bulk: true, SQL: "SELECT * FROM " + r.shardwise(`
		SELECT doc, anyIf(change_kind, batch = %d), anyIf(change_note, batch = %[1]d), toBool(maxIf(deleted, batch = %[1]d)), toBool(maxIf(deleted, batch > %[1]d))
		FROM documents WHERE node = %d AND %s AND batch >= %[1]d GROUP BY doc HAVING min(batch) = %[1]d`, batch, ds.Node, db.InBatches(ds.Batches)) + " ORDER BY doc",
	}, []any{&t.Doc, (*string)(&t.Kind), &t.Note, &t.Deleted, &t.Gone}, func() error {
		all = append(all, t)
		return nil
	})
	return all, err
}

// DocumentAt returns the state that a batch gave a document, or nil if it gave none or the document has been deleted since.
func (r *Reader) DocumentAt(ctx context.Context, ds model.Dataset, doc, batch uint32) (found *model.Document, err error) {
	err = r.scanDocuments(ctx, db.Statement{Name: "a state of a document", SQL: fmt.Sprintf(
		"SELECT %s FROM documents WHERE %s AND batch = %d", documentColumns, living(ds, doc), batch,
	)}, func(_ uint32, d *model.Document) error {
		found = new(*d)
		return nil
	})
	return found, err
}
