package web

import (
	"cmp"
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
	run, err := client.RunOf(client.NodeOf(client.ComparisonTab(v.ctx, v, v.NodeName, v.RunNumber, p.only,
		p.Run.Comparison.Baseline.Number, p.allMetrics, p.withinVariability, p.colorAll,
		metric, worstFirst, here.text("search"), here.text("filter"), p.FieldsPager.size, p.FieldsPager.offset,
		p.Kind, here.text("field"), p.Pager.size, p.Pager.offset)))
	if err != nil {
		return p, err
	}
	p.Details = client.Value(run.Narrow.Comparison)
	p.Pager.setTotal(p.Details.ChangedPredictions.TotalCount)
	p.FieldsPager.setTotal(p.Details.Fields.TotalCount)
	rows := []forestRow{{Label: "Score", Change: p.Run.Comparison.Score}, {Label: p.Metric.Label + ", pooled", Change: p.Details.Pooled}}
	for _, f := range p.Details.Fields.Items {
		rows = append(rows, forestRow{Label: f.Path, Field: f.Path, OtherRules: f.OtherRules, Change: f.Change})
	}
	p.Forest = newForestPlot(rows)
	return p, nil
}
