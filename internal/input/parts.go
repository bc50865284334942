package input

import (
	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/input/service"
	"github.com/fieldscore/fieldscore/internal/record"
)

// heldParts keeps the shards and pages of services' responses in a temporary file until the input has ended,
// since those of one document can be in any of its files. Each is a record whose values are the service's output.
type heldParts struct {
	file      *reading.TempFile
	documents []*partedDocument
	byID      map[string]*partedDocument
	seen      map[xxh3.Uint128]bool
}

type partedDocument struct {
	at    reading.Place // of the first part
	parts []reading.Extent
	size  int64
}

// add keeps a part, unless it has come before.
func (h *heldParts) add(s *settings, it item, packed []byte) (err error) {
	if h.file == nil {
		h.file, err = reading.NewTempFile(s.TempDir)
		if err != nil {
			return err
		}
		h.byID = map[string]*partedDocument{}
		h.seen = map[xxh3.Uint128]bool{}
	}
	hash := xxh3.Hash128Seed(packed, xxh3.HashString(it.id))
	if h.seen[hash] {
		return nil
	}
	h.seen[hash] = true
	doc := h.byID[it.id]
	if doc == nil {
		doc = &partedDocument{at: reading.Place{File: it.origin.File, Line: it.origin.Line, Document: it.id}}
		h.byID[it.id] = doc
		h.documents = append(h.documents, doc)
	}
	doc.size += int64(len(packed))
	if doc.size > s.Limits.MaxDocumentBytes {
		return doc.at.Wrap(s.Limits.DocumentError())
	}
	at, err := h.file.Add(packed)
	doc.parts = append(doc.parts, at)
	return err
}

func (h *heldParts) close() {
	if h.file != nil {
		h.file.Close()
	}
}

// joinParts has the workers make one record of the parts of each document.
func (l *loader) joinParts() error {
	l.await()
	size := func(doc *partedDocument) int64 { return doc.size }
	return submitEach(l, l.parts.documents, size, func(p *parser, b *batch, doc *partedDocument) {
		b.at = doc.at
		if err := p.parseParts(l.parts.file, doc); err != nil {
			b.fail(doc.at.Wrap(err))
		}
	})
}

// parseParts emits the record of a document's first part, with the values of all.
func (p *parser) parseParts(file *reading.TempFile, doc *partedDocument) error {
	var responses []service.Response
	for i, at := range doc.parts {
		packed, err := file.Read(nil, at)
		if err != nil {
			return err
		}
		part := record.Record{ID: doc.at.Document}
		if err := part.Unpack(packed); err != nil {
			return err
		}
		responses = append(responses, service.Find(part.Values.View())...)
		if i == 0 {
			p.record = part
		} else if p.record.Error == "" {
			p.record.Error = part.Error
		}
	}
	return p.readResponses(responses)
}
