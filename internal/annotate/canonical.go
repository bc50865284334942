package annotate

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Canonical returns the values nested and named as the taxonomy has them now. Unknown keys are kept.
func Canonical(values record.Tree, ix *taxonomy.Index) record.Tree {
	if values.Root().Kind() != record.Object || isCanonical(values, ix) {
		return values
	}
	return rewritten(values, ix)
}

func rewritten(values record.Tree, ix *taxonomy.Index) record.Tree {
	w := rewriter{ix: ix, members: map[slot]*node{}}
	out := &frame{group: ix.Groups[0], object: newObject()}
	w.copy(unpack(values), "", out)
	return out.object.pack()
}

// isCanonical is a quick test that most values pass which are so already.
func isCanonical(values record.Tree, ix *taxonomy.Index) bool {
	keys := values.Keys(nil)
	c := checker{ix: ix, keys: keys, known: make([]knownKey, len(keys))}
	return c.object(values.Root(), ix.Groups[0])
}

type checker struct {
	ix      *taxonomy.Index
	keys    [][]byte
	known   []knownKey // by key
	objects int        // that have been begun
}

// knownKey is what a key meant in the group that last had it.
type knownKey struct {
	in, group *taxonomy.Group
	object    int
}

// object reports whether each key is there once, and is either unknown or the very name of one of the group's own.
func (c *checker) object(object record.Node, g *taxonomy.Group) bool {
	if object.Kind() != record.Object {
		return false
	}
	c.objects++
	for key := range object.Members() {
		if c.known[key].object == c.objects {
			return false
		}
		c.known[key].object = c.objects
	}
	for key, member := range object.Members() {
		if c.known[key].in != g && !c.resolve(key, g) {
			return false
		}
		if child := c.known[key].group; child != nil && !c.group(member, child) {
			return false
		}
	}
	return true
}

func (c *checker) resolve(key int, g *taxonomy.Group) bool {
	name := string(c.keys[key])
	t := c.ix.Resolve(g.Path, name)
	c.known[key].in = g
	c.known[key].group = t.Group
	return !t.Within && (t.Field == nil || t.Field.Group == g && t.Field.Name == name) && (t.Group == nil || t.Group.Parent == g && t.Group.Name == name)
}

func (c *checker) group(value record.Node, g *taxonomy.Group) bool {
	if value.Kind() == record.Null {
		return true
	}
	if !g.Repeating {
		return c.object(value, g)
	}
	for _, row := range value.Items() {
		if !c.object(row, g) {
			return false
		}
	}
	return value.Kind() == record.Array
}

type rewriter struct {
	ix      *taxonomy.Index
	members map[slot]*node
}

type slot struct {
	object *node
	key    string
}

// frame is the object being written for a group, within those of the groups around it.
type frame struct {
	group  *taxonomy.Group
	object *node
	outer  *frame
}

// member returns the object's member with the key, which starts as null.
func (w *rewriter) member(object *node, key string) *node {
	at := slot{object, key}
	if w.members[at] == nil {
		w.members[at] = object.add(key, &node{})
	}
	return w.members[at]
}

// reach returns the frame of a group, from that of a key which leads to it.
func (w *rewriter) reach(from *frame, g *taxonomy.Group) *frame {
	for f := from; f != nil; f = f.outer {
		if f.group == g {
			return f
		}
	}
	outer := w.reach(from, g.Parent)
	holder := w.member(outer.object, g.Name)
	if holder.blank() && holder.kind != record.Object && !g.Repeating {
		holder.become(newObject())
	}
	for _, item := range holder.items() {
		if item.kind == record.Object {
			return &frame{g, item, outer}
		}
	}
	return &frame{g, holder.asList().add("", newObject()), outer}
}

func (w *rewriter) copy(from *node, path string, to *frame) {
	for _, member := range from.children {
		switch t := w.ix.Resolve(path, member.key); {
		case t.Within && member.objects() != nil:
			for _, object := range member.objects() {
				w.copy(object, t.Path, to)
			}
		case t.Field != nil:
			w.member(w.reach(to, t.Field.Group).object, t.Field.Name).join(member)
		case t.Group != nil:
			w.copyGroup(member, t.Group, to)
		case path == to.group.Path:
			w.member(to.object, member.key).join(member)
		default:
			w.member(to.object, strings.TrimPrefix(t.Path, to.group.Path+".")).join(member)
		}
	}
}

func (w *rewriter) copyGroup(from *node, g *taxonomy.Group, at *frame) {
	if from.kind == record.Object && !g.Repeating {
		w.copy(from, g.Path, w.reach(at, g))
		return
	}
	outer := w.reach(at, g.Parent)
	holder := w.member(outer.object, g.Name)
	if from.kind != record.Object && from.kind != record.Array {
		holder.join(from)
		return
	}
	holder.asList()
	for _, item := range from.items() {
		if item.kind == record.Object {
			w.copy(item, g.Path, &frame{g, holder.add("", newObject()), outer})
		} else {
			holder.add("", item)
		}
	}
}
