package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store"
)

const (
	// MaxRuns bounds the runs that can be named for one table.
	MaxRuns = 20
	// The numbers of runs that are taken where none are named.
	leaderboardRuns = 10
	suspectRuns     = 3
)

// ViewOf returns the view of several whole runs of a node.
func ViewOf(node *model.Node, runs []*model.Run) (v store.View) {
	for _, run := range runs {
		v.Runs = append(v.Runs, store.Scored{Run: run, Index: node.Index(run)})
	}
	return v
}

// FieldTotals returns the counts of each field of each of the view's runs, by the run's id.
func FieldTotals(ctx context.Context, st *store.Store, v store.View) (map[uint32]Totals, error) {
	return totalsOf(ctx, st, v, false)
}

// LatestRuns returns the latest completed full runs that keep accepts, oldest first. It sees them newest first.
func LatestRuns(node *model.Node, limit int, keep func(*model.Run) bool) (runs []*model.Run) {
	for _, run := range slices.Backward(node.Runs) {
		if len(runs) < limit && run.CompletedFull() && keep(run) {
			runs = append(runs, run)
		}
	}
	slices.Reverse(runs)
	return runs
}

// namedRuns returns completed runs by their numbers, oldest first.
func namedRuns(node *model.Node, numbers []int) (runs []*model.Run, err error) {
	if len(numbers) > MaxRuns {
		return nil, fault.New(fault.LimitExceeded, "name at most %d runs", MaxRuns)
	}
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		run, err := findRun(node, number)
		if err != nil {
			return nil, err
		}
		if run.Status != model.Completed {
			return nil, fault.New(fault.BadInput, "run %d has not completed", number)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// Leaderboard returns the runs with these numbers, or the latest, best score first, and the rank of each.
func Leaderboard(node *model.Node, numbers []int) (runs []*model.Run, ranks []int, err error) {
	if runs, err = namedRuns(node, numbers); len(numbers) == 0 {
		runs = LatestRuns(node, leaderboardRuns, func(*model.Run) bool { return true })
	}
	byScore := func(a, b *model.Run) int { return nullsLast(a.Summary.Score, b.Summary.Score, true) }
	slices.SortStableFunc(runs, byScore)
	for i, run := range runs {
		if ranks = append(ranks, i+1); i > 0 && byScore(runs[i-1], run) == 0 {
			ranks[i] = ranks[i-1]
		}
	}
	return runs, ranks, err
}

// Repeats returns the runs of a version that differ only by chance, oldest first; nil if there are not two.
// Uploads under a version that names no model may be of any.
func Repeats(node *model.Node, version *model.Version) []*model.Run {
	const most = 100
	var latest *model.Run
	runs := LatestRuns(node, most, func(run *model.Run) bool {
		if run.Version != version.Number || run.Source == model.Upload && version.Definition.Model.Name == "" {
			return false
		}
		latest = cmp.Or(latest, run)
		return run.Dataset.Digest == latest.Dataset.Digest
	})
	if len(runs) < 2 {
		return nil
	}
	return runs
}

// SpreadOf returns the spread of a figure over runs, leaving out nulls.
func SpreadOf(runs []*model.Run, figure func(*model.Run) *float64) *stats.Spread {
	var values []float64
	for _, run := range runs {
		if value := figure(run); value != nil {
			values = append(values, *value)
		}
	}
	return stats.SpreadOf(values)
}

// Witnesses returns the runs in which to look for suspect annotations, oldest first, and how many must agree.
func Witnesses(node *model.Node, numbers []int, minRuns *int) (runs []*model.Run, agreeing int, err error) {
	if runs, err = namedRuns(node, numbers); err != nil {
		return nil, 0, err
	}
	if len(numbers) == 0 {
		// The same predictions, scored again, agree with themselves.
		var seen []*model.Run
		runs = LatestRuns(node, suspectRuns, func(run *model.Run) bool {
			repeated := slices.ContainsFunc(seen, func(o *model.Run) bool { return samePredictions(node, run, o) })
			seen = append(seen, run)
			return !repeated
		})
	}
	if minRuns == nil {
		return runs, max(len(runs), 2), nil
	}
	if *minRuns < 2 {
		return nil, 0, fault.New(fault.BadInput, "minRuns must be 2 or more")
	}
	return runs, *minRuns, nil
}

// samePredictions reports whether two runs seem to have scored the same upload.
func samePredictions(node *model.Node, a, b *model.Run) bool {
	modelOf := func(run *model.Run) model.Configuration { return node.Version(run.Version).Definition.Model }
	return a.Source == model.Upload && a.Name == b.Name && modelOf(a) == modelOf(b) &&
		a.Summary.Counts.PredictedValues() == b.Summary.Counts.PredictedValues()
}
