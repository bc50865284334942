package value

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

// date is a calendar day as written, with its time of day.
type date struct {
	year, month, day int // year is 0 where the text has none
	seconds          int
	// order is how the text put day and month, if it wrote both as numbers before the year.
	order order
	// doubtful says that day and month could be the other way round. They are held day first until read by a rule.
	doubtful bool
	dotted   bool
}

type order uint8

const (
	noOrder order = iota
	dayFirst
	monthFirst
)

const longestDate = 80 // bytes

// The detail of a date is its time of day and the ways in which it can match. Its key leaves open which of
// the two numbers is the day, so that 03/04/2024 can match 03.04.2024 by spelling, and that 2024-04-03 by meaning.
const (
	timeMask     = 1<<20 - 1
	lowerIsDay   = 1 << 20
	lowerIsFirst = 1 << 22
	dayBits      = 3 * lowerIsDay // each of the two has its opposite in the next bit
	firstBits    = 3 * lowerIsFirst
)

func (d date) swapped() date {
	d.day, d.month = d.month, d.day
	return d
}

func (d date) value(by order) Value {
	low, high, ways := d.month, d.day, 0
	if d.day <= 12 && d.day != d.month {
		low, high = min(low, high), max(low, high)
		if d.doubtful && by == monthFirst {
			d = d.swapped()
		}
		if !d.doubtful || by != noOrder || d.dotted {
			ways = lowerIsDay
		}
		if d.doubtful && by == noOrder {
			ways |= lowerIsFirst
		}
		if d.day == high {
			ways <<= 1
		}
	}
	return Value{Key: fingerprint(classDate, uint64(d.year<<16|low<<8|high)), Detail: uint32(ways | d.seconds)}
}

func dateDetailsFit(a, b uint32) bool {
	timeA, timeB := a&timeMask, b&timeMask
	return (timeA == timeB || timeA == 0 || timeB == 0) && (a&b > timeMask || a|b <= timeMask)
}

var monthLengths = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func (d date) valid() bool {
	if d.month < 1 || d.month > 12 || d.day < 1 {
		return false
	}
	if d.month == 2 && d.year%4 == 0 && (d.year%100 != 0 || d.year%400 == 0) {
		return d.day <= 29
	}
	return d.day <= monthLengths[d.month-1]
}

// isoDate reads the common spelling, 2022-06-21.
func isoDate(text []byte) (date, bool) {
	if len(text) != 10 || text[4] != '-' || text[7] != '-' {
		return date{}, false
	}
	return dateOf(text[:4], text[5:7], text[8:])
}

// compactDate reads 20220621, which only a field known to hold dates can tell from a number.
func compactDate(text []byte) (date, bool) {
	if len(text) != 8 {
		return date{}, false
	}
	return dateOf(text[:4], text[4:6], text[6:])
}

func dateOf(year, month, day []byte) (date, bool) {
	w := uint64(binary.LittleEndian.Uint32(year)) | uint64(binary.LittleEndian.Uint16(month))<<32 | uint64(binary.LittleEndian.Uint16(day))<<48
	w ^= ones * '0'
	pairs := w*10 + w>>8
	found := date{year: int(byte(pairs))*100 + int(byte(pairs>>16)), month: int(byte(pairs >> 32)), day: int(byte(pairs >> 48))}
	return found, nonDigits(w) == 0 && found.year > 0 && found.valid()
}

// leadingInt reads up to five digits.
func leadingInt(text []byte) (n, size int) {
	for ; size < len(text) && size < 5 && isDigit(text[size]); size++ {
		n = n*10 + int(text[size]-'0')
	}
	return n, size
}

// The words of dates: English, German, French, Spanish, Italian, Portuguese, Dutch and Indonesian months.
var (
	monthNames = [...]string{
		"january jan januar jänner janvier janv enero ene gennaio janeiro januari",
		"february feb februar février fevrier févr fév febrero febbraio fevereiro fev februari",
		"march mar märz mär mrz mars marzo março maart mrt maret",
		"april apr avril avr abril abr aprile",
		"may mai mayo maggio maio mei",
		"june jun juni juin junio giugno junho",
		"july jul juli juillet juil julio luglio julho",
		"august aug août aout agosto ago augustus agustus",
		"september sep sept septembre septiembre settembre setembro",
		"october oct oktober okt octobre octubre ottobre outubro",
		"november nov novembre noviembre novembro",
		"december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro desember", //nolint:misspell // French without its accent
	}
	fillerWords = "st nd rd th er of the de del at t " +
		"monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun"
	dateWords    = map[string]int{} // the month, or 0 for a word that says nothing
	dateTrigrams trigramSet
)

func init() {
	for month, words := range append([]string{fillerWords}, monthNames[:]...) {
		for word := range strings.FieldsSeq(words) {
			dateWords[word] = month
			dateTrigrams.add(word)
		}
	}
}

// dateParts is a date's text taken apart.
type dateParts struct {
	numbers, sizes [3]int
	count          int
	marks          [3]byte // the first mark after each number: punctuation, a space, or Y, M or D for 年, 月 or 日
	month          int     // given by name
	monthAt        int     // how many numbers came before the name
}

// parseDate reads narrow text. A day and month without a year give a date with the year 0.
func parseDate(text []byte) (date, bool) {
	if len(text) > longestDate {
		return date{}, false
	}
	seconds := 0
	if colon := bytes.IndexByte(text, ':'); colon >= 0 {
		start := colon
		for start > 0 && isDigit(text[start-1]) {
			start--
		}
		var ok bool
		if seconds, ok = parseTime(text[start:]); !ok {
			return date{}, false
		}
		text = text[:start]
	}
	var parts dateParts
	if !parts.split(text) {
		return date{}, false
	}
	d, ok := parts.date()
	d.seconds = seconds
	return d, ok && d.valid()
}

func (p *dateParts) split(text []byte) bool {
	for len(text) > 0 {
		size := 1
		switch c := text[0]; {
		case isDigit(c):
			if p.count == len(p.numbers) {
				return false
			}
			p.numbers[p.count], size = leadingInt(text)
			p.sizes[p.count] = size
			p.count++
		case c == ' ' || c == ',' || c == '-' || c == '.' || c == '/' || c == '\'':
			if p.count == 0 && p.month == 0 && c != ' ' && c != ',' && c != '.' {
				return false
			}
			p.mark(c)
		default:
			for size < len(text) && (isLetter(text[size]) || text[size] >= utf8.RuneSelf) {
				size++
			}
			if !p.word(text[:size]) {
				return false
			}
		}
		text = text[size:]
	}
	return true
}

func (p *dateParts) mark(c byte) {
	if p.count > 0 && p.marks[p.count-1] <= ' ' {
		p.marks[p.count-1] = c
	}
}

func (p *dateParts) word(word []byte) bool {
	switch string(word) {
	case "年", "년":
		p.mark('Y')
	case "月", "월":
		p.mark('M')
	case "日", "일":
		p.mark('D')
	default:
		var buf [2 * longestDate]byte
		month, known := dateWords[string(appendLower(buf[:0], word))]
		if !known || month != 0 && p.month != 0 {
			return false
		}
		if month != 0 {
			p.month, p.monthAt = month, p.count
		}
	}
	return true
}

// year reads the i-th number as a year. Two digits stand for 1969 to 2068, as in POSIX.
func (p *dateParts) year(i int) (int, bool) {
	n := p.numbers[i]
	if p.sizes[i] == 2 {
		return 1969 + (n+31)%100, true
	}
	return n, p.sizes[i] == 4 && n > 0
}

func (p *dateParts) date() (d date, ok bool) {
	n, size, mark := p.numbers, p.sizes, p.marks[0]
	switch {
	case p.month != 0 && p.count == 1:
		return date{month: p.month, day: n[0]}, size[0] <= 2
	case p.month != 0:
		yearAt := 1
		if size[0] == 4 {
			yearAt = 0
		}
		d = date{month: p.month, day: n[1-yearAt]}
		d.year, ok = p.year(yearAt)
		return d, ok && p.count == 2 && p.monthAt < 2 && size[1-yearAt] <= 2
	case p.count == 2 && mark == 'M':
		return date{month: n[0], day: n[1]}, true
	case p.count < 2 || size[1] > 2:
		return date{}, false
	case p.count == 3 && p.marks == [3]byte{'Y', 'M', 'D'}:
		d = date{month: n[1], day: n[2]}
		d.year, ok = p.year(0)
		return d, ok
	case mark != '-' && mark != '/' && mark != '.' || p.count == 3 && p.marks[1] != mark:
		return date{}, false
	case size[0] == 4:
		return date{year: n[0], month: n[1], day: n[2]}, n[0] > 0 && size[2] <= 2
	}
	d, ok = date{day: n[0], month: n[1], order: dayFirst, dotted: mark == '.'}, true
	if p.count == 3 {
		d.year, ok = p.year(2)
		// 1.2.10 is a version or a section.
		ok = ok && (size[2] == 4 || mark == '/' || size[0] == 2 && size[1] == 2)
	}
	if d.month > 12 {
		d = d.swapped()
		d.order = monthFirst
	} else if d.day <= 12 {
		d.order, d.doubtful = noOrder, d.day != d.month
	}
	return d, ok && size[0] <= 2
}

// parseTime reads a time of day to the second, and skips its fraction and zone.
func parseTime(text []byte) (seconds int, ok bool) {
	hour, size := leadingInt(text)
	if size == 0 || size > 2 || hour > 23 {
		return 0, false
	}
	text = text[size:]
	for scale := 60; scale > 0 && len(text) > 0 && text[0] == ':'; scale /= 60 {
		n, size := leadingInt(text[1:])
		if size != 2 || n > 59 {
			return 0, false
		}
		seconds, text = seconds+n*scale, text[3:]
	}
	if len(text) > 0 && (text[0] == '.' || text[0] == ',') {
		text = bytes.TrimLeft(text[1:], "0123456789")
	}
	text = bytes.TrimLeft(text, " ")
	for i, half := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if len(text) >= len(half) && bytes.EqualFold(text[:len(half)], []byte(half)) && hour <= 12 &&
			(len(text) == len(half) || !isLetter(text[len(half)])) {
			hour, text = hour%12+i%2*12, bytes.TrimLeft(text[len(half):], " ")
			break
		}
	}
	return hour*3600 + seconds, isZone(text)
}

// isZone reports whether text is empty, an abbreviation such as Z or CEST, an offset, or the two together.
func isZone(text []byte) bool {
	const longestName, longestOffset = 5, len("+00:00")
	offset := bytes.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZz")
	if len(text)-len(offset) > longestName {
		return false
	}
	offset = bytes.TrimLeft(offset, " ")
	return len(offset) == 0 || (offset[0] == '+' || offset[0] == '-') && len(offset) > 1 && len(offset) <= longestOffset &&
		len(bytes.TrimLeft(offset[1:], "0123456789:")) == 0
}
