package web_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// corpusFolder returns a folder of the public data as a zip.
func corpusFolder(t *testing.T, name string) []byte {
	t.Helper()
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		t.Skip("FIELDSCORE_CORPUS names no folder of public data")
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := archive.AddFS(os.DirFS(filepath.Join(corpus, name))); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func (b *browser) loadLongList() {
	b.t.Helper()
	b.server.Query(b.t, `mutation($truth: ID, $run: ID, $sources: ID) {
		evaluate(node: "long", annotations: {upload: $truth}, predictions: {upload: $run, idPattern: "^(.*)_ocr_"}) { number }
		commitDataset(node: "long", annotations: {upload: $sources}) { updated } }`, map[string]any{
		"truth":   b.server.Upload(b.t, "truth.zip", corpusFolder(b.t, "longlist/truth")),
		"run":     b.server.Upload(b.t, "run.zip", corpusFolder(b.t, "longlist/run2")),
		"sources": b.server.Upload(b.t, "sources.zip", corpusFolder(b.t, "longlist/sources")),
	}, nil)
}

func TestAnEditOfALongListDrawsOneRow(t *testing.T) {
	corpusFolder(t, "longlist/truth")
	b := startBrowser(t)
	b.loadLongList()
	b.review("node=long&document=ifta_return_schedule_001")
	b.press("End", "ArrowUp", "ArrowRight", "ArrowRight", "ArrowRight")
	b.waitFor(`document.querySelector(".page:not(:first-child) .mark.current")`)

	b.review("node=long&document=ifta_return_schedule_005")
	rows := evaluate[int](b, `[...document.querySelectorAll(".sheet-row")].map((row) => row.kept = true).length`)
	if rows < 1000 {
		t.Fatalf("the table has %d rows", rows)
	}
	b.press("End", "ArrowUp", "Enter", "changed", "Enter")
	b.expect("#cursor", "changed")
	b.waitFor(`[...document.querySelectorAll(".sheet-row")].filter((row) => !row.kept).length === 1`)
}

func TestTheQueueOnADraftedLongList(t *testing.T) {
	sources := corpusFolder(t, "longlist/sources")
	b := startBrowser(t)
	b.meanwhile(`commitDataset(node: "long", create: true, annotations: {upload: "` + b.server.Upload(t, "sources.zip", sources) + `"}) { added }`)
	for _, run := range []string{"run1", "run2", "run3"} {
		b.meanwhile(`evaluate(node: "long", predictions: {upload: "` + b.server.Upload(t, "run.zip", corpusFolder(t, "longlist/"+run)) + `", idPattern: "^(.*)_ocr_"}) { number }`)
	}
	b.meanwhile(`draftAnnotations(node: "long", runs: [1, 2, 3]) { updated }`)
	b.review("node=long")
	first := b.texts("#remaining, #cursor, #panel header > small")
	b.press("a")
	if slices.Equal(first, b.texts("#remaining, #cursor, #panel header > small")) {
		b.fail("the queue has not gone on from %q", first)
	}
	b.press("u")
	b.expect("#remaining, #cursor, #panel header > small", first...)
}

// draftDocuBench makes the node "bench" of the sources alone, and drafts their labels from three systems.
func (b *browser) draftDocuBench() {
	b.t.Helper()
	b.open("/new")
	b.fill("[name=node]", "bench")
	b.choose("[name=annotations]", "sources.zip", string(corpusFolder(b.t, "docubench/sources")))
	b.click("#first-score summary")
	b.click("[name='annotations.sourcesOnly']")
	b.choose("[name=taxonomy]", "schemas.zip", string(corpusFolder(b.t, "docubench/schemas")))
	b.follow("#first-score footer .primary")
	b.waitForText("#toast", "9 documents added")
	for _, model := range []string{"gpt", "claude", "extend"} {
		b.open("/runs/new?node=bench")
		b.choose("#by-upload [type=file]", model+".zip", string(corpusFolder(b.t, "docubench/results/"+model)))
		b.fill("#by-upload [name=model]", model)
		b.click("#by-upload summary", "Reading options")
		b.fill("#by-upload [name='predictions.valuesAt']", "data")
		b.follow("#by-upload footer button")
		b.waitForText("#unscored", "predictions for 9 documents")
	}
	b.follow("#to-draft")
	b.follow("#draft-annotations .primary")
}

func TestDocuBenchFromNoLabelsToAFirstScore(t *testing.T) {
	corpusFolder(t, "docubench/schemas")
	b := startBrowser(t)
	b.draftDocuBench()
	b.follow("a", "Open the review queue")
	b.idle()
	t.Log(b.texts("#remaining"))
	b.expect("#cursor", "MOUNT C, ASSEMBLY")
	b.waitFor(markInView(1))

	b.press("o")
	decided := 1
	for !evaluate[bool](b, `document.getElementById("desk").hidden`) {
		before := b.texts("#remaining")[0]
		b.press("k")
		decided++
		if b.texts("#remaining")[0] == before {
			b.fail("task %d is still in the queue", decided)
		}
	}
	b.expect("#remaining, #draft-count", "No task is left", "9 drafts")
	b.waitForText("#quality", "95% interval")
	t.Log(decided, b.texts("#quality"))

	b.click("#end button", "Confirm all")
	b.follow("#confirm-yes")
	b.idle()
	b.follow("#end button", "Score again")
	for run := 4; run <= 6; run++ {
		b.open("/run?node=bench&run=" + strconv.Itoa(run))
		b.waitForText("#run-heading", "Completed")
		b.waitForText("main .own-labels", "drafted the labels")
		score, err := strconv.ParseFloat(b.texts("#score")[0], 64)
		if err != nil || score < 85 || score >= 100 {
			b.fail("run %d scores %q", run, b.texts("#score"))
		}
		t.Log("run", run, "scores", score)
	}
}
