package value

import (
	"math/bits"
	"slices"
	"sort"
)

// pieceIndex counts how many pieces of each text of a Neighbourhood stand in another text, at about the same place.
// A text is cut into more pieces than it may have edits, so the texts that it matches have some of them.
type pieceIndex struct {
	// sizes has the size of each text's pieces, or 0 if it is not indexed.
	sizes  []uint8
	tables [longestPiece + 1]pieceTable // by size
	// found has the counts of the last search, and seen the texts for which they are not 0.
	found, seen []int32
}

// pieceTable lists pieces by their hash, and then by their place.
type pieceTable struct {
	shift  int
	starts []int32
	pieces []piece
	// first and end enclose its texts.
	first, end int
	// passed is how many pieces of each hash the search is done with, and begun lists the hashes where that is not 0.
	passed, begun []int32
	// common is the most pieces of one text that the search has left uncounted, since many texts have them.
	common int
}

type piece struct{ place, text int32 }

const (
	shortestPiece = 3
	longestPiece  = 8
)

// fewestIndexed is the number of texts from which the index pays. Tests lower it.
var fewestIndexed = 64

func (ix *pieceIndex) build(n *Neighbourhood) {
	ix.sizes = make([]uint8, len(n.texts))
	ix.found = make([]int32, len(n.texts))
	if len(n.texts) < fewestIndexed {
		return
	}
	var texts [longestPiece + 1][]int32
	for i := range n.texts {
		length := len(n.outline(i))
		size := min(length/(allowedEdits(n.m.similarity, length)+1), longestPiece)
		if size >= shortestPiece {
			ix.sizes[i] = uint8(size)
			texts[size] = append(texts[size], int32(i))
		}
	}
	for size := range texts {
		if texts[size] != nil {
			ix.tables[size].build(n, texts[size], size)
		}
	}
}

// build takes texts by rising length.
func (t *pieceTable) build(n *Neighbourhood, texts []int32, size int) {
	t.first = int(texts[0])
	t.end = int(texts[len(texts)-1]) + 1
	for place, rest := 0, texts; len(rest) > 0; {
		if len(n.outline(int(rest[0]))) < place+size {
			rest = rest[1:]
			continue
		}
		for _, text := range rest {
			t.pieces = append(t.pieces, piece{int32(place), text})
		}
		place += size
	}
	width := bits.Len(uint(len(t.pieces)))
	t.shift = 64 - width
	t.starts = make([]int32, 1<<width+1)
	t.passed = make([]int32, 1<<width)
	byPlace := slices.Clone(t.pieces)
	hashOf := func(p piece) int32 { return t.hash(n.outline(int(p.text))[p.place:][:size]) }
	for _, p := range byPlace {
		t.starts[hashOf(p)]++
	}
	for hash := range t.passed {
		t.starts[hash+1] += t.starts[hash]
	}
	for _, p := range slices.Backward(byPlace) {
		start := &t.starts[hashOf(p)]
		*start--
		t.pieces[*start] = p
	}
}

func (t *pieceTable) hash(letters []byte) int32 {
	var word uint64
	for _, c := range letters {
		word = word<<8 | uint64(c)
	}
	return int32(word * gramBase >> t.shift)
}

// search counts the pieces of the texts from first to end that stand in an outline, shifted by at most reach.
// A count can be too high.
func (ix *pieceIndex) search(s *Scratch, outline []byte, first, end, reach int) {
	for _, text := range ix.seen {
		ix.found[text] = 0
	}
	ix.seen = ix.seen[:0]
	for size := range ix.tables {
		t := &ix.tables[size]
		t.common = 0
		if t.end <= first || t.first >= end {
			continue
		}
		s.Work += int64(len(outline))
		for at := 0; at+size <= len(outline); at++ {
			pieces := t.take(t.hash(outline[at:at+size]), at-reach, at+reach)
			if len(pieces) > len(ix.found)/2 && pieces[len(pieces)-1].place == pieces[0].place {
				t.common++
				continue
			}
			s.Work += int64(len(pieces))
			for _, p := range pieces {
				if int(p.text) < first || int(p.text) >= end {
					continue
				}
				if ix.found[p.text] == 0 {
					ix.seen = append(ix.seen, p.text)
				}
				ix.found[p.text]++
			}
		}
		for _, hash := range t.begun {
			t.passed[hash] = 0
		}
		t.begun = t.begun[:0]
	}
}

// take returns the pieces of a hash between two places, but for those that the search has had before.
func (t *pieceTable) take(hash int32, lowest, highest int) []piece {
	rest := t.pieces[t.starts[hash]+t.passed[hash] : t.starts[hash+1]]
	if len(rest) == 0 || int(rest[0].place) > highest {
		return nil
	}
	end := sort.Search(len(rest), func(i int) bool { return int(rest[i].place) > highest })
	t.passed[hash] += int32(end)
	t.begun = append(t.begun, hash)
	return rest[sort.Search(end, func(i int) bool { return int(rest[i].place) >= lowest }):end]
}

// unsure returns how many pieces of a text of some length the last search did not take for granted.
func (ix *pieceIndex) unsure(text, length int) int {
	size := int(ix.sizes[text])
	if size == 0 {
		return 0
	}
	return length/size - ix.tables[size].common
}
