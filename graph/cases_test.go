package graph_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestScoringCases(t *testing.T) {
	text, err := os.ReadFile("../internal/score/testdata/scoring.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name                         string
		Taxonomy, Truth, Predictions json.RawMessage
		Metrics, Run                 map[string]any
		Warnings                     []string
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	server := start(t).Server
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			a := api{server, t}
			input := vars{"node": c.Name, "truth": a.file(string(c.Truth)), "predictions": a.file(string(c.Predictions))}
			if c.Taxonomy != nil {
				input["taxonomy"] = vars{"text": string(c.Taxonomy)}
			}
			a.get(evaluate, input)
			expect := func(selection string, want any) {
				text, _ := json.Marshal(want)
				a.expect(fmt.Sprintf(`{ extractNode(name: %q) { run { %s } } }`, c.Name, selection), string(text))
			}
			keys := func(m map[string]any) string { return strings.Join(slices.Collect(maps.Keys(m)), " ") }
			expect("metrics { "+keys(c.Metrics)+" }", c.Metrics)
			expect("warnings { code }", append([]string{}, c.Warnings...))
			if c.Run != nil {
				expect(keys(c.Run), c.Run)
			}
		})
	}
}
