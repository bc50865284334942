package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestFromAnEditToTheComparisonOfItsVersion(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.open("/taxonomy?node=small")
	b.expect("#unevaluated")

	b.follow("#edit")
	const start = "fields:\r  - {name: total, type: number, tolerance: 1}\rgroups:\r  - name: items\r    repeating: true\r"
	b.fill("#yaml", start+"   fields: [name, {name: qty, type: number}]")
	b.expect(".numbered > div", "1\n2\n3\n4\n5\n6")
	b.click("button", "Save")
	b.waitForText(".card .problem", "line 6: not valid YAML")
	b.expectRefusal(400)
	b.expect(".numbered mark", "6")
	b.loads(func() { // the caret is on that line
		b.do(chromedp.KeyEvent(" "))
		b.click("button", "Save")
	})
	b.waitForText("#unevaluated", "tolerance")
	b.open("/versions?node=small&from=1")
	b.waitForText("#unevaluated", "tolerance")
	b.waitForText("#results", "The current definition has no completed full run")

	b.meanwhile(`evaluate(node: "small", predictions: {upload: "` + b.server.Upload(t, "run.jsonl", []byte(smallPredictions)) + `"}) { number }`)
	for query, want := range map[string]string{"from=1": "baseline=1&node=small&run=2", "from=2&to=1": "baseline=2&node=small&run=1"} {
		b.open("/versions?node=small&" + query)
		b.expect("#unevaluated")
		b.follow("#results a", "Compare their results")
		b.waitFor(`document.querySelector("#forest") && location.search === ` + quote("?"+want))
	}
	b.meanwhile(`revertToVersion(node: "small", number: 1) { name }`)
	b.open("/versions?node=small&from=2")
	b.waitForText("#results", "Run 2 scored 81.0, and run 1 scored 64.3.")
}

func TestAVersionIsNamed(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.open("/versions?node=small")
	b.click("#more-1")
	b.click("#menu-1 button", "Star with a name")
	b.fill("#name-1 input", " <b>First ")
	b.fill("#name-1 textarea", strings.Repeat("\r", 2)+"Two\rlines")
	b.follow("#name-1 button", "Save")
	b.expect("#version-1 :is(.given, .note, [aria-pressed=true])", "", "<b>First", "Two\nlines")
	b.follow("#star-1")
	b.expect("#version-1 :is(.given, .note, [aria-pressed=true])", "<b>First", "Two\nlines")

	const rename = `mutation($name: String, $note: String) { nameVersion(node: "small", number: 1, name: $name, note: $note) { number } }`
	for _, refused := range []map[string]any{{"name": "a\nb"}, {"name": strings.Repeat("n", 201)}, {"name": "lost", "note": strings.Repeat("n", 2001)}} {
		if code := b.server.Do(t, rename, refused).Code(); code != "BAD_INPUT" {
			t.Errorf("%.20v gives %q", refused, code)
		}
	}
	b.server.Query(t, rename, map[string]any{"note": ""}, nil)
	b.server.Restart(t)
	b.open("/versions?node=small")
	b.expect("#version-1 :is(.given, .note)", "<b>First")
}
