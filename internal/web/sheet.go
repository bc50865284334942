package web

import (
	"fmt"
	"slices"
	"strings"
)

// How many characters of a value a document's page shows.
const (
	cellLimit  = 200
	fieldLimit = 400
	fullLimit  = 200_000 // on request
)

// sheet lays a document's values out: those outside tables as a list, and each table as a table.
type sheet struct {
	Fields        []*sheetCell
	Tables        []*sheetTable
	Cut           bool // whether a value is shown in part
	HasConfidence bool // whether one of Fields has
}

type sheetTable struct {
	Path    string
	Columns []*place
	Empty   []string // the columns left out, since no row shown has a value in them
	Rows    []*sheetRow
}

type sheetRow struct {
	Key                  string // names it in the address
	Annotated, Predicted string // its positions; empty on a side that lacks it
	Cells                []*sheetCell
	Correctable          bool
	Gone                 bool // whether the dataset has lost it since

	// position is that in the dataset now; for an extra row, that of the row around it. It is nil if the row is gone.
	position *[]int
	byField  map[int]*sheetCell
}

type sheetCell struct {
	*place
	Values  []sheetValue
	Changed bool // whether the dataset has another annotation now
	Now     string
}

type sheetValue struct {
	prediction
	markedPair
}

// Wrong reports whether a row that is shown has an error.
func (t *sheetTable) Wrong() bool {
	return slices.ContainsFunc(t.Rows, func(row *sheetRow) bool { return slices.ContainsFunc(row.Cells, (*sheetCell).Wrong) })
}

// Wrong reports whether a value of the cell is an error.
func (c *sheetCell) Wrong() bool { return slices.ContainsFunc(c.Values, sheetValue.Wrong) }

// Wrong reports whether the value is an error.
func (v sheetValue) Wrong() bool {
	return v.Outcome == "INCORRECT" || v.Outcome == "MISSED" || v.Outcome == "EXTRA"
}

func (c *sheetCell) texts(side func(sheetValue) *string) (texts []string) {
	for _, v := range c.Values {
		if text := side(v); text != nil {
			texts = append(texts, *text)
		}
	}
	return texts
}

func annotatedSide(v sheetValue) *string { return v.Annotated }

func rowKey(number int) string { return fmt.Sprint("row-", number) }

// Key names the field in a document's page.
func (f field) Key() string { return fmt.Sprint("field-", f.ID) }

func newSheet(o outline, rows []alignedRow, inFull bool) *sheet {
	s := &sheet{}
	tables := map[*group]*sheetTable{}
	outside := &sheetRow{byField: map[int]*sheetCell{}}
	for _, aligned := range rows {
		var row *sheetRow
		for _, p := range aligned.Predictions {
			at := o.byID[p.Field.ID]
			if at.table == nil {
				s.add(outside, at, p, fieldLimit, inFull)
				s.HasConfidence = s.HasConfidence || p.Confidence != nil
				continue
			}
			if row == nil {
				row = newSheetRow(aligned, at, p)
				if tables[at.table] == nil {
					tables[at.table] = &sheetTable{Path: at.table.Path}
				}
				tables[at.table].Rows = append(tables[at.table].Rows, row)
			}
			s.add(row, at, p, cellLimit, inFull)
		}
	}
	for _, at := range o.places {
		if c := outside.byField[at.ID]; c != nil {
			s.Fields = append(s.Fields, c)
		} else if t := tables[at.table]; t != nil {
			if !slices.Contains(s.Tables, t) {
				s.Tables = append(s.Tables, t)
			}
			t.addColumn(at)
		}
	}
	return s
}

func newSheetRow(aligned alignedRow, at *place, first prediction) *sheetRow {
	row := &sheetRow{Key: rowKey(aligned.Number), position: aligned.CurrentRows, byField: map[int]*sheetCell{}}
	if first.AnnotatedRow != nil {
		row.Annotated = position(first.AnnotatedRows)
	}
	if first.PredictedRow != nil {
		row.Predicted = position(first.PredictedRows)
	}
	row.Correctable = len(first.AnnotatedRows) >= at.depth-1 // an extra row within an extra row has nowhere to go
	row.Gone = row.position == nil
	return row
}

func (s *sheet) add(row *sheetRow, at *place, p prediction, limit int, inFull bool) {
	value := sheetValue{prediction: p}
	switch {
	case inFull:
		limit = fullLimit
	case p.Outcome == "CORRECT": // there is nothing to look for in it
		limit = cellLimit
	}
	if row.byField[at.ID] == nil {
		row.byField[at.ID] = &sheetCell{place: at}
	}
	if value.Wrong() {
		value.markedPair = markDifferences(limit, p.Annotated, p.Predicted)
	} else { // two spellings of one value have no difference that counts
		value.markedPair = unmarked(limit, textOf(p.Annotated), textOf(p.Predicted))
	}
	s.Cut = s.Cut || value.Cut
	row.byField[at.ID].Values = append(row.byField[at.ID].Values, value)
}

func (t *sheetTable) addColumn(at *place) {
	hasValue := func(row *sheetRow) bool {
		c := row.byField[at.ID]
		return c != nil && slices.ContainsFunc(c.Values, func(v sheetValue) bool { return v.Annotated != nil || v.Predicted != nil })
	}
	if !slices.ContainsFunc(t.Rows, hasValue) {
		t.Empty = append(t.Empty, at.Heading())
		return
	}
	t.Columns = append(t.Columns, at)
	for _, row := range t.Rows {
		if row.byField[at.ID] == nil { // the field is pending here
			row.byField[at.ID] = &sheetCell{place: at}
		}
		row.Cells = append(row.Cells, row.byField[at.ID])
	}
}

// noteChanges marks the cells whose annotation is no longer the one that was scored.
func (s *sheet) noteChanges(current outline, values any) {
	note := func(c *sheetCell, rows []int) {
		at := current.byID[c.ID]
		if at == nil || at.depth != len(rows) {
			return
		}
		now := allWritten(at.follow(values, rows))
		if !slices.Equal(comparableTexts(now), comparableTexts(c.texts(annotatedSide))) {
			c.Changed, c.Now = true, clip(cellLimit, strings.Join(now, ", "))
		}
	}
	for _, c := range s.Fields {
		note(c, nil)
	}
	for _, t := range s.Tables {
		for _, row := range t.Rows {
			for _, c := range row.Cells {
				if !row.Gone {
					note(c, *row.position)
				}
			}
		}
	}
}

func comparableTexts(texts []string) []string {
	trimmed := make([]string, len(texts))
	for i, text := range texts {
		trimmed[i] = strings.TrimSpace(text)
	}
	slices.Sort(trimmed)
	return trimmed
}
