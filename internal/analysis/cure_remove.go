package analysis

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// A prefix or suffix is steady if it goes with steadyValues different values. With fewer, aliases say more.
	steadyValues = 3
	mostAffixes  = 3
)

// negation matches the affixes that turn a value into its opposite.
var negation = regexp.MustCompile(`(?i)^(?:not?|non|without|nicht|kein|sans|sin)[- ]$`)

// steadyAffixes returns patterns for the texts that one side of many wrong pairs has before or after the other side.
func (f *fieldErrors) steadyAffixes() []string {
	m := value.NewMatcher(f.rule)
	values, counts := map[string]int{}, map[string]int64{}
	for _, pair := range f.pairs {
		if pair.Reason == value.ReasonSign || pair.Reason == value.ReasonScale || pair.Reason == value.ReasonUnit || score.IsAnyOf(pair.Predicted) {
			continue
		}
		for _, pattern := range affixPatterns(m.Remainder(pair.Annotated), m.Remainder(pair.Predicted)) {
			values[pattern]++
			counts[pattern] += pair.Count
		}
	}
	maps.DeleteFunc(counts, func(pattern string, _ int64) bool { return values[pattern] < steadyValues })
	patterns := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	return patterns[:min(len(patterns), mostAffixes)]
}

// affixPatterns returns patterns for what the longer of two texts has before and after the shorter one.
func affixPatterns(part, whole string) (patterns []string) {
	if len(part) > len(whole) {
		part, whole = whole, part
	}
	prefix, suffix, found := strings.Cut(whole, part)
	if strings.HasSuffix(whole, part) {
		prefix, suffix = strings.TrimSuffix(whole, part), ""
	}
	if !found || !mayRemove(prefix) || !mayRemove(suffix) || splitsWord(prefix, part) || splitsWord(part, suffix) || isSign(prefix, part, suffix) {
		return nil
	}
	if prefix != "" {
		patterns = append(patterns, "^"+regexp.QuoteMeta(prefix))
	}
	if suffix != "" {
		patterns = append(patterns, regexp.QuoteMeta(suffix)+"$")
	}
	return patterns
}

// mayRemove rules out the affixes whose loss changes a value: digits and negations.
func mayRemove(affix string) bool {
	return utf8.RuneCountInString(affix) <= longestWord && !strings.ContainsFunc(affix, unicode.IsDigit) && !negation.MatchString(affix)
}

// splitsWord reports whether two texts meet inside a word, in a script that has spaces between its words.
func splitsWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	isCased := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) }
	return isCased(last) && isCased(first)
}

// isSign reports whether the affixes make a number negative, or a fraction.
func isSign(prefix, part, suffix string) bool {
	first, _ := utf8.DecodeRuneInString(part)
	return unicode.IsDigit(first) && slices.Contains([]string{"-", ".", "()", "△", "▲"}, prefix+suffix) && suffix != "."
}
