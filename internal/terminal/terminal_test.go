package terminal

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

func draw(s Screen, do func(*Screen)) string {
	var out strings.Builder
	s.Out = &out
	do(&s)
	return out.String()
}

func TestTextIsInert(t *testing.T) {
	const text, want = "a\x1b[2J\a\x7f\u009b\u202e\x9bz", "a␛[2J␇␡���z"
	for name, do := range map[string]func(*Screen){
		"Print": func(s *Screen) { s.Printf("%s", text) },
		"Block": func(s *Screen) { s.Block(Span{}, text) },
		"Lines": func(s *Screen) { s.Lines([][]Span{{{Text: text}}}) },
		"Data": func(s *Screen) {
			_ = s.Data(func(w io.Writer) error {
				_, err := io.WriteString(w, text+"\r\n")
				return err
			})
		},
	} {
		if got := draw(Screen{Interactive: true}, do); got != want+"\n" {
			t.Errorf("%s wrote %q", name, got)
		}
	}
	piped := draw(Screen{}, func(s *Screen) {
		_ = s.Data(func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
	})
	if piped != text {
		t.Errorf("data for a program became %q", piped)
	}
}

func TestParagraphsWrapAndColour(t *testing.T) {
	do := func(s *Screen) { s.Hang(2, Span{"note: ", Yellow}, Span{Text: "one two three\nfour"}) }
	if got, want := draw(Screen{Width: 14}, do), "note: one two\n  three four\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := draw(Screen{Color: true}, do), "\x1b[33mnote: \x1b[0mone two three four\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailedWriteIsKept(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(os.ErrClosed)
	s := Screen{Out: w}
	if s.Printf("lost"); !errors.Is(s.Err(), os.ErrClosed) {
		t.Errorf("got %v", s.Err())
	}
}
