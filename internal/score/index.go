package score

import (
	"math"
	"math/bits"
	"slices"
)

// The two ends of a large alignment, as indexes: the side with fewer rows, and the other.
const (
	source = 0
	sink   = 1
)

// index tells which rows of a large table can have a correct value together, without looking at every pair.
//
// Each value has a token, and values with different tokens never match; a fuzzy source value has instead the tokens
// of all that it can match, and an anyOf those of its values. A token that few pairs of rows share is rare;
// those pairs are weighed one by one. The other tokens are common. Rows that differ only in which rare values they
// have form a class, and all pairs from two classes that share no rare token have the same weight. A column of ids
// thus costs one pair for each row, and a column with ten values a hundred pairs of classes.
type index struct {
	documents [2]*flatDocument
	rows      [2][]int32

	numbers numbering
	tokens  []token
	// bags holds each row's tokens.
	bags       [2]runs[entry]
	footprints [2][]footprint
	classOf    [2][]int32
	members    [2]runs[int32]
	// postings holds the sink rows that have each rare token, and the sink classes that have each common one.
	postings runs[entry]
	// Tokens that at most mostShared pairs of rows share are rare.
	mostShared int64
	// near holds the tokens of fuzzy source values and of values with several readings. Their own token is the
	// complement of an index into it.
	near runs[int32]
	// exact says that values with one token always match and that footprints tell the overlap: a bound is a weight.
	exact   bool
	details []uint32 // of each token's first value
}

type token struct {
	rows [2]int32
	// seen is the token's latest entry in the bags being filled. held is its count in the row being compared.
	seen, held int32
	// lanes is where the token's own start in sparseAligner.lanes, plus one, or 0.
	lanes int32
}

// footprint is how many values a row has, and a set of bits for the fields that they are in.
type footprint struct {
	fields uint64
	values int32
}

// overlap is the most values that two rows can have in the same cells: a bit that the other lacks is at least one
// value without a counterpart. For up to 64 columns of single values it is exact.
func (a footprint) overlap(b footprint) int64 {
	return int64(min(int(a.values)-bits.OnesCount64(a.fields&^b.fields), int(b.values)-bits.OnesCount64(b.fields&^a.fields)))
}

// entry is a token or a holder of one, with the number of values.
type entry struct{ id, count int32 }

// runs is a list of lists in one slice.
type runs[T any] struct {
	items []T
	ends  []int32
}

func (r *runs[T]) at(i int32) []T {
	if i == 0 {
		return r.items[:r.ends[0]]
	}
	return r.items[r.ends[i-1]:r.ends[i]]
}

// fill makes n lists of what visit puts into them. It calls visit twice.
func (r *runs[T]) fill(n int, visit func(put func(list int32, item T))) {
	r.ends = extend(r.ends[:0], n)
	visit(func(list int32, _ T) { r.ends[list]++ })
	total := int32(0)
	for i, size := range r.ends {
		r.ends[i], total = total, total+size
	}
	r.items = grow(r.items[:0], int(total))
	visit(func(list int32, item T) {
		r.items[r.ends[list]] = item
		r.ends[list]++
	})
}

func (ix *index) rare(id int32) bool {
	t := &ix.tokens[id]
	return int64(t.rows[source])*int64(t.rows[sink]) <= ix.mostShared
}

// each visits the values of all rows on both ends.
func (ix *index) each(visit func(end int, f *field, l *leaf)) {
	for end, rows := range ix.rows {
		for _, at := range rows {
			ix.documents[end].digest(at, func(f *field, l *leaf) uint64 { visit(end, f, l); return 0 })
		}
	}
}

// build indexes ix.rows, of which so many pairs are open, and reports whether the pairs of rows and of classes are sure to be within the limit.
//
// It first spends little on the neighbours of fuzzy values, since other columns may tell the rows apart. Where many
// rows are left to be weighed against all, it tries again, unless so many pairs match that each row soon finds one.
func (ix *index) build(s *Scorer, pairs int64) (sure bool) {
	const (
		stepsPerPair = 4  // a small part of what weighing one takes
		stepsPerOpen = 48 // what it takes for a line of text
		sparse       = 16
	)
	pairs = min(pairs, s.limits.MaxRowPairs)
	complete := ix.tokenize(s, stepsPerPair*pairs, math.MaxInt64)
	sure = ix.makeClasses(s)
	if complete || s.err != nil {
		return sure
	}
	steps := s.mostTextWork() / 4
	if open := ix.leastPairs() * classPairs; 2*open < pairs {
		steps = min(steps, stepsPerOpen*open)
	}
	if steps <= stepsPerPair*pairs {
		return sure
	}
	ix.tokenize(s, steps, pairs/sparse)
	return ix.makeClasses(s)
}

// makeClasses chooses the threshold between rare and common tokens, and reports what build does.
// If no threshold makes them so, it keeps the pairs of rows few, in the hope that most rows will find their partner
// among those and never turn to their class.
func (ix *index) makeClasses(s *Scorer) (sure bool) {
	const rowCost = 32 // a pair of rows, in pairs of classes, which are quicker to rank and often not needed
	ix.fillBags()
	few := int64(64 * (len(ix.rows[source]) + len(ix.rows[sink])))
	cheapest, chosen, lastRare := int64(math.MaxInt64), firstShared, int64(-1)
	for ix.mostShared = firstShared; cheapest > few && !s.stopped(len(ix.tokens)); ix.mostShared *= 8 {
		rare, anyCommon := ix.rarePairs()
		if rare*rowCost >= cheapest || rare > s.limits.MaxRowPairs {
			break
		}
		if rare <= few && !sure {
			chosen = ix.mostShared
		}
		if rare != lastRare {
			classes := int64(ix.classify(source)) * int64(ix.classify(sink))
			if cost := rare*rowCost + classes; cost < cheapest && rare+classes/classPairs <= s.limits.MaxRowPairs {
				cheapest, chosen, sure = cost, ix.mostShared, true
			}
		}
		if lastRare = rare; !anyCommon {
			break
		}
	}
	ix.mostShared = chosen
	ix.fillClasses()
	return sure
}

func (ix *index) rarePairs() (pairs int64, anyCommon bool) {
	for id, t := range ix.tokens {
		if ix.rare(int32(id)) {
			pairs += int64(t.rows[source]) * int64(t.rows[sink])
		} else {
			anyCommon = true
		}
	}
	return pairs, anyCommon
}

// leastPairs returns the pairs that the alignment is sure to look at: a row that shares no rare token needs its class.
func (ix *index) leastPairs() int64 {
	var classes int64
	for class := range ix.members[source].ends {
		if slices.ContainsFunc(ix.members[source].at(int32(class)), func(i int32) bool {
			return !slices.ContainsFunc(ix.bags[source].at(i), func(e entry) bool { return ix.rare(e.id) && ix.tokens[e.id].rows[sink] > 0 })
		}) {
			classes++
		}
	}
	return classes * int64(len(ix.members[sink].ends)) / classPairs
}

// classPairs is how many pairs of classes count as one pair of rows against the limit.
const classPairs = 5

// firstShared is the lowest threshold between rare and common that is tried. Tests lower it.
var firstShared int64 = 16

func (ix *index) fillBags() {
	for end, rows := range ix.rows {
		bags := &ix.bags[end]
		bags.items, bags.ends, ix.footprints[end] = bags.items[:0], bags.ends[:0], ix.footprints[end][:0]
		for _, at := range rows {
			start, fields := int32(len(bags.items)), uint64(0)
			ix.documents[end].digest(at, func(f *field, l *leaf) uint64 {
				fields |= f.bit
				ix.eachToken(l, func(id int32) {
					if t := &ix.tokens[id]; t.rows[end] > 0 && t.seen >= start {
						bags.items[t.seen].count++
					} else {
						t.rows[end]++
						t.seen = int32(len(bags.items))
						bags.items = append(bags.items, entry{id, 1})
					}
				})
				return 0
			})
			bags.ends = append(bags.ends, int32(len(bags.items)))
			ix.footprints[end] = append(ix.footprints[end], footprint{fields, ix.documents[end].rows[at].values})
		}
	}
}

// classify puts one end's rows into classes and returns how many there are.
func (ix *index) classify(end int) int {
	ix.numbers.reset(len(ix.rows[end]))
	ix.classOf[end] = ix.classOf[end][:0]
	for _, at := range ix.rows[end] {
		ix.classOf[end] = append(ix.classOf[end], ix.numbers.add(ix.documents[end].digest(at, func(f *field, l *leaf) uint64 {
			switch {
			case ix.common(l):
				return identity(f, l)
			case l.optional:
				return ^f.salt
			}
			return f.salt
		})))
	}
	return ix.numbers.len()
}

func (ix *index) fillClasses() {
	for end := range ix.rows {
		ix.members[end].fill(ix.classify(end), func(put func(int32, int32)) {
			for i, class := range ix.classOf[end] {
				put(class, int32(i))
			}
		})
	}
	ix.postings.fill(len(ix.tokens), func(put func(int32, entry)) {
		for j, class := range ix.classOf[sink] {
			leads := ix.members[sink].at(class)[0] == int32(j)
			for _, e := range ix.bags[sink].at(int32(j)) {
				if ix.rare(e.id) {
					put(e.id, entry{int32(j), e.count})
				} else if leads {
					put(e.id, entry{class, e.count})
				}
			}
		}
	})
}

// hold makes a source row the one that shared compares with, or with 0 for times lets it go.
func (ix *index) hold(i, times int32) {
	for _, e := range ix.bags[source].at(i) {
		ix.tokens[e.id].held = e.count * times
	}
}

// shared returns the most correct values that the held row can have with a sink row, by rare tokens and in all.
func (ix *index) shared(j int32) (rare, all int32) {
	for _, e := range ix.bags[sink].at(j) {
		if count := min(e.count, ix.tokens[e.id].held); count > 0 {
			if all += count; ix.rare(e.id) {
				rare += count
			}
		}
	}
	return rare, all
}

// unrelatedRows returns a row of each class such that the two share no rare token, if there is such a pair.
func (ix *index) unrelatedRows(sourceClass, sinkClass int32) (i, j int32, ok bool) {
	for _, i := range ix.members[source].at(sourceClass) {
		ix.hold(i, 1)
		for _, j := range ix.members[sink].at(sinkClass) {
			if rare, _ := ix.shared(j); rare == 0 {
				ix.hold(i, 0)
				return i, j, true
			}
		}
		ix.hold(i, 0)
	}
	return 0, 0, false
}
