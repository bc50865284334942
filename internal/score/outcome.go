// Package score aligns a document's predicted rows with its annotated ones and gives each value an outcome.
package score

import (
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Kind is what became of a value. The numbers are stored and never change.
type Kind uint8

// The kinds of outcome.
const (
	Correct Kind = iota
	CorrectMissing
	Incorrect
	Missed
	Extra
)

// KindNames has the name of each Kind in the API and in exports.
var KindNames = [...]string{"CORRECT", "CORRECT_MISSING", "INCORRECT", "MISSED", "EXTRA"}

func (k Kind) String() string { return KindNames[k] }

// NoConfidence stands for a prediction that came without one.
const NoConfidence = -1

// Outcome is one scored value. Its bytes are valid until the Scorer's next call.
type Outcome struct {
	Field taxonomy.ID
	Kind  Kind
	// AnnotatedAsMissing is set on every CorrectMissing, and on the first Extra of an annotated cell with no value.
	AnnotatedAsMissing bool
	// Match is set on Correct outcomes.
	Match value.Match
	// Reason is set on Incorrect and Extra outcomes. OtherField goes with value.ReasonOtherField.
	Reason     value.Reason
	OtherField taxonomy.ID
	// Pair indexes Result.Pairs.
	Pair uint32
	// Annotated and Predicted are the values as the inputs wrote them, empty where there is none.
	// An anyOf is its compact JSON, whichever of its values was predicted, and also where it is CorrectMissing.
	Annotated, Predicted []byte
	Confidence           float32
}

// Pair is a row of a table on both sides, or on one. Pairs[0] is the document itself, and holds all fields outside
// tables. A group that does not repeat shares its parent's pair, unless its prediction is a list of several rows.
// Pairs are in reading order: depth first, annotated rows in input order, then the extra ones.
type Pair struct {
	// AnnotatedRow and PredictedRow are positions in the inputs' lists, from 1. They are 0 where the side has no row.
	AnnotatedRow, PredictedRow uint32
	// AnnotatedParents and PredictedParents are the positions of the enclosing rows, outermost first, joined by dots.
	AnnotatedParents, PredictedParents []byte
}

// Rows counts the rows of one repeating group in a document. Exact rows are among the Paired.
// Two rows that were paired only for lack of a better partner count as one Missed and one Extra.
type Rows struct {
	Group                        taxonomy.ID
	Paired, Exact, Missed, Extra uint32
}

// Code names a kind of warning.
type Code string

// The warnings that are stored with a run.
const (
	UnknownField      Code = "UNKNOWN_FIELD"
	UnannotatedField  Code = "UNANNOTATED_FIELD"
	UnknownDocument   Code = "UNKNOWN_DOCUMENT"
	MissingPrediction Code = "MISSING_PREDICTION"
	FailedExtraction  Code = "FAILED_EXTRACTION"
	ShapeMismatch     Code = "SHAPE_MISMATCH"
	AmbiguousDate     Code = "AMBIGUOUS_DATE"
	AmbiguousNumber   Code = "AMBIGUOUS_NUMBER"
	SpreadsheetDate   Code = "SPREADSHEET_DATE"
	DraftedByModel    Code = "DRAFTED_BY_MODEL"
	MixedTypes        Code = "MIXED_DOCUMENT_TYPES"
)

// Note is something in one document that users should know of.
type Note struct {
	Code Code
	// Path is the field's, or that of the key outside the taxonomy.
	Path string
	// InAnnotation tells an unknown or misshapen key of the annotation from one of the prediction.
	InAnnotation bool
	// Detail shows the values, where they help.
	Detail string
	// Count is how many values the note stands for.
	Count int
}

// Result is a scored document. It is valid until the Scorer's next call.
type Result struct {
	// Outcomes of one field come in the order of their Pair.
	Outcomes []Outcome
	Pairs    []Pair
	Rows     []Rows
	Notes    []Note
}
