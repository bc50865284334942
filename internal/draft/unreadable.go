package draft

import (
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Unreadable says why a rule cannot read a value, or one of several. It returns "" if it can.
func Unreadable(rule value.Rule, v record.View) string {
	if v.IsAnyOf() {
		v = v.Member(record.AnyOf)
	}
	for _, item := range v.Items() {
		if why := Unreadable(rule, item); why != "" {
			return why
		}
	}
	var scratch value.Scratch
	switch {
	case v.Is(record.Object):
		return "An object is no value, and would be compared as text."
	case v.Text() == nil || value.NewMatcher(rule).Reads(&scratch, value.Raw{Text: v.Text(), Kind: v.Kind()}):
		return ""
	case rule.Type == value.Choice:
		return fmt.Sprintf("%.80q is none of the field's choices.", v.String())
	}
	what := map[value.Type]string{value.Number: "a number", value.Date: "a date", value.Boolean: "yes or no"}[rule.Kind()]
	if rule.Type == value.Money {
		what = "an amount"
	}
	return fmt.Sprintf("%.80q cannot be read as %s, so only the same text would match it.", strings.TrimSpace(v.String()), what)
}
