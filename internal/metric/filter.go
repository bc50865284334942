package metric

import (
	"cmp"
	"slices"
	"strings"
)

// Op is what a Filter does. Each is spelt as in a condition.
type Op string

// The operators.
const (
	OpAnd          Op = "and"
	OpOr           Op = "or"
	OpNot          Op = "not"
	OpFlag         Op = "flag"
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Greater        Op = ">"
	GreaterOrEqual Op = ">="
	// Equal holds for any of its values.
	Equal      Op = "="
	Contains   Op = "contains"
	StartsWith Op = "starts with"
	IsNull     Op = "is null"
)

// Filter is a condition on terms. The nil Filter always holds. A test of a term that has several values holds if one
// of them passes it.
type Filter struct {
	Op       Op
	Operands []*Filter // of OpAnd, OpOr and OpNot
	Term     *Term
	Values   []Value
	// Also is the other end of a range, which the same value must pass.
	Also *Filter
}

// Test returns the condition that a term passes one test.
func Test(term *Term, op Op, values ...Value) *Filter {
	return &Filter{Op: op, Term: term, Values: values}
}

// OneOf returns the condition that a term has one of some texts, or nil if there are none.
func OneOf(term *Term, texts []string) *Filter {
	if len(texts) == 0 {
		return nil
	}
	test := Test(term, Equal)
	for _, text := range texts {
		test.Values = append(test.Values, Value{Text: text})
	}
	return test
}

// Range returns the condition that a term is from low to under high. One of them may be nil.
func Range(term *Term, low, high *float64) *Filter {
	var below *Filter
	if high != nil {
		below = Test(term, Less, Value{Number: *high})
	}
	if low == nil {
		return below
	}
	test := Test(term, GreaterOrEqual, Value{Number: *low})
	test.Also = below
	return test
}

// And returns the condition that all of the filters hold, leaving out nil ones.
func And(filters ...*Filter) *Filter {
	var all []*Filter
	for _, f := range filters {
		all = append(all, f.Parts()...)
	}
	return join(OpAnd, all)
}

// Or returns the condition that one of the filters holds, leaving out nil ones.
func Or(filters ...*Filter) *Filter { return join(OpOr, filters) }

func join(op Op, filters []*Filter) *Filter {
	filters = slices.DeleteFunc(slices.Clone(filters), func(f *Filter) bool { return f == nil })
	switch len(filters) {
	case 0:
		return nil
	case 1:
		return filters[0]
	}
	return &Filter{Op: op, Operands: filters}
}

// Not returns the negation. That of nil never holds.
func Not(f *Filter) *Filter { return &Filter{Op: OpNot, Operands: []*Filter{f}} }

// Parts returns the conditions that must all hold.
func (f *Filter) Parts() []*Filter {
	switch {
	case f == nil:
		return nil
	case f.Op == OpAnd:
		return f.Operands
	}
	return []*Filter{f}
}

// Terms returns those that the filter names, each as often as it does.
func (f *Filter) Terms() (terms []*Term) {
	if f == nil {
		return nil
	}
	if f.Term != nil {
		return []*Term{f.Term}
	}
	for _, operand := range f.Operands {
		terms = append(terms, operand.Terms()...)
	}
	return terms
}

// Holds evaluates the filter on figures that are already at hand, treating null as SQL does. A flag is set
// if its value is not 0.
func (f *Filter) Holds(figure func(*Term) *float64) bool {
	return f.HoldsFor(func(t *Term) []Value { return Figure(figure(t)) })
}

// Figure returns the values of a number that may be null.
func Figure(number *float64) []Value {
	if number == nil {
		return nil
	}
	return []Value{{Number: *number}}
}

// HoldsFor is Holds for terms of any kind. One without values is null.
func (f *Filter) HoldsFor(values func(*Term) []Value) bool { return f.truth(values) == yes }

// In this order, "and" is the minimum, "or" the maximum and "not" the negation.
const (
	no      = -1
	unknown = 0
	yes     = 1
)

func (f *Filter) truth(values func(*Term) []Value) int {
	if f == nil {
		return yes
	}
	if f.Term == nil {
		truths := make([]int, len(f.Operands))
		for i, operand := range f.Operands {
			truths[i] = operand.truth(values)
		}
		switch f.Op {
		case OpAnd:
			return slices.Min(truths)
		case OpOr:
			return slices.Max(truths)
		default:
			return -truths[0]
		}
	}
	own := values(f.Term)
	switch {
	case len(own) == 0 && f.Op == IsNull, slices.ContainsFunc(own, f.passes):
		return yes
	case len(own) == 0:
		return unknown
	}
	return no
}

// passes reports whether a value passes the test.
func (f *Filter) passes(v Value) bool {
	if f.Also != nil && !f.Also.passes(v) {
		return false
	}
	switch f.Op {
	case IsNull:
		return false
	case OpFlag:
		return v.Number != 0
	case Equal:
		return slices.Contains(f.Values, v)
	case Contains:
		return strings.Contains(strings.ToLower(v.Text), strings.ToLower(f.Values[0].Text))
	case StartsWith:
		return strings.HasPrefix(v.Text, f.Values[0].Text)
	}
	switch cmp.Compare(v.Number, f.Values[0].Number) {
	case -1:
		return f.Op == Less || f.Op == LessOrEqual
	case 1:
		return f.Op == Greater || f.Op == GreaterOrEqual
	}
	return f.Op == LessOrEqual || f.Op == GreaterOrEqual
}
