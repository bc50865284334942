package extractor

import (
	"context"
	"encoding/base64"
	"image"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/pdf"
	"github.com/fieldscore/fieldscore/internal/source"
)

const (
	pdfType  = "application/pdf"
	tiffType = "image/tiff"
)

var (
	imageTypes      = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}
	imageExtensions = []string{".png", ".jpg", ".jpeg", ".webp", ".gif"}
)

// The limits on a document that is sent as images. They are about the most that providers take.
const (
	imageSide      = 2000
	maxImages      = 100
	maxImagesBytes = 48 << 20
)

// userContent is the document as a message: a plain string where it is all text, which every server takes.
func userContent(ctx context.Context, form PDFForm, doc Document, file *sourceFile) (any, error) {
	text := doc.Text
	var parts []object
	var err error
	switch {
	case file == nil:
		if text == "" && isImageLink(doc.URI) {
			parts = []object{imagePart(doc.URI)}
		}
	case slices.Contains(imageTypes, file.MediaType):
		parts = []object{imagePart(dataURL(file.MediaType, file.Data))}
	case form == PDFText && text != "":
		// The document's own text stands in for its scan.
	case file.MediaType == tiffType:
		parts, err = tiffImages(ctx, file.Data)
	case form == PDFText:
		text, err = pdfText(ctx, file.Data)
	case form == PDFImages:
		parts, err = pdfImages(ctx, file.Data)
	case form == PDFFile:
		parts = []object{{"type": "file", "file": object{"filename": "document.pdf", "file_data": dataURL(pdfType, file.Data)}}}
	case text != "":
		// The text stands in for a file that cannot be attached.
	case strings.HasPrefix(file.MediaType, "image/") || !utf8.Valid(file.Data):
		err = fault.New(fault.BadInput, "a chat endpoint takes PDF, TIFF, PNG, JPEG, WebP, GIF or UTF-8 text, and the source file %q (%s) is none of them",
			file.Name, file.MediaType)
	default:
		text = string(file.Data)
	}
	switch {
	case err != nil:
		return nil, err
	case parts != nil && text != "":
		return append(parts, object{"type": "text", "text": text}), nil
	case parts != nil:
		return parts, nil
	case text != "":
		return text, nil
	case doc.URI != "":
		return nil, fault.New(fault.BadInput, "the document has only a uri, and a chat endpoint follows links to images only; attach its source file or give its text")
	}
	return nil, fault.New(fault.BadInput, "the document has no text and no source file to extract from")
}

func pdfText(ctx context.Context, data []byte) (string, error) {
	const maxTextBytes = 16 << 20
	doc, err := pdf.Open(ctx, data)
	if err != nil {
		return "", err
	}
	defer doc.Close()
	var all strings.Builder
	for page := 1; page <= doc.Pages; page++ {
		text, err := doc.Text(page)
		if err != nil {
			return "", err
		}
		all.WriteString(text + "\n\n")
		if all.Len() > maxTextBytes {
			return "", fault.New(fault.LimitExceeded, "the PDF has more than %s of text", humanize.IBytes(maxTextBytes))
		}
	}
	text := strings.TrimSpace(all.String())
	if text == "" {
		return "", fault.New(fault.BadInput, "PDFs go to this endpoint as text, and this one has none; give the document's text, or use a model that reads images")
	}
	return text, nil
}

func pdfImages(ctx context.Context, data []byte) ([]object, error) {
	doc, err := pdf.Open(ctx, data)
	if err != nil {
		return nil, err
	}
	defer doc.Close()
	return pageImages(ctx, doc.Pages, doc.Image)
}

func tiffImages(ctx context.Context, data []byte) (parts []object, err error) {
	err = source.WithTIFF(ctx, data, func(pages int, draw func(page, side int) (image.Image, error)) error {
		parts, err = pageImages(ctx, pages, draw)
		return err
	})
	return parts, err
}

// pageImages makes a part of each page. Pages count from 1.
func pageImages(ctx context.Context, pages int, draw func(page, side int) (image.Image, error)) (parts []object, err error) {
	if pages > maxImages {
		return nil, fault.New(fault.LimitExceeded, "the file has more than %d pages, which is the most that are sent as images", maxImages)
	}
	size := 0
	for page := 1; page <= pages; page++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		drawn, err := draw(page, imageSide)
		if err != nil {
			return nil, err
		}
		encoded, err := source.JPEG(drawn)
		if err != nil {
			return nil, err
		}
		size += len(encoded.Data)
		if size > maxImagesBytes {
			return nil, fault.New(fault.LimitExceeded, "the images of the file's pages are larger than %s", humanize.IBytes(maxImagesBytes))
		}
		parts = append(parts, imagePart(dataURL(encoded.MediaType, encoded.Data)))
	}
	return parts, nil
}

func imagePart(link string) object {
	return object{"type": "image_url", "image_url": object{"url": link}}
}

func isImageLink(uri string) bool {
	link, err := url.Parse(uri)
	return err == nil && (link.Scheme == "https" || link.Scheme == "http") &&
		slices.Contains(imageExtensions, strings.ToLower(path.Ext(link.Path)))
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}
