package analysis

import (
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// Confidence is what a model's confidence is worth on a field or a run.
type Confidence struct {
	Values, ValuesWithout int64
	annotated, documents  int64
	// levels are those in use, lowest first. accepted has the sums from each of them up, and then zeros.
	levels, accepted []query.ConfidenceCount
}

// NewConfidence returns nil if no value has a confidence. documents is at least the number that the levels count.
func NewConfidence(levels []query.ConfidenceCount, annotated, documents int64) *Confidence {
	c := &Confidence{annotated: annotated, levels: levels}
	for _, level := range levels {
		c.documents += level.Documents
	}
	c.documents = max(c.documents, documents)
	if len(levels) > 0 && levels[0].Level < 0 {
		c.ValuesWithout, c.levels = levels[0].Values, levels[1:]
	}
	if len(c.levels) == 0 {
		return nil
	}
	c.accepted = make([]query.ConfidenceCount, len(c.levels)+1)
	for i, level := range slices.Backward(c.levels) {
		above := c.accepted[i+1]
		c.accepted[i] = query.ConfidenceCount{
			Values: above.Values + level.Values, Correct: above.Correct + level.Correct,
			Documents: above.Documents + level.Documents, WrongDocuments: above.WrongDocuments + level.WrongDocuments,
		}
	}
	c.Values = c.accepted[0].Values
	return c
}

// Threshold is what follows from accepting the values that have at least some confidence.
type Threshold struct {
	Threshold                                       float64
	Precision, Recall, F1                           *float64
	AcceptedValues                                  int64
	PercentValuesAccepted, PercentDocumentsAccepted float64
	// PercentAcceptedDocumentsWrong is nil where no document is accepted.
	PercentAcceptedDocumentsWrong *float64
}

func percent(part, whole int64) float64 { return float64(100*part) / float64(whole) }

func fraction(level int16) float64 { return float64(level) / query.ConfidenceLevels }

// outcomes returns counts that give the rates of so many correct, predicted and annotated values.
func outcomes(correct, predicted, annotated int64) (c metric.Counts) {
	for m, n := range map[*metric.Metric]int64{
		metric.CorrectValues: correct, metric.ExtraPredictions: predicted - correct, metric.MissedPredictions: annotated - correct,
	} {
		c[slices.Index(m.Numerator[:], 1)] = n
	}
	return c
}

// at accepts the levels from the one with this index up.
func (c *Confidence) at(threshold float64, index int) *Threshold {
	accepted := c.accepted[index]
	counts := outcomes(accepted.Correct, accepted.Values, c.annotated)
	t := &Threshold{
		Threshold: threshold, Precision: counts.Precision(), Recall: counts.Recall(), F1: counts.F1(), AcceptedValues: accepted.Values,
		PercentValuesAccepted: percent(accepted.Values, c.Values+c.ValuesWithout), PercentDocumentsAccepted: percent(accepted.Documents, c.documents),
	}
	if accepted.Documents > 0 {
		t.PercentAcceptedDocumentsWrong = new(percent(accepted.WrongDocuments, accepted.Documents))
	}
	return t
}

// Curve returns the figures at evenly spaced thresholds from 0 to 1.
func (c *Confidence) Curve(steps int) ([]*Threshold, error) {
	if steps < 1 || steps > 1000 {
		return nil, fault.New(fault.BadInput, "steps must be from 1 to 1,000")
	}
	curve := make([]*Threshold, steps+1)
	for step := range curve {
		level := int16(step * query.ConfidenceLevels / steps)
		index, _ := slices.BinarySearchFunc(c.levels, level, func(c query.ConfidenceCount, level int16) int { return cmp.Compare(c.Level, level) })
		curve[step] = c.at(fraction(level), index)
	}
	return curve, nil
}

// Threshold returns the lowest confidence in use that reaches a precision, or nil.
func (c *Confidence) Threshold(precision float64) (*Threshold, error) {
	if !(precision >= 0 && precision <= 100) {
		return nil, errPrecision
	}
	for i, level := range c.levels {
		if percent(c.accepted[i].Correct, c.accepted[i].Values) >= precision {
			return c.at(fraction(level.Level), i), nil
		}
	}
	return nil, nil
}

// Calibration sets confidence against correctness.
type Calibration struct {
	// ECE is the expected calibration error, in points.
	ECE  float64
	Bins []*Bin
}

// Bin is the values whose confidence lies in a range.
type Bin struct {
	Low, High, MeanConfidence, Precision float64
	Values                               int64
}

// Calibration sorts the values into bins of equal width.
func (c *Confidence) Calibration(bins int) (*Calibration, error) {
	if bins < 1 || bins > 100 {
		return nil, fault.New(fault.BadInput, "bins must be from 1 to 100")
	}
	sums := make([]struct{ values, correct, levels int64 }, bins)
	for _, level := range c.levels {
		sum := &sums[min(int(level.Level)*bins/query.ConfidenceLevels, bins-1)]
		sum.values, sum.correct, sum.levels = sum.values+level.Values, sum.correct+level.Correct, sum.levels+level.Values*int64(level.Level)
	}
	calibration := &Calibration{}
	for i, sum := range sums {
		if sum.values == 0 {
			continue
		}
		bin := &Bin{
			Low: float64(i) / float64(bins), High: float64(i+1) / float64(bins), Values: sum.values,
			MeanConfidence: float64(sum.levels) / float64(sum.values*query.ConfidenceLevels), Precision: percent(sum.correct, sum.values),
		}
		gap := bin.Precision - 100*bin.MeanConfidence
		calibration.ECE += max(gap, -gap) * float64(sum.values) / float64(c.Values)
		calibration.Bins = append(calibration.Bins, bin)
	}
	return calibration, nil
}
