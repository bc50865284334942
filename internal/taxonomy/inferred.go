package taxonomy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/value"
)

// Seen is a path at which the annotations have a field's key.
type Seen struct {
	Path string
	// Values counts the values that are not null or blank.
	Values int
	// Known says that the base taxonomy has the field.
	Known bool
}

// Taxonomy returns the base with the new fields, which have no ids. It is not validated: Validate tells whether the
// annotations had too many fields.
func (in *Inference) Taxonomy() *Taxonomy {
	t := in.draft(in.baseTaxonomy()).taxonomy
	// New names can change what a dotted or loosely spelt key means, and leave it without a field. Another round adds that.
	const rounds = 4
	for i := 0; i < rounds && t.Validate(maxMembers) == nil; i++ {
		next := in.draft(t).taxonomy
		if Same(t, next) {
			break
		}
		t = next
	}
	return t
}

func (in *Inference) baseTaxonomy() *Taxonomy {
	if in.base == nil {
		return &Taxonomy{}
	}
	return in.base.Taxonomy
}

// Paths returns the fields that the annotations mention, in the order in which they do.
func (in *Inference) Paths() []Seen { return in.draft(in.baseTaxonomy()).seen }

// draft turns keys as they were spelt into fields and groups.
type draft struct {
	taxonomy *Taxonomy
	// base indexes the taxonomy as it was before the draft added to it.
	base  *Index
	root  *usage
	steps int
	seen  []Seen
}

func (in *Inference) draft(base *Taxonomy) *draft {
	d := &draft{base: NewIndex(base.Clone()), root: &usage{}}
	d.taxonomy = d.base.Taxonomy
	if in.size <= maxKeys {
		d.gather(in.root, d.root, "", true)
	}
	if d.taxonomy.incomplete = in.size > maxKeys || d.steps > maxSteps; !d.taxonomy.incomplete {
		d.emitChildren(d.root, &d.taxonomy.Group, "", "")
	}
	d.taxonomy = d.taxonomy.Clone()
	return d
}

// gather copies the keys below src to dst, split at their dots, and spelt as the base spells those that it knows.
func (d *draft) gather(src, dst *usage, path string, known bool) {
	for key, u := range src.children {
		if strings.TrimSpace(key) == "" || d.steps > maxSteps {
			continue
		}
		from, name := dst, withoutParent(key, path)
		t := Target{Path: Join(path, name)}
		if known {
			t = d.base.Resolve(path, key)
			from, name = d.root, t.Path
		}
		// Validate refuses what is left unsplit.
		steps := strings.SplitN(name, ".", maxPathSteps+1)
		for i, step := range steps {
			if from.children[step] == nil {
				d.steps++
			}
			if from = from.child(step); i < len(steps)-1 && i >= len(steps)-1-strings.Count(withoutParent(key, path), ".") {
				from.mentions += u.mentions
				from.place(u.width, u.widest, u.positions)
			}
		}
		from.add(&u.tally)
		// Objects in a typed field are its values, and so are a few rows among many scalars.
		typed := t.Field != nil && !t.Field.Untyped
		if t.Group != nil || ((!typed || t.Within) && (u.rows == 0 || (!typed && u.values <= u.objects))) {
			d.gather(u, from, t.Path, t.Group != nil || t.Within)
		}
	}
}

// withoutParent strips a repeat of the parent's path from a key.
func withoutParent(key, parentPath string) string {
	if parentPath == "" || !strings.Contains(key, ".") {
		return key
	}
	depth := strings.Count(parentPath, ".") + 1
	steps := strings.SplitN(key, ".", depth+1)
	if len(steps) > depth && steps[depth] != "" && Fold(strings.Join(steps[:depth], ".")) == Fold(parentPath) {
		return steps[depth]
	}
	return key
}

// emitChildren adds the keys below u to the group, their names after the prefix.
func (d *draft) emitChildren(u *usage, g *Group, groupPath, prefix string) {
	for _, child := range d.distinctChildren(u, Join(groupPath, prefix)) {
		d.emit(child, g, groupPath, prefix+child.name)
	}
}

// distinctChildren returns the keys below u in order, with the spellings of one key merged into the most frequent.
func (d *draft) distinctChildren(u *usage, pathPrefix string) []*usage {
	children := slices.SortedFunc(maps.Values(u.children), func(a, b *usage) int {
		return cmp.Or(cmp.Compare(b.mentions, a.mentions), cmp.Compare(a.name, b.name))
	})
	apart := map[string]bool{}
	for _, child := range children {
		if child.distinct || d.base.places[pathPrefix+child.name] != nil {
			apart[Fold(child.name)] = true
		}
	}
	leading := map[string]*usage{}
	children = slices.DeleteFunc(children, func(child *usage) bool {
		folded := Fold(child.name)
		if lead := leading[folded]; lead != nil && !apart[folded] {
			lead.absorb(child)
			return true
		}
		leading[folded] = child
		return false
	})
	slices.SortFunc(children, func(a, b *usage) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.name, b.name))
	})
	return children
}

func (u *usage) absorb(other *usage) {
	u.add(&other.tally)
	for name, child := range other.children {
		u.child(name).absorb(child)
	}
}

func (d *draft) emit(u *usage, g *Group, groupPath, name string) {
	path := Join(groupPath, name)
	var known Target
	if p := d.base.places[path]; p != nil && path != "" {
		known = p.target()
	}
	switch f := known.Field; {
	case known.Group != nil:
		d.emitChildren(u, known.Group, known.Path, "")
		return
	case u.isGroup() && (f == nil || (f.Untyped && f.Path == path)):
		group := &Group{Name: name, Repeating: u.rows > 0 && !known.Within}
		if f != nil {
			// All that was known of this key was null or an empty list.
			f.Group.Fields, group.Instructions = without(f.Group.Fields, f), f.Instructions
		}
		if d.emitChildren(u, group, path, ""); len(group.Fields)+len(group.Groups) > 0 {
			g.Groups = append(g.Groups, group)
		}
		return
	case f != nil && f.Path == path:
		if f.Untyped && u.values > 0 {
			f.learn(u)
		}
		d.seen = append(d.seen, Seen{Path: path, Values: u.values, Known: true})
	case f == nil && strings.TrimSpace(name) != "" && (u.values+u.objects > 0 || len(u.children) == 0):
		f = &Field{Name: name}
		f.learn(u)
		g.Fields = append(g.Fields, f)
		d.seen = append(d.seen, Seen{Path: path, Values: u.values})
	}
	// What lies below a key that is no group gets a dotted name.
	d.emitChildren(u, g, groupPath, name+".")
}

// isGroup reports whether the key mostly holds objects, or only starts dotted keys other than those like "Amt. due".
func (u *usage) isGroup() bool {
	if len(u.children) == 0 || u.values > u.objects || strings.TrimSpace(u.name) == "" {
		return false
	}
	for name := range u.children {
		if u.objects == 0 && (name == "" || name != strings.TrimSpace(name)) {
			return false
		}
	}
	return true
}

// learn types the field by its values, and keeps the options that people set.
func (f *Field) learn(u *usage) {
	f.Type, f.Untyped = value.Text, u.values == 0
	if !f.Untyped {
		rule := u.profile.Rule()
		f.Type, f.Options = rule.Type, f.Over(rule.Options)
	}
}
