package evaluation

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
)

// uploaded remembers what an upload made of its documents, so that a run in the same edit need not read them back
// from the store. A nil one has none.
type uploaded struct {
	spool *input.Spool
	// byNumber has an entry for each of the dataset's numbers. Workers fill it side by side.
	byNumber []uploadedDocument
	types    []string // by position, since most have none
}

type uploadedDocument struct {
	hash     uint64
	fieldSet uint32
	position uint32 // in the spool, from 1
}

func newUploaded(spool *input.Spool, ds model.Dataset) *uploaded {
	return &uploaded{spool: spool, byNumber: make([]uploadedDocument, ds.LastDoc+1), types: make([]string, spool.Len())}
}

// note takes a document whose values are those at a position of the spool.
func (u *uploaded) note(position int, d *model.Document) {
	if u != nil && d.Review.IsZero() {
		u.byNumber[d.Doc] = uploadedDocument{d.Hash, d.FieldSet, uint32(position) + 1}
		u.types[position] = d.DocumentType
	}
}

func (u *uploaded) has(docs []uint32) bool {
	return u != nil && !slices.ContainsFunc(docs, func(doc uint32) bool { return u.byNumber[doc].position == 0 })
}

// each visits documents that it has, with all that scoring takes of them.
func (u *uploaded) each(ctx context.Context, docs []uint32, visit func(*model.Document) error) error {
	var (
		r      record.Record
		d      model.Document
		reader = u.spool.Reader()
	)
	for _, doc := range docs {
		known := u.byNumber[doc]
		position := int(known.position - 1)
		if _, err := reader.Read(position, &r); err != nil {
			return err
		}
		d = model.Document{Record: record.Record{ID: r.ID, Values: r.Values, DocumentType: u.types[position]}, Doc: doc, Hash: known.hash, FieldSet: known.fieldSet}
		if err := visit(&d); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
