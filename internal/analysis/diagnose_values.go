package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// explanation is what to say of values that are wrong for one reason.
type explanation struct{ how, causes, advice string }

var explanations = map[value.Reason]explanation{
	value.ReasonSign: {"have the other sign", "The model and the annotations differ on whether credits and discounts are negative.",
		"Say in the instructions which sign the value has, and check that the annotations keep to it."},
	value.ReasonSeparator: {"match if a separator is read the other way", "A number such as 1.234 can be read two ways, and the two sides differ in which they mean.",
		`Set the field's decimalSeparator: "," if a comma marks decimals, "none" if both signs group thousands.`},
	value.ReasonScale: {"are off by a power of ten", "A decimal separator or zeros are lost, or the document gives amounts in thousands or in cents.",
		"Name the unit in the instructions, with an example of a number as it is printed and as it should be given."},
	value.ReasonUnit: {"have the right number with another unit", "The model guesses the currency or leaves it out.",
		"Say where the currency is printed, or make it a field of its own."},
	value.ReasonDayMonthSwapped: {"have day and month swapped", "A date such as 03/04/2024 is read in the wrong order.",
		"Say in the instructions in which order the documents print dates, and set the field's dateOrder to that of the annotations."},
	value.ReasonYearMissing: {"lack the year on one side", "The date is printed without its year.",
		"Say in the instructions where the year comes from, or that it is to be left out."},
	value.ReasonCase: {"differ only in case", "The model changes the case of what is printed, or the annotations do.",
		"If case does not matter, set ignoreCase. If it does, ask for the value exactly as printed."},
	value.ReasonWhitespace: {"differ only in whitespace", "Spaces are dropped or added, as happens at line breaks and in spaced print.",
		"If spaces do not matter, set ignoreWhitespace. If they do, give the format in the instructions."},
	value.ReasonPunctuation: {"differ only in punctuation", "Dots, dashes or other signs are dropped, added or changed.",
		"If punctuation does not matter, set ignorePunctuation. If it does, give the format in the instructions."},
	value.ReasonPartial: {"hold a part of the annotation, or more than it", "The model and the annotations differ on where the value starts and ends.",
		"Say in the instructions what belongs to the value: its label, a prefix, a second line."},
	value.ReasonTypo: {"differ in a few characters", "Characters are misread, or the model mends the spelling.",
		"Give the model a better scan or its text, and ask for the value exactly as printed. If near misses will do, set similarity."},
	value.ReasonOther: {"are another value altogether", "The model picks another of several candidates, or works the value out instead of copying it.",
		"Read the wrong values beside their documents. Name the label or place of the right one, and the look-alikes to avoid."},
}

func explain(reason *ReasonCount) explanation {
	if reason.OtherField == nil {
		return explanations[reason.Why]
	}
	other := text(reason.OtherField.Path)
	return explanation{
		say("are the annotated value of %s", other).String(),
		say("The model confuses the field with %s, or repeats that value here.", other).String(),
		say("Say in the instructions how the field differs from %s, and that it stays empty unless the document shows it.", other).String(),
	}
}

// patient is a field with what is known of its errors.
type patient struct {
	*taxonomy.Field
	rule    value.Rule
	counts  metric.Counts
	reasons []*ReasonCount
	// pairs are the most frequent incorrect ones, and mapping those of them that are steady.
	pairs, mapping []store.WrongPair
	// cured are those that would match under the remedy; nil if there is none.
	cured  []store.WrongPair
	remedy remedy
	// extra and missed are the most frequent such values.
	extra, missed store.WrongPair
}

// sort takes the field's wrong pairs, the most frequent first.
func (p *patient) sort(pairs []store.WrongPair) {
	for _, pair := range pairs {
		switch {
		case pair.Annotated == "":
			p.extra = cmp.Or(p.extra, pair)
		case pair.Predicted == "":
			p.missed = cmp.Or(p.missed, pair)
		default:
			p.pairs = append(p.pairs, pair)
		}
	}
}

// leading returns the reason that count gives most of.
func (p *patient) leading(count func(*ReasonCount) int64) *ReasonCount {
	best := &ReasonCount{Why: value.ReasonOther}
	for _, reason := range p.reasons {
		if count(reason) > count(best) {
			best = reason
		}
	}
	return best
}

// example quotes the most frequent pair that has a reason.
func (p *patient) example(reason value.Reason) string {
	if i := slices.IndexFunc(p.pairs, func(w store.WrongPair) bool { return w.Reason == reason }); i >= 0 && reason != value.ReasonOtherField {
		return say(", such as %s for %s", text(p.pairs[i].Predicted), text(p.pairs[i].Annotated)).String()
	}
	return ""
}

// patterned returns the reason that half of the incorrect values have, or nil. A nearly perfect field is spared
// the reasons that any misreading has.
func (p *patient) patterned() *ReasonCount {
	reason, incorrect := p.leading((*ReasonCount).incorrect), p.counts.IncorrectValues()
	if incorrect < enoughErrors || 2*reason.incorrect() < incorrect || reason.Why == value.ReasonOther ||
		reason.Why >= value.ReasonPartial && !below(p.counts, nearlyPerfect) {
		return nil
	}
	return reason
}

// values examines each field's own errors.
func (e *examination) values(ctx context.Context) error {
	var patients []*patient
	var withPairs []taxonomy.ID
	for _, field := range e.Index.Fields {
		p := &patient{Field: field, rule: e.Index.Rule(field), counts: e.fields[field.ID]}
		p.reasons, patients = reasonsOf(e.errors[field.ID], p.counts, e.Index), append(patients, p)
		if p.patterned() != nil || p.mayMap() || below(p.counts, metric.GoodF1) {
			withPairs = append(withPairs, field.ID)
		}
	}
	if withPairs != nil {
		pairs, err := e.store.WrongPairs(ctx, e.view(), withPairs)
		if err != nil {
			return err
		}
		for _, p := range patients {
			p.sort(pairs[p.ID])
			p.findRemedy()
		}
	}
	if err := e.findMappings(ctx, patients); err != nil {
		return err
	}
	for _, p := range patients {
		pattern := p.systematic()
		if pattern != nil {
			e.add(pattern)
		}
		e.classes(p, pattern)
	}
	return nil
}

// classes names the largest classes of error of a field that is not good.
func (e *examination) classes(p *patient, pattern *Diagnosis) {
	if !below(p.counts, metric.GoodF1) {
		return
	}
	extra, missed, incorrect := p.counts.ExtraPredictions(), p.counts.MissedPredictions(), p.counts.IncorrectValues()
	leads := func(n int64) bool { return float64(n) >= leadingShare*float64(max(extra, missed, incorrect)) }
	if leads(extra) && !e.blameRows(p, RowsExtra, score.Extra, extra) {
		e.add(p.overExtraction())
	}
	if leads(missed) && !e.blameRows(p, RowsMissing, score.Missed, missed) {
		e.add(e.underExtraction(p))
	}
	if leads(incorrect) {
		e.add(p.wrongValues(pattern))
	}
}

// blameRows gives a field its table's diagnosis, if that explains half of a class of its errors.
func (e *examination) blameRows(p *patient, kind Kind, class score.Kind, errors int64) bool {
	table := p.Group.Table()
	if table == nil || 2*e.unpaired(p.Field, class) < errors {
		return false
	}
	i := slices.IndexFunc(e.Of[table.ID], func(d *Diagnosis) bool { return d.Kind == kind })
	if i >= 0 {
		e.Of[p.ID] = append(e.Of[p.ID], e.Of[table.ID][i])
	}
	return i >= 0
}

func (p *patient) diagnosis(kind Kind, errors int64, what string) *Diagnosis {
	d := &Diagnosis{Kind: kind, Field: p.Field, errors: errors}
	switch {
	case p.counts.Precision() == nil:
		d.Evidence = fmt.Sprintf("The model never predicts the field, which has %s.", model.Plural(errors, "annotated value"))
	case p.counts.Recall() == nil:
		d.Evidence = fmt.Sprintf("No document has the field annotated, yet the model predicts %s.", model.Plural(errors, "value"))
	default:
		d.Evidence = fmt.Sprintf("%s %s; precision is %s and recall %s.",
			ofIts(errors, p.counts.TotalErrors(), "its", "error"), what, points(p.counts.Precision()), points(p.counts.Recall()))
	}
	return d
}

// telling reports whether so many of a class of errors are enough to name its cause: two in five, and more than one.
func telling(part, whole int64) bool { return part > 1 && 5*part >= 2*whole }

func (p *patient) overExtraction() *Diagnosis {
	extra := p.counts.ExtraPredictions()
	d := p.diagnosis(OverExtraction, extra, "are values where none is annotated")
	taken := p.leading(func(r *ReasonCount) int64 {
		if r.OtherField == nil {
			return 0
		}
		return r.Extra
	})
	switch usual := text(p.extra.Predicted); {
	case telling(taken.Extra, extra):
		words := explain(taken)
		d.Evidence += fmt.Sprintf(" %s %s.", ofIts(taken.Extra, extra, "the", "extra value"), words.how)
		d.Causes, d.Advice = words.causes, words.advice
	case telling(p.extra.Count, extra):
		d.Evidence += say(" %s are %s.", ofIts(p.extra.Count, extra, "the", "extra value"), usual).String()
		d.Causes = "The model gives a default or a placeholder where the annotations have no value."
		d.Advice = say("Say that the field stays empty when the document does not show it. If %s means no value, list it in emptyValues.", usual).String()
	default:
		d.Evidence += say(" One extra value is %s.", usual).String()
		d.Causes = "The instruction is too broad, so similar values get taken for this one; or the annotations overlook it, or count it as part of another field."
		d.Advice = "Check a few of the values in their documents. Name the label that the value has, give its format, and say that the field stays empty without it."
	}
	return d
}

// takers returns the field under which a field's annotated values were predicted most, how often, and how often under any.
func (e *examination) takers(p *patient) (taker *taxonomy.Field, taken, byAny int64) {
	for _, other := range e.Index.Fields {
		n := e.count(other, func(c store.ErrorCount) bool { return c.Reason == value.ReasonOtherField && c.OtherField == p.ID })
		if byAny += n; n > taken {
			taker, taken = other, n
		}
	}
	return taker, taken, byAny
}

func (e *examination) underExtraction(p *patient) *Diagnosis {
	missed := p.counts.MissedPredictions()
	d := p.diagnosis(UnderExtraction, missed, "are annotated values that were not predicted")
	taker, taken, byAny := e.takers(p)
	switch usual := text(p.missed.Annotated); {
	case d.blameUnanswered(e.unanswered(p.Field)):
	// A value may also be predicted elsewhere by chance, as 0 is, so this takes more than the other causes do.
	case taken > 1 && 2*taken >= missed:
		d.Evidence += say(" Its annotated value was predicted as %s %s.", text(taker.Path), model.Plural(taken, "time")).String()
		d.Causes = say("The model finds the value, but may take it for %s.", text(taker.Path)).String()
		d.Advice = say("Say in the instructions how the field differs from %s.", text(taker.Path)).String()
	case p.counts.PredictedValues() == 0 && missed >= enoughErrors:
		d.Causes = "The model is not asked for the field, or gives it under another name."
		d.Advice = "Check that the prompt or schema has the field. If the run warns of an unknown key that means it, add that key as an alias."
	case telling(p.missed.Count, missed):
		d.Evidence += say(" %s are %s.", ofIts(p.missed.Count, missed, "the", "missed value"), usual).String()
		d.Causes = say("The model seems to take %s for no value, while the annotations count it.", usual).String()
		d.Advice = say("Say in the instructions that %s is to be given too. If it means no value, list it in emptyValues.", usual).String()
	case byAny > 1 && float64(byAny) >= leadingShare*float64(missed):
		d.Evidence += say(" Its annotated value was predicted under other fields %s, such as %s.", model.Plural(byAny, "time"), text(taker.Path)).String()
		d.Causes = "The model finds the value, but does not know that it belongs to this field."
		d.Advice = "Say in the instructions what belongs to the field, with the labels that the documents give it."
	default:
		d.Evidence += say(" One missed value is %s.", usual).String()
		d.Causes = "The instruction is too narrow, or the documents label and format the value in more ways than it names."
		d.Advice = "Add the other labels and formats that the documents use, and say where on the page to look."
	}
	return d
}

// wrongValues leaves the advice to the systematic mismatch, if the field has one, and is listed after it.
func (p *patient) wrongValues(pattern *Diagnosis) *Diagnosis {
	incorrect, reason := p.counts.IncorrectValues(), p.leading((*ReasonCount).incorrect)
	d, words := p.diagnosis(WrongValues, incorrect, "are values that differ from their annotation"), explain(reason)
	if pattern != nil {
		d.errors = pattern.errors
		d.Causes = "The field's systematic mismatch accounts for half of them or more."
		d.Advice = "Mend that first, then read the wrong values that remain."
		return d
	}
	if reason.Why == value.ReasonOther && p.cured != nil {
		d.Evidence += " " + p.curedEvidence()
	} else {
		d.Evidence += fmt.Sprintf(" %s of those %s%s.", humanize.Comma(reason.incorrect()), words.how, p.example(reason.Why))
	}
	p.prescribe(d, words)
	return d
}

func (p *patient) systematic() *Diagnosis {
	d, incorrect := &Diagnosis{Kind: SystematicMismatch, Field: p.Field}, p.counts.IncorrectValues()
	switch reason := p.patterned(); {
	case reason != nil && (p.mapping == nil || harmless(reason.Why)):
		words := explain(reason)
		d.errors = reason.incorrect()
		d.Evidence = fmt.Sprintf("%s %s%s.", ofIts(d.errors, incorrect, "its", "incorrect value"), words.how, p.example(reason.Why))
		if reason.F1IfForgiven != nil {
			d.Evidence += fmt.Sprintf(" Forgiving that would take F1 from %s to %s.", points(p.counts.F1()), points(reason.F1IfForgiven))
		}
		p.prescribe(d, words)
	case incorrect >= enoughErrors && p.cured != nil:
		d.errors, d.Evidence = occurrences(p.cured)*incorrect/occurrences(p.pairs), p.curedEvidence()
		p.prescribe(d, explanation{})
	case p.mapping != nil:
		d.errors = occurrences(p.mapping)
		d.Evidence = say("%s are always the same word for the same annotation, such as %s for %s.",
			ofIts(d.errors, incorrect, "its", "incorrect value"), text(p.mapping[0].Predicted), text(p.mapping[0].Annotated)).String()
		p.prescribe(d, explanation{})
	default:
		return nil
	}
	return d
}
