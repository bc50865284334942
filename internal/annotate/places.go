package annotate

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Get returns the value of one cell, or nil if it has none or its row is not there.
func Get(values record.Tree, ix *taxonomy.Index, field *taxonomy.Field, rows []int) record.Tree {
	r, err := existingRow(unpack(values), ix, field.Group, rows)
	if err != nil {
		return nil
	}
	all := &node{}
	for _, cell := range r.cells(field) {
		all.join(cell.value)
	}
	if all.blank() {
		return nil
	}
	return all.pack()
}

// GetRow returns one row of a table with the taxonomy's keys, or nil if it is not there.
func GetRow(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, rows []int) record.Tree {
	r, err := existingRow(unpack(Canonical(values, ix)), ix, table, rows)
	if err != nil || r.object == nil {
		return nil
	}
	return r.object.pack()
}

// CountRows returns how many rows a table has. outer has the positions in the tables around it.
func CountRows(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, outer []int) (int, error) {
	around, err := existingRow(unpack(values), ix, table.Parent, outer)
	if err != nil {
		return 0, err
	}
	return around.held(table).count(), nil
}

// AppendRow returns the annotation with a whole row at the end of a table.
func AppendRow(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, outer []int, row record.Tree) (record.Tree, error) {
	count, err := CountRows(values, ix, table, outer)
	if err != nil {
		return nil, err
	}
	root := unpack(values)
	r, err := find(root, ix, table, describe(table), append(slices.Clip(outer), count))
	if err != nil {
		return nil, err
	}
	r.object.become(unpack(row))
	return root.pack(), nil
}

// MoveRow returns the annotation with one row at another position in its table.
func MoveRow(values record.Tree, ix *taxonomy.Index, table *taxonomy.Group, rows []int, to int) (record.Tree, error) {
	root := unpack(values)
	if _, err := existingRow(root, ix, table, rows); err != nil {
		return nil, err
	}
	// Found anew, since dotted keys have just moved into the first row.
	last := len(rows) - 1
	around, err := existingRow(root, ix, table.Parent, rows[:last])
	if err != nil {
		return nil, err
	}
	held := around.held(table)
	if to < 0 || to >= held.count() {
		return nil, fault.New(fault.BadInput, "the table %q has %s here, which count from 0, so none can go to %d", table.Path, format.Plural(held.count(), "row"), to)
	}
	for from := rows[last]; from != to; {
		next := from + 1
		if to < from {
			next = from - 1
		}
		moving := *held.rows[from]
		held.rows[from].become(held.rows[next])
		held.rows[next].become(&moving)
		from = next
	}
	return root.pack(), nil
}

// Items returns the values of a cell one by one. An anyOf is one.
func Items(cell record.Tree) (items []record.Tree) {
	for _, item := range unpack(cell).items() {
		if !item.blank() {
			items = append(items, item.pack())
		}
	}
	return items
}

// List is the reverse of Items.
func List(items []record.Tree) record.Tree {
	switch len(items) {
	case 0:
		return nil
	case 1:
		return items[0]
	}
	list := &node{kind: record.Array}
	for _, item := range items {
		list.add("", unpack(item))
	}
	return list.pack()
}

// AnyOf returns a value that accepts all that two do. Either may be nil, which accepts an empty cell.
func AnyOf(first, second record.Tree) (record.Tree, error) {
	answers := &node{kind: record.Array}
	for _, value := range []record.Tree{first, second} {
		own := []*node{unpack(value)}
		if len(value) > 0 && value.View().IsAnyOf() {
			own = own[0].children[0].children
		} else if len(Items(value)) > 1 {
			return nil, fault.New(fault.BadInput, "a cell with several values cannot accept another; give one of its values an \"anyOf\"")
		} else if items := Items(value); items != nil {
			own = []*node{unpack(items[0])}
		}
		for _, answer := range own {
			if !slices.ContainsFunc(answers.children, func(other *node) bool { return other.pack().Hash() == answer.pack().Hash() }) {
				answers.add("", answer)
			}
		}
	}
	if len(answers.children) == 1 {
		return answers.children[0].pack(), nil
	}
	object := newObject()
	object.add(record.AnyOf, answers)
	return object.pack(), nil
}
