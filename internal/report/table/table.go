// Package table is the one model of a table, which is drawn for a terminal, as Markdown or as CSV.
// It is apart from package report so that the server can use it without the client.
package table

import (
	"cmp"
	"io"
	"slices"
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
	// Name heads the column in CSV, if that is not its title.
	Name string
	// UsersTitle says that the title is users' text.
	UsersTitle bool
	// Optional leaves the column out for people if no row has anything in it.
	Optional bool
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
	// raw is the text for CSV, where it is another.
	raw *string
}

// In returns the cell in a style.
func (c Cell) In(style terminal.Style) Cell {
	c.Style = style
	return c
}

// As returns the cell with another text for CSV.
func (c Cell) As(raw string) Cell {
	c.raw = &raw
	return c
}

// Words is a cell of our own text.
func Words(text string) Cell { return Cell{Span: terminal.Span{Text: text}} }

// Text is a cell of users' text, such as a name.
func Text(text string) Cell { return Cell{Span: terminal.Span{Text: text}, usersTexts: []string{text}} }

// Key is a cell of a breakdown's key, which may be null.
func Key(key *string) Cell {
	if key == nil || *key == "" {
		return Words(format.Key(key)).In(terminal.Faint)
	}
	return Text(*key)
}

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
func Rate[N format.Number](n N) Cell { return Figure(format.Rate(n), n) }

// Delta is a cell of a change in points.
func Delta[N format.Number](n N) Cell { return Figure(format.Delta(n), n) }

// Count is a cell of a whole number.
func Count[N format.Number](n N) Cell { return Figure(format.Count(n), n) }

// Figure is a cell of a number that is already written.
func Figure[N format.Number](text string, n N) Cell {
	return Cell{Span: terminal.Span{Text: text}, isFigure: true, figure: format.Figure(n)}
}

// filled returns the table without its optional columns that are empty.
func (t Table) filled() Table {
	kept := Table{Rows: make([][]Cell, len(t.Rows))}
	for i, column := range t.Columns {
		has := func(row []Cell) bool { return cellAt(row, i).Text != "" && cellAt(row, i).Text != format.None }
		if column.Optional && !slices.ContainsFunc(t.Rows, has) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for y, row := range t.Rows {
			kept.Rows[y] = append(kept.Rows[y], cellAt(row, i))
		}
	}
	return kept
}

// Markdown returns the table in GitHub's Markdown. Of the styles it keeps bold.
func (t Table) Markdown() string {
	t = t.filled()
	var out strings.Builder
	line := func(text func(column int) string) {
		for i := range t.Columns {
			out.WriteString("| " + text(i) + " ")
		}
		out.WriteString("|\n")
	}
	line(func(i int) string {
		if t.Columns[i].UsersTitle {
			return markdown.Cell(t.Columns[i].Title)
		}
		return t.Columns[i].Title
	})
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
		columns[i].Name = spreadsheet.SafeCSV(cmp.Or(column.Name, column.Title))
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
	return spreadsheet.Text(*cmp.Or(c.raw, &c.Text))
}

func cellAt(row []Cell, column int) Cell {
	if column < len(row) {
		return row[column]
	}
	return Cell{}
}
