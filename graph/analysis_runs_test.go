package graph_test

import (
	"fmt"
	"testing"
)

func TestFiguresAcrossRuns(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: a}, {name: b}]`, a.numbered(10, func(int) string { return `"a": "x", "b": "x"` }))
	run := func(wrong int, model string) {
		a.predict(a.numbered(10, func(i int) string { return `"b": "x", "a": ` + word(i >= wrong) }), vars{"model": model})
	}
	run(2, "m")
	a.shows(onRun(`version { spread { score { runs } } }`), `-`)
	// Wilson's interval of 10 in 10 starts at 10 / (10 + 1.96²).
	a.shows(onRun(`field(path: "b") { variability { low high } count: variability(metric: TOTAL_ERRORS) { low } }`), `72.25 100 -`)
	// 8 in 10 has a jackknife variance of 0.16/9, so n is 9; with t = 2.2622 Wilson gives 0.69126 ± 0.26424.
	a.shows(onRun(`field(path: "a") { variability { low high } }`), `42.7 95.55`)
	run(4, "m")
	run(6, "m")
	a.shows(onRun(`version { spread { runs { number } score { runs mean standardDeviation min max } spread(metric: TOTAL_ERRORS) { mean }
		fields { path spread { mean standardDeviation } } } }`), `[1, 2, 3] 3 80 10 70 90 4 [a 60 20, b 100 0]`)
	a.shows(onRun(`field(path: "a") { trend(first: 2) { run { number } metrics { f1 } } }`), `[2 60, 3 40]`)
	a.shows(onNode(`leaderboard(runs: [3, 1]) { fields { path metrics { f1 } } }`), `[a [80, 40], b [100, 100]]`)

	const suspects = `{ totalCount items { documentId annotated predicted runs } }`
	a.shows(onNode(`suspectAnnotations `+suspects), `2 [d0 x y [1, 2, 3], d1 x y [1, 2, 3]]`)
	a.shows(onNode(`suspectAnnotations(minRuns: 2, first: 3) `+suspects), `4 [d0 x y [1, 2, 3], d1 x y [1, 2, 3], d2 x y [2, 3]]`)
	a.shows(onNode(`suspectAnnotations(minRuns: 2, first: 3, after: "b2Zmc2V0OjM") `+suspects), `4 [d3 x y [2, 3]]`)
	a.shows(onNode(`suspectAnnotations(after: "b2Zmc2V0OjM") `+suspects), `2 []`)
	a.shows(onNode(`b: suspectAnnotations(path: "b") { totalCount } missed: suspectAnnotations(outcomes: [MISSED]) { totalCount }`), `0 0`)
	// A run that is scored again is no further witness, and a corrected annotation is no longer suspect.
	a.get(`mutation { correctAnnotation(node: "n", id: "d0", path: "a", value: "y") { id } }`)
	a.get(`mutation { rerun(node: "n", number: 3) { number } }`)
	a.settle()
	a.shows(onNode(`suspectAnnotations `+suspects), `1 [d1 x y [1, 2, 4]]`)
	a.refuse(onNode(`suspectAnnotations(minRuns: 1) { totalCount }`), "BAD_INPUT", "2 or more")

	run(3, "other")
	a.shows(onNode(`leaderboard { entries { rank run { number score } versusLeader { score { delta } } } }`),
		`[1 1 90 -, 1 5 90 -5, 3 2 80 -10, 4 4 75 -20, 5 3 70 -20]`)
}

func TestSlicesAndConfidence(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: a}, {name: b}]`, a.numbered(5, func(i int) string {
		return fmt.Sprintf(`"tags": %s, "values": {"a": "x", "b": "x"}`, []string{`["p"]`, `["p", "q"]`, `["q"]`, `["q"]`, `[]`}[i])
	}))
	a.predict(a.numbered(5, func(i int) string {
		return []string{
			`"values": {"a": "x", "b": "x"}, "confidence": {"a": 0.9, "b": 1}`,
			`"values": {"a": "x", "b": "y"}, "confidence": {"a": 0.8, "b": 0.6}`,
			`"values": {"a": "y", "b": "x"}, "confidence": {"a": 0.2}`,
			`"values": {"a": "x"}, "confidence": {"a": 0.4}`,
			`"values": {}`,
		}[i]
	}))
	// p has 3 correct of 4 predicted and 4 annotated; q has 3 of 5 and 6.
	a.shows(onRun(`slices { items { tag documentCount rating metrics { f1 documentsWithErrors } } }`), `[p 2 FAIR 75 1, q 3 FAIR 54.55 3]`)
	a.shows(onRun(`fields { items { slices(filter: "F1 < 100", orderBy: {metric: F1}) { totalCount items { tag metrics { f1 } } } } }`), `[1 [q 66.67], 2 [q 40, p 50]]`)
	a.shows(onRun(`narrow(tags: ["p"]) { slices(search: "Q") { items { tag documentCount } } confidence { values } }`), `[q 1] 4`)

	// Of 7 predicted values, 6 have a confidence and 4 of those are correct. The documents' lowest are 0.9, 0.6, none, 0.4 and none.
	const point = `{ threshold precision recall f1 acceptedValues percentValuesAccepted percentDocumentsAccepted }`
	a.shows(onRun(`confidence { values valuesWithout curve(steps: 2) `+point+` }`), `6 1 [0 66.67 40 50 6 85.71 60, 0.5 75 30 42.86 4 57.14 40, 1 100 10 18.18 1 14.29 0]`)
	a.shows(onRun(`confidence { threshold(precision: 80) `+point+` all: threshold(precision: 100) { threshold } }`), `0.4 80 40 53.33 5 71.43 60 0.8`)
	// d1 has a wrong value, and d3 lacks one. d0 alone is right.
	a.shows(onRun(`confidence { curve(steps: 2) { percentAcceptedDocumentsWrong } }`), `[66.67, 50, -]`)
	a.shows(onRun(`fields { items { confidence { curve(steps: 1) { percentAcceptedDocumentsWrong } } } }`), `[[25, -], [50, 0]]`)
	// The bins are 20 and 7.5 points off, with 2 and 4 values.
	a.shows(onRun(`confidence { calibration(bins: 2) { ece bins { low high values meanConfidence precision } } }`), `11.67 [0 0.5 2 0.3 50, 0.5 1 4 0.83 75]`)
	a.shows(onRun(`fields { items { confidence { threshold(precision: 100) `+point+` } } }`), `[0.4 100 60 75 3 75 60, 1 100 20 33.33 1 33.33 20]`)
	a.predict(a.numbered(5, func(int) string { return `"a": "x"` }))
	a.shows(onRun(`confidence { values } field(path: "a") { confidence { values } }`), `- -`)
}
