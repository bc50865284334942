package score

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// drawFilled gives a document each of some fields with a chance.
func drawFilled(r *rand.Rand, chance float64, ranges ...[2]taxonomy.ID) Filled {
	d := Filled{Document: fmt.Sprint(r.Int())}
	for _, span := range ranges {
		for field := span[0]; field < span[1]; field++ {
			if r.Float64() < chance {
				d.Fields = append(d.Fields, field)
			}
		}
	}
	return d
}

func TestSeparateSets(t *testing.T) {
	type spans = [][2]taxonomy.ID
	for name, c := range map[string]struct {
		chance float64
		kinds  []spans
		want   int
	}{
		"one type":                         {0.9, []spans{{{1, 21}}}, 0},
		"one sparse type":                  {0.15, []spans{{{1, 41}}}, 0},
		"one type with two ways of paying": {0.95, []spans{{{1, 11}, {11, 14}}, {{1, 11}, {14, 17}}}, 0},
		"two types":                        {0.8, []spans{{{1, 11}}, {{11, 21}}}, 2},
		"three types that share a date and a total": {0.9, []spans{{{1, 3}, {3, 13}}, {{1, 3}, {13, 23}}, {{1, 3}, {23, 33}}}, 3},
	} {
		for seed := range uint64(20) {
			r := rand.New(rand.NewPCG(seed, 0))
			var documents []Filled
			for i := range 300 {
				if d := drawFilled(r, c.chance, c.kinds[i%len(c.kinds)]...); d.Fields != nil {
					documents = append(documents, d)
				}
			}
			if got := len(SeparateSets(documents)); got != c.want {
				t.Errorf("%s, seed %d: %d sets, want %d", name, seed, got, c.want)
			}
		}
	}
}
