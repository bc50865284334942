package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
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
	chars charset
	first naming // of a record that is all of the file
}

// readJSON reads JSON Lines, a list of records, or records that span lines. head is its first text.
func (l *loader) readJSON(name string, r *bufio.Reader, head []byte, chars charset) error {
	file := jsonFile{name: name, chars: chars}
	if name != standardInput {
		file.first = l.nameOf(name)
	}
	if file.first.matched && extension(name) == ".json" {
		return l.readWhole(file, r)
	}
	file.first = naming{id: file.first.id}
	line, _, _ := bytes.Cut(head, newline)
	line = bytes.TrimRight(line, jsonSpace)
	isLines := bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")) && !bytes.Contains(line, []byte("}\r"))
	if isLines && extension(name) == ".json" && !jx.Valid(line) {
		isLines = false
	}
	if isLines {
		l.notes.add(formRead, "JSON Lines")
		return l.readLines(file, r)
	}
	if ext := extension(name); bytes.HasPrefix(line, []byte("{")) && (ext == ".jsonl" || ext == ".ndjson") {
		l.notes.add(formRead, "JSON Lines")
	} else {
		l.notes.add(formRead, "JSON")
	}
	return l.readValues(file, r)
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
	b.at = place{file: file.name, line: line}
	err := file.chars.check(text)
	if int64(len(text)) > p.Limits.MaxDocumentBytes {
		err = p.Limits.documentError()
	}
	if err == nil {
		err = p.parse(text, file.first)
	}
	if file.first = (naming{}); err != nil {
		b.fail(located(b.at, text, err))
	}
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
			b.input = slices.Grow(b.input, batchSize)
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
		for (len(b.input) < batchSize || file.first.id != "" && len(spans) == 1) && err == nil {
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
		case err != nil:
			return v.explain(file.name, err)
		}
	}
}

// syntaxError says what is wrong with text, which the fast decoder has refused without saying where.
func syntaxError(text []byte) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	if _, err := d.ReadValue(); err != nil {
		at, cause := describeSyntax(err, text, 0)
		return &textError{at, cause}
	}
	rest := bytes.TrimLeft(text[d.InputOffset():], jsonSpace)
	return &textError{len(text) - len(rest), fmt.Errorf("not valid JSON: %s follows the end of the value", excerpt(rest))}
}

// describeSyntax returns the position in text, which starts at offset, and the cause of a syntax error.
func describeSyntax(err error, text []byte, offset int64) (int, error) {
	syntax, is := errors.AsType[*jsontext.SyntacticError](err)
	if !is || errors.Is(err, io.ErrUnexpectedEOF) {
		return len(bytes.TrimRight(text, jsonSpace)), fmt.Errorf("not valid JSON: it is cut short (%w)", io.ErrUnexpectedEOF)
	}
	at := int(min(max(syntax.ByteOffset-offset, 0), int64(len(text))))
	cure := ""
	for start, hint := range syntaxHints {
		if bytes.HasPrefix(bytes.TrimPrefix(text[at:], []byte("-")), []byte(start)) {
			cure = "; " + hint
		}
	}
	if bytes.HasPrefix(text[at:], []byte(",")) && bytes.IndexAny(bytes.TrimLeft(text[at+1:], jsonSpace), "]}") == 0 {
		cure = "; remove the trailing comma"
	}
	return at, fmt.Errorf("not valid JSON: %w, at %s%s", syntax.Err, excerpt(text[at:]), cure)
}

var syntaxHints = map[string]string{
	"NaN": "JSON has no NaN, so write null", "Infinity": "JSON has no Infinity, so write null",
	"None": "Python's None is null in JSON", "True": "JSON spells it true", "False": "JSON spells it false",
	"'": "JSON needs double quotes", "“": "JSON needs plain double quotes", "/": "JSON has no comments", "#": "JSON has no comments",
}

func excerpt(text []byte) string {
	line, _, _ := bytes.Cut(text[:min(len(text), 30)], newline)
	return quote(strings.ToValidUTF8(string(line), ""))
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
