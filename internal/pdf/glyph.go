package pdf

import (
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// maxGlyphs bounds the memory that a page takes outside the sandbox.
const maxGlyphs = 200_000

// Rect is a part of a page as Image draws it, in shares from 0 to 1.
type Rect struct{ Left, Top, Right, Bottom float32 }

// Glyph is a character and its place. White space has none.
type Glyph struct {
	Rect
	Rune rune
}

// Glyphs returns the characters that a page shows, and then the values of its form, each with its field's rectangle.
func (d *Document) Glyphs(page int) ([]Glyph, error) {
	count, err := d.countCharacters(page)
	if err != nil {
		return nil, d.explainPage(err, page)
	}
	if count > maxGlyphs {
		return nil, fault.New(fault.LimitExceeded, "page %d of the PDF has more than %s characters", page, humanize.Comma(maxGlyphs))
	}
	glyphs, err := d.glyphs(page)
	if err != nil {
		return nil, d.explainPage(err, page)
	}
	return glyphs, nil
}

func (d *Document) countCharacters(page int) (int, error) {
	text, err := d.sandbox.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: d.page(page)})
	if err != nil {
		return 0, err
	}
	count, err := d.sandbox.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text.TextPage})
	if err != nil {
		return 0, err
	}
	_, err = d.sandbox.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage})
	return count.Count, err
}

func (d *Document) glyphs(page int) ([]Glyph, error) {
	text, err := d.sandbox.GetPageTextStructured(&requests.GetPageTextStructured{Page: d.page(page), Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return nil, err
	}
	shown, err := d.frame(page)
	if err != nil {
		return nil, err
	}
	glyphs := make([]Glyph, 0, len(text.Chars))
	add := func(r rune, at responses.CharPosition) {
		if unicode.IsSpace(r) {
			glyphs = append(glyphs, Glyph{Rune: r})
		} else if rect, visible := shown.place(at); visible {
			glyphs = append(glyphs, Glyph{rect, r})
		}
	}
	for _, char := range text.Chars {
		r, _ := utf8.DecodeRuneInString(char.Text)
		add(r, char.PointPosition)
	}
	fields, err := d.filledFields(page)
	for _, field := range fields {
		for _, r := range "\n" + field.value {
			if len(glyphs) < maxGlyphs {
				add(r, field.at)
			}
		}
	}
	return glyphs, err
}

type point struct{ x, y float64 }

// frame has the top left, top right and bottom left corners of a page as it is shown, in the page's own coordinates.
type frame [3]point

func (d *Document) frame(page int) (f frame, err error) {
	for i, corner := range [][2]int{{0, 0}, {1, 0}, {0, 1}} {
		at, err := d.sandbox.FPDF_DeviceToPage(&requests.FPDF_DeviceToPage{Page: d.page(page), SizeX: 1, SizeY: 1, DeviceX: corner[0], DeviceY: corner[1]})
		if err != nil {
			return f, err
		}
		f[i] = point{at.PageX, at.PageY}
	}
	return f, nil
}

// share returns how far a point lies along the edge from the top left to another corner.
func (f frame) share(p, corner point) float32 {
	edge := point{corner.x - f[0].x, corner.y - f[0].y}
	return float32(((p.x-f[0].x)*edge.x + (p.y-f[0].y)*edge.y) / (edge.x*edge.x + edge.y*edge.y))
}

func (f frame) place(at responses.CharPosition) (_ Rect, visible bool) {
	a := point{at.Left, at.Top}
	b := point{at.Right, at.Bottom}
	r := Rect{f.share(a, f[1]), f.share(a, f[2]), f.share(b, f[1]), f.share(b, f[2])}
	r = Rect{max(0, min(r.Left, r.Right)), max(0, min(r.Top, r.Bottom)), min(1, max(r.Left, r.Right)), min(1, max(r.Top, r.Bottom))}
	return r, r.Left <= r.Right && r.Top <= r.Bottom
}
