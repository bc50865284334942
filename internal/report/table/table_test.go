package table

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fieldscore/fieldscore/internal/terminal"
)

func draw(table Table, room int) string {
	var out strings.Builder
	table.Draw(&terminal.Screen{Out: &out, Width: room})
	return out.String()
}

func TestOneTableInThreeForms(t *testing.T) {
	var null *float64
	table := Table{Columns: []Column{{Title: "Field"}, {Title: "F1", Right: true}, {Title: "Change", Right: true}, {Title: "Value"}}}
	table.Add(Text("=a|b\x1b"), Rate(99.96), Delta(-0.04), Value("x", ""))
	table.Add(Words("Score*").In(terminal.Bold), Rate(null), Count(1200), Value(""))
	table.Add(Words("Short"))
	var csv strings.Builder
	if err := table.CSV(&csv); err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		draw(table, 0): `Field      F1  Change  Value
=a|b␛   >99.9   -0.04  "x" or no value
Score*      –   1,200  –
Short
`,
		table.Markdown(): "| Field | F1 | Change | Value |\n| :-- | --: | --: | :-- |\n" +
			"| `=a\\|b␛` | >99.9 | -0.04 | `x` or *none* |\n| **Score\\*** | – | 1,200 | *none* |\n| Short |  |  |  |\n",
		csv.String(): "Field,F1,Change,Value\n'=a|b\x1b,99.96,-0.04,\"\"\"x\"\" or no value\"\nScore*,,1200,–\nShort,,,\n",
	} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTableNarrows(t *testing.T) {
	table := Table{Columns: []Column{{Title: "Field", Wrap: true}, {Title: "Type", Spare: 1}, {Title: "Error rate", Right: true}}}
	table.Add(Text("請求書.合計金額"), Text("money"), Text("7.5"))
	table.Add(Text("  cafe\u0301"), Text("text"), Text("100.0"))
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
		if diff := cmp.Diff(want[1:], draw(table, room)); diff != "" {
			t.Errorf("in %d columns:\n%s", room, diff)
		}
	}
}

func TestColumnsThatAScreenLeavesOut(t *testing.T) {
	table := Table{Columns: []Column{{Title: "Field"}, {Title: "Row"}, {Title: "Fixed", Spare: 1}, {Title: "Broken", Spare: 1}}}
	table.Add(Text("total"), Cell{}, Text("1"), Text("2"))
	for room, want := range map[int]string{0: "Field  Row  Fixed  Broken", 80: "Field  Fixed  Broken", 15: "Field"} {
		if got, _, _ := strings.Cut(draw(table, room), "\n"); got != want {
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
		table.Add(Text(cell), Text("12345"), Text("6789"))
		got := draw(table, room)
		for line := range strings.Lines(got) {
			if terminal.Width(line) > room {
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
