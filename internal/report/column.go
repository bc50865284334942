package report

import (
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// column is one of a table with a row for each T.
type column[T any] struct {
	table.Column
	cell func(T) table.Cell
}

func tableOf[T any](columns []column[T], items []T) (t table.Table) {
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	for _, item := range items {
		cells := make([]table.Cell, len(columns))
		for i, c := range columns {
			cells[i] = c.cell(item)
		}
		t.Add(cells...)
	}
	return t
}

// Table prints a table as csv, as markdown or else for the terminal.
func (p *Printer) Table(output string, t table.Table) error {
	switch {
	case output == "csv":
		return p.Out.Data(t.CSV)
	case output == "markdown" && len(t.Rows) > 0:
		return p.Data(t.Markdown())
	}
	p.draw(t)
	return nil
}

func (p *Printer) draw(t table.Table) {
	if len(t.Rows) == 0 {
		p.Err.Printf("There are none.")
		return
	}
	t.Draw(p.Out)
}

func costCell(cost *float64) table.Cell { return table.Figure(format.Cost(cost), cost) }

func latencyCell(ms *float64) table.Cell { return table.Figure(format.Milliseconds(ms), ms) }

// spending is the columns of a mean or a single cost and latency, which appear only where some row has one.
func spending(spare int) []table.Column {
	return []table.Column{{Title: "Cost", Right: true, Optional: true, Spare: spare}, {Title: "Latency", Right: true, Optional: true, Spare: spare}}
}
