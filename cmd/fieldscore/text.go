package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/fieldscore/fieldscore/internal/terminal"
)

type span = terminal.Span

// none stands for a null.
const none = "-"

func plain(text string) span { return span{Text: text} }
func bold(text string) span  { return span{Text: text, Style: terminal.Bold} }
func faint(text string) span { return span{Text: text, Style: terminal.Faint} }

var wordStyles = map[string]terminal.Style{
	"EXCELLENT": terminal.Green, "GOOD": terminal.Green, "FAIR": terminal.Yellow, "AVERAGE": terminal.Yellow, "POOR": terminal.Red,
	"RUNNING": terminal.Yellow, "FAILED": terminal.Red, "CANCELLED": terminal.Faint,
	"IMPROVED": terminal.Green, "REGRESSED": terminal.Red, "FIXED": terminal.Green, "BROKEN": terminal.Red,
}

// styled spells a rating, status or verdict, in its colour.
func styled(value string) span {
	return span{Text: cmp.Or(words(value), none), Style: wordStyles[value]}
}

func count[T int | int64 | float64](n T) string { return humanize.Comma(int64(n)) }

// counted is a count with its noun: "1 field", "1,200 fields".
func counted(n int, noun string) string { return count(n) + " " + english.PluralWord(n, noun, "") }

// figure formats a number that may be null.
func figure(format string, value *float64) string {
	if value == nil {
		return none
	}
	return fmt.Sprintf(format, *value)
}

// cell shows a user's value, so that none differs from any text.
func cell(value *string) span {
	if value == nil {
		return faint(none)
	}
	return plain(`"` + *value + `"`)
}

func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// joined joins the parts that are not empty.
func joined(parts ...string) string {
	var present []string
	for _, part := range parts {
		if part != "" {
			present = append(present, part)
		}
	}
	return strings.Join(present, ", ")
}

// when is text if the condition holds, and else empty.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// fact prints a labelled line of a summary, unless it has nothing to say.
func fact(label string, spans ...span) {
	const labelWidth = 13
	if spans[0].Text != "" {
		stdout.Hang(labelWidth, append([]span{faint(fmt.Sprintf("%-*s", labelWidth, label))}, spans...)...)
	}
}

func printNotes(notes []string) {
	for _, note := range notes {
		stderr.Hang(2, faint("note: "), plain(inFlags(note)))
	}
}

type warning struct {
	Code, Message string
	Examples      []struct{ DocumentID, Path, Detail string }
}

const warningFields = `warnings { code message count examples { documentId path detail } }`

func printWarnings(warnings []warning) {
	const shown = 3
	for _, w := range warnings {
		stderr.Hang(2, span{Text: "warning: ", Style: terminal.Yellow}, plain(inFlags(w.Message)), faint(" ("+w.Code+")"))
		for _, example := range w.Examples[:min(shown, len(w.Examples))] {
			stderr.Hang(4, faint("  "+joined(example.DocumentID, example.Path, example.Detail)))
		}
	}
}
