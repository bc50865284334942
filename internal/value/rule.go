// Package value parses and compares values by their field's type, and says why two differ.
package value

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
	DateOrder         *string       `json:"dateOrder,omitempty"`        // "DMY" or "MDY"
	Remove            []string      `json:"remove,omitzero"`
	ValueAliases      []Alternative `json:"valueAliases,omitzero"`
}

// Alternative is one of the values that a Choice field can take.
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
