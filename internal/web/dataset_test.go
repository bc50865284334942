package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

const tinyPDF = "%PDF-1.4\n\x00\xff%%EOF\n"

// drop drops files of some names, each a PDF, on the box around a file input.
func (b *browser) drop(selector string, names ...string) {
	b.t.Helper()
	evaluate[bool](b, fmt.Sprintf(`((dataTransfer) => {
		for (const name of %s.split("/")) dataTransfer.items.add(new File(["%%PDF-1.4 " + name], name));
		return document.querySelector(%s).closest(".file").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})(new DataTransfer())`, quote(strings.Join(names, "/")), quote(selector)))
}

func (b *browser) uploadRun(node, model, predictions string) {
	b.t.Helper()
	b.open("/runs/new?node=" + node)
	b.choose("#by-upload [type=file]", model+".jsonl", predictions)
	b.fill("#by-upload [name=model]", model)
	b.follow("#by-upload footer button")
	b.waitForText("#run-heading", "Completed")
}

func TestFromPDFsToAFirstScore(t *testing.T) {
	b := startBrowser(t)
	b.open("/new")
	b.fill("[name=node]", "scans")
	b.choose("[name=annotations]", "a.pdf", tinyPDF, "größe 請求.pdf", tinyPDF+"b")
	b.waitForText("#first-score footer", "Create the node")
	b.follow("#first-score footer .primary")
	b.waitForText("#toast", "2 documents added.")
	b.expect("#documents tbody :is(th, .state)", "a", "Not annotated", "größe 請求", "Not annotated")
	if got := b.server.Get(t, evaluate[string](b, `document.querySelector("#documents tbody [target]").getAttribute("href")`)); string(got) != tinyPDF {
		t.Errorf("the source became %q", got)
	}
	for _, names := range [][]string{{"c.pdf"}, {"d.pdf", "e.pdf"}} {
		b.click("#add")
		b.drop("[name=annotations]", names...)
		b.follow("#add-annotations .primary")
	}
	b.expect("#total", "5 documents")

	b.follow("#to-history")
	b.expect("#history tbody td:nth-of-type(-n+2)", "Upload", "2 documents", "Upload", "c", "Upload", "2 documents")
	b.click("#history tbody button")
	b.waitForText("#confirm", "deleted with their source files")
	b.follow("#confirm-yes")
	b.waitForText("#toast", "2 documents deleted.")

	const predictions = `{"id": "a", "values": {"total": %d, "vendor": "Elm"}}` + "\n" + `{"id": "c", "values": {"total": 2, "vendor": "Oak"}}`
	for i, total := range []int{1, 1, 9} {
		b.uploadRun("scans", fmt.Sprint("m", i+1), fmt.Sprintf(predictions, total))
		b.waitForText("#unscored", "predictions for 2 documents")
	}
	crawl(t, b.server)
	b.open("/runs?node=scans")
	b.follow("#run-3 a", "Nothing to score")
	b.follow("#to-draft")
	b.expect("#draft-annotations :checked + span .ordinal", "3", "2", "1")
	b.follow("#draft-annotations .primary")
	b.waitForText("#toast", "none of the runs has a prediction")
	b.follow("#state-draft")
	b.expect("#documents tbody :is(th, .state, .origin)", "a", "Draft", "Drafted by m3, m2, m1", "c", "Draft", "Drafted by m3, m2, m1")
	b.expect("#doubts", "1")

	b.click("#select-page")
	b.click("#mark")
	b.click("#mark-menu button", "confirm")
	b.waitForText("#confirm", "Confirm 2 documents as fully annotated?")
	b.follow("#confirm-yes")
	b.open("/run?node=scans&run=3")
	b.follow("#unscored .rescore")
	b.waitForText("#score", "75.0")
	for _, path := range []string{"/run", "/runs", "/node", "/versions", "/models", "/explore", "/"} {
		b.open(path + "?node=scans")
		b.waitForText("main .own-labels", "drafted the labels")
	}

	b.server.Query(t, `mutation { correctAnnotation(node: "scans", id: "a", path: "total", value: 9) { documentId } }`, nil, nil)
	b.open("/node?node=scans")
	b.follow("#unevaluated button", "Score run 4 again")
	b.waitForText("#moved", "total")
	b.expect("#moved tbody tr > *", "Score", "75.0", "100.0", "+25.0", "F1, pooled", "75.0", "100.0", "+25.0", "total", "50.0", "100.0", "+50.0")
	b.expect("#forest tbody .verdict", "Unchanged", "Unchanged", "Unchanged", "Unchanged")
	b.expect("#run-heading .rescore")

	b.open("/dataset/history?node=scans")
	b.click("#history tbody tr:nth-child(3) button") // the drafting, which later work builds on
	b.click("#confirm-yes")
	b.waitForText("#toast", "cannot be undone")
	b.expectRefusal(409)
	b.click("#history tbody button")
	b.follow("#confirm-yes")
	if got := storedValues(t, b.server, "scans", "a"); got != `{"total":1,"vendor":"Elm"}` {
		t.Errorf("after the correction is undone, the annotation is %s", got)
	}
	crawl(t, b.server)
}

func TestSelectingDocuments(t *testing.T) {
	b := startBrowser(t)
	var truth strings.Builder
	for i := range 1100 { // more than a page of the API
		fmt.Fprintf(&truth, `{"id": "d%04d", "values": {"total": %d}}`+"\n", i, i)
	}
	truth.WriteString(`{"id": "other \"one\"", "values": {"total": 1}}` + "\n" + `{"id": "OTHER \"one\"", "values": {"total": 1}}`)
	load(t, b.server, "many", truth.String(), truth.String())
	selectAll := func() {
		b.click("#select-page")
		b.click("#select-all")
	}

	b.open("/dataset?node=many&search=d")
	selectAll()
	b.expect("#selected .selected", "1,100 documents")
	b.click("[value=d0001]")
	b.expect("#selected .selected", "49 documents")
	b.click("#select-all")
	b.click("#tag")
	b.fill("#tag-documents [name=add]", "batch:1")
	b.follow("#tag-documents .primary")
	b.waitForText("#toast", "1,100 documents updated.")
	b.waitFor(`!document.querySelector("#selected").checkVisibility()`)

	b.click("[value=d0001]")
	b.click("[value=d0002]")
	b.click("#mark")
	b.follow("#mark-menu button", "Partly")
	b.click("[value=d0002]")
	b.click("[value=d0003]")
	b.click("#export-selected")
	if file := b.download("#export-selected-menu button", "JSON Lines"); strings.Count(file, "\n") != 2 || !strings.Contains(file, "d0003") {
		t.Errorf("the export of two documents is %.500s", file)
	}
	b.waitForText("#toast", "The export holds 2 documents: 1 fully annotated, 1 partly annotated.")

	b.open("/dataset?node=many&search=d00&state=full")
	b.expect("#export-menu p", "It holds 98 documents: 98 fully annotated.")
	b.click("[popovertarget=export-menu]")
	if lines := strings.Count(b.download("#export-menu a", "JSON Lines"), "\n"); lines != 98 {
		t.Errorf("the export of the list has %d lines", lines)
	}
	b.open("/dataset?node=many&search=d00&state=full")
	selectAll()
	b.click("#export-selected")
	if lines := strings.Count(b.download("#export-selected-menu button", "JSON Lines"), "\n"); lines != 98 {
		t.Errorf("the export of all that match has %d lines", lines)
	}

	b.open("/dataset?node=many&search=d00&state=full")
	selectAll()
	b.server.Query(t, `mutation { setAnnotationState(node: "many", ids: ["d0001"], state: FULL) { updated } }`, nil, nil)
	b.click("#delete")
	b.waitForText("#confirm", "Delete 98 documents?")
	b.click("#confirm-yes")
	b.waitForText("#toast", "has changed since")
	b.expectRefusal(409)
	b.open("/dataset?node=many&search=d00&state=full")
	selectAll()
	b.click("#delete")
	b.follow("#confirm-yes")
	b.waitForText("#toast", "99 documents deleted.")

	b.open("/dataset?node=many&search=other")
	b.click(".pick [value^=other]")
	b.click("#export-selected")
	if file := b.download("#export-selected-menu button", "JSON Lines"); strings.Count(file, "\n") != 1 {
		t.Errorf("the export of one document is %.500s", file)
	}
	b.open("/dataset?node=many&search=other")
	b.click(".pick [value^=other]")
	b.click("#set-type")
	b.enter("#type-documents [name=type]", "receipt")
	b.expect("#documents td.type", "receipt", "no type")
	if got := storedValues(t, b.server, "many", `other "one"`); got != `{"total":1}` {
		t.Errorf("with a type, the annotation is %s", got)
	}
}

func TestAnExtractorAlsoCoversWhatIsNotAnnotated(t *testing.T) {
	model := extractortest.Start(t)
	b := startBrowser(t, apptest.With(func(c *config.Server) { c.Extractors = []extractor.Config{model.Config("local", "openai")} }))
	b.server.Query(t, `mutation { commitDataset(node: "n", create: true, annotations: {records: [
		{id: "a", text: "Document: a\nTotal: 1", values: {total: 1}}, {id: "b", text: "Document: b\nTotal: 2"}]}) { added } }`, nil, nil)
	b.open("/runs/new?node=n")
	b.click("#by-extractor [name=unannotated]")
	b.follow("#by-extractor footer button")
	b.waitForText("#run-figures", "1 more not scored")
	b.open("/dataset?node=n")
	b.click("#draft")
	b.follow("#draft-annotations .primary")
	b.expect("#documents .state", "Fully annotated", "Draft")
}

func TestAnActionOnNoDocumentsIsRefused(t *testing.T) {
	s := apptest.Start(t)
	loadSmallNode(t, s)
	for _, name := range []string{"tag", "mark", "set-type", "delete", "export"} {
		response, body := s.Send(t, http.MethodPost, "/actions/"+name+"?node=small", nil)
		if response.StatusCode != http.StatusBadRequest || !strings.Contains(string(body), "no document is selected") {
			t.Errorf("%s gives %s %s", name, response.Status, body)
		}
	}
}

func TestTheHistoryNamesItsAuthors(t *testing.T) {
	const token = "a-long-token-of-the-night-shift"
	t.Setenv("NIGHT_TOKEN", token)
	s := apptest.Start(t, apptest.With(func(c *config.Server) {
		c.WriteToken = token + "-other"
		c.ReadToken = token + "-reader"
		c.Authors = map[string]string{"night shift": "NIGHT_TOKEN"}
	}))
	s.Token = token
	loadSmallNode(t, s)
	if page := string(s.Get(t, "/dataset/history?node=small")); !strings.Contains(page, "<bdi>night shift</bdi>") || !strings.Contains(page, "/actions/undo") {
		t.Error("the history lacks its author, or a way to undo")
	}
	s.Token = token + "-reader"
	for _, path := range []string{"/dataset/history", "/dataset", "/run", "/node"} {
		if strings.Contains(string(s.Get(t, path+"?node=small")), "/actions/") {
			t.Errorf("%s offers a reader a change", path)
		}
	}
}
