package table

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/terminal"
)

const gap = 2

// A column that wraps is narrowed to comfortable before spare ones go, and to narrowest after that.
const (
	comfortable = 28
	narrowest   = 8
)

// Draw writes the table within a screen's width. No cell is ever cut short.
func (t Table) Draw(screen *terminal.Screen) {
	t = t.filled()
	headings := make([]terminal.Span, len(t.Columns))
	for i, column := range t.Columns {
		headings[i] = terminal.Span{Text: terminal.Line(column.Title), Style: terminal.Faint}
	}
	rows := make([][]terminal.Span, len(t.Rows))
	for y, row := range t.Rows {
		rows[y] = make([]terminal.Span, len(t.Columns))
		for i, cell := range row {
			rows[y][i] = terminal.Span{Text: terminal.Line(cell.Text), Style: cell.Style}
		}
	}
	widths := t.widths(headings, rows, screen.Width)
	lines := t.lines(headings, widths, true)
	for _, row := range rows {
		lines = append(lines, t.lines(row, widths, false)...)
	}
	screen.Lines(lines)
}

// widths returns each column's width within room, and 0 for one that is left out. Headings keep to one line if all
// do, and else break between words.
func (t Table) widths(headings []terminal.Span, rows [][]terminal.Span, room int) []int {
	tight := make([]int, len(headings))
	roomy := make([]int, len(headings))
	for i, heading := range headings {
		for _, row := range rows {
			tight[i] = max(tight[i], terminal.Width(row[i].Text))
		}
		if tight[i] == 0 && room > 0 { // a screen has no use for an empty column
			continue
		}
		roomy[i] = max(tight[i], terminal.Width(heading.Text))
		for word := range strings.FieldsSeq(heading.Text) {
			tight[i] = max(tight[i], terminal.Width(word))
		}
	}
	if room == 0 || total(roomy) <= room {
		return roomy
	}
	for total(t.capped(tight, comfortable)) > room {
		if !t.dropSpare(tight) {
			break
		}
	}
	limit := max(room, narrowest)
	for limit > narrowest && total(t.capped(tight, limit)) > room {
		limit--
	}
	return t.capped(tight, limit)
}

// total is the width of a table with these columns.
func total(widths []int) int {
	sum := -gap
	for _, width := range widths {
		if width > 0 {
			sum += width + gap
		}
	}
	return sum
}

// capped narrows the columns that wrap to a limit.
func (t Table) capped(widths []int, limit int) []int {
	widths = slices.Clone(widths)
	for i, column := range t.Columns {
		if column.Wrap {
			widths[i] = min(widths[i], limit)
		}
	}
	return widths
}

// dropSpare leaves out the columns that can best be spared, and reports whether there were any.
func (t Table) dropSpare(widths []int) bool {
	most := 0
	for i, column := range t.Columns {
		if widths[i] > 0 {
			most = max(most, column.Spare)
		}
	}
	for i, column := range t.Columns {
		if most > 0 && column.Spare == most {
			widths[i] = 0
		}
	}
	return most > 0
}

// lines lays out one row. Headings stand on its last line, and other cells start on its first.
func (t Table) lines(row []terminal.Span, widths []int, heading bool) [][]terminal.Span {
	wrapped := make([][]string, len(row))
	height := 1
	for i, cell := range row {
		if widths[i] > 0 {
			wrapped[i] = terminal.Wrap(cell.Text, widths[i])
			height = max(height, len(wrapped[i]))
		}
	}
	lines := make([][]terminal.Span, height)
	for i, texts := range wrapped {
		if widths[i] == 0 {
			continue
		}
		blanks := make([]string, height-len(texts))
		if heading {
			texts = append(blanks, texts...)
		} else {
			texts = append(texts, blanks...)
		}
		for y, text := range texts {
			padding := max(0, widths[i]-terminal.Width(text))
			before := 0
			if t.Columns[i].Right {
				before = padding
			}
			lines[y] = append(lines[y], spaces(before), terminal.Span{Text: text, Style: row[i].Style}, spaces(padding-before+gap))
		}
	}
	return lines
}

func spaces(n int) terminal.Span { return terminal.Span{Text: strings.Repeat(" ", n)} }
