package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Binder turns a value into a parameter.
type Binder = func(any) string

// SQL returns the condition, on the SQL of its terms.
func (f *Filter) SQL(bind Binder) string {
	return f.SQLBy(func(test *Filter, negated bool) string { return test.SQLOn(test.Term.SQL, negated, bind) })
}

// SQLBy returns the condition, with each test as write gives it. Negations are moved down to the tests, so that one
// may be written to be false where it would be null.
func (f *Filter) SQLBy(write func(test *Filter, negated bool) string) string {
	return f.sql(write, false)
}

func (f *Filter) sql(write func(*Filter, bool) string, negated bool) string {
	switch {
	case f == nil:
		return fmt.Sprint(!negated)
	case f.Term != nil:
		return "(" + write(f, negated) + ")"
	case f.Op == OpNot:
		return f.Operands[0].sql(write, !negated)
	}
	operands := make([]string, len(f.Operands))
	for i, operand := range f.Operands {
		operands[i] = operand.sql(write, negated)
	}
	if (f.Op == OpAnd) != negated {
		return "(" + strings.Join(operands, " AND ") + ")"
	}
	return "(" + strings.Join(operands, " OR ") + ")"
}

// SQLOn returns one test, or its negation, of an expression that stands for its term.
func (f *Filter) SQLOn(expression string, negated bool, bind Binder) string {
	switch {
	case f.Term.Members != nil:
		return f.onCodes(expression, negated)
	case negated:
		return "NOT (" + f.SQLOn(expression, false, bind) + ")"
	case f.Also != nil:
		return Test(f.Term, f.Op, f.Values...).SQLOn(expression, false, bind) + " AND " + f.Also.SQLOn(expression, false, bind)
	}
	switch f.Op {
	case OpFlag:
		return expression
	case IsNull:
		return "isNull(" + expression + ")"
	case Contains:
		return fmt.Sprintf("positionCaseInsensitiveUTF8(%s, %s) > 0", expression, bind(f.Values[0].Text))
	case StartsWith:
		return fmt.Sprintf("startsWith(%s, %s)", expression, bind(f.Values[0].Text))
	case Equal:
		return f.equalTo(expression, bind)
	}
	return expression + " " + string(f.Op) + " " + bind(f.Values[0].Number)
}

func (f *Filter) equalTo(expression string, bind Binder) string {
	var texts []string
	var numbers []float64
	for _, v := range f.Values {
		texts = append(texts, v.Text)
		numbers = append(numbers, v.Number+0) // -0 becomes 0
	}
	if f.Term.Textual() {
		return expression + " IN " + bind(texts)
	}
	return "toFloat64(" + expression + ") IN " + bind(numbers)
}

// onCodes settles a test in Go, so that SQL only looks up codes, which its indexes can do.
func (f *Filter) onCodes(expression string, negated bool) string {
	passed := map[uint64]bool{}
	for _, member := range f.Term.Members {
		passed[member.Code] = passed[member.Code] || f.passes(member.Value)
	}
	in := " IN ["
	if f.Op == IsNull && !negated {
		in = " NOT IN ["
	} else if f.Op != IsNull {
		maps.DeleteFunc(passed, func(_ uint64, passes bool) bool { return passes == negated })
	}
	codes := strings.Trim(fmt.Sprint(slices.Sorted(maps.Keys(passed))), "[]")
	return expression + in + strings.ReplaceAll(codes, " ", ",") + "]"
}
