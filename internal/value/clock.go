package value

import (
	"bytes"
	"unicode/utf8"
)

// clock is a time of day.
type clock struct {
	seconds int
	// isZeros says that it was written 00:00:00.
	isZeros bool
}

type halfOfDay uint8

const (
	wholeDay halfOfDay = iota
	morning
	afternoon
)

// mayFollowHour rules out most of a date's numbers as the start of a time.
func mayFollowHour(text []byte) bool {
	text = skipSpace(text)
	if len(text) < 2 {
		return len(text) == 1 && text[0]|lowerBit == 'h'
	}
	switch first, second := text[0]|lowerBit, text[1]|lowerBit; first {
	case ':', 'h', 'u':
		return true
	case 'a', 'p':
		return second == 'm' || second == '.'
	case 'm', 'n':
		return hasPrefix(text[1:], "id") || hasPrefix(text[1:], "ID") || hasPrefix(text[1:], "oo") || hasPrefix(text[1:], "OO")
	}
	if text[0] < utf8.RuneSelf {
		return false
	}
	_, found := cutPrefix(text, hourMarks...)
	return found
}

// hourMarks follow the hour in Japanese, Chinese and Korean.
var hourMarks = []string{"時", "时", "点", "시"}

// parseClock reads a time of day to the second from the start of text, and skips its fraction and zone.
func parseClock(text []byte) (c clock, rest []byte, ok bool) {
	if seconds, rest, isNamed := cutNamedTime(text); isNamed {
		return clock{seconds: seconds}, skipZone(rest), true
	}
	half, text := cutHalfBefore(text)
	hour, size := leadingInt(text)
	if size == 0 || size > 2 || hour > 23 {
		return clock{}, nil, false
	}
	c.isZeros = hasPrefix(text, "00:00:00")
	c.seconds, rest, ok = cutMinutes(text[size:])
	if half == wholeDay {
		half, rest = cutHalfAfter(rest)
	}
	if half != wholeDay && hour <= 12 {
		hour = hour%12 + 12*int(half-morning)
	}
	c.seconds += hour * 3600
	if seconds, after, isNamed := cutNamedTime(skipSpace(rest)); isNamed && c.seconds == 12*3600 {
		return clock{seconds: seconds}, skipZone(after), true
	}
	rest, isTime := cutWord(skipSpace(rest), "uhr", "uur", "hrs", "h")
	return c, skipZone(rest), (ok || isTime || half != wholeDay) && (half != morning || hour <= 12)
}

func cutNamedTime(text []byte) (seconds int, rest []byte, found bool) {
	if rest, found = cutWord(text, "noon"); found {
		return 12 * 3600, rest, true
	}
	rest, found = cutWord(text, "midnight")
	return 0, rest, found
}

// cutMinutes reads what follows the hour of 14:30:05.25, 14h30 or 14時30分5秒. It returns text if there is no such thing.
func cutMinutes(text []byte) (seconds int, rest []byte, found bool) {
	if rest, found = cutPrefix(text, hourMarks...); found {
		minutes, rest := cutCount(rest, "分", "분")
		seconds, rest = cutCount(rest, "秒", "초")
		return 60*minutes + seconds, rest, true
	}
	rest = text
	for scale := 60; scale > 0 && len(rest) > 0 && (rest[0] == ':' || rest[0] == 'h' && !found); scale /= 60 {
		n, size := leadingInt(rest[1:])
		if size != 2 || n > 59 {
			return 0, text, false
		}
		seconds += n * scale
		rest = rest[3:]
		found = true
	}
	if found && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && isDigit(rest[1]) {
		rest = skipDigits(rest[1:])
	}
	return seconds, rest, found
}

// cutCount reads minutes or seconds before one of their marks. It returns 0 and text if there are none.
func cutCount(text []byte, marks ...string) (n int, rest []byte) {
	n, size := leadingInt(skipSpace(text))
	rest, found := cutPrefix(skipSpace(text)[size:], marks...)
	if !found || size == 0 || n > 59 {
		return 0, text
	}
	return n, rest
}

func cutHalfBefore(text []byte) (halfOfDay, []byte) {
	if rest, found := cutPrefix(text, "午前", "上午", "오전"); found {
		return morning, skipSpace(rest)
	}
	if rest, found := cutPrefix(text, "午後", "下午", "오후"); found {
		return afternoon, skipSpace(rest)
	}
	return wholeDay, text
}

func cutHalfAfter(text []byte) (halfOfDay, []byte) {
	if rest, found := cutWord(skipSpace(text), "am", "a.m", "a. m"); found {
		return morning, rest
	}
	if rest, found := cutWord(skipSpace(text), "pm", "p.m", "p. m"); found {
		return afternoon, rest
	}
	return wholeDay, text
}

// cutWord returns what follows the first of the words that text starts with, in any case, and its full stop.
func cutWord(text []byte, words ...string) (rest []byte, found bool) {
	for _, word := range words {
		n := len(word)
		if len(text) >= n && text[0]|lowerBit == word[0]|lowerBit && bytes.EqualFold(text[:n], []byte(word)) && (len(text) == n || !isLetter(text[n])) {
			return bytes.TrimPrefix(text[n:], []byte{'.'}), true
		}
	}
	return text, false
}

// skipZone skips an abbreviation such as Z or CEST, an offset, or the two together.
func skipZone(text []byte) []byte {
	const longestName, longestOffset = 5, len("+00:00")
	text = skipSpace(text)
	rest := text
	for len(rest) > 0 && (rest[0]-'A' < 26 || rest[0] == 'z') {
		rest = rest[1:]
	}
	name := text[:len(text)-len(rest)]
	var buf [longestName]byte
	if len(name) > longestName || lettersAtStart(rest) > 0 || len(rest) > 0 && dateWords[string(appendLower(buf[:0], name))].month != 0 {
		return text
	}
	offset := skipSpace(rest)
	if len(offset) < 2 || offset[0] != '+' && offset[0] != '-' {
		return rest
	}
	after := bytes.TrimLeft(offset[1:], "0123456789:")
	if size := len(offset) - len(after); size == 1 || size > longestOffset || len(after) > 0 && after[0] != ' ' {
		return rest
	}
	return after
}
