// Package object has the Go types that the schema's types are bound to. Their methods are the resolvers.
package object

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The enums that are plain text in Go.
type (
	Direction        string
	FieldWarning     string
	Metric           string
	MismatchReason   string
	NodeExportFormat string
	Outcome          string
	QuickFilterKind  string
	RunExportFormat  string
	RunSortKey       string
)

// MarshalInt writes an Int.
func MarshalInt(n int) graphql.Marshaler { return graphql.MarshalInt(n) }

// UnmarshalInt reads an Int, which has 32 bits whatever Go's has.
func UnmarshalInt(v any) (int, error) {
	n, err := graphql.UnmarshalInt32(v)
	if err != nil {
		return 0, fault.Wrap(err, fault.BadInput, "expected a whole number of at most 32 bits")
	}
	return int(n), nil
}

// MarshalJSON writes JSON as it is, so that numbers keep their spelling.
func MarshalJSON(text json.RawMessage) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(text) })
}

// UnmarshalJSON reads any value as one line of JSON.
func UnmarshalJSON(v any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, fault.Wrap(err, fault.BadInput, "the value is not valid JSON")
	}
	return bytes.TrimSpace(text.Bytes()), nil
}

// convert changes the type of a list of names, keeping nil apart from empty.
func convert[To, From ~string](from []From) []To {
	if from == nil {
		return nil
	}
	return each(from, func(name From) To { return To(name) })
}

func each[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}

// Or returns what an optional argument points to, or the zero value.
func Or[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}

func nonEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
