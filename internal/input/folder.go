package input

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/input/service"
	"github.com/fieldscore/fieldscore/internal/input/table"
)

// file is a member of a folder or zip.
type file struct {
	name string // with slashes, from the top
	size int64
	open func() (io.ReadCloser, error)
}

func (l *loader) readFolder(root string) error {
	root, err := filepath.EvalSymlinks(root) // once, and not for each file
	if err != nil {
		return reading.Unreadable(err)
	}
	names, err := Files(root)
	files := make([]file, len(names))
	var group errgroup.Group
	for w := range workers() {
		group.Go(func() error {
			for i := w * len(names) / workers(); i < (w+1)*len(names)/workers() && l.ctx.Err() == nil; i++ {
				path := root + "/" + names[i]
				info, err := os.Stat(path)
				if err != nil {
					return err
				}
				// Without the flag, Go spends four calls on finding that a plain file cannot be polled.
				files[i] = file{names[i], info.Size(), func() (io.ReadCloser, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }}
			}
			return l.ctx.Err()
		})
	}
	err = cmp.Or(err, group.Wait())
	if failure, is := errors.AsType[*fs.PathError](err); is {
		return reading.Place{File: l.Name + strings.TrimPrefix(failure.Path, root)}.Wrap(reading.Unreadable(err))
	}
	if err != nil {
		return err
	}
	return l.readFiles(files)
}

// readArchive reads a zip, which may be a workbook.
func (l *loader) readArchive(in stream) error {
	if err := l.makeSeekable(&in); err != nil {
		return err
	}
	archive, err := zip.NewReader(in.random, in.size)
	// Nothing is written under a member's name, so no name is unsafe.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return errors.New("it cannot be read: it is a zip or workbook that is damaged or cut short")
	}
	l.unpacked.Add(-in.size)
	var files []file
	for _, member := range archive.File {
		// The zip reader refuses a member that unpacks to more than it declares.
		size := int64(min(member.UncompressedSize64, uint64(l.Limits.MaxUploadBytes)+1))
		name := strings.ReplaceAll(member.Name, `\`, "/")
		if Hidden(name) || strings.HasSuffix(name, "/") {
			continue
		}
		const encrypted = 1
		if member.Flags&encrypted != 0 {
			return errors.New("it cannot be read: the zip has a password")
		}
		files = append(files, file{name, size, member.Open})
	}
	has := func(name string) bool { return slices.ContainsFunc(files, func(f file) bool { return f.name == name }) }
	switch {
	case has("[Content_Types].xml"):
		if err := l.weigh(files); err != nil {
			return err
		}
		return l.readTable(func(tables *table.Reader) error { return tables.ReadWorkbook(in.name, archive) })
	case has("mimetype") && has("content.xml"):
		return errors.New("this is an OpenDocument file; save it as .xlsx or CSV")
	case in.nested:
		return errors.New("a zip inside a folder or zip is not read; unpack it")
	}
	return l.readFiles(files)
}

// weigh counts files towards the upload limit, before any of them is read.
func (l *loader) weigh(files []file) error {
	for _, f := range files {
		if l.unpacked.Add(f.size) > l.Limits.MaxUploadBytes {
			return l.Limits.UploadError()
		}
	}
	return nil
}

// readFiles reads the members of a folder or zip.
func (l *loader) readFiles(files []file) error {
	if err := l.weigh(files); err != nil {
		return err
	}
	l.hasMembers = true
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	documents, datasets := l.sortFiles(files)
	l.done = 0
	l.total = 0
	for _, f := range slices.Concat(documents, datasets) {
		l.total += f.size
	}
	for _, f := range datasets {
		err := l.readMember(f)
		if errors.Is(err, reading.ErrNoID) && l.Role == Annotations && len(l.sources) > 0 {
			err = fmt.Errorf("%w; if the file is itself a document to annotate, set `sourcesOnly`", err)
		}
		if err != nil {
			l.fail(reading.Place{File: f.name}.Wrap(err))
		}
	}
	if len(documents) > 0 || len(datasets) == 0 {
		l.notes.Add(reading.FormRead, "folder")
	}
	return l.readDocuments(documents)
}

var (
	linesExtensions = []string{".jsonl", ".ndjson"}
	tableExtensions = []string{".csv", ".tsv", ".xlsx", ".parquet"}
)

// sortFiles returns the files that are a document each and those that hold many. The rest may be sources.
func (l *loader) sortFiles(files []file) (documents, datasets []file) {
	var names []string
	hasLines := false
	for _, f := range files {
		names = append(names, f.name)
		hasLines = hasLines || slices.Contains(linesExtensions, extension(f.name)) && !strings.Contains("/"+f.name, "/sources/")
	}
	side := service.SideFiles(names)
	var tables []file
	for _, f := range files {
		_, _, filed := filedSource(f.name)
		switch ext := extension(f.name); {
		case l.SourcesOnly, filed && hasLines, side[f.name]:
			l.sources = append(l.sources, f)
		case ext == ".json":
			documents = append(documents, f)
		case slices.Contains(linesExtensions, ext):
			datasets = append(datasets, f)
		case slices.Contains(tableExtensions, ext):
			tables = append(tables, f)
		default:
			l.sources = append(l.sources, f)
		}
	}
	if len(documents)+len(datasets) == 0 {
		return nil, tables
	}
	// Beside documents in JSON, a table is what one of them was extracted from.
	l.sources = append(l.sources, tables...)
	return documents, datasets
}

func (l *loader) readMember(f file) error {
	content, err := f.open()
	if err != nil {
		return reading.Unreadable(err)
	}
	defer content.Close()
	return l.readStream(stream{Reader: &progressReader{content, l}, name: f.name, size: f.size, nested: true})
}

// readDocuments has the workers open and parse files that are a document each.
func (l *loader) readDocuments(files []file) error {
	for _, f := range files {
		if f.size > l.Limits.MaxDocumentBytes {
			return reading.Place{File: f.name}.Wrap(l.Limits.DocumentError())
		}
	}
	cost := func(f file) int64 {
		l.advance(f.size)
		const toOpen = 2 << 10 // in bytes of parsing
		if strings.HasSuffix(strings.ToLower(f.name), ".gz") {
			return f.size + reading.BatchSize/8
		}
		return f.size + toOpen
	}
	return submitEach(l, files, cost, func(p *parser, b *batch, f file) {
		if err := l.parseMember(p, b, f); err != nil {
			b.fail(reading.Place{File: f.name}.Wrap(err))
		}
	})
}

func (l *loader) parseMember(p *parser, b *batch, f file) error {
	if !utf8.ValidString(f.name) {
		return errors.New("the name of the file is not valid UTF-8; if it is in a zip, unpack that and give the folder")
	}
	content, err := f.open()
	if err != nil {
		return reading.Unreadable(err)
	}
	defer content.Close()
	p.member.Reset(content)
	r, err := l.inflate(&p.member, true)
	if err != nil {
		return err
	}
	b.input, err = l.readDocument(b.input[:0], r)
	if err != nil {
		return err
	}
	p.decoded, _, err = transform.Append(l.decoder(), p.decoded[:0], b.input)
	if err != nil {
		return reading.Unreadable(err)
	}
	p.parseFile(b, jsonFile{name: f.name, first: l.nameOf(f.name)}, p.decoded)
	return nil
}

// parseFile parses a file that is one document, or else a list of full records.
func (p *parser) parseFile(b *batch, file jsonFile, text []byte) {
	switch trimmed := bytes.TrimSpace(text); {
	case len(trimmed) == 0:
		b.fail(reading.Place{File: file.name}.Errorf("the file is empty"))
	case p.isAnswer(trimmed):
		b.at = reading.Place{File: file.name}
		p.begin()
		values, _ := p.route([]byte("values"))
		values.String(trimmed)
		if err := p.interpret(file.first); err != nil {
			b.fail(located(b.at, text, err))
		}
	case startsWithRecord(trimmed):
		file.first = naming{}
		records := newRecordScanner(bytes.NewBuffer(text))
		element, err := records.next()
		for ; err == nil; element, err = records.next() {
			p.parseAt(b, &file, records.line, element)
		}
		if !errors.Is(err, io.EOF) {
			b.fail(records.explain(file.name, err))
		}
	default:
		p.parseAt(b, &file, 0, text)
	}
}

// isAnswer reports whether a file is a model's answer, saved as it came: it has a fence or, among predictions, words
// before its JSON or after it. A file that starts as JSON and breaks off is bad input.
func (p *parser) isAnswer(text []byte) bool {
	if bytes.HasPrefix(text, fence) {
		return p.checkText(text) == nil
	}
	if p.Role != Predictions || text[0] == '"' {
		return false
	}
	tag, _ := tagAt(text)
	if tag == 0 && (text[0] == '{' || text[0] == '[') {
		if bytes.ContainsAny(text[len(text)-1:], "}],;") || jx.DecodeBytes(text).Skip() != nil {
			return false
		}
	}
	return p.checkText(text) == nil && bytes.IndexByte(text, 0) < 0
}
