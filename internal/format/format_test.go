package format_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/fieldscore/fieldscore/internal/format"
)

func TestFigures(t *testing.T) {
	var null *float64
	oneInThreeThousand := 100.0 / 3000
	for _, c := range [][2]string{
		{format.Rate(100 - oneInThreeThousand), ">99.9"}, {format.Rate(oneInThreeThousand), "<0.1"},
		{format.Rate(100), "100.0"}, {format.Rate(0), "0.0"}, {format.Rate(133.33), "133.3"}, {format.Rate(null), "–"},
		{format.Score(100 - oneInThreeThousand), ">99.9"}, {format.Score(99.94), "99.94"}, {format.Score(100), "100.00"},
		{format.Points(-oneInThreeThousand), "0.03"}, {format.List("a", "", "b"), "a, b"},
		{format.Percent(new(12.0)), "12.0%"}, {format.Percent(null), "–"},
		{format.Delta(-oneInThreeThousand), "-0.03"}, {format.Delta(0.0004), "+0.0004"}, {format.Delta(-1e-13), "0.0"}, {format.Delta(7.56), "+7.6"},
		{format.Beside(92.5, 92.51), "92.50"}, {format.PValue(0.0004), "p < 0.001"},
		{format.Count(int64(1234567)), "1,234,567"}, {format.CountDelta(3.0), "+3"}, {format.CountDelta(-3), "-3"},
		{format.Plural(1, "entry"), "1 entry"}, {format.Plural(1200, "entry"), "1,200 entries"},
		{format.Confidence(0.9), "0.90"}, {format.Confidence(0.1234), "0.1234"},
		{format.Milliseconds(999.6), "1.00 s"}, {format.Milliseconds(61_000), "1m1s"},
		{format.Cost(0.00001234), "0.0000123"}, {format.Cost(0.5), "0.50"}, {format.Cost(0.9996), "1.00"}, {format.Cost(0), "0.00"},
		{format.Cost(1234.567), "1,234.57"}, {format.Cost(1.999), "2.00"}, {format.Cost(null), "–"},
		{format.Measure(1234.567), "1,234.57"}, {format.Measure(3), "3"}, {format.Measure(-0.012345), "-0.0123"},
		{format.Key(nil), "(none)"}, {format.Key(new("de")), "de"},
		{format.Clip(2, "äöü"), "äö…"}, {format.Clip(3, "äöü"), "äöü"},
		{format.Label("STILL_WRONG"), "Still wrong"}, {format.Position([]int{1, 0}), "2.1"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestNoRoundingHidesAnErrorOrAChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		small := 100 / float64(2+random.IntN(1<<(1+random.IntN(28))))
		if format.Rate(100-small) == "100.0" || format.Rate(small) == "0.0" || format.Score(100-small) == "100.00" {
			t.Fatalf("%v is rounded away", small)
		}
		if shown, err := strconv.ParseFloat(format.Delta(-small), 64); err != nil || shown >= 0 || shown < -2*small {
			t.Fatalf("a fall of %v is shown as %s", small, format.Delta(-small))
		}
	}
}

func TestAnswers(t *testing.T) {
	for annotated, want := range map[string][]string{
		`Elm`:                                  {"Elm"},
		`{"anyOf":["Elm","",12.50,true,null]}`: {"Elm", "", "12.50", "true", ""},
		`{"anyOf":[{"anyOf":["a","b"]},"c"]}`:  {"a", "b", "c"},
		`{"anyOf":["{\"anyOf\":[1]}"]}`:        {`{"anyOf":[1]}`},
		`{"anyOf":["a"],"more":[]}`:            {`{"anyOf":["a"],"more":[]}`},
		`{"anyOf":["cut`:                       {`{"anyOf":["cut`},
	} {
		if got := format.Answers(annotated); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", annotated, got, want)
		}
	}
}
