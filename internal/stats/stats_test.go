package stats

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.005)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var right, wrong = Ratio{1, 1}, Ratio{0, 1}

func TestVerdicts(t *testing.T) {
	cases := map[string]struct {
		pairs []Pair
		scale Scale
		want  Test
	}{
		// With one value a document the jackknife is the paired t-test. Seven of ten differences are -100: their mean
		// is -70, its standard error sqrt(0.7 × 0.3 / 9) = 15.275 points, and t(9) is 2.2622.
		"seven of ten break": {[]Pair{{right, wrong, 7}, {right, right, 3}}, Share, Test{&Interval{-100, -35.445}, new(0.0013), Regressed}},
		"fewer errors":       {[]Pair{{right, wrong, 7}, {right, right, 3}}, Errors, Test{&Interval{-104.555, -35.445}, new(0.0013), Improved}},
		// 50 ± 2.2622 × 16.667 leaves out 0, but five documents are too few to differ.
		"five of ten are fixed": {[]Pair{{wrong, right, 5}, {right, right, 5}}, Share, Test{&Interval{12.297, 87.703}, new(0.015), WithinVariability}},
		// No variance. The sign test gives 2/64, and 0.025^(1/6) = 54.07% of documents at least go this way.
		"all six are fixed": {[]Pair{{wrong, right, 6}}, Share, Test{&Interval{8.148, 100}, new(0.03125), Improved}},
		"all five break":    {[]Pair{{right, wrong, 5}, {Ratio{}, Ratio{}, 50}}, Share, Test{Verdict: TooFewDocuments}},
		"nothing differs":   {[]Pair{{right, right, 2}}, Share, Test{&Interval{}, new(1.0), Unchanged}},
		"null before":       {[]Pair{{Ratio{}, right, 20}}, Share, Test{Verdict: NotComparable}},
		"no documents":      {nil, Share, Test{Verdict: NotComparable}},
		"wrong either way":  {[]Pair{{wrong, Ratio{0, 2}, 20}}, Share, Test{&Interval{}, new(1.0), WithinVariability}},
		"one document holds a side": {
			[]Pair{{right, Ratio{}, 20}, {right, wrong, 1}}, Share, Test{&Interval{-100, 100}, new(1.0), WithinVariability},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { same(t, PairRatios(c.pairs).Test(c.scale), c.want) })
	}
}

func TestSingleRunIntervals(t *testing.T) {
	// Wilson's bound for n of n is n / (n + 1.96²). A table that is right throughout counts as one value.
	same(t, EstimateRatio([]Sample{{right, 10}}).Interval(Share), &Interval{72.247, 100})
	same(t, EstimateRatio([]Sample{{Ratio{0, 50}, 10}}).Interval(Share), &Interval{0, 27.753})
	// Half of ten: the variance is 0.25 / 9, so n is 9, and 50 ± 50 × 2.2622 / sqrt(9 + 2.2622²).
	same(t, EstimateRatio([]Sample{{right, 5}, {wrong, 5}}).Interval(Share), &Interval{19.897, 80.103})
	// Error rates of 100 and 300 in five documents each: 200 ± 2.2622 × 100 / 3.
	same(t, EstimateRatio([]Sample{{right, 5}, {Ratio{3, 1}, 5}}).Interval(Errors), &Interval{124.595, 275.405})
	same(t, EstimateRatio(nil).Interval(Share), (*Interval)(nil))
}

func TestHolm(t *testing.T) {
	same(t, Holm([]float64{0.04, 0.01, 0.03, 0.5}), []float64{0.09, 0.04, 0.09, 0.5})
	tests := []Test{{Verdict: TooFewDocuments}, {PValue: new(0.03), Verdict: Regressed}, {PValue: new(0.01), Verdict: Regressed}, {PValue: new(1.0)}}
	same(t, Regressions(tests), map[int]float64{2: 0.03})
}

func TestSpread(t *testing.T) {
	same(t, SpreadOf([]float64{80, 84, 82}), &Spread{Runs: 3, Mean: 82, Min: 80, Max: 84, StandardDeviation: new(2.0)})
	same(t, SpreadOf([]float64{80}), &Spread{Runs: 1, Mean: 80, Min: 80, Max: 80})
}

func TestIntervalsHoldTheirEstimateAndMirror(t *testing.T) {
	ratio := rapid.Custom(func(t *rapid.T) Ratio {
		den := rapid.IntRange(0, 5).Draw(t, "den")
		return Ratio{float64(rapid.IntRange(0, den).Draw(t, "num")), float64(den)}
	})
	rapid.Check(t, func(t *rapid.T) {
		var pairs, mirrored, singly []Pair
		var samples []Sample
		for range rapid.IntRange(1, 6).Draw(t, "kinds") {
			p := Pair{ratio.Draw(t, "before"), ratio.Draw(t, "after"), rapid.Int64Range(1, 9).Draw(t, "documents")}
			pairs, mirrored = append(pairs, p), append(mirrored, Pair{p.After, p.Before, p.Documents})
			samples = append(samples, Sample{p.After, p.Documents})
			for range p.Documents {
				singly = append(singly, Pair{p.Before, p.After, 1})
			}
		}
		estimate := EstimateRatio(samples)
		if i := estimate.Interval(Share); i != nil && !(0 <= i.Low && i.Low < i.High && i.High <= 100 && covers(i, estimate.Value)) {
			t.Fatalf("%v has the interval %v", estimate, i)
		}
		paired := PairRatios(pairs)
		test := paired.Test(Share)
		if diff := cmp.Diff(test, PairRatios(singly).Test(Share), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Fatalf("documents one by one give another test:\n%s", diff)
		}
		if test.Interval == nil {
			return
		}
		back := PairRatios(mirrored).Test(Share)
		if !covers(test.Interval, paired.Delta()) || math.Abs(test.Interval.Low+back.Interval.High) > 1e-6 {
			t.Fatalf("delta %v, interval %v, mirrored %v", paired.Delta(), test.Interval, back.Interval)
		}
		if math.Abs(*test.PValue-Alpha) > 1e-6 && covers(test.Interval, 0) != (*test.PValue > Alpha) {
			t.Fatalf("interval %v disagrees with p = %v", test.Interval, *test.PValue)
		}
	})
}
