package export

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/export/sheet"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store"
)

// table is the same in a CSV file and in a sheet of the workbook.
type table struct {
	sheet.Table
	rows func(*export, context.Context, sheet.Rows) error
}

func asCSV(t table) func(*export, context.Context, io.Writer) error {
	return func(e *export, ctx context.Context, w io.Writer) error {
		return sheet.WriteCSV(w, t.Columns, func(add sheet.Rows) error { return t.rows(e, ctx, add) })
	}
}

func column(name, label string, width int) sheet.Column {
	return sheet.Column{Name: name, Label: label, Width: width}
}

func numeric(name, label string) sheet.Column {
	return sheet.Column{Name: name, Label: label, Width: 15, Numeric: true}
}

func metricColumns(before ...sheet.Column) []sheet.Column {
	columns := append(before, column("rating", "Rating", 10))
	for _, m := range metric.All {
		columns = append(columns, numeric(m.Name, m.Label))
	}
	return columns
}

// appendMetrics adds the cells of metricColumns.
func appendMetrics(cells []sheet.Cell, counts metric.Counts) []sheet.Cell {
	cells = append(cells, ratingCell(metric.Rate(counts.F1())))
	for _, m := range metric.All {
		cells = append(cells, metricCell(m, counts))
	}
	return cells
}

func metricCell(m *metric.Metric, counts metric.Counts) sheet.Cell {
	switch {
	case m == metric.F1:
		return ratedCell(m.Value(counts))
	case m.Rate():
		return sheet.Decimal(m.Value(counts))
	}
	return sheet.Count(m.Numerator.Of(counts))
}

var ratingTones = map[metric.Rating]sheet.Tone{
	metric.Excellent: sheet.Good, metric.Good: sheet.Good, metric.Average: sheet.Fair, metric.Fair: sheet.Fair, metric.Poor: sheet.Poor,
}

func ratingCell(rating *metric.Rating) sheet.Cell {
	if rating == nil {
		return sheet.Cell{}
	}
	return sheet.Text(string(*rating)).In(ratingTones[*rating])
}

// ratedCell is an F1 in the colour of its rating.
func ratedCell(f1 *float64) sheet.Cell {
	if f1 == nil {
		return sheet.Cell{}
	}
	return sheet.Decimal(f1).In(ratingTones[*metric.Rate(f1)])
}

var fieldTable = table{
	sheet.Table{Name: "Fields", Frozen: 1, Columns: metricColumns(column("path", "Field", 34), column("type", "Type", 10))},
	func(e *export, ctx context.Context, add sheet.Rows) error {
		fields, err := e.fields(ctx)
		for _, field := range fields {
			cells := []sheet.Cell{sheet.Text(field.Path), sheet.Text(string(field.Type))}
			if err := add(appendMetrics(cells, metric.Counts(field.Metrics))...); err != nil {
				return err
			}
		}
		return err
	},
}

var documentTable = table{
	sheet.Table{Name: "Documents", Frozen: 1, Columns: slices.Concat(
		metricColumns(column("documentId", "Document", 26), column("status", "Status", 23)),
		[]sheet.Column{numeric("latencyMs", "Latency (ms)"), column("tags", "Tags", 26), column("error", "Error", 50)},
	)},
	func(e *export, ctx context.Context, add sheet.Rows) error {
		var cells []sheet.Cell
		return e.store.EachDocumentResult(ctx, e.view(), func(d *store.DocumentResult) error {
			cells = appendMetrics(append(cells[:0], sheet.Text(d.ID), sheet.Text(string(d.Status))), d.Counts)
			cells = append(cells, sheet.Decimal(d.LatencyMs), sheet.Text(strings.Join(d.Tags, ", ")), sheet.Text(d.Error))
			return add(cells...)
		})
	},
}

var outcomeTones = [...]sheet.Tone{score.Correct: sheet.Good, score.Incorrect: sheet.Poor, score.Missed: sheet.Poor, score.Extra: sheet.Poor}

var resultTable = table{
	sheet.Table{Name: "Predictions", Frozen: 2, Columns: []sheet.Column{
		column("documentId", "Document", 22), column("field", "Field", 28), column("outcome", "Outcome", 20),
		column("annotated", "Annotated", 34), column("predicted", "Predicted", 34), numeric("confidence", "Confidence"),
		column("reason", "Reason", 23), column("otherField", "Other field", 22),
		numeric("annotatedRow", "Annotated row"), numeric("predictedRow", "Predicted row"),
		column("annotatedParents", "Annotated parent rows", 14), column("predictedParents", "Predicted parent rows", 14),
		numeric("alignedRow", "Aligned row"),
	}},
	func(e *export, ctx context.Context, add sheet.Rows) error {
		var cells []sheet.Cell
		return e.eachResult(ctx, func(r *result, kind score.Kind) error {
			cells = append(cells[:0],
				sheet.Text(r.DocumentID), sheet.Text(r.Field), sheet.Text(r.Outcome).In(outcomeTones[kind]),
				sheet.Text(r.Annotated), sheet.Text(r.Predicted), sheet.Decimal(r.Confidence),
				sheet.Text(r.Reason), sheet.Text(r.OtherField), rowCell(r.AnnotatedRow), rowCell(r.PredictedRow),
				sheet.Text(r.AnnotatedParents), sheet.Text(r.PredictedParents), sheet.Count(r.AlignedRow))
			return add(cells...)
		})
	},
}

func rowCell(row *int32) sheet.Cell {
	if row == nil {
		return sheet.Cell{}
	}
	return sheet.Count(*row)
}
