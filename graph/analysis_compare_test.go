package graph_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

// shows expects an answer's values in the order of the query, with lists in brackets, numbers to two decimals and
// a dash for null.
func (a api) shows(query, want string) {
	a.t.Helper()
	if got := a.show(query); got != strings.Join(strings.Fields(want), " ") {
		a.t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func (a api) show(query string) string {
	a.t.Helper()
	var data json.RawMessage
	a.Query(a.t, query, nil, &data)
	return showNext(json.NewDecoder(bytes.NewReader(data)))
}

func showFloat(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100+0, 'f', -1, 64) }

func showNext(d *json.Decoder) string {
	switch token, _ := d.Token(); token := token.(type) {
	case nil:
		return "-"
	case float64:
		return showFloat(token)
	case json.Delim:
		var parts []string
		for d.More() {
			if token == '{' {
				showNext(d)
			}
			parts = append(parts, showNext(d))
		}
		if _, _ = d.Token(); token == '{' {
			return strings.Join(parts, " ")
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		return fmt.Sprint(token)
	}
}

// numbered uploads the documents d0, d1 and so on, each with the members that a function gives.
func (a api) numbered(n int, members func(i int) string) vars {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"id": "d%d", %s}`, i, members(i))
	}
	return a.file(lines...)
}

// withTruth makes the node "n".
func (a api) withTruth(taxonomy string, truth vars) {
	a.t.Helper()
	a.get(`mutation($text: String) { createExtractNode(name: "n", taxonomy: {text: $text}) { name } }`, vars{"text": taxonomy})
	a.get(commit, vars{"in": truth})
}

func (a api) predict(predictions vars, options ...vars) {
	a.t.Helper()
	a.get(evaluate, vars{"predictions": predictions, "options": append(options, nil)[0]})
}

// word is the right answer, x, or a wrong one.
func word(right bool) string {
	if right {
		return `"x"`
	}
	return `"y"`
}

func onComparison(selection string) string { return onRun(`comparison { ` + selection + ` }`) }

func TestComparisonWorkedOut(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: up}, {name: down}, {name: noise}, {name: same}, {name: rare}, {name: never}]`, a.numbered(8, func(i int) string {
		return `"up": "x", "down": "x", "noise": "x", "same": "x", "rare": ` + map[bool]string{true: `"x"`, false: "null"}[i == 0]
	}))
	a.predict(a.numbered(8, func(i int) string { return `"down": "x", "noise": "x", "same": "x", "up": ` + word(i < 2) }))
	a.shows(onComparison(`documentsCompared`), `-`)
	a.predict(a.numbered(8, func(i int) string {
		return fmt.Sprintf(`"down": "y", "noise": %s, "same": "x", "up": %s, "rare": %s`, word(i != 3), word(i > 0), map[bool]string{true: `"x"`, false: "null"}[i == 0])
	}))
	// With one value a document, the jackknife is the paired t-test, and t is 2.3646 at 7 degrees of freedom.
	// up changes by -1, 0 and six times 1: the mean is 0.625 and its error 0.26305. noise: -0.125 and 0.125.
	// down has no variance. The sign test gives p = 2/256, and a margin of 200 × (1 - 0.025^(1/8)) = 73.88.
	a.shows(onComparison(`fields { items { path change { baseline value delta direction interval { low high } pValue verdict display } } }`),
		`[up 25 87.5 62.5 BETTER 0.3 100 0.05 IMPROVED COLORED, down 100 0 -100 WORSE -100 -26.12 0.01 REGRESSED COLORED,
		noise 100 87.5 -12.5 WORSE -42.06 17.06 0.35 WITHIN_VARIABILITY HIDDEN, same 100 100 0 NEUTRAL 0 0 1 UNCHANGED HIDDEN,
		rare 0 100 100 BETTER - - TOO_FEW_DOCUMENTS GREY, never - - - NEUTRAL - - NOT_COMPARABLE HIDDEN]`)
	// The scores are 325/5 and 375/5. Of 33 annotated values, 26 of 32 predicted were correct, and now 23 of 33 are.
	// Each document has 6 annotations, on which there were 7 errors in all and now are 10.
	a.shows(onComparison(`score { baseline value delta } documentErrorRate { baseline value direction } change { baseline value }
		changes(metrics: [TOTAL_ERRORS, ANNOTATED_VALUES]) { metric delta direction verdict } fieldGroups { name change { delta } }`),
		`65 75 10 14.58 20.83 WORSE 80 69.7 [TOTAL_ERRORS 3 WORSE -, ANNOTATED_VALUES 0 NEUTRAL -] [Document -10.3]`)
	a.shows(onComparison(`field(path: "noise") { changes(metrics: [F1, TOTAL_ERRORS]) {
		display all: display(allMetrics: true) within: display(withinVariability: true)
		colored: display(allMetrics: true, withinVariability: true, colorAll: true) } }`), `[HIDDEN HIDDEN GREY COLORED, HIDDEN GREY HIDDEN COLORED]`)
	for arguments, want := range map[string]string{
		`filter: "F1 delta < -5"`:                            `[down, noise]`,
		`filter: "regressed or too few documents"`:           `[down, rare]`,
		`filter: "baseline F1 >= 80 and F1 < 80"`:            `[down]`,
		`filter: "not F1 delta < 0", search: "A"`:            `[same, rare]`,
		`orderBy: {metric: F1, direction: DESC}`:             `[rare, up, same, noise, down, never]`,
		`orderBy: {metric: F1, by: BASELINE}, first: 2`:      `[rare, up]`,
		`where: {f1: {gt: 90}}, quickFilters: [F1_BELOW_50]`: `[]`,
	} {
		a.shows(onComparison(`fields(`+arguments+`) { items { path } }`), want)
	}
	// d0 goes from 8/9 to 6/10, d1 from 4/4 to 3/4, and d3 from 3/4 to 2/4.
	a.shows(onComparison(`documents(filter: "regressed", orderBy: {metric: F1}) { totalCount items { documentId change { delta verdict } } }`),
		`3 [d0 -28.89 -, d1 -25 -, d3 -25 -]`)
	a.shows(onComparison(`documents(documentIds: ["d2", "d9"]) { items { documentId change { value delta } } }`), `[d2 75 0]`)
	a.shows(onComparison(`changedCounts { fixed broken stillWrong } changedPredictions(documentId: "d0") { items { field { path } kind annotated before after } }`),
		`7 10 0 [up BROKEN x x y, down BROKEN x x y, rare FIXED x - x]`)
	a.shows(onRun(`narrow(documentIds: ["d0", "d1"]) { comparison { documentsCompared field(path: "up") { change { baseline value verdict } changedCounts { broken fixed } } } }`),
		`2 100 50 TOO_FEW_DOCUMENTS 1 0`)
	a.shows(onRun(`narrow(tags: ["none"]) { scoreVariability { low } diagnoses { kind } comparison { documentsCompared score { verdict } change { verdict } } }`),
		`- [] 0 NOT_COMPARABLE NOT_COMPARABLE`)
	a.shows(onRun(`old: comparison(version: 1) { baseline { number } } self: comparison(baseline: 2) { score { delta verdict } changedCounts { fixed stillWrong } }`), `1 0 UNCHANGED 0 10`)
	a.refuse(onRun(`comparison(baseline: 7) { notes }`), "NOT_FOUND", "no run 7")
	a.refuse(onComparison(`fields(filter: "F1 detla < 0") { totalCount }`), "BAD_INPUT", "delta")
}

func TestChangedValuesInTablesAndLists(t *testing.T) {
	a := start(t)
	const taxonomy = `{fields: [{name: list}], groups: [{name: rows, repeating: true, fields: [{name: key}, {name: n}]}]}`
	rows := func(cells ...string) string {
		for i, cell := range cells {
			cells[i] = fmt.Sprintf(`{"key": %q, "n": %q}`, cell[:1], cell[1:])
		}
		return `"rows": [` + strings.Join(cells, ", ") + `]`
	}
	a.withTruth(taxonomy, a.file(`{"id": "d", "list": ["p", "q"], `+rows("a1", "b1", "c1")+`}`))
	a.predict(a.file(`{"id": "d", "list": ["p"], ` + rows("a2", "b1", "c2", "v", "w") + `}`))
	a.predict(a.file(`{"id": "d", "list": ["q"], ` + rows("c3", "w", "b2", "a1") + `}`))
	const changed = `changedPredictions(path: %q) { items { kind annotatedRows annotated before after } }`
	a.shows(onComparison(fmt.Sprintf(changed, "rows.key")), `[STILL_WRONG [] - w w, FIXED [] - v -]`)
	for kind, want := range map[string]string{"FIXED": `[q - q] [[0] 2 1]`, "BROKEN": `[p p -] [[1] 1 2]`, "STILL_WRONG": `[] [[2] 2 3]`} {
		a.shows(onComparison(`list: changedPredictions(path: "list", kind: `+kind+`) { items { annotated before after } }
			n: changedPredictions(path: "rows.n", kind: `+kind+`) { items { annotatedRows before after } }`), want)
	}
}

// The same predictions are scored again after each change to the node, so no change may be laid to the model.
func TestComparisonsAreLikeForLike(t *testing.T) {
	t.Run("one server", func(t *testing.T) { likeForLike(start(t)) })
	t.Run("two shards", func(t *testing.T) {
		shards := enginetest.Cluster(t, "two", 2)
		likeForLike(start(t, apptest.With(func(c *config.Server) { c.Database, c.Cluster = shards[0].Options(), "two" })))
	})
}

func likeForLike(a api) {
	truth := func(rows string) vars {
		return a.numbered(10, func(i int) string {
			return fmt.Sprintf(`"tags": ["t%d", "%d"], "values": {"a": "x", "b": "x", "rows": [%s]}`, i%2, rows[7], rows)
		})
	}
	a.withTruth(`{fields: [{name: a}, {name: b}], groups: [{name: rows, repeating: true, fields: [{name: c}]}]}`, truth(`{"c": "x"}, {"c": "z"}`))
	predict := func(options ...vars) {
		a.predict(a.numbered(10, func(i int) string {
			return fmt.Sprintf(`"a": %s, "b": %s, "new": "x", "rows": [{"c": "z"}, {"c": "y"}]`, word(i >= 2), word(i >= 8))
		}), options...)
	}
	// step takes the score's recorded delta, the documents compared, those left out, and the values that are still wrong.
	step := func(number int, want string, options ...vars) {
		a.t.Helper()
		predict(options...)
		on := func(selection string) string {
			return onNode(fmt.Sprintf(`run(number: %d) { comparison { %s } }`, number, selection))
		}
		a.shows(on(`score { delta verdict } change { delta verdict } documentErrorRate { delta } changedCounts { fixed broken }
			fields(filter: "F1 delta != 0") { totalCount } documents(filter: "total errors delta != 0") { totalCount }`), `0 UNCHANGED 0 UNCHANGED 0 0 0 0 0`)
		a.shows(on(`score { recordedDelta } documentsCompared leftOut { onlyInRun onlyInBaseline annotationsChanged addedFields { path } removedFields { path } }
			changedPredictions { totalCount }`), want)
	}
	edit := func(edit string) { a.get(`mutation { editTaxonomy(node: "n", edits: [` + edit + `]) { name } }`) }
	predict() // a is 80, b 20 and c 50, so the score is 50

	a.get(commit, vars{"in": truth(`{"c": "z"}, {"c": "x"}`)})
	step(2, `0 10 0 0 0 [] [] 20`)

	a.get(`mutation { correctAnnotation(node: "n", id: "d0", path: "a", value: "y") { id } }`)
	step(3, `3.33 10 0 0 0 [] [] 19`)
	a.shows(onComparison(`documentsRescored notes field(path: "a") { change { baseline value before after delta } }`), `1
		[The annotations of 1 document changed between the runs. There, the predictions of run 2 are judged by the annotations of run 3.] 80 90 90 90 0`)

	edit(`{changeField: {path: "a", name: "renamed"}}`)
	step(4, `0 10 0 0 0 [] [] 19`)
	a.shows(onComparison(`field(path: "renamed") { baselinePath otherRules change { verdict } }`), `a false UNCHANGED`)

	step(5, `-3.33 5 0 5 0 [] [] 10`, vars{"tags": "t1"}) // 80, 20 and 50 against 90, 20 and 50
	a.shows(onNode(`run(number: 5) { comparison { field(path: "renamed") { change { baseline value before after delta } } } }`), `90 80 80 80 0`)
	step(6, `0 10 0 0 0 [] [] 19`) // a full run passes over the subset
	a.shows(onRun(`previous { number } comparison(baseline: 5) { documentsCompared leftOut { onlyInRun } }`), `4 5 5`)

	edit(`{removeField: "b"}`)
	step(7, `16.67 10 0 0 0 [] [b] 11`)

	edit(`{addField: {name: "new"}}`)
	a.get(`mutation { confirmMissing(node: "n", path: "new", ids: ["d1"]) { __typename } }`)
	step(8, `-23.33 10 0 0 0 [new] [] 11`)
	a.shows(onComparison(`field(path: "new") { baselinePath change { value verdict } }`), `- 0 NOT_COMPARABLE`)

	// The field is now scored in more documents, but is compared only in the one that both runs scored it in.
	a.get(`mutation { confirmMissing(node: "n", path: "new") { __typename } }`)
	step(9, `0 10 0 0 0 [] [] 12`)

	edit(`{changeField: {path: "renamed", options: {ignoreCase: true}}}`)
	step(10, `0 10 0 0 0 [] [] 21`)
	a.shows(onComparison(`fieldsWithOtherRules { path }`), `[renamed]`)
}
