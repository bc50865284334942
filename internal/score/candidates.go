package score

import (
	"math/bits"
	"slices"

	"github.com/fieldscore/fieldscore/internal/value"
)

// candidate is an arc that has not been weighed. Candidates are taken by falling worth.
type candidate struct {
	// worth is the bound of its weight plus the price of where it leads.
	worth int64
	// tie scatters candidates of equal worth, so that equal rows do not all try the same partners first.
	tie uint32
	to  int32
}

func (c candidate) before(other candidate) bool {
	return c.worth > other.worth || c.worth == other.worth && (c.tie < other.tie || c.tie == other.tie && c.to < other.to)
}

// compare orders two different candidates.
func (c candidate) compare(other candidate) int {
	if c.before(other) {
		return -1
	}
	return 1
}

// offerRows offers the sink rows that share a rare token with a source row.
func (sp *sparseAligner) offerRows(i int32, pick *picker) {
	sp.touched = sp.touched[:0]
	anyCommon := false
	for _, e := range sp.bags[source].at(i) {
		if sp.rare(e.id) {
			sp.countHolders(e)
		} else {
			anyCommon = true
		}
	}
	sp.hold(i, 1)
	own := sp.footprints[source][i]
	for _, j := range sp.touched {
		shared := sp.counts[j]
		if sp.counts[j] = 0; anyCommon {
			_, shared = sp.shared(j)
		}
		pick.offer(sp.sinks+j, sp.bound(shared, own, sp.footprints[sink][j]))
	}
	sp.hold(i, 0)
}

// A token that many sink classes have gets a lane of one byte for each class, so that one addition counts eight.
const (
	laneOnes  = 0x0101010101010101
	laneTops  = 0x8080808080808080
	mostLanes = 127 // tokens counted so for one row, which leaves each byte's top bit free
	laneShare = 64  // a token has lanes if one class in so many has it
)

func (sp *sparseAligner) lanesOf(id int32, words int) []uint64 {
	t := &sp.tokens[id]
	if t.lanes == 0 {
		t.lanes, sp.lanes = int32(len(sp.lanes))+1, extend(sp.lanes, words)
		for _, holder := range sp.postings.at(id) {
			sp.lanes[t.lanes-1+holder.id/8] |= 1 << (holder.id % 8 * 8)
		}
	}
	return sp.lanes[t.lanes-1:][:words]
}

// offerClasses offers a source class every sink class that shares enough tokens with it to be picked.
func (sp *sparseAligner) offerClasses(class int32, pick *picker) {
	i, classes := sp.members[source].at(class)[0], len(sp.classPrints)
	sums, laned := extend(sp.sums[:0], (classes+7)/8), 0
	sp.sums, sp.touched = sums, sp.touched[:0]
	for _, e := range sp.bags[source].at(i) {
		switch {
		case sp.rare(e.id):
		case e.count == 1 && laned < mostLanes && len(sp.postings.at(e.id))*laneShare >= classes:
			laned++
			for w, word := range sp.lanesOf(e.id, len(sums))[:len(sums)] {
				sums[w] += word
			}
		default:
			sp.countHolders(e)
		}
	}
	own := sp.footprints[source][i]
	offer := func(other int32) {
		shared := sp.counts[other] + int32(uint8(sums[other/8]>>(other%8*8)))
		pick.offer(sp.sinkClasses+other, sp.bound(shared, own, sp.classPrints[other]))
	}
	for _, other := range sp.touched {
		offer(other)
	}
	needed := func() uint64 { return laneOnes * uint64(min(max(pick.last.worth, 0)/sp.perCorrect, mostLanes)) }
	least, prices := needed(), pick.prices[sp.sinkClasses:]
	for w, word := range sums {
		enough := ((word | laneTops) - least) & laneTops
		if enough == 0 {
			continue
		}
		last := pick.last.worth
		for ; enough != 0; enough &= enough - 1 {
			lane := bits.TrailingZeros64(enough) / 8
			other, shared := 8*w+lane, int64(uint8(word>>(8*lane)))
			if other < classes && (shared+1)*sp.perCorrect+prices[other] > pick.last.worth && sp.counts[other] == 0 {
				offer(int32(other))
			}
		}
		if pick.last.worth != last {
			least = needed()
		}
	}
	for _, other := range sp.touched {
		sp.counts[other] = 0
	}
}

// countHolders adds to the counts of the sink rows or classes that have a token, and lists them as touched.
func (sp *sparseAligner) countHolders(e entry) {
	for _, holder := range sp.postings.at(e.id) {
		if sp.counts[holder.id] == 0 {
			sp.touched = append(sp.touched, holder.id)
		}
		sp.counts[holder.id] += min(e.count, holder.count)
	}
}

// picker keeps the first size candidates that a node has no arc for, in whatever order they are offered.
type picker struct {
	node   int32
	prices []int64
	joined []bool
	size   int
	best   []candidate // once full, a heap with the last on top
	last   candidate   // of a full best; until then its worth is exhausted
}

func (p *picker) offer(to int32, bound int64) {
	if worth := bound + p.prices[to]; worth >= p.last.worth {
		p.consider(to, worth)
	}
}

func (p *picker) consider(to int32, worth int64) {
	c := candidate{worth: worth, tie: uint32(value.Mix(uint64(p.node)<<32 | uint64(to))), to: to}
	if !c.before(p.last) || p.joined[to] {
		return
	}
	if len(p.best) < p.size {
		if p.best = append(p.best, c); len(p.best) == p.size {
			slices.SortFunc(p.best, func(a, b candidate) int { return b.compare(a) })
			p.last = p.best[0]
		}
		return
	}
	at := 0
	for child := 1; child < p.size; at, child = child, 2*child+1 {
		if child+1 < p.size && p.best[child].before(p.best[child+1]) {
			child++
		}
		if p.best[child].before(c) {
			break
		}
		p.best[at] = p.best[child]
	}
	p.best[at] = c
	p.last = p.best[0]
}
