package report

import (
	"fmt"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// Comparison prints how a run changed, and its types and fields by a metric. Unless all is set, it leaves out the types
// that are unchanged, and the fields whose change chance could explain.
func (p *Printer) Comparison(c *client.Comparison, types []client.ChangedType, only string, m *metric.Metric, all bool) {
	counts := c.ChangedCounts
	p.fact("Run", bold(fmt.Sprint(c.Run.Number)), plain(": "+format.List(c.Run.Name, ownLabels(c.Run.DraftedDocuments))))
	p.fact("Baseline", bold(fmt.Sprint(c.Baseline.Number)), plain(": "+format.List(c.Baseline.Name, ownLabels(c.Baseline.DraftedDocuments))))
	p.Fact("Only", only)
	p.Fact("Documents", format.Count(c.DocumentsCompared)+" compared")
	p.Fact("Values", format.List(format.Count(counts.Fixed)+" fixed", format.Count(counts.Broken)+" broken", format.Count(counts.StillWrong)+" still wrong"))

	t := table.Table{Columns: []table.Column{
		{Wrap: true}, {Title: "Before", Right: true, Spare: 1}, {Title: "After", Right: true},
		{Title: "Change", Right: true}, {Title: "95% interval", Right: true, Spare: 2}, {Title: "Verdict"},
		{Title: "Fixed", Right: true, Spare: 3}, {Title: "Broken", Right: true, Spare: 3},
	}}
	t.Add(changeRow(heading("Score"), metric.F1, c.Score)...)
	t.Add(changeRow(heading("Pooled F1"), metric.F1, c.PooledF1)...)
	t.Add(changeRow(heading("Document error rate"), metric.ErrorRate, c.DocumentErrorRate)...)
	if c.Classification != nil {
		t.Add(changeRow(heading("Classification accuracy"), metric.Recall, c.Classification.Accuracy)...)
	}
	under := func(title string, rows [][]table.Cell) {
		if len(rows) > 0 {
			t.Add(heading(title))
			t.Rows = append(t.Rows, rows...)
		}
	}
	var classified, byType, fields [][]table.Cell
	for _, class := range client.Value(c.Classification).Types {
		if all || client.Value(class.F1.Delta) != 0 {
			classified = append(classified, changeRow(table.Text("  "+class.Name), metric.F1, class.F1))
		}
	}
	for _, row := range types {
		if all || client.Value(row.Change.Delta) != 0 {
			byType = append(byType, changeRow(table.Text("  "+format.Key(row.Keys[0])), m, row.Change))
		}
	}
	hidden := 0
	for _, group := range c.FieldGroups {
		for _, field := range group.Fields {
			change := field.Change
			if !all && (change.Display == client.ChangeDisplayHidden || client.Value(change.Verdict) == client.VerdictUnchanged) {
				hidden++
				continue
			}
			row := changeRow(table.Text("  "+field.Path), m, change)
			fields = append(fields, append(row, table.Count(field.ChangedCounts.Fixed), table.Count(field.ChangedCounts.Broken)))
		}
	}
	under("Classification F1", classified)
	under(m.Label+" by document type", byType)
	under(m.Label+" by field", fields)
	for i, slice := range c.WeakSlices {
		if i == 0 {
			t.Add(heading("Error rate by weak slice"))
		}
		within := client.Value(slice.Comparison)
		row := changeRow(table.Text("  "+slice.Only), metric.ErrorRate, within.ErrorRate)
		t.Add(append(row, table.Count(within.ChangedCounts.Fixed), table.Count(within.ChangedCounts.Broken))...)
	}
	p.Out.Print()
	t.Draw(p.Out)
	if hidden > 0 {
		p.Out.Print(faint(format.Plural(hidden, "field") + " unchanged or within variability; " + p.Reword("`all` prints them.")))
	}
}

func heading(words string) table.Cell { return table.Words(words).In(terminal.Bold) }

func changeRow(name table.Cell, m *metric.Metric, c client.MetricChange) []table.Cell {
	return []table.Cell{name, metricCell(m, c.Before), metricCell(m, c.After), changeCell(m, c), table.Words(interval(c)), coloured(c.Verdict)}
}

func changeCell(m *metric.Metric, c client.MetricChange) table.Cell {
	if c.Display == client.ChangeDisplayColored {
		return deltaCell(m, c.Delta).In(coloured(&c.Direction).Style)
	}
	return deltaCell(m, c.Delta).In(terminal.Faint)
}

func interval(c client.MetricChange) string {
	if c.Interval == nil {
		return format.None
	}
	return format.Interval(c.Interval.Low, c.Interval.High)
}

// ComparisonCSV prints the change of every field.
func (p *Printer) ComparisonCSV(c *client.Comparison, m *metric.Metric) error {
	var t table.Table
	for _, name := range []string{"path", "metric", "baseline", "value", "delta", "low", "high", "pValue", "verdict", "fixed", "broken", "stillWrong"} {
		t.Columns = append(t.Columns, table.Column{Title: name})
	}
	for _, group := range c.FieldGroups {
		for _, field := range group.Fields {
			change := field.Change
			counts := field.ChangedCounts
			var low, high table.Cell
			if change.Interval != nil {
				low = table.Delta(change.Interval.Low)
				high = table.Delta(change.Interval.High)
			}
			t.Add(table.Text(field.Path), table.Words(m.Name), metricCell(m, change.Before), metricCell(m, change.After),
				table.Delta(change.Delta), low, high, table.Rate(change.PValue), coloured(change.Verdict),
				table.Count(counts.Fixed), table.Count(counts.Broken), table.Count(counts.StillWrong))
		}
	}
	return p.Out.Data(t.CSV)
}

// ComparisonJSON prints a comparison with the change of its types, and the verdict of a gate. Each may be nil.
func (p *Printer) ComparisonJSON(c *client.Comparison, types []client.ChangedType, gate *client.Gate) error {
	output := map[string]any{"comparison": c}
	if len(types) > 0 {
		output["documentTypes"] = types
	}
	if gate == nil {
		return p.JSON(output)
	}
	output["gate"] = map[string]any{"passed": gate.Passed, "reasons": gate.Reasons, "notes": gate.Notes}
	return p.JSON(output, gateMessages(gate)...)
}
