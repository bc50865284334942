package taxonomy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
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
// annotations had too many fields, or keys that are data and too many to be scored as fields.
func (in *Inference) Taxonomy() *Taxonomy {
	found := in.dataKeys()
	if i := slices.IndexFunc(found, dataKeys.tooCostly); i >= 0 {
		return &Taxonomy{refusal: found[i].refusal()}
	}
	advice := "if keys hold data, such as dates or article numbers, read their object as a table with `keysAsRows`, or give a taxonomy"
	if len(found) > 0 {
		advice = found[0].String()
	}
	first := in.proposal(in.baseTaxonomy())
	if first.incomplete {
		return &Taxonomy{refusal: fault.New(fault.LimitExceeded,
			"the annotations have more than %d different keys, which is past the limit on fields (`maxFields`); %s", maxKeys, advice)}
	}
	t := first.taxonomy
	// New names can change what a dotted or loosely spelt key means, and leave it without a field. Another round adds that.
	const rounds = 4
	for i := 0; i < rounds && t.Validate(maxMembers) == nil; i++ {
		next := in.proposal(t).taxonomy
		if Same(t, next) {
			break
		}
		t = next
	}
	t.dataKeys = ""
	if len(found) > 0 {
		t.dataKeys = advice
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
func (in *Inference) Paths() []Seen { return in.proposal(in.baseTaxonomy()).seen }

// proposal turns keys as they were spelt into fields and groups.
type proposal struct {
	taxonomy *Taxonomy
	// base indexes the taxonomy as it was before the proposal added to it.
	base  *Index
	root  *usage
	steps int
	seen  []Seen
	// incomplete says that there were too many keys to add any.
	incomplete bool
}

func (in *Inference) proposal(base *Taxonomy) *proposal {
	p := &proposal{base: NewIndex(base.Clone()), root: &usage{}}
	p.taxonomy = p.base.Taxonomy
	if in.size <= maxKeys {
		p.gather(in.root, p.root, "", true)
	}
	p.incomplete = in.size > maxKeys || p.steps > maxSteps
	if !p.incomplete {
		p.emitChildren(p.root, &p.taxonomy.Group, "", "")
	}
	p.taxonomy = p.taxonomy.Clone()
	return p
}

// gather copies the keys below src to dst, split at their dots, and spelt as the base spells those that it knows.
func (p *proposal) gather(src, dst *usage, path string, known bool) {
	for key, u := range src.children {
		if strings.TrimSpace(key) == "" || p.steps > maxSteps {
			continue
		}
		from, name := dst, withoutParent(key, path)
		t := Target{Path: Join(path, name)}
		if known {
			t = p.base.Resolve(path, key)
			from, name = p.root, t.Path
		}
		// Validate refuses what is left unsplit.
		steps := strings.SplitN(name, ".", maxPathSteps+1)
		for i, step := range steps {
			if from.children[step] == nil {
				p.steps++
			}
			from = from.child(step)
			if i < len(steps)-1 && i >= len(steps)-1-strings.Count(withoutParent(key, path), ".") {
				from.mentions += u.mentions
				from.place(u.width, u.widest, u.positions)
			}
		}
		from.add(&u.tally)
		// Objects in a typed field are its values, and so are a few rows among many scalars.
		typed := t.Field != nil && !t.Field.Untyped
		if t.Group != nil || ((!typed || t.Within) && (u.rows == 0 || (!typed && u.values <= u.objects))) {
			p.gather(u, from, t.Path, t.Group != nil || t.Within)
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
func (p *proposal) emitChildren(u *usage, g *Group, groupPath, prefix string) {
	for _, child := range p.distinctChildren(u, Join(groupPath, prefix)) {
		p.emit(child, g, groupPath, prefix+child.name)
	}
}

// distinctChildren returns the keys below u in order, with the spellings of one key merged into the most frequent.
func (p *proposal) distinctChildren(u *usage, pathPrefix string) []*usage {
	children := slices.SortedFunc(maps.Values(u.children), func(a, b *usage) int {
		return cmp.Or(cmp.Compare(b.mentions, a.mentions), cmp.Compare(a.name, b.name))
	})
	apart := map[string]bool{}
	for _, child := range children {
		if child.distinct || p.base.places[pathPrefix+child.name] != nil {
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

func (p *proposal) emit(u *usage, g *Group, groupPath, name string) {
	path := Join(groupPath, name)
	var known Target
	if at := p.base.places[path]; at != nil && path != "" {
		known = at.target()
	}
	switch f := known.Field; {
	case known.Group != nil:
		p.emitChildren(u, known.Group, known.Path, "")
		return
	case u.isGroup() && (f == nil || (f.Untyped && f.Path == path)):
		group := &Group{Name: name, Repeating: u.rows > 0 && !known.Within}
		if f != nil {
			// All that was known of this key was null or an empty list.
			f.Group.Fields = without(f.Group.Fields, f)
			group.Instructions = f.Instructions
		}
		p.emitChildren(u, group, path, "")
		if len(group.Fields)+len(group.Groups) > 0 {
			g.Groups = append(g.Groups, group)
		}
		return
	case f != nil && f.Path == path:
		if f.Untyped && u.values > 0 {
			f.learn(u)
		}
		p.seen = append(p.seen, Seen{Path: path, Values: u.values, Known: true})
	case f == nil && strings.TrimSpace(name) != "" && (u.values+u.objects > 0 || len(u.children) == 0):
		f = &Field{Name: name}
		f.learn(u)
		g.Fields = append(g.Fields, f)
		p.seen = append(p.seen, Seen{Path: path, Values: u.values})
	}
	// What lies below a key that is no group gets a dotted name.
	p.emitChildren(u, g, groupPath, name+".")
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
	f.Type = value.Text
	f.Untyped = u.values == 0
	if !f.Untyped {
		rule := u.profile.Rule()
		f.Type = rule.Type
		f.Options = f.Over(rule.Options)
	}
}

// DropEmpty takes out the new fields that had no value, and the groups that this empties. It keeps those that had none
// in an earlier part either, which may be nil.
func (t *Taxonomy) DropEmpty(earlier *Index) { t.dropEmpty("", earlier) }

func (g *Group) dropEmpty(path string, earlier *Index) {
	g.Fields = slices.DeleteFunc(g.Fields, func(f *Field) bool {
		var old *Field
		if earlier != nil {
			old = earlier.FieldAt(Join(path, f.Name))
		}
		return f.Untyped && f.ID == 0 && (old == nil || !old.Untyped)
	})
	g.Groups = slices.DeleteFunc(g.Groups, func(child *Group) bool {
		child.dropEmpty(Join(path, child.Name), earlier)
		return child.ID == 0 && len(child.Fields)+len(child.Groups) == 0
	})
}

// Inherit gives the fields of a newly inferred part what people set on those of the part that its documents had.
func (t *Taxonomy) Inherit(earlier *Index) {
	t.walk("", func(g *Group, path string) {
		if old := earlier.GroupAt(path); old != nil && path != "" {
			g.Instructions = old.Instructions
			g.Aliases = otherNames(groupMember(old), g.Name)
		}
		for _, f := range g.Fields {
			if old := earlier.FieldAt(Join(path, f.Name)); old != nil {
				f.Instructions = old.Instructions
				f.Aliases = otherNames(fieldMember(old), f.Name)
				f.inheritRule(old)
			}
		}
	})
}

func otherNames(old member, name string) []string {
	return slices.DeleteFunc(union(*old.aliases, []string{old.name}), func(alias string) bool { return Fold(alias) == Fold(name) })
}

// inheritRule keeps what inference found, since that is of this type's documents alone. It never finds choices.
func (f *Field) inheritRule(old *Field) {
	if old.Type == value.Choice && f.Type == value.Text {
		f.Type = old.Type
		f.Choices = old.Choices
		f.Untyped = false
	}
	if old.Type == f.Type {
		f.Options = f.Over(old.Options)
	}
}
