package graph_test

import "testing"

func TestARunSaysHowItsValuesMatched(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: code, type: number}, {name: unit, remove: ["^Unit "]}, vendor]`, a.file(
		`{"id": "a", "code": "493.20", "unit": "Unit 7", "vendor": {"anyOf": ["Elm Co", "Elm Company"]}}`,
		`{"id": "b", "code": "12", "unit": "Unit 8", "vendor": {"anyOf": ["Oak", null]}}`))
	a.predict(a.file(`{"id": "a", "code": "493.2", "unit": "7", "vendor": "Elm Company"}`, `{"id": "b", "code": "12", "unit": "8"}`))
	a.shows(onRun(`score matches { match count } field(path: "code") { matches { match count } predictions(matches: [NUMBER]) { totalCount } }`),
		`100 [REMOVED 2, EXACT 1, NUMBER 1, ALTERNATIVE 1] [EXACT 1, NUMBER 1] 1`)
	a.shows(onRun(`predictions(matches: [NUMBER, ALTERNATIVE]) { items { annotated predicted match } }`),
		`[493.20 493.2 NUMBER, {"anyOf":["Elm Co","Elm Company"]} Elm Company ALTERNATIVE]`)
	a.shows(onRun(`narrow(documentIds: ["b"]) { matches { match count } }`), `[EXACT 1, REMOVED 1]`)

	// Made a text field, the code no longer matches.
	a.get(`mutation { editTaxonomy(node: "n", edits: [{changeField: {path: "code", type: TEXT}}]) { name } rerun(node: "n", number: 1) { number } }`)
	a.settle()
	a.shows(onRun(`field(path: "code") { matches { match count } }`), `[EXACT 1]`)
}
