package graph_test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
)

func TestPredictionsForAnotherDatasetAreRefused(t *testing.T) {
	a := start(t)
	documents := func(n int, right bool) vars { return a.numbered(n, func(int) string { return `"a": ` + word(right) }) }
	a.withTruth(`fields: [a]`, documents(10, true))
	a.refuse(evaluate, "BAD_INPUT", "6 of the 10 documents have no prediction. The predictions are most likely for another dataset", vars{"predictions": documents(4, false)})
	a.get(`mutation($in: RecordsInput) { startRun(node: "n", predictions: $in) { number } }`, vars{"in": documents(4, false)})
	a.settle()
	a.shows(onNode(`health { score } run(number: 1) { status }`), `- FAILED`)

	// A model that is merely bad is scored, and so is a part of the dataset.
	a.predict(documents(5, false))
	a.predict(documents(1, true))
	a.predict(documents(4, false), vars{"predictedOnly": true})
}

func TestANodeKeepsAModelOnlyAsLongAsARunThatNamedIt(t *testing.T) {
	a := start(t)
	right := func() vars { return a.numbered(1, func(int) string { return `"a": "x"` }) }
	a.withTruth(`fields: [a]`, right())
	a.get(`mutation { setModelConfiguration(node: "n", model: {name: "own"}) { name } }`)
	for _, model := range []string{"first", "second", "typo"} {
		a.predict(right(), vars{"model": model})
	}
	for _, step := range [][2]string{{"3", "second"}, {"1", "second"}, {"2", "own"}} {
		a.get(`mutation { deleteRun(node: "n", number: ` + step[0] + `) }`)
		a.shows(onNode(`definition { model { name } }`), step[1])
	}
	a.predict(right(), vars{"model": "typo"})
	a.get(`mutation { setModelConfiguration(node: "n", model: {name: "chosen"}) { name } deleteRun(node: "n", number: 4) }`)
	a.predict(right())
	a.shows(onRun(`version { model }`), `chosen`)
}

func TestTheTrendEndsAtTheHealth(t *testing.T) {
	a := start(t)
	run := func(right int) vars { return a.numbered(4, func(i int) string { return `"a": ` + word(i < right) }) }
	a.withTruth(`fields: [a]`, run(4))
	a.predict(run(4), vars{"model": "good"})
	a.predict(run(1), vars{"model": "bad"})
	a.get(`mutation { rerun(node: "n", number: 1) { number } }`)
	a.settle()
	a.shows(onNode(`health { score trend { score } }`), `25 [100, 25]`)
}

func TestABatchKeepsTheNoticesOfItsInput(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [a]`, a.numbered(2, func(int) string { return `"a": "x"` }))
	a.get(`mutation { startRun(node: "n", batches: true) { number } }`)
	for _, id := range []string{"d0", "d1"} {
		a.get(`mutation($id: ID) { addPredictions(node: "n", number: 1, predictions: {upload: $id}) { number } }`,
			vars{"id": a.Upload(t, "batch.csv", []byte("A title\nid,a\n"+id+",x\n"))})
	}
	if got := a.show(onNode(`run(number: 1) { notices }`)); strings.Count(got, "A title") != 1 {
		t.Errorf("the notices are %s", got)
	}
}

func TestATemporaryNodeIsInNoBackupAndSurvivesNoRestart(t *testing.T) {
	a := start(t)
	temporary := vars{"node": "temporary/a", "truth": a.file(one), "predictions": a.file(one)}
	a.refuse(evaluate, "BAD_INPUT", "temporaryNode", temporary)

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, a.URL+"/graphql", strings.NewReader(`{"query": "subscription { temporaryNode(name: \"temporary/a\") }"}`))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan() && !strings.Contains(lines.Text(), "temporaryNode"); {
	}
	a.get(evaluate, vars{"node": "temporary/a", "truth": a.file(one), "predictions": a.file(one)})
	if backup, _ := a.Send(t, http.MethodGet, "/backup", nil); backup.StatusCode != http.StatusNotFound {
		t.Errorf("the backup of only a temporary node: %s", backup.Status)
	}
	a.Restart(t)
	a.shows(`{ extractNodes { totalCount } }`, `0`)
}

func TestAnEmptyListNarrowsNothingAndANarrowedRunHasItsOwnID(t *testing.T) {
	a := start(t)
	all := func() vars { return a.numbered(3, func(int) string { return `"a": "x"` }) }
	a.get(evaluate, vars{"truth": all(), "predictions": all()})
	whole := a.show(onRun(`id documentCount`))
	a.shows(onRun(`narrow(tags: []) { id documentCount }`), whole)
	a.shows(onRun(`narrow(documentIds: []) { id documentCount }`), whole)
	ids := map[string]bool{a.show(onRun(`id`)): true}
	for _, narrowing := range []string{`tags: ["d1"]`, `documentIds: ["d1"]`, `documentIds: ["d1", "d2"]`, `documentIds: ["d1 d2"]`} {
		ids[a.show(onRun(`narrow(`+narrowing+`) { id }`))] = true
	}
	if len(ids) != 5 {
		t.Errorf("five runs have the ids %v", ids)
	}
}
