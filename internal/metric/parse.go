package metric

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

// MaxFilterLength bounds a filter's text, in bytes. Quoted text does not count, since a row's key may be long.
const MaxFilterLength = 4000

// Parse reads a condition as people write it. Blank text gives the nil Filter.
//
//	filter     = all {"or" all}
//	all        = condition {"and" condition}
//	condition  = "not" condition | "(" filter ")" | flag | name test | literal operator name [operator literal]
//	test       = operator literal | "is" ["not"] "null" | ["not"] ("between" literal "and" literal |
//	             "in" "(" literal {"," literal} ")" | "contains" literal | "starts" "with" literal)
func (l Language) Parse(text string) (*Filter, error) {
	p := parser{Language: l, text: text, tokens: tokenPattern.FindAllStringIndex(text, MaxFilterLength+1)}
	length := len(text)
	for _, token := range p.tokens {
		if _, quoted := unquote(text[token[0]:token[1]]); quoted {
			length -= token[1] - token[0] - len(`""`)
		}
	}
	if length > MaxFilterLength {
		return nil, fault.New(fault.LimitExceeded, "the filter is longer than %d bytes", MaxFilterLength)
	}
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

const (
	word = `[\pL_][\pL\pM\d_]*(?:[.-][\pL\pM\d_]+)*`
	// never is the condition that does not hold.
	never = "false"
)

var (
	tokenPattern = regexp.MustCompile(strings.Join([]string{
		`"(?s:[^"\\]|\\.)*"|'[^']*'|“[^”]*”`, "`(?:[^`]|``)*`", `\d{4}-\d\d-\d\d\b`,
		// A number takes in commas and letters that touch it, so that "1,000" is refused whole.
		`[-+−]?\.?\d(?:[\d.]|,\d)*(?:[eE][-+]?\d+)?\w*`,
		word, `[<>=!]=|<>|&&|\|\||[^\s\p{Z}]`,
	}, "|"))
	wordStart   = regexp.MustCompile(`^[\pL_%]`)
	numberStart = regexp.MustCompile(`^[-+−]?\.?\d`)
	// thousands matches what could be one number as well as several, in a list.
	thousands = regexp.MustCompile(`^[-+−]?\d{1,3}(,\d{3})+(\.\d*)?$`)

	operators = map[string]Op{
		"<": Less, "<=": LessOrEqual, "≤": LessOrEqual, ">": Greater, ">=": GreaterOrEqual, "≥": GreaterOrEqual,
		"=": Equal, "==": Equal, "!=": notEqual, "<>": notEqual, "≠": notEqual,
	}
	mirrored = map[Op]Op{
		Less: Greater, LessOrEqual: GreaterOrEqual, Greater: Less, GreaterOrEqual: LessOrEqual, Equal: Equal, notEqual: notEqual,
	}
	keywords = map[string]bool{"and": true, "or": true, "not": true, "between": true, "in": true, "contains": true, "starts": true, "is": true}
)

// notEqual is read as the negation of Equal.
const notEqual Op = "!="

// unquote returns the text of a token that is in quotes.
func unquote(token string) (text string, quoted bool) {
	first, size := utf8.DecodeRuneInString(token)
	if !strings.ContainsRune(`"'“`, first) || len(token) == size {
		return token, false
	}
	if first != '"' {
		return token[size : len(token)-size], true
	}
	text, err := strconv.Unquote(token)
	if err != nil { // such as a backslash in a path
		text = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(token[1 : len(token)-1])
	}
	return text, true
}

// parser stops at its first error: from then on the text appears to have ended.
type parser struct {
	Language
	text       string
	tokens     [][]int
	conditions int
	depth      int
	err        error
}

// token returns the next one as it is written.
func (p *parser) token() string {
	if p.err != nil || len(p.tokens) == 0 {
		return ""
	}
	return p.text[p.tokens[0][0]:p.tokens[0][1]]
}

func (p *parser) peek() string { return strings.ToLower(p.token()) }

func (p *parser) take(token string) bool {
	if token == "" || p.peek() != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) need(token string) {
	if !p.take(token) {
		p.expected(strconv.Quote(token))
	}
}

func (p *parser) offset() int {
	if len(p.tokens) == 0 {
		return len(p.text)
	}
	return p.tokens[0][0]
}

// check fails on an error, and gives a mistake of the user's its position.
func (p *parser) check(offset int, err error) {
	if p.err != nil {
		return
	}
	p.err = err
	if fault.Is(err, fault.BadInput) {
		p.err = mistake("%s, position %d: %s", p.argument(), utf8.RuneCountInString(p.text[:offset])+1, err)
	}
}

func (p *parser) expected(what string) {
	found := fmt.Sprintf("%.80q", p.token())
	switch p.token() {
	case "":
		found = "the end"
	case `"`, "'", "“", "`":
		found = "a quote that is never closed"
	}
	p.check(p.offset(), mistake("expected %s, found %s", what, found))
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
	start := p.offset()
	switch {
	case p.take(never):
		return Not(nil)
	case p.take("("):
		inner := p.any()
		p.need(")")
		return inner
	case p.take("not"):
		if !p.take("comparable") {
			return Not(p.condition())
		}
		return Test(p.find(start, "not comparable"), OpFlag)
	}
	p.conditions++
	if _, quoted := unquote(p.token()); quoted || numberStart.MatchString(p.token()) {
		return p.chain()
	}
	term := p.term()
	if term.Flag {
		return Test(term, OpFlag)
	}
	return p.test(term)
}

// chain reads a comparison that starts with its literal, and may go on with another.
func (p *parser) chain() *Filter {
	low := p.literal()
	at := p.offset()
	op := mirrored[p.operator()]
	term := p.term()
	first := p.compare(term, at, op, low)
	if operators[p.peek()] == "" {
		return first
	}
	second := p.test(term)
	if first.Op == OpNot || second.Op == OpNot {
		return And(first, second)
	}
	first.Also = second
	return first
}

func (p *parser) test(term *Term) *Filter {
	at := p.offset()
	if operators[p.peek()] != "" {
		op := p.operator()
		return p.compare(term, at, op, p.literal())
	}
	is := p.take("is")
	negated := p.take("not")
	var test *Filter
	switch {
	case is:
		p.need("null")
		test = Test(term, IsNull)
	case p.take("between"):
		test = p.between(term, at)
	case p.take("in"):
		test = p.compare(term, at, Equal, p.list()...)
	case p.take("contains"):
		test = p.compare(term, at, Contains, p.literal())
	case p.take("starts"):
		p.need("with")
		test = p.compare(term, at, StartsWith, p.literal())
	case term.Textual():
		p.expected(`one of = != "in" "contains" "starts with" or "is null"`)
	default:
		p.expected(`one of < <= > >= = != "between" "in" or "is null"`)
	}
	if negated {
		return Not(test)
	}
	return test
}

func (p *parser) between(term *Term, at int) *Filter {
	low := p.compare(term, at, GreaterOrEqual, p.literal())
	p.need("and")
	low.Also = p.compare(term, at, LessOrEqual, p.literal())
	if low.Values[0].Number > low.Also.Values[0].Number {
		low.Values[0], low.Also.Values[0] = low.Also.Values[0], low.Values[0]
	}
	return low
}

// literal is a value that is not yet read by the kind of a term.
type literal struct {
	text   string
	offset int
	isWord bool
}

func (p *parser) literal() literal {
	text, quoted := unquote(p.token())
	read := literal{text: text, offset: p.offset(), isWord: !quoted && wordStart.MatchString(text)}
	if !quoted && !numberStart.MatchString(text) && (!read.isWord || keywords[p.peek()]) {
		p.expected(`a value, such as 12.5 or "text"`)
	}
	p.take(p.peek())
	p.take("%")
	return read
}

func (p *parser) list() (literals []literal) {
	p.need("(")
	for more := true; more; more = p.take(",") {
		numbers := numberStart.MatchString(p.token())
		if thousands.MatchString(p.token()) {
			p.expected("a space after each comma of a list, and no comma within a number")
		}
		item := p.literal()
		texts := []string{item.text}
		if numbers {
			texts = strings.Split(item.text, ",")
		}
		for _, text := range texts {
			item.text = text
			literals = append(literals, item)
		}
	}
	p.need(")")
	return literals
}

// compare returns the test of a term by the operator at an offset.
func (p *parser) compare(term *Term, at int, op Op, literals ...literal) *Filter {
	if op == notEqual {
		return Not(p.compare(term, at, Equal, literals...))
	}
	p.check(at, term.allows(op))
	test := Test(term, op)
	for _, given := range literals {
		if given.isWord && strings.EqualFold(given.text, "null") {
			p.check(given.offset, mistake(`nothing is equal to null; write "is null" or "is not null"`))
		}
		if given.isWord && term.Kind == value.Text && !term.Words {
			p.check(given.offset, mistake("text needs quotes, as in %.80q", given.text))
		}
		v, err := term.read(op, given.text)
		p.check(given.offset, err)
		test.Values = append(test.Values, v)
	}
	return test
}

// term reads a name. After an error it returns a term all the same.
func (p *parser) term() *Term {
	start := p.offset()
	if name := UnquoteName(p.token()); name != p.token() {
		p.take(p.peek())
		return p.find(start, name)
	}
	var words []string
	for wordStart.MatchString(p.token()) && !keywords[p.peek()] {
		words = append(words, p.token())
		p.take(p.peek())
	}
	if len(words) > 0 {
		return p.find(start, strings.Join(words, " "))
	}
	if p.Terms.Find(F1.Name) != nil {
		p.expected(`a metric, such as "F1"`)
	}
	p.expected(`a dimension, such as "tag"`)
	return &Term{}
}

func (p *parser) find(offset int, name string) *Term {
	term, err := p.Term(name)
	p.check(offset, err)
	if term == nil {
		return &Term{}
	}
	return term
}

func (p *parser) operator() Op {
	op := operators[p.peek()]
	if op == "" {
		p.expected(`one of < <= > >= = !=`)
		return Equal
	}
	p.take(p.peek())
	return op
}
