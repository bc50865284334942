package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// Leaderboard is runs, versions or models, best first.
type Leaderboard struct {
	client.Ranking
	By client.LeaderboardLevel
	// Metric ranks them. It is nil where the score does.
	Metric *metric.Metric
}

type entry = client.RankedEntry

// Leaderboard prints the entries. A figure is an entry's own and a gap is like for like, so it says where the two part.
func (p *Printer) Leaderboard(output string, l Leaderboard) error {
	columns := slices.Concat(l.nameColumns(), l.figureColumns(), spendingColumns, []column[entry]{draftedColumn})
	if output != "csv" { // which alone has the columns without a title
		columns = slices.DeleteFunc(columns, func(c column[entry]) bool { return c.Title == "" })
	}
	if err := p.Table(output, tableOf(columns, l.Entries)); err != nil {
		return err
	}
	var notes []string
	for _, e := range l.Entries {
		if e.VersusLeader == nil {
			continue
		}
		leader := l.Entries[0].Run
		if l.gapIsPartial(e) {
			p.footnote(output, fmt.Sprintf("* The gap of run %d is on the %s that it shares with run %d. Its score is on %s, and that of run %[3]d on %[5]s.",
				e.Run.Number, format.Plural(e.VersusLeader.DocumentsCompared, "document"), leader.Number,
				format.Count(e.Run.DocumentCount), format.Count(leader.DocumentCount)))
		}
		for _, note := range e.VersusLeader.Notes {
			notes = append(notes, fmt.Sprintf("Run %d against run %d: %s", e.Run.Number, leader.Number, note))
		}
	}
	if slices.ContainsFunc(l.Entries, func(e entry) bool { return drafted(e) > 0 }) {
		p.footnote(output, draftedSign+" Its model helped to draft the labels, which lifts its figures.")
	}
	p.Notes(notes)
	return nil
}

// footnote prints text that starts with its sign under a table for people.
func (p *Printer) footnote(output, text string) {
	switch output {
	case "table":
		p.Out.Hang(2, faint(text))
	case "markdown":
		_ = p.Data("\n\\" + text + "\n") // the screen keeps an error
	}
}

const draftedSign = "^"

// drafted returns the most documents, in any of an entry's runs, whose labels the run's own model helped to draft.
func drafted(e entry) (documents int) {
	for _, run := range e.Runs {
		documents = max(documents, run.DraftedDocuments)
	}
	return documents
}

var draftedColumn = column[entry]{table.Column{Name: "draftedDocuments"}, func(e entry) table.Cell { return table.Count(drafted(e)) }}

// gapIsPartial tells whether the latest run of an entry, or of the leader, has documents that the other lacks.
func (l Leaderboard) gapIsPartial(e entry) bool {
	compared := e.VersusLeader.DocumentsCompared
	return compared != e.Run.DocumentCount || compared != l.Entries[0].Run.DocumentCount
}

func (l Leaderboard) nameColumns() []column[entry] {
	rank := column[entry]{table.Column{Name: "rank", Title: "Rank", Right: true}, func(e entry) table.Cell { return number(e.Rank) }}
	key := column[entry]{table.Column{Name: format.Words(l.By), Title: format.Label(l.By), Right: true}, func(e entry) table.Cell { return table.Words(e.Key) }}
	name := column[entry]{table.Column{Name: "name", Title: "Name", Wrap: true}, func(e entry) table.Cell { return table.Text(e.Run.Name) }}
	model := column[entry]{table.Column{Name: "model", Title: "Model", Wrap: true, Spare: 3}, func(e entry) table.Cell { return table.Text(e.Run.Version.Model) }}
	runs := column[entry]{table.Column{Name: "runs", Title: "Runs", Wrap: true, Spare: 1}, func(e entry) table.Cell {
		var numbers []string
		for _, run := range e.Runs {
			numbers = append(numbers, fmt.Sprint(run.Number))
		}
		return table.Words(format.List(numbers...))
	}}
	switch l.By {
	case client.LeaderboardLevelRun:
		return []column[entry]{rank, key, name, model}
	case client.LeaderboardLevelVersion:
		return []column[entry]{rank, key, model, runs}
	}
	model.Spare = 0
	model.cell = func(e entry) table.Cell { return table.Text(e.Key) }
	return []column[entry]{rank, model, runs}
}

func (l Leaderboard) figureColumns() (columns []column[entry]) {
	add := func(name, title string, spare int, cell func(entry) table.Cell) {
		columns = append(columns, column[entry]{table.Column{Name: name, Title: title, Right: true, Spare: spare}, cell})
	}
	add("documentCount", "", 0, func(e entry) table.Cell { return table.Count(e.Row.DocumentCount) })
	value := func(e entry) table.Cell {
		cell := metricCell(cmp.Or(l.Metric, metric.F1), e.Value)
		cell.Text += when(drafted(e) > 0, draftedSign)
		return cell
	}
	if l.Metric != nil {
		add(l.Metric.Name, l.Metric.Label, 0, value)
	} else {
		add("score", "Score", 0, value)
		if l.By == client.LeaderboardLevelRun {
			add("supportedScore", "Supported score", 2, func(e entry) table.Cell { return table.Rate(e.Run.SupportedScore) })
		}
		add("f1", "Pooled F1", 2, func(e entry) table.Cell { return table.Rate(e.Row.Metrics.F1) })
	}
	add("gap", "Gap", 0, ofGap(func(e entry) table.Cell {
		gap := deltaCell(cmp.Or(l.Metric, metric.F1), e.Gap.Delta)
		gap.Text += when(l.gapIsPartial(e), "*")
		return gap
	}))
	add("pValue", "", 0, ofGap(func(e entry) table.Cell { return table.Rate(e.Gap.PValue) }))
	return append(columns, column[entry]{table.Column{Name: "verdict", Title: "Verdict"}, ofGap(verdictOfGap)})
}

// ofGap leaves the leader's cell empty.
func ofGap(cell func(entry) table.Cell) func(entry) table.Cell {
	return func(e entry) table.Cell {
		if e.Gap == nil {
			return table.Cell{}
		}
		return cell(e)
	}
}

func verdictOfGap(e entry) table.Cell { return coloured(e.Gap.Verdict) }

var spendingColumns = []column[entry]{
	{table.Column{Name: "cost", Title: "Cost", Right: true, Optional: true}, func(e entry) table.Cell { return costCell(e.Row.Cost.Of("mean")) }},
	{table.Column{Name: "latency", Title: "Latency", Right: true, Optional: true}, func(e entry) table.Cell { return latencyCell(e.Row.Latency.Of("mean")) }},
	{table.Column{Name: "frontier", Title: "Frontier", Optional: true}, func(e entry) table.Cell {
		return table.Words(format.List(when(client.Value(e.OnCostFrontier), "cost"), when(client.Value(e.OnLatencyFrontier), "latency")))
	}},
}

// FieldTable returns each field's figure in each entry.
func (l Leaderboard) FieldTable() table.Table {
	m := cmp.Or(l.Metric, metric.F1)
	columns := []column[client.RankedField]{
		{table.Column{Name: "field", Title: m.Label + " of field", Wrap: true}, func(f client.RankedField) table.Cell { return table.Text(f.Path) }},
	}
	for i, e := range l.Entries {
		title := when(l.By != client.LeaderboardLevelModel, format.Label(l.By)+" ") + e.Key
		columns = append(columns, column[client.RankedField]{table.Column{Title: title, UsersTitle: true, Right: true}, func(f client.RankedField) table.Cell {
			if f.Metrics[i] == nil {
				return metricCell(m, nil)
			}
			return metricCell(m, f.Metrics[i].Of(m.Name))
		}})
	}
	return tableOf(columns, l.Fields)
}
