package export

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
)

func (e *export) workbook(ctx context.Context, w io.Writer) error {
	book := spreadsheet.NewWorkbook(w, e.run.StartedAt.UTC())
	for _, t := range []table{summaryTable, fieldTable, e.documentTable(), resultTable} {
		if err := book.Add(t.Table, func(add spreadsheet.Rows) error { return t.rows(e, ctx, add) }); err != nil {
			return err
		}
	}
	return book.Close()
}

var summaryTable = table{
	spreadsheet.Table{Name: "Summary", Prose: true, Columns: []spreadsheet.Column{{Label: "Run", Width: 32}, {Label: "Value", Width: 30}, {Label: "Notes", Width: 95}}},
	func(e *export, ctx context.Context, add spreadsheet.Rows) error {
		types, err := e.types(ctx)
		if err != nil {
			return err
		}
		for _, row := range e.summary(types) {
			if err := add(row...); err != nil {
				return err
			}
		}
		return nil
	},
}

type summary [][]spreadsheet.Cell

func (s *summary) line(label string, value spreadsheet.Cell, note string) {
	*s = append(*s, []spreadsheet.Cell{spreadsheet.Text(label), value, spreadsheet.Text(note)})
}

func (s *summary) section(title string) {
	blank := spreadsheet.Text("").In(spreadsheet.Heading)
	*s = append(*s, nil, []spreadsheet.Cell{spreadsheet.Text(title).In(spreadsheet.Heading), blank, blank})
}

func (e *export) summary(types typesReport) (s summary) {
	run := e.runReport()
	status, note := spreadsheet.Text(string(run.Status)), ""
	if run.Partial {
		status = status.In(spreadsheet.Fair)
		note = fmt.Sprintf("The figures are partial: they cover %d of %s. %s", run.DocumentCount, format.Plural(e.run.Covered, "document"), run.Error)
	}
	s.line("Node", spreadsheet.Text(e.node.Name), "")
	s.line("Number", spreadsheet.Count(run.Number), "")
	s.line("Name", spreadsheet.Text(run.Name), "")
	s.line("Status", status, note)
	s.line("Model", spreadsheet.Text(run.Model), "")
	s.line("Version", spreadsheet.Count(run.Version), "")
	s.line("Dataset revision", spreadsheet.Count(run.DatasetRevision), "")
	s.line("Started", spreadsheet.Text(run.StartedAt.Format("2006-01-02 15:04:05 UTC")), "")
	s.line("Documents", spreadsheet.Count(run.DocumentCount), subsetInWords(run.Subset))
	if run.Only != "" {
		s.line("Only", spreadsheet.Text(run.Only), "All figures count only the documents and values that meet this condition.")
	}

	s.section("Score")
	s.line("Score", ratedCell(run.Score), "The mean of the fields' F1. All rates run from 0 to 100, and are empty where there is nothing to divide by.")
	s.line("Project rating", ratingCell(run.ProjectRating), "The rating of the score.")
	s.line("Supported score", ratedCell(run.SupportedScore), fmt.Sprintf("The mean F1 of fields with at least %d annotated values.", metric.EnoughValues))
	s.line("Document error rate", spreadsheet.Decimal(run.DocumentErrorRate), "The mean of the documents' error rates.")
	s.types(types)

	if len(run.Warnings)+len(run.Notices) > 0 {
		s.section("Warnings")
	}
	for _, warning := range run.Warnings {
		s.line(string(warning.Code), spreadsheet.Count(warning.Count).In(spreadsheet.Fair), warning.Message)
	}
	for _, notice := range run.Notices {
		s.line("Notice", spreadsheet.Cell{}, notice)
	}

	s.section("All values pooled")
	for _, m := range metric.All {
		s.line(m.Label, metricCell(m, e.figures.Counts), m.Description)
	}
	if l := run.Latency; l != nil {
		s.section("Latency (ms)")
		for i, figure := range []float64{l.Mean, l.P50, l.P90, l.P95, l.P99, l.Max} {
			s.line([]string{"Mean", "p50", "p90", "p95", "p99", "Longest"}[i], spreadsheet.Decimal(&figure), "")
		}
	}
	if run.Cost != nil {
		s.section("Cost")
		s.line("Total", spreadsheet.Decimal(&run.Cost.Total), "Of "+format.Plural(run.Cost.Documents, "document")+".")
	}
	if run.InputTokens+run.OutputTokens > 0 {
		s.section("Tokens")
		s.line("Input", spreadsheet.Count(run.InputTokens), "")
		s.line("Output", spreadsheet.Count(run.OutputTokens), "")
	}
	return s
}

func subsetInWords(subset *model.Subset) string {
	if subset == nil {
		return ""
	}
	var parts []string
	if len(subset.Tags) > 0 {
		parts = append(parts, "tagged "+strings.Join(subset.Tags, " or "))
	}
	if len(subset.IDs) > 0 {
		parts = append(parts, "chosen by id")
	}
	if subset.Only != "" {
		parts = append(parts, "where "+subset.Only)
	}
	if subset.PredictedOnly {
		parts = append(parts, "named in the predictions")
	}
	return "A subset: the documents " + strings.Join(parts, " and ") + "."
}
