package graph_test

import (
	"fmt"
	"strings"
	"testing"
)

func checkGate(number int, rules, selection string) string {
	return fmt.Sprintf(`mutation { checkGate(node: "n", number: %d, rules: {%s}) { %s } }`, number, rules, selection)
}

func TestACollapseTripsTheGateAndSoDoesItsRetry(t *testing.T) {
	a := start(t)
	tables := func(lengths ...int) vars {
		return a.numbered(3, func(i int) string {
			rows := make([]string, lengths[i])
			for row := range rows {
				rows[row] = fmt.Sprintf(`{"key": "k%d"}`, row)
			}
			return `"rows": [` + strings.Join(rows, ",") + `]`
		})
	}
	const rules, outcome = `failOnRegression: true`, `passed reasons { message } notes comparison { baseline { number } change { verdict } }`
	a.withTruth(`groups: [{name: rows, repeating: true, fields: [{name: key}]}]`, tables(100, 100, 100))
	a.predict(tables(100, 100, 100))
	// 104 of 300 values are left, so F1 is 208/404.
	const fell = `false [The pooled F1 fell by 48.5 points against run 1, more than the 5 allowed, and 196 correct values were lost.] `
	a.predict(tables(100, 2, 2))
	a.shows(onRun(`gate(rules: {failOnRegression: true, maxDrop: 49}) { passed }`), `true`)
	a.shows(checkGate(2, rules, outcome), fell+`[] 1 TOO_FEW_DOCUMENTS`)
	a.predict(tables(100, 2, 2))
	a.shows(checkGate(3, rules, outcome), fell+`[Run 2 has not passed its gate, so the baseline is run 1.] 1 TOO_FEW_DOCUMENTS`)
	a.shows(onRun(`gate(rules: {failOnRegression: true, baseline: 2}) { passed }`), `true`)
	// F1 falls by 8.9 points, but only 49 values are lost.
	a.predict(tables(100, 100, 51))
	a.shows(checkGate(4, rules, `passed comparison { baseline { number } }`), `true 1`)
	a.refuse(checkGate(4, rules+`, baseline: 4`, `passed`), "BAD_INPUT", "another run")
}

func TestTheRulesOfAGate(t *testing.T) {
	a := start(t)
	fields := func(wrongA, wrongB int) vars {
		return a.numbered(40, func(i int) string {
			members := fmt.Sprintf(`"tags": ["t%d"], "values": {"a": %s, "b|c": %s`, i%2, word(i >= wrongA), word(i >= 6 || i >= wrongB))
			return members + `}`
		})
	}
	a.withTruth(`fields: [{name: a}, {name: "b|c"}]`, fields(0, 0))
	a.predict(fields(0, 0))
	a.predict(fields(6, 0))
	// 6 of 40 gives t = 2.62 and p = 0.012. Holm takes it times 4, for the score, the pooled F1 and two fields.
	const reasons = `reasons { kind field { path } }`
	gate := func(rules, selection string) string {
		return onRun(`gate(rules: {` + rules + `}) { ` + selection + ` }`)
	}
	a.shows(gate(`failOnRegression: true`, reasons), `[REGRESSION -, REGRESSION -, REGRESSION a]`)
	if got := a.show(gate(`failOnRegression: true`, `reasons { message }`)); !strings.Contains(got,
		`The F1 of "a" fell by 15.0 points against run 1 (95% interval -26.6 to -3.4; corrected p = 0.049).`) {
		t.Error(got)
	}
	a.shows(gate(`minScore: 92.5`, `passed`), `true`)
	a.shows(gate(`minScore: 92.51`, `reasons { message }`), `[The score, 92.50, is under the minimum of 92.51.]`)
	a.shows(gate(`failIf: ["F1 delta < -15", "score < 90"]`, `passed`), `true`)
	a.shows(gate(`failIf: ["F1 delta <= -15", "score delta < -7"]`, `reasons { message }`),
		`["a" meets the condition "F1 delta <= -15": F1 delta -15., The run meets the condition "score delta < -7": Score delta -7.5.]`)
	a.refuse(`{ validGateRules(rules: {failIf: ["scor < 1"]}) }`, "BAD_INPUT", `the nearest is "Score"`)
	a.refuse(`{ validGateRules(rules: {minScore: 101}) }`, "BAD_INPUT", "0 to 100")

	a.predict(fields(6, 6))
	report := a.show(gate(`failOnRegression: true`, `markdown`))
	for _, line := range []string{
		"### ❌ Run 3 of `n` failed the gate", "| Score | 92.5 | 85.0 | -7.5 | -13.3 to -1.7 | **regressed** |",
		"| `b\\|c` | 100.0 | 85.0 | -15.0 | -26.6 to -3.4 | **regressed** |", "0 values fixed, 6 broken, 6 still wrong.", "| `d5` | `b\\|c` | `x` | `x` | `y` |",
	} {
		if !strings.Contains(report, line+"\n") {
			t.Errorf("the report lacks %s:\n%s", line, report)
		}
	}

	a.predict(fields(0, 0), vars{"tags": "t0"})
	a.predict(fields(0, 0), vars{"tags": "t1"})
	a.shows(checkGate(5, `failOnRegression: true, baseline: 4`, `reasons { kind }`), `[NOTHING_TO_COMPARE]`)
	a.get(`mutation { startRun(node: "n", batches: true) { number } }`)
	a.shows(checkGate(6, `minScore: 0`, `reasons { kind }`), `[NO_SCORE]`)
}

func TestAFieldThatIsLostTripsTheGateThoughNoTestDoes(t *testing.T) {
	a := start(t)
	run := func(rare string) vars {
		return a.numbered(6, func(int) string { return `"a": "x", "rare": ` + rare })
	}
	a.withTruth(`fields: [{name: a}, {name: rare}]`, run(`"x"`))
	a.predict(run(`"x"`))
	a.predict(run("null"))
	// The sign test gives 2/64, which Holm's correction makes 0.125.
	a.shows(checkGate(2, `failOnRegression: true`, `reasons { kind message }`), `[FIELD_LOST "rare" was correct in 6 documents of run 1, and now is in none.]`)
}

func TestOnlyAPassMakesAGatedRunABaseline(t *testing.T) {
	a := start(t)
	run := func(right bool) vars { return a.numbered(20, func(int) string { return `"a": ` + word(right) }) }
	gated := vars{"gated": true}
	const rules, outcome = `failOnRegression: true`, `passed run { gateStatus gateFailed } comparison { baseline { number } }`
	a.withTruth(`fields: [{name: a}]`, run(true))

	// With no baseline, neither a run nor its retry passes.
	for _, number := range []int{1, 2} {
		a.predict(run(false), gated)
		a.shows(checkGate(number, rules, `reasons { kind } run { gateStatus }`), `[NOTHING_TO_COMPARE] FAILED`)
	}
	a.shows(onRun(`gate(rules: {failIf: ["F1 delta < -5"]}) { reasons { kind } }`), `[NOTHING_TO_COMPARE]`)

	a.predict(run(true))
	a.predict(run(false), gated) // its job ends before the check
	a.predict(run(false), gated)
	a.shows(checkGate(5, rules, outcome), `false FAILED true 3`)
	a.shows(onNode(`run(number: 4) { gateStatus }`), `PENDING`)
	a.refuse(checkGate(0, `minScore: 100`, `passed`), "NOT_FOUND", "no run 0")
	a.shows(checkGate(5, ``, `run { gateStatus }`), `FAILED`)

	// A later pass accepts the regression.
	a.shows(checkGate(5, rules+`, baseline: 4`, outcome), `true PASSED false 4`)
	a.get(`mutation { rerun(node: "n", number: 3, gated: true) { number } }`)
	a.settle()
	a.shows(onRun(`gateStatus gate(rules: {failOnRegression: true}) { comparison { baseline { number } } }`), `PENDING 5`)

	// A check that comes before the end holds the run back too.
	a.get(`mutation { startRun(node: "n", batches: true) { number } }`)
	a.shows(checkGate(7, rules, `passed run { gateStatus }`), `false PENDING`)
}

func TestChangedLabelsDoNotHideACollapse(t *testing.T) {
	a := start(t)
	documents := func(vendor string, rightTotals int) vars {
		return a.numbered(20, func(i int) string {
			if i == 0 {
				return `"vendor": "same", "total": "x"`
			}
			return fmt.Sprintf(`"vendor": %q, "total": %s`, vendor, word(i < rightTotals))
		})
	}
	a.withTruth(`fields: [{name: vendor}, {name: total}]`, documents("old", 20))
	a.predict(documents("new", 20))
	a.get(commit, vars{"in": documents("new", 20)})
	a.predict(documents("new", 1))
	a.shows(checkGate(2, `failOnRegression: true`, `passed comparison { documentsCompared documentsRescored fields { items { change { before after } } } }`),
		`false 20 19 [100 100, 100 5]`)

	// Half of the baseline's documents are enough, and fewer are not.
	for number, kept := range []int{10, 9} {
		few := func() vars { return a.numbered(kept, func(int) string { return `"vendor": "new", "total": "x"` }) }
		a.get(evaluate, vars{"truth": few(), "predictions": few(), "replace": true})
		want := []string{`[]`, "[Only 9 of 20 documents of run 1 can be compared, which is under half. To start, keep one run without a gate, or name a `baseline`.]"}
		a.shows(checkGate(3+number, `failOnRegression: true, baseline: 1`, `reasons { message }`), want[number])
	}
}
