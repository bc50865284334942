package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// sentence keeps users' text apart from ours until it is known how to quote it.
type sentence struct {
	format string
	args   []any
}

// text is a user's: a path, a name or a value.
type text string

func say(format string, args ...any) sentence { return sentence{format, args} }

func (s sentence) render(quote func(string) string) string {
	args := slices.Clone(s.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case text:
			args[i] = quote(shorten(string(arg)))
		case sentence:
			args[i] = arg.render(quote)
		}
	}
	return fmt.Sprintf(s.format, args...)
}

func (s sentence) String() string { return s.render(strconv.Quote) }

func plainAll(sentences []sentence) []string {
	plain := make([]string, len(sentences))
	for i, s := range sentences {
		plain[i] = s.String()
	}
	return plain
}

func shorten(s string) string { return format.Clip(100, s) }

// paths lists the first few of some fields.
func paths(fields []*taxonomy.Field) sentence {
	const listed = 8
	var s sentence
	for _, field := range fields[:min(len(fields), listed)] {
		s.args = append(s.args, text(field.Path))
	}
	s.format = strings.TrimSuffix(strings.Repeat("%s, ", len(s.args)), ", ")
	if len(fields) > listed {
		s.format += " and " + format.Count(len(fields)-listed) + " more"
	}
	return s
}

func points(x *float64) string { return format.Rate(x) }

func signed(x *float64) string { return format.Delta(x) }

// of gives a part of a whole: "3 of 1,200 rows".
func of(part, whole int64, noun string) string {
	return format.Count(part) + " of " + format.Plural(whole, noun)
}

// ofIts gives a part of something's whole: "3 of its 12 errors".
func ofIts(part, whole int64, whose, noun string) string {
	return format.Count(part) + " of " + whose + " " + format.Plural(whole, noun)
}
