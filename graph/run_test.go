package graph_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

func TestBadPredictionsChangeNothing(t *testing.T) {
	a := start(t, apptest.With(func(c *config.Server) { c.Limits.MaxRowPairs = 1 }))
	for predictions, words := range map[string]string{
		`{"id": "1", "values": `:                   "line 1",
		`{"id": "1.pdf", "a": "x"}`:                `no prediction matches a document to be scored. Its ids are "1.pdf", and the documents' are "1", "2"`,
		`{"id": "1", "out": {"data": {"a": "x"}}}`: "`valuesAt`: \"out.data\"",
		`{"id": "1", "answer": "{\"a\": \"x\"}"}`:  "`valuesAt`: \"answer\"",
		`{"id": "1", "row": "x"}`:                  "no predicted value matches any field",
	} {
		a.refuse(evaluate, "BAD_INPUT", words, vars{"truth": a.file(one, two), "predictions": a.file(predictions)})
	}
	table := func(word string) vars {
		var rows []string
		for i := range 300 {
			rows = append(rows, fmt.Sprintf(`{"b": "%s %d"}`, word, i))
		}
		return a.file(`{"id": "1", "rows": [` + strings.Join(rows, ",") + `]}`)
	}
	a.refuse(evaluate, "LIMIT_EXCEEDED", `document "1"`, vars{"truth": table("walnut"), "predictions": table("walrus"),
		"taxonomy": vars{"text": `groups: [{name: rows, repeating: true, fields: [{name: b, similarity: 0.3}]}]`}})
	a.refuse(evaluate, "BAD_INPUT", `no document has the tag "u"`, vars{"truth": a.file(one, two), "predictions": a.file(one), "options": vars{"tags": "u"}})
	a.refuse(evaluate, "NOT_FOUND", "`annotations`", vars{"predictions": a.file(one)})
	a.expect(`{ extractNodes { totalCount } }`, `0`)
}

func TestMissingFailedAndUnknownDocuments(t *testing.T) {
	a := start(t)
	late := `{"id": "late", "a": "x"}`
	a.get(evaluate, vars{
		"truth":       a.file(one, two, `{"id": "rate", "a": "x"}`, `{"id": "p", "annotation": "partial", "a": "x"}`),
		"predictions": a.file(one, `{"id": "2", "error": "timed out", "values": {"a": "y"}}`, late, `{"id": "p", "a": "x"}`),
	})
	a.expect(onRun(`documents { items { status metrics { missedPredictions } } } warnings { message }`), `{
		"documents": [{"status": "PREDICTED", "metrics": 0}, {"status": "FAILED_EXTRACTION", "metrics": 1}, {"status": "MISSING_PREDICTION", "metrics": 1}],
		"warnings": ["1 document whose extraction failed, scored against an empty prediction: \"2\" (timed out).",
			"1 document without a prediction, scored against an empty one: \"rate\".",
			"1 prediction for documents that the dataset lacks, not scored: \"late\" (did you mean \"rate\"?)."]}`)

	// Predictions that were not scored are kept, for when their documents are annotated.
	a.get(commit, vars{"in": a.file(late)})
	a.get(`mutation { setAnnotationState(node: "n", ids: ["p"], state: FULL) { updated } setModelConfiguration(node: "n", model: {name: "other"}) { name }
		rerun(node: "n", number: 1) { number } }`)
	a.settle()
	a.expect(onRun(`number version { model } documents(filter: "f1 = 100") { items { documentId } }`), `{"number": 2, "version": "", "documents": ["1", "p", "late"]}`)
}

func TestSubsetsNeverChangeHealth(t *testing.T) {
	a := startWithRun(t)
	wrong := `{"id": "1", "a": "wrong"}`
	for _, options := range []vars{{"tags": "t"}, {"ids": "1"}, {"predictedOnly": true, "model": "m"}} {
		a.get(evaluate, vars{"predictions": a.file(wrong), "options": options})
	}
	a.expect(onNode(`health { score trend { number } } run { number } runs { items { documentCount } }`),
		`{"health": {"score": 100, "trend": [1]}, "run": 1, "runs": [1, 1, 1, 2]}`)
	a.expect(onNode(`runs(filter: "score < 50 and version = 1", orderBy: {by: NUMBER}) { items { number } }`), `[2, 3]`)
}

func TestBatchesGiveTheFiguresOfOneFile(t *testing.T) {
	a, s := start(t), randomSample(5, 40)
	a.evaluateSample("n", s)
	a.get(`mutation { startRun(node: "n", batches: true) { number } }`)
	const add = `mutation($in: RecordsInput!) { addPredictions(node: "n", number: 2, predictions: $in) { documentCount partial scored: metrics { __typename } } }`
	batch := func(from, to int) vars { return vars{"in": a.records(s.predictions[from:to])} }
	a.expect(add, `{"documentCount": 9, "partial": true, "scored": null}`, batch(0, 9))
	a.expect(onNode(`run(number: 2) { score fields { totalCount } }`), `{"score": null, "fields": 0}`)
	a.expect(add, `{"documentCount": 9, "partial": true, "scored": null}`, batch(0, 9))
	a.expect(add, `{"documentCount": 15, "partial": true, "scored": "Metrics"}`, batch(5, 15))
	a.refuse(add, "CONFLICT", "already has another prediction", vars{"in": a.records([]object{s.predictions[20], {"id": s.predictions[0]["id"], "a": "new"}})})

	a.Restart(t)
	a.expect(onNode(`run(number: 2) { status error documentCount }`),
		`{"status": "FAILED", "error": "interrupted: the server stopped while the run was in progress", "documentCount": 15}`)
	a.refuse(add, "CONFLICT", "failed, not running", batch(15, 20))
	a.expect(`mutation { a: resumeRun(node: "n", number: 2) { status } b: cancelRun(node: "n", number: 2) { status } c: resumeRun(node: "n", number: 2) { status } }`,
		`{"a": "RUNNING", "b": "CANCELLED", "c": "RUNNING"}`)
	a.get(add, batch(10, len(s.predictions)))
	for range 2 {
		a.expect(`mutation { finishRun(node: "n", number: 2) { status partial progress { done total } } }`,
			`{"status": "COMPLETED", "partial": false, "progress": {"done": 40, "total": 40}}`)
	}
	figuresOf := func(number int) any {
		return a.get(onNode(fmt.Sprintf(`run(number: %d) { %s latency { p50 mean } warnings { message } groups: fieldGroups { rows { exact extra } } }`, number, selectTables)))
	}
	if diff := cmp.Diff(figuresOf(1), figuresOf(2)); diff != "" {
		t.Error(diff)
	}
}

func TestConcurrentRunsAndEditsShareNoNumberAndLoseNoUpdate(t *testing.T) {
	a := startWithRun(t)
	var wg sync.WaitGroup
	for i := range 6 {
		input := vars{"predictions": a.file(one, two), "options": vars{"model": fmt.Sprint("m", i%2)}}
		for query, variables := range map[string]vars{
			evaluate: input,
			`mutation { rerun(node: "n", number: 1) { number } }`:                                        nil,
			fmt.Sprintf(`mutation { tagDocuments(node: "n", ids: ["2"], add: ["t%d"]) { updated } }`, i): nil,
			`mutation { starVersion(node: "n", number: 1) { number } }`:                                  nil,
		} {
			wg.Go(func() {
				if response := a.Do(t, query, variables); response.Errors != nil {
					t.Error(response.Errors)
				}
			})
		}
	}
	wg.Wait()
	a.settle()
	a.Restart(t)
	a.expect(onNode(`runs(status: [COMPLETED], filter: "score = 100", orderBy: {by: NUMBER}) { items { number } } versions { totalCount } dataset { tags { count } }`),
		`{"runs": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13], "versions": 3, "dataset": [1, 1, 1, 1, 1, 1, 1]}`)
}

func TestDeletedRunsAndNodesStayGone(t *testing.T) {
	a := startWithRun(t)
	a.get(`mutation { startRun(node: "n", batches: true) { number } deleteRun(node: "n", number: 2) }`)
	a.Restart(t)
	a.expect(evaluate, `3`, vars{"predictions": a.file(one)})
	a.expect(onNode(`runs { items { number previous { number } } }`), `[{"number": 3, "previous": 1}, {"number": 1, "previous": null}]`)
	a.get(`mutation { startRun(node: "n", batches: true) { number } deleteExtractNode(node: "n") }`)
	a.Restart(t)
	a.expect(evaluate, `1`, vars{"truth": a.file(two), "predictions": a.file(two)})
	a.expect(onNode(`dataset { documentCount } versions { totalCount }`), `{"dataset": 1, "versions": 1}`)
}

func TestRowsKeepThePositionsOfTheInput(t *testing.T) {
	a := start(t)
	a.get(evaluate, vars{
		"truth":       a.file(`{"id": "1", "t": [{"k": "a", "u": [{"v": "5"}]}, null, {"k": "b", "u": [{"v": "6"}, {"v": "7"}]}]}`),
		"predictions": a.file(`{"id": "1", "t": [{"k": {"value": "b", "confidence": 0.9}, "u": [{"v": "7.0"}]}, {"k": "a", "u": [{"v": 5}]}]}`),
	})
	a.expect(onRun(`document(id: "1") { predictions { items { annotatedRows predictedRow annotated predicted confidence } } }`), `[
		{"annotatedRows": [0], "predictedRow": 1, "annotated": "a", "predicted": "a", "confidence": null},
		{"annotatedRows": [0, 0], "predictedRow": 0, "annotated": "5", "predicted": "5", "confidence": null},
		{"annotatedRows": [2], "predictedRow": 0, "annotated": "b", "predicted": "b", "confidence": 0.9},
		{"annotatedRows": [2, 0], "predictedRow": null, "annotated": "6", "predicted": null, "confidence": null},
		{"annotatedRows": [2, 1], "predictedRow": 0, "annotated": "7", "predicted": "7.0", "confidence": null}]`)
	a.expect(onRun(`document(id: "1") { rows(withErrors: true) { items { predictions { outcome } } } }`), `[["MISSED"]]`)
}
