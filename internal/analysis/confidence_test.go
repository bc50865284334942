package analysis

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

func TestACurveEqualsARecountAtEachThreshold(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var levels []query.ConfidenceCount
		for level := -1; level <= query.ConfidenceLevels; level += 1 + random.IntN(3000) {
			values := 1 + random.Int64N(20)
			documents := random.Int64N(values + 1)
			levels = append(levels, query.ConfidenceCount{
				Level: int16(level), Values: values, Correct: random.Int64N(values + 1), Documents: documents, WrongDocuments: random.Int64N(documents + 1),
			})
		}
		curve, err := NewConfidence(levels, 1000, 1000).Curve(7)
		if err != nil {
			t.Fatal(err)
		}
		for _, point := range curve {
			var want query.ConfidenceCount
			for _, level := range levels {
				if fraction(level.Level) >= point.Threshold {
					want.Values += level.Values
					want.Correct += level.Correct
					want.Documents += level.Documents
					want.WrongDocuments += level.WrongDocuments
				}
			}
			if point.AcceptedValues != want.Values || !isShare(point.Precision, want.Correct, want.Values) || !isShare(point.Recall, want.Correct, 1000) ||
				!isShare(&point.PercentDocumentsAccepted, want.Documents, 1000) || !isShare(point.PercentAcceptedDocumentsWrong, want.WrongDocuments, want.Documents) {
				t.Fatalf("seed %d: %+v, and a recount gives %+v", seed, point, want)
			}
		}
	}
}

func isShare(got *float64, part, whole int64) bool {
	if whole == 0 {
		return got == nil
	}
	return got != nil && math.Abs(*got-100*float64(part)/float64(whole)) < 1e-9
}

func TestGroupingDocumentsThatAreAlikeChangesNoTest(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		counts := func() metric.Counts { return outcomes(random.Int64N(4), 3+random.Int64N(2), 3) }
		var grouped, single []query.Alike
		for range 1 + random.IntN(8) {
			alike := query.Alike{Before: counts(), After: counts(), Documents: 1 + random.Int64N(5)}
			grouped = append(grouped, alike)
			for range alike.Documents {
				single = append(single, query.Alike{Before: alike.Before, After: alike.After, Documents: 1})
			}
		}
		got, want := pair(grouped), pair(single)
		if got.Before != want.Before || got.After != want.After || got.CorrectAfter != want.CorrectAfter || !sameTest(got.Tests[metric.F1.Name], want.Tests[metric.F1.Name]) {
			t.Fatalf("seed %d: grouped %+v, one by one %+v", seed, got, want)
		}
	}
}

func sameTest(a, b stats.Test) bool {
	return a.Verdict == b.Verdict && (a.PValue == nil) == (b.PValue == nil) && (a.PValue == nil || math.Abs(*a.PValue-*b.PValue) < 1e-9)
}
