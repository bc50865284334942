package object

import (
	"context"
	"net/url"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// BreakdownOrder sorts by a metric, or by anything else that a filter can name.
type BreakdownOrder struct {
	Metric    *Metric
	By        *string
	Direction Direction
}

// BreakdownPage is a page of the rows of a breakdown.
type BreakdownPage struct {
	Page[*BreakdownRow]
	By        []string
	ExportURL string
}

// Breakdown counts the values of some runs by some dimensions.
func (n *ExtractNode) Breakdown(ctx context.Context, runs []int, by []string, only *string, onlyWhere *metric.Typed, filter *string, where map[string]any,
	baseline *int, orderBy *BreakdownOrder, first int, after *string, offset *int64,
) (*BreakdownPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	q := analysis.Question{Runs: runs, By: by, Choice: query.Choice{Only: only, OnlyWhere: onlyWhere}, Baseline: baseline, Filter: filter, Where: where}
	if orderBy != nil {
		if (orderBy.Metric == nil) == (Or(orderBy.By) == "") {
			return nil, fault.New(fault.BadInput, "an order of rows has either `metric` or `by`")
		}
		q.Sort = string(Or(orderBy.Metric)) + Or(orderBy.By)
		q.Descending = orderBy.Direction == descending
	}
	b, err := n.service.Ask(n.Node).Breakdown(ctx, q)
	if err != nil {
		return nil, err
	}
	b.Query.Window = w
	page, err := b.Rows(ctx, b.Query)
	if err != nil {
		return nil, err
	}
	headings := each(b.By, func(g *query.Grouping) string { return g.Heading })
	parameters := url.Values{"by": headings, "run": each(b.Views, func(v query.View) string { return strconv.Itoa(v.Number) })}
	setGiven(parameters, "only", b.Views[0].Only.String())
	setGiven(parameters, "filter", b.Query.Filter.String())
	setGiven(parameters, "sort", q.Sort)
	if q.Descending {
		parameters.Set("direction", "desc")
	}
	if baseline != nil {
		parameters.Set("baseline", strconv.Itoa(*baseline))
	}
	return &BreakdownPage{
		Page: pageOf(page, func(rows []*query.Row) []*BreakdownRow { return n.newRows(b, rows) }),
		By:   headings, ExportURL: n.exportURL("breakdown", parameters),
	}, nil
}

func setGiven(parameters url.Values, name, value string) {
	if value != "" {
		parameters.Set(name, value)
	}
}

// BreakdownRow is one row of a breakdown. Siblings are of one breakdown.
type BreakdownRow struct {
	row       *query.Row
	breakdown *analysis.Breakdown
	node      *ExtractNode
	siblings  *siblings[*BreakdownRow]
}

func (n *ExtractNode) newRows(b *analysis.Breakdown, rows []*query.Row) []*BreakdownRow {
	return linkSiblings(each(rows, func(row *query.Row) *BreakdownRow { return &BreakdownRow{row: row, breakdown: b, node: n} }),
		func(r *BreakdownRow, list *siblings[*BreakdownRow]) { r.siblings = list })
}

// loadForRows loads something for a row and all its siblings, by their ids.
func loadForRows[V any](r *BreakdownRow, key []any, load func([]*query.Row) (map[uint64]V, error)) (map[uint64]V, error) {
	return shared(r.siblings, key, func(rows []*BreakdownRow) (map[uint64]V, error) {
		return load(each(rows, func(r *BreakdownRow) *query.Row { return r.row }))
	})
}

// Keys returns its value of each dimension.
func (r *BreakdownRow) Keys() []*string { return r.breakdown.Labels(r.row) }

// Only returns the condition that selects it.
func (r *BreakdownRow) Only() string { return r.breakdown.Only(r.row).String() }

// Runs lists those that it pools.
func (r *BreakdownRow) Runs() []*Run {
	return r.node.newRuns(each(r.breakdown.RunsOf(r.row), func(v query.View) *model.Run { return v.Run }))
}

// DocumentCount counts its documents, once for each run.
func (r *BreakdownRow) DocumentCount() int64 { return r.row.Documents }

// PercentPerfectDocuments returns the share of them that have no error.
func (r *BreakdownRow) PercentPerfectDocuments() float64 { return r.row.PercentPerfect() }

// Metrics returns its counts.
func (r *BreakdownRow) Metrics() metric.Counts { return r.row.Counts }

// Rating rates its F1.
func (r *BreakdownRow) Rating() *metric.Rating { return metric.Rate(r.row.Counts.F1()) }

// Score returns the mean F1 of its fields.
func (r *BreakdownRow) Score(ctx context.Context) (*float64, error) {
	scores, err := loadForRows(r, []any{"score"}, func(rows []*query.Row) (map[uint64]*float64, error) {
		return r.breakdown.Scores(ctx, analysis.RowIDs(rows))
	})
	return scores[r.row.ID], err
}

// Variability returns the interval of one of its rates.
func (r *BreakdownRow) Variability(ctx context.Context, metric Metric) (*stats.Interval, error) {
	histograms, err := loadForRows(r, []any{"histogram"}, func(rows []*query.Row) (map[uint64][]query.Alike, error) {
		return r.breakdown.Histograms(ctx, analysis.RowIDs(rows), nil)
	})
	return analysis.VariabilityOf(histograms[r.row.ID], metric.definition()), err
}

// Change says how one metric changed against the baseline.
func (r *BreakdownRow) Change(ctx context.Context, metric Metric) (*MetricChange, error) {
	changes, err := loadForRows(r, []any{"changes"}, func(rows []*query.Row) (map[uint64]analysis.Changes, error) { return r.breakdown.Changes(ctx, rows) })
	return Changed{changes[r.row.ID]}.Change(metric), err
}

func (r *BreakdownRow) measures(ctx context.Context, of string) (map[uint64]*query.Measure, error) {
	return loadForRows(r, []any{"measure", of}, func(rows []*query.Row) (map[uint64]*query.Measure, error) {
		return r.breakdown.Measures(ctx, of, analysis.RowIDs(rows))
	})
}

// Measure sums up a numeric dimension in it.
func (r *BreakdownRow) Measure(ctx context.Context, of string) (*query.Measure, error) {
	measures, err := r.measures(ctx, of)
	return measures[r.row.ID], err
}

// Cost returns what its documents cost.
func (r *BreakdownRow) Cost(ctx context.Context) (*model.Cost, error) {
	m, err := r.Measure(ctx, "cost")
	if m == nil {
		return nil, err
	}
	return &model.Cost{Total: m.Sum, Mean: m.Mean, Documents: m.Count}, nil
}

// Values lists the scored values of some runs.
func (n *ExtractNode) Values(ctx context.Context, runs []int, only *string, onlyWhere *metric.Typed, first int, after *string, offset *int64) (*PredictionPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	views, err := n.service.Ask(n.Node).Views(runs)
	if err != nil {
		return nil, err
	}
	condition, err := n.reader().ScopeOf(n.Node, views).Only(ctx, query.Choice{Only: only, OnlyWhere: onlyWhere})
	if err != nil {
		return nil, err
	}
	byID := map[uint32]*Run{}
	for _, run := range n.runsOf(views) {
		byID[run.Run.ID] = run
	}
	page, err := n.reader().Values(ctx, views.Narrow(condition), w)
	return &PredictionPage{pageOf(page, func(values []*query.RunOutcome) []*Prediction {
		return each(values, func(v *query.RunOutcome) *Prediction { return byID[v.Run].newPrediction(&v.Outcome, "") })
	})}, err
}
