package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

const (
	// MaxRuns bounds the runs that can be named for one table.
	MaxRuns = 20
	// The numbers of runs that are taken where none are named.
	leaderboardRuns = 10
	suspectRuns     = 3
)

// FieldTotals returns the counts of each field of each view, by the run's id.
func FieldTotals(ctx context.Context, reader *query.Reader, v query.Views) (map[uint32]Totals, error) {
	return totalsOf(ctx, reader, v, false)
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
		run, err := node.FindRun(number)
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

// Repeats returns the runs of a version that differ only by chance, oldest first; nil if there are not two.
// Uploads under a version that names no model may be of any.
func Repeats(node *model.Node, version *model.Version) []*model.Run {
	const most = 100
	var latest *model.Run
	runs := LatestRuns(node, most, func(run *model.Run) bool {
		if run.Version != version.Number || run.RescoredFrom != 0 || run.Source == model.Upload && version.Definition.Model.Name == "" {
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
func Witnesses(ctx context.Context, reader *query.Reader, node *model.Node, numbers []int, minRuns *int) (runs []*model.Run, agreeing int, err error) {
	switch {
	case minRuns != nil && *minRuns < 2:
		err = fault.New(fault.BadInput, "minRuns must be 2 or more")
	case len(numbers) == 0:
		runs, err = distinctRuns(ctx, reader, node)
	default:
		runs, err = namedRuns(node, numbers)
	}
	return runs, *cmp.Or(minRuns, new(max(len(runs), 2))), err
}

// distinctRuns returns the latest few runs whose predictions differ: the same ones, scored again, agree with themselves.
func distinctRuns(ctx context.Context, reader *query.Reader, node *model.Node) (runs []*model.Run, _ error) {
	seen := map[uint64]bool{}
	for _, run := range slices.Backward(LatestRuns(node, MaxRuns, func(*model.Run) bool { return true })) {
		digest, err := reader.PredictionsDigest(ctx, query.ViewOf(node, run))
		if err != nil {
			return nil, err
		}
		if !seen[digest] {
			seen[digest], runs = true, slices.Insert(runs, 0, run)
		}
		if len(runs) == suspectRuns {
			break
		}
	}
	return runs, nil
}
