package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/report/table"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// These keep a report well within the 65,536 characters of a comment on GitHub.
const (
	reportedReasons = 20
	reportedFields  = 30
	reportedValues  = 10
	reportedAnswers = 4
)

type report struct{ strings.Builder }

func (r *report) line(format string, args ...any) {
	r.WriteString(say(format, args...).render(markdown.Text) + "\n")
}

func (r *report) list(items []sentence) {
	for i, item := range items[:min(len(items), reportedReasons)] {
		if i == 0 {
			r.line("")
		}
		r.line("- %s", item)
	}
	if more := len(items) - reportedReasons; more > 0 {
		r.line("- And %s more.", format.Count(more))
	}
}

func (r *report) table(t table.Table) { r.WriteString("\n" + t.Markdown()) }

func changeTable(heading string, c *Comparison) table.Table {
	return table.Table{Columns: []table.Column{
		{Title: heading},
		{Title: fmt.Sprint("Run ", c.Baseline.Number), Right: true},
		{Title: fmt.Sprint("Run ", c.Run.Number), Right: true},
		{Title: "Change", Right: true},
		{Title: "95% interval", Right: true},
		{Title: "Verdict"},
	}}
}

func changeRow(name table.Cell, c *Change) []table.Cell {
	verdict := table.Words(format.Words(c.Verdict))
	if c.Display(false, false, false) == Colored {
		verdict.Style = terminal.Bold
	}
	return []table.Cell{name, table.Rate(c.Before), table.Rate(c.After), table.Delta(c.Delta), table.Words(interval(c.Interval)), verdict}
}

// valueCell shows the start of a value, or of each of the first few answers that an annotation accepts.
func valueCell(answers ...string) table.Cell {
	var shown []string
	for _, answer := range answers[:min(len(answers), reportedAnswers)] {
		shown = append(shown, shorten(answer))
	}
	if len(answers) > reportedAnswers {
		shown = append(shown, "…")
	}
	return table.Value(shown...)
}

// Markdown returns a report for a pull request.
func (g *Gate) Markdown(ctx context.Context) (string, error) {
	var r report
	run := g.Run
	c := g.Comparison
	node := text(run.node.Name)
	switch {
	case !g.Passed():
		r.line("### ❌ Run %d of %s failed the gate", run.Number, node)
	case g.rules.Any():
		r.line("### ✅ Run %d of %s passed the gate", run.Number, node)
	case c != nil:
		r.line("### Run %d of %s against run %d", run.Number, node, c.Baseline.Number)
	default:
		r.line("### Run %d of %s", run.Number, node)
	}
	var reasons []sentence
	for _, reason := range g.Reasons {
		reasons = append(reasons, reason.words)
	}
	r.list(reasons)
	notes := g.notes
	if c == nil {
		r.summary(g.summary)
	} else {
		notes = slices.Concat(notes, c.notes())
		for _, section := range []func(context.Context, *Comparison) error{r.overall, r.fields, r.weakSlices, r.broken} {
			if err := section(ctx, c); err != nil {
				return "", err
			}
		}
	}
	if err := r.types(ctx, g); err != nil {
		return "", err
	}
	for _, w := range run.Warnings {
		notes = append(notes, say("Warning %s, %s.", text(w.Code), format.Plural(w.Count, "time")))
	}
	r.list(notes)
	return r.String(), nil
}

func (r *report) summary(s *model.Summary) {
	var t table.Table
	for _, title := range []string{"Score", "Supported score", "Pooled F1", "Document error rate", "Documents"} {
		t.Columns = append(t.Columns, table.Column{Title: title, Right: true})
	}
	t.Add(table.Rate(s.Score), table.Rate(s.SupportedScore), table.Rate(s.Counts.F1()), table.Rate(s.DocumentErrorRate), table.Count(s.Documents))
	r.table(t)
}

func (r *report) overall(ctx context.Context, c *Comparison) error {
	score, err := c.Score(ctx)
	if err != nil {
		return err
	}
	errorRate, err := c.DocumentErrorRate(ctx)
	if err != nil {
		return err
	}
	run, err := c.ChangesBy(ctx, query.ByRun)
	if err != nil {
		return err
	}
	t := changeTable(format.Plural(c.Documents, "document"), c)
	t.Add(changeRow(table.Words("Score"), score)...)
	t.Add(changeRow(table.Words("Pooled F1"), run[0].Of(metric.F1))...)
	t.Add(changeRow(table.Words("Document error rate"), errorRate)...)
	classification, err := c.Classification(ctx)
	if classification != nil {
		t.Add(changeRow(table.Words("Classification accuracy"), classification.Accuracy)...)
	}
	r.table(t)
	return err
}

// types shows the run's own figures for the types with the lowest scores.
func (r *report) types(ctx context.Context, g *Gate) error {
	if c := g.classified.now; c != nil && g.classified.change == nil {
		r.line("\nThe classification accuracy is %s.", format.Percent(new(c.Accuracy())))
	}
	types, err := g.Run.Types(ctx)
	if len(types) == 0 {
		return err
	}
	slices.SortStableFunc(types, func(a, b *TypeResult) int { return nullsLast(a.Summary.Score, b.Summary.Score, false) })
	t := table.Table{Columns: []table.Column{{Title: "Document type"}, {Title: "Documents", Right: true}, {Title: "Score", Right: true}}}
	for _, result := range types[:min(len(types), reportedFields)] {
		t.Add(table.Text(cmp.Or(shorten(result.Name), "(none)")), table.Count(result.Summary.Documents), table.Rate(result.Summary.Score))
	}
	r.table(t)
	if more := len(types) - reportedFields; more > 0 {
		r.line("\nAnd %s.", format.Plural(more, "more type"))
	}
	return nil
}

func (r *report) fields(ctx context.Context, c *Comparison) error {
	fields, err := c.Fields(ctx, nil, query.Order{Term: FieldTerms.Find("F1 delta")})
	fields = slices.DeleteFunc(fields, func(f FieldChanges) bool { return f.Of(metric.F1).Display(false, false, false) == Hidden })
	if len(fields) == 0 {
		r.line("\nNo field's F1 changed by more than its variability.")
		return err
	}
	t := changeTable("F1 of field", c)
	for _, f := range fields[:min(len(fields), reportedFields)] {
		t.Add(changeRow(table.Text(shorten(f.Field.Path)), f.Of(metric.F1))...)
	}
	r.table(t)
	if more := len(fields) - reportedFields; more > 0 {
		r.line("\nAnd %s.", format.Plural(more, "more field"))
	}
	return err
}

// weakSlices says in which documents a fall lies.
func (r *report) weakSlices(ctx context.Context, c *Comparison) error {
	weak, err := c.WeakSlices(ctx)
	if len(weak) == 0 {
		return err
	}
	t := changeTable("Error rate of weak slice", c)
	for _, slice := range weak[:min(len(weak), diagnosedSlices)] {
		within, err := c.Run.narrow(slice.Only).Compare(ctx, c.Baseline.Run)
		if err != nil {
			return err
		}
		run, err := within.ChangesBy(ctx, query.ByRun)
		if err != nil {
			return err
		}
		t.Add(changeRow(table.Text(format.Clip(300, slice.Only.String())), run[0].Of(metric.ErrorRate))...)
	}
	r.table(t)
	return nil
}

// broken shows values of the field that lost most.
func (r *report) broken(ctx context.Context, c *Comparison) error {
	reader := c.Run.reader
	counts, err := reader.CountChanges(ctx, c.Sample, nil)
	if err != nil {
		return err
	}
	r.line("\n%s fixed, %s broken, %s still wrong.", format.Plural(counts.Fixed, "value"), format.Count(counts.Broken), format.Count(counts.StillWrong))
	fields, err := c.Fields(ctx, nil, query.Order{Term: FieldTerms.Find("total errors delta"), Descending: true})
	if err != nil || counts.Broken == 0 {
		return err
	}
	q := query.ChangeQuery{Kind: query.Broken, Window: query.Window{Limit: reportedValues}}
	if *fields[0].Of(metric.TotalErrors).Delta > 0 {
		q.Fields = []taxonomy.ID{fields[0].Field.ID}
	}
	page, err := reader.ChangedValues(ctx, c.Sample, q)
	if err != nil {
		return err
	}
	t := table.Table{Columns: []table.Column{{Title: "Document"}, {Title: "Field"}, {Title: "Annotated"}, {Title: "Before"}, {Title: "After"}}}
	for _, v := range page.Items {
		t.Add(table.Text(shorten(v.Outcome.DocumentID)), table.Text(shorten(c.Run.Index.Field(v.Outcome.Field).Path)),
			valueCell(format.Answers(v.Outcome.Annotated)...), valueCell(v.Before), valueCell(v.After))
	}
	r.line("\n<details><summary>Some broken values</summary>")
	r.table(t)
	r.line("\n</details>")
	return nil
}
