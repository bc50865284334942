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
	columns := []table.Column{
		{Title: "Run", Right: true}, {Title: "Name", Wrap: true}, {Title: "Status"},
		{Title: "Version", Right: true}, {Title: "Model", Wrap: true, Spare: 2},
		{Title: "Score", Right: true}, {Title: "Document error rate", Right: true, Spare: 4}, {Title: "Documents", Right: true, Spare: 1},
		{Title: "Marks", Wrap: true}, {Title: "Started", Spare: 3}, {Title: "Took", Right: true, Spare: 5},
	}
	list(p, runs, columns, func(r client.ListedRun) []table.Cell {
		return []table.Cell{
			number(r.Number), table.Text(r.Name), coloured(&r.Status),
			number(r.Version.Number), table.Text(r.Version.Model),
			table.Rate(r.Score), table.Rate(r.DocumentErrorRate), table.Count(r.DocumentCount),
			table.Words(runMarks(r)), moment(r.StartedAt), table.Words(format.Milliseconds(r.DurationMs)),
		}
	})
}

func runMarks(r client.ListedRun) string {
	gate := client.Value(r.GateStatus)
	return format.List(
		when(r.MatchesCurrent, "current"),
		when(r.Subset != nil, "subset"),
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
	columns := slices.Concat([]table.Column{{Title: "Document", Wrap: true}}, headings(shown), []table.Column{{Title: "Note", Wrap: true}})
	list(p, documents, columns, func(d client.DocumentRow) []table.Cell {
		note := cmp.Or(client.Value(d.Error), when(d.Status != client.DocumentStatusPredicted, format.Words(d.Status)))
		return slices.Concat([]table.Cell{table.Text(d.DocumentId)}, metricCells(shown, d.Metrics), []table.Cell{table.Text(note)})
	})
}

// Leaderboard ranks runs. A score is the run's own and a gap is like for like, so it says where the two part.
func (p *Printer) Leaderboard(entries []client.LeaderboardEntry) {
	columns := []table.Column{
		{Title: "Rank", Right: true}, {Title: "Run", Right: true}, {Title: "Name", Wrap: true}, {Title: "Model", Wrap: true, Spare: 2},
		{Title: "Score", Right: true}, {Title: "Supported score", Right: true, Spare: 1}, {Title: "Pooled F1", Right: true, Spare: 1},
		{Title: "Gap", Right: true}, {Title: "Verdict"},
	}
	var footnotes, notes []string
	list(p, entries, columns, func(e client.LeaderboardEntry) []table.Cell {
		run := e.Run
		row := []table.Cell{
			number(e.Rank), number(run.Number), table.Text(run.Name), table.Text(run.Version.Model),
			table.Rate(run.Score), table.Rate(run.SupportedScore), table.Rate(client.Value(run.Metrics).F1),
		}
		versus := e.VersusLeader
		if versus == nil {
			return row
		}
		gap := table.Delta(versus.Score.Delta)
		leader := entries[0].Run
		if versus.DocumentsCompared != run.DocumentCount || versus.DocumentsCompared != leader.DocumentCount {
			gap.Text += "*"
			footnotes = append(footnotes, fmt.Sprintf("* The gap of run %d is on the %s that it shares with run %d. Its score is on %s, and that of run %[3]d on %[5]s.",
				run.Number, format.Plural(versus.DocumentsCompared, "document"), leader.Number, format.Count(run.DocumentCount), format.Count(leader.DocumentCount)))
		}
		for _, note := range versus.Notes {
			notes = append(notes, fmt.Sprintf("Run %d against run %d: %s", run.Number, leader.Number, note))
		}
		return append(row, gap, coloured(versus.Score.Verdict))
	})
	for _, footnote := range footnotes {
		p.Out.Hang(2, faint(footnote))
	}
	p.Notes(notes)
}
