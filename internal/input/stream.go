package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/input/table"
)

// stream is a file of any form.
type stream struct {
	io.Reader
	name   string
	random io.ReaderAt // if the same bytes can be read at any offset
	size   int64
	nested bool // inside a folder or zip
}

// extension returns that of a file's name in lower case, past a final ".gz".
func extension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

func starts(r *bufio.Reader, magic string) bool {
	head, _ := r.Peek(len(magic))
	return string(head) == magic
}

// readStream tells the form of a file by its content, and by its name where that leaves a doubt.
func (l *loader) readStream(in stream) error {
	const lookAhead = 64 << 10
	raw := bufio.NewReaderSize(in, lookAhead)
	r, err := l.inflate(raw, in.nested)
	if err != nil {
		return err
	}
	if r != raw {
		in.random = nil
	}
	in.Reader = r
	switch {
	case starts(r, "PK\x03\x04"), starts(r, "PK\x05\x06"):
		return l.readArchive(in)
	case starts(r, "PAR1\x15"), starts(r, "PAR") && extension(in.name) == ".parquet":
		return l.readParquet(in)
	case starts(r, "\xd0\xcf\x11\xe0"):
		return errors.New("this is an old Excel file (.xls) or one with a password; save it as .xlsx without a password")
	case starts(r, "%PDF-"):
		return errors.New("this is a PDF; name it after its document, as in inv-1.pdf, and give it among the annotations")
	}
	text := bufio.NewReaderSize(transform.NewReader(r, l.decoder()), lookAhead)
	head, err := text.Peek(lookAhead)
	if err != nil && !errors.Is(err, io.EOF) {
		return reading.Unreadable(err)
	}
	head = bytes.TrimLeft(head, jsonSpace)
	if isDelimited(head, extension(in.name)) {
		return l.readTable(func(tables *table.Reader) error { return tables.ReadCSV(in.name, text) })
	}
	return l.readJSON(in.name, text, head)
}

// isDelimited reports whether text with this start and extension is CSV and not JSON.
func isDelimited(head []byte, ext string) bool {
	if len(head) == 0 || head[0] == '{' || strings.Contains(ext, "json") {
		return false
	}
	return head[0] != '[' || ext == ".csv" || ext == ".tsv"
}

func (l *loader) readParquet(in stream) error {
	if err := l.makeSeekable(&in); err != nil {
		return err
	}
	return l.readTable(func(tables *table.Reader) error { return tables.ReadParquet(in.name, in.random, in.size) })
}

// makeSeekable copies a stream to a temporary file, unless it can be read at any offset already.
func (l *loader) makeSeekable(in *stream) error {
	if in.random != nil {
		return nil
	}
	copied, err := reading.NewTempFile(l.TempDir)
	if err != nil {
		return err
	}
	l.spool.closers = append(l.spool.closers, copied)
	in.size, err = io.Copy(copied, in)
	if err != nil {
		return reading.Unreadable(err)
	}
	in.random = copied
	return copied.Flush()
}

// inflate returns r, or its content if it is gzipped. What that unpacks to counts towards the upload limit.
func (l *loader) inflate(r *bufio.Reader, nested bool) (*bufio.Reader, error) {
	if !starts(r, "\x1f\x8b") {
		if nested {
			return r, nil // the folder has counted its size
		}
		l.unpacked.Add(l.total)
		return r, nil
	}
	content, err := gzip.NewReader(r)
	if err != nil {
		return nil, reading.Unreadable(err)
	}
	return bufio.NewReaderSize(&meter{content, l}, r.Size()), nil
}

// meter refuses to read past the upload limit.
type meter struct {
	io.Reader
	l *loader
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if m.l.unpacked.Add(int64(n)) > m.l.Limits.MaxUploadBytes {
		return 0, m.l.Limits.UploadError()
	}
	return n, err
}

// progressReader reports progress, and stops when the loader does.
type progressReader struct {
	io.Reader
	l *loader
}

func (r *progressReader) Read(p []byte) (int, error) {
	if err := r.l.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.Reader.Read(p)
	r.l.advance(int64(n))
	return n, err
}

// decoder turns a file's bytes into UTF-8. It leaves those that are not valid for checkText, which knows their line.
func (s *settings) decoder() transform.Transformer {
	return unicode.BOMOverride(s.encoding.NewDecoder())
}

// checkText returns a *reading.TextError if decoded text had bytes that are not valid in its encoding.
func (s *settings) checkText(text []byte) error {
	if s.encoding != encoding.Nop {
		at := bytes.IndexRune(text, utf8.RuneError)
		if at < 0 {
			return nil
		}
		return &reading.TextError{Offset: at, Cause: fmt.Errorf("it has bytes that are not valid in the encoding %s; `encoding` names another", reading.Quote(s.Encoding))}
	}
	if utf8.Valid(text) {
		return nil
	}
	_, at, _ := transform.Bytes(encoding.UTF8Validator, text)
	cure := "if the file is from Excel or Windows in Western Europe, set `encoding` to \"windows-1252\", and else to its own encoding"
	if bytes.IndexByte(text, 0) >= 0 {
		cure = reading.ZeroByteHint
	}
	return &reading.TextError{Offset: at, Cause: fmt.Errorf("the byte 0x%02X is not valid UTF-8; %s", text[at], cure)}
}

// located gives a problem of the document in text its place, the text starting at start.
func located(start reading.Place, text []byte, err error) error {
	if doc, is := errors.AsType[*documentError](err); is {
		start.Document = doc.id
	} else if within, is := errors.AsType[*reading.TextError](err); is {
		start.Line = max(start.Line, 1) + bytes.Count(text[:min(within.Offset, len(text))], newline)
		start.Document = leadingID(text)
	}
	return start.Wrap(err)
}
