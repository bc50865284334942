package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// WrongValues lists errors beside their annotations.
func (p *Printer) WrongValues(values []client.ScoredValue) {
	list(p, values, valueColumns("Predicted", "Error"), func(v client.ScoredValue) []table.Cell {
		reason := client.Value(v.Reason)
		why := when(reason != client.MismatchReasonOther, format.Reason(reason))
		if v.OtherField != nil {
			why = "value of " + v.OtherField.Path
		}
		return scoredRow(v, format.List(format.Words(v.Outcome), why))
	})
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

// annotationCells say where an annotation is, with its row as `dataset correct` takes it, and what it accepts.
func annotationCells(document, field string, rows []int, annotated *string) []table.Cell {
	var position []string
	for _, row := range rows {
		position = append(position, fmt.Sprint(row))
	}
	answers := format.Answers(client.Value(annotated))
	return []table.Cell{table.Text(document), table.Text(field), table.Words(strings.Join(position, ",")), table.Value(answers...)}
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
		p.Fact("  Documents", format.List(d.DocumentIds...))
		for line := range strings.Lines(client.Value(d.Cure)) {
			p.Out.Block(plain("    "), line)
		}
		last = d
	}
}
