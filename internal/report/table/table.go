// Package table is the one model of a table, which is drawn for a terminal, as Markdown or as CSV.
// It is apart from package report so that the server can use it without the client.
package table

import (
	"io"
	"strings"

	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// Table is rows of cells under headings. A row may have fewer cells than there are columns.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Column describes one column of a table.
type Column struct {
	Title string
	// Right aligns the column's cells, as for numbers.
	Right bool
	// Wrap lets the column narrow, with long cells continued on further lines.
	Wrap bool
	// Spare, if above 0, lets a narrow screen leave the column out. The highest goes first, and equal ones together.
	Spare int
}

// Cell is text as a terminal shows it, with what the other forms need to know of it.
type Cell struct {
	terminal.Span
	usersTexts []string
	isFigure   bool
	figure     *float64
}

// In returns the cell in a style.
func (c Cell) In(style terminal.Style) Cell {
	c.Style = style
	return c
}

// Words is a cell of our own text.
func Words(text string) Cell { return Cell{Span: terminal.Span{Text: text}} }

// Text is a cell of users' text, such as a name.
func Text(text string) Cell { return Cell{Span: terminal.Span{Text: text}, usersTexts: []string{text}} }

// Value is a cell of a predicted value, or of the answers that an annotation accepts. Empty text is no value.
func Value(answers ...string) Cell {
	cell := Cell{usersTexts: answers}
	cell.Text = either(answers, format.NoValue, func(answer string) string { return `"` + answer + `"` })
	if cell.Text == format.NoValue {
		cell.Span = terminal.Span{Text: format.None, Style: terminal.Faint}
	}
	return cell
}

func either(texts []string, none string, quote func(string) string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = none
		if text != "" {
			quoted[i] = quote(text)
		}
	}
	return strings.Join(quoted, " or ")
}

// Rate is a cell of a percentage.
func Rate[N format.Number](n N) Cell { return figure(format.Rate(n), n) }

// Delta is a cell of a change in points.
func Delta[N format.Number](n N) Cell { return figure(format.Delta(n), n) }

// Count is a cell of a whole number.
func Count[N format.Number](n N) Cell { return figure(format.Count(n), n) }

func figure(text string, n any) Cell {
	return Cell{Span: terminal.Span{Text: text}, isFigure: true, figure: format.Figure(n)}
}

// Markdown returns the table in GitHub's Markdown. Of the styles it keeps bold.
func (t Table) Markdown() string {
	var out strings.Builder
	line := func(text func(column int) string) {
		for i := range t.Columns {
			out.WriteString("| " + text(i) + " ")
		}
		out.WriteString("|\n")
	}
	line(func(i int) string { return t.Columns[i].Title })
	line(func(i int) string {
		if t.Columns[i].Right {
			return "--:"
		}
		return ":--"
	})
	for _, row := range t.Rows {
		line(func(i int) string { return cellAt(row, i).markdown() })
	}
	return out.String()
}

func (c Cell) markdown() string {
	text := strings.ReplaceAll(c.Text, "*", `\*`)
	if c.usersTexts != nil {
		text = either(c.usersTexts, "*none*", markdown.Cell)
	}
	if c.Style == terminal.Bold && text != "" {
		return "**" + text + "**"
	}
	return text
}

// CSV writes the table for programs and spreadsheets: figures are not rounded, and no text can become a formula.
func (t Table) CSV(w io.Writer) error {
	columns := make([]spreadsheet.Column, len(t.Columns))
	for i, column := range t.Columns {
		columns[i].Name = column.Title
	}
	return spreadsheet.WriteCSV(w, columns, func(add spreadsheet.Rows) error {
		cells := make([]spreadsheet.Cell, len(columns))
		for _, row := range t.Rows {
			for i := range cells {
				cells[i] = cellAt(row, i).csv()
			}
			if err := add(cells...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c Cell) csv() spreadsheet.Cell {
	if c.isFigure {
		return spreadsheet.Decimal(c.figure)
	}
	return spreadsheet.Text(c.Text)
}

func cellAt(row []Cell, column int) Cell {
	if column < len(row) {
		return row[column]
	}
	return Cell{}
}
