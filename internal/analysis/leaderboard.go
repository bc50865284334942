package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Level says what the entries of a leaderboard are: RUN, VERSION or MODEL.
type Level string

// Leaderboard is a breakdown by run, version or model, best first.
type Leaderboard struct {
	*Breakdown
	Entries []*Entry
	// metric is nil where the score ranks.
	metric *metric.Metric
}

// Entry is a row of a leaderboard.
type Entry struct {
	*query.Row
	Rank int
	// Views are the runs that it pools, oldest first.
	Views query.Views
	// Value is the figure that it is ranked by.
	Value *float64
}

// Leaderboard ranks the runs with some numbers, or the latest, by a metric or, if that is nil, by their score.
func (n Node) Leaderboard(ctx context.Context, numbers []int, by Level, choice query.Choice, m *metric.Metric) (*Leaderboard, error) {
	runs, err := namedRuns(n.node, numbers)
	if len(numbers) == 0 {
		latest := MaxRuns
		if by == "RUN" {
			latest = leaderboardRuns
		}
		// Predictions that were scored again are pooled once, as they were scored last.
		seen := map[int]bool{}
		runs = LatestRuns(n.node, latest, func(run *model.Run) bool {
			isLast := !seen[run.Original()]
			seen[run.Original()] = true
			return isLast || by == "RUN"
		})
	}
	if err != nil || len(runs) == 0 {
		return &Leaderboard{}, err
	}
	q := Question{By: []string{strings.ToLower(string(by))}, Choice: choice, Sort: "score", Descending: true}
	for _, run := range runs {
		q.Runs = append(q.Runs, run.Number)
	}
	if m != nil {
		q.Sort = m.Name
		q.Descending = m.Better != metric.Lower
	}
	b, err := n.Breakdown(ctx, q)
	if err != nil {
		return nil, err
	}
	page, err := b.Rows(ctx, query.RowQuery{Order: b.Query.Order, Figures: []*metric.Term{b.Query.Order.Term}, Window: query.Window{Limit: MaxRuns}})
	if err != nil {
		return nil, err
	}
	l := &Leaderboard{Breakdown: b, metric: m}
	for _, row := range page.Items {
		entry := &Entry{Row: row, Views: b.RunsOf(row)}
		entry.Value = l.perRun(row.Figures[0], len(entry.Views))
		l.Entries = append(l.Entries, entry)
	}
	slices.SortStableFunc(l.Entries, func(a, b *Entry) int { return nullsLast(a.Value, b.Value, q.Descending) })
	for i, entry := range l.Entries {
		entry.Rank = i + 1
		if i > 0 && nullsLast(entry.Value, l.Entries[i-1].Value, true) == 0 {
			entry.Rank = l.Entries[i-1].Rank
		}
	}
	return l, nil
}

// perRun makes a mean of a count, so that an entry does not fare worse for having been run more often.
func (l *Leaderboard) perRun(figure *float64, runs int) *float64 {
	if figure == nil || l.metric == nil || l.metric.Rate() {
		return figure
	}
	return new(*figure / float64(runs))
}

// Gap returns how an entry's figure differs from the first's, and nil for the first. Each of its runs is paired with
// each of the leader's, and the pairs are summed within each document, which stays the unit of the test.
func (l *Leaderboard) Gap(ctx context.Context, e *Entry) (*Change, error) {
	leader := l.Entries[0]
	if e == leader {
		return nil, nil
	}
	var samples []*query.Sample
	var pooled *Comparison
	shared := map[taxonomy.ID]*taxonomy.Field{}
	for _, view := range e.Views {
		for _, baseline := range leader.Views {
			c, err := l.node.Analyse(view).Compare(ctx, baseline.Run)
			if err != nil {
				return nil, err
			}
			samples = append(samples, c.Sample)
			for _, field := range c.shared {
				shared[field.ID] = field
			}
			pooled = c
		}
	}
	pooled.Overlap = &Overlap{Sample: query.Pool(samples)}
	for _, id := range slices.Sorted(maps.Keys(shared)) {
		pooled.shared = append(pooled.shared, shared[id])
	}
	if l.metric == nil {
		p, err := pooled.pairedScore(ctx)
		return overall(p, metric.Higher, e.Value, leader.Value), err
	}
	run, err := pooled.level(ctx, query.ByRun)
	if err != nil {
		return nil, err
	}
	gap := Changes{Now: e.Counts, Was: &leader.Counts, paired: run.Items[0]}.Of(l.metric)
	gap.Value = e.Value
	gap.Baseline = leader.Value
	gap.setPaired(l.perRun(gap.Before, len(samples)), l.perRun(gap.After, len(samples)))
	return gap, nil
}

// OnFrontier reports whether no other entry is both as good and as cheap as one, and better or cheaper. It is nil if
// the entry lacks either figure. expense gives the mean cost or latency of each, by the id of its row.
func (l *Leaderboard) OnFrontier(e *Entry, expense map[uint64]*query.Measure) *bool {
	own := expense[e.ID]
	if own == nil || e.Value == nil {
		return nil
	}
	return new(!slices.ContainsFunc(l.Entries, func(other *Entry) bool {
		theirs := expense[other.ID]
		return theirs != nil && other.Rank <= e.Rank && theirs.Mean <= own.Mean && (other.Rank < e.Rank || theirs.Mean < own.Mean)
	}))
}
