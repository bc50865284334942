package score

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// countdown is a context that is cancelled once it has been asked so many times. The scorer asks at a steady rate,
// so the count measures work without a clock.
type countdown struct {
	context.Context
	asked, limit int
}

func (c *countdown) Err() error {
	if c.asked++; c.asked > c.limit {
		return context.Canceled
	}
	return nil
}

// hardTables take each of the ways through the sparse aligner.
var hardTables = []struct {
	name     string
	shape    shape
	wrong    float64
	defaults value.Options
}{
	{name: "repeating", shape: tableOf(400, categories(10, 3)), wrong: 0.2},
	{name: "nothing matches", shape: tableOf(300, categories(20, 1e9)), wrong: 1},
	{name: "wide", shape: tableOf(100, categories(200, 2)), wrong: 0.5},
	{name: "similar", shape: tableOf(300, lineColumns), wrong: 0.5, defaults: value.Options{Similarity: new(0.75)}},
	{name: "all similar", shape: tableOf(100, []column{phrase("text", 30), amount("price")}), wrong: 0.5, defaults: value.Options{Similarity: new(0.4)}},
	{name: "tolerant", shape: tableOf(300, lineColumns), wrong: 0.5, defaults: value.Options{RelativeTolerance: new(5.0)}},
	{name: "nested", shape: shape{rows: 20, items: &shape{headColumns[:2], 12, &shape{columns: lineColumns}}}, wrong: 0.7},
}

func oneDocument(t *testing.T, s shape, wrong float64, defaults value.Options) (*taxonomy.Index, Document) {
	doc := s.documents(1, wrong)[0]
	ix := inferred(t, doc)
	ix.Taxonomy.Defaults = defaults
	return ix, doc
}

func TestHardTablesAreOptimalAlsoAfterACancellation(t *testing.T) {
	for _, c := range hardTables {
		t.Run(c.name, func(t *testing.T) {
			ix, doc := oneDocument(t, c.shape, c.wrong, c.defaults)
			var want tally
			withSolver(math.MaxInt, 1, func() { want = tallyOf(mustScore(t, NewScorer(ix, Limits{}), doc)) })
			whole := &countdown{Context: t.Context(), limit: math.MaxInt}
			if result, err := NewScorer(ix, Limits{}).Score(whole, doc); err != nil || tallyOf(result) != want {
				t.Fatalf("error %v, or another result than %+v", err, want)
			}
			for _, limit := range []int{0, whole.asked / 4, whole.asked / 2, whole.asked - 1} {
				s := NewScorer(ix, Limits{})
				if _, err := s.Score(&countdown{Context: t.Context(), limit: limit}, doc); !errors.Is(err, context.Canceled) {
					t.Fatalf("cancelled at check %d of %d: got %v", limit, whole.asked, err)
				}
				if got := tallyOf(mustScore(t, s, doc)); got != want {
					t.Fatalf("after a cancellation at check %d: got %+v, want %+v", limit, got, want)
				}
			}
		})
	}
}

func TestCancellingCutsALongAlignmentShort(t *testing.T) {
	ix, doc := oneDocument(t, tableOf(10000, categories(10, 3)), 1, value.Options{})
	s := NewScorer(ix, Limits{})
	_, err := s.Score(&countdown{Context: t.Context(), limit: 50}, doc)
	if arcs := s.groups[1].aligner.sparse.arcs; !errors.Is(err, context.Canceled) || arcs == 0 || arcs > 10000 {
		t.Errorf("got %v after %d arcs; want a stop in the solver, before each row has one", err, arcs)
	}
}

func TestRowPairLimit(t *testing.T) {
	limits := Limits{MaxRowPairs: 50_000}
	ix, doc := oneDocument(t, tableOf(2000, categories(10, 3)), 1, value.Options{})
	s := NewScorer(ix, limits)
	_, err := s.Score(t.Context(), doc)
	var refusal *fault.Error
	if !errors.As(err, &refusal) || refusal.Code != fault.LimitExceeded || !strings.Contains(err.Error(), `"items" needs more than the limit of 50,000 pairs`) {
		t.Fatalf("got %v", err)
	}
	if arcs := s.groups[1].aligner.sparse.arcs; arcs > 0 {
		t.Errorf("%d pairs were weighed before the refusal", arcs)
	}
	// Identical rows count for nothing, and rows that a rare value leads to their partner for little.
	mustScore(t, s, Document{Annotated: doc.Annotated, Predicted: doc.Annotated})
	ix, doc = oneDocument(t, tableOf(2000, lineColumns), 0.1, value.Options{})
	mustScore(t, NewScorer(ix, limits), doc)

	ix, doc = oneDocument(t, shape{rows: 60, items: &shape{nil, 20, &shape{columns: categories(3, 3)}}}, 1, value.Options{})
	if _, err := NewScorer(ix, limits).Score(t.Context(), doc); !errors.As(err, &refusal) || !strings.Contains(err.Error(), `"items.items"`) {
		t.Errorf("a nested table, aligned for each pair of its parents: got %v", err)
	}
}

func TestCellLimit(t *testing.T) {
	ix := indexOf(t, `groups: [{name: t, repeating: true, fields: [a, b], groups: [{name: g, fields: [c, d]}, {name: u, repeating: true, fields: [e, f]}]}]`)
	// The document has one cell, a row of t six, and a row of u two.
	limits := Limits{MaxCells: 1 + 10*6}
	rows := func(n int, row string) record.Tree {
		return treeOf(t, `{"t": [null`+strings.Repeat(","+row, n)+`]}`)
	}
	s := NewScorer(ix, limits)
	for _, doc := range []Document{
		{Annotated: rows(11, `{"a": 1}`)}, {Predicted: rows(11, `{"a": 1}`)}, {Annotated: rows(8, `{"u": {"e": 1}}`)}, {Annotated: rows(7, `{"u": [{}, {}]}`)},
	} {
		if _, err := s.Score(t.Context(), doc); !fault.Is(err, fault.LimitExceeded) || !strings.Contains(err.Error(), "61 cells (rows times fields); `maxCells`") {
			t.Errorf("%s%s: got %v", doc.Annotated.JSON(), doc.Predicted.JSON(), err)
		}
	}
	mustScore(t, s, Document{Annotated: rows(10, `{"a": 1}`), Predicted: rows(10, `{"a": 1}`)})

	s = NewScorer(ix, limits)
	if _, err := s.Score(t.Context(), Document{Annotated: rows(1000, `{"a": 1}`)}); err == nil || len(s.documents[annotated].rows) > 1 {
		t.Errorf("got %v after %d rows were laid out", err, len(s.documents[annotated].rows))
	}
}
