package extractor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Request is what would be sent for a document.
type Request struct {
	Prompt string
	// Body is JSON, with the size of each file in place of its content.
	Body []byte
	// FindsPDFForm says that a run first finds out how to send the PDF, which Body has as a file.
	FindsPDFForm bool
}

var fileContent = regexp.MustCompile(`(;base64,|"data":")[A-Za-z0-9+/]{64,}=*`)

// Preview returns a document's request, with no call. It needs no key, and holds none.
func (e *Extractor) Preview(ctx context.Context, job Job, doc Document) (*Request, error) {
	file, err := readSource(doc.Source)
	if err != nil {
		return nil, err
	}
	r := &Request{Prompt: prompt(job.Prompt, doc.Taxonomy)}
	if e.config.Kind == KindOpenAI && cmp.Or(job.PDF, e.config.PDF) == "" {
		job.PDF = PDFFile
		r.FindsPDFForm = file != nil && file.MediaType == pdfType
	}
	protocol, err := e.protocolFor(job)
	if err != nil {
		return nil, err
	}
	body, err := protocol.request(ctx, doc, file)
	if f, is := errors.AsType[*failure](err); is {
		return nil, fault.New(fault.BadInput, "document %.200q: %s", doc.ID, f.cause)
	}
	r.Body = fileContent.ReplaceAllFunc(body, func(match []byte) []byte {
		start := fileContent.FindSubmatch(match[:min(len(match), 80)])[1]
		return fmt.Appendf(nil, "%s(%s)", start, humanize.IBytes(uint64(len(match)-len(start))*3/4))
	})
	return r, err
}
