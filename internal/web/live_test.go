package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fieldscore/fieldscore/internal/config"
)

// numbered returns 30 documents, of which those from the one given have a wrong total.
func numbered(wrongFrom int) (records []any) {
	for i := range 30 {
		total := map[string]any{"value": i, "confidence": 0.9}
		if i >= wrongFrom {
			total = map[string]any{"value": -i, "confidence": 0.5}
		}
		records = append(records, map[string]any{"id": fmt.Sprint("d", i), "values": map[string]any{"total": total}})
	}
	return records
}

// startLiveNode makes the node "live", whose first run has no errors.
func startLiveNode(t *testing.T) *browser {
	b := startBrowser(t)
	b.server.Query(t, `mutation($all: [JSON!]) { evaluate(node: "live", annotations: {records: $all}, predictions: {records: $all}) { number } }`,
		map[string]any{"all": numbered(30)}, nil)
	return b
}

func (b *browser) addPredictions(run int, records []any) {
	b.t.Helper()
	b.server.Query(b.t, `mutation($run: Int!, $records: [JSON!]) { addPredictions(node: "live", number: $run, predictions: {records: $records}) { number } }`,
		map[string]any{"run": run, "records": records}, nil)
}

func TestAPageLeftOpenEndsAsANewOneBegins(t *testing.T) {
	b := startLiveNode(t)
	const content = `document.querySelector("main").innerText`
	records := numbered(15)
	for i, path := range []string{"/run/compare", "/run/automation", "/run/documents", "/run/insights", "/runs"} {
		run := i + 2
		b.meanwhile(`startRun(node: "live", batches: true) { number }`)
		b.addPredictions(run, records[:12])
		address := fmt.Sprintf("%s?node=live&run=%d&baseline=1", path, run)
		b.open(address)
		b.waitForText(".running", "12 of 30")
		b.fill("[type=search]", "half a wo")
		b.addPredictions(run, records[12:])
		b.waitForText(".running", "finishing")
		b.meanwhile(fmt.Sprintf(`finishRun(node: "live", number: %d) { number }`, run))
		b.waitFor(`!document.querySelector(".running")`)
		b.expectTyped(":focus", "half a wo")
		leftOpen := evaluate[string](b, content)
		b.open(address)
		if fresh := evaluate[string](b, content); leftOpen != fresh {
			t.Errorf("%s, left open, has\n%s\nand anew\n%s", path, leftOpen, fresh)
		}
	}
}

func TestAPageSaysThatTheServerIsAway(t *testing.T) {
	b := startLiveNode(t)
	b.meanwhile(`startRun(node: "live", batches: true) { number }`)
	b.open("/run?node=live&run=2")
	evaluate[bool](b, `window.sameLoad = true`)
	const saysSo = `document.querySelector("#away").checkVisibility()`
	b.waitFor("!" + saysSo)
	b.server.Restart(t, func(c *config.Server) { // while it is stopped
		c.Listen = strings.TrimPrefix(b.server.URL, "http://")
		b.waitFor(saysSo)
	})
	b.waitFor("window.sameLoad && !" + saysSo)
	b.waitForText("#run-heading", "Failed")

	b.mu.Lock()
	defer b.mu.Unlock()
	b.console = slices.DeleteFunc(b.console, func(line string) bool { return strings.HasPrefix(line, "Failed to load resource") })
}

func TestBoxesSayWhatThePageShowsAfterBack(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.open("/run?node=small&search=total")
	b.enter("#search", "qty")
	b.enter("#search", "name")
	for _, want := range []string{"qty", "total"} {
		evaluate[bool](b, `setTimeout(() => history.back()) > 0`)
		b.waitForText(fieldNames, want)
		b.waitFor(`document.querySelector("#search").value === ` + quote(want))
	}
}

func TestAnotherTabOpensWhereTheReaderWas(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.do(chromedp.EmulateViewport(390, 400))
	b.open("/run?node=small&run=1")
	evaluate[bool](b, `scrollBy(0, document.querySelector(".tabs").getBoundingClientRect().top - 200), true`)
	before := evaluate[float64](b, `scrollY`)
	b.follow(".tabs a", "By document")
	if after := evaluate[float64](b, `scrollY`); before == 0 || after != before {
		t.Errorf("the page was scrolled by %v, and is by %v", before, after)
	}
}
