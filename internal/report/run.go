package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// UsualColumns follow F1 and the rating in a run's fields, unless others are chosen.
var UsualColumns = []MetricColumn{
	{metric.Precision, "Precision", 1},
	{metric.Recall, "Recall", 1},
	{metric.ErrorRate, "Error rate", 4},
	{metric.AnnotatedValues, "Annotated", 0},
	{metric.IncorrectValues, "Incorrect", 2},
	{metric.MissedPredictions, "Missed", 2},
	{metric.ExtraPredictions, "Extra", 2},
}

var fewValuesNote = fmt.Sprintf("fewer than %d annotated values: the figures are only a direction", metric.EnoughValues)

// RunSummary prints a run's own figures, under the condition only. node is empty for a run that is not kept.
func (p *Printer) RunSummary(node, only string, run *client.RunSummary) {
	if node != "" {
		about := format.List(run.Name, fmt.Sprint("version ", run.Version.Number), when(run.Version.Model != run.Name, run.Version.Model))
		p.fact("Run", bold(fmt.Sprint(run.Number)), plain(" of "+node+": "+about))
	}
	if run.Partial {
		p.fact("Status", coloured(&run.Status).Span, plain(" at "+Scored(run.Progress.Done, run.Progress.Total)+"; the figures are partial"))
	}
	p.Fact("Error", p.Reword(client.Value(run.Error)))
	p.Fact("Only", only)
	condition := client.Value(run.Subset).Only
	if onlyKeeps(run) {
		p.Fact("Score", "none yet")
		p.Fact("Kept", kept(run))
		p.Fact("Next", "'fieldscore dataset draft' makes annotations from runs")
		return
	}
	p.Fact("Documents", format.Count(run.DocumentCount)+when(run.Subset != nil, " (a subset"+when(condition != "", ": "+condition)+")"))
	p.Fact("Kept", kept(run))
	m := run.Metrics
	if m == nil {
		return
	}
	p.fact("Score", bold(format.Score(run.Score)+" "), coloured(run.ProjectRating).Span, faint(" (the mean F1 of all fields)"))
	p.Fact("Own labels", ownLabels(run.DraftedDocuments))
	p.fact("Supported", bold(format.Score(run.SupportedScore)),
		faint(fmt.Sprintf(" (the score of fields with %d or more annotated values)", metric.EnoughValues)))
	p.fact("Pooled F1", bold(format.Score(m.F1)), faint(" (precision "+format.Score(m.Precision)+", recall "+format.Score(m.Recall)+")"))
	p.Fact("Values", outcomeCounts(m))
	p.Fact("Forgiven", forgiven(run.Matches))
	if run.Classification != nil {
		p.Fact("Classified", accuracy(run.Classification))
	}
	if l := run.Latency; l != nil {
		p.Fact("Latency", format.List("p50 "+format.Milliseconds(l.P50), "p95 "+format.Milliseconds(l.P95), "p99 "+format.Milliseconds(l.P99)))
	}
	if run.InputTokens+run.OutputTokens > 0 {
		p.Fact("Tokens", format.Count(run.InputTokens)+" in, "+format.Count(run.OutputTokens)+" out")
	}
	p.Fact("Cost", cost(run))
}

// onlyKeeps tells whether a run has predictions to draft from, and nothing to score.
func onlyKeeps(run *client.RunSummary) bool {
	return !run.Partial && run.KeptPredictions > 0 && run.Progress.Total <= run.KeptPredictions && run.DocumentCount == 0
}

func kept(run *client.RunSummary) string {
	return when(run.KeptPredictions > 0, "the predictions for "+format.Plural(run.KeptPredictions, "document")+" that it does not score")
}

// cost is empty if that of no document is known.
func cost(run *client.RunSummary) string {
	c := run.Cost
	if c == nil {
		return ""
	}
	return format.Cost(c.Total) + " in all, " + format.Cost(c.Mean) + " a document" +
		when(c.Documents < run.DocumentCount, " (known for "+Scored(c.Documents, run.DocumentCount)+")")
}

// OnlyMarkdown heads a report whose figures are under a condition. It is empty for none.
func OnlyMarkdown(only string) string {
	return when(only != "", "Only where "+markdown.Text(only)+":\n\n")
}

// Scored says how far a run has come: "3 of 12 documents".
func Scored(done, total int) string {
	return format.Count(done) + " of " + format.Plural(total, "document")
}

func outcomeCounts(m *client.Metrics) string {
	return format.List(format.Count(m.CorrectValues)+" correct", format.Count(m.IncorrectValues)+" incorrect",
		format.Count(m.MissedPredictions)+" missed", format.Count(m.ExtraPredictions)+" extra")
}

// forgiven counts the correct values that are not spelt as their annotations. It is empty if there are none.
func forgiven(matches []client.MatchCount) string {
	total := 0
	var kinds []string
	for _, m := range matches {
		if m.Match != client.MatchExact {
			total += m.Count
			kinds = append(kinds, format.Match(m.Match)+" ("+format.Count(m.Count)+")")
		}
	}
	return when(total > 0, format.Count(total)+" of the correct values: "+format.List(kinds...))
}

func fieldTable(shown []MetricColumn) table.Table {
	columns := []table.Column{{Title: "Field", Wrap: true}, {Title: "Type", Spare: 3}, {Title: "F1", Right: true}, {Title: "Rating"}}
	return table.Table{Columns: append(columns, headings(shown)...)}
}

func fieldRow(name string, field client.FieldRow, shown []MetricColumn) []table.Cell {
	rating := coloured(field.Rating)
	rating.Text += when(field.FewValues(), "*")
	kind := table.Words(format.Words(field.Type)).In(terminal.Faint)
	cells := []table.Cell{table.Text(name), kind, table.Rate(field.Metrics.F1).In(rating.Style), rating}
	return append(cells, metricCells(shown, field.Metrics)...)
}

type fieldGroup = client.RunSummaryFieldGroupsGroupResult

// totalRow heads the fields of a group or a document type.
func totalRow(name, kind string, rating *client.Rating, m client.Metrics, shown []MetricColumn) []table.Cell {
	cells := []table.Cell{table.Text(name), table.Words(kind), table.Rate(m.F1), coloured(rating)}
	cells = append(cells, metricCells(shown, m)...)
	for i := range cells {
		cells[i].Style = cmp.Or(cells[i].Style, terminal.Bold)
	}
	return cells
}

func (p part) hasFewValues() bool {
	return slices.ContainsFunc(p.groups, func(g fieldGroup) bool { return slices.ContainsFunc(g.Fields, client.FieldRow.FewValues) })
}

// RunFields prints a run's fields under their document types and groups.
func (p *Printer) RunFields(run *client.RunSummary, shown []MetricColumn, filtered bool) {
	all := parts(run)
	if len(all) == 0 {
		if filtered && run.Metrics != nil {
			p.Out.Print()
			p.Out.Printf("No field matches the filter.")
		}
		return
	}
	t := fieldTable(shown)
	for _, part := range all {
		typed := part.documentType != nil
		if typed {
			m := part.documentType.Metrics
			t.Add(totalRow(*part.documentType.Name, "", (*client.Rating)(metric.Rate(m.F1)), m, shown)...)
		}
		for _, group := range part.groups {
			nested := typed && group.Group.LocalPath != ""
			indent := when(nested, "  ")
			if nested || !typed {
				t.Add(totalRow(indent+cmp.Or(group.Group.LocalPath, "Document"), when(group.Rows != nil, "table"), group.Rating, group.Metrics, shown)...)
			}
			for _, field := range group.Fields {
				name := field.Name
				if p.Out.Width == 0 { // where there is room without end, as in a pipe, each line names its field in full
					name = field.Path
				}
				t.Add(fieldRow(indent+"  "+name, field, shown)...)
			}
		}
	}
	p.Out.Print()
	t.Draw(p.Out)
	if slices.ContainsFunc(all, part.hasFewValues) {
		p.Out.Hang(2, faint("* "+fewValuesNote))
	}
}

// RunMarkdown returns a run's figures and fields for a pull request.
func (p *Printer) RunMarkdown(run *client.RunSummary, shown []MetricColumn) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### Run %d: %s\n\n", run.Number, markdown.Text(run.Name))
	if run.Partial {
		fmt.Fprintf(&out, "The run is %s, and its figures are partial.\n\n", format.Words(run.Status))
	}
	out.WriteString(when(onlyKeeps(run), "It has no score yet, and keeps "+kept(run)+".\n"))
	if run.Metrics == nil {
		return out.String()
	}
	fmt.Fprintf(&out, "**Score %s**, supported score %s, pooled F1 %s, on %s: %s.\n\n", format.Score(run.Score), format.Score(run.SupportedScore),
		format.Score(run.Metrics.F1), format.Plural(run.DocumentCount, "document"), outcomeCounts(run.Metrics))
	out.WriteString(when(run.DraftedDocuments > 0, format.Capital(ownLabels(run.DraftedDocuments))+".\n\n"))
	out.WriteString(when(run.Cost != nil, "Cost: "+cost(run)+".\n\n"))
	out.WriteString(typesMarkdown(run))
	all := parts(run)
	if len(all) == 0 {
		out.WriteString(fieldTable(shown).Markdown())
	}
	for i, part := range all {
		out.WriteString(when(i > 0, "\n") + part.markdown(shown))
	}
	if slices.ContainsFunc(all, part.hasFewValues) {
		out.WriteString("\n\\* " + fewValuesNote + "\n")
	}
	for _, w := range run.Warnings {
		fmt.Fprintf(&out, "\n> Warning: %s\n", markdown.Text(p.Reword(w.Message)))
	}
	return out.String()
}

func (p part) markdown(shown []MetricColumn) string {
	name := client.Value(client.Value(p.documentType).Name)
	t := fieldTable(shown)
	for _, group := range p.groups {
		for _, field := range group.Fields {
			t.Add(fieldRow(strings.TrimPrefix(field.Path, when(name != "", name+".")), field, shown)...)
		}
	}
	return when(name != "", "#### "+markdown.Text(name)+"\n\n") + t.Markdown()
}
