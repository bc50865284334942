package value

import "unicode/utf8"

const longestDate = 100 // bytes

// dateParts is a date's text taken apart.
type dateParts struct {
	numbers, sizes [3]int
	count          int
	marks          [3]byte // the first mark after each number: punctuation, a space, or Y, M or D for 年, 月 or 日
	ordinals       [3]bool
	month          int  // given by name
	monthAt        int  // how many numbers came before the name
	monthMark      byte // the first mark after the name
	mayBeWeekday   bool // the name is that of a weekday too, and comes first
	ended          bool // a weekday has followed the date
	hasEra         bool
	clock          clock
	hasClock       bool
}

// parse reads text with ASCII digits. A day and month without a year give a date with the year 0.
func (d *date) parse(text []byte, by order) bool {
	var parts dateParts
	*d = date{}
	if len(text) > longestDate || !parts.split(parts.readEra(text)) || !parts.fill(d, by) {
		return false
	}
	d.seconds = parts.clock.seconds
	// Programs that have no type for a day write it as 2022-06-21T00:00:00.
	d.hasTime = parts.hasClock && (!parts.clock.isZeros || parts.sizes[0] != 4)
	return d.valid()
}

// readEra reads the year of 令和5年 or R5.9.14 as the first number, and returns the rest.
func (p *dateParts) readEra(text []byte) []byte {
	if len(text) < 2 || isDigit(text[0]) || isLetter(text[1]) {
		return text
	}
	for _, e := range eras {
		rest, isNamed := cutPrefix(text, e.name)
		if !isNamed {
			if e.letter == "" || !hasPrefix(text, e.letter) {
				continue
			}
			rest, _ = cutPrefix(text[1:], ".")
		}
		rest = skipSpace(rest)
		year, size := leadingInt(rest)
		if hasPrefix(rest, "元") {
			year, size = 1, len("元")
		}
		if year < 1 || year > 99 && e.letter != "" || year > 999 {
			break
		}
		p.addNumber(e.yearZero+year, 4)
		p.hasEra = true
		return rest[size:]
	}
	return text
}

func (p *dateParts) split(text []byte) (ok bool) {
	for len(text) > 0 {
		switch c := text[0]; {
		case isDigit(c):
			n, size := leadingInt(text)
			if size <= 2 && size < len(text) && !isDateMark(text[size]) && mayFollowHour(text[size:]) {
				if rest, isClock := p.readClock(text); isClock {
					text = rest
					continue
				}
			}
			text, ok = text[size:], p.addNumber(n, size)
		case c == ' ' || c == ',' || c == '.' || c == '(' || c == ')':
			p.mark(c)
			text, ok = text[1:], true
		case c == '-' || c == '/' || c == '\'':
			p.mark(c)
			text, ok = text[1:], p.count > 0 || p.month != 0 || p.hasClock
		default:
			text, ok = p.readWord(text)
		}
		if !ok {
			return false
		}
	}
	return true
}

func isDateMark(c byte) bool { return c == ',' || c == '-' || c == '.' || c == '/' }

func (p *dateParts) readClock(text []byte) (rest []byte, ok bool) {
	found, rest, ok := parseClock(text)
	if !ok || p.hasClock {
		return nil, false
	}
	p.clock = found
	p.hasClock = true
	return rest, true
}

func (p *dateParts) addNumber(n, size int) bool {
	if p.count == len(p.numbers) || p.ended {
		return false
	}
	p.numbers[p.count] = n
	p.sizes[p.count] = size
	p.count++
	return true
}

func (p *dateParts) mark(c byte) {
	switch {
	case p.month != 0 && p.monthAt == p.count:
		if p.monthMark <= ' ' {
			p.monthMark = c
		}
	case p.count > 0 && p.marks[p.count-1] <= ' ':
		p.marks[p.count-1] = c
	}
}

// cutUnitMark takes the character that follows a year, month or day in Chinese, Japanese and Korean.
func cutUnitMark(text []byte) (mark byte, rest []byte) {
	r, size := utf8.DecodeRune(text)
	switch r {
	case '年', '년':
		mark = 'Y'
	case '月', '월':
		mark = 'M'
	case '日', '일', '号', '號':
		mark = 'D'
	}
	return mark, text[size:]
}

func (p *dateParts) readWord(text []byte) (rest []byte, ok bool) {
	if p.count > 0 && p.marks[p.count-1] <= ' ' && text[0] >= utf8.RuneSelf {
		// After a whole date with other marks, such a character is a weekday.
		if mark, rest := cutUnitMark(text); mark != 0 && (p.count < 3 || p.marks[1] == 'M') {
			p.mark(mark)
			return rest, true
		}
	}
	size := lettersAtStart(text)
	var buf [2 * longestDate]byte
	lower := appendLower(buf[:0], text[:size])
	if word, known := dateWords[string(lower)]; known {
		rest, _ = cutWord(text[size:], "-feira") // it ends Portuguese weekdays
		return rest, p.addWord(word)
	}
	if tens := tensOf(lower); tens != 0 && size+1 < len(text) && (text[size] == '-' || text[size] == ' ') {
		rest = text[size+1:]
		size = lettersAtStart(rest)
		units := int(dateWords[string(appendLower(buf[:0], rest[:size]))].day)
		return rest[size:], units > 0 && units < 10 && p.addOrdinal(tens+units)
	}
	return p.readClock(text)
}

func lettersAtStart(text []byte) (size int) {
	for size < len(text) && (isLetter(text[size]) || text[size] >= utf8.RuneSelf) {
		size++
	}
	return size
}

func tensOf(word []byte) int {
	switch string(word) {
	case "twenty":
		return 20
	case "thirty":
		return 30
	}
	return 0
}

func (p *dateParts) addOrdinal(day int) bool {
	if !p.addNumber(day, 1) {
		return false
	}
	p.ordinals[p.count-1] = true
	return true
}

func (p *dateParts) addWord(word dateWord) bool {
	atStart := p.count == 0 && p.month == 0
	switch {
	case word.month != 0 && (p.month == 0 || p.mayBeWeekday) && !p.ended:
		p.month = int(word.month)
		p.monthAt = p.count
		p.monthMark = 0
		p.mayBeWeekday = word.isWeekday && atStart
	case word.day != 0:
		return p.addOrdinal(int(word.day))
	case word.isOrdinal && p.count > 0:
		p.ordinals[p.count-1] = true
	case word.isFiller:
	case word.isWeekday:
		p.ended = !atStart
	default:
		return false
	}
	return true
}

// fillYear gives a date the i-th number as its year.
func (p *dateParts) fillYear(d *date, i int) bool {
	d.year = p.numbers[i]
	if p.sizes[i] == 2 {
		d.setShortYear(d.year)
	}
	return (p.sizes[i] == 2 || p.sizes[i] == 4) && d.year > 0 && !p.ordinals[i]
}

// fill gives a zero date the day that the parts name.
func (p *dateParts) fill(d *date, by order) bool {
	n, size, mark := &p.numbers, &p.sizes, p.marks[0]
	switch {
	case p.month != 0 && (p.count < 3 || !p.mayBeWeekday):
		return p.fillByMonthName(d)
	case p.count == 2 && mark == 'M':
		d.setDay(n[0], n[1])
		return true
	case p.count < 2 || size[1] > 2:
		return false
	case p.count == 3 && mark == 'Y':
		d.setDay(n[1], n[2])
		return p.fillYear(d, 0) && p.marks[1] == 'M' && p.marks[2] == 'D'
	case p.count == 3 && p.marks[1] != mark:
		return false
	case mark == ' ':
		d.weak = true
		return p.count == 3 && max(size[0], size[2]) == 4 && p.fillByNumbers(d, by)
	}
	return (mark == '-' || mark == '/' || mark == '.') && p.fillByNumbers(d, by)
}

func (p *dateParts) fillByMonthName(d *date) bool {
	if p.count == 1 {
		d.setDay(p.month, p.numbers[0])
		return p.sizes[0] <= 2
	}
	dayAt, yearAt := 0, 1
	if p.sizes[0] == 4 {
		dayAt, yearAt = 1, 0
	}
	d.setDay(p.month, p.numbers[dayAt])
	return p.fillYear(d, yearAt) && p.count == 2 && p.monthAt < 2 && p.sizes[dayAt] <= 2 && !p.isRangeOfDays()
}

// isRangeOfDays tells "Oct 21-24" from "Oct-21-24" and "Oct 21-2024".
func (p *dateParts) isRangeOfDays() bool {
	from, to := p.numbers[0], p.numbers[1]
	return p.monthAt == 0 && p.marks[0] == '-' && p.monthMark != '-' && from < to && to <= 31
}

// fillByNumbers reads two or three numbers with one kind of mark between them.
func (p *dateParts) fillByNumbers(d *date, by order) bool {
	n, size, mark := &p.numbers, &p.sizes, p.marks[0]
	if size[0] == 4 {
		d.setDay(n[1], n[2])
		d.weak = d.weak || p.hasEra && mark == '-' // H1-2-3 could be a part number
		return p.fillYear(d, 0) && size[2] <= 2
	}
	if p.count == 3 && size[0] == 2 && size[2] <= 2 && (by == yearFirst || n[0] > 31) {
		first := date{month: n[1], day: n[2], weak: true} // 45-10-12 could be a bank's sort code
		if p.fillYear(&first, 0) && first.valid() {
			*d = first
			return true
		}
	}
	// 1.2.10 could be a version or a section.
	d.weak = d.weak || p.count == 3 && size[2] != 4 && mark != '/' && (size[0] != 2 || size[1] != 2)
	d.dotted = mark == '.'
	d.setDay(n[1], n[0])
	switch {
	case n[1] > 12:
		d.setDay(n[0], n[1])
		d.order = monthFirst
	case n[0] > 12:
		d.order = dayFirst
	default:
		d.doubtful = n[0] != n[1]
	}
	return size[0] <= 2 && (p.count == 2 || p.fillYear(d, 2))
}
