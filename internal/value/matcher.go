package value

import (
	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Value is a value as its field's rule reads it. The zero Value is no value.
type Value struct {
	// Key is a 64-bit fingerprint of the meaning. Unless both are Fuzzy, values with different keys never match.
	Key uint64
	// Detail is what counts only when both sides have it, such as a unit. Equal keys with equal details always match.
	Detail uint32
	// kept is the position of a fuzzy value in Scratch.kept, from 1.
	kept uint32
}

// Raw is a scalar as an input wrote it.
type Raw struct {
	Text []byte
	Kind record.Kind
}

// Scratch is the working memory of one goroutine. The zero value is ready.
type Scratch struct {
	// Stop, if set, is asked during long comparisons. Once it says true their results mean nothing.
	Stop func() bool

	composed, normal, cased, folded, narrowed []byte
	digits, sides                             [2][]byte
	held                                      []byte
	kept                                      []kept
	keptText                                  []byte
	editor                                    editor
}

// Reset frees the memory of the values parsed so far, which must not be used again.
func (s *Scratch) Reset() { s.kept, s.keptText = s.kept[:0], s.keptText[:0] }

// class keeps the keys of differently read values apart.
type class uint8

const (
	classText class = iota
	classNumber
	classDate
	classBoolean
	classChoice
)

// Mix scatters the bits of x, one to one. It is the finalizer of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// fingerprint returns a key of at least 2, which leaves 0 and 1 to stand for no value.
func fingerprint(c class, x uint64) uint64 { return max(Mix(x+(uint64(c)+1)*0x9e3779b97f4a7c15), 2) }

func textKey(folded []byte) uint64 { return max(xxh3.Hash(folded), 2) }

// Matcher compares the values of one field. It is immutable.
type Matcher struct {
	class           class
	folding         folding
	empty           map[uint64]bool
	choices         map[string]uint64
	decimal         byte // how a doubtful separator is read
	decimalSet      bool
	order           order
	requireCurrency bool
	similarity      float64 // 0: texts must be equal
	tolerance       tolerance
	// direct says that the common spellings need none of the options.
	direct bool
}

// NewMatcher prepares a rule, which should be valid.
func NewMatcher(rule Rule) *Matcher {
	o := rule.Options
	m := &Matcher{decimal: '.', decimalSet: o.DecimalSeparator != nil, requireCurrency: orZero(o.RequireCurrency)}
	if separator := orZero(o.DecimalSeparator); separator != "" {
		m.decimal = separator[0]
	}
	switch orZero(o.DateOrder) {
	case DayFirst:
		m.order = dayFirst
	case MonthFirst:
		m.order = monthFirst
	}
	if orZero(o.IgnoreCase) {
		m.folding |= foldCase
	}
	if orZero(o.IgnoreWhitespace) {
		m.folding |= foldWhitespace
	}
	if similarity := orZero(o.Similarity); similarity < 1 {
		m.similarity = similarity
	}
	var s Scratch
	switch rule.Type {
	case Number, Money:
		m.class, m.tolerance = classNumber, tolerance{orZero(o.Tolerance), orZero(o.RelativeTolerance)}
	case Date:
		m.class = classDate
	case Boolean:
		m.class = classBoolean
	case Choice:
		m.class, m.choices = classChoice, map[string]uint64{}
		// Names as written come last and win, so that ignoring whitespace cannot merge the choices "1 1/2" and "11/2".
		for _, how := range [...]folding{m.folding | foldCase, foldCase} {
			for _, choice := range rule.Choices {
				for _, name := range choice.names() {
					m.choices[string(s.fold(s.normalize([]byte(name)), how))] = fingerprint(classChoice, xxh3.HashString(choice.Value))
				}
			}
		}
	default:
		if orZero(o.IgnorePunctuation) {
			m.folding |= foldPunctuation
		}
	}
	if len(o.EmptyValues) > 0 {
		m.empty = map[uint64]bool{}
		for _, text := range o.EmptyValues {
			m.empty[textKey(s.fold(s.normalize([]byte(text)), m.folding))] = true
		}
	}
	m.direct = m.empty == nil && m.tolerance == tolerance{} && (m.class != classText || m.folding == 0 && m.similarity == 0)
	return m
}

// Fuzzy reports whether the value can match one with another key, by similarity or tolerance.
func (v Value) Fuzzy() bool { return v.kept != 0 }

// Unsettled is the Slack of a fuzzy value, and of a date whose day and month are in doubt.
const Unsettled = ^uint32(0)

// Slack is the part of the Detail that a matching value may lack, or Unsettled. Values without slack match only when
// they are equal. Matching is transitive among values that have no slack or the same, unless that is Unsettled.
func (v Value) Slack() uint32 {
	if v.Fuzzy() || v.Detail&firstBits != 0 {
		return Unsettled
	}
	return v.Detail &^ dayBits
}

// Sense is a fingerprint of the value without its unit or time of day, for comparing across fields.
func (v Value) Sense() uint64 { return v.Key + uint64(v.Detail&dayBits) }

// Parse reads a scalar. The Value is valid until s is Reset.
func (m *Matcher) Parse(s *Scratch, text []byte, kind record.Kind) Value {
	if m.direct {
		switch m.class {
		case classText:
			if isPlain(text) {
				return Value{Key: textKey(text)}
			}
		case classNumber:
			if mantissa, decimals, ok := plainNumber(text); ok && (decimals != 3 || m.decimal == '.') {
				return Value{Key: smallKey(mantissa, -int64(max(decimals, 0)), text[0] == '-')}
			}
		case classDate:
			if d, ok := isoDate(text); ok {
				return d.value(m.order)
			}
		}
	}
	return m.parse(s, text, kind)
}

func (m *Matcher) parse(s *Scratch, text []byte, kind record.Kind) Value {
	text = s.normalize(text)
	if len(text) == 0 || m.empty != nil && m.empty[textKey(s.fold(text, m.folding))] {
		return Value{}
	}
	switch m.class {
	case classNumber:
		if n, ok := m.number(s, 0, text, kind); ok {
			return m.numberValue(s, n.readBy(m.decimal))
		}
	case classDate:
		if d, ok := m.date(s, text); ok && d.year != 0 {
			return d.value(m.order)
		}
	case classBoolean:
		if bit, ok := parseBoolean(s.fold(text, m.folding|foldCase)); ok {
			return Value{Key: fingerprint(classBoolean, bit)}
		}
	case classChoice:
		for _, how := range [...]folding{foldCase, m.folding | foldCase} {
			if key, ok := m.choices[string(s.fold(text, how))]; ok {
				return Value{Key: key}
			}
		}
	}
	text = s.fold(text, m.folding)
	v := Value{Key: textKey(text)}
	if m.similarity > 0 {
		v.kept = s.keepText(text)
	}
	return v
}

func parseBoolean(lower []byte) (bit uint64, ok bool) {
	switch string(lower) {
	case "true", "yes", "y", "1":
		return 1, true
	case "false", "no", "n", "0":
		return 0, true
	}
	return 0, false
}

// number reads normal text, with its digits in the scratch of the given side.
func (m *Matcher) number(s *Scratch, side int, text []byte, kind record.Kind) (number, bool) {
	if unitTrigrams.excludes(text) {
		return number{}, false
	}
	n, ok := parseNumber(s.digits[side][:0], s.narrow(s.fold(text, m.folding&foldWhitespace)), kind == record.Number)
	if ok {
		s.digits[side] = n.digits
	}
	return n, ok
}

func (m *Matcher) numberValue(s *Scratch, n number) Value {
	v := Value{Key: n.key(), Detail: uint32(n.unit)}
	if m.tolerance != (tolerance{}) {
		start := len(s.keptText)
		s.keptText = n.appendTo(s.keptText)
		s.kept = append(s.kept, kept{start: start, end: len(s.keptText), isNumber: true, size: n.roughly(s.keptText[start:])})
		v.kept = uint32(len(s.kept))
	}
	return v
}

// date reads normal text. The date may lack its year.
func (m *Matcher) date(s *Scratch, text []byte) (date, bool) {
	if d, ok := isoDate(text); ok {
		return d, true
	}
	if dateTrigrams.excludes(text) {
		return date{}, false
	}
	text = s.narrow(text)
	if d, ok := compactDate(text); ok {
		return d, true
	}
	d, ok := parseDate(text)
	if !ok && m.folding&foldWhitespace != 0 {
		return parseDate(s.fold(text, foldWhitespace))
	}
	return d, ok
}

// Match reports whether a prediction is right. Both must be values.
func (m *Matcher) Match(s *Scratch, annotated, predicted Value) bool {
	if annotated.Key == predicted.Key {
		return annotated.Detail == predicted.Detail || m.detailsFit(annotated.Detail, predicted.Detail)
	}
	return annotated.kept != 0 && predicted.kept != 0 && m.near(s, annotated, predicted)
}

func (m *Matcher) detailsFit(a, b uint32) bool {
	switch {
	case m.class == classDate:
		return dateDetailsFit(a, b)
	case a == 0 || b == 0:
		return !m.requireCurrency || !unit(a|b).isCurrency()
	}
	return unit(a).fits(unit(b))
}
