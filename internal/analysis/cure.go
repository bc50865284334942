package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// steadyShare is how much of a text's use in a field must be for one annotation, for it to be another word for that.
	steadyShare = 0.9
	// longestWord is the most characters that a choice or an alias is proposed with.
	longestWord = 60
)

func occurrences(pairs []store.WrongPair) (n int64) {
	for _, pair := range pairs {
		n += pair.Count
	}
	return n
}

// mayMap reports whether aliases could be the cure.
func (p *patient) mayMap() bool {
	return p.counts.IncorrectValues() >= enoughErrors && slices.Contains([]value.Type{value.Text, value.Choice, value.Boolean}, p.Type)
}

// choiceOf returns the position of the choice that a text names, or -1.
func choiceOf(choices []value.Alternative, text string) int {
	names := func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(text)) }
	return slices.IndexFunc(choices, func(c value.Alternative) bool { return names(c.Value) || slices.ContainsFunc(c.Aliases, names) })
}

// meansAnother reports whether a prediction has a meaning of its own, and so is a mistake however steady it is.
func (p *patient) meansAnother(w store.WrongPair) bool {
	reads := func(t value.Type, text string) bool { return value.ReadsAs(t, []byte(text), record.String) }
	return choiceOf(p.Choices, w.Predicted) >= 0 || p.Type == value.Boolean && reads(value.Boolean, w.Predicted) ||
		reads(value.Number, w.Predicted) && reads(value.Number, w.Annotated)
}

// findMappings sets the mapping of fields in which half of the incorrect values are other words for their annotation.
func (e *examination) findMappings(ctx context.Context, patients []*patient) error {
	keep := func(p *patient, pairs []store.WrongPair, steady func(store.WrongPair) bool) {
		p.mapping = slices.DeleteFunc(slices.Clone(pairs), func(w store.WrongPair) bool { return !steady(w) })
		if !p.mayMap() || 2*occurrences(p.mapping) < p.counts.IncorrectValues() {
			p.mapping = nil
		}
	}
	var wanted []store.FieldText
	for _, p := range patients {
		keep(p, p.pairs, func(w store.WrongPair) bool {
			return w.Count > 1 && w.Reason != value.ReasonOtherField && !p.meansAnother(w) &&
				max(utf8.RuneCountInString(w.Annotated), utf8.RuneCountInString(w.Predicted)) <= longestWord
		})
		for _, w := range p.mapping {
			wanted = append(wanted, store.FieldText{Field: p.ID, Text: w.Predicted})
		}
	}
	uses, err := e.store.TextUses(ctx, e.view(), wanted)
	for _, p := range patients {
		keep(p, p.mapping, func(w store.WrongPair) bool {
			return float64(w.Count) >= steadyShare*float64(uses[store.FieldText{Field: p.ID, Text: w.Predicted}])
		})
	}
	return err
}

// remedy is a change to how a field is matched.
type remedy struct {
	yaml  string
	apply func(*value.Rule)
	// words replace those of the reason, if they are set.
	words explanation
}

func (r remedy) and(other remedy) remedy {
	return remedy{r.yaml + other.yaml, func(rule *value.Rule) { r.apply(rule); other.apply(rule) }, r.words}
}

// remedies returns the changes to try, the narrowest first. An option that the field has is left as it is: turning
// it round would break the values that are right.
func (p *patient) remedies() (list []remedy) {
	var separators, orders []remedy
	if p.rule.Options.DecimalSeparator == nil {
		for _, separator := range []string{",", "none"} {
			separators = append(separators, remedy{yaml: fmt.Sprintf("decimalSeparator: %q\n", separator), apply: func(r *value.Rule) { r.Options.DecimalSeparator = &separator }})
		}
	}
	if p.rule.Options.DateOrder == nil {
		for _, order := range []string{value.DayFirst, value.MonthFirst} {
			orders = append(orders, remedy{yaml: "dateOrder: " + order + "\n", apply: func(r *value.Rule) { r.Options.DateOrder = &order }})
		}
	}
	switch p.Type {
	case value.Number, value.Money:
		return separators
	case value.Date:
		return orders
	}
	ignoreCase := remedy{yaml: "ignoreCase: true\n", apply: func(r *value.Rule) { r.Options.IgnoreCase = new(true) }}
	ignoreWhitespace := remedy{yaml: "ignoreWhitespace: true\n", apply: func(r *value.Rule) { r.Options.IgnoreWhitespace = new(true) }}
	if p.Type != value.Text {
		return []remedy{ignoreWhitespace}
	}
	retype := func(t value.Type, what string, options []remedy) {
		base := remedy{"type: " + strings.ToLower(string(t)) + "\n", func(r *value.Rule) { r.Type = t }, explanation{
			causes: "The field is compared as text, so " + what + " that are the same but are written differently count as wrong.",
			advice: "If only the meaning matters, change the field's type. If the spelling does too, ask for the value exactly as printed.",
		}}
		list = append(list, base)
		for _, option := range options {
			list = append(list, base.and(option))
		}
	}
	list = []remedy{ignoreCase}
	retype(value.Number, "numbers", separators)
	retype(value.Date, "dates", orders)
	ignorePunctuation := remedy{yaml: "ignorePunctuation: true\n", apply: func(r *value.Rule) { r.Options.IgnorePunctuation = new(true) }}
	return append(list, ignoreWhitespace, ignorePunctuation)
}

// cures returns the wrong pairs that would match under a remedy.
func (p *patient) cures(r remedy) (cured []store.WrongPair) {
	rule := p.rule
	r.apply(&rule)
	m := value.NewMatcher(rule)
	var s value.Scratch
	for _, pair := range p.pairs {
		if m.Match(&s, m.Parse(&s, []byte(pair.Annotated), record.String), m.Parse(&s, []byte(pair.Predicted), record.String)) {
			cured = append(cured, pair)
		}
	}
	return cured
}

// findRemedy sets the change to the taxonomy that cures most of the frequent wrong pairs, if one cures half of them.
func (p *patient) findRemedy() {
	for _, r := range p.remedies() {
		if cured := p.cures(r); occurrences(cured) > occurrences(p.cured) && 2*occurrences(cured) >= occurrences(p.pairs) {
			p.remedy, p.cured = r, cured
		}
	}
}

// curedEvidence is for values that have no reason of their own, such as dates in two formats in a text field.
func (p *patient) curedEvidence() string {
	return say("%s that were examined would match under another rule, such as %s for %s.",
		ofIts(occurrences(p.cured), occurrences(p.pairs), "the", "incorrect value"), text(p.cured[0].Predicted), text(p.cured[0].Annotated)).String()
}

// prescribe words the causes and the advice, and adds the cure.
func (p *patient) prescribe(d *Diagnosis, words explanation) {
	switch {
	case p.cured != nil:
		d.Cure, words = new(p.remedy.yaml), cmp.Or(p.remedy.words, words)
	case p.mapping != nil:
		d.Cure, words = new(p.aliases()), explanation{
			causes: "The model and the annotations use different words for the same thing.",
			advice: "If each pair means the same, list the model's words as aliases. If not, give the allowed values in the instructions.",
		}
	}
	if words.causes == "" {
		words = explain(p.leading((*ReasonCount).incorrect))
	}
	d.Causes, d.Advice = words.causes, words.advice
}

// aliases returns the field's choices with the mapping among them. Values outside the choices still match as text.
func (p *patient) aliases() string {
	choices := slices.Clone(p.Choices)
	if p.Type == value.Boolean {
		choices = []value.Alternative{{Value: "true", Aliases: []string{"yes", "y", "1"}}, {Value: "false", Aliases: []string{"no", "n", "0"}}}
	}
	for _, pair := range p.mapping {
		i := choiceOf(choices, pair.Annotated)
		if i < 0 {
			i, choices = len(choices), append(choices, value.Alternative{Value: pair.Annotated})
		}
		if choiceOf(choices, pair.Predicted) < 0 {
			choices[i].Aliases = append(slices.Clip(choices[i].Aliases), pair.Predicted)
		}
	}
	yaml := "type: choice\nchoices:\n"
	for _, choice := range choices {
		aliases := make([]string, len(choice.Aliases))
		for i, alias := range choice.Aliases {
			aliases[i] = strconv.Quote(alias)
		}
		yaml += fmt.Sprintf("  - {value: %q, aliases: [%s]}\n", choice.Value, strings.Join(aliases, ", "))
	}
	return yaml
}
