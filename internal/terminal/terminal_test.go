package terminal

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func draw(s Screen, do func(*Screen)) string {
	var out strings.Builder
	s.Out = &out
	do(&s)
	return out.String()
}

func TestTableNarrows(t *testing.T) {
	table := Table{Columns: []Column{{Title: "Field", Wrap: true}, {Title: "Type", Spare: 1}, {Title: "Error rate", Right: true}}}
	table.Add(Span{Text: "請求書.合計金額"}, Span{Text: "money"}, Span{Text: "7.5"})
	table.Add(Span{Text: "  cafe\u0301"}, Span{Text: "text"}, Span{Text: "100.0"})
	for room, want := range map[int]string{
		0: `
Field            Type   Error rate
請求書.合計金額  money         7.5
  cafe` + "\u0301" + `           text        100.0
`,
		30: `
                        Error
Field            Type    rate
請求書.合計金額  money    7.5
  cafe` + "\u0301" + `           text   100.0
`,
		24: `
                 Error
Field             rate
請求書.合計金額    7.5
  cafe` + "\u0301" + `           100.0
`,
		17: `
            Error
Field        rate
請求書.       7.5
合計金額
  cafe` + "\u0301" + `      100.0
`,
	} {
		if diff := cmp.Diff(want[1:], draw(Screen{Width: room}, func(s *Screen) { s.Table(table) })); diff != "" {
			t.Errorf("in %d columns:\n%s", room, diff)
		}
	}
}

func TestColumnsThatAScreenLeavesOut(t *testing.T) {
	table := Table{Columns: []Column{{Title: "Field"}, {Title: "Row"}, {Title: "Fixed", Spare: 1}, {Title: "Broken", Spare: 1}}}
	table.Add(Span{Text: "total"}, Span{}, Span{Text: "1"}, Span{Text: "2"})
	for room, want := range map[int]string{0: "Field  Row  Fixed  Broken", 80: "Field  Fixed  Broken", 15: "Field"} {
		if got, _, _ := strings.Cut(draw(Screen{Width: room}, func(s *Screen) { s.Table(table) }), "\n"); got != want {
			t.Errorf("in %d columns: %q", room, got)
		}
	}
}

func TestTableFitsAndLosesNothing(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "word", " ", ".", "語", "👩‍👩‍👧", "e\u0301", "ع"}), 0, 60).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		room, cell := rapid.IntRange(20, 100).Draw(t, "room"), text.Draw(t, "cell")
		table := Table{Columns: []Column{{Title: "0", Wrap: true}, {Title: "1", Right: true}, {Title: "2", Spare: 1}}}
		table.Add(Span{Text: cell}, Span{Text: "12345"}, Span{Text: "6789"})
		got := draw(Screen{Width: room}, func(s *Screen) { s.Table(table) })
		for line := range strings.Lines(got) {
			if width(line) > room {
				t.Fatalf("wider than %d:\n%s", room, got)
			}
		}
		letters := func(r rune) rune {
			if unicode.IsSpace(r) || unicode.IsDigit(r) {
				return -1
			}
			return r
		}
		if strings.Map(letters, got) != strings.Map(letters, cell) {
			t.Fatalf("%q became:\n%s", cell, got)
		}
	})
}

func TestTextIsInert(t *testing.T) {
	const text, want = "a\x1b[2J\a\x7f\u009b\u202e\x9bz", "a␛[2J␇␡���z"
	for name, do := range map[string]func(*Screen){
		"Print": func(s *Screen) { s.Printf("%s", text) },
		"Block": func(s *Screen) { s.Block(Span{}, text) },
		"Table": func(s *Screen) { s.Table(Table{Columns: []Column{{Title: text}}}) },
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
