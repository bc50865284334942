package extractor

import (
	"bytes"
	"context"
	_ "embed"
	"errors"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// PDFForm is how a chat endpoint is sent a PDF.
type PDFForm string

// The forms.
const (
	PDFFile   PDFForm = "file"
	PDFImages PDFForm = "images"
	PDFText   PDFForm = "text"
)

// pdfForms has the most faithful first.
var pdfForms = []PDFForm{PDFFile, PDFImages, PDFText}

// Describe completes "PDFs were sent as".
func (f PDFForm) Describe() string {
	return map[PDFForm]string{PDFFile: "files", PDFImages: "images of their pages", PDFText: "their text alone"}[f]
}

// samplePDF has one page, which says "Document: sample" and "Fruit: " with sampleFruit.
//
//go:embed sample.pdf
var samplePDF []byte

const sampleFruit = "apricot"

var sampleTaxonomy = taxonomy.NewIndex(&taxonomy.Taxonomy{Group: taxonomy.Group{Fields: []*taxonomy.Field{{Name: "fruit", Type: value.Text}}}})

// pdfForm returns the form for the whole run, and finds it out when it is first needed.
func (c *chat) pdfForm(ctx context.Context) (PDFForm, error) {
	c.formMu.Lock()
	defer c.formMu.Unlock()
	if c.form == "" && c.formErr == nil {
		c.form, c.formErr = c.findForm(ctx)
	}
	return c.form, c.formErr
}

// findForm returns the first form in which the model can read a sample. That a request is taken would prove nothing:
// Claude drops a file, and Ollama an image, without a word. Text need only be answered, which shows that the other
// requests failed for their form.
func (c *chat) findForm(ctx context.Context) (PDFForm, error) {
	doc := Document{Taxonomy: sampleTaxonomy}
	var f *failure
	for _, form := range pdfForms {
		request, err := c.requestIn(ctx, form, doc, &sourceFile{MediaType: pdfType, Data: samplePDF})
		if err != nil {
			return "", err
		}
		answer, err := c.extractor.call(ctx, c, doc, request)
		if err == nil {
			if form == PDFText || bytes.Contains(bytes.ToLower(answer.Values.JSON()), []byte(sampleFruit)) {
				return form, nil
			}
			continue
		}
		if !errors.As(err, &f) || f.kind == fatal || f.kind == unreachable {
			return "", err
		}
		if f.kind != rejected {
			break // an outage says nothing about the form
		}
	}
	return "", fault.New(fault.Unavailable, "extractor %q gave no answer for the sample that finds out how it takes PDFs, which its `pdf` can say instead: %s",
		c.extractor.Name(), f.cause)
}
