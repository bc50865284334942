package value

import (
	"math"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
)

// kept is what a value needs beside its key to be compared by similarity or tolerance.
type kept struct {
	start, end int // in Scratch.keptText
	isNumber   bool
	size       float64 // the number, roughly, or the text's length in characters
	letters    letterSet
}

func (s *Scratch) keepText(text []byte) uint32 {
	start := len(s.keptText)
	s.keptText = append(s.keptText, text...)
	s.kept = append(s.kept, kept{start: start, end: len(s.keptText), size: float64(utf8.RuneCount(text)), letters: lettersOf(text)})
	return uint32(len(s.kept))
}

func (s *Scratch) keepNumber(n *number, exp int64) uint32 {
	start := len(s.keptText)
	s.keptText = n.appendTo(s.keptText, exp)
	s.kept = append(s.kept, kept{start: start, end: len(s.keptText), isNumber: true, size: n.roughly(exp, s.keptText[start:])})
	return uint32(len(s.kept))
}

func (s *Scratch) textOf(v Value) []byte {
	k := &s.kept[v.kept-1]
	return s.keptText[k.start:k.end]
}

// near compares two fuzzy values.
func (m *Matcher) near(s *Scratch, annotated, predicted Value) bool {
	a, p := &s.kept[annotated.kept-1], &s.kept[predicted.kept-1]
	if a.isNumber != p.isNumber || (annotated.Detail|predicted.Detail)&sameSpelling != 0 {
		return false
	}
	textA, textP := s.textOf(annotated), s.textOf(predicted)
	if a.isNumber {
		return m.tolerance.allows(a.size, p.size, textA, textP) && m.detailsFit(annotated.Detail, predicted.Detail)
	}
	edits := allowedEdits(m.similarity, int(max(a.size, p.size)))
	if math.Abs(a.size-p.size) > float64(edits) || a.letters.leastEdits(p.letters) > edits {
		return false
	}
	if s.Refuse == nil {
		return s.withinEdits(textA, textP, edits)
	}
	within, decided := s.compareTexts(textA, textP, edits, s.MostWork)
	if !decided {
		s.Refuse(annotated)
	}
	return within
}

// allowedEdits is the most edits that leave a text of the given length similar enough.
func allowedEdits(similarity float64, length int) int {
	const slack = 1e-9 // 1 - 0.8 is just under 0.2 in binary
	return int((1-similarity)*float64(length) + slack)
}

// tolerance is how far a number may be from its annotation: by an amount, or by a percentage of it.
type tolerance struct{ absolute, percent float64 }

func (t tolerance) around(a float64) float64 { return max(t.absolute, math.Abs(a)/100*t.percent) }

// roundingError is more than a few floating-point steps can lose on numbers of the given size.
func roundingError(size float64) float64 { return 1e-14*size + 1e-300 }

// allows decides in floating point unless the gap is close to the limit, and then in decimal.
func (t tolerance) allows(a, p float64, exactA, exactP []byte) bool {
	gap, limit := math.Abs(a-p), t.around(a)
	if math.Abs(gap-limit) > roundingError(math.Abs(a)+math.Abs(p)+limit) {
		return gap < limit
	}
	// Longer numbers, and exponents past those of apd, match only when they are equal.
	const longest = 1000
	if len(exactA) > longest || len(exactP) > longest {
		return false
	}
	annotated, _, errA := apd.NewFromString(string(exactA))
	predicted, _, errP := apd.NewFromString(string(exactP))
	if errA != nil || errP != nil {
		return false
	}
	var distance, absolute, relative apd.Decimal
	_, errA = absolute.SetFloat64(t.absolute)
	_, errP = relative.SetFloat64(t.percent)
	relative.Exponent -= 2
	exact := apd.MakeErrDecimal(&apd.BaseContext) // its precision is unlimited
	exact.Abs(&distance, exact.Sub(&distance, annotated, predicted))
	exact.Abs(&relative, exact.Mul(&relative, &relative, annotated))
	return errA == nil && errP == nil && exact.Err() == nil && (distance.Cmp(&absolute) <= 0 || distance.Cmp(&relative) <= 0)
}
