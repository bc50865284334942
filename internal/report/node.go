package report

import (
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// Nodes lists nodes with their health.
func (p *Printer) Nodes(nodes []client.ListedNode) {
	columns := []table.Column{
		{Title: "Node", Wrap: true}, {Title: "Documents", Right: true}, {Title: "Score", Right: true}, {Title: "Rating"},
		{Title: "Version", Right: true, Spare: 1}, {Title: "Model", Wrap: true, Spare: 1}, {Title: "Marks", Wrap: true, Optional: true},
	}
	list(p, nodes, columns, func(n client.ListedNode) []table.Cell {
		row := []table.Cell{table.Text(n.Name), table.Count(n.Dataset.DocumentCount)}
		h := n.Health
		if h == nil {
			return append(row, table.Words(format.None), table.Words(format.None))
		}
		return append(row, table.Rate(h.Score), coloured(h.Rating), number(h.Version.Number), table.Text(h.Version.Model),
			table.Words(when(h.Run.DraftedDocuments > 0, ownLabelsMark)))
	})
}

// Extractors lists the ways to call a model.
func (p *Printer) Extractors(extractors []client.Extractor) {
	columns := []table.Column{{Title: "Extractor", Wrap: true}, {Title: "Kind"}, {Title: "Model", Wrap: true}}
	list(p, extractors, columns, func(e client.Extractor) []table.Cell {
		return []table.Cell{table.Text(e.Name), table.Words(e.Kind), table.Text(e.Model)}
	})
}

// Prices lists those of a million tokens.
func (p *Printer) Prices(prices []client.ModelPrices) {
	columns := []table.Column{{Title: "Model", Wrap: true}, {Title: "Input", Right: true}, {Title: "Output", Right: true}}
	list(p, prices, columns, func(m client.ModelPrices) []table.Cell {
		return []table.Cell{table.Text(m.Model), table.Words(format.JSON(m.Input)), table.Words(format.JSON(m.Output))}
	})
}

// Node prints a node's health, and the changes that no run has evaluated.
func (p *Printer) Node(n *client.NodeSummary) {
	model := n.Definition.Model
	settings := string(client.Value(model.Settings))
	data := n.Dataset
	p.fact("Node", bold(n.Name))
	p.Fact("Taxonomy", format.List(format.Plural(len(n.Definition.Taxonomy.Fields), "field")+inTypes(len(n.Definition.Taxonomy.DocumentTypes)), when(n.InfersTaxonomy, "inferred")))
	p.Fact("Model", format.List(model.Name, when(model.Extractor != "", "extractor "+model.Extractor), when(settings != "{}", settings)))
	if prices := model.Prices; prices != nil {
		p.Fact("Prices", format.JSON(prices.Input)+" in, "+format.JSON(prices.Output)+" out, for a million tokens")
	}
	p.Fact("Dataset", States(data.FullyAnnotated, data.PartlyAnnotated, data.Drafts, data.Unannotated))
	p.Quality(data.LabelQuality)
	p.health(n.Health)
	p.Fact("Live", versionSummary(n.Live))
	p.Fact("Staging", versionSummary(n.Staging))
	for _, v := range n.Starred.Items {
		p.Fact("Starred", versionSummary(&v))
	}
	p.sections(typeSection(client.Value(n.Health).Run.DocumentTypes))
	if len(n.UnevaluatedChanges) > 0 {
		p.Out.Print()
		p.Out.Print(bold("Not evaluated yet:"))
		const shown = 20 // before a first score, each field is a change
		p.Differences(n.UnevaluatedChanges[:min(shown, len(n.UnevaluatedChanges))])
		if more := len(n.UnevaluatedChanges) - shown; more > 0 {
			p.Out.Print(faint("And " + format.Count(more) + " more, which the JSON lists."))
		}
	}
}

// ifAny is a count with what it counts, and empty for none.
func ifAny(n int, what string) string { return when(n > 0, format.Count(n)+" "+what) }

func (p *Printer) health(h *client.NodeSummaryHealth) {
	if h == nil {
		p.Fact("Health", "no run over all annotated documents yet")
		return
	}
	origin := fmt.Sprintf("from run %d of version %d on %s", h.Run.Number, h.Version.Number, format.Plural(h.AnnotatedDocuments, "document"))
	p.fact("Health", bold(format.Score(h.Score)+" "), coloured(h.Rating).Span, plain(", "+format.List(when(h.Healthy, "healthy"), origin)))
	p.Fact("Own labels", ownLabels(h.Run.DraftedDocuments))
	var reasons, fields, trend []string
	for _, reason := range h.Reasons {
		reasons = append(reasons, reason.Text)
	}
	for _, field := range h.Run.FieldsToFix {
		fields = append(fields, field.Path+" ("+format.Plural(field.Metrics.TotalErrors, "error")+")")
	}
	for _, run := range h.Trend {
		trend = append(trend, format.Rate(run.Score))
	}
	p.Fact("Warnings", format.List(reasons...))
	p.Fact("Fix first", format.List(fields...))
	p.Fact("Trend", when(len(trend) > 1, format.List(trend...)))
}

// versionSummary is a version with its figures in one line; empty for none.
func versionSummary(v *client.Version) string {
	if v == nil {
		return ""
	}
	text := format.List(fmt.Sprint("version ", v.Number), v.Name, v.Model)
	if v.Run != nil {
		text += fmt.Sprintf(", score %s in run %d", format.Score(v.Run.Score), v.Run.Number)
	}
	return text
}

// Versions lists versions.
func (p *Printer) Versions(versions []client.Version) {
	columns := []table.Column{
		{Title: "Version", Right: true}, {Title: "Model", Wrap: true}, {Title: "Score", Right: true}, {Title: "Run", Right: true},
		{Title: "Marks", Wrap: true}, {Title: "Made", Spare: 1},
	}
	list(p, versions, columns, func(v client.Version) []table.Cell {
		run := table.Words(format.None)
		if v.Run != nil {
			run = number(v.Run.Number)
		}
		marks := format.List(when(v.MatchesCurrent, "current"), when(v.Starred, "starred"))
		for _, tag := range v.Tags {
			marks = format.List(marks, format.Words(tag))
		}
		marks = format.List(marks, v.Name)
		return []table.Cell{number(v.Number), table.Text(v.Model), table.Rate(client.Value(v.Run).Score), run, table.Text(marks), moment(v.CreatedAt)}
	})
}

// Differences prints what differs between two definitions.
func (p *Printer) Differences(differences []client.Difference) {
	if len(differences) == 0 {
		p.Out.Printf("The definitions are the same.")
	}
	for _, d := range differences {
		p.Out.Hang(2, plain(d.Description))
		if d.Kind == client.ChangeKindAnnotations {
			continue
		}
		for line := range strings.Lines(d.Before) {
			p.Out.Hang(4, terminal.Span{Text: "  - " + strings.TrimRight(line, "\r\n"), Style: terminal.Red})
		}
		for line := range strings.Lines(d.After) {
			p.Out.Hang(4, terminal.Span{Text: "  + " + strings.TrimRight(line, "\r\n"), Style: terminal.Green})
		}
	}
}
