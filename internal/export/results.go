package export

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

// result is one scored value as the API shows it. In Parquet, optional text is null where it is empty.
type result struct {
	DocumentID       string   `parquet:"documentId,dict"`
	Field            string   `parquet:"field,dict"`
	Outcome          string   `parquet:"outcome,dict"`
	Annotated        string   `parquet:"annotated,optional,plain"`
	Predicted        string   `parquet:"predicted,optional,plain"`
	Confidence       *float64 `parquet:"confidence"`
	Reason           string   `parquet:"reason,optional,dict"`
	OtherField       string   `parquet:"otherField,optional,dict"`
	AnnotatedRow     *int32   `parquet:"annotatedRow"`
	PredictedRow     *int32   `parquet:"predictedRow"`
	AnnotatedParents string   `parquet:"annotatedParents,optional,dict"`
	PredictedParents string   `parquet:"predictedParents,optional,dict"`
	AlignedRow       int32    `parquet:"alignedRow"`
	Match            string   `parquet:"match,optional,dict"`

	// What the pointers above point to, which spares an allocation for each.
	confidence                 float64
	annotatedRow, predictedRow int32
}

// copyTo makes a copy that shares no pointer with r.
func (r *result) copyTo(to *result) {
	*to = *r
	if r.Confidence != nil {
		to.Confidence = &to.confidence
	}
	if r.AnnotatedRow != nil {
		to.AnnotatedRow = &to.annotatedRow
	}
	if r.PredictedRow != nil {
		to.PredictedRow = &to.predictedRow
	}
}

// eachResult calls visit for every scored value. The result is reused.
func (e *export) eachResult(ctx context.Context, visit func(*result, score.Kind) error) error {
	ix := e.run.Index.Whole()
	type place struct {
		path   string
		tables int
	}
	field := make([]place, int(slices.Max(append(model.FieldIDs(ix.Fields), 0)))+1) // by id
	for _, f := range ix.Fields {
		field[f.ID] = place{f.Path, len(f.Group.Tables())}
	}
	var r result
	buffer := make([]int, 0, 8)
	return e.store.EachOutcome(ctx, e.run, func(o *query.Outcome) error {
		r = result{
			DocumentID: o.DocumentID, Field: field[o.Field].path, Outcome: o.Kind.String(),
			Annotated: o.Annotated, Predicted: o.Predicted, AlignedRow: int32(o.Pair),
		}
		if o.Confidence != score.NoConfidence {
			r.confidence = query.WrittenConfidence(o.Confidence)
			r.Confidence = &r.confidence
		}
		if tables := field[o.Field].tables; tables > 0 {
			r.AnnotatedParents, r.AnnotatedRow = split(query.Positions(buffer, tables, o.AnnotatedParents, o.AnnotatedRow), tables, &r.annotatedRow)
			r.PredictedParents, r.PredictedRow = split(query.Positions(buffer, tables, o.PredictedParents, o.PredictedRow), tables, &r.predictedRow)
		}
		if o.Match != value.MatchNone {
			r.Match = value.MatchNames[o.Match]
		}
		if o.Reason != value.ReasonNone {
			r.Reason = o.Reason.String()
		}
		if o.Reason == value.ReasonOtherField {
			r.OtherField = field[o.OtherField].path
		}
		return visit(&r, o.Kind)
	})
}

// split returns the enclosing rows as "[0][9]", which no spreadsheet takes for a number or a date, and the innermost
// row, kept in space, if the side has one.
func split(positions []int, tables int, space *int32) (parents string, row *int32) {
	if len(positions) == tables {
		*space = int32(positions[tables-1])
		row = space
		positions = positions[:tables-1]
	}
	for _, position := range positions {
		parents += "[" + strconv.Itoa(position) + "]"
	}
	return parents, row
}

func (e *export) parquet(ctx context.Context, w io.Writer) error {
	// A row group is held in memory until it is complete, so its text is bounded as well as its rows.
	const (
		rowsPerGroup  = 1 << 18
		bytesPerGroup = 32 << 20
		rowsPerWrite  = 1024
	)
	out := parquet.NewGenericWriter[result](w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup),
		parquet.SkipPageBounds("annotated"), parquet.SkipPageBounds("predicted"))
	batch := make([]result, rowsPerWrite)
	var filled, bytes int
	writeBatch := func() error {
		_, err := out.Write(batch[:filled])
		filled = 0
		if err != nil || bytes < bytesPerGroup {
			return err
		}
		bytes = 0
		return out.Flush()
	}
	if err := e.eachResult(ctx, func(r *result, _ score.Kind) error {
		r.copyTo(&batch[filled])
		filled++
		bytes += len(r.Annotated) + len(r.Predicted)
		if filled < len(batch) && bytes < bytesPerGroup {
			return nil
		}
		return writeBatch()
	}); err != nil {
		return err
	}
	if err := writeBatch(); err != nil {
		return err
	}
	return out.Close()
}
