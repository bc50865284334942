package value

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
	"unicode/utf8"
)

// Neighbourhood finds which of a field's Fuzzy values another can match, much faster than Match on each would.
type Neighbourhood struct {
	m *Matcher
	s *Scratch
	// numbers are in order of size, and texts of length.
	numbers, texts []neighbour
	pairs          []pairSet // of each text
	// outlines has those of all texts, and ends where each ends.
	outlines []byte
	ends     []int
	// backward says that outlines are reversed, which changes no distance.
	backward bool
	pieces   pieceIndex
	sought   soughtText
}

type neighbour struct {
	Value
	size  float64
	index int32
}

// pairSet has a bit for each class of neighbouring characters in a text. An edit removes at most two such pairs.
type pairSet [2]uint64

func pairsOf(text []byte) (set pairSet) {
	for last := rune(0); len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		bit := uint64(last<<10+r) * 0x9e3779b97f4a7c15 >> 57
		set[bit/64] |= 1 << (bit % 64)
		last, text = r, text[size:]
	}
	return set
}

func (a pairSet) without(b pairSet) int {
	return bits.OnesCount64(a[0]&^b[0]) + bits.OnesCount64(a[1]&^b[1])
}

// Neighbourhood indexes Fuzzy values. It is valid until s is Reset.
func (m *Matcher) Neighbourhood(s *Scratch, values []Value) *Neighbourhood {
	n := &Neighbourhood{m: m, s: s}
	for i, v := range values {
		if k := &s.kept[v.kept-1]; k.isNumber {
			n.numbers = append(n.numbers, neighbour{v, k.size, int32(i)})
		} else {
			n.texts = append(n.texts, neighbour{v, k.size, int32(i)})
		}
	}
	bySize := func(a, b neighbour) int { return cmp.Compare(a.size, b.size) }
	slices.SortFunc(n.numbers, bySize)
	slices.SortFunc(n.texts, bySize)
	n.ends = []int{0}
	for _, text := range n.texts {
		n.pairs = append(n.pairs, pairsOf(s.textOf(text.Value)))
		n.outlines = appendOutline(n.outlines, s.textOf(text.Value))
		n.ends = append(n.ends, len(n.outlines))
	}
	n.backward = n.startAlike()
	for i := 0; n.backward && i < len(n.texts); i++ {
		slices.Reverse(n.outline(i))
	}
	n.pieces.build(n)
	return n
}

// startAlike reports whether the texts are more alike at their start than at their end.
func (n *Neighbourhood) startAlike() bool {
	lead := 0
	for i := 1; i < len(n.texts); i++ {
		a := n.outline(i - 1)
		b := n.outline(i)
		for at := range min(len(a), len(b), stripRows/4) {
			if a[at] == b[at] {
				lead++
			}
			if a[len(a)-1-at] == b[len(b)-1-at] {
				lead--
			}
		}
	}
	return lead > 0
}

// appendOutline appends a byte for each character. Outlines are no more edits apart than their texts.
func appendOutline(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		dst = append(dst, byte(r+r>>8*31))
		text = text[size:]
	}
	return dst
}

func (n *Neighbourhood) outline(text int) []byte { return n.outlines[n.ends[text]:n.ends[text+1]] }

// Find appends the indexes of all values that can match v, as annotation or as prediction, and perhaps of a few more.
// It adds to the scratch's Work.
func (n *Neighbourhood) Find(found []int32, v Value) []int32 {
	k := &n.s.kept[v.kept-1]
	if k.isNumber {
		reach := n.m.tolerance.reach(k.size)
		from, to := 0, len(n.numbers)
		if !math.IsInf(reach, 0) {
			from, to = firstAbove(n.numbers, k.size-reach), firstAbove(n.numbers, k.size+reach)
		}
		for _, number := range n.numbers[from:to] {
			found = append(found, number.index)
		}
		n.s.Work += int64(to - from)
		return found
	}
	own := &n.sought
	own.set(v, n.s.textOf(v), n.backward)
	length := len(own.outline)
	editsTo := func(other int) int { return allowedEdits(n.m.similarity, max(length, other)) }
	first := firstAbove(n.texts, k.size*n.m.similarity-1)
	end := first + sort.Search(len(n.texts)-first, func(i int) bool {
		other := int(n.texts[first+i].size)
		return other-length > editsTo(other)+1
	})
	if first == end {
		return found
	}
	n.pieces.search(n.s, own.outline, first, end, editsTo(len(n.outline(end-1))))
	// An edit spoils at most one piece, so where more pieces must be whole than the search has left out, it saw the text.
	for _, text := range n.pieces.seen {
		other := len(n.outline(int(text)))
		edits := editsTo(other)
		if needed := n.pieces.unsure(int(text), other) - edits; needed > 0 && int(n.pieces.found[text]) >= needed {
			found = n.try(found, int(text), int(text)+1, edits)
		}
	}
	for from := first; from < end; {
		other := len(n.outline(from))
		to := from + firstAbove(n.texts[from:end], float64(other))
		if edits := editsTo(other); n.pieces.unsure(from, other) <= edits {
			found = n.try(found, from, to, edits)
		}
		from = to
	}
	return found
}

// try appends those of some texts that match the one that is sought.
func (n *Neighbourhood) try(found []int32, from, to, edits int) []int32 {
	own := &n.sought
	n.s.Work += int64(to - from)
	for i, theirs := range n.pairs[from:to] {
		if own.pairs.without(theirs) > 2*edits || theirs.without(own.pairs) > 2*edits || own.startsApart(n.s, n.outline(from+i), edits) {
			continue
		}
		if text := n.texts[from+i]; n.m.near(n.s, own.Value, text.Value) {
			found = append(found, text.index)
		}
	}
	return found
}

// soughtText is a text that is prepared for comparing with many.
type soughtText struct {
	Value
	pairs   pairSet
	outline []byte
	// rowsOf has for each byte a bit for each place in the first strip of the outline that holds it.
	rowsOf [256]uint64
}

func (t *soughtText) set(v Value, text []byte, backward bool) {
	*t = soughtText{Value: v, pairs: pairsOf(text), outline: appendOutline(t.outline[:0], text)}
	if backward {
		slices.Reverse(t.outline)
	}
	for i, c := range t.outline[:min(len(t.outline), stripRows)] {
		t.rowsOf[c] |= 1 << i
	}
}

// startsApart reports whether the start of another outline already takes more than so many edits. It follows the
// diagonal of their table that ends in the last cell, on which the distance never falls.
func (t *soughtText) startsApart(s *Scratch, other []byte, edits int) bool {
	gap := len(other) - len(t.outline)
	spare := edits - max(gap, -gap)
	rows := min(len(t.outline), stripRows)
	if spare < 0 || rows+min(gap, 0) <= spare {
		return spare < 0
	}
	rising, falling := ^uint64(0), uint64(0)
	for j, c := range other[:rows+gap] {
		equal := t.rowsOf[c] | falling
		same := ((equal&rising + rising) ^ rising) | equal // as the cell above and to the left
		up, down := (falling|^(same|rising))<<1|1, (rising&same)<<1
		rising, falling = down|^(same|up), up&same
		spare -= int(^same >> uint(j-gap) & 1) // nothing before the diagonal enters the table
		if spare < 0 {
			s.Work += int64(j)
			return true
		}
	}
	s.Work += int64(rows + gap)
	return false
}

func firstAbove(sorted []neighbour, size float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i].size > size })
}

// reach is more than the distance from a number to any that it matches, whichever of the two is the annotation.
func (t tolerance) reach(size float64) float64 {
	if t.percent >= 99 || math.IsInf(size, 0) {
		return math.Inf(1)
	}
	reach := t.around(size / (1 - t.percent/100))
	return reach + 100*roundingError(math.Abs(size)+reach)
}
