package metric

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

var described = Language{Terms: Terms.With(
	&Term{Name: "vendor", Kind: value.Text, SQL: "own"}, &Term{Name: "paid in", Kind: value.Text, SQL: "own"},
	&Term{Name: "pages", Kind: value.Number, SQL: "own"}, &Term{Name: "day", Kind: value.Date, SQL: "own"}, &Term{Name: "signed", Kind: value.Boolean, SQL: "own"},
)}

func describe(t *Term) []Value {
	return map[string][]Value{
		"vendor": {{Text: `O'Neil "Öl" \ Co`}}, "pages": {{Number: 1}, {Number: 30}}, "day": {{Number: 1}}, "signed": {{Text: "true"}}, "f1": {{Number: 60}},
	}[t.Name]
}

var conditions = map[string]bool{
	`vendor = "O'Neil \"Öl\" \\ Co"`: true, `vendor contains 'öL'`: true, `vendor contains “neil”`: true, `vendor starts with "o"`: false,
	`vendor not in ("a", "b")`: true, `vendor not contains "x" and F1 < 70`: true, `vendor is not null`: true,
	"`paid in` is null": true, "`paid in` != 'x'": false, "not `paid in` contains 'x'": false,
	"pages > 20 and pages < 2": true, "pages between 2 and 20": false, "2 <= pages < 20": false, "pages in (5,30)": true, "pages != 1": false,
	"day = 1970-01-02": true, `day > "1969-12-31"`: true, "day between 1970-01-03 and 1971-01-01": false,
	"signed = TRUE": true, `signed = "false"`: false, "false or f1 = 60": true,
}

func TestConditionsOnEachKind(t *testing.T) {
	for text, want := range conditions {
		if f, err := described.Parse(text); err != nil || f.HoldsFor(describe) != want {
			t.Errorf("%s: %v, want %v", text, err, want)
		}
	}
}

func TestMistakesInConditions(t *testing.T) {
	for text, want := range map[string]string{
		"latency > 5":           `position 1: no metric is called "latency"`,
		"vendr = 'a'":           `position 1: no metric is called "vendr"; the nearest is "vendor"`,
		"vendor = Elm":          `position 10: text needs quotes, as in "Elm"`,
		`vendor = "Elm`:         `position 10: expected a value, such as 12.5 or "text", found a quote that is never closed`,
		`vendor > "Elm"`:        `position 8: ">" needs a number, and "vendor" is text`,
		"vendor = null":         `position 10: nothing is equal to null; write "is null" or "is not null"`,
		"day < 2025":            `position 7: expected a date such as "2025-03-31", found "2025"`,
		"signed = 1":            `position 10: expected true or false, found "1"`,
		"pages in (1,000, 500)": `position 11: expected a space after each comma of a list, and no comma within a number, found "1,000"`,
	} {
		if _, err := described.Parse(text); !fault.Is(err, fault.BadInput) || err.Error() != "filter, "+want {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}

func TestTypedConditions(t *testing.T) {
	for given, want := range map[string]string{
		`{}`:                                    "",
		`{"name": "pages", "gte": 2, "lt": 20}`: "2 <= pages < 20",
		`{"or": [{"name": "paid in", "isNull": false}, {"not": {"name": "day", "in": ["2025-03-31"]}}]}`: "not `paid in` is null or not day = \"2025-03-31\"",
		`{"name": "vendor", "in": []}`:  "false",
		`{"eq": 1}`:                     "a typed condition that has a test needs the `name` of what to test",
		`{"name": "pages"}`:             "the typed condition on \"pages\" has no test, such as `eq` or `isNull`",
		`{"name": "vendor", "eq": [1]}`: "a typed condition compares with text, a number or a boolean, and not with [1]",
	} {
		var typed Typed
		if err := json.Unmarshal([]byte(given), &typed); err != nil {
			t.Fatal(err)
		}
		f, err := described.Compile(nil, map[string]any{"condition": &typed})
		if err == nil && f.String() != want || err != nil && err.Error() != want {
			t.Errorf("%s: %v, %v", given, f, err)
		}
	}
}

// Whatever parses gives SQL made only of our own words and parameters, and prints as a text that means the same.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"F1 < 50 or annotated values < 10", "not (50 ≤ f1 ≤ 70%)", "recall not between 1e1 and −2", "'; --\xff"} {
		f.Add(seed)
	}
	for text := range conditions {
		f.Add(text)
	}
	ours := strings.NewReplacer("(", " ", ")", " ", ",", " ")
	words := slices.Concat(Columns[:], strings.Fields(
		"? + * / 0 2 100 nullIf true false AND OR NOT IN < <= > >= own isNull toFloat64 startsWith positionCaseInsensitiveUTF8"))
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := described.Parse(text)
		if err != nil {
			if fault.Is(err, fault.Internal) {
				t.Fatal(err)
			}
			return
		}
		sql := filter.SQL(func(v any) string {
			if number := fmt.Sprint(v); strings.Contains(fmt.Sprintf("%T", v), "float") && strings.ContainsAny(number, "NI") {
				t.Fatalf("the parameter %s", number)
			}
			return "?"
		})
		for word := range strings.FieldsSeq(ours.Replace(sql)) {
			if !slices.Contains(words, word) {
				t.Fatalf("%q in %s", word, sql)
			}
		}
		again, err := described.Parse(filter.String())
		if !fault.Is(err, fault.LimitExceeded) && (err != nil || again.HoldsFor(describe) != filter.HoldsFor(describe)) {
			t.Fatalf("printed as %s: %v", filter, err)
		}
	})
}
