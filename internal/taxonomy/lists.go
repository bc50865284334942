package taxonomy

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
)

// IsList reports whether a document was a bare list, which readers put under the key record.RowsGroup.
func IsList(values record.Tree) bool {
	key, _, ok := SoleList(values.Root())
	return ok && string(values.Keys(nil)[key]) == record.RowsGroup
}

// ForLists returns the taxonomy as it serves documents that are lists. One that describes a single row is wrapped in
// the repeating group record.RowsGroup; one that is a single table gets that name as an alias.
func (t *Taxonomy) ForLists() *Taxonomy {
	c := t.Clone()
	if _, ok := NewIndex(t.Clone()).memberAt(record.RowsGroup); ok {
		return c
	}
	if table := c.soleTable(); table != nil {
		table.Aliases = append(table.Aliases, record.RowsGroup)
		return c
	}
	rows := &Group{Name: record.RowsGroup, Repeating: true, Fields: c.Fields, Groups: c.Groups}
	c.Fields, c.Groups = nil, []*Group{rows}
	return c
}

func (t *Taxonomy) soleTable() *Group {
	if len(t.Fields) == 0 && len(t.Groups) == 1 && t.Groups[0].Repeating {
		return t.Groups[0]
	}
	return nil
}

// describesRowOf reports whether current is for lists, and next names the same columns without saying so.
func describesRowOf(next *Taxonomy, current *Index) bool {
	rows := current.Taxonomy.soleTable()
	if rows == nil || current.GroupAt(record.RowsGroup) != rows {
		return false
	}
	columns := next.Fields
	if table := next.soleTable(); table != nil {
		// Where the table was called so, its former path does the work of the alias.
		if !slices.Contains(rows.Aliases, record.RowsGroup) {
			return table.ID == 0 && current.GroupAt(table.Name) == nil
		}
		columns = table.Fields
	}
	return slices.ContainsFunc(columns, func(f *Field) bool { return f.ID == 0 && current.Resolve(rows.Path, f.Name).Field != nil })
}
