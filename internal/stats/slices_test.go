package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// documentKinds draw a document's error rate around a mean.
var documentKinds = map[string]func(r *rand.Rand, mean float64, short bool) float64{
	"independent errors": func(r *rand.Rand, mean float64, _ bool) float64 { return errorRate(r, 20, mean) },
	"hard documents":     func(r *rand.Rand, mean float64, _ bool) float64 { return errorRate(r, 20, around(r, mean, 0.1)) },
	"some fail outright": func(r *rand.Rand, mean float64, _ bool) float64 {
		return max(errorRate(r, 1, 0.01), errorRate(r, 20, mean))
	},
	"short ones in one slice": func(r *rand.Rand, mean float64, short bool) float64 {
		if short {
			return errorRate(r, 2, mean)
		}
		return errorRate(r, 60, mean)
	},
}

func errorRate(r *rand.Rand, values int, chance float64) float64 {
	wrong := 0.0
	for range values {
		if r.Float64() < chance {
			wrong++
		}
	}
	return wrong / float64(values)
}

// drawFactors returns 20, of 2 to 200 values. The first has 33 of about 3% each, and every fourth is ordered.
func drawFactors(r *rand.Rand, documents int) []Factor {
	factors := make([]Factor, 20)
	for i := range factors {
		cells := make([][]int32, []int{33, 2, 5, 8, 200, 3, 12, 6}[i%8])
		for d := range int32(documents) {
			cell := r.IntN(len(cells))
			cells[cell] = append(cells[cell], d)
		}
		factors[i].Cells = cells
		if i%4 == 3 {
			factors[i].Ordered = len(cells)
		}
	}
	return factors
}

func anySlice([]int32) bool { return true }

func TestWeakSlicesAreFoundAndNotMadeUp(t *testing.T) {
	const documents = 3000
	for name, draw := range documentKinds {
		r := rand.New(rand.NewPCG(2, 0))
		var madeUp, madeUpInChange, found, foundInChange, repeated share
		for range cmp.Or(*trials, 25) {
			factors := drawFactors(r, documents)
			run := func(planted float64) []float64 {
				scores := make([]float64, documents)
				for d := range scores {
					_, inside := slices.BinarySearch(factors[0].Cells[7], int32(d))
					_, short := slices.BinarySearch(factors[2].Cells[0], int32(d))
					scores[d] = draw(r, map[bool]float64{true: planted, false: 0.05}[inside], short)
				}
				return scores
			}
			change := func(scores []float64) []float64 {
				for d, before := range run(0.05) {
					scores[d] -= before
				}
				return scores
			}
			isPlanted := func(weak []Slice) bool { return weak != nil && slices.Equal(weak[0].Parts, []Part{{0, 7, 7}}) }
			madeUp.add(WeakSlices(run(0.05), factors, anySlice) != nil)
			madeUpInChange.add(WeakSlices(change(run(0.05)), factors, anySlice) != nil)
			weak := WeakSlices(run(0.25), factors, anySlice)
			found.add(isPlanted(weak))
			repeated.add(len(weak) > 1)
			foundInChange.add(isPlanted(WeakSlices(change(run(0.3)), factors, anySlice)))
		}
		t.Logf("%s: made up %v, in a change %v; found %v, in a change %v; with a second %v", name, madeUp, madeUpInChange, found, foundInChange, repeated)
		madeUp.atMost(t, name+": made up", Alpha)
		madeUpInChange.atMost(t, name+": made up in a change", Alpha)
		repeated.atMost(t, name+": a second slice", Alpha)
		found.atLeast(t, name+": found", 0.95)
		foundInChange.atLeast(t, name+": found in a change", 0.95)
	}
}

func TestAWeakSliceOfTwoDimensionsIsNamedByBoth(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	factors := drawFactors(r, 3000)
	scores := make([]float64, 3000)
	for d := range scores {
		scores[d] = errorRate(r, 20, 0.05)
	}
	for _, d := range slices.Concat(factors[3].Cells[6:]...) {
		if slices.Contains(factors[2].Cells[1], d) {
			scores[d] = errorRate(r, 20, 0.3)
		}
	}
	if weak := WeakSlices(scores, factors, anySlice); len(weak) != 1 || !slices.Equal(weak[0].Parts, []Part{{2, 1, 1}, {3, 6, 7}}) {
		t.Errorf("found %v", weak)
	}
}

// The threshold is chosen on each sample, and the truth is what new documents give at that threshold.
func TestAutomationIntervalsHoldAtTheChosenThreshold(t *testing.T) {
	for _, c := range []struct {
		levels, documents int
		// At the highest level, a value is wrong with one chance, and at the lowest with the other.
		best, worst, precision float64
	}{{5, 200, 0.002, 0.2, 98}, {100, 300, 0.015, 0.04, 98}, {3000, 3000, 0.02, 0.02, 98.2}, {1000, 1000, 0, 0.1, 99}} {
		const values = 4
		r := rand.New(rand.NewPCG(4, uint64(c.levels)))
		chance := func(level int) float64 { return c.best + (c.worst-c.best)*float64(level)/float64(c.levels-1) }
		var passing, wrong share
		for range cmp.Or(*trials, 400) {
			all := make([]Level, c.levels)
			for range c.documents {
				level := r.IntN(c.levels)
				errors := int64(values * errorRate(r, values, chance(level)))
				all[level] = Level{all[level].Documents + 1, all[level].WrongDocuments + min(errors, 1), all[level].Values + values, all[level].Correct + values - errors}
			}
			var levels []Level
			var places []int
			for place, level := range all {
				if level.Documents > 0 {
					levels, places = append(levels, level), append(places, place)
				}
			}
			a := Automate(levels, int64(c.documents), c.precision)
			if a == nil {
				continue
			}
			passed := places[a.Levels-1] + 1
			truth := 0.0
			for level := range passed {
				truth += 100 * (1 - math.Pow(1-chance(level), values)) / float64(passed)
			}
			passing.add(covers(&a.Passing, 100*float64(passed)/float64(c.levels)))
			wrong.add(covers(&a.Wrong, truth))
		}
		t.Logf("%+v: covered %v and %v of %v", c, passing, wrong, wrong.of)
		passing.atLeast(t, "the share that passes", 1-Alpha)
		wrong.atLeast(t, "the share that is wrong", 1-Alpha)
	}
}
