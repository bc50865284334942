package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// How many characters of a value a document's page shows.
const (
	cellLimit  = 200
	fieldLimit = 400
	fullLimit  = 200_000 // on request
)

// listLimit is how many values of a list that has changed are shown.
const listLimit = 20

const rowsPerPage = 100

// documentValues lays a document's values out: those outside tables as a list, and each table as a table.
type documentValues struct {
	Fields        []*valueCell
	Tables        []*valueTable
	Cut           bool // whether a value is shown in part
	HasConfidence bool // whether one of Fields has
}

type valueTable struct {
	Path    string
	Columns []*placedField
	Empty   []string // the columns left out, since no row shown has a value in them
	Rows    []*valueRow
}

type valueRow struct {
	Key                  string // names it in the address
	Annotated, Predicted string // its positions; empty on a side that lacks it
	Cells                []*valueCell
	Correctable          bool
	Linked, LinkedEmpty  bool // whether the address names a value in it, and whether that value's column is left out
	Gone                 bool // whether the dataset has lost it since

	// position is that in the dataset now; for an extra row, that of the row around it. It is nil if the row is gone.
	position []int
	// predictedAt is its position in the prediction.
	predictedAt []int
	byField     map[int]*valueCell
}

type valueCell struct {
	*placedField
	Values  []shownValue
	Linked  bool // whether the address names it
	Changed bool // whether the dataset has another annotation now
	Now     [][]span
}

type shownValue struct {
	client.AlignedValue
	markedPair
}

// Wrong reports whether a row that is shown has an error.
func (t *valueTable) Wrong() bool {
	return slices.ContainsFunc(t.Rows, func(row *valueRow) bool { return slices.ContainsFunc(row.Cells, (*valueCell).Wrong) })
}

// Wrong reports whether a value of the cell is an error.
func (c *valueCell) Wrong() bool { return slices.ContainsFunc(c.Values, shownValue.Wrong) }

// Wrong reports whether the value is an error.
func (v shownValue) Wrong() bool { return isWrong(v.Outcome) }

func isWrong(outcome client.Outcome) bool { return slices.Contains(client.WrongOutcomes, outcome) }

// isForgiven reports whether a value is correct without being spelt as its annotation.
func isForgiven(match *client.Match) bool { return match != nil && *match != client.MatchExact }

func rowKey(number int) string { return fmt.Sprint("row-", number) }

func fieldKey(id int) string { return fmt.Sprint("field-", id) }

func newDocumentValues(o outline, rows []client.AlignedRow, inFull bool) *documentValues {
	d := &documentValues{}
	tables := map[*client.OutlineGroup]*valueTable{}
	outside := &valueRow{byField: map[int]*valueCell{}}
	for _, aligned := range rows {
		var row *valueRow
		for _, p := range aligned.Predictions {
			at := o.byID[p.Field.FieldId]
			if at.table == nil {
				d.add(outside, at, p, fieldLimit, inFull)
				d.HasConfidence = d.HasConfidence || p.Confidence != nil
				continue
			}
			if row == nil {
				row = newValueRow(aligned, at, p)
				if tables[at.table] == nil {
					tables[at.table] = &valueTable{Path: at.table.LocalPath}
				}
				tables[at.table].Rows = append(tables[at.table].Rows, row)
			}
			d.add(row, at, p, cellLimit, inFull)
		}
	}
	for _, at := range o.fields {
		if c := outside.byField[at.FieldId]; c != nil {
			d.Fields = append(d.Fields, c)
		} else if t := tables[at.table]; t != nil {
			if !slices.Contains(d.Tables, t) {
				d.Tables = append(d.Tables, t)
			}
			t.addColumn(at)
		}
	}
	return d
}

func newValueRow(aligned client.AlignedRow, at *placedField, first client.AlignedValue) *valueRow {
	row := &valueRow{Key: rowKey(aligned.Number), position: aligned.CurrentRows, byField: map[int]*valueCell{}}
	if first.AnnotatedRow != nil {
		row.Annotated = format.Position(first.AnnotatedRows)
	}
	if first.PredictedRow != nil {
		row.Predicted = format.Position(first.PredictedRows)
		row.predictedAt = first.PredictedRows
	}
	row.Correctable = len(first.AnnotatedRows) >= at.depth-1 // an extra row within an extra row has nowhere to go
	row.Gone = row.position == nil
	return row
}

func (d *documentValues) add(row *valueRow, at *placedField, p client.AlignedValue, limit int, inFull bool) {
	value := shownValue{AlignedValue: p}
	switch {
	case inFull:
		limit = fullLimit
	case p.Outcome == client.OutcomeCorrect: // there is nothing to look for in it
		limit = cellLimit
	}
	if row.byField[at.FieldId] == nil {
		row.byField[at.FieldId] = &valueCell{placedField: at}
	}
	if value.Wrong() {
		value.markedPair = markDifferences(limit, p.Annotated, p.Predicted)
	} else { // two spellings of one value have no difference that counts
		value.markedPair = unmarked(limit, textOf(p.Annotated), textOf(p.Predicted))
	}
	d.Cut = d.Cut || value.Cut
	row.byField[at.FieldId].Values = append(row.byField[at.FieldId].Values, value)
}

func (t *valueTable) addColumn(at *placedField) {
	hasValue := func(row *valueRow) bool {
		c := row.byField[at.FieldId]
		return c != nil && slices.ContainsFunc(c.Values, func(v shownValue) bool { return v.Annotated != nil || v.Predicted != nil })
	}
	if !slices.ContainsFunc(t.Rows, hasValue) {
		t.Empty = append(t.Empty, at.Heading())
		return
	}
	t.Columns = append(t.Columns, at)
	for _, row := range t.Rows {
		if row.byField[at.FieldId] == nil { // the field is pending here
			row.byField[at.FieldId] = &valueCell{placedField: at}
		}
		row.Cells = append(row.Cells, row.byField[at.FieldId])
	}
}

// mark notes the value that a link leads to.
func (d *documentValues) mark(row int, path string) {
	markIn := func(cells []*valueCell) bool {
		at := slices.IndexFunc(cells, func(c *valueCell) bool { return c.Path == path })
		if at >= 0 {
			cells[at].Linked = true
		}
		return at >= 0
	}
	if markIn(d.Fields) {
		return
	}
	for _, t := range d.Tables {
		for _, r := range t.Rows {
			if r.Key == rowKey(row) {
				r.Linked = true
				r.LinkedEmpty = !markIn(r.Cells)
			}
		}
	}
}

// noteChanges marks the cells whose annotation is no longer the one that was scored.
func (d *documentValues) noteChanges(current outline, values any) {
	note := func(c *valueCell, rows []int) {
		at := current.byID[c.FieldId]
		if at == nil || at.depth != len(rows) {
			return
		}
		var scored []string
		for _, v := range c.Values {
			if v.Annotated != nil {
				scored = append(scored, *v.Annotated)
			}
		}
		now := allWritten(at.follow(values, rows))
		c.Changed = !slices.Equal(comparableTexts(now), comparableTexts(scored))
		for _, text := range now[:min(len(now), listLimit)] {
			c.Now = append(c.Now, unmarked(cellLimit, text, "").Left)
		}
		if len(now) > listLimit {
			c.Now = append(c.Now, []span{{Text: "…"}})
		}
	}
	for _, c := range d.Fields {
		note(c, nil)
	}
	for _, t := range d.Tables {
		for _, row := range t.Rows {
			for _, c := range row.Cells {
				if !row.Gone {
					note(c, row.position)
				}
			}
		}
	}
}

func comparableTexts(texts []string) []string {
	trimmed := make([]string, len(texts))
	for i, text := range texts {
		trimmed[i] = strings.TrimSpace(strings.Join(format.Answers(text), "\n"))
	}
	slices.Sort(trimmed)
	return trimmed
}

// documentView is the values and the source on a document's page.
type documentView struct {
	*view
	Document *client.AnnotatedDocument // nil if it was deleted after the run
	Values   *documentValues
	Pager    *pager
}
