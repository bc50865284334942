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
	// doubtful is the separator of 1.234 or 1,234, which is held as a decimal one until the number is read by a rule.
	doubtful byte
	// decimal is the decimal separator that the spelling proves, if any.
	decimal byte
}

const (
	maxExponentDigits = 15
	noisyDigits       = 16 // a fractional JSON number this long shows binary noise
	cleanDigits       = 12
	smallDigits       = 18 // these fit in a uint64
)

// readBy settles a doubtful separator. Any decimal but '.' and ',' makes both mean thousands.
func (n number) readBy(decimal byte) number {
	if n.doubtful != 0 && n.doubtful != decimal {
		n.exp += 3
	}
	return n
}

func (n number) key() uint64 {
	if len(n.digits) > smallDigits {
		return smallKey(xxh3.Hash(n.digits), n.exp, n.negative)
	}
	return smallKey(n.mantissa(), n.exp, n.negative)
}

func (n number) mantissa() (m uint64) {
	for _, c := range n.digits {
		m = m*10 + uint64(c-'0')
	}
	return m
}

// roughly returns the number to within a few roundings, or an infinity. It is given what appendTo wrote.
func (n number) roughly(written []byte) float64 {
	if len(n.digits) > smallDigits || n.exp < -smallDigits || n.exp > smallDigits {
		size, _ := strconv.ParseFloat(string(written), 64)
		return size
	}
	size := float64(n.mantissa()) * math.Pow10(int(n.exp))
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
		mantissa, zeros = mantissa/10, zeros+1
	}
	return mantissa, zeros
}

// appendTo appends the number in a form that strconv and apd read.
func (n number) appendTo(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	dst = append(append(append(dst, '0'), n.digits...), 'e')
	return strconv.AppendInt(dst, n.exp, 10)
}

// plainNumber reads the common spelling: a short run of digits, perhaps with a minus and a point.
// decimals is -1 if there is no point.
func plainNumber(text []byte) (mantissa uint64, decimals int, ok bool) {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	if len(text) == 0 || len(text) >= noisyDigits || !isDigit(text[0]) {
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
		w, decimals = w&(^before<<8)|w&before<<8, 7-at/8
	}
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return (w*10000 + w>>32) & 0xffffffff, decimals, true
}

// parseNumber reads narrow text, or a JSON literal. The digits are appended to buf.
func parseNumber(buf, text []byte, literal bool) (number, bool) {
	var around affixes
	text, ok := around.read(bytes.TrimLeft(text, "@* "), false)
	if !ok {
		return number{}, false
	}
	n := number{digits: buf}
	if text, ok = n.readDigits(text); !ok {
		return number{}, false
	}
	if text, ok = around.read(text, true); !ok || len(text) > 0 || around.opened != around.closed {
		return number{}, false
	}
	n.unit = around.unit
	n.trimZeros()
	n.negative = (around.minus || around.opened) && len(n.digits) > 0
	if literal {
		n.doubtful, n.decimal = 0, 0
		if n.exp < 0 && len(n.digits) >= noisyDigits {
			n.round(cleanDigits)
		}
	}
	return n, true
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

// round keeps the first size digits, rounding half up.
func (n *number) round(size int) {
	up := n.digits[size] >= '5'
	for up && size > 0 && n.digits[size-1] == '9' {
		size--
	}
	n.exp += int64(len(n.digits) - size)
	n.digits = n.digits[:size]
	if size == 0 {
		n.digits = append(n.digits, '1')
	} else if up {
		n.digits[size-1]++
	}
	n.trimZeros()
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
		whole, n.decimal, n.exp = text[:last], text[last], int64(last+1-end)
	}
	thousands, ok := grouping(whole)
	switch {
	case !ok:
		return nil, false
	case thousands == '.':
		n.decimal = ','
	case thousands == ',':
		n.decimal = '.'
	}
	if exp, after, ok := exponent(rest); ok {
		n.exp += exp
		return after, true
	}
	if n.exp == -3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' {
		n.doubtful, n.decimal = n.decimal, 0
	}
	// A separator with no decimals after it: "5.", and "5,-" or "5.--", where the dash is no sign.
	if len(whole) == end && len(rest) > 0 && (rest[0] == '.' || rest[0] == ',' && len(rest) > 1 && rest[1] == '-') {
		rest = bytes.TrimLeft(rest[1:], "-")
	} else if n.doubtful != 0 && len(rest) > 1 && rest[0] == '.'+','-n.doubtful && rest[1] == '-' {
		n.exp, n.doubtful, n.decimal = 0, 0, rest[0]
		rest = bytes.TrimLeft(rest[1:], "-")
	}
	return rest, true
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
			separator, first = c, size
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

// affixes are what stands before and after the digits.
type affixes struct {
	unit                          unit
	signed, minus, opened, closed bool
}

// read takes signs, brackets and units from the start of text, up to the first digit.
func (a *affixes) read(text []byte, after bool) ([]byte, bool) {
	for len(text) > 0 {
		switch c := text[0]; {
		case isDigit(c) || c == '.' || c == ',':
			return text, true
		case c == ' ':
		case (c == '-' || c == '+' && !after) && !a.signed:
			a.signed, a.minus = true, c == '-'
		case c == '(' && !after && !a.opened:
			a.opened = true
		case c == ')' && after && !a.closed:
			a.closed = true
		default:
			size := a.readUnit(text)
			if size == 0 {
				return nil, false
			}
			text = text[size:]
			continue
		}
		text = text[1:]
	}
	return nil, true
}

// readUnit returns how many bytes of text name a unit that agrees with any before it.
func (a *affixes) readUnit(text []byte) int {
	size := 0
	for ; size < len(text) && size <= longestSign; size++ {
		c := text[size]
		insideWord := c == '.' && size+1 < len(text) && text[size+1] >= 0x80 // as in ر.س
		if isDigit(c) || c == ' ' || c >= '(' && c <= '.' && !insideWord {
			break
		}
	}
	u := lookUpUnit(text[:size])
	if u == 0 || a.unit != 0 && (u == a.unit || !u.fits(a.unit)) {
		return 0
	}
	if a.unit == 0 || u < a.unit { // a code says more than a symbol
		a.unit = u
	}
	// The dot of "Rp.5" ends an abbreviation; that of "$.5" is a decimal point.
	if size < len(text) && text[size] == '.' && (u >= firstSign && endsInLetter(text[:size]) || size+1 == len(text) || !isDigit(text[size+1])) {
		size++
	}
	return size
}
