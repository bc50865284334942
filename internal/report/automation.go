package report

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// Automation prints how many of a run's documents could pass unreviewed.
func (p *Printer) Automation(run *client.AutomatedRun) {
	a := run.Automation
	if a == nil {
		p.Out.Printf("No threshold reaches that precision, so every document needs a review.")
		return
	}
	share := func(label string, percent float64, part, whole int, low, high float64) {
		p.fact(label, bold(format.Percent(percent)), plain(", "+Scored(part, whole)), faint(" (95% interval "+format.Rate(low)+" to "+format.Rate(high)+")"))
	}
	p.fact("Threshold", bold(format.Confidence(a.Threshold)), faint(" (precision "+format.Score(a.Precision)+")"))
	share("Unreviewed", a.PercentDocumentsAccepted, a.AcceptedDocuments, run.DocumentCount, a.AcceptedInterval.Low, a.AcceptedInterval.High)
	share("Wrong", a.PercentAcceptedDocumentsWrong, a.WrongDocuments, a.AcceptedDocuments, a.WrongInterval.Low, a.WrongInterval.High)
}
