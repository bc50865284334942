package web_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

// ledger is one document with a wide table of 260 rows, after 120 rows that have no value of their own and so leave gaps in
// the numbers of the rows. Some of its rows can be changed, and more added.
func ledger(changes map[int]string, more ...string) string {
	var boxes, rows []any
	for i := range 120 {
		boxes = append(boxes, map[string]any{"parts": []any{map[string]any{"code": fmt.Sprint("part ", i)}}})
	}
	row := func(name, last string) map[string]any {
		cells := map[string]any{"a_name": name, "z_last": last}
		for column := range 14 {
			cells[fmt.Sprintf("column_%02d", column)] = name + fmt.Sprint(" in ", column)
		}
		return cells
	}
	for i := 1; i <= 260; i++ {
		last, changed := changes[i]
		if !changed {
			last = fmt.Sprint("last ", i)
		}
		rows = append(rows, row(fmt.Sprint("item", i), last))
	}
	for _, name := range more {
		rows = append(rows, row(name, name))
	}
	line, _ := json.Marshal(map[string]any{"id": "a", "values": map[string]any{"boxes": boxes, "rows": rows}})
	return string(line)
}

// onTop is an expression for whether the middle of an element is in the window, with nothing over it.
func onTop(element string) string {
	return `((e) => {
		const box = e.getBoundingClientRect();
		return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})(` + element + `)`
}

// expectLinked checks that the linked cell has some values, and that it, its row's number and its heading can be seen.
func (b *browser) expectLinked(values ...string) {
	b.t.Helper()
	b.expect("tr[aria-current] > :target .value", values...)
	const cell = `document.querySelector(":target")`
	b.waitFor(onTop(cell))
	b.waitFor(onTop(cell + `.parentElement.cells[0]`))
	b.waitFor(onTop(cell + `.closest("table").tHead.rows[0].cells[` + cell + `.cellIndex]`))
}

func TestALinkOpensItsValueInALongWideTable(t *testing.T) {
	b := startBrowser(t)
	load(t, b.server, "ledger", ledger(nil), ledger(map[int]string{150: "before", 200: "stubborn"}, "gone"))
	load(t, b.server, "ledger", ledger(nil), ledger(map[int]string{200: "stubborn", 255: "after"}, "invented", "invented too"))
	const compare = "/run/compare?node=ledger&field=rows.z_last&kind="
	for _, c := range []struct {
		from string
		row  int
		want []string
	}{
		{compare + "broken", 1, []string{"last 255", "after"}},
		{compare + "broken", 2, []string{"invented too"}},
		{compare + "fixed", 1, []string{"last 150"}},
		{compare + "still_wrong", 1, []string{"last 200", "stubborn"}},
		{"/run/compare?node=ledger&run=1&baseline=2&field=rows.z_last&kind=fixed", 2, []string{"invented too"}},
		{"/field?node=ledger&field=rows.z_last", 2, []string{"last 255", "after"}},
		{`/explore/values?node=ledger&only=annotated="last+99"`, 1, []string{"last 99"}},
	} {
		b.open(c.from)
		b.follow(fmt.Sprintf(":is(#changed, #wrong-values, #rows) tbody tr:nth-child(%d) th a", c.row))
		b.expectLinked(c.want...)
	}
	b.follow(".pager a", "First")
	b.waitForText(".pager", "1–100 of 382")
	b.expect("tr[aria-current]")

	b.open("/dataset/suspects?node=ledger")
	b.follow("#suspects tbody th a")
	b.waitFor(`[...document.querySelectorAll("#sheet .value")].some((e) => e.textContent === "last 200" && ` + onTop("e") + `)`)

	for _, width := range []int64{1024, 390} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.open("/field?node=ledger&field=rows.z_last")
		b.follow("#worst-documents a")
		b.expectLinked("last 200", "stubborn")

		b.open("/document?node=ledger&document=a&rows=wrong")
		b.click(".unseen-errors", "1 →")
		b.waitFor(onTop(`document.querySelector(".aligned .wrong")`))
		b.waitFor(`!document.querySelector(".aligned tbody tr .unseen-errors").checkVisibility({visibilityProperty: true})`)
		b.waitForText(".aligned tbody tr:last-child th", "←")
	}
}

func TestOnlyActionsThatWorkAreOffered(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.server.Query(t, `mutation {
		empty: startRun(node: "small", batches: true) { number } cancelEmpty: cancelRun(node: "small", number: 2) { number }
		begun: startRun(node: "small", batches: true) { number }
		addPredictions(node: "small", number: 3, predictions: {records: [{id: "a", values: {total: 1}}]}) { number }
		cancelBegun: cancelRun(node: "small", number: 3) { number }
		running: startRun(node: "small", batches: true) { number } }`, nil, nil)
	const predictions = "Predictions as JSON Lines"
	for run, want := range map[int][]string{
		1: {
			"View", "Score again", "Re-run", "Delete run",
			"Excel workbook", "Fields as CSV", "Documents as CSV", "Every value as CSV", "Every value as Parquet", "Run as JSON", predictions,
		},
		2: {"View", "Delete run"},
		3: {"View", "Re-run", "Delete run", predictions},
		4: {"View", "Cancel run", "Delete run"},
	} {
		b.open("/runs?node=small")
		b.expect(fmt.Sprintf("#menu-%d :is(a, button)", run), want...)
		b.open(fmt.Sprint("/run?node=small&run=", run))
		if offered := len(b.texts("#export")) > 0; offered != slices.Contains(want, predictions) {
			b.fail("run %d offers exports: %v", run, offered)
		}
		for _, address := range evaluate[[]string](b, `[...document.querySelectorAll("main a[href^='/']")].map((a) => a.getAttribute("href"))`) {
			b.server.Get(t, address) // which fails the test unless it is served
		}
	}
	b.open("/runs?node=small")
	b.click("#more-3")
	b.follow("#menu-3 button", "Re-run")
	b.waitForText("#run-heading", "Completed")
}
