package value

import (
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// letterSet has a bit for each class of characters that a text holds, and another if it holds two of the class.
type letterSet [2]uint64

func lettersOf(text []byte) (set letterSet) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		bit := uint64(1) << ((r + r>>6*10) & 63)
		set[1] |= set[0] & bit
		set[0] |= bit
	}
	return set
}

// leastEdits is a lower bound of the edit distance: an edit removes at most one character that the other text lacks.
func (a letterSet) leastEdits(b letterSet) int {
	return max(bits.OnesCount64(a[0]&^b[0])+bits.OnesCount64(a[1]&^b[1]), bits.OnesCount64(b[0]&^a[0])+bits.OnesCount64(b[1]&^a[1]))
}

// letter is a character of a text: a byte where both texts are ASCII.
type letter interface{ byte | rune }

// editor is the memory of withinEdits.
type editor struct {
	runes [2][]rune
	steps []int8 // how the distance changes from column to column, along the last row done
	// rowsOf has for each letter a bit for each row of a strip that holds it. It is all 0 between strips.
	rowsOf []uint64
}

// withinEdits reports whether the Levenshtein distance of two texts, in characters, is at most limit.
func (s *Scratch) withinEdits(a, b []byte, limit int) bool {
	within, _ := s.compareTexts(a, b, limit, math.MaxInt64)
	return within
}

// compareTexts is withinEdits, but gives up if that would bring s.Work past mostWork.
func (s *Scratch) compareTexts(a, b []byte, limit int, mostWork int64) (within, decided bool) {
	a, b = withoutCommonEnds(a, b)
	s.Work += int64(len(a)+len(b)) / 2
	e := &s.editor
	if isASCII(a) && isASCII(b) {
		e.makeRoom(utf8.RuneSelf)
		return newComparison(s, a, b, mostWork).within(limit)
	}
	for i, text := range [2][]byte{a, b} {
		runes := e.runes[i][:0]
		highest := rune(0)
		for len(text) > 0 {
			r, size := utf8.DecodeRune(text)
			runes = append(runes, r)
			highest = max(highest, r)
			text = text[size:]
		}
		e.runes[i] = runes
		e.makeRoom(int(highest))
	}
	return newComparison(s, e.runes[0], e.runes[1], mostWork).within(limit)
}

func (e *editor) makeRoom(highest int) {
	if highest >= len(e.rowsOf) {
		e.rowsOf = make([]uint64, 1<<bits.Len(uint(highest)))
	}
}

func isASCII(text []byte) bool {
	var all byte
	for _, c := range text {
		all |= c
	}
	return all < utf8.RuneSelf
}

// withoutCommonEnds cuts between characters.
func withoutCommonEnds(a, b []byte) (_, _ []byte) {
	splits := func(text []byte, at int) bool { return at < len(text) && !utf8.RuneStart(text[at]) }
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	for same > 0 && (splits(a, same) || splits(b, same)) {
		same--
	}
	a = a[same:]
	b = b[same:]
	same = 0
	for same < min(len(a), len(b)) && a[len(a)-1-same] == b[len(b)-1-same] {
		same++
	}
	for same > 0 && splits(a, len(a)-same) {
		same--
	}
	return a[:len(a)-same], b[:len(b)-same]
}

// comparison is the table of distances between the beginnings of two texts. The short one gives the rows.
type comparison[L letter] struct {
	*Scratch
	short, long []L
	mostWork    int64
}

func newComparison[L letter](s *Scratch, a, b []L, mostWork int64) comparison[L] {
	if len(a) > len(b) {
		a, b = b, a
	}
	return comparison[L]{s, a, b, mostWork}
}

// wideBand is the number of edits from which bounds cost less than the table does. Tests lower it.
var wideBand = 4096

// within takes time that grows with the length, unless the texts are long and the bounds leave it open.
// Then it grows with the length times the smaller of distance and limit.
func (c comparison[L]) within(limit int) (within, decided bool) {
	gap := len(c.long) - len(c.short)
	if len(c.long) <= limit || gap > limit || len(c.short) == 0 {
		return gap <= limit, true
	}
	rows := 0 // about how many it takes to pass the limit; 0 until the bounds have been tried
	for band := min(gap+64, limit); ; band = min(4*band, limit) {
		if band >= wideBand && rows == 0 && stepsOf(limit, limit) > int64(len(c.short)) {
			within, rows = c.fitsRoughly(limit)
			if within || c.surelyExceeds(limit) {
				return within, true
			}
		}
		// A narrow band is worth its try even where the whole is out of reach.
		left := c.mostWork - c.Work
		if stepsOf(rows, limit) > left && stepsOf(len(c.short), band) > left/32 {
			return false, false
		}
		within = c.fits(band)
		if !within && c.Work > c.mostWork {
			return false, false
		}
		if within || band == limit {
			return within, true
		}
	}
}

// stepsOf is about what fits takes, whose band narrows to nothing over so many rows.
func stepsOf(rows, band int) int64 { return int64(rows) / stripRows * int64(band) / 2 }

const stripRows = 64

// fits is the bit-vector algorithm of Myers (1999) on strips of rows, each cut to the columns that a path of at most
// limit edits can reach.
func (c comparison[L]) fits(limit int) bool {
	gap := len(c.long) - len(c.short)
	b := c.newBand()
	last := gap + (limit-gap)/2 // the last column of the row above that is within reach
	for top := 0; top < len(c.short); top += stripRows {
		if top > 0 && c.stopped() {
			return false
		}
		bottom := min(top+stripRows, len(c.short))
		b.advance(top, bottom, min(len(c.long), last+bottom-top))
		if bottom == len(c.short) {
			break
		}
		// The rest of the way costs at least the difference of what is left of the two texts. That sum is least on
		// the diagonal that ends in the last cell.
		diagonal := bottom + gap
		steps := c.editor.steps
		for b.from < diagonal && b.corner+diagonal-b.from > limit {
			b.skipTo(b.from + 1)
		}
		if b.corner+diagonal-b.from > limit {
			return false
		}
		last = len(steps)
		for ; last > diagonal && b.end+last-diagonal > limit; last-- {
			b.end -= int(steps[last-1])
		}
		c.editor.steps = steps[:last]
	}
	return b.end <= limit
}

func (c comparison[L]) stopped() bool { return c.Work > c.mostWork || c.Stop != nil && c.Stop() }

// band is the part of a row of the table that is being followed: from a column to the end of editor.steps.
// Each distance in it is that of some path, so none is too low.
type band[L letter] struct {
	comparison[L]
	from int
	// corner and end are the distances in its first and last column.
	corner, end int
}

func (c comparison[L]) newBand() band[L] {
	c.editor.steps = slices.Grow(c.editor.steps[:0], len(c.long))
	return band[L]{comparison: c}
}

func (b *band[L]) skipTo(column int) {
	for ; b.from < column; b.from++ {
		b.corner += int(b.editor.steps[b.from])
	}
}

// advance moves the band from the row top to the row bottom, after widening it to a column.
func (b *band[L]) advance(top, bottom, to int) {
	e := &b.editor
	for len(e.steps) < to {
		e.steps = append(e.steps, 1)
		b.end++
	}
	strip := b.short[top:bottom]
	for i, r := range strip {
		e.rowsOf[r] |= 1 << i
	}
	b.corner += len(strip)
	b.end += advanceStrip(e.rowsOf, len(strip), b.long[b.from:len(e.steps)], e.steps[b.from:])
	b.Work += int64(len(e.steps) - b.from)
	for _, r := range strip {
		e.rowsOf[r] = 0
	}
}

// advanceStrip moves steps down by so many rows, and returns how much the distance in the last column grows.
func advanceStrip[L letter](rowsOf []uint64, rows int, columns []L, steps []int8) int {
	last := (rows - 1) & 63
	rising, falling := ^uint64(0), uint64(0)
	steps = steps[:len(columns)]
	for j, r := range columns {
		equal := rowsOf[r]
		fell, rose := uint64(uint8(steps[j])>>7), uint64(steps[j]+1)>>1
		vertical := equal | falling
		equal |= fell
		horizontal := ((equal&rising + rising) ^ rising) | equal
		up, down := falling|^(horizontal|rising), rising&horizontal
		steps[j] = int8(up>>last&1) - int8(down>>last&1)
		up, down = up<<1|rose, down<<1|fell
		rising, falling = down|^(vertical|up), up&vertical
	}
	return bits.OnesCount64(rising<<(63-last)) - bits.OnesCount64(falling<<(63-last))
}
