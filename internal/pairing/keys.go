package pairing

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Keys counts the values that documents have under each key, and knows which keys are fields.
type Keys struct {
	// Paired counts the values that are of a field.
	Paired int
	// Clashes counts the times that two keys of an object were one field.
	Clashes int

	all   []*key
	tops  map[*taxonomy.Index]*key
	parts []*taxonomy.Index
	// lastIn has, for each field, the number of the last object that had it.
	lastIn  map[*taxonomy.Field]*int
	objects int
	names   [][]byte
	// visit is told of each value, unless it is nil.
	visit func(*key, record.View)
}

// key is one at a path, as the documents spell it.
type key struct {
	path     string
	part     *taxonomy.Index
	target   taxonomy.Target
	inRows   bool
	values   int
	lastIn   *int
	children map[string]*key
}

// maxKeys bounds the memory that an input takes whose keys are data.
const maxKeys = 50_000

// NewKeys returns those of no document.
func NewKeys() *Keys {
	return &Keys{tops: map[*taxonomy.Index]*key{}, lastIn: map[*taxonomy.Field]*int{}}
}

// Add takes in the values of a document, with the part of the taxonomy that is for its type.
func (k *Keys) Add(part *taxonomy.Index, values record.Tree) {
	if k.tops[part] == nil {
		k.tops[part] = &key{part: part}
		k.parts = append(k.parts, part)
	}
	if values != nil {
		k.add(k.tops[part], values.ViewIn(&k.names))
	}
}

func (k *Keys) add(at *key, v record.View) {
	switch {
	case v.IsAnyOf():
		k.add(at, v.Member(record.AnyOf).Item(0))
	case v.Is(record.Array):
		for _, item := range v.Items() {
			at.inRows = at.inRows || item.Is(record.Object)
			k.add(at, item)
		}
	case v.Is(record.Object) && (at.target.Field == nil || at.target.Within):
		k.addMembers(at, v)
	case v.HasValue():
		at.values++
		if at.target.Field != nil {
			k.Paired++
		}
		if k.visit != nil {
			k.visit(at, v)
		}
	}
}

func (k *Keys) addMembers(at *key, object record.View) {
	k.objects++
	number := k.objects
	for name, member := range object.Members() {
		child := at.children[string(name)]
		if child == nil && len(k.all) == maxKeys {
			continue
		}
		if child == nil {
			child = k.newKey(at, string(name))
		}
		if child.lastIn != nil && member.HasValue() {
			if *child.lastIn == number {
				k.Clashes++
			}
			*child.lastIn = number
		}
		k.add(child, member)
	}
}

func (k *Keys) newKey(parent *key, name string) *key {
	child := &key{path: taxonomy.Join(parent.path, name), part: parent.part, target: parent.part.Resolve(parent.target.Path, name)}
	child.inRows = parent.inRows || child.target.Group != nil && child.target.Group.Repeating
	field := child.target.Field
	if field != nil && k.lastIn[field] == nil {
		k.lastIn[field] = new(0)
	}
	child.lastIn = k.lastIn[field]
	if parent.children == nil {
		parent.children = map[string]*key{}
	}
	parent.children[name] = child
	k.all = append(k.all, child)
	return child
}

func (k *key) isUnknown() bool { return k.values > 0 && k.target.Field == nil }

// Paths returns those of the keys that have values: the ones that are fields, and the others.
func (k *Keys) Paths() (paired, unknown []string) {
	for _, key := range k.all {
		if key.isUnknown() {
			unknown = append(unknown, key.path)
		} else if key.values > 0 {
			paired = append(paired, key.path)
		}
	}
	return distinct(paired), distinct(unknown)
}

// Lacking returns the paths of the fields, of the documents' types, that have no value.
func (k *Keys) Lacking() (paths []string) {
	for _, field := range k.lacking() {
		paths = append(paths, field.Path)
	}
	return distinct(paths)
}

func (k *Keys) lacking() (fields []*taxonomy.Field) {
	filled := map[*taxonomy.Field]bool{}
	for _, key := range k.all {
		filled[key.target.Field] = filled[key.target.Field] || key.values > 0
	}
	for _, part := range k.parts {
		for _, field := range part.Fields {
			if !filled[field] {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeats := seen[text]
		seen[text] = true
		return repeats
	})
}

// ChangedBy reports whether the settings for values could make fields of more of them.
func (k *Keys) ChangedBy(r model.Reading) bool {
	paths := slices.Clone(r.KeysAsRows)
	for _, entry := range r.Map {
		from, _, _ := strings.Cut(entry, "=")
		paths = append(paths, from)
	}
	if r.ValuesAt != "" {
		paths = append(paths, record.Steps(r.ValuesAt)...)
	}
	named := map[string]bool{}
	for _, path := range paths {
		named[taxonomy.Fold(path[strings.LastIndexByte(path, '.')+1:])] = true
	}
	_, unknown := k.Paths()
	for _, path := range unknown {
		for step := range strings.SplitSeq(path, ".") {
			if named[taxonomy.Fold(step)] || named[""] {
				return true
			}
		}
	}
	return k.Paired == 0 && paths != nil
}
