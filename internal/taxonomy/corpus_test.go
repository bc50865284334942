package taxonomy_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// shuffle copies a value with its keys and list elements in a random order.
func shuffle(b *record.Builder, n record.Node, keys [][]byte, random *rand.Rand) {
	var parts []func()
	for key, member := range n.Members() {
		parts = append(parts, func() { b.Key(keys[key]); shuffle(b, member, keys, random) })
	}
	for _, item := range n.Items() {
		parts = append(parts, func() { shuffle(b, item, keys, random) })
	}
	switch n.Kind() {
	case record.Object:
		b.BeginObject()
	case record.Array:
		b.BeginArray()
	default:
		b.Copy(n, keys)
		return
	}
	for _, i := range random.Perm(len(parts)) {
		parts[i]()
	}
	b.End()
}

func TestNestedCorpusMatchesItself(t *testing.T) {
	for _, c := range []struct{ folder, schema, outsideSchema string }{
		{"credit", "credit_agreement-schema.json", ""},
		// Two of the filings are annotated with keys that their schema lacks.
		{"10kq", "10kq-schema.json", "cash_flow_statement.commercial_paper cash_flow_statement.commercial_paper_outstanding"},
	} {
		root := taxonomy.Corpus(t, "nested")
		var documents []record.Tree
		inference := taxonomy.NewInference(nil)
		for _, path := range must(filepath.Glob(filepath.Join(root, c.folder, "*.json"))) {
			documents = append(documents, must(record.FromJSON(must(os.ReadFile(path)))))
			inference.Add(documents[len(documents)-1])
		}
		values := 0
		for _, seen := range inference.Paths() {
			values += seen.Values
		}
		if correct, unknown := scoreShuffled(t, inference.Taxonomy(), documents); correct != values || values == 0 || unknown != "" {
			t.Errorf("%s, inferred: %d of %d values are correct, with notes on %q", c.folder, correct, values, unknown)
		}
		schema := must(taxonomy.Parse(c.schema, must(os.ReadFile(filepath.Join(root, c.schema)))))
		if correct, unknown := scoreShuffled(t, schema, documents); correct < values*9/10 || unknown != c.outsideSchema {
			t.Errorf("%s, with its schema: %d of %d values are correct, with notes on %q", c.folder, correct, values, unknown)
		}
	}
}

// scoreShuffled returns the number of correct values and the paths that have notes, and fails on any error.
func scoreShuffled(t *testing.T, given *taxonomy.Taxonomy, documents []record.Tree) (correct int, noted string) {
	t.Helper()
	numbered, _, err := taxonomy.Registry{}.Assign(given, nil)
	if err != nil {
		t.Fatal(err)
	}
	scorer, random := score.NewScorer(taxonomy.NewIndex(numbered), score.Limits{}), rand.New(rand.NewPCG(1, 0))
	paths := map[string]bool{}
	for _, document := range documents {
		var b record.Builder
		shuffle(&b, document.Root(), document.Keys(nil), random)
		result := must(scorer.Score(t.Context(), score.Document{Annotated: document, Predicted: b.Finish(nil)}))
		for _, o := range result.Outcomes {
			if o.Kind == score.Correct {
				correct++
			} else if o.Kind != score.CorrectMissing {
				t.Fatalf("%s: %q against %q", o.Kind, o.Annotated, o.Predicted)
			}
		}
		for _, note := range result.Notes {
			paths[note.Path] = true
		}
	}
	return correct, strings.Join(slices.Sorted(maps.Keys(paths)), " ")
}
