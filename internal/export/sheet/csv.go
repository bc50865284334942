package sheet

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

// startsFormula reports whether a spreadsheet could run the text if it were typed into a cell. Leading apostrophes are
// looked past, so that one added by SafeCSV can be told from those that were there.
func startsFormula(text string) bool {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '\'' || unicode.IsSpace(r) })
	switch first, size := utf8.DecodeRuneInString(rest); first {
	case '=', '@', '＝', '＠', '＋', '－':
		return true
	case '+', '-':
		return len(rest) > size && !signedNumber.MatchString(rest)
	}
	return false
}

// SafeCSV puts an apostrophe before text that a spreadsheet would run as a formula. Signed numbers stay as they are.
func SafeCSV(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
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
