package value

import (
	"cmp"
	"math"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The values of the options DecimalSeparator, DateOrder and CompareAs.
const (
	DecimalPoint = "."
	DecimalComma = ","
	DecimalNone  = "none"
	DayFirst     = "DMY"
	MonthFirst   = "MDY"
	YearFirst    = "YMD"
	AsNumber     = "number"
	AsDate       = "date"
)

// Over returns the options with those that are not set taken from defaults.
func (o Options) Over(defaults Options) Options {
	if o.EmptyValues == nil {
		o.EmptyValues = defaults.EmptyValues
	}
	if o.Remove == nil {
		o.Remove = defaults.Remove
	}
	if o.ValueAliases == nil {
		o.ValueAliases = defaults.ValueAliases
	}
	o.IgnoreCase = cmp.Or(o.IgnoreCase, defaults.IgnoreCase)
	o.IgnoreWhitespace = cmp.Or(o.IgnoreWhitespace, defaults.IgnoreWhitespace)
	o.IgnorePunctuation = cmp.Or(o.IgnorePunctuation, defaults.IgnorePunctuation)
	o.Similarity = cmp.Or(o.Similarity, defaults.Similarity)
	o.Tolerance = cmp.Or(o.Tolerance, defaults.Tolerance)
	o.RelativeTolerance = cmp.Or(o.RelativeTolerance, defaults.RelativeTolerance)
	o.RequireCurrency = cmp.Or(o.RequireCurrency, defaults.RequireCurrency)
	o.DecimalSeparator = cmp.Or(o.DecimalSeparator, defaults.DecimalSeparator)
	o.DateOrder = cmp.Or(o.DateOrder, defaults.DateOrder)
	o.CompareAs = cmp.Or(o.CompareAs, defaults.CompareAs)
	o.StrictDigits = cmp.Or(o.StrictDigits, defaults.StrictDigits)
	o.Judge = cmp.Or(o.Judge, defaults.Judge)
	o.SameIf = cmp.Or(o.SameIf, defaults.SameIf)
	return o
}

// Validate reports the first option that is out of its range.
func (o Options) Validate() error {
	unusable := func(v *float64) bool { return v != nil && (math.IsNaN(*v) || math.IsInf(*v, 0) || *v < 0) }
	switch {
	case unusable(o.Similarity) || o.Similarity != nil && (*o.Similarity == 0 || *o.Similarity > 1):
		return fault.New(fault.BadInput, "similarity must be above 0 and at most 1, not %v", *o.Similarity)
	case unusable(o.Tolerance):
		return fault.New(fault.BadInput, "tolerance must be a number of 0 or more, not %v", *o.Tolerance)
	case unusable(o.RelativeTolerance):
		return fault.New(fault.BadInput, "relativeTolerance must be a percentage of 0 or more, not %v", *o.RelativeTolerance)
	}
	if s := o.DecimalSeparator; s != nil && *s != DecimalPoint && *s != DecimalComma && *s != DecimalNone {
		return fault.New(fault.BadInput, `decimalSeparator must be ".", "," or "none", not %q`, *s)
	}
	if s := o.DateOrder; s != nil && *s != DayFirst && *s != MonthFirst && *s != YearFirst {
		return fault.New(fault.BadInput, "dateOrder must be DMY, MDY or YMD, not %q", *s)
	}
	if s := o.CompareAs; s != nil && *s != AsNumber && *s != AsDate {
		return fault.New(fault.BadInput, "compareAs must be number or date, not %q", *s)
	}
	if len(o.Remove) > maxPatterns {
		return fault.New(fault.BadInput, "remove has %d patterns, and can have at most %d", len(o.Remove), maxPatterns)
	}
	for _, pattern := range o.Remove {
		if _, err := compileRemoval(pattern, false); err != nil {
			return err
		}
	}
	switch name, owners := sharedName(o.ValueAliases, 0); {
	case owners == nil:
		return nil
	case name == "":
		return fault.New(fault.BadInput, "a value or alias in valueAliases is empty")
	default:
		return fault.New(fault.BadInput, "in valueAliases, %q stands for both %q and %q; list all that match each other in one entry", name, owners[0], owners[1])
	}
}

// sharedName returns the first name that is blank, as "", or that two alternatives have, with the values that have it.
func sharedName(alternatives []Alternative, how folding) (name string, owners []string) {
	var s Scratch
	ownerOf := map[string]int{}
	for i, alternative := range alternatives {
		for _, name := range alternative.names() {
			folded := string(s.fold(s.normalize([]byte(name)), how))
			if folded == "" {
				return "", []string{alternative.Value}
			}
			if owner, taken := ownerOf[folded]; taken && owner != i {
				return name, []string{alternatives[owner].Value, alternative.Value}
			}
			ownerOf[folded] = i
		}
	}
	return "", nil
}

// Validate reports the first thing that makes the rule unusable. The message does not name the field.
// An option that does not concern the type is allowed, since defaults reach every field.
func (r Rule) Validate() error {
	switch r.Type {
	case Choice:
		if len(r.Choices) == 0 {
			return fault.New(fault.BadInput, "a field of type choice needs choices")
		}
	case Text, Number, Money, Date, Boolean:
		if len(r.Choices) > 0 {
			return fault.New(fault.BadInput, "only a field of type choice can have choices")
		}
	default:
		return fault.New(fault.BadInput, "unknown type %q; the types are text, number, money, date, boolean and choice", string(r.Type))
	}
	switch name, owners := sharedName(r.Choices, foldCase); {
	case owners == nil:
		return r.Options.Validate()
	case name == "":
		return fault.New(fault.BadInput, "a choice or alias is empty")
	default:
		return fault.New(fault.BadInput, "%q names both the choice %q and the choice %q; letter case does not count", name, owners[0], owners[1])
	}
}

func (a Alternative) names() []string { return append([]string{a.Value}, a.Aliases...) }

func orZero[T any](option *T) (v T) {
	if option != nil {
		v = *option
	}
	return v
}
