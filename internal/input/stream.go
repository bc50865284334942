package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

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
	r := bufio.NewReaderSize(in, lookAhead)
	packed, err := l.inflate(r, in.nested)
	if err != nil {
		return err
	}
	if packed != r {
		r, in.random = packed, nil
	}
	switch {
	case starts(r, "PK\x03\x04"), starts(r, "PK\x05\x06"):
		in.Reader = r
		return l.readArchive(in)
	case starts(r, "\xd0\xcf\x11\xe0"):
		return errors.New("this is an old Excel file (.xls) or one with a password; save it as .xlsx without a password")
	case starts(r, "%PDF-"):
		return errors.New("this is a PDF; put it in a folder or zip, beside the JSON file that has its values")
	}
	text := bufio.NewReaderSize(transform.NewReader(r, l.decoder()), lookAhead)
	head, err := text.Peek(lookAhead)
	if err != nil && !errors.Is(err, io.EOF) {
		return unreadable(err)
	}
	if bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0 {
		return errors.New("this is not JSON, CSV, xlsx or a zip: it has zero bytes; for UTF-16 without a byte order mark, use --encoding utf-16le")
	}
	head = bytes.TrimLeft(head, jsonSpace)
	ext := extension(in.name)
	if len(head) > 0 && head[0] != '{' && !strings.Contains(ext, "json") && (head[0] != '[' || ext == ".csv" || ext == ".tsv") {
		return l.readDelimited(in.name, text)
	}
	return l.readJSON(in.name, text, head)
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
		return nil, unreadable(err)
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
		return 0, m.l.Limits.uploadError()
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

// unreadable explains a failure to read, without the path of the file, which may be the server's own.
func unreadable(err error) error {
	if failure, is := errors.AsType[*fs.PathError](err); is {
		err = failure.Err
	}
	switch {
	case isLimit(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it cannot be read: it is cut short")
	}
	return fmt.Errorf("it cannot be read: %w", err)
}

// decoder turns a file's bytes into UTF-8. It leaves those that are not valid for checkText, which knows their line.
func (s *settings) decoder() transform.Transformer {
	return unicode.BOMOverride(s.encoding.NewDecoder())
}

// checkText returns an error if decoded text had bytes that are not valid in its encoding.
func (s *settings) checkText(text []byte) error {
	if s.encoding == encoding.Nop {
		if utf8.Valid(text) {
			return nil
		}
		_, at, _ := transform.Bytes(encoding.UTF8Validator, text)
		cure := "--encoding windows-1252"
		if s.Role == Annotations {
			cure += " (in eval, --truth-encoding)"
		}
		return &textError{at, fmt.Errorf("the byte 0x%02X is not valid UTF-8; if the file has another encoding, name it, as in %s", text[at], cure)}
	}
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 {
		return &textError{at, fmt.Errorf("it has bytes that are not valid in the encoding %s; --encoding names another", s.Encoding)}
	}
	return nil
}

// textError is a problem at an offset in the text of one document.
type textError struct {
	offset int
	error
}

func (e *textError) Unwrap() error { return e.error }

// located gives a problem of the document in text its place, the text starting at start.
func located(start place, text []byte, err error) error {
	if doc, is := errors.AsType[*documentError](err); is {
		start.document = doc.id
	} else if within, is := errors.AsType[*textError](err); is {
		start.line = max(start.line, 1) + bytes.Count(text[:min(within.offset, len(text))], newline)
		start.document = leadingID(text)
	}
	return start.wrap(err)
}
