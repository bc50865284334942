package graph_test

import (
	"fmt"
	"testing"
)

const onDocument = `{ extractNode(name: "n") { dataset { document(id: "d0") { %s } } } }`

func (a api) fingerprint(path, rows string) string {
	return a.show(fmt.Sprintf(onDocument, fmt.Sprintf(`fingerprint(path: %q, rows: %s)`, path, rows)))
}

func rowEdit(mutation, rows, cells, basedOn string) string {
	return fmt.Sprintf(`mutation { %s(node: "n", id: "d0", path: "items", rows: %s, %s basedOn: %q) { values } }`, mutation, rows, cells, basedOn)
}

func TestAnEditOfWhatHasChangedIsAConflict(t *testing.T) {
	a := start(t)
	document := func(rows string) vars {
		return a.numbered(1, func(int) string { return `"total": 1, "note": "n", "items": [` + rows + `]` })
	}
	const bolt, nut = `{"name": "bolt", "qty": 2}`, `{"name": "nut", "qty": 5}`
	a.withTruth(`{fields: [total, note], groups: [{name: items, repeating: true, fields: [name, qty]}]}`, document(bolt+","+nut))
	a.predict(document(bolt + "," + nut))

	// An upload puts a row in front while forms are open.
	ofBolt, ofTable, ofTotal := a.fingerprint("items", "[0]"), a.fingerprint("items", "[]"), a.fingerprint("total", "[]")
	a.get(commit, vars{"in": document(`{"name": "pin", "qty": 1},` + bolt + "," + nut)})
	const qty = `cells: [{path: "items.qty", value: 3}],`
	a.refuse(rowEdit("changeRow", "[0]", qty, ofBolt), "CONFLICT", `this row of "items"`)
	a.refuse(rowEdit("removeRow", "[0]", "", ofBolt), "CONFLICT", "nothing was saved")
	a.refuse(fmt.Sprintf(`mutation { correctAnnotation(node: "n", id: "d0", path: "items.qty", rows: [0], value: 3, basedOn: %q) { id } }`, ofBolt), "CONFLICT", "has changed")
	a.get(rowEdit("changeRow", "[1]", qty, ofBolt))

	// Two new rows both land, but not the same one twice.
	const tape, glue = `cells: [{path: "items.name", value: "tape"}, {path: "items.qty", value: 9}],`, `cells: [{path: "items.name", value: "glue"}],`
	a.get(rowEdit("addRow", "[]", tape, ofTable))
	a.get(rowEdit("addRow", "[]", glue, ofTable))
	a.refuse(rowEdit("addRow", "[]", tape, ofTable), "CONFLICT", "such a row already")
	a.get(rowEdit("removeRow", "[2]", "", a.fingerprint("items", "[2]")))

	// A row is changed whole or not at all.
	a.refuse(rowEdit("changeRow", "[0]", `cells: [{path: "items.qty", value: 7}, {path: "total", value: 7}],`, a.fingerprint("items", "[0]")), "BAD_INPUT", "no column")

	// Nothing of this touched the total.
	total := fmt.Sprintf(`mutation { correctAnnotation(node: "n", id: "d0", path: "total", value: 2, basedOn: %q) { id } }`, ofTotal)
	a.get(total)
	a.refuse(total, "CONFLICT", `the value of "total"`)
	a.shows(fmt.Sprintf(onDocument, "values"), `2 n [pin 1, bolt 3, tape 9, glue]`)
	a.shows(onNode(`dataset { revision }`), `7`)
	a.shows(onRun(`document(id: "d0") { rows { items { currentRows } } }`), `[[], [1], -]`)
}

func TestAnEditOfAnEarlierTaxonomyIsAConflict(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [a]`, a.numbered(1, func(int) string { return `"a": "x"` }))
	a.predict(a.numbered(1, func(int) string { return `"a": "x"` }))
	basedOn := vars{"basedOn": a.show(onNode(`definition { taxonomy { fingerprint } }`))}
	a.Restart(t)
	a.get(`mutation($basedOn: String) { editTaxonomy(node: "n", edits: [{addField: {name: "b"}}], basedOn: $basedOn) { name } }`, basedOn)
	for _, edit := range []string{`setTaxonomy(node: "n", taxonomy: {text: "fields: [a, c]"}`, `editTaxonomy(node: "n", edits: [{removeField: "a"}]`, `revertToVersion(node: "n", number: 1`} {
		a.refuse(`mutation($basedOn: String) { `+edit+`, basedOn: $basedOn) { name } }`, "CONFLICT", "the taxonomy has changed", basedOn)
	}
	a.shows(onNode(`definition { taxonomy { fields { path } } }`), `[a, b]`)
}
