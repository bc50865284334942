package graph_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// says expects some words in the answer to a query.
func (a api) says(query string, words ...string) {
	a.t.Helper()
	got := a.show(query)
	for _, part := range words {
		if !strings.Contains(got, part) {
			a.t.Errorf("%s\ngave %s\nwithout %s", query, got, part)
		}
	}
}

func diagnosesOf(path string) string {
	return onRun(fmt.Sprintf(`field(path: %q) { diagnoses { kind evidence causes advice cure } }`, path))
}

func TestReasonsAndGains(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: a}, {name: b}, {name: c}]`, a.numbered(10, func(int) string { return `"a": "Acme Ltd", "b": "other"` }))
	a.predict(a.numbered(10, func(i int) string {
		return `"b": "other", ` + []string{
			`"a": "ACME LTD"`, `"a": "ACME LTD"`, `"a": "AcmeLtd"`, `"a": "other"`, `"c": "z"`, `"a": "Acme Ltd"`,
		}[min(i, 5)]
	}))
	// a has 5 correct of 9 predicted and 10 annotated, so F1 is 10/19, and each value forgiven adds 2/19.
	a.shows(onRun(`field(path: "a") { f1IfForgiven mismatchReasons { reason otherField { path } count f1IfForgiven } wrongPairs(first: 1) { annotated predicted reason count } }`),
		`84.21 [CASE - 2 73.68, WHITESPACE - 1 63.16, OTHER_FIELD b 1 -] [Acme Ltd ACME LTD CASE 2]`)
	a.shows(onRun(`field(path: "c") { wrongPairs { annotated predicted } }`), `[- z]`)
	a.says(onRun(`mismatchReasons { reason count extra f1IfForgiven }`), `[CASE 2 0 85,`, `OTHER 1 1 -`) // 17 of 20 and 20
	// The score is (52.63 + 100 + 0) / 3. Without errors c would have no F1, and leave the mean.
	a.shows(onRun(`fieldsByGain { path scoreGain }`), `[c 25.44, a 15.79]`)
}

func TestEachCauseIsNamedAndEachCureWorks(t *testing.T) {
	const taxonomy = "fields:\n  - name: state\n  - name: amount\n  - name: code\n  - name: note\n  - name: fee\n  - name: unasked\n  - name: long\n"
	a, long := start(t), strings.Repeat("a long sentence ", 5)
	a.withTruth(taxonomy, a.numbered(20, func(i int) string {
		return fmt.Sprintf(`"state": %q, "amount": "%d.50", "code": "k%[2]d", "fee": "%d", "unasked": "u%[2]d", "long": "%[4]s."`,
			[]string{"Wisconsin", "Ohio"}[i%2], i+1, i%2*(100+i), long)
	}))
	predictions := func() vars {
		return a.numbered(20, func(i int) string {
			return fmt.Sprintf(`"state": %q, "amount": "%d,5", "code": "K%[2]d", "note": "N/A", "fee": %s, "long": "else"`,
				[]string{"WI", "OH"}[i%2], i+1, []string{"null", fmt.Sprint(100 + i)}[i%2])
		})
	}
	a.predict(predictions())
	a.says(diagnosesOf("note"), `[OVER_EXTRACTION`, `20 of the 20 extra values are "N/A"`, "emptyValues")
	a.says(diagnosesOf("fee"), `[UNDER_EXTRACTION`, `10 of the 10 missed values are "0"`)
	a.says(diagnosesOf("unasked"), `never predicts the field, which has 20 annotated values`, "not asked")
	a.says(diagnosesOf("amount"), "20 of the 20 incorrect values that were examined would match", "compared as text")
	a.says(diagnosesOf("code"), "Forgiving that would take F1 from 0.0 to 100.0")
	a.shows(onRun(`field(path: "long") { diagnoses { kind cure } }`), `[WRONG_VALUES -]`)
	cured := taxonomy
	for _, path := range []string{"state", "amount", "code"} {
		var diagnoses []struct{ Kind, Cure string }
		a.into(&diagnoses, diagnosesOf(path))
		if len(diagnoses) != 2 || diagnoses[0].Kind != "SYSTEMATIC_MISMATCH" || diagnoses[1].Kind != "WRONG_VALUES" || diagnoses[1].Cure != "" {
			t.Fatalf("%s has %+v", path, diagnoses)
		}
		cured = strings.Replace(cured, path+"\n", path+strings.ReplaceAll("\n"+strings.TrimSpace(diagnoses[0].Cure), "\n", "\n    ")+"\n", 1)
	}
	a.get(evaluate, vars{"predictions": predictions(), "taxonomy": vars{"text": cured}})
	a.shows(onRun(`fields(filter: "F1 = 100") { items { path } }`), `[state, amount, code]`)
}

func TestACureChangesMatchingAndNotWhatAModelIsAsked(t *testing.T) {
	each := func(format string) func(int) string {
		return func(i int) string { return fmt.Sprintf(format, i+1) }
	}
	inTurn := func(texts ...string) func(int) string { return func(i int) string { return texts[i%len(texts)] } }
	for name, c := range map[string]struct {
		field                string
		annotated, predicted func(int) string
		cure                 string
	}{
		"text":    {"type: text", inTurn(`"Diesel"`, `"Diesel"`, `"Petrol"`), inTurn(`"DI"`, `"DI"`, `"Petrol"`), "valueAliases:\n  - {value: Diesel, aliases: [DI]}\n"},
		"boolean": {"type: boolean", inTurn(`true`, `false`), inTurn(`"ja"`, `false`), "valueAliases:\n  - {value: \"true\", aliases: [ja]}\n"},
		"choice":  {"choices: [paid]", inTurn(`"open"`, `"paid"`), inTurn(`"due"`, `"paid"`), "valueAliases:\n  - {value: open, aliases: [due]}\n"},
		"more aliases": {"valueAliases: [{value: Diesel, aliases: [DI]}]", inTurn(`"Diesel"`), inTurn(`"DI"`, `"ULSD"`),
			"valueAliases:\n  - {value: Diesel, aliases: [DI, ULSD]}\n"},
		"prefix":      {"type: text", each(`"Unit %d"`), each(`"%d"`), "remove: ['^Unit ']\n"},
		"suffix":      {"remove: ['^#']", each(`"#%d"`), each(`"%d (net)"`), `remove: [^#, " \\(net\\)$"]` + "\n"},
		"numbers":     {"type: number", each(`%d`), each(`"x%d"`), "remove: [^x]\n"},
		"as numbers":  {"type: text", each(`"%d.000"`), each(`%d000`), "decimalSeparator: ','\ncompareAs: number\n"},
		"as dates":    {"type: text", each(`"%d May 2024"`), each(`"2024-05-%02d"`), "compareAs: date\n"},
		"year first":  {"type: date", each(`"31.05.%02d"`), each(`"2031-05-%02d"`), "dateOrder: YMD\n"},
		"an anyOf":    {"type: text", each(`{"anyOf": ["a%d", "b"]}`), each(`"A%d"`), "ignoreCase: true\n"},
		"a minus":     {"type: text", each(`"-%d"`), each(`"%d"`), ""},
		"a negation":  {"type: text", each(`"not k%d"`), each(`"k%d"`), ""},
		"lost digits": {"type: text", each(`"A7-%d"`), each(`"%d"`), ""},
		"a hedge":     {"type: text", each(`"k%d"`), each(`{"anyOf": ["k%d"]}`), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := start(t)
			values := func(of func(int) string) vars { return a.numbered(24, func(i int) string { return `"f": ` + of(i) }) }
			a.withTruth("fields: [{name: f, "+c.field+"}]", values(c.annotated))
			a.predict(values(c.predicted))
			var diagnoses []struct{ Kind, Cure string }
			a.into(&diagnoses, diagnosesOf("f"))
			if diagnoses[0].Cure != c.cure {
				t.Fatalf("got %+v, want the cure %q", diagnoses, c.cure)
			}
			if c.cure == "" {
				return
			}
			var field map[string]any
			if err := errors.Join(yaml.Unmarshal([]byte("{name: f, "+c.field+"}"), &field), yaml.Unmarshal([]byte(c.cure), &field)); err != nil {
				t.Fatal(err)
			}
			cured, _ := json.Marshal(vars{"fields": []any{field}})
			a.get(evaluate, vars{"predictions": values(c.predicted), "taxonomy": vars{"text": string(cured)}})
			a.shows(onRun(`score`), `100`)
		})
	}
}

func TestErrorsAreConcentratedOnlyAmongManyDocumentsThatHaveTheField(t *testing.T) {
	a := start(t)
	rows := func(n int, row string) string { return `"t": [` + strings.Repeat(row+",", n-1) + row + `]` }
	sides := func(first string) vars {
		return a.numbered(20, func(i int) string {
			if i == 0 {
				return rows(12, first)
			}
			return rows(6, `{"common": "x"}`)
		})
	}
	a.withTruth(`groups: [{name: t, repeating: true, fields: [common, rare]}]`, sides(`{"common": "x", "rare": "x"}`))
	a.predict(sides(`{"common": "y", "rare": "z"}`))
	a.shows(onRun(`field(path: "t.rare") { diagnoses { kind } }`), `[SYSTEMATIC_MISMATCH, WRONG_VALUES]`)
	a.says(diagnosesOf("t.common"), "1 of 20 documents with this field holds 12 of its 12 errors, but only 9.5% of its annotated values.")
}

func TestDayNumbersInAFieldThatIsNoDateAreWarnedOf(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: due, type: number}, {name: paid, type: date}]`, a.numbered(2, func(int) string { return `"due": 45366, "paid": 45366` }))
	a.predict(a.numbered(2, func(int) string { return `"due": "2024-03-15", "paid": "15 March 2024"` }))
	a.shows(onRun(`fields(filter: "F1 = 100") { items { path } }`), `[paid]`)
	a.says(onRun(`warnings { code message }`), `[SPREADSHEET_DATE 2 numbers that would match`, `"due" (2). Set the field's type to date.]`)
}

func TestDocumentsWithoutAPredictionAreNoFaultOfAnInstruction(t *testing.T) {
	a := start(t)
	right := func(int) string { return `"a": "x", "rows": [{"b": "x"}]` }
	a.withTruth(`{fields: [{name: a}], groups: [{name: rows, repeating: true, fields: [{name: b}]}]}`, a.numbered(9, right))
	a.predict(a.numbered(9, right))
	a.predict(a.numbered(4, right))
	const unanswered = "Documents that have no prediction at all hold 5 of the 5 missed values. The extraction failed"
	a.says(diagnosesOf("a"), "[UNDER_EXTRACTION", unanswered, "only 9 annotated values. Its F1 moved by -38.5 points against run 1") // to 8/13
	a.says(diagnosesOf("rows.b"), "[ROWS_MISSING 5 of 9 annotated rows were not predicted", unanswered)
	a.shows(onRun(`diagnoses(first: 1) { kind evidence }`), `[LOW_SUPPORT The run has only 9 documents.]`)
}

func TestDiagnosesOfCORD(t *testing.T) {
	a := start(t)
	a.withCORD()
	for path, words := range map[string]string{
		"menu.etc":                 `predicted as "menu.nm" 2 times`,
		"menu.sub_unitprice":       `2 of the 2 extra values are the annotated value of "menu.unitprice"`,
		"menu.vatyn":               `3 of the 6 extra values are "N"`,
		"sub_total.etc":            "The instruction is too narrow",
		"total.total_etc":          "predicted under other fields 3 times",
		"menu.sub_price":           `9 of the 10 missed values are "0"`,
		"sub_total.subtotal_price": `22 of the 28 extra values are the annotated value of "total.total_price"`,
		"total.total_price":        "compareAs: number",
	} {
		a.says(diagnosesOf(path), words)
	}
	var weak [][]string
	a.into(&weak, onRun(`fields(filter: "F1 < 80") { items { diagnoses { kind } } }`))
	for i, kinds := range weak {
		if len(kinds) == 0 || kinds[0] == "LOW_SUPPORT" {
			t.Errorf("weak field %d has no cause: %v", i, kinds)
		}
	}
}
