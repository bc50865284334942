// Package taxonomy is the tree of groups and fields that documents are scored by.
package taxonomy

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/value"
)

// ID identifies a field or group within its node, through renames and moves. The root group's is 0.
type ID = uint16

// Taxonomy is the root group, with the options that its fields share. Its JSON form is stored.
type Taxonomy struct {
	Group
	Defaults value.Options `json:"defaults,omitzero"`

	// refusal is why inference gave up. dataKeys says which keys it took for data, if any.
	refusal  error
	dataKeys string
}

// Group holds fields and other groups.
type Group struct {
	ID           ID       `json:"id,omitempty"`
	Name         string   `json:"name,omitempty"`
	Repeating    bool     `json:"repeating,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Aliases      []string `json:"aliases,omitempty"`
	Fields       []*Field `json:"fields,omitempty"`
	Groups       []*Group `json:"groups,omitempty"`
	// Former has the paths that renames and moves left behind. They work as aliases; see AllAliases.
	Former []string `json:"former,omitempty"`
	// IsType marks a document type, whose TypeDefaults come before those of the taxonomy.
	IsType       bool          `json:"isType,omitempty"`
	TypeDefaults value.Options `json:"typeDefaults,omitzero"`

	// Path and Parent are set by NewIndex.
	Path   string `json:"-"`
	Parent *Group `json:"-"`

	forget bool // an edit cleared the aliases, so Assign does not carry Former over
}

// Field is one thing to extract.
type Field struct {
	ID           ID                  `json:"id,omitempty"`
	Name         string              `json:"name"`
	Type         value.Type          `json:"type"`
	Instructions string              `json:"instructions,omitempty"`
	Aliases      []string            `json:"aliases,omitempty"`
	Choices      []value.Alternative `json:"choices,omitempty"`
	value.Options
	// Former has the paths that renames and moves left behind. They work as aliases; see AllAliases.
	Former []string `json:"former,omitempty"`
	// Untyped marks an inferred field that has had no value yet, so that a later upload may type it.
	Untyped bool `json:"untyped,omitempty"`

	// Path and Group are set by NewIndex.
	Path  string `json:"-"`
	Group *Group `json:"-"`

	forget bool // as in Group
}

// Table returns the nearest repeating group at or above g, or nil outside tables. It needs an indexed taxonomy.
func (g *Group) Table() *Group {
	for g != nil && !g.Repeating {
		g = g.Parent
	}
	return g
}

// Tables returns the repeating groups at or above g, outermost first. It needs an indexed taxonomy.
func (g *Group) Tables() []*Group {
	table := g.Table()
	if table == nil {
		return nil
	}
	return append(table.Parent.Tables(), table)
}

// Join returns the path of name within the group at parentPath.
func Join(parentPath, name string) string {
	if parentPath == "" {
		return name
	}
	return parentPath + "." + name
}

// AllAliases returns the aliases that people gave the field, then its former paths.
func (f *Field) AllAliases() []string { return union(f.Aliases, f.Former) }

// AllAliases returns the aliases that people gave the group, then its former paths.
func (g *Group) AllAliases() []string { return union(g.Aliases, g.Former) }

// union returns the distinct strings of the lists, in order.
func union(lists ...[]string) []string {
	var all []string
	seen := map[string]bool{}
	for _, s := range slices.Concat(lists...) {
		if !seen[s] {
			all = append(all, s)
			seen[s] = true
		}
	}
	return all
}

// Clone returns a copy that is not indexed and may be changed. Options are shared, since they are only ever replaced.
func (t *Taxonomy) Clone() *Taxonomy {
	c := *t
	c.Group = *t.clone()
	return &c
}

func (g *Group) clone() *Group {
	c := *g
	c.Path, c.Parent, c.Fields, c.Groups = "", nil, nil, nil
	c.Aliases, c.Former = slices.Clone(g.Aliases), slices.Clone(g.Former)
	for _, f := range g.Fields {
		field := *f
		field.Path, field.Group = "", nil
		field.Aliases, field.Former, field.Choices = slices.Clone(f.Aliases), slices.Clone(f.Former), slices.Clone(f.Choices)
		c.Fields = append(c.Fields, &field)
	}
	for _, child := range g.Groups {
		c.Groups = append(c.Groups, child.clone())
	}
	return &c
}

// WithoutIDs returns a copy that belongs to no node.
func (t *Taxonomy) WithoutIDs() *Taxonomy {
	c := t.Clone()
	c.walk("", func(g *Group, _ string) {
		g.ID = 0
		for _, f := range g.Fields {
			f.ID = 0
		}
	})
	return c
}

// walk visits g and the groups below it with their paths. It needs no index.
func (g *Group) walk(path string, visit func(g *Group, path string)) {
	visit(g, path)
	for _, child := range g.Groups {
		child.walk(Join(path, child.Name), visit)
	}
}
