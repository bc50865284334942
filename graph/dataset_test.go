package graph_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

const commit = `mutation($in: RecordsInput!, $replace: Boolean! = false, $overwrite: Boolean! = false) {
	commitDataset(node: "n", annotations: $in, replace: $replace, overwriteCorrections: $overwrite) {
		added updated unchanged deleted node { dataset { revision } } } }`

const (
	one = `{"id": "1", "tags": ["t"], "text": "page", "values": {"a": "x", "rows": [{"b": 1}, {"b": 2}]}}`
	two = `{"id": "2", "values": {"a": "y"}}`
)

func startWithRun(t *testing.T) api {
	a := start(t)
	a.get(evaluate, vars{"truth": a.file(one, two), "predictions": a.file(one, two)})
	return a
}

func TestUploadsAddUpdateAndReplace(t *testing.T) {
	a := startWithRun(t)
	a.expect(commit, `{"added": 0, "updated": 0, "unchanged": 1, "deleted": 0, "node": 1}`,
		vars{"in": a.file(`{"id": "1", "values": {"a": "x", "rows": [{"b": 1}, {"b": 2}]}}`)})
	a.expect(onNode(`unevaluatedChanges { kind }`), `[]`)
	a.expect(commit, `{"added": 2, "updated": 1, "unchanged": 0, "deleted": 0, "node": 2}`,
		vars{"in": a.file(`{"id": "1", "values": {"a": "z"}}`, `{"id": "3", "annotation": "partial", "values": {"a": "x"}}`, `{"id": "4"}`)})
	a.expect(onNode(`dataset { fullyAnnotated partlyAnnotated unannotated document(id: "1") { tags text } }`),
		`{"fullyAnnotated": 2, "partlyAnnotated": 1, "unannotated": 1, "document": {"tags": ["t"], "text": "page"}}`)
	a.expect(onNode(`unevaluatedChanges { kind }`), `["ANNOTATIONS"]`)
	a.expect(commit, `{"added": 0, "updated": 0, "unchanged": 1, "deleted": 3, "node": 3}`, vars{"in": a.file(two), "replace": true})
	a.expect(onNode(`dataset { documentCount documents { items { id } } }`), `{"documentCount": 1, "documents": ["2"]}`)

	a.Restart(t)
	a.expect(onRun(`score document(id: "1") { annotationChanged document { id } metrics { correctValues } }`),
		`{"score": 100, "document": {"annotationChanged": true, "document": null, "metrics": 3}}`)
	a.expect(commit, `{"added": 1, "updated": 0, "unchanged": 0, "deleted": 0, "node": 4}`, vars{"in": a.file(one)})
	a.expect(onNode(`unevaluatedChanges { kind }`), `[]`)
}

func TestCorrectionsAreNotUndoneByAccident(t *testing.T) {
	a := startWithRun(t)
	a.expect(`mutation { correctAnnotation(node: "n", id: "1", path: "rows.b", rows: [1], value: 3) { corrected values } }`,
		`{"corrected": true, "values": {"a": "x", "rows": [1, 3]}}`)
	a.refuse(commit, "CONFLICT", `undo later corrections in 1 document ("1")`, vars{"in": a.file(one, `{"id": "3", "a": "x"}`)})
	a.refuse(commit, "CONFLICT", "to overwrite them, set `overwriteCorrections`", vars{"in": a.file(one)})
	a.refuse(evaluate, "CONFLICT", "to overwrite them, set `replaceDataset`", vars{"truth": a.file(one, two), "predictions": a.file(one)})
	a.refuse(evaluate, "CONFLICT", `lacks 1 document of the dataset's 2 ("1")`, vars{"truth": a.file(two), "predictions": a.file(one)})
	a.get(`mutation { tagDocuments(node: "n", ids: ["2"], add: ["u"]) { updated } }`) // commits after the batches that were given up
	a.expect(onNode(`dataset { documents { items { values tags } } }`),
		`[{"values": {"a": "x", "rows": [1, 3]}, "tags": ["t"]}, {"values": "y", "tags": ["u"]}]`)

	a.get(`mutation { rerun(node: "n", number: 1) { number } }`)
	a.settle()
	a.expect(onNode(`runs { items { version { number } metrics { incorrectValues } } }`), `[{"version": 1, "metrics": 1}, {"version": 1, "metrics": 0}]`)
	a.expect(commit, `{"added": 0, "updated": 1, "unchanged": 0, "deleted": 0, "node": 4}`, vars{"in": a.file(one), "overwrite": true})
	a.refuse(`mutation { deleteDocuments(node: "n", ids: ["1", "nope"]) { deleted } }`, "NOT_FOUND", `no document "nope"`)
	a.expect(`mutation { deleteDocuments(node: "n", ids: []) { deleted } }`, `0`)
}

const storedDocument = `dataset { document(id: "1") { values annotation corrected tags text uri pendingFields { path } source { name } } }`

// startCorrected has a document "1" that is corrected, partly annotated, has other keys, and lacks the field c.
func startCorrected(t *testing.T) api {
	a := start(t)
	a.get(evaluate, vars{"truth": a.file(`{"id": "1", "values": {"a": "x"}, "tags": ["t"], "text": "page", "by": "A", "round": 1}`, two), "predictions": a.file(two)})
	a.get(`mutation { correctAnnotation(node: "n", id: "1", path: "a", value: "fixed") { id } }`)
	a.get(`mutation { setAnnotationState(node: "n", ids: ["1"], state: PARTIAL) { updated } }`)
	a.get(`mutation { editTaxonomy(node: "n", edits: [{addField: {name: "c"}}]) { name } }`)
	return a
}

func (a api) named(t *testing.T, name, content string) vars {
	return vars{"upload": a.Upload(t, name, []byte(content))}
}

func zipOf(t *testing.T, name, content string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	member, err := archive.Create(name)
	if err == nil {
		_, err = member.Write([]byte(content))
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWhatARecordLeavesOutStays(t *testing.T) {
	a := startCorrected(t)
	const kept = `"values": {"a": "fixed"}, "annotation": "PARTIAL", "corrected": true, "pendingFields": ["c"]`
	upload := func(in vars, rest string) {
		t.Helper()
		a.get(commit, vars{"in": in})
		a.expect(onNode(storedDocument), "{"+kept+", "+rest+"}")
	}
	a.expect(commit, `{"added": 0, "updated": 0, "unchanged": 1, "deleted": 0, "node": 3}`, vars{"in": a.file(`{"id": "1", "annotation": "partial"}`)})
	upload(a.file(`{"id": "1", "tags": ["x"]}`), `"tags": ["x"], "text": "page", "uri": "", "source": null`)
	upload(a.named(t, "tags.csv", "id,tags\n1,y\n"), `"tags": ["y"], "text": "page", "uri": "", "source": null`)
	upload(a.named(t, "long.csv", "id,field,value,tags\n1,,,z\n"), `"tags": ["z"], "text": "page", "uri": "", "source": null`)
	upload(a.file(`{"id": "1", "text": "new", "uri": "u"}`), `"tags": ["z"], "text": "new", "uri": "u", "source": null`)
	upload(a.named(t, "1.png", "image"), `"tags": ["z"], "text": "new", "uri": "u", "source": "1.png"`)
	upload(a.named(t, "scans.zip", zipOf(t, "scans/1.pdf", "%PDF-")), `"tags": ["z"], "text": "new", "uri": "u", "source": "1.pdf"`)

	const rest = `"tags": [], "text": "new", "uri": "u", "source": "1.pdf"`
	a.get(evaluate, vars{"truth": a.file(`{"id": "1", "tags": []}`, `{"id": "2"}`), "predictions": a.file(two)})
	a.expect(onRun(`metrics { correctValues }`), `1`)
	a.expect(onNode(storedDocument), "{"+kept+", "+rest+"}")
	a.get(commit, vars{"in": a.file(`{"id": "1"}`), "replace": true})
	a.expect(onNode(storedDocument), "{"+kept+", "+rest+"}")

	// A state alone changes only the state. It may undo one that was set by hand.
	a.refuse(commit, "CONFLICT", "undo later corrections", vars{"in": a.file(`{"id": "1", "annotation": "full"}`)})
	a.get(commit, vars{"in": a.file(`{"id": "1", "annotation": "full"}`), "overwrite": true})
	a.expect(onNode(storedDocument), "{"+strings.Replace(kept, "PARTIAL", "FULL", 1)+", "+rest+"}")

	a.get(commit, vars{"in": a.file(`{"id": "1", "values": null}`), "overwrite": true})
	a.expect(onNode(`dataset { unannotated document(id: "1") { corrected } }`), `{"unannotated": 1, "document": false}`)
}

func TestOtherKeysStayAndAnExportImportsUnchanged(t *testing.T) {
	a := startCorrected(t)
	before := a.exportDataset()
	a.expect(commit, `{"added": 0, "updated": 0, "unchanged": 2, "deleted": 0, "node": 3}`, vars{"in": a.named(t, "dataset.jsonl", before)})

	again := `{"id": "1", "values": {"a": "fixed"}, "annotation": "partial", "pendingFields": ["c"]`
	a.expect(commit, `{"added": 0, "updated": 0, "unchanged": 1, "deleted": 0, "node": 3}`, vars{"in": a.file(again + `, "round": 1}`)})
	a.get(commit, vars{"in": a.file(again + `, "seen": true, "round": 2}`)})
	if got, want := a.exportDataset(), strings.Replace(before, `"round":1`, `"round":2,"seen":true`, 1); got != want || got == before {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestKeysThatAreNoFieldsEraseNoAnnotation(t *testing.T) {
	a := startWithRun(t)
	const reviewed = "id,tags,reviewer\n1,x,A\n"
	a.refuse(commit, "CONFLICT", `would replace the annotations of 1 document ("1")`, vars{"in": a.named(t, "t.csv", reviewed), "overwrite": true})
	a.expect(onNode(`definition { taxonomy { fields { path } } }`), `["a", "rows.b"]`)
	a.get(commit, vars{"in": a.named(t, "t.csv", strings.Replace(reviewed, "reviewer", "values.reviewer", 1))})
	a.expect(onNode(`dataset { document(id: "1") { values } }`), `"A"`)
}

func TestDecimalCommasGoToTheFieldsAndValuesStayAsWritten(t *testing.T) {
	a := start(t)
	const labels = "id;total;qty;weight\n1;€1,234;1,250;4\n2;€12,50;2.000;5\n"
	const notices = `mutation($in: RecordsInput!) { commitDataset(node: "n", annotations: $in) { notices } }`
	a.get(`mutation { createExtractNode(name: "n") { name } }`)
	a.expect(notices, `[]`, vars{"in": a.named(t, "t.csv", labels)})
	a.expect(onNode(`definition { taxonomy { fields { options { decimalSeparator } } } }`), `[",", ",", null]`)
	a.expect(onNode(`dataset { document(id: "1") { values } }`), `{"total": "€1,234", "qty": "1,250", "weight": "4"}`)
	a.get(evaluate, vars{"predictions": a.file(`{"id": 1, "total": 1.234, "qty": 1.25, "weight": 4}`, `{"id": 2, "total": 12.5, "qty": 2000, "weight": 5}`)})
	a.expect(onRun(`score`), `100`)

	// The field weight has its type by now, so it is the user's to change, for annotations as for predictions.
	const later = "id;total;weight\n1;1,50;1,250\n"
	const notice = `t.csv has decimal commas, so 1,250 in it means 1.25 and 1.250 means 1250. ` +
		`These fields have such numbers and read them otherwise: \"weight\". Set their ` + "`decimalSeparator`" + ` to \",\".`
	a.expect(notices, `["`+notice+`"]`, vars{"in": a.named(t, "t.csv", later)})
	a.get(evaluate, vars{"predictions": a.named(t, "t.csv", later)})
	a.expect(onRun(`notices`), `["`+notice+`"]`)
}

func TestTheFieldLimitIsTheTaxonomys(t *testing.T) {
	a := start(t, apptest.With(func(c *config.Server) { c.Limits.MaxFields = 3 }))
	const many = `{"id": "2", "values": {"a": "y", "k1": 1, "k2": 2, "k3": 3, "k4": 4}}`
	a.refuse(evaluate, "LIMIT_EXCEEDED", "limit", vars{"truth": a.file(many), "predictions": a.file(two)})
	a.get(evaluate, vars{"truth": a.file(two), "predictions": a.file(many)})
	a.expect(onRun(`score warnings { code count }`), `{"score": 100, "warnings": [{"code": "UNKNOWN_FIELD", "count": 4}]}`)
}

func TestAMessageSaysWhoseSettingItMeans(t *testing.T) {
	a := startWithRun(t)
	const keyed = `{"doc": "1", "a": "x"}`
	a.refuse(evaluate, "BAD_INPUT", "set `annotations.idKey` to", vars{"truth": a.file(keyed), "predictions": a.file(two)})
	a.refuse(evaluate, "BAD_INPUT", "set `idKey` to", vars{"predictions": a.file(keyed)})
	a.refuse(commit, "BAD_INPUT", "set `idKey` to", vars{"in": a.file(keyed)})
}

func TestANewFieldIsPendingAndARenamedOneKeepsItsAnnotations(t *testing.T) {
	a := startWithRun(t)
	id := a.get(onRun(`field(path: "a") { field { id } }`))
	a.get(`mutation { editTaxonomy(node: "n", edits: [{addField: {name: "c"}}, {changeField: {path: "a", name: "title"}}]) { name } }`)
	a.expect(onNode(`dataset { document(id: "1") { pendingFields { path } } } run { matchesCurrent }`), `{"dataset": ["c"], "run": false}`)
	score := func(want string) {
		t.Helper()
		a.get(evaluate, vars{"predictions": a.file(`{"id": "1", "title": "x", "c": "v"}`, `{"id": "2", "title": "y", "c": "v"}`)})
		a.expect(onRun(`warnings { count } title: field(path: "title") { metrics { f1 } } c: field(path: "c") { metrics { extraPredictions } }`), want)
	}
	score(`{"warnings": [2], "title": 100, "c": 0}`)
	if renamed := a.get(onRun(`field(path: "title") { field { id } }`)); renamed != id {
		t.Errorf("the id went from %v to %v", id, renamed)
	}
	a.get(`mutation { confirmMissing(node: "n", path: "c", ids: ["1"]) { updated } }`)
	score(`{"warnings": [1], "title": 100, "c": 1}`)
	a.get(commit, vars{"in": a.file(two)})
	score(`{"warnings": [], "title": 100, "c": 2}`)

	a.expect(`mutation { revertToVersion(node: "n", number: 1) { versions { items { matchesCurrent } } } }`, `[false, true]`)
}

func TestANodeInfersOnceAndThenOnlyAdds(t *testing.T) {
	a := start(t)
	a.get(`mutation { createExtractNode(name: "n") { name } }`)
	a.refuse(`mutation { createExtractNode(name: " n ") { name } }`, "CONFLICT", "already")
	a.get(commit, vars{"in": a.file(`{"id": 1, "a": "word", "b": null}`)})
	a.get(commit, vars{"in": a.file(`{"id": 2, "a": 1, "b": "2024-01-31", "c": true}`, `{"id": 3, "a": 2}`)})
	a.expect(onNode(`definition { taxonomy { fields { type } } }`), `["TEXT", "DATE", "BOOLEAN"]`)
	a.get(`mutation { editTaxonomy(node: "n", edits: [{removeField: "c"}]) { name } }`)
	a.expect(`mutation { commitDataset(node: "n", annotations: {records: [{id: 4, c: false}]}) { notices node { definition { taxonomy { fields { path } } } } } }`,
		`{"notices": ["1 value outside the taxonomy, not scored: \"c\" (1). Add the field, or an alias, to score it."], "node": ["a", "b"]}`)
}

func TestASourceFileOutlivesUploadsThatOmitIt(t *testing.T) {
	a := startWithRun(t)
	content := make([]byte, 5<<20+17)
	for i := range content {
		content[i] = byte(i % 251)
	}
	url := a.get(`mutation($u: ID!) { attachSource(node: "n", id: "2", upload: $u) { source { url } } }`, vars{"u": a.Upload(t, "scan.pdf", content)})
	a.get(commit, vars{"in": a.file(`{"id": "2", "a": "changed"}`)})
	if got := a.Get(t, url.(string)); string(got) != string(content) {
		t.Errorf("got %d bytes of %d, or other ones", len(got), len(content))
	}
	a.expect(onNode(`dataset { document(id: "2") { source { name mediaType } } }`), `{"name": "scan.pdf", "mediaType": "application/pdf"}`)
}

func TestCheckStoresNothing(t *testing.T) {
	a := start(t)
	a.expect(`mutation($in: RecordsInput!) { checkRecords(records: $in) { form documentCount fields { field { type } values example } } }`,
		`{"form": "JSON Lines", "documentCount": 2, "fields": [{"field": "TEXT", "values": 2, "example": "x"}, {"field": "NUMBER", "values": 2, "example": "1"}]}`,
		vars{"in": a.file(one, two)})
	a.expect(`{ extractNodes { totalCount } }`, `0`)
}

// A read after the commit could fail, and report a change that was made as one that was not.
func TestAnEditEndsWithItsCommit(t *testing.T) {
	a := start(t, apptest.With(func(c *config.Server) { c.LogLevel = "debug" }))
	a.get(evaluate, vars{"truth": a.file(one, two), "predictions": a.file(one, two)})
	upload := a.Upload(t, "page.txt", []byte("page"))
	for mutation, want := range map[string]string{
		`correctAnnotation(node: "n", id: "2", path: "a", value: "z") { corrected values }`:   `{"corrected": true, "values": {"a": "z"}}`,
		`attachSource(node: "n", id: "1", upload: "` + upload + `") { tags source { size } }`: `{"tags": ["t"], "source": 4}`,
	} {
		a.expect("mutation { "+mutation+" }", want)
		log := a.Log()
		if after := log[strings.LastIndex(log, "name=\"insert into catalog\""):]; strings.Contains(after, "name=document") {
			t.Errorf("%s reads after its commit:\n%s", mutation, after)
		}
	}
}

func (a api) exportDataset() string {
	return string(a.Get(a.t, a.get(onNode(`exportUrl(format: DATASET)`)).(string)))
}
