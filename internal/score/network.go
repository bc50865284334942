package score

import (
	"math"
	"slices"
)

// exhausted is the floor of a node that has all its arcs.
const exhausted = math.MinInt64 / 2

// network sends one unit from each source to a sink of its own, with the greatest sum of weights. Arcs have no capacity.
//
// It is the primal-dual method. Every arc keeps price(from) >= weight + price(to), and only arcs where the two are
// equal, the tight ones, carry flow. Sinks start at the price 0 and keep it while they are free. It sends all that
// tight arcs allow, lowers prices until another path is tight, and repeats; many ties thus make it faster, not slower.
//
// A node gets its arcs on demand. For those still missing, weight + price(to) is at most its floor; prices only fall,
// so they cannot be tight before the node's price has come down to the floor.
type network struct {
	// deepen adds arcs to a node and returns its new floor.
	deepen  func(node int32) int64
	stopped func(work int) bool

	nodes   []node
	prices  []int64
	sinks   int32   // the first sink
	waiting []int32 // sources that have not sent their unit
	round   int32
	queue   []visit
	settled []int32
}

type node struct {
	arcs   []arc
	from   []int32 // where each unit that enters comes from
	floor  int64
	spare  int32 // free sinks: the node itself, or those that it leads straight to
	feeder int32 // of a sink: the node whose spare counts it

	// The rest holds for one round, of searching or of repricing.
	round                int32
	closed               bool // on the current path, a dead end, or settled
	peek, next, giveBack int  // how far the search has come in arcs, in arcs again, and in from
	distance             int64
}

type arc struct {
	weight int64
	to     int32
}

func (net *network) reset(sinks, size int32) {
	net.nodes, net.sinks, net.waiting, net.round = grow(net.nodes[:0], int(size)), sinks, net.waiting[:0], 0
	net.prices = extend(net.prices[:0], int(size))
	for i := range net.nodes {
		n := &net.nodes[i]
		*n = node{arcs: n.arcs[:0], from: n.from[:0], floor: exhausted}
	}
}

func (net *network) reserve(from int32, arcs int) {
	net.nodes[from].arcs = slices.Grow(net.nodes[from].arcs, arcs)
}

func (net *network) addArc(from, to int32, weight int64) {
	net.nodes[from].arcs = append(net.nodes[from].arcs, arc{weight, to})
}

func (net *network) addSink(at, feeder int32) {
	net.addArc(feeder, at, 0)
	net.nodes[at].spare, net.nodes[at].feeder = 1, feeder
	net.nodes[feeder].spare++
}

// addInner prepares a node whose arcs weigh at most bound.
func (net *network) addInner(at int32, bound int64) {
	net.prices[at], net.nodes[at].floor = bound, bound
}

// addSource is addInner for a source, whose first arc leads to an inner node for nothing.
func (net *network) addSource(at, inner int32, bound int64) {
	net.addInner(at, bound)
	net.addArc(at, inner, 0)
}

// send starts with a unit on an arc whose weight is the source's bound.
func (net *network) send(source, sink int32) {
	net.fill(sink)
	net.nodes[sink].from = append(net.nodes[sink].from, source)
}

func (net *network) fill(sink int32) {
	n := &net.nodes[sink]
	n.spare = 0
	net.nodes[n.feeder].spare--
}

// takeOrigin removes the unit in a sink and returns its source, or none.
func (net *network) takeOrigin(sink int32) int32 {
	origin := int32(none)
	for n := &net.nodes[sink]; len(n.from) > 0; n = &net.nodes[origin] {
		origin, n.from = n.from[len(n.from)-1], n.from[:len(n.from)-1]
	}
	return origin
}

// solve reports whether it finished without being stopped.
func (net *network) solve() bool {
	for _, at := range net.waiting {
		inner, best := net.nodes[at].arcs[0].to, net.bestArc(at, 1)
		if net.prices[inner] > best {
			net.prices[inner] = max(0, net.bestArc(inner, 0))
		}
		net.prices[at] = max(best, net.prices[inner])
	}
	for len(net.waiting) > 0 && !net.stopped(len(net.waiting)) {
		before := len(net.waiting)
		net.round++
		if net.waiting = slices.DeleteFunc(net.waiting, net.search); len(net.waiting) == before {
			net.reprice()
		}
	}
	return !net.stopped(0)
}

// bestArc returns the greatest weight among a node's arcs from the first given on, missing ones included.
func (net *network) bestArc(at int32, first int) int64 {
	n, best := &net.nodes[at], int64(exhausted)
	for {
		for ; first < len(n.arcs); first++ {
			best = max(best, n.arcs[first].weight)
		}
		if n.floor <= best || net.stopped(1) {
			return best
		}
		n.floor = net.deepen(at)
	}
}

func (net *network) enter(at int32) *node {
	n := &net.nodes[at]
	if n.round != net.round {
		n.round, n.closed, n.peek, n.next, n.giveBack, n.distance = net.round, false, 0, 0, 0, math.MaxInt64
	}
	return n
}

// search moves one unit from a node to a free sink, along tight arcs and against flow. Within a round it never
// goes back to what failed, so a round takes one pass; only a round that sends nothing proves that nothing can be sent.
func (net *network) search(at int32) bool {
	n := net.enter(at)
	if n.closed || net.stopped(4) {
		return false
	}
	if at >= net.sinks && n.spare > 0 {
		net.fill(at)
		return true
	}
	n.closed = true
	for !net.searchArcs(at, &n.peek, 1) && !net.searchBack(n) && !net.searchArcs(at, &n.next, 0) {
		if net.prices[at] > n.floor || net.stopped(1) {
			return false
		}
		n.floor = net.deepen(at)
	}
	n.closed = false
	return true
}

// searchArcs tries the tight arcs that lead to nodes with the given spare or more.
func (net *network) searchArcs(at int32, cursor *int, spare int32) bool {
	for n := &net.nodes[at]; *cursor < len(n.arcs); *cursor++ {
		a := n.arcs[*cursor]
		if to := &net.nodes[a.to]; net.prices[at] == a.weight+net.prices[a.to] && to.spare >= spare && net.search(a.to) {
			to.from = append(to.from, at)
			return true
		}
	}
	return false
}

// searchBack tries to make room in a node by sending one of the units that enter it elsewhere.
func (net *network) searchBack(n *node) bool {
	for ; n.giveBack < len(n.from); n.giveBack++ {
		if net.search(n.from[n.giveBack]) {
			last := len(n.from) - 1
			n.from[n.giveBack], n.from = n.from[last], n.from[:last]
			return true
		}
	}
	return false
}

// visit is an entry of Dijkstra's queue: a node, or the moment at which it needs more arcs.
type visit struct {
	distance int64
	at       int32
	deepen   bool
}

// reprice finds how far the nearest free sink is from the waiting sources, and lowers the prices of all that is nearer.
func (net *network) reprice() {
	net.round++
	net.queue, net.settled = net.queue[:0], net.settled[:0]
	for _, at := range net.waiting {
		net.relax(at, 0)
	}
	for !net.stopped(4) {
		v := net.pop()
		n, first := &net.nodes[v.at], 0
		switch {
		case v.deepen:
			first = len(n.arcs)
			n.floor = net.deepen(v.at)
		case n.closed:
			continue
		case v.at >= net.sinks && n.spare > 0:
			for _, at := range net.settled {
				net.prices[at] -= v.distance - net.nodes[at].distance
			}
			return
		default:
			n.closed, net.settled = true, append(net.settled, v.at)
			for _, back := range n.from {
				net.relax(back, n.distance)
			}
		}
		base := n.distance + net.prices[v.at]
		for _, a := range n.arcs[first:] {
			net.relax(a.to, base-a.weight-net.prices[a.to])
		}
		if n.floor != exhausted {
			net.push(visit{base - n.floor, v.at, true})
		}
	}
}

func (net *network) relax(at int32, distance int64) {
	if n := net.enter(at); distance < n.distance {
		n.distance = distance
		net.push(visit{distance: distance, at: at})
	}
}

// before puts the deepest nodes first among equals, and deepening last, so that the search ends as soon as it can.
func (v visit) before(other visit) bool {
	if v.distance != other.distance {
		return v.distance < other.distance
	}
	if v.deepen != other.deepen {
		return other.deepen
	}
	return v.at > other.at
}

// push and pop keep a binary heap; container/heap would allocate for each visit.
func (net *network) push(v visit) {
	q := append(net.queue, v)
	for i := len(q) - 1; i > 0 && q[i].before(q[(i-1)/2]); i = (i - 1) / 2 {
		q[i], q[(i-1)/2] = q[(i-1)/2], q[i]
	}
	net.queue = q
}

func (net *network) pop() visit {
	top, q := net.queue[0], net.queue[:len(net.queue)-1]
	net.queue[0] = net.queue[len(q)]
	for i, child := 0, 1; child < len(q); i, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].before(q[child]) {
			child++
		}
		if !q[child].before(q[i]) {
			break
		}
		q[i], q[child] = q[child], q[i]
	}
	net.queue = q
	return top
}
