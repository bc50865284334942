// Package pdftest writes small PDFs for tests.
package pdftest

import (
	"fmt"
	"strings"
)

// New returns a PDF with a page for each text. A text has only ASCII, and no brackets or backslashes.
func New(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}
	var kids string
	for _, text := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources%s/Contents %d 0 R>>", Resources, len(objects)+2),
			Stream("", "BT /F 14 Tf 20 TL 50 750 Td ("+strings.ReplaceAll(text, "\n", ")Tj T*(")+")Tj ET"))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	return Assemble("", objects...)
}

// Resources has the font /F.
const Resources = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"

// Stream returns an object with content, and with these entries in its dictionary.
func Stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// Assemble numbers objects from 1, which is the catalog, and adds entries to the trailer.
func Assemble(trailer string, objects ...string) []byte {
	file := []byte("%PDF-1.4\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, trailer, len(file))
}
