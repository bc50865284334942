package input

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/record"
)

// longLayout has the columns of a table with one line per value. Those that it lacks are -1.
type longLayout struct {
	field, value, row, confidence int

	fields map[string]*column
	all    []*column
	paths  map[string]bool
	// Fields without a group that have a row are rows of the document, unless all have the same one.
	plainRow []byte
	hasPlain bool
	rowsVary bool
}

// longColumns returns the layout of a long table, or nil if the headings are those of a wide one.
func (s *settings) longColumns(headings []string) *longLayout {
	l := &longLayout{
		field:      findColumn(headings, "field", "field name", "field path"),
		value:      findColumn(headings, "value", "field value"),
		row:        findColumn(headings, "row", "row index", "row number"),
		confidence: findColumn(headings, "confidence"),
		fields:     map[string]*column{},
		paths:      map[string]bool{},
	}
	if l.field < 0 || l.value < 0 || s.hasField(headings[l.field]) && s.hasField(headings[l.value]) {
		return nil
	}
	return l
}

func (l *longLayout) uses(column int) bool {
	return column == l.field || column == l.value || column == l.row || column == l.confidence
}

func (l *loader) observeLong(t *table, ln line) (err error) {
	long := t.long
	name, cell := bytes.TrimSpace(ln.cell(long.field).text), ln.cell(long.value)
	if len(name) == 0 {
		if !cell.blank() {
			return errors.New("the line has a value and no field")
		}
		return nil
	}
	c := long.fields[string(name)]
	if c == nil {
		if c, err = l.newColumn(string(name)); err != nil {
			return err
		}
		path := ""
		for _, s := range c.steps {
			path = joinPath(path, s.key)
		}
		long.fields[c.name], long.paths[path], long.all = c, true, append(long.all, c)
		// Names that differ only in their row numbers are one field, but each takes memory.
		const namesPerField = 100
		if len(long.paths) > l.Limits.MaxFields || len(long.fields)/namesPerField > l.Limits.MaxFields {
			return l.Limits.fieldsError()
		}
	}
	if row := bytes.TrimSpace(ln.cell(long.row).text); len(c.steps) == 1 && !long.rowsVary {
		long.rowsVary = long.hasPlain && !bytes.Equal(row, long.plainRow)
		long.plainRow, long.hasPlain = append(long.plainRow[:0], row...), true
	}
	return l.observeCell(t, c, cell)
}

// fill adds a line to its document. On an error it returns the column too.
func (l *longLayout) fill(root *draft, ln line) (int, error) {
	into := root.member("values")
	c := l.fields[string(bytes.TrimSpace(ln.cell(l.field).text))]
	if c == nil {
		return 0, nil
	}
	var labelSpace [4]int
	var stepSpace [8]step
	labels, err := rowLabels(labelSpace[:0], ln.cell(l.row))
	if err != nil {
		return l.row, err
	}
	steps, unnumbered := l.number(append(stepSpace[:0], c.steps...), labels, c)
	into = follow(into, steps)
	cell, confidence := c.read(ln.cell(l.value)), float64(noConfidence)
	if unnumbered && len(into.values) > 0 && !cell.blank() {
		return l.field, fmt.Errorf("%s is in a table and comes more than once, so it needs a number in a column headed \"row\"", quote(c.name))
	}
	if given := ln.cell(l.confidence); !given.blank() {
		if confidence, err = parseConfidence(given.text, c.name); err != nil {
			return l.confidence, err
		}
	}
	into.add(cell, confidence)
	return 0, nil
}

// rowLabels reads a row such as 3, or 3.1 for a row of a table within row 3.
func rowLabels(labels []int, cell scalar) ([]int, error) {
	text := bytes.TrimSpace(cell.text)
	for len(text) > 0 {
		end := bytes.IndexAny(text, "./,")
		if end < 0 {
			end = len(text)
		}
		label, err := strconv.ParseUint(string(text[:end]), 10, 31)
		if err != nil {
			return nil, fmt.Errorf("the row must be a whole number, or several with dots between them, and it is %s", quote(cell.trimmed()))
		}
		labels, text = append(labels, int(label)), text[min(end+1, len(text)):]
	}
	return labels, nil
}

// number gives the tables among steps their rows, and reports whether one was left without.
func (l *longLayout) number(steps []step, labels []int, c *column) (_ []step, unnumbered bool) {
	last := len(steps) - 1
	if steps[last].label == lineRow && len(labels) == 0 {
		steps[last].label = noRow
	}
	if c.field == nil && len(labels) > 0 && !slices.ContainsFunc(steps, func(s step) bool { return s.label != noRow }) {
		// Nothing says which groups repeat, so it is the innermost ones.
		if last == 0 && l.rowsVary {
			steps, last = slices.Insert(steps, 0, step{record.RowsGroup, noRow}), 1
		}
		// Data frames write the row 3 as 3.0.
		if len(labels) == 2 && labels[1] == 0 && last == 1 {
			labels = labels[:1]
		}
		for i := max(0, last-len(labels)); i < last; i++ {
			steps[i].label = lineRow
		}
	}
	for i := range steps {
		switch {
		case steps[i].label != lineRow:
		case len(labels) > 0:
			steps[i].label, labels = labels[0], labels[1:]
		default:
			steps[i].label, unnumbered = 0, true
		}
	}
	return steps, unnumbered
}
