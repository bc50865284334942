package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

const (
	typesPerPage = 25
	// matrixTypes is the most rows, and columns, of a confusion matrix.
	matrixTypes = 30
)

type runTypesPage struct {
	runHeader
	Types        typeTable
	Classes      []client.ToldType
	ClassesPager *pager
	Matrix       *heatMap
	MatrixCut    bool
}

// typeTable is a page of a run's document types, the lowest score first.
type typeTable struct {
	Run   link // which each type narrows
	Rows  []client.TypeResult
	Pager *pager
	// Absent counts the types that are left out, since they have no scored document.
	Absent int
}

func newTypeTable(v *view, run link, types []client.TypeResult) typeTable {
	scored := slices.DeleteFunc(slices.Clone(types), func(t client.TypeResult) bool { return t.DocumentCount == 0 })
	slices.SortStableFunc(scored, func(a, b client.TypeResult) int { return lowestFirst(a.Score, b.Score) })
	pager := v.pager("typesPage", typesPerPage)
	return typeTable{run, cut(pager, scored), pager, len(types) - len(scored)}
}

// lowestFirst orders rates, with null last.
func lowestFirst(a, b *float64) int {
	last := new(101.0)
	return cmp.Compare(*cmp.Or(a, last), *cmp.Or(b, last))
}

// toldAs returns the condition that a document has a type, or was taken for it.
func toldAs(name string) string {
	return oneOf("document type", name) + " or " + oneOf("predicted type", name)
}

func loadRunTypes(v *view) (*runTypesPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return nil, err
	}
	run, err := client.RunOf(client.NodeOf(client.TypesTab(v.ctx, v, v.NodeName, v.RunNumber, header.only)))
	if err != nil {
		return nil, err
	}
	p := &runTypesPage{runHeader: header, ClassesPager: v.pager("classesPage", typesPerPage)}
	p.Types = newTypeTable(v, v.Here.Run("/run"), run.Narrow.DocumentTypes)
	if c := run.Narrow.Classification; c != nil {
		slices.SortStableFunc(c.Types, func(a, b client.ToldType) int { return lowestFirst(a.F1, b.F1) })
		p.Classes = cut(p.ClassesPager, c.Types)
		p.drawMatrix(c.Confusion)
	}
	return p, nil
}

// drawMatrix keeps the most confused types if there are too many. Only mistakes are shaded.
func (p *runTypesPage) drawMatrix(cells []client.ConfusedTypes) {
	annotated := map[key]int{}
	predicted := map[key]int{}
	for _, cell := range cells {
		mistakes := cell.DocumentCount
		if cell.Annotated == client.Value(cell.Predicted) {
			mistakes = 0
		}
		annotated[keyOf(&cell.Annotated)] += mistakes
		predicted[keyOf(cell.Predicted)] += mistakes
	}
	for k := range annotated { // so that the right answers lie on a diagonal
		predicted[k] += annotated[k]
	}
	p.MatrixCut = len(predicted) > matrixTypes
	rows := mostConfused(annotated)
	columns := mostConfused(predicted)
	slices.SortStableFunc(columns, func(a, b key) int { return placeIn(rows, a) - placeIn(rows, b) })
	p.Matrix = newHeatMap("annotated", "predicted", rows, columns)
	for _, cell := range cells {
		taken := keyOf(cell.Predicted)
		down := slices.Index(rows, keyOf(&cell.Annotated))
		across := slices.Index(columns, taken)
		if down < 0 || across < 0 {
			continue
		}
		p.Matrix.Rows[down].Cells[across] = &heatCell{
			Title: fmt.Sprintf("%s of the type %s, predicted as %s", format.Plural(cell.DocumentCount, "document"), cell.Annotated, taken.Text),
			To:    p.Here.Run("/run/documents").Narrow(cell.Only).String(),
			Same:  rows[down] == taken,
			value: format.Figure(cell.DocumentCount),
		}
	}
	p.Matrix.shadeMistakes()
}

// mostConfused returns the types that a matrix has room for, by name.
func mostConfused(mistakes map[key]int) []key {
	byName := func(a, b key) int { return cmp.Compare(a.Text, b.Text) }
	keys := slices.SortedFunc(maps.Keys(mistakes), func(a, b key) int { return cmp.Or(mistakes[b]-mistakes[a], byName(a, b)) })
	keys = keys[:min(len(keys), matrixTypes)]
	slices.SortFunc(keys, byName)
	return keys
}

// placeIn puts a key that the list lacks after all that it has.
func placeIn(keys []key, k key) int {
	if at := slices.Index(keys, k); at >= 0 {
		return at
	}
	return len(keys)
}
