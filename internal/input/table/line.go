package table

import (
	"bytes"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// line is a row of a file. The word "row" is kept for the rows of a document's tables.
type line struct {
	number int
	cells  []record.Scalar
	// repeats marks, in a stored line, cells that are the same as in the document's line before.
	repeats []bool
}

// lineReader returns the next line that is not blank, which is valid until the next call, or io.EOF.
// After a *reading.Problem it can go on.
type lineReader func() (line, error)

// cell returns a blank for a position that the line lacks.
func (ln line) cell(position int) record.Scalar {
	if position < 0 || position >= len(ln.cells) {
		return record.Scalar{}
	}
	return ln.cells[position]
}

func (ln line) filled() int {
	n := 0
	for _, cell := range ln.cells {
		if !cell.Blank() {
			n++
		}
	}
	return n
}

func (ln line) blank() bool {
	return !slices.ContainsFunc(ln.cells, func(cell record.Scalar) bool { return !cell.Blank() })
}

// isFence reports whether the line ends the Markdown fence that a model has put around its table.
func (ln line) isFence() bool { return len(ln.cells) == 1 && string(ln.cells[0].Text) == "```" }

func (ln line) clone() line {
	cells := slices.Clone(ln.cells)
	for i := range cells {
		cells[i].Text = bytes.Clone(cells[i].Text)
	}
	return line{number: ln.number, cells: cells}
}

func (ln line) headings() []string {
	headings := make([]string, len(ln.cells))
	for i, cell := range ln.cells {
		headings[i] = reading.Normalize(string(cell.Text))
	}
	return headings
}
