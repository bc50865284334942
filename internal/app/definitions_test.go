package app_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fieldscore/fieldscore/internal/extractor"
)

// loopPredictions are the model's first answers as an upload's records, with a value for a field that the taxonomy lacks.
func loopPredictions() string {
	var records strings.Builder
	for i := range loopDocuments {
		fmt.Fprintf(&records, `{id: "d%d", latencyMs: %d, values: {total: %[1]d, vendor: "Acme", iban: "DE1", items: [{name: "bolt", qty: 2}]}} `, i, 10*(i+1))
	}
	return `predictions: {records: [` + records.String() + `]}`
}

// score makes a run of loopPredictions, and returns its version's number.
func (l *loop) score() int {
	l.t.Helper()
	var data struct {
		Evaluate struct{ Version struct{ Number int } }
	}
	l.Query(l.t, `mutation { evaluate(node: "bills", `+loopPredictions()+`) { version { number } } }`, nil, &data)
	return data.Evaluate.Version.Number
}

func TestRenamedFieldsKeepTheirAnnotationsAndHistory(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.score()
	l.edit(`{addGroup: {name: "seller"}}, {changeField: {path: "vendor", name: "name", group: "seller"}},
		{changeGroup: {path: "items", name: "lines"}}, {changeField: {path: "lines.qty", name: "count"}}`)
	l.expect(`dataset { document(id: "d3") { values(canonical: true) pendingFields { path } } }`, `{"dataset": {"document": {"pendingFields": [],
		"values": {"total": "103.90", "seller": {"name": "Globex"}, "lines": [{"name": "bolt", "count": 2}]}}}}`)

	l.mutate(`rerun(node: "bills", number: 1) { name source version { number } }`, `{"name": "reader-1", "source": "UPLOAD", "version": {"number": 2}}`)
	l.awaitStatus(2, "COMPLETED")
	l.expect(`runs { items { score field(path: "seller.name") { path field { id } metrics { f1 } } } }`, `{"runs": {"items": [
		{"score": 73.75, "field": {"path": "seller.name", "field": {"id": 2}, "metrics": {"f1": 95}}},
		{"score": 73.75, "field": {"path": "vendor", "field": {"id": 2}, "metrics": {"f1": 95}}}]}}`)
	l.expect(`run { comparison { fields { items { path change(metric: F1) { verdict } } } } }`, `{"run": {"comparison": {"fields": {"items": [
		{"path": "total", "change": {"verdict": "UNCHANGED"}}, {"path": "lines.name", "change": {"verdict": "UNCHANGED"}},
		{"path": "lines.count", "change": {"verdict": "UNCHANGED"}}, {"path": "seller.name", "change": {"verdict": "UNCHANGED"}}]}}}}`)

	l.mutate(`correctAnnotation(node: "bills", id: "d3", path: "seller.name", value: "Acme") { values }`,
		`{"values": {"total": "103.90", "vendor": "Acme", "items": [{"name": "bolt", "qty": 2}]}}`)
	l.refused(`editTaxonomy(node: "bills", edits: [{instructions: "Lost."}, {changeField: {path: "total", group: "lines"}}]) { name }`, "CONFLICT", "table")
	l.expect(`unevaluatedChanges { kind }`, `{"unevaluatedChanges": [{"kind": "ANNOTATIONS"}]}`)
}

func TestANewFieldIsPendingInOlderDocuments(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	const iban = `run { warnings { code count } field(path: "iban") { metrics { correctValues extraPredictions } } }`
	expect := func(pending, correct, extra int) {
		t.Helper()
		warnings := ""
		if pending > 0 {
			warnings = fmt.Sprintf(`{"code": "UNANNOTATED_FIELD", "count": %d}`, pending)
		}
		l.score()
		l.expect(iban, fmt.Sprintf(`{"run": {"warnings": [%s], "field": {"metrics": {"correctValues": %d, "extraPredictions": %d}}}}`, warnings, correct, extra))
	}
	l.edit(`{addField: {name: "iban"}}`)
	l.expect(`dataset { document(id: "d0") { pendingFields { path } } }`, `{"dataset": {"document": {"pendingFields": [{"path": "iban"}]}}}`)
	expect(20, 0, 0)
	l.expect(`run { score }`, `{"run": {"score": 73.75}}`)

	l.mutate(`correctAnnotation(node: "bills", id: "d0", path: "iban", value: "DE1") { pendingFields { path } }`, `{"pendingFields": []}`)
	l.mutate(`correctAnnotation(node: "bills", id: "d1", path: "iban") { pendingFields { path } }`, `{"pendingFields": []}`)
	l.mutate(`confirmMissing(node: "bills", path: "iban", ids: ["d2"]) { updated }`, `{"updated": 1}`)
	l.mutate(`commitDataset(node: "bills", annotations: {records: [{id: "d3", values: {vendor: "Acme"}}]}) { updated }`, `{"updated": 1}`)
	l.mutate(`tagDocuments(node: "bills", ids: ["d4"], add: ["still pending"]) { updated }`, `{"updated": 1}`)
	expect(16, 1, 3)

	l.mutate(`confirmMissing(node: "bills", path: "iban") { updated unchanged node { unevaluatedChanges { kind } } }`,
		`{"updated": 16, "unchanged": 4, "node": {"unevaluatedChanges": [{"kind": "ANNOTATIONS"}]}}`)
	expect(0, 1, 19)
	l.expect(`run(number: 1) { score }`, `{"run": {"score": 73.75}}`)

	// A field that is removed and comes back has its annotations again.
	l.edit(`{removeField: "iban"}`)
	l.edit(`{addField: {name: "iban"}}`)
	l.expect(`unevaluatedChanges { kind }`, `{"unevaluatedChanges": []}`)
	expect(0, 1, 19)
}

func TestEditsOfDocuments(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	l.score()
	const counts = `dataset { fullyAnnotated partlyAnnotated unannotated }`
	l.mutate(`tagDocuments(node: "bills", ids: ["d0", "d19", "d0"], add: [" de "], remove: ["scan"]) { updated node { unevaluatedChanges { kind } dataset { tags { tag count } } } }`,
		`{"updated": 2, "node": {"unevaluatedChanges": [], "dataset": {"tags": [{"tag": "de", "count": 2}, {"tag": "scan", "count": 4}]}}}`)
	l.mutate(`deleteDocuments(node: "bills", ids: []) { deleted }`, `{"deleted": 0}`)
	l.mutate(`confirmMissing(node: "bills", path: "total", ids: []) { unchanged }`, `{"unchanged": 0}`)
	l.refused(`deleteDocuments(node: "bills", ids: ["d1", "D2"]) { deleted }`, "NOT_FOUND", `did you mean "d2"`)
	l.refused(`correctAnnotation(node: "bills", id: "d1", path: "totl", value: 1) { id }`, "NOT_FOUND", `did you mean "total"`)
	l.refused(`correctAnnotation(node: "bills", id: "d1", path: "items.qty", rows: [2], value: 1) { id }`, "BAD_INPUT", "has 1 row here")

	l.mutate(`correctAnnotation(node: "bills", id: "d1", path: "items.name", rows: [1], value: "nut") { id }`, `{"id": "d1"}`)
	l.mutate(`correctAnnotation(node: "bills", id: "d1", path: "vendor", value: null) { values }`,
		`{"values": {"total": "101.90", "vendor": null, "items": [{"name": "bolt", "qty": 2}, {"name": "nut"}]}}`)
	l.mutate(`commitDataset(node: "bills", annotations: {records: [{id: "blank"}]}) { node { `+counts+` } }`,
		`{"node": {"dataset": {"fullyAnnotated": 20, "partlyAnnotated": 0, "unannotated": 1}}}`)
	l.mutate(`correctAnnotation(node: "bills", id: "blank", path: "total", value: 5) { annotation }`, `{"annotation": "PARTIAL"}`)
	l.mutate(`setAnnotationState(node: "bills", ids: ["d2"], state: PARTIAL) { node { `+counts+` } }`,
		`{"node": {"dataset": {"fullyAnnotated": 19, "partlyAnnotated": 2, "unannotated": 0}}}`)

	l.mutate(`evaluate(node: "bills", options: {ids: ["d1", "d2"]}, `+loopPredictions()+`) { documentCount notices metrics { extraPredictions missedPredictions } }`,
		`{"documentCount": 1, "metrics": {"extraPredictions": 1, "missedPredictions": 1},
			"notices": ["Left out 1 document chosen by id (\"d2\"): not fully annotated, deleted, or outside the rest of the subset."]}`)
	l.mutate(`evaluate(node: "bills", options: {tags: ["de", "sacn"]}, `+loopPredictions()+`) { documentCount notices }`,
		`{"documentCount": 2, "notices": ["No document has 1 tag of the subset (\"sacn\")."]}`)
	l.refused(`evaluate(node: "bills", options: {ids: ["d1", "d77"]}, `+loopPredictions()+`) { number }`, "NOT_FOUND", `no document "d77"`)
	l.expect(`run(number: 1) { score latency { p50 p95 p99 } }`, `{"run": {"score": 73.75, "latency": {"p50": 100, "p95": 190, "p99": 200}}}`)
}

func TestAVersionIsMadeOnlyForANewDefinition(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	for i, step := range []struct {
		mutation string
		version  int
	}{
		{`editTaxonomy(node: "bills", edits: [])`, 1},
		{`editTaxonomy(node: "bills", edits: [{changeGroup: {path: "items", instructions: "One row per line."}}])`, 2},
		{`editTaxonomy(node: "bills", edits: [{changeGroup: {path: "items", instructions: ""}}])`, 1},
		{`setModelConfiguration(node: "bills", model: {name: "m2", settings: {seed: 9007199254740993, temperature: 0}})`, 3},
		{`setModelConfiguration(node: "bills", model: {settings: {temperature: 0, seed: 9007199254740993}})`, 3},
		{`setModelConfiguration(node: "bills", model: {settings: {temperature: 0, seed: 9007199254740992}})`, 4},
		{`revertToVersion(node: "bills", number: 2)`, 2},
		{fmt.Sprintf(`setTaxonomy(node: "bills", taxonomy: {text: %q})`, loopTaxonomy), 1},
	} {
		l.mutate(step.mutation+` { name }`, `{"name": "bills"}`)
		if version := l.score(); version != step.version {
			t.Fatalf("step %d: version %d, want %d", i, version, step.version)
		}
	}
	l.expect(`versionDifference(from: 2, to: 3) { kind path }`, `{"versionDifference": [
		{"kind": "INSTRUCTIONS", "path": "items"}, {"kind": "MODEL_CONFIGURATION", "path": ""}, {"kind": "MODEL_CONFIGURATION", "path": ""}]}`)

	l.mutate(`publishVersion(node: "bills", number: 3) { tags }`, `{"tags": ["LIVE"]}`)
	l.mutate(`publishVersion(node: "bills", number: 3, tag: STAGING) { tags }`, `{"tags": ["LIVE", "STAGING"]}`)
	l.mutate(`unpublish(node: "bills", tag: LIVE) { live: version(tag: LIVE) { number } staging: version(tag: STAGING) { model run { number } } }`,
		`{"live": null, "staging": {"model": "m2", "run": {"number": 5}}}`)
	l.refused(`revertToVersion(node: "bills", number: 5) { name }`, "NOT_FOUND", "no version 5")
}

// Whatever happened in between, a revert makes its version current, and that version scores as it did.
func TestAnyVersionCanBeRevertedTo(t *testing.T) {
	l := startLoop(t, extractor.KindHTTP)
	random := rand.New(rand.NewPCG(3, 4))
	type state struct {
		Definition struct {
			Taxonomy struct{ Fields []struct{ Path string } }
		}
		Run struct{ Score json.RawMessage }
	}
	read := func() state {
		var data struct{ ExtractNode state }
		l.Query(t, loopQuery(`definition { taxonomy { fields { path } } } run { score }`), nil, &data)
		return data.ExtractNode
	}
	scores := map[int]string{}
	check := func() {
		version, score := l.score(), string(read().Run.Score)
		if before, seen := scores[version]; seen && before != score {
			t.Fatalf("version %d scored %s, and now %s", version, before, score)
		}
		scores[version] = score
	}
	check()
	for step := range 24 {
		fields := read().Definition.Taxonomy.Fields
		path := fields[random.IntN(len(fields))].Path
		edits := []string{
			fmt.Sprintf(`{changeField: {path: %q, name: "n%d"}}`, path, step), fmt.Sprintf(`{changeField: {path: %q, position: 0}}`, path),
			fmt.Sprintf(`{changeField: {path: %q, type: TEXT}}`, path), fmt.Sprintf(`{addField: {name: "f%d"}}`, step),
		}
		if len(fields) > 3 {
			edits = append(edits, fmt.Sprintf(`{removeField: %q}`, path))
		}
		l.edit(edits[random.IntN(len(edits))])
		if step%3 < 2 {
			continue
		}
		check()
		version := 1 + random.IntN(len(scores))
		l.mutate(fmt.Sprintf(`revertToVersion(node: "bills", number: %d) { unevaluatedChanges { description } version(number: %[1]d) { matchesCurrent } }`, version),
			`{"unevaluatedChanges": [], "version": {"matchesCurrent": true}}`)
		check()
	}
}

func TestConcurrentChangesShareNoNumberAndLoseNoUpdate(t *testing.T) {
	const clients = 6
	l := startLoop(t, extractor.KindHTTP)
	var group sync.WaitGroup
	for i := range clients {
		for _, mutation := range []string{
			`startRun(node: "bills") { number }`,
			`evaluate(node: "bills", ` + loopPredictions() + `) { number }`,
			fmt.Sprintf(`editTaxonomy(node: "bills", edits: [{addField: {name: "f%d"}}]) { name }`, i),
			fmt.Sprintf(`tagDocuments(node: "bills", ids: ["d0"], add: ["t%d"]) { updated }`, i),
			fmt.Sprintf(`commitDataset(node: "bills", annotations: {records: [{id: "new%d"}]}) { added }`, i),
		} {
			group.Go(func() {
				if response := l.Do(t, "mutation { "+mutation+" }", nil); response.Code() != "" {
					t.Errorf("%.60s: %+v", mutation, response.Errors)
				}
			})
		}
	}
	group.Wait()
	l.await(`runs(status: [RUNNING]) { totalCount }`, `{"runs": {"totalCount": 0}}`)
	l.Restart(t)

	var runs []string
	for number := range 2 * clients {
		runs = append(runs, fmt.Sprintf(`{"number": %d, "status": "COMPLETED", "score": 73.75}`, number+1))
	}
	l.expect(`runs(orderBy: {by: NUMBER}) { items { number status score } } dataset { revision documentCount }`, fmt.Sprintf(
		`{"runs": {"items": [%s]}, "dataset": {"revision": %d, "documentCount": %d}}`, strings.Join(runs, ","), 1+2*clients, loopDocuments+clients))
	type definition struct{ Taxonomy struct{ Fields []any } }
	var data struct {
		ExtractNode struct {
			Definition definition
			Dataset    struct{ Document struct{ Tags []string } }
			Versions   struct {
				Items []struct{ Definition definition }
			}
		}
	}
	const fields = `definition { taxonomy { fields { id } } }`
	l.Query(t, loopQuery(fields+` dataset { document(id: "d0") { tags } } versions { items { `+fields+` } }`), nil, &data)
	node := data.ExtractNode
	if len(node.Definition.Taxonomy.Fields) != 4+clients || len(node.Dataset.Document.Tags) != clients {
		t.Errorf("an update is lost: fields %v, tags %v", node.Definition.Taxonomy.Fields, node.Dataset.Document.Tags)
	}
	var sizes []int
	for _, version := range node.Versions.Items {
		sizes = append(sizes, len(version.Definition.Taxonomy.Fields))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(sizes)))) != len(sizes) {
		t.Errorf("two versions have one definition: their numbers of fields are %v", sizes)
	}
}
