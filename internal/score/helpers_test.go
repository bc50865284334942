package score

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

func numbered(t testing.TB, parsed *taxonomy.Taxonomy) *taxonomy.Index {
	t.Helper()
	parsed, _, err := taxonomy.Registry{}.Assign(parsed, nil)
	if err != nil {
		t.Fatal(err)
	}
	return taxonomy.NewIndex(parsed)
}

func indexOf(t testing.TB, text string) *taxonomy.Index {
	t.Helper()
	parsed, err := taxonomy.Parse("taxonomy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return numbered(t, parsed)
}

func inferred(t testing.TB, docs ...Document) *taxonomy.Index {
	inference := taxonomy.NewInference(nil)
	for _, doc := range docs {
		inference.Add(doc.Annotated)
	}
	return numbered(t, inference.Taxonomy())
}

func treeOf(t testing.TB, text string) record.Tree {
	t.Helper()
	if text == "" {
		return nil
	}
	tree, err := record.FromJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return tree
}

func mustScore(t testing.TB, s *Scorer, doc Document) *Result {
	t.Helper()
	result, err := s.Score(t.Context(), doc)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// counts has the number of outcomes of each Kind.
type counts [len(KindNames)]int

func (c *counts) add(r *Result) {
	for _, o := range r.Outcomes {
		c[o.Kind]++
	}
}

func (c counts) errors() int { return c[Incorrect] + c[Missed] + c[Extra] }

func countsOf(r *Result) (c counts) {
	c.add(r)
	return c
}

// describe writes an outcome without its row.
func describe(ix *taxonomy.Index, o Outcome) string {
	text := fmt.Sprintf("%s %s %s/%s", ix.Field(o.Field).Path, o.Kind, o.Annotated, o.Predicted)
	if o.Reason != value.ReasonNone {
		text += " " + o.Reason.String()
	}
	if o.Reason == value.ReasonOtherField {
		text += ":" + ix.Field(o.OtherField).Path
	}
	if o.Confidence != NoConfidence {
		text += fmt.Sprintf(" @%v", o.Confidence)
	}
	return text
}

// figures lists all that figures are made from, in an order of its own.
func figures(ix *taxonomy.Index, r *Result) (lines []string) {
	for _, o := range r.Outcomes {
		if lines = append(lines, describe(ix, o)); o.AnnotatedAsMissing {
			lines = append(lines, ix.Field(o.Field).Path+" annotated as missing")
		}
	}
	for _, rows := range r.Rows {
		lines = append(lines, fmt.Sprint(ix.Group(rows.Group).Path, rows.Paired, rows.Exact, rows.Missed, rows.Extra))
	}
	for _, n := range r.Notes {
		lines = append(lines, fmt.Sprint(n.Code, n.Path, n.InAnnotation, n.Count))
	}
	slices.Sort(lines)
	return lines
}

// withSolver sets the sizes that choose between the solvers, for the time of a call.
func withSolver(pairs int, shared int64, call func()) {
	a, b, c := densePairs, denseNestedPairs, firstShared
	defer func() { densePairs, denseNestedPairs, firstShared = a, b, c }()
	densePairs, denseNestedPairs, firstShared = pairs, pairs, shared
	call()
}
