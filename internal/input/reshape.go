package input

import "github.com/fieldscore/fieldscore/internal/record"

// node is a value that can be moved, with its confidence. Only objects, and lists that have any, are taken apart.
type node struct {
	key      string      // as a member
	kind     record.Kind // Object, Array, or Null for a value that is kept whole
	children []*node

	value, confidence record.View
}

func unpack(key string, v, confidence record.View) *node {
	n := &node{key: key}
	confidences := confidence.Companion()
	switch {
	case !hasGroups(v):
		n.value = v
		n.confidence = confidence
	case v.Is(record.Object):
		n.kind = record.Object
		for key, member := range v.Members() {
			n.children = append(n.children, unpack(string(key), member, confidences.Member(key)))
		}
	default:
		n.kind = record.Array
		for _, item := range v.Items() {
			n.children = append(n.children, unpack("", item, confidences.NextItem()))
		}
	}
	return n
}

// hasGroups reports whether v is an object with fields, or a list that has one.
func hasGroups(v record.View) bool {
	for _, item := range v.Items() {
		if hasGroups(item) {
			return true
		}
	}
	return v.Is(record.Object) && !v.IsAnyOf()
}

func (n *node) hasValue() bool {
	for _, child := range n.children {
		if child.hasValue() {
			return true
		}
	}
	return n.value.HasValue()
}

// pack returns the tree of the part that each whole value gives: itself or its confidence.
func (n *node) pack(part func(*node) record.View) record.Tree {
	var b record.Builder
	n.write(&b, part)
	return b.Finish(nil)
}

func (n *node) write(b *record.Builder, part func(*node) record.View) {
	switch n.kind {
	case record.Object:
		b.BeginObject()
	case record.Array:
		b.BeginArray()
	default:
		b.Add(part(n))
		return
	}
	for _, child := range n.children {
		if n.kind == record.Object {
			b.Key([]byte(child.key))
		}
		child.write(b, part)
	}
	b.End()
}

// reshape applies the settings Map and KeysAsRows to the record's values and confidences.
func (p *parser) reshape(doc *document) {
	r := &p.record
	if r.Values == nil || p.mapping == nil && len(p.rowPaths) == 0 {
		return
	}
	given := r.Values.View()
	root := unpack("", given, r.Confidence.View())
	if p.mapping != nil {
		m := mover{parser: p}
		root = m.moveRow(root, "", "")
		if m.leftBehind && !doc.keeps(leavesKey) {
			doc.keep(leavesKey, given)
		}
	}
	if len(p.rowPaths) > 0 {
		root = p.keysAsRows(root)
	}
	r.Values = root.pack(func(n *node) record.View { return n.value })
	if r.Confidence != nil {
		r.Confidence = root.pack(func(n *node) record.View { return n.confidence })
	}
}
