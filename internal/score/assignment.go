package score

import "math"

// assignment is the Hungarian method with shortest augmenting paths, on a full matrix.
type assignment struct {
	rowPrice, columnPrice, distance []int64
	owner, via, columns, waiting    []int32
}

// solve gives each of n rows its own of m >= n columns, with the greatest sum of weights.
// It returns the row of each column, or none.
func (a *assignment) solve(weights []int64, n, m int) []int32 {
	a.rowPrice, a.columnPrice, a.distance = grow(a.rowPrice[:0], n), extend(a.columnPrice[:0], m), grow(a.distance[:0], m)
	a.owner, a.via, a.waiting = unpaired(a.owner, m), grow(a.via[:0], m), a.waiting[:0]
	// Most rows can simply have their best column.
	for i := range n {
		row, best := weights[i*m:][:m], 0
		for j, w := range row {
			if w > row[best] || w == row[best] && a.owner[best] != none {
				best = j
			}
		}
		if a.rowPrice[i] = row[best]; a.owner[best] == none {
			a.owner[best] = int32(i)
		} else {
			a.waiting = append(a.waiting, int32(i))
		}
	}
	for _, i := range a.waiting {
		a.augment(weights, i, m)
	}
	return a.owner
}

// augment gives a row a column, by the chain of moves that loses the least.
// Throughout, rowPrice + columnPrice is at least the weight, and equal to it on the pairs made.
func (a *assignment) augment(weights []int64, start int32, m int) {
	a.columns = counting(a.columns, m)
	for j := range a.distance {
		a.distance[j] = math.MaxInt64
	}
	open, last, reached := a.columns, int32(none), int64(0)
	for i := start; i != none; i = a.owner[last] {
		row, base := weights[int(i)*m:][:m], reached+a.rowPrice[i]
		nearest := 0
		reached = math.MaxInt64
		for k, j := range open {
			if d := base + a.columnPrice[j] - row[j]; d < a.distance[j] {
				a.distance[j], a.via[j] = d, last
			}
			if d := a.distance[j]; d < reached || d == reached && a.owner[j] == none {
				nearest, reached = k, d
			}
		}
		open[0], open[nearest] = open[nearest], open[0]
		last, open = open[0], open[1:]
	}
	a.rowPrice[start] -= reached
	for _, j := range a.columns[:m-len(open)-1] {
		a.columnPrice[j] += reached - a.distance[j]
		a.rowPrice[a.owner[j]] -= reached - a.distance[j]
	}
	for ; a.via[last] != none; last = a.via[last] {
		a.owner[last] = a.owner[a.via[last]]
	}
	a.owner[last] = start
}
