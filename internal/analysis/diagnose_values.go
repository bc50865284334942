package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// explanation is what to say of values that are wrong for one reason.
type explanation struct{ how, causes, advice string }

var explanations = map[value.Reason]explanation{
	value.ReasonSign: {"have the other sign", "The model and the annotations differ on whether credits and discounts are negative.",
		"Say in the instructions which sign the value has, and check that the annotations keep to it."},
	value.ReasonSeparator: {"match if a separator is read the other way", "A number such as 1.234 can be read two ways, and the two sides differ in which they mean.",
		`Set the field's decimalSeparator: "," if a comma marks decimals, "none" if both signs group thousands. A text field also needs compareAs: number.`},
	value.ReasonScale: {"are off by a power of ten", "A decimal separator or zeros are lost, or the document gives amounts in thousands or in cents.",
		"Name the unit in the instructions, with an example of a number as it is printed and as it should be given."},
	value.ReasonUnit: {"have the right number with another unit", "The model guesses the currency or the unit, or leaves it out.",
		"Say where the currency or the unit is printed, or make it a field of its own."},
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

// fieldErrors is a field with what is known of its errors.
type fieldErrors struct {
	*taxonomy.Field
	rule    value.Rule
	counts  metric.Counts
	reasons []*ReasonCount
	// pairs are the most frequent incorrect ones, and mapping those of them that are steady.
	pairs, mapping []query.WrongPair
	// cured are those that would match under the cure; nil if there is none.
	cured []query.WrongPair
	cure  cure
	// extra and missed are the most frequent such values.
	extra, missed query.WrongPair
}

// setPairs takes the field's wrong pairs, the most frequent first.
func (f *fieldErrors) setPairs(pairs []query.WrongPair) {
	for _, pair := range pairs {
		switch {
		case pair.Annotated == "":
			f.extra = cmp.Or(f.extra, pair)
		case pair.Predicted == "":
			f.missed = cmp.Or(f.missed, pair)
		default:
			f.pairs = append(f.pairs, pair)
		}
	}
}

// leading returns the reason that count gives most of.
func (f *fieldErrors) leading(count func(*ReasonCount) int64) *ReasonCount {
	best := &ReasonCount{Why: value.ReasonOther}
	for _, reason := range f.reasons {
		if count(reason) > count(best) {
			best = reason
		}
	}
	return best
}

// example quotes the most frequent pair that has a reason.
func (f *fieldErrors) example(reason value.Reason) string {
	if i := slices.IndexFunc(f.pairs, func(w query.WrongPair) bool { return w.Reason == reason }); i >= 0 && reason != value.ReasonOtherField {
		return say(", such as %s for %s", text(f.pairs[i].Predicted), text(f.pairs[i].Annotated)).String()
	}
	return ""
}

// patterned returns the reason that half of the incorrect values have, or nil. A nearly perfect field is spared
// the reasons that any misreading has.
func (f *fieldErrors) patterned() *ReasonCount {
	reason, incorrect := f.leading((*ReasonCount).incorrect), f.counts.IncorrectValues()
	if incorrect < enoughErrors || 2*reason.incorrect() < incorrect || reason.Why == value.ReasonOther ||
		reason.Why >= value.ReasonPartial && !below(f.counts, nearlyPerfect) {
		return nil
	}
	return reason
}

// values examines each field's own errors.
func (dx *diagnoser) values(ctx context.Context) error {
	var fields []*fieldErrors
	var withPairs []taxonomy.ID
	for _, field := range dx.Index.Fields {
		f := &fieldErrors{Field: field, rule: dx.Index.Rule(field), counts: dx.fields[field.ID]}
		f.reasons = reasonsOf(dx.errors[field.ID], f.counts, dx.Index)
		fields = append(fields, f)
		if f.patterned() != nil || f.mayMap() || below(f.counts, metric.GoodF1) {
			withPairs = append(withPairs, field.ID)
		}
	}
	if withPairs != nil {
		pairs, err := dx.reader.WrongPairs(ctx, dx.View, withPairs)
		if err != nil {
			return err
		}
		for _, f := range fields {
			f.setPairs(pairs[f.ID])
			f.findCure()
		}
	}
	if err := dx.findMappings(ctx, fields); err != nil {
		return err
	}
	for _, f := range fields {
		pattern := f.systematic()
		if pattern != nil {
			dx.add(pattern)
		}
		dx.classes(f, pattern)
	}
	return nil
}

// classes names the largest classes of error of a field that is not good.
func (dx *diagnoser) classes(f *fieldErrors, pattern *Diagnosis) {
	if !below(f.counts, metric.GoodF1) {
		return
	}
	extra, missed, incorrect := f.counts.ExtraPredictions(), f.counts.MissedPredictions(), f.counts.IncorrectValues()
	leads := func(n int64) bool { return float64(n) >= leadingShare*float64(max(extra, missed, incorrect)) }
	if leads(extra) && !dx.blameRows(f, RowsExtra, score.Extra, extra) {
		dx.add(f.overExtraction())
	}
	if leads(missed) && !dx.blameRows(f, RowsMissing, score.Missed, missed) {
		dx.add(dx.underExtraction(f))
	}
	if leads(incorrect) {
		dx.add(f.wrongValues(pattern))
	}
}

// blameRows gives a field its table's diagnosis, if that explains half of a class of its errors.
func (dx *diagnoser) blameRows(f *fieldErrors, kind Kind, class score.Kind, errors int64) bool {
	table := f.Group.Table()
	if table == nil || 2*dx.unpaired(f.Field, class) < errors {
		return false
	}
	i := slices.IndexFunc(dx.Of[table.ID], func(d *Diagnosis) bool { return d.Kind == kind })
	if i >= 0 {
		dx.Of[f.ID] = append(dx.Of[f.ID], dx.Of[table.ID][i])
	}
	return i >= 0
}

func (f *fieldErrors) diagnosis(kind Kind, errors int64, what string) *Diagnosis {
	d := &Diagnosis{Kind: kind, Field: f.Field, errors: errors}
	switch {
	case f.counts.Precision() == nil:
		d.Evidence = fmt.Sprintf("The model never predicts the field, which has %s.", format.Plural(errors, "annotated value"))
	case f.counts.Recall() == nil:
		d.Evidence = fmt.Sprintf("No document has the field annotated, yet the model predicts %s.", format.Plural(errors, "value"))
	default:
		d.Evidence = fmt.Sprintf("%s %s; precision is %s and recall %s.",
			ofIts(errors, f.counts.TotalErrors(), "its", "error"), what, points(f.counts.Precision()), points(f.counts.Recall()))
	}
	return d
}

// namesCause reports whether so many of a class of errors are enough to name its cause: two in five, and more than one.
func namesCause(part, whole int64) bool { return part > 1 && 5*part >= 2*whole }

func (f *fieldErrors) overExtraction() *Diagnosis {
	extra := f.counts.ExtraPredictions()
	d := f.diagnosis(OverExtraction, extra, "are values where none is annotated")
	taken := f.leading(func(r *ReasonCount) int64 {
		if r.OtherField == nil {
			return 0
		}
		return r.Extra
	})
	switch usual := text(f.extra.Predicted); {
	case namesCause(taken.Extra, extra):
		words := explain(taken)
		d.Evidence += fmt.Sprintf(" %s %s.", ofIts(taken.Extra, extra, "the", "extra value"), words.how)
		d.Causes = words.causes
		d.Advice = words.advice
	case namesCause(f.extra.Count, extra):
		d.Evidence += say(" %s are %s.", ofIts(f.extra.Count, extra, "the", "extra value"), usual).String()
		d.Causes = "The model gives a default or a placeholder where the annotations have no value."
		d.Advice = say("Say that the field stays empty when the document does not show it. If %s means no value, list it in emptyValues.", usual).String()
	default:
		d.Evidence += say(" One extra value is %s.", usual).String()
		d.Causes = "The instruction is too broad, so similar values get taken for this one; or the annotations overlook it, or count it as part of another field."
		d.Advice = "Check a few of the values in their documents. Name the label that the value has, give its format, and say that the field stays empty without it."
	}
	return d
}

// confusedWith returns the field under which a field's annotated values were predicted most, how often, and how often under any.
func (dx *diagnoser) confusedWith(f *fieldErrors) (other *taxonomy.Field, taken, byAny int64) {
	for _, field := range dx.Index.Fields {
		n := dx.count(field, func(c query.ErrorCount) bool { return c.Reason == value.ReasonOtherField && c.OtherField == f.ID })
		byAny += n
		if n > taken {
			other = field
			taken = n
		}
	}
	return other, taken, byAny
}

func (dx *diagnoser) underExtraction(f *fieldErrors) *Diagnosis {
	missed := f.counts.MissedPredictions()
	d := f.diagnosis(UnderExtraction, missed, "are annotated values that were not predicted")
	other, taken, byAny := dx.confusedWith(f)
	switch usual := text(f.missed.Annotated); {
	case d.blameUnanswered(dx.unanswered(f.Field)):
	// A value may also be predicted elsewhere by chance, as 0 is, so this takes more than the other causes do.
	case taken > 1 && 2*taken >= missed:
		d.Evidence += say(" Its annotated value was predicted as %s %s.", text(other.Path), format.Plural(taken, "time")).String()
		d.Causes = say("The model finds the value, but may take it for %s.", text(other.Path)).String()
		d.Advice = say("Say in the instructions how the field differs from %s.", text(other.Path)).String()
	case f.counts.PredictedValues() == 0 && missed >= enoughErrors:
		d.Causes = "The model is not asked for the field, or gives it under another name."
		d.Advice = "Check that the prompt or schema has the field. If the run warns of an unknown key that means it, add that key as an alias."
	case namesCause(f.missed.Count, missed):
		d.Evidence += say(" %s are %s.", ofIts(f.missed.Count, missed, "the", "missed value"), usual).String()
		d.Causes = say("The model seems to take %s for no value, while the annotations count it.", usual).String()
		d.Advice = say("Say in the instructions that %s is to be given too. If it means no value, list it in emptyValues.", usual).String()
	case byAny > 1 && float64(byAny) >= leadingShare*float64(missed):
		d.Evidence += say(" Its annotated value was predicted under other fields %s, such as %s.", format.Plural(byAny, "time"), text(other.Path)).String()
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
func (f *fieldErrors) wrongValues(pattern *Diagnosis) *Diagnosis {
	incorrect, reason := f.counts.IncorrectValues(), f.leading((*ReasonCount).incorrect)
	d, words := f.diagnosis(WrongValues, incorrect, "are values that differ from their annotation"), explain(reason)
	if pattern != nil {
		d.errors = pattern.errors
		d.Causes = "The field's systematic mismatch accounts for half of them or more."
		d.Advice = "Mend that first, then read the wrong values that remain."
		return d
	}
	if reason.Why == value.ReasonOther && f.cured != nil {
		d.Evidence += " " + f.curedEvidence()
	} else {
		d.Evidence += fmt.Sprintf(" %s of those %s%s.", format.Count(reason.incorrect()), words.how, f.example(reason.Why))
	}
	f.advise(d, words)
	return d
}

func (f *fieldErrors) systematic() *Diagnosis {
	d, incorrect := &Diagnosis{Kind: SystematicMismatch, Field: f.Field}, f.counts.IncorrectValues()
	switch reason := f.patterned(); {
	case reason != nil && (f.mapping == nil || harmless(reason.Why)):
		words := explain(reason)
		d.errors = reason.incorrect()
		d.Evidence = fmt.Sprintf("%s %s%s.", ofIts(d.errors, incorrect, "its", "incorrect value"), words.how, f.example(reason.Why))
		if reason.F1IfForgiven != nil {
			d.Evidence += fmt.Sprintf(" Forgiving that would take F1 from %s to %s.", points(f.counts.F1()), points(reason.F1IfForgiven))
		}
		f.advise(d, words)
	case incorrect >= enoughErrors && f.cured != nil:
		d.errors = occurrences(f.cured) * incorrect / occurrences(f.pairs)
		d.Evidence = f.curedEvidence()
		f.advise(d, explanation{})
	case f.mapping != nil:
		d.errors = occurrences(f.mapping)
		d.Evidence = say("%s are always the same word for the same annotation, such as %s for %s.",
			ofIts(d.errors, incorrect, "its", "incorrect value"), text(f.mapping[0].Predicted), text(f.mapping[0].Annotated)).String()
		f.advise(d, explanation{})
	default:
		return nil
	}
	return d
}
