package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// ReadCSV reads text whose cells are separated by commas, semicolons, tabs or bars.
func (r *Reader) ReadCSV(name string, text *bufio.Reader) error {
	r.store.beginFile()
	head, _ := text.Peek(text.Size())
	head = bytes.Clone(head)
	separator := r.findSeparator(head)
	t := &table{file: name, semicolons: separator == ';'}
	pieces := csvPieces{text: text, open: func(piece io.Reader) *csvFile { return r.newCSVFile(name, piece, separator, r.CheckText) }}
	titles, below, err := r.open(t, pieces.next)
	if err != nil {
		return explainText(head, err)
	}
	r.noteTitles(titles)
	format := "CSV"
	if separator == '\t' {
		format = "TSV"
	}
	r.notes.Add(reading.FormRead, t.formName(format))
	if err := r.gather(t, below); err != nil || len(r.store.index) > 0 {
		return err
	}
	return explainText(head, nil)
}

// explainText names the cause, if the start of a file that gave no documents shows one. Otherwise it returns err.
func explainText(head []byte, err error) error {
	firstLine, _, _ := bytes.Cut(head, newline)
	switch {
	case bytes.IndexByte(firstLine, 0) >= 0:
		return errors.New("this is not JSON, CSV, xlsx, Parquet or a zip; " + reading.ZeroByteHint)
	case bytes.IndexByte(bytes.TrimRight(firstLine, "\r"), '\r') >= 0:
		return errors.New(`its lines end with a carriage return alone, as in Excel's "CSV (Macintosh)"; save it as "CSV UTF-8"`)
	}
	return err
}

var newline = []byte("\n")

// findSeparator returns the separator that gives the widest header, or else the widest line.
func (o *Options) findSeparator(head []byte) rune {
	best := ','
	bestWidth := 0
	for _, separator := range ",;\t|" {
		file := o.newCSVFile("", bytes.NewReader(head), separator, func([]byte) error { return nil })
		lines, _ := firstLines(file.next)
		width := 0
		for _, ln := range lines {
			width = max(width, ln.filled())
		}
		header := o.findHeader(lines)
		if header >= 0 {
			width = len(head) + lines[header].filled()
		}
		if width > bestWidth {
			best = separator
			bestWidth = width
		}
	}
	return best
}

// csvFile reads the lines of CSV. It is strict about quotes, since one left open would swallow the rest of the file.
type csvFile struct {
	name   string
	guard  *reading.Guard
	width  *widthGuard
	reader *csv.Reader
	check  func([]byte) error
	// linesBefore is how many the file has before this text.
	linesBefore int
	// keepsLines makes a line stay valid after the next is read.
	keepsLines bool
	cells      []record.Scalar
	text       []byte
}

func (o *Options) newCSVFile(name string, text io.Reader, separator rune, check func([]byte) error) *csvFile {
	guard := &reading.Guard{Reader: text, Limits: o.Limits}
	width := &widthGuard{Reader: guard, separator: []byte{byte(separator)}}
	reader := csv.NewReader(bufio.NewReaderSize(width, readAhead))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	return &csvFile{name: name, guard: guard, width: width, reader: reader, check: check}
}

const readAhead = 32 << 10

// widthGuard fails before a line has all of its cells in memory, if it has too many. Its user resets the count.
type widthGuard struct {
	io.Reader
	separator  []byte
	separators int // outside quotes
	quoted     bool
}

func (g *widthGuard) Read(p []byte) (int, error) {
	if g.separators > maxColumns+readAhead {
		return 0, errTooWide
	}
	n, err := g.Reader.Read(p)
	for part := range bytes.SplitSeq(p[:n], []byte(`"`)) {
		if !g.quoted {
			g.separators += bytes.Count(part, g.separator)
		}
		g.quoted = !g.quoted
	}
	g.quoted = !g.quoted // no quote follows the last part
	return n, err
}

var errQuotes = errors.New(`not valid CSV: a value that has a double quote in it must stand in double quotes, with that one written twice: ` +
	`"5"" bolt". Nothing may follow the closing quote`)

// next is a lineReader.
func (f *csvFile) next() (line, error) {
	for {
		fields, err := f.reader.Read()
		f.guard.Mark = f.reader.InputOffset()
		f.width.separators = 0
		at := reading.Place{File: f.name}
		if syntax, is := errors.AsType[*csv.ParseError](err); is {
			at.Line = f.linesBefore + syntax.StartLine
		} else if len(fields) > 0 {
			at.Line, _ = f.reader.FieldPos(0)
			at.Line += f.linesBefore
		}
		switch {
		case reading.IsLimit(f.guard.Err):
			return line{}, at.Wrap(f.guard.Err)
		case f.guard.Err != nil:
			return line{}, f.guard.Err
		case errors.Is(err, io.EOF):
			return line{}, io.EOF
		case errors.Is(err, errTooWide), len(fields) > maxColumns:
			return line{}, at.Wrap(errTooWide)
		case err != nil:
			return line{}, at.Wrap(errQuotes)
		}
		cells, text := f.copyCells(fields)
		err = f.check(text)
		if bad, is := errors.AsType[*reading.TextError](err); is {
			at.Line += bytes.Count(text[:bad.Offset], newline)
			return line{}, at.Wrap(err)
		}
		if ln := (line{number: at.Line, cells: cells}); !ln.blank() {
			return ln, nil
		}
	}
}

// copyCells also returns the text of all of them.
func (f *csvFile) copyCells(fields []string) ([]record.Scalar, []byte) {
	if !f.keepsLines {
		f.cells = f.cells[:0]
		f.text = f.text[:0]
	}
	cells, text := f.cells, f.text
	for _, field := range fields {
		start := len(text)
		// The comma keeps the end of one cell and the start of the next from passing for one character.
		text = append(append(text, field...), ',')
		cells = append(cells, record.Scalar{Kind: record.String, Text: text[start : start+len(field)]})
	}
	ownCells, ownText := cells[len(f.cells):], text[len(f.text):]
	f.cells = cells
	f.text = text
	return ownCells, ownText
}
