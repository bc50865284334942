package score

import (
	"cmp"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/value"
)

// sparseAligner aligns a large table as a flow from source rows to sink rows. A unit goes straight where two rows
// share a rare token, or else through the classes of both. Arcs are weighed only when a cheap upper bound says
// that they could matter.
//
// The network's nodes are the source rows, their classes, the sink classes and the sink rows, in that order.
type sparseAligner struct {
	*aligner
	index
	network network
	// left has the indexes, in the aligner, of the rows in the index.
	left                              [2][]int32
	sourceClasses, sinkClasses, sinks int32 // the first node of each kind

	twins, twinHeads, twinNext []int32
	slacks                     map[*field]uint32
	classValues                []int32 // of each sink class
	counts, touched            []int32
	cuts                       []cut
	batch                      []candidate
	// metered says that the table could pass the limit, so that the pairs looked at are counted against it.
	metered      bool
	looked, arcs int64
}

// candidate is an arc that has not been weighed. Candidates are taken by falling bound.
type candidate struct {
	bound int64
	// tie scatters candidates of equal bound, so that equal rows do not all try the same partners first.
	tie uint32
	to  int32
}

func (c candidate) compare(other candidate) int {
	if c.bound != other.bound {
		return cmp.Compare(other.bound, c.bound)
	}
	return cmp.Compare(uint64(c.tie)<<32|uint64(c.to), uint64(other.tie)<<32|uint64(other.to))
}

// cut is how far a node's candidates have been taken.
type cut struct {
	next  candidate // the first one left, once some were taken
	taken int
}

func (al *aligner) alignSparse() {
	if al.sparse == nil {
		al.sparse = &sparseAligner{aligner: al, slacks: map[*field]uint32{}}
		al.sparse.network.deepen, al.sparse.network.stopped = al.sparse.deepen, al.s.stopped
	}
	sp := al.sparse
	sp.left = [2][]int32{al.ordered(al.few), al.ordered(al.many)}
	sp.sheets = [2]*sheet{&al.s.sheets[al.few], &al.s.sheets[al.many]}
	sp.loadRows()
	twins := sp.pairTwins()
	pairs := int64(len(sp.left[source])-twins) * int64(len(sp.left[sink])-twins)
	if pairs > 0 {
		// Where matching is transitive, parting two identical rows never gains anything. Elsewhere it can:
		// with a tolerance of 1, the lists 1, 2 and 2, 3 match in full only if 2 is not paired with 2.
		if sp.transitive() {
			sp.dropTwins()
		}
		limit := al.s.limits.MaxRowPairs
		if pairs <= limit {
			limit = math.MaxInt64
		}
		if sp.metered = sp.build(al.s, limit) > limit; sp.metered && !al.s.withinPairs(al.group, sp.leastPairs()) {
			return
		}
		sp.solve()
	}
	if al.settle || !al.spend(int64(len(al.rows[al.many]))+sp.arcs) {
		return
	}
	for i, j := range al.partners[al.few] {
		al.total.add(al.weigh(int32(i), j))
	}
}

func (sp *sparseAligner) loadRows() {
	for end, side := range [2]int{sp.few, sp.many} {
		rows := sp.index.rows[end][:0]
		for _, i := range sp.left[end] {
			rows = append(rows, sp.aligner.rows[side][i])
		}
		sp.index.rows[end] = rows
	}
}

// pairTwins pairs identical rows, notes the twin of each source row, and returns the number of pairs.
func (sp *sparseAligner) pairTwins() (count int) {
	sources, sinks := sp.index.rows[source], sp.index.rows[sink]
	sp.looked, sp.arcs = 0, 0
	sp.numbers.reset(len(sinks))
	sp.twins, sp.twinHeads, sp.twinNext = unpaired(sp.twins, len(sources)), unpaired(sp.twinHeads, len(sinks)), grow(sp.twinNext[:0], len(sinks))
	for j, at := range slices.Backward(sinks) {
		head := &sp.twinHeads[sp.numbers.add(sp.sheets[sink].digest(at, identity))]
		sp.twinNext[j], *head = *head, int32(j)
	}
	for i, at := range sources {
		if id := sp.numbers.find(sp.sheets[source].digest(at, identity)); id != none && sp.twinHeads[id] != none {
			j := sp.twinHeads[id]
			sp.twins[i], sp.twinHeads[id] = j, sp.twinNext[j]
			sp.pair(sp.left[source][i], sp.left[sink][j])
			count++
		}
	}
	return count
}

func (sp *sparseAligner) transitive() bool {
	clear(sp.slacks)
	holds := true
	sp.each(func(f *field, l *leaf) {
		if slack := l.Slack(); slack != 0 && holds {
			before := sp.slacks[f]
			holds = slack != value.Unsettled && (before == 0 || before == slack)
			sp.slacks[f] = slack
		}
	})
	return holds
}

func (sp *sparseAligner) dropTwins() {
	for end, side := range [2]int{sp.few, sp.many} {
		sp.left[end] = slices.DeleteFunc(sp.left[end], func(i int32) bool { return sp.partners[side][i] != none })
	}
	sp.loadRows()
	sp.twins = unpaired(sp.twins, len(sp.left[source]))
}

func (sp *sparseAligner) values(end int, i int32) int32 {
	return sp.sheets[end].rows[sp.index.rows[end][i]].values
}

// bound is the most that two rows can weigh if so many of their values could match.
func (sp *sparseAligner) bound(shared, valuesA, valuesB int32) int64 {
	return sp.weight(gain{int64(shared), int64(min(valuesA, valuesB))}, valuesA, valuesB)
}

func (sp *sparseAligner) solve() {
	net := &sp.network
	sp.sourceClasses = int32(len(sp.left[source]))
	sp.sinkClasses = sp.sourceClasses + int32(len(sp.members[source].ends))
	sp.sinks = sp.sinkClasses + int32(len(sp.members[sink].ends))
	net.reset(sp.sinks, sp.sinks+int32(len(sp.left[sink])))
	sp.cuts, sp.counts = extend(sp.cuts[:0], int(sp.sinkClasses)), extend(sp.counts[:0], len(sp.left[sink]))
	sp.classValues = grow(sp.classValues[:0], len(sp.members[sink].ends))
	for j, class := range sp.classOf[sink] {
		net.addSink(sp.sinks+int32(j), sp.sinkClasses+class)
		sp.classValues[class] = sp.values(sink, int32(j))
	}
	for row, class := range sp.classOf[source] {
		i := int32(row)
		values, common := sp.values(source, i), int32(0)
		for _, e := range sp.bags[source].at(i) {
			if !sp.rare(e.id) {
				common += e.count
			}
		}
		net.addInner(sp.sourceClasses+class, sp.bound(common, values, values))
		net.addSource(i, sp.sourceClasses+class, sp.bound(values, values, values))
		if twin := sp.twins[i]; twin != none {
			net.send(i, sp.sinks+twin)
		} else {
			net.waiting = append(net.waiting, i)
		}
	}
	if !net.solve() {
		return
	}
	for j, index := range sp.left[sink] {
		sp.partners[sp.many][index] = none
		if i := net.takeOrigin(sp.sinks + int32(j)); i != none {
			sp.pair(sp.left[source][i], index)
		}
	}
}

// deepen weighs the next candidates of a source row or class, more each time, and returns the bound of the rest.
func (sp *sparseAligner) deepen(node int32) int64 {
	const growth = 8
	from := &sp.cuts[node]
	pick := picker{node: node, from: *from, size: growth*from.taken + 2, best: sp.batch[:0]}
	offered := len(sp.classValues)
	if node < sp.sourceClasses {
		sp.offerRows(node, &pick)
		offered = len(sp.touched)
	} else {
		sp.offerClasses(node-sp.sourceClasses, &pick)
	}
	pick.trim()
	batch, floor := pick.best, int64(exhausted)
	if sp.batch = batch; len(batch) == pick.size {
		batch, from.next = batch[:pick.size-1], batch[pick.size-1]
		floor = from.next.bound
	}
	if from.taken == 0 && sp.metered {
		sp.looked += int64(offered)
	}
	from.taken += len(batch)
	sp.arcs += int64(len(batch))
	if sp.s.stopped(offered) || !sp.s.withinPairs(sp.group, max(sp.looked, sp.arcs)) {
		return exhausted
	}
	sp.network.reserve(node, len(batch))
	for _, c := range batch {
		i, j, ok := node, c.to-sp.sinks, true
		if node >= sp.sourceClasses {
			i, j, ok = sp.strangers(node-sp.sourceClasses, c.to-sp.sinkClasses)
		}
		if ok && !sp.s.stopped(int(sp.values(source, i))) {
			g := sp.weigh(sp.left[source][i], sp.left[sink][j])
			sp.network.addArc(node, c.to, sp.weight(g, sp.values(source, i), sp.values(sink, j)))
		}
	}
	return floor
}

// offerRows offers the sink rows that share a rare token with a source row.
func (sp *sparseAligner) offerRows(i int32, pick *picker) {
	sp.touched = sp.touched[:0]
	anyCommon := false
	for _, e := range sp.bags[source].at(i) {
		if !sp.rare(e.id) {
			anyCommon = true
			continue
		}
		for _, holder := range sp.postings.at(e.id) {
			if sp.counts[holder.id] == 0 {
				sp.touched = append(sp.touched, holder.id)
			}
			sp.counts[holder.id] += min(e.count, holder.count)
		}
	}
	sp.hold(i, 1)
	values := sp.values(source, i)
	for _, j := range sp.touched {
		shared := sp.counts[j]
		if sp.counts[j] = 0; anyCommon {
			_, shared = sp.shared(j)
		}
		pick.offer(sp.sinks+j, sp.bound(shared, values, sp.classValues[sp.classOf[sink][j]]))
	}
	sp.hold(i, 0)
}

// offerClasses offers every sink class to a source class.
func (sp *sparseAligner) offerClasses(class int32, pick *picker) {
	i := sp.members[source].at(class)[0]
	for _, e := range sp.bags[source].at(i) {
		if !sp.rare(e.id) {
			for _, holder := range sp.postings.at(e.id) {
				sp.counts[holder.id] += min(e.count, holder.count)
			}
		}
	}
	values := sp.values(source, i)
	for other, theirs := range sp.classValues {
		pick.offer(sp.sinkClasses+int32(other), sp.bound(sp.counts[other], values, theirs))
	}
	clear(sp.counts[:len(sp.classValues)])
}

// picker keeps the first size candidates from a cut on, in whatever order they are offered.
type picker struct {
	node int32
	from cut
	size int
	best []candidate
	last candidate // of a full best, or zero
}

func (p *picker) offer(to int32, bound int64) {
	if bound >= p.last.bound {
		p.consider(to, bound)
	}
}

func (p *picker) consider(to int32, bound int64) {
	c := candidate{bound: bound, tie: uint32(value.Mix(uint64(p.node)<<32 | uint64(to))), to: to}
	if p.from.taken > 0 && c.compare(p.from.next) < 0 || p.last.to != 0 && c.compare(p.last) > 0 {
		return
	}
	if p.best = append(p.best, c); len(p.best) == 2*p.size {
		p.trim()
	}
}

func (p *picker) trim() {
	slices.SortFunc(p.best, candidate.compare)
	if len(p.best) >= p.size {
		p.best, p.last = p.best[:p.size], p.best[p.size-1]
	}
}
