package input

import (
	"bytes"
	"io"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// recordScanner yields the records of JSON text: its top-level values, or the elements of those that are lists.
type recordScanner struct {
	*jsontext.Decoder
	line     int // on which the last record starts
	lastSpan int // the line breaks within it
}

func newRecordScanner(r io.Reader) *recordScanner {
	return &recordScanner{Decoder: jsontext.NewDecoder(r, lenient...), line: 1}
}

// next returns the next record, which is valid until the following call, or io.EOF.
func (s *recordScanner) next() ([]byte, error) {
	s.line += s.lastSpan
	s.lastSpan = 0
	for {
		kind := s.PeekKind()
		unread := s.UnreadBuffer()
		gap := bytes.Count(unread[:len(unread)-len(bytes.TrimLeft(unread, jsonSpace+","))], newline)
		if kind == '[' && s.StackDepth() == 0 || kind == ']' {
			if _, err := s.ReadToken(); err != nil {
				return nil, err
			}
			s.line += gap
			continue
		}
		text, err := s.ReadValue()
		if err == nil {
			s.line += gap
			s.lastSpan = bytes.Count(text, newline)
		}
		return text, err
	}
}

// explain gives a syntax error of the decoder its line.
func (s *recordScanner) explain(file string, err error) error {
	unread := s.UnreadBuffer()
	at, cause := describeSyntax(err, unread, s.InputOffset())
	return reading.Place{
		File:     file,
		Line:     s.line + bytes.Count(unread[:at], newline),
		Document: leadingID(bytes.TrimLeft(unread, jsonSpace+",")),
	}.Wrap(cause)
}

// leadingID returns the id of a record that is broken further on, or "".
func leadingID(text []byte) (id string) {
	_ = jx.DecodeBytes(text).ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		if string(key) == "id" && d.Next() == jx.String {
			id, err = d.Str()
			return err
		}
		return d.Skip()
	})
	return NormalizeID(id)
}

// startsWithRecord reports whether text is a list whose first element is no row: it has an id, and values or, as a
// task of a labelling tool, data and annotations.
func startsWithRecord(text []byte) bool {
	rest, isList := bytes.CutPrefix(text, []byte("["))
	if !isList {
		return false
	}
	kinds := map[string]jx.Type{}
	_ = jx.DecodeBytes(rest).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "id", "values", "data", "annotations":
			kinds[string(key)] = d.Next()
		}
		return d.Skip()
	})
	isTask := kinds["data"] == jx.Object && kinds["annotations"] == jx.Array
	return kinds["id"] != jx.Invalid && (kinds["values"] == jx.Object || isTask)
}
