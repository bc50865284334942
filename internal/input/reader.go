package input

import "github.com/fieldscore/fieldscore/internal/record"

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
	const near, least, most = 2, 4 << 10, 128 << 10
	if i < r.last || i > r.last+near {
		r.ahead = 0
	} else {
		r.ahead = min(max(2*r.ahead, least), most)
	}
	r.last = i
	if e.offset < r.start || e.offset+int64(e.size) > r.start+int64(len(r.buf)) {
		size := max(e.size, uint32(min(r.ahead, s.data.size()-e.offset)))
		buf, err := s.data.read(r.buf[:0], extent{e.offset, size})
		if err != nil {
			r.buf = nil
			return nil, err
		}
		r.buf, r.start = buf, e.offset
	}
	packed := r.buf[e.offset-r.start:][:e.size:e.size]
	into.ID, into.Source, into.Origin = e.id, s.sources[int32(i)], record.Origin{File: s.files[e.file], Line: int(e.line)}
	return packed, into.Unpack(packed)
}
