package export

import (
	"math"
	"slices"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

// result is one scored value as the API shows it. What does not apply is empty, or nil.
type result struct {
	query.Outcome
	field, otherField, reason, match string
	confidence                       *float64
	annotatedAt, predictedAt         position
}

// position is where one side of a value stands in its tables.
type position struct {
	// parents has the enclosing rows as "[0][9]", which no spreadsheet takes for a number or a date.
	parents string
	// row is the innermost, or noRow.
	row int32
}

const noRow = -1

// resultReader makes results of a run's outcomes, for one goroutine.
type resultReader struct {
	result
	fields []fieldPlace // by id
	// confidences remembers some that were written out, since that is slow and a run has few.
	confidences [1 << 12]confidence
	positions   []int
	text        []byte
}

type fieldPlace struct {
	path   string
	tables int
}

type confidence struct {
	stored  float32
	written float64
}

func newResultReader(run query.View) *resultReader {
	fields := run.Index.Whole().Fields
	r := &resultReader{fields: make([]fieldPlace, int(slices.Max(append(model.FieldIDs(fields), 0)))+1)}
	for _, f := range fields {
		r.fields[f.ID] = fieldPlace{f.Path, len(f.Group.Tables())}
	}
	return r
}

// read returns the result at a position, which is valid until the next is read.
func (r *resultReader) read(s *query.Stretch, i int) *result {
	s.Get(i, &r.Outcome)
	field := &r.fields[r.Field]
	r.field = field.path
	r.annotatedAt = r.position(field.tables, r.AnnotatedParents, r.AnnotatedRow)
	r.predictedAt = r.position(field.tables, r.PredictedParents, r.PredictedRow)
	r.confidence = nil
	if r.Confidence != score.NoConfidence {
		known := &r.confidences[value.Mix(uint64(math.Float32bits(r.Confidence)))%uint64(len(r.confidences))]
		if known.stored != r.Confidence {
			*known = confidence{r.Confidence, query.WrittenConfidence(r.Confidence)}
		}
		r.confidence = &known.written
	}
	r.match = ""
	if r.Match != value.MatchNone {
		r.match = value.MatchNames[r.Match]
	}
	r.reason = ""
	if r.Reason != value.ReasonNone {
		r.reason = r.Reason.String()
	}
	r.otherField = ""
	if r.Reason == value.ReasonOtherField {
		r.otherField = r.fields[r.OtherField].path
	}
	return &r.result
}

func (r *resultReader) position(tables int, parents string, row uint32) position {
	switch {
	case tables == 0:
		return position{row: noRow}
	case tables == 1 && parents == "":
		return position{row: int32(row) - 1}
	}
	return r.nestedPosition(tables, parents, row)
}

func (r *resultReader) nestedPosition(tables int, parents string, row uint32) position {
	at := position{row: noRow}
	r.positions = query.Positions(r.positions, tables, parents, row)
	r.text = r.text[:0]
	for depth, place := range r.positions {
		if depth == tables-1 {
			at.row = int32(place)
		} else {
			r.text = append(strconv.AppendInt(append(r.text, '['), int64(place), 10), ']')
		}
	}
	at.parents = string(r.text)
	return at
}
