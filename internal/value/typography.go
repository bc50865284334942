package value

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainMarks has the plain form of dashes and quotes.
var plainMarks = map[rune]rune{
	'‐': '-', '‑': '-', '‒': '-', '–': '-', '—': '-', '―': '-', '−': '-', '־': '-',
	'‘': '\'', '’': '\'', '‚': '\'', '‛': '\'', '‹': '\'', '›': '\'', '′': '\'', 'ʼ': '\'', '׳': '\'',
	'“': '"', '”': '"', '„': '"', '‟': '"', '«': '"', '»': '"', '″': '"', '״': '"',
	'〜': '~',
}

// presentationForms are the characters whose compatibility decomposition is the same text in another shape.
// Superscripts, fractions and circled digits are not among them: m² is not m2.
var presentationForms = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x00b5, Hi: 0x00b5, Stride: 1}, // the micro sign
	{Lo: 0x0132, Hi: 0x0133, Stride: 1}, // Latin ligatures and digraphs
	{Lo: 0x01c4, Hi: 0x01cc, Stride: 1},
	{Lo: 0x01f1, Hi: 0x01f3, Stride: 1},
	{Lo: 0x0e33, Hi: 0x0eb3, Stride: 0x80}, // the Thai and Lao vowel am
	{Lo: 0x2024, Hi: 0x2026, Stride: 1},    // the ellipsis
	{Lo: 0x2103, Hi: 0x2109, Stride: 6},    // ℃ and ℉
	{Lo: 0x2113, Hi: 0x2116, Stride: 3},    // ℓ and №
	{Lo: 0x2160, Hi: 0x217f, Stride: 1},    // Roman numerals
	{Lo: 0x2e80, Hi: 0x2fd5, Stride: 1},    // radicals, which PDF text has in place of ideographs
	{Lo: 0x3200, Hi: 0x3243, Stride: 1},    // ㈱ and the like
	{Lo: 0x32ff, Hi: 0x33ff, Stride: 1},    // eras and units in one square
	{Lo: 0xfb00, Hi: 0xfdfc, Stride: 1},    // Latin, Armenian, Hebrew and Arabic ligatures and joined letters
	{Lo: 0xfe10, Hi: 0xfe19, Stride: 1},    // vertical and small punctuation
	{Lo: 0xfe30, Hi: 0xfe6b, Stride: 1},
	{Lo: 0xfe80, Hi: 0xfefc, Stride: 1}, // more joined Arabic letters
	{Lo: 0xff01, Hi: 0xffee, Stride: 1}, // full-width and half-width forms
}}

// isInvisible reports a control character of ASCII, or one that Unicode calls default ignorable.
func isInvisible(r rune) bool {
	return r < ' ' || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// typographic has a bit for each character of the first plane that appendPlain may change.
var typographic = func() (set [1 << 16 / 64]uint64) {
	add := func(r rune) { set[r/64] |= 1 << (r % 64) }
	for r := range rune(' ') {
		add(r)
	}
	for r := range plainMarks {
		add(r)
	}
	for _, table := range []*unicode.RangeTable{
		presentationForms, unicode.White_Space, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point,
	} {
		for _, span := range table.R16 {
			for r := rune(span.Lo); r <= rune(span.Hi); r += rune(span.Stride) {
				add(r)
			}
		}
	}
	return set
}()

func isTypographic(r rune) bool {
	return r >= 1<<16 || typographic[uint16(r)/64]&(1<<(uint16(r)%64)) != 0
}

// appendPlain appends text with single spaces, plain characters and no invisible ones.
func appendPlain(out, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case !isTypographic(r):
			out = utf8.AppendRune(out, r)
		case r == ' ' || unicode.IsSpace(r):
			out = appendSpaced(out, ' ')
		default:
			out = appendPlainRune(out, r, text[:size])
		}
		text = text[size:]
	}
	return out
}

func appendPlainRune(out []byte, r rune, encoded []byte) []byte {
	if mark, found := plainMarks[r]; found {
		return append(out, byte(mark))
	}
	if !unicode.Is(presentationForms, r) {
		if isInvisible(r) {
			return out
		}
		return append(out, encoded...)
	}
	parts := norm.NFKD.Properties(encoded).Decomposition()
	if parts == nil {
		return norm.NFKD.Append(out, encoded...) // it may still hold Hangul, which is decomposed by rule
	}
	// The digit of ㎡ and ㎥ is a superscript.
	if last := len(parts) - 1; r >= '㍱' && r <= '㏟' && (parts[last] == '2' || parts[last] == '3') {
		return utf8.AppendRune(append(out, parts[:last]...), '²'+rune(parts[last]-'2'))
	}
	return appendPlain(out, parts)
}
