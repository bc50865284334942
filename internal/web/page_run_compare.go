package web

import (
	"cmp"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
)

type comparisonPage struct {
	runHeader
	Details            client.ComparisonDetails
	Metric             client.MetricDefinition
	Tested             metricDefinitions // the metrics that can be chosen
	Kind               client.PredictionChange
	Forest             forestPlot
	Pager, FieldsPager *pager
	// Rescored says that both runs have the same predictions. Moved then has the fields whose figures differ.
	Rescored       bool
	Moved          []movedField
	MovedPager     *pager
	Types, Classes pagedForest
}

func loadComparison(v *view) (comparisonPage, error) {
	header, err := loadRunHeader(v)
	p := comparisonPage{runHeader: header, Pager: v.pager("page", 25), FieldsPager: v.pager("fieldsPage", 30)}
	if err != nil || p.Run.Comparison == nil {
		return p, err
	}
	here := v.Here
	metric := client.Enum[client.Metric](cmp.Or(here.Get("metric"), "f1"))
	p.Metric = p.metrics.Metric(string(metric))
	p.Kind = client.Enum[client.PredictionChange](cmp.Or(here.Get("kind"), "broken"))
	p.Tested = slices.DeleteFunc(slices.Clone(p.metrics), func(d client.MetricDefinition) bool { return !p.metrics.isPerformance(d) })
	worstFirst := client.DirectionAsc
	if p.Metric.HigherIsBetter != nil && !*p.Metric.HigherIsBetter {
		worstFirst = client.DirectionDesc
	}
	baseline := p.Run.Comparison.Baseline
	p.Rescored = !p.Run.Partial && cmp.Or(client.Value(p.Run.RescoredFrom), p.Run.Number) == cmp.Or(client.Value(baseline.RescoredFrom), baseline.Number)
	byType := p.HasTypes() && !p.Run.Partial
	node, err := client.NodeOf(client.ComparisonTab(v.ctx, v, v.NodeName, v.RunNumber, p.only,
		baseline.Number, p.allMetrics, p.withinVariability, p.colorAll,
		metric, worstFirst, here.text("search"), here.text("filter"), p.FieldsPager.size, p.FieldsPager.offset,
		p.Kind, here.text("field"), p.Pager.size, p.Pager.offset, byType, p.Rescored))
	run, err := client.RunOf(node, err)
	if err != nil {
		return p, err
	}
	p.Details = client.Value(run.Narrow.Comparison)
	p.Pager.setTotal(p.Details.ChangedPredictions.TotalCount)
	p.FieldsPager.setTotal(p.Details.Fields.TotalCount)
	rows := []forestRow{{Label: "Score", Change: p.Run.Comparison.Score}, {Label: p.Metric.Label + ", pooled", Change: p.Details.Pooled}}
	for _, f := range p.Details.Fields.Items {
		rows = append(rows, forestRow{Label: f.Path, To: here.With("field", f.Path).String() + "#changed", OtherRules: f.OtherRules, Change: f.Change})
	}
	p.Forest = newForestPlot(rows)

	var types []forestRow
	for _, t := range node.Breakdown.Items {
		types = append(types, forestRow{Label: keyOf(t.Keys[0]).Text, To: here.With("only", t.Only).String(), Change: t.Change})
	}
	p.Types = newPagedForest(v.pager("typesPage", typesPerPage), worstFirst, types)
	p.addClassification()
	p.addMoved()
	return p, nil
}

type movedField struct {
	Path   string
	Change client.Recorded
}

// addMoved puts the largest moves first.
func (p *comparisonPage) addMoved() {
	var moved []movedField
	for _, group := range p.Details.FieldGroups {
		for _, f := range group.Fields {
			if client.Value(f.Change.RecordedDelta) != 0 || (f.Change.Baseline == nil) != (f.Change.Value == nil) {
				moved = append(moved, movedField{f.Path, f.Change})
			}
		}
	}
	size := func(f movedField) float64 { return math.Abs(client.Value(f.Change.RecordedDelta)) }
	slices.SortStableFunc(moved, func(a, b movedField) int { return cmp.Compare(size(b), size(a)) })
	p.MovedPager = p.pager("movedPage", 25)
	p.Moved = cut(p.MovedPager, moved)
}

func (p *comparisonPage) addClassification() {
	if p.Details.Classification == nil {
		return
	}
	var types []forestRow
	for _, t := range p.Details.Classification.Types {
		to := p.Here.Run("/run/types").Narrow(toldAs(t.Name))
		types = append(types, forestRow{Label: t.Name, To: to.String() + "#classification", Change: t.F1})
	}
	accuracy := forestRow{Label: "Accuracy", Change: client.Value(p.Run.Comparison.Classification).Accuracy}
	p.Classes = newPagedForest(p.pager("classesPage", typesPerPage), client.DirectionAsc, types, accuracy)
}

// pagedForest is a page of changes, the worst first.
type pagedForest struct {
	Forest forestPlot
	Pager  *pager
}

// newPagedForest puts the totals on top of each page.
func newPagedForest(pager *pager, worstFirst client.Direction, rows []forestRow, totals ...forestRow) pagedForest {
	slices.SortStableFunc(rows, func(a, b forestRow) int {
		order := cmp.Compare(client.Value(a.Change.Delta), client.Value(b.Change.Delta))
		if worstFirst == client.DirectionDesc {
			return -order
		}
		return order
	})
	return pagedForest{newForestPlot(append(totals, cut(pager, rows)...)), pager}
}
