package metric

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// MaxFilterLength bounds a filter's text, in bytes.
const MaxFilterLength = 4000

// Parse reads a filter as people write it. Blank text gives the nil Filter.
//
//	filter     = all {"or" all}
//	all        = condition {"and" condition}
//	condition  = "not" condition | "(" filter ")" | flag | name comparison | number operator name [comparison]
//	comparison = operator number | ["not"] "between" number "and" number
func (v Vocabulary) Parse(text string) (*Filter, error) {
	if len(text) > MaxFilterLength {
		return nil, fault.New(fault.LimitExceeded, "the filter is longer than %d bytes", MaxFilterLength)
	}
	p := parser{vocabulary: v, text: text, tokens: tokenPattern.FindAllStringIndex(text, -1)}
	if len(p.tokens) == 0 {
		return nil, nil
	}
	filter := p.any()
	if p.peek() != "" {
		p.expected(`"and", "or" or the end`)
	}
	if p.err != nil {
		return nil, p.err
	}
	return filter, nil
}

var (
	// A number takes in commas and letters that touch it, so that "1,000" is refused whole.
	tokenPattern = regexp.MustCompile(`[-+−]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?\w*|[\pL_][\pL\d_]*|[<>=!]=|<>|&&|\|\||[^\s\p{Z}]`)
	wordPattern  = regexp.MustCompile(`^[\pL_%]`)
	numberStart  = regexp.MustCompile(`^[-+−]?\.?\d`)

	operators = map[string]Op{
		"<": Less, "<=": LessOrEqual, "≤": LessOrEqual, ">": Greater, ">=": GreaterOrEqual, "≥": GreaterOrEqual,
		"=": Equal, "==": Equal, "!=": NotEqual, "<>": NotEqual, "≠": NotEqual,
	}
	mirrored = map[Op]Op{
		Less: Greater, LessOrEqual: GreaterOrEqual, Greater: Less, GreaterOrEqual: LessOrEqual, Equal: Equal, NotEqual: NotEqual,
	}
	keywords = map[string]bool{"and": true, "or": true, "not": true, "between": true}
)

// parser stops at its first error: from then on the text appears to have ended.
type parser struct {
	vocabulary Vocabulary
	text       string
	tokens     [][]int
	conditions int
	depth      int
	err        error
}

func (p *parser) peek() string {
	if p.err != nil || len(p.tokens) == 0 {
		return ""
	}
	return strings.ToLower(p.text[p.tokens[0][0]:p.tokens[0][1]])
}

func (p *parser) take(token string) bool {
	if token == "" || p.peek() != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) offset() int {
	if len(p.tokens) == 0 {
		return len(p.text)
	}
	return p.tokens[0][0]
}

func (p *parser) fail(offset int, problem string) {
	if p.err == nil {
		p.err = fault.New(fault.BadInput, "filter, position %d: %s", utf8.RuneCountInString(p.text[:offset])+1, problem)
	}
}

func (p *parser) expected(what string) {
	found := "the end"
	if p.peek() != "" {
		found = strconv.Quote(p.peek())
	}
	p.fail(p.offset(), fmt.Sprintf("expected %s, found %s", what, found))
}

func (p *parser) any() *Filter {
	operands := []*Filter{p.all()}
	for p.take("or") || p.take("||") {
		operands = append(operands, p.all())
	}
	return Or(operands...)
}

func (p *parser) all() *Filter {
	operands := []*Filter{p.condition()}
	for p.take("and") || p.take("&&") {
		operands = append(operands, p.condition())
	}
	return And(operands...)
}

func (p *parser) condition() *Filter {
	p.depth++
	defer func() { p.depth-- }()
	if p.err == nil && max(p.depth, p.conditions+1) > MaxConditions {
		p.err = errTooLarge
	}
	if p.take("not") {
		return not(p.condition())
	}
	if p.take("(") {
		inner := p.any()
		if !p.take(")") {
			p.expected(`")"`)
		}
		return inner
	}
	p.conditions++
	if numberStart.MatchString(p.peek()) {
		value, op := p.number(), p.operator()
		term := p.term()
		first := &Filter{Op: mirrored[op], Term: term, Value: value}
		if operators[p.peek()] == "" {
			return first
		}
		return And(first, p.comparison(term))
	}
	term := p.term()
	if term != nil && term.Flag {
		return &Filter{Op: OpFlag, Term: term}
	}
	return p.comparison(term)
}

func (p *parser) comparison(term *Term) *Filter {
	negated := p.take("not")
	if !p.take("between") {
		if negated {
			p.expected(`"between"`)
		}
		return &Filter{Op: p.operator(), Term: term, Value: p.number()}
	}
	low := p.number()
	if !p.take("and") {
		p.expected(`"and"`)
	}
	high := p.number()
	between := And(
		&Filter{Op: GreaterOrEqual, Term: term, Value: min(low, high)},
		&Filter{Op: LessOrEqual, Term: term, Value: max(low, high)},
	)
	if negated {
		return not(between)
	}
	return between
}

func (p *parser) term() *Term {
	start := p.offset()
	var words []string
	for word := p.peek(); wordPattern.MatchString(word) && !keywords[word]; word = p.peek() {
		words = append(words, word)
		p.take(word)
	}
	if len(words) == 0 {
		p.expected(`a metric, such as "F1"`)
		return nil
	}
	name := strings.Join(words, " ")
	term := p.vocabulary.Find(name)
	if term == nil {
		p.fail(start, fmt.Sprintf("no metric is called %q; the nearest is %q",
			strings.TrimSpace(p.text[start:p.offset()]), p.vocabulary.nearest(name)))
	}
	return term
}

func (p *parser) operator() Op {
	op := operators[p.peek()]
	if op == "" {
		p.expected(`one of < <= > >= = != or "between"`)
	}
	p.take(p.peek())
	return op
}

func (p *parser) number() float64 {
	token := p.peek()
	value, err := strconv.ParseFloat(strings.Replace(token, "−", "-", 1), 64)
	if err != nil || !numberStart.MatchString(token) {
		p.expected("a number such as 50 or 12.5")
	}
	p.take(token)
	p.take("%")
	return value
}

// nearest returns the label that the name misspells or is part of, else the one that shares most of its letter pairs.
func (v Vocabulary) nearest(name string) string {
	labels := make([]string, len(v))
	for i, term := range v {
		labels[i] = term.Label
	}
	if label := fault.Nearest(name, labels); label != "" {
		return label
	}
	name = fold(name)
	if i := slices.IndexFunc(labels, func(label string) bool { return strings.Contains(fold(label), name) }); i >= 0 && len(name) > 2 {
		return labels[i]
	}
	best, bestShare := labels[0], 0.0
	for _, label := range labels {
		folded, shared := fold(label), 0
		for i := range len(folded) - 1 {
			if strings.Contains(name, folded[i:i+2]) {
				shared++
			}
		}
		if share := float64(shared) / float64(len(name)+len(folded)); share > bestShare {
			best, bestShare = label, share
		}
	}
	return best
}
