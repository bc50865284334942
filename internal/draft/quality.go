package draft

import (
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
)

const (
	// ChecksWanted gives an interval of about two points either way where 3% of the labels are wrong.
	ChecksWanted = 300
	// FewestChecks is how many it takes to have an estimate.
	FewestChecks = 10
)

// Bound returns the lot below which the spot checks of a dataset lie.
func Bound(d model.Drafting) float32 { return min(MaxLot, ChecksWanted/float32(max(d.Agreed, 1))) }

// Quality says how good the drafted labels of a dataset are.
type Quality struct {
	model.Drafting
	// Drawn counts the spot checks, Checked those that are done, and Wrong those that found a wrong label.
	Drawn, Checked, Wrong int64
}

// PercentWrong estimates the share of all drafted cells that are wrong although every run agrees on them. Those
// that were checked have been put right.
func (q Quality) PercentWrong() *float64 {
	if q.Checked < FewestChecks {
		return nil
	}
	return new(100 * float64(q.Wrong) / float64(q.Checked) * q.unchecked())
}

func (q Quality) unchecked() float64 { return float64(q.Agreed-q.Checked) / float64(q.Cells) }

// Interval returns that of PercentWrong, or nil.
func (q Quality) Interval() *stats.Interval {
	if q.Checked < FewestChecks {
		return nil
	}
	// The unchecked cells are a draw too, which counts as a smaller sample would.
	size := max(1, float64(q.Checked)*(1-float64(q.Checked)/float64(q.Agreed)))
	rate := stats.Estimate{Value: 100 * float64(q.Wrong) / float64(q.Checked), Least: size}.Interval(stats.Share)
	return &stats.Interval{Low: rate.Low * q.unchecked(), High: rate.High * q.unchecked()}
}
