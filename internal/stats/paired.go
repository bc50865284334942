// Package stats has the intervals and tests that say whether a change is real. The document is always the unit,
// since the cells of one table fail together. Rates are percentages.
package stats

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// Alpha is the share of equal runs that a test may call different.
	Alpha = 0.05
	// MinDocuments is the fewest documents with which a sign test can reach Alpha.
	MinDocuments = 6
	// noise is the size, in points, below which a difference is rounding error.
	noise = 1e-9
)

// Verdict says whether a change is real.
type Verdict string

// The verdicts.
const (
	NotComparable     Verdict = "NOT_COMPARABLE"
	Unchanged         Verdict = "UNCHANGED"
	TooFewDocuments   Verdict = "TOO_FEW_DOCUMENTS"
	Improved          Verdict = "IMPROVED"
	Regressed         Verdict = "REGRESSED"
	WithinVariability Verdict = "WITHIN_VARIABILITY"
)

// Interval is a 95% confidence interval.
type Interval struct{ Low, High float64 }

// Scale tells the two kinds of rate apart.
type Scale bool

const (
	// Share is a rate from 0 to 100 of which more is better.
	Share Scale = false
	// Errors is a rate from 0 up of which less is better.
	Errors Scale = true
)

// Ratio is a document's part of a rate.
type Ratio struct{ Num, Den float64 }

func (r Ratio) percent() float64 { return 100 * r.Num / r.Den }

func (r Ratio) plus(o Ratio, times float64) Ratio {
	return Ratio{r.Num + times*o.Num, r.Den + times*o.Den}
}

// Pair is a number of documents that have the same ratios in two runs.
type Pair struct {
	Before, After Ratio
	Documents     int64
}

// Paired is all that the test needs to know of two runs on the same documents.
type Paired struct {
	// Before and After are NaN where the rate is null.
	Before, After float64
	// Variance is the jackknife's, of After - Before. It is NaN where a side rests on a single document.
	Variance float64
	// Documents have the field in either run. Differing ones have another numerator or denominator.
	Documents, Differing int64
	// Up and Down count the documents whose own rate rose and fell.
	Up, Down int64
}

// Jackknife returns an estimate's variance, given that of its n leave-one-out values around their mean.
func Jackknife(populationVariance float64, n int64) float64 {
	return float64(n-1) * populationVariance
}

// moments is Welford's running mean and variance, with weights.
type moments struct{ n, mean, squares float64 }

func (m *moments) add(x float64, times int64) {
	w := float64(times)
	m.n += w
	step := x - m.mean
	m.mean += step * w / m.n
	m.squares += w * step * (x - m.mean)
}

func (m *moments) jackknife() float64 { return Jackknife(m.squares/m.n, int64(m.n)) }

// without is the rate of all documents but one, NaN if that leaves none.
func without(total, one Ratio) float64 {
	rest := total.plus(one, -1)
	if rest.Den <= 0 {
		return math.NaN()
	}
	return rest.percent()
}

// PairRatios sums up a pooled rate, leaving one document at a time out of both runs.
func PairRatios(pairs []Pair) Paired { return PairEach(slices.Values(pairs)) }

// PairEach is PairRatios for pairs that are made on the way. It passes over them twice.
func PairEach(pairs iter.Seq[Pair]) Paired {
	var before, after Ratio
	for p := range pairs {
		before = before.plus(p.Before, float64(p.Documents))
		after = after.plus(p.After, float64(p.Documents))
	}
	out := Paired{Before: without(before, Ratio{}), After: without(after, Ratio{})}
	var left moments
	for p := range pairs {
		if p.Documents == 0 || p.Before == (Ratio{}) && p.After == (Ratio{}) {
			continue
		}
		out.Documents += p.Documents
		if p.Before != p.After {
			out.Differing += p.Documents
		}
		switch cmp.Compare(p.After.Num*p.Before.Den, p.Before.Num*p.After.Den) {
		case 1:
			out.Up += p.Documents
		case -1:
			out.Down += p.Documents
		}
		left.add(without(after, p.After)-without(before, p.Before), p.Documents)
	}
	out.Variance = left.jackknife()
	return out
}

// Test is the result of a paired test. Interval and PValue are nil where no test can be made.
type Test struct {
	Interval *Interval
	PValue   *float64
	Verdict  Verdict
}

// Delta is After - Before, without rounding error where the two are the same.
func (p Paired) Delta() float64 {
	if delta := p.After - p.Before; !(math.Abs(delta) < noise) {
		return delta
	}
	return 0
}

// Steady reports whether the variance is zero, so that the test goes by Up and Down.
func (p Paired) Steady() bool { return p.Variance < noise*noise }

// Test says whether the change is more than the choice of documents would explain.
func (p Paired) Test(scale Scale) Test {
	delta := p.Delta()
	switch {
	case math.IsNaN(delta):
		return Test{Verdict: NotComparable}
	case p.Differing == 0:
		return Test{Interval: &Interval{}, PValue: new(1.0), Verdict: Unchanged}
	case p.Documents < MinDocuments:
		return Test{Verdict: TooFewDocuments}
	}
	var margin, pValue float64
	switch se := math.Sqrt(max(p.Variance, 0)); {
	case math.IsNaN(se):
		margin, pValue = 100+math.Abs(delta), 1
	case p.Steady():
		margin, pValue = p.signTest(delta)
	default:
		t := student(p.Documents)
		margin, pValue = se*t.Quantile(1-Alpha/2), 2*t.CDF(-math.Abs(delta)/se)
	}
	test := Test{Interval: &Interval{delta - margin, delta + margin}, PValue: &pValue, Verdict: WithinVariability}
	if scale == Share {
		test.Interval = &Interval{max(delta-margin, -100), min(delta+margin, 100)}
	}
	if margin < math.Abs(delta) && p.Differing >= MinDocuments {
		test.Verdict = Regressed
		if (delta > 0) == (scale == Share) {
			test.Verdict = Improved
		}
	}
	return test
}

// signTest is for documents that all moved alike. Its margin allows for the largest share of documents that could
// move the other way unseen (Clopper-Pearson), so the interval leaves out 0 exactly when the test is significant.
func (p Paired) signTest(delta float64) (margin, pValue float64) {
	with, against := float64(p.Up), float64(p.Down)
	if delta < 0 {
		with, against = against, with
	}
	if delta == 0 || with == 0 {
		return 2 * math.Abs(delta), 1
	}
	share := distuv.Beta{Alpha: with, Beta: against + 1}
	return 2 * math.Abs(delta) * (1 - share.Quantile(Alpha/2)), min(1, 2*share.CDF(0.5))
}

func student(documents int64) distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(documents - 1)}
}

// Holm returns the p-values corrected for there being several, in the same order.
func Holm(pValues []float64) []float64 {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pValues[a], pValues[b]) })
	corrected := make([]float64, len(pValues))
	var highest float64
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(order)-rank)*pValues[i]))
		corrected[i] = highest
	}
	return corrected
}
