package input

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/literal"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// ParseAnswer reads a model's answer: the last JSON object or list of rows in its text, outside its reasoning.
// The result is an object.
func ParseAnswer(text string) (record.Tree, error) {
	if !utf8.ValidString(text) {
		return nil, fault.New(fault.BadInput, "the answer is not valid UTF-8")
	}
	tree, err := parseAnswer([]byte(text), Limits{}.WithDefaults())
	if err != nil {
		return nil, reading.Report(err)
	}
	if tree.Root().Kind() == record.Array {
		return asRows(tree), nil
	}
	return tree, nil
}

// parseAnswer returns the object or the list that is the answer in text.
func parseAnswer(text []byte, limits Limits) (record.Tree, error) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return nil, errors.New("the answer is empty")
	}
	json := text
	if text[0] != '{' && text[0] != '[' || !jx.Valid(text) {
		var err error
		json, err = findAnswer(text)
		if err != nil {
			return nil, err
		}
	}
	var b record.Builder
	if b.JSON(jx.DecodeBytes(json), limits.MaxDepth) != nil {
		return nil, limits.DepthError()
	}
	return b.Finish(nil), nil
}

var fence = []byte("```")

// reasoningTag matches, at the start of text, what models put around their reasoning. Its group marks an end.
var reasoningTag = regexp.MustCompile(`(?i)^(?:[<\[◁](/?)(?:think|thinking|thought|thoughts|reasoning|reflection|analysis|scratchpad)[>\]▷]` +
	`|<\|channel\|>(?:analysis|(final))<\|message\|>|<\|(?:begin|(end))_of_thought\|>)`)

// candidate is text in brackets that may be the answer.
type candidate struct {
	text []byte
	json []byte // nil if the text does not parse
	rank int
}

// The ranks of candidates. The last of the highest rank is the answer.
const (
	noCandidate    = iota
	brokenInProse  // serves only to say what is wrong
	inProse        // as in: the total in {"total": 41} is gross
	beforeRemark   // it starts a line that goes on
	standsOnItsOwn // in a fence, on lines of its own, or after a colon. If it is broken, no earlier draft takes its place
)

// findAnswer returns the answer in a model's text as valid JSON. It looks at each byte a bounded number of times.
func findAnswer(text []byte) ([]byte, error) {
	var best candidate
	var beforeReasoning candidate
	reasoning := false
	lineStart := 0
	for at := 0; at < len(text); {
		tag, ends := tagAt(text[at:])
		switch {
		case tag > 0 && ends:
			// Where the prompt opened the reasoning, all up to its end was reasoning.
			best = beforeReasoning
			reasoning = false
		case tag > 0:
			beforeReasoning = best
			reasoning = true
		case !reasoning && startsCandidate(text[at:]):
			end := at + bracketed(text[at:])
			found := newCandidate(text[lineStart:at], text[at:end], text[end:])
			if found.rank >= best.rank {
				best = found
			}
			at = end
			lineStart = end
			continue
		case text[at] == '\n':
			lineStart = at + 1
		}
		if tag > 0 {
			lineStart = at + tag
		}
		at += max(tag, 1)
	}
	switch {
	case best.json != nil:
		return best.json, nil
	case best.rank != noCandidate:
		return nil, fmt.Errorf("the answer is %w", syntaxCause(best.text))
	case reasoning:
		return nil, errors.New("the answer is cut short: it ends within the model's reasoning")
	}
	return nil, fmt.Errorf("the answer is not a JSON object or list: it starts with %s", reading.Quote(string(text[:min(len(text), 200)])))
}

// tagAt returns the length of the reasoning tag that text starts with, or 0, and whether it ends the reasoning.
func tagAt(text []byte) (length int, ends bool) {
	if text[0] != '<' && text[0] != '[' && !bytes.HasPrefix(text, []byte("◁")) {
		return 0, false
	}
	const longest = 40
	match := reasoningTag.FindSubmatch(text[:min(len(text), longest)])
	if match == nil {
		return 0, false
	}
	return len(match[0]), len(match[1])+len(match[2])+len(match[3]) > 0
}

// startsCandidate reports whether text starts as an object or a list of rows does, and not as "[1]" or a link.
func startsCandidate(text []byte) bool {
	if text[0] != '[' {
		return text[0] == '{'
	}
	inside := bytes.TrimLeft(text[1:], jsonSpace)
	return len(inside) > 0 && (inside[0] == '{' || inside[0] == ']')
}

// bracketed returns how much of text belongs to the bracket that it starts with. One that is never closed takes all up to
// a fence or a reasoning tag, so that no part of an answer that was cut short passes for a whole one.
func bracketed(text []byte) int {
	depth := 0
	var last byte // outside strings and spaces
	for at := 0; at < len(text); at++ {
		c := text[at]
		switch {
		case c == '"' || c == '\'' && strings.IndexByte("{[(,:", last) >= 0:
			at += quoted(text[at:]) - 1
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case at > 0 && endsBlock(text[at:]):
			return at
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 {
			return at + 1
		}
		last = c
	}
	return len(text)
}

func endsBlock(text []byte) bool {
	tag, _ := tagAt(text)
	return tag > 0 || bytes.HasPrefix(text, fence)
}

// quoted returns the length of the string that text starts with. One that is not closed ends with its line.
func quoted(text []byte) int {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case text[0], '\n':
			return at + 1
		}
	}
	return len(text)
}

// newCandidate parses and ranks text, given what stands before it on its line and all that follows it.
func newCandidate(before, text, after []byte) candidate {
	c := candidate{text: text}
	if jx.Valid(text) {
		c.json = text
	} else if parsed, ok := literal.Parse(text); ok && !parsed.OnlyNumbers && (text[0] == '[' || parsed.JSON[0] == '{') {
		c.json = parsed.JSON
	}
	before = bytes.TrimSpace(before)
	after = bytes.TrimLeft(after, " \t\r.")
	fenced := bytes.HasSuffix(bytes.TrimRight(before, "jsonJSON5cl "), fence)
	startsLine := len(before) == 0 || fenced || before[len(before)-1] == '>'
	endsLine := len(after) == 0 || after[0] == '\n' || after[0] == '<' || bytes.HasPrefix(after, fence)
	hasMembers := bytes.IndexByte(text, ':') >= 0
	switch {
	case c.json == nil && !hasMembers && bytes.IndexByte(text, '"') < 0 && len(bytes.Trim(text, "[{ \t\r\n")) > 0:
		c.rank = noCandidate // such as {name}
	case endsLine && (startsLine || hasMembers && bytes.HasSuffix(bytes.TrimRight(before, "*"), []byte(":"))):
		c.rank = standsOnItsOwn
	case c.json == nil:
		c.rank = brokenInProse
	case hasMembers && startsLine:
		c.rank = beforeRemark
	case hasMembers:
		c.rank = inProse
	}
	if c.rank == noCandidate {
		return candidate{}
	}
	return c
}
