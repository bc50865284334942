package value

import "testing"

func TestHowValuesMatched(t *testing.T) {
	text, money := Rule{Type: Text}, Rule{Type: Money}
	loose := with(Text, Options{IgnoreCase: on, IgnoreWhitespace: on, IgnorePunctuation: on, Similarity: new(0.8)})
	tolerant := with(Money, Options{Tolerance: new(0.05), DecimalSeparator: new(DecimalComma)})
	rewriting := with(Text, Options{Remove: []string{"^Unit "}, ValueAliases: states, IgnoreCase: on})
	for _, c := range []struct {
		rule                 Rule
		annotated, predicted string
		want                 Match
	}{
		{text, "Acme", "Acme", MatchExact},
		{money, "json:493.2", "493.2", MatchExact},
		{text, "Oﬃce  1", "Office 1", MatchTypography},
		{money, "n/a ", "n/a", MatchTypography},
		{money, "493.20", "493.2", MatchNumber},
		{money, "5\u00a0€", "5", MatchNumber},
		{money, "Rp 64.000", "64.000", MatchNumber},
		{with(Money, Options{IgnoreCase: on}), "usd 5", "USD 5", MatchNumber},
		{with(Money, Options{IgnoreCase: on}), "n/a", "N/A", MatchCase},
		{tolerant, "5.00", "5", MatchNumber},
		{tolerant, "json:12.375", "12,375", MatchNumber},
		{tolerant, "5.00", "5.01", MatchTolerance},
		{tolerant, "Rp 64,000", "64000.01", MatchTolerance},
		{Rule{Type: Date}, "2022-06-21", "21 June 2022", MatchDate},
		{with(Text, Options{CompareAs: new(AsDate)}), "2022-06-21", "21 June 2022", MatchDate},
		{Rule{Type: Boolean}, "json:true", "Yes", MatchBoolean},
		{Rule{Type: Choice, Choices: states}, "WI", "wi", MatchCase},
		{Rule{Type: Choice, Choices: states}, "WI", "Wisconsin", MatchAlias},
		{loose, "Acme", "ACME", MatchCase},
		{loose, "AB 12", "ab12", MatchWhitespace},
		{loose, "Acme, Inc.", "acme inc", MatchPunctuation},
		{loose, "Smith", "Smyth", MatchSimilarity},
		{rewriting, "Unit 7", "7", MatchRemoved},
		{rewriting, "Unit a", "Unit A", MatchCase},
		{rewriting, "Unit WI", "Wisconsin", MatchAlias},
	} {
		m, s := NewMatcher(c.rule), new(Scratch)
		textA, textP := rawOf(c.annotated).Text, rawOf(c.predicted).Text
		if !matches(m, c.annotated, c.predicted) {
			t.Errorf("%q does not match %q", c.annotated, c.predicted)
			continue
		}
		got, stored := m.How(s, parsed(m, s, c.annotated), parsed(m, s, c.predicted), textA, textP), m.HowStored(s, textA, textP)
		if got != c.want || stored != c.want {
			t.Errorf("%q and %q: got %s, and %s when stored; want %s", c.annotated, c.predicted, got, stored, c.want)
		}
	}
}

func TestStoredValuesThatNoLongerMatchAreNamedByTheirRule(t *testing.T) {
	for _, c := range []struct {
		rule                 Rule
		annotated, predicted string
		want                 Match
	}{
		{Rule{Type: Money}, "75¢", "75", MatchNumber},
		{Rule{Type: Date}, "Oct 21-24", "2024-10-21", MatchDate},
		{with(Text, Options{IgnorePunctuation: on}), "2.5 mg", "25 mg", MatchPunctuation},
	} {
		if got := NewMatcher(c.rule).HowStored(new(Scratch), []byte(c.annotated), []byte(c.predicted)); got != c.want {
			t.Errorf("%q and %q: got %s, want %s", c.annotated, c.predicted, got, c.want)
		}
	}
}
