package demo

import (
	"bytes"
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

func onePagePDF(text string) []byte {
	const columns = 95
	content := "BT /F1 10 Tf 14 TL 56 800 Td\n"
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > columns {
			end := strings.LastIndexByte(line[:columns], ' ')
			content, line = content+fmt.Sprintf("<%x> '\n", line[:end]), line[end+1:]
		}
		content += fmt.Sprintf("<%x> '\n", line)
	}
	content += "ET"
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
	}
	pdf := bytes.NewBufferString("%PDF-1.4\n")
	offsets := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, body := range objects {
		offsets += fmt.Sprintf("%010d 00000 n \n", pdf.Len())
		fmt.Fprintf(pdf, "%d 0 obj\n%s\nendobj\n", i+1, body)
	}
	fmt.Fprintf(pdf, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", offsets, len(objects)+1, pdf.Len())
	return pdf.Bytes()
}
