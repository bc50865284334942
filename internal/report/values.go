package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// WrongValues lists errors beside their annotations.
func (p *Printer) WrongValues(values []client.ScoredValue) {
	list(p, values, valueColumns("Predicted", "Error"), func(v client.ScoredValue) []table.Cell {
		return scoredRow(v, format.List(format.Words(v.Outcome), why(v.Reason, client.Value(v.OtherField).Path)))
	})
}

// why says why a value is wrong, if that is known.
func why(reason *client.MismatchReason, otherField string) string {
	if otherField != "" {
		return "value of " + otherField
	}
	return when(client.Value(reason) != client.MismatchReasonOther, format.Reason(client.Value(reason)))
}

// ValueTable returns values of any outcome, with their runs if they may be of several.
func ValueTable(values []client.ListedValue, runs bool) table.Table {
	t := table.Table{Columns: slices.Concat([]table.Column{{Title: "Run", Right: true, Optional: true}},
		valueColumns("Predicted", "Outcome"), []table.Column{{Title: "Confidence", Right: true, Optional: true, Spare: 1}})}
	for _, v := range values {
		match := client.Value(v.Match)
		remark := format.List(format.Words(v.Outcome), why(v.Reason, client.Value(v.OtherField).Path), when(match != client.MatchExact, format.Match(match)))
		outcome := table.Words(remark)
		if v.OtherField != nil {
			outcome = table.Text(remark)
		}
		t.Add(slices.Concat([]table.Cell{table.Words(when(runs, fmt.Sprint(v.Run.Number)))},
			annotationCells(v.DocumentId, v.Field.Path, v.AnnotatedRows, v.Annotated),
			[]table.Cell{table.Value(client.Value(v.Predicted)), outcome, table.Words(format.Confidence(v.Confidence))})...)
	}
	return t
}

// MatchedValues lists correct values with how they matched.
func (p *Printer) MatchedValues(values []client.ScoredValue) {
	list(p, values, valueColumns("Predicted", "Match"), func(v client.ScoredValue) []table.Cell {
		return scoredRow(v, format.Match(client.Value(v.Match)))
	})
}

// ChangedValues lists annotations with what two runs predicted.
func (p *Printer) ChangedValues(values []client.ChangedValue) {
	list(p, values, valueColumns("Before", "After"), func(v client.ChangedValue) []table.Cell {
		cells := annotationCells(v.DocumentId, v.Field.Path, v.AnnotatedRows, v.Annotated)
		return append(cells, table.Value(client.Value(v.Before)), table.Value(client.Value(v.After)))
	})
}

func valueColumns(first, second string) []table.Column {
	return []table.Column{
		{Title: "Document", Wrap: true}, {Title: "Field", Wrap: true}, {Title: "Row", Right: true},
		{Title: "Annotated", Wrap: true}, {Title: first, Wrap: true}, {Title: second, Wrap: true},
	}
}

func scoredRow(v client.ScoredValue, remark string) []table.Cell {
	cells := annotationCells(v.DocumentId, v.Field.Path, v.AnnotatedRows, v.Annotated)
	return append(cells, table.Value(client.Value(v.Predicted)), table.Text(remark))
}

// annotationCells say where an annotation is, and what it accepts.
func annotationCells(document, field string, rows []int, annotated *string) []table.Cell {
	answers := format.Answers(client.Value(annotated))
	return []table.Cell{table.Text(document), table.Text(field), table.Words(rowFlag(rows)), table.Value(answers...)}
}

// rowFlag spells a row's position as `dataset correct` takes it.
func rowFlag(rows []int) string {
	var position []string
	for _, row := range rows {
		position = append(position, fmt.Sprint(row))
	}
	return strings.Join(position, ",")
}

// Diagnoses prints diagnoses. Causes and advice are not repeated for the same field.
func (p *Printer) Diagnoses(diagnoses []client.Diagnosis) {
	if len(diagnoses) == 0 {
		p.Out.Printf("There is nothing to diagnose.")
	}
	var last client.Diagnosis
	for i, d := range diagnoses {
		if i > 0 {
			p.Out.Print()
		}
		p.Out.Print(bold(cmp.Or(d.Path, "The run") + ": " + format.Words(d.Kind)))
		p.Fact("  Evidence", d.Evidence)
		if d.Path != last.Path || d.Causes != last.Causes || d.Advice != last.Advice {
			p.Fact("  Causes", d.Causes)
			p.Fact("  Next", d.Advice)
		}
		p.Fact("  Only", client.Value(d.Only))
		p.Fact("  Documents", format.List(d.DocumentIds...))
		for line := range strings.Lines(client.Value(d.Cure)) {
			p.Out.Block(plain("    "), line)
		}
		last = d
	}
}
