package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"
)

const jsonSpace = " \t\r\n"

var newline = []byte("\n")

// lenient leaves it to the parser to judge keys and bytes, so that all forms of JSON agree.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// jsonFile is what the workers need to know of a file of JSON records.
type jsonFile struct {
	name  string
	first naming // of a record that is all of the file
}

// readJSON reads JSON Lines, a list of records, or records that span lines. head is its first text.
func (l *loader) readJSON(name string, r *bufio.Reader, head []byte) error {
	file := jsonFile{name: name}
	if name != standardInput {
		file.first = l.nameOf(name)
	}
	if file.first.matched && extension(name) == ".json" {
		return l.readWhole(file, r)
	}
	file.first = naming{id: file.first.id, sole: true}
	if !startsWithLine(head, extension(name)) {
		l.notes.add(formRead, "JSON")
		return l.readValues(file, r)
	}
	l.notes.add(formRead, "JSON Lines")
	return l.readLines(file, r)
}

// startsWithLine reports whether the first record of a file is on a line of its own, even if it is broken.
func startsWithLine(head []byte, ext string) bool {
	line, rest, ended := bytes.Cut(head, newline)
	line, rest = bytes.TrimRight(line, jsonSpace), bytes.TrimLeft(rest, "\r\n")
	switch {
	case len(line) < 2 || line[0] != '{' || bytes.IndexByte(line, '\r') >= 0:
		return false
	case !ended || len(rest) == 0:
		return ext == ".jsonl" || ext == ".ndjson"
	}
	return jx.Valid(line) || rest[0] == '{' && !bytes.ContainsAny(line[len(line)-1:], "[,:")
}

// readWhole reads a file that is one document.
func (l *loader) readWhole(file jsonFile, r io.Reader) error {
	text, err := l.readDocument(nil, r)
	if err != nil {
		return err
	}
	b, err := l.next()
	if err != nil {
		return err
	}
	l.notes.add(formRead, "JSON")
	l.submit(b, func(p *parser, b *batch) { p.parseFile(b, file, text) })
	return nil
}

// readDocument appends all of r to dst, up to the size of a document.
func (s *settings) readDocument(dst []byte, r io.Reader) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	n, err := buf.ReadFrom(io.LimitReader(r, s.Limits.MaxDocumentBytes+1))
	if err != nil {
		return dst, unreadable(err)
	}
	if n > s.Limits.MaxDocumentBytes {
		return dst, s.Limits.documentError()
	}
	return buf.Bytes(), nil
}

// parseAt parses the JSON text that starts on a line of file into b.
func (p *parser) parseAt(b *batch, file *jsonFile, line int, text []byte) {
	at, name := place{file: file.name, line: line}, file.first
	file.first = naming{}
	err := p.parseRecord(b, at, text, name)
	if errors.Is(err, errNoID) && p.parseCollection(b, at, text, name.sole) {
		return
	}
	if err != nil {
		b.fail(located(at, text, err))
	}
}

func (p *parser) parseRecord(b *batch, at place, text []byte, name naming) error {
	if b.at = at; int64(len(text)) > p.Limits.MaxDocumentBytes {
		return p.Limits.documentError()
	}
	if err := p.checkText(text); err != nil {
		return err
	}
	return p.parse(text, name)
}

// readLines hands whole lines to the workers, looking at nothing but line breaks.
func (l *loader) readLines(file jsonFile, r io.Reader) error {
	var rest []byte
	for line, ended := 1, false; !ended; {
		b, err := l.next()
		if err != nil {
			return err
		}
		b.input = append(b.input, rest...)
		end := 0
		for end == 0 && !ended && err == nil {
			start := len(b.input)
			if cap(b.input) < start+batchSize {
				// A long line doubles it, but not past the limit. The eighth is for the start of a line that the last batch left.
				b.input = slices.Grow(b.input, min(start, max(0, int(l.Limits.MaxDocumentBytes)-start))+batchSize+batchSize/8)
			}
			var n int
			n, err = readUpTo(r, b.input[start:start+batchSize])
			b.input = b.input[:start+n]
			if last := bytes.LastIndexByte(b.input[start:], '\n'); last >= 0 {
				end = start + last + 1
			} else if int64(len(b.input)) > l.Limits.MaxDocumentBytes+1 {
				err = l.Limits.documentError()
			}
			if ended = errors.Is(err, io.EOF); ended {
				end, err = len(b.input), nil
			}
		}
		rest = append(rest[:0], b.input[end:]...)
		lines, first, own := b.input[:end], line, file
		if !ended || line > 1 || bytes.Contains(bytes.TrimSpace(lines), newline) {
			own.first = naming{}
		}
		line += bytes.Count(lines, newline)
		l.submit(b, func(p *parser, b *batch) {
			for text := range bytes.Lines(lines) {
				// Files that were joined keep their byte order marks.
				if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(byteOrderMark))); len(text) > 0 {
					p.parseAt(b, &own, first, text)
				}
				first++
			}
		})
		if err != nil {
			return place{file: file.name, line: line}.wrap(unreadable(err))
		}
	}
	return nil
}

// readUpTo fills p unless r fails first. Unlike io.ReadFull, it tells the end of r from a file that is cut short.
func readUpTo(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// documentGuard fails once more than a document has been read since mark, which a reader moves after each one.
type documentGuard struct {
	io.Reader
	limits     Limits
	read, mark int64
	slack      int64
	err        error
}

func (g *documentGuard) Read(p []byte) (int, error) {
	const between = 64 << 10 // for what lies between documents; their exact size is checked later
	if g.read-g.mark > g.limits.MaxDocumentBytes+g.slack+between {
		g.err = g.limits.documentError()
		return 0, g.err
	}
	n, err := g.Reader.Read(p[:min(len(p), batchSize)])
	if g.read += int64(n); err != nil && !errors.Is(err, io.EOF) {
		g.err = unreadable(err)
	}
	return n, err
}

// values yields the records of JSON text: its top-level values, or the elements of those that are lists.
type values struct {
	*jsontext.Decoder
	line int
}

func newValues(r io.Reader) *values { return &values{jsontext.NewDecoder(r, lenient...), 1} }

// next returns the next record, which starts on v.line until the following call, or io.EOF.
func (v *values) next(previous []byte) ([]byte, error) {
	v.line += bytes.Count(previous, newline)
	for {
		kind := v.PeekKind()
		unread := v.UnreadBuffer()
		gap := bytes.Count(unread[:len(unread)-len(bytes.TrimLeft(unread, jsonSpace+","))], newline)
		if kind == '[' && v.StackDepth() == 0 || kind == ']' {
			if _, err := v.ReadToken(); err != nil {
				return nil, err
			}
			v.line += gap
			continue
		}
		text, err := v.ReadValue()
		if err == nil {
			v.line += gap
		}
		return text, err
	}
}

// explain gives a syntax error of the decoder its line.
func (v *values) explain(file string, err error) error {
	unread := v.UnreadBuffer()
	at, cause := describeSyntax(err, unread, v.InputOffset())
	return place{file: file, line: v.line + bytes.Count(unread[:at], newline), document: leadingID(bytes.TrimLeft(unread, jsonSpace+","))}.wrap(cause)
}

func (l *loader) readValues(file jsonFile, r io.Reader) error {
	type span struct{ end, line int }
	guard := &documentGuard{Reader: r, limits: l.Limits}
	v := newValues(guard)
	for last := []byte(nil); ; {
		b, err := l.next()
		if err != nil {
			return err
		}
		var spans []span
		for (len(b.input) < batchSize || file.first.sole && len(spans) == 1) && err == nil {
			if last, err = v.next(last); err == nil {
				b.input = append(b.input, last...)
				spans = append(spans, span{len(b.input), v.line})
				guard.mark = v.InputOffset()
			}
		}
		if len(spans) > 1 {
			file.first = naming{}
		}
		own := file
		l.submit(b, func(p *parser, b *batch) {
			start := 0
			for _, s := range spans {
				p.parseAt(b, &own, s.line, b.input[start:s.end])
				start = s.end
			}
		})
		switch {
		case guard.err != nil:
			return place{file: file.name, line: v.line}.wrap(guard.err)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"): // the decoder's own, far above ours
			return place{file: file.name, line: v.line}.wrap(l.Limits.depthError())
		case err != nil:
			return v.explain(file.name, err)
		}
	}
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

// startsWithRecord reports whether text is a list whose first element has an id and values, as no row has.
func startsWithRecord(text []byte) bool {
	rest, isList := bytes.CutPrefix(text, []byte("["))
	var hasID, hasValues bool
	if isList {
		_ = jx.DecodeBytes(rest).ObjBytes(func(d *jx.Decoder, key []byte) error {
			hasID = hasID || string(key) == "id"
			hasValues = hasValues || string(key) == "values" && d.Next() == jx.Object
			return d.Skip()
		})
	}
	return hasID && hasValues
}
