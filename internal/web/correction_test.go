package web_test

import "testing"

func (b *browser) wantStored(node, id, want string) {
	b.t.Helper()
	if got := storedValues(b.t, b.server, node, id); got != want {
		b.t.Errorf("the annotation is\n%s, want\n%s", got, want)
	}
}

func (b *browser) meanwhile(mutation string) {
	b.t.Helper()
	b.server.Query(b.t, "mutation { "+mutation+" }", nil, nil)
}

func TestAFormThatIsOutOfDateOverwritesNothing(t *testing.T) {
	b := startBrowser(t)
	loadSmallNode(t, b.server)
	const page = "/document?node=small&run=1&document=a"

	b.open(page)
	b.follow("[aria-label*='row 2 of']")
	b.meanwhile(`commitDataset(node: "small", annotations: {records: [{id: "a", values: {total: 12.5,
		items: [{name: "pin", qty: 1}, {name: "bolt", qty: 2}, {name: "nut", qty: 5}]}}]}) { updated }`)
	b.fill("#correction [name='value.1']", "77")
	b.click("#correction button", "Save")
	b.waitForText("#correction .problem", "has changed since this edit began")
	b.expectRefusal(409)
	b.waitFor(`document.querySelector("#correction [name='value.1']").value === "77"`)

	// The run's pencil follows its row, also after that was corrected.
	for _, quantity := range []string{"7", "8"} {
		b.open(page)
		b.follow("[aria-label*='row 2 of']")
		b.expect("#correction h2", "Correct row 3 of items")
		b.enter("#correction [name='value.1']", quantity)
	}
	b.expect(".aligned .now .value", "8")

	b.follow("[aria-label*='extra']")
	b.meanwhile(`addRow(node: "small", id: "a", path: "items", cells: [{path: "items.name", value: "glue"}]) { id }`)
	b.follow("#correction button", "Save")

	b.follow("[aria-label*='row 1 of']")
	b.click("#remove-row")
	b.waitForText("#confirm", "Remove row 2 of items?")
	b.follow("#confirm-yes")
	b.expect(".aligned th .now", "Since changed or removed")
	b.wantStored("small", "a", `{"items":[{"name":"pin","qty":1},{"name":"nut","qty":8},{"name":"glue"},{"name":"tape","qty":9}],"total":12.5}`)

	b.open("/taxonomy?node=small&edit=1")
	b.meanwhile(`editTaxonomy(node: "small", edits: [{addField: {name: "date"}}]) { name }`)
	b.fill("textarea.code", "fields: [total]")
	b.click("form button", "Save")
	b.waitForText("form.card .problem", "the taxonomy has changed")
	b.expectRefusal(409)
	b.waitFor(`document.querySelector("textarea.code").value === "fields: [total]"`)
}

func TestACorrectionKeepsWhatANumberMeans(t *testing.T) {
	b := startBrowser(t)
	b.meanwhile(`evaluate(node: "comma", taxonomy: {text: "{defaults: {decimalSeparator: ','}, fields: [{name: a, type: number}, {name: b, type: number}, {name: c, type: number}]}"},
		annotations: {records: [{id: "d", values: {a: "1,5", b: 7, c: 2.125}}]},
		predictions: {records: [{id: "d", values: {a: 12.375, b: "1.250", c: 2.125}}]}) { number }`)
	b.open("/document?node=comma&run=1&document=d")
	for _, pencil := range []string{"#correct-field-1", "#correct-field-2"} {
		b.follow(pencil)
		b.click("#correction button", "Use the prediction")
		b.follow("#correction button", "Save")
	}
	b.follow("#correct-field-3")
	b.expect("#correction textarea", "2,125")
	b.enter("#correction textarea", "2.500")
	b.wantStored("comma", "d", `{"a":12.375,"b":"1.250","c":"2.500"}`)
}
