package input

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// file is a member of a folder or zip.
type file struct {
	name string // with slashes, from the top
	size int64
	open func() (io.ReadCloser, error)
}

// Hidden reports whether a member of a folder or zip, named with slashes, is left out: a hidden file, or one
// that a system or an editor has put there.
func Hidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") && part != "." && part != ".." || strings.HasPrefix(part, "~$") ||
			part == "__MACOSX" || part == "Thumbs.db" || part == "desktop.ini" {
			return true
		}
	}
	return false
}

func (l *loader) readFolder(root string) error {
	var files []file
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case Hidden(name) && entry != nil && entry.IsDir():
			return fs.SkipDir
		case err != nil:
			return place{file: name}.wrap(unreadable(err))
		case Hidden(name) || entry.IsDir():
			return l.ctx.Err()
		}
		info, err := os.Stat(filepath.Join(root, name))
		if err != nil {
			return place{file: name}.wrap(unreadable(err))
		}
		if !info.Mode().IsRegular() {
			l.notes.add(filesIgnored, name)
			return nil
		}
		files = append(files, file{name, info.Size(), func() (io.ReadCloser, error) { return os.Open(filepath.Join(root, name)) }})
		return nil
	})
	if err != nil {
		return err
	}
	return l.readFiles(files)
}

// readArchive reads a zip, which may be a workbook.
func (l *loader) readArchive(in stream) error {
	if in.random == nil {
		copied, err := newScratch(l.TempDir)
		if err != nil {
			return err
		}
		l.spool.closers = append(l.spool.closers, copied)
		if in.size, err = io.Copy(copied, in); err != nil {
			return unreadable(err)
		}
		if err := copied.flush(); err != nil {
			return err
		}
		in.random = copied.file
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
		if name := strings.ReplaceAll(member.Name, `\`, "/"); !Hidden(name) && !strings.HasSuffix(name, "/") {
			if member.Flags&1 != 0 {
				return errors.New("it cannot be read: the zip has a password")
			}
			files = append(files, file{name, size, member.Open})
		}
	}
	has := func(name string) bool { return slices.ContainsFunc(files, func(f file) bool { return f.name == name }) }
	switch {
	case has("[Content_Types].xml"):
		if err := l.weigh(files); err != nil {
			return err
		}
		return l.readWorkbook(in.name, archive)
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
			return l.Limits.uploadError()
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
	var documents, datasets, tables []file
	isLines := func(f file) bool { return extension(f.name) == ".jsonl" || extension(f.name) == ".ndjson" }
	hasLines := slices.ContainsFunc(files, func(f file) bool { return isLines(f) && !strings.Contains("/"+f.name, "/sources/") })
	for _, f := range files {
		_, _, filed := filedSource(f.name)
		switch ext := extension(f.name); {
		case filed && hasLines:
			l.sources = append(l.sources, f)
		case ext == ".json":
			documents = append(documents, f)
		case isLines(f):
			datasets = append(datasets, f)
		case ext == ".csv" || ext == ".tsv" || ext == ".xlsx":
			tables = append(tables, f)
		default:
			l.sources = append(l.sources, f)
		}
	}
	// Beside documents in JSON, a table is what one of them was extracted from.
	if len(documents)+len(datasets) == 0 {
		datasets = tables
	} else {
		l.sources = append(l.sources, tables...)
	}
	l.done, l.total = 0, 0
	for _, f := range slices.Concat(documents, datasets) {
		l.total += f.size
	}
	for _, f := range datasets {
		if err := l.readMember(f); err != nil {
			l.fail(place{file: f.name}.wrap(err))
		}
	}
	if len(documents) > 0 || len(datasets) == 0 {
		l.notes.add(formRead, "folder")
	}
	return l.readDocuments(documents)
}

func (l *loader) readMember(f file) error {
	content, err := f.open()
	if err != nil {
		return unreadable(err)
	}
	defer content.Close()
	return l.readStream(stream{Reader: &progressReader{content, l}, name: f.name, size: f.size, nested: true})
}

// readDocuments has the workers open and parse files that are a document each.
func (l *loader) readDocuments(files []file) error {
	for len(files) > 0 {
		const perFile = 2 << 10 // what it costs to open one, in bytes of parsing
		n, size := 0, int64(0)
		for ; n < len(files) && size+int64(n)*perFile < batchSize; n++ {
			if size += files[n].size; files[n].size > l.Limits.MaxDocumentBytes {
				return place{file: files[n].name}.wrap(l.Limits.documentError())
			}
			if strings.HasSuffix(strings.ToLower(files[n].name), ".gz") {
				size += batchSize / 8
			}
		}
		b, err := l.next()
		if err != nil {
			return err
		}
		own := files[:n]
		l.submit(b, func(p *parser, b *batch) {
			r := bufio.NewReader(nil)
			for _, f := range own {
				if err := l.parseMember(p, b, f, r); err != nil {
					b.fail(place{file: f.name}.wrap(err))
				}
			}
		})
		files = files[n:]
		l.advance(size)
	}
	return nil
}

func (l *loader) parseMember(p *parser, b *batch, f file, r *bufio.Reader) error {
	if !utf8.ValidString(f.name) {
		return errors.New("the name of the file is not valid UTF-8; if it is in a zip, unpack that and give the folder")
	}
	content, err := f.open()
	if err != nil {
		return unreadable(err)
	}
	defer content.Close()
	r.Reset(content)
	if r, err = l.inflate(r, true); err != nil {
		return err
	}
	if b.input, err = l.readDocument(b.input[:0], r); err != nil {
		return err
	}
	if p.decoded, _, err = transform.Append(l.decoder(), p.decoded[:0], b.input); err != nil {
		return unreadable(err)
	}
	p.parseFile(b, jsonFile{f.name, l.nameOf(f.name)}, p.decoded)
	return nil
}

// parseFile parses a file that is one document, or else a list of full records.
func (p *parser) parseFile(b *batch, file jsonFile, text []byte) {
	switch trimmed := bytes.TrimSpace(text); {
	case len(trimmed) == 0:
		b.fail(place{file: file.name}.errorf("the file is empty"))
	case bytes.HasPrefix(trimmed, fence) && p.checkText(text) == nil:
		// A model's answer, saved as it came.
		b.at = place{file: file.name}
		p.begin()
		values, _ := p.route([]byte("values"))
		values.String(trimmed)
		if err := p.interpret(file.first); err != nil {
			b.fail(located(b.at, text, err))
		}
	case startsWithRecord(trimmed):
		file.first = naming{}
		v := newValues(bytes.NewBuffer(text))
		element, err := v.next(nil)
		for ; err == nil; element, err = v.next(element) {
			p.parseAt(b, &file, v.line, element)
		}
		if !errors.Is(err, io.EOF) {
			b.fail(v.explain(file.name, err))
		}
	default:
		p.parseAt(b, &file, 0, text)
	}
}

// nameOf returns the id that a file's name gives: what --id-pattern takes from it, else the name less its extension.
func (s *settings) nameOf(name string) naming {
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	if s.pattern != nil {
		// A pattern with a slash is about folders too.
		subject := base
		if strings.Contains(strings.ReplaceAll(s.IDPattern, "^/]", ""), "/") {
			subject = name
		}
		if match := s.pattern.FindStringSubmatch(subject); match != nil {
			if id := NormalizeID(match[min(1, len(match)-1)]); id != "" {
				return naming{id: id, whole: true, matched: true}
			}
		}
	}
	if strings.EqualFold(path.Ext(base), ".gz") {
		base = base[:len(base)-len(".gz")]
	}
	return naming{id: NormalizeID(strings.TrimSuffix(base, path.Ext(base))), whole: true}
}
