package value

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"

	"github.com/fieldscore/fieldscore/internal/fault"
)

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func everyRule() (rules []Rule) {
	for _, o := range []Options{
		{},
		{DecimalSeparator: new(DecimalComma), DateOrder: new(DayFirst), RequireCurrency: on, IgnoreCase: on},
		{DecimalSeparator: new(DecimalNone), DateOrder: new(MonthFirst), IgnoreWhitespace: on, IgnorePunctuation: on},
		{Tolerance: new(1.0), Similarity: new(0.7)},
		{RelativeTolerance: new(50.0), Similarity: new(0.5), IgnoreCase: on},
		{DateOrder: new(YearFirst), StrictDigits: on, CompareAs: new(AsNumber), Tolerance: new(0.01)},
		{Remove: []string{"^a", `\(.*\)`}, ValueAliases: []Alternative{{Value: "12", Aliases: []string{"y", "Jun"}}}, IgnorePunctuation: on},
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
	normal := slices.Clone(s.normalize(rawA.Text))
	must(bytes.Equal(normal, s.normalize(normal)), "normal text stays as it is")
	match := m.Match(s, a, p)
	must(match == m.Match(s, s.AnyOf(parsed(m, s, "other"), a), p) || matches(m, "other", textP), "an anyOf matches what one of its values does")
	must(!m.Match(s, a, Unreadable(rawA.Text)), "an unreadable value matches nothing")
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
	how := m.How(s, a, p, rawA.Text, rawP.Text)
	must(how != MatchNone && (how == MatchExact) == bytes.Equal(rawA.Text, rawP.Text), "a match is exact if the texts are equal")
	must(how != MatchTolerance || m.tolerance != tolerance{}, "only a tolerance is named as one")
	must(how != MatchSimilarity || m.similarity > 0, "only a similarity is named as one")
	stored := m.HowStored(s, rawA.Text, rawP.Text)
	must(stored == how || how == MatchTolerance && stored == MatchNumber, "stored texts tell how they matched")
	if a.Several() || p.Several() {
		return
	}
	must(a == p || a.Slack() != 0 || p.Slack() != 0, "values without slack match only when equal")
	if a.Fuzzy() && p.Fuzzy() {
		forth := m.Neighbourhood(s, []Value{p}).Find(nil, a)
		back := m.Neighbourhood(s, []Value{a}).Find(nil, p)
		must(len(forth) == 1 && len(back) == 1, "matching values are each other's neighbours")
	} else {
		must(a.Key == p.Key, "matching values share a key")
	}
}

func cures(m Matcher, doubt Doubt) []Matcher {
	a, b := m, m
	if doubt == DoubtSeparator {
		a.decimal, b.decimal = ',', DecimalNone[0]
		return []Matcher{a, b}
	}
	a.class, b.class, m.class = classDate, classDate, classDate
	a.order, b.order, m.order = dayFirst, monthFirst, yearFirst
	return []Matcher{a, b, m}
}

var pieces = strings.Split("0|1|3|4|12|234|000|2024|.|,|-|/|:| |'|(|)|e|%|$|€|USD|kr|@|Jun|T|年|１|٣|a|A|ß|SS|é|e\u0301|’|\u00a0|\xff|y|no|WI|03/04/2024|2024-03-04| 10:30|1.234|Rp |万|億|¢|△| CR|kg|/-|¥|ﬁ|\u200b|ﾞ|45366|令和| pm|23-11-28|58|.000", "|")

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

func TestEditDistanceEqualsTheLibrarys(t *testing.T) {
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
		textA, textB, distance := []byte(string(a)), []byte(string(b)), levenshtein.ComputeDistance(string(a), string(b))
		if !s.withinEdits(textA, textB, distance) || distance > 0 && s.withinEdits(textA, textB, distance-1) ||
			lettersOf(textA).leastEdits(lettersOf(textB)) > distance {
			t.Fatalf("%q and %q are %d edits apart", textA, textB, distance)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range [][3]string{
		{"Oﬃce\u200b ｹｰﾌﾞﾙ", "Office ケーブル", "^O"}, {`3' - 0"`, "-.5 %", "[（）]"}, {"Unit 7", "7", `(?i)^unit\s*`}, {"e\u00ad\u0301㎡", "\xff", "é|–"},
	} {
		f.Add(seed[0], seed[1], seed[2])
	}
	matchers := matchersOf(Text)
	f.Fuzz(func(t *testing.T, a, p, pattern string) {
		for _, m := range matchers {
			checkLaws(t, m, a, p)
		}
		rule := with(Text, Options{Remove: []string{pattern}})
		if err := rule.Validate(); err == nil {
			checkLaws(t, NewMatcher(rule), a, p)
		} else if !fault.Is(err, fault.BadInput) {
			t.Errorf("the pattern %q: %v", pattern, err)
		}
	})
}

// BenchmarkEditDistance sets the bounded distance against the library that the module has for suggestions.
func BenchmarkEditDistance(b *testing.B) {
	for _, length := range []int{20, 100, 1000} {
		r := rand.New(rand.NewPCG(1, 1))
		textA := make([]byte, length)
		for i := range textA {
			textA[i] = byte('a' + r.IntN(26))
		}
		textB := slices.Clone(textA)
		for at := 2; at < length; at += 10 {
			textB[at] = '#'
		}
		limit := allowedEdits(typoSimilarity, length)
		b.Run(fmt.Sprint("own-", length), func(b *testing.B) {
			s := new(Scratch)
			for b.Loop() {
				s.withinEdits(textA, textB, limit)
			}
		})
		b.Run(fmt.Sprint("library-", length), func(b *testing.B) {
			stringA, stringB := string(textA), string(textB)
			for b.Loop() {
				levenshtein.ComputeDistance(stringA, stringB)
			}
		})
	}
}
