// Package record is the one form that every input takes: a document's annotations or predictions.
package record

import (
	"io"
)

// Annotation says how much of a document is annotated. Only Full documents are scored.
type Annotation string

// The states of annotation.
const (
	Full    Annotation = "FULL"
	Partial Annotation = "PARTIAL"
	None    Annotation = "NONE"
	// Draft is made of predictions, and no person has confirmed it.
	Draft Annotation = "DRAFT"
)

// RowsGroup names the repeating group of a document whose values are a bare list.
const RowsGroup = "rows"

// TypeKey is the key of a record that holds its document type.
const TypeKey = "documentType"

// Given says how an uploaded annotation gives its values. A stored record always has ValuesStated.
type Given uint8

// The ways to give values.
const (
	// ValuesStated are in a place that is meant for them, such as the key "values". They may be null.
	ValuesStated Given = iota
	// ValuesBare are the record's own keys.
	ValuesBare
	// ValuesLeftOut are not in the record, so those of the stored document stay.
	ValuesLeftOut
)

// Record is one document of a dataset or of a run.
type Record struct {
	ID string
	// Values is an object, or nil. Readers put a bare list under the key RowsGroup.
	Values Tree
	Given  Given
	// Extra is an object of the record's keys that have no meaning here, so that nothing is lost.
	Extra Tree

	// DocumentType is the type that the record states, or empty.
	DocumentType string

	Tags       []string   // nil when the input does not mention tags, empty when it clears them
	Annotation Annotation // empty when the input has neither values nor a state
	Text       string
	URI        string

	// Confidence has numbers from 0 to 1 in the shape of Values, or is nil.
	Confidence   Tree
	LatencyMs    *float64
	Error        string
	InputTokens  uint32
	OutputTokens uint32

	// Source and Origin describe the input and are not packed.
	Source *Source
	Origin Origin
}

// Source is the file that a document was extracted from.
type Source struct {
	Name      string
	MediaType string
	SHA256    string // of a stored file
	Open      func() (io.ReadCloser, error)
}

// Origin is where a record stands in its input.
type Origin struct {
	File string
	Line int // from 1; 0 where the whole file is the record
}
