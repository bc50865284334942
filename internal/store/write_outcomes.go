package store

import (
	"encoding/binary"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/value"
)

// The columns of the table outcomes that vary within a field.
const (
	docColumn = iota
	pairColumn
	annotatedRowColumn
	predictedRowColumn
	outcomeColumn
	asMissingColumn
	reasonColumn
	matchColumn
	otherFieldColumn
	annotatedColumn
	predictedColumn
	confidenceColumn
	annotatedParentsColumn
	predictedParentsColumn
	varyingColumns
)

var outcomeLayout = [varyingColumns]struct {
	name string
	kind proto.ColumnType
}{
	{"doc", proto.ColumnTypeUInt32}, {"pair", proto.ColumnTypeUInt32},
	{"annotated_row", proto.ColumnTypeUInt32}, {"predicted_row", proto.ColumnTypeUInt32},
	{"outcome", "Enum8('CORRECT' = 0, 'CORRECT_MISSING' = 1, 'INCORRECT' = 2, 'MISSED' = 3, 'EXTRA' = 4)"},
	{"annotated_as_missing", proto.ColumnTypeBool}, {"reason", proto.ColumnTypeUInt8}, {"match", proto.ColumnTypeUInt8},
	{"other_field", proto.ColumnTypeUInt16},
	{"annotated", proto.ColumnTypeString}, {"predicted", proto.ColumnTypeString}, {"confidence", proto.ColumnTypeFloat32},
	{"annotated_parents", proto.ColumnTypeString}, {"predicted_parents", proto.ColumnTypeString},
}

// outcomeBlock keeps each field's outcomes apart. One field after the other, they are in the order of the table's
// key, which spares ClickHouse the sorting.
type outcomeBlock struct {
	fields      []*fieldOutcomes // by id
	rows, bytes int
	// Most runs have neither, and then those columns are not sent.
	hasConfidence, hasParents bool
}

type fieldOutcomes struct {
	rows    int
	columns [varyingColumns]wire
}

func (b *outcomeBlock) add(doc uint32, result *score.Result) {
	const fixedBytes = 30
	for i := range result.Outcomes {
		o := &result.Outcomes[i]
		for int(o.Field) >= len(b.fields) {
			b.fields = append(b.fields, &fieldOutcomes{})
		}
		field, pair := b.fields[o.Field], &result.Pairs[o.Pair]
		predicted := o.Predicted
		if o.Match == value.MatchExact {
			predicted = nil
		}
		c := &field.columns
		c[docColumn].uint32(doc)
		c[pairColumn].uint32(o.Pair)
		c[annotatedRowColumn].uint32(pair.AnnotatedRow)
		c[predictedRowColumn].uint32(pair.PredictedRow)
		c[outcomeColumn].uint8(uint8(o.Kind))
		c[asMissingColumn].bool(o.AnnotatedAsMissing)
		c[reasonColumn].uint8(uint8(o.Reason))
		c[matchColumn].uint8(uint8(o.Match))
		c[otherFieldColumn].uint16(o.OtherField)
		c[annotatedColumn].text(o.Annotated)
		c[predictedColumn].text(predicted)
		c[confidenceColumn].float32(o.Confidence)
		c[annotatedParentsColumn].text(pair.AnnotatedParents)
		c[predictedParentsColumn].text(pair.PredictedParents)
		b.hasConfidence = b.hasConfidence || o.Confidence != score.NoConfidence
		b.hasParents = b.hasParents || len(pair.AnnotatedParents)+len(pair.PredictedParents) > 0
		b.bytes += fixedBytes + len(o.Annotated) + len(predicted)
		field.rows++
	}
	b.rows += len(result.Outcomes)
}

func (b *outcomeBlock) columns() proto.Input {
	input := proto.Input{{Name: "field", Data: encoded{proto.ColumnTypeUInt16, b.rows, func(out *proto.Buffer) {
		for id, field := range b.fields {
			repeat(out, binary.LittleEndian.AppendUint16(nil, uint16(id)), field.rows)
		}
	}}}}
	for i, column := range outcomeLayout {
		if (i == confidenceColumn && !b.hasConfidence) || (i >= annotatedParentsColumn && !b.hasParents) {
			continue
		}
		input = append(input, proto.InputColumn{Name: column.name, Data: encoded{column.kind, b.rows, func(out *proto.Buffer) {
			size := 0
			for _, field := range b.fields {
				size += len(field.columns[i])
			}
			out.Buf = slices.Grow(out.Buf, size)
			for _, field := range b.fields {
				out.PutRaw(field.columns[i])
			}
		}}})
	}
	return input
}

func (b *outcomeBlock) reset() {
	for _, field := range b.fields {
		field.rows = 0
		for i := range field.columns {
			field.columns[i] = field.columns[i][:0]
		}
	}
	*b = outcomeBlock{fields: b.fields}
}
