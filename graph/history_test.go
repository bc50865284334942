package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func (a api) lastChange() int {
	return int(a.get(onNode(`dataset { history(first: 1) { items { changeId } } }`)).([]any)[0].(float64))
}

func undo(change int, more string) string {
	return mutate(fmt.Sprintf(`undoChange(node: "n", change: %d%s) { updated deleted }`, change, more))
}

func correct(id, path, value string) string {
	return mutate(fmt.Sprintf(`correctAnnotation(node: "n", id: %q, path: %q, value: %q) { documentId }`, id, path, value))
}

func TestAnUploadIsUndoneAsAWhole(t *testing.T) {
	eachLayout(t, func(a api) {
		const all = `dataset { documents { items { documentId tags values } } }`
		a.withTruth(orderTaxonomy, a.numbered(2, func(int) string { return `"vendor": "Old"` }))
		first := a.lastChange()
		a.get(commit, vars{"in": a.numbered(3, func(int) string { return `"vendor": "New"` })})
		upload := a.lastChange()
		a.get(mutate(`tagDocuments(node: "n", ids: ["d1"], add: ["t"]) { updated }`))
		a.get(correct("d0", "vendor", "Own"))
		correction := a.lastChange()
		a.shows(onNode(`dataset { history { items { kind documentCount documentId author } } }`), `[EDIT 1 d0 -, EDIT 1 d1 -, UPLOAD 3 - -, UPLOAD 2 - -]`)
		a.says(onD0(`history { items { description } }`), `Changed "vendor" from "New" to "Own"`)
		a.shows(onD0(fmt.Sprintf(`asOf(change: %d) { values } none: asOf(change: 999) { values }`, first)), `Old -`)

		a.refuse(undo(upload, ""), "CONFLICT", `1 document ("d0")`)
		a.shows(onNode(all), `[d0 [] Own, d1 [t] New, d2 [] New]`)
		a.shows(undo(correction, ""), `1 0`)
		a.shows(onD0(`corrected`), `false`)
		a.refuse(undo(upload, ", delete: false"), "CONFLICT", "deletes the 1 document that it added")
		a.shows(undo(upload, ""), `2 1`)
		a.shows(onNode(all), `[d0 [] Old, d1 [t] Old]`)
		a.shows(undo(upload, `, ids: ["d0"]`), `0 0`)

		a.get(mutate(fmt.Sprintf(`restoreAnnotation(node: "n", id: "d0", change: %d) { documentId }`, correction)))
		a.shows(onD0(`corrected values history { totalCount }`), `true Own 6`)
		a.refuse(undo(999, ""), "NOT_FOUND", "no change 999")
	})
}

func TestDeletingADocumentEndsItsHistory(t *testing.T) {
	eachLayout(t, func(a api) {
		a.withTruth(orderTaxonomy, a.numbered(2, func(int) string { return `"vendor": "Secret"` }))
		a.get(correct("d0", "vendor", "Other"))
		correction := a.lastChange()
		a.get(mutate(`deleteDocuments(node: "n", ids: ["d0"]) { deleted }`))
		a.refuse(undo(a.lastChange(), ""), "CONFLICT", "a deletion erases")
		a.get(commit, vars{"in": a.numbered(1, func(int) string { return `"vendor": "New"` })})
		a.shows(onNode(`dataset { history { items { kind documentCount } } }`), `[UPLOAD 1, EDIT 1, UPLOAD 1]`)
		a.shows(onD0(fmt.Sprintf(`history { totalCount } asOf(change: %d) { values }`, correction)), `1 -`)
		a.refuse(undo(correction, ""), "CONFLICT", "a deletion erases")
		a.refuse(mutate(fmt.Sprintf(`restoreAnnotation(node: "n", id: "d0", change: %d) { documentId }`, correction)), "NOT_FOUND", "has no change")
	})
}

func TestAnyChangesAreUndoneInReverse(t *testing.T) {
	state := onNode(`dataset { drafts labelQuality { cells agreed doubts drawn checked wrong } documents { items {
		annotation origin corrected tags values tasks { taskId rows } } } } reviewQueue { totalCount }`)
	for seed := range uint64(2) {
		a := start(t)
		r := rand.New(rand.NewPCG(seed, 16))
		a.withDraft()
		var states []string
		changes := []int{a.lastChange()}
		for range 25 {
			before := a.show(state)
			steps := []string{
				correct("d0", pick(r, "vendor", "total"), pick(r, "Acme", "1", "2")),
				mutate(fmt.Sprintf(`addRow(node: "n", id: "d0", path: "lines", at: %d, cells: [{path: "lines.sku", value: "%d"}]) { documentId }`, r.IntN(2), r.IntN(99))),
				mutate(fmt.Sprintf(`moveRow(node: "n", id: "d0", path: "lines", rows: [%d], to: %d) { documentId }`, r.IntN(3), r.IntN(3))),
				mutate(fmt.Sprintf(`removeRow(node: "n", id: "d0", path: "lines", rows: [%d]) { documentId }`, r.IntN(4))),
				mutate(fmt.Sprintf(`tagDocuments(node: "n", ids: ["d0"], add: ["%d"]) { updated }`, r.IntN(3))),
				mutate(fmt.Sprintf(`setAnnotationState(node: "n", ids: ["d0"], state: %s) { updated }`, pick(r, "DRAFT", "DRAFT", "PARTIAL", "FULL", "NONE"))),
				undo(pick(r, changes[min(1, len(changes)-1):]...), ""),
			}
			if tasks := a.queue(0, 5); len(tasks) > 0 {
				steps = append(steps, slices.Repeat([]string{settle(pick(r, tasks...).TaskID, pick(r, "KEEP", "ACCEPT", "ALSO_ACCEPT"))}, 2)...)
			}
			step := pick(r, steps...)
			response := a.Do(t, step, nil)
			if last := a.lastChange(); last != changes[len(changes)-1] {
				states, changes = append(states, before), append(changes, last)
			} else if a.show(state) != before {
				t.Fatalf("%s changed the dataset without a trace", step)
			}
			if !slices.Contains([]string{"", "CONFLICT", "BAD_INPUT", "NOT_FOUND"}, response.Code()) {
				t.Fatalf("%s gave %+v", step, response.Errors)
			}
			a.shows(onNode(`reviewQueue(first: 1000) { totalCount }`), fmt.Sprint(len(a.queue(0, 1000))))
		}
		if len(states) < 12 {
			t.Errorf("only %d steps changed something", len(states))
		}
		for i, want := range slices.Backward(states) {
			a.get(undo(changes[i+1], ""))
			a.shows(state, want)
		}
	}
}
