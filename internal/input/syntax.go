package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// syntaxError says what is wrong with text, which the fast decoder has refused without saying where.
func syntaxError(text []byte) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	if _, err := d.ReadValue(); err != nil {
		at, cause := describeSyntax(err, text, 0)
		return &textError{at, cause}
	}
	rest := bytes.TrimLeft(text[d.InputOffset():], jsonSpace)
	return &textError{len(text) - len(rest), fmt.Errorf("not valid JSON: %s follows the end of the value", excerpt(rest))}
}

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
	if before := bytes.TrimRight(text[:min(at+1, len(text))], jsonSpace+"]}"); bytes.HasSuffix(before, []byte(",")) &&
		bytes.IndexAny(bytes.TrimLeft(text[len(before):], jsonSpace), "]}") == 0 {
		cure = "; remove the trailing comma"
	}
	return at, fmt.Errorf("not valid JSON: %w, at %s%s", syntax.Err, excerpt(text[at:]), cure)
}

var syntaxHints = map[string]string{
	"NaN": "JSON has no NaN, so write null", "Infinity": "JSON has no Infinity, so write null",
	"None": "Python's None is null in JSON", "True": "JSON spells it true", "False": "JSON spells it false",
	"'": "JSON needs double quotes", "“": "JSON needs plain double quotes", "/": "JSON has no comments", "#": "JSON has no comments",
	"```": "remove the Markdown fence",
}

func excerpt(text []byte) string {
	line, _, _ := bytes.Cut(text[:min(len(text), 30)], newline)
	return quote(strings.ToValidUTF8(string(line), ""))
}
