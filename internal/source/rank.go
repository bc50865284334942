package source

import (
	"cmp"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/pdf"
)

// place is where a span starts, in shares of a page. y runs on through the pages, and is the middle of the line.
type place struct {
	span
	y, lineHeight float64
	rect          pdf.Rect
}

// places returns those of some spans, from the top down.
func (l *layout) places(spans []span) []place {
	const linesPerPage, runesPerLine = 60, 100
	places := make([]place, len(spans))
	for i, s := range spans {
		part := l.part(s.start)
		if l.rects == nil {
			start := l.starts[part]
			places[i] = place{s, float64(part) / linesPerPage, 1.0 / linesPerPage, pdf.Rect{Left: float32(s.start-start) / runesPerLine, Right: float32(s.end-start) / runesPerLine}}
			continue
		}
		r := l.directions[part].level(l.lines(s)[0])
		places[i] = place{s, 2*float64(part) + float64(r.Top+r.Bottom)/2, max(1.5*float64(r.Bottom-r.Top), 0.004), r}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.y, b.y) })
	return places
}

// linesTo counts the lines down to another place.
func (p place) linesTo(other place) float64 { return math.Round((other.y - p.y) / p.lineHeight) }

// clue is something that the right occurrence of a value stands near.
type clue struct {
	places    []place
	weight    float64
	closeness func(value, clue place) float64
}

// sameRow is the closeness of a cell to another of its row, which may take several lines.
func sameRow(value, other place) float64 {
	const tallestRow = 5
	lines := math.Abs(value.linesTo(other))
	switch {
	case lines < tallestRow:
		return 1 / (1 + 2*lines)
	case other.y < value.y && math.Floor(other.y) == math.Floor(value.y):
		return 0.05 // what many rows share is often printed once, above them
	}
	return 0
}

// labelled is the closeness of a value to a label, which stands before or above it.
func labelled(value, label place) float64 {
	lines := label.linesTo(value)
	across := float64(gap(value.rect, label.rect))
	switch {
	case lines == 0 && label.rect.Left <= value.rect.Left:
		return 1 / (1 + across)
	case lines > 0:
		return 1 / (1 + lines/2 + 20*across)
	}
	return 1 / (3 - 2*lines + 20*across)
}

func (c clue) score(p place) (best float64) {
	const nearest = 8
	i, _ := slices.BinarySearchFunc(c.places, p.y, func(other place, y float64) int { return cmp.Compare(other.y, y) })
	for _, other := range c.places[max(0, i-nearest):min(len(c.places), i+nearest)] {
		if other.end <= p.start || other.start >= p.end {
			best = max(best, c.closeness(p, other))
		}
	}
	return c.weight * best
}

// rank orders spans by how near they are to clues. Of those that tie for the best, the one at position nth comes first.
func (l *layout) rank(spans []span, clues []clue, nth int) []span {
	scores := make(map[span]float64, len(spans))
	for _, p := range l.places(spans) {
		for _, c := range clues {
			scores[p.span] += c.score(p)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(scores[b], scores[a]) })
	if nth < len(spans) && scores[spans[nth]] == scores[spans[0]] {
		return slices.Concat(spans[nth:nth+1], spans[:nth], spans[nth+1:])
	}
	return spans
}

// distinct sorts spans, and of two that overlap keeps the shorter.
func distinct(spans []span) (kept []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	for _, s := range spans {
		switch last := len(kept) - 1; {
		case last < 0 || kept[last].end <= s.start:
			kept = append(kept, s)
		case s.length() < kept[last].length():
			kept[last] = s
		}
	}
	return kept
}
