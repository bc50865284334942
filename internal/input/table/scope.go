package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// scope is the document, or a table whose rows are lines, with the columns that belong to it.
// Columns and inner scopes are in the order of the header.
type scope struct {
	steps   []step // from the enclosing scope to the list
	start   int    // the position of its first column
	columns []scopedColumn
	inner   []*scope
	byName  map[string]*scope
}

type scopedColumn struct {
	*column
	within []step // from the scope's row
}

// arrange sorts a table's columns into scopes.
func (t *table) arrange() {
	t.top = scope{}
	for _, c := range t.columns {
		if c != nil {
			t.top.insert(c, c.steps)
		}
	}
}

func (s *scope) insert(c *column, steps []step) {
	n := slices.IndexFunc(steps, isLineRow) + 1
	if n == 0 {
		s.columns = append(s.columns, scopedColumn{c, steps})
		return
	}
	var name []byte
	for _, st := range steps[:n] {
		name = fmt.Appendf(record.AppendLoose(name, []byte(st.key)), " %d ", st.row)
	}
	inner := s.byName[string(name)]
	if inner == nil {
		if s.byName == nil {
			s.byName = map[string]*scope{}
		}
		inner = &scope{steps: steps[:n], start: c.position}
		s.byName[string(name)] = inner
		s.inner = append(s.inner, inner)
	}
	inner.insert(c, steps[n:])
}

// fill adds a line to a row of this scope. On an error it returns the position of the cell too.
func (s *scope) fill(row *record.Slot, ln line, sparse bool) (int, error) {
	for _, c := range s.columns {
		if sparse && c.position >= len(ln.cells) {
			break
		}
		if s.steps == nil && c.position < len(ln.repeats) && ln.repeats[c.position] && !c.anyOf {
			continue // the document has it already
		}
		cell := ln.cell(c.position)
		if sparse && cell.Blank() {
			continue
		}
		if err := c.fill(row, cell); err != nil {
			return c.position, err
		}
	}
	for _, inner := range s.inner {
		if sparse && inner.start >= len(ln.cells) {
			break
		}
		if sparse && !inner.hasValues(ln) {
			continue
		}
		list := follow(row, inner.steps)
		last := list.LastRow()
		if last == nil || !inner.extends(last, ln) {
			last = list.NewRow()
		}
		position, err := inner.fill(last, ln, sparse)
		if err != nil {
			return position, err
		}
	}
	return 0, nil
}

func (c scopedColumn) fill(row *record.Slot, cell record.Scalar) error {
	into := follow(row, c.within)
	cell, err := c.read(cell)
	switch {
	case err != nil || cell.Blank():
		return err
	case c.anyOf:
		addAnswers(into, cell)
	case into.Len() == 0 || len(c.within) == 0:
		into.Add(cell, nil)
	case !cell.Equal(into.First()):
		example := "items[]." + c.within[len(c.within)-1].key
		return fmt.Errorf("%w: %s is %s here and %s on an earlier line; "+
			"if the lines are rows of a table, head each of its columns like %s",
			errConflict, reading.Quote(c.name), reading.Quote(cell.Trimmed()), reading.Quote(into.First().Trimmed()), strings.Trim(reading.Quote(example), `"`))
	}
	return nil
}

// addAnswers adds a cell of a column such as vendor.anyOf: the list of all accepted answers, or one of them.
func addAnswers(field *record.Slot, cell record.Scalar) {
	answers := field.Member(record.AnyOf)
	if cell.Equal(answers.First()) {
		return
	}
	if cell.Kind != record.Object {
		answers.MakeList()
	}
	answers.Add(cell, nil)
}

// extends reports whether a line only adds to the tables inside a row: its cells for the row are blank or the same.
func (s *scope) extends(row *record.Slot, ln line) bool {
	if !s.hasInnerValues(ln) {
		return false
	}
	for _, c := range s.columns {
		if c.position >= len(ln.cells) {
			break
		}
		cell, _ := c.read(ln.cell(c.position)) // fill reports what is wrong with it
		if cell.Blank() {
			continue
		}
		before := follow(row, c.within)
		if c.anyOf {
			before = before.Member(record.AnyOf)
		}
		if !cell.Equal(before.First()) {
			return false
		}
	}
	return true
}

func (s *scope) hasValues(ln line) bool { return s.hasOwnValues(ln) || s.hasInnerValues(ln) }

func (s *scope) hasOwnValues(ln line) bool {
	for _, c := range s.columns {
		if c.position >= len(ln.cells) {
			break
		}
		if !ln.cells[c.position].Blank() {
			return true
		}
	}
	return false
}

func (s *scope) hasInnerValues(ln line) bool {
	for _, inner := range s.inner {
		if inner.start >= len(ln.cells) {
			break
		}
		if inner.hasValues(ln) {
			return true
		}
	}
	return false
}
