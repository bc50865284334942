package terminal

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Wrap breaks text into lines of at most limit columns: after a space or a path's separator if there is one, else
// between characters. Further lines keep the indent of the first.
func Wrap(text string, limit int) []string {
	if Width(text) <= limit {
		return []string{text}
	}
	rest := strings.TrimLeft(text, " ")
	indent := text[:min(len(text)-len(rest), limit/2)]
	var lines []string
	for rest != "" {
		end := lineEnd(rest, limit-len(indent))
		lines = append(lines, indent+strings.TrimRight(rest[:end], " "))
		rest = strings.TrimLeft(rest[end:], " ")
	}
	return lines
}

// lineEnd returns the length of the first line, which has at least one character.
func lineEnd(text string, limit int) int {
	var end, lastBreak, used int
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		used += characters.Width()
		if used > limit && end > 0 {
			if characters.Str() != " " && lastBreak > 0 {
				return lastBreak
			}
			break
		}
		end += len(characters.Str())
		if strings.Contains(" ._/", characters.Str()) {
			lastBreak = end
		}
	}
	return end
}

// Width returns the number of columns that text takes.
func Width(text string) int { return uniseg.StringWidth(text) }
