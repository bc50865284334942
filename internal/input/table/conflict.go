package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
)

// errConflict is that of a field which has different values on the lines of one document.
var errConflict = errors.New("the id is a duplicate with different content")

// withAllConflicts adds to a conflict the document's other columns that have one, so that all are mended in one go.
func (a *Assembler) withAllConflicts(t *table, err error) error {
	if !errors.Is(err, errConflict) {
		return err
	}
	first := make([]record.Scalar, len(t.top.columns))
	differing := make([]string, len(t.top.columns))
	var ln line
	for rest := a.packed; len(rest) > 0; {
		var own *table
		own, rest = a.reader.store.unpack(rest, &ln)
		for i, c := range t.top.columns {
			switch cell := ln.cell(c.position); {
			case own != t || c.anyOf || cell.Blank():
			case first[i].Blank():
				first[i] = cell
			case !cell.Equal(first[i]):
				differing[i] = c.name
			}
		}
	}
	differing = slices.DeleteFunc(differing, func(name string) bool { return name == "" })
	if len(differing) < 2 {
		return err
	}
	return fmt.Errorf("%w. The columns that differ between the document's lines are %s", err, listHeadings(differing))
}
