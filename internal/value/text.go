package value

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Blank reports whether text has only whitespace and invisible characters, and so is no value.
func Blank(text []byte) bool {
	if len(text) > 0 && text[0] > ' ' && text[0] < utf8.RuneSelf {
		return false
	}
	return !bytes.ContainsFunc(text, func(r rune) bool { return !isTypographic(r) || !unicode.IsSpace(r) && !isInvisible(r) })
}

// The lowest and the highest bit of each byte in a word.
const ones, tops = 0x0101010101010101, 0x8080808080808080

// isPlain reports whether text is printable ASCII with single spaces inside it only, which is normal already.
func isPlain(text []byte) bool {
	n := len(text)
	if n == 0 || text[0] == ' ' || text[n-1] == ' ' {
		return false
	}
	if n < 8 {
		for i, c := range text {
			if c-'!' >= utf8.RuneSelf-'!' && (c != ' ' || text[i+1] == ' ') {
				return false
			}
		}
		return true
	}
	// Words overlap by a byte, so that two spaces in a row always share one.
	for i := 0; ; i += 7 {
		w := binary.LittleEndian.Uint64(text[min(i, n-8):])
		spaces := ^(w + ones*(0x80-'!')) & tops
		if (w|^(w+ones*(0x80-' ')))&tops != 0 || spaces&(spaces>>8) != 0 {
			return false
		}
		if i >= n-8 {
			return true
		}
	}
}

// normalize returns text without what only typesetting tells apart: trimmed, with single spaces, plain characters
// and no invisible ones, in NFC. The result is text itself or valid until the next call, which must not be given it.
func (s *Scratch) normalize(text []byte) []byte {
	if isPlain(text) {
		return text
	}
	s.normal = appendPlain(s.normal[:0], text)
	text = bytes.TrimSuffix(s.normal, []byte{' '})
	if norm.NFC.QuickSpan(text) < len(text) {
		s.composed = norm.NFC.Append(s.composed[:0], text...)
		return s.composed
	}
	return text
}

// appendSpaced appends r unless it is a space at the start or after another.
func appendSpaced(out []byte, r rune) []byte {
	if r == ' ' && (len(out) == 0 || out[len(out)-1] == ' ') {
		return out
	}
	return utf8.AppendRune(out, r)
}

// folding is a set of differences that a comparison of texts overlooks.
type folding uint8

const (
	foldCase folding = 1 << iota
	foldWhitespace
	foldPunctuation
)

var caseFolder = cases.Fold() // stateless, so it can be shared

// fold drops the given differences from normal text. The result is text itself or valid until the next call.
func (s *Scratch) fold(text []byte, how folding) []byte {
	if how == 0 {
		return text
	}
	if how&foldCase != 0 && !isPlain(text) {
		// Full folding, so that ß equals SS. It cannot fail on a whole text.
		s.cased, _, _ = transform.Append(caseFolder, s.cased[:0], text)
		text = s.cased
	}
	out := s.folded[:0]
	before := ' '
	for len(text) > 0 {
		if c := text[0]; isLetter(c) || isDigit(c) {
			if how&foldCase != 0 {
				c |= lowerBit // which digits have already
			}
			out = append(out, c)
			before = rune(c)
			text = text[1:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		switch {
		case how&foldWhitespace != 0 && r == ' ':
			continue
		case how&foldPunctuation != 0 && unicode.IsPunct(r) && !belongsToNumber(before, r, text, how):
		default:
			out = appendSpaced(out, r)
		}
		before = r
	}
	s.folded = out
	return bytes.TrimSuffix(out, []byte{' '})
}

// belongsToNumber reports whether a punctuation mark changes what a number means, as in 2.5, 1/4, 3', -5 and 5%.
func belongsToNumber(before, mark rune, rest []byte, how folding) bool {
	if how&foldWhitespace != 0 {
		rest = bytes.TrimPrefix(rest, []byte{' '})
	}
	after, _ := utf8.DecodeRune(rest)
	switch {
	case mark == '%' || mark == '‰' || mark == '٪':
		return true
	case unicode.IsDigit(before):
		return unicode.IsDigit(after) || mark == '\'' || mark == '"'
	case unicode.IsLetter(before) || unicode.IsMark(before):
		return false
	case mark == '-' && after == '.':
		return len(rest) > 1 && isDigit(rest[1])
	}
	return unicode.IsDigit(after) && (mark == '-' || mark == '.' || mark == ',')
}

// asciiDigits turns the digits and separators of other scripts in normal text into ASCII.
// The result is text itself or valid until the next call.
func (s *Scratch) asciiDigits(text []byte) []byte {
	if isPlain(text) {
		return text
	}
	out := s.ascii[:0]
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		switch {
		case r < utf8.RuneSelf:
		case r == '٫':
			r = '.'
		case r == '٬':
			r = '\''
		case r == '٪':
			r = '%'
		case unicode.IsDigit(r):
			// Unicode lays out every script's digits in order from zero.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			r = '0' + (r-zero)%10
		}
		out = utf8.AppendRune(out, r)
	}
	s.ascii = out
	return out
}

const lowerBit = 'a' - 'A'

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return c|lowerBit-'a' < 26 }

// trigramSet is a set of three-letter beginnings, in any case. It rules out most words without a map look-up.
type trigramSet [1 << 15 / 64]uint64

// trigram returns the number of text's first three bytes, or 0 unless they are ASCII letters.
func trigram[T string | []byte](text T) uint32 {
	if len(text) < 3 || !isLetter(text[0]) || !isLetter(text[1]) || !isLetter(text[2]) {
		return 0
	}
	return uint32(text[0]&31)<<10 | uint32(text[1]&31)<<5 | uint32(text[2]&31)
}

func (t *trigramSet) add(word string) {
	n := trigram(word)
	t[n/64] |= 1 << (n % 64)
}

func (t *trigramSet) has(n uint32) bool { return t[n/64]&(1<<(n%64)) != 0 }

// excludes reports whether text starts with three letters that are not in the set.
func (t *trigramSet) excludes(text []byte) bool {
	n := trigram(text)
	return n != 0 && !t.has(n)
}

func endsInLetter(text []byte) bool {
	r, _ := utf8.DecodeLastRune(text)
	return unicode.IsLetter(r) || r == '/'
}

func appendLower(dst, word []byte) []byte {
	for len(word) > 0 {
		if isLetter(word[0]) {
			dst = append(dst, word[0]|lowerBit)
			word = word[1:]
			continue
		}
		r, size := utf8.DecodeRune(word)
		word = word[size:]
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
	}
	return dst
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// cutPrefix returns what follows the first of the prefixes that text starts with.
func cutPrefix(text []byte, prefixes ...string) (rest []byte, found bool) {
	for _, prefix := range prefixes {
		if hasPrefix(text, prefix) {
			return text[len(prefix):], true
		}
	}
	return text, false
}

func skipDigits(text []byte) []byte {
	for len(text) > 0 && isDigit(text[0]) {
		text = text[1:]
	}
	return text
}

// skipSpace skips the one space that normal text can have in a row.
func skipSpace(text []byte) []byte {
	if len(text) > 0 && text[0] == ' ' {
		return text[1:]
	}
	return text
}
