package value

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Doubt names the option or type that a field lacks, where setting it would have made a wrong value right.
type Doubt uint8

// The kinds of doubt.
const (
	NoDoubt Doubt = iota
	DoubtSeparator
	DoubtDateOrder
	// DoubtDayNumber is for a field that is not of dates, in which one side is a spreadsheet's number for the other's day.
	DoubtDayNumber
)

const (
	typoLength     = 5
	typoSimilarity = 0.8
	// typoEdits bounds the time spent on two very long texts, which no one compares for typos.
	typoEdits = 10_000
)

// Explain says why two values do not match, as far as they alone can tell. It is ReasonOther if they cannot.
func (m *Matcher) Explain(s *Scratch, annotated, predicted Raw) (Reason, Doubt) {
	if m.class == classNumber && m.direct && plainDigitsDiffer(annotated.Text, predicted.Text) {
		return ReasonOther, NoDoubt
	}
	s.holdSides(annotated.Text, predicted.Text)
	if m.rewrites() {
		annotated = m.rewrite(s, Raw{s.sides[0], annotated.Kind})
		predicted = m.rewrite(s, Raw{s.sides[1], predicted.Kind})
		s.holdSides(annotated.Text, predicted.Text)
	}
	textA, textP := s.sides[0], s.sides[1]
	if m.class <= classNumber && (isDayNumberOf(s, textA, textP) || isDayNumberOf(s, textP, textA)) {
		return ReasonOther, DoubtDayNumber
	}
	switch m.class {
	case classNumber:
		a, p := m.number(s, 0, textA, annotated.Kind), m.number(s, 1, textP, predicted.Kind)
		if a != nil && p != nil {
			return m.explainNumbers(s, a, p)
		}
	case classDate:
		a, p := m.date(s, 0, textA), m.date(s, 1, textP)
		switch {
		case a == nil || p == nil:
		case a.year != 0 && p.year != 0:
			return m.explainDates(s, a, p)
		case a.year != p.year && sameDayOfYear(a, p):
			return ReasonYearMissing, NoDoubt
		}
	}
	return m.explainTexts(s), NoDoubt
}

// plainDigitsDiffer settles the commonest wrong number without reading it in full.
func plainDigitsDiffer(textA, textP []byte) bool {
	a, _, okA := plainNumber(textA)
	p, _, okP := plainNumber(textP)
	a, _ = withoutZeros(a)
	p, _ = withoutZeros(p)
	return okA && okP && a != p
}

// isDayNumberOf reports whether a text is a spreadsheet's number for the day that another text names, in any order.
func isDayNumberOf(s *Scratch, number, text []byte) bool {
	day, written := &s.dates[0], &s.dates[1]
	return day.parseDayNumber(number) && written.parse(s.asciiDigits(text), noOrder) &&
		(sameDate(day.value(dayFirst), written.value(dayFirst)) || sameDate(day.value(monthFirst), written.value(monthFirst)))
}

func (m *Matcher) explainNumbers(s *Scratch, a, p *number) (Reason, Doubt) {
	same := func(a, p *number, decimal byte) bool {
		defer s.rollBack(s.checkpoint())
		return m.Match(s, m.numberValue(s, a, decimal), m.numberValue(s, p, decimal))
	}
	sameDigits := bytes.Equal(a.digits, p.digits)
	if !sameDigits && m.tolerance == (tolerance{}) {
		return ReasonOther, NoDoubt
	}
	signedAlike := *p
	signedAlike.negative = a.negative
	signedAlike.entry = a.entry
	if (a.negative != p.negative || a.entry != p.entry) && same(a, &signedAlike, m.decimal) {
		return ReasonSign, NoDoubt
	}
	for _, decimal := range []byte{'.', ',', 0} {
		if !same(a, p, decimal) {
			continue
		}
		if m.decimalSet {
			return ReasonSeparator, NoDoubt
		}
		return ReasonSeparator, DoubtSeparator
	}
	if sameDigits && a.negative == p.negative && a.expBy(m.decimal) != p.expBy(m.decimal) {
		return ReasonScale, NoDoubt
	}
	p.unit = a.unit
	if same(a, p, m.decimal) {
		return ReasonUnit, NoDoubt
	}
	return ReasonOther, NoDoubt
}

func sameDate(a, p Value) bool { return a.Key == p.Key && dateDetailsFit(a.Detail, p.Detail) }

// explainDates explains s.sides, which were read as a and p.
func (m *Matcher) explainDates(s *Scratch, a, p *date) (Reason, Doubt) {
	if m.order == noOrder && (sameDate(a.value(dayFirst), p.value(dayFirst)) || sameDate(a.value(monthFirst), p.value(monthFirst))) {
		return ReasonDayMonthSwapped, DoubtDateOrder
	}
	swapped := *p
	swapped.setDay(p.day, p.month)
	if p.day <= 12 && sameDate(a.value(m.order), swapped.value(m.order)) {
		return ReasonDayMonthSwapped, NoDoubt
	}
	if m.order == noOrder && (a.shortYear || p.shortYear) {
		reordered := Matcher{class: classDate, order: yearFirst}
		a = reordered.date(s, 0, s.sides[0])
		p = reordered.date(s, 1, s.sides[1])
		if a != nil && p != nil && sameDate(a.value(yearFirst), p.value(yearFirst)) {
			return ReasonOther, DoubtDateOrder
		}
	}
	return ReasonOther, NoDoubt
}

func sameDayOfYear(a, p *date) bool {
	return a.day == p.day && a.month == p.month || (a.doubtful || p.doubtful) && a.day == p.month && a.month == p.day
}

// explainTexts compares s.sides. Case, whitespace and punctuation are each tried alone, so that the reason names
// an option that would cure the mismatch.
func (m *Matcher) explainTexts(s *Scratch) Reason {
	if !lettersDiffer(s.sides[0], s.sides[1]) {
		for i, how := range [...]folding{foldCase, foldWhitespace, foldPunctuation} {
			if how == foldPunctuation && !m.isText {
				break
			}
			if s.sidesEqual(m.folding | how) {
				return ReasonCase + Reason(i)
			}
		}
		if m.class == classText && s.sidesDifferInSeparators() {
			return ReasonSeparator
		}
	}
	s.held = append(s.held[:0], s.fold(s.sides[0], m.folding)...)
	a, p := s.held, s.fold(s.sides[1], m.folding)
	if isPart(a, p) || isPart(p, a) {
		return ReasonPartial
	}
	length := max(utf8.RuneCount(a), utf8.RuneCount(p))
	edits := min(allowedEdits(typoSimilarity, length), typoEdits)
	if length >= typoLength && lettersOf(a).leastEdits(lettersOf(p)) <= edits && s.withinEdits(a, p, edits) {
		return ReasonTypo
	}
	return ReasonOther
}

// sidesDifferInSeparators reports whether s.sides are one number, written with other separators.
func (s *Scratch) sidesDifferInSeparators() bool {
	isSeparator := func(c byte) bool { return c == '.' || c == ',' || c == '\'' || c == ' ' }
	s.held = slices.DeleteFunc(append(s.held[:0], s.sides[0]...), isSeparator)
	s.folded = slices.DeleteFunc(append(s.folded[:0], s.sides[1]...), isSeparator)
	if !bytes.Equal(s.held, s.folded) {
		return false
	}
	a, p := withoutRule.number(s, 0, s.sides[0], record.String), withoutRule.number(s, 1, s.sides[1], record.String)
	return a != nil && p != nil && (a.expBy(0) == p.expBy(0) || a.exp == p.exp)
}

// isPart reports whether whole contains part, other than by chance: a part under half its length must not begin or
// end inside a run of ASCII letters or of digits, as the 0 in 5,500 does.
func isPart(part, whole []byte) bool {
	const mostPlaces = 100 // keeps the time linear where a text repeats itself
	splitsRun := func(at int) bool {
		return at > 0 && at < len(whole) && (isDigit(whole[at-1]) && isDigit(whole[at]) || isLetter(whole[at-1]) && isLetter(whole[at]))
	}
	for from, places := 0, 0; len(part) > 0 && places < mostPlaces; from, places = from+1, places+1 {
		at := bytes.Index(whole[from:], part)
		if at < 0 {
			break
		}
		from += at
		if 2*len(part) >= len(whole) || !splitsRun(from) && !splitsRun(from+len(part)) {
			return true
		}
	}
	return false
}

// lettersDiffer reports a difference in ASCII letters or digits, which no folding removes. It may miss one.
func lettersDiffer(a, b []byte) bool {
	skip := func(text []byte) []byte {
		for len(text) > 0 && text[0] < utf8.RuneSelf && !isLetter(text[0]) && !isDigit(text[0]) {
			text = text[1:]
		}
		return text
	}
	for {
		a = skip(a)
		b = skip(b)
		if len(a) == 0 || len(b) == 0 || a[0]|b[0] >= utf8.RuneSelf {
			return false
		}
		if a[0]|lowerBit != b[0]|lowerBit {
			return true
		}
		a = a[1:]
		b = b[1:]
	}
}
