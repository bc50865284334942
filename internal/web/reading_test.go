package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/demo"
)

const fieldNames = "#fields tr.field th a"

func TestReadingTheDemo(t *testing.T) {
	b := startBrowser(t, apptest.WithDemo())
	for _, step := range []struct {
		name string
		walk func(*browser)
	}{
		{"from the nodes to one wrong value", toOneWrongValue},
		{"links", followLinks},
		{"every metric", showEveryMetric},
		{"filter", filterFields},
		{"sort and choose columns", sortFields},
		{"compare", compareRuns},
		{"page through documents", pageDocuments},
		{"export", exportFields},
		{"keyboard and theme", useKeyboard},
		{"suspect annotations", reviewSuspects},
		{"versions", manageVersions},
	} {
		t.Run(step.name, func(t *testing.T) {
			b.t = t
			step.walk(b)
		})
	}
}

func toOneWrongValue(b *browser) {
	var answer struct {
		ExtractNode struct {
			Run struct {
				Score float64
				Field struct {
					Predictions struct {
						Items []struct{ DocumentID, Annotated, Predicted string }
					}
				}
			}
		}
	}
	b.server.Query(b.t, `{ extractNode(name: "invoices") { run { score field(path: "vendor.bank_account") {
		predictions(outcomes: [INCORRECT], first: 1) { items { documentId annotated predicted } } } } } }`, nil, &answer)
	run := answer.ExtractNode.Run
	wrong := run.Field.Predictions.Items[0]

	b.open("/")
	b.follow("#nodes a", "invoices")
	b.expect("#health .headline strong", fmt.Sprintf("%.1f", run.Score))
	if dots := b.texts("#trend .dot"); len(dots) != 3 {
		b.fail("the trend has the points %q, want 3", dots)
	}
	b.follow("#health a", " fields have")
	if ratings := slices.Compact(evaluate[[]string](b, `[...document.querySelectorAll("tr.field .rated")].map((e) => e.title)`)); !slices.Equal(ratings, []string{"Fair"}) {
		b.fail("the warning leads to fields rated %q", ratings)
	}
	b.follow(".crumbs a", "invoices")
	b.follow("#model")
	b.follow("#run-3 th a")
	b.expect("#score", fmt.Sprintf("%.1f", run.Score))
	b.expect("#fields thead th", "Field", "F1", "Error rate", "Total errors", "Total annotations", "Annotated values",
		"Documents with errors", "Annotated documents", "Errors by kind")
	b.follow(fieldNames, "bank_account")
	b.waitForText("#diagnoses", "Wrong values")
	b.waitFor(`document.querySelectorAll("#confidence .plot, #trend .plot").length === 3 && document.querySelector("#slices tbody tr")`)
	b.follow("#outcome-incorrect")
	b.follow("#wrong-values tbody th a")
	b.expect("h1", wrong.DocumentID)
	b.expect(":target .value", wrong.Annotated, wrong.Predicted)
	if len(b.texts(":target mark")) == 0 {
		b.fail("no differing characters are marked")
	}
}

// paths asks the API for the fields that a filter keeps.
func paths(b *browser, filter string) (names []string) {
	var answer struct {
		ExtractNode struct {
			Run struct {
				Fields struct{ Items []struct{ Name string } }
			}
		}
	}
	b.server.Query(b.t, `query($filter: String) { extractNode(name: "invoices") { run { fields(filter: $filter) { items { name } } } } }`,
		map[string]any{"filter": filter}, &answer)
	for _, field := range answer.ExtractNode.Run.Fields.Items {
		names = append(names, field.Name)
	}
	if len(names) == 0 {
		b.t.Fatalf("%q keeps no field", filter)
	}
	return names
}

func filterFields(b *browser) {
	b.open("/run?node=invoices&run=3")
	b.enter("#filter", "F1 < 80")
	b.expect(fieldNames, paths(b, "F1 < 80")...)

	b.enter("#filter", "recal < 80")
	b.waitForText("#filter-problem", "Recall")
	b.waitFor(`document.querySelector("#filter[aria-invalid]").value === "recal < 80"`)
	b.expect(fieldNames, paths(b, "total errors >= 0")...)

	b.enter("#filter", "")
	few := paths(b, "annotated values < 10")
	b.expect("#quick-few_annotated_values b", strconv.Itoa(len(few)))
	b.follow("#quick-few_annotated_values")
	b.expect(fieldNames, few...)
	b.follow("#quick-few_annotated_values")

	b.enter("#search", "VENDOR.NA")
	b.expect(fieldNames, "name")
	b.loads(func() { b.do(chromedp.Reload()) })
	b.expect(fieldNames, "name")
}

func sortFields(b *browser) {
	b.open("/run?node=invoices&run=3&baseline=none")
	groups := b.texts("tr.group th bdi")
	b.follow("#sort-total_errors")
	b.expect(`[aria-sort="descending"]`, "Total errors")
	b.expect("tr.group th bdi", groups...)
	last := 0
	for i, text := range evaluate[[]string](b, `[...document.querySelectorAll("#fields tbody tr")].map((r) => r.className === "group" ? "" : r.cells[3].textContent)`) {
		errors, err := strconv.Atoi(text)
		if err != nil { // a group starts
			errors = 1 << 30
		} else if errors > last {
			b.fail("row %d has %d errors, after one with %d", i, errors, last)
		}
		last = errors
	}

	b.click("#columns")
	b.click("#column-chooser label", "Precision")
	b.click(`#column-chooser input[value="error_rate"]`)
	b.follow("#column-chooser button")
	headings := b.texts("#fields thead th")
	if !slices.Contains(headings, "Precision") || slices.Contains(headings, "Error rate") {
		b.fail("the columns are %q", headings)
	}
	b.expect(`[aria-sort="descending"]`, "Total errors")
}

func compareRuns(b *browser) {
	const deltas = "#fields tr.field .delta"
	b.open("/run?node=invoices&run=2")
	b.waitForText("#compare-with", "Run 1")
	b.expect("#fields tr.field:has(td:nth-child(3) .delta.worse) th a", demo.RegressedField)
	b.expect(deltas + ".neutral:not([title^='Too few'])")
	b.expect("#fields thead .change", "Change in F1", "Change in Error rate")

	b.click("#compare-with")
	b.click("#baselines label", "within variability")
	b.click("#baselines label", "all metrics")
	b.follow("#baselines .settings button")
	b.waitFor(`document.querySelector(".delta.neutral[title^='Within variability']")`)
	b.waitForText("#fields thead", "Change in Total errors")

	b.click("#compare-with")
	b.follow("#baselines a", "None")
	b.expect(".delta")

	b.click("#compare-with")
	b.enter("#baselines input[type=number]", "99")
	b.waitForText("[role=alert]", "99")
	b.click("#compare-with")
	b.enter("#baselines input[type=number]", "1")

	b.follow(".tabs a", "Comparison")
	b.expect(".forest tr.regressed th a", demo.RegressedField)
	b.waitFor(`((row) => row.querySelector(".whisker").x2.baseVal.value < row.querySelector(".zero").x1.baseVal.value)(document.querySelector("tr.regressed"))`)
	b.follow(".forest a", demo.RegressedField)
	if fields := slices.Compact(b.texts("#changed tbody td.name a")); !slices.Equal(fields, []string{demo.RegressedField}) {
		b.fail("the broken values are of %q", fields)
	}
	b.follow("#changed a.chip", "Only the field")
	b.follow("#kind-fixed")
	b.waitFor(`document.querySelector("#changed tbody td.found + td.right")`)

	b.click("#metric")
	b.follow("#metrics a", "Error rate")
	if first := b.texts(".forest th a")[0]; first != demo.RegressedField {
		b.fail("by error rate, the plot starts with %s and not with the worst change", first)
	}
}

func pageDocuments(b *browser) {
	const ids = "#documents tbody th a:not(.tag)"
	b.open("/run?node=invoices&run=3")
	b.follow(".tabs a", "By document")
	b.expect("#documents thead th", "Document", "F1", "Error rate", "Total errors", "Total annotations", "Annotated values", "Latency", "Cost", "Errors by kind")
	first := b.texts(ids)
	b.follow("[rel=next]")
	b.waitForText(".pager", fmt.Sprint("51–100 of ", demo.Scored))
	second := b.texts(ids)
	if slices.ContainsFunc(second, func(id string) bool { return slices.Contains(first, id) }) {
		b.fail("the second page repeats the first")
	}
	b.follow("[rel=next]")
	b.follow("[rel=prev]")
	b.expect(ids, second...)
	b.follow("[rel=prev]")
	b.expect(ids, first...)

	b.follow(".tabs a", "Diagnoses")
	whole := b.texts("#score")
	b.follow("#slices a", demo.WorstSlice)
	b.expectTyped("#only", `tag = "`+demo.WorstSlice+`"`)
	if slices.Equal(b.texts("#score"), whole) {
		b.fail("the slice has the score of the whole run")
	}
}

func exportFields(b *browser) {
	b.open("/run?node=invoices&run=3")
	b.click("#export")
	file := b.download("#export-menu a", "Fields as CSV")
	if lines := strings.Count(file, "\n"); lines != len(b.texts(fieldNames))+1 || !strings.Contains(file, "vendor.bank_account") {
		b.fail("the export is %.500s", file)
	}
}

func useKeyboard(b *browser) {
	b.open("/run?node=invoices&run=1")
	for presses := 0; !evaluate[bool](b, `document.activeElement.id === "sort-f1"`); presses++ {
		if presses == 40 {
			b.fail("Tab does not reach the first column")
		}
		b.do(chromedp.KeyEvent("\t"))
	}
	for _, direction := range []string{"ascending", "descending"} { // the focus stays where it was
		b.loads(func() { b.do(chromedp.KeyEvent("\r")) })
		b.expect("[aria-sort="+direction+"]", "F1")
	}

	b.do(chromedp.KeyEvent("/"))
	b.waitFor(`document.activeElement.id === "search"`)

	const background = `getComputedStyle(document.body).backgroundColor`
	before := evaluate[string](b, background)
	b.click("#theme")
	b.open("/")
	if after := evaluate[string](b, background); after == before {
		b.fail("the background is still %s", after)
	}
}

func reviewSuspects(b *browser) {
	b.open("/dataset?node=invoices")
	b.follow("#suspects")
	id := demo.MisannotatedDocuments[0]
	b.follow("#suspects tr:has(td a[href*='field="+demo.MisannotatedField+"&']) th a", id)
	b.idle()
	b.expect("#name, #place, #task b", id, demo.MisannotatedField, "Suspect")
	b.follow("#to-run")
	b.follow("#rows-wrong")
	if outcomes := b.texts(".fields .outcome"); slices.Contains(outcomes, "Correct") || !slices.Contains(outcomes, "Incorrect") {
		b.fail("with only errors, the outcomes are %q", outcomes)
	}
}

func manageVersions(b *browser) {
	b.open("/versions?node=invoices")
	b.follow("#star-1")
	b.waitFor(`document.querySelector("#star-1").ariaPressed === "true"`)
	b.click("#more-1")
	b.follow("#menu-1 button", "Publish as live")
	b.expect("tr:has(.badge.live) th b", "Version 1")
	b.click("#more-2")
	b.follow("#menu-2 a", "Difference from version 1")
	b.waitForText("#difference table", "Model configuration")

	b.click("#more-1")
	b.click("#menu-1 button", "Revert")
	b.follow("#confirm-yes")
	b.follow(".tabs a", "Runs")
	b.expect("#run-table .matches", "No", "No", "Yes")

	b.follow(".tabs a", "Taxonomy")
	b.follow("#edit")
	b.fill("textarea", "fields: [{name: total, type: cash}]")
	b.click("button", "Save")
	b.waitForText(".card .problem", "cash")
	b.expectRefusal(400)
	b.fill("textarea", "fields: [{name: total, type: money}, {name: iban}]")
	b.follow("button", "Save")
	b.expect("#fields .member bdi", "total", "iban")
	b.follow(".tabs a", "Overview")
	b.waitForText("#unevaluated", "Changes not evaluated")

	b.review("node=invoices&document=d0")
	b.expect("#pending bdi", "iban")
	b.use("#pending button", "Missing here")
	b.expect("#pending bdi")
	b.review("node=invoices&document=d1")
	b.use("#pending button", "Missing wherever pending")
	b.waitForText("#status", "counts as extra")
	b.use("#pending button", "Missing wherever pending")
	b.waitForText("#status", `"iban" is confirmed as missing in`)
	b.expect("#pending bdi")
}

func TestUsersTextStaysText(t *testing.T) {
	const (
		node     = `../a/b?c=<i>&d#"e" 請求書`
		document = `scans/2024/<img src=x>.pdf?a&b#c %41`
		field    = `<b>a/b</b> & "c"`
		markup   = `<script>document.title = "ran"</script><img src=x>`
		arabic   = "شركة النور للتجارة"
	)
	long := strings.Repeat("請求書のお支払い", 3000)
	b := startBrowser(t)
	record := func(text, name, note string) []any {
		return []any{map[string]any{
			"id": document, "tags": []any{"<u>tag</u>"}, "uri": "javascript:void 0", "text": markup,
			"values": map[string]any{field: text, "name": name, "note": long + note, "code": strings.Repeat("W", 900), "<s>": []any{map[string]any{"<q>": text}}},
		}}
	}
	b.server.Query(t, `mutation($node: String!, $truth: [JSON!], $predictions: [JSON!], $name: String) {
		evaluate(node: $node, annotations: {records: $truth}, predictions: {records: $predictions}, options: {name: $name, model: $name}) { number } }`,
		map[string]any{"node": node, "name": markup, "truth": record(markup, arabic, "甲"), "predictions": record(markup+"<hr>", "شركة النار للتجارة", "乙")}, nil)
	noMarkup := func() {
		t.Helper()
		b.expect("main :is(script, img, i, u, s, q), bdi :is(b, hr)")
	}

	b.open("/")
	noMarkup()
	b.follow("#nodes a", node)
	b.expect("h1", node)
	for _, tab := range []string{"Taxonomy", "Versions", "Dataset", "Overview", "Runs"} {
		b.follow(".tabs a", tab)
		noMarkup()
	}
	b.follow("#run-1 th a")
	for _, tab := range []string{"By document", "Diagnoses", "By field"} {
		b.follow(".tabs a", tab)
		noMarkup()
	}
	b.follow(fieldNames, field)
	b.expect("h1", field)
	noMarkup()
	b.follow("#wrong-values tbody th a")
	b.expect("h1", document)
	noMarkup()
	b.expect(":target .value", markup, markup+"<hr>")
	b.expect(":target mark", "<hr>")
	b.expect("bdi#uri", "javascript:void 0")
	b.expect(".value:dir(rtl) mark", "و", "ا")
	b.waitFor(`[...document.querySelectorAll("mark")].some((m) => m.textContent === "乙")`)
	b.follow("#in-full")
	b.waitFor(`[...document.querySelectorAll(".value")].some((v) => v.textContent.length === ` + strconv.Itoa(3000*8+1) + `)`)

	b.follow("[aria-label^='Correct the annotation of <b>']")
	b.waitFor(`document.querySelector(".offer")`)
	b.expect("#cursor, #pages pre, .offer > .value", markup, markup, markup+"<hr>")
	b.press("1", "h")
	noMarkup()
	b.press("Escape")
	b.follow("#to-run")
	b.expect(".now .value", markup+"<hr>")
	noMarkup()
}

func TestAReadTokenSeesNoWrites(t *testing.T) {
	const read, write = "read-token-0123456789", "write-token-0123456789"
	b := startBrowser(t, apptest.With(func(c *config.Server) { c.ReadToken, c.WriteToken = read, write }))
	loadSmallNode(t, b.server)

	b.open("/runs?node=small")
	b.expectRefusal(401)
	b.enter("[name=token]", read)
	b.expect("#read-only", "Read-only")
	b.waitForText("#run-1", "Completed")
	for _, path := range []string{"/", "/new", "/runs?node=small", "/runs/new?node=small", "/versions?node=small", "/dataset?node=small",
		"/review?node=small&document=a", "/taxonomy?node=small&edit=1", "/run?node=small", "/models?node=small", "/document?node=small&document=a"} {
		b.open(path)
		b.expect(`form[action^="/actions/"], #new-run, #new-node, #edit, [id^=correct-]`)
	}
	b.server.Token = read
	response, body := b.server.Send(t, "POST", "/actions/delete-run?"+url.Values{"node": {"small"}, "run": {"1"}}.Encode(), nil)
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("deleting with a read token: %s %s", response.Status, body)
	}

	b.follow("button", "Sign out")
	b.expectRefusal(401)
	b.enter("[name=token]", write)
	b.expect("#new-node", "New node")
}
