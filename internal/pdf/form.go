package pdf

import (
	"cmp"
	"errors"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/structs"
)

// maxFormBytes bounds the values of a page, whose widgets may all repeat a large one.
const maxFormBytes = 16 << 20

// filledField is a value that a page's widget holds, which is no part of the page's text.
type filledField struct {
	name, value string
	at          responses.CharPosition
}

func (d *Document) filledFields(page int) (fields []filledField, err error) {
	annotations, err := d.sandbox.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: d.page(page)})
	if err != nil || annotations.Count == 0 {
		return nil, err
	}
	form, err := d.sandbox.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{Document: d.handle, FormFillInfo: noViewer})
	if err != nil {
		return nil, err
	}
	defer func() {
		_, _ = d.sandbox.FPDFDOC_ExitFormFillEnvironment(&requests.FPDFDOC_ExitFormFillEnvironment{FormHandle: form.FormHandle})
	}()
	size := 0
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
		field := filledField{name: cmp.Or(entry("TU"), entry("T")), value: entry("V")}
		if field.value == "" && entry("T") == "" && entry("AS") == "" {
			field = d.parentField(form.FormHandle, widget.Annotation)
		}
		if field.value == "" {
			continue
		}
		if found, err := d.sandbox.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: widget.Annotation}); err == nil {
			r := found.Rect
			field.at = responses.CharPosition{Left: float64(r.Left), Top: float64(r.Top), Right: float64(r.Right), Bottom: float64(r.Bottom)}
		}
		fields = append(fields, field)
		size += len(field.name) + len(field.value)
		if size > maxFormBytes {
			return nil, errors.New("the form's values are too large")
		}
	}
	return fields, d.ctx.Err()
}

// parentField returns the field of a widget that has no name or state of its own, as when a value is shown in several places.
func (d *Document) parentField(form references.FPDF_FORMHANDLE, widget references.FPDF_ANNOTATION) filledField {
	name, nameErr := d.sandbox.FPDFAnnot_GetFormFieldName(&requests.FPDFAnnot_GetFormFieldName{FormHandle: form, Annotation: widget})
	value, valueErr := d.sandbox.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: form, Annotation: widget})
	if nameErr != nil || valueErr != nil {
		return filledField{} // it is no widget, or is empty
	}
	return filledField{name: name.FormFieldName, value: value.FormFieldValue}
}

// noViewer has the callbacks that reading a form requires.
var noViewer = structs.FPDF_FORMFILLINFO{
	FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
	FFI_SetCursor:          func(enums.FXCT) {},
	FFI_SetTimer:           func(int, func(int)) int { return 0 },
	FFI_KillTimer:          func(int) {},
	FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
	FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
	FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
	FFI_ExecuteNamedAction: func(string) {},
}
