package value

import (
	"math/bits"
	"slices"
	"sort"
)

// Bounds of the edit distance, in time that grows with the length. They decide most comparisons of long texts.

// gramHash rolls over the runs of so many letters in a text, its grams.
type gramHash[L letter] struct {
	text   []L
	size   int
	end    int // of the gram
	hash   uint64
	oldest uint64 // the weight of a letter that leaves
}

const gramBase = 0x9e3779b97f4a7c15

func gramsOf[L letter](text []L, size int) gramHash[L] {
	g := gramHash[L]{text: text, size: size, oldest: gramBase}
	for ; g.end < min(size-1, len(text)); g.end++ {
		g.hash = (g.hash + uint64(text[g.end])) * gramBase
		g.oldest *= gramBase
	}
	return g
}

// next moves on by a letter, which the text must have, and returns the hash. Its top bits are the best.
func (g *gramHash[L]) next() uint64 {
	hash := (g.hash + uint64(g.text[g.end])) * gramBase
	g.end++
	g.hash = hash - uint64(g.text[g.end-g.size])*g.oldest
	return (hash ^ hash>>32) * gramBase
}

// surelyExceeds reports whether the short text has more than limit separate grams that the long one lacks, as far to
// either side as limit edits can shift them. Each of those takes an edit of its own.
func (c comparison[L]) surelyExceeds(limit int) bool {
	gap := len(c.long) - len(c.short)
	reach := (limit - gap) / 2
	width := bits.Len(uint(4 * limit))
	lastEnd := make([]int32, 1<<width) // of a gram of the long text with this hash
	tried := 0
	// Long grams are too few, and short ones are all there.
	for _, percent := range []int{85, 70, 50} {
		size := len(c.short) / (limit + 1) * percent / 100
		if size < 2 || size == tried || c.stopped() {
			continue
		}
		tried = size
		clear(lastEnd)
		c.Work += int64(len(c.short) + len(c.long))
		own := gramsOf(c.short, size)
		other := gramsOf(c.long, size)
		lacking := 0
		taken := 0 // the end of the last gram that counted
		for own.end < len(c.short) {
			hash := own.next()
			for other.end < min(own.end+gap+reach, len(c.long)) {
				at := other.next() >> (64 - width)
				lastEnd[at] = int32(other.end)
			}
			if own.end-size >= taken && int(lastEnd[hash>>(64-width)]) < max(1, own.end-reach) {
				taken = own.end
				lacking++
			}
		}
		if lacking > limit {
			return true
		}
	}
	return false
}

// fitsRoughly reports whether a path of at most limit edits lies near the passages that the texts share.
// Otherwise it returns the most rows that such a path lasted.
func (c comparison[L]) fitsRoughly(limit int) (fits bool, rows int) {
	// Long passages tell their place even in a text of few words, short ones survive many edits, and a text that
	// repeats itself needs none.
	for _, size := range []int{32, 12, 0} {
		fits, lasted := c.fitsAlong(c.guide(size), limit)
		rows = max(rows, lasted)
		if fits {
			return true, rows
		}
	}
	return false, rows
}

// cell is a place in the table of distances.
type cell struct{ row, column int32 }

// guide returns a longest chain of cells, from the first to the last, at which both texts have a gram that seems
// to be unique in the short one.
func (c comparison[L]) guide(size int) []cell {
	// Both texts take the same one in so many grams, by its hash.
	const stride = 8
	var shared []cell
	if size > 0 && !c.stopped() {
		type sample struct{ check, row int32 } // the row is 0 for a gram that repeats
		width := bits.Len(uint(2 * len(c.short) / stride))
		samples := make([]sample, 1<<width)
		for g := gramsOf(c.short, size); g.end < len(c.short); {
			hash := g.next()
			if hash>>32%stride != 0 {
				continue
			}
			known := &samples[hash>>(64-width)]
			if known.check == int32(hash>>8) {
				known.row = 0
			} else {
				*known = sample{int32(hash >> 8), int32(g.end)}
			}
		}
		for g := gramsOf(c.long, size); g.end < len(c.long); {
			hash := g.next()
			known := &samples[hash>>(64-width)]
			if hash>>32%stride == 0 && known.check == int32(hash>>8) && known.row > 0 {
				shared = append(shared, cell{known.row, int32(g.end)})
			}
		}
		c.Work += int64(len(c.short) + len(c.long))
	}
	return slices.Concat([]cell{{}}, longestChain(shared), []cell{{int32(len(c.short)), int32(len(c.long))}})
}

// longestChain takes cells by rising column, and returns the most of them whose rows rise too.
func longestChain(cells []cell) []cell {
	if len(cells) == 0 {
		return nil
	}
	var ends []int32 // of the chain of each length that ends in the lowest row
	before := make([]int32, len(cells))
	for i, c := range cells {
		length := len(ends)
		if length > 0 && cells[ends[length-1]].row >= c.row {
			length = sort.Search(length, func(k int) bool { return cells[ends[k]].row >= c.row })
		}
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, 0)
		}
		ends[length] = int32(i)
	}
	chain := make([]cell, len(ends))
	at := ends[len(ends)-1]
	for k := range slices.Backward(chain) {
		chain[k] = cells[at]
		at = before[at]
	}
	return chain
}

// fitsAlong follows a narrow band around the lines between the cells of a guide, until it has passed the limit.
func (c comparison[L]) fitsAlong(guide []cell, limit int) (fits bool, rows int) {
	margin := wideBand / 16
	b := c.newBand()
	column := 0 // of the guide, in the row that the band is in
	for rows < len(c.short) {
		top := rows
		rows = min(top+stripRows, len(c.short))
		b.skipTo(column - margin)
		for len(guide) > 2 && int(guide[1].row) <= rows {
			guide = guide[1:]
		}
		from := guide[0]
		to := guide[1]
		column = int(to.column)
		if rows < int(to.row) {
			column = int(from.column) + (rows-int(from.row))*int(to.column-from.column)/int(to.row-from.row)
		}
		b.advance(top, rows, min(column+margin, len(c.long)))
		// No distance in the band is below that at its end by more than its width.
		if b.end-(len(c.editor.steps)-b.from) > limit || c.stopped() {
			return false, rows
		}
	}
	return b.end <= limit, rows
}
