package table

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const linesAreRows reading.Topic = "Lines that share an id were read as the rows of a table: %s. To keep a column out of it, " +
	"head the others like items[].qty."

// rowEvidence tells whether the lines of a wide table are plainly rows, although no heading says so.
type rowEvidence struct {
	lines int
	rows  int // lines that differ from a neighbour with the same id

	lastID    string
	lastIsRow bool
	lastText  []byte
	lastEnds  []int // of its cells in lastText
}

// plain reports whether most lines are rows. A few are an id that was given twice by mistake.
func (e *rowEvidence) plain() bool { return e.rows > 0 && 2*e.rows >= e.lines }

func (e *rowEvidence) add(t *table, id string, ln line) {
	e.lines++
	isRow := id == e.lastID && e.differs(t, ln)
	if isRow {
		e.rows++
		if !e.lastIsRow {
			e.rows++
		}
	}
	e.lastIsRow = isRow || e.lastIsRow && id == e.lastID
	e.lastID = id
	e.lastText = e.lastText[:0]
	e.lastEnds = e.lastEnds[:0]
	for _, cell := range ln.cells {
		e.lastText = append(e.lastText, cell.Text...)
		e.lastEnds = append(e.lastEnds, len(e.lastText))
	}
}

// differs reports whether a line and the last one have different values in an unplaced column.
func (e *rowEvidence) differs(t *table, ln line) bool {
	start := 0
	for position, end := range e.lastEnds[:min(len(e.lastEnds), len(t.columns))] {
		c := t.columns[position]
		above := record.Scalar{Text: e.lastText[start:end]}
		cell := ln.cell(position)
		start = end
		if c.isUnplaced() && !above.Blank() && !cell.Blank() && !cell.Equal(above) {
			return true
		}
	}
	return false
}

// isUnplaced reports whether nothing says that a column, which may be nil, belongs to the document or to a table.
func (c *column) isUnplaced() bool {
	return c != nil && c.field == nil && !c.inLineRow() && !c.ofDocument
}

// mayHaveRows reports whether a table's headings leave it open what its lines are.
func (o *Options) mayHaveRows(t *table) bool {
	if t.long != nil || !slices.ContainsFunc(t.columns, (*column).isUnplaced) {
		return false
	}
	return !slices.ContainsFunc(t.columns, func(c *column) bool { return c != nil && (c.marked || c.holdsAnswers) })
}

// settleRows puts the unplaced columns into a table wherever the lines are its rows. Files and worksheets with
// one header are judged together, since one of them may have a single row for each document.
func (r *Reader) settleRows() error {
	together := map[string]*rowEvidence{}
	header := func(t *table) string { return taxonomy.Fold(strings.Join(t.headings, "\x00")) }
	for _, t := range r.store.tables {
		if t.rows == nil {
			continue
		}
		sum := together[header(t)]
		if sum == nil {
			sum = &rowEvidence{}
			together[header(t)] = sum
		}
		sum.lines += t.rows.lines
		sum.rows += t.rows.rows
	}
	for _, t := range r.store.tables {
		if t.rows == nil {
			continue
		}
		sum := together[header(t)]
		group, known := r.tableOfLines(t)
		if sum.plain() || known && sum.rows > 0 {
			if err := r.moveInto(t, group); err != nil {
				return t.place(line{}, wholeLine, "").Wrap(err)
			}
		}
	}
	return nil
}

// tableOfLines returns the path of the table that has a file's lines as its rows, and whether the taxonomy says so.
func (o *Options) tableOfLines(t *table) (path string, known bool) {
	for _, c := range t.columns {
		if c != nil && c.field != nil && c.inLineRow() && c.field.Group.Table() != nil {
			return c.field.Group.Table().Path, true
		}
	}
	if o.Taxonomy == nil {
		return record.RowsGroup, false
	}
	path = record.RowsGroup
	most := 0
	for _, group := range o.Taxonomy.Groups {
		if !group.Repeating {
			continue
		}
		named := 0
		for _, c := range t.columns[:min(len(t.columns), o.NullColumns)] {
			if c.isUnplaced() && o.Taxonomy.Resolve(group.Path, c.path).Field != nil {
				named++
			}
		}
		if named > most {
			path = group.Path
			most = named
		}
	}
	return path, most > 0
}

// moveInto makes the unplaced columns those of a table.
func (r *Reader) moveInto(t *table, group string) error {
	for position, c := range t.columns {
		if !c.isUnplaced() {
			continue
		}
		moved, err := r.newColumn(group + "[]." + c.name)
		if err != nil {
			return err
		}
		moved.name = c.name
		moved.position = position
		moved.numbers = c.numbers
		moved.numberLists = c.numberLists
		t.columns[position] = moved
	}
	t.arrange()
	t.linesWithoutID = nil
	r.notes.Add(linesAreRows, group)
	return nil
}
