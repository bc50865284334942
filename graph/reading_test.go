package graph_test

import (
	"fmt"
	"testing"
)

func TestFieldsToFixAndTheReasonsOfHealth(t *testing.T) {
	a := start(t)
	rare := func(i int) string { return map[bool]string{true: `, "rare": "x"`}[i == 0] }
	a.withTruth(`fields: [{name: common}, {name: rare}, {name: right}]`, a.numbered(40, func(i int) string { return `"common": "x", "right": "r"` + rare(i) }))
	a.predict(a.numbered(40, func(i int) string { return `"right": "r", "common": ` + word(i >= 10) }))
	a.shows(onRun(`fieldsByGain { path }`), `[rare, common]`)
	// The pooled F1 is 140/161. Mending common adds 25/3 to the score and 2000/161 to that, of which 10 documents make 0.4795 sure.
	// Mending rare adds 100/3 and 0.70, of which one document makes 0.0253 sure.
	a.shows(onRun(`fieldsToFix { path sureGain }`), `[common 4.98, rare 0.43]`)
	a.shows(onNode(`health { reasons { text filter } }`), `[the score is under 70 -, 1 field has an F1 under 40 F1 < 40,
		1 field has an F1 from 40 to under 80 40 <= F1 < 80, 1 field has fewer than 10 annotated values Annotated values < 10]`)
}

func TestADiagnosisOfRowsSelectsTheValuesOfThoseRows(t *testing.T) {
	a := start(t)
	row := func(name, size string) string { return fmt.Sprintf(`{"name": %q, "box": {%s}}`, name, size) }
	a.withTruth(`groups: [{name: items, repeating: true, fields: [{name: name}], groups: [{name: box, fields: [{name: size}]}]}]`,
		a.numbered(12, func(i int) string {
			return `"items": [` + row("bolt", `"size": "s"`) + map[bool]string{true: `, ` + row("nut", `"size": "m"`)}[i < 6] + `]`
		}))
	// Six rows are missed and five are extra. The size of the last bolt is missed in a row that has a partner.
	a.predict(a.numbered(12, func(i int) string {
		if i == 11 {
			return `"items": [` + row("bolt", "") + `]`
		}
		return `"items": [` + row("bolt", `"size": "s"`) + map[bool]string{true: `, ` + row("cog", `"size": "l"`)}[i >= 6] + `]`
	}))
	const groups = `group in ("items", "items.box") and `
	for only, want := range map[string]string{groups + "outcome = missed and predicted row is null": "12", groups + "outcome = extra and row is null": "10"} {
		a.says(onRun(`diagnoses { values }`), only)
		a.shows(onNode(fmt.Sprintf(`values(only: %q) { totalCount }`, only)), want)
	}
}

func TestAValueIsFoundByItsAnnotationWhenRowsHaveMoved(t *testing.T) {
	a := start(t)
	items := a.numbered(1, func(int) string { return `"items": [{"name": "bolt"}, {"name": "nut"}, {"name": "bolt"}]` })
	a.withTruth(`groups: [{name: items, repeating: true, fields: [{name: name}]}]`, items)
	a.predict(a.numbered(1, func(int) string { return `"items": [{"name": "bolt"}, {"name": "nut"}, {"name": "bolt"}]` }))
	for clues, want := range map[string]string{
		`annotated: "bolt", annotatedRows: [2]`: "3 2", `annotated: "nut", annotatedRows: [0]`: "2 1", `number: 1`: "1 0",
	} {
		a.shows(onRun(`document(id: "d0") { findRow(path: "items.name", `+clues+`) { number offset } }`), want)
	}
}

func TestTheOtherFieldIsADimension(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: a}, {name: b}, {name: c}]`, a.numbered(4, func(int) string { return `"a": "one", "b": "two", "c": "three"` }))
	a.predict(a.numbered(4, func(i int) string {
		return `"b": "two", "c": "three", "a": ` + []string{`"two"`, `"two"`, `"three"`, `"z"`}[i]
	}))
	a.shows(onNode(`breakdown(by: "other field") { items { keys metrics { totalErrors } } }`), `[[b] 2, [c] 1, [-] 1]`)
}
