package input

import (
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Reader reads the documents of a spool for one goroutine. It reads ahead for as long as they are asked for in order.
type Reader struct {
	spool *Spool
	buf   []byte
	start int64 // of buf in the spool
	last  int
	ahead int64
}

// Reader returns a new reader.
func (s *Spool) Reader() *Reader { return &Reader{spool: s} }

// Read sets into to document i, and returns that as Record.Pack wrote it. Both are valid until the next call,
// except for the record's Source, which works until the spool is closed.
func (r *Reader) Read(i int, into *record.Record) ([]byte, error) {
	s := r.spool
	s.mu.RLock()
	defer s.mu.RUnlock()
	e := s.entries[i]
	r.planAhead(i)
	if e.Offset < r.start || e.Offset+int64(e.Size) > r.start+int64(len(r.buf)) {
		size := max(e.Size, uint32(min(r.ahead, s.data.Size()-e.Offset)))
		buf, err := s.data.Read(r.buf[:0], reading.Extent{Offset: e.Offset, Size: size})
		if err != nil {
			r.buf = nil
			return nil, err
		}
		r.buf = buf
		r.start = e.Offset
	}
	packed := r.buf[e.Offset-r.start:][:e.Size:e.Size]
	into.ID = e.id
	into.Source = s.sources[int32(i)]
	into.Origin = record.Origin{File: s.files[e.file], Line: int(e.line)}
	return packed, into.Unpack(packed)
}

// planAhead doubles the reading ahead while documents are asked for in order.
func (r *Reader) planAhead(i int) {
	const (
		near  = 2
		least = 4 << 10
		most  = 128 << 10
	)
	if i < r.last || i > r.last+near {
		r.ahead = 0
	} else {
		r.ahead = min(max(2*r.ahead, least), most)
	}
	r.last = i
}
