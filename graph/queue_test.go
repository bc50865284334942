package graph_test

import (
	"fmt"
	"slices"
	"testing"
)

func (a api) queue(offset, first int) (tasks []shownTask) {
	a.into(&tasks, onNode(fmt.Sprintf(`reviewQueue(offset: %d, first: %d) { items { %s } }`, offset, first, taskSelection)))
	return tasks
}

func idsOf(tasks []shownTask) (ids []string) {
	for _, task := range tasks {
		ids = append(ids, task.TaskID)
	}
	return ids
}

func TestTheQueueLeadsThroughAllWork(t *testing.T) {
	eachLayout(t, func(a api) {
		// Of 200 documents, the first 4 are annotated wrongly. The runs dispute 7 others and are unsure of one.
		a.withTruth(`fields: [{name: a}, {name: b}]`, a.numbered(200, func(i int) string {
			return map[bool]string{true: `"values": {"a": "y", "b": "x"}`, false: `"text": "x"`}[i < 4]
		}))
		for run, model := range []string{"elm", "oak"} {
			a.predict(a.numbered(200, func(i int) string {
				return fmt.Sprintf(`"values": {"a": "x", "b": %s}, "confidence": {"a": %v}`, word(run == 0 || i < 10 || i > 16), map[bool]float64{true: 0.5, false: 0.9}[i == 20])
			}), vars{"model": model})
		}
		a.get(mutate(`draftAnnotations(node: "n", runs: [1, 2]) { updated }`))
		a.shows(onNode(`reviewQueue { doubts suspects } dataset { labelQuality { cells agreed } }`), `8 4 392 384`)
		all := a.queue(0, 1000)
		var kinds []string
		for place, task := range all {
			if task.Kind != "SPOT_CHECK" {
				kinds = append(kinds, task.Kind)
			} else if len(kinds) < 12 && place%5 != 4 {
				a.t.Errorf("a spot check is at %d", place)
			}
		}
		if want := slices.Concat(slices.Repeat([]string{"DISPUTED"}, 7), []string{"LOW_CONFIDENCE"}, slices.Repeat([]string{"SUSPECT"}, 4)); !slices.Equal(kinds, want) {
			a.t.Errorf("the kinds are %s", kinds)
		}
		for _, size := range []int{1, 3, 7} {
			for offset := 0; offset < 24; offset += size {
				if got, want := idsOf(a.queue(offset, size)), idsOf(all[min(offset, len(all)):min(offset+size, len(all))]); !slices.Equal(got, want) {
					a.t.Errorf("%d from %d are %s, want %s", size, offset, got, want)
				}
			}
		}
		a.shows(onNode(`reviewQueue(offset: 5000) { totalCount items { kind } }`), fmt.Sprint(len(all), " []"))

		// The first spot check finds a wrong label.
		checks := 0
		for range all {
			task := a.queue(0, 1)[0]
			if task.Kind == "SPOT_CHECK" {
				checks++
			}
			if task.Kind == "SPOT_CHECK" && checks == 1 {
				a.get(mutate(fmt.Sprintf(`correctAnnotation(node: "n", id: %q, path: %q, value: "z") { documentId }`, task.Document, *task.Field)))
				continue
			}
			a.get(settle(task.TaskID, "KEEP"))
		}
		a.shows(onNode(`reviewQueue { totalCount } dataset { labelQuality { doubts drawn checked wrong percentWrong } }`),
			fmt.Sprintf("0 0 %d %[1]d 1 %s", checks, showFloat(100/float64(checks)*float64(384-checks)/392)))
	})
}

// withSuspects has two runs that agree against the vendor, the quantity of B, and on a further row.
func (a api) withSuspects() {
	a.withTruth(orderTaxonomy, a.file(order(`"vendor": "Acne"`, rowA, rowB)))
	a.predictSuspects()
}

// predictSuspects has the models spell a price differently, since equal predictions count as one witness.
func (a api) predictSuspects() {
	for i, model := range []string{"elm", "oak"} {
		rowB := fmt.Sprintf(`{"sku": "B", "qty": 7, "price": %q}`, []string{"20", "20.00"}[i])
		a.predict(a.file(order(`"vendor": "Acme"`, rowB, rowA, rowC)), vars{"model": model})
	}
}

const suspects = `suspectAnnotations { items { field { path } predicted } }`

func (a api) suspect(path string) string {
	return a.get(onNode(fmt.Sprintf(`suspectAnnotations(path: %q) { items { taskId } }`, path))).([]any)[0].(string)
}

func TestSuspectsLeaveTheListAtOnce(t *testing.T) {
	eachLayout(t, func(a api) {
		a.withSuspects()
		a.shows(onNode(`suspectAnnotations { totalCount }`), `5`)
		vendor, row := a.suspect("vendor"), a.suspect("lines.sku")
		a.get(settle(vendor, "ALSO_ACCEPT"))
		a.refuse(settle(vendor, "ACCEPT"), "CONFLICT", "no longer open")
		a.get(mutate(`moveRow(node: "n", id: "d0", path: "lines", rows: [1], to: 0) { documentId }`))
		a.get(settle(row, "ACCEPT"))
		a.shows(onNode(suspects), `[lines.qty 7]`)
		a.shows(onNode(`reviewQueue { items { rows candidates { value models } } }`), `[[0] [2 [], 7 [elm, oak]]]`)
		a.get(settle(a.suspect("lines.qty"), "ACCEPT"))
		a.shows(onD0(`corrected values`), `true [Acne, Acme] [B 7 20, A 1 10, C 3 30]`)
		a.shows(onNode(`reviewQueue { totalCount }`), `0`)
		a.get(mutate(`rescoreRun(node: "n", number: 2) { number }`))
		a.settle()
		a.shows(onRun(`score`), `100`)
	})
}

func TestADismissedSuspectStaysDismissed(t *testing.T) {
	a := start(t)
	a.withSuspects()
	a.get(settle(a.suspect("lines.sku"), "KEEP"))
	a.get(settle(a.suspect("lines.qty"), "KEEP"))
	a.shows(onNode(suspects), `[vendor Acme]`)
	a.shows(onD0(`corrected`), `false`)

	a.get(mutate(`moveRow(node: "n", id: "d0", path: "lines", rows: [1], to: 0) { documentId }`))
	a.shows(onNode(suspects), `[vendor Acme]`)
	a.predictSuspects()
	a.shows(onNode(suspects), `[vendor Acme]`)
	a.get(commit, vars{"in": a.file(a.exportDataset())})
	a.get(mutate(`tagDocuments(node: "n", ids: ["d0"], add: ["t"]) { updated }`))
	a.predictSuspects()
	a.shows(onNode(suspects), `[vendor Acme]`)

	// A correction settles one too, and another wrong label in its place is a new suspect.
	a.get(mutate(`correctAnnotation(node: "n", id: "d0", path: "vendor", value: "Akme") { documentId }`))
	a.shows(onNode(suspects), `[]`)
	a.predictSuspects()
	a.shows(onNode(suspects), `[vendor Acme]`)
	a.get(mutate(`deleteDocuments(node: "n", ids: ["d0"]) { deleted }`))
	a.shows(onNode(`reviewQueue { totalCount items { kind } }`), `0 []`)
}
