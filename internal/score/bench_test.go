package score

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

type column struct {
	name string
	draw func(r *rand.Rand) string
}

// shape describes generated rows.
type shape struct {
	columns []column
	rows    int // of items
	items   *shape
}

var words = strings.Fields("steel brass nylon cedar bolt hinge valve cable panel filter gasket sensor bracket washer pump relay")

func formatted(name, format string, n int) column {
	return column{name, func(r *rand.Rand) string { return fmt.Sprintf(format, 1+r.IntN(n)) }}
}

func amount(name string) column {
	return column{name, func(r *rand.Rand) string { return fmt.Sprintf("%d.%02d", 1+r.IntN(9999), r.IntN(100)) }}
}

func day(name string) column {
	return column{name, func(r *rand.Rand) string { return fmt.Sprintf("2025-%02d-%02d", 1+r.IntN(12), 1+r.IntN(28)) }}
}

func phrase(name string, length int) column {
	return column{name, func(r *rand.Rand) string {
		var text strings.Builder
		for range length {
			text.WriteString(pick(r, words...) + " ")
		}
		return text.String() + strconv.Itoa(1+r.IntN(99)) + "mm"
	}}
}

func categories(columns, values int) (all []column) {
	for i := range columns {
		all = append(all, formatted(fmt.Sprint("c", i), "v%d", values))
	}
	return all
}

var (
	lineColumns = []column{formatted("sku", "SKU-%05d", 1e5), phrase("name", 2), formatted("qty", "%d", 20), amount("price"), amount("amount")}
	headColumns = []column{
		formatted("number", "INV-%06d", 1e6), formatted("order", "PO-%05d", 1e5), day("issued"), day("due"), phrase("vendor", 2),
		phrase("customer", 2), formatted("currency", "EU%d", 4), amount("subtotal"), amount("tax"), amount("total"),
	}
)

func tableOf(rows int, columns []column) shape {
	return shape{rows: rows, items: &shape{columns: columns}}
}

// draw returns a row and its prediction, with the given share of cells wrong and 2% empty.
func (s *shape) draw(r *rand.Rand, wrong float64) (annotation, prediction object) {
	annotation, prediction = object{}, object{}
	for _, c := range s.columns {
		if annotation[c.name] = nil; r.Float64() >= 0.02 {
			annotation[c.name] = c.draw(r)
		}
		switch x := r.Float64(); {
		case x >= wrong:
			prediction[c.name] = annotation[c.name]
		case x < 0.3*wrong:
			prediction[c.name] = nil
		default:
			prediction[c.name] = c.draw(r)
		}
	}
	if s.items != nil {
		a, p := make([]any, s.rows), make([]any, s.rows)
		for i := range s.rows {
			a[i], p[i] = s.items.draw(r, wrong)
		}
		annotation["items"], prediction["items"] = a, p
	}
	return annotation, prediction
}

func (s shape) documents(count int, wrong float64) (docs []Document) {
	w := world{Rand: rand.New(rand.NewPCG(1, 1)), keepKeyOrder: true}
	for range count {
		a, p := s.draw(w.Rand, wrong)
		docs = append(docs, Document{Annotated: w.tree(a), Predicted: w.tree(p)})
	}
	return docs
}

var invoice = shape{headColumns, 10, &shape{columns: lineColumns}}

// cpuTime is steadier than the clock on a busy machine.
func cpuTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func run(b *testing.B, ix *taxonomy.Index, docs []Document) {
	s, outcomes := NewScorer(ix, Limits{}), 0
	runtime.GC()
	b.ReportAllocs()
	start := cpuTime(b)
	for i := 0; b.Loop(); i++ {
		result, err := s.Score(b.Context(), docs[i%len(docs)])
		if err != nil {
			b.Fatal(err)
		}
		outcomes += len(result.Outcomes)
	}
	spent := float64(cpuTime(b) - start)
	b.ReportMetric(spent/float64(b.N), "cpu-ns/op")
	b.ReportMetric(spent/float64(outcomes), "cpu-ns/outcome")
}

// BenchmarkScore times one document of each shape.
func BenchmarkScore(b *testing.B) {
	similar, tolerant := value.Options{Similarity: new(0.9)}, value.Options{Tolerance: new(0.01)}
	nested := func(outer, inner int) shape {
		return shape{rows: outer, items: &shape{headColumns[:3], inner, &shape{columns: lineColumns}}}
	}
	for _, c := range []struct {
		name     string
		shape    shape
		count    int
		wrong    float64
		defaults value.Options
	}{
		{name: "invoice", shape: invoice, count: 2000, wrong: 0.1},
		{name: "invoice-half-wrong", shape: invoice, count: 2000, wrong: 0.5},
		{name: "invoice-similarity", shape: invoice, count: 2000, wrong: 0.1, defaults: similar},
		{name: "invoice-tolerance", shape: invoice, count: 2000, wrong: 0.1, defaults: tolerant},
		{name: "fields-500", shape: shape{columns: categories(500, 100)}, count: 100, wrong: 0.1},
		{name: "fields-10000-half-wrong", shape: shape{columns: categories(10000, 100)}, count: 3, wrong: 0.5},
		{name: "text-10kB-similarity", shape: shape{columns: []column{phrase("text", 1600)}}, count: 20, wrong: 1, defaults: similar},
		{name: "rows-40", shape: tableOf(40, lineColumns), count: 100, wrong: 0.1},
		{name: "rows-100", shape: tableOf(100, lineColumns), count: 100, wrong: 0.1},
		{name: "rows-5000", shape: tableOf(5000, lineColumns), count: 1, wrong: 0.1},
		{name: "rows-20000", shape: tableOf(20000, lineColumns), count: 1, wrong: 0.1},
		{name: "rows-20000-half-wrong", shape: tableOf(20000, lineColumns), count: 1, wrong: 0.5},
		{name: "rows-20000-unrelated", shape: tableOf(20000, lineColumns), count: 1, wrong: 1},
		{name: "rows-20000-repeating", shape: tableOf(20000, categories(5, 3)), count: 1, wrong: 0.1},
		{name: "rows-20000-repeating-columns-10", shape: tableOf(20000, categories(10, 3)), count: 1, wrong: 0.1},
		{name: "rows-20000-categories", shape: tableOf(20000, categories(5, 20)), count: 1, wrong: 0.1},
		{name: "rows-20000-categories-unrelated", shape: tableOf(20000, categories(5, 50)), count: 1, wrong: 1},
		{name: "rows-20000-columns-15", shape: tableOf(20000, append(categories(10, 4), lineColumns...)), count: 1, wrong: 0.1},
		{name: "rows-20000-similarity", shape: tableOf(20000, lineColumns), count: 1, wrong: 0.1, defaults: similar},
		{name: "rows-20000-tolerance", shape: tableOf(20000, lineColumns), count: 1, wrong: 0.1, defaults: tolerant},
		{name: "rows-5000-similarity-unrelated", shape: tableOf(5000, lineColumns), count: 1, wrong: 1, defaults: similar},
		{name: "rows-5000-columns-15-unrelated", shape: tableOf(5000, append(categories(10, 4), lineColumns...)), count: 1, wrong: 1},
		{name: "rows-1000-columns-200", shape: tableOf(1000, categories(200, 10)), count: 1, wrong: 0.1},
		{name: "rows-1000-columns-200-unrelated", shape: tableOf(1000, categories(200, 10)), count: 1, wrong: 1},
		{name: "nested-5x5", shape: nested(5, 5), count: 100, wrong: 0.1},
		{name: "nested-2000x20", shape: nested(2000, 20), count: 1, wrong: 0.1},
		{name: "nested-100x1000", shape: nested(100, 1000), count: 1, wrong: 0.1},
		{name: "nested-300x20-unrelated", shape: nested(300, 20), count: 1, wrong: 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			docs := c.shape.documents(c.count, c.wrong)
			ix := inferred(b, docs...)
			ix.Taxonomy.Defaults = c.defaults
			run(b, ix, docs)
		})
	}
}

// BenchmarkList times one field with many values, a tenth of them wrong.
func BenchmarkList(b *testing.B) {
	for _, c := range []struct {
		name, rule string
		size       int
		column     column
	}{
		{"exact-200000", "type: text", 200000, lineColumns[0]},
		{"currency-200000", "type: money", 200000, formatted("", "$%d", 1e5)},
		{"tolerance-50000", "type: number, tolerance: 0.05", 50000, amount("")},
		{"similarity-3000", "type: text, similarity: 0.9", 3000, phrase("", 3)},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := world{Rand: rand.New(rand.NewPCG(1, 1))}
			a, p := make([]any, c.size), make([]any, c.size)
			for i := range a {
				a[i] = c.column.draw(w.Rand)
				if p[i] = a[i]; i%10 == 0 {
					p[i] = c.column.draw(w.Rand)
				}
			}
			doc := Document{Annotated: w.tree(object{"f": a}), Predicted: w.tree(object{"f": p})}
			run(b, indexOf(b, "fields: [{name: f, "+c.rule+"}]"), []Document{doc})
		})
	}
}
