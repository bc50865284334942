package web_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
)

func TestMessagesNameTheInputsOfForms(t *testing.T) {
	b := startBrowser(t, apptest.With(func(c *config.Server) {
		c.Limits.MaxDepth = 5
		c.Limits.MaxUploadSize = 2000
	}))
	refused := func(status int, annotations, want string) {
		t.Helper()
		b.choose("[name=annotations]", "truth.jsonl", annotations)
		b.click("button", "Score the predictions")
		b.waitForText("#first-score .problem", want)
		b.expectRefusal(status)
	}
	b.open("/new")
	b.waitFor(`!document.querySelector("#first-score").textContent.includes("--")`)
	b.fill("[name=node]", "small")
	b.choose("[name=predictions]", "first.jsonl", smallPredictions)
	refused(413, strings.Repeat(smallTruth, 20), "the server operator’s setting maxUploadSize raises it")
	b.expectRefusal(413) // that of the preview
	refused(413, `{"id": "a", "values": {"a": [[[[[[[1]]]]]]]}}`, "the server operator’s setting maxDepth raises it")
	otherKey := strings.ReplaceAll(smallTruth, `"id"`, `"doc"`)
	refused(400, otherKey, `set the annotations’ reading option “Id key” to "doc"`)

	b.click("#first-score summary")
	b.fill("[name='annotations.idKey']", "doc")
	b.fill("[name='annotations.keysAsRows']", "prices")
	b.follow("button", "Score the predictions")
	b.click("#warnings summary")
	b.waitForText("#warnings", "reading option “Keys as rows” lead to no object")

	b.meanwhile(`correctAnnotation(node: "small", id: "a", path: "total", value: 1) { documentId }`)
	b.open("/dataset?node=small")
	b.click("#add")
	b.choose("[name=annotations]", "truth.jsonl", smallTruth)
	b.click("#add-annotations button", "Add")
	b.waitForText("#add-annotations .problem", "set “Overwrite documents that were corrected here”")
	b.expectRefusal(409)
	b.click("#add-annotations label", "Overwrite documents that were corrected here")
	b.follow("#add-annotations button", "Add")
	b.waitForText("#toast", "1 document updated")
}

func TestFoldersCanNameTypes(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err := archive.AddFS(fstest.MapFS{"invoice/a.json": {Data: []byte(`{"total": 1}`)}, "letter/b.json": {Data: []byte(`{"to": "Elm"}`)}})
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	b := startBrowser(t)
	b.open("/new")
	b.fill("[name=node]", "mixed")
	b.choose("[name=annotations]", "truth.zip", packed.String())
	b.choose("[name=predictions]", "run.zip", packed.String())
	b.click("#first-score summary")
	b.click("label", "Types from folders")
	b.follow("button", "Score the predictions")
	b.follow("#explore")
	b.enter("#by-0", "document type")
	b.expect(rowKeys, "invoice", "letter")
}
