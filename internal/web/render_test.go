package web

import (
	"flag"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func bracketed(spans []span) string {
	var text strings.Builder
	for _, s := range spans {
		if s.Differs {
			s.Text = "[" + s.Text + "]"
		}
		text.WriteString(s.Text)
	}
	return text.String()
}

func TestMarkedDifferences(t *testing.T) {
	long := strings.Repeat("あ", 100)
	for _, c := range []struct{ left, right, wantLeft, wantRight string }{
		{"1,250.00", "1,280.00", "1,2[5]0.00", "1,2[8]0.00"},
		{"Acme", "Acme Ltd", "Acme", "Acme[ Ltd]"},
		{"cafe\u0301 x", "cafe x", "caf[e\u0301] x", "caf[e] x"},
		{"a 👩‍🔬", "a 👩‍🚀", "a [👩‍🔬]", "a [👩‍🚀]"},
		{"Jul 23, 2026", "2026-07-27", "[Jul 23, 2026]", "[2026-07-27]"},
		{"Prairie Valve Co.", "PRAIRIE VALVE CO.", "P[rairie Valve Co].", "P[RAIRIE VALVE CO]."},
		{"TEA ( L )", "TEA (L)", "TEA ([ ]L[ ])", "TEA (L)"},
		{"only", "", "only", ""},
		{long + "い", long + "う", "…あああああ[い]", "…あああああ[う]"},
		{long, long + "う", "…あああああ", "…あああああ[う]"},
		{"x" + long, "y" + long, "[x]" + long[:19*3] + "…", "[y]" + long[:19*3] + "…"},
	} {
		pair := markDifferences(20, c.left, c.right)
		if left, right := bracketed(pair.Left), bracketed(pair.Right); left != c.wantLeft || right != c.wantRight {
			t.Errorf("%q and %q are marked as %q and %q", c.left, c.right, left, right)
		}
	}
}

func TestMarksKeepBothValues(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab1 \n<あいنو\u0301😀")), 1, 60, -1)
	join := func(spans []span, withMarked bool) (joined string) {
		for _, s := range spans {
			if withMarked || !s.Differs {
				joined += s.Text
			}
		}
		return joined
	}
	rapid.Check(t, func(t *rapid.T) {
		prefix := text.Draw(t, "prefix")
		left, right := prefix+text.Draw(t, "left"), prefix+text.Draw(t, "right")
		whole := markDifferences(1000, left, right)
		if join(whole.Left, true) != left || join(whole.Right, true) != right || whole.Cut {
			t.Fatalf("the values became %+v", whole)
		}
		if join(whole.Left, false) != join(whole.Right, false) {
			t.Fatalf("what is not marked differs: %+v", whole)
		}
		short := markDifferences(20, left, right)
		if shown := join(short.Left, true); !utf8.ValidString(shown) || utf8.RuneCountInString(shown) > 21 {
			t.Fatalf("cut short, the value is %q", shown)
		}
		if left != right && !slices.ContainsFunc(slices.Concat(short.Left, short.Right), func(s span) bool { return s.Differs }) {
			t.Fatalf("cut short, no difference shows: %+v", short)
		}
	})
}

func TestQuotationsKeepTheSentence(t *testing.T) {
	if got := quotations(`"a \"b" for "c".`); len(got) != 3 || got[0][2] != `"a \"b"` || got[1][2] != `"c"` {
		t.Errorf("the parts are %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		sentence, joined := rapid.StringOf(rapid.RuneFrom([]rune("a \"\\\nن"))).Draw(t, "sentence"), ""
		for _, part := range quotations(sentence) {
			joined += part[1] + part[2]
		}
		if joined != sentence {
			t.Fatalf("it became %q", joined)
		}
	})
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	for _, c := range [][2]string{
		{webURL("https://example.com/a"), "https://example.com/a"}, {webURL("javascript:void 0"), ""}, {webURL("//example.com"), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAnAxisCoversItsFigures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.Float64Range(-500, 100).Draw(t, "low")
		high := low + rapid.Float64Range(0, 500).Draw(t, "width")
		a := niceAxis(low, high)
		ticks := a.ticks()
		if a.at(low) < 0 || a.at(high) > 100 || len(ticks) < 2 || len(ticks) > 8 || ticks[0].At != 0 || ticks[len(ticks)-1].At != 100 {
			t.Fatalf("%+v has the ticks %v", a, ticks)
		}
		if slices.ContainsFunc(ticks, func(t tick) bool { return t.Label == "-0" }) {
			t.Fatalf("zero has a sign in %v", ticks)
		}
	})
}

func TestLinksKeepAnyName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		node, field := rapid.StringN(1, -1, -1).Draw(t, "node"), rapid.StringN(1, -1, -1).Draw(t, "field")
		here := link{Path: "/run"}.Set("node", node, "page", 2, "search", "y")
		to, err := url.Parse(here.Toggle("show", field).Run("/field", "field", field).String())
		if want := (url.Values{"node": {node}, "show": {field}, "field": {field}}); err != nil || to.Path != "/field" || to.RawQuery != want.Encode() {
			t.Fatalf("the link is %v, %v", to, err)
		}
		if here.Has("show", field) {
			t.Fatal("making a link changed the page's own")
		}
	})
}
