package metric

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/value"
)

// String returns the text that Parse reads as the filter.
func (f *Filter) String() string {
	switch {
	case f == nil:
		return ""
	case f.Term != nil:
		return f.testString()
	case f.Op == OpNot && f.Operands[0] == nil:
		return never
	case f.Op == OpNot:
		return "not " + f.Operands[0].operandString()
	}
	operands := make([]string, len(f.Operands))
	for i, operand := range f.Operands {
		operands[i] = operand.operandString()
	}
	return strings.Join(operands, " "+string(f.Op)+" ")
}

func (f *Filter) operandString() string {
	if f.Op == OpAnd || f.Op == OpOr {
		return "(" + f.String() + ")"
	}
	return f.String()
}

func (f *Filter) testString() string {
	name := QuoteName(f.Term.Name)
	literals := make([]string, len(f.Values))
	for i, v := range f.Values {
		literals[i] = f.Term.Format(v)
		if f.Term.Kind == value.Text || f.Term.Kind == value.Date || f.Op == Contains || f.Op == StartsWith {
			literals[i] = strconv.Quote(literals[i])
		}
	}
	switch {
	case f.Op == OpFlag:
		return name
	case f.Op == IsNull:
		return name + " is null"
	case f.Also != nil:
		return literals[0] + " " + string(mirrored[f.Op]) + " " + f.Also.String()
	case len(literals) > 1:
		return name + " in (" + strings.Join(literals, ", ") + ")"
	}
	return name + " " + string(f.Op) + " " + literals[0]
}

var plainName = regexp.MustCompile(`^` + word + `( ` + word + `)*$`)

// QuoteName returns a name as a condition takes it: in backquotes if it needs them.
func QuoteName(name string) string {
	isKeyword := func(word string) bool { return keywords[word] }
	if plainName.MatchString(name) && !slices.ContainsFunc(strings.Fields(strings.ToLower(name)), isKeyword) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// UnquoteName is the reverse of QuoteName.
func UnquoteName(name string) string {
	if len(name) < 2 || name[0] != '`' || name[len(name)-1] != '`' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], "``", "`")
}
