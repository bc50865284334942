package score

import (
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// listMemory is reused for the cells that have several values.
type listMemory struct {
	partners [2][]int32
	indexes  [2][]int32
}

// matchLists pairs as many matching values of two cells as can be, into s.lists.partners, and returns how many.
// With settle, the choice among equally good pairings follows from the content.
func (s *Scorer) matchLists(f *field, x, y cell, settle bool) (matches int) {
	a, p := s.documents[annotated].valuesOf(x), s.documents[predicted].valuesOf(y)
	partners := &s.lists.partners
	partners[annotated], partners[predicted] = unpaired(partners[annotated], len(a)), unpaired(partners[predicted], len(p))
	if s.stopped(len(a)+len(p)) || len(a) == 0 || len(p) == 0 {
		return 0
	}
	pair := func(i, j int) {
		partners[annotated][i], partners[predicted][j] = int32(j), int32(i)
		matches++
	}
	if !hasSlack(a) && !hasSlack(p) {
		// Only equal values match, and both lists are sorted.
		for i, j := 0, 0; i < len(a) && j < len(p); {
			order := compareValues(a[i].Value, p[j].Value)
			if order == 0 {
				pair(i, j)
			}
			if order <= 0 {
				i++
			}
			if order >= 0 {
				j++
			}
		}
		return matches
	}
	for i, j := range s.alignValues(f, [2]cell{x, y}, settle) {
		if j != none && f.matcher.Match(&s.scratch, a[i].Value, p[j].Value) {
			pair(i, int(j))
		}
	}
	return matches
}

// pairedOptionals returns how many optional values get a partner, once matchLists has paired two cells and the
// predictions that are left have gone to the required values first.
func (s *Scorer) pairedOptionals(x, y cell) int32 {
	d := &s.documents[annotated]
	if d.alternatives == nil {
		return 0
	}
	var required, matchedOptionals int32
	for i, l := range d.valuesOf(x) {
		if !l.optional {
			required++
		} else if s.lists.partners[annotated][i] != none {
			matchedOptionals++
		}
	}
	return min(x.count, y.count) - min(required, y.count-matchedOptionals)
}

func hasSlack(values []leaf) bool {
	for i := range values {
		if values[i].Slack() != 0 {
			return true
		}
	}
	return false
}

// alignValues aligns two lists as tables of one column, and returns the partner of each annotated value.
func (s *Scorer) alignValues(f *field, cells [2]cell, settle bool) []int32 {
	if f.list == nil {
		f.list = &group{Group: &taxonomy.Group{Path: f.Path}, fields: []*field{f}}
	}
	al := s.alignerOf(f.list)
	for side, c := range cells {
		d := &s.documents[side]
		al.rows[side] = al.rows[side][:0]
		for i := range c.count {
			at := d.addRow(f.list, none, 0)
			d.rows[at].values = 1
			d.cells[len(d.cells)-1] = cell{first: c.first + i, count: 1}
			al.rows[side] = append(al.rows[side], at)
		}
	}
	f.list.trialPairs = 0
	al.align(settle)
	for side, c := range cells {
		d := &s.documents[side]
		d.rows, d.cells = d.rows[:len(d.rows)-int(c.count)], d.cells[:len(d.cells)-int(c.count)]
	}
	return al.partners[annotated]
}

// emitList scores a cell that has several values on a side, in input order.
func (s *Scorer) emitList(f *field, x, y cell, at *rowPair) {
	a, p := s.documents[annotated].valuesOf(x), s.documents[predicted].valuesOf(y)
	matches := s.matchLists(f, x, y, true)
	if matches < min(len(a), len(p)) {
		s.pairLeftovers(f, [2][]leaf{a, p}, false)
		if s.documents[annotated].alternatives != nil {
			s.pairLeftovers(f, [2][]leaf{a, p}, true)
		}
	}
	for _, i := range s.inInputOrder(a) {
		switch j := s.lists.partners[annotated][i]; {
		case j == none:
			s.emitMissed(f, &a[i], at)
		case f.matcher.Match(&s.scratch, a[i].Value, p[j].Value):
			s.emitCorrect(f, &a[i], &p[j], at)
		default:
			s.emitIncorrect(f, &a[i], &p[j], at)
		}
	}
	asMissing := at.annotated && len(a) == 0
	for _, j := range s.inInputOrder(p) {
		if s.lists.partners[predicted][j] == none {
			s.emitExtra(f, &p[j], asMissing, at)
			asMissing = false
		}
	}
}

func (s *Scorer) inInputOrder(values []leaf) []int32 {
	indexes := counting(s.lists.indexes[0], len(values))
	slices.SortFunc(indexes, func(i, j int32) int { return cmp.Compare(values[i].order, values[j].order) })
	s.lists.indexes[0] = indexes
	return indexes
}

// pairLeftovers pairs the values that match nothing, of the annotated ones either the required or the optional.
// Any pairing gives the same counts; this one looks for values that resemble each other, so that reasons make sense.
func (s *Scorer) pairLeftovers(f *field, values [2][]leaf, optional bool) {
	const mostTrials = 1024
	partners, left := &s.lists.partners, &s.lists.indexes
	for side, list := range values {
		left[side] = slices.DeleteFunc(counting(left[side], len(list)), func(i int32) bool {
			return partners[side][i] != none || side == annotated && list[i].optional != optional
		})
		slices.SortFunc(left[side], func(i, j int32) int { return cmp.Or(compareCaseless(list[i].text, list[j].text), cmp.Compare(i, j)) })
	}
	if trials := len(left[annotated]) * len(left[predicted]); trials > 1 && trials <= mostTrials {
		for _, i := range left[annotated] {
			best, partner := value.ReasonOther, int32(none)
			for _, j := range left[predicted] {
				if partners[predicted][j] != none {
					continue
				}
				if reason, _ := s.explain(f, &values[annotated][i], &values[predicted][j]); reason < best {
					best, partner = reason, j
				}
			}
			if partner != none {
				partners[annotated][i], partners[predicted][partner] = partner, i
			}
		}
	}
	rest := slices.DeleteFunc(left[predicted], func(j int32) bool { return partners[predicted][j] != none })
	for _, i := range left[annotated] {
		if partners[annotated][i] == none && len(rest) > 0 {
			partners[annotated][i], partners[predicted][rest[0]] = rest[0], i
			rest = rest[1:]
		}
	}
}

// compareCaseless orders texts so that those which differ only in the case of ASCII letters are equal.
func compareCaseless(a, b []byte) int {
	return slices.CompareFunc(a, b, func(x, y byte) int { return cmp.Compare(x|0x20, y|0x20) })
}

// unpaired returns n times none, in the memory of s.
func unpaired(s []int32, n int) []int32 {
	s = grow(s[:0], n)
	for i := range s {
		s[i] = none
	}
	return s
}

// counting returns 0 to n-1, in the memory of s.
func counting(s []int32, n int) []int32 {
	s = grow(s[:0], n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}
