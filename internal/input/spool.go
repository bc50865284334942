package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// Spool holds records in a temporary file, in input order, with only their ids in memory.
// All its methods are safe to call concurrently.
type Spool struct {
	mu      sync.RWMutex
	data    *reading.TempFile
	entries []entry
	index   map[string]int32
	files   []string
	sources map[int32]*record.Source
	closers []io.Closer // of what sources read from
	packing []byte

	form          string
	notices       []string
	used          Used
	decimalCommas []string
	hasTables     bool
	types         map[string]int
}

type entry struct {
	id string
	reading.Extent
	file, line int32
}

// NewSpool returns an empty spool in tempDir, or in the system's folder for temporary files if that is "".
func NewSpool(tempDir string) (*Spool, error) {
	data, err := reading.NewTempFile(tempDir)
	if err != nil {
		return nil, err
	}
	return &Spool{data: data, index: map[string]int32{}, types: map[string]int{}, sources: map[int32]*record.Source{}}, nil
}

// Add appends a record. An id that is there already is ignored if its content is the same, and an error if not.
func (s *Spool) Add(r *record.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packing = r.Pack(s.packing[:0])
	s.countType(r.DocumentType)
	err := s.add(r.ID, s.packing, r.Origin, r.Source)
	if reading.IsProblem(err) {
		return reading.Report(err)
	}
	return err
}

func (s *Spool) add(id string, packed []byte, origin record.Origin, source *record.Source) error {
	if i, known := s.index[id]; known {
		first := s.entries[i]
		before, err := s.data.Read(nil, first.Extent)
		if err != nil || sameContent(before, packed) {
			return err
		}
		where := reading.Place{File: s.files[first.file], Line: int(first.line)}.String()
		if where != "" {
			where = " (" + where + ")"
		}
		return reading.Place{File: origin.File, Line: origin.Line, Document: id}.
			Errorf("the id is a duplicate: it was given before%s with different content", where)
	}
	at, err := s.data.Add(packed)
	if err != nil {
		return err
	}
	if len(s.files) == 0 || s.files[len(s.files)-1] != origin.File {
		s.files = append(s.files, origin.File)
	}
	i := int32(len(s.entries))
	if len(s.entries) == cap(s.entries) {
		s.entries = slices.Grow(s.entries, len(s.entries)) // append alone would copy a long slice five times over
	}
	s.index[id] = i
	s.entries = append(s.entries, entry{id, at, int32(len(s.files) - 1), int32(origin.Line)})
	if source != nil {
		s.sources[i] = source
	}
	return nil
}

// sameContent reports whether two packed records differ at most in the order of keys and rows, and in empty values.
func sameContent(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	var x, y record.Record
	if x.Unpack(a) != nil || y.Unpack(b) != nil {
		return false
	}
	same := x.Values.Hash() == y.Values.Hash() && x.Confidence.Hash() == y.Confidence.Hash() && x.Extra.Hash() == y.Extra.Hash()
	x.Values = y.Values
	x.Confidence = y.Confidence
	x.Extra = y.Extra
	if x.Given != record.ValuesLeftOut && y.Given != record.ValuesLeftOut {
		x.Given = y.Given
	}
	return same && bytes.Equal(x.Pack(nil), b)
}

// Len returns the number of documents.
func (s *Spool) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.entries)
}

// Size returns the bytes of all packed records.
func (s *Spool) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.data.Size()
}

// ID returns the id of document i.
func (s *Spool) ID(i int) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.entries[i].id
}

// Find returns the position of the document with this normalized id.
func (s *Spool) Find(id string) (int, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	i, found := s.index[id]
	return int(i), found
}

func (s *Spool) has(id string) bool {
	_, found := s.Find(id)
	return found
}

// Form names what the input was read as, such as "JSON Lines" or "wide CSV".
func (s *Spool) Form() string { return s.form }

// Notices says what the reader decided or left out, in sentences for the user.
func (s *Spool) Notices() []string { return s.notices }

// Close removes the temporary files. It does nothing on a nil or closed spool.
func (s *Spool) Close() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil {
		return nil
	}
	s.index = nil
	return errors.Join(s.data.Close(), s.closeInput())
}

func (s *Spool) closeInput() (err error) {
	for _, c := range s.closers {
		err = errors.Join(err, c.Close())
	}
	s.closers = nil
	return err
}
