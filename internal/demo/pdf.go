package demo

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// wrap breaks a line at spaces into lines of at most so many bytes.
func wrap(line string, columns int) (lines []string) {
	for len(line) > columns {
		end := strings.LastIndexByte(line[:columns], ' ')
		lines = append(lines, line[:end])
		line = line[end+1:]
	}
	return append(lines, line)
}

func onePagePDF(text string) []byte {
	content := "BT /F1 10 Tf 14 TL 56 800 Td\n"
	for paragraph := range strings.SplitSeq(text, "\n") {
		for _, line := range wrap(paragraph, 95) {
			content += fmt.Sprintf("<%x> '\n", line)
		}
	}
	return assemblePDF(content + "ET")
}

// pdfPage is filled from the top down.
type pdfPage struct {
	content string
	y       int
}

// column is a text at x, in lines of at most width letters.
type column struct {
	x, width int
	text     string
}

func (p *pdfPage) row(size int, columns ...column) {
	leading := size + 5
	lines := 0
	for _, c := range columns {
		latin, _ := charmap.Windows1252.NewEncoder().String(c.text) // callers have no other letters
		for i, line := range wrap(latin, c.width) {
			p.content += fmt.Sprintf("BT /F1 %d Tf %d %d Td <%x> Tj ET\n", size, c.x, p.y-i*leading, line)
			lines = max(lines, i+1)
		}
	}
	p.y -= lines * leading
}

func (p *pdfPage) rule() {
	p.content += fmt.Sprintf("0.7 G 56 %d m 539 %[1]d l S\n", p.y)
	p.y -= 22
}

// assemblePDF makes a file of the contents of its pages.
func assemblePDF(pages ...string) []byte {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", ""}
	font := 3 + 2*len(pages)
	var kids []string
	for _, content := range pages {
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)+1))
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents %d 0 R /Resources << /Font << /F1 %d 0 R >> >> >>", len(objects)+2, font),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", strings.Join(kids, " "), len(pages))
	objects = append(objects, "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>")
	pdf := bytes.NewBufferString("%PDF-1.4\n")
	offsets := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, body := range objects {
		offsets += fmt.Sprintf("%010d 00000 n \n", pdf.Len())
		fmt.Fprintf(pdf, "%d 0 obj\n%s\nendobj\n", i+1, body)
	}
	fmt.Fprintf(pdf, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", offsets, len(objects)+1, pdf.Len())
	return pdf.Bytes()
}
