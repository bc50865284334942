package input

import (
	"os"
	"testing"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// BenchmarkLoad reads the file or folder that FIELDSCORE_BENCH_INPUT names.
func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		benchmarkInput(b).Close()
	}
}

func BenchmarkInfer(b *testing.B) {
	spool := benchmarkInput(b)
	defer spool.Close()
	for b.Loop() {
		inference := taxonomy.NewInference(nil)
		reader := spool.Reader()
		var r record.Record
		for i := range spool.Len() {
			must(reader.Read(i, &r))
			inference.Add(r.Values)
		}
		inference.Taxonomy()
	}
}

func benchmarkInput(b *testing.B) *Spool {
	path := os.Getenv("FIELDSCORE_BENCH_INPUT")
	if path == "" {
		b.Skip("FIELDSCORE_BENCH_INPUT is not set")
	}
	spool, err := Load(b.Context(), path, Options{})
	if err != nil {
		b.Fatal(err)
	}
	return spool
}
