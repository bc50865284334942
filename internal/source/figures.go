package source

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// separators stand inside one number, and joiners also between the numbers of a date, a time or a code.
	separators = ".,'’٫٬\u202f\u2009"
	joiners    = separators + "/:-"
	minuses    = "-−△▲"
)

// figure is a number or a date in a layout, as a rule reads it.
type figure struct {
	span
	value value.Value
}

// conventions returns the ways in which a document may write a field's values: the rule's own, and both ways where the
// rule leaves a choice. They forgive nothing, so their values outlive a Scratch.
func conventions(kind value.Type, o value.Options) (rules []value.Rule, key string) {
	own := o.DecimalSeparator
	choices := []string{value.DecimalPoint, value.DecimalComma}
	if kind == value.Date {
		own = o.DateOrder
		choices = []string{value.DayFirst, value.MonthFirst}
	}
	if own != nil {
		choices = []string{*own}
	}
	for _, choice := range choices {
		options := value.Options{DecimalSeparator: &choice}
		if kind == value.Date {
			options = value.Options{DateOrder: &choice}
		}
		rules = append(rules, value.Rule{Type: kind, Options: options})
	}
	return rules, fmt.Sprint(kind, choices)
}

func readings(m *value.Matcher, s *value.Scratch, text []byte, kind record.Kind) []value.Value {
	s.Reset()
	v := m.Parse(s, text, kind)
	if v.Several() {
		return s.Readings(v)
	}
	return []value.Value{v}
}

// findFigure finds a number, an amount or a date in any spelling.
func (l *layout) findFigure(ctx context.Context, kind value.Type, options value.Options, wanted record.Scalar) (found []span, err error) {
	rules, key := conventions(kind, options)
	figures, err := cached(ctx, l.key+" figures "+key, func() (map[uint64][]figure, int, error) { return l.figures(ctx, rules) })
	if err != nil {
		return nil, err
	}
	var scratch value.Scratch
	m := value.NewMatcher(value.Rule{Type: kind, Options: value.Options{DecimalSeparator: options.DecimalSeparator, DateOrder: options.DateOrder}})
	for _, v := range readings(m, &scratch, wanted.Text, wanted.Kind) {
		for _, f := range figures[v.Key] {
			if len(found) < maxTries && m.Match(&scratch, v, f.value) {
				found = append(found, f.span)
			}
		}
	}
	return found, nil
}

// figures reads all that could be a value of the rules' type, and lists it by its meaning.
func (l *layout) figures(ctx context.Context, rules []value.Rule) (figures map[uint64][]figure, size int, err error) {
	const figureBytes = 64
	kind := rules[0].Type
	var matchers []*value.Matcher
	for _, rule := range rules {
		matchers = append(matchers, value.NewMatcher(rule))
	}
	figures = map[uint64][]figure{}
	var scratch value.Scratch
	// Of the spans at one place that mean the same, read keeps the shortest.
	read := func(s span) {
		text := []byte(string(l.runes[s.start:s.end]))
		if !value.ReadsAs(kind, text, record.String) {
			return
		}
		for _, m := range matchers {
			for _, v := range readings(m, &scratch, text, record.String) {
				same := figures[v.Key]
				switch last := len(same) - 1; {
				case last < 0 || same[last].end <= s.start || same[last].value != v:
					figures[v.Key] = append(same, figure{s, v})
					size += figureBytes
				case s.length() < same[last].length():
					same[last].span = s
				}
			}
		}
	}
	for i := 0; i < len(l.runes) && ctx.Err() == nil; {
		if kind == value.Date {
			i = l.dateSpans(i, read)
		} else {
			i = l.numberSpans(i, read)
		}
	}
	return figures, size, context.Cause(ctx)
}

// step returns the other end of the run of letters or of digits, or of the one other rune, at i. A direction of -1 goes
// back from i.
func (l *layout) step(i, direction int) int {
	next := func() rune { return l.at(i + min(direction, 0)) }
	for _, class := range []func(rune) bool{unicode.IsLetter, unicode.IsDigit} {
		if class(next()) {
			for class(next()) {
				i += direction
			}
			return i
		}
	}
	return i + direction
}

// dateSpans visits those that start at i and could be a date, and returns where to go on.
func (l *layout) dateSpans(i int, visit func(span)) int {
	const longest, mostNumbers = 40, 7
	if l.splits(i, separators) || !unicode.IsLetter(l.at(i)) && !unicode.IsDigit(l.at(i)) {
		return l.step(i, 1)
	}
	numbers := 0
	for end := i; end < len(l.runes) && l.at(end) != '\t'; {
		isNumber := unicode.IsDigit(l.at(end))
		isUnit := strings.ContainsRune("日일", l.at(end))
		if isUnit {
			end++
		} else {
			end = l.step(end, 1)
		}
		if isNumber {
			numbers++
		}
		if end-i > longest || numbers > mostNumbers {
			break
		}
		if numbers > 0 && (isUnit || unicode.IsDigit(l.at(end-1)) || l.at(end-1) == 'Z') && !l.splits(end, separators+":") {
			visit(span{i, end})
		}
	}
	return l.step(i, 1)
}

// numberSpans visits the spans of the number that starts at i, with and without what stands around it, and returns
// where to go on.
func (l *layout) numberSpans(i int, visit func(span)) int {
	if !unicode.IsDigit(l.at(i)) {
		return i + 1
	}
	digits := span{i, l.endOfDigits(i)}
	if l.at(i-1) == '.' && !inWord(l.at(i-2)) && l.at(i-2) != '.' {
		digits.start--
	}
	grouped := digits
	for digits.end-digits.start <= 3 && (l.at(grouped.end) == ' ' || l.at(grouped.end) == '\u00a0') && l.step(grouped.end+1, 1) == grouped.end+4 && unicode.IsDigit(l.at(grouped.end+1)) {
		grouped.end = l.endOfDigits(grouped.end + 1)
		if grouped.end-grouped.start > longestNumber {
			break
		}
	}
	l.withSurroundings(grouped, visit)
	// A text does not tell the space between groups of digits from that between cells, and "2 100.00" is seldom one number.
	if grouped != digits && (l.rects == nil && l.at(digits.end) == ' ' || slices.Contains(l.runes[grouped.start:grouped.end], '.')) {
		l.withSurroundings(digits, visit)
		return digits.end
	}
	return grouped.end
}

const longestNumber = 40

func (l *layout) endOfDigits(i int) int {
	for unicode.IsDigit(l.at(i)) || strings.ContainsRune(separators, l.at(i)) && unicode.IsDigit(l.at(i+1)) {
		i++
	}
	return i
}

// withSurroundings visits some digits alone, and with the signs, brackets and units that may belong to them.
func (l *layout) withSurroundings(digits span, visit func(span)) {
	ends := l.reach(digits.end, 1)
	for _, start := range l.reach(digits.start, -1) {
		losesSign := strings.ContainsRune(minuses, l.at(start-1)) && !inWord(l.at(start-2)) && l.at(start-2) != '-'
		for _, end := range ends {
			if !losesSign && end-start <= longestNumber && !l.splits(start, joiners) && !l.splits(end, joiners) {
				visit(span{start, end})
			}
		}
	}
}

// reach returns i, and the ends of the next few words and signs in its cell.
func (l *layout) reach(i, direction int) []int {
	const most = 4
	ends := []int{i}
	for range most {
		r := l.at(i + min(direction, 0))
		if unicode.IsDigit(r) || unicode.IsControl(r) {
			break
		}
		i = l.step(i, direction)
		// A dash that stands apart, or joins a word, is no minus.
		isDash := r == '-' && (unicode.IsSpace(l.at(i-direction+min(-direction, 0))) || inWord(l.at(i+min(direction, 0))))
		if !unicode.IsSpace(r) && !isDash {
			ends = append(ends, i)
		}
	}
	return ends
}
