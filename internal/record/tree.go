package record

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// Tree is a JSON value packed for storing and for walking without allocation. It keeps key order and the
// spelling of numbers. The layout is part of the store's format:
//
//	tree   = uint32 offset of the key table, node, key table
//	node   = tag | short tag with the length, bytes | long tag, uint32 length, bytes or children
//	member = uvarint index into the key table, node
//	key    = uvarint length, bytes
//
// The nil Tree is "no value".
type Tree []byte

// Node is one value inside a Tree. The nil Node is null.
type Node []byte

// Kind is the JSON type of a Node.
type Kind uint8

// The kinds, which are also the tags of nodes that do not hold their length in the tag.
const (
	Null Kind = iota
	False
	True
	Object
	Array
	String
	Number
)

const (
	shortNumber = 64  // tags 64 to 127: a number of tag-64 bytes
	shortString = 128 // tags 128 to 255: a string of tag-128 bytes
	longHeader  = 5
)

// Root returns the outermost value.
func (t Tree) Root() Node {
	if len(t) == 0 {
		return nil
	}
	return Node(t[4:binary.LittleEndian.Uint32(t)])
}

// KeyTable returns the packed keys. Trees with equal tables give equal keys the same index.
func (t Tree) KeyTable() []byte {
	if len(t) == 0 {
		return nil
	}
	return t[binary.LittleEndian.Uint32(t):]
}

// Keys appends the tree's distinct keys to dst, in the order of their indexes.
func (t Tree) Keys(dst [][]byte) [][]byte {
	for table := t.KeyTable(); len(table) > 0; {
		size, n := binary.Uvarint(table)
		end := n + int(size)
		dst = append(dst, table[n:end])
		table = table[end:]
	}
	return dst
}

// Kind returns the node's JSON type.
func (n Node) Kind() Kind {
	switch {
	case len(n) == 0:
		return Null
	case n[0] >= shortString:
		return String
	case n[0] >= shortNumber:
		return Number
	}
	return Kind(n[0])
}

var trueText, falseText = []byte("true"), []byte("false")

// Text returns a string's content, or the literal of a number or boolean. It is nil for other kinds.
func (n Node) Text() []byte {
	if len(n) == 0 {
		return nil
	}
	if n[0] >= shortNumber {
		return n[1:]
	}
	switch Kind(n[0]) {
	case String, Number:
		return n[longHeader:]
	case True:
		return trueText
	case False:
		return falseText
	default:
		return nil
	}
}

// HasValue reports whether the node is or holds anything but null and blank text.
func (n Node) HasValue() bool {
	for _, member := range n.Members() {
		if member.HasValue() {
			return true
		}
	}
	for _, item := range n.Items() {
		if item.HasValue() {
			return true
		}
	}
	return len(bytes.TrimSpace(n.Text())) > 0
}

// Cursor steps through the children of an object or array. It is exhausted when its length is 0.
type Cursor []byte

// Children returns a cursor, which is empty for a scalar.
func (n Node) Children() Cursor {
	if len(n) == 0 || (Kind(n[0]) != Object && Kind(n[0]) != Array) {
		return nil
	}
	return Cursor(n[longHeader:])
}

// Item returns an array's next element and the cursor after it.
func (c Cursor) Item() (Node, Cursor) {
	size := 1
	switch tag := int(c[0]); {
	case tag >= shortString:
		size += tag - shortString
	case tag >= shortNumber:
		size += tag - shortNumber
	case tag >= int(Object):
		size = longHeader + int(binary.LittleEndian.Uint32(c[1:]))
	}
	return Node(c[:size]), c[size:]
}

// Member returns the key index and value of an object's next member, and the cursor after it.
func (c Cursor) Member() (int, Node, Cursor) {
	key, n := uint64(c[0]), 1
	if key >= 0x80 {
		key, n = binary.Uvarint(c)
	}
	node, rest := c[n:].Item()
	return int(key), node, rest
}

// Items yields the elements of an array with their positions.
func (n Node) Items() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		if n.Kind() != Array {
			return
		}
		c := n.Children()
		for i := 0; len(c) > 0; i++ {
			item, rest := c.Item()
			if !yield(i, item) {
				return
			}
			c = rest
		}
	}
}

// Members yields the members of an object with their key indexes.
func (n Node) Members() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		if n.Kind() != Object {
			return
		}
		for c := n.Children(); len(c) > 0; {
			key, member, rest := c.Member()
			if !yield(key, member) {
				return
			}
			c = rest
		}
	}
}
