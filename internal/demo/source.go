package demo

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// text returns the invoice as it would be read off the page.
func (inv *invoice) text() string {
	var page strings.Builder
	line := func(label, path string) {
		if text := inv.printed(path); text != "" {
			fmt.Fprintf(&page, "%s%s\n", label, text)
		}
	}
	line("", "vendor.name")
	line("", "vendor.address")
	line("\nINVOICE ", "invoice_number")
	line("Date: ", "issue_date")
	line("Please pay by ", "due_date")
	line("Your order: ", "po_number")
	for _, t := range inv.tables {
		if len(t.rows) > 0 {
			fmt.Fprintf(&page, "\n%s\n", strings.ToUpper(t.name))
		}
		for _, row := range t.rows {
			texts := make([]string, len(row))
			for i, c := range row {
				texts[i] = c.text
			}
			fmt.Fprintln(&page, strings.Join(texts, "  |  "))
		}
	}
	line("\nSubtotal: ", "subtotal")
	line("Tax: ", "tax")
	line("Total "+inv.locale.currency+": ", "total")
	if inv.printed("reverse_charge") == "true" {
		page.WriteString("Reverse charge: the buyer accounts for the tax.\n")
	}
	line("Promotion: ", "discount_code")
	line("\nAccount: ", "vendor.bank_account")
	line("\n", "terms")
	return page.String()
}

// source returns the invoice as a PDF, or as text where a PDF's built-in fonts lack its letters.
func (inv *invoice) source() Source {
	text := inv.text()
	latin, err := charmap.Windows1252.NewEncoder().String(text)
	if err != nil {
		return Source{Name: inv.id + ".txt", MediaType: "text/plain; charset=utf-8", Data: []byte(text)}
	}
	return Source{Name: inv.id + ".pdf", MediaType: "application/pdf", Data: onePagePDF(latin)}
}
