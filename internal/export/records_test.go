package export_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

func export(t *testing.T, s *apptest.Server, node, format string) string {
	t.Helper()
	return string(s.Get(t, "/exports?node="+node+"&format="+format))
}

func TestARunIsMadeAgainFromItsExports(t *testing.T) {
	s := startShop(t)
	s.Query(t, `mutation {
		commitDataset(node: "shop", annotations: {records: [
			{id: "draft", annotation: "partial", values: {total: 2}, text: "a\nb", uri: "s3://bucket/draft", owner: "finance"}, {id: "blank"}, {id: "gone"}]}) { added }
		deleteDocuments(node: "shop", ids: ["gone"]) { deleted }
		correctAnnotation(node: "shop", id: "b", path: "total", value: "75") { id }
		editTaxonomy(node: "shop", edits: [{changeField: {path: "total", name: "amount", instructions: "With tax: always."}}]) { name }
	}`, nil, nil)
	taxonomy, dataset, predictions := export(t, s, "shop", "taxonomy"), export(t, s, "shop", "dataset"), export(t, s, "shop", "predictions")
	for _, kept := range []string{`"owner":"finance"`, `"annotation":"partial"`, `"uri":"s3://bucket/draft"`, `"trace":"t1"`, `"surplus":1`, `"error":"timed out"`} {
		if !strings.Contains(dataset+predictions, kept) {
			t.Errorf("%s is lost from\n%s%s", kept, dataset, predictions)
		}
	}
	same(t, 5, strings.Count(dataset, "\n"))

	for _, node := range []string{"shop", "copy"} {
		evaluate(t, s, node, taxonomy, dataset, predictions)
		same(t, dataset, export(t, s, node, "dataset"))
		same(t, taxonomy, export(t, s, node, "taxonomy"))
	}
	results := export(t, s, "copy", "results")
	same(t, export(t, s, "shop", "results"), results)
	if !strings.Contains(results, "\nb,amount,CORRECT,75,75.0,") {
		t.Errorf("the correction or the new name is lost from\n%s", results)
	}
}

func TestPendingFieldsStayPendingThroughAnExport(t *testing.T) {
	s := startShop(t)
	s.Query(t, `mutation {
		editTaxonomy(node: "shop", edits: [{addField: {name: "surplus"}}]) { name }
		confirmMissing(node: "shop", path: "surplus", ids: ["c"]) { updated }
	}`, nil, nil)
	taxonomy, dataset := export(t, s, "shop", "taxonomy"), export(t, s, "shop", "dataset")
	same(t, 2, strings.Count(dataset, `"pendingFields":["surplus"]`))

	commit := func(dataset string) string {
		var data json.RawMessage
		s.Query(t, `mutation($file: ID!) { commitDataset(node: "shop", annotations: {upload: $file}) { updated notices } }`,
			map[string]any{"file": s.Upload(t, "dataset.jsonl", []byte(dataset))}, &data)
		return string(data)
	}
	same(t, `{"commitDataset":{"updated":0,"notices":[]}}`, commit(dataset))
	for _, node := range []string{"shop", "copy"} {
		evaluate(t, s, node, taxonomy, dataset, shopPredictions)
		same(t, dataset, export(t, s, node, "dataset"))
		same(t, "surplus|1|0", pick(readCSV(t, []byte(export(t, s, node, "csv"))), "path", "correctMissing", "extraPredictions")[3])
	}

	same(t, `{"commitDataset":{"updated":2,"notices":[]}}`, commit(strings.ReplaceAll(dataset, `["surplus"]`, `[]`)))
	evaluate(t, s, "shop", taxonomy, export(t, s, "shop", "dataset"), shopPredictions)
	same(t, "surplus|2|1", pick(readCSV(t, []byte(export(t, s, "shop", "csv"))), "path", "correctMissing", "extraPredictions")[3])
}

func TestSourceFilesSurviveTheZip(t *testing.T) {
	s := apptest.Start(t)
	sources := map[string]string{
		"plain": "scan.pdf", "../2027/01": "scan.pdf", ".hidden": ".scan.png", `a\b:50%`: "notes.json", "..": "table.csv", "請求書": "請求書.bin",
		strings.Repeat("long", 60): "a.txt",
	}
	s.Query(t, `mutation { createExtractNode(name: "from") { name } to: createExtractNode(name: "to") { name }
		commitDataset(node: "from", annotations: {records: [{id: "no source", values: {a: 1}}]}) { added } }`, nil, nil)
	content := func(id string) []byte { return append([]byte(id), 0, 0xff) }
	for id, name := range sources {
		s.Query(t, `mutation($record: JSON!, $id: String!, $upload: ID!) {
			commitDataset(node: "from", annotations: {records: [$record]}) { added }
			attachSource(node: "from", id: $id, upload: $upload) { id } }`,
			map[string]any{"record": map[string]any{"id": id, "values": map[string]int{"a": 1}}, "id": id, "upload": s.Upload(t, name, content(id))}, nil)
	}

	archive := []byte(export(t, s, "from", "dataset-zip"))
	for _, member := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))(t).File {
		if !fs.ValidPath(member.Name) || strings.ContainsAny(member.Name, `\:`) {
			t.Errorf("%q is not safe to unpack", member.Name)
		}
	}
	s.Query(t, fmt.Sprintf(`mutation { commitDataset(node: "to", annotations: {upload: %q}) { added } }`, s.Upload(t, "from.zip", archive)), nil, nil)
	describe := func(node string) string {
		var data json.RawMessage
		s.Query(t, fmt.Sprintf(`{ extractNode(name: %q) { dataset { documents { items { id values source { name mediaType size } } } } } }`, node), nil, &data)
		return string(data)
	}
	same(t, describe("from"), describe("to"))
	for id := range sources {
		same(t, content(id), s.Get(t, "/sources?node=to&document="+url.QueryEscape(id)))
	}
}
