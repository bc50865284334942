package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

const jsonSpace = " \t\r\n"

var newline = []byte("\n")

// lenient leaves it to the parser to judge keys and bytes, so that all forms of JSON agree.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// jsonFile is what the workers need to know of a file of JSON records.
type jsonFile struct {
	name  string
	first naming // of a record that is all of the file
	id    string // what its name gives
}

// readJSON reads JSON Lines, a list of records, or records that span lines. head is its first text.
func (l *loader) readJSON(name string, r *bufio.Reader, head []byte) error {
	file := jsonFile{name: name}
	if name != standardInput {
		file.first = l.nameOf(name)
		file.id = file.first.id
	}
	if file.first.matched && extension(name) == ".json" && !l.patternIsForRecords(head) {
		return l.readWhole(file, r)
	}
	file.first = naming{id: file.id, matched: file.first.matched, sole: true}
	if !startsWithLine(head, extension(name)) {
		l.notes.Add(reading.FormRead, "JSON")
		return l.readRecords(file, r)
	}
	l.notes.Add(reading.FormRead, "JSON Lines")
	return l.readLines(file, r)
}

// patternIsForRecords reports whether IDPattern matches the first id in a file, and so the file's name only by chance.
func (s *settings) patternIsForRecords(head []byte) bool {
	if s.IDKey == keysAreIDs {
		return true
	}
	idKey := lastStep(cmp.Or(s.IDKey, "id"))
	d := jsontext.NewDecoder(bytes.NewReader(head), lenient...)
	for isID := false; ; {
		token, err := d.ReadToken()
		switch {
		case err != nil:
			return false
		case isID:
			return s.match(token.String()) != ""
		}
		container, position := d.StackIndex(d.StackDepth())
		isID = container == '{' && position%2 == 1 && token.String() == idKey
	}
}

// startsWithLine reports whether the first record of a file is on a line of its own, even if it is broken.
func startsWithLine(head []byte, ext string) bool {
	line, rest, ended := bytes.Cut(head, newline)
	line = bytes.TrimRight(line, jsonSpace)
	rest = bytes.TrimLeft(rest, "\r\n")
	switch {
	case len(line) < 2 || line[0] != '{' || bytes.IndexByte(line, '\r') >= 0:
		return false
	case !ended || len(rest) == 0:
		return slices.Contains(linesExtensions, ext)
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
	l.notes.Add(reading.FormRead, "JSON")
	l.submit(b, func(p *parser, b *batch) { p.parseFile(b, file, text) })
	return nil
}

// readDocument appends all of r to dst, up to the size of a document.
func (s *settings) readDocument(dst []byte, r io.Reader) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	n, err := buf.ReadFrom(io.LimitReader(r, s.Limits.MaxDocumentBytes+1))
	if err != nil {
		return dst, reading.Unreadable(err)
	}
	if n > s.Limits.MaxDocumentBytes {
		return dst, s.Limits.DocumentError()
	}
	return buf.Bytes(), nil
}

// parseAt parses the JSON text that starts on a line of file into b.
func (p *parser) parseAt(b *batch, file *jsonFile, line int, text []byte) {
	at := reading.Place{File: file.name, Line: line}
	name := file.first
	name.ofFile = file.id
	file.first = naming{}
	err := p.parseRecord(b, at, text, name)
	if err == nil || errors.Is(err, reading.ErrNoID) && p.parseCollection(b, at, text, name.sole) {
		return
	}
	b.fail(located(at, text, err))
}

func (p *parser) parseRecord(b *batch, at reading.Place, text []byte, name naming) error {
	b.at = at
	if int64(len(text)) > p.Limits.MaxDocumentBytes {
		return p.Limits.DocumentError()
	}
	if err := p.checkText(text); err != nil {
		return err
	}
	return p.parse(text, name)
}

// readLines hands whole lines to the workers, looking at nothing but line breaks.
func (l *loader) readLines(file jsonFile, r io.Reader) error {
	var rest []byte
	for line := 1; ; {
		b, err := l.next()
		if err != nil {
			return err
		}
		b.input = append(b.input, rest...)
		end, err := l.fillWithLines(b, r)
		ended := errors.Is(err, io.EOF)
		lines := b.input[:end]
		rest = append(rest[:0], b.input[end:]...)
		own := file
		if !ended || line > 1 || bytes.Contains(bytes.TrimSpace(lines), newline) {
			own.first = naming{}
		}
		first := line
		line += bytes.Count(lines, newline)
		l.submit(b, func(p *parser, b *batch) { p.parseLines(b, &own, first, lines) })
		if ended {
			return nil
		}
		if err != nil {
			return reading.Place{File: file.name, Line: line}.Wrap(reading.Unreadable(err))
		}
	}
}

// fillWithLines reads into a batch until it has a whole line, and returns where its last one ends.
func (l *loader) fillWithLines(b *batch, r io.Reader) (end int, err error) {
	const size = reading.BatchSize
	for {
		start := len(b.input)
		if cap(b.input) < start+size {
			// A long line doubles it, but not past the limit. The eighth is for the start of a line that the last batch left.
			b.input = slices.Grow(b.input, min(start, max(0, int(l.Limits.MaxDocumentBytes)-start))+size+size/8)
		}
		n, err := readUpTo(r, b.input[start:start+size])
		b.input = b.input[:start+n]
		last := bytes.LastIndexByte(b.input[start:], '\n')
		switch {
		case last < 0 && int64(len(b.input)) > l.Limits.MaxDocumentBytes+1:
			return 0, l.Limits.DocumentError()
		case errors.Is(err, io.EOF):
			return len(b.input), err
		case last >= 0:
			return start + last + 1, err
		case err != nil:
			return 0, err
		}
	}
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

func (p *parser) parseLines(b *batch, file *jsonFile, line int, lines []byte) {
	for text := range bytes.Lines(lines) {
		text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(reading.ByteOrderMark)))
		if len(text) > 0 {
			p.parseAt(b, file, line, text)
		}
		line++
	}
}

// readRecords hands the workers the records of JSON that is not in lines.
func (l *loader) readRecords(file jsonFile, r io.Reader) error {
	type span struct{ end, line int }
	guard := &reading.Guard{Reader: r, Limits: l.Limits}
	records := newRecordScanner(guard)
	for {
		b, err := l.next()
		if err != nil {
			return err
		}
		var spans []span
		for err == nil && (len(b.input) < reading.BatchSize || file.first.sole && len(spans) == 1) {
			var text []byte
			text, err = records.next()
			if err == nil {
				b.input = append(b.input, text...)
				spans = append(spans, span{len(b.input), records.line})
				guard.Mark = records.InputOffset()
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
		at := reading.Place{File: file.name, Line: records.line}
		switch {
		case guard.Err != nil:
			return at.Wrap(guard.Err)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"): // the decoder's own, far above ours
			return at.Wrap(l.Limits.DepthError())
		case err != nil:
			return records.explain(file.name, err)
		}
	}
}
