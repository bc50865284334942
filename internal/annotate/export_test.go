package annotate

import (
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Get returns the value of one cell, or nil if it has none. rows is as in Set.
func Get(values record.Tree, ix *taxonomy.Index, field *taxonomy.Field, rows []int) record.Tree {
	r, err := find(unpack(values), ix, field.Group, field.Path, rows)
	if err != nil {
		return nil
	}
	var cell node
	for _, e := range r.cells(field) {
		cell.join(e.value)
	}
	if cell.blank() {
		return nil
	}
	return cell.pack()
}
