package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// DraftsNode is the name of the demo's second node, whose PDFs have drafts and no labels.
const DraftsNode = "new-invoices"

// Drafts is how many documents it has, from n1 on.
const Drafts = 8

// GenerateDrafts returns the second node's PDFs and what three models make of them, the same every time.
func GenerateDrafts() Demo {
	const seed = 11
	d := Demo{Node: DraftsNode, Taxonomy: []byte(taxonomyFile), Sources: map[string]Source{}}
	random := rand.New(rand.NewPCG(seed, 0))
	var invoices []*invoice
	for i := 0; len(invoices) < Drafts; i++ {
		// A PDF's built-in fonts have only Latin letters.
		if inv := newInvoice(i, random); inv.locale != &japanese && inv.locale != &emirati && inv.channel != WorstSlice {
			inv.id = fmt.Sprint("n", len(invoices)+1)
			invoices = append(invoices, inv)
			d.Sources[inv.id] = Source{Name: inv.id + ".pdf", MediaType: "application/pdf", Data: inv.typeset()}
		}
	}
	for n, m := range slices.Backward(models) {
		// They make fewer mistakes here, so that the queue can be finished.
		m.noise = 0.01 + m.noise/4
		m.misread = map[string]float64{"vendor.bank_account": 0.15}
		m.dueDateMissed /= 4
		m.orderInvented /= 8
		m.nameRecased /= 4
		m.lastInstalmentLost /= 4
		run := Run{Name: m.name, Model: m.name, Prices: m.prices}
		reader := modelReader{persona: m, random: rand.New(rand.NewPCG(seed, uint64(n+1))), mistakes: map[string]int{}}
		for i, inv := range invoices {
			reader.chargeInvented = 0
			if i == n {
				reader.chargeInvented = 1 // a row that only this model has
			}
			prediction := reader.predict(inv)
			if i%3 == 0 {
				put(prediction["confidence"].(object), "subtotal", 0.45+0.05*float64(n))
			}
			run.Predictions = appendLine(run.Predictions, prediction)
		}
		d.Runs = append(d.Runs, run)
	}
	return d
}

// typeset returns the invoice as a PDF with a letterhead and tables. Long terms get a page of their own.
func (inv *invoice) typeset() []byte {
	const left, right, longTerms = 56, 380, 200
	p := &pdfPage{y: 780}
	labelled := func(x int, label, path string) {
		if text := inv.printed(path); text != "" {
			p.row(10, column{x, 20, label}, column{x + 90, 70, text})
		}
	}
	p.row(18, column{left, 60, inv.printed("vendor.name")})
	p.row(10, column{left, 90, inv.printed("vendor.address")})
	p.rule()
	labelled(left, "Invoice number", "invoice_number")
	labelled(left, "Issue date", "issue_date")
	labelled(left, "Due", "due_date")
	labelled(left, "Your order", "po_number")
	labelled(left, "Currency", "currency")
	for _, t := range inv.tables {
		p.table(t)
	}
	p.rule()
	labelled(right, "Subtotal", "subtotal")
	labelled(right, "Tax", "tax")
	labelled(right, "Total", "total")
	p.rule()
	if inv.printed("reverse_charge") == "true" {
		p.row(10, column{left, 90, "Reverse charge: the buyer accounts for the tax."})
	}
	labelled(left, "Promotion", "discount_code")
	labelled(left, "Bank account", "vendor.bank_account")
	var pages []string
	if len(inv.printed("terms")) > longTerms {
		pages = append(pages, p.content)
		p = &pdfPage{y: 780}
	}
	labelled(left, "Terms", "terms")
	return assemblePDF(append(pages, p.content)...)
}

func (p *pdfPage) table(t table) {
	if len(t.rows) == 0 {
		return
	}
	lefts := map[string]int{"sku": 56, "description": 126, "quantity": 340, "unit_price": 400, "amount": 470, "label": 56, "date": 56}
	line := func(size int, row []cell, text func(cell) string) {
		var columns []column
		for _, c := range row {
			columns = append(columns, column{lefts[c.path], 42, text(c)})
		}
		p.row(size, columns...)
	}
	p.rule()
	p.row(12, column{56, 60, strings.ToUpper(t.name)})
	line(8, t.rows[0], func(c cell) string { return strings.ToUpper(strings.ReplaceAll(c.path, "_", " ")) })
	for _, row := range t.rows {
		line(10, row, func(c cell) string { return c.text })
	}
}
