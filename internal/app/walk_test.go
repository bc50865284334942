package app_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

// loop is a server whose node "bills" has 20 annotated documents and a local model that reads them.
// Until it is told which line to take, the model gets every total wrong; and the vendor of d3 is annotated wrongly.
// So the four fields' F1 are 0, 95, 100 and 100.
type loop struct {
	*apptest.Server
	t     *testing.T
	model *extractortest.Server
}

const (
	loopDocuments = 20
	loopTaxonomy  = `
fields: [{name: total, type: money}, {name: vendor, type: text}]
groups: [{name: items, repeating: true, fields: [{name: name, type: text}, {name: qty, type: number}]}]`
)

func startLoop(t *testing.T, kind string, others ...extractor.Config) *loop {
	t.Parallel() // most of the time goes in waiting for a run's next batch
	l := &loop{t: t, model: extractortest.Start(t)}
	l.Server = apptest.Start(t, apptest.With(func(c *config.Server) { c.Extractors = append(others, l.model.Config("local", kind)) }))
	l.Query(t, `mutation($taxonomy: String!) { createExtractNode(name: "bills", taxonomy: {text: $taxonomy}, model: {extractor: "local"}) { name } }`,
		map[string]any{"taxonomy": loopTaxonomy}, nil)

	var file bytes.Buffer
	for i := range loopDocuments {
		vendor, tags := "Acme", []string{}
		if i == 3 {
			vendor = "Globex"
		}
		if i >= 15 {
			tags = append(tags, "scan")
		}
		if err := json.NewEncoder(&file).Encode(map[string]any{
			"id": fmt.Sprint("d", i), "tags": tags,
			"text":   fmt.Sprintf("Document: d%d\nVendor: Acme\nTotal: %d.00\nAmount due: %d.90\nItems: name=bolt; qty=2\n", i, i, i+100),
			"values": map[string]any{"vendor": vendor, "total": fmt.Sprint(i+100, ".90"), "items": []any{map[string]any{"name": "bolt", "qty": 2}}},
		}); err != nil {
			t.Fatal(err)
		}
	}
	l.mutate(fmt.Sprintf(`commitDataset(node: "bills", annotations: {upload: %q}) { added }`, l.Upload(t, "truth.jsonl", file.Bytes())), `{"added": 20}`)
	return l
}

// differs runs an operation with one root field, and returns how that field differs from the JSON given.
func (l *loop) differs(operation, want string) string {
	l.t.Helper()
	var data map[string]any
	l.Query(l.t, operation, nil, &data)
	var wanted, got any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		l.t.Fatal(err)
	}
	for _, got = range data {
	}
	return cmp.Diff(wanted, got)
}

func (l *loop) mutate(field, want string) {
	l.t.Helper()
	if diff := l.differs("mutation { "+field+" }", want); diff != "" {
		l.t.Fatalf("%s\n-want +got:\n%s", field, diff)
	}
}

// refused runs a mutation that must fail with this code, and with a message that has these words.
func (l *loop) refused(field, code, words string) {
	l.t.Helper()
	if response := l.Do(l.t, "mutation { "+field+" }", nil); response.Code() != code || !strings.Contains(response.Errors[0].Message, words) {
		l.t.Fatalf("%s\ngot %s %+v, want %s and %q", field, response.Data, response.Errors, code, words)
	}
}

func (l *loop) edit(edits string) {
	l.t.Helper()
	l.mutate(`editTaxonomy(node: "bills", edits: [`+edits+`]) { name }`, `{"name": "bills"}`)
}

func loopQuery(selection string) string {
	return `{ extractNode(name: "bills") { ` + selection + ` } }`
}

func (l *loop) expect(selection, want string) {
	l.t.Helper()
	if diff := l.differs(loopQuery(selection), want); diff != "" {
		l.t.Fatalf("%s\n-want +got:\n%s", selection, diff)
	}
}

// await is expect for what takes a while to come true.
func (l *loop) await(selection, want string) {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && l.differs(loopQuery(selection), want) != ""; {
		time.Sleep(20 * time.Millisecond)
	}
	l.expect(selection, want)
}

func (l *loop) awaitStatus(number int, status string) {
	l.t.Helper()
	l.await(fmt.Sprintf(`run(number: %d) { status }`, number), fmt.Sprintf(`{"run": {"status": %q}}`, status))
}

func (l *loop) awaitScored(number, documents int) {
	l.t.Helper()
	l.await(fmt.Sprintf(`run(number: %d) { documentCount }`, number), fmt.Sprintf(`{"run": {"documentCount": %d}}`, documents))
}

func (l *loop) export(number int, format string) []byte {
	l.t.Helper()
	var data struct {
		ExtractNode struct{ Run struct{ ExportURL string } }
	}
	l.Query(l.t, loopQuery(fmt.Sprintf(`run(number: %d) { exportUrl(format: %s) }`, number, format)), nil, &data)
	return l.Get(l.t, data.ExtractNode.Run.ExportURL)
}

func TestTheWholeEvaluationLoop(t *testing.T) {
	const health = `health { score rating annotatedDocuments version { number } run { number } }`

	t.Log("create and annotate")
	l := startLoop(t, extractor.KindOpenAI)
	l.expect(`dataset { fullyAnnotated } versions { totalCount } `+health, `{"dataset": {"fullyAnnotated": 20}, "versions": {"totalCount": 0}, "health": null}`)

	t.Log("run")
	l.mutate(`startRun(node: "bills") { number source version { number } }`, `{"number": 1, "source": "EXTRACTOR", "version": {"number": 1}}`)
	l.awaitStatus(1, "COMPLETED")
	l.expect(`run { score partial matchesCurrent inputTokens outputTokens warnings { code } fields { items { path metrics { f1 } } } }`,
		`{"run": {"score": 73.75, "partial": false, "matchesCurrent": true, "inputTokens": 2400, "outputTokens": 600, "warnings": [], "fields": {"items": [
			{"path": "total", "metrics": {"f1": 0}}, {"path": "vendor", "metrics": {"f1": 95}},
			{"path": "items.name", "metrics": {"f1": 100}}, {"path": "items.qty", "metrics": {"f1": 100}}]}}}`)
	const firstHealth = `{"health": {"score": 73.75, "rating": "GOOD", "annotatedDocuments": 20, "version": {"number": 1}, "run": {"number": 1}}}`
	l.expect(health, firstHealth)
	l.expect(`unevaluatedChanges { kind }`, `{"unevaluatedChanges": []}`)

	t.Log("edit an instruction, and see it unevaluated")
	l.mutate(`editTaxonomy(node: "bills", edits: [{changeField: {path: "total", instructions: "Take the line \"Amount due\"."}}]) {
			unevaluatedChanges { kind path after } versions { totalCount } run { matchesCurrent } }`,
		`{"unevaluatedChanges": [{"kind": "INSTRUCTIONS", "path": "total", "after": "Take the line \"Amount due\"."}],
			"versions": {"totalCount": 1}, "run": {"matchesCurrent": false}}`)

	t.Log("run again: version 2 is better")
	l.mutate(`startRun(node: "bills") { number version { number } }`, `{"number": 2, "version": {"number": 2}}`)
	l.awaitStatus(2, "COMPLETED")
	const secondHealth = `{"health": {"score": 98.75, "rating": "EXCELLENT", "annotatedDocuments": 20, "version": {"number": 2}, "run": {"number": 2}}}`
	l.expect(health, secondHealth)
	l.expect(`unevaluatedChanges { kind } versionDifference(from: 1, to: 2) { kind path } health { trend { score } }`,
		`{"unevaluatedChanges": [], "versionDifference": [{"kind": "INSTRUCTIONS", "path": "total"}], "health": {"trend": [{"score": 73.75}, {"score": 98.75}]}}`)

	t.Log("run a subset: health is unchanged")
	l.mutate(`startRun(node: "bills", options: {tags: ["scan"]}) { number version { number } }`, `{"number": 3, "version": {"number": 2}}`)
	l.awaitStatus(3, "COMPLETED")
	l.expect(`run(number: 3) { score documentCount subset { tags } }`, `{"run": {"score": 100, "documentCount": 5, "subset": {"tags": ["scan"]}}}`)
	l.expect(health, secondHealth)
	if l.model.Calls("d0") != 2 || l.model.Calls("d19") != 3 {
		t.Fatalf("%d calls for a document outside the subset and %d for one in it", l.model.Calls("d0"), l.model.Calls("d19"))
	}

	t.Log("cancel a run")
	l.model.HoldAfter(4)
	l.mutate(`startRun(node: "bills") { number status }`, `{"number": 4, "status": "RUNNING"}`)
	l.awaitScored(4, 4)
	l.mutate(`cancelRun(node: "bills", number: 4) { status partial documentCount }`, `{"status": "CANCELLED", "partial": true, "documentCount": 4}`)
	l.model.Release()
	l.expect(health, secondHealth)

	t.Log("revert: run 1 matches current")
	l.mutate(`revertToVersion(node: "bills", number: 1) { versions { totalCount } one: run(number: 1) { matchesCurrent } two: run(number: 2) { matchesCurrent } }`,
		`{"versions": {"totalCount": 2}, "one": {"matchesCurrent": true}, "two": {"matchesCurrent": false}}`)
	l.expect(health, firstHealth)

	t.Log("star and publish")
	l.mutate(`starVersion(node: "bills", number: 1) { starred }`, `{"starred": true}`)
	l.mutate(`publishVersion(node: "bills", number: 1) { tags }`, `{"tags": ["LIVE"]}`)
	l.mutate(`publishVersion(node: "bills", number: 2) { tags }`, `{"tags": ["LIVE"]}`)
	const versions = `versions { items { number starred tags } } live: version(tag: LIVE) { run { score } }`
	const published = `{"versions": {"items": [{"number": 1, "starred": true, "tags": []}, {"number": 2, "starred": false, "tags": ["LIVE"]}]},
		"live": {"run": {"score": 98.75}}}`
	l.expect(versions, published)

	t.Log("correct an annotation and re-run")
	l.mutate(`correctAnnotation(node: "bills", id: "d3", path: "vendor", value: "Acme") { corrected }`, `{"corrected": true}`)
	l.mutate(`rerun(node: "bills", number: 1) { number version { number } }`, `{"number": 5, "version": {"number": 1}}`)
	l.awaitStatus(5, "COMPLETED")
	l.expect(`old: run(number: 1) { score } new: run(number: 5) { score } unevaluatedChanges { kind }`,
		`{"old": {"score": 73.75}, "new": {"score": 75}, "unevaluatedChanges": []}`)

	t.Log("export")
	for number, line := range map[int]string{1: "d3,vendor,INCORRECT,Globex,Acme,", 5: "d3,vendor,CORRECT,Acme,Acme,"} {
		if results := string(l.export(number, "RESULTS")); !strings.Contains(results, "\n"+line) {
			t.Fatalf("run %d has no line %s in\n%s", number, line, results)
		}
	}
	book, err := excelize.OpenReader(bytes.NewReader(l.export(5, "XLSX")))
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := book.GetRows("Predictions"); err != nil || len(rows) != 1+4*loopDocuments {
		t.Fatalf("%d rows of predictions, error %v", len(rows), err)
	}
	exported := l.export(5, "JSON")

	t.Log("delete")
	l.mutate(`deleteRun(node: "bills", number: 3)`, `true`)
	l.mutate(`deleteDocuments(node: "bills", ids: ["d0"]) { deleted node { unevaluatedChanges { kind } } }`,
		`{"deleted": 1, "node": {"unevaluatedChanges": [{"kind": "ANNOTATIONS"}]}}`)
	if response, _ := l.Send(t, http.MethodGet, "/exports?node=bills&run=3&format=json", nil); response.StatusCode != http.StatusNotFound {
		t.Fatalf("the export of a deleted run answers %s", response.Status)
	}

	t.Log("restart")
	l.Restart(t)
	l.expect(`runs { items { number status score documentCount } } dataset { documentCount }`, `{"dataset": {"documentCount": 19}, "runs": {"items": [
		{"number": 5, "status": "COMPLETED", "score": 75, "documentCount": 20},
		{"number": 4, "status": "CANCELLED", "score": null, "documentCount": 4},
		{"number": 2, "status": "COMPLETED", "score": 98.75, "documentCount": 20},
		{"number": 1, "status": "COMPLETED", "score": 73.75, "documentCount": 20}]}}`)
	l.expect(versions, published)
	if again := l.export(5, "JSON"); !bytes.Equal(again, exported) {
		t.Fatalf("the export of run 5 changed:\n%s", cmp.Diff(string(exported), string(again)))
	}
	l.mutate(`startRun(node: "bills") { number progress { total } }`, `{"number": 6, "progress": {"total": 19}}`)
	l.mutate(`deleteExtractNode(node: "bills")`, `true`)
	l.Restart(t)
	l.expect(`name`, `null`)
}
