package object

import (
	"context"
	"fmt"
	"net/url"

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
