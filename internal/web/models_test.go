package web_test

import (
	"archive/zip"
	"bytes"
	"html"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/format"
)

const entryNames = "#standings tbody th b"

func compareModels(b *browser) {
	b.open("/node?node=invoices")
	b.follow(".tabs a", "Models")
	b.expect(entryNames, "heron-2-tuned", "heron-2", "sparrow-1")
	b.expect("#standings .verdict", "Leader", "Yes, behind", "Yes, behind")
	for _, chart := range []string{"#by-cost", "#by-against"} {
		b.expect(chart+" .series-0 .label", "sparrow-1", "heron-2-tuned")
		b.expect(chart+" .loose .label", "heron-2")
	}
	b.expect(".heat thead th", "heron-2-tuned", "heron-2", "sparrow-1")

	const only = `field = "due_date" and tag.lang = "en"`
	b.pick("#level", "run")
	b.pick("#figure", "f1")
	b.enter("#only", only)
	rows := breakdown(b, `runs: [1, 2, 3], by: "run", orderBy: {metric: F1, direction: DESC}, only: `+quote(only))
	b.expect(entryNames, column(rows, func(row breakdownRow) string { return "Run " + row.Keys[0] })...)
	figures := column(rows, func(row breakdownRow) string { return format.Rate(row.Metrics.F1) })
	b.expect("#standings td b", figures...)
	b.expect(".heat tbody td", figures...)
	b.follow("#by-cost .plot .dot")
	b.expect("#total", format.Plural(rows[0].DocumentCount, "document"))
}

func changePrices(b *browser) {
	const form = `.prices[action*="sparrow-1"]`
	b.open("/models?node=invoices")
	b.fill(form+" [name=input]", "100")
	b.fill(form+" [name=output]", "")
	b.click(form + " button")
	b.waitForText(form+" .problem", "both prices")
	b.expectRefusal(400)
	b.enter(form+" [name=output]", "500")
	b.expect("#by-cost .loose .label", "heron-2", "sparrow-1")
	b.expectTyped(form+" [name=output]", "500")

	b.fill(form+" [name=input]", "")
	b.enter(form+" [name=output]", "")
	b.waitForText("#by-cost", "No cost is known of sparrow-1")
	b.open("/run?node=invoices&run=1")
	b.follow(".figures a", "no prices")
	b.waitFor(`document.querySelector("#prices:target")`)
}

func TestModelsArePooledAndSaved(t *testing.T) {
	const token = "write-token-0123456789"
	b := startBrowser(t, apptest.With(func(c *config.Server) { c.WriteToken = token }))
	for _, run := range [][2]string{{"</style><i>good", smallTruth}, {"mixed", smallTruth}, {"mixed", smallPredictions}} {
		b.server.Query(t, `mutation($truth: ID, $predictions: ID, $model: String) {
			evaluate(node: "small", annotations: {upload: $truth}, predictions: {upload: $predictions}, options: {model: $model}) { number } }`,
			map[string]any{
				"model": run[0], "truth": b.server.Upload(t, "truth.jsonl", []byte(smallTruth)),
				"predictions": b.server.Upload(t, "run.jsonl", []byte(strings.ReplaceAll(run[1], `{"id"`, `{"cost": 2, "id"`))),
			}, nil)
	}
	b.open("/models?node=small&metric=f1&only=" + url.QueryEscape(`field = "total"`))
	b.expectRefusal(401)
	b.enter("[name=token]", token)
	shows := func() {
		t.Helper()
		b.expect(entryNames, "</style><i>good", "mixed")
		b.expect("#standings td b", "100.0", "75.0") // three of the four totals of its two runs
		b.expect("#standings td.runs", "1", "2, 3")
		b.expect("#standings .verdict", "Leader", "Too few documents")
		b.expect("#by-cost .loose .label", "mixed")
		b.expect(".heat tbody td", "100.0", "75.0")
	}
	shows()
	if page := string(b.server.Get(t, "/models?node=small&metric=total_errors")); !strings.Contains(page, "its mean for a run") {
		t.Error("a count of pooled runs is not said to be their mean")
	}
	if checkCounts(t, b.server, "/models?node=small", rand.New(rand.NewPCG(1, 1)), 2) != 2 {
		t.Error("the entries lead to no documents")
	}

	saved := b.download("#save", "")
	outside := regexp.MustCompile(`<script|<form|@import|src=|href="[^d]|url\([^#]|https?:|127\.0\.0\.1|` + token)
	if found := outside.FindString(saved); found != "" {
		t.Errorf("the file has %q", found)
	}
	path := filepath.Join(t.TempDir(), "models.html")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	b.loads(func() { b.do(chromedp.Navigate("file://" + path)) })
	shows()
	b.waitForText(".facts", `field = "total"`)
	b.waitFor(`performance.getEntriesByType("resource").length === 0 && getComputedStyle(document.querySelector(".card")).borderRadius === "8px"`)
}

var markup = regexp.MustCompile(`(<[^>]*>|\s)+`)

// Seven questions that people bring, on the answers of six extraction systems.
func TestQuestionsOnDocuBench(t *testing.T) {
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		t.Skip("FIELDSCORE_CORPUS names no folder of public data")
	}
	s := apptest.Start(t)
	folder := func(name string) string {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		if err := archive.AddFS(os.DirFS(filepath.Join(corpus, "docubench", name))); err != nil || archive.Close() != nil {
			t.Fatal(err)
		}
		return s.Upload(t, "folder.zip", packed.Bytes())
	}
	for _, model := range []string{"claude", "docupipe_high", "docupipe_standard", "extend", "gemini", "gpt"} {
		s.Query(t, `mutation($truth: ID, $predictions: ID, $model: String) {
			evaluate(node: "n", annotations: {upload: $truth}, predictions: {upload: $predictions, valuesAt: "data"}, options: {model: $model}) { number } }`,
			map[string]any{"truth": folder("labels"), "predictions": folder("results/" + model), "model": model}, nil)
	}
	metadata, err := os.ReadFile(filepath.Join(corpus, "docubench", "metadata.csv"))
	if err != nil {
		t.Fatal(err)
	}
	s.Query(t, `mutation($file: ID) { commitDataset(node: "n", annotations: {upload: $file}) { updated } }`,
		map[string]any{"file": s.Upload(t, "metadata.csv", metadata)}, nil)
	for path, want := range map[string]string{
		"/explore?by=annotated.currency":           "AED 98.4",
		"/explore/documents?only=metadata.pages>5": "1 document in run 6",
		"/explore/values?run=2&run=3&run=6&only=" + url.QueryEscape("outcome = incorrect and predicted contains 'maryland'"): "3 values in runs 2, 3, 6",
		"/explore?by=bins(metadata.pages,2)&metric=response.time_sec&statistic=p50":                                          "under 2 14.16",
		"/models?only=metadata.lang='en'":                                       "1 gemini 98.6 Leader",
		"/run?filter=" + url.QueryEscape("field = 'invoiceNumber' and F1 < 98"): "No field matches",
		"/models?against=response.time_sec":                                     "3 docupipe_standard 97.6 -0.4 -1.9 to +1.0 Could be chance Frontier 0.0131 Frontier 2.34",
	} {
		page := html.UnescapeString(markup.ReplaceAllString(string(s.Get(t, path+"&node=n")), " "))
		if !strings.Contains(page, want) || strings.Contains(page, "Not applied") {
			t.Errorf("%s lacks %q", path, want)
		}
	}
	crawl(t, s)
}
