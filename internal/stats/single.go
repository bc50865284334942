package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Sample is a number of documents that have the same ratio.
type Sample struct {
	Ratio
	Documents int64
}

// Estimate is all that the interval of one run's rate needs.
type Estimate struct {
	// Value is NaN where the rate is null, and Variance where it rests on a single document.
	Value, Variance float64
	Documents       int64
	// Least and Most bound the effective sample size: the values of a document all fail together, or each on its own.
	Least, Most float64
}

// EstimateRatio sums up a pooled rate, leaving out one document at a time.
func EstimateRatio(samples []Sample) Estimate {
	var total Ratio
	var squares float64
	for _, s := range samples {
		total = total.plus(s.Ratio, float64(s.Documents))
		squares += s.Den * s.Den * float64(s.Documents)
	}
	var left moments
	for _, s := range samples {
		if s.Documents > 0 && s.Ratio != (Ratio{}) {
			left.add(without(total, s.Ratio), s.Documents)
		}
	}
	return Estimate{
		Value: without(total, Ratio{}), Variance: left.jackknife(), Documents: int64(left.n),
		Least: total.Den * total.Den / squares, Most: total.Den,
	}
}

// Interval is Wilson's on the effective sample size, so it has a width at 0% and 100% too. It is nil for a null rate.
func (e Estimate) Interval(scale Scale) *Interval {
	if math.IsNaN(e.Value) {
		return nil
	}
	p, se := e.Value/100, math.Sqrt(max(e.Variance, 0))/100
	z, n := distuv.UnitNormal.Quantile(1-Alpha/2), e.Least
	measured := se >= noise
	if measured {
		z = student(e.Documents).Quantile(1 - Alpha/2)
		n = min(p*(1-p)/(se*se), e.Most)
	}
	// An error rate near or past 100 is no share of anything, and Wilson's interval ends there.
	if scale == Errors && (p > 1 || measured && p+z*se > 1) {
		if !measured {
			se = p / math.Sqrt(e.Least)
		}
		return &Interval{100 * max(p-z*se, 0), 100 * (p + z*se)}
	}
	if n <= 0 {
		n = e.Least
	}
	centre := (p + z*z/(2*n)) / (1 + z*z/n)
	margin := z / (1 + z*z/n) * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return &Interval{max(0, min(e.Value, 100*(centre-margin))), min(100, max(e.Value, 100*(centre+margin)))}
}

// Spread describes one figure over repeated runs.
type Spread struct {
	Runs           int
	Mean, Min, Max float64
	// StandardDeviation is the sample's, and nil for a single run.
	StandardDeviation *float64
}

// SpreadOf returns nil for no values.
func SpreadOf(values []float64) *Spread {
	if len(values) == 0 {
		return nil
	}
	s := &Spread{Runs: len(values), Mean: stat.Mean(values, nil), Min: slices.Min(values), Max: slices.Max(values)}
	if len(values) > 1 {
		s.StandardDeviation = new(stat.StdDev(values, nil))
	}
	return s
}
