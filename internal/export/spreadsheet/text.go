package spreadsheet

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// looksEscaped matches text that a reader would take for the format's own escape of a character. LibreOffice does so
// with fewer than four digits too, and the closing underscore may come from the escape of the next character.
var looksEscaped = regexp.MustCompile(`^_x[0-9A-Fa-f]{1,4}[_\x00-\x1f\x{FFFE}\x{FFFF}]`)

var marksUp = [256]bool{'&': true, '<': true, '>': true, '_': true}

// appendText appends a cell's <t> element. Characters that XML forbids are written as _xHHHH_, which readers turn back.
func appendText(dst []byte, text string) []byte {
	text = fit(text)
	if text[0] <= ' ' || text[len(text)-1] <= ' ' || strings.IndexByte(text, '\n') >= 0 {
		dst = append(dst, `<t xml:space="preserve">`...)
	} else {
		dst = append(dst, `<t>`...)
	}
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] < utf8.RuneSelf && !marksUp[text[plain]] {
		plain++
	}
	dst = append(dst, text[:plain]...)
	text = text[plain:]
	for i, r := range text {
		switch {
		case r == '&':
			dst = append(dst, `&amp;`...)
		case r == '<':
			dst = append(dst, `&lt;`...)
		case r == '>':
			dst = append(dst, `&gt;`...)
		case r == '\r':
			dst = append(dst, `&#13;`...)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF,
			r == '_' && strings.HasPrefix(text[i:], "_x") && looksEscaped.MatchString(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, `</t>`...)
}

// fit cuts text to what a cell holds, counted in UTF-16 as Excel does, and says so in the cell.
func fit(text string) string {
	if len(text) <= excelize.TotalCellChars {
		return text
	}
	note := fmt.Sprintf(" … [cut to fit Excel: all %d characters are in the CSV export]", utf8.RuneCountInString(text))
	room := excelize.TotalCellChars - utf8.RuneCountInString(note)
	var units, cut int
	for i, r := range text {
		if units <= room {
			cut = i
		}
		units += utf16.RuneLen(r)
		if units > excelize.TotalCellChars {
			return text[:cut] + note
		}
	}
	return text
}
