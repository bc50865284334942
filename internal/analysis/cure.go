package analysis

import (
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// cure is a change to how a field is matched. It sets options only: a type or a choice would change what a model is asked.
type cure struct {
	options value.Options
	// words replace those of the reason, if they are set.
	words explanation
}

func occurrences(pairs []query.WrongPair) (n int64) {
	for _, pair := range pairs {
		n += pair.Count
	}
	return n
}

// candidateCures returns the changes to try, the narrowest first. An option that the field has is left as it is where
// turning it round would break the values that are right.
func (f *fieldErrors) candidateCures() (list []cure) {
	var separators, orders []value.Options
	if f.rule.Options.DecimalSeparator == nil {
		separators = []value.Options{{DecimalSeparator: new(value.DecimalComma)}, {DecimalSeparator: new(value.DecimalNone)}}
	}
	if f.rule.Options.DateOrder == nil {
		orders = []value.Options{{DateOrder: new(value.DayFirst)}, {DateOrder: new(value.MonthFirst)}, {DateOrder: new(value.YearFirst)}}
	}
	add := func(changes ...value.Options) {
		for _, options := range changes {
			list = append(list, cure{options: options})
		}
	}
	compareAs := func(kind string, refinements []value.Options) {
		words := explanation{
			causes: "The field is compared as text, so " + kind + "s that are the same but are written differently count as wrong.",
			advice: "If only the meaning matters, set compareAs; or type: " + kind + ", which also changes what a model is asked for. " +
				"If the spelling matters too, ask for the value exactly as printed.",
		}
		for _, options := range append([]value.Options{{}}, refinements...) {
			options.CompareAs = &kind
			list = append(list, cure{options, words})
		}
	}
	switch f.rule.ComparedAs() {
	case value.Number, value.Money:
		add(separators...)
		list = append(list, cure{value.Options{StrictDigits: new(false)}, explanation{
			causes: "The field has strictDigits, so a leading zero makes another value.",
			advice: "If the values are quantities rather than identifiers, turn strictDigits off.",
		}})
	case value.Date:
		add(orders...)
	case value.Text:
		add(value.Options{IgnoreCase: new(true)})
		compareAs(value.AsNumber, separators)
		compareAs(value.AsDate, orders)
		add(value.Options{IgnoreWhitespace: new(true)}, value.Options{IgnorePunctuation: new(true)})
	default:
		add(value.Options{IgnoreWhitespace: new(true)})
	}
	if patterns := f.steadyAffixes(); patterns != nil {
		list = append(list, cure{value.Options{Remove: slices.Concat(f.rule.Options.Remove, patterns)}, explanation{
			causes: "One side has a label or another steady text before or after the value, and the other side does not.",
			advice: "If that text does not matter, list it under remove. If it does, say in the instructions whether it belongs to the value.",
		}})
	}
	return list
}

// curedBy returns those of the wrong pairs that would match with some more options.
func (f *fieldErrors) curedBy(options value.Options, pairs []query.WrongPair) (cured []query.WrongPair) {
	rule := f.rule
	rule.Options = options.Over(rule.Options)
	if rule.Validate() != nil {
		return nil
	}
	m := value.NewMatcher(rule)
	var s value.Scratch
	for _, pair := range pairs {
		if score.IsAnyOf(pair.Predicted) {
			continue
		}
		predicted := m.Parse(&s, []byte(pair.Predicted), record.String)
		matches := func(annotated string) bool {
			return m.Match(&s, m.Parse(&s, []byte(annotated), record.String), predicted)
		}
		if predicted.Key != 0 && slices.ContainsFunc(score.Alternatives(pair.Annotated), matches) {
			cured = append(cured, pair)
		}
	}
	return cured
}

// findCure sets the change that cures most of the frequent wrong pairs, if one cures half of them.
func (f *fieldErrors) findCure() {
	if len(f.pairs) == 0 {
		return
	}
	for _, candidate := range f.candidateCures() {
		cured := f.curedBy(candidate.options, f.pairs)
		if occurrences(cured) > occurrences(f.cured) && 2*occurrences(cured) >= occurrences(f.pairs) {
			f.cure = candidate
			f.cured = cured
		}
	}
}

// curedEvidence is for values that have no reason of their own, such as dates in two formats in a text field.
func (f *fieldErrors) curedEvidence() string {
	return say("%s that were examined would match under another rule, such as %s for %s.",
		ofIts(occurrences(f.cured), occurrences(f.pairs), "the", "incorrect value"), text(f.cured[0].Predicted), text(f.cured[0].Annotated)).String()
}

// advise words the causes and the advice, and adds the cure.
func (f *fieldErrors) advise(d *Diagnosis, words explanation) {
	switch {
	case f.cured != nil:
		d.Cure = new(taxonomy.OptionsYAML(f.cure.options))
		words = cmp.Or(f.cure.words, words)
	case f.mapping != nil:
		d.Cure = new(taxonomy.OptionsYAML(f.aliasOptions(f.mapping)))
		words = explanation{
			causes: "The model and the annotations use different words for the same thing.",
			advice: "If each pair means the same, list the model's words as aliases. If not, give the allowed values in the instructions.",
		}
	}
	if words.causes == "" {
		words = explain(f.leading((*ReasonCount).incorrect))
	}
	d.Causes = words.causes
	d.Advice = words.advice
}
