package graph_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const orderTaxonomy = `
fields: [{name: vendor}, {name: total, type: money}, {name: due, type: date}, {name: kind, type: choice, choices: [order, quote]}]
groups: [{name: lines, repeating: true, fields: [{name: sku}, {name: qty, type: number}, {name: price, type: money}]}]`

const (
	rowA = `{"sku": "A", "qty": 1, "price": 10}`
	rowB = `{"sku": "B", "qty": 2, "price": 20}`
	rowC = `{"sku": "C", "qty": 3, "price": 30}`
	rowD = `{"sku": "D", "qty": 4, "price": 40}`
)

func order(members string, rows ...string) string {
	return fmt.Sprintf(`{"id": "d0", "values": {%s, "lines": [%s]}}`, members, strings.Join(rows, ", "))
}

// withDraft drafts d0 from three runs. They dispute the vendor, the quantity of B, and the rows C and D.
func (a api) withDraft() {
	a.t.Helper()
	a.withTruth(orderTaxonomy, a.file(`{"id": "d0", "text": "An order"}`))
	a.predict(a.file(order(`"vendor": "Acne", "total": "$60.00"`, rowA, rowB, rowC)), vars{"model": "elm"})
	a.predict(a.file(order(`"vendor": "Acme", "total": 60`, rowC, strings.Replace(rowB, "2,", "7,", 1), rowA)), vars{"model": "oak"})
	a.predict(a.file(order(`"vendor": "Acme", "total": "60"`, rowA, rowD, rowB)), vars{"model": "ash"})
	a.shows(mutate(`draftAnnotations(node: "n", runs: [1, 2, 3]) { updated notices }`), `1 []`)
}

func mutate(selection string) string { return `mutation { ` + selection + ` }` }

func onD0(selection string) string { return fmt.Sprintf(onDocument, selection) }

type shownTask struct {
	TaskID, Kind string
	Field        *string
	Rows         []int
	Absent       bool
	Document     string
	Candidates   []any
}

const taskSelection = `taskId kind field { path } rows absent document { documentId } candidates { value }`

// doubts returns the tasks of d0 but for the spot checks, which are drawn at random.
func (a api) doubts() (doubts []shownTask) {
	var all []shownTask
	a.into(&all, onD0(`tasks { `+taskSelection+` }`))
	for _, task := range all {
		if task.Kind != "SPOT_CHECK" {
			doubts = append(doubts, task)
		}
	}
	return doubts
}

func (a api) showsDoubts(want string) {
	a.t.Helper()
	var got []string
	for _, task := range a.doubts() {
		place := map[bool]string{true: "absent row", false: "row"}[task.Absent]
		if task.Field != nil {
			place = *task.Field
		}
		got = append(got, fmt.Sprint(place, task.Rows))
	}
	if strings.Join(got, ", ") != want {
		a.t.Errorf("the doubts are %q, want %s", got, want)
	}
}

func settle(task, decision string) string {
	return mutate(fmt.Sprintf(`settleTask(node: "n", task: %q, decision: %s) { documentId }`, task, decision))
}

const confirm = `mutation { setAnnotationState(node: "n", ids: ["d0"], state: FULL) { updated } }`

func TestADraftIsTheMajorityAndCountsOnceConfirmed(t *testing.T) {
	eachLayout(t, func(a api) {
		a.withDraft()
		a.shows(onNode(`runs { items { status score keptPredictions documents { totalCount } } }`), `[COMPLETED - 1 0, COMPLETED - 1 0, COMPLETED - 1 0]`)
		a.shows(onD0(`annotation origin draftedBy corrected values`), `DRAFT DRAFT [elm, oak, ash] false Acme $60.00 - - [A 1 10, B 2 20, C 3 30]`)
		a.showsDoubts(`vendor[], absent row[1], lines.qty[1], row[2]`)
		a.shows(onNode(`dataset { drafts labelQuality { cells agreed doubts percentWrong } } reviewQueue { doubts suspects }`), `1 13 11 4 - 4 0`)
		a.shows(onD0(`predicted(path: "lines.qty", rows: [1]) { run { number } value matches }`), `[1 2 true, 2 7 false, 3 2 true]`)
		a.shows(onD0(`predicted(path: "lines.sku", rows: [2], runs: [2]) { value }`), `[C]`)

		a.get(mutate(`rescoreRun(node: "n", number: 1) { number }`))
		a.settle()
		a.shows(onNode(`run { number } latest: run(number: 4) { score }`), `- -`)
		a.get(confirm)
		a.showsDoubts(``)
		a.get(mutate(`rescoreRun(node: "n", number: 4) { number }`))
		a.settle()
		a.shows(onRun(`number rescoredFrom score draftedDocuments keptPredictions`), `5 1 80 1 0`)
		a.says(onRun(`warnings { code message }`), "DRAFTED_BY_MODEL")
		a.predict(a.file(order(`"vendor": "Acme"`)), vars{"model": "fir"})
		a.shows(onRun(`draftedDocuments`), `0`)
		a.refuse(mutate(`draftAnnotations(node: "n", runs: [1]) { updated }`), "BAD_INPUT", "nothing to draft")
	})
}

func TestTasksFollowTheirRows(t *testing.T) {
	a := start(t)
	a.withDraft()
	a.get(mutate(`addRow(node: "n", id: "d0", path: "lines", at: 0, cells: [{path: "lines.sku", value: "Z"}]) { documentId }`))
	a.showsDoubts(`vendor[], absent row[2], lines.qty[2], row[3]`)
	a.get(mutate(`moveRow(node: "n", id: "d0", path: "lines", rows: [3], to: 0) { documentId }`))
	a.showsDoubts(`vendor[], absent row[3], lines.qty[3], row[0]`)
	doubts := a.doubts()
	a.refuse(settle(doubts[1].TaskID, "ALSO_ACCEPT"), "BAD_INPUT", "a row is either there or not")
	for i, decision := range []string{"ALSO_ACCEPT", "ACCEPT", "ACCEPT", "ACCEPT"} {
		a.get(settle(doubts[i].TaskID, decision))
		a.refuse(settle(doubts[i].TaskID, "KEEP"), "CONFLICT", "no longer open")
	}
	a.shows(onD0(`annotation corrected values`), `DRAFT true [Acme, Acne] $60.00 - - [Z, A 1 10, D 4 40, B 7 20]`)
	a.shows(onNode(`reviewQueue { doubts }`), `0`)
	a.refuse(settle("nonsense", "KEEP"), "BAD_INPUT", "not the id of a task")
}

func TestDraftingLeavesWhatAPersonHas(t *testing.T) {
	a := start(t)
	a.withTruth(orderTaxonomy, a.file(`{"id": "d0", "text": "x"}`, `{"id": "d1", "text": "x"}`, `{"id": "d2", "values": {"vendor": "Own"}}`,
		`{"id": "d3", "annotation": "none", "values": {"vendor": "Own"}}`, `{"id": "d4", "text": "x"}`, `{"id": "d5", "annotation": "draft", "values": {"vendor": "Own"}}`))
	vendors := func(vendor string) vars {
		return a.numbered(6, func(i int) string {
			if i == 4 {
				return `"error": "timeout"`
			}
			return fmt.Sprintf(`"values": {"vendor": %q}`, vendor)
		})
	}
	const all = `dataset { documents { items { annotation values } } }`
	a.predict(vendors("First"))
	a.predict(vendors("Second"))
	a.says(mutate(`draftAnnotations(node: "n", runs: [1]) { notices }`), `"d3", "d5"`, `"d4"`, "One run")
	a.get(mutate(`correctAnnotation(node: "n", id: "d0", path: "vendor", value: "First") { documentId }`))
	a.get(commit, vars{"in": a.file(a.exportDataset())})
	a.shows(mutate(`draftAnnotations(node: "n", runs: [2, 1]) { updated }`), `1`)
	a.shows(onNode(all), `[DRAFT First - - - [], DRAFT Second - - - [], FULL Own, NONE Own, NONE -, DRAFT Own]`)

	for arguments, want := range map[string]int{`annotation: [DRAFT]`: 3, `annotation: [NONE, FULL], search: "D4"`: 1, `annotation: [PARTIAL]`: 0} {
		if got := string(a.Get(t, a.get(onNode(`exportUrl(format: DATASET, `+arguments+`)`)).(string))); strings.Count(got, "\n") != want {
			t.Errorf("%s exports\n%s", arguments, got)
		}
	}

	// Files dropped again leave the drafts, and labels take the place of one that nobody has worked on.
	a.get(commit, vars{"in": a.file(`{"id": "d0", "text": "y"}`, `{"id": "d1", "tags": ["t"]}`)})
	a.shows(onNode(`reviewQueue { doubts }`), `1`)
	a.get(commit, vars{"in": a.file(`{"id": "d1", "values": {"vendor": "Label"}}`)})
	a.shows(onNode(`reviewQueue { doubts } dataset { document(id: "d1") { annotation origin draftedBy } }`), `0 FULL UPLOAD []`)

	a.refuse(mutate(`draftAnnotations(node: "n", runs: [1, 1]) { updated }`), "BAD_INPUT", "named twice")
	a.refuse(mutate(`draftAnnotations(node: "n", runs: [9]) { updated }`), "NOT_FOUND", "9")
	a.refuse(mutate(`draftAnnotations(node: "n", runs: [1], ids: ["d4"]) { updated }`), "BAD_INPUT", "predicted none")
}

func TestDraftsSurviveAnExport(t *testing.T) {
	a := start(t)
	a.withDraft()
	exported := a.exportDataset()
	if !strings.Contains(exported, `"annotation":"draft"`) {
		t.Errorf("the export is %s", exported)
	}
	a.shows(onNode(`reviewQueue { doubts }`), `4`)
	a.expect(`mutation($in: RecordsInput!) { commitDataset(node: "n", annotations: $in) { unchanged } }`, `1`, vars{"in": a.file(exported)})
	a.shows(onNode(`reviewQueue { doubts }`), `4`)
	a.get(confirm)
	a.get(evaluate, vars{"node": "copy", "truth": a.file(a.exportDataset()), "predictions": a.file(order(`"vendor": "Acme"`)), "options": vars{"model": "oak"}})
	a.shows(`{ extractNode(name: "copy") { run { draftedDocuments } dataset { document(id: "d0") { origin draftedBy } } } }`, `1 DRAFT [elm, oak, ash]`)
}

func TestAValueThatItsTypeCannotRead(t *testing.T) {
	a := start(t)
	a.withTruth(orderTaxonomy, a.file(order(`"vendor": "Acme"`)))
	for arguments, want := range map[string]string{
		`path: "total", value: "twelve"`:           `"twelve" cannot be read as an amount, so only the same text would match it.`,
		`path: "due", value: "31.02.2024"`:         `"31.02.2024" cannot be read as a date, so only the same text would match it.`,
		`path: "kind", value: "bill"`:              `"bill" is none of the field's choices.`,
		`path: "lines.qty", value: {anyOf: ["x"]}`: `"x" cannot be read as a number, so only the same text would match it.`,
		`path: "total", value: "$12.00"`:           `-`,
		`path: "due", value: "29.02.2024"`:         `-`,
		`path: "kind", value: "Quote"`:             `-`,
		`path: "vendor", value: 12`:                `-`,
		`path: "total", value: ""`:                 `-`,
		`path: "total"`:                            `-`,
	} {
		a.shows(onD0(`unreadable(`+arguments+`)`), want)
	}
}

func TestDraftsOfDocuBenchBeatTheirSystems(t *testing.T) {
	a := start(t)
	schemas := func() vars { return vars{"upload": a.docuBenchFolder("schemas")} }
	const create = `mutation($in: RecordsInput!, $taxonomy: TaxonomyFile) { commitDataset(node: "n", annotations: $in, taxonomy: $taxonomy, create: true) { added } }`
	a.refuse(create, "BAD_INPUT", "sourcesOnly", vars{"taxonomy": schemas(), "in": vars{"upload": a.docuBenchFolder("sources")}})
	a.shows(onNode(`name`), `-`)
	a.expect(create, `9`, vars{"taxonomy": schemas(), "in": vars{"upload": a.docuBenchFolder("sources"), "sourcesOnly": true}})
	// The other seven come without their files.
	labels, _ := filepath.Glob(docuBench(t, "labels/*.json"))
	var all []object
	for _, label := range labels {
		all = append(all, object{"id": strings.TrimSuffix(filepath.Base(label), ".json"), "tags": []string{"all"}})
	}
	a.get(commit, vars{"in": a.records(all)})
	scoreOf := func(predictions vars) float64 {
		a.get(evaluate, vars{"node": "public", "taxonomy": schemas(), "truth": vars{"upload": a.docuBenchFolder("labels")}, "predictions": predictions})
		return a.get(`{ extractNode(name: "public") { run { score } } }`).(float64)
	}
	var mean float64
	for _, model := range []string{"gpt", "claude", "extend"} {
		results := func() vars { return vars{"upload": a.docuBenchFolder("results/" + model), "valuesAt": "data"} }
		a.predict(results(), vars{"model": model})
		own := scoreOf(results())
		t.Logf("%s scores %.2f", model, own)
		mean += own / 3
	}
	a.shows(mutate(`draftAnnotations(node: "n", runs: [1, 2, 3]) { updated notices }`), `16 []`)
	var drafts []object
	a.Query(t, onNode(`dataset { documents { items { id: documentId values } } }`), nil, &struct {
		ExtractNode any
	}{&struct{ Dataset any }{&struct{ Documents any }{&struct{ Items *[]object }{&drafts}}}})
	drafted := scoreOf(a.records(drafts))
	t.Logf("the drafts score %.2f; %s", drafted, a.show(onNode(`dataset { labelQuality { cells agreed doubts drawn } }`)))
	if drafted < mean+1 {
		t.Errorf("the drafts score %.2f, and their systems %.2f", drafted, mean)
	}
}

func TestARunWithoutAScoreAnswersEveryQuestion(t *testing.T) {
	for _, taxonomy := range []any{nil, vars{"text": orderTaxonomy}} {
		a := start(t)
		a.get(`mutation($in: RecordsInput!, $taxonomy: TaxonomyFile) { commitDataset(node: "n", annotations: $in, taxonomy: $taxonomy, create: true) { added } }`,
			vars{"in": a.named(t, "d0.pdf", "%PDF-1.4"), "taxonomy": taxonomy})
		for range 2 {
			a.predict(a.file(order(`"vendor": "Acme"`, rowA)))
		}
		a.get(strings.Replace(everyAnalysisOfTypes, "run {", "run(number: 2) {", 1))
		a.shows(onNode(`run(number: 2) { cost { total } confidence { curve { f1 } } automation(precision: 20) { threshold } slices { totalCount }
			mismatchReasons { count } documentErrorRate rating comparison(baseline: 1) { documentsCompared } }`), `- - - 0 [] - - 0`)
		for _, format := range everyExport {
			a.Get(t, "/exports?node=n&run=2&format="+format)
		}
		a.shows(mutate(`draftAnnotations(node: "n", runs: [1, 2]) { node { dataset { labelQuality { doubts } } } }`), `0`)
		a.get(confirm)
		a.predict(a.file(order(`"vendor": "Acme"`, rowA)))
		a.shows(onRun(`score metrics { correctValues }`), `100 4`)
	}
}
