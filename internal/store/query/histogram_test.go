package query

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

// ClickHouse packs and sums the counts, and Go unpacks them. No count may spill into its neighbour at any width.
func TestPackedCountsComeBackAtEveryWidth(t *testing.T) {
	connection, err := db.Open(t.Context(), db.Config{Options: enginetest.Options(t), Logger: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	random := rand.New(rand.NewPCG(1, 1))
	for width := 1; width <= 32; width++ {
		var want metric.Counts
		var halves [2][]string
		for i, column := range outcomeColumns {
			want[i] = []int64{0, 1<<width - 1, random.Int64N(1 << width)}[random.IntN(3)]
			halves[0] = append(halves[0], fmt.Sprintf("toUInt32(%d) AS %s", want[i]/2, column))
			halves[1] = append(halves[1], fmt.Sprintf("toUInt32(%d) AS %s", want[i]-want[i]/2, column))
		}
		want[len(outcomeColumns)] = min(want.TotalErrors(), 1)
		want[len(outcomeColumns)+1] = min(want.AnnotatedValues(), 1)

		sample := &Sample{width: width}
		var words []uint64
		sql := fmt.Sprintf("SELECT [%s] FROM (SELECT %s UNION ALL SELECT %s)",
			eachColumn("sum(%s)", sample.words()), strings.Join(halves[0], ", "), strings.Join(halves[1], ", "))
		if err := connection.One(t.Context(), db.Statement{SQL: sql}, &words); err != nil {
			t.Fatal(err)
		}
		if got := sample.unpack(words); got != want {
			t.Errorf("width %d: got %v, want %v", width, got, want)
		}
	}
}
