package annotate

import (
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Cell is the value of one field in a row. A nil value says that the field is missing.
type Cell struct {
	Field *taxonomy.Field
	Value record.Tree
}

// ChangeRow returns the annotation with some cells of one row replaced. rows ends with the row's own position.
func ChangeRow(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, rows []int, cells []Cell) (record.Tree, error) {
	if _, err := existingRow(unpack(values), ix, table, rows); err != nil {
		return nil, err
	}
	return setCells(values, ix, table, rows, cells)
}

// AddRow returns the annotation with one more row at the end of a table. outer has the positions in the tables around it.
func AddRow(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, outer []int, cells []Cell) (record.Tree, error) {
	if !slices.ContainsFunc(cells, func(c Cell) bool { return c.Value.Hash() != 0 }) {
		return nil, fault.New(fault.BadInput, "a new row needs at least one value")
	}
	around, err := existingRow(unpack(values), ix, table.Parent, outer)
	if err != nil {
		return nil, err
	}
	return setCells(values, ix, table, append(slices.Clip(outer), around.held(table).count()), cells)
}

func setCells(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, rows []int, cells []Cell) (record.Tree, error) {
	root := unpack(values)
	for _, cell := range cells {
		if cell.Field.Group.Table() != table {
			return nil, fault.New(fault.BadInput, "the field %q is no column of the table %q", cell.Field.Path, table.Path)
		}
		// Found anew, since a cell can bring the object of a group that the next one lies in.
		r, err := find(root, ix, table, describe(table), rows)
		if err != nil {
			return nil, err
		}
		r.set(cell.Field, cell.Value)
	}
	return root.pack(), nil
}

// RemoveRow returns the annotation without one row of a table.
func RemoveRow(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, rows []int) (record.Tree, error) {
	root := unpack(values)
	r, err := existingRow(root, ix, table, rows)
	if err != nil {
		return nil, err
	}
	if r.object != nil {
		root.drop(r.object)
		return root.pack(), nil
	}
	for _, e := range r.outer.held(table).dotted {
		e.in.object.remove(e.value)
	}
	return root.pack(), nil
}

func describe(g *taxonomy.Group) string { return fmt.Sprintf("a row in %q", g.Path) }

// existingRow is find for a row that must be there already.
func existingRow(root *node, ix *taxonomy.Index, g *taxonomy.Group, positions []int) (*row, error) {
	tables := g.Tables()
	if len(tables) != len(positions) {
		return find(root, ix, g, describe(g), positions) // for its error
	}
	r, err := find(root, ix, ix.Groups[0], "", nil)
	for i := 0; i < len(tables) && err == nil; i++ {
		if positions[i] == r.held(tables[i]).count() {
			return nil, fault.New(fault.BadInput, "the table %q has no row %d here; rows count from 0", tables[i].Path, positions[i])
		}
		r, err = r.rowOf(tables[i], positions[i])
	}
	return r, err
}

// drop takes a row out of the list that holds it. A row that stands in the place of its list leaves an empty one.
func (n *node) drop(row *node) {
	switch {
	case !slices.Contains(n.children, row):
		for _, child := range n.children {
			child.drop(row)
		}
	case n.kind == record.Array:
		n.remove(row)
	default:
		row.become(&node{kind: record.Array})
	}
}
