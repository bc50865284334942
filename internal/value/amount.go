package value

import (
	"bytes"
	"unicode/utf8"
)

// parse reads a number with its signs and units from text with ASCII digits, into the memory of n.
func (n *number) parse(text []byte, isMoney bool) bool {
	around := surroundings{isMoney: isMoney}
	for len(text) > 0 && (text[0] == '@' || text[0] == '*' || text[0] == ' ') {
		text = text[1:]
	}
	text, ok := around.readBefore(text)
	if !ok {
		return false
	}
	*n = number{digits: n.digits[:0]}
	text, ok = n.readDigits(text)
	if !ok {
		return false
	}
	around.hasDecimals = n.exp < 0 && n.doubtful == 0
	if startsWithMyriad(text) {
		around.isScaled = true
		text, ok = n.readMyriads(text)
	}
	if !ok || !around.readAfter(text) || around.opened != around.closed {
		return false
	}
	n.trimZeros()
	if len(n.digits) >= floatDigits {
		n.dropNoise()
	}
	if len(n.digits) > 0 {
		n.exp += int64(around.exp)
		n.negative = around.minus || around.opened
	}
	n.unit = around.unit
	n.entry = around.entry
	n.wholeCurrency = n.doubtful != 0 && !around.isScaled && n.unit.isWhole()
	n.codeLike = n.codeLike || len(text) == 1 && 'A' <= text[0] && text[0] <= 'Z' && !n.unit.isCurrency()
	return true
}

// surroundings are the signs, brackets and words before and after the digits.
type surroundings struct {
	affix
	isMoney, hasDecimals, isScaled bool
	signed, minus, opened, closed  bool
}

// readBefore reads up to the first digit or separator.
func (s *surroundings) readBefore(text []byte) (rest []byte, ok bool) {
	for len(text) > 0 {
		size := 1
		switch c := text[0]; {
		case isDigit(c) || c == '.' || c == ',':
			return text, true
		case c == ' ':
		case (c == '-' || c == '+') && !s.signed:
			s.signed = true
			s.minus = c == '-'
		case startsWithTriangle(text) && !s.signed:
			s.signed = true
			s.minus = true
			size = len("△")
		case c == '(' && !s.opened:
			s.opened = true
		default:
			size = s.readWord(text, false)
		}
		if size == 0 {
			break
		}
		text = text[size:]
	}
	return nil, false
}

// readAfter reads all that follows the digits.
func (s *surroundings) readAfter(text []byte) bool {
	for len(text) > 0 {
		size := 1
		switch c := text[0]; {
		case c == ' ':
		case c == '/' && isClosingMark(text):
			size = len(text) - len(bytes.TrimLeft(text[1:], "-="))
		case c == '-' && s.closesYen():
			size = len(text) - len(bytes.TrimLeft(text, "-"))
		case hasPrefix(text, "ー") && s.closesYen():
			size = len("ー")
		case c == '-' && !s.signed:
			s.signed = true
			s.minus = true
		case c == ')' && !s.closed:
			s.closed = true
		case c == '(' && len(text) == len("(CR)") && text[3] == ')':
			size = len(text)
			found := lookUpAffix(text[1:3], false)
			if found.entry == 0 || !s.take(found) {
				return false
			}
		default:
			size = s.readWord(text, true)
		}
		if size == 0 {
			return false
		}
		text = text[size:]
	}
	return true
}

// startsWithTriangle reports whether text starts with the minus of Japanese accounts.
func startsWithTriangle(text []byte) bool { return hasPrefix(text, "△") || hasPrefix(text, "▲") }

// isClosingMark reports whether text starts with the "/-" or "/=" that keeps anyone from adding digits to an amount.
func isClosingMark(text []byte) bool { return hasPrefix(text, "/-") || hasPrefix(text, "/=") }

// closesYen reports whether a dash here is a closing mark, as it is in ¥2,200-. Yuan have the same sign, and decimals.
func (s *surroundings) closesYen() bool {
	return !s.hasDecimals && s.unit.isSign() && s.unit.fits(codeUnit("JPY"))
}

// readWord takes a word that agrees with those before it, and returns its size, or 0.
func (s *surroundings) readWord(text []byte, after bool) int {
	isMoney := s.isMoney || s.unit.isCurrency()
	size := wordSize(text, after)
	if size == 0 {
		return 0
	}
	if after && size+1 < len(text) && len(text) <= longestAffix && s.take(lookUpPhrase(text)) {
		return len(text)
	}
	found := lookUpAffix(text[:size], isMoney)
	if !after && string(text[:size]) == "¢" {
		found = affix{unit: otherSign + '¢'} // before the digits it stands for the colón or the cedi
	}
	if !after && !found.canLead() || !s.take(found) {
		return 0
	}
	// The dot of "Rp.5" ends an abbreviation; that of "$.5" is a decimal point.
	if size < len(text) && text[size] == '.' {
		isAbbreviation := (found.unit.isSign() || found.entry != 0) && endsInLetter(text[:size])
		if isAbbreviation || size+1 == len(text) || !isDigit(text[size+1]) {
			size++
		}
	}
	return size
}

// wordSize returns the length of the word that text starts with. After the number a word can hold digits, as m2 does.
func wordSize(text []byte, after bool) (size int) {
	for ; size < len(text) && size <= longestAffix; size++ {
		c := text[size]
		if isLetter(c) {
			continue
		}
		rest := text[size:]
		switch {
		case c == '.' && len(rest) > 1 && rest[1] >= utf8.RuneSelf && size > 0 && text[size-1] >= utf8.RuneSelf: // as in ر.س
		case isDigit(c) && !after, c == ' ', c >= '(' && c <= '.':
			return size
		case c == '/' && after && isClosingMark(rest), c >= utf8.RuneSelf && startsWithTriangle(rest):
			return size
		}
	}
	return size
}

// lookUpPhrase looks up several words as one: "sq. ft.", "per cent".
func lookUpPhrase(text []byte) affix {
	var buf [longestAffix]byte
	joined := buf[:0]
	for _, c := range text {
		if c != ' ' && c != '.' {
			joined = append(joined, c)
		}
	}
	return lookUpAffix(joined, false)
}

// take adds what a word means, unless it is unknown or contradicts what is known.
func (s *surroundings) take(word affix) bool {
	switch {
	case word == affix{}, word.entry != 0 && s.entry != 0, word.exp != 0 && s.isScaled:
		return false
	case word.unit != 0 && s.unit != 0 && (word.unit == s.unit || word.exp != 0 || !word.unit.fits(s.unit)):
		return false
	case word.exp != 0 && s.unit.isMeasure():
		return false
	}
	if word.unit != 0 && (s.unit == 0 || word.unit < s.unit) { // a code says more than a symbol
		s.unit = word.unit
	}
	s.entry |= word.entry
	s.exp += word.exp
	s.isScaled = s.isScaled || word.exp != 0
	return true
}
