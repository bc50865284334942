package value

import (
	_ "embed" // for cldr.txt
	"iter"
	"strings"
)

//go:embed cldr.txt
var cldrText string

// cldrWords yields the words that CLDR has for a month, a weekday or a unit, in lower case, with which one they name.
func cldrWords(kind string) iter.Seq2[string, string] {
	return func(yield func(name, word string) bool) {
		for line := range strings.Lines(cldrText) {
			line, isOfKind := strings.CutPrefix(line, kind+" ")
			if !isOfKind {
				continue
			}
			name, words, _ := strings.Cut(line, ":")
			for word := range strings.FieldsSeq(words) {
				if !yield(name, word) {
					return
				}
			}
		}
	}
}
