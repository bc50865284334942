package value

import (
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
)

// myriadExponent is that of 万. Chinese, Japanese and Korean count in its powers, with smaller units between them.
const myriadExponent = 4

// cutPower takes a character that stands for a power of ten from the start of text. The exponent is 0 if there is none.
func cutPower(text []byte) (exp int32, rest []byte) {
	r, size := utf8.DecodeRune(skipSpace(text))
	switch r {
	case '十', '십':
		exp = 1
	case '百', '백':
		exp = 2
	case '千', '천':
		exp = 3
	case '万', '萬', '만':
		exp = 4
	case '億', '亿', '억':
		exp = 8
	case '兆', '조':
		exp = 12
	default:
		return 0, text
	}
	return exp, skipSpace(text)[size:]
}

// startsWithMyriad reports whether text starts with a power of ten, other than as a part of a unit such as 千克.
func startsWithMyriad(text []byte) bool {
	if len(text) < len("万") || skipSpace(text)[0] < utf8.RuneSelf {
		return false
	}
	exp, _ := cutPower(text)
	return exp != 0 && lookUpAffix(skipSpace(text), false) == affix{}
}

// readMyriads reads what follows the first digits of 4.5万, 3百万 or 1億2,000万, and returns the rest.
func (n *number) readMyriads(text []byte) (rest []byte, ok bool) {
	rest = text
	var scale int64
	for exp, after := cutPower(rest); exp != 0; exp, after = cutPower(rest) {
		scale += int64(exp)
		rest = after
	}
	if next := skipSpace(rest); len(next) == 0 || !isDigit(next[0]) {
		n.exp += scale
		return rest, true
	}
	return n.sumMyriads(text)
}

// sumMyriads adds up an amount of several whole parts, whose powers must fall.
func (n *number) sumMyriads(text []byte) (rest []byte, ok bool) {
	var total, section, part apd.Decimal
	exact := apd.MakeErrDecimal(&apd.BaseContext)
	smallest := [2]int32{myriadExponent, 16} // so far, of the powers within a section and of those that end one
	for {
		if n.expBy(0) != 0 || len(n.digits) > smallDigits {
			return nil, false
		}
		part.SetInt64(int64(n.mantissa()))
		exp, after := cutPower(text)
		if exp == 0 {
			exact.Add(&section, &section, &part)
			// 3万5 is 35,000 in Chinese and 30,005 in Japanese.
			if len(n.digits) == 1 {
				return nil, false
			}
			break
		}
		if exp < myriadExponent {
			if exp >= smallest[0] {
				return nil, false
			}
			smallest[0] = exp
			part.Exponent = exp
		} else {
			after = text
		}
		exact.Add(&section, &section, &part)
		text = after
		if exp, after = cutPower(text); exp >= myriadExponent {
			if exp >= smallest[1] {
				return nil, false
			}
			smallest = [2]int32{myriadExponent, exp}
			section.Exponent += exp
			exact.Add(&total, &total, &section)
			section.SetInt64(0)
			text = after
		}
		if next := skipSpace(text); len(next) == 0 || !isDigit(next[0]) {
			break
		}
		*n = number{digits: n.digits[:0]}
		text, ok = n.readDigits(skipSpace(text))
		if !ok {
			return nil, false
		}
	}
	exact.Add(&total, &total, &section)
	*n = number{digits: total.Coeff.Append(n.digits[:0], 10), exp: int64(total.Exponent)}
	return text, exact.Err() == nil
}
