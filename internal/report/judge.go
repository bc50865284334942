package report

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// Verdicts lists those of judges.
func (p *Printer) Verdicts(verdicts []client.JudgeVerdict) {
	columns := []table.Column{
		{Title: "Verdict"}, {Title: "Field", Wrap: true}, {Title: "Annotated", Wrap: true}, {Title: "Predicted", Wrap: true}, {Title: "Judged"}, {Title: "Reason", Wrap: true},
	}
	list(p, verdicts, columns, func(v client.JudgeVerdict) []table.Cell {
		return []table.Cell{
			table.Words(v.VerdictId), table.Text(client.Value(v.Field).Path), table.Value(v.Annotated), table.Value(v.Predicted),
			table.Words(format.List(when(v.Same, "same")+when(!v.Same, "different"), when(v.Overruled, "overruled"))), table.Text(v.Reason),
		}
	})
}

func judgeUsage(run *client.RunSummary) string {
	u := run.JudgeUsage
	if u == nil {
		return ""
	}
	return "asked about " + format.Plural(u.Asked, "new pair") +
		when(u.InputTokens > 0, ", for "+format.Count(u.InputTokens)+" tokens in and "+format.Count(u.OutputTokens)+" out") +
		when(u.Outdated, "; overruled since, which 'fieldscore runs rescore' applies")
}

// Preview prints what a run would send.
func (p *Printer) Preview(preview client.RunPreview) {
	p.Fact("Extractor", format.List(preview.Extractor, preview.Model))
	p.Fact("Calls", format.Calls(preview.Calls, preview.FindsPdfForm, preview.Judged))
	p.Fact("Document", preview.DocumentId)
	p.Out.Print()
	_ = p.Data(strings.TrimSpace(preview.Prompt) + "\n") // the screen keeps an error
}
