package analysis

import (
	"math"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// Change is how one figure differs between a run and its baseline.
type Change struct {
	// Metric is nil for the score and the document error rate.
	Metric *metric.Metric
	// Value and Baseline are the runs' own figures.
	Value, Baseline *float64
	// Before, After and Delta are like for like: on the same documents, fields and annotations.
	Before, After, Delta *float64
	// Test has no verdict where the figure is not tested.
	stats.Test
	better metric.Direction
}

// difference is rounded, so that equal figures give 0 and a change of exactly 5 points is not a hair more.
func difference(after, before *float64) *float64 {
	if after == nil || before == nil {
		return nil
	}
	return new(math.Round((*after-*before)*1e9)/1e9 + 0) // adding 0 turns -0 into 0
}

func (c *Change) setPaired(before, after *float64) {
	c.Before = before
	c.After = after
	c.Delta = difference(after, before)
}

// RecordedDelta returns the difference between the runs' own figures.
func (c *Change) RecordedDelta() *float64 { return difference(c.Value, c.Baseline) }

// Direction says which way a figure moved.
type Direction string

// The directions.
const (
	Better  Direction = "BETTER"
	Worse   Direction = "WORSE"
	Neutral Direction = "NEUTRAL"
)

// Direction says whether the delta is for the better.
func (c *Change) Direction() Direction {
	switch {
	case c.Delta == nil || *c.Delta*float64(c.better) == 0:
		return Neutral
	case *c.Delta*float64(c.better) > 0:
		return Better
	}
	return Worse
}

// Display says how to show a change.
type Display string

// The ways to show a change.
const (
	Hidden  Display = "HIDDEN"
	Grey    Display = "GREY"
	Colored Display = "COLORED"
)

// Display applies the three visibility settings. Only a change that a test has found real has a colour by default.
func (c *Change) Display(allMetrics, withinVariability, colorAll bool) Display {
	switch {
	case c.Delta == nil || *c.Delta == 0,
		c.Metric != nil && c.Metric.Category != metric.Performance && !allMetrics,
		c.Verdict == stats.WithinVariability && !withinVariability:
		return Hidden
	case c.Verdict == stats.Improved || c.Verdict == stats.Regressed || colorAll && c.Direction() != Neutral:
		return Colored
	}
	return Grey
}

// Changes has what it takes to say how each metric of a field, a group, a document or a run changed.
type Changes struct {
	// Now is the run's own counts, and Was the baseline's, which is nil if it lacks the field or group.
	Now metric.Counts
	Was *metric.Counts
	// paired is nil where nothing can be compared.
	paired   *paired
	untested bool
}

// paired is the like-for-like figures of a field, a group or a run.
type paired struct {
	Before, After metric.Counts
	// Tests is by the name of the metric.
	Tests map[string]stats.Test
	// CorrectBefore and CorrectAfter count the documents with a correct value.
	CorrectBefore, CorrectAfter int64
}

func pairsOf(histogram []query.Alike, ratio func(metric.Counts) stats.Ratio) stats.Paired {
	return stats.PairEach(func(yield func(stats.Pair) bool) {
		for i := range histogram {
			alike := &histogram[i]
			if !yield(stats.Pair{Before: ratio(alike.Before), After: ratio(alike.After), Documents: alike.Documents}) {
				return
			}
		}
	})
}

func pairRates(histogram []query.Alike, m *metric.Metric) stats.Paired {
	return pairsOf(histogram, func(c metric.Counts) stats.Ratio { return ratioOf(m, c) })
}

func pair(histogram []query.Alike) *paired {
	p := &paired{Tests: map[string]stats.Test{}}
	for _, alike := range histogram {
		for i := range p.Before {
			p.Before[i] += alike.Documents * alike.Before[i]
			p.After[i] += alike.Documents * alike.After[i]
		}
		p.CorrectBefore += alike.Documents * min(alike.Before.CorrectValues(), 1)
		p.CorrectAfter += alike.Documents * min(alike.After.CorrectValues(), 1)
	}
	for _, m := range metric.All {
		if m.Category == metric.Performance {
			p.Tests[m.Name] = pairRates(histogram, m).Test(scaleOf(m.Better))
		}
	}
	return p
}

// DocumentChanges returns the changes of one document, which no test can judge.
func DocumentChanges(d *query.ComparedDocument) Changes {
	if !d.Compared {
		return Changes{Now: d.Counts, untested: true}
	}
	return Changes{Now: d.Counts, Was: &d.Baseline, paired: &paired{Before: d.Before, After: d.After}, untested: true}
}

// Of returns the change of one metric.
func (c Changes) Of(m *metric.Metric) *Change {
	change := &Change{Metric: m, Value: m.Value(c.Now), better: m.Better}
	if c.Was != nil {
		change.Baseline = m.Value(*c.Was)
	}
	if m.Category == metric.Performance && !c.untested {
		change.Verdict = stats.NotComparable
	}
	if c.paired != nil {
		change.setPaired(m.Value(c.paired.Before), m.Value(c.paired.After))
		change.Test = c.paired.Tests[m.Name]
	}
	return change
}
