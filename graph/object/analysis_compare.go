package object

import (
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/analysis"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Comparison is a run beside its baseline.
type Comparison struct {
	Run, Baseline                        *Run
	DocumentsCompared, DocumentsRescored int64
	LeftOut                              *LeftOut
	FieldsWithOtherRules                 []*taxonomy.Field
	of                                   *analysis.Comparison
}

// LeftOut is what a comparison's deltas do not cover.
type LeftOut struct{ *analysis.Overlap }

func (r *Run) newComparison(c *analysis.Comparison) *Comparison {
	if c == nil {
		return nil
	}
	baseline := r.Node.RunOf(c.Baseline.Run)
	baseline.View = c.Baseline.View
	return &Comparison{r, baseline, c.Documents, c.DocumentsRescored, &LeftOut{c.Overlap}, c.FieldsWithOtherRules, c}
}

// Comparison says what changed against another run.
func (r *Run) Comparison(ctx context.Context, baseline, version *int) (*Comparison, error) {
	other, err := r.analysis().BaselineOf(baseline, version)
	if err != nil {
		return nil, err
	}
	c, err := r.analysis().Compare(ctx, other)
	if err != nil {
		return nil, err
	}
	return r.newComparison(c), nil
}

// MetricChange is how one figure changed.
type MetricChange struct{ *analysis.Change }

// Metric is nil for the score and the document error rate.
func (c *MetricChange) Metric() *Metric {
	if c.Change.Metric == nil {
		return nil
	}
	return new(Metric(c.Change.Metric.Enum))
}

// Verdict is nil where the figure is not tested.
func (c *MetricChange) Verdict() *stats.Verdict {
	return (*stats.Verdict)(nonEmpty(string(c.Change.Verdict)))
}

// Changed gives the fields change and changes to the types that have them.
type Changed struct{ changes analysis.Changes }

// Change says how one metric changed.
func (c Changed) Change(metric Metric) *MetricChange {
	return &MetricChange{c.changes.Of(metric.definition())}
}

// Changes says how some metrics changed, or all.
func (c Changed) Changes(metrics []Metric) []*MetricChange {
	if metrics == nil {
		metrics = each(metric.All, func(m *metric.Metric) Metric { return Metric(m.Enum) })
	}
	return each(metrics, c.Change)
}

// Notes says in words what the deltas leave out.
func (c *Comparison) Notes() []string { return c.of.Notes() }

// Score says how the score changed.
func (c *Comparison) Score(ctx context.Context) (*MetricChange, error) {
	change, err := c.of.Score(ctx)
	return &MetricChange{change}, err
}

// DocumentErrorRate says how the document error rate changed.
func (c *Comparison) DocumentErrorRate(ctx context.Context) (*MetricChange, error) {
	change, err := c.of.DocumentErrorRate(ctx)
	return &MetricChange{change}, err
}

// Change says how one pooled metric changed.
func (c *Comparison) Change(ctx context.Context, metric Metric) (*MetricChange, error) {
	changes, err := c.of.ChangesBy(ctx, query.ByRun)
	return Changed{changes[0]}.Change(metric), err
}

// Changes says how some pooled metrics changed, or all.
func (c *Comparison) Changes(ctx context.Context, metrics []Metric) ([]*MetricChange, error) {
	changes, err := c.of.ChangesBy(ctx, query.ByRun)
	return Changed{changes[0]}.Changes(metrics), err
}

// ChangeOrder sorts by a metric or its change.
type ChangeOrder struct {
	Metric    Metric
	By        query.Figure
	Direction Direction
}

func (o *ChangeOrder) order(terms metric.Vocabulary) query.Order {
	if o == nil {
		return query.Order{}
	}
	return query.Order{Term: terms.Find(query.ChangeTerm(o.Metric.definition(), o.By).Name), Descending: o.Direction == descending}
}

// FieldComparison is one field in a run and its baseline.
type FieldComparison struct {
	Changed
	Field        *taxonomy.Field
	Path         string
	BaselinePath *string
	Result       *FieldResult
	OtherRules   bool
	comparison   *Comparison
}

// FieldComparisonPage is a page of compared fields.
type FieldComparisonPage struct{ Page[*FieldComparison] }

func (c *Comparison) newFields(fields []analysis.FieldChanges) []*FieldComparison {
	results := c.Run.newFields(each(fields, func(f analysis.FieldChanges) query.Item { return query.Item{ID: f.Field.ID, Counts: f.Now} }))
	compared := make([]*FieldComparison, len(fields))
	for i, f := range fields {
		compared[i] = &FieldComparison{
			Changed: Changed{f.Changes}, Field: f.Field, Path: f.Field.Path, Result: results[i], comparison: c,
			OtherRules: slices.ContainsFunc(c.FieldsWithOtherRules, func(other *taxonomy.Field) bool { return other.ID == f.Field.ID }),
		}
		if before := c.Baseline.Index.Field(f.Field.ID); before != nil {
			compared[i].BaselinePath = &before.Path
		}
	}
	return compared
}

func (c *Comparison) fields(ctx context.Context, a fieldArguments, about Metric, orderBy *ChangeOrder) ([]analysis.FieldChanges, error) {
	language := analysis.FieldLanguage(analysis.FieldTerms, c.Run.Index)
	language.About = about.definition()
	filter, err := language.Compile(a.Filter, a.Where)
	if err != nil {
		return nil, err
	}
	fields, err := c.of.Fields(ctx, metric.And(filter, metric.AnyQuickFilter(convert[string](a.QuickFilters))), orderBy.order(analysis.FieldTerms))
	return slices.DeleteFunc(fields, func(f analysis.FieldChanges) bool { return !matches(a.Search, f.Field.Path) }), err
}

// Fields lists fields across the run.
func (c *Comparison) Fields(ctx context.Context, filter *string, where map[string]any, metric Metric, search *string, quickFilters []QuickFilterKind,
	orderBy *ChangeOrder, first int, after *string, offset *int64,
) (*FieldComparisonPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	fields, err := c.fields(ctx, fieldArguments{filter, where, search, quickFilters, nil}, metric, orderBy)
	return &FieldComparisonPage{pageOf(query.PageOf(fields, w), c.newFields)}, err
}

// Field finds one by path.
func (c *Comparison) Field(ctx context.Context, path string) (*FieldComparison, error) {
	field, err := evaluation.FindField(c.Run.Index, path)
	if err != nil {
		return nil, err
	}
	changes, err := c.of.ChangesBy(ctx, query.ByField)
	return c.newFields([]analysis.FieldChanges{{Field: field, Changes: changes[field.ID]}})[0], err
}

// GroupComparison is one group in a run and its baseline.
type GroupComparison struct {
	Path, Name string
	Result     *GroupResult
	Fields     []*FieldComparison
	comparison *Comparison
}

// FieldGroups lists groups with their matching fields.
func (c *Comparison) FieldGroups(ctx context.Context, filter *string, where map[string]any, metric Metric, search *string, quickFilters []QuickFilterKind,
	orderBy *ChangeOrder, first *int, offset *int64,
) ([]*GroupComparison, error) {
	w, err := fieldWindow(first, offset)
	if err != nil {
		return nil, err
	}
	fields, err := c.fields(ctx, fieldArguments{filter, where, search, quickFilters, nil}, metric, orderBy)
	if err != nil {
		return nil, err
	}
	byGroup := map[taxonomy.ID][]*FieldComparison{}
	for _, field := range c.newFields(fields) {
		byGroup[field.Field.Group.ID] = append(byGroup[field.Field.Group.ID], field)
	}
	results, err := c.Run.FieldGroups(ctx, nil, nil, nil, nil, nil, nil, nil, nil, nil, nil)
	var groups []*GroupComparison
	for _, result := range results {
		// A table that holds only groups is listed while no field is filtered out.
		if own := byGroup[result.Group.ID]; len(own) > 0 || len(fields) == len(c.Run.Index.Fields) {
			groups = append(groups, &GroupComparison{result.Path(), result.Name(), result, own, c})
		}
	}
	groups = cutGroups(groups, w, func(g *GroupComparison) *[]*FieldComparison { return &g.Fields })
	for _, group := range groups {
		group.Result.Fields = each(group.Fields, func(f *FieldComparison) *FieldResult { return f.Result })
	}
	return groups, err
}

// Change says how one metric changed.
func (g *GroupComparison) Change(ctx context.Context, metric Metric) (*MetricChange, error) {
	changes, err := g.comparison.of.ChangesBy(ctx, query.ByGroup)
	return Changed{changes[g.Result.Group.ID]}.Change(metric), err
}

// Changes says how some metrics changed, or all.
func (g *GroupComparison) Changes(ctx context.Context, metrics []Metric) ([]*MetricChange, error) {
	changes, err := g.comparison.of.ChangesBy(ctx, query.ByGroup)
	return Changed{changes[g.Result.Group.ID]}.Changes(metrics), err
}

// DocumentComparison is one document in a run and its baseline.
type DocumentComparison struct {
	Changed
	DocumentID string
	Result     *DocumentResult
}

// DocumentComparisonPage is a page of compared documents.
type DocumentComparisonPage struct{ Page[*DocumentComparison] }

// Documents lists the documents that are compared.
func (c *Comparison) Documents(ctx context.Context, filter *string, where map[string]any, metric Metric, search *string, status []model.DocumentStatus,
	all bool, documentIDs []string, orderBy *ChangeOrder, first int, after *string, offset *int64,
) (*DocumentComparisonPage, error) {
	a := documentArguments{Filter: filter, Where: where, Search: search, Status: status, First: first, After: after, Offset: offset}
	terms := query.DocumentTerms
	read := c.Run.reader().DocumentsBeside
	q, err := a.query(c.Run.scope().DocumentLanguage(ctx, terms))
	if err != nil || !all || orderBy != nil && orderBy.By != query.Value {
		terms = query.ComparedDocumentTerms
		read = c.Run.reader().ComparedDocuments
		language := c.Run.scope().DocumentLanguage(ctx, terms)
		language.About = metric.definition()
		q, err = a.query(language)
	}
	if err != nil {
		return nil, err
	}
	q.Order = orderBy.order(terms)
	if documentIDs != nil {
		q.IDs = each(documentIDs, input.NormalizeID)
	}
	page, err := read(ctx, c.of.Sample, q)
	if err != nil {
		return nil, err
	}
	return &DocumentComparisonPage{pageOf(page, func(rows []*query.ComparedDocument) []*DocumentComparison {
		results := c.Run.newDocuments(each(rows, func(d *query.ComparedDocument) *query.DocumentResult { return d.DocumentResult }), nil)
		compared := make([]*DocumentComparison, len(rows))
		for i, row := range rows {
			compared[i] = &DocumentComparison{Changed{analysis.DocumentChanges(row)}, row.ID, results[i]}
		}
		return compared
	})}, nil
}

// ChangedCounts counts the values that were fixed, were broken and are still wrong.
func (c *Comparison) ChangedCounts(ctx context.Context) (query.ChangedCounts, error) {
	return c.Run.reader().CountChanges(ctx, c.of.Sample, nil)
}

// ChangedCounts counts the field's values that were fixed, were broken and are still wrong.
func (f *FieldComparison) ChangedCounts(ctx context.Context) (query.ChangedCounts, error) {
	return f.comparison.Run.reader().CountChanges(ctx, f.comparison.of.Sample, f.Field)
}

// PlacedValue is an annotation with its place in a document.
type PlacedValue struct {
	DocumentID    string
	Field         *taxonomy.Field
	AnnotatedRows []int
	Annotated     *string
}

func placedValue(ix *taxonomy.Index, o *query.Outcome) PlacedValue {
	v := PlacedValue{DocumentID: o.DocumentID, Field: ix.Field(o.Field), Annotated: nonEmpty(o.Annotated)}
	if o.AnnotatedRow > 0 {
		v.AnnotatedRows = positions(v.Field, o.AnnotatedParents, o.AnnotatedRow)
	}
	return v
}

// ChangedPrediction is an annotation beside the predictions of two runs.
type ChangedPrediction struct {
	PlacedValue
	Kind          query.ValueChange
	Before, After *string
}

// ChangedPredictionPage is a page of changed values.
type ChangedPredictionPage struct{ Page[*ChangedPrediction] }

// optionalField returns the field at a path, or nil if none is given.
func optionalField(ix *taxonomy.Index, path *string) (*taxonomy.Field, error) {
	if path == nil {
		return nil, nil
	}
	return evaluation.FindField(ix, *path)
}

// chosenFields returns those that have a path, if one is given, and meet some arguments. It is nil for all.
func (c *Comparison) chosenFields(ctx context.Context, path *string, a fieldArguments, about Metric) ([]taxonomy.ID, error) {
	named, err := optionalField(c.Run.Index, path)
	if err != nil || named == nil && Or(a.Filter) == "" && Or(a.Search) == "" {
		return nil, err
	}
	fields, err := c.fields(ctx, a, about, nil)
	ids := []taxonomy.ID{}
	for _, f := range fields {
		if named == nil || named.ID == f.Field.ID {
			ids = append(ids, f.Field.ID)
		}
	}
	return ids, err
}

// ChangedPredictions lists the values that are wrong in either run.
func (c *Comparison) ChangedPredictions(ctx context.Context, kind *query.ValueChange, path, filter *string, metric Metric, search, documentID *string,
	first int, after *string, offset *int64,
) (_ *ChangedPredictionPage, err error) {
	q := query.ChangeQuery{Kind: Or(kind)}
	if documentID != nil {
		q.DocumentID = new(input.NormalizeID(*documentID))
	}
	if q.Fields, err = c.chosenFields(ctx, path, fieldArguments{Filter: filter, Search: search}, metric); err != nil {
		return nil, err
	}
	if q.Window, err = Window(first, after, offset); err != nil {
		return nil, err
	}
	page, err := c.Run.reader().ChangedValues(ctx, c.of.Sample, q)
	return &ChangedPredictionPage{pageOf(page, func(values []*query.ChangedValue) []*ChangedPrediction {
		return each(values, func(v *query.ChangedValue) *ChangedPrediction {
			return &ChangedPrediction{placedValue(c.Run.Index, v.Outcome), v.Kind, nonEmpty(v.Before), nonEmpty(v.After)}
		})
	})}, err
}

// Gate says whether a run meets some rules.
type Gate struct {
	*analysis.Gate
	Run        *Run
	Comparison *Comparison
}

// Gate checks the run against rules.
func (r *Run) Gate(ctx context.Context, rules analysis.Rules) (*Gate, error) {
	gate, err := r.analysis().Gate(ctx, rules)
	if err != nil {
		return nil, err
	}
	return r.GateOf(gate), nil
}

// GateOf returns the object of a gate on this run.
func (r *Run) GateOf(gate *analysis.Gate) *Gate {
	return &Gate{gate, r, r.newComparison(gate.Comparison)}
}

// GateStatus is nil for a run that was never put to a gate.
func (r *Run) GateStatus() *model.GateStatus {
	return (*model.GateStatus)(nonEmpty(string(r.Run.Gate)))
}

// GateFailed reports whether it failed its latest check.
func (r *Run) GateFailed() bool { return r.Run.Gate == model.GateFailed }
