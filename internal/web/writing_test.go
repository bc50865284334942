package web_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

// In a, the total is wrong and the rows are in another order, with one too many. b is right.
const (
	smallTruth = `{"id": "a", "values": {"total": 12.50, "items": [{"name": "bolt", "qty": 2}, {"name": "nut", "qty": 5}]}}
{"id": "b", "values": {"total": 7, "items": [{"name": "nail", "qty": 1}]}}
`
	smallPredictions = `{"id": "a", "values": {"total": 12.80, "items": [{"name": "nut", "qty": 6}, {"name": "bolt", "qty": 2}, {"name": "tape", "qty": 9}]}}
{"id": "b", "values": {"total": 7, "items": [{"name": "nail", "qty": 1}]}}
`
)

func loadSmallNode(t *testing.T, s *apptest.Server) {
	t.Helper()
	load(t, s, "small", smallTruth, smallPredictions)
}

func load(t *testing.T, s *apptest.Server, node, truth, predictions string) {
	t.Helper()
	s.Query(t, `mutation($node: String!, $truth: ID, $predictions: ID) {
		evaluate(node: $node, annotations: {upload: $truth}, predictions: {upload: $predictions}) { number } }`,
		map[string]any{"node": node, "truth": s.Upload(t, "truth.jsonl", []byte(truth)), "predictions": s.Upload(t, "run.jsonl", []byte(predictions))}, nil)
}

func storedValues(t *testing.T, s *apptest.Server, node, id string) string {
	t.Helper()
	var answer struct {
		ExtractNode struct {
			Dataset struct {
				Document struct{ Values json.RawMessage }
			}
		}
	}
	s.Query(t, `query($node: String!, $id: String!) { extractNode(name: $node) { dataset { document(id: $id) { values } } } }`,
		map[string]any{"node": node, "id": id}, &answer)
	return string(answer.ExtractNode.Dataset.Document.Values)
}

func TestFromAnEmptyServerToACorrectedRun(t *testing.T) {
	b := startBrowser(t)
	b.open("/")
	b.expect("h1", "Get your first score")
	b.fill("[name=node]", "small")
	b.choose("[name=annotations]", "truth.jsonl", smallTruth)
	b.choose("[name=predictions]", "broken.jsonl", `{"id": "a", "values": {`)
	b.click("button", "Score the predictions")
	b.waitForText("#first-score .problem", "broken.jsonl")
	b.expectRefusal(400)

	b.choose("[name=predictions]", "first.jsonl", smallPredictions)
	b.follow("button", "Score the predictions")
	b.expect("#score", "64.3") // the mean of 2/4, 6/7 and 4/7

	b.follow(".tabs a", "By document")
	b.follow("#documents tbody a", "a")
	b.expect(".aligned tbody th", "1predicted as 2", "2predicted as 1", "–Extra row 3")
	b.expect(".fields mark", "5", "8")
	b.expect(".aligned td.wrong", "A5P6", "Ptapeextra", "P9extra")

	b.pencil("#correct-field-1", "Enter", "12.80", "Enter")
	b.pencil("[aria-label*='row 2 of']", "1")
	b.pencil("[aria-label*='extra']", "1")
	b.expect(".now .value", "12.80", "6")
	const want = `{"total":12.80,"items":[{"name":"bolt","qty":2},{"name":"nut","qty":6},{"name":"tape","qty":9}]}`
	if got := storedValues(t, b.server, "small", "a"); got != want {
		t.Errorf("the annotation is\n%s, want\n%s", got, want)
	}

	b.open("/runs?node=small")
	b.click("#more-1")
	b.follow("#menu-1 button", "Re-run")
	b.waitForText("#score", "100.0")

	b.open("/dataset?node=small")
	b.click("#add")
	b.choose("[name=annotations]", "more.csv", "id,sum\nc,3\n")
	b.click("#add-annotations summary")
	b.fill("#add-annotations textarea", "sum=total")
	b.follow("#add-annotations button", "Add")
	b.waitForText("#toast", "1 document added")
	if got := storedValues(t, b.server, "small", "c"); got != `{"total":"3"}` {
		t.Errorf("with a name replaced, the annotation is %s", got)
	}

	b.follow("#new-run")
	b.choose("#by-upload [type=file]", "second.csv", "id,total\nc,3\n")
	b.click("#by-upload [name=predictedOnly]")
	b.follow("#by-upload footer button")
	b.waitForText("#run-heading", "Completed")
	b.waitForText("#run-heading", "Subset")

	b.click("#run-more")
	b.click("#run-menu button", "Delete run")
	b.click("#confirm button", "Cancel")
	b.open("/runs?node=small")
	b.expect("#run-table tbody th .ordinal", "3", "2", "1")
	b.click("#more-3")
	b.click("#menu-3 button", "Delete run")
	b.waitForText("#confirm", "Delete run 3?")
	b.follow("#confirm-yes")
	b.expect("#run-table tbody th .ordinal", "2", "1")

	b.open("/new")
	b.fill("[name=node]", "small")
	b.choose("[name=annotations]", "truth.jsonl", smallTruth)
	b.choose("[name=predictions]", "first.jsonl", smallPredictions)
	b.click("button", "Score the predictions")
	b.waitForText("#first-score .problem", "exists already")
	b.expectRefusal(409)

	b.open("/node?node=small")
	b.click("[popovertarget=node-menu]")
	b.click("#node-menu button", "Rename node")
	b.enter("#rename input", "tiny")
	b.expect("h1", "tiny")
	b.click("[popovertarget=node-menu]")
	b.click("#node-menu button", "Delete node")
	b.follow("#confirm-yes")
	b.expect("h1", "Get your first score")
}

func TestWatchingRuns(t *testing.T) {
	model := extractortest.Start(t)
	b := startBrowser(t, apptest.With(func(c *config.Server) { c.Extractors = []extractor.Config{model.Config("local", "openai")} }))
	var records, predictions []any
	for i := range 30 {
		id, values := fmt.Sprint("d", i), map[string]any{"total": i}
		records = append(records, map[string]any{"id": id, "text": fmt.Sprintf("Document: %s\nTotal: %d", id, i), "values": values})
		predictions = append(predictions, map[string]any{"id": id, "values": values})
	}
	b.server.Query(t, `mutation($records: [JSON!]) { createExtractNode(name: "live") { id }
		commitDataset(node: "live", annotations: {records: $records}) { added } startRun(node: "live", batches: true) { number } }`,
		map[string]any{"records": records}, nil)

	b.open("/run?node=live&run=1")
	b.waitForText("#partial", "no figures yet")
	evaluate[bool](b, `window.sameLoad = true`)
	b.server.Query(t, `mutation($records: [JSON!]) { addPredictions(node: "live", number: 1, predictions: {records: $records}) { number } }`,
		map[string]any{"records": predictions[:12]}, nil)
	b.waitForText("#run-heading", "12 of 30")
	b.waitForText("#partial", "These figures are partial")
	b.waitForText("#fields", "total")
	b.server.Query(t, `mutation { finishRun(node: "live", number: 1) { number } }`, nil, nil)
	b.waitForText("#run-heading", "Completed")
	b.expect("#partial")
	b.waitForText("#warnings", "missing prediction (18)")
	b.waitFor(`window.sameLoad`)

	model.HoldAfter(12)
	b.open("/runs/new?node=live")
	b.follow("#by-extractor button")
	b.waitForText("#run-heading", "12 of 30")
	b.click("#run-more")
	b.follow("#run-menu button", "Cancel run")
	b.waitForText("#run-heading", "Cancelled")

	b.open("/runs?node=live")
	b.follow("#status-completed")
	b.expect("#run-table tbody th .ordinal", "1")
	b.follow("#status-completed")
	b.click("#more-2")
	b.follow("#menu-2 button", "Resume")
	b.waitForText("#run-2", "12 of 30")
	evaluate[bool](b, `window.sameLoad = true`)
	model.Release()
	b.waitForText("#run-2", "Completed")
	b.waitForText("#run-2", "100.0")
	b.waitFor(`window.sameLoad`)

	model.AcceptKey("another key")
	b.click("#more-2")
	b.follow("#menu-2 button", "Re-run")
	b.waitForText("#run-figures", "The run failed")
	b.waitForText("#run-figures", "401")
}
