package taxonomy

import (
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// maxKeys bounds the memory of an Inference. It is well above the number of fields that a taxonomy can have.
const maxKeys = 2 * maxMembers

// Inference works out a taxonomy from annotations. It is for one goroutine; several are merged at the end. Its result
// depends neither on the order of the documents nor on how they were shared out.
type Inference struct {
	base *Index
	root *usage
	size int

	keys  [][]byte
	stack []*usage
	clock uint64
}

// usage is what the annotations hold under one key.
type usage struct {
	name     string
	children map[string]*usage
	tally

	// The rest serves Add alone.
	first, next *usage // the keys that came first within and next after this one last time, which spare a look-up
	spellings   map[string]*spelling
	spelling    *spelling
	// path is the key's path in the base taxonomy, and typed says that a field there needs no profile.
	path         string
	known, typed bool
	// inBase says that the base taxonomy has a field or group for the key.
	inBase bool
}

// spelling is shared by the keys of an object that differ only as loose spelling may.
type spelling struct {
	last *usage
	at   uint64
}

// tally holds sums and maxima only, so that the order of merging cannot matter.
type tally struct {
	profile value.Profile
	// mentions counts the key; values, objects and rows count what it held, the last being objects in lists.
	mentions, values, objects, rows int
	// distinct says that the key stood beside another spelling of itself, so the two are different fields.
	distinct bool
	// Of the objects with the most keys that have this one: their width, their number, and the sum of its positions.
	width, widest, positions int
}

// NewInference returns an inference that starts from nothing, or that only adds to base and types its Untyped fields.
func NewInference(base *Index) *Inference {
	return &Inference{base: base, root: &usage{known: base != nil}}
}

// Add takes in one document's annotation.
func (in *Inference) Add(values record.Tree) {
	if root := values.Root(); root.Kind() == record.Object && in.size <= maxKeys {
		in.keys = values.Keys(in.keys[:0])
		in.root.objects++
		in.addObject(in.root, root)
	}
}

func (in *Inference) addObject(parent *usage, object record.Node) {
	base := len(in.stack)
	guess := &parent.first
	for c := object.Children(); len(c) > 0; {
		key, node, rest := c.Member()
		c = rest
		u := *guess
		if u == nil || u.name != string(in.keys[key]) {
			u = in.lookUp(parent, in.keys[key])
			if u == nil {
				break
			}
			*guess = u
		}
		guess = &u.next
		in.stack = append(in.stack, u)
		in.addValue(u, node, false)
	}
	in.clock++
	width := len(in.stack) - base
	for position, u := range in.stack[base:] {
		u.mentions++
		u.place(width, 1, position)
		s := u.spelling
		if s.last != u {
			if s.at == in.clock {
				u.distinct, s.last.distinct = true, true
			}
			s.last = u
		}
		s.at = in.clock
	}
	in.stack = in.stack[:base]
}

func (in *Inference) addValue(u *usage, node record.Node, inList bool) {
	switch kind := node.Kind(); kind {
	case record.Null:
	case record.Object:
		if len(node.Children()) == 0 {
			return
		}
		if items, isAnyOf := in.anyOf(node); isAnyOf {
			in.addAlternatives(u, items)
			return
		}
		u.objects++
		if inList {
			u.rows++
		}
		in.addObject(u, node)
	case record.Array:
		for c := node.Children(); len(c) > 0; {
			var item record.Node
			item, c = c.Item()
			in.addValue(u, item, true)
		}
	default:
		u.addScalar(node.Text(), kind)
	}
}

func (u *usage) addScalar(text []byte, kind record.Kind) {
	if value.Blank(text) {
		return
	}
	u.values++
	if !u.typed {
		u.profile.Add(text, kind)
	}
}

// AnyOfKey is the one key of an object that lists, in an annotation's place, the values of which any is right.
const AnyOfKey = "anyOf"

// SoleList returns the key and the value of an object that has one member, which is a list.
func SoleList(object record.Node) (key int, list record.Node, ok bool) {
	if object.Kind() != record.Object || len(object.Children()) == 0 {
		return 0, nil, false
	}
	key, list, rest := object.Children().Member()
	return key, list, len(rest) == 0 && list.Kind() == record.Array
}

func (in *Inference) anyOf(node record.Node) (items record.Node, ok bool) {
	key, items, ok := SoleList(node)
	return items, ok && string(in.keys[key]) == AnyOfKey
}

// addAlternatives counts an anyOf as one value, whose type all of its values speak for.
func (in *Inference) addAlternatives(u *usage, items record.Node) {
	before := u.values
	for _, item := range items.Items() {
		if inner, isAnyOf := in.anyOf(item); isAnyOf {
			in.addAlternatives(u, inner)
		} else if len(item.Children()) > 0 {
			u.addScalar(item.AppendJSON(nil, in.keys), record.String)
		} else {
			u.addScalar(item.Text(), item.Kind())
		}
	}
	u.values = min(u.values, before+1)
}

// lookUp returns the usage of a key, or nil once there are too many.
func (in *Inference) lookUp(parent *usage, key []byte) *usage {
	if u := parent.children[string(key)]; u != nil {
		return u
	}
	in.size++
	if in.size > maxKeys {
		return nil
	}
	u := parent.child(string(key))
	folded := Fold(u.name)
	if parent.spellings == nil {
		parent.spellings = map[string]*spelling{}
	}
	if parent.spellings[folded] == nil {
		parent.spellings[folded] = &spelling{}
	}
	u.spelling = parent.spellings[folded]
	if parent.known {
		t := in.base.Resolve(parent.path, u.name)
		u.path = t.Path
		u.known = t.Group != nil || t.Within
		u.typed = t.Field != nil && !t.Field.Untyped
		u.inBase = u.known || t.Field != nil
	}
	return u
}

func (u *usage) child(name string) *usage {
	c := u.children[name]
	if c == nil {
		if u.children == nil {
			u.children = map[string]*usage{}
		}
		c = &usage{name: name}
		u.children[name] = c
	}
	return c
}

func (t *tally) place(width, objects, positions int) {
	if width == t.width {
		t.widest += objects
		t.positions += positions
	} else if width > t.width {
		t.width = width
		t.widest = objects
		t.positions = positions
	}
}

// rank is where the key stands, from 0 to 1. The fullest objects say best in which order people wrote the keys.
func (t *tally) rank() float64 {
	return (float64(t.positions)/float64(max(t.widest, 1)) + 0.5) / float64(max(t.width, 1))
}

func (t *tally) add(other *tally) {
	t.profile.Merge(&other.profile)
	t.mentions += other.mentions
	t.values += other.values
	t.objects += other.objects
	t.rows += other.rows
	t.distinct = t.distinct || other.distinct
	t.place(other.width, other.widest, other.positions)
}

// Merge takes in what another inference with the same base has seen.
func (in *Inference) Merge(other *Inference) {
	in.merge(in.root, other.root)
	in.size = max(in.size, other.size)
}

func (in *Inference) merge(dst, src *usage) {
	dst.add(&src.tally)
	for name, child := range src.children {
		if u := in.lookUp(dst, []byte(name)); u != nil {
			in.merge(u, child)
		}
	}
}
