package annotate

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func TestWhatPassesForCanonicalIsNotChangedByRewriting(t *testing.T) {
	parsed, err := taxonomy.Parse("t", []byte(`
fields: [{name: a, aliases: [sum, old.a]}, {name: m, aliases: [g.m]}]
groups:
  - {name: g, fields: [a, b]}
  - {name: t, aliases: [lines], repeating: true, fields: [a], groups: [{name: g, repeating: true, fields: [b]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	ix := taxonomy.NewIndex(parsed)
	random := rand.New(rand.NewPCG(1, 2))
	keys := strings.Fields("a a b g g t t m A sum old lines g.a t.g other x.y")
	var draw func(depth, kind int) string
	draw = func(depth, kind int) string {
		if depth == 0 || kind > 1 {
			return []string{"1", `"x"`, `" "`, "null"}[random.IntN(4)]
		}
		parts := make([]string, random.IntN(4))
		for i := range parts {
			parts[i] = draw(depth-1, random.IntN(4-2*kind))
			if kind == 0 {
				parts[i] = fmt.Sprintf("%q:%s", keys[random.IntN(len(keys))], parts[i])
			}
		}
		return fmt.Sprintf([]string{"{%s}", "[%s]"}[kind], strings.Join(parts, ","))
	}
	passed := 0
	for range 20_000 {
		values, err := record.FromJSON([]byte(draw(4, 0)))
		if err != nil || !isCanonical(values, ix) {
			continue
		}
		if want := rewritten(values, ix).JSON(); string(want) != string(values.JSON()) {
			t.Fatalf("%s passes, but is rewritten as %s", values.JSON(), want)
		}
		if strings.Contains(string(values.JSON()), `"t":[{"`) {
			passed++
		}
	}
	if passed < 10 {
		t.Errorf("only %d with a table pass", passed)
	}
}
