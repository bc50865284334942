package record

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// Hash is equal for trees that differ only in key order, list order, or null, blank and empty members.
// It is 0 for a tree with no value at all. Hashes are stored, so the function never changes.
// A null among the answers of an anyOf counts, since it makes a missing value right.
func (t Tree) Hash() uint64 {
	var space [64]uint64
	keys := space[:0]
	for table := t.KeyTable(); len(table) > 0; {
		size, n := binary.Uvarint(table)
		end := n + int(size)
		keys = append(keys, xxh3.Hash(table[n:end]))
		table = table[end:]
	}
	return t.Root().hash(keys)
}

// hash sums the hashes of children, since a sum ignores their order but not their number.
func (n Node) hash(keys []uint64) uint64 {
	var sum uint64
	kind := n.Kind()
	switch kind {
	case Object:
		for c := n.Children(); len(c) > 0; {
			key, member, rest := c.Member()
			h := member.hash(keys)
			if h != 0 {
				if keys[key] == anyOfHash && member.listsNothing() {
					h++
				}
				sum += mix(h ^ keys[key])
			}
			c = rest
		}
	case Array:
		for c := n.Children(); len(c) > 0; {
			item, rest := c.Item()
			sum += item.hash(keys)
			c = rest
		}
	default:
		if text := n.Text(); len(bytes.TrimSpace(text)) > 0 {
			sum = xxh3.Hash(text)
		}
	}
	if sum == 0 {
		return 0
	}
	return mix(sum + uint64(kind))
}

var anyOfHash = xxh3.HashString(AnyOf)

// listsNothing reports whether a list has null or blank text among its items.
func (n Node) listsNothing() bool {
	for _, item := range n.Items() {
		if !item.HasValue() {
			return true
		}
	}
	return false
}

// mix is the finalizer of SplitMix64.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
