package source

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/pdf"
	"github.com/fieldscore/fieldscore/internal/record"
)

const (
	maxSearchedPages = 500
	maxSearchedRunes = 2_000_000
	glyphBytes       = 20
)

// layout is a document's characters with their places. A tab stands between the cells of a line.
type layout struct {
	// key is that of its content in the cache.
	key   string
	runes []rune
	// rects has the place of each rune of a PDF, and is nil for a text.
	rects []pdf.Rect
	// starts has the first rune of each page of a PDF, or of each line of a text.
	starts []int
	// directions has that of each page's lines.
	directions []direction
	// whole is false if some of the document has no text here.
	whole  bool
	folded folded
}

// span is some runes of a layout.
type span struct{ start, end int }

func (s span) length() int { return s.end - s.start }

func (l *layout) size() int {
	return 4*cap(l.runes) + 16*cap(l.rects) + 8*cap(l.starts) + len(l.folded.text) + 4*cap(l.folded.origins)
}

// at returns a rune, or a line break beyond the ends.
func (l *layout) at(i int) rune {
	if i < 0 || i >= len(l.runes) {
		return '\n'
	}
	return l.runes[i]
}

func textLayout(ctx context.Context, key string, content excerpt, mediaType string) (*layout, error) {
	return cached(ctx, key+" layout", func() (*layout, int, error) {
		l := &layout{key: key, runes: []rune(content.text), starts: []int{0}, whole: content.whole}
		firstLine, _, _ := strings.Cut(content.text, "\n")
		hasCommas := strings.HasPrefix(mediaType, "text/csv") && strings.Count(firstLine, ",") > strings.Count(firstLine, ";")
		quoted := false
		for i, r := range l.runes {
			switch {
			case r == '\n':
				l.starts = append(l.starts, i+1)
			case r == '"':
				quoted = !quoted
			case r == ',' && hasCommas && !quoted:
				l.runes[i] = '\t'
			}
		}
		l.folded = fold(l.runes)
		return l, l.size(), nil
	})
}

func pdfLayout(ctx context.Context, file *record.Source) (*layout, error) {
	pages, err := Pages(ctx, file)
	if err != nil {
		return nil, err
	}
	return cached(ctx, keyOf(file)+" layout", func() (*layout, int, error) {
		l := &layout{key: keyOf(file), whole: len(pages) <= maxSearchedPages}
		blank := 0
		for i, page := range pages[:min(len(pages), maxSearchedPages)] {
			glyphs, err := pageGlyphs(ctx, file, i+1)
			if fault.Is(err, fault.BadInput) {
				l.whole = false
			} else if err != nil {
				return nil, 0, err
			}
			if len(l.runes)+len(glyphs) >= maxSearchedRunes {
				l.whole = false
				break
			}
			if len(glyphs) == 0 {
				blank++
			}
			l.addPage(glyphs, page)
		}
		l.whole = l.whole && 2*blank <= len(pages)
		l.folded = fold(l.runes)
		return l, l.size(), nil
	})
}

// pageGlyphs takes a turn for each page, so that images are drawn in between, and a request that gives up loses little.
func pageGlyphs(ctx context.Context, file *record.Source, page int) ([]pdf.Glyph, error) {
	return cached(ctx, fmt.Sprint(keyOf(file), " glyphs ", page), func() (glyphs []pdf.Glyph, size int, err error) {
		err = withOpen(ctx, file, func(doc document) error {
			glyphs, err = doc.(pdfFile).Glyphs(page)
			return err
		})
		return glyphs, glyphBytes * cap(glyphs), err
	})
}

func (l *layout) addPage(glyphs []pdf.Glyph, page Page) {
	d := directionOf(glyphs, page)
	aspect := float32(page.Width / page.Height)
	if d != across {
		aspect = 1 / aspect
	}
	if d == down {
		glyphs = d.topDown(glyphs)
	}
	l.starts = append(l.starts, len(l.runes))
	l.directions = append(l.directions, d)
	for i, g := range glyphs {
		// PDFium puts one space between two cells, as between two words.
		if g.Rune == ' ' && i > 0 && i+1 < len(glyphs) {
			a := d.level(glyphs[i-1].Rect)
			b := d.level(glyphs[i+1].Rect)
			if gap(a, b)*aspect > max(a.Bottom-a.Top, b.Bottom-b.Top) {
				g.Rune = '\t'
			}
		}
		l.runes = append(l.runes, g.Rune)
		l.rects = append(l.rects, g.Rect)
	}
	l.runes = append(l.runes, '\n')
	l.rects = append(l.rects, pdf.Rect{})
}

// gap is the distance across from one rectangle to another, or 0 if one is above the other.
func gap(a, b pdf.Rect) float32 { return max(0, a.Left-b.Right, b.Left-a.Right) }

// part returns the index of a rune's page, or in a text of its line.
func (l *layout) part(i int) int {
	after, _ := slices.BinarySearch(l.starts, i+1)
	return after - 1
}

// lines returns a rectangle for each line of a span on its first page.
func (l *layout) lines(s span) (lines []pdf.Rect) {
	page := l.part(s.start)
	if page+1 < len(l.starts) {
		s.end = min(s.end, l.starts[page+1])
	}
	for i := s.start; i < s.end; i++ {
		r := l.rects[i]
		last := len(lines) - 1
		switch {
		case unicode.IsSpace(l.runes[i]):
		case last < 0 || (unicode.IsSpace(l.runes[i-1]) || l.runes[i-1] == lineEndHyphen) && !l.directions[page].sameLine(lines[last], r):
			lines = append(lines, r)
		default:
			line := lines[last]
			lines[last] = pdf.Rect{Left: min(line.Left, r.Left), Top: min(line.Top, r.Top), Right: max(line.Right, r.Right), Bottom: max(line.Bottom, r.Bottom)}
		}
	}
	return lines
}

// marks turns spans into what a client can draw.
func (l *layout) marks(spans []span) []Mark {
	marks := make([]Mark, len(spans))
	var wide []int // the runes that take two UTF-16 units
	for i := 0; l.rects == nil && i < len(l.runes); i++ {
		if utf16.RuneLen(l.runes[i]) == 2 {
			wide = append(wide, i)
		}
	}
	offset := func(i int) *int {
		before, _ := slices.BinarySearch(wide, i)
		return new(i + before)
	}
	for i, s := range spans {
		if l.rects == nil {
			marks[i] = Mark{Start: offset(s.start), End: offset(s.end)}
			continue
		}
		marks[i].Page = new(l.part(s.start) + 1)
		for _, r := range l.lines(s) {
			marks[i].Boxes = append(marks[i].Boxes, Box{float64(r.Left), float64(r.Top), float64(r.Right - r.Left), float64(r.Bottom - r.Top)})
		}
	}
	return marks
}
