package terminal

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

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

// Table is rows of cells under headings. A row may have fewer cells than there are columns.
type Table struct {
	Columns []Column
	Rows    [][]Span
}

// Add appends a row.
func (t *Table) Add(cells ...Span) { t.Rows = append(t.Rows, cells) }

const (
	gap = 2
	// A column that wraps is narrowed to comfortable before spare ones go, and to narrowest after that.
	comfortable, narrowest = 28, 8
)

// Table draws a table within the screen's width. No cell is ever cut short.
func (s *Screen) Table(t Table) {
	rows := make([][]Span, 1, len(t.Rows)+1)
	widths := make([]int, len(t.Columns))
	for _, row := range t.Rows {
		cells := make([]Span, len(t.Columns))
		for i, cell := range row {
			cells[i] = Span{Line(cell.Text), cell.Style}
			widths[i] = max(widths[i], width(cells[i].Text))
		}
		rows = append(rows, cells)
	}
	// Headings keep to one line if all do, and else break between words. A screen has no use for an empty column.
	roomy := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		title := Line(column.Title)
		if rows[0] = append(rows[0], Span{title, Faint}); widths[i] == 0 && s.Width > 0 {
			continue
		}
		roomy[i] = max(widths[i], width(title))
		for word := range strings.FieldsSeq(title) {
			widths[i] = max(widths[i], width(word))
		}
	}
	if s.Width == 0 || total(roomy) <= s.Width {
		widths = roomy
	} else {
		widths = fit(t.Columns, widths, s.Width)
	}
	var out strings.Builder
	for i, row := range rows {
		s.drawRow(&out, t.Columns, widths, row, i == 0)
	}
	s.write(out.String())
}

// total is the width of a table with these columns.
func total(widths []int) int {
	sum := -gap
	for _, w := range widths {
		if w > 0 {
			sum += w + gap
		}
	}
	return sum
}

// fit returns each column's width within room, and 0 for one that is left out.
func fit(columns []Column, natural []int, room int) []int {
	natural = slices.Clone(natural)
	capped := func(limit int) (widths []int, fits bool) {
		for i, w := range natural {
			if columns[i].Wrap {
				w = min(w, limit)
			}
			widths = append(widths, w)
		}
		return widths, total(widths) <= room
	}
	for _, fits := capped(comfortable); !fits; _, fits = capped(comfortable) {
		spare := 0
		for i, column := range columns {
			if natural[i] > 0 {
				spare = max(spare, column.Spare)
			}
		}
		if spare == 0 {
			break
		}
		for i, column := range columns {
			if column.Spare == spare {
				natural[i] = 0
			}
		}
	}
	for limit := room; ; limit-- {
		if widths, fits := capped(max(limit, narrowest)); fits || limit <= narrowest {
			return widths
		}
	}
}

func (s *Screen) drawRow(out *strings.Builder, columns []Column, widths []int, row []Span, heading bool) {
	lines := make([][]string, len(row))
	height := 1
	for i, cell := range row {
		if widths[i] > 0 {
			lines[i] = wrap(cell.Text, widths[i])
			height = max(height, len(lines[i]))
		}
	}
	for y := range height {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			at, text := y, ""
			if heading { // headings stand on their last line
				at -= height - len(lines[i])
			}
			if at >= 0 && at < len(lines[i]) {
				text = lines[i][at]
			}
			padding := strings.Repeat(" ", max(0, widths[i]-width(text)))
			if text = s.paint(text, cell.Style); columns[i].Right {
				line.WriteString(padding + text)
			} else {
				line.WriteString(text + padding)
			}
			line.WriteString(strings.Repeat(" ", gap))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}

// wrap breaks text into lines of at most limit columns: after a space or a path's separator if there is one, else
// between characters. Further lines keep the indent of the first.
func wrap(text string, limit int) []string {
	if width(text) <= limit {
		return []string{text}
	}
	rest := strings.TrimLeft(text, " ")
	indent := text[:min(len(text)-len(rest), limit/2)]
	var lines []string
	for rest != "" {
		end, soft, used := 0, 0, len(indent)
		for state := -1; end < len(rest); {
			var cluster string
			var w int
			cluster, _, w, state = uniseg.FirstGraphemeClusterInString(rest[end:], state)
			if used += w; used > limit && end > 0 {
				if cluster != " " && soft > 0 {
					end = soft
				}
				break
			}
			if end += len(cluster); strings.Contains(" ._/", cluster) {
				soft = end
			}
		}
		lines = append(lines, indent+strings.TrimRight(rest[:end], " "))
		rest = strings.TrimLeft(rest[end:], " ")
	}
	return lines
}

func width(text string) int { return uniseg.StringWidth(text) }
