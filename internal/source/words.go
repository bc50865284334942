package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// lineEndHyphen is PDFium's character for a hyphen that splits a word.
	lineEndHyphen = '\x02'
	// maxTries bounds the work on a text that repeats itself.
	maxTries = 200_000
)

// folded is the letters and digits of a text, in lower case and without accents. A separator between digits stays, as
// a point, since 1.5 is not 15.
type folded struct {
	text string
	// origins has, for each byte, the index of the rune that it came from.
	origins []int32
}

func fold(runes []rune) folded {
	text := make([]byte, 0, len(runes))
	origins := make([]int32, 0, len(runes))
	add := func(r rune) {
		switch {
		case r == 'ß':
			text = append(text, "ss"...)
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			text = utf8.AppendRune(text, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	for i, r := range runes {
		switch {
		case (r == '.' || r == ',') && i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1]):
			text = append(text, '.')
		case r < utf8.RuneSelf:
			add(r)
		default:
			for _, part := range norm.NFKD.String(string(r)) {
				add(part)
			}
		}
		for len(origins) < len(text) {
			origins = append(origins, int32(i))
		}
	}
	return folded{string(text), origins}
}

// inWord is false for the letters of scripts that put no spaces between words or before their endings.
func inWord(r rune) bool {
	return unicode.IsDigit(r) || r == lineEndHyphen || r == '\u00ad' ||
		unicode.IsLetter(r) && (r < 0xE00 || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// splits reports whether a word or a number goes on across the start of a rune. Any of the joiners may stand in a number.
func (l *layout) splits(i int, joiners string) bool {
	joins := func(at int) bool {
		return unicode.IsDigit(l.at(at-1)) && unicode.IsDigit(l.at(at+1)) && strings.ContainsRune(joiners, l.at(at))
	}
	return inWord(l.at(i-1)) && inWord(l.at(i)) || joins(i) || joins(i-1)
}

// findText finds a text whatever its case, accents, spacing and punctuation.
func (l *layout) findText(text string) (found []span) {
	runes := []rune(strings.TrimSpace(text))
	wanted := fold(runes)
	if wanted.text == "" {
		return l.findSigns(runes)
	}
	before := runes[:wanted.origins[0]]
	after := runes[wanted.origins[len(wanted.origins)-1]+1:]
	// Neighbours would spell a short text by chance, as the cells 1 and 5 do 15.
	const short = 4
	isShort := len(runes) <= short
	from := 0
	for range maxTries {
		i := strings.Index(l.folded.text[from:], wanted.text)
		if i < 0 {
			break
		}
		from += i
		s := span{int(l.folded.origins[from]), int(l.folded.origins[from+len(wanted.text)-1]) + 1}
		from++
		if l.splits(s.start, ".,") || l.splits(s.end, ".,") ||
			isShort && !slices.ContainsFunc(runes, unicode.IsSpace) && slices.ContainsFunc(l.runes[s.start:s.end], unicode.IsSpace) {
			continue
		}
		from += len(wanted.text) - 1
		if s.start >= len(before) && slices.Equal(l.runes[s.start-len(before):s.start], before) {
			s.start -= len(before)
		}
		if s.end+len(after) <= len(l.runes) && slices.Equal(l.runes[s.end:s.end+len(after)], after) {
			s.end += len(after)
		}
		found = append(found, s)
	}
	return found
}

// findSigns finds a text without letters or digits, such as "$".
func (l *layout) findSigns(signs []rune) (found []span) {
	const longest = 16
	for i := 0; len(signs) > 0 && len(signs) <= longest && i+len(signs) <= len(l.runes) && len(found) < maxTries; i++ {
		if slices.Equal(l.runes[i:i+len(signs)], signs) {
			found = append(found, span{i, i + len(signs)})
		}
	}
	return found
}
