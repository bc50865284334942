package value

import (
	"cmp"
	"math"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The values of the options DecimalSeparator and DateOrder.
const (
	DecimalPoint = "."
	DecimalComma = ","
	DecimalNone  = "none"
	DayFirst     = "DMY"
	MonthFirst   = "MDY"
)

// Over returns the options with those that are not set taken from defaults.
func (o Options) Over(defaults Options) Options {
	if o.EmptyValues == nil {
		o.EmptyValues = defaults.EmptyValues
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
	if s := o.DateOrder; s != nil && *s != DayFirst && *s != MonthFirst {
		return fault.New(fault.BadInput, "dateOrder must be DMY or MDY, not %q", *s)
	}
	return nil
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
	var s Scratch
	owners := map[string]int{}
	for i, choice := range r.Choices {
		for _, name := range choice.names() {
			folded := string(s.fold(s.normalize([]byte(name)), foldCase))
			if folded == "" {
				return fault.New(fault.BadInput, "a choice or alias is empty")
			}
			if owner, taken := owners[folded]; taken && owner != i {
				return fault.New(fault.BadInput, "%q names both the choice %q and the choice %q; letter case does not count",
					name, r.Choices[owner].Value, choice.Value)
			}
			owners[folded] = i
		}
	}
	return r.Options.Validate()
}

func (a Alternative) names() []string { return append([]string{a.Value}, a.Aliases...) }

func orZero[T any](option *T) (v T) {
	if option != nil {
		v = *option
	}
	return v
}
