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
	for _, text := range n.texts {
		n.pairs = append(n.pairs, pairsOf(s.textOf(text.Value)))
	}
	return n
}

// Find appends the indexes of all values that can match v, as annotation or as prediction, and perhaps of a few more.
// It also returns its work, in steps of a few instructions.
func (n *Neighbourhood) Find(found []int32, v Value) (_ []int32, work int) {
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
		return found, to - from
	}
	own := pairsOf(n.s.textOf(v))
	for from := firstAbove(n.texts, k.size*n.m.similarity-1); from < len(n.texts); {
		length := n.texts[from].size
		edits := allowedEdits(n.m.similarity, int(max(k.size, length)))
		if length-k.size > float64(edits+1) {
			break
		}
		to := firstAbove(n.texts, length)
		work += to - from
		for i, theirs := range n.pairs[from:to] {
			if own.without(theirs) > 2*edits || theirs.without(own) > 2*edits {
				continue
			}
			work += 2 * int(length) * (1 + edits/64)
			if text := n.texts[from+i]; n.m.near(n.s, v, text.Value) {
				found = append(found, text.index)
			}
		}
		from = to
	}
	return found, work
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
