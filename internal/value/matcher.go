package value

import (
	"regexp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Value is a value as its field's rule reads it. The zero Value is no value.
type Value struct {
	// Key is a 64-bit fingerprint of the meaning. Values with different keys match only if both are Fuzzy, or one has Several readings.
	Key uint64
	// Detail is what counts only when both sides have it, such as a unit. Equal keys with equal details always match.
	Detail uint32
	// kept is the position of a fuzzy value in Scratch.kept, from 1; or see several.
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
	// Work counts the steps that comparing texts has taken, each of a few instructions.
	Work int64
	// Refuse, if set, is told of a value whose comparison would bring Work past MostWork. That result means nothing.
	Refuse   func(Value)
	MostWork int64

	composed, normal, cased, folded, ascii []byte
	sides                                  [2][]byte
	numbers                                [2]number
	dates                                  [2]date
	held                                   []byte
	kept                                   []kept
	keptText                               []byte
	readings                               []Value
	readingEnds                            []int
	editor                                 editor
}

// checkpoint is how much a Scratch holds of the values parsed so far.
type checkpoint struct{ kept, keptText, readings, readingEnds int }

func (s *Scratch) checkpoint() checkpoint {
	return checkpoint{len(s.kept), len(s.keptText), len(s.readings), len(s.readingEnds)}
}

// rollBack frees the memory of the values parsed since the checkpoint.
func (s *Scratch) rollBack(to checkpoint) {
	s.kept = s.kept[:to.kept]
	s.keptText = s.keptText[:to.keptText]
	s.readings = s.readings[:to.readings]
	s.readingEnds = s.readingEnds[:to.readingEnds]
}

// Reset frees the memory of the values parsed so far, which must not be used again.
func (s *Scratch) Reset() { s.rollBack(checkpoint{}) }

// class keeps the keys of differently read values apart.
type class uint8

const (
	classText class = iota
	classNumber
	classDate
	classBoolean
	classChoice
	classSeveral
	classUnreadable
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
	class class
	// direct says that the common spellings need none of the options.
	direct          bool
	folding         folding
	isText, isMoney bool // by the field's type
	empty           map[uint64]bool
	removals        []*regexp.Regexp
	aliases         names[[]byte]     // of the normal text that each stands for
	choices         names[uint64]     // of keys
	choiceValues    map[uint64]string // by key
	decimal         byte              // how a doubtful separator is read
	decimalSet      bool
	strictDigits    bool
	order           order
	requireCurrency bool
	similarity      float64 // 0: texts must be equal
	tolerance       tolerance
}

var classOfType = map[Type]class{Number: classNumber, Money: classNumber, Date: classDate, Boolean: classBoolean, Choice: classChoice}

// NewMatcher prepares a rule, which should be valid.
func NewMatcher(rule Rule) *Matcher {
	o := rule.Options
	m := &Matcher{
		class: classOfType[rule.ComparedAs()], isText: rule.Type == Text, isMoney: rule.Type == Money,
		decimal: '.', decimalSet: o.DecimalSeparator != nil, strictDigits: orZero(o.StrictDigits), requireCurrency: orZero(o.RequireCurrency),
		order: order(max(0, slices.Index(orderNames[:], orZero(o.DateOrder)))),
	}
	if separator := orZero(o.DecimalSeparator); separator != "" {
		m.decimal = separator[0]
	}
	if orZero(o.IgnoreCase) {
		m.folding |= foldCase
	}
	if orZero(o.IgnoreWhitespace) {
		m.folding |= foldWhitespace
	}
	if orZero(o.IgnorePunctuation) && m.isText {
		m.folding |= foldPunctuation
	}
	if similarity := orZero(o.Similarity); similarity < 1 {
		m.similarity = similarity
	}
	if m.class == classNumber {
		m.tolerance = tolerance{orZero(o.Tolerance), orZero(o.RelativeTolerance)}
	}
	m.addTexts(rule)
	m.direct = m.empty == nil && !m.rewrites() && m.tolerance == tolerance{} && (m.class != classText || m.folding == 0 && m.similarity == 0)
	return m
}

// addTexts prepares the texts that a rule lists.
func (m *Matcher) addTexts(rule Rule) {
	var s Scratch
	for _, pattern := range rule.Options.Remove {
		if compiled, err := compileRemoval(pattern, m.folding&foldCase != 0); err == nil {
			m.removals = append(m.removals, compiled)
		}
	}
	if len(rule.Options.EmptyValues) > 0 {
		m.empty = map[uint64]bool{}
		for _, text := range rule.Options.EmptyValues {
			m.empty[textKey(s.fold(s.normalize([]byte(text)), m.folding))] = true
		}
	}
	m.choiceValues = map[uint64]string{}
	m.choices = newNames(m, rule.Choices, func(value string) uint64 {
		key := fingerprint(classChoice, xxh3.HashString(value))
		m.choiceValues[key] = Normalize(value)
		return key
	})
	m.aliases = newNames(m, rule.Options.ValueAliases, func(value string) []byte {
		text, _ := m.remove(s.normalize([]byte(value)))
		return slices.Clone(text)
	})
}

// Fuzzy reports whether the value can match one with another key, by similarity or tolerance.
func (v Value) Fuzzy() bool { return int32(v.kept) > 0 }

// Exact reports whether the value is neither Fuzzy nor has Several readings.
func (v Value) Exact() bool { return v.kept == 0 }

// Unsettled is the Slack of a value that is not Exact, and of a date whose day and month are in doubt.
const Unsettled = ^uint32(0)

// Slack is the part of the Detail that a matching value may lack, or Unsettled. Values without slack match only when
// they are equal. Matching is transitive among values that have no slack or the same, unless that is Unsettled.
func (v Value) Slack() uint32 {
	if !v.Exact() || v.Detail&firstBits != 0 {
		return Unsettled
	}
	return v.Detail &^ dayBits
}

// Sense is a fingerprint of the value without its unit or time of day, for comparing across fields.
func (v Value) Sense() uint64 { return v.Key + uint64(v.Detail&(dayBits|otherCentury)) }

// Parse reads a scalar. The Value is valid until s is Reset.
func (m *Matcher) Parse(s *Scratch, text []byte, kind record.Kind) Value {
	if m.direct {
		switch m.class {
		case classText:
			if isPlain(text) {
				return Value{Key: textKey(text)}
			}
		case classNumber:
			mantissa, decimals, ok := plainNumber(text)
			if !ok || m.strictDigits && text[0] <= '0' {
				break
			}
			v := Value{Key: smallKey(mantissa, -int64(max(decimals, 0)), text[0] == '-')}
			if decimals != 3 || kind == record.Number || !isDoubtful(text) {
				return v
			}
			if m.decimal == '.' {
				v.Detail = readAsDecimal
				return v
			}
		case classDate:
			if d := &s.dates[0]; d.parseISO(text) {
				return d.value(m.order)
			}
		}
	}
	return m.parse(s, text, kind)
}

// isDoubtful reports whether a plain number with three decimals could have thousands instead.
func isDoubtful(text []byte) bool {
	if text[0] == '-' {
		text = text[1:]
	}
	return len(text) <= len("999.999") && text[0] != '0'
}

func (m *Matcher) parse(s *Scratch, text []byte, kind record.Kind) Value {
	text = s.normalize(text)
	if m.isEmpty(s, text) {
		return Value{}
	}
	if m.rewrites() {
		raw := m.rewrite(s, Raw{text, kind})
		if m.isEmpty(s, raw.Text) {
			return Value{}
		}
		return m.read(s, raw.Text, raw.Kind)
	}
	return m.read(s, text, kind)
}

func (m *Matcher) isEmpty(s *Scratch, text []byte) bool {
	return len(text) == 0 || m.empty != nil && m.empty[textKey(s.fold(text, m.folding))]
}

func (m *Matcher) rewrites() bool { return m.removals != nil || m.aliases.tables != nil }

// rewrite applies the options remove and valueAliases to normal text.
func (m *Matcher) rewrite(s *Scratch, raw Raw) Raw {
	if rest, changed := m.remove(raw.Text); changed {
		raw = Raw{rest, record.String}
	}
	if value, found := m.aliases.find(s, raw.Text); found {
		raw = Raw{value, record.String}
	}
	return raw
}

// read reads normal text by the field's type, or failing that as text.
func (m *Matcher) read(s *Scratch, text []byte, kind record.Kind) Value {
	if v, ok := m.readByType(s, text, kind); ok {
		return v
	}
	text = s.fold(text, m.folding)
	v := Value{Key: textKey(text)}
	if m.similarity > 0 {
		v.kept = s.keepText(text)
	}
	return v
}

func (m *Matcher) readByType(s *Scratch, text []byte, kind record.Kind) (Value, bool) {
	switch m.class {
	case classNumber:
		if n := m.number(s, 0, text, kind); n != nil {
			return m.numberValue(s, n, m.decimal), true
		}
	case classDate:
		if d := m.date(s, 0, text); d != nil && d.year != 0 {
			return d.value(m.order), true
		}
	case classBoolean:
		bit, ok := parseBoolean(s.fold(text, m.folding|foldCase))
		return Value{Key: fingerprint(classBoolean, bit)}, ok
	case classChoice:
		key, ok := m.choices.find(s, text)
		return Value{Key: key}, ok
	}
	return Value{}, false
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

// number reads normal text into the scratch of the given side. It returns nil if the text is no number.
func (m *Matcher) number(s *Scratch, side int, text []byte, kind record.Kind) *number {
	n := &s.numbers[side]
	if prefixTrigrams.excludes(text) {
		return nil
	}
	if m.folding&foldWhitespace != 0 {
		text = s.fold(text, foldWhitespace)
	}
	if !n.parse(text, m.isMoney) && (isPlain(text) || !n.parse(s.asciiDigits(text), m.isMoney)) {
		return nil
	}
	if kind == record.Number {
		n.doubtful = 0
	} else if m.strictDigits && n.codeLike {
		return nil
	}
	return n
}

// numberValue returns a number as the given decimal separator reads it.
func (m *Matcher) numberValue(s *Scratch, n *number, decimal byte) Value {
	switch {
	case n.doubtful != decimal || n.doubtful == 0:
		return m.settledValue(s, n, n.expBy(decimal), 0)
	case n.wholeCurrency:
		// Rp 64.000 is 64,000, and is also what a bare 64.000 was copied from.
		return s.AnyOf(m.settledValue(s, n, n.expBy(decimal), 0), m.settledValue(s, n, n.exp, sameSpelling))
	}
	return m.settledValue(s, n, n.exp, readAsDecimal)
}

func (m *Matcher) settledValue(s *Scratch, n *number, exp int64, flags uint32) Value {
	v := Value{Key: n.key(exp), Detail: uint32(n.unit) | n.entry | flags}
	if m.tolerance != (tolerance{}) {
		v.kept = s.keepNumber(n, exp)
	}
	return v
}

// date reads normal text into the scratch of the given side. It returns nil if the text is no date, which may lack its year.
func (m *Matcher) date(s *Scratch, side int, text []byte) *date {
	d := &s.dates[side]
	if d.parseISO(text) {
		return d
	}
	if dateTrigrams.excludes(text) {
		return nil
	}
	if d.parse(text, m.order) {
		return d
	}
	ascii := s.asciiDigits(text)
	if d.parseCompact(ascii, m.order) || d.parseDayNumber(ascii) || len(ascii) < len(text) && d.parse(ascii, m.order) ||
		m.folding&foldWhitespace != 0 && d.parse(s.fold(ascii, foldWhitespace), m.order) {
		return d
	}
	return nil
}

// Match reports whether a prediction is right. Both must be values.
func (m *Matcher) Match(s *Scratch, annotated, predicted Value) bool {
	switch {
	case annotated.Key == predicted.Key:
		return annotated.Detail == predicted.Detail || m.detailsFit(annotated.Detail, predicted.Detail)
	case (annotated.kept|predicted.kept)&several != 0:
		return m.matchAny(s, annotated, predicted)
	}
	return annotated.kept != 0 && predicted.kept != 0 && m.near(s, annotated, predicted)
}

func (m *Matcher) detailsFit(a, b uint32) bool {
	if m.class == classDate {
		return dateDetailsFit(a, b)
	}
	unitA, unitB := unit(a&unitMask), unit(b&unitMask)
	switch {
	case (a^b)&entryBits != 0, (a|b)&sameSpelling != 0 && (a|b)&readAsDecimal == 0:
		return false
	case unitA == 0 || unitB == 0:
		return !m.requireCurrency || !(unitA | unitB).isCurrency()
	}
	return unitA.fits(unitB)
}
