package table

import (
	"encoding/binary"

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
	packing   []byte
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

// add appends a line of the last table to a document, and returns the document's size so far.
func (s *lineStore) add(id string, ln line) (int64, error) {
	packed := binary.AppendUvarint(s.packing[:0], uint64(len(s.tables)-1))
	packed = binary.AppendUvarint(packed, uint64(ln.number))
	packed = binary.AppendUvarint(packed, uint64(len(ln.cells)))
	size := 0
	for _, cell := range ln.cells {
		packed = binary.AppendUvarint(packed, uint64(len(cell.Text))<<kindBits|uint64(cell.Kind))
		packed = append(packed, cell.Text...)
		size += len(cell.Text) + 1
	}
	s.packing = packed
	at, err := s.file.Add(packed)

	newStretch := int32(len(s.stretches))
	i, known := s.index[id]
	if !known {
		s.index[id] = int32(len(s.documents))
		s.documents = append(s.documents, Document{ID: id, Size: int64(size), first: newStretch, last: newStretch})
		s.stretches = append(s.stretches, stretch{at, noStretch})
		return int64(size), err
	}
	doc := &s.documents[i]
	doc.Size += int64(size)
	if doc.last == newStretch-1 {
		s.stretches[doc.last].Size += at.Size
		return doc.Size, err
	}
	s.stretches = append(s.stretches, stretch{at, noStretch})
	s.stretches[doc.last].next = newStretch
	doc.last = newStretch
	return doc.Size, err
}

// unpack sets ln to the line that data starts with, and returns its table and the rest.
func (s *lineStore) unpack(data []byte, ln *line) (*table, []byte) {
	number := func() int {
		v, n := binary.Uvarint(data)
		data = data[n:]
		return int(v)
	}
	t := s.tables[number()]
	ln.number = number()
	ln.cells = ln.cells[:0]
	for range number() {
		tag := number()
		size := tag >> kindBits
		ln.cells = append(ln.cells, record.Scalar{Kind: record.Kind(tag & (1<<kindBits - 1)), Text: data[:size]})
		data = data[size:]
	}
	return t, data
}
