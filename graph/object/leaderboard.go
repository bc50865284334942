package object

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Leaderboard is several runs, versions or models side by side.
type Leaderboard struct {
	Entries []*LeaderboardEntry
	of      *analysis.Leaderboard
	node    *ExtractNode
}

// LeaderboardEntry is a place on a leaderboard.
type LeaderboardEntry struct {
	Rank  int
	Value *float64
	Row   *BreakdownRow
	// Runs are narrowed as the leaderboard is.
	Runs  []*Run
	of    *analysis.Entry
	board *Leaderboard
}

// Leaderboard ranks runs, versions or models.
func (n *ExtractNode) Leaderboard(ctx context.Context, runs []int, by analysis.Level, metric *Metric, only *string, onlyWhere *metric.Typed) (*Leaderboard, error) {
	l, err := n.service.Ask(n.Node).Leaderboard(ctx, runs, by, query.Choice{Only: only, OnlyWhere: onlyWhere}, Or(metric).definition())
	if err != nil {
		return nil, err
	}
	board := &Leaderboard{of: l, node: n}
	rows := n.newRows(l.Breakdown, each(l.Entries, func(e *analysis.Entry) *query.Row { return e.Row }))
	all := n.runsOf(slices.Concat(each(l.Entries, func(e *analysis.Entry) query.Views { return e.Views })...))
	for i, e := range l.Entries {
		board.Entries = append(board.Entries, &LeaderboardEntry{e.Rank, e.Value, rows[i], all[:len(e.Views)], e, board})
		all = all[len(e.Views):]
	}
	return board, nil
}

// Key returns the number of its run or version, or the name of its model.
func (e *LeaderboardEntry) Key() string { return *e.Row.Keys()[0] }

// Run returns the latest of its runs.
func (e *LeaderboardEntry) Run() *Run { return e.Runs[len(e.Runs)-1] }

// VersusLeader compares its latest run with the first entry's.
func (e *LeaderboardEntry) VersusLeader(ctx context.Context) (*Comparison, error) {
	leader := e.board.Entries[0]
	if e == leader {
		return nil, nil
	}
	return e.Run().Comparison(ctx, &leader.Run().Number, nil)
}

// Gap says how its figure differs from the first entry's.
func (e *LeaderboardEntry) Gap(ctx context.Context) (*MetricChange, error) {
	change, err := e.board.of.Gap(ctx, e.of)
	if change == nil {
		return nil, err
	}
	return &MetricChange{change}, err
}

// OnFrontier reports whether no entry is better for the same cost, or for as much of another numeric dimension.
func (e *LeaderboardEntry) OnFrontier(ctx context.Context, of string) (*bool, error) {
	measures, err := e.Row.measures(ctx, of)
	return e.board.of.OnFrontier(e.of, measures), err
}

// LeaderboardField is one field in the entries of a leaderboard.
type LeaderboardField struct {
	Path    string
	Metrics []*metric.Counts
}

// Fields lists those of the newest run.
func (l *Leaderboard) Fields(ctx context.Context) ([]*LeaderboardField, error) {
	if len(l.Entries) == 0 {
		return nil, nil
	}
	views := l.of.Views
	totals, err := analysis.FieldTotals(ctx, l.node.reader(), views)
	return each(views[len(views)-1].Index.Fields, func(field *taxonomy.Field) *LeaderboardField {
		return &LeaderboardField{field.Path, each(l.of.Entries, func(e *analysis.Entry) (sum *metric.Counts) {
			for _, view := range e.Views {
				if counts, found := totals[view.ID][field.ID]; found {
					sum = new(counts.Add(Or(sum)))
				}
			}
			return sum
		})}
	}), err
}
