package score

import "math/bits"

// numbering gives fingerprints the numbers 0, 1, 2… in the order in which they come. Unlike a map, it is reset at
// the cost of its next use, not of its largest.
type numbering struct {
	slots []int32 // a number plus one, or 0
	keys  []uint64
}

// reset makes room for up to size fingerprints.
func (t *numbering) reset(size int) {
	t.slots, t.keys = extend(t.slots[:0], 2<<bits.Len(uint(size+size/2))), t.keys[:0]
}

func (t *numbering) slot(key uint64) *int32 {
	for i := key; ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == 0 || t.keys[*slot-1] == key {
			return slot
		}
	}
}

// find returns the key's number, or none.
func (t *numbering) find(key uint64) int32 { return *t.slot(key) - 1 }

// add returns the key's number, which is the next one if the key is new.
func (t *numbering) add(key uint64) int32 {
	slot := t.slot(key)
	if *slot == 0 {
		t.keys = append(t.keys, key)
		*slot = int32(len(t.keys))
	}
	return *slot - 1
}

func (t *numbering) len() int { return len(t.keys) }
