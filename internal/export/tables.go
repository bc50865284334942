package export

import (
	"context"
	"io"
	"strings"

	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// table is the same in a CSV file and in a sheet of the workbook.
type table struct {
	spreadsheet.Table
	rows func(*export, context.Context, spreadsheet.Rows) error
}

func asCSV(t table) func(*export, context.Context, io.Writer) error {
	return func(e *export, ctx context.Context, w io.Writer) error {
		return spreadsheet.WriteCSV(w, t.Columns, func(add spreadsheet.Rows) error { return t.rows(e, ctx, add) })
	}
}

func column(name, label string, width int) spreadsheet.Column {
	return spreadsheet.Column{Name: name, Label: label, Width: width}
}

func numeric(name, label string) spreadsheet.Column {
	return spreadsheet.Column{Name: name, Label: label, Width: 15, Numeric: true}
}

func metricColumns(before ...spreadsheet.Column) []spreadsheet.Column {
	columns := append(before, column("rating", "Rating", 10))
	for _, m := range metric.All {
		columns = append(columns, numeric(m.Name, m.Label))
	}
	return columns
}

// appendMetrics adds the cells of metricColumns.
func appendMetrics(cells []spreadsheet.Cell, counts metric.Counts) []spreadsheet.Cell {
	cells = append(cells, ratingCell(metric.Rate(counts.F1())))
	for _, m := range metric.All {
		cells = append(cells, metricCell(m, counts))
	}
	return cells
}

func metricCell(m *metric.Metric, counts metric.Counts) spreadsheet.Cell {
	switch {
	case m == metric.F1:
		return ratedCell(m.Value(counts))
	case m.Rate():
		return spreadsheet.Decimal(m.Value(counts))
	}
	return spreadsheet.Count(m.Numerator.Of(counts))
}

var ratingTones = map[metric.Rating]spreadsheet.Tone{
	metric.Excellent: spreadsheet.Good, metric.Good: spreadsheet.Good, metric.Average: spreadsheet.Fair, metric.Fair: spreadsheet.Fair, metric.Poor: spreadsheet.Poor,
}

func ratingCell(rating *metric.Rating) spreadsheet.Cell {
	if rating == nil {
		return spreadsheet.Cell{}
	}
	return spreadsheet.Text(string(*rating)).In(ratingTones[*rating])
}

// ratedCell is an F1 in the colour of its rating.
func ratedCell(f1 *float64) spreadsheet.Cell {
	if f1 == nil {
		return spreadsheet.Cell{}
	}
	return spreadsheet.Decimal(f1).In(ratingTones[*metric.Rate(f1)])
}

var fieldTable = table{
	spreadsheet.Table{Name: "Fields", Frozen: 1, Columns: metricColumns(column("path", "Field", 34), column("type", "Type", 10))},
	func(e *export, ctx context.Context, add spreadsheet.Rows) error {
		fields, err := e.fields(ctx)
		for _, field := range fields {
			cells := []spreadsheet.Cell{spreadsheet.Text(field.Path), spreadsheet.Text(string(field.Type))}
			if err := add(appendMetrics(cells, metric.Counts(field.Metrics))...); err != nil {
				return err
			}
		}
		return err
	},
}

func (e *export) documentsAsCSV(ctx context.Context, w io.Writer) error {
	return asCSV(e.documentTable())(e, ctx, w)
}

func (e *export) documentTable() table {
	columns := append(metricColumns(column("documentId", "Document", 26), column("status", "Status", 23)),
		numeric("latencyMs", "Latency (ms)"), column("tags", "Tags", 26), column("error", "Error", 50), numeric("cost", "Cost"))
	if e.hasTypes() {
		columns = append(columns, column("documentType", "Document type", 22), column("predictedType", "Predicted type", 22))
	}
	return table{spreadsheet.Table{Name: "Documents", Frozen: 1, Columns: columns}, (*export).documentRows}
}

func (e *export) documentRows(ctx context.Context, add spreadsheet.Rows) error {
	var cells []spreadsheet.Cell
	return e.store.EachDocumentResult(ctx, e.run, e.node.Dataset, func(d *query.DocumentResult, tags []string) error {
		cells = appendMetrics(append(cells[:0], spreadsheet.Text(d.ID), spreadsheet.Text(string(d.Status))), d.Counts)
		cells = append(cells, spreadsheet.Decimal(d.LatencyMs), spreadsheet.Text(strings.Join(tags, ", ")), spreadsheet.Text(d.Error), spreadsheet.Decimal(d.Cost))
		if e.hasTypes() {
			cells = append(cells, spreadsheet.Text(d.DocumentType), spreadsheet.Text(d.PredictedType))
		}
		return add(cells...)
	})
}
