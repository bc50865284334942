package value

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func everyRule() (rules []Rule) {
	for _, o := range []Options{
		{},
		{DecimalSeparator: new(DecimalComma), DateOrder: new(DayFirst), RequireCurrency: on, IgnoreCase: on},
		{DecimalSeparator: new(DecimalNone), DateOrder: new(MonthFirst), IgnoreWhitespace: on, IgnorePunctuation: on},
		{Tolerance: new(1.0), Similarity: new(0.7)},
		{RelativeTolerance: new(50.0), Similarity: new(0.5), IgnoreCase: on},
	} {
		rules = append(rules, with(Text, o), with(Number, o), with(Date, o), with(Boolean, o), Rule{Choice, o, states})
	}
	return rules
}

func matchersOf(kind Type) (matchers []*Matcher) {
	for _, rule := range everyRule() {
		if rule.Type == kind {
			matchers = append(matchers, NewMatcher(rule))
		}
	}
	return matchers
}

// checkLaws checks what must hold for any two texts, and what the alignment of large tables relies on.
func checkLaws(t *testing.T, m *Matcher, textA, textP string) {
	t.Helper()
	must := func(holds bool, law string) {
		t.Helper()
		if !holds {
			t.Fatalf("%q and %q by %+v: broken: %s", textA, textP, *m, law)
		}
	}
	s, rawA, rawP := new(Scratch), rawOf(textA), rawOf(textP)
	a, p := parsed(m, s, textA), parsed(m, s, textP)
	must((a.Key == 0) == Blank(rawA.Text), "only blank text is no value")
	padded := m.Parse(s, []byte("\u00a0"+string(rawA.Text)+"\n"), rawA.Kind)
	must(padded.Key == a.Key && padded.Detail == a.Detail, "padding, which takes the long way, changes nothing")
	if a.Key == 0 || p.Key == 0 {
		return
	}
	must(m.Match(s, a, parsed(m, s, textA)), "a value matches itself")
	match := m.Match(s, a, p)
	must(m.tolerance.percent > 0 || match == m.Match(s, p, a), "matching is symmetric")
	if !match {
		reason, doubt := m.Explain(s, rawA, rawP)
		must(reason != ReasonNone && reason != ReasonOtherField, "a mismatch has a reason")
		must(doubt == NoDoubt || slices.ContainsFunc(cures(*m, doubt), func(m Matcher) bool { return matches(&m, textA, textP) }), "an option cures a doubt")
		if how := folding(1) << (reason - ReasonCase); m.class == classText && reason >= ReasonCase && reason <= ReasonPunctuation {
			cured := *m
			cured.folding, cured.direct = m.folding|how, false
			must(matches(&cured, textA, textP), "the option that a reason names cures it")
		}
		return
	}
	must(a == p || a.Slack() != 0 || p.Slack() != 0, "values without slack match only when equal")
	if a.Fuzzy() && p.Fuzzy() {
		forth, _ := m.Neighbourhood(s, []Value{p}).Find(nil, a)
		back, _ := m.Neighbourhood(s, []Value{a}).Find(nil, p)
		must(len(forth) == 1 && len(back) == 1, "matching values are each other's neighbours")
	} else {
		must(a.Key == p.Key, "matching values share a key")
	}
}

func cures(m Matcher, doubt Doubt) []Matcher {
	a, b := m, m
	if doubt == DoubtSeparator {
		a.decimal, b.decimal = ',', DecimalNone[0]
	} else {
		a.order, b.order = dayFirst, monthFirst
	}
	return []Matcher{a, b}
}

var pieces = strings.Split("0|1|3|4|12|234|000|2024|.|,|-|/|:| |'|(|)|e|%|$|€|USD|kr|@|Jun|T|年|１|٣|a|A|ß|SS|é|e\u0301|’|\u00a0|\xff|y|no|WI|03/04/2024|2024-03-04| 10:30|1.234", "|")

func TestLawsHoldForAnyText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, rule := range everyRule() {
		m := NewMatcher(rule)
		for range 4000 {
			parts := make([]string, 1+r.IntN(5))
			for i := range parts {
				parts[i] = pick(r, pieces...)
			}
			a := strings.Join(parts, "")
			parts[r.IntN(len(parts))] = pick(r, "", pick(r, pieces...))
			checkLaws(t, m, a, strings.Join(parts, ""))
		}
	}
}

func TestPlainTextIsWhatNormalizingKeeps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50000 {
		text := make([]byte, 1+r.IntN(30))
		for i := range text {
			text[i] = pick(r, []byte("!~aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa      \x1f\t\x80\xff")...)
		}
		want := strings.Join(strings.Fields(string(text)), " ") == string(text) && !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > '~' })
		if isPlain(text) != want {
			t.Fatalf("%q: want %t", text, want)
		}
	}
}

func levenshtein(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func TestEditDistanceEqualsTheTextbooks(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 1)), new(Scratch)
	for range 3000 {
		alphabet := []rune(pick(r, "ab", "abcdefghijklmnopqrstuvwxyz ", "aä東😀á"))
		a := make([]rune, r.IntN(pick(r, 10, 70, 400)))
		for i := range a {
			a[i] = pick(r, alphabet...)
		}
		b := slices.Clone(a)
		for range r.IntN(1 + pick(r, 3, len(a))) {
			at := r.IntN(len(b) + 1)
			b = slices.Replace(b, at, min(len(b), at+r.IntN(2)), []rune{pick(r, alphabet...)}[:r.IntN(2)]...)
		}
		textA, textB, distance := []byte(string(a)), []byte(string(b)), levenshtein(a, b)
		if !s.withinEdits(textA, textB, distance) || distance > 0 && s.withinEdits(textA, textB, distance-1) ||
			lettersOf(textA).leastEdits(lettersOf(textB)) > distance {
			t.Fatalf("%q and %q are %d edits apart", textA, textB, distance)
		}
	}
}
