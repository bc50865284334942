package web

import (
	"regexp"
	"strconv"
	"strings"
)

var alternatives = regexp.MustCompile(`(?i)\bor\b|\|\|`)

// both returns the condition that two hold. The first may be blank.
func both(first, second string) string {
	if strings.TrimSpace(first) == "" {
		return second
	}
	operand := func(condition string) string {
		if alternatives.MatchString(condition) {
			return "(" + condition + ")"
		}
		return condition
	}
	return operand(first) + " and " + operand(second)
}

// oneOf returns the condition that a dimension has one of some texts.
func oneOf(dimension string, texts ...string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, strconv.Quote(text))
	}
	if len(quoted) == 1 {
		return dimension + " = " + quoted[0]
	}
	return dimension + " in (" + strings.Join(quoted, ", ") + ")"
}

// Narrow returns the link with a further condition.
func (l link) Narrow(condition string) link {
	if l.Get("only") == condition {
		return l.With()
	}
	return l.With("only", both(l.Get("only"), condition))
}

// Tagged narrows the link to the documents that have one of some tags.
func (l link) Tagged(tags ...string) link { return l.Narrow(oneOf("tag", tags...)) }

// OfType narrows the link to the documents of a type.
func (l link) OfType(name string) link { return l.Narrow(oneOf("document type", name)) }

// withTagsInOnly spells out the key tag, which is short for a condition.
func (l link) withTagsInOnly() link {
	tags := l.All("tag")
	if len(tags) == 0 {
		return l
	}
	return l.Set("tag", "", "only", l.Tagged(tags...).Get("only"))
}

// mistake is a condition, split where the API has found it wrong.
type mistake struct{ Before, At, After string }

var (
	mistakePosition = regexp.MustCompile(`^[^:"]*, position (\d+): `)
	firstWord       = regexp.MustCompile(`^\S*`)
)

// findMistake is nil if the problem names no position.
func findMistake(problem, condition string) *mistake {
	match := mistakePosition.FindStringSubmatch(problem)
	if match == nil {
		return nil
	}
	position, _ := strconv.Atoi(match[1])
	characters := []rune(condition)
	condition = string(characters) // as the API has it, if it is not UTF-8
	before := string(characters[:min(position-1, len(characters))])
	at := firstWord.FindString(condition[len(before):])
	return &mistake{before, at, condition[len(before)+len(at):]}
}
