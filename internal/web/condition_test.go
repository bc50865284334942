package web

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatIsBeingTyped(t *testing.T) {
	for _, want := range []caret{
		{"", "", ""},
		{"", "", "meta"},
		{"", "", "lowest conf"},
		{"", "", "`a and b = "},
		{"a = 1 and ", "", "or"},
		{"a = 1 or (", "", "b"},
		{"a = 1 && not ", "", "b "},
		{"tag.lang = ", "tag.lang", ""},
		{"tag.lang>=", "tag.lang", `"d`},
		{"lowest confidence != ", "lowest confidence", "0."},
		{"`a``, = b` = ", "`a``, = b`", `"x and \" = y`},
		{`a = "x or y" and b in ("c", `, "b", `"d`},
		{"not (b not in (", "b", ""},
		{"field starts with ", "field", "'it"},
	} {
		if got := findCaret(want.kept + want.typed); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", " ", "and", "not", "in", "(", ",", "=", `"`, "'", "`", `\`, "\xff"})).Draw(t, "parts"), "")
		if got := findCaret(text); got.kept+got.typed != text {
			t.Fatalf("it became %q", got)
		}
	})
}

func TestConditionsAreJoined(t *testing.T) {
	here := link{Path: "/run", query: map[string][]string{"tag": {`a"b`, "c"}, "only": {"x = 1 OR y = 2"}, "page": {"2"}}}.withTagsInOnly()
	for _, c := range [][2]string{
		{both(" ", "a or b"), "a or b"},
		{both("vendor = 1", "a||b"), "vendor = 1 and (a||b)"},
		{here.Get("only"), `(x = 1 OR y = 2) and tag in ("a\"b", "c")`},
		{here.Get("tag") + here.Get("page"), "2"},
		{link{}.Tagged("a").Tagged("a").Get("only"), `tag = "a"`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestAMistakeIsFoundByItsPosition(t *testing.T) {
	for problem, want := range map[string]mistake{
		"“Only”, position 5: expected a value": {"é = ", "<", " 1"},
		"filter, position 8: expected more":    {"é = < 1", "", ""},
	} {
		if got := findMistake(problem, "é = < 1"); got == nil || *got != want {
			t.Errorf("%s gives %v, want %v", problem, got, want)
		}
	}
	if got := findMistake(`no run has the model "a, position 1: b"`, "x"); got != nil {
		t.Errorf("a user's text gives the position of %v", got)
	}
}

func TestBinEdgesAreFewAndRise(t *testing.T) {
	if got := binEdges(0.001, 0.0093); !slices.Equal(got, []string{"0.002", "0.004", "0.006", "0.008", "0.01"}) {
		t.Errorf("the edges are %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		low := float64(rapid.IntRange(-1e9, 1e9).Draw(t, "low")) / 1e4
		edges := binEdges(low, low+float64(rapid.IntRange(0, 1e9).Draw(t, "width"))/1e4)
		if len(edges) < 1 || len(edges) > 7 {
			t.Fatalf("the edges are %q", edges)
		}
		for _, text := range edges {
			edge, _ := strconv.ParseFloat(text, 64)
			if edge <= low {
				t.Fatalf("the edges %q do not rise", edges)
			}
			low = edge
		}
	})
}
