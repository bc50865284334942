package value

import (
	"encoding/binary"
	"time"
)

// date is a calendar day as written, with its time of day.
type date struct {
	year, month, day int // year is 0 where the text has none
	seconds          int
	hasTime          bool
	// shortYear says that the year has two digits, and so no century.
	shortYear bool
	// order is what the text proves of the order in which numeric dates are written.
	order order
	// doubtful says that day and month could be the other way round. They are held day first until read by a rule.
	doubtful bool
	dotted   bool
	// weak says that the text could as well be something else, such as a version. It is a date only in a field of dates.
	weak bool
}

type order uint8

const (
	noOrder order = iota
	dayFirst
	monthFirst
	yearFirst
)

// orderNames has each order as the option dateOrder spells it.
var orderNames = [...]string{dayFirst: DayFirst, monthFirst: MonthFirst, yearFirst: YearFirst}

// The detail of a date is its time of day and the ways in which it can match. Its key leaves open which of
// the two numbers is the day, so that 03/04/2024 can match 03.04.2024 by spelling, and that 2024-04-03 by meaning.
// From 1900 to 2099 it leaves the century open too, so that 07/23/58 can match in either.
const (
	timeMask     = 1<<17 - 1 // the seconds plus one, or 0
	anyCentury   = 1 << 17
	otherCentury = 1 << 18 // than that of usualYear
	lowerIsDay   = 1 << 20
	lowerIsFirst = 1 << 22
	dayBits      = 3 * lowerIsDay // each of the two has its opposite in the next bit
	firstBits    = 3 * lowerIsFirst
	wayBits      = dayBits | firstBits
)

// usualYear returns the year from 1969 to 2068 that ends in two digits, as POSIX has it.
func usualYear(digits int) int { return 1969 + (digits+31)%100 }

func (d *date) setShortYear(digits int) {
	d.year = usualYear(digits)
	d.shortYear = true
}

func (d *date) setDay(month, day int) {
	d.month = month
	d.day = day
}

func (d *date) value(by order) Value {
	year, low, high, detail := d.year, d.month, d.day, 0
	if d.day <= 12 && d.day != d.month {
		low, high = min(low, high), max(low, high)
		isOrdered := by == dayFirst || by == monthFirst
		day := d.day
		if d.doubtful && by == monthFirst {
			day = d.month
		}
		if !d.doubtful || isOrdered || d.dotted {
			detail = lowerIsDay
		}
		if d.doubtful && !isOrdered {
			detail |= lowerIsFirst
		}
		if day == high {
			detail <<= 1
		}
	}
	if d.hasTime {
		detail |= d.seconds + 1
	}
	if d.shortYear {
		detail |= anyCentury
	} else if (d.year < 1969 || d.year > 2068) && d.year >= 1900 && d.year <= 2099 {
		detail |= otherCentury
		year = usualYear(d.year % 100)
	}
	return Value{Key: fingerprint(classDate, uint64(year<<16|low<<8|high)), Detail: uint32(detail)}
}

func dateDetailsFit(a, b uint32) bool {
	timeA, timeB := a&timeMask, b&timeMask
	timesFit := timeA == timeB || timeA == 0 || timeB == 0
	centuriesFit := (a|b)&anyCentury != 0 || (a^b)&otherCentury == 0
	return timesFit && centuriesFit && (a&b&wayBits != 0 || (a|b)&wayBits == 0)
}

var monthLengths = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func (d *date) valid() bool {
	if d.month < 1 || d.month > 12 || d.day < 1 {
		return false
	}
	if d.month == 2 && d.year%4 == 0 && (d.year%100 != 0 || d.year%400 == 0) {
		return d.day <= 29
	}
	return d.day <= monthLengths[d.month-1]
}

// parseISO reads the common spelling, 2022-06-21.
func (d *date) parseISO(text []byte) bool {
	return len(text) == 10 && text[4] == '-' && text[7] == '-' && d.parseDigits(text[:4], text[5:7], text[8:])
}

// parseCompact reads 20220621, and 220621 where the year comes first. Only a field of dates can tell them from numbers.
func (d *date) parseCompact(text []byte, by order) bool {
	if len(text) == 6 && by == yearFirst && d.parseDigits([]byte{'2', '0', text[0], text[1]}, text[2:4], text[4:]) {
		d.setShortYear(d.year % 100)
		return true
	}
	return len(text) == 8 && d.parseDigits(text[:4], text[4:6], text[6:])
}

// parseDayNumber reads the count of days by which spreadsheets store a date, with the time of day as its fraction.
// Only five digits are taken for one, so that no year, day or small count is.
func (d *date) parseDayNumber(text []byte) bool {
	const first, last, secondsPerDay = 10_000, 73_050, 24 * 3600 // from May 1927 to the end of 2099
	if len(text) < 5 || !isDigit(text[2]) {
		return false
	}
	days, size := leadingInt(text)
	fraction := text[size:]
	if days < first || days > last || len(fraction) > 0 && fraction[0] != '.' && fraction[0] != ',' {
		return false
	}
	seconds, scale := 0.5, float64(secondsPerDay)
	for _, c := range fraction[min(1, len(fraction)):] {
		if !isDigit(c) {
			return false
		}
		scale /= 10
		seconds += float64(c-'0') * scale
	}
	moment := time.Date(1899, time.December, 30+days, 0, 0, int(seconds), 0, time.UTC)
	*d = date{year: moment.Year(), month: int(moment.Month()), day: moment.Day(), seconds: int(seconds) % secondsPerDay}
	d.hasTime = d.seconds != 0
	return true
}

func (d *date) parseDigits(year, month, day []byte) bool {
	w := uint64(binary.LittleEndian.Uint32(year)) | uint64(binary.LittleEndian.Uint16(month))<<32 | uint64(binary.LittleEndian.Uint16(day))<<48
	w ^= ones * '0'
	pairs := w*10 + w>>8
	*d = date{year: int(byte(pairs))*100 + int(byte(pairs>>16)), month: int(byte(pairs >> 32)), day: int(byte(pairs >> 48))}
	return nonDigits(w) == 0 && d.year > 0 && d.valid()
}

// leadingInt reads up to five digits.
func leadingInt(text []byte) (n, size int) {
	for ; size < len(text) && size < 5 && isDigit(text[size]); size++ {
		n = n*10 + int(text[size]-'0')
	}
	return n, size
}
