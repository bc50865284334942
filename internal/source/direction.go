package source

import (
	"cmp"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/pdf"
)

// direction is the way in which lines run on a page as it is shown.
type direction int

const (
	across direction = iota
	down
	up
)

func directionOf(glyphs []pdf.Glyph, page Page) direction {
	var steps [3]int
	for i := 1; i < len(glyphs); i++ {
		a := glyphs[i-1].Rect
		b := glyphs[i].Rect
		dx := float64(b.Left+b.Right-a.Left-a.Right) * page.Width
		dy := float64(b.Top+b.Bottom-a.Top-a.Bottom) * page.Height
		switch {
		case a == b || a == pdf.Rect{} || b == pdf.Rect{}:
		case math.Abs(dx) >= math.Abs(dy):
			steps[across]++
		case dy > 0:
			steps[down]++
		default:
			steps[up]++
		}
	}
	return direction(slices.Index(steps[:], slices.Max(steps[:])))
}

// level turns a rectangle so that lines run across.
func (d direction) level(r pdf.Rect) pdf.Rect {
	switch d {
	case down:
		return pdf.Rect{Left: r.Top, Top: 1 - r.Right, Right: r.Bottom, Bottom: 1 - r.Left}
	case up:
		return pdf.Rect{Left: 1 - r.Bottom, Top: r.Left, Right: 1 - r.Top, Bottom: r.Right}
	}
	return r
}

// topDown sorts lines, which PDFium may list from the last to the first if they run down.
func (d direction) topDown(glyphs []pdf.Glyph) []pdf.Glyph {
	var lines [][]pdf.Glyph
	for i, g := range glyphs {
		if i == 0 || glyphs[i-1].Rune == '\n' {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], g)
	}
	lines[len(lines)-1] = append(lines[len(lines)-1], pdf.Glyph{Rune: '\n'})
	slices.SortStableFunc(lines, func(a, b []pdf.Glyph) int { return cmp.Compare(d.level(a[0].Rect).Top, d.level(b[0].Rect).Top) })
	return slices.Concat(lines...)
}

func (d direction) sameLine(a, b pdf.Rect) bool {
	a = d.level(a)
	b = d.level(b)
	return b.Top <= a.Bottom && a.Top <= b.Bottom
}
