package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// longLayout has the positions of the columns of a table with one line per value. Those that it lacks are -1.
type longLayout struct {
	field, value, row, confidence int

	// The first of the field names that the lines have. Further ones are parsed each time, which bounds the memory.
	byName  map[string]*column
	columns []*column

	// Fields without a group that have a row are rows of the document, unless all have the same one.
	plainRow []byte
	hasPlain bool
	rowsVary bool
}

const rememberedNames = 100_000

// longColumns returns the layout of a long table, or nil if the headings are those of a wide one.
func (o *Options) longColumns(headings []string) *longLayout {
	l := &longLayout{
		field:      findColumn(headings, "field", "field name", "field path"),
		value:      findColumn(headings, "value", "field value"),
		row:        findColumn(headings, "row", "row index", "row number"),
		confidence: findColumn(headings, "confidence"),
		byName:     map[string]*column{},
	}
	if l.field < 0 || l.value < 0 || o.hasField(headings[l.field]) && o.hasField(headings[l.value]) {
		return nil
	}
	return l
}

func (l *longLayout) uses(position int) bool {
	return position == l.field || position == l.value || position == l.row || position == l.confidence
}

func (r *Reader) observeLong(t *table, ln line) (err error) {
	l := t.long
	name := bytes.TrimSpace(ln.cell(l.field).Text)
	cell := ln.cell(l.value)
	if len(name) == 0 {
		if !cell.Blank() {
			return errors.New("the line has a value and no field")
		}
		return nil
	}
	c := l.byName[string(name)]
	if c == nil {
		c, err = r.newColumn(string(name))
		if err != nil {
			return err
		}
		r.noteMapped(c)
		if len(l.columns) < rememberedNames {
			l.byName[c.name] = c
			l.columns = append(l.columns, c)
		}
	}
	if len(c.steps) == 1 && !l.rowsVary {
		row := bytes.TrimSpace(ln.cell(l.row).Text)
		l.rowsVary = l.hasPlain && !bytes.Equal(row, l.plainRow)
		l.plainRow = append(l.plainRow[:0], row...)
		l.hasPlain = true
	}
	c.observe(cell, t.semicolons)
	c.hasRows = c.hasRows || !ln.cell(l.row).Blank()
	return nil
}

// isList reports whether a field's values go to the rows of a document that is a bare list.
func (l *longLayout) isList(c *column) bool {
	return c.field == nil && c.hasRows && l.rowsVary && len(c.steps) == 1 && c.steps[0].row == noRow
}

// fill adds a line to the values of its document. On an error it returns the position of the cell too.
func (l *longLayout) fill(o *Options, values *record.Slot, ln line) (position int, err error) {
	name := bytes.TrimSpace(ln.cell(l.field).Text)
	if len(name) == 0 {
		return 0, nil
	}
	c := l.byName[string(name)]
	if c == nil {
		c, err = o.newColumn(string(name))
		if err != nil {
			return l.field, err
		}
	}
	var numberSpace [4]int
	numbers, err := rowNumbers(numberSpace[:0], ln.cell(l.row))
	if err != nil {
		return l.row, err
	}
	cell, err := c.read(ln.cell(l.value))
	if err != nil {
		return l.value, err
	}
	var stepSpace [8]step
	steps, unnumbered := l.number(append(stepSpace[:0], c.steps...), numbers, c)
	into := follow(values, steps)
	switch {
	case cell.Blank():
	case c.anyOf:
		addAnswers(into, cell)
	case unnumbered && into.Len() > 0:
		return l.field, fmt.Errorf(`%s is in a table and comes more than once, so it needs a number in a column headed "row"`, reading.Quote(c.name))
	default:
		into.Add(cell, bytes.TrimSpace(ln.cell(l.confidence).Text))
	}
	return 0, nil
}

// rowNumbers reads a row such as 3, or 3.1 for a row of a table within row 3.
func rowNumbers(numbers []int, cell record.Scalar) ([]int, error) {
	text := bytes.TrimSpace(cell.Text)
	for len(text) > 0 {
		end := bytes.IndexAny(text, "./,")
		if end < 0 {
			end = len(text)
		}
		number, err := strconv.ParseUint(string(text[:end]), 10, 31)
		if err != nil {
			return nil, fmt.Errorf("the row must be a whole number, or several with dots between them, and it is %s", reading.Quote(cell.Trimmed()))
		}
		numbers = append(numbers, int(number))
		text = text[min(end+1, len(text)):]
	}
	return numbers, nil
}

// number gives the tables among steps their rows, and reports whether one was left without.
func (l *longLayout) number(steps []step, numbers []int, c *column) (_ []step, unnumbered bool) {
	last := len(steps) - 1
	if steps[last].row == lineRow && len(numbers) == 0 {
		steps[last].row = noRow
	}
	if c.field == nil && len(numbers) > 0 && !slices.ContainsFunc(steps, func(s step) bool { return s.row != noRow }) {
		// Nothing says which groups repeat, so it is the innermost ones.
		if last == 0 && l.rowsVary {
			steps = slices.Insert(steps, 0, step{record.RowsGroup, noRow})
			last = 1
		}
		// Data frames write the row 3 as 3.0.
		if len(numbers) == 2 && numbers[1] == 0 && last == 1 {
			numbers = numbers[:1]
		}
		for i := max(0, last-len(numbers)); i < last; i++ {
			steps[i].row = lineRow
		}
	}
	for i := range steps {
		switch {
		case steps[i].row != lineRow:
		case len(numbers) > 0:
			steps[i].row = numbers[0]
			numbers = numbers[1:]
		default:
			steps[i].row = 0
			unnumbered = true
		}
	}
	return steps, unnumbered
}
