package export

import (
	"context"
	"io"
	"slices"

	"github.com/fieldscore/fieldscore/internal/export/spreadsheet"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

var outcomeTones = [...]spreadsheet.Tone{score.Correct: spreadsheet.Good, score.Incorrect: spreadsheet.Poor, score.Missed: spreadsheet.Poor, score.Extra: spreadsheet.Poor}

var resultTable = table{
	spreadsheet.Table{Name: "Predictions", Frozen: 2, Columns: []spreadsheet.Column{
		column("documentId", "Document", 22), column("field", "Field", 28), column("outcome", "Outcome", 20),
		column("annotated", "Annotated", 34), column("predicted", "Predicted", 34), numeric("confidence", "Confidence"),
		column("reason", "Reason", 23), column("otherField", "Other field", 22),
		numeric("annotatedRow", "Annotated row"), numeric("predictedRow", "Predicted row"),
		column("annotatedParents", "Annotated parent rows", 14), column("predictedParents", "Predicted parent rows", 14),
		numeric("alignedRow", "Aligned row"), column("match", "Match", 16),
	}},
	func(e *export, ctx context.Context, add spreadsheet.Rows) error {
		return e.store.ExportOutcomes(ctx, e.run, func() query.StretchWriter { return &sheetWriter{results: newResultReader(e.run), add: add} })
	},
}

// resultCells is a row of resultTable.
type resultCells [14]spreadsheet.Cell

func (c *resultCells) set(r *result) {
	c[0] = spreadsheet.Text(r.DocumentID)
	c[1] = spreadsheet.Text(r.field)
	c[2] = spreadsheet.Text(r.Kind.String()).In(outcomeTones[r.Kind])
	c[3] = spreadsheet.Text(r.Annotated)
	c[4] = spreadsheet.Text(r.Predicted)
	c[5] = spreadsheet.Decimal(r.confidence)
	c[6] = spreadsheet.Text(r.reason)
	c[7] = spreadsheet.Text(r.otherField)
	c[8] = rowCell(r.annotatedAt.row)
	c[9] = rowCell(r.predictedAt.row)
	c[10] = spreadsheet.Text(r.annotatedAt.parents)
	c[11] = spreadsheet.Text(r.predictedAt.parents)
	c[12] = spreadsheet.Count(r.Pair)
	c[13] = spreadsheet.Text(r.match)
}

func rowCell(row int32) spreadsheet.Cell {
	if row == noRow {
		return spreadsheet.Cell{}
	}
	return spreadsheet.Count(row)
}

// sheetWriter adds rows in their turn, since a workbook numbers them.
type sheetWriter struct {
	results *resultReader
	add     spreadsheet.Rows
	stretch *query.Stretch
}

func (w *sheetWriter) Prepare(s *query.Stretch) error {
	w.stretch = s
	return nil
}

func (w *sheetWriter) Write() (err error) {
	var cells resultCells
	for i := 0; i < w.stretch.Len() && err == nil; i++ {
		cells.set(w.results.read(w.stretch, i))
		err = w.add(cells[:]...)
	}
	return err
}

func (e *export) resultsAsCSV(ctx context.Context, w io.Writer) error {
	if _, err := w.Write(spreadsheet.CSVHeader(resultTable.Columns)); err != nil {
		return err
	}
	return e.writeLines(ctx, w, e.run)
}

// writeLines writes the results of a run as CSV, each after some cells that are the same for all.
func (e *export) writeLines(ctx context.Context, w io.Writer, run query.View, before ...spreadsheet.Cell) error {
	return e.store.ExportOutcomes(ctx, run, func() query.StretchWriter {
		return &lineWriter{results: newResultReader(run), out: w, line: slices.Concat(before, new(resultCells)[:])}
	})
}

type lineWriter struct {
	results *resultReader
	out     io.Writer
	line    []spreadsheet.Cell
	lines   []byte
}

func (w *lineWriter) Prepare(s *query.Stretch) error {
	cells := (*resultCells)(w.line[len(w.line)-len(resultCells{}):])
	lines := slices.Grow(w.lines[:0], s.Bytes())
	for i := range s.Len() {
		cells.set(w.results.read(s, i))
		lines = spreadsheet.AppendCSV(lines, w.line)
	}
	w.lines = lines
	return nil
}

func (w *lineWriter) Write() error {
	_, err := w.out.Write(w.lines)
	return err
}
