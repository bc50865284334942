// Package value parses and compares values by their field's type, and says why two differ.
package value

import (
	"cmp"
	"strings"
)

// Type is how a field's values are read.
type Type string

// The field types.
const (
	Text    Type = "TEXT"
	Number  Type = "NUMBER"
	Money   Type = "MONEY"
	Date    Type = "DATE"
	Boolean Type = "BOOLEAN"
	Choice  Type = "CHOICE"
)

// Options loosen or direct a comparison. A nil option is not set, and takes the taxonomy's default.
type Options struct {
	IgnoreCase        *bool         `json:"ignoreCase,omitempty"`
	IgnoreWhitespace  *bool         `json:"ignoreWhitespace,omitempty"`
	IgnorePunctuation *bool         `json:"ignorePunctuation,omitempty"`
	EmptyValues       []string      `json:"emptyValues,omitzero"`
	Similarity        *float64      `json:"similarity,omitempty"`
	Tolerance         *float64      `json:"tolerance,omitempty"`
	RelativeTolerance *float64      `json:"relativeTolerance,omitempty"`
	RequireCurrency   *bool         `json:"requireCurrency,omitempty"`
	DecimalSeparator  *string       `json:"decimalSeparator,omitempty"` // ".", "," or "none"
	DateOrder         *string       `json:"dateOrder,omitempty"`        // "DMY", "MDY" or "YMD"
	Remove            []string      `json:"remove,omitzero"`
	ValueAliases      []Alternative `json:"valueAliases,omitzero"`
	// CompareAs is "number" or "date". It reads a text field's values so, while a model is still asked for text.
	CompareAs *string `json:"compareAs,omitempty"`
	// StrictDigits compares as text the numbers that are spelt as identifiers are: 0012, 12E4, 12G.
	StrictDigits *bool `json:"strictDigits,omitempty"`
	// Judge names the extractor that decides on a text field's other incorrect values, and SameIf is its rule.
	Judge  *string `json:"judge,omitempty"`
	SameIf *string `json:"sameIf,omitempty"`
}

// Alternative is a value with its other spellings: a choice, or an entry of ValueAliases.
type Alternative struct {
	Value   string   `json:"value"`
	Aliases []string `json:"aliases,omitempty"`
}

// Rule is all that decides whether two values of a field match.
type Rule struct {
	Type    Type
	Options Options
	Choices []Alternative
}

// ComparedAs returns the type by which the values are read.
func (r Rule) ComparedAs() Type {
	if r.Type == Text && r.Options.CompareAs != nil {
		return Type(strings.ToUpper(*r.Options.CompareAs))
	}
	return r.Type
}

// Judge returns the name of the field's, or "", and the sentence by which it decides.
func (r Rule) Judge() (name, sameIf string) {
	if r.ComparedAs() != Text {
		return "", ""
	}
	return orZero(r.Options.Judge), cmp.Or(strings.TrimSpace(orZero(r.Options.SameIf)), "They mean the same.")
}

// Reason says why a predicted value is wrong. The numbers are stored and never change.
type Reason uint8

// The reasons, in the order in which they are tried.
const (
	ReasonNone Reason = iota
	ReasonSign
	ReasonSeparator
	ReasonScale
	ReasonUnit
	ReasonDayMonthSwapped
	ReasonYearMissing
	ReasonCase
	ReasonWhitespace
	ReasonPunctuation
	ReasonPartial
	ReasonTypo
	ReasonOtherField
	ReasonOther
)

// ReasonNames has the name of each Reason in the API and in exports.
var ReasonNames = [...]string{
	"NONE", "SIGN", "SEPARATOR", "SCALE", "UNIT", "DAY_MONTH_SWAPPED", "YEAR_MISSING",
	"CASE", "WHITESPACE", "PUNCTUATION", "PARTIAL", "TYPO", "OTHER_FIELD", "OTHER",
}

func (r Reason) String() string { return ReasonNames[r] }
