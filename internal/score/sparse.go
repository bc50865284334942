package score

import (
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
	classPrints                []footprint // of each sink class
	counts, touched            []int32
	lanes, sums                []uint64
	batchSizes                 []int // of the latest arcs of each source row and class
	joined                     []bool
	batch                      []candidate
	// metered says that the table could pass the limit, so that the pairs looked at are counted against it.
	metered      bool
	looked, arcs int64
	// share is how much of the work on texts is allowed so far. The others are the scratch's figures from before solving.
	share                float64
	workBefore, mostWork int64
}

func (al *aligner) alignSparse() {
	if al.sparse == nil {
		al.sparse = &sparseAligner{aligner: al, slacks: map[*field]uint32{}}
		al.sparse.network.deepen, al.sparse.network.stopped = al.sparse.deepen, al.s.stopped
	}
	sp := al.sparse
	sp.left = [2][]int32{al.ordered(al.few), al.ordered(al.many)}
	sp.documents = [2]*flatDocument{&al.s.documents[al.few], &al.s.documents[al.many]}
	sp.loadRows()
	twins := sp.pairTwins()
	pairs := int64(len(sp.left[source])-twins) * int64(len(sp.left[sink])-twins)
	if pairs > 0 {
		// Where matching is transitive, parting two identical rows never gains anything. Elsewhere it can:
		// with a tolerance of 1, the lists 1, 2 and 2, 3 match in full only if 2 is not paired with 2.
		if sp.transitive() {
			sp.dropTwins()
		}
		if sp.metered = !sp.build(al.s, pairs) && pairs > al.s.limits.MaxRowPairs; sp.metered && !al.s.withinPairs(al.group, sp.leastPairs()) {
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
		head := &sp.twinHeads[sp.numbers.add(sp.documents[sink].digest(at, identity))]
		sp.twinNext[j], *head = *head, int32(j)
	}
	for i, at := range sources {
		if id := sp.numbers.find(sp.documents[source].digest(at, identity)); id != none && sp.twinHeads[id] != none {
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
	sp.each(func(_ int, f *field, l *leaf) {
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

// bound is the most that two rows can weigh if so many of their values could match.
func (sp *sparseAligner) bound(shared int32, a, b footprint) int64 {
	overlap := a.overlap(b)
	return sp.weight(gain{min(int64(shared), overlap), overlap}, a.values, b.values)
}

func (sp *sparseAligner) solve() {
	net := &sp.network
	sp.sourceClasses = int32(len(sp.left[source]))
	sp.sinkClasses = sp.sourceClasses + int32(len(sp.members[source].ends))
	sp.sinks = sp.sinkClasses + int32(len(sp.members[sink].ends))
	net.reset(sp.sinks, sp.sinks+int32(len(sp.left[sink])))
	sp.joined = extend(sp.joined[:0], len(net.nodes))
	sp.batchSizes, sp.counts = extend(sp.batchSizes[:0], int(sp.sinkClasses)), extend(sp.counts[:0], len(sp.left[sink]))
	sp.classPrints, sp.lanes = grow(sp.classPrints[:0], len(sp.members[sink].ends)), sp.lanes[:0]
	for j, class := range sp.classOf[sink] {
		net.addSink(sp.sinks+int32(j), sp.sinkClasses+class)
		sp.classPrints[class] = sp.footprints[sink][j]
	}
	for row, class := range sp.classOf[source] {
		i := int32(row)
		own, common := sp.footprints[source][i], int32(0)
		sp.documents[source].digest(sp.index.rows[source][i], func(_ *field, l *leaf) uint64 {
			if sp.common(l) {
				common++
			}
			return 0
		})
		net.addInner(sp.sourceClasses+class, sp.bound(common, own, own))
		net.addSource(i, sp.sourceClasses+class, sp.bound(own.values, own, own))
		if twin := sp.twins[i]; twin != none {
			net.send(i, sp.sinks+twin)
		} else {
			net.waiting = append(net.waiting, i)
		}
	}
	sp.share = 0
	sp.workBefore = sp.s.scratch.Work
	sp.mostWork = sp.s.scratch.MostWork
	solved := net.solve()
	sp.s.scratch.MostWork = sp.mostWork
	if !solved {
		return
	}
	for j, index := range sp.left[sink] {
		sp.partners[sp.many][index] = none
		if i := net.takeOrigin(sp.sinks + int32(j)); i != none {
			sp.pair(sp.left[source][i], index)
		}
	}
}

// deepen weighs the next candidates of a source row or class, more each time, and returns the worth of the rest.
func (sp *sparseAligner) deepen(node int32) int64 {
	net, before := &sp.network, sp.batchSizes[node]
	floor, size := int64(exhausted), before+before/2+2
	if node >= sp.sourceClasses {
		size += 2 // a class has far more candidates to go through each time
	}
	batch, offered := sp.pickCandidates(node, size+1)
	if len(batch) > size {
		batch, floor = batch[:size], batch[size].worth
	}
	if before == 0 && sp.metered {
		sp.looked += int64(offered)
	}
	sp.batchSizes[node] = len(batch)
	sp.arcs += int64(len(batch))
	if sp.s.stopped(offered) || !sp.s.withinPairs(sp.group, max(sp.looked, sp.arcs)) {
		return exhausted
	}
	if before == 0 {
		sp.paceTexts(node)
	}
	net.reserve(node, len(batch))
	for _, c := range batch {
		weight := c.worth - net.prices[c.to]
		if !sp.exact {
			weight = sp.weighArc(node, c.to)
		}
		net.addArc(node, c.to, weight)
	}
	return floor
}

// pickCandidates returns a node's best candidates, and how many pairs of rows it took to find them.
func (sp *sparseAligner) pickCandidates(node int32, size int) (best []candidate, offered int) {
	pick := picker{node: node, prices: sp.network.prices, joined: sp.joined, size: size, best: sp.batch[:0], last: candidate{worth: exhausted}}
	arcs := sp.network.nodes[node].arcs
	for _, a := range arcs {
		sp.joined[a.to] = true
	}
	if node < sp.sourceClasses {
		sp.offerRows(node, &pick)
		offered = len(sp.touched)
	} else {
		sp.offerClasses(node-sp.sourceClasses, &pick)
		offered = len(sp.classPrints) / classPairs
	}
	for _, a := range arcs {
		sp.joined[a.to] = false
	}
	slices.SortFunc(pick.best, candidate.compare)
	sp.batch = pick.best
	return pick.best, offered
}

// weighArc weighs two rows, or two classes by rows that share no rare token. Where they have no such rows any low
// weight will do, since better arcs join all of their pairs.
func (sp *sparseAligner) weighArc(from, to int32) int64 {
	i, j, ok := from, to-sp.sinks, true
	if from >= sp.sourceClasses {
		i, j, ok = sp.unrelatedRows(from-sp.sourceClasses, to-sp.sinkClasses)
	}
	values := sp.footprints[source][i].values
	if !ok || sp.s.stopped(int(values)) {
		return 0
	}
	return sp.weight(sp.weigh(sp.left[source][i], sp.left[sink][j]), values, sp.footprints[sink][j].values)
}
