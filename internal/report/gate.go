package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// Verdict says whether a gate passed, and why not.
func (p *Printer) Verdict(gate *client.Gate) {
	p.Notes(gate.Notes)
	if gate.Passed {
		p.Err.Print(terminal.Span{Text: "The gate passed.", Style: terminal.Green})
		return
	}
	p.Err.Print(terminal.Span{Text: "The gate failed:", Style: terminal.Red})
	for _, reason := range gate.Reasons {
		p.Err.Hang(2, plain("- "+p.Reword(reason.Message)))
	}
}

// ScoreChange adds the change against a gate's baseline to a run's summary.
func (p *Printer) ScoreChange(c *client.GateComparison) {
	p.fact("Change", plain(fmt.Sprintf("score %s against run %d, ", format.Delta(c.Score.Delta), c.Baseline.Number)),
		coloured(c.Score.Verdict).Span, faint(when(c.Score.Interval != nil, " (95% interval "+interval(c.Score)+")")))
}

var flag = regexp.MustCompile(`--[a-z-]+`)

// GateMarkdown returns a gate's report. Only its reasons and notes are reworded, since the rest has users' text in
// backquotes, and a field may be called as a setting is.
func (p *Printer) GateMarkdown(gate *client.Gate) string {
	text := gate.Markdown
	for _, message := range gateMessages(gate) {
		if reworded := p.Reword(message); reworded != message {
			text = strings.Replace(text, "\n- "+message+"\n", "\n- "+flag.ReplaceAllString(reworded, "`$0`")+"\n", 1)
		}
	}
	return text
}

func gateMessages(gate *client.Gate) (messages []string) {
	for _, reason := range gate.Reasons {
		messages = append(messages, reason.Message)
	}
	return append(messages, gate.Notes...)
}
