package value

import (
	"bytes"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// These bound the work that the option remove can cause for each value.
const (
	maxPatterns    = 50
	maxPatternSize = 2000 // in bytes, and in instructions once its repeats are written out
)

// compileRemoval compiles a pattern of the option remove, which is to be matched against normal text.
func compileRemoval(pattern string, ignoreCase bool) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, fault.New(fault.BadInput, "remove has an empty pattern")
	}
	tooLarge := fault.New(fault.BadInput, "the pattern %.60q of remove is too large; the limit is %d characters, with its repeats written out",
		pattern, maxPatternSize)
	if len(pattern) > maxPatternSize {
		return nil, tooLarge
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fault.New(fault.BadInput, "the pattern %.60q of remove is no regular expression: %s at %.60q", pattern, invalid.Code, invalid.Expr)
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxPatternSize {
		return nil, tooLarge
	}
	if !isPlain([]byte(pattern)) {
		normalizePattern(new(Scratch), parsed)
		pattern = parsed.String()
	}
	if ignoreCase {
		pattern = "(?i)" + pattern
	}
	return regexp.Compile(pattern)
}

// normalizePattern makes a pattern that was copied from a value, such as （税込）, match that value's normal text.
func normalizePattern(s *Scratch, re *syntax.Regexp) {
	plain := func(runes ...rune) []rune {
		// The bars keep the spaces at the ends.
		normal := []rune(string(s.normalize([]byte("|" + string(runes) + "|"))))
		return normal[1 : len(normal)-1]
	}
	switch re.Op {
	case syntax.OpLiteral:
		re.Rune = plain(re.Rune...)
		if len(re.Rune) == 0 {
			re.Op = syntax.OpEmptyMatch
		}
	case syntax.OpCharClass:
		const widest = 128 // a wider range is a whole script
		isNegated := len(re.Rune) == 0 || re.Rune[0] == 0
		if isNegated {
			break
		}
		for span := range slices.Chunk(re.Rune, 2) {
			for r := max(span[0], utf8.RuneSelf); r <= span[1] && span[1]-span[0] < widest; r++ {
				if normal := plain(r); len(normal) == 1 && normal[0] != r {
					re.Rune = append(re.Rune, normal[0], normal[0])
				}
			}
		}
	}
	for _, inner := range re.Sub {
		normalizePattern(s, inner)
	}
}

// Remainder returns what is left of a text to be compared: its normal form, without what the option remove matches.
func (m *Matcher) Remainder(text string) string {
	rest, _ := m.remove(new(Scratch).normalize([]byte(text)))
	return string(rest)
}

// remove takes the patterns' matches out of normal text, unless that leaves nothing. The result is normal.
func (m *Matcher) remove(text []byte) (rest []byte, changed bool) {
	rest = text
	for _, pattern := range m.removals {
		shorter := pattern.ReplaceAllLiteral(rest, nil)
		if len(shorter) == len(rest) {
			continue
		}
		changed = true
		rest = shorter
		if !isPlain(rest) {
			rest = norm.NFC.Bytes(bytes.TrimSuffix(appendPlain(nil, rest), []byte{' '}))
		}
	}
	if len(rest) == 0 {
		return text, false
	}
	return rest, changed
}
