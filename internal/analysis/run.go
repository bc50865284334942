// Package analysis says what changed between runs, whether it is real, and why a field fails. The sums come from
// the store and the tests from package stats. A run's rows never change, so what is derived from them is cached.
package analysis

import (
	"context"
	"fmt"
	"math"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Run is a run to analyse, perhaps narrowed to some documents.
type Run struct {
	query.View
	Node
}

// Rescorer returns the batch in which some of a baseline's documents are scored against a run's annotations, and
// makes it if need be. It returns 0 where nothing can be written.
type Rescorer func(ctx context.Context, node *model.Node, baseline, run *model.Run, docs []uint32) (batch uint32, err error)

// sibling returns another run of the node, narrowed alike.
func (r *Run) sibling(run *model.Run) *Run {
	return r.Analyse(query.ViewOf(r.node, run).Narrow(r.Only))
}

// whole returns the run with all of its documents.
func (r *Run) whole() *Run { return r.Analyse(r.Whole()) }

func (r *Run) narrow(only *metric.Filter) *Run { return r.Analyse(r.Narrow(only)) }

func (r *Run) scope() *query.Scope { return r.reader.ScopeOf(r.node, query.Views{r.Whole()}) }

// Totals has the counts of each field, or of each group.
type Totals = map[taxonomy.ID]metric.Counts

// itemBytes is roughly what an entry of Totals takes.
const itemBytes = 96

func totalsOf(ctx context.Context, reader *query.Reader, v query.Views, groups bool) (map[uint32]Totals, error) {
	return query.Cached(ctx, reader, fmt.Sprint("totals ", groups, v.Key()), func(ctx context.Context) (_ map[uint32]Totals, size int, _ error) {
		pages, err := reader.Items(ctx, v, query.ItemQuery{Groups: groups, Window: query.Everything})
		byRun := map[uint32]Totals{}
		for run, page := range pages {
			byRun[run], size = Totals{}, size+itemBytes*len(page.Items)
			for _, item := range page.Items {
				byRun[run][item.ID] = item.Counts
			}
		}
		return byRun, size, err
	})
}

// totals returns the counts of each field or group, or under 0 those of the run.
func (r *Run) totals(ctx context.Context, level query.Level) (Totals, error) {
	if level == query.ByRun {
		summary, err := r.summary(ctx)
		if err != nil {
			return nil, err
		}
		return Totals{0: summary.Counts}, nil
	}
	byRun, err := totalsOf(ctx, r.reader, query.Views{r.View}, level == query.ByGroup)
	return byRun[r.ID], err
}

// Figures returns the summary of the run as it is narrowed.
func (r *Run) Figures(ctx context.Context) (*model.Summary, error) { return r.summary(ctx) }

func (r *Run) summary(ctx context.Context) (*model.Summary, error) {
	if r.Only == nil {
		return &r.Summary, nil
	}
	return query.Cached(ctx, r.reader, "summary "+r.Key(), func(ctx context.Context) (*model.Summary, int, error) {
		byRun, err := r.reader.Summaries(ctx, query.Views{r.View})
		return byRun[r.ID], 0, err
	})
}

func (r *Run) sample(ctx context.Context) (*query.Sample, error) {
	return query.Cached(ctx, r.reader, "sample "+r.Key(), func(ctx context.Context) (*query.Sample, int, error) {
		m, err := r.reader.SampleOf(ctx, r.View)
		return m, 0, err
	})
}

func (r *Run) histogram(ctx context.Context, level query.Level) (map[taxonomy.ID][]query.Alike, error) {
	m, err := r.sample(ctx)
	if err != nil {
		return nil, err
	}
	return query.Cached(ctx, r.reader, "histogram "+string(level)+m.Key(), func(ctx context.Context) (_ map[taxonomy.ID][]query.Alike, size int, _ error) {
		byItem, err := r.reader.Histogram(ctx, m, level)
		for _, list := range byItem {
			size += 2 * itemBytes * len(list)
		}
		return byItem, size, err
	})
}

func ratioOf(m *metric.Metric, c metric.Counts) stats.Ratio {
	return stats.Ratio{Num: float64(m.Numerator.Of(c)), Den: float64(m.Denominator.Of(c))}
}

func scaleOf(better metric.Direction) stats.Scale { return better == metric.Lower }

// Variability returns the interval of a performance rate of a field or group, or with id 0 of the run.
func (r *Run) Variability(ctx context.Context, level query.Level, id taxonomy.ID, m *metric.Metric) (*stats.Interval, error) {
	if m.Category != metric.Performance || !r.HasFigures() {
		return nil, nil
	}
	byItem, err := r.histogram(ctx, level)
	return VariabilityOf(byItem[id], m), err
}

// ScoreVariability returns the interval of the score.
func (r *Run) ScoreVariability(ctx context.Context) (*stats.Interval, error) {
	summary, err := r.summary(ctx)
	if err != nil || summary.Score == nil || !r.HasFigures() {
		return nil, err
	}
	return query.Cached(ctx, r.reader, "score variability "+r.Key(), func(ctx context.Context) (*stats.Interval, int, error) {
		m, err := r.sample(ctx)
		if err != nil {
			return nil, 0, err
		}
		fields, err := r.totals(ctx, query.ByField)
		if err != nil {
			return nil, 0, err
		}
		spread, err := r.reader.ScoreSpread(ctx, m, fields)
		return stats.Estimate{
			Value: *summary.Score, Variance: stats.Jackknife(spread.Variance, spread.Documents),
			Documents: spread.Documents, Least: float64(spread.Documents), Most: float64(metric.F1.Denominator.Of(summary.Counts)),
		}.Interval(stats.Share), 0, err
	})
}

// meanF1 returns the score of some fields, NaN if it is null, and how many of them have an F1.
func meanF1(order []*taxonomy.Field, fields Totals) (score float64, n int) {
	for _, field := range order {
		if f1 := fields[field.ID].F1(); f1 != nil {
			score, n = score+*f1, n+1
		}
	}
	return score / float64(n), n
}

// ScoreGains returns the points that the score would gain if a field had no errors, for each field.
func (r *Run) ScoreGains(ctx context.Context) (map[taxonomy.ID]float64, error) {
	fields, err := r.totals(ctx, query.ByField)
	score, n := meanF1(r.Index.Fields, fields)
	gains := map[taxonomy.ID]float64{}
	for id, counts := range fields {
		switch {
		case counts.AnnotatedValues() > 0:
			gains[id] = (100 - *counts.F1()) / float64(n)
		case counts.TotalErrors() > 0 && n > 1: // with nothing annotated and nothing predicted, it would leave the mean
			gains[id] = score / float64(n-1)
		}
	}
	return gains, err
}

// orNil turns the NaN that stands for null into nil.
func orNil(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}
