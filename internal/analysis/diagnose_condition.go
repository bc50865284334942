package analysis

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// valueConditions say which values of its field or table a diagnosis is about.
var valueConditions = map[Kind]string{
	OverExtraction:     "outcome = extra",
	UnderExtraction:    "outcome = missed",
	WrongValues:        "outcome = incorrect",
	SystematicMismatch: "outcome = incorrect",
	RowsMissing:        "outcome = missed and predicted row is null",
	RowsExtra:          "outcome = extra and row is null",
}

// Values returns the condition that selects the wrong values behind it, or nil.
func (d *Diagnosis) Values() *string {
	condition, found := valueConditions[d.Kind]
	switch {
	case !found:
		return nil
	case d.Field != nil:
		return new(fmt.Sprintf("field = %q and %s", d.Field.Path, condition))
	}
	return new(fmt.Sprintf("group in (%s) and %s", strings.Join(rowGroups(d.Group), ", "), condition))
}

// rowGroups quotes the paths of the groups whose fields lie in the rows of a table itself.
func rowGroups(g *taxonomy.Group) []string {
	paths := []string{strconv.Quote(g.Path)}
	for _, inner := range g.Groups {
		if !inner.Repeating {
			paths = append(paths, rowGroups(inner)...)
		}
	}
	return paths
}
