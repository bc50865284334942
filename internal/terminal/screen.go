// Package terminal writes text and progress for people. All text that passes through it is inert: it cannot
// move the cursor, change colours or reorder a line.
package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Style is a way to draw text. It only ever stresses what the text itself says.
type Style string

// The styles, as SGR parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Screen is standard output or standard error. It is not safe for concurrent use.
type Screen struct {
	// Width is the number of columns to fit into; 0 is unlimited.
	Width int
	// Color turns styles on.
	Color bool
	// Interactive tells that a terminal shows the output.
	Interactive bool
	// Out receives the output.
	Out io.Writer

	err error
}

// Open returns the screen of a file. It honours NO_COLOR, FORCE_COLOR, TERM=dumb and COLUMNS.
func Open(file *os.File) *Screen {
	s := &Screen{Out: file, Interactive: term.IsTerminal(int(file.Fd()))}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		s.Width = columns
	} else if s.Interactive {
		s.Width, _, _ = term.GetSize(int(file.Fd()))
	}
	forced := os.Getenv("FORCE_COLOR")
	s.Color = os.Getenv("NO_COLOR") == "" && (s.animated() || forced != "" && forced != "0")
	return s
}

func (s *Screen) animated() bool { return s.Interactive && os.Getenv("TERM") != "dumb" }

// Err returns the first error in writing.
func (s *Screen) Err() error { return s.err }

func (s *Screen) write(text string) { _, _ = (*output)(s).Write([]byte(text)) }

// output writes to a screen as it is told, and keeps the first error.
type output Screen

func (o *output) Write(data []byte) (n int, _ error) {
	if o.err == nil {
		n, o.err = o.Out.Write(data)
	}
	return n, o.err
}

// Printf writes formatted text as one paragraph.
func (s *Screen) Printf(format string, args ...any) {
	s.Print(Span{Text: fmt.Sprintf(format, args...)})
}

// Print writes spans as one paragraph, which wraps between words. Without any, it writes an empty line.
func (s *Screen) Print(spans ...Span) { s.Hang(0, spans...) }

// Hang is Print with the lines after the first indented.
func (s *Screen) Hang(indent int, spans ...Span) {
	var out strings.Builder
	column := 0
	for _, span := range spans {
		for word := range strings.SplitAfterSeq(Line(span.Text), " ") {
			if s.Width > 0 && column > indent && column+Width(strings.TrimRight(word, " ")) >= s.Width {
				out.WriteString("\n" + strings.Repeat(" ", indent))
				column = indent
			}
			out.WriteString(s.paint(word, span.Style))
			column += Width(word)
		}
	}
	s.write(strings.ReplaceAll(out.String(), " \n", "\n") + "\n")
}

// Lines writes lines that are already laid out.
func (s *Screen) Lines(lines [][]Span) {
	var out []byte
	for _, line := range lines {
		for _, span := range line {
			out = append(out, s.paint(Line(span.Text), span.Style)...)
		}
		out = append(bytes.TrimRight(out, " "), '\n')
	}
	s.write(string(out))
}

// Block writes a label and then text of several lines, whose breaks and spacing are kept.
func (s *Screen) Block(label Span, text string) {
	s.write(s.paint(Line(label.Text), label.Style) + strings.Map(inertInBlock, strings.TrimRight(text, "\n")) + "\n")
}

// Data gives write a writer for output that programs read, such as JSON or CSV. A pipe or file gets every byte as
// it is; a terminal gets control characters made visible.
func (s *Screen) Data(write func(io.Writer) error) error {
	if !s.Interactive {
		return write((*output)(s))
	}
	w := transform.NewWriter((*output)(s), transform.Chain(runes.Remove(runes.Predicate(isReturn)), runes.Map(inertInBlock)))
	if err := write(w); err != nil {
		return err
	}
	return w.Close()
}

func isReturn(r rune) bool { return r == '\r' }

func (s *Screen) paint(text string, style Style) string {
	if !s.Color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line makes text inert and puts it on one line. Control characters become their pictures, such as ␛.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return inertInBlock(r)
	}, text)
}

func inertInBlock(r rune) rune {
	const pictures, deletePicture = '␀', '␡'
	switch {
	case r == '\n' || r == '\t':
		return r
	case r < ' ':
		return pictures + r
	case r == unicode.MaxASCII:
		return deletePicture
	case r < unicode.MaxASCII:
		return r
	case unicode.IsControl(r), unicode.In(r, unicode.Zl, unicode.Zp), isBidiOverride(r):
		return unicode.ReplacementChar
	}
	return r
}

// isBidiOverride leaves out the direction marks, which Arabic and Hebrew text has in ordinary use.
func isBidiOverride(r rune) bool {
	return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}
