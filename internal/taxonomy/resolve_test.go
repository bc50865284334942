package taxonomy

import "testing"

func TestResolve(t *testing.T) {
	ix := NewIndex(parse(t, `
fields:
  - {name: invoice_no, aliases: [InvoiceId]}
  - Code
  - code
  - "No."
  - tax
  - tax.rate
  - Größe
groups:
  - name: total
    fields: [price, {name: paid, aliases: [Settled, payment.done]}]
  - name: vendor
    fields: [{name: name, aliases: [Title, VendorName]}]
  - name: buyer
    fields: [{name: name, aliases: [Title]}]
  - name: items
    repeating: true
    aliases: [lines]
    fields: [{name: qty, aliases: [Count, Positions.Menge]}]
    groups: [{name: price, fields: [{name: net, aliases: [Amount]}]}]
`))
	for _, c := range []struct{ parent, key, want string }{
		{"", "invoice_no", "field invoice_no"},
		{"", "Invoice No", "field invoice_no"},
		{"", "invoice-id", "field invoice_no"},
		{"", "Code", "field Code"},
		{"", "code", "field code"},
		{"", "CODE", "unknown CODE"},
		{"", "no.", "field No."},
		{"", "GRO\u0308ßE", "field Größe"},
		{"", "tax", "field+within tax"},
		{"tax", "rate", "field tax.rate"},
		{"", "total.price", "field total.price"},
		{"total", "total.price", "field total.price"},
		{"total", "Total.Price", "field total.price"},
		{"total", "total.tip", "unknown total.tip"},
		{"", "TOTAL.tip.x", "unknown total.tip.x"},
		{"total", "settled", "field total.paid"},
		{"", "payment", "within payment"},
		{"payment", "done", "field total.paid"},
		{"", "VendorName", "field vendor.name"},
		{"buyer", "Title", "field buyer.name"},
		{"", "Title", "unknown Title"},
		{"", "lines", "group items"},
		{"", "lines.Count", "field items.qty"},
		{"items", "lines.qty", "field items.qty"},
		{"", "Count", "unknown Count"},
		{"", "Positions", "group items"},
		{"items", "Menge", "field items.qty"},
		{"items", "Amount", "field items.price.net"},
		{"items.price", "items.price.net", "field items.price.net"},
		{"other", "other.x", "unknown other.x"},
	} {
		target := ix.Resolve(c.parent, c.key)
		got := "unknown"
		switch {
		case target.Field != nil && target.Within:
			got = "field+within"
		case target.Field != nil:
			got = "field"
		case target.Group != nil:
			got = "group"
		case target.Within:
			got = "within"
		}
		if got += " " + target.Path; got != c.want {
			t.Errorf("%q in %q: got %s, want %s", c.key, c.parent, got, c.want)
		}
	}
}

func TestIndex(t *testing.T) {
	ix := NewIndex(parse(t, `{defaults: {ignoreCase: true, tolerance: 1}, fields: [{name: a, id: 3, tolerance: 2}],
		groups: [{name: g, id: 1, repeating: true, fields: [{name: b, id: 2}]}]}`))
	equal(t, ix.Field(2).Path, "g.b")
	equal(t, ix.Field(1), nil)
	equal(t, ix.Group(0), ix.GroupAt(""))
	equal(t, ix.FieldAt("G.B").Group.Table(), ix.Group(1))
	options := ix.Rule(ix.Field(3)).Options
	equal(t, *options.IgnoreCase, true)
	equal(t, *options.Tolerance, 2)
}
