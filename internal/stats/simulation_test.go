package stats

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

var trials = flag.Int("trials", 0, "trials of each simulation; 0 is as many as run quickly")

// cell is a field in a document. Every value is annotated, and predicted rightly or wrongly.
type cell struct{ values, correct float64 }

func (c cell) f1() Ratio { return Ratio{2 * c.correct, 2 * c.values} }

// run is indexed by document and field.
type run [][]cell

// world draws pairs of runs.
type world struct {
	// values gives the number of values of a field in a document.
	values func(r *rand.Rand, field, documents int) int
	fields int
	// before and after are the runs' error rates.
	before, after float64
	// hard, column and whole are correlations between errors: in a document in both runs, in a column of a document
	// in one run, and in all fields of a document in one run.
	hard, column, whole float64
}

func invoice(_ *rand.Rand, field, _ int) int {
	if field < 10 {
		return 1
	}
	return 10
}

// rare gives 3 fields a value in every document, and the others about 3 values in all.
func rare(r *rand.Rand, field, documents int) int {
	if field < 3 || r.Float64() < 3/float64(documents) {
		return 1
	}
	return 0
}

// around draws a rate with the given mean, such that errors made at that rate have the given correlation.
func around(r *rand.Rand, mean, correlation float64) float64 {
	if correlation == 0 || mean < 1e-6 || mean > 1-1e-6 {
		return mean
	}
	size := 1/correlation - 1
	return distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size, Src: r}.Rand()
}

func (w world) draw(r *rand.Rand, documents int) (runs [2]run) {
	for range documents {
		difficulty := around(r, w.before, w.hard) / w.before
		sizes := make([]int, w.fields)
		for f := range sizes {
			sizes[f] = w.values(r, f, documents)
		}
		for side, rate := range []float64{w.before, w.after} {
			rate = around(r, rate*difficulty, w.whole)
			cells := make([]cell, w.fields)
			for f, size := range sizes {
				own := rate
				if size > 1 {
					own = around(r, rate, w.column)
				}
				cells[f].values = float64(size)
				for range size {
					if r.Float64() >= own {
						cells[f].correct++
					}
				}
			}
			runs[side] = append(runs[side], cells)
		}
	}
	return runs
}

// pooled pairs the F1 of the fields from first up to end.
func pooled(runs [2]run, first, end int) []Pair {
	pairs := make([]Pair, len(runs[0]))
	for d := range pairs {
		pairs[d].Documents = 1
		for f := first; f < end; f++ {
			pairs[d].Before = pairs[d].Before.plus(runs[0][d][f].f1(), 1)
			pairs[d].After = pairs[d].After.plus(runs[1][d][f].f1(), 1)
		}
	}
	return pairs
}

// pairScores leaves each document out of the mean of the fields' F1, which the store does in SQL.
func pairScores(runs [2]run) Paired {
	fields := len(runs[0][0])
	totals := [2][]Ratio{make([]Ratio, fields), make([]Ratio, fields)}
	for side, documents := range runs {
		for _, cells := range documents {
			for f, c := range cells {
				totals[side][f] = totals[side][f].plus(c.f1(), 1)
			}
		}
	}
	score := func(side int, left []cell) float64 {
		var sum, n float64
		for f, total := range totals[side] {
			if f1 := without(total, left[f].f1()); !math.IsNaN(f1) {
				sum, n = sum+f1, n+1
			}
		}
		return sum / n
	}
	paired := PairRatios(pooled(runs, 0, fields))
	paired.Before, paired.After, paired.Differing = score(0, make([]cell, fields)), score(1, make([]cell, fields)), 0
	var left moments
	for d := range runs[0] {
		left.add(score(1, runs[1][d])-score(0, runs[0][d]), 1)
		for f := range fields {
			if runs[0][d][f] != runs[1][d][f] {
				paired.Differing++
				break
			}
		}
	}
	paired.Variance = left.jackknife()
	return paired
}

// share counts how often something happened.
type share struct{ hits, of float64 }

func (s *share) add(hit bool) {
	s.of++
	if hit {
		s.hits++
	}
}

func (s share) String() string { return fmt.Sprintf("%.1f%%", 100*s.hits/s.of) }

// slack is two standard errors of the simulation itself.
func (s share) slack(p float64) float64 { return 2 * math.Sqrt(p*(1-p)/s.of) }

func (s share) atMost(t *testing.T, what string, limit float64) {
	t.Helper()
	if s.hits/s.of > limit+s.slack(limit) {
		t.Errorf("%s: %v of %v, want at most %v", what, s, s.of, limit)
	}
}

func (s share) atLeast(t *testing.T, what string, limit float64) {
	t.Helper()
	if s.hits/s.of < limit-s.slack(limit) {
		t.Errorf("%s: %v of %v, want at least %v", what, s, s.of, limit)
	}
}

func covers(i *Interval, truth float64) bool { return i.Low <= truth && truth <= i.High }

func changed(test Test) bool { return test.Verdict == Improved || test.Verdict == Regressed }

type findings struct {
	fieldChanged, scoreChanged, deltaCovered, scoreCovered, rateCovered share
	lastRegressed, gateByTest, gate                                     share
}

// simulate compares pairs of runs. Only the last field has the second run's error rate.
func simulate(w world, documents, quick int) (found findings) {
	r := rand.New(rand.NewPCG(1, uint64(documents)))
	equal := w
	equal.after = w.before
	if *trials > 0 {
		quick = *trials
	}
	for range quick {
		runs := equal.draw(r, documents)
		last := w.fields - 1
		if w.after != w.before {
			column := w
			column.fields, column.values = 1, func(r *rand.Rand, _, n int) int { return w.values(r, last, n) }
			for side, drawn := range column.draw(r, documents) {
				for d := range drawn {
					runs[side][d][last] = drawn[d][0]
				}
			}
		}
		var tests []Test
		for f := range w.fields {
			pairs := pooled(runs, f, f+1)
			test := PairRatios(pairs).Test(Share)
			tests = append(tests, test)
			found.fieldChanged.add(changed(test))
			truth := 0.0
			if f == last {
				truth = 100 * (w.before - w.after)
				found.lastRegressed.add(test.Verdict == Regressed)
			}
			if test.Interval != nil {
				found.deltaCovered.add(covers(test.Interval, truth))
			}
			samples := make([]Sample, len(pairs))
			for d, p := range pairs {
				samples[d] = Sample{p.Before, 1}
			}
			if interval := EstimateRatio(samples).Interval(Share); interval != nil {
				found.rateCovered.add(covers(interval, 100*(1-w.before)))
			}
		}
		score := pairScores(runs).Test(Share)
		found.scoreChanged.add(changed(score))
		found.scoreCovered.add(covers(score.Interval, 0))

		all := pooled(runs, 0, w.fields)
		var deltaCorrect float64
		for _, p := range all {
			deltaCorrect += (p.After.Num - p.Before.Num) / 2
		}
		f1 := PairRatios(all)
		regressed := len(Regressions(append(tests, score, f1.Test(Share)))) > 0
		found.gateByTest.add(regressed)
		found.gate.add(regressed || Collapsed(f1.Delta(), deltaCorrect, DefaultMaxDrop))
	}
	return found
}

var sizes = []int{10, 30, 100, 300, 1000}

func quickTrials(documents int) int { return min(600, 30000/documents) }

func TestEqualRunsAreRarelyCalledChanged(t *testing.T) {
	worlds := map[string]world{
		"clustered": {values: invoice, fields: 15, before: 0.1, after: 0.1, hard: 0.1, column: 0.5},
		"rare":      {values: rare, fields: 15, before: 0.3, after: 0.3, hard: 0.1},
	}
	for name, w := range worlds {
		for _, documents := range sizes {
			t.Run(fmt.Sprint(name, documents), func(t *testing.T) {
				f := simulate(w, documents, quickTrials(documents))
				t.Logf("changed: fields %v, score %v; covered: deltas %v, score %v, rates %v; gate %v",
					f.fieldChanged, f.scoreChanged, f.deltaCovered, f.scoreCovered, f.rateCovered, f.gate)
				f.fieldChanged.atMost(t, "fields called changed", Alpha)
				f.scoreChanged.atMost(t, "scores called changed", Alpha)
				f.gate.atMost(t, "gate tripped", Alpha)
				f.deltaCovered.atLeast(t, "deltas covered", 0.94)
				f.scoreCovered.atLeast(t, "score's deltas covered", 0.94)
				f.rateCovered.atLeast(t, "rates covered", 0.93)
			})
		}
	}
}

// Where a whole document fails in one run only, chance alone can look like a collapse. The tests still hold.
func TestWholeDocumentsThatFailTogether(t *testing.T) {
	for _, documents := range sizes {
		f := simulate(world{values: invoice, fields: 15, before: 0.1, after: 0.1, whole: 0.3}, documents, quickTrials(documents))
		t.Logf("%d documents: changed: fields %v, score %v; covered: deltas %v, rates %v; gate by test %v, with the largest drop %v",
			documents, f.fieldChanged, f.scoreChanged, f.deltaCovered, f.rateCovered, f.gateByTest, f.gate)
		f.scoreChanged.atMost(t, "scores called changed", Alpha)
		f.gateByTest.atMost(t, "gate tripped by a test", Alpha)
	}
}

func TestASmallRegressionIsFound(t *testing.T) {
	for _, correlation := range []float64{0, 0.1, 0.5} {
		f := simulate(world{values: invoice, fields: 15, before: 0.1, after: 0.13, column: correlation}, 300, 150)
		t.Logf("correlation %v: found %v, gate %v, deltas covered %v", correlation, f.lastRegressed, f.gate, f.deltaCovered)
		f.deltaCovered.atLeast(t, "deltas covered", 0.94)
		if correlation == 0 {
			f.lastRegressed.atLeast(t, "regression found", 0.8)
		}
	}
}
