// Package report draws what the commands print: the API's answers as summaries and tables.
package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/report/table"
	"github.com/fieldscore/fieldscore/internal/terminal"
)

// Printer writes results to Out, and notes and warnings to Err.
type Printer struct {
	Out, Err *terminal.Screen
	// Reword puts the settings that a message of the server names in the command's own terms.
	Reword func(message string) string
}

// Fact prints a labelled line of a summary, unless it has nothing to say.
func (p *Printer) Fact(label, text string) { p.fact(label, plain(text)) }

func (p *Printer) fact(label string, spans ...terminal.Span) {
	const labelWidth = 13
	if spans[0].Text != "" {
		p.Out.Hang(labelWidth, append([]terminal.Span{faint(fmt.Sprintf("%-*s", labelWidth, label))}, spans...)...)
	}
}

// list prints a table with a row for each item.
func list[T any](p *Printer, items []T, columns []table.Column, row func(T) []table.Cell) {
	t := table.Table{Columns: columns}
	for _, item := range items {
		t.Add(row(item)...)
	}
	p.draw(t)
}

// Notes prints what to know beside a result.
func (p *Printer) Notes(notes []string) {
	for _, note := range notes {
		// A second line has flags to paste, which wrapping would break.
		text, flags, hasFlags := strings.Cut(p.Reword(note), "\n")
		p.Err.Hang(2, faint("note: "), plain(text))
		if hasFlags {
			p.Err.Block(plain(""), flags)
		}
	}
}

// Warnings prints warnings with their first examples.
func (p *Printer) Warnings(warnings []client.Warning) {
	const shown = 3
	for _, w := range warnings {
		label := terminal.Span{Text: "warning: ", Style: terminal.Yellow}
		p.Err.Hang(2, label, plain(p.Reword(w.Message)), faint(" ("+string(w.Code)+")"))
		for _, example := range w.Examples[:min(shown, len(w.Examples))] {
			p.Err.Hang(4, faint("  "+format.List(example.DocumentId, example.Path, example.Detail)))
		}
	}
}

// Data prints text that programs read.
func (p *Printer) Data(text string) error {
	return p.Out.Data(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// JSON prints a value that has these messages of the server in it.
func (p *Printer) JSON(value any, messages ...string) error {
	return p.Reworded(messages, func(w io.Writer) error {
		_, err := io.WriteString(w, indented(value)+"\n")
		return err
	})
}

// Reworded prints what write writes, with these messages reworded where they stand as JSON strings. They are named
// one by one, since users' text may look like a message.
func (p *Printer) Reworded(messages []string, write func(io.Writer) error) error {
	var pairs []string
	for _, message := range messages {
		if reworded := p.Reword(message); reworded != message {
			pairs = append(pairs, format.JSON(message), format.JSON(reworded))
		}
	}
	if pairs == nil {
		return p.Out.Data(write)
	}
	var whole strings.Builder
	if err := write(&whole); err != nil {
		return err
	}
	return p.Data(strings.NewReplacer(pairs...).Replace(whole.String()))
}

// Messages lists notices and the messages of warnings, for JSON.
func Messages(notices []string, warnings []client.Warning) (messages []string) {
	for _, w := range warnings {
		messages = append(messages, w.Message)
	}
	return append(messages, notices...)
}

func indented(value any) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(format.JSON(value)), "", "  ")
	return out.String()
}

func plain(text string) terminal.Span { return terminal.Span{Text: text} }
func bold(text string) terminal.Span  { return terminal.Span{Text: text, Style: terminal.Bold} }
func faint(text string) terminal.Span { return terminal.Span{Text: text, Style: terminal.Faint} }

var colours = map[string]terminal.Style{
	"EXCELLENT": terminal.Green, "GOOD": terminal.Green, "FAIR": terminal.Yellow, "AVERAGE": terminal.Yellow, "POOR": terminal.Red,
	"RUNNING": terminal.Yellow, "FAILED": terminal.Red, "CANCELLED": terminal.Faint,
	"IMPROVED": terminal.Green, "REGRESSED": terminal.Red, "BETTER": terminal.Green, "WORSE": terminal.Red,
}

// coloured spells a rating, status or verdict in its colour.
func coloured[E ~string](enum *E) table.Cell {
	value := string(client.Value(enum))
	return table.Words(cmp.Or(format.Words(value), format.None)).In(colours[value]).As(value)
}

// number is that of a run, a version or a rank, which is a name and no count.
func number(n int) table.Cell { return table.Words(fmt.Sprint(n)) }

// when is text if the condition holds, and else empty.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
