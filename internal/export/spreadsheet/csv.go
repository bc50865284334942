package spreadsheet

import (
	"io"
	"regexp"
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
	if text == "" || startsPlainly(text) {
		return false
	}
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
	line := CSVHeader(columns)
	if _, err := w.Write(line); err != nil {
		return err
	}
	return fill(func(cells ...Cell) error {
		line = AppendCSV(line[:0], cells)
		_, err := w.Write(line)
		return err
	})
}

// CSVHeader returns the first line of a table.
func CSVHeader(columns []Column) (line []byte) {
	for _, column := range columns {
		line = append(appendField(line, column.Name), ',')
	}
	line[len(line)-1] = '\n'
	return line
}

// AppendCSV appends a row of one cell or more as a line.
func AppendCSV(dst []byte, cells []Cell) []byte {
	for i := range cells {
		switch cell := &cells[i]; {
		case cell.isNumber:
			dst = cell.appendNumber(dst)
		case cell.text == "":
		case isPlain(cell.text):
			dst = append(dst, cell.text...)
		case i == 0 && isSignedNumber(cell.text):
			// Where commas do not split, the rest of the line would follow it in its cell.
			dst = appendField(dst, "'"+SafeCSV(cell.text))
		default:
			dst = appendField(dst, SafeCSV(cell.text))
		}
		dst = append(dst, ',')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// special marks the bytes that call for quotes or apostrophes anywhere in a text.
var special = [256]bool{',': true, '"': true, ';': true, '\t': true, '\r': true, '\n': true}

// isPlain is a quick test that most texts pass which need neither.
func isPlain(text string) bool {
	for i := range len(text) {
		if special[text[i]] {
			return false
		}
	}
	return startsPlainly(text)
}

// startsPlainly reports whether a text begins with an ASCII letter or digit.
func startsPlainly(text string) bool {
	return text != "" && (text[0]-'0' < 10 || (text[0]|0x20)-'a' < 26)
}

// appendField quotes as encoding/csv does.
func appendField(dst []byte, text string) []byte {
	first, _ := utf8.DecodeRuneInString(text)
	if !unicode.IsSpace(first) && text != `\.` && !strings.ContainsAny(text, ",\"\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
