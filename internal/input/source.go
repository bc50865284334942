package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// SourcePath returns the place in a folder or zip for the source of a document whose record is in a JSON Lines
// file there. It serves any id and name, which a file named after the id would not.
func SourcePath(id, name string) string {
	escape := func(part string) string {
		escaped := strings.ReplaceAll(url.PathEscape(part), ":", "%3A")
		if Hidden(escaped) || escaped == "." || escaped == ".." {
			return fmt.Sprintf("%%%02X%s", escaped[0], escaped[1:])
		}
		return escaped
	}
	return path.Join("sources", escape(id), escape(cmp.Or(name, "source")))
}

// filedSource is the reverse of SourcePath.
func filedSource(file string) (id, name string, is bool) {
	parts := strings.Split(file, "/")
	if len(parts) < 3 || parts[len(parts)-3] != "sources" {
		return "", "", false
	}
	id, idErr := url.PathUnescape(parts[len(parts)-2])
	name, nameErr := url.PathUnescape(parts[len(parts)-1])
	return NormalizeID(id), name, idErr == nil && nameErr == nil && utf8.ValidString(name)
}

// mediaTypes are those of source files, the most faithful to the original first.
var mediaTypes = [][2]string{
	{".pdf", "application/pdf"}, {".png", "image/png"}, {".jpg", "image/jpeg"}, {".jpeg", "image/jpeg"}, {".webp", "image/webp"},
	{".tif", "image/tiff"}, {".tiff", "image/tiff"}, {".gif", "image/gif"}, {".bmp", "image/bmp"},
	{".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
	{".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	{".eml", "message/rfc822"}, {".html", "text/html"}, {".htm", "text/html"}, {".xml", "text/xml"},
	{".md", "text/markdown"}, {".txt", "text/plain"}, {".csv", "text/csv"}, {".tsv", "text/tab-separated-values"},
}

func mediaRank(name string) int {
	ext := strings.ToLower(path.Ext(name))
	return slices.IndexFunc(mediaTypes, func(t [2]string) bool { return t[0] == ext })
}

// MediaType returns that of a source file by its name, or application/octet-stream.
func MediaType(name string) string {
	if rank := mediaRank(name); rank >= 0 {
		return mediaTypes[rank][1]
	}
	return "application/octet-stream"
}

// isScan reports whether a file is a PDF or an image by its name.
func isScan(name string) bool { return mediaRank(name) >= 0 && mediaRank(name) <= mediaRank(".bmp") }

// readSource takes a file that is all of the input as the source of the document of its name.
func (l *loader) readSource(in stream) error {
	if l.Role == Predictions {
		return errors.New("this is a document to extract from, and predictions are the values that were extracted")
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(in.random, 0, in.size)), nil }
	l.sources = append(l.sources, file{name: strings.ReplaceAll(in.name, `\`, "/"), size: in.size, open: open})
	l.notes.Add(reading.FormRead, "source file")
	return nil
}

// sourceOf returns a file as a source, and the id of its document, or "" if it can be the source of none.
func (l *loader) sourceOf(f file) (*record.Source, string) {
	filedID, name, filed := filedSource(f.name)
	id := l.documentID(filedID)
	if !filed || !l.spool.has(id) {
		if mediaRank(f.name) < 0 || !utf8.ValidString(f.name) {
			return nil, ""
		}
		// The id may be the whole name, as with inv-1.pdf beside inv-1.pdf.json.
		name = path.Base(f.name)
		id = NormalizeID(name)
		if !l.spool.has(id) {
			id = l.nameOf(f.name).id
		}
	}
	return &record.Source{Name: name, MediaType: MediaType(name), Open: f.open}, id
}

// attachSources gives each document its source file. Among annotations, a scan on its own is a record that has
// nothing else.
func (l *loader) attachSources() error {
	hasRecords := l.spool.Len() > 0
	byRank := make([][]file, len(mediaTypes)+1)
	for _, f := range l.sources {
		rank := (mediaRank(f.name) + len(byRank)) % len(byRank) // unknown ones last
		byRank[rank] = append(byRank[rank], f)
	}
	for _, f := range slices.Concat(byRank...) {
		source, id := l.sourceOf(f)
		i, found := l.spool.Find(id)
		standsAlone := l.Role == Annotations && (isScan(f.name) || !hasRecords)
		switch {
		case id == "", !found && !standsAlone, found && l.spool.sources[int32(i)] != nil:
			l.notes.Add(filesIgnored, f.name)
		case f.size > l.Limits.MaxDocumentBytes:
			return l.report(reading.Place{File: f.name}.Wrap(l.Limits.DocumentError()))
		case found:
			l.spool.sources[int32(i)] = source
		default:
			l.notes.Add(sourcesAlone, f.name)
			alone := record.Record{ID: id, DocumentType: l.typeOfFolder(f.name), Given: record.ValuesLeftOut, Source: source, Origin: record.Origin{File: f.name}}
			if err := l.spool.Add(&alone); err != nil {
				return err
			}
		}
	}
	return nil
}
