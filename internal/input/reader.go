package input

import (
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Reader reads the documents of a spool for one goroutine. It reads ahead for as long as they are asked for in order.
type Reader struct {
	spool  *Spool
	window reading.Window
	next   int // the position after the last one read
}

// Reader returns a new reader.
func (s *Spool) Reader() *Reader { return &Reader{spool: s, window: reading.Window{File: s.data}} }

// Find is the spool's, and quicker where documents are asked for in its order.
func (r *Reader) Find(id string) (int, bool) {
	if r.next < r.spool.Len() && r.spool.ID(r.next) == id {
		return r.next, true
	}
	return r.spool.Find(id)
}

// Read sets into to document i, and returns that as Record.Pack wrote it. Both are valid until the next call,
// except for the record's Source, which works until the spool is closed.
func (r *Reader) Read(i int, into *record.Record) ([]byte, error) {
	s := r.spool
	s.mu.RLock()
	defer s.mu.RUnlock()
	r.next = i + 1
	e := s.entries[i]
	packed, err := r.window.Read(e.Extent)
	if err != nil {
		return nil, err
	}
	into.ID = e.id
	into.Source = s.sources[int32(i)]
	into.Origin = record.Origin{File: s.files[e.file], Line: int(e.line)}
	return packed, into.Unpack(packed)
}
