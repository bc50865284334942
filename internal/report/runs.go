package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// Runs lists runs.
func (p *Printer) Runs(runs []client.ListedRun) {
	columns := slices.Concat([]table.Column{
		{Title: "Run", Right: true}, {Title: "Name", Wrap: true}, {Title: "Status"},
		{Title: "Version", Right: true}, {Title: "Model", Wrap: true, Spare: 2},
		{Title: "Score", Right: true}, {Title: "Document error rate", Right: true, Spare: 5}, {Title: "Documents", Right: true, Spare: 1},
	}, spending(3), []table.Column{
		{Title: "Marks", Wrap: true}, {Title: "Started", Spare: 4}, {Title: "Took", Right: true, Spare: 6},
	})
	list(p, runs, columns, func(r client.ListedRun) []table.Cell {
		var cost, latency *float64
		if r.Cost != nil {
			cost = &r.Cost.Mean
		}
		if r.Latency != nil {
			latency = &r.Latency.Mean
		}
		return []table.Cell{
			number(r.Number), table.Text(r.Name), coloured(&r.Status),
			number(r.Version.Number), table.Text(r.Version.Model),
			table.Rate(r.Score), table.Rate(r.DocumentErrorRate), table.Count(r.DocumentCount), costCell(cost), latencyCell(latency),
			table.Words(runMarks(r)), moment(r.StartedAt), table.Words(format.Milliseconds(r.DurationMs)),
		}
	})
}

func runMarks(r client.ListedRun) string {
	gate := client.Value(r.GateStatus)
	return format.List(
		when(r.MatchesCurrent, "current"),
		when(r.Subset != nil, "subset"),
		when(r.RescoredFrom != nil, fmt.Sprint("rescores ", client.Value(r.RescoredFrom))),
		when(r.KeptPredictions > 0, "keeps "+format.Count(r.KeptPredictions)),
		when(r.DraftedDocuments > 0, ownLabelsMark),
		when(r.Partial && r.Score != nil, "partial"),
		when(gate == client.GateStatusFailed, "failed a gate"),
		when(gate == client.GateStatusPending, "awaits its gate"))
}

func moment(t time.Time) table.Cell { return table.Words(t.Local().Format("2006-01-02 15:04")) }

// RunDocuments lists a run's figures by document.
func (p *Printer) RunDocuments(documents []client.DocumentRow) {
	var shown []MetricColumn
	for i, m := range []*metric.Metric{metric.F1, metric.ErrorRate, metric.TotalErrors, metric.TotalAnnotations, metric.AnnotatedValues} {
		shown = append(shown, MetricColumn{metric: m, title: m.Label, spare: i})
	}
	names := []table.Column{{Title: "Document", Wrap: true}, typeColumn, {Title: "Taken for", Wrap: true, Optional: true}}
	columns := slices.Concat(names, headings(shown), spending(2), []table.Column{{Title: "Note", Wrap: true}})
	list(p, documents, columns, func(d client.DocumentRow) []table.Cell {
		note := cmp.Or(client.Value(d.Error), when(d.Status != client.DocumentStatusPredicted, format.Words(d.Status)))
		own := client.Value(d.DocumentType)
		predicted := client.Value(d.PredictedType)
		return slices.Concat([]table.Cell{table.Text(d.DocumentId), table.Text(own), table.Text(when(predicted != own, predicted))}, metricCells(shown, d.Metrics),
			[]table.Cell{costCell(d.Cost), latencyCell(d.LatencyMs), table.Text(note)})
	})
}
