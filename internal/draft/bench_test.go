package draft

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// BenchmarkDraft times an invoice of 60 values that three runs predict, each with a tenth wrong.
func BenchmarkDraft(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	object := func(row, fields int) map[string]any {
		values := map[string]any{}
		for i := range fields {
			values[fmt.Sprint("f", i)] = fmt.Sprint("value ", row, "-", i)
			if random.IntN(10) == 0 {
				values[fmt.Sprint("f", i)] = fmt.Sprint("wrong ", random.IntN(1000))
			}
		}
		return values
	}
	var predictions []Prediction
	for run := range 3 {
		var items []any
		for _, row := range random.Perm(10) {
			items = append(items, object(row, 5))
		}
		values := object(0, 10)
		values["items"] = items
		text, _ := json.Marshal(values)
		tree, err := record.FromJSON(text)
		if err != nil {
			b.Fatal(err)
		}
		predictions = append(predictions, Prediction{Run: run + 1, Values: tree})
	}
	fields := func(n int) (all []*taxonomy.Field) {
		for i := range n {
			all = append(all, &taxonomy.Field{ID: taxonomy.ID(10*n + i), Name: fmt.Sprint("f", i), Type: "text"})
		}
		return all
	}
	items := &taxonomy.Group{ID: 1, Name: "items", Repeating: true, Fields: fields(5)}
	d := New(taxonomy.NewIndex(&taxonomy.Taxonomy{Group: taxonomy.Group{Fields: fields(10), Groups: []*taxonomy.Group{items}}}), score.Limits{})
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := d.Draft(b.Context(), predictions, 1); err != nil {
			b.Fatal(err)
		}
	}
}
