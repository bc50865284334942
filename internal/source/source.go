// Package source shows a document's source file: its pages and their images, its text, and where a value stands in it.
// What it works out is cached under the file's SHA-256, so callers first check that the file may be seen.
package source

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

const (
	// DefaultSide and MaxSide are in pixels, for the longer side of a page's image.
	DefaultSide = 1600
	MaxSide     = 5000

	maxPages = 10_000
	pdfType  = "application/pdf"
)

// Page is the size of one: in points for a PDF, and in pixels for an image.
type Page struct{ Width, Height float64 }

// Image is that of a page. It has no Data if it is the source file itself.
type Image struct {
	MediaType string
	Data      []byte
}

// outline is what a file tells before any page is drawn.
type outline struct {
	pages []Page
	// shownAs is the true media type of a file that browsers show, and empty for any other.
	shownAs string
}

func hasPages(file *record.Source) bool {
	return file.MediaType == pdfType || strings.HasPrefix(file.MediaType, "image/")
}

// Pages returns those of a PDF or an image, and none for any other file.
func Pages(ctx context.Context, file *record.Source) ([]Page, error) {
	o, err := outlineOf(ctx, file)
	return o.pages, err
}

func outlineOf(ctx context.Context, file *record.Source) (outline, error) {
	if !hasPages(file) {
		return outline{}, nil
	}
	return cached(ctx, keyOf(file)+" outline", func() (o outline, size int, err error) {
		err = withOpen(ctx, file, func(doc document) error {
			if p, ok := doc.(*picture); ok {
				o.shownAs = p.mediaType
			}
			o.pages = make([]Page, doc.Pages())
			for i := range o.pages {
				width, height, err := doc.Size(i + 1)
				if err != nil {
					return err
				}
				o.pages[i] = Page{width, height}
			}
			return nil
		})
		return o, 16 * len(o.pages), err
	})
}

// PageImage returns a page, from 1, with at most so many pixels on its longer side, or the file itself if browsers show it.
func PageImage(ctx context.Context, file *record.Source, page, side int) (Image, error) {
	if side < 1 || side > MaxSide {
		return Image{}, fault.New(fault.BadInput, "the longer side of an image must be from 1 to %d pixels", MaxSide)
	}
	o, err := outlineOf(ctx, file)
	if err != nil {
		return Image{}, err
	}
	if page < 1 || page > len(o.pages) {
		return Image{}, fault.New(fault.NotFound, "the source file %.200q has no page %d", file.Name, page)
	}
	if o.shownAs != "" {
		return Image{MediaType: o.shownAs}, nil
	}
	return cached(ctx, fmt.Sprint(keyOf(file), " image ", page, side), func() (shown Image, size int, err error) {
		err = withOpen(ctx, file, func(doc document) error {
			drawn, err := doc.(drawable).Image(page, side)
			if err == nil {
				shown, err = JPEG(drawn)
			}
			return err
		})
		return shown, cap(shown.Data), err
	})
}

// JPEG encodes a page.
func JPEG(page image.Image) (Image, error) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, page, &jpeg.Options{Quality: 85})
	return Image{"image/jpeg", encoded.Bytes()}, err
}

func read(file *record.Source, limit int64) ([]byte, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, limit))
}
