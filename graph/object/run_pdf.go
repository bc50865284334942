package object

import "strings"

// PdfForm returns how its extractor sent PDFs, or nil.
func (r *Run) PdfForm() *string { return nonEmpty(strings.ToUpper(r.PDFForm)) }
