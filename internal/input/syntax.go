package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// syntaxError says what is wrong with text, which the fast decoder has refused without saying where.
func syntaxError(text []byte) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	if _, err := d.ReadValue(); err != nil {
		at, cause := describeSyntax(err, text, 0)
		return &reading.TextError{Offset: at, Cause: cause}
	}
	rest := bytes.TrimLeft(text[d.InputOffset():], jsonSpace)
	return &reading.TextError{Offset: len(text) - len(rest), Cause: fmt.Errorf("not valid JSON: %s follows the end of the value", excerpt(rest))}
}

// syntaxCause is syntaxError for text within a string, where the offset would be that of no line.
func syntaxCause(text []byte) error { return errors.Unwrap(syntaxError(text)) }

// describeSyntax returns the position in text, which starts at offset, and the cause of a syntax error.
func describeSyntax(err error, text []byte, offset int64) (int, error) {
	syntax, is := errors.AsType[*jsontext.SyntacticError](err)
	if !is || errors.Is(err, io.ErrUnexpectedEOF) {
		return len(bytes.TrimRight(text, jsonSpace)), fmt.Errorf("not valid JSON: it is cut short (%w)", io.ErrUnexpectedEOF)
	}
	at := int(min(max(syntax.ByteOffset-offset, 0), int64(len(text))))
	cure := ""
	for start, hint := range syntaxHints {
		if bytes.HasPrefix(bytes.TrimPrefix(text[at:], []byte("-")), []byte(start)) {
			cure = "; " + hint
		}
	}
	before := bytes.TrimRight(text[:min(at+1, len(text))], jsonSpace+"]}")
	after := bytes.TrimLeft(text[len(before):], jsonSpace)
	if bytes.HasSuffix(before, []byte(",")) && bytes.IndexAny(after, "]}") == 0 {
		cure = "; remove the trailing comma"
	}
	return at, fmt.Errorf("not valid JSON: %w, at %s%s", syntax.Err, excerpt(text[at:]), cure)
}

var syntaxHints = map[string]string{
	"NaN": "JSON has no NaN, so write null", "Infinity": "JSON has no Infinity, so write null",
	"None": "Python's None is null in JSON", "True": "JSON spells it true", "False": "JSON spells it false",
	"'": "JSON needs double quotes", "“": "JSON needs plain double quotes", "/": "JSON has no comments", "#": "JSON has no comments",
	"```": "remove the Markdown fence", "\x00": reading.ZeroByteHint,
}

func excerpt(text []byte) string {
	line, _, _ := bytes.Cut(text[:min(len(text), 30)], newline)
	return reading.Quote(strings.ToValidUTF8(string(line), ""))
}
