package value

import (
	"bytes"
	"sync"
	"unicode"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Profile infers a field's rule from its annotated values, in whatever order they come. The zero value is ready.
type Profile struct {
	values, booleans, dates, numbers int
	doubtful                         int // numbers spelt 1.234 or 1,234
	digitStrings                     int // texts of digits alone
	// These count the values that prove an order of dates, or a decimal separator.
	orders         [monthFirst + 1]int
	points, commas int
	seen           evidence
}

// evidence is a set of things that at least one value showed.
type evidence uint16

const (
	sawIdentifier evidence = 1 << iota
	sawCode                // such as 12G or 12E4
	sawLongDigits
	sawCurrency
	sawWholeCurrency // with a doubtful separator
	sawDoubtfulPoint
	sawDoubtfulComma
)

// longDigits is the length from which digits may be an identifier. Shorter ones are counts and days, where 05 is 5.
const longDigits = 3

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
			p.points++
		} else if decimals < 0 && text[0] != '-' {
			p.addDigits(text)
		}
		return
	}
	if new(date).parseISO(text) {
		p.dates++
		return
	}
	if isBooleanWord(text) {
		p.booleans++
		return
	}
	if prefixTrigrams.excludes(text) && dateTrigrams.excludes(text) {
		return
	}
	s := scratches.Get().(*Scratch)
	p.addText(s, s.normalize(text))
	scratches.Put(s)
}

func (p *Profile) addDigits(text []byte) {
	p.digitStrings++
	p.note(sawLongDigits, len(text) >= longDigits)
	p.note(sawIdentifier, len(text) > 1 && text[0] == '0')
}

func isBooleanWord(text []byte) bool {
	if c := text[0] | lowerBit; c != 't' && c != 'f' && isLetter(c) {
		return false
	}
	text = bytes.TrimSpace(text)
	return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
}

func (p *Profile) addText(s *Scratch, text []byte) {
	digits := s.asciiDigits(text)
	if len(skipDigits(digits)) == 0 {
		p.addDigits(digits)
	}
	p.note(sawIdentifier, looksLikeIdentifier(digits))
	if n := withoutRule.number(s, 0, text, record.String); n != nil {
		p.addNumber(n, bytes.ContainsFunc(text, unicode.IsLetter))
	} else if d := withoutRule.date(s, 0, text); d != nil && d.year != 0 && !d.weak {
		p.dates++
		p.orders[d.order]++
	}
}

func (p *Profile) addNumber(n *number, hasLetters bool) {
	if n.codeLike && hasLetters && !n.unit.isCurrency() {
		p.seen |= sawCode
		return
	}
	p.numbers++
	p.note(sawCurrency, n.unit.isCurrency())
	p.note(sawWholeCurrency, n.wholeCurrency)
	p.note(sawDoubtfulPoint, n.doubtful == '.')
	p.note(sawDoubtfulComma, n.doubtful == ',')
	switch {
	case n.doubtful != 0:
		p.doubtful++
	case n.decimal == '.':
		p.points++
	case n.decimal == ',':
		p.commas++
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
	p.digitStrings += other.digitStrings
	for i, count := range other.orders {
		p.orders[i] += count
	}
	p.points += other.points
	p.commas += other.commas
	p.seen |= other.seen
}

// Values returns how many values were counted.
func (p *Profile) Values() int { return p.values }

// Rule returns the type that fits the values, with the options that they call for.
func (p *Profile) Rule() Rule {
	switch {
	case p.values > 0 && p.booleans == p.values:
		return Rule{Type: Boolean}
	case 2*p.dates > p.values:
		return Rule{Type: Date, Options: Options{DateOrder: p.dateOrder()}}
	case 2*p.numbers <= p.values || p.seen&sawIdentifier != 0:
		return Rule{Type: Text}
	}
	rule := Rule{Type: Number, Options: Options{DecimalSeparator: p.decimalSeparator()}}
	if p.seen&sawCurrency != 0 {
		rule.Type = Money
	} else if p.seen&sawCode != 0 || p.digitStrings == p.values && p.seen&sawLongDigits != 0 {
		rule.Options.StrictDigits = new(true)
	}
	return rule
}

// clearlyMore reports whether a count is at least four in five of the two, so that a few stray values do not matter.
func clearlyMore(count, others int) bool { return count > 0 && count >= 4*others }

func (p *Profile) dateOrder() *string {
	switch {
	case clearlyMore(p.orders[dayFirst], p.orders[monthFirst]):
		return new(DayFirst)
	case clearlyMore(p.orders[monthFirst], p.orders[dayFirst]):
		return new(MonthFirst)
	}
	return nil
}

func (p *Profile) decimalSeparator() *string {
	const bothDoubtful = sawDoubtfulPoint | sawDoubtfulComma
	switch {
	case 2*p.doubtful > p.numbers && p.seen&bothDoubtful == bothDoubtful:
		return new(DecimalNone)
	case clearlyMore(p.points, p.commas):
		return new(DecimalPoint)
	case clearlyMore(p.commas, p.points):
		return new(DecimalComma)
	case p.seen&sawWholeCurrency != 0:
		return new(DecimalNone)
	}
	return nil
}

// ReadsAs reports whether a scalar parses as the type, rather than being compared as text.
// Every value reads as Text, and as Choice, whose choices are not known here.
func ReadsAs(t Type, text []byte, kind record.Kind) bool {
	s := scratches.Get().(*Scratch)
	defer scratches.Put(s)
	text = s.normalize(text)
	switch t {
	case Number, Money:
		return withoutRule.number(s, 0, text, kind) != nil
	case Date:
		d := withoutRule.date(s, 0, text)
		return d != nil && d.year != 0
	case Boolean:
		_, ok := parseBoolean(s.fold(text, foldCase))
		return ok
	}
	return len(text) > 0
}
