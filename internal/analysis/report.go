package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/markdown"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// These keep a report well within the 65,536 characters of a comment on GitHub.
const (
	reportedReasons = 20
	reportedFields  = 30
	reportedValues  = 10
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
		r.line("- And %d more.", more)
	}
}

func (r *report) row(cells ...string) { r.line("| %s |", strings.Join(cells, " | ")) }

func (r *report) changeTable(heading string, c *Comparison) {
	r.line("")
	r.row(heading, fmt.Sprint("Run ", c.Baseline.Number), fmt.Sprint("Run ", c.Run.Number), "Change", "95% interval", "Verdict")
	r.row(":--", "--:", "--:", "--:", "--:", ":--")
}

func (r *report) change(name string, c *Change) {
	verdict := words(c.Verdict)
	if c.Display(false, false, false) == Colored {
		verdict = "**" + verdict + "**"
	}
	r.row(name, points(c.Before), points(c.After), signed(c.Delta), interval(c.Interval), verdict)
}

func cell(usersText string) string {
	if usersText == "" {
		return "*none*"
	}
	return markdown.Cell(shorten(usersText))
}

// Markdown returns a report for a pull request.
func (g *Gate) Markdown(ctx context.Context) (string, error) {
	var r report
	run, c := g.Run, g.Comparison
	switch node := text(run.node.Name); {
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
		r.line("")
		r.row("Score", "Supported score", "Pooled F1", "Document error rate", "Documents")
		r.row("--:", "--:", "--:", "--:", "--:")
		s := g.summary
		r.row(points(s.Score), points(s.SupportedScore), points(s.Counts.F1()), points(s.DocumentErrorRate), fmt.Sprint(s.Documents))
	} else {
		notes = slices.Concat(notes, c.notes())
		for _, section := range []func(context.Context, *Comparison) error{r.overall, r.fields, r.broken} {
			if err := section(ctx, c); err != nil {
				return "", err
			}
		}
	}
	for _, w := range run.Warnings {
		notes = append(notes, say("Warning %s, %s.", text(w.Code), format.Plural(w.Count, "time")))
	}
	r.list(notes)
	return r.String(), nil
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
	r.changeTable(format.Plural(c.Documents, "document"), c)
	r.change("Score", score)
	r.change("Pooled F1", run[0].Of(metric.F1))
	r.change("Document error rate", errorRate)
	return err
}

func (r *report) fields(ctx context.Context, c *Comparison) error {
	fields, err := c.Fields(ctx, nil, query.Order{Term: FieldTerms.Find("F1 delta")})
	fields = slices.DeleteFunc(fields, func(f FieldChanges) bool { return f.Of(metric.F1).Display(false, false, false) == Hidden })
	if len(fields) == 0 {
		r.line("\nNo field's F1 changed by more than its variability.")
		return err
	}
	r.changeTable("F1 of field", c)
	for _, f := range fields[:min(len(fields), reportedFields)] {
		r.change(cell(f.Field.Path), f.Of(metric.F1))
	}
	if more := len(fields) - reportedFields; more > 0 {
		r.line("\nAnd %s.", format.Plural(more, "more field"))
	}
	return err
}

// broken shows values of the field that lost most.
func (r *report) broken(ctx context.Context, c *Comparison) error {
	reader := c.Run.reader
	counts, err := reader.CountChanges(ctx, c.Sample, nil)
	if err != nil {
		return err
	}
	r.line("\n%s fixed, %d broken, %d still wrong.", format.Plural(counts.Fixed, "value"), counts.Broken, counts.StillWrong)
	fields, err := c.Fields(ctx, nil, query.Order{Term: FieldTerms.Find("total errors delta"), Descending: true})
	if err != nil || counts.Broken == 0 {
		return err
	}
	q := query.ChangeQuery{Kind: query.Broken, Window: query.Window{Limit: reportedValues}}
	if *fields[0].Of(metric.TotalErrors).Delta > 0 {
		q.Field = fields[0].Field
	}
	page, err := reader.ChangedValues(ctx, c.Sample, q)
	if err != nil {
		return err
	}
	r.line("\n<details><summary>Some broken values</summary>\n")
	r.row("Document", "Field", "Annotated", "Before", "After")
	r.row(":--", ":--", ":--", ":--", ":--")
	for _, v := range page.Items {
		r.row(cell(v.Outcome.DocumentID), cell(c.Run.Index.Field(v.Outcome.Field).Path), cell(v.Outcome.Annotated), cell(v.Before), cell(v.After))
	}
	r.line("\n</details>")
	return nil
}
