package score

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/value"
)

// aligner pairs the rows of one table. It tries three ways, which all give an optimal pairing:
// clearWinners when each row has an obvious partner, alignDense for small tables, and alignSparse for the rest.
type aligner struct {
	s     *Scorer
	group *group
	// rows are the table's rows on each side, and partners the index of each one's partner there, or none.
	rows, partners [2][]int32
	// total is the gain of the pairing, unless it was settled.
	total gain
	// few is the side with fewer rows, all of which get a partner, and many the other.
	few, many int
	// settle says that ties go by content. Without it only the total is of use.
	settle bool
	// perCorrect and perOverlap make one number of a gain.
	perCorrect, perOverlap int64

	order    [2][]int32
	digests  []uint64
	sketches [2][]uint64
	gains    []gain
	weights  []int64
	dense    assignment
	sparse   *sparseAligner
}

// Up to these sizes, weighing every pair costs less than an index does. Tests lower them.
var (
	densePairs       = 48 * 48
	denseNestedPairs = 128 * 128 // of values, where rows have lists or rows inside
)

func (s *Scorer) alignerOf(g *group) *aligner {
	if g.aligner == nil {
		g.aligner = &aligner{s: s, group: g}
	}
	return g.aligner
}

func (al *aligner) load(tables [2]table) *aligner {
	for side, t := range tables {
		al.rows[side] = al.s.documents[side].appendRows(al.rows[side][:0], t)
	}
	return al
}

func (al *aligner) row(side int, i int32) *row { return &al.s.documents[side].rows[al.rows[side][i]] }

func (al *aligner) align(settle bool) {
	al.settle, al.total, al.few, al.many = settle, gain{}, annotated, predicted
	if len(al.rows[annotated]) > len(al.rows[predicted]) {
		al.few, al.many = predicted, annotated
	}
	var values [2]int64
	flat := len(al.group.groups) == 0
	for side, rows := range al.rows {
		al.partners[side] = unpaired(al.partners[side], len(rows))
		for i := range rows {
			r := al.row(side, int32(i))
			values[side] += int64(r.values)
			flat = flat && !r.compound
		}
	}
	n, m := len(al.rows[al.few]), len(al.rows[al.many])
	switch {
	case n == 0 || al.s.err != nil:
	case m == 1 && settle:
		al.pair(0, 0)
	case n == 1 || n*m <= densePairs && (flat || values[annotated]*values[predicted] <= int64(denseNestedPairs)):
		if al.spend(int64(n*m)) && (!flat || !al.clearWinners()) {
			al.setScale(values)
			al.alignDense()
		}
	default:
		al.setScale(values)
		al.alignSparse()
	}
}

// spend counts pairs against the limit where a nested table is aligned again for each pair of its parents.
func (al *aligner) spend(pairs int64) bool {
	if al.settle {
		return true
	}
	al.group.trialPairs += pairs
	return al.s.withinPairs(al.group, al.group.trialPairs)
}

// setScale makes a correct value outweigh all overlap, and overlap outweigh all bonuses for exact rows.
func (al *aligner) setScale(values [2]int64) {
	most := min(values[annotated], values[predicted]) + 1
	al.perOverlap = int64(len(al.rows[al.few])) + 1
	if high, _ := bits.Mul64(uint64(most*max(values[annotated], values[predicted])), uint64(16*al.perOverlap)); high != 0 {
		al.perOverlap = 1 // too large to leave room for the bonus, which is only a preference among optimal pairings
	}
	al.perCorrect = most * al.perOverlap
}

// weight ranks a gain between rows with the given numbers of values.
func (al *aligner) weight(g gain, valuesA, valuesB int32) int64 {
	w := g.correct*al.perCorrect + g.overlap*al.perOverlap
	if valuesA == valuesB && g.correct == int64(valuesA) && al.perOverlap > 1 {
		w++
	}
	return w
}

// weigh takes the index of a row among the few, and of one among the many.
func (al *aligner) weigh(i, j int32) gain {
	if al.few == predicted {
		i, j = j, i
	}
	return al.s.weigh(al.rows[annotated][i], al.rows[predicted][j])
}

func (al *aligner) pair(i, j int32) { al.partners[al.few][i], al.partners[al.many][j] = j, i }

// clearWinners pairs a flat table if each of the few has more correct values with one row than it can have with any
// other, and no two want the same. No other pairing is then as good, so there is no tie to settle.
func (al *aligner) clearWinners() bool {
	words := (len(al.group.fields) + 7) / 8
	few, many := al.sketch(al.few, words), al.sketch(al.many, words)
	for i := range int32(len(al.rows[al.few])) {
		best, second := nearest(few[int(i)*words:][:words], many)
		j := int32(best)
		g := al.weigh(i, j)
		if g.correct <= int64(8*words-second>>32) || al.partners[al.many][j] != none {
			al.total = gain{}
			for side, rows := range al.rows {
				al.partners[side] = unpaired(al.partners[side], len(rows))
			}
			return false
		}
		al.pair(i, j)
		al.total.add(g)
	}
	return true
}

// nearest returns the two lowest ranks among sketches: the number of cells that surely differ, above the row's index.
func nearest(mine, others []uint64) (best, second int) {
	differing := func(a, b uint64) int { return int((a ^ b + (laneTops - laneOnes)) & laneTops >> 7 * laneOnes >> 56) }
	best, second = math.MaxInt, math.MaxInt
	if len(mine) == 1 {
		for j, word := range others {
			rank := differing(word, mine[0])<<32 | j
			best, second = min(best, rank), min(second, max(best, rank))
		}
		return best, second
	}
	for j := 0; len(others) > 0; j, others = j+1, others[len(mine):] {
		rank := j
		for k, word := range mine {
			rank += differing(word, others[k]) << 32
		}
		best, second = min(best, rank), min(second, max(best, rank))
	}
	return best, second
}

// sketch packs seven bits of each cell's key into a byte. Empty cells and padding differ between the sides;
// fuzzy values all get the same byte, since any two may match.
func (al *aligner) sketch(side, words int) []uint64 {
	d := &al.s.documents[side]
	sketches := grow(al.sketches[side][:0], len(al.rows[side])*words)
	for i, at := range al.rows[side] {
		cells := d.cellsOf(&d.rows[at])
		for w := range words {
			word := uint64(side) * laneOnes
			for _, c := range cells[8*w : min(8*w+8, len(cells))] {
				word = word<<8 | max(c.key>>57, uint64(side)+uint64(c.count)*uint64(2-side))
			}
			sketches[i*words+w] = word
		}
	}
	al.sketches[side] = sketches
	return sketches
}

// alignDense weighs every pair and solves the assignment problem.
func (al *aligner) alignDense() {
	few, many := al.ordered(al.few), al.ordered(al.many)
	al.gains, al.weights = grow(al.gains[:0], len(few)*len(many)), grow(al.weights[:0], len(few)*len(many))
	at := 0
	for _, i := range few {
		values := al.row(al.few, i).values
		if al.s.stopped(len(many) * int(values)) {
			return
		}
		for _, j := range many {
			g := al.weigh(i, j)
			al.gains[at], al.weights[at] = g, al.weight(g, values, al.row(al.many, j).values)
			at++
		}
	}
	for column, row := range al.dense.solve(al.weights, len(few), len(many)) {
		if row != none {
			al.pair(few[row], many[column])
			al.total.add(al.gains[int(row)*len(many)+column])
		}
	}
}

// ordered returns the indexes of a side's rows in the order that a solver should take them in.
func (al *aligner) ordered(side int) []int32 {
	if al.settle {
		return al.byContent(side)
	}
	al.order[side] = counting(al.order[side], len(al.rows[side]))
	return al.order[side]
}

// byContent orders a side's rows by what their values mean. Spelling, confidence and the names of fields only part
// rows that are equal in that, so that changing them seldom moves a tie. Rows equal in everything keep their order.
func (al *aligner) byContent(side int) []int32 {
	d, rows := &al.s.documents[side], al.rows[side]
	order, digests := counting(al.order[side], len(rows)), grow(al.digests[:0], len(rows))
	al.order[side], al.digests = order, digests
	sortBy := func(indexes []int32, of func(*field, *leaf) uint64) {
		for _, i := range indexes {
			digests[i] = d.digest(rows[i], of)
		}
		slices.SortFunc(indexes, func(i, j int32) int { return cmp.Or(cmp.Compare(digests[i], digests[j]), int(i-j)) })
	}
	sortBy(order, meaning)
	for rest := order; len(rest) > 0; {
		size := 1
		for size < len(rest) && digests[rest[size]] == digests[rest[0]] {
			size++
		}
		if size > 1 {
			sortBy(rest[:size], spelling)
		}
		rest = rest[size:]
	}
	return order
}

func meaning(_ *field, l *leaf) uint64 { return l.Key + uint64(l.Detail) }

// identity is equal for values that are the same to their field.
func identity(f *field, l *leaf) uint64 { return value.Mix(l.Key+f.salt) + uint64(l.Detail) }

func spelling(f *field, l *leaf) uint64 {
	return xxh3.HashSeed(l.text, f.salt) + uint64(math.Float32bits(l.confidence))<<8 + uint64(l.kind)
}
