package input

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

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

// sourceOf returns a file as a source, and the id of its document, or "" if it can be the source of none.
func (l *loader) sourceOf(f file) (*record.Source, string) {
	source := &record.Source{Name: path.Base(f.name), Open: f.open}
	id, name, filed := filedSource(f.name)
	if _, found := l.spool.Find(id); filed && found {
		source.Name = name
	} else if mediaRank(f.name) < 0 || !utf8.ValidString(f.name) {
		return nil, ""
	} else {
		// The id may be the whole name, as with inv-1.pdf beside inv-1.pdf.json.
		id = l.nameOf(f.name).id
		if _, found := l.spool.Find(NormalizeID(source.Name)); found {
			id = NormalizeID(source.Name)
		}
	}
	source.MediaType = MediaType(source.Name)
	return source, id
}

// attachSources gives each document its source file. Among annotations, a scan on its own is a document to annotate.
func (l *loader) attachSources() error {
	annotated := l.spool.Len()
	byRank := make([][]file, len(mediaTypes)+1)
	for _, f := range l.sources {
		rank := (mediaRank(f.name) + len(byRank)) % len(byRank) // unknown ones last
		byRank[rank] = append(byRank[rank], f)
	}
	for _, f := range slices.Concat(byRank...) {
		source, id := l.sourceOf(f)
		i, found := l.spool.Find(id)
		isScan := mediaRank(f.name) <= mediaRank(".bmp")
		switch {
		case id == "", !found && (l.Role == Predictions || !isScan && annotated > 0), found && l.spool.sources[int32(i)] != nil:
			l.notes.add(filesIgnored, f.name)
		case f.size > l.Limits.MaxDocumentBytes:
			return l.report(place{file: f.name}.wrap(l.Limits.documentError()))
		case found:
			l.spool.sources[int32(i)] = source
		default:
			l.notes.add(sourcesAlone, f.name)
			if err := l.spool.Add(&record.Record{ID: id, Annotation: record.None, Source: source, Origin: record.Origin{File: f.name}}); err != nil {
				return err
			}
		}
	}
	return nil
}
