package web_test

import (
	"fmt"
	"strings"
	"testing"
)

// predict uploads a run of a model.
func (b *browser) predict(node, model, predictions string) {
	b.t.Helper()
	b.server.Query(b.t, `mutation($node: String!, $file: ID, $model: String) { evaluate(node: $node, predictions: {upload: $file}, options: {model: $model}) { number } }`,
		map[string]any{"node": node, "model": model, "file": b.server.Upload(b.t, "run.jsonl", []byte(predictions))}, nil)
}

// loadDrafts drafts three documents from three models, of which "odd" has other totals and one more row.
func (b *browser) loadDrafts() {
	b.t.Helper()
	b.meanwhile(`commitDataset(node: "drafts", create: true, taxonomy: {text: "{fields: [{name: total, type: number}], groups: [{name: items, repeating: true, fields: [name]}]}"},
		annotations: {records: [{id: "a", text: "Total 11"}, {id: "b", text: "Total 20"}, {id: "c", text: "Total 30"}]}) { added }`)
	const usual = `{"id": "a", "values": {"total": 10}}
{"id": "b", "values": {"total": 20}}
{"id": "c", "values": {"total": 30}}`
	b.predict("drafts", "first", usual)
	b.predict("drafts", "second", usual)
	b.predict("drafts", "odd", `{"id": "a", "values": {"total": 11, "items": [{"name": "tape"}]}}
{"id": "b", "values": {"total": 21}}
{"id": "c", "values": {"total": 31}}`)
	b.meanwhile(`draftAnnotations(node: "drafts", runs: [1, 2, 3]) { updated }`)
}

func TestTheQueueLeadsFromDraftsToScores(t *testing.T) {
	b := startBrowser(t)
	b.loadDrafts()
	b.review("node=drafts")
	b.expect("#remaining, #name, #origin", "4 tasks left: 4 doubts", "a", "Drafted by first, second, odd · 2 open tasks")
	b.expect("#task b, .offer > .value, .offer small bdi", "Disputed", "10", "first, second", "11", "odd")
	b.waitForText("#hint", "Not in the text")
	b.waitForText(".offer:not(.own)", "In the text")

	b.press("a")
	b.expect(".sheet-row.offered .cell", "+", "tape")
	b.press("1")
	b.expect("#name, #cursor", "b", "20")
	b.wantStored("drafts", "a", `{"total":11,"items":[{"name":"tape"}]}`)
	b.press("u")
	b.expect("#remaining, #name, #cursor", "3 tasks left: 3 doubts", "a", "+")
	b.press("k")
	b.press("s")
	b.expect("#name", "c")
	b.press("o")
	b.expect("#end h1", "You have skipped 1 task")
	b.use("#end button", "skipped")

	// Someone else settles the task first.
	evaluate[bool](b, `Object.defineProperty(document, "hidden", {value: true}).hidden`)
	b.meanwhile(`correctAnnotation(node: "drafts", id: "b", path: "total", value: 22) { documentId }`)
	b.press("a")
	b.waitForText("#status", "no longer open")
	b.expect("#cursor", "22")
	b.press("s")
	b.expect("#end h1, #draft-count", "Nothing is left to review", "3 drafts")
	b.wantStored("drafts", "c", `{"total":{"anyOf":[30,31]},"items":[]}`)

	b.follow("#end button", "one by one")
	b.press("c")
	b.expect("#name, #state", "a", "Fully annotated")
	b.review("node=drafts")
	b.click("#end button", "Confirm all")
	b.follow("#confirm-yes")
	b.waitForText("#toast", "Confirmed 2 drafts.")
	b.idle()
	b.follow("#end button", "Score again")
	b.waitForText("#run-6", "57.1") // pooled: two of three totals, and a row too many
	b.review("node=drafts")
	b.expect("#rescore label", "Run 4 first", "Run 5 second", "Run 6 odd")
}

func TestADocumentsOwnTasks(t *testing.T) {
	b := startBrowser(t)
	b.loadDrafts()
	b.review("node=drafts&document=a")
	b.press("c")
	b.waitForText("#status", "2 open doubts")
	b.press("s", "c")
	b.expect("#state, #cursor", "Draft", "+")
	b.press("s")
	b.use(".offer button", "Keep")
	b.expect("#cursor", "+")
	b.press("c")
	b.press("c")
	b.expect("#state, [data-mark]", "Fully annotated")
}

func TestSpotChecksTakeTheirTurnAndGiveTheQuality(t *testing.T) {
	b := startBrowser(t)
	var documents, usual, odd strings.Builder
	for i := range 60 {
		fmt.Fprintf(&documents, `{id: "d%d", text: "-"}`, i)
		const record = `{"id": "d%d", "values": {"name": "%s", "a": 1, "b": 2, "c": 3, "d": 4}}` + "\n"
		fmt.Fprintf(&usual, record, i, "x")
		fmt.Fprintf(&odd, record, i, map[bool]string{true: "y", false: "x"}[i < 6])
	}
	b.meanwhile(`commitDataset(node: "n", create: true, taxonomy: {text: "fields: [name, a, b, c, d]"}, annotations: {records: [` + documents.String() + `]}) { added }`)
	b.predict("n", "usual", usual.String())
	b.predict("n", "odd", odd.String())
	b.meanwhile(`draftAnnotations(node: "n", runs: [1, 2]) { updated }`)
	b.review("node=n")
	b.expect("#quality", "Wrong labels: too few spot checks to tell (0 so far)")
	for _, kind := range []string{"Disputed", "Disputed", "Disputed", "Disputed", "Spot check", "Disputed", "Disputed"} {
		b.expect("#task b", kind)
		b.press("k")
	}
	b.press("Enter", "wrong", "Enter")
	for range 8 {
		b.expect("#task b", "Spot check")
		b.press("k")
	}
	b.waitFor(`/^Wrong labels: about \d+\.\d% \(95% interval \d+\.\d% to \d+\.\d%\), from 10 spot checks$/.test(document.getElementById("quality").textContent)`)
}

func TestSettlingSuspects(t *testing.T) {
	b := startBrowser(t)
	const predictions = `{"id": "a", "values": {"own": %d, "p": "P", "q": "Q", "r": "R", "s": "S", "items": [{"name": "bolt", "qty": 3}, {"name": "tape"}]}}`
	load(t, b.server, "n", `{"id": "a", "values": {"own": 1, "p": "1p", "q": "1q", "r": "1r", "s": "1s", "items": [{"name": "bolt", "qty": 2}]}}`, fmt.Sprintf(predictions, 1))
	b.predict("n", "second", fmt.Sprintf(predictions, 2))
	b.open("/dataset/suspects?node=n")
	settle := func(predicted, label string) {
		t.Helper()
		evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll("tbody tr")].find((row) => row.querySelector(".found").textContent === %q).id = "chosen"`, predicted))
		b.follow("#chosen button", label)
	}
	settle("P", "Accept")
	b.waitForText("#toast", `from "1p" to "P"`)
	settle("Q", "Also accept")
	settle("R", "Dismiss")
	settle("tape", "Add its row")
	b.expect("tbody .found", "S", "3")

	b.follow("tbody th a")
	b.idle()
	b.expect("#cursor, #task b", "1s", "Suspect")
	b.press("1")
	b.meanwhile(`removeRow(node: "n", id: "a", path: "items", rows: [0]) { documentId }`)
	b.review("node=n")
	b.expect("#remaining, #task b", "1 task left: 1 suspect", "Suspect")
	b.press("k")
	b.expect("#remaining", "No task is left")
	b.wantStored("n", "a", `{"own":1,"p":"P","q":{"anyOf":["1q","Q"]},"r":"1r","s":"S","items":[{"name":"tape"}]}`)
	b.open("/dataset/suspects?node=n")
	b.expect("#suspects .empty", "There are none.")
}
