package web_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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

	b.review("node=long&document=ifta_return_schedule_002")
	rows := evaluate[int](b, `[...document.querySelectorAll(".sheet-row")].map((row) => row.kept = true).length`)
	if rows < 1000 {
		t.Fatalf("the table has %d rows", rows)
	}
	b.press("End", "ArrowUp", "Enter", "changed", "Enter")
	b.expect("#cursor", "changed")
	b.waitFor(`[...document.querySelectorAll(".sheet-row")].filter((row) => !row.kept).length === 1`)
}

var _ = strconv.Itoa
var _ = strings.Cut
