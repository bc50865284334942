package analysis

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// steadyShare is how much of a text's use in a field must be for one annotation, for it to be another word for that.
	steadyShare = 0.9
	// longestWord is the most characters that an alias, or a text to remove, is proposed with.
	longestWord = 60
)

// mayMap reports whether aliases could be the cure.
func (f *fieldErrors) mayMap() bool {
	return f.counts.IncorrectValues() >= enoughErrors && slices.Contains([]value.Type{value.Text, value.Choice, value.Boolean}, f.Type)
}

// entryOf returns the position of the alternative that a text names, or -1.
func entryOf(alternatives []value.Alternative, text string, equal func(a, b string) bool) int {
	names := func(name string) bool { return equal(name, strings.TrimSpace(text)) }
	return slices.IndexFunc(alternatives, func(a value.Alternative) bool { return names(a.Value) || slices.ContainsFunc(a.Aliases, names) })
}

func sameText(a, b string) bool { return a == b }

// meansAnother reports whether a prediction has a meaning of its own, and so is a mistake however steady it is.
func (f *fieldErrors) meansAnother(w query.WrongPair) bool {
	reads := func(t value.Type, text string) bool { return value.ReadsAs(t, []byte(text), record.String) }
	bothRead := func(t value.Type) bool { return reads(t, w.Predicted) && reads(t, w.Annotated) }
	return entryOf(f.Choices, w.Predicted, strings.EqualFold) >= 0 || entryOf(f.rule.Options.ValueAliases, w.Predicted, sameText) >= 0 ||
		f.Type == value.Boolean && reads(value.Boolean, w.Predicted) || bothRead(value.Number) || bothRead(value.Date)
}

// mayBeAlias reports whether a wrong pair could be two words for one thing.
func (f *fieldErrors) mayBeAlias(w query.WrongPair) bool {
	return w.Count > 1 && w.Reason != value.ReasonOtherField && !score.IsAnyOf(w.Annotated) && !score.IsAnyOf(w.Predicted) &&
		max(utf8.RuneCountInString(w.Annotated), utf8.RuneCountInString(w.Predicted)) <= longestWord && !f.meansAnother(w)
}

// setMapping keeps those of some pairs that are steady, if they are half of the field's incorrect values.
func (f *fieldErrors) setMapping(pairs []query.WrongPair, steady func(query.WrongPair) bool) {
	f.mapping = slices.DeleteFunc(slices.Clone(pairs), func(w query.WrongPair) bool { return !steady(w) })
	if !f.mayMap() || 2*occurrences(f.mapping) < f.counts.IncorrectValues() {
		f.mapping = nil
	}
}

// findMappings sets the mapping of fields in which half of the incorrect values are other words for their annotation.
func (dx *diagnoser) findMappings(ctx context.Context, fields []*fieldErrors) error {
	var wanted []query.FieldText
	for _, f := range fields {
		f.setMapping(f.pairs, f.mayBeAlias)
		for _, w := range f.mapping {
			wanted = append(wanted, query.FieldText{Field: f.ID, Text: w.Predicted})
		}
	}
	uses, err := dx.reader.TextUses(ctx, dx.View, wanted)
	if err != nil {
		return err
	}
	for _, f := range fields {
		f.setMapping(f.mapping, func(w query.WrongPair) bool {
			return float64(w.Count) >= steadyShare*float64(uses[query.FieldText{Field: f.ID, Text: w.Predicted}])
		})
		if f.mapping != nil {
			cured := f.curedBy(f.aliasOptions(f.mapping), f.mapping)
			f.setMapping(cured, func(query.WrongPair) bool { return true })
		}
	}
	return nil
}

// aliasOptions returns the field's valueAliases with a mapping among them.
func (f *fieldErrors) aliasOptions(mapping []query.WrongPair) value.Options {
	entries := slices.Clone(f.rule.Options.ValueAliases)
	for _, pair := range mapping {
		if entryOf(entries, pair.Predicted, sameText) >= 0 {
			continue
		}
		i := entryOf(entries, pair.Annotated, sameText)
		if i < 0 {
			i = len(entries)
			entries = append(entries, value.Alternative{Value: strings.TrimSpace(pair.Annotated)})
		}
		entries[i].Aliases = append(slices.Clip(entries[i].Aliases), strings.TrimSpace(pair.Predicted))
	}
	return value.Options{ValueAliases: entries}
}
