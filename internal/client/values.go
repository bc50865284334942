package client

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

// Optional is null in place of a zero value, for an argument that is left out.
func Optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Value is the reverse of Optional.
func Value[T any](nullable *T) (value T) {
	if nullable != nil {
		return *nullable
	}
	return value
}

// Enum spells a word as the API does: still-wrong is STILL_WRONG.
func Enum[E ~string](word string) E { return E(strings.ToUpper(strings.ReplaceAll(word, "-", "_"))) }

// Enums is Enum for a list, which is null if no word is given.
func Enums[E ~string](words ...string) (values []E) {
	for _, word := range words {
		if word != "" {
			values = append(values, Enum[E](word))
		}
	}
	return values
}

// SortKey splits a key such as "-f1", which puts the largest first.
func SortKey(text string) (string, Direction) {
	key, descending := strings.CutPrefix(text, "-")
	if descending {
		return key, DirectionDesc
	}
	return key, DirectionAsc
}

// WrongOutcomes are those that count as errors.
var WrongOutcomes = []Outcome{OutcomeIncorrect, OutcomeMissed, OutcomeExtra}

// ForgivenMatches are all ways to match but the exact one.
var ForgivenMatches = slices.DeleteFunc(slices.Clone(AllMatch), func(m Match) bool { return m == MatchExact })

// Of returns the metric of a name, such as errorRate. It is nil for a null rate.
func (m Metrics) Of(name string) *float64 {
	return format.Figure(reflect.ValueOf(m).FieldByName(format.Capital(name)).Interface())
}

// Of returns the statistic of a name, such as p95. It is nil for a null measure.
func (m *Measure) Of(name string) *float64 {
	if m == nil {
		return nil
	}
	return format.Figure(reflect.ValueOf(*m).FieldByName(format.Capital(name)).Interface())
}

// FewValues tells whether the field has too few annotated values for its figures to be trusted.
func (f FieldRow) FewValues() bool {
	return slices.Contains(f.Warnings, FieldWarningFewAnnotatedValues)
}

// OptionNames lists the matching options.
func OptionNames() (names []string) {
	for field := range reflect.TypeFor[MatchOptions]().Fields() {
		names = append(names, field.Tag.Get("json"))
	}
	return names
}

var startsAnyOf = regexp.MustCompile(`^\s*\{\s*"anyOf"`)

// Typed returns the annotation that typed text stands for: the text itself, or the accepted answers that it lists.
func Typed(text string) (any, error) {
	if !startsAnyOf.MatchString(text) {
		return text, nil
	}
	var members map[string][]json.RawMessage
	if err := json.Unmarshal([]byte(text), &members); err != nil || len(members) != 1 || members["anyOf"] == nil {
		return nil, fault.New(fault.BadInput, `accepted answers are written as {"anyOf": ["one", "another", null]}, which %.200q is not`, text)
	}
	return json.RawMessage(text), nil
}

// Cell returns what a cell with these values holds: null, its one value, or a list.
func Cell(values []any) *json.RawMessage {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return new(json.RawMessage(format.JSON(values[0])))
	}
	return new(json.RawMessage(format.JSON(values)))
}

// Sameness has the API's value for each word of a verdict.
var Sameness = map[string]*bool{"same": new(true), "different": new(false)}
