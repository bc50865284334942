// Package pdf reads the text and the page images of PDFs. PDFium does the work, in a WebAssembly sandbox that has
// no files, no network, and bounded memory and time.
package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const (
	maxBytes = 128 << 20
	// longestOpen is how long a document may stay open.
	longestOpen = 2 * time.Minute
	// maxSide is the most pixels that an image's side can have.
	maxSide = 5000
)

var errTooSlow = fault.New(fault.LimitExceeded, "the PDF takes more than %.0f minutes to read", longestOpen.Minutes())

// Document is an open PDF, for one goroutine. Its pages count from 1.
type Document struct {
	Pages int

	ctx     context.Context
	sandbox pdfium.Pdfium
	handle  references.FPDF_DOCUMENT
	close   func()
}

// Open waits for a free sandbox and opens a PDF in it, until ctx ends or Close is called. What is wrong with the PDF
// is a fault.BadInput or a fault.LimitExceeded, here and in the methods.
func Open(ctx context.Context, data []byte) (*Document, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	sandbox, err := Reserve(ctx)
	if err != nil {
		return nil, err
	}
	return sandbox.Open(ctx, data)
}

func checkSize(data []byte) error {
	if len(data) == 0 {
		return fault.New(fault.BadInput, "the PDF is empty")
	}
	if len(data) > maxBytes {
		return fault.New(fault.LimitExceeded, "the PDF has %s, and the limit is %s", humanize.IBytes(uint64(len(data))), humanize.IBytes(maxBytes))
	}
	return nil
}

// Sandbox is a free one. Its Open must be called.
type Sandbox struct{ instance pdfium.Pdfium }

// Reserve waits for a free sandbox, for a document that is to outlive the context of the wait.
func Reserve(ctx context.Context) (Sandbox, error) {
	pool, err := sandboxes()
	if err != nil {
		return Sandbox{}, err
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Sandbox{}, cmp.Or(context.Cause(ctx), err)
	}
	return Sandbox{instance}, nil
}

// Open opens a PDF until ctx ends or Close is called.
func (s Sandbox) Open(ctx context.Context, data []byte) (*Document, error) {
	sandbox := s.instance
	ctx, cancel := context.WithTimeoutCause(ctx, longestOpen, errTooSlow)
	kill := sync.OnceFunc(func() { _ = sandbox.Kill() }) // nothing in it is kept
	context.AfterFunc(ctx, kill)
	d := &Document{ctx: ctx, sandbox: sandbox, close: func() { kill(); cancel() }}
	if err := d.load(data); err != nil {
		defer d.Close()
		return nil, d.explain(err, "the PDF")
	}
	return d, nil
}

func (d *Document) load(data []byte) error {
	if len(data) == 0 {
		return pdfiumerrors.ErrFormat
	}
	opened, err := d.sandbox.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return err
	}
	d.handle = opened.Document
	count, err := d.sandbox.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.handle})
	if err != nil {
		return err
	}
	d.Pages = count.PageCount
	if d.Pages == 0 {
		return pdfiumerrors.ErrFormat
	}
	return nil
}

// Close frees the sandbox.
func (d *Document) Close() { d.close() }

// explain says why a part of the document could not be read. PDFium's own errors are numbers and stack traces.
func (d *Document) explain(err error, part string) error {
	switch {
	case d.ctx.Err() != nil:
		return context.Cause(d.ctx)
	case errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity):
		return fault.Wrap(err, fault.BadInput, "the PDF is encrypted; save a copy that opens without a password")
	case errors.Is(err, pdfiumerrors.ErrFormat):
		return fault.Wrap(err, fault.BadInput, "the file is damaged, or is not a PDF")
	}
	return fault.Wrap(err, fault.BadInput, "%s is damaged, or needs more than %s of memory", part, humanize.IBytes(maxMemory))
}

func (d *Document) page(number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: d.handle, Index: number - 1}}
}

func (d *Document) explainPage(err error, number int) error {
	if number < 1 || number > d.Pages {
		return fault.New(fault.NotFound, "the PDF has no page %d", number)
	}
	return d.explain(err, fmt.Sprintf("page %d of the PDF", number))
}

// Size returns that of a page as it is shown, in points.
func (d *Document) Size(page int) (width, height float64, err error) {
	size, err := d.sandbox.FPDF_GetPageSizeByIndex(&requests.FPDF_GetPageSizeByIndex{Document: d.handle, Index: page - 1})
	if err != nil {
		return 0, 0, d.explainPage(err, page)
	}
	return size.Width, size.Height, nil
}

// Text returns a page's text, and then a line for each field of its form that is filled in. That of a scan is empty.
func (d *Document) Text(page int) (string, error) {
	text, err := d.sandbox.GetPageText(&requests.GetPageText{Page: d.page(page)})
	if err != nil {
		return "", d.explainPage(err, page)
	}
	fields, err := d.filledFields(page)
	if err != nil {
		return "", d.explainPage(err, page)
	}
	lines := []string{text.Text}
	for _, field := range fields {
		lines = append(lines, field.name+": "+field.value)
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(lines, "\n"), "\r\n", "\n")), nil
}

// Image draws a page on white, with so many pixels on its longer side.
func (d *Document) Image(page, side int) (image.Image, error) {
	side = min(side, maxSide)
	drawn, err := d.sandbox.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: d.page(page), Width: side, Height: side, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true,
	})
	if err != nil {
		return nil, d.explainPage(err, page)
	}
	defer drawn.Cleanup()
	// The pixels are in the sandbox's memory. They may be transparent, and are not premultiplied as their type says.
	pixels := (*image.NRGBA)(drawn.Result.RenderedImage.(*image.RGBA))
	paper := image.NewRGBA(pixels.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, pixels, pixels.Bounds().Min, draw.Over)
	return paper, nil
}
