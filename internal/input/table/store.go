package table

import (
	"encoding/binary"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// lineStore has the lines of an input in a temporary file, by document, since those of one need not be adjacent.
type lineStore struct {
	file      *reading.TempFile
	tables    []*table
	documents []Document
	stretches []stretch
	index     map[string]int32 // the documents of the file that is being read
	current   int32            // the document of the last line
	packing   []byte
	// above has the short cells of the last line, whose table is aboveIn.
	above   []record.Scalar
	aboveIn int
}

// Document is the lines of one file that have one id.
type Document struct {
	ID string
	// Size is about that of their text.
	Size        int64
	first, last int32 // stretches
}

// stretch is adjacent lines of one document.
type stretch struct {
	reading.Extent
	next int32
}

const noStretch = -1

func newLineStore(dir string) (*lineStore, error) {
	file, err := reading.NewTempFile(dir)
	if err != nil {
		return nil, err
	}
	return &lineStore{file: file}, nil
}

// beginFile keeps the documents of a new file apart from earlier ones, so that a copy of a file doubles no rows.
func (s *lineStore) beginFile() { s.index = map[string]int32{} }

// kindBits is how many of the low bits of a cell's packed length hold its kind.
const kindBits = 3

// repeated is the packed length of a cell that is the same as the one above, in the same document. A document's own
// values stand on each of its lines.
const (
	repeated        = 1<<kindBits - 1
	longestRepeated = 256
)

// add appends a line of the last table to a document, and returns the document's size so far.
func (s *lineStore) add(id string, ln line) (int64, error) {
	doc, adjacent := s.document(id)
	if !adjacent || s.aboveIn != len(s.tables) {
		s.above = s.above[:0]
	}
	s.aboveIn = len(s.tables)
	known := len(s.above)
	s.above = slices.Grow(s.above, max(0, len(ln.cells)-known))[:len(ln.cells)]

	packed := binary.AppendUvarint(s.packing[:0], uint64(len(s.tables)-1))
	packed = binary.AppendUvarint(packed, uint64(ln.number))
	packed = binary.AppendUvarint(packed, uint64(len(ln.cells)))
	for i, cell := range ln.cells {
		doc.Size += int64(len(cell.Text)) + 1
		above := &s.above[i]
		if i < known && above.Kind == cell.Kind && string(above.Text) == string(cell.Text) {
			packed = append(packed, repeated)
			continue
		}
		packed = binary.AppendUvarint(packed, uint64(len(cell.Text))<<kindBits|uint64(cell.Kind))
		packed = append(packed, cell.Text...)
		above.Kind = repeated // which no cell has
		if len(cell.Text) <= longestRepeated {
			above.Kind = cell.Kind
			above.Text = append(above.Text[:0], cell.Text...)
		}
	}
	s.packing = packed
	at, err := s.file.Add(packed)
	if adjacent {
		s.stretches[doc.last].Size += at.Size
		return doc.Size, err
	}
	next := int32(len(s.stretches))
	if doc.first != next {
		s.stretches[doc.last].next = next
	}
	doc.last = next
	s.stretches = append(s.stretches, stretch{at, noStretch})
	return doc.Size, err
}

// document returns the one with this id, which may be new, and whether the last line was its too.
func (s *lineStore) document(id string) (doc *Document, adjacent bool) {
	if len(s.index) > 0 && s.documents[s.current].ID == id {
		return &s.documents[s.current], true
	}
	var known bool
	s.current, known = s.index[id]
	if !known {
		s.current = int32(len(s.documents))
		s.index[id] = s.current
		s.documents = append(s.documents, Document{ID: id, first: int32(len(s.stretches))})
	}
	return &s.documents[s.current], false
}

// unpack sets ln to the line that data starts with, given the one before, and returns its table and the rest.
func (s *lineStore) unpack(data []byte, ln *line) (*table, []byte) {
	number := func() int {
		v, n := binary.Uvarint(data)
		data = data[n:]
		return int(v)
	}
	t := s.tables[number()]
	ln.number = number()
	count := number()
	ln.cells = slices.Grow(ln.cells, max(0, count-len(ln.cells)))[:count]
	ln.repeats = ln.repeats[:0]
	for i := range count {
		tag := number()
		ln.repeats = append(ln.repeats, tag == repeated)
		if tag == repeated {
			continue
		}
		size := tag >> kindBits
		ln.cells[i] = record.Scalar{Kind: record.Kind(tag & (1<<kindBits - 1)), Text: data[:size]}
		data = data[size:]
	}
	return t, data
}
