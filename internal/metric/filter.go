package metric

import (
	"slices"
	"strings"
)

// Term is a name that filters can use.
type Term struct {
	// Name and Label are both accepted, in any case and with or without spaces.
	Name, Label string
	SQL         string
	// Flag marks a condition that stands alone, such as "regressed", rather than a figure to compare.
	Flag bool
	// Metric is set where the term is one.
	Metric *Metric
}

// Vocabulary is the terms that the filters of one kind of table can use.
type Vocabulary []*Term

// Terms is the vocabulary of the metrics, which every table has.
var Terms = func() (terms Vocabulary) {
	for _, m := range All {
		terms = append(terms, &Term{Name: m.Name, Label: m.Label, SQL: m.SQL(""), Metric: m})
	}
	return terms
}()

// With returns the vocabulary with more terms.
func (v Vocabulary) With(terms ...*Term) Vocabulary { return slices.Concat(v, terms) }

// Find returns the term of this name, label or enum value, or nil.
func (v Vocabulary) Find(name string) *Term {
	name = fold(name)
	for _, term := range v {
		if fold(term.Name) == name || fold(term.Label) == name {
			return term
		}
	}
	return nil
}

var folder = strings.NewReplacer(" ", "", "_", "", "%", "percent", "f1 score", "f1")

func fold(name string) string { return folder.Replace(strings.ToLower(name)) }

// Op is what a Filter does. Each is spelt as in SQL.
type Op string

// The operators.
const (
	OpAnd          Op = "AND"
	OpOr           Op = "OR"
	OpNot          Op = "NOT"
	OpFlag         Op = "FLAG"
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Greater        Op = ">"
	GreaterOrEqual Op = ">="
	Equal          Op = "="
	NotEqual       Op = "!="
)

// Filter is a condition on terms. The nil Filter always holds.
type Filter struct {
	Op       Op
	Operands []*Filter // of OpAnd, OpOr and OpNot
	Term     *Term
	Value    float64
}

// And returns the condition that all of the filters hold, leaving out nil ones.
func And(filters ...*Filter) *Filter { return join(OpAnd, filters) }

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

func not(f *Filter) *Filter { return &Filter{Op: OpNot, Operands: []*Filter{f}} }

// SQL returns the condition. bind turns each number into a parameter.
func (f *Filter) SQL(bind func(any) string) string {
	if f == nil {
		return "true"
	}
	switch f.Op {
	case OpAnd, OpOr:
		operands := make([]string, len(f.Operands))
		for i, operand := range f.Operands {
			operands[i] = operand.SQL(bind)
		}
		return "(" + strings.Join(operands, " "+string(f.Op)+" ") + ")"
	case OpNot:
		return "(NOT " + f.Operands[0].SQL(bind) + ")"
	case OpFlag:
		return "(" + f.Term.SQL + ")"
	default:
		return "(" + f.Term.SQL + " " + string(f.Op) + " " + bind(f.Value) + ")"
	}
}

// Holds evaluates the filter on figures that are already at hand, treating null as SQL does. A flag is set
// if its value is not 0.
func (f *Filter) Holds(value func(*Term) *float64) bool { return f.truth(value) == yes }

// In this order, "and" is the minimum, "or" the maximum and "not" the negation.
const (
	no      = -1
	unknown = 0
	yes     = 1
)

func (f *Filter) truth(value func(*Term) *float64) int {
	if f == nil {
		return yes
	}
	if f.Term == nil {
		truths := make([]int, len(f.Operands))
		for i, operand := range f.Operands {
			truths[i] = operand.truth(value)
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
	switch v := value(f.Term); {
	case v == nil:
		return unknown
	case f.compare(*v):
		return yes
	}
	return no
}

func (f *Filter) compare(v float64) bool {
	switch f.Op {
	case Less:
		return v < f.Value
	case LessOrEqual:
		return v <= f.Value
	case Greater:
		return v > f.Value
	case GreaterOrEqual:
		return v >= f.Value
	case Equal:
		return v == f.Value
	default:
		return v != f.Value
	}
}
