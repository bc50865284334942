package literal

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// atUnicodePrefix reports whether u'…' comes next, as Python 2 printed text.
func (p *parser) atUnicodePrefix() bool {
	return bytes.HasPrefix(p.rest, []byte("u'")) || bytes.HasPrefix(p.rest, []byte(`u"`))
}

// text reads a string in single or double quotes.
func (p *parser) text() ([]byte, bool) {
	p.rest = bytes.TrimPrefix(p.rest, []byte("u"))
	quote := p.rest[0]
	p.rest = p.rest[1:]
	var text []byte
	for len(p.rest) > 0 {
		c := p.rest[0]
		p.rest = p.rest[1:]
		switch c {
		case quote:
			return text, true
		case '\n':
			return nil, false
		case '\\':
			r, ok := p.escape()
			if !ok {
				return nil, false
			}
			text = utf8.AppendRune(text, r)
		default:
			text = append(text, c)
		}
	}
	return nil, false
}

var (
	escapes = map[byte]rune{
		'\\': '\\', '\'': '\'', '"': '"', '/': '/', 'a': '\a', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	}
	hexDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}
)

// escape reads what follows a backslash. JSON writes a character beyond the first 65,536 as two.
func (p *parser) escape() (rune, bool) {
	r, ok := p.codeUnit()
	if !ok || !utf16.IsSurrogate(r) || !bytes.HasPrefix(p.rest, []byte(`\u`)) {
		return r, ok
	}
	p.rest = p.rest[1:]
	second, ok := p.codeUnit()
	return utf16.DecodeRune(r, second), ok
}

func (p *parser) codeUnit() (rune, bool) {
	if len(p.rest) == 0 {
		return 0, false
	}
	letter := p.rest[0]
	p.rest = p.rest[1:]
	digits := hexDigits[letter]
	if digits == 0 || len(p.rest) < digits {
		r, known := escapes[letter]
		return r, known
	}
	code, err := strconv.ParseUint(string(p.rest[:digits]), 16, 31)
	p.rest = p.rest[digits:]
	return rune(code), err == nil
}
