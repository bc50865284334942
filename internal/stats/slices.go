package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// MinSliceDocuments is the fewest documents that a slice, and the rest, must have to be tested.
const MinSliceDocuments = 10

// The bounds of a search for weak slices.
const (
	// maxLayers bounds the layers of all factors, and layersPerFactor those of one whose documents have several values.
	maxLayers       = 64
	layersPerFactor = 12
	// pairedCells is how many cells of a layer, the first, are combined with those of others.
	pairedCells = 32
	// maxConfirmed bounds the candidates that are put to the slower test.
	maxConfirmed = 200
)

// Factor is a dimension as the search sees it.
type Factor struct {
	// Cells has the documents of each value, as their places among the scores. The most common come first.
	Cells [][]int32
	// Ordered is how many of the first cells are ranges instead, in their order. They share no document.
	Ordered int
}

// Part is the cells of a factor from one to another, both included.
type Part struct{ Factor, From, To int }

// Slice is the documents that are in all of one or two parts.
type Slice struct {
	Parts []Part
	// PValue is corrected for all slices that were tested.
	PValue float64
}

// WeakSlices returns the slices whose documents have higher scores than the others, the clearest first. Where there
// is none, the chance of finding any is at most Alpha. Each is tested without the documents of those before it, so none
// repeats another. accept sees the documents of each, and may refuse it.
func WeakSlices(scores []float64, factors []Factor, accept func(documents []int32) bool) []Slice {
	s := &search{scores: scores}
	for _, score := range scores {
		s.all.add(score)
	}
	for i, factor := range factors {
		s.addLayers(i, factor)
	}
	for _, l := range s.layers {
		s.trySingles(l)
	}
	singles := s.tests
	for i, a := range s.layers {
		for _, b := range s.layers[:i] {
			s.tryPairs(b, a, Alpha/float64(singles))
		}
	}
	return s.confirm(accept)
}

// sums describes the scores of some documents.
type sums struct{ n, sum, squares float64 }

func (s *sums) add(score float64) {
	s.n++
	s.sum += score
	s.squares += score * score
}

func (s sums) plus(o sums) sums  { return sums{s.n + o.n, s.sum + o.sum, s.squares + o.squares} }
func (s sums) minus(o sums) sums { return sums{s.n - o.n, s.sum - o.sum, s.squares - o.squares} }
func (s sums) mean() float64     { return s.sum / s.n }
func (s sums) variance() float64 { return max(s.squares-s.sum*s.mean(), 0) / (s.n - 1) }

// higher is the p-value of Welch's test that a part of some documents has a higher mean than the rest of them.
func (s sums) higher(whole sums) float64 {
	rest := whole.minus(s)
	if s.n < 2 || rest.n < 2 || s.mean()-rest.mean() < noise {
		return 1
	}
	own := s.variance() / s.n
	others := rest.variance() / rest.n
	if own+others == 0 {
		return 0
	}
	freedom := (own + others) * (own + others) / (own*own/(s.n-1) + others*others/(rest.n-1))
	return student(int64(freedom) + 1).CDF((rest.mean() - s.mean()) / math.Sqrt(own+others))
}

// layer is cells of one factor that share no document, so that each document has one code: its cell's place, from 1, or 0.
type layer struct {
	factor  int
	cells   []int
	ordered int
	codes   []uint16
	// spans are the codes that are tried together, with their sums.
	spans []span
}

type span struct {
	*layer
	from, to uint16
	sums     sums
}

func (p span) has(document int) bool { return p.from <= p.codes[document] && p.codes[document] <= p.to }

type candidate struct {
	spans []span
	sums  sums
	// z is how many standard errors its mean lies above that of a random slice of its size.
	z float64
}

type search struct {
	scores     []float64
	all        sums
	layers     []*layer
	tests      int
	candidates []candidate
}

func (s *search) addLayers(index int, factor Factor) {
	var own []*layer
	for cell, documents := range factor.Cells {
		if len(documents) < MinSliceDocuments && cell >= factor.Ordered {
			continue
		}
		at := slices.IndexFunc(own, func(l *layer) bool {
			return len(l.cells) < math.MaxUint16 && !slices.ContainsFunc(documents, func(d int32) bool { return l.codes[d] != 0 })
		})
		if at < 0 && (len(own) == layersPerFactor || len(s.layers) == maxLayers) {
			continue
		}
		if at < 0 {
			at = len(own)
			own = append(own, &layer{factor: index, codes: make([]uint16, len(s.scores))})
			s.layers = append(s.layers, own[at])
		}
		l := own[at]
		l.cells = append(l.cells, cell)
		if cell < factor.Ordered {
			l.ordered++
		}
		for _, d := range documents {
			l.codes[d] = uint16(len(l.cells))
		}
	}
}

// try counts a test, and reports whether the slice may pass it.
func (s *search) try(slice sums) (z float64, promising bool) {
	rest := s.all.n - slice.n
	if slice.n < MinSliceDocuments || rest < MinSliceDocuments {
		return 0, false
	}
	s.tests++
	z = (slice.mean() - s.all.mean()) / math.Sqrt(s.all.variance()*rest/s.all.n/slice.n)
	const least = 1.6 // even a single test needs more
	return z, z > least
}

func (s *search) trySingles(l *layer) {
	byCode := make([]sums, len(l.cells)+1)
	for d, code := range l.codes {
		byCode[code].add(s.scores[d])
	}
	add := func(from, to int) {
		p := span{layer: l, from: uint16(from), to: uint16(to)}
		for _, cell := range byCode[from : to+1] {
			p.sums = p.sums.plus(cell)
		}
		if z, promising := s.try(p.sums); promising {
			s.candidates = append(s.candidates, candidate{[]span{p}, p.sums, z})
		}
		if to <= pairedCells {
			l.spans = append(l.spans, p)
		}
	}
	for code := 1; code <= len(l.cells); code++ {
		add(code, code)
	}
	for code := 2; code < l.ordered; code++ {
		add(1, code)
		add(code, l.ordered)
	}
}

// tryPairs keeps a pair only if it is worse, at some level, than the rest of each of its parts.
func (s *search) tryPairs(a, b *layer, level float64) {
	const size = pairedCells + 2
	var table [size][size]sums
	for d, score := range s.scores {
		table[min(a.codes[d], size-1)][min(b.codes[d], size-1)].add(score)
	}
	for _, p := range a.spans {
		var row [size]sums
		for _, cells := range table[p.from : p.to+1] {
			for j := range min(len(b.cells)+1, size) {
				row[j] = row[j].plus(cells[j])
			}
		}
		for _, q := range b.spans {
			var both sums
			for _, cell := range row[q.from : q.to+1] {
				both = both.plus(cell)
			}
			if z, promising := s.try(both); promising && both.higher(p.sums) < level && both.higher(q.sums) < level {
				s.candidates = append(s.candidates, candidate{[]span{p, q}, both, z})
			}
		}
	}
}

// confirm puts the candidates to two tests, each at Bonferroni's level. Welch's allows for a slice whose scores vary
// more, as those of short documents do. The other allows for skewed scores, where a few documents fail outright.
func (s *search) confirm(accept func([]int32) bool) (found []Slice) {
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.z, a.z) })
	taken := make([]bool, len(s.scores))
	left := s.all
	counts := map[float64]float64{}
	for _, score := range s.scores {
		counts[score]++
	}
	for _, c := range s.candidates[:min(len(s.candidates), maxConfirmed)] {
		if found == nil && float64(s.tests)*c.sums.higher(left) >= Alpha {
			continue
		}
		var documents []int32
		var fresh sums
		for d, score := range s.scores {
			if c.spans[0].has(d) && c.spans[len(c.spans)-1].has(d) {
				documents = append(documents, int32(d))
				if !taken[d] {
					fresh.add(score)
				}
			}
		}
		p := float64(s.tests) * fresh.higher(left)
		if p < Alpha {
			p = max(p, float64(s.tests)*drawnByChance(fresh, left, counts))
		}
		if p >= Alpha || fresh.n < MinSliceDocuments || !accept(documents) {
			continue
		}
		slice := Slice{PValue: p}
		for _, part := range c.spans {
			slice.Parts = append(slice.Parts, Part{part.factor, part.cells[part.from-1], part.cells[part.to-1]})
		}
		found = append(found, slice)
		left = left.minus(fresh)
		for _, d := range documents {
			if !taken[d] {
				counts[s.scores[d]]--
				taken[d] = true
			}
		}
	}
	return found
}

// drawnByChance is Chernoff's bound on the chance that documents drawn at random from a whole, each with the same
// probability, lie as far above its mean as a slice does. counts has how often each score occurs in the whole.
func drawnByChance(slice, whole sums, counts map[float64]float64) float64 {
	share := slice.n / whole.n
	excess := slice.sum - slice.n*whole.mean()
	scores := slices.Sorted(maps.Keys(counts))
	bound := func(t float64) (logarithm, slope float64) {
		for _, score := range scores {
			x := score - whole.mean()
			tilted := share * math.Exp(t*x)
			logarithm += counts[score] * math.Log(1-share+tilted)
			slope += counts[score] * x * tilted / (1 - share + tilted)
		}
		return logarithm - t*excess, slope - excess
	}
	// Any t gives a bound. The best is where the slope is 0, short of where an exponential would overflow.
	low := 0.0
	high := 500 / (scores[len(scores)-1] - whole.mean())
	for range 24 {
		middle := (low + high) / 2
		if _, slope := bound(middle); slope < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	logarithm, _ := bound(low)
	return math.Exp(logarithm)
}
