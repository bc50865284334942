package input

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/record"
)

// readDelimited reads CSV or TSV.
func (l *loader) readDelimited(name string, text *bufio.Reader) error {
	head, _ := text.Peek(text.Size())
	var r io.Reader = text
	// Excel's "CSV (Macintosh)" ends its lines with a carriage return alone.
	if bytes.Count(head, []byte("\r")) > 0 && bytes.Count(head, []byte("\r\n")) == 0 && bytes.IndexByte(head, '\r') < lineEnd(head) {
		head, r = bytes.ReplaceAll(head, []byte("\r"), newline), transform.NewReader(text, carriageReturns{})
	}
	separator := l.findSeparator(head)
	t := &table{file: name, semicolons: separator == ';'}
	next, err := l.openTable(t, l.csvLines(name, r, separator, l.checkText))
	if err != nil {
		return err
	}
	format := "CSV"
	if separator == '\t' {
		format = "TSV"
	}
	l.notes.add(formRead, t.formName(format))
	g, err := l.newGathered()
	if err != nil {
		return err
	}
	if err := l.gather(g, t, next); err != nil {
		return err
	}
	return l.assemble(g)
}

func lineEnd(text []byte) int {
	first, _, _ := bytes.Cut(text, newline)
	return len(first)
}

// carriageReturns turns them into line feeds, leaving invalid bytes for the encoding check to find.
type carriageReturns struct{ transform.NopResetter }

func (carriageReturns) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	return transform.Nop.Transform(dst, bytes.ReplaceAll(src, []byte("\r"), newline), atEOF)
}

// findSeparator returns the separator that gives the widest header, or else the widest line.
func (s *settings) findSeparator(head []byte) rune {
	best, bestWidth := ',', 0
	for _, separator := range ",;\t|" {
		var lines []line
		for next := s.csvLines("", bytes.NewReader(head), separator, func([]byte) error { return nil }); len(lines) < headerDepth; {
			ln, err := next()
			if err != nil {
				break
			}
			lines = append(lines, ln.clone())
		}
		width := 0
		for _, ln := range lines {
			width = max(width, ln.filled())
		}
		if at := s.findHeader(lines); at >= 0 {
			width = len(head) + lines[at].filled()
		}
		if width > bestWidth {
			best, bestWidth = separator, width
		}
	}
	return best
}

// recorder keeps what was read since an offset, so that a line can be looked at as the file has it.
type recorder struct {
	io.Reader
	kept   []byte
	offset int64 // of kept
	from   int64
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if drop := int(r.from - r.offset); drop > 0 {
		r.kept, r.offset = r.kept[:copy(r.kept, r.kept[drop:])], r.from
	}
	r.kept = append(r.kept, p[:n]...)
	return n, err
}

// take returns the text from the end of the last call's up to an offset.
func (r *recorder) take(end int64) []byte {
	text := r.kept[r.from-r.offset : end-r.offset]
	r.from = end
	return text
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return reader
}

func (s *settings) csvLines(file string, r io.Reader, separator rune, check func([]byte) error) lineReader {
	guard := &documentGuard{Reader: r, limits: s.Limits}
	raw := &recorder{Reader: guard}
	reader := newCSVReader(bufio.NewReaderSize(raw, 32<<10), separator)
	var ln line
	var space []byte
	passed := 0 // lines
	return func() (line, error) {
		for {
			fields, err := reader.Read()
			guard.mark = reader.InputOffset()
			whole := raw.take(guard.mark)
			text := bytes.TrimLeft(whole, "\r\n")
			at := place{file: file, line: passed + 1 + bytes.Count(whole[:len(whole)-len(text)], newline)}
			passed += bytes.Count(whole, newline)
			switch {
			case isLimit(guard.err):
				return line{}, at.wrap(guard.err)
			case guard.err != nil:
				return line{}, guard.err
			case errors.Is(err, io.EOF):
				return line{}, io.EOF
			case err != nil:
				fields, err = reread(text, separator, err)
			}
			if bad := check(text); bad != nil {
				return line{}, located(at, text, bad)
			} else if err != nil {
				return line{}, at.wrap(err)
			}
			ln.number, ln.cells, space = at.line, ln.cells[:0], space[:0]
			for _, field := range fields {
				space = append(space, field...)
				ln.cells = append(ln.cells, scalar{record.String, space[len(space)-len(field):]})
			}
			if ln.filled() > 0 {
				return ln, nil
			}
		}
	}
}

// reread reads a line again that strict CSV refuses, for a quote in an unquoted value, as in 5" bolt, or for
// spaces after a closing quote. Reading all lines so loosely would let one open quote swallow the rest of the file.
func reread(text []byte, separator rune, refusal error) ([]string, error) {
	reader := newCSVReader(io.MultiReader(bytes.NewReader(bytes.TrimRight(text, " \r\n")), bytes.NewReader(newline)), separator)
	reader.LazyQuotes = errors.Is(refusal, csv.ErrBareQuote)
	fields, err := reader.Read()
	if err != nil || strings.HasSuffix(fields[len(fields)-1], "\n") {
		return nil, errors.New(`not valid CSV: a value that starts with a double quote must end with one, and a quote inside it is written twice ("")`)
	}
	return fields, nil
}
