package analysis

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// The limits of a question.
const (
	MaxQuestionRuns = 100
	MaxGroupings    = 4
	// MaxTestedRows bounds the rows of a breakdown that is filtered or sorted by its changes, each of which takes a test.
	MaxTestedRows = 10_000
)

// Node is a node to ask questions of.
type Node struct {
	node    *model.Node
	reader  *query.Reader
	rescore Rescorer
}

// NewNode returns one.
func NewNode(reader *query.Reader, rescore Rescorer, node *model.Node) Node {
	return Node{node, reader, rescore}
}

// Analyse returns a view of one of its runs.
func (n Node) Analyse(view query.View) *Run { return &Run{View: view, Node: n} }

// Views returns the runs with some numbers, oldest first, or without numbers the latest completed full run.
func (n Node) Views(numbers []int) (query.Views, error) {
	if len(numbers) > MaxQuestionRuns {
		return nil, fault.New(fault.LimitExceeded, "name at most %d runs", MaxQuestionRuns)
	}
	if len(numbers) == 0 {
		latest := n.node.LatestRun((*model.Run).CompletedFull)
		if latest == nil {
			return nil, fault.New(fault.NotFound, "node %q has no completed run over all its documents", n.node.Name)
		}
		numbers = []int{latest.Number}
	}
	var views query.Views
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		run, err := n.runWithFigures(number)
		if err != nil {
			return nil, err
		}
		views = append(views, query.ViewOf(n.node, run))
	}
	return views, nil
}

func (n Node) runWithFigures(number int) (*model.Run, error) {
	run, err := n.node.FindRun(number)
	if err == nil && !run.HasFigures() {
		return nil, fault.New(fault.Conflict, "run %d has not completed and has scored %s; it has figures from %d on",
			number, format.Plural(run.Summary.Documents, "document"), model.MinPartialDocuments)
	}
	return run, err
}

// Question asks for a breakdown.
type Question struct {
	Runs []int
	By   []string
	query.Choice
	Baseline *int
	Filter   *string
	Where    map[string]any
	// Sort is a name that a filter could use; empty for the order of the keys.
	Sort       string
	Descending bool
}

// Breakdown answers a question.
type Breakdown struct {
	*query.Breakdown
	// Query has the question's filter and order.
	Query query.RowQuery
	node  Node
	// baseline may be nil.
	baseline *model.Run
	// allChanges has those of all rows, once a filter or an order has needed them.
	allChanges map[uint64]Changes
}

// Breakdown checks a question, and reads no rows yet unless its filter or order needs their changes.
func (n Node) Breakdown(ctx context.Context, q Question) (*Breakdown, error) {
	if len(q.By) > MaxGroupings {
		return nil, fault.New(fault.LimitExceeded, "`by` takes at most %d dimensions", MaxGroupings)
	}
	views, err := n.Views(q.Runs)
	if err != nil {
		return nil, err
	}
	scope := n.reader.ScopeOf(n.node, views)
	by, err := scope.Groupings(ctx, q.By)
	if err != nil {
		return nil, within("`by`", err)
	}
	if len(views) > 1 && !slices.ContainsFunc(by, func(g *query.Grouping) bool { return g.Of == query.OfRun }) {
		return nil, fault.New(fault.BadInput, "with several runs, `by` must name \"run\", \"version\" or \"model\"")
	}
	only, err := scope.Only(ctx, q.Choice)
	if err != nil {
		return nil, err
	}
	b := &Breakdown{Breakdown: scope.Breakdown(only, by...), node: n}
	if q.Baseline != nil {
		b.baseline, err = n.runWithFigures(*q.Baseline)
		if err != nil {
			return nil, err
		}
	}
	language := b.Language(ctx)
	b.Query.Filter, err = language.Compile(q.Filter, q.Where)
	if err != nil || q.Sort == "" {
		return b, err
	}
	term, err := language.Term(metric.UnquoteName(q.Sort))
	b.Query.Order = query.Order{Term: term, Descending: q.Descending}
	return b, within("`orderBy`", err)
}

// within says in which argument a mistake lies.
func within(argument string, err error) error {
	if fault.Is(err, fault.BadInput) {
		return fault.New(fault.BadInput, "%s: %s", argument, err)
	}
	return err
}

// Language is that of filters on the rows. With a baseline, it has the terms of compared fields.
func (b *Breakdown) Language(ctx context.Context) metric.Language {
	if b.baseline == nil {
		return b.Breakdown.Language(ctx, nil)
	}
	language := b.Breakdown.Language(ctx, func(name string) (*metric.Term, error) {
		term := changeTerms.Find(name)
		if term == nil || slices.Contains(metric.Terms, term) {
			return nil, nil
		}
		if err := b.loadAllChanges(ctx); err != nil {
			return nil, err
		}
		given := map[uint64]float64{}
		for id, changes := range b.allChanges {
			if figure := figures[term](changes); figure != nil {
				given[id] = *figure
			}
		}
		return query.Given(term, given), nil
	})
	language.Terms = language.Terms.With(changeTerms...) // for suggestions
	return language
}

func (b *Breakdown) loadAllChanges(ctx context.Context) error {
	if b.allChanges != nil {
		return nil
	}
	page, err := b.Rows(ctx, query.RowQuery{Window: query.Window{Limit: MaxTestedRows}})
	if err != nil {
		return err
	}
	if page.HasNext {
		return fault.New(fault.LimitExceeded, "to filter, sort or export by changes, a breakdown has at most %s rows; narrow it with `only`", format.Count(MaxTestedRows))
	}
	b.allChanges, err = b.Changes(ctx, page.Items)
	return err
}

// AllChanges is Changes for all rows, whatever the filter. It is nil without a baseline.
func (b *Breakdown) AllChanges(ctx context.Context) (map[uint64]Changes, error) {
	if b.baseline == nil {
		return nil, nil
	}
	err := b.loadAllChanges(ctx)
	return b.allChanges, err
}

// Slices returns the run's breakdown by tag, with a page of its rows under 0 or, if there are fields, for each of those.
// It leaves out the documents that have no tag.
func (r *Run) Slices(ctx context.Context, fields []taxonomy.ID, filter *string, where map[string]any, search string, q query.RowQuery,
) (*Breakdown, map[uint32]*query.Page[*query.Row], error) {
	scope := r.scope()
	names := []string{"field", query.TagKey}
	if fields == nil {
		names = names[1:]
	}
	by, err := scope.Groupings(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	b := &Breakdown{Breakdown: scope.Breakdown(r.Only, by...), node: r.Node}
	language := b.Language(ctx)
	tag, err := language.Term(query.TagKey)
	if err == nil {
		q.Filter, err = language.Compile(filter, where)
	}
	if err != nil {
		return nil, nil, err
	}
	q.Filter = metric.And(q.Filter, metric.Test(tag, metric.Contains, metric.Value{Text: search}))
	if fields != nil {
		pages, err := b.RowsByField(ctx, fields, q)
		return b, pages, err
	}
	page, err := b.Rows(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	return b, map[uint32]*query.Page[*query.Row]{0: page}, nil
}

// RowIDs returns those of some rows.
func RowIDs(rows []*query.Row) []uint64 {
	ids := make([]uint64, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return ids
}

// Changes returns how some rows changed against the baseline, by their ids. Each of a row's runs is paired with the
// baseline as its own comparison would be.
func (b *Breakdown) Changes(ctx context.Context, rows []*query.Row) (map[uint64]Changes, error) {
	if b.baseline == nil {
		return nil, fault.New(fault.BadInput, "a change needs a `baseline` to compare with")
	}
	if b.allChanges != nil {
		return b.allChanges, nil
	}
	var samples []*query.Sample
	for _, view := range b.Views {
		c, err := b.node.Analyse(view).Compare(ctx, b.baseline)
		if err != nil {
			return nil, err
		}
		samples = append(samples, c.Sample)
	}
	histograms, err := b.Histograms(ctx, RowIDs(rows), samples)
	result := map[uint64]Changes{}
	for _, row := range rows {
		changes := Changes{Now: row.Counts}
		if histogram := histograms[row.ID]; histogram != nil {
			changes.paired = pair(histogram)
			changes.Was = &changes.paired.Before
		}
		result[row.ID] = changes
	}
	return result, err
}

// VariabilityOf returns the interval of a performance rate over some documents, and nil for another metric.
func VariabilityOf(histogram []query.Alike, m *metric.Metric) *stats.Interval {
	if m.Category != metric.Performance {
		return nil
	}
	samples := make([]stats.Sample, len(histogram))
	for i, alike := range histogram {
		samples[i] = stats.Sample{Ratio: ratioOf(m, alike.After), Documents: alike.Documents}
	}
	return stats.EstimateRatio(samples).Interval(scaleOf(m.Better))
}
