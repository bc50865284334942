package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var signedNumber = regexp.MustCompile(`^\s*[-+]\p{Sc}?\.?\d[\d.,]*([eE][-+]?\d+)? ?[%\p{Sc}]?\s*$`)

// otherSeparators start a new cell for a spreadsheet that splits at semicolons or tabs. It takes no notice of the
// quotes around a value, since for it they stand in the middle of a cell.
const otherSeparators = ";\t\r\n"

// skipPadding looks past what a spreadsheet may drop at the start of a cell. That includes apostrophes, so that one
// added by SafeCSV can be told from those that were there.
func skipPadding(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return r == '\'' || r == '"' || unicode.IsSpace(r) })
}

// startsFormula reports whether a spreadsheet could run a cell that starts with the text.
func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(skipPadding(text))
	return strings.ContainsRune("=@+-＝＠＋－", first)
}

// isSignedNumber accepts a lone sign too. Neither is a formula while it is alone in its cell.
func isSignedNumber(text string) bool {
	rest := skipPadding(text)
	return rest == "-" || rest == "+" || signedNumber.MatchString(rest)
}

// SafeCSV puts an apostrophe wherever a spreadsheet could start a formula: before the text, and after each of
// otherSeparators in it. A text that is only a signed number stays as it is.
func SafeCSV(text string) string {
	if !strings.ContainsAny(text, otherSeparators) {
		if startsFormula(text) && !isSignedNumber(text) {
			return "'" + text
		}
		return text
	}
	var safe strings.Builder
	for text != "" {
		end := strings.IndexAny(text, otherSeparators) + 1
		if end == 0 {
			end = len(text)
		}
		if startsFormula(text[:end]) {
			safe.WriteByte('\'')
		}
		safe.WriteString(text[:end])
		text = text[end:]
	}
	return safe.String()
}

// WriteCSV writes a header and the rows that fill gives.
func WriteCSV(w io.Writer, columns []Column, fill func(Rows) error) error {
	out := csv.NewWriter(w)
	line := make([]string, len(columns))
	for i, column := range columns {
		line[i] = column.Name
	}
	if err := out.Write(line); err != nil {
		return err
	}
	if err := fill(func(cells ...Cell) error {
		for i, cell := range cells {
			switch {
			case cell.decimal:
				line[i] = strconv.FormatFloat(cell.number, 'f', -1, 64)
			case cell.isNumber:
				line[i] = strconv.FormatInt(int64(cell.number), 10)
			case i == 0 && isSignedNumber(cell.text):
				// Where commas do not split, the rest of the line would follow it in its cell.
				line[i] = "'" + SafeCSV(cell.text)
			default:
				line[i] = SafeCSV(cell.text)
			}
		}
		return out.Write(line)
	}); err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}
