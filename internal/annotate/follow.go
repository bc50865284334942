package annotate

import (
	"sync"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Follower finds the rows of an earlier state of an annotation in a later one. It is safe for concurrent use.
type Follower struct {
	before, after *State

	mu sync.Mutex
	// partners has, by the first earlier row of a table, the later position of each row, or -1.
	partners map[*State][]int
}

// NewFollower takes two states of one document, read by the same taxonomy.
func NewFollower(before, after *State) *Follower {
	return &Follower{before: before, after: after, partners: map[*State][]int{}}
}

// Follow returns where the row at some positions in the outermost of these tables stands now, or nil if it is gone
// or cannot be told from others.
func (f *Follower) Follow(tables []*taxonomy.Group, positions []int) []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	before, after := f.before, f.after
	now := []int{}
	for i, position := range positions {
		earlier, later := before.tables[tables[i].ID], after.tables[tables[i].ID]
		if position >= len(earlier) {
			return nil
		}
		if f.partners[earlier[0]] == nil {
			f.partners[earlier[0]] = pairRows(earlier, later)
		}
		partner := f.partners[earlier[0]][position]
		if partner < 0 {
			return nil
		}
		now = append(now, partner)
		before, after = earlier[position], later[partner]
	}
	return now
}

// pairRows gives each earlier row the later one with the same content. Of the rest, it pairs those that have most
// of their cells in common, where no other row has as many.
func pairRows(earlier, later []*State) []int {
	p := pairing{partners: make([]int, len(earlier)), taken: make([]bool, len(later))}
	for i := range p.partners {
		p.partners[i] = -1
	}
	p.pairEqual(earlier, later, func(row *State) uint64 { return row.whole })
	p.pairEqual(earlier, later, func(row *State) uint64 { return row.own })
	p.pairAlike(earlier, later)
	return p.partners
}

type pairing struct {
	partners []int
	taken    []bool
}

func (p *pairing) pair(i, j int) {
	p.partners[i] = j
	p.taken[j] = true
}

func (p *pairing) pairEqual(earlier, later []*State, key func(*State) uint64) {
	free := map[uint64][]int{}
	for j, row := range later {
		switch {
		case p.taken[j]:
		case j < len(earlier) && p.partners[j] < 0 && key(earlier[j]) == key(row): // of equal rows, each keeps its place
			p.pair(j, j)
		default:
			free[key(row)] = append(free[key(row)], j)
		}
	}
	for i, row := range earlier {
		if equal := free[key(row)]; p.partners[i] < 0 && len(equal) > 0 {
			p.pair(i, equal[0])
			free[key(row)] = equal[1:]
		}
	}
}

func (p *pairing) pairAlike(earlier, later []*State) {
	// A value that many rows have tells none of them apart, and would make this quadratic.
	const commonValue = 32
	withValue := map[uint64][]int{}
	for j, row := range later {
		for _, cell := range row.cells {
			if !p.taken[j] {
				withValue[cell] = append(withValue[cell], j)
			}
		}
	}
	for i, row := range earlier {
		if p.partners[i] >= 0 {
			continue
		}
		best, most, tied := -1, 0, false
		for _, cell := range row.cells {
			if len(withValue[cell]) > commonValue {
				continue
			}
			for _, j := range withValue[cell] {
				shared := row.sharedCells(later[j])
				if p.taken[j] || j == best || shared < most {
					continue
				}
				tied = shared == most
				best, most = j, shared
			}
		}
		if best >= 0 && !tied && 2*most >= len(row.cells) {
			p.pair(i, best)
		}
	}
}

func (s *State) sharedCells(other *State) (count int) {
	for id, cell := range s.cells {
		if other.cells[id] == cell {
			count++
		}
	}
	return count
}
