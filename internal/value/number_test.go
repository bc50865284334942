package value

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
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
				"1e400|1e401", "(5|5|5)|--5|-5", "1,2,3|123", "12 34|1234", "1,234.567,8|1234.5678", "1-2|12|-12", "1/2|0.5|12",
			},
		}, examples{
			name: "units", rule: Rule{Type: kind},
			same: []string{
				"5%|5|5 %|５％", "$10|10 USD|10|US$10|usd 10|$10 USD|USD$10", "$10|CAD 10", "Rp 1.500,00|@1500|Rp.1500|IDR 1500|rp1500", "5 kr|SEK 5|5 kr.|kr 5,-",
				"5 zł|5 PLN|5 ZŁ", "R$ 5,00|BRL 5", "500円|¥500|JPY 500|￥５００", "€5|5 EUR|5 euros", "₿5|5",
			},
			apart: []string{"$5|€5|5%|£5|R$5|₿5|5 kr", "5 USD|5 CAD|5 EUR", "US$5|C$5", "5|5 cup|5 XYZ|kg 5", "$5 EUR|5", "5%%|5"},
		}, examples{
			name: "binary noise", rule: Rule{Type: kind},
			same: []string{"0.1|0.10000000000000001|0.10000000000000000555", "76.27999999999999|$76.28|76,27999999999999", "-26.669999999999643|-26.67",
				"12345678901.230001|12345678901.23", "0.3333333333333333|json:0.3333333333333333|0.33333333333333331",
				"json:11179.849999999999|11179.849999999999|11179.85", "json:0.30000000000000004|0.3", "json:0.9999999999999999|1", "json:-1.1000000000000001e2|-110"},
			apart: []string{
				"json:11179.8499999999|11179.85", "json:9007199254740993|json:9007199254740992", "4000000000000001|4000000000000000",
				"1.000000000000000001|1|1.000000000000000002", "0.1234567890123456|0.1234567890123457|0.123456789012",
				"json:12345678901234.56|json:12345678901234.57", "390635313619166.91|390635313619166.9", "1000.0001234567891|1000",
			},
		}, examples{
			name: "currencies without a minor unit", rule: Rule{Type: kind},
			same: []string{
				"Rp 64.000|64000|IDR 64,000|Rp64.000,-", "Rp 64.000|64.000", "CLP 64.000|$64.000", "25.000 ₫|25000", "1.500 Ft|1500 HUF", "₩1.500|1500", "¥1.500|1.5",
			},
			apart: []string{"Rp 64.000|64|json:64000000", "Rp 64.000|json:64.000", "Rp 64.000|Rp 64|€64.000", "Rp 64.500|64.50"},
		}, examples{
			name: "cents", rule: Rule{Type: kind},
			same:  []string{"75¢|0.75|$0.75|75 cents|USD .75|７５￠", "50 pence|£0.50", "¢500|500"},
			apart: []string{"75¢|75|$75¢|£0.75"},
		}, examples{
			name: "closing marks", rule: Rule{Type: kind},
			same: []string{
				"2200|¥2,200-|￥２，２００－|¥2,200ー|¥2,200.-|金2,200円也|2,200円-", "2200元整|CNY 2200", "235000|Rs. 2,35,000/-|₹2,35,000.00/-|235000/=|Rs 235000/- only|235000 Rs/-|235.000,=",
				"-2200|2,200-|-¥2,200-|▲¥2,200|¥△2,200|△ 2,200|JPY 2,200-|¥2,200.00-",
			},
			apart: []string{"△5|5|-△5"},
		}, examples{
			name: "credit and debit", rule: Rule{Type: kind},
			same:  []string{"3,410.00 CR|3410Cr|CR 3410|$3,410 cr.|3410 (CR)|3410 credit", "82.40Dr|82.4 DR|Dr. 82.40|82,40 Soll"},
			apart: []string{"15 CR|15 DR|15|-15|15 CR DR"},
		}, examples{
			name: "powers of ten", rule: Rule{Type: kind},
			same: []string{
				"45000|4.5万円|4万5千円|4万5,000円|45千円", "4만 5000원|45000", "120000000|1億2000万|1億2千万円|1.2億|120百万円|1億2,000万円", "1.2亿元|120000000", "25000000|2千5百万", "12340|1.234万円",
				"-3000000|△3百万円", "2500000|2.5 million|$2.5M|$2.5m|25 lakh", "2500000|2,5 Mio. €|2500 TEUR", "Rp 2,5 juta|2500000", "5千克|5 kg",
			},
			apart: []string{"3万5|35000|30005", "1万2億|200010000", "5M|5", "5 kg million|5000000"},
		}, examples{
			name: "measures", rule: Rule{Type: kind},
			same: []string{
				"12.0 kg|12|12KG|12 kilograms|12 Kilogramm|12㎏|12 KGS|12 кг", "90 LBS|90 lb.|90 pounds|90", "90 pounds|£90", "5 m²|5 m2|5 sq. m|5 square meters|5㎡",
				"5%|%5|5 percent|5 per cent", "20 °C|20℃|20 ° C", "30 days|30 Tage|30", "3 pcs|3 Stk.|3 ea", "8 feet|8'|8",
			},
			apart: []string{"5 kg|5 lb|5 g|$5|5%|5 kg lb", "1 kg|1000 g", "5 mW|5 MW", "20 °C|20 °F", `8 feet|8 HUF|8"`, "12 months|12 years"},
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
		name: "tolerance keeps marks and spellings", rule: with(Money, Options{Tolerance: new(0.01)}),
		same: []string{"15.00 CR|15.01 CR", "Rp 64.000|64.000", "Rp 64.000|64000.01"}, apart: []string{"15.00 CR|15.01 DR|15.01", "Rp 64.000|64.001"},
	}, examples{
		name: "in a number field", rule: Rule{Type: Number},
		same: []string{"8 ft|8 FT|8 Ft|8 feet", "8 Ft|8 HUF", "5 m|5 meters"}, apart: []string{"8 ft|8 HUF", "8 FT|8 HUF", "50p|0.5", "5k|5000"},
	}, examples{
		name: "in a money field", rule: Rule{Type: Money},
		same: []string{"8 FT|8 HUF", "50p|£0.50", "75c|75 ct|€0.75", "5k|5000", "R 100|100 ZAR"},
	}, examples{
		name: "strictDigits", rule: with(Number, Options{StrictDigits: on}),
		same: []string{"1200|1,200|1200.0|json:1200|json:12e2|1.2e+3|1200 kg", "0|0.0", "0.5|.5"}, apart: []string{"1200|01200|001200|12E2|1200G"},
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
		{"1億2千万5,000円", "△4.5万"}, {"Rp 64.000", "64.000"}, {"75¢", "$2.5M (CR)"}, {"5 sq. ft.", "Rs 900/- only"}, {"¥2,200-", "0.10000000000000001"},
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
		if n := exact.number(s, 0, s.normalize(raw.Text), raw.Kind); n != nil && n.entry == 0 && len(n.digits) < floatDigits && n.exp > -1e14 && n.exp < 1e14 {
			if written := string(n.appendTo(nil, n.expBy('.'))); !matches(exact, a, written) {
				t.Errorf("%q reads as %s, but does not match that", a, written)
			}
		}
		if !plainDecimal.MatchString(a) || !plainDecimal.MatchString(p) || len(a)+len(p) > 900 {
			return
		}
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(p)
		gap := new(big.Rat).Sub(x, y)
		gap.Abs(gap)
		if max(len(a), len(p)) > floatDigits {
			// Either may hold noise, which is never more than a billionth.
			if matches(exact, a, p) && gap.Mul(gap, big.NewRat(1e9, 1)).Cmp(x.Abs(x)) > 0 {
				t.Errorf("%s matches %s", a, p)
			}
			return
		}
		if matches(exact, a, p) != (gap.Sign() == 0) || matches(tolerant, a, p) != (gap.Cmp(big.NewRat(1, 100)) <= 0) {
			t.Errorf("%s and %s are %s apart", a, p, gap)
		}
	})
}

func TestSumsOfFloatsMatchTheirDecimalAndNoOther(t *testing.T) {
	r, m := rand.New(rand.NewPCG(1, 1)), NewMatcher(Rule{Type: Money})
	for range 20000 {
		a, b := r.Int64N(1e11)>>r.IntN(30), r.Int64N(1e11)>>r.IntN(30)
		sum := float64(a)/100 + float64(b)/100
		printed := pick(r, "", "json:") + pick(r, strconv.FormatFloat(sum, 'f', -1, 64), strconv.FormatFloat(sum, 'g', 17, 64))
		if !matches(m, printed, spellAmount(r, a+b)) || matches(m, printed, spellAmount(r, a+b+1)) {
			t.Fatalf("%s is not read as %d cents", printed, a+b)
		}
	}
}

func TestEveryWordOfTheTablesCanBeRead(t *testing.T) {
	var s Scratch
	for _, table := range []map[string]affix{affixes, exactAffixes, moneyAffixes} {
		for word := range table {
			if (&Matcher{isMoney: true}).number(&s, 0, s.normalize([]byte("5 "+word)), record.String) == nil {
				t.Errorf("%q is not read after a number", word)
			}
		}
	}
	for name, word := range cldrWords("unit") {
		if affixes[word].unit == 0 || !affixes[word].unit.fits(affixes[name].unit) {
			t.Errorf("%q is not the unit %s", word, name)
		}
	}
}
