package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

type groupResult struct {
	Path, Rating string
	Rows         *struct{}
	Metrics      metrics
	Fields       []fieldResult
}

type fieldResult struct {
	Path, Name, Type, Rating string
	Warnings                 []string
	Metrics                  metrics
}

func (f fieldResult) fewValues() bool { return slices.Contains(f.Warnings, "FEW_ANNOTATED_VALUES") }

var fewValuesNote = fmt.Sprintf("fewer than %d annotated values: the figures are only a direction", metric.EnoughValues)

// usualColumns follow F1 and the rating unless --columns names others.
var usualColumns = []struct {
	metric *metric.Metric
	title  string
	spare  int
}{
	{metric.Precision, "Precision", 1}, {metric.Recall, "Recall", 1}, {metric.ErrorRate, "Error rate", 4},
	{metric.AnnotatedValues, "Annotated", 0},
	{metric.IncorrectValues, "Incorrect", 2}, {metric.MissedPredictions, "Missed", 2}, {metric.ExtraPredictions, "Extra", 2},
}

// metricColumns returns the metrics that follow F1 and the rating, and their columns.
func (r *reportFlags) metricColumns() (shown []*metric.Metric, columns []terminal.Column) {
	if r.columnNames != nil {
		for _, m := range r.columns {
			columns = append(columns, terminal.Column{Title: m.Label, Right: true})
		}
		return r.columns, columns
	}
	for _, c := range usualColumns {
		shown, columns = append(shown, c.metric), append(columns, terminal.Column{Title: c.title, Right: true, Spare: c.spare})
	}
	return shown, columns
}

func (r *reportFlags) printFields(run *runReport) {
	if len(run.FieldGroups) == 0 {
		if *r.filter != "" && run.Metrics != nil {
			stdout.Print()
			stdout.Printf("No field matches the filter.")
		}
		return
	}
	shown, columns := r.metricColumns()
	table := terminal.Table{Columns: append([]terminal.Column{
		{Title: "Field", Wrap: true}, {Title: "Type", Spare: 3}, {Title: "F1", Right: true}, {Title: "Rating"}}, columns...)}
	footnote := false
	for _, group := range run.FieldGroups {
		rating := styled(group.Rating)
		heading := append([]span{plain(cmp.Or(group.Path, "Document")), plain(when(group.Rows != nil, "table")),
			plain(group.Metrics.text(metric.F1)), rating}, group.Metrics.cells(shown)...)
		for i := range heading {
			heading[i].Style = cmp.Or(heading[i].Style, terminal.Bold)
		}
		table.Add(heading...)
		for _, field := range group.Fields {
			rating := styled(field.Rating)
			f1 := span{Text: field.Metrics.text(metric.F1), Style: rating.Style}
			if field.fewValues() {
				rating.Text, footnote = rating.Text+"*", true
			}
			// Where there is room without end, as in a pipe, each line names its field in full.
			name := field.Name
			if stdout.Width == 0 {
				name = field.Path
			}
			table.Add(append([]span{plain("  " + name), faint(words(field.Type)), f1, rating}, field.Metrics.cells(shown)...)...)
		}
	}
	stdout.Print()
	stdout.Table(table)
	if footnote {
		stdout.Hang(2, faint("* "+fewValuesNote))
	}
}

// markdown returns the run's figures and fields for a pull request.
func (r *reportFlags) markdown(run *runReport) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### Run %d: %s\n\n", run.Number, markdown.Text(run.Name))
	if run.Partial {
		fmt.Fprintf(&out, "The run is %s, and its figures are partial.\n\n", words(run.Status))
	}
	if run.Metrics == nil {
		return out.String()
	}
	fmt.Fprintf(&out, "**Score %s**, supported score %s, pooled F1 %s, on %s: %s.\n\n", figure("%.2f", run.Score),
		figure("%.2f", run.SupportedScore), figure("%.2f", run.Metrics[metric.F1.Name]), counted(run.DocumentCount, "document"), outcomeCounts(run.Metrics))
	shown, columns := r.metricColumns()
	titles, alignment := []string{"Field", "Type", "F1", "Rating"}, "|---|---|--:|---|"
	for _, column := range columns {
		titles, alignment = append(titles, column.Title), alignment+"--:|"
	}
	row := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	row(titles)
	out.WriteString(alignment + "\n")
	footnote := false
	for _, group := range run.FieldGroups {
		for _, field := range group.Fields {
			footnote = footnote || field.fewValues()
			cells := []string{markdown.Cell(field.Path), words(field.Type), field.Metrics.text(metric.F1),
				styled(field.Rating).Text + when(field.fewValues(), `\*`)}
			for _, m := range shown {
				cells = append(cells, field.Metrics.text(m))
			}
			row(cells)
		}
	}
	out.WriteString(when(footnote, "\n\\* "+fewValuesNote+"\n"))
	for _, w := range run.Warnings {
		fmt.Fprintf(&out, "\n> Warning: %s\n", markdown.Text(w.Message))
	}
	return out.String()
}
