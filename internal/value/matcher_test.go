package value

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/record"
)

// rawOf reads a test's spelling of a value: a string, or after "json:" the literal of a number or boolean.
func rawOf(text string) Raw {
	literal, isLiteral := strings.CutPrefix(text, "json:")
	kind := record.Number
	switch {
	case !isLiteral:
		kind = record.String
	case literal == "true":
		kind = record.True
	case literal == "false":
		kind = record.False
	}
	return Raw{[]byte(literal), kind}
}

func parsed(m *Matcher, s *Scratch, text string) Value {
	raw := rawOf(text)
	return m.Parse(s, raw.Text, raw.Kind)
}

func matches(m *Matcher, annotated, predicted string) bool {
	s := new(Scratch)
	a, p := parsed(m, s, annotated), parsed(m, s, predicted)
	return a.Key != 0 && p.Key != 0 && m.Match(s, a, p)
}

// examples are sets of spellings, parted by "|". All of a same set match each other, and none of an apart set do.
type examples struct {
	name        string
	rule        Rule
	same, apart []string
}

func checkExamples(t *testing.T, all ...examples) {
	t.Helper()
	for _, e := range all {
		if err := e.rule.Validate(); err != nil {
			t.Fatalf("%s: %v", e.name, err)
		}
		m := NewMatcher(e.rule)
		for want, sets := range map[bool][]string{true: e.same, false: e.apart} {
			for _, set := range sets {
				spellings := strings.Split(set, "|")
				for i, a := range spellings {
					for j, p := range spellings {
						if got := matches(m, a, p); got != (want || i == j) {
							t.Errorf("%s: %q against %q: match is %t", e.name, a, p, got)
						}
					}
				}
			}
		}
	}
}

func with(kind Type, o Options) Rule { return Rule{Type: kind, Options: o} }

var (
	on     = new(true)
	states = []Alternative{{Value: "Wisconsin", Aliases: []string{"WI", "Wis."}}, {Value: "New York", Aliases: []string{"NY"}}, {Value: "Québec"}}
)

func TestText(t *testing.T) {
	checkExamples(t, examples{
		name: "exact", rule: Rule{Type: Text},
		same: []string{
			"café|cafe\u0301", "a b|  a   b |a\u00a0b|a\t\r\nb|a\u202fb|\u3000a b", "a long line of text|a long  line of text|a long line of\u00a0text\n",
			"1-2|1–2|1—2|1‑2|1−2", "it's|it’s|it‘s", `"a"|“a”|„a“|«a»`, "12.50|json:12.50", "true|json:true",
		},
		apart: []string{"AB-1|ab 1|ab-1|AB 1|AB1", "1.00|100|1|json:1.0", "007|7", "cafe|café", "m²|m2|㎥", "1½|11/2|①|1", "true|True|1", "2022-06-21|2022/06/21"},
	}, examples{
		name: "typography", rule: Rule{Type: Text},
		same: []string{
			"Harbor Mills|\u200eHarbor Mills|Harbor\u200b Mills|Har\u00adbor \u2060 Mills|\ufeff Harbor Mills\x00|\u202aHarbor Mills\u202c", "é|e\u200d\u0301", "❤|❤\ufe0f",
			"Pacific Office|Paciﬁc Oﬃce", "IJssel|Ĳssel", "wait...|wait…", "LAN(2)|ＬＡＮ（２）", "ケーブル|ｹｰﾌﾞﾙ", "5kg|5㎏", "m²|㎡", "(株)|㈱", "日本|⽇本", "II|Ⅱ",
			"سلام|\ufeb3\ufefc\ufee1", `בע"מ|בע״מ`, "1~2|1〜2|1～2", "5μg|5µg",
		},
	}, examples{
		name: "ignoreCase", rule: with(Text, Options{IgnoreCase: on}),
		same:  []string{"Acme Ltd|ACME  LTD|acme ltd", "Straße|STRASSE", "ÉCOLE|école|E\u0301cole", "ΟΔΟΣ|οδος"},
		apart: []string{"AB-1|ab 1|ab1", "école|ecole", "[|{"},
	}, examples{
		name: "ignoreWhitespace", rule: with(Text, Options{IgnoreWhitespace: on}),
		same: []string{"DE89 3704 0044|DE8937040044|DE89\u00a037040044"}, apart: []string{"a b|A B|a-b"},
	}, examples{
		name: "ignorePunctuation", rule: with(Text, Options{IgnorePunctuation: on}),
		same: []string{"Acme, Inc.|Acme Inc|Acme - Inc", "¿qué?|qué", "東京、大阪。|東京大阪"}, apart: []string{"AB-1|AB 1|ab1", "$5|5|5+"},
	}, examples{
		name: "marks beside digits", rule: with(Text, Options{IgnorePunctuation: on}),
		same:  []string{"Suite 4, Main St.|Suite 4 Main St", "No.5|No5", "(2.5 mg)|2.5 mg.", "INV-001|INV001", "#5|5"},
		apart: []string{"2.5 mg|25 mg|2,5 mg|2/5 mg|2-5 mg|2:5 mg", `3' - 0"|3" - 0"|3 0`, "-5|5|.5|-.5|5%", "٢.٥|٢٥"},
	}, examples{
		name: "all three", rule: with(Text, Options{IgnoreCase: on, IgnoreWhitespace: on, IgnorePunctuation: on}),
		same: []string{"AB-1|ab 1|a.b.1", "2.5 mg|2 . 5MG"}, apart: []string{"AB-1|AB-2"},
	}, examples{
		name: "switched off", rule: with(Text, Options{IgnoreCase: new(false), Similarity: new(1.0)}), apart: []string{"invoice|Invoice|invoices"},
	}, examples{
		name: "similarity", rule: with(Text, Options{Similarity: new(0.8)}),
		same:  []string{"abcde|abcdx|abcd", "ääääö|ääääü", "0123456789|01234567", "0123456789|x12345678x"},
		apart: []string{"abcd|abcx", "abcde|abced|abc", "äääö|äääü", "0123456789|0123456"},
	}, examples{
		name: "similarity after folding", rule: with(Text, Options{Similarity: new(0.8), IgnoreCase: on}), same: []string{"ABCDE|abcdx"},
	})
}

func TestBooleansAndChoices(t *testing.T) {
	checkExamples(t, examples{
		name: "boolean", rule: Rule{Type: Boolean},
		same:  []string{"true|TRUE|Yes|y|Y|1|json:1|json:true| yes ", "false|False|NO|n|0|json:0|json:false"},
		apart: []string{"yes|no|maybe|Maybe|2"},
	}, examples{
		name: "choice", rule: Rule{Type: Choice, Choices: states},
		same:  []string{"Wisconsin|WISCONSIN|wi|wis.", "New York|new  york|NY", "Québec|QUE\u0301BEC"},
		apart: []string{"WI|NY|Wis|Ohio|ohio|NewYork"},
	}, examples{
		name: "choice with options", rule: Rule{Type: Choice, Choices: states, Options: Options{IgnoreWhitespace: on, IgnoreCase: on}},
		same: []string{"NewYork|N Y", "Ohio|ohio"},
	})
}

func TestWhatIsNoValue(t *testing.T) {
	s := new(Scratch)
	for _, rule := range everyRule() {
		m := NewMatcher(rule)
		for _, text := range []string{"", " ", "\t\r\n", "\u00a0", "\u3000\u2007", "\u200b", "\ufeff \u00ad", "\uffa0"} {
			if !Blank([]byte(text)) || parsed(m, s, text) != (Value{}) {
				t.Errorf("%s: %q is a value", rule.Type, text)
			}
		}
		for _, text := range []string{"0", "json:0", "json:false", "N/A", "null", "-"} {
			if Blank(rawOf(text).Text) || parsed(m, s, text).Key == 0 {
				t.Errorf("%s: %q is no value", rule.Type, text)
			}
		}
	}
}

func TestEmptyValues(t *testing.T) {
	empty := []string{"N/A", "–", "0"}
	for _, c := range []struct {
		rule         Rule
		none, values string
	}{
		{with(Text, Options{EmptyValues: empty}), "N/A| N/A |-|0|json:0", "n/a|NA|N/A."},
		{with(Text, Options{EmptyValues: empty, IgnoreCase: on}), "n/a", "NA"},
		{with(Text, Options{EmptyValues: empty, IgnorePunctuation: on}), "NA|N.A.", "na"},
		{with(Money, Options{EmptyValues: empty}), "N/A|0", "5|0.00"},
		{with(Date, Options{EmptyValues: []string{"1900-01-01"}}), "1900-01-01", "1900-01-02"},
	} {
		m := NewMatcher(c.rule)
		for want, texts := range map[bool]string{true: c.none, false: c.values} {
			for text := range strings.SplitSeq(texts, "|") {
				if got := parsed(m, new(Scratch), text).Key == 0; got != want {
					t.Errorf("%s: %q is empty: %t", c.rule.Type, text, got)
				}
			}
		}
	}
}

func TestOptionsOverDefaults(t *testing.T) {
	defaults := Options{on, on, on, []string{"N/A"}, new(0.9), new(1.0), new(2.0), on, new(DecimalComma), new(DayFirst), []string{"x"}, states, new(AsDate), on, new("a"), new("b")}
	off := new(false)
	own := Options{off, off, off, []string{}, new(1.0), new(0.0), new(0.0), off, new(DecimalPoint), new(MonthFirst), []string{}, []Alternative{}, new(AsNumber), off, new(""), new("")}
	if diff := cmp.Diff(defaults, Options{}.Over(defaults)) + cmp.Diff(own, own.Over(defaults)); diff != "" {
		t.Error(diff)
	}
}

func TestUnusableRulesAreNamed(t *testing.T) {
	for _, c := range []struct {
		rule Rule
		want string
	}{
		{Rule{Type: "AMOUNT"}, `unknown type "AMOUNT"`},
		{Rule{Type: Choice}, "needs choices"},
		{Rule{Type: Text, Choices: states}, "only a field of type choice"},
		{Rule{Type: Choice, Choices: []Alternative{{Value: "a", Aliases: []string{" "}}}}, "is empty"},
		{Rule{Type: Choice, Choices: []Alternative{{Value: "a"}, {Value: "b", Aliases: []string{"A"}}}}, `"A" names both`},
		{with(Text, Options{Similarity: new(0.0)}), "similarity must be"},
		{with(Text, Options{Similarity: new(80.0)}), "similarity must be"},
		{with(Text, Options{Similarity: new(math.NaN())}), "similarity must be"},
		{with(Number, Options{Tolerance: new(-1.0)}), "tolerance must be"},
		{with(Number, Options{RelativeTolerance: new(math.Inf(1))}), "relativeTolerance must be"},
		{with(Number, Options{DecimalSeparator: new("")}), "decimalSeparator must be"},
		{with(Date, Options{DateOrder: new("YDM")}), "dateOrder must be"},
		{with(Text, Options{CompareAs: new("money")}), "compareAs must be"},
		{with(Text, Options{Remove: []string{""}}), "empty pattern"},
		{with(Text, Options{Remove: []string{"(net"}}), `"(net" of remove is no regular expression: missing closing )`},
		{with(Text, Options{Remove: []string{"a{1000}b{1000}c"}}), "too large"},
		{with(Text, Options{Remove: make([]string, 51)}), "at most 50"},
		{with(Text, Options{ValueAliases: []Alternative{{Value: "a", Aliases: []string{"\u200b"}}}}), "is empty"},
		{with(Text, Options{ValueAliases: []Alternative{{Value: "a", Aliases: []string{"b"}}, {Value: "b"}}}), `"b" stands for both "a" and "b"`},
	} {
		if err := c.rule.Validate(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestChoicesThatAnOptionWouldMergeStayApart(t *testing.T) {
	rule := Rule{Type: Choice, Options: Options{IgnoreWhitespace: on}, Choices: []Alternative{
		{Value: "1 1/2", Aliases: []string{"one and a half"}}, {Value: "11/2", Aliases: []string{"eleven halves"}},
	}}
	checkExamples(t, examples{rule: rule, same: []string{"1 1/2|one and a half|oneandahalf", "11/2|eleven halves"}, apart: []string{"1 1/2|11/2"}})
}

func TestRemove(t *testing.T) {
	removing := func(kind Type, patterns ...string) Rule { return with(kind, Options{Remove: patterns}) }
	checkExamples(t, examples{
		name: "a prefix", rule: removing(Text, "(?i)^unit "),
		same: []string{"Unit 118|118|UNIT\u00a0118|json:118"}, apart: []string{"Unit 12|13|Unit 13 A|Flat 13", "Unit|unit"},
	}, examples{
		name: "in order, and the spaces that are left", rule: removing(Text, `\(\d+\)`, `^the\b`), same: []string{"net sales|(1) the net (2) sales (3)"},
	}, examples{
		name: "nothing left", rule: removing(Text, `\D`), same: []string{"(555) 010-0199|5550100199"}, apart: []string{"none|unknown"},
	}, examples{
		name: "copied from a value", rule: removing(Text, "（税込）$", "^[＃№–]"), same: []string{"500|500（税込）|500(税込)|＃500|#500|-500"},
	}, examples{
		name: "before the type is read", rule: removing(Number, `^x|x$`, ` ?CR$`), same: []string{"2|x2|2.0x|2 CR"}, apart: []string{"x2|x3"},
	}, examples{
		name: "dates", rule: removing(Date, "^due "), same: []string{"due 21 June 2022|2022-06-21"},
	}, examples{
		name: "ignoreCase reaches the patterns", rule: with(Text, Options{Remove: []string{"^Unit "}, IgnoreCase: on}), same: []string{"Unit a|UNIT A|A"},
	}, examples{
		name: "choices", rule: Rule{Choice, Options{Remove: []string{"^New "}}, states}, same: []string{"NY|New York|York"},
	})
	m := NewMatcher(with(Text, Options{Remove: []string{"^Unit "}, EmptyValues: []string{"N/A"}}))
	if v := parsed(m, new(Scratch), "Unit N/A"); v.Key != 0 {
		t.Error("an empty value is not found once its prefix is removed")
	}
}

func TestValueAliases(t *testing.T) {
	aliased := func(kind Type, value string, aliases ...string) Rule {
		return with(kind, Options{ValueAliases: []Alternative{{Value: value, Aliases: aliases}}})
	}
	checkExamples(t, examples{
		name: "text", rule: aliased(Text, "Diesel", "DI", "ULSD"), same: []string{"Diesel|DI| ULSD", "Petrol| Petrol"}, apart: []string{"DI|di|diesel|Petrol"},
	}, examples{
		name: "with other options", rule: with(Text, Options{ValueAliases: states, IgnoreCase: on, Remove: []string{"^State of "}}),
		same: []string{"wisconsin|WI|state of wi"}, apart: []string{"WI|NY"},
	}, examples{
		name: "number", rule: aliased(Money, "0", "nil", "free"), same: []string{"nil|free|$0.00"}, apart: []string{"nil|1"},
	}, examples{
		name: "boolean", rule: aliased(Boolean, "true", "ja", "☑"), same: []string{"JA|☑|yes"}, apart: []string{"ja|no"},
	}, examples{
		name: "choice", rule: Rule{Choice, Options{ValueAliases: []Alternative{{Value: "NY", Aliases: []string{"Empire State"}}}}, states},
		same: []string{"New York|empire state"},
	})
}

func TestCompareAs(t *testing.T) {
	checkExamples(t, examples{
		name: "number", rule: with(Text, Options{CompareAs: new(AsNumber), IgnorePunctuation: on}),
		same: []string{"1.50|1,5|$1.5", "n/a|n.a"}, apart: []string{"1.5|15"},
	}, examples{
		name: "date", rule: with(Text, Options{CompareAs: new(AsDate)}), same: []string{"2022-06-21|21 June 2022"},
	}, examples{
		name: "only text fields take it", rule: with(Number, Options{CompareAs: new(AsDate)}), same: []string{"45366|45,366"}, apart: []string{"45366|2024-03-15"},
	})
}
