package report

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// CheckedInput prints what an input is read as under a title, and how it pairs. flags are those of its proposal.
func (p *Printer) CheckedInput(title string, in client.CheckedInput, isPredictions bool, flags string) {
	p.fact(title, bold(in.Name))
	if in.Problem != nil {
		p.Out.Block(terminal.Span{Text: "Problem      ", Style: terminal.Red}, p.Reword(*in.Problem))
	} else {
		for _, fact := range in.Facts(isPredictions) {
			text := plain(fact.Text)
			if fact.Unmet {
				text.Style = terminal.Yellow
			}
			p.fact(fact.Label, text, faint(when(fact.Examples != nil, " ("+format.List(fact.Examples...)+")")))
		}
	}
	if in.Proposal != nil {
		p.Fact("Proposal", "With these flags, "+in.Proposal.Effect()+":")
		p.Out.Block(plain("  "), flags)
	}
	p.Notes(in.Notices)
}

// Readings lists those that a node remembers, each with the flags that it stands for.
func (p *Printer) Readings(readings []client.RememberedReading, flags func(client.ReadingSettings) string) {
	if len(readings) == 0 {
		p.Out.Printf("The node remembers no reading settings.")
	}
	for _, r := range readings {
		p.Out.Block(bold(r.ReadingId+"  "), r.Role()+"  "+flags(r.Settings))
	}
}
