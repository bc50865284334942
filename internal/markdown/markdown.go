// Package markdown puts users' text into GitHub's Markdown so that it stays text.
package markdown

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/terminal"
)

// Text returns text as a code span on one line. Escapes would not do: GitHub makes links of addresses and
// mentions of @names even then, but never in code.
func Text(text string) string {
	text = terminal.Line(text)
	if text == "" {
		return ""
	}
	var longest, run int
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	// A reader drops one space from each end of a span that has one at both.
	if longest > 0 || text[0] == ' ' && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}

// Cell is Text for a cell of a table, which a bar would end even within code.
func Cell(text string) string { return strings.ReplaceAll(Text(text), "|", `\|`) }
