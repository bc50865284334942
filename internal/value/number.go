package value

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/zeebo/xxh3"
)

// number is digits × 10^exp, exactly.
type number struct {
	digits   []byte // without leading or trailing zeros, so empty for zero
	exp      int64
	negative bool
	unit     unit
	entry    uint32 // credit, debit or 0
	// doubtful is the separator of 1.234 or 1,234, which is held as a decimal one until the number is read by a rule.
	doubtful byte
	// wholeCurrency says that the currency has no minor unit, so that the doubtful separator groups thousands.
	wholeCurrency bool
	// decimal is the decimal separator that the spelling proves, if any.
	decimal byte
	// codeLike says that an identifier could be spelt so: 0012, 12E4 or 12G.
	codeLike bool
}

// The detail of a number is its unit and these flags.
const (
	credit = 1 << (26 + iota)
	debit
	// readAsDecimal marks 64.000 where the rule made it 64.
	readAsDecimal
	// sameSpelling marks the second reading of Rp 64.000, which matches only a number that is readAsDecimal.
	sameSpelling

	unitMask  = credit - 1
	entryBits = credit | debit
)

const (
	maxExponentDigits = 15
	smallDigits       = 18 // these fit in a uint64
)

// expBy returns the exponent with a doubtful separator settled. Any decimal but '.' and ',' makes both mean thousands.
func (n *number) expBy(decimal byte) int64 {
	if n.doubtful != 0 && (n.doubtful != decimal || n.wholeCurrency) {
		return n.exp + 3
	}
	return n.exp
}

// key, roughly and appendTo take the exponent that expBy gave.
func (n *number) key(exp int64) uint64 {
	if len(n.digits) > smallDigits {
		return smallKey(xxh3.Hash(n.digits), exp, n.negative)
	}
	return smallKey(n.mantissa(), exp, n.negative)
}

func (n *number) mantissa() (m uint64) {
	for _, c := range n.digits {
		m = m*10 + uint64(c-'0')
	}
	return m
}

// roughly returns the number to within a few roundings, or an infinity. It is given what appendTo wrote.
func (n *number) roughly(exp int64, written []byte) float64 {
	if len(n.digits) > smallDigits || exp < -smallDigits || exp > smallDigits {
		size, _ := strconv.ParseFloat(string(written), 64)
		return size
	}
	size := float64(n.mantissa()) * math.Pow10(int(exp))
	if n.negative {
		return -size
	}
	return size
}

func smallKey(mantissa uint64, exp int64, negative bool) uint64 {
	if mantissa == 0 {
		return fingerprint(classNumber, 0)
	}
	mantissa, zeros := withoutZeros(mantissa)
	scale := uint64(exp+zeros) << 1
	if negative {
		scale |= 1
	}
	return fingerprint(classNumber, mantissa+scale*0xd1342543de82ef95)
}

func withoutZeros(mantissa uint64) (_ uint64, zeros int64) {
	for mantissa%10 == 0 && mantissa != 0 {
		mantissa /= 10
		zeros++
	}
	return mantissa, zeros
}

// appendTo appends the number in a form that strconv and apd read.
func (n *number) appendTo(dst []byte, exp int64) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	dst = append(append(append(dst, '0'), n.digits...), 'e')
	return strconv.AppendInt(dst, exp, 10)
}

// plainNumber reads the common spelling: a short run of digits, perhaps with a minus and a point.
// decimals is -1 if there is no point.
func plainNumber(text []byte) (mantissa uint64, decimals int, ok bool) {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	if len(text) == 0 || len(text) >= floatDigits || !isDigit(text[0]) {
		return 0, 0, false
	}
	if len(text) >= 4 && len(text) <= 8 {
		return shortNumber(text)
	}
	decimals = -1
	for i, c := range text {
		switch {
		case isDigit(c):
			mantissa = mantissa*10 + uint64(c-'0')
		case c == '.' && decimals < 0:
			decimals = len(text) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return mantissa, decimals, true
}

// nonDigits marks the bytes above 9 in a word of characters that were each xored with '0'. It may mark the next too.
func nonDigits(w uint64) uint64 { return (w | (w + ones*(0x80-10))) & tops }

// shortNumber is plainNumber for four to eight bytes. It reads them as one word, as a loop's end is hard to predict.
func shortNumber(text []byte) (mantissa uint64, decimals int, ok bool) {
	n := uint(len(text))
	w := uint64(binary.LittleEndian.Uint32(text)) | uint64(binary.LittleEndian.Uint32(text[n-4:]))<<(8*(n-4)&63)
	w = (w ^ ones*'0') << (8 * (8 - n) & 63)
	decimals = -1
	if others := nonDigits(w); others != 0 {
		at := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(w>>at) != '.'^'0' {
			return 0, 0, false
		}
		before := uint64(1)<<at - 1
		w = w&(^before<<8) | w&before<<8
		decimals = 7 - at/8
	}
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return (w*10000 + w>>32) & 0xffffffff, decimals, true
}

func (n *number) trimZeros() {
	size := len(n.digits)
	n.digits = bytes.TrimRight(n.digits, "0")
	n.exp += int64(size - len(n.digits))
	n.digits = n.digits[:copy(n.digits, bytes.TrimLeft(n.digits, "0"))]
	if len(n.digits) == 0 {
		n.exp = 0
	}
}

// readDigits reads digits, their separators and an exponent, and returns what follows.
func (n *number) readDigits(text []byte) ([]byte, bool) {
	end, last := 0, -1 // last is the position of the last separator
	for ; end < len(text); end++ {
		if c := text[end]; isDigit(c) {
			n.digits = append(n.digits, c)
		} else if (c == '.' || c == ',' || c == ' ' || c == '\'') && end+1 < len(text) && isDigit(text[end+1]) {
			last = end
		} else {
			break
		}
	}
	if len(n.digits) == 0 {
		return nil, false
	}
	whole, rest := text[:end], text[end:]
	if last >= 0 && (text[last] == '.' || text[last] == ',') && bytes.IndexByte(text[:last], text[last]) < 0 {
		whole = text[:last]
		n.decimal = text[last]
		n.exp = int64(last + 1 - end)
	}
	thousands, ok := grouping(whole)
	switch {
	case !ok:
		return nil, false
	case thousands == '.' || thousands == ',':
		n.decimal = otherSeparator(thousands)
	}
	n.codeLike = len(whole) > 1 && whole[0] == '0'
	if exp, after, ok := exponent(rest); ok {
		n.exp += exp
		n.codeLike = n.codeLike || isDigit(rest[1]) // programs write an exponent with its sign
		return after, true
	}
	if n.exp == -3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' {
		n.doubtful = n.decimal
		n.decimal = 0
	}
	return n.skipEmptyDecimals(rest, len(whole) == end), true
}

func otherSeparator(separator byte) byte { return '.' + ',' - separator }

// skipEmptyDecimals skips a separator that has no digits after it: "5.", and "5,-" or "5.--", where the dash is no sign.
func (n *number) skipEmptyDecimals(rest []byte, isWhole bool) []byte {
	if len(rest) == 0 || rest[0] != '.' && rest[0] != ',' {
		return rest
	}
	after := bytes.TrimLeft(rest[1:], "-=")
	dashed := len(after) < len(rest)-1
	switch {
	case isWhole && (dashed || rest[0] == '.'):
		return after
	case dashed && n.doubtful == otherSeparator(rest[0]):
		n.exp = 0
		n.doubtful = 0
		n.decimal = rest[0]
		return after
	}
	return rest
}

// grouping checks that the whole part is grouped in threes, or in the Indian way, and returns its separator.
func grouping(whole []byte) (separator byte, ok bool) {
	var first, middle, size int
	for _, c := range whole {
		switch {
		case isDigit(c):
			size++
			continue
		case separator == 0:
			separator = c
			first = size
		case c != separator || size < 2 || size > 3 || middle != 0 && size != middle:
			return 0, false
		default:
			middle = size
		}
		size = 0
	}
	return separator, separator == 0 || size == 3 && first >= 1 && first <= 3 && (middle != 2 || first <= 2)
}

func exponent(text []byte) (exp int64, rest []byte, ok bool) {
	if len(text) < 2 || text[0]|lowerBit != 'e' {
		return 0, nil, false
	}
	start := 1
	if text[1] == '+' || text[1] == '-' {
		start++
	}
	end := start
	for ; end < len(text) && isDigit(text[end]); end++ {
		exp = exp*10 + int64(text[end]-'0')
	}
	if text[1] == '-' {
		exp = -exp
	}
	return exp, text[end:], end > start && end-start <= maxExponentDigits
}
