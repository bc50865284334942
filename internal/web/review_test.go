package web_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

const (
	rowCells  = ".sheet-row .cell:not(:first-child)"
	typedText = "#editor textarea"
)

// loadOrder makes the node "shop" with one document, "a".
func (b *browser) loadOrder(values string) {
	b.t.Helper()
	b.meanwhile(`createExtractNode(name: "shop", taxonomy: {text: """
fields:
  - {name: total, type: money}
  - {name: due, type: date}
  - {name: terms, type: choice, choices: [net 30, net 60, cash]}
  - {name: paid, type: boolean}
  - {name: constructor}
groups:
  - name: items
    repeating: true
    fields: [name, {name: qty, type: number}]
    groups: [{name: parts, repeating: true, fields: [code]}]
"""}) { name }`)
	b.meanwhile(`commitDataset(node: "shop", annotations: {records: [{id: "a", values: ` + values + `}]}) { added }`)
}

func (b *browser) attach(node, id, name string, content []byte) {
	b.t.Helper()
	b.meanwhile(fmt.Sprintf(`attachSource(node: %q, id: %q, upload: %q) { documentId }`, node, id, b.server.Upload(b.t, name, content)))
}

func TestAnnotatingByKeyboard(t *testing.T) {
	b := startBrowser(t)
	b.loadOrder("null")
	b.open("/dataset/document?node=shop&document=a")
	b.idle()
	b.expect("#state", "Not annotated")

	b.press("Enter", "twelve", "Tab", "lost")
	b.waitForText("#editor .problem", `"twelve" cannot be read as an amount`)
	b.wantStored("shop", "a", "null")
	b.press("Escape", "Enter", "$12.50", "Tab", "31.02.2024", "Enter")
	b.waitForText("#editor .problem", "cannot be read as a date")
	b.press("Tab")
	b.expectTyped(typedText, "31.02.2024")
	b.press("Enter", "ArrowDown", "Enter")
	b.expect("#editor [role=option]", "net 30", "net 60", "cash")
	b.press("net", "ArrowDown", "ArrowDown", "Tab", "ArrowUp", "Tab", "two", "Shift+Enter", "lines", "Tab")
	b.expect("#cursor", "+ Add a row to items")

	// No key waits for the saves between the cells.
	b.press("Enter", "bolt", "Tab", "2", "Tab", "Enter", "B-1x", "Backspace", "Enter", "i", "B-2", "Enter", "End", "Enter", "Tab", "5", "Enter", "Shift+I", "Escape")
	b.wantStored("shop", "a", `{"total":"$12.50","due":"31.02.2024","terms":"net 60","paid":false,"constructor":"two\nlines",`+
		`"items":[{"name":"bolt","qty":"2","parts":[{"code":"B-1"},{"code":"B-2"}]},{"qty":"5"}]}`)
	b.expect("#state, #origin", "Partly annotated", "Annotated here")

	b.press("box")
	b.expect("#status", "To change a value, press Enter first.")
	b.press("ArrowRight", "c")
	b.expect("#state", "Fully annotated")
	b.use("#states")
	b.use("#state-menu button", "partly")
	b.expect("#state", "Partly annotated")
	b.press("Ctrl+z")
	b.expect("#state", "Fully annotated")

	b.use(".sheet-field .cell", "$12.50")
	b.use("#cursor")
	b.press("13")
	b.use(".sheet-row .cell", "bolt")
	b.expect(".sheet-field:first-child .cell, #cursor", "13", "bolt")

	b.click("#new-tag")
	b.press("hard", "Enter", "skip", "Enter")
	b.use("[aria-label='Remove the tag skip']")
	b.expect("#tag-list bdi", "hard")
	b.press("?")
	b.waitForText("#keys", "Remove the row")
}

func TestListsAndAcceptedAnswersKeepWhatIsNotRetyped(t *testing.T) {
	b := startBrowser(t)
	load(t, b.server, "n", `{"id": "a", "values": {"sizes": [1.10, 12345678901234567890, 1e3], "name": {"anyOf": ["a\r\nb", null]}, "total": 2.50}}`, `{"id": "a", "values": {"total": 3.00}}`)
	b.review("node=n&document=a")
	b.expect(".cell", "1.10 and 12345678901234567890 and 1e3", "a\r\nb or no value", "2.50")
	b.press("Enter", "Enter")
	b.expect("#status", "")
	b.press("Enter", "Alt+Enter", "1.20", "Tab", "Tab", "Ctrl+Enter", "7", "Tab", "Tab", "Alt+Enter", "c", "Enter")
	b.press("ArrowDown", "p", "Shift+1")
	b.wantStored("n", "a", `{"sizes":[{"anyOf":[1.10,1.20]},12345678901234567890,1e3,7],"name":{"anyOf":["a\r\nb",null,"c"]},"total":{"anyOf":[2.50,3.00]}}`)
	b.press("Enter", "Backspace", "Backspace", "Enter", "ArrowUp", "Delete")
	b.wantStored("n", "a", `{"sizes":[{"anyOf":[1.10,1.20]},12345678901234567890,1e3,7],"name":null,"total":3.00}`)
}

func TestACorrectionKeepsWhatANumberMeans(t *testing.T) {
	b := startBrowser(t)
	b.meanwhile(`evaluate(node: "comma", taxonomy: {text: "{defaults: {decimalSeparator: ','}, fields: [{name: a, type: number}, {name: b, type: number}, {name: c, type: number}]}"},
		annotations: {records: [{id: "d", values: {a: "1,5", b: 7, c: 2.125}}]},
		predictions: {records: [{id: "d", values: {a: 12.375, b: "1.250", c: 2.125}}]}) { number }`)
	b.open("/document?node=comma&run=1&document=d")
	b.pencil("#correct-field-1", "1")
	b.pencil("#correct-field-2", "a")
	b.follow("#correct-field-3")
	b.press("Enter")
	b.expectTyped(typedText, "2,125")
	b.press("2.500", "Enter")
	b.wantStored("comma", "d", `{"a":12.375,"b":"1.250","c":"2.500"}`)
}

func TestMovingRowsAndTheHistory(t *testing.T) {
	b := startBrowser(t)
	b.loadOrder(`{items: [{name: "bolt", parts: [{code: "x"}, {code: "y"}]}, {name: "nut"}, {name: "pin"}]}`)
	const uploaded = `{"items":[{"name":"bolt","parts":[{"code":"x"},{"code":"y"}]},{"name":"nut"},{"name":"pin"}]}`
	b.review("node=shop&document=a&path=items.parts.code&rows=0.1")
	b.expect("#cursor", "y")
	b.press("Alt+ArrowUp", "Alt+ArrowUp", "ArrowUp", "Alt+ArrowDown", "Alt+ArrowDown", "Enter", "screw", "Enter")
	b.wantStored("shop", "a", `{"items":[{"name":"nut"},{"name":"pin"},{"name":"screw","parts":[{"code":"y"},{"code":"x"}]}]}`)
	b.press("u", "u")
	b.expect("#cursor", "bolt")
	b.waitForText("#panel header", "row 2")
	b.press("u", "u", "u")
	b.waitForText("#status", "Nothing that was done on this page is left")
	b.wantStored("shop", "a", uploaded)

	b.press("x", "ArrowUp", "x", "h")
	b.wantStored("shop", "a", `{"items":[{"name":"bolt","parts":[]},{"name":"nut"},{"name":"pin"}]}`)
	b.expect("#history li:last-child button", "Restore")
	b.use("#history li:nth-child(2) button", "Undo")
	b.waitForText("#status", "cannot be undone")
	b.press("h")
	b.use("#history li:first-child button", "Undo")
	b.expect(rowCells, "bolt", "", "x", "nut", "", "pin", "")
	b.press("h")
	b.use("#history li:last-child button", "Restore")
	b.wantStored("shop", "a", uploaded)
}

// Whatever is pressed, the page and the store hold the same rows as a plain list would.
func TestRandomEditsOfRows(t *testing.T) {
	b := startBrowser(t)
	load(t, b.server, "flat", `{"id": "a", "values": {"items": [{"name": "r0"}, {"name": "r1"}, {"name": "r2"}]}}`, `{"id": "a", "values": {"items": []}}`)
	b.review("node=flat&document=a")
	random := rand.New(rand.NewPCG(1, 6))
	names := []string{"r0", "r1", "r2"}
	var earlier [][]string
	for i := range 30 {
		at := random.IntN(len(names))
		keys := slices.Concat([]string{"Home", "ArrowRight"}, slices.Repeat([]string{"ArrowDown"}, at))
		before := slices.Clone(names)
		name := fmt.Sprint("n", i)
		switch choice := random.IntN(5); {
		case choice == 0 && len(earlier) > 0:
			keys = append(keys, "u")
			names = earlier[len(earlier)-1]
			earlier = earlier[:len(earlier)-1]
			before = nil
		case choice == 1 && len(names) > 1:
			keys = append(keys, "x")
			names = slices.Delete(names, at, at+1)
		case choice == 2 && at > 0:
			keys = append(keys, "Alt+ArrowUp")
			slices.Reverse(names[at-1 : at+1])
		case choice == 3:
			keys = append(keys, "Enter", name, "Enter")
			names[at] = name
		default:
			keys = append(keys, "i", name, "Enter")
			names = slices.Insert(names, at+1, name)
		}
		if before != nil {
			earlier = append(earlier, before)
		}
		b.press(keys...)
		b.expect(rowCells, names...)
	}
	b.wantStored("flat", "a", `{"items":[{"name":"`+strings.Join(names, `"},{"name":"`)+`"}]}`)
}

func TestTwoPeopleOnOneDocument(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.review("node=small&document=a")

	b.press("Enter", "13")
	b.meanwhile(`correctAnnotation(node: "small", id: "a", path: "total", value: 99) { documentId }`)
	b.press("Enter")
	b.waitForText("#editor .problem", "It now has 99")
	b.use(".sheet-end .cell")
	b.expectTyped(typedText, "13")
	b.expect(".sheet-field .cell", "99")
	b.press("Enter")

	// An upload puts another row where the one being typed in was.
	b.press("ArrowDown", "ArrowDown", "ArrowRight", "Enter", "77")
	b.meanwhile(`commitDataset(node: "small", overwriteCorrections: true, annotations: {records: [{id: "a", values: {total: 13,
		items: [{name: "pin", qty: 1}, {name: "bolt", qty: 2}, {name: "nut", qty: 5}]}}]}) { updated }`)
	b.press("Enter")
	b.waitForText("#editor .problem", "It now has 5")
	b.press("Enter")
	b.wantStored("small", "a", `{"items":[{"name":"pin","qty":1},{"name":"bolt","qty":2},{"name":"nut","qty":77}],"total":13}`)

	// A change elsewhere is no conflict, and a lost row keeps the typing too.
	b.press("Enter", "78")
	b.meanwhile(`correctAnnotation(node: "small", id: "a", path: "total", value: 14) { documentId }`)
	b.press("Enter", "Enter", "79")
	b.expect(".sheet-field .cell", "14")
	b.meanwhile(`removeRow(node: "small", id: "a", path: "items", rows: [2]) { documentId }`)
	b.press("Enter")
	b.waitForText("#editor .problem", "adds yours as a new row")
	b.press("Enter")
	b.expect(rowCells, "pin", "1", "bolt", "2", "", "79")

	// A page that is out of sight does not follow others, so these keys meet a state that is out of date.
	evaluate[bool](b, `Object.defineProperty(document, "hidden", {value: true, configurable: true}).hidden`)
	b.press("ArrowUp")
	b.meanwhile(`moveRow(node: "small", id: "a", path: "items", rows: [1], to: 0) { documentId }`)
	b.press("x")
	b.waitForText("#status", "nothing was saved")
	b.expect("#cursor", "2")
	b.meanwhile(`setAnnotationState(node: "small", ids: ["a"], state: PARTIAL) { updated }`)
	b.press("c")
	b.waitForText("#status", "it was not confirmed")
	b.expect(rowCells, "bolt", "2", "pin", "1", "", "79")

	evaluate[bool](b, `delete document.hidden`)
	b.meanwhile(`editTaxonomy(node: "small", edits: [{addField: {name: "iban"}}]) { name }`)
	b.meanwhile(`correctAnnotation(node: "small", id: "a", path: "iban", value: "DE1") { documentId }`)
	b.waitForText("#sheet", "DE1")

	b.press("Enter", "3")
	b.meanwhile(`deleteDocuments(node: "small", ids: ["a"]) { deleted }`)
	b.press("Enter")
	b.waitForText("#editor .problem", "The document has been deleted")
	b.expectTyped(typedText, "3")
	b.press("Escape")
}

func TestARunsPencilFollowsItsRow(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.meanwhile(`addRow(node: "small", id: "a", path: "items", at: 0, cells: [{path: "items.name", value: "pin"}]) { documentId }`)
	b.open("/document?node=small&run=1&document=a")
	for _, quantity := range []string{"7", "8"} {
		b.pencil("[aria-label*='row 2 of']", "Enter", quantity, "Enter")
	}
	b.expect(".aligned .now .value", "8")
	b.pencil("[aria-label*='extra']", "k")
	b.pencil("[aria-label*='row 1 of']", "x")
	b.expect(".aligned th .now", "Since changed or removed")
	b.wantStored("small", "a", `{"total":12.50,"items":[{"name":"pin"},{"name":"nut","qty":8}]}`)
}

func TestATaxonomyFormThatIsOutOfDateOverwritesNothing(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	b.open("/taxonomy?node=small&edit=1")
	b.meanwhile(`editTaxonomy(node: "small", edits: [{addField: {name: "date"}}]) { name }`)
	b.fill("textarea.code", "fields: [total]")
	b.click("form button", "Save")
	b.waitForText("form.card .problem", "the taxonomy has changed")
	b.expectRefusal(409)
	b.waitFor(`document.querySelector("textarea.code").value === "fields: [total]"`)
}

// markInView holds if the current mark is within the source's pane, on the page of this number.
func markInView(page int) string {
	return fmt.Sprintf(`((mark) => {
		const box = mark?.getBoundingClientRect(), pane = document.getElementById("pages").getBoundingClientRect();
		return box && box.top > pane.top && box.bottom < pane.bottom && box.left > pane.left && box.right < pane.right && mark.parentNode.firstChild.naturalWidth > 0;
	})(document.querySelector(".page:nth-child(%d) .mark.current"))`, page)
}

func TestTheSourceShowsTheValueInFocus(t *testing.T) {
	b := startBrowser(t)
	b.loadOrder(`{total: 1250.5, due: "2024-03-01"}`)
	b.attach("shop", "a", "order.pdf", pdftest.New(slices.Concat([]string{"Carried 1,250.50"}, slices.Repeat([]string{"Terms"}, 28), []string{"Total 1,250.50"})...))
	b.review("node=shop&document=a")
	b.waitForText("#hint", "In the text 2 times")
	b.waitFor(markInView(30))
	b.waitFor(`!document.querySelector(".page:nth-child(15) img").complete`)
	b.press("m")
	b.waitFor(markInView(1))
	b.press("z", "+", "r")
	b.waitFor(markInView(1) + ` && document.querySelector(".page").offsetWidth > document.querySelector(".page").offsetHeight`)
	b.press("ArrowDown")
	b.waitForText("#hint", "Not in the text")
	b.expect(".mark")

	b.attach("shop", "a", "order.txt", []byte("😀 <b>Due</b> 1 March 2024"))
	b.waitForText("#pages", "<b>Due</b>")
	b.waitFor(`[...CSS.highlights.get("current")].join() === "1 March 2024"`)

	var scan bytes.Buffer
	if err := png.Encode(&scan, image.NewGray(image.Rect(0, 0, 40, 60))); err != nil {
		t.Fatal(err)
	}
	b.attach("shop", "a", "scan.png", scan.Bytes())
	b.review("node=shop&document=a")
	b.waitFor(`document.querySelector(".page img")?.naturalWidth === 40`)
	b.waitForText("#hint", "no text to search")

	b.attach("shop", "a", "broken.pdf", []byte("%PDF-1.4 and no more"))
	b.review("node=shop&document=a")
	b.waitForText("#pages", "damaged")
	b.press("Enter", "7", "Enter")
	b.expect("#cursor", "7")
}

func TestADocumentHasTheFieldsOfItsType(t *testing.T) {
	b := startBrowser(t)
	b.meanwhile(`commitDataset(node: "inbox", create: true, taxonomy: {text: """
documentTypes:
  - {name: invoice, fields: [total], groups: [{name: vendor, fields: [name]}]}
  - {name: receipt, fields: [total], groups: [{name: bags, repeating: true, groups: [{name: things, repeating: true, fields: [name]}]}]}
"""}, annotations: {records: [
		{id: "a", documentType: "invoice", values: {vendor: {name: "Elm"}, total: 5}},
		{id: "b", documentType: "receipt", annotation: "partial", values: {total: 3, bags: [{things: [{name: "tea"}]}]}}]}) { added }`)
	b.review("node=inbox&document=a")
	b.expect("#sheet .label", "total", "vendor", "name")
	b.pick("#type", "receipt")
	evaluate[bool](b, `document.getElementById("type").dispatchEvent(new Event("change"))`)
	b.idle()
	b.expect("#sheet .label", "total", "bags")
	b.press("u")
	b.expect("#sheet .label", "total", "vendor", "name")

	b.loads(func() { b.press("n") })
	b.idle()
	b.expect("#name", "b")
	b.press("End", "Enter", "Enter", "jam", "Enter")
	b.wantStored("inbox", "b", `{"bags":[{"things":[{"name":"tea"}]},{"things":[{"name":"jam"}]}],"total":3}`)
}

func TestReviewWithAReadToken(t *testing.T) {
	const read, write = "read-token-0123456789", "write-token-0123456789"
	b := startBrowser(t, apptest.With(func(c *config.Server) { c.ReadToken, c.WriteToken = read, write }))
	b.loadDrafts()
	b.open("/review?node=drafts")
	b.expectRefusal(401)
	b.enter("[name=token]", read)
	b.idle()
	b.expect(".offer > .value", "10", "11")
	b.press("k", "1", "Enter", "Delete", "c", "u", "p", "h")
	b.expect("#history li button, #editor, .offer button, #new-tag, #states, form[action^='/actions/']")
	b.expect("#status, #cursor", "10", "")
	b.press("Escape", "s")
	b.expect("#place", "items")
}
