// Package taxonomy is the tree of groups and fields that documents are scored by.
package taxonomy

import "github.com/fieldscore/fieldscore/internal/value"

// ID identifies a field or group within its node, through renames and moves. The root group's is 0.
type ID = uint16

// Taxonomy is the root group, with the options that its fields share. Its JSON form is stored.
type Taxonomy struct {
	Group
	Defaults value.Options `json:"defaults,omitzero"`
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
	// Former lists those of Aliases that are earlier paths, left by a rename or a move.
	Former []string `json:"former,omitempty"`

	// Path and Parent are set by NewIndex.
	Path   string `json:"-"`
	Parent *Group `json:"-"`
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
	// Former lists those of Aliases that are earlier paths, left by a rename or a move.
	Former []string `json:"former,omitempty"`
	// Untyped marks an inferred field that has had no value yet, so that a later upload may type it.
	Untyped bool `json:"untyped,omitempty"`

	// Path and Group are set by NewIndex.
	Path  string `json:"-"`
	Group *Group `json:"-"`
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
