package store

import (
	"encoding/binary"
	"math"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/value"
)

// The words of an outcome.
const (
	pairWord = iota // an index into the block's pairs
	codesWord
	otherFieldWord
	confidenceWord
	outcomeWords
)

// Where each code lies in codesWord.
const (
	kindShift = 8 * iota
	asMissingShift
	reasonShift
	matchShift
)

const outcomeType = "Enum8('CORRECT' = 0, 'CORRECT_MISSING' = 1, 'INCORRECT' = 2, 'MISSED' = 3, 'EXTRA' = 4)"

// outcomeBlock holds rows of the table outcomes.
type outcomeBlock struct {
	fieldBlock
	// What the values of one pair of rows share.
	docs, pairs, annotatedRows, predictedRows []uint32
	annotatedParents, predictedParents        proto.ColStr

	bytes         int
	hasConfidence bool
}

func (b *outcomeBlock) add(doc uint32, result *score.Result) {
	const fixedBytes = 30
	firstPair := uint32(len(b.pairs))
	for i := range result.Pairs {
		pair := &result.Pairs[i]
		b.docs = append(b.docs, doc)
		b.pairs = append(b.pairs, uint32(i))
		b.annotatedRows = append(b.annotatedRows, pair.AnnotatedRow)
		b.predictedRows = append(b.predictedRows, pair.PredictedRow)
		if len(pair.AnnotatedParents)+len(pair.PredictedParents) > 0 {
			b.setParents(pair)
		}
	}
	b.rows += len(result.Outcomes)
	for i := range result.Outcomes {
		o := &result.Outcomes[i]
		field := &b.fields[o.Field]
		row := field.add(outcomeWords)
		row[confidenceWord] = math.Float32bits(o.Confidence)
		row[pairWord] = firstPair + o.Pair
		row[codesWord] = uint32(o.Kind)<<kindShift | bit(o.AnnotatedAsMissing)<<asMissingShift | uint32(o.Reason)<<reasonShift | uint32(o.Match)<<matchShift
		row[otherFieldWord] = uint32(o.OtherField)
		field.texts[0].text(o.Annotated)
		if o.Match == value.MatchExact || len(o.Predicted) == 0 {
			field.texts[1].empty()
		} else {
			field.texts[1].text(o.Predicted)
			b.bytes += len(o.Predicted)
		}
		b.hasConfidence = b.hasConfidence || o.Confidence != score.NoConfidence
		b.bytes += fixedBytes + len(o.Annotated)
	}
}

// setParents is for the last pair. Most runs have none, and so no work with them.
func (b *outcomeBlock) setParents(pair *score.Pair) {
	for b.annotatedParents.Rows() < len(b.pairs)-1 {
		b.annotatedParents.Append("")
		b.predictedParents.Append("")
	}
	b.annotatedParents.AppendBytes(pair.AnnotatedParents)
	b.predictedParents.AppendBytes(pair.PredictedParents)
}

func (b *outcomeBlock) parentsColumn(name string, parents *proto.ColStr) proto.InputColumn {
	return b.column(name, proto.ColumnTypeString, func(out *proto.Buffer) {
		for _, f := range b.fields {
			for at := pairWord; at < len(f.words); at += outcomeWords {
				var text []byte
				if pair := int(f.words[at]); pair < parents.Rows() {
					text = parents.RowBytes(pair)
				}
				(*wire)(&out.Buf).text(text)
			}
		}
	})
}

// columns leaves out those that have only their default.
func (b *outcomeBlock) columns() proto.Input {
	input := proto.Input{
		b.fieldColumn(),
		b.lookUpColumn("doc", pairWord, b.docs),
		b.lookUpColumn("pair", pairWord, b.pairs),
		b.lookUpColumn("annotated_row", pairWord, b.annotatedRows),
		b.lookUpColumn("predicted_row", pairWord, b.predictedRows),
		b.bitsColumn("outcome", outcomeType, codesWord, kindShift, math.MaxUint8),
		b.bitsColumn("annotated_as_missing", proto.ColumnTypeBool, codesWord, asMissingShift, 1),
		b.bitsColumn("reason", proto.ColumnTypeUInt8, codesWord, reasonShift, math.MaxUint8),
		b.bitsColumn("match", proto.ColumnTypeUInt8, codesWord, matchShift, math.MaxUint8),
		b.fixedColumn("other_field", proto.ColumnTypeUInt16, 2, otherFieldWord, func(dst []byte, words []uint32, width int) {
			for at := 0; len(dst) >= 2; at, dst = at+width, dst[2:] {
				binary.LittleEndian.PutUint16(dst, uint16(words[at]))
			}
		}),
		b.textColumn("annotated", 0),
		b.textColumn("predicted", 1),
	}
	if b.hasConfidence {
		input = append(input, b.wordColumn("confidence", proto.ColumnTypeFloat32, confidenceWord))
	}
	if b.annotatedParents.Rows() > 0 {
		input = append(input, b.parentsColumn("annotated_parents", &b.annotatedParents), b.parentsColumn("predicted_parents", &b.predictedParents))
	}
	return input
}

func (b *outcomeBlock) reset() {
	b.fieldBlock.reset()
	b.docs = b.docs[:0]
	b.pairs = b.pairs[:0]
	b.annotatedRows = b.annotatedRows[:0]
	b.predictedRows = b.predictedRows[:0]
	b.annotatedParents.Reset()
	b.predictedParents.Reset()
	b.bytes = 0
	b.hasConfidence = false
}
