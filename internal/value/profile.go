package value

import (
	"bytes"
	"sync"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Profile infers a field's rule from its annotated values, in whatever order they come. The zero value is ready.
type Profile struct {
	values, booleans, dates, numbers int
	doubtful                         int // numbers spelt 1.234 or 1,234
	seen                             evidence
}

// evidence is a set of things that at least one value showed.
type evidence uint16

const (
	sawIdentifier evidence = 1 << iota
	sawCurrency
	sawDayFirst
	sawMonthFirst
	sawPoint // as the decimal separator, beyond doubt
	sawComma
	sawDoubtfulPoint
	sawDoubtfulComma
)

var (
	scratches   = sync.Pool{New: func() any { return new(Scratch) }}
	withoutRule Matcher
)

// Add counts one scalar. Null and blank text count for nothing.
func (p *Profile) Add(text []byte, kind record.Kind) {
	if Blank(text) {
		return
	}
	p.values++
	if kind == record.Number {
		p.numbers++
		return
	}
	if _, decimals, ok := plainNumber(text); ok && decimals != 3 {
		p.numbers++
		if decimals > 0 {
			p.seen |= sawPoint
		} else if looksLikeIdentifier(text) {
			p.seen |= sawIdentifier
		}
		return
	}
	if _, ok := isoDate(text); ok {
		p.dates++
		return
	}
	if isBooleanWord(text) {
		p.booleans++
		return
	}
	if unitTrigrams.excludes(text) && dateTrigrams.excludes(text) {
		return
	}
	s := scratches.Get().(*Scratch)
	p.addText(s, s.normalize(text))
	scratches.Put(s)
}

func isBooleanWord(text []byte) bool {
	if c := text[0] | lowerBit; c != 't' && c != 'f' && isLetter(c) {
		return false
	}
	text = bytes.TrimSpace(text)
	return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
}

func (p *Profile) addText(s *Scratch, text []byte) {
	if looksLikeIdentifier(s.narrow(text)) {
		p.seen |= sawIdentifier
	}
	if n, ok := withoutRule.number(s, 0, text, record.String); ok {
		p.numbers++
		p.note(sawCurrency, n.unit.isCurrency())
		p.note(sawPoint, n.decimal == '.')
		p.note(sawComma, n.decimal == ',')
		p.note(sawDoubtfulPoint, n.doubtful == '.')
		p.note(sawDoubtfulComma, n.doubtful == ',')
		if n.doubtful != 0 {
			p.doubtful++
		}
	} else if d, ok := withoutRule.date(s, text); ok && d.year != 0 {
		p.dates++
		p.note(sawDayFirst, d.order == dayFirst)
		p.note(sawMonthFirst, d.order == monthFirst)
	}
}

func (p *Profile) note(e evidence, shown bool) {
	if shown {
		p.seen |= e
	}
}

// looksLikeIdentifier reports digits, spaced or not, after a 0 or a +: a postcode or a phone number.
func looksLikeIdentifier(text []byte) bool {
	return len(text) > 1 && (text[0] == '0' || text[0] == '+') && len(bytes.TrimLeft(text[1:], "0123456789 ")) == 0
}

// Merge adds the values of another profile.
func (p *Profile) Merge(other *Profile) {
	p.values += other.values
	p.booleans += other.booleans
	p.dates += other.dates
	p.numbers += other.numbers
	p.doubtful += other.doubtful
	p.seen |= other.seen
}

// Values returns how many values were counted.
func (p *Profile) Values() int { return p.values }

// Rule returns the type that fits the values, with the date order or decimal separator that they show.
func (p *Profile) Rule() Rule {
	rule := Rule{Type: Text}
	switch {
	case p.values > 0 && p.booleans == p.values:
		rule.Type = Boolean
	case 2*p.dates > p.values:
		rule.Type = Date
		switch p.seen & (sawDayFirst | sawMonthFirst) {
		case sawDayFirst:
			rule.Options.DateOrder = new(DayFirst)
		case sawMonthFirst:
			rule.Options.DateOrder = new(MonthFirst)
		}
	case 2*p.numbers > p.values && p.seen&sawIdentifier == 0:
		rule.Type = Number
		if p.seen&sawCurrency != 0 {
			rule.Type = Money
		}
		const bothDoubtful = sawDoubtfulPoint | sawDoubtfulComma
		switch proven := p.seen & (sawPoint | sawComma); {
		case 2*p.doubtful > p.numbers && p.seen&bothDoubtful == bothDoubtful:
			rule.Options.DecimalSeparator = new(DecimalNone)
		case proven == sawPoint:
			rule.Options.DecimalSeparator = new(DecimalPoint)
		case proven == sawComma:
			rule.Options.DecimalSeparator = new(DecimalComma)
		}
	}
	return rule
}

// ReadsAs reports whether a scalar parses as the type, rather than being compared as text.
// Every value reads as Text, and as Choice, whose choices are not known here.
func ReadsAs(t Type, text []byte, kind record.Kind) bool {
	s := scratches.Get().(*Scratch)
	defer scratches.Put(s)
	text = s.normalize(text)
	switch t {
	case Number, Money:
		_, ok := withoutRule.number(s, 0, text, kind)
		return ok
	case Date:
		d, ok := withoutRule.date(s, text)
		return ok && d.year != 0
	case Boolean:
		_, ok := parseBoolean(s.fold(text, foldCase))
		return ok
	}
	return len(text) > 0
}
