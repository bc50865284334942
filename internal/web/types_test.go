package web_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
)

// The receipt d is taken for an invoice, and its rows are missed. The total of a is wrong.
const (
	typedTruth = `{"id": "a", "documentType": "invoice", "values": {"vendor": "Birch", "total": 59.5}}
{"id": "b", "documentType": "invoice", "values": {"vendor": "Cedar", "total": 7}}
{"id": "c", "documentType": "receipt", "values": {"total": 3.2, "items": [{"name": "tea"}]}}
{"id": "d", "documentType": "receipt", "values": {"total": 12, "items": [{"name": "soup"}]}}
`
	typedPredictions = `{"id": "a", "documentType": "invoice", "values": {"vendor": "Birch", "total": 58}}
{"id": "b", "documentType": "invoice", "values": {"vendor": "Cedar", "total": 7}}
{"id": "c", "documentType": "receipt", "values": {"total": 3.2, "items": [{"name": "tea"}]}}
{"id": "d", "documentType": "invoice", "values": {"total": 12}}
`
)

func zipOf(t *testing.T, files map[string]string) string {
	t.Helper()
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = member.Write([]byte(files[name]))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestDocumentTypes(t *testing.T) {
	schemas := map[string]string{
		"invoice.yaml":        "fields: [vendor, {name: total, type: number}]",
		"receipt.schema.json": `{"properties": {"total": {"type": "number"}, "items": {"type": "array", "items": {"properties": {"name": {"type": "string"}}}}}}`,
	}
	b := startBrowser(t)
	b.open("/new")
	b.fill("[name=node]", "inbox")
	b.choose("[name=annotations]", "truth.jsonl", typedTruth)
	b.choose("[name=predictions]", "first.jsonl", typedPredictions)
	b.choose("[name=taxonomy]", "schemas.zip", zipOf(t, schemas))
	b.follow("#first-score footer .primary")
	b.expect("#accuracy", "75.0%")
	b.expect("#fields tbody th bdi", "invoice", "vendor", "total", "receipt", "total", "items", "name")
	b.expect("#fields tr.type td:nth-of-type(1)", "75.0", "85.7") // with the receipt's rows

	b.follow(".tabs a", "By type")
	b.expect("#types tbody :is(th, b)", "invoice", "75.0", "receipt", "83.3")
	b.expect("#classification tbody tr:first-child > *", "receipt", "2", "1", "100.0%", "50.0%", "66.7")
	b.expect("#confusion tbody td", "2", "", "1", "1")
	b.follow("#confusion td:not(.same) a")
	b.expect("#documents tbody :is(th, .type)", "d", "receipt taken for invoice")
	b.follow("#documents tbody a", "d")
	b.expect("#type", "type receipt taken for invoice")
	b.expect(".fields tbody th, #values h2 bdi", "total", "items")

	b.pencil("[aria-label='Correct the annotation of total']", "Enter", "13", "Enter")
	b.pencil("[aria-label*='row 1 of items']", "Enter", "stew", "Enter")
	b.expect(".now .value", "13")
	if got := storedValues(t, b.server, "inbox", "d"); got != `{"total":13,"items":[{"name":"stew"}]}` {
		t.Errorf("the annotation is %s", got)
	}

	b.open("/node?node=inbox")
	b.follow("#types a", "receipt")
	b.expect("#score", "83.3")
	b.expect("#fields tbody th bdi", "receipt", "total", "items", "name")

	b.open("/runs/new?node=inbox")
	b.choose("#by-upload [type=file]", "second.jsonl", typedTruth)
	b.follow("#by-upload footer button")
	b.waitForText("#run-heading", "Completed")
	b.follow(".tabs a", "Comparison")
	b.expect("#type-changes tbody :is(th, td:nth-of-type(4))", "receipt", "-7.1", "invoice", "+25.0")
	b.expect("#classification-changes tbody :is(th, td:nth-of-type(4))", "Accuracy", "+25.0", "invoice", "+20.0", "receipt", "+33.3")

	b.open("/explore?node=inbox")
	b.follow(".starters a", "Which document type does worst?")
	b.waitForText("main", "receipt")
	b.open("/dataset?node=inbox")
	b.follow("#documents .type a", "invoice")
	b.expect("#documents tbody th", "a", "b")
	b.open("/versions?node=inbox")
	b.expect("#version-1 .types .tag", "invoice", "receipt")

	b.open("/taxonomy?node=inbox")
	b.click("#replace")
	schemas["contract.yaml"] = "fields: [party]"
	b.choose("[name=taxonomy]", "schemas.zip", zipOf(t, schemas))
	b.follow("#replace-taxonomy .primary")
	b.expect("#fields tr.type th", "contract", "invoice", "receipt")
	b.server.Query(t, `mutation { editTaxonomy(node: "inbox", edits: [{addDocumentType: "letter"}]) { name } }`, nil, nil)
	b.open("/taxonomy?node=inbox")
	b.expect("#fields tr.type th", "contract", "invoice", "receipt", "letter")
	if !crawl(t, b.server)["/run/types"] {
		t.Error("no link leads to the types")
	}
}

func TestANodeWithoutTypesShowsNone(t *testing.T) {
	s := apptest.Start(t)
	loadSmallNode(t, s)
	loadSmallNode(t, s)
	for _, path := range []string{"/node", "/run", "/run/documents", "/run/compare", "/dataset", "/versions", "/explore"} {
		_, page, _ := strings.Cut(string(s.Get(t, path+"?node=small")), "<main")
		for _, word := range []string{"By type", ">Type<", "Document type", "Classification", "document type does", "Which types"} {
			if strings.Contains(page, word) {
				t.Errorf("%s has %q", path, word)
			}
		}
	}
}

func TestALargeMatrixKeepsItsMistakes(t *testing.T) {
	var truth, predictions strings.Builder
	for i := range 60 {
		const record = `{"id": "d%d", "documentType": "t%02d", "values": {"total": 1}}` + "\n"
		fmt.Fprintf(&truth, record, i, i)
		fmt.Fprintf(&predictions, record, i, min(i, 58))
	}
	s := apptest.Start(t)
	load(t, s, "many", truth.String(), predictions.String())
	page := string(s.Get(t, "/run/types?node=many"))
	for _, want := range []string{"1–25 of 60", "1 document of the type t59, predicted as t58", "Only the most confused"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
