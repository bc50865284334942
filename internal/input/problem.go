package input

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// maxProblems is how many problems an error lists. Reading stops after them.
const maxProblems = 20

// place is where something stands in an input. Parts that are not known are zero.
type place struct {
	file     string
	line     int
	cell     string // in place of the line
	document string
}

func (p place) String() string {
	var parts []string
	if p.file != "" {
		parts = append(parts, p.file)
	}
	if p.cell != "" {
		parts = append(parts, "cell "+p.cell)
	} else if p.line > 0 {
		parts = append(parts, fmt.Sprint("line ", p.line))
	}
	if p.document != "" {
		parts = append(parts, "document "+quote(p.document))
	}
	return strings.Join(parts, ", ")
}

// problem is a mistake in an input, at its place.
type problem struct {
	at    place
	cause error
}

func (p *problem) Error() string {
	if at := p.at.String(); at != "" {
		return at + ": " + p.cause.Error()
	}
	return p.cause.Error()
}

func (p *problem) Unwrap() error { return p.cause }

// wrap gives cause this place, unless it has one.
func (p place) wrap(cause error) error {
	if _, placed := errors.AsType[*problem](cause); placed || cause == nil {
		return cause
	}
	return &problem{p, cause}
}

func (p place) errorf(format string, args ...any) error { return p.wrap(fmt.Errorf(format, args...)) }

// report returns problems as the one error that users see.
func report(problems ...error) error {
	code, lines := fault.BadInput, make([]string, 0, maxProblems)
	for _, p := range problems[:min(len(problems), maxProblems)] {
		if isLimit(p) {
			code = fault.LimitExceeded
		}
		lines = append(lines, strings.ToValidUTF8(p.Error(), "?")) // a file's name may not be
	}
	switch {
	case len(problems) == 1:
		return fault.New(code, "%s", lines[0])
	case len(problems) > maxProblems:
		return fault.New(code, "the first %d problems in the input:\n  %s", maxProblems, strings.Join(lines, "\n  "))
	}
	return fault.New(code, "%d problems in the input:\n  %s", len(lines), strings.Join(lines, "\n  "))
}

// quote shows a user's text in a message, at a length that can be read.
func quote(text string) string {
	const longest = 120
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}

func isLimit(err error) bool { return fault.Is(err, fault.LimitExceeded) }

func (l Limits) documentError() error {
	return fault.New(fault.LimitExceeded, "a document is larger than the document size limit of %s; --max-document-size raises it",
		humanize.IBytes(uint64(l.MaxDocumentBytes)))
}

func (l Limits) uploadError() error {
	return fault.New(fault.LimitExceeded, "the input, unpacked, is larger than the upload size limit of %s; --max-upload-size raises it",
		humanize.IBytes(uint64(l.MaxUploadBytes)))
}

func (l Limits) depthError() error {
	return fault.New(fault.LimitExceeded, "values nest deeper than the depth limit of %d; --max-depth raises it", l.MaxDepth)
}

func (l Limits) fieldsError() error {
	return fault.New(fault.LimitExceeded, "the input has more fields than the field limit of %s; --max-fields raises it",
		humanize.Comma(int64(l.MaxFields)))
}
