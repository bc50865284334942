package value

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/record"
)

// Match says how a correct value matched: exactly, or by what was forgiven. The numbers are stored and never change.
type Match uint8

// The ways to match.
const (
	// MatchNone is for a value that is not correct, or whose match was not recorded.
	MatchNone Match = iota
	MatchExact
	// MatchTypography is for texts that differ in runs of spaces, invisible characters or the forms of characters.
	MatchTypography
	MatchNumber
	MatchDate
	MatchBoolean
	MatchCase
	MatchWhitespace
	MatchPunctuation
	// MatchRemoved is for values that match once the option remove has been applied.
	MatchRemoved
	// MatchAlias is for two names of a choice, or of an entry of the option valueAliases.
	MatchAlias
	MatchSimilarity
	MatchTolerance
	// MatchAlternative is for a prediction that matches another of an anyOf's values than the first.
	MatchAlternative
	// MatchJudge is for values that the field's judge, or a person in its place, takes for the same.
	MatchJudge
)

// MatchNames has the name of each Match in the API and in exports.
var MatchNames = [...]string{
	"NONE", "EXACT", "TYPOGRAPHY", "NUMBER", "DATE", "BOOLEAN", "CASE", "WHITESPACE", "PUNCTUATION",
	"REMOVED", "ALIAS", "SIMILARITY", "TOLERANCE", "ALTERNATIVE", "JUDGE",
}

func (m Match) String() string { return MatchNames[m] }

var matchOfClass = [...]Match{
	classText: MatchTypography, classNumber: MatchNumber, classDate: MatchDate, classBoolean: MatchBoolean, classChoice: MatchAlias,
}

// How says how two values that Match did so. It is given the texts that they were parsed from.
func (m *Matcher) How(s *Scratch, annotated, predicted Value, textA, textP []byte) Match {
	switch {
	case bytes.Equal(textA, textP):
		return MatchExact
	case annotated.Exact() || !s.onlyNear(annotated, predicted):
		return m.forgiven(s, textA, textP)
	case s.kept[s.FirstReading(annotated).kept-1].isNumber:
		return MatchTolerance
	}
	return MatchSimilarity
}

// HowStored is How for the texts of an outcome that is known to be correct, by this version's rules or an earlier one's.
// It frees what it parses, so s need not be Reset.
func (m *Matcher) HowStored(s *Scratch, annotated, predicted []byte) Match {
	if bytes.Equal(annotated, predicted) {
		return MatchExact
	}
	defer s.rollBack(s.checkpoint())
	// Which of the texts were JSON numbers is not stored. The reading that forgives least is taken.
	best := MatchNone
	for _, kindA := range kindsOf(annotated) {
		for _, kindP := range kindsOf(predicted) {
			a, p := m.Parse(s, annotated, kindA), m.Parse(s, predicted, kindP)
			if a.Key != 0 && p.Key != 0 && m.Match(s, a, p) && (best == MatchNone || best == MatchTolerance) {
				best = m.How(s, a, p, annotated, predicted)
			}
		}
	}
	if best == MatchNone {
		return m.forgiven(s, annotated, predicted)
	}
	return best
}

// kindsOf returns the kinds that could give a text different meanings.
func kindsOf(text []byte) []record.Kind {
	if _, decimals, ok := plainNumber(text); ok && decimals == 3 {
		return stringOrNumber
	}
	return stringOrNumber[:1]
}

var stringOrNumber = []record.Kind{record.String, record.Number}

// onlyNear reports whether two values that match need their field's similarity or tolerance to.
func (s *Scratch) onlyNear(a, p Value) bool {
	switch {
	case a.Several():
		return !slices.ContainsFunc(s.Readings(a), func(v Value) bool { return !s.onlyNear(v, p) })
	case p.Several():
		return s.onlyNear(p, a)
	}
	return a.Key != p.Key
}

// forgiven names the difference of two texts that have one meaning. Of several, it names the one that forgives most.
func (m *Matcher) forgiven(s *Scratch, textA, textP []byte) Match {
	if m.direct && m.folding == 0 && m.class != classChoice && differVisibly(textA, textP) {
		return matchOfClass[m.class]
	}
	s.holdSides(textA, textP)
	if bytes.Equal(s.sides[0], s.sides[1]) {
		return MatchTypography
	}
	defer s.rollBack(s.checkpoint())
	if m.rewrites() && !m.sameMeaning(s, s.sides[0], s.sides[1]) {
		a, changedA := m.remove(s.sides[0])
		p, changedP := m.remove(s.sides[1])
		if (changedA || changedP) && (m.aliases.tables == nil || m.sameMeaning(s, a, p)) {
			return MatchRemoved
		}
		if m.aliases.tables != nil {
			return MatchAlias
		}
	}
	how := m.folding
	if _, ok := m.readByType(s, s.sides[0], record.String); ok {
		if m.class != classChoice {
			return matchOfClass[m.class]
		}
		how |= foldCase
	}
	switch {
	case how&foldCase != 0 && s.sidesEqual(foldCase):
		return MatchCase
	case how&foldWhitespace != 0 && s.sidesEqual(how&^foldPunctuation):
		return MatchWhitespace
	case how&foldPunctuation != 0:
		return MatchPunctuation
	}
	return matchOfClass[m.class]
}

// differVisibly reports whether the first difference of two texts is one that normalizing keeps. It may miss one.
func differVisibly(a, b []byte) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	at := 0
	for at < len(a) && a[at] == b[at] {
		at++
	}
	isVisible := func(c byte) bool { return c > ' ' && c < utf8.RuneSelf }
	return at < len(b) && isVisible(b[at]) && (at == len(a) || isVisible(a[at]))
}

// sameMeaning reports whether two normal texts match as they are, without similarity or tolerance.
func (m *Matcher) sameMeaning(s *Scratch, textA, textP []byte) bool {
	a, p := m.read(s, textA, record.String), m.read(s, textP, record.String)
	return m.Match(s, a, p) && !s.onlyNear(a, p)
}

// holdSides puts the normal forms of two texts into s.sides.
func (s *Scratch) holdSides(textA, textP []byte) {
	s.sides[0] = append(s.sides[0][:0], s.normalize(textA)...)
	s.sides[1] = append(s.sides[1][:0], s.normalize(textP)...)
}

// sidesEqual reports whether s.sides are equal but for the given differences.
func (s *Scratch) sidesEqual(how folding) bool {
	s.held = append(s.held[:0], s.fold(s.sides[0], how)...)
	return bytes.Equal(s.held, s.fold(s.sides[1], how))
}
