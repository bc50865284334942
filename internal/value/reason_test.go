package value

import "testing"

func TestReasons(t *testing.T) {
	text, money, date := Rule{Type: Text}, Rule{Type: Money}, Rule{Type: Date}
	tolerant, dayFirst := with(Money, Options{Tolerance: new(0.05)}), with(Date, Options{DateOrder: new(DayFirst)})
	for _, c := range []struct {
		rule                 Rule
		annotated, predicted string
		reason               Reason
		doubt                Doubt
	}{
		{money, "5", "(5.00)", ReasonSign, NoDoubt},
		{money, "-5", "5", ReasonSign, NoDoubt},
		{tolerant, "5", "-5.01", ReasonSign, NoDoubt},
		{money, "1.234", "1234", ReasonSeparator, DoubtSeparator},
		{money, "1.234", "1,234", ReasonSeparator, DoubtSeparator},
		{money, "json:1.234", "1,234", ReasonSeparator, DoubtSeparator},
		{with(Money, Options{DecimalSeparator: new(".")}), "1.234", "1234", ReasonSeparator, NoDoubt},
		{money, "json:1.234", "1234", ReasonScale, NoDoubt},
		{money, "12,50", "1250", ReasonScale, NoDoubt},
		{money, "5%", "0.05", ReasonScale, NoDoubt},
		{money, "$5", "€5", ReasonUnit, NoDoubt},
		{with(Money, Options{RequireCurrency: on}), "$5", "5", ReasonUnit, NoDoubt},
		{money, "5", "-50", ReasonOther, NoDoubt},
		{money, "12345.67", "12345.68", ReasonOther, NoDoubt},
		{money, "125", "25", ReasonOther, NoDoubt},
		{tolerant, "5", "6", ReasonOther, NoDoubt},
		{money, "5", "5 net", ReasonPartial, NoDoubt},
		{money, "5 CR", "5 DR", ReasonSign, NoDoubt},
		{money, "5 kg", "5 lb", ReasonUnit, NoDoubt},
		{money, "75¢", "75", ReasonScale, NoDoubt},
		{money, "Rp 64.000", "json:64.000", ReasonScale, NoDoubt},
		{money, "45366", "2024-03-15", ReasonOther, DoubtDayNumber},
		{text, "4/3/2024", "45355", ReasonOther, DoubtDayNumber},
		{money, "45366", "2024-03-16", ReasonOther, NoDoubt},
		{date, "23-11-28", "2023-11-28", ReasonOther, DoubtDateOrder},
		{with(Text, Options{Remove: []string{"^Unit "}}), "Unit a", "A", ReasonCase, NoDoubt},
		{money, "n/a", "N/A", ReasonCase, NoDoubt},
		{money, "12.3.4", "1234", ReasonOther, NoDoubt},

		{date, "2024-03-04", "2024-04-03", ReasonDayMonthSwapped, NoDoubt},
		{date, "03/04/2024", "04/03/2024", ReasonDayMonthSwapped, NoDoubt},
		{date, "2024-04-03", "03/04/2024", ReasonDayMonthSwapped, DoubtDateOrder},
		{date, "03/04/2024", "4 March 2024", ReasonDayMonthSwapped, DoubtDateOrder},
		{date, "03.04.2024", "2024-03-04", ReasonDayMonthSwapped, DoubtDateOrder},
		{dayFirst, "03/04/2024", "2024-03-04", ReasonDayMonthSwapped, NoDoubt},
		{date, "2022-06-21", "21 June", ReasonYearMissing, NoDoubt},
		{date, "2022-03-04", "03/04", ReasonYearMissing, NoDoubt},
		{date, "6月21日", "2022-06-21", ReasonYearMissing, NoDoubt},
		{date, "2022-06-21", "22 June", ReasonOther, NoDoubt},
		{date, "2022-06-21", "2022-06-22", ReasonOther, NoDoubt},
		{date, "2022-06-21 10:00", "2022-06-21 11:00", ReasonOther, NoDoubt},

		{text, "Acme Ltd", "ACME LTD", ReasonCase, NoDoubt},
		{text, "Straße", "STRASSE", ReasonCase, NoDoubt},
		{text, "60.000", "60,000", ReasonSeparator, NoDoubt},
		{text, "9.500,00", "9,500.00", ReasonSeparator, NoDoubt},
		{text, "2.5 mg", "25 mg", ReasonTypo, NoDoubt},
		{text, "AB 12", "AB12", ReasonWhitespace, NoDoubt},
		{text, "Acme, Inc.", "Acme Inc", ReasonPunctuation, NoDoubt},
		{with(Text, Options{IgnoreCase: on}), "Acme, Inc.", "ACME INC", ReasonPunctuation, NoDoubt},
		{text, "Acme", "Acme Holdings", ReasonPartial, NoDoubt},
		{text, "Acme Holdings", "Holdings", ReasonPartial, NoDoubt},
		{text, "(Qty=4.00)", "4.00", ReasonPartial, NoDoubt},
		{text, "1", "10 boxes x1", ReasonPartial, NoDoubt},
		{text, "Holdings", "Hold", ReasonPartial, NoDoubt},
		{text, "東京都港区芝公園", "港区", ReasonPartial, NoDoubt},
		{text, "5,500", "0", ReasonOther, NoDoubt},
		{text, "Holdings", "in", ReasonOther, NoDoubt},
		{text, "Smith", "Smyth", ReasonTypo, NoDoubt},
		{text, "Müller", "Muller", ReasonTypo, NoDoubt},
		{text, "Jörg", "Jorg", ReasonOther, NoDoubt},
		{text, "Smith", "Smyte", ReasonOther, NoDoubt},
		{Rule{Type: Boolean}, "yes", "no", ReasonOther, NoDoubt},
		{Rule{Type: Choice, Choices: states}, "Wisconsin", "Wisconsen", ReasonTypo, NoDoubt},
	} {
		m := NewMatcher(c.rule)
		if matches(m, c.annotated, c.predicted) {
			t.Errorf("%q matches %q", c.annotated, c.predicted)
		}
		if reason, doubt := m.Explain(new(Scratch), rawOf(c.annotated), rawOf(c.predicted)); reason != c.reason || doubt != c.doubt {
			t.Errorf("%q against %q: got %s with doubt %d, want %s with %d", c.annotated, c.predicted, reason, doubt, c.reason, c.doubt)
		}
	}
}
