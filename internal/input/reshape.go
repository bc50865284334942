package input

import "github.com/fieldscore/fieldscore/internal/record"

// node is a value that can be moved, with its confidence. Only objects, and lists that have any, are taken apart.
type node struct {
	key      string      // as a member
	kind     record.Kind // Object, Array, or Null for a value that is kept whole
	children []*node

	value, confidence record.View
}

// unpacker makes nodes, and reuses those of one document for the next.
type unpacker struct {
	nodes []*node
	used  int
	keys  []string
}

func (u *unpacker) document(values, confidence record.View, keys [][]byte) *node {
	u.used = 0
	u.keys = u.keys[:0]
	for _, key := range keys {
		u.keys = append(u.keys, string(key))
	}
	return u.unpack("", values, confidence)
}

func (u *unpacker) unpack(key string, v, confidence record.View) *node {
	if u.used == len(u.nodes) {
		u.nodes = append(u.nodes, &node{})
	}
	n := u.nodes[u.used]
	u.used++
	*n = node{key: key, children: n.children[:0]}
	if !hasGroups(v) {
		n.value = v
		n.confidence = confidence
		return n
	}
	n.kind = v.Kind()
	confidences := confidence.Companion()
	for key, member := range v.Node.Members() {
		n.children = append(n.children, u.unpack(u.keys[key], v.With(member), confidences.Member(v.Key(key))))
	}
	for _, item := range v.Items() {
		n.children = append(n.children, u.unpack("", item, confidences.NextItem()))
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
func (n *node) pack(b *record.Builder, part func(*node) record.View) record.Tree {
	n.write(b, part)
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
	var keys [][]byte
	given := r.Values.ViewIn(&keys)
	root := p.unpacker.document(given, r.Confidence.View(), keys)
	if p.mapping != nil {
		root = p.mover.apply(p, root)
		if p.mover.leftBehind && !doc.keeps(leavesKey) {
			doc.keep(leavesKey, given)
		}
	}
	if len(p.rowPaths) > 0 {
		root = p.keysAsRows(root)
	}
	r.Values = root.pack(&p.reshaped, func(n *node) record.View { return n.value })
	if r.Confidence != nil {
		r.Confidence = root.pack(&p.reshaped, func(n *node) record.View { return n.confidence })
	}
}
