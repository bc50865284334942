package value

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestNumbers(t *testing.T) {
	for _, kind := range []Type{Number, Money} {
		checkExamples(t, examples{
			name: "spellings", rule: Rule{Type: kind},
			same: []string{
				"1200.77|$1,200.77|json:1200.77|1200.770", "1.234,56|1 234.56|1'234.56|1’234.56|1\u202f234,56|1234.56", "1,23,456|123456|123,456",
				"12,50|12.5|json:12.50", "(5)|-5|−5|5-|–5|json:-5|- 5|(-5)|-$5|$-5|($5)|$(5)", "1e3|1000|json:1E+3|1,000.00|10000e-1", "１２|12|١٢|१२",
				"0|-0|0.00|(0)|json:-0.0|0e5", ".5|0.5|,5|$.50", "+5|5|5.|5,-|5.--|005", "1.234.567|1,234,567|1234567", "1.500,-|1500",
				"12345678901234567890|12,345,678,901,234,567,890.0|json:12345678901234567890", "@1500|*1500|@ 1500|1500",
			},
			apart: []string{
				"12,50|1250", "-5|5", "json:true|1", "12345678901234567890|12345678901234567891", "json:12345678901234567890|json:12345678901234567891",
				"0.1|0.10000000000000001", "1e400|1e401", "(5|5|5)|--5|-5", "1,2,3|123", "12 34|1234", "1,234.567,8|1234.5678", "1-2|12|-12", "1/2|0.5|12",
			},
		}, examples{
			name: "units", rule: Rule{Type: kind},
			same: []string{
				"5%|5|5 %|５％", "$10|10 USD|10|US$10|usd 10|$10 USD|USD$10", "$10|CAD 10", "Rp 1.500,00|@1500|Rp.1500|IDR 1500|rp1500", "5 kr|SEK 5|5 kr.|kr 5,-",
				"5 zł|5 PLN|5 ZŁ", "R$ 5,00|BRL 5", "500円|¥500|JPY 500|￥５００", "€5|5 EUR|5 euros", "₿5|5",
			},
			apart: []string{"$5|€5|5%|£5|R$5|₿5|5 kr", "5 USD|5 CAD|5 EUR", "US$5|C$5", "5 kg|5|5 cup|5 XYZ", "$5 EUR|5", "5%%|5"},
		}, examples{
			name: "binary noise", rule: Rule{Type: kind},
			same:  []string{"json:11179.849999999999|11179.85", "json:0.30000000000000004|0.3", "json:0.9999999999999999|1", "json:-1.1000000000000001e2|-110"},
			apart: []string{"11179.849999999999|11179.85", "json:11179.8499999999|11179.85", "json:9007199254740993|json:9007199254740992"},
		}, examples{
			name: "not a number", rule: Rule{Type: kind}, same: []string{"n/a| n/a", "see  below|see below"}, apart: []string{"n/a|N/A|0"},
		})
	}
}

func TestDecimalSeparator(t *testing.T) {
	// These show what they mean, whatever the rule.
	evident := []string{
		"0,234|0.234|json:0.234", "1234,567|1234.567|json:1234.567", "1,23|1.23", "1,2345|1.2345", "1,234.00|1.234,00|1234", "json:1.234|1.2340", "1.234e3|1234",
	}
	point := []string{"1,234|1234|$1,234", "1.234|json:1.234", "-999,000|-999000"}
	checkExamples(t,
		examples{"unset", Rule{Type: Number}, append(point, evident...), []string{"1,234|1.234"}},
		examples{"point", with(Number, Options{DecimalSeparator: new(".")}), append(point, evident...), []string{"1,234|1.234"}},
		examples{"comma", with(Number, Options{DecimalSeparator: new(",")}), append(evident, "1.234|1234", "1,234|json:1.234"), []string{"1,234|1.234"}},
		examples{"none", with(Number, Options{DecimalSeparator: new("none")}), append(evident, "1.234|1,234|1234"), []string{"1.234|json:1.234"}},
	)
}

func TestNumberOptions(t *testing.T) {
	checkExamples(t, examples{
		name: "requireCurrency", rule: with(Money, Options{RequireCurrency: on}),
		same: []string{"$5|5 USD", "5|5.00|5%"}, apart: []string{"$5|5|€5"},
	}, examples{
		name: "tolerance", rule: with(Money, Options{Tolerance: new(0.01)}),
		same:  []string{"1.10|1.11|$1.105", "0.29|0.3", "-0.005|0.0050|0", "100000000000000000000.01|100000000000000000000.02", "1e400|10e399"},
		apart: []string{"1.10|1.1101|1.0899", "$1.10|€1.11", "100000000000000000000.01|100000000000000000000.03", "0|none", "1e400|2e400"},
	}, examples{
		name: "text options leave numbers exact", rule: with(Number, Options{IgnorePunctuation: on, Similarity: new(0.5)}),
		same: []string{"unknown|unknwn"}, apart: []string{"12.50|1250|-1250|1251", "n/a|.n.a."},
	}, examples{
		name: "ignoreWhitespace", rule: with(Number, Options{IgnoreWhitespace: on}), same: []string{"12 34|1234|1, 234"},
	})

	relative := NewMatcher(with(Number, Options{RelativeTolerance: new(10.0)}))
	both := NewMatcher(with(Number, Options{RelativeTolerance: new(10.0), Tolerance: new(1.0)}))
	for _, c := range []struct {
		m                    *Matcher
		annotated, predicted string
		want                 bool
	}{
		{relative, "100", "90", true}, {relative, "90", "100", false}, {relative, "-100", "-110", true}, {relative, "100", "110.0001", false},
		{relative, "0", "0.0001", false}, {relative, "0.7", "0.77", true}, {both, "0", "1", true}, {both, "100", "110", true}, {both, "100", "111", false},
	} {
		if got := matches(c.m, c.annotated, c.predicted); got != c.want {
			t.Errorf("%s against %s: match is %t", c.annotated, c.predicted, got)
		}
	}
}

// spellAmount writes cents in one of the ways that invoices do.
func spellAmount(r *rand.Rand, cents int64) string {
	marks := pick(r, ",.", ".,", " ,", " .", "'.", "\u00a0,")
	thousands, decimal := pick(r, "", marks[:len(marks)-1]), marks[len(marks)-1:]
	digits := strconv.FormatInt(max(cents, -cents)+1e18, 10)
	text := strings.TrimLeft(digits[1:len(digits)-3], "0") + digits[len(digits)-3:len(digits)-2]
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + thousands + text[at:]
	}
	text = strings.Replace(pick(r, "#", "€#", "# €", "EUR #", "#EUR"), "#", text+decimal+digits[len(digits)-2:], 1)
	if cents < 0 {
		text = strings.Replace(pick(r, "-#", "−#", "#-", "(#)"), "#", text, 1)
	}
	return text
}

func TestAmountsMatchByTheirDistanceInAnySpelling(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		cents := pick[int64](r, 0, 0, 1, 5)
		m := NewMatcher(with(Money, Options{Tolerance: new(float64(cents) / 100), DecimalSeparator: pick(r, nil, new(","), new("none"))}))
		a, gap := pick[int64](r, 1, -1)*(r.Int64N(1e17)>>r.IntN(57)), r.Int64N(7)
		textA, textP := spellAmount(r, a), spellAmount(r, a+gap*pick[int64](r, 1, -1))
		if got := matches(m, textA, textP); got != (gap <= cents) {
			t.Fatalf("%q against %q within %d cents: match is %t", textA, textP, cents, got)
		}
	}
}

func TestPlainNumbersAreReadAsStrconvDoes(t *testing.T) {
	r, plain := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`^\d+(\.\d*)?$`)
	for range 50000 {
		text := make([]byte, 1+r.IntN(10))
		for i := range text {
			text[i] = pick(r, []byte("012345678901234567890123456789012345678901234567890....,/:\xae\xb5\xff")...)
		}
		whole, fraction, pointed := strings.Cut(string(text), ".")
		want, _ := strconv.ParseUint(whole+fraction, 10, 64)
		mantissa, decimals, ok := plainNumber(text)
		if ok != plain.Match(text) || ok && (mantissa != want || decimals >= 0 != pointed || max(decimals, 0) != len(fraction)) {
			t.Fatalf("%q: got %d with %d decimals, %t", text, mantissa, decimals, ok)
		}
	}
}

var plainDecimal = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d{1,3})?$`)

func FuzzNumber(f *testing.F) {
	for _, seed := range [][2]string{
		{"1200.77", "$1,200.77"}, {"1.234", "1,234"}, {"(5)", "5-"}, {"1e3", "1000"}, {"Rp 1.500,-", "@1500"}, {"１２％", "12 ر.س"}, {"0.5", "0.51"},
		{"json:11179.849999999999", "1,23,456"}, {"USD$ 5", "5 kr."}, {"1e999999999999999", "-1e-400"},
	} {
		f.Add(seed[0], seed[1])
	}
	exact, tolerant := NewMatcher(Rule{Type: Number}), NewMatcher(with(Number, Options{Tolerance: new(0.01)}))
	matchers := matchersOf(Number)
	f.Fuzz(func(t *testing.T, a, p string) {
		for _, m := range matchers {
			checkLaws(t, m, a, p)
		}
		raw := rawOf(a)
		s := new(Scratch)
		if n, ok := exact.number(s, 0, s.normalize(raw.Text), raw.Kind); ok && n.exp > -1e14 && n.exp < 1e14 {
			if written := string(n.readBy('.').appendTo(nil)); !matches(exact, a, written) {
				t.Errorf("%q reads as %s, but does not match that", a, written)
			}
		}
		if !plainDecimal.MatchString(a) || !plainDecimal.MatchString(p) || len(a)+len(p) > 900 {
			return
		}
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(p)
		gap := x.Abs(x.Sub(x, y))
		if matches(exact, a, p) != (gap.Sign() == 0) || matches(tolerant, a, p) != (gap.Cmp(big.NewRat(1, 100)) <= 0) {
			t.Errorf("%s and %s are %s apart", a, p, gap)
		}
	})
}
