package table

import (
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Assembler makes values of the lines of documents. Each goroutine has its own.
type Assembler struct {
	reader *Reader
	window reading.Window
	packed []byte
	line   line
}

// Assembler returns one for the documents that Finish gave.
func (r *Reader) Assembler() *Assembler {
	return &Assembler{reader: r, window: reading.Window{File: r.store.file}}
}

// Assemble adds the lines of a document to root, as the members of its record, and returns where the first stands.
// The values are valid until the next call.
func (a *Assembler) Assemble(doc Document, root *record.Slot) (at reading.Place, err error) {
	store := a.reader.store
	a.packed = a.packed[:0]
	for i := doc.first; i != noStretch; i = store.stretches[i].next {
		lines, err := a.window.Read(store.stretches[i].Extent)
		if err != nil {
			return at, err
		}
		a.packed = append(a.packed, lines...)
	}
	for rest := a.packed; len(rest) > 0; {
		var t *table
		t, rest = store.unpack(rest, &a.line)
		if at.Document == "" {
			at = t.place(a.line, wholeLine, doc.ID)
		}
		position, err := t.top.fill(root, a.line, t.sparse)
		if err == nil && t.long != nil {
			position, err = t.long.fill(a.reader.Options, root.Member("values"), a.line)
		}
		if err != nil {
			return at, t.place(a.line, position, doc.ID).Wrap(a.withAllConflicts(t, err))
		}
	}
	return at, nil
}
