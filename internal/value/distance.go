package value

import (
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

// editor is the memory of withinEdits.
type editor struct {
	runes  [2][]rune
	steps  []int8 // how the distance changes from column to column, along the last row done
	ascii  [utf8.RuneSelf]uint64
	others map[rune]uint64
}

// withinEdits reports whether the Levenshtein distance of two texts, in characters, is at most limit.
// Its time grows with the length times the smaller of distance and limit, over 64.
func (s *Scratch) withinEdits(textA, textB []byte, limit int) bool {
	e := &s.editor
	for i, text := range [2][]byte{textA, textB} {
		runes := e.runes[i][:0]
		for len(text) > 0 {
			r, size := utf8.DecodeRune(text)
			runes, text = append(runes, r), text[size:]
		}
		e.runes[i] = runes
	}
	short, long := e.runes[0], e.runes[1]
	if len(short) > len(long) {
		short, long = long, short
	}
	for len(short) > 0 && short[0] == long[0] {
		short, long = short[1:], long[1:]
	}
	for len(short) > 0 && short[len(short)-1] == long[len(long)-1] {
		short, long = short[:len(short)-1], long[:len(long)-1]
	}
	gap := len(long) - len(short)
	if len(long) <= limit || gap > limit {
		return gap <= limit
	}
	for bound := gap + 64; ; bound *= 4 {
		if e.within(short, long, min(bound, limit), s.Stop) {
			return true
		}
		if bound >= limit {
			return false
		}
	}
}

// within is the bit-vector algorithm of Myers (1999) on strips of 64 rows, each cut to the columns that a path
// of at most limit edits can reach.
func (e *editor) within(short, long []rune, limit int, stop func() bool) bool {
	e.steps = slices.Grow(e.steps[:0], len(long))
	gap := len(long) - len(short)
	reach := (limit - gap) / 2
	from, corner := 0, 0 // corner is the distance at the strip's top left
	for top := 0; top < len(short); top += 64 {
		if top > 0 && stop != nil && stop() {
			return false
		}
		strip := short[top:min(top+64, len(short))]
		for ; from < top-reach; from++ {
			corner += int(e.steps[from])
		}
		to := min(len(long), top+len(strip)+gap+reach)
		for len(e.steps) < to {
			e.steps = append(e.steps, 1)
		}
		e.advance(strip, long[from:to], e.steps[from:to])
		corner += len(strip)
		// The rest of the way costs at least the difference of what is left of the two texts.
		diagonal := top + len(strip) + gap
		distance, least := corner, corner+max(diagonal-from, from-diagonal)
		for column := from + 1; column <= to; column++ {
			distance += int(e.steps[column-1])
			least = min(least, distance+max(diagonal-column, column-diagonal))
		}
		if least > limit {
			return false
		}
	}
	return true
}

// advance moves steps from the row above the strip to its last row.
func (e *editor) advance(strip, columns []rune, steps []int8) {
	for i, r := range strip {
		if r < utf8.RuneSelf {
			e.ascii[r] |= 1 << i
			continue
		}
		if e.others == nil {
			e.others = map[rune]uint64{}
		}
		e.others[r] |= 1 << i
	}
	last := (len(strip) - 1) & 63
	rising, falling := ^uint64(0), uint64(0)
	for j, r := range columns {
		var equal uint64
		if r < utf8.RuneSelf {
			equal = e.ascii[r]
		} else {
			equal = e.others[r]
		}
		fell, rose := uint64(uint8(steps[j])>>7), uint64(steps[j]+1)>>1
		vertical := equal | falling
		equal |= fell
		horizontal := ((equal&rising + rising) ^ rising) | equal
		up, down := falling|^(horizontal|rising), rising&horizontal
		steps[j] = int8(up>>last&1) - int8(down>>last&1)
		up, down = up<<1|rose, down<<1|fell
		rising, falling = down|^(vertical|up), up&vertical
	}
	for _, r := range strip {
		e.ascii[r&(utf8.RuneSelf-1)] = 0
	}
	clear(e.others)
}
