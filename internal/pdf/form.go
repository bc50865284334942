package pdf

import (
	"cmp"

	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// filledField is a value that a page's widget holds, which is no part of the page's text.
type filledField struct {
	name, value string
	at          responses.CharPosition
}

func (d *Document) filledFields(page int) (fields []filledField, err error) {
	annotations, err := d.sandbox.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: d.page(page)})
	if err != nil {
		return nil, err
	}
	for i := range annotations.Count {
		widget, err := d.sandbox.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: d.page(page), Index: i})
		if err != nil {
			continue // an entry may be null
		}
		entry := func(key string) string {
			found, err := d.sandbox.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: widget.Annotation, Key: key})
			if err != nil {
				return ""
			}
			return found.Value
		}
		field := filledField{value: entry("V")}
		if field.value == "" {
			continue
		}
		field.name = cmp.Or(entry("TU"), entry("T"))
		if found, err := d.sandbox.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: widget.Annotation}); err == nil {
			r := found.Rect
			field.at = responses.CharPosition{Left: float64(r.Left), Top: float64(r.Top), Right: float64(r.Right), Bottom: float64(r.Bottom)}
		}
		fields = append(fields, field)
	}
	return fields, d.ctx.Err()
}
