// Package literal reads lists and dicts as Python prints them, which is how a data frame saves them in a cell.
package literal

import (
	"bytes"
	"strings"

	"github.com/go-faster/jx"
)

// Literal is a list, tuple, set or dict.
type Literal struct {
	JSON []byte
	// OnlyNumbers says that it holds numbers and nothing else, so that it could as well be text, such as "[12]".
	OnlyNumbers bool
}

// Parse reads text, which is valid UTF-8, if all of it is one literal. JSON is one too, also with NaN in it.
func Parse(text []byte) (Literal, bool) {
	p := parser{rest: bytes.TrimSpace(text)}
	if len(p.rest) == 0 || !strings.ContainsRune("[({", rune(p.rest[0])) {
		return Literal{}, false
	}
	if !p.value() || len(p.rest) > 0 {
		return Literal{}, false
	}
	return Literal{JSON: p.out.Buf, OnlyNumbers: p.numbers > 0 && p.others == 0}, true
}

// maxDepth bounds the stack. The limit on a document's depth is applied later.
const maxDepth = 1000

// parser writes JSON as it goes. Each of its methods reports whether the text was what it reads.
type parser struct {
	rest    []byte
	out     jx.Writer
	depth   int
	numbers int
	others  int
}

func (p *parser) skipSpace() (skipped bool) {
	before := len(p.rest)
	p.rest = bytes.TrimLeft(p.rest, " \t\r\n")
	return len(p.rest) < before
}

// take consumes a token if it comes next.
func (p *parser) take(token string) bool {
	rest, found := bytes.CutPrefix(bytes.TrimLeft(p.rest, " \t\r\n"), []byte(token))
	if found {
		p.rest = rest
	}
	return found
}

func (p *parser) value() bool {
	p.depth++
	defer func() { p.depth-- }()
	p.skipSpace()
	if len(p.rest) == 0 || p.depth > maxDepth {
		return false
	}
	switch first := p.rest[0]; {
	case p.take("["):
		return p.list()
	case p.take("("):
		return p.tuple()
	case p.take("{"):
		return p.dictOrSet()
	case first == '\'' || first == '"' || p.atUnicodePrefix():
		p.others++
		text, ok := p.text()
		p.out.ByteStr(text)
		return ok
	case p.take("<NA>"):
		return p.constant("null")
	}
	return p.word()
}

// list reads what follows "[". NumPy prints an array with spaces between its items.
func (p *parser) list() bool {
	p.out.ArrStart()
	for first := true; !p.take("]"); first = false {
		if !first {
			spaced := p.skipSpace()
			if !p.take(",") && !spaced {
				return false
			}
			if p.take("]") {
				break
			}
			p.out.Comma()
		}
		if !p.value() {
			return false
		}
	}
	p.out.ArrEnd()
	return true
}

// tuple reads what follows "(". One value without a comma is only in brackets, as is ("Seller") in a contract.
func (p *parser) tuple() bool {
	p.out.ArrStart()
	if p.take(")") {
		p.out.ArrEnd()
		return true
	}
	if !p.value() || p.take(")") {
		return false
	}
	return p.further(")", "]", p.value)
}

// further reads the items after the first, up to the end of their container.
func (p *parser) further(end, endInJSON string, item func() bool) bool {
	for !p.take(end) {
		if !p.take(",") {
			return false
		}
		if p.take(end) {
			break
		}
		p.out.Comma()
		if !item() {
			return false
		}
	}
	p.out.RawStr(endInJSON)
	return true
}

// dictOrSet reads what follows "{".
func (p *parser) dictOrSet() bool {
	opening := len(p.out.Buf)
	p.out.ObjStart()
	if p.take("}") {
		return p.constant("}")
	}
	if !p.value() {
		return false
	}
	p.skipSpace()
	if !bytes.HasPrefix(p.rest, []byte(":")) {
		p.out.Buf[opening] = '['
		return p.further("}", "]", p.value)
	}
	member := func() bool {
		start := len(p.out.Buf)
		return p.value() && p.afterKey(start)
	}
	p.others++
	return p.afterKey(opening+1) && p.further("}", "}", member)
}

// afterKey makes text of the key that was written from start on, and reads its value.
func (p *parser) afterKey(start int) bool {
	switch key := p.out.Buf[start:]; key[0] {
	case '[', '{':
		return false
	case '"':
	default:
		text := string(key)
		p.out.Buf = p.out.Buf[:start]
		p.out.Str(text)
	}
	p.out.RawStr(":")
	return p.take(":") && p.value()
}

func (p *parser) constant(json string) bool {
	p.others++
	p.out.RawStr(json)
	return true
}
