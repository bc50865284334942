package object

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/source"
)

// Source is a document's source file.
type Source struct {
	*model.File
	document *Document
}

// Source returns its source file, or nil.
func (d *Document) Source() *Source {
	if d.File == nil {
		return nil
	}
	return &Source{d.File, d}
}

// sourceFile is nil if it has none.
func (d *Document) sourceFile(ctx context.Context) *record.Source {
	return d.node.reader().Source(ctx, d.node.Node.ID, d.Document)
}

func (s *Source) query() string {
	return url.Values{"node": {s.document.node.Name}, "document": {s.document.ID}}.Encode()
}

// URL returns the path from which it can be fetched.
func (s *Source) URL() string { return "/sources?" + s.query() }

// SourcePage is a page of a PDF or an image.
type SourcePage struct {
	source.Page
	Number   int
	ImageURL string
}

// Pages lists those of a PDF or an image.
func (s *Source) Pages(ctx context.Context) ([]*SourcePage, error) {
	sizes, err := source.Pages(ctx, s.document.sourceFile(ctx))
	pages := make([]*SourcePage, len(sizes))
	for i, size := range sizes {
		pages[i] = &SourcePage{size, i + 1, fmt.Sprintf("/sources/page?%s&page=%d", s.query(), i+1)}
	}
	return pages, err
}

// Text returns the content of a text file, or nil.
func (s *Source) Text(ctx context.Context) (*string, error) {
	return source.Text(ctx, s.document.sourceFile(ctx))
}

// Locate finds a value, or else that of one of its cells, in its text.
func (d *Document) Locate(ctx context.Context, path string, rows []int, value json.RawMessage) (*source.Location, error) {
	ix := d.node.Node.Definition.Index
	field, err := evaluation.FieldOf(ix, d.Document, path)
	if err != nil {
		return nil, err
	}
	cell := source.Cell{Index: d.PartOf(ix), Annotation: d.Document.Values, Field: field, Rows: rows}
	if value != nil {
		cell.Value, err = record.FromJSON(value)
		if err != nil {
			return nil, fault.Wrap(err, fault.BadInput, "the value is not valid JSON")
		}
	}
	return source.Locate(ctx, d.sourceFile(ctx), d.Text, cell)
}
