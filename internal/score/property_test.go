package score

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// fieldKinds are rules, each with a way to draw the n-th of its values. Several match in ways that are not transitive.
var fieldKinds = []struct {
	rule string
	draw func(r *rand.Rand, n int) string
}{
	{"type: text", func(_ *rand.Rand, n int) string { return "v" + strconv.Itoa(n) }},
	{"type: number", func(r *rand.Rand, n int) string { return strconv.Itoa(n) + pick(r, "", ".0") }},
	{"type: text, ignoreCase: true", func(r *rand.Rand, n int) string { return pick(r, "v", "V") + strconv.Itoa(n) }},
	{"type: money", func(r *rand.Rand, n int) string { return pick(r, "", "$") + strconv.Itoa(n) }},
	{"type: money", func(r *rand.Rand, n int) string { return pick(r, "", "$", "€", "USD ", "CAD ") + strconv.Itoa(n) }},
	{"type: money", func(r *rand.Rand, n int) string {
		return fmt.Sprintf(pick(r, "Rp %d.000", "%d.000", "%d", "%d000", "%d CR"), n+1)
	}},
	{"type: date", func(r *rand.Rand, n int) string { return "21 June " + pick(r, "", "19", "20") + strconv.Itoa(50+n%50) }},
	{"type: number, tolerance: 1", func(_ *rand.Rand, n int) string { return strconv.Itoa(n) }},
	{"type: number, relativeTolerance: 20", func(_ *rand.Rand, n int) string { return strconv.Itoa(n*n - 9) }},
	{"type: text, similarity: 0.75", func(_ *rand.Rand, n int) string { return fmt.Sprintf("%04b", n) }},
	{"type: date", func(r *rand.Rand, n int) string {
		return fmt.Sprintf(pick(r, "%02d/%02d/%d", "%02d.%02d.%d", "%[3]d-%02[2]d-%02[1]d", "%[3]d-%02[2]d-%02[1]d 08:00"), 1+n%2, 1+n/2%2, 2000+n/4)
	}},
}

const transitiveKinds = 4

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

// world draws a taxonomy and documents for it.
type world struct {
	*rand.Rand
	ix      *taxonomy.Index
	draws   map[string]func() string // by field name
	empty   float64                  // the share of cells without a value
	lists   bool
	maxRows []int // by depth

	keepKeyOrder bool
}

type object = map[string]any

func newWorld(t testing.TB, seed uint64, spread int, maxRows ...int) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), draws: map[string]func() string{}, maxRows: maxRows}
	w.empty, w.lists = pick(w.Rand, 0, 0.1, 0.5), w.IntN(3) == 0
	kinds := fieldKinds[:pick(w.Rand, 1, transitiveKinds, len(fieldKinds))]
	var body func(depth int) string
	body = func(depth int) string {
		var fields, groups []string
		for range 1 + w.IntN(pick(w.Rand, 2, 4, 4, 10)) {
			name, kind, distinct := fmt.Sprint("f", len(w.draws)), pick(w.Rand, kinds...), 1+w.IntN(pick(w.Rand, 3, spread))
			w.draws[name] = func() string { return kind.draw(w.Rand, w.IntN(distinct)) }
			fields = append(fields, fmt.Sprintf("{name: %s, %s}", name, kind.rule))
		}
		for i := 0; depth < len(maxRows) && (depth+i == 0 || i < 2 && w.IntN(3) == 0); i++ {
			groups = append(groups, fmt.Sprintf("{name: g%d, repeating: %t, %s}", i, depth == 0 || w.IntN(3) > 0, body(depth+1)))
		}
		return fmt.Sprintf("fields: [%s], groups: [%s]", strings.Join(fields, ", "), strings.Join(groups, ", "))
	}
	w.ix = indexOf(t, "{"+body(0)+"}")
	return w
}

func (w *world) cell(f *taxonomy.Field) (values []any) {
	for w.Float64() >= w.empty && (len(values) == 0 || w.lists && len(values) < 3 && w.IntN(3) == 0) {
		values = append(values, w.draws[f.Name]())
	}
	return values
}

func (w *world) row(g *taxonomy.Group, depth int) object {
	row := object{}
	for _, f := range g.Fields {
		row[f.Name] = w.cell(f)
	}
	for _, child := range g.Groups {
		count := w.IntN(w.maxRows[depth] + 1)
		if !child.Repeating {
			count = pick(w.Rand, 0, 1, 1, 1, 1, 2)
		}
		var rows []any
		for range count {
			rows = append(rows, w.row(child, depth+1))
		}
		row[child.Name] = rows
	}
	return row
}

// spoil returns a copy with a share of its cells redrawn, and rows dropped and repeated.
func (w *world) spoil(g *taxonomy.Group, row object, share float64) object {
	row = maps.Clone(row)
	for _, f := range g.Fields {
		if w.Float64() < share {
			row[f.Name] = w.cell(f)
		}
	}
	for _, child := range g.Groups {
		var rows []any
		for _, inner := range row[child.Name].([]any) {
			for range pick(w.Rand, 0, 1, 1, 1, 1, 1, 1, 2) {
				rows = append(rows, w.spoil(child, inner.(object), share))
			}
		}
		row[child.Name] = rows[:min(len(rows), w.maxRows[0])]
	}
	return row
}

func (w *world) sides() (annotation, prediction object) {
	root := w.ix.Groups[0]
	annotation = w.row(root, 0)
	if w.IntN(3) == 0 {
		return annotation, w.row(root, 0)
	}
	return annotation, w.spoil(root, annotation, pick(w.Rand, 0.1, 0.5))
}

// tree packs a value with its keys, rows and lists in a random order.
func (w *world) tree(v any) record.Tree {
	var b record.Builder
	var add func(v any)
	add = func(v any) {
		switch v := v.(type) {
		case string:
			b.String([]byte(v))
		case json.Number:
			b.Number([]byte(v))
		case bool:
			b.Bool(v)
		case alternatives:
			b.BeginObject()
			b.Key([]byte(taxonomy.AnyOfKey))
			b.BeginArray()
			for _, item := range v {
				add(item)
			}
			b.End()
			b.End()
		case []any:
			b.BeginArray()
			for _, i := range w.Perm(len(v)) {
				add(v[i])
			}
			b.End()
		case object:
			b.BeginObject()
			keys := slices.Sorted(maps.Keys(v))
			if !w.keepKeyOrder {
				w.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
			}
			for _, key := range keys {
				b.Key([]byte(key))
				add(v[key])
			}
			b.End()
		default:
			b.Null()
		}
	}
	add(v)
	return b.Finish(nil)
}

// withConfidences wraps every value in a leaf with a confidence.
func (w *world) withConfidences(v any) any {
	switch v := v.(type) {
	case []any:
		var items []any
		for _, item := range v {
			items = append(items, w.withConfidences(item))
		}
		return items
	case object:
		members := object{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			members[key] = w.withConfidences(v[key])
		}
		return members
	}
	return object{"value": v, "confidence": pick[json.Number](w.Rand, "0.25", "0.5")}
}

// withAlternatives turns some values into an anyOf, with other values of their field and at times null.
func (w *world) withAlternatives(g *taxonomy.Group, row object) object {
	row = maps.Clone(row)
	for _, f := range g.Fields {
		values := slices.Clone(row[f.Name].([]any))
		for i, v := range values {
			if w.IntN(3) == 0 {
				values[i] = alternatives{v, pick[any](w.Rand, nil, w.draws[f.Name]()), w.draws[f.Name]()}[:1+w.IntN(3)]
			}
		}
		row[f.Name] = values
	}
	for _, child := range g.Groups {
		rows := slices.Clone(row[child.Name].([]any))
		for i, inner := range rows {
			rows[i] = w.withAlternatives(child, inner.(object))
		}
		row[child.Name] = rows
	}
	return row
}

// alternatives are those of an anyOf.
type alternatives []any

// tally is the correct values and the errors of a pairing.
type tally struct{ correct, errors int }

// bestPairing tries every way to pair all of the shorter list.
func bestPairing(a, p []any, score func(a, p any) tally) tally {
	if len(a)+len(p) == 0 {
		return tally{}
	}
	best := tally{-1, 0}
	try := func(x, y tally) {
		if sum := (tally{x.correct + y.correct, x.errors + y.errors}); sum.correct > best.correct || sum.correct == best.correct && sum.errors < best.errors {
			best = sum
		}
	}
	if len(a) == 0 {
		try(score(nil, p[0]), bestPairing(nil, p[1:], score))
		return best
	}
	if len(a) > len(p) {
		try(score(a[0], nil), bestPairing(a[1:], p, score))
	}
	for j := range p {
		try(score(a[0], p[j]), bestPairing(a[1:], slices.Delete(slices.Clone(p), j, j+1), score))
	}
	return best
}

func (w *world) bruteForce(g *taxonomy.Group, rowA, rowP any) (total tally) {
	add := func(name string, score func(a, p any) tally) {
		objectA, _ := rowA.(object)
		objectP, _ := rowP.(object)
		a, _ := objectA[name].([]any)
		p, _ := objectP[name].([]any)
		best := bestPairing(a, p, score)
		total = tally{total.correct + best.correct, total.errors + best.errors}
	}
	for _, f := range g.Fields {
		m, s := value.NewMatcher(w.ix.Rule(f)), new(value.Scratch)
		add(f.Name, func(a, p any) tally {
			accepted, isAnyOf := a.(alternatives)
			if !isAnyOf {
				accepted = alternatives{a}
			}
			for _, a := range accepted {
				switch {
				case a == nil && p == nil:
					return tally{}
				case a != nil && p != nil && m.Match(s, m.Parse(s, []byte(a.(string)), record.String), m.Parse(s, []byte(p.(string)), record.String)):
					return tally{correct: 1}
				}
			}
			return tally{errors: 1}
		})
	}
	for _, child := range g.Groups {
		add(child.Name, func(a, p any) tally { return w.bruteForce(child, a, p) })
	}
	return total
}

// solvers are settings for withSolver: the real ones, and the sparse solver forced with few and with many common tokens.
var solvers = []struct {
	pairs  int
	shared int64
}{{densePairs, firstShared}, {0, 1}, {0, 1 << 20}}

func tallyOf(r *Result) tally {
	c := countsOf(r)
	return tally{c[Correct], c.errors()}
}

func TestAlignmentEqualsBruteForce(t *testing.T) {
	for seed := range uint64(1200) {
		w := newWorld(t, seed, 6, 4, 2, 2)
		a, p := w.sides()
		if seed%2 == 0 {
			a = w.withAlternatives(w.ix.Groups[0], a)
		}
		want, doc := w.bruteForce(w.ix.Groups[0], a, p), Document{Annotated: w.tree(a), Predicted: w.tree(p)}
		for _, solver := range solvers {
			withSolver(solver.pairs, solver.shared, func() {
				if got := tallyOf(mustScore(t, NewScorer(w.ix, Limits{}), doc)); got != want {
					t.Fatalf("seed %d, solver %v: got %+v, want %+v\n%s\n%s", seed, solver, got, want, doc.Annotated.JSON(), doc.Predicted.JSON())
				}
			})
		}
	}
}

func TestSparseSolverEqualsDense(t *testing.T) {
	for seed := range uint64(250) {
		w := newWorld(t, seed, 200, [][]int{{150}, {40, 4}}[seed%2]...)
		s := NewScorer(w.ix, Limits{})
		a, p := w.sides()
		if seed%3 == 0 {
			a = w.withAlternatives(w.ix.Groups[0], a)
		}
		doc := Document{Annotated: w.tree(a), Predicted: w.tree(p)}
		var want tally
		withSolver(math.MaxInt, 1, func() { want = tallyOf(mustScore(t, s, doc)) })
		for _, solver := range solvers {
			withSolver(solver.pairs, solver.shared, func() {
				if got := tallyOf(mustScore(t, s, doc)); got != want {
					t.Fatalf("seed %d, solver %v: got %+v, want %+v", seed, solver, got, want)
				}
			})
		}
	}
}

func TestOrderChangesNoFigure(t *testing.T) {
	for seed := range uint64(600) {
		w := newWorld(t, seed, 8, [][]int{{6, 3, 2}, {6, 3, 2}, {70}}[seed%3]...)
		annotation, prediction := w.sides()
		if seed%5 == 0 {
			annotation = w.withAlternatives(w.ix.Groups[0], annotation)
		}
		var p any = prediction
		if seed%2 == 0 {
			p = w.withConfidences(p)
		}
		// An inferred taxonomy's order follows the order of keys.
		reordered := w.ix.Taxonomy.Clone()
		for _, g := range taxonomy.NewIndex(reordered).Groups {
			slices.Reverse(g.Fields)
			slices.Reverse(g.Groups)
		}
		solver := pick(w.Rand, solvers...)
		withSolver(solver.pairs, solver.shared, func() {
			s := NewScorer(w.ix, Limits{})
			want := figures(w.ix, mustScore(t, s, Document{Annotated: w.tree(annotation), Predicted: w.tree(p)}))
			for _, s := range []*Scorer{s, NewScorer(taxonomy.NewIndex(reordered), Limits{})} {
				if got := figures(w.ix, mustScore(t, s, Document{Annotated: w.tree(annotation), Predicted: w.tree(p)})); !slices.Equal(got, want) {
					t.Fatalf("seed %d:\n%s", seed, cmp.Diff(want, got))
				}
			}
		})
	}
}

func TestAnyDocumentIsPerfectAgainstItself(t *testing.T) {
	for seed := range uint64(300) {
		w := newWorld(t, seed, 20, pick(rand.New(rand.NewPCG(seed, 2)), 5, 80), 4, 3)
		p, _ := w.sides()
		a := p
		if seed%3 == 0 {
			a = w.withAlternatives(w.ix.Groups[0], p)
		}
		result := mustScore(t, NewScorer(w.ix, Limits{}), Document{Annotated: w.tree(a), Predicted: w.tree(p)})
		if errors := countsOf(result).errors(); errors > 0 {
			t.Fatalf("seed %d: %d errors", seed, errors)
		}
		for _, rows := range result.Rows {
			if rows.Exact != rows.Paired || rows.Missed+rows.Extra > 0 {
				t.Fatalf("seed %d: %+v", seed, rows)
			}
		}
		latest := map[taxonomy.ID]uint32{}
		for _, o := range result.Outcomes {
			if o.Pair < latest[o.Field] || int(o.Pair) >= len(result.Pairs) {
				t.Fatalf("seed %d: pair %d follows pair %d", seed, o.Pair, latest[o.Field])
			}
			if (o.Kind == Correct) != (o.Match != value.MatchNone) {
				t.Fatalf("seed %d: %s has the match %s", seed, o.Kind, o.Match)
			}
			latest[o.Field] = o.Pair
		}
	}
}
