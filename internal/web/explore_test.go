package web_test

import (
	"encoding/csv"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/demo"
	"github.com/fieldscore/fieldscore/internal/format"
)

const rowKeys = "#rows tbody th"

func TestAskingTheDemo(t *testing.T) {
	b := startBrowser(t, apptest.WithDemo())
	for _, step := range []struct {
		name string
		walk func(*browser)
	}{
		{"starting questions", askStarters},
		{"bars", askWithCompletion},
		{"lines", askOverTime},
		{"heat map", askConfusion},
		{"mistakes", askWrongly},
		{"counts", openWhatIsCounted},
		{"narrow a run", narrowRun},
		{"weak slices", followWeakSlices},
		{"automation", automate},
		{"models", compareModels},
		{"on a phone", askOnAPhone},
		{"prices", changePrices},
		{"narrow the dataset and a new run", narrowDataset},
	} {
		t.Run(step.name, func(t *testing.T) {
			b.t = t
			step.walk(b)
		})
	}
}

type breakdownRow struct {
	Keys          []string
	DocumentCount int
	Metrics       struct{ F1 float64 }
	Measure       struct{ P95 float64 }
}

// breakdown asks the API for the rows that a page should show.
func breakdown(b *browser, arguments string) []breakdownRow {
	var answer struct {
		ExtractNode struct {
			Breakdown struct{ Items []breakdownRow }
		}
	}
	b.server.Query(b.t, `{ extractNode(name: "invoices") { breakdown(`+arguments+`) {
		items { keys documentCount metrics { f1 } measure(of: "latency") { p95 } } } } }`, nil, &answer)
	return answer.ExtractNode.Breakdown.Items
}

func column(rows []breakdownRow, text func(breakdownRow) string) (texts []string) {
	for _, row := range rows {
		texts = append(texts, text(row))
	}
	return texts
}

func firstKey(row breakdownRow) string { return row.Keys[0] }

// accept waits for a suggestion and clicks it.
func (b *browser) accept(text string) {
	b.t.Helper()
	b.click("#suggestions li", text)
}

func askStarters(b *browser) {
	b.open("/node?node=invoices")
	b.follow(".tabs a", "Explore")
	questions := b.texts("#starters b")
	if !slices.Contains(questions, "Which vendor does worst?") {
		b.fail("the questions are %q", questions)
	}
	for _, question := range questions {
		b.follow("#starters a", question)
		b.expect(".problem:not([hidden])")
		b.waitFor(`document.querySelector("#rows tbody tr")`)
		b.follow("#start-again")
	}
}

func askWithCompletion(b *browser) {
	b.open("/explore?node=invoices")
	b.fill("#by-0", "vendor.n")
	b.waitFor(`document.querySelector("#suggestions:not([hidden]) li")?.textContent.startsWith("annotated.vendor.name")`)
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.Tab)) // chromedp's Enter sends the form even where its key is prevented
	b.waitFor(`document.activeElement.id === "by-0" && location.search === "?node=invoices"`)
	b.expectTyped("#by-0", "annotated.vendor.name")
	b.fill("#only", "metadata.pages > 1 and sour")
	b.accept("tag.source")
	b.accept("in (")
	b.accept(`"scan"`)
	b.do(chromedp.KeyEvent(`, "f`))
	b.accept(`"fax"`)
	b.do(chromedp.KeyEvent(")"))
	const only = `metadata.pages > 1 and tag.source in ("scan" , "fax" )`
	b.expectTyped("#only", only)
	b.pick("#baseline", "2")
	b.follow("#ask")

	rows := breakdown(b, `by: "annotated.vendor.name", orderBy: {metric: F1}, only: `+quote(only))
	b.loads(func() { b.do(chromedp.Reload()) })
	b.expect(rowKeys, column(rows, firstKey)...)
	b.expect("#rows .figure", column(rows, func(row breakdownRow) string { return format.Rate(row.Metrics.F1) })...)
	b.waitFor(fmt.Sprint(`document.querySelector("#rows .range") && document.querySelector("#rows .delta") && document.querySelectorAll("#rows .amount").length === `, len(rows)))

	file, err := csv.NewReader(strings.NewReader(b.download("#csv", ""))).ReadAll()
	if err != nil || len(file) != len(rows)+1 || file[1][0] != rows[0].Keys[0] || !slices.Contains(file[0], "f1Delta") {
		b.fail("the export is %q, %v", file, err)
	}
	playground, _ := url.Parse(evaluate[string](b, `document.querySelector("#playground").href`))
	runAsThePlaygroundWould(b.t, b.server, playground.Query())
	if !strings.Contains(playground.Query().Get("variables"), "annotated.vendor.name") {
		b.fail("the playground gets %s", playground)
	}

	b.follow("#rows thead a", "F1")
	worst := rows[0]
	if keys := b.texts(rowKeys); keys[len(keys)-1] != worst.Keys[0] {
		b.fail("with the best first, the rows are %q", keys)
	}
	b.follow("#rows tr:last-child .amount")
	b.expect("#total", format.Plural(worst.DocumentCount, "document"))
	id := b.texts(rowKeys)[0]
	b.follow(rowKeys + " a")
	b.expect("h1", id)
	b.waitForText(".fields", worst.Keys[0])
}

func askOverTime(b *browser) {
	b.open("/explore?node=invoices&by=annotated.issue_date")
	b.waitForText("#rows .pager", "1–50 of ")
	firstPage := b.texts(rowKeys)
	b.follow("[rel=next]")
	if next := b.texts(rowKeys)[0]; next <= firstPage[49] {
		b.fail("%s follows %s", next, firstPage[49])
	}
	b.follow("#chart .chip", "By month")
	b.click("#choose-runs")
	b.click("#run-choices label", "First try")
	b.click("#run-choices label", "Tuned model")
	b.pick("#figure", "latency")
	b.pick("#statistic", "p95")
	b.follow("#run-choices button")

	rows := breakdown(b, `runs: [1, 3], by: ["month(annotated.issue_date)", "run"]`)
	b.expect("#chart .legend bdi", "1", "3")
	b.expect("#rows .figure b", column(rows, func(row breakdownRow) string { return format.Milliseconds(row.Measure.P95) })...)
	b.waitFor(fmt.Sprint(`document.querySelectorAll("#chart .plot .dot").length === `, len(rows)))
	if file := b.download("#csv", ""); !strings.Contains(file, ",latency p95,") {
		b.fail("the export is %.500s", file)
	}
	b.follow("#chart-heat")
	b.expect(".heat thead th", "1", "3")
	b.follow("#chart-heat")
	b.follow("#chart .plot .series-1 .dot")
	b.expect("#total", format.Plural(rows[1].DocumentCount, "document"))
	b.follow(rowKeys + " a")
	b.waitForText(".facts", "In run 3")

	b.open("/explore?node=invoices&by=latency&run=1&run=2")
	playground, _ := url.Parse(evaluate[string](b, `document.querySelector("#playground").href`))
	if variables := strings.Join(strings.Fields(playground.Query().Get("variables")), ""); !strings.Contains(variables, `"runs":[1,2]`) {
		b.fail("the playground gets %s", variables)
	}
	b.open("/explore?node=invoices&by=latency")
	b.follow("#chart .chip", "In ranges")
	bins := b.texts(rowKeys)
	if !strings.HasPrefix(bins[0], "under ") || len(bins) > 8 || len(b.texts("#chart .spread")) != len(bins) {
		b.fail("the bins are %q", bins)
	}
}

func askConfusion(b *browser) {
	b.open("/explore?node=invoices&run=1&metric=values&by=annotated&by=predicted&only=" + url.QueryEscape(`field = "currency"`))
	if same := b.texts(".heat .same"); len(same) != len(b.texts(".heat tbody th")) {
		b.fail("the diagonal is %q", same)
	}
	cell := b.texts(".heat .shade-5")[0]
	b.follow(".heat .shade-5 a")
	b.expect("#total", cell+" values")
	if outcomes := slices.Compact(b.texts("#rows .outcome")); !slices.Equal(outcomes, []string{"Correct"}) {
		b.fail("the diagonal has the outcomes %q", outcomes)
	}

	b.enter("#only", `outcome = incorrect and predicted contains "valve"`)
	found := b.texts("#rows .found")
	if len(found) == 0 || slices.ContainsFunc(found, func(text string) bool { return !strings.Contains(strings.ToLower(text), "valve") }) {
		b.fail("the values are %q", found)
	}
	file, err := csv.NewReader(strings.NewReader(b.download("#csv", ""))).ReadAll()
	if err != nil {
		b.t.Fatal(err)
	}
	b.expect("#total", format.Plural(len(file)-1, "value"))
	b.follow(rowKeys + " a")
	b.waitFor(`document.querySelector(":target").textContent.toLowerCase().includes("valve")`)

	b.open("/explore?node=invoices&metric=values&by=annotated&by=predicted")
	b.waitForText("#chart-note", "Only rows 1 to 1,000 of")
	b.waitForText("#chart-note", "those with most values")
}

func askWrongly(b *browser) {
	const wrong = `tag.lang = "ü" and metadata.page > 5`
	for _, path := range []string{"/explore", "/explore/documents", "/explore/values", "/models", "/run", "/run/documents", "/dataset"} {
		b.open(path + "?node=invoices")
		b.enter("#only", wrong)
		b.waitForText("#only-problem", `position 20: no document has "metadata.page"; the nearest is "metadata.pages"`)
		b.expect("#only-problem mark", "metadata.page")
		b.expectTyped("#only[aria-invalid]", wrong)
	}
	b.open("/explore?node=invoices")
	b.fill("#only", "latency > 1")
	b.enter("#by-0", "feld")
	b.waitForText("#question-problem", `“By”: no dimension is called "feld"; the nearest is "field"`)
	b.expectTyped("#by-0", "feld")
	b.expectTyped("#only", "latency > 1")
}

var (
	countLinks = regexp.MustCompile(`<a href="(/explore/(?:documents|values)[^"]*)">([\d,]+)</a></td>`)
	total      = regexp.MustCompile(`id="total">([\d,]+) `)
)

// checkCounts opens up to so many of a page's counts, and returns how many it has opened.
func checkCounts(t *testing.T, s *apptest.Server, path string, random *rand.Rand, most int) int {
	t.Helper()
	page := string(s.Get(t, path))
	if found := inline.FindString(page); found != "" || strings.Contains(page, `-problem"`) {
		t.Errorf("%s has a problem, or %q", path, found)
	}
	counts := countLinks.FindAllStringSubmatch(page, -1)
	random.Shuffle(len(counts), func(i, j int) { counts[i], counts[j] = counts[j], counts[i] })
	counts = counts[:min(len(counts), most)]
	for _, count := range counts {
		to := html.UnescapeString(count[1])
		if opened := total.FindStringSubmatch(string(s.Get(t, to))); opened == nil || opened[1] != count[2] {
			t.Errorf("%s shows %s, and %s opens %q", path, count[2], to, opened)
		}
	}
	return len(counts)
}

func openWhatIsCounted(b *browser) {
	var answer struct {
		ExtractNode struct{ Dimensions []struct{ Name string } }
	}
	b.server.Query(b.t, `{ extractNode(name: "invoices") { dimensions { name } } }`, nil, &answer)
	groupings := []string{"bins(confidence, 0.5, 0.9)", "bins(cost, 0.005)", "week(predicted.due_date)"}
	for _, d := range answer.ExtractNode.Dimensions {
		groupings = append(groupings, d.Name)
	}
	random := rand.New(rand.NewPCG(14, 1))
	oneOf := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for _, by := range groupings {
		query := url.Values{
			"node": {demo.Node}, "by": {by, oneOf("", oneOf(groupings...))}, "run": {oneOf("", "1"), oneOf("", "2")},
			"metric": {oneOf("f1", "score", "values", "cost", "confidence", "error_rate", "percent_perfect_documents")},
			"only":   {oneOf("", `tag.lang = "de" or outcome = missed`, "not latency > 1500")}, "baseline": {oneOf("", "", "3")},
		}
		if query["by"][1] == by {
			query["by"] = []string{by}
		}
		if checkCounts(b.t, b.server, "/explore?"+query.Encode(), random, 2) == 0 {
			b.t.Errorf("%v has no rows", query)
		}
	}
}

func askOnAPhone(b *browser) {
	b.do(chromedp.EmulateViewport(390, 800))
	defer b.do(chromedp.EmulateViewport(1024, 800))
	for _, path := range []string{"/explore?", "/explore?by=tag", "/explore?by=field&by=tag", "/explore?by=metadata.pages&by=model",
		"/explore/documents?", "/explore/values?", "/models?", "/run/automation?", "/run/compare?", "/run/documents?", "/run/insights?", "/field?field=total", "/dataset?"} {
		b.open(path + "&node=invoices") // which checks that the page fits
	}
}

func TestUsersTextDrillsDown(t *testing.T) {
	const (
		name  = "<b>a`b</b> \"c\" and, 'd' (e)"
		field = "<i>x`\"y\" or z</i>"
		model = `<s>m" or 1</s>`
	)
	texts := []string{"<img src=x> `a` \"b\" 'c' \\ & #d", "(none)", "x\" or tag = \"y", "شركة\nالنور"}
	b := startBrowser(t)
	var truth, predictions []any
	for i, text := range append(texts, "") {
		for n := range i + 1 {
			id := fmt.Sprintf(`<u>"%d%d`, i, n)
			record := map[string]any{"id": id, "values": map[string]any{field: text, "total": 1}}
			if text != "" {
				record["metadata"] = map[string]any{name: text}
				record["tags"] = []string{"<q>`\"" + fmt.Sprint(i)}
			}
			truth = append(truth, record)
			predictions = append(predictions, map[string]any{"id": id, "cost": 1, "values": map[string]any{field: texts[0], "total": n}})
		}
	}
	for _, model := range []string{"plain", model} {
		b.server.Query(t, `mutation($truth: [JSON!], $predictions: [JSON!], $model: String) {
			evaluate(node: "n", annotations: {records: $truth}, predictions: {records: $predictions}, options: {model: $model}) { number } }`,
			map[string]any{"truth": truth, "predictions": predictions, "model": model}, nil)
	}
	noMarkup := func() {
		t.Helper()
		b.expect(":is(main, #suggestions) :is(script, img, i, u, s, q), bdi b, b b")
	}

	b.open("/explore?node=n")
	noMarkup()
	b.fill("#by-0", "a`b")
	b.accept("metadata.")
	b.follow("#ask")
	b.follow("#rows thead a", "Documents")
	b.expect(rowKeys, append(texts, "(none)")...)
	b.expect(rowKeys+" .nothing", "(none)")
	b.follow("#rows thead a", name)
	b.expect("[aria-sort]", "metadata."+name)
	noMarkup()
	b.fill("#only", "a`b")
	b.accept("metadata.")
	b.accept("= ")
	b.do(chromedp.KeyEvent(`"x\" or`))
	b.accept("tag")
	noMarkup()
	b.follow("#ask")
	b.expect(rowKeys, texts[2])
	b.follow("#rows .documents a", "3")
	b.expect(rowKeys, `<u>"20`, `<u>"22`, `<u>"21`)
	b.follow(rowKeys + " a")
	b.expect("#metadata bdi", name, texts[2])
	noMarkup()
	b.follow("a.tag")
	b.waitForText("#results .aside", "3 documents")

	random := rand.New(rand.NewPCG(1, 1))
	for _, by := range [][]string{{"metadata." + name, "model"}, {"annotated." + field, "field"}, {"annotated", "predicted"}, {"tag", "document"}} {
		path := "/explore?" + url.Values{"node": {"n"}, "by": by}.Encode()
		if checkCounts(t, b.server, path, random, 100) == 0 {
			t.Errorf("%s has no rows", path)
		}
		b.open(path)
		noMarkup()
	}

	b.follow(".tabs a", "Models")
	noMarkup()
	b.expect("#by-cost .label", model, "plain")
	b.follow(".heat a")
	b.expect("#total", "15 documents")
	b.expectTyped("#only", fmt.Sprintf("(model = %q) and (field = %q)", model, field))
}
