package export

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

// question reads the parameters of the formats breakdown and values.
func question(parameters url.Values) (q analysis.Question, err error) {
	direction := strings.ToLower(parameters.Get("direction"))
	if direction != "" && direction != "asc" && direction != "desc" {
		return q, fault.New(fault.BadInput, "the direction %.200q is neither asc nor desc", direction)
	}
	q = analysis.Question{
		By: parameters["by"], Choice: query.Choice{Only: new(parameters.Get("only"))}, Filter: new(parameters.Get("filter")),
		Sort: parameters.Get("sort"), Descending: direction == "desc",
	}
	for _, text := range parameters["run"] {
		number, err := runNumber(text)
		if err != nil {
			return q, err
		}
		q.Runs = append(q.Runs, number)
	}
	if text := parameters.Get("baseline"); text != "" {
		number, err := runNumber(text)
		q.Baseline = &number
		return q, err
	}
	return q, nil
}

// maxColumns bounds those that are chosen, since each measure takes a pass over the runs.
const maxColumns = 40

// rowFigures are the terms of a breakdown that follow its metrics, with the names of their columns.
var rowFigures = []string{"percentPerfectDocuments", "score", "cost", "totalCost", "latency"}

func (e *export) breakdownTable(ctx context.Context, w io.Writer) error {
	b := e.breakdown
	var columns []spreadsheet.Column
	for _, g := range b.By {
		columns = append(columns, spreadsheet.Column{Name: spreadsheet.SafeCSV(g.Heading)})
	}
	columns = append(columns, spreadsheet.Column{Name: "documentCount"})
	figures := e.columns
	if figures == nil {
		columns = metricColumns(columns...)
		figures = rowFigures
	}
	for _, name := range figures {
		term, err := b.Figure(ctx, name)
		if err != nil {
			return err
		}
		if term.Name != "documentCount" && !slices.ContainsFunc(b.Query.Figures, func(t *metric.Term) bool { return t.SQL == term.SQL }) {
			b.Query.Figures = append(b.Query.Figures, term)
			columns = append(columns, spreadsheet.Column{Name: spreadsheet.SafeCSV(name)})
		}
	}
	var measures map[uint64]*query.Measure
	if e.measure != "" {
		var err error
		measures, err = b.Measures(ctx, e.measure, nil)
		if err != nil {
			return err
		}
		for _, figure := range measureFigures {
			columns = append(columns, spreadsheet.Column{Name: spreadsheet.SafeCSV(e.measure + " " + figure)})
		}
	}
	changes, err := b.AllChanges(ctx)
	if err != nil {
		return err
	}
	if changes != nil {
		for _, name := range []string{"f1Before", "f1After", "f1Delta", "pValue", "verdict"} {
			columns = append(columns, spreadsheet.Column{Name: name})
		}
	}
	return spreadsheet.WriteCSV(w, columns, func(add spreadsheet.Rows) error {
		return b.EachRow(ctx, b.Query, func(row *query.Row) error {
			var cells []spreadsheet.Cell
			for _, label := range b.Labels(row) {
				cells = append(cells, spreadsheet.Text(*cmp.Or(label, new(""))))
			}
			cells = append(cells, spreadsheet.Count(row.Documents))
			if e.columns == nil {
				cells = appendMetrics(cells, row.Counts)
			}
			for _, figure := range row.Figures {
				if figure != nil {
					*figure = value.WithoutNoise(*figure)
				}
				cells = append(cells, spreadsheet.Decimal(figure))
			}
			if measures != nil {
				cells = append(cells, measureCells(measures[row.ID])...)
			}
			if changes != nil {
				c := changes[row.ID].Of(metric.F1)
				cells = append(cells, spreadsheet.Decimal(c.Before), spreadsheet.Decimal(c.After), spreadsheet.Decimal(c.Delta),
					spreadsheet.Decimal(c.PValue), spreadsheet.Text(string(c.Verdict)))
			}
			return add(cells...)
		})
	})
}

var measureFigures = []string{"count", "sum", "mean", "min", "p50", "p90", "p95", "p99", "max"}

func measureCells(m *query.Measure) []spreadsheet.Cell {
	if m == nil {
		return make([]spreadsheet.Cell, len(measureFigures))
	}
	cells := []spreadsheet.Cell{spreadsheet.Count(m.Count)}
	for _, figure := range []float64{m.Sum, m.Mean, m.Min, m.P50, m.P90, m.P95, m.P99, m.Max} {
		cells = append(cells, spreadsheet.Decimal(&figure))
	}
	return cells
}

// parseValues reads one condition for all runs, so that it may name a key which only some of them have.
func (e *export) parseValues(ctx context.Context, svc *evaluation.Service, parameters url.Values) error {
	q, err := question(parameters)
	if err != nil {
		return err
	}
	views, err := svc.Ask(e.node).Views(q.Runs)
	if err != nil {
		return err
	}
	only, err := e.store.ScopeOf(e.node, views).Only(ctx, q.Choice)
	e.runs = views.Narrow(only)
	return err
}

// valueTable is the results of several runs, after a column for the run.
func (e *export) valueTable(ctx context.Context, w io.Writer) error {
	_, err := w.Write(spreadsheet.CSVHeader(slices.Concat([]spreadsheet.Column{{Name: "run"}}, resultTable.Columns)))
	for i := 0; i < len(e.runs) && err == nil; i++ {
		err = e.writeLines(ctx, w, e.runs[i], spreadsheet.Count(e.runs[i].Number))
	}
	return err
}
