package score

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// layout is a taxonomy with a scorer's state beside each part, and what the keys seen so far stand for.
type layout struct {
	ix           *taxonomy.Index
	documentType *taxonomy.Group
	fields       []*field
	groups       []*group
	fieldOf      map[*taxonomy.Field]*field
	groupOf      map[*taxonomy.Group]*group
	anyPending   bool

	keys     map[string]*key
	places   map[string]*place
	bindings int
	tables   [3]keyTable // of the annotation, the prediction and its confidences
}

type field struct {
	*taxonomy.Field
	matcher *value.Matcher
	owner   *group
	slot    int32  // among the owner's fields
	salt    uint64 // from the path, because ids and order can depend on the order of an input's keys
	bit     uint64 // in a footprint; by the order of paths, for the same reason
	list    *group // has this field alone, so that a list can be aligned as rows are

	pending  bool
	unscored int // predicted values, while pending
}

type group struct {
	*taxonomy.Group
	parent *group
	slot   int32 // among the parent's children
	depth  int
	fields []*field
	groups []*group
	// printsExactly says that a footprint shows just which cells of a row have values.
	printsExactly bool
	// width is the cells of a row: its fields, with those of the groups in it that do not repeat, and one for each group.
	width int64

	rows Rows
	// trialPairs counts the pairs of rows compared in this document only to weigh the rows that enclose them.
	trialPairs int64
	// A group never lies inside itself, so each can own the memory for its alignment.
	aligner *aligner
}

func newLayout(ix *taxonomy.Index, documentType *taxonomy.Group) *layout {
	l := &layout{ix: ix, documentType: documentType, fieldOf: map[*taxonomy.Field]*field{}, groupOf: map[*taxonomy.Group]*group{}}
	for _, source := range ix.Groups {
		g := &group{Group: source, parent: l.groupOf[source.Parent]}
		if g.parent != nil {
			g.slot = int32(len(g.parent.groups))
			g.depth = g.parent.depth + 1
			g.parent.groups = append(g.parent.groups, g)
		}
		l.groups = append(l.groups, g)
		l.groupOf[source] = g
	}
	matchers := ix.Matchers()
	for i, source := range ix.Fields {
		g := l.groupOf[source.Group]
		f := &field{
			Field: source, matcher: matchers[i],
			owner: g, slot: int32(len(g.fields)), salt: xxh3.HashString(source.Path),
		}
		l.fields = append(l.fields, f)
		g.fields = append(g.fields, f)
		l.fieldOf[source] = f
	}
	for i, f := range slices.SortedFunc(slices.Values(l.fields), func(a, b *field) int { return strings.Compare(a.Path, b.Path) }) {
		f.bit = 1 << (i % 64)
	}
	for _, g := range slices.Backward(l.groups) {
		g.width += int64(len(g.fields) + len(g.groups))
		if g.parent != nil && !g.Repeating {
			g.parent.width += g.width
		}
		var taken uint64
		for _, f := range g.fields {
			taken |= f.bit
		}
		g.printsExactly = len(g.groups) == 0 && bits.OnesCount64(taken) == len(g.fields)
	}
	return l
}

// wholePath returns a path within the layout's type as the whole taxonomy has it.
func (l *layout) wholePath(path string) string {
	return taxonomy.Join(taxonomy.TypeName(l.documentType), path)
}

// key is the name of a member, shared by all trees.
type key struct {
	name   string
	last   *binding // most keys occur in one place only
	others map[*place]*binding
	// confidence is this key's member in the confidence object that is being followed.
	confidence keyConfidence
}

// place is a path under which keys are resolved.
type place struct{ path string }

// binding is what a key stands for in a place.
type binding struct {
	place  *place
	field  *field
	group  *group
	inside *place // where the keys of an object here are resolved, or nil if none is known
	path   string
}

// keyTable holds a tree's keys by index. The trees of one file mostly have the same.
type keyTable struct {
	packed []byte
	names  [][]byte
	keys   []*key
}

// forgetRareKeys bounds the memory that documents with ever new keys can take.
func (l *layout) forgetRareKeys() {
	const spare = 1 << 16
	if l.keys == nil || len(l.keys)+l.bindings > spare+4*len(l.fields) {
		l.keys, l.places, l.bindings, l.tables = map[string]*key{}, map[string]*place{}, 0, [3]keyTable{}
	}
}

func (l *layout) loadKeys(which int, tree record.Tree) []*key {
	t := &l.tables[which]
	if len(tree) == 0 || bytes.Equal(t.packed, tree.KeyTable()) {
		return t.keys
	}
	t.packed, t.names, t.keys = append(t.packed[:0], tree.KeyTable()...), tree.Keys(t.names[:0]), t.keys[:0]
	for _, name := range t.names {
		k := l.keys[string(name)]
		if k == nil {
			k = &key{name: string(name)}
			l.keys[k.name] = k
		}
		t.keys = append(t.keys, k)
	}
	return t.keys
}

func (l *layout) place(path string) *place {
	p := l.places[path]
	if p == nil {
		p = &place{path}
		l.places[path] = p
	}
	return p
}

// bind makes k.last the binding of k in the place.
func (l *layout) bind(k *key, at *place) {
	if k.last != nil && k.others == nil {
		k.others = map[*place]*binding{k.last.place: k.last}
	}
	if k.last = k.others[at]; k.last != nil {
		return
	}
	target := l.ix.Resolve(at.path, k.name)
	k.last = &binding{place: at, field: l.fieldOf[target.Field], group: l.groupOf[target.Group], path: target.Path}
	if target.Group != nil || target.Within {
		k.last.inside = l.place(target.Path)
	}
	if l.bindings++; k.others != nil {
		k.others[at] = k.last
	}
}
