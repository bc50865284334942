package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
)

const sourceChunkBytes = 1 << 20

// DocumentWriter adds documents to a batch of a dataset. It serves one goroutine.
type DocumentWriter struct {
	store       *Store
	node, batch uint32
	packed      []byte
	attributes  *attributeWriter
	reviews     reviewColumns
	// Change describes the documents that are added from now on.
	Change model.Change

	doc, fieldSet        proto.ColUInt32
	id, annotation, file proto.ColStr
	documentType         proto.ColStr
	records              blobs
	deleted, corrected   proto.ColBool
	hash                 proto.ColUInt64
	tags                 *proto.ColArr[string]

	sourceDoc, sourceChunk proto.ColUInt32
	sourceData             blobs
}

// NewDocumentWriter returns a writer, which must be flushed before the batch is committed.
func (s *Store) NewDocumentWriter(node uint32, batch model.Batch) *DocumentWriter {
	return &DocumentWriter{store: s, node: node, batch: batch.ID, tags: new(proto.ColStr).Array(), attributes: s.newAttributeWriter(documentAttributes), reviews: newReviewColumns()}
}

// Add writes a new state of a document. A deleted one keeps the tags and metadata of the state before.
func (w *DocumentWriter) Add(ctx context.Context, before, d *model.Document) (err error) {
	described := d
	if d.Deleted {
		described = before
	}
	w.attributes.addDescription(origin{w.node, w.batch, d.Doc}, &described.Record)
	var file []byte
	if d.File != nil {
		if file, err = json.Marshal(d.File); err != nil {
			return err
		}
	}
	if err := w.reviews.add(d.Review, w.Change); err != nil {
		return err
	}
	w.packed = d.Pack(w.packed[:0])
	w.doc.Append(d.Doc)
	w.id.Append(d.ID)
	w.deleted.Append(d.Deleted)
	w.annotation.Append(string(d.Annotation))
	w.documentType.Append(d.DocumentType)
	w.tags.Append(d.Tags)
	w.hash.Append(d.Hash)
	w.fieldSet.Append(d.FieldSet)
	w.corrected.Append(d.Corrected)
	w.file.AppendBytes(file)
	w.records.add(w.packed)
	if len(w.records.data)+len(w.id.Buf)+len(w.reviews.review.Buf) >= recordBlockBytes || w.attributes.full() {
		return w.Flush(ctx)
	}
	return nil
}

// AddSource writes a document's source file and returns its description. If the document's file has the same
// bytes, they are not written again.
func (w *DocumentWriter) AddSource(ctx context.Context, d *model.Document, source *record.Source) (*model.File, error) {
	file := &model.File{Name: source.Name, MediaType: source.MediaType, Batch: w.batch}
	digest := sha256.New()
	err := readSource(source, func(r io.Reader) (err error) {
		file.Size, err = io.Copy(digest, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	if file.SHA256 = hex.EncodeToString(digest.Sum(nil)); d.File != nil && d.File.SHA256 == file.SHA256 {
		file.Batch = d.File.Batch
		return file, nil
	}
	return file, readSource(source, func(r io.Reader) error {
		data := make([]byte, min(file.Size, sourceChunkBytes))
		for chunk, left := uint32(0), file.Size; left > 0; chunk++ {
			n, err := io.ReadFull(r, data[:min(left, sourceChunkBytes)])
			if err != nil {
				return err
			}
			left -= int64(n)
			w.sourceDoc.Append(d.Doc)
			w.sourceChunk.Append(chunk)
			w.sourceData.add(data[:n])
			if len(w.sourceData.data) >= recordBlockBytes {
				if err := w.flushSources(ctx); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func readSource(source *record.Source, read func(io.Reader) error) error {
	r, err := source.Open()
	if err != nil {
		return err
	}
	return errors.Join(read(r), r.Close())
}

func (w *DocumentWriter) flushSources(ctx context.Context) error {
	return w.store.flush(ctx, "sources", "node", w.node, w.batch, proto.Input{
		{Name: "doc", Data: &w.sourceDoc}, {Name: "chunk", Data: &w.sourceChunk}, {Name: "data", Data: &w.sourceData},
	})
}

// Flush sends what is still held.
func (w *DocumentWriter) Flush(ctx context.Context) error {
	if err := w.flushSources(ctx); err != nil {
		return err
	}
	if err := w.attributes.flush(ctx); err != nil {
		return err
	}
	return w.store.flush(ctx, "documents", "node", w.node, w.batch, append(proto.Input{
		{Name: "doc", Data: &w.doc}, {Name: "id", Data: &w.id}, {Name: "deleted", Data: &w.deleted},
		{Name: "annotation", Data: &w.annotation}, {Name: "tags", Data: w.tags}, {Name: "hash", Data: &w.hash},
		{Name: "field_set", Data: &w.fieldSet}, {Name: "corrected", Data: &w.corrected},
		{Name: "file", Data: &w.file}, {Name: "record", Data: &w.records}, {Name: "document_type", Data: &w.documentType},
	}, w.reviews.columns()...))
}
