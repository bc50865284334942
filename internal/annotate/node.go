package annotate

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// node is a JSON value that can be changed. The zero node is null.
type node struct {
	kind   record.Kind
	scalar record.Node
	// key is set on the members of an object.
	key      string
	children []*node
}

func unpack(t record.Tree) *node { return unpackNode(t.Root(), t.Keys(nil)) }

func unpackNode(from record.Node, keys [][]byte) *node {
	n := &node{kind: from.Kind()}
	switch n.kind {
	case record.Object:
		for key, member := range from.Members() {
			n.add(string(keys[key]), unpackNode(member, keys))
		}
	case record.Array:
		for _, item := range from.Items() {
			n.add("", unpackNode(item, keys))
		}
	default:
		n.scalar = from
	}
	return n
}

func (n *node) pack() record.Tree {
	var b record.Builder
	n.write(&b)
	return b.Finish(nil)
}

func (n *node) write(b *record.Builder) {
	switch n.kind {
	case record.Object:
		b.BeginObject()
	case record.Array:
		b.BeginArray()
	default:
		b.Copy(n.scalar, nil)
		return
	}
	for _, child := range n.children {
		if n.kind == record.Object {
			b.Key([]byte(child.key))
		}
		child.write(b)
	}
	b.End()
}

func newObject() *node { return &node{kind: record.Object} }

func (n *node) add(key string, child *node) *node {
	child.key, n.children = key, append(n.children, child)
	return child
}

func (n *node) remove(child *node) {
	n.children = slices.DeleteFunc(n.children, func(other *node) bool { return other == child })
}

// become gives n another value under the same key.
func (n *node) become(other *node) {
	n.kind, n.scalar, n.children = other.kind, other.scalar, other.children
}

// blank reports whether n is null, white space or an empty list or object.
func (n *node) blank() bool { return len(n.children) == 0 && value.Blank(n.scalar.Text()) }

// items returns the elements of a list, those of lists within it in their place. Anything else is a list of itself.
func (n *node) items() []*node {
	if n.kind != record.Array {
		return []*node{n}
	}
	var items []*node
	for _, child := range n.children {
		items = append(items, child.items()...)
	}
	return items
}

// objects returns the object that n is, or those that it lists, if it holds no other value.
func (n *node) objects() []*node {
	var objects []*node
	for _, item := range n.items() {
		if item.kind == record.Object {
			objects = append(objects, item)
		} else if !item.blank() {
			return nil
		}
	}
	return objects
}

// asList turns n into a list of what it holds.
func (n *node) asList() *node {
	if n.kind != record.Array {
		was := *n
		if n.become(&node{kind: record.Array}); !was.blank() {
			n.add("", &was)
		}
	}
	return n
}

// join adds the values of other to those of n.
func (n *node) join(other *node) {
	if n.blank() {
		n.become(other)
	} else if !other.blank() {
		n.children = append(n.asList().children, other.items()...)
	}
}
