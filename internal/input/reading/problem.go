package reading

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// MaxProblems is how many problems an error lists. Reading stops after them.
const MaxProblems = 20

// ErrNoID is the cause of the error for a record or a table without ids.
var ErrNoID = errors.New("the id is missing")

// Place is where something stands in an input. Parts that are not known are zero.
type Place struct {
	File     string
	Sheet    string // of a workbook; File names it too
	Line     int
	Cell     string // in place of the line
	Document string
}

func (p Place) String() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, p.File)
	}
	if p.Cell != "" {
		parts = append(parts, "cell "+p.Cell)
	} else if p.Line > 0 {
		parts = append(parts, fmt.Sprint("line ", p.Line))
	}
	if p.Document != "" {
		parts = append(parts, "document "+Quote(p.Document))
	}
	return strings.Join(parts, ", ")
}

// Problem is a mistake in an input, at its place.
type Problem struct {
	At    Place
	cause error
}

func (p *Problem) Error() string {
	at := p.At.String()
	if at == "" {
		return p.cause.Error()
	}
	return at + ": " + p.cause.Error()
}

func (p *Problem) Unwrap() error { return p.cause }

// IsProblem reports whether an error has a place.
func IsProblem(err error) bool {
	_, placed := errors.AsType[*Problem](err)
	return placed
}

// Wrap gives cause this place, unless it is nil or has one.
func (p Place) Wrap(cause error) error {
	if cause == nil || IsProblem(cause) {
		return cause
	}
	return &Problem{p, cause}
}

// Errorf returns a problem at this place.
func (p Place) Errorf(format string, args ...any) error { return p.Wrap(fmt.Errorf(format, args...)) }

// Report returns problems as the one error that users see.
func Report(problems ...error) error {
	code := fault.BadInput
	var lines []string
	for _, p := range problems[:min(len(problems), MaxProblems)] {
		if IsLimit(p) {
			code = fault.LimitExceeded
		}
		lines = append(lines, strings.ToValidUTF8(p.Error(), "?")) // a file's name may not be
	}
	switch {
	case len(problems) == 1:
		return fault.Wrap(Problems(problems), code, "%s", lines[0])
	case len(problems) > MaxProblems:
		return fault.Wrap(Problems(problems), code, "the first %d problems in the input:\n  %s", MaxProblems, strings.Join(lines, "\n  "))
	}
	return fault.Wrap(Problems(problems), code, "%d problems in the input:\n  %s", len(lines), strings.Join(lines, "\n  "))
}

// Unreadable explains a failure to read, without the path of the file, which may be the server's own.
func Unreadable(err error) error {
	if failure, is := errors.AsType[*fs.PathError](err); is {
		err = failure.Err
	}
	switch {
	case IsLimit(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it cannot be read: it is cut short")
	}
	return fmt.Errorf("it cannot be read: %w", err)
}

// TextError is a problem at an offset in the text of one document or line.
type TextError struct {
	Offset int
	Cause  error
}

func (e *TextError) Error() string { return e.Cause.Error() }

func (e *TextError) Unwrap() error { return e.Cause }

// ZeroByteHint names the usual cause of a zero byte in text that could not be read.
const ZeroByteHint = "text with zero bytes is most often UTF-16 without a byte order mark, so set `encoding` to \"utf-16le\", or else to \"utf-16be\""
