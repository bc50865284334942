package report

import (
	"fmt"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// Moved prints the own figures of two runs of the same predictions, and those of each field that differs.
// A comparison would find nothing, since it scores both against the same annotations.
func (p *Printer) Moved(output string, before, after *client.OwnFigures) error {
	if before.DocumentCount == 0 || before.Metrics == nil || after.Metrics == nil {
		return nil
	}
	t := table.Table{Columns: []table.Column{
		{Title: fmt.Sprint("Since run ", before.Number), Wrap: true}, {Title: "Before", Right: true}, {Title: "After", Right: true},
		{Title: "Change", Right: true}, {Title: "Errors", Right: true},
	}}
	t.Add(movedRow(heading("Score"), before.Score, after.Score, "")...)
	t.Add(movedRow(heading("Pooled F1"), before.Metrics.F1, after.Metrics.F1, fromTo(before.Metrics.TotalErrors, after.Metrics.TotalErrors))...)
	if before.DocumentCount != after.DocumentCount {
		t.Add(heading("Documents"), table.Count(before.DocumentCount), table.Count(after.DocumentCount), table.Words(format.CountDelta(after.DocumentCount-before.DocumentCount)))
	}
	earlier := map[int]client.OwnFieldMetrics{}
	for _, field := range fieldsOf(before) {
		earlier[field.Field.FieldId] = field.Metrics
	}
	indent := when(output != "markdown", "  ")
	var rows [][]table.Cell
	for _, field := range fieldsOf(after) {
		was := earlier[field.Field.FieldId]
		now := field.Metrics
		if was.TotalErrors != now.TotalErrors || was.F1 != nil && now.F1 != nil && *was.F1 != *now.F1 {
			rows = append(rows, movedRow(table.Text(indent+field.Path), was.F1, now.F1, fromTo(was.TotalErrors, now.TotalErrors)))
		}
	}
	if rows != nil {
		t.Add(heading("F1 by field"))
		t.Rows = append(t.Rows, rows...)
	}
	p.Out.Print()
	return p.Table(output, t)
}

func fieldsOf(run *client.OwnFigures) (fields []client.OwnField) {
	for _, group := range run.FieldGroups {
		fields = append(fields, group.Fields...)
	}
	return fields
}

func movedRow(name table.Cell, before, after *float64, errors string) []table.Cell {
	var change *float64
	if before != nil && after != nil {
		change = new(*after - *before)
	}
	return []table.Cell{name, table.Rate(before), table.Rate(after), table.Delta(change), table.Words(errors)}
}

func fromTo(before, after int) string { return format.Count(before) + " to " + format.Count(after) }
