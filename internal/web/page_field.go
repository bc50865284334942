package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
)

type fieldPage struct {
	*view
	metricDefinitions
	Run                client.RunWithField
	Values             []client.ScoredValue
	Trend              *lineChart
	Pager, SlicesPager *pager
}

func loadField(v *view) (fieldPage, error) {
	here := v.Here
	p := fieldPage{view: v, Pager: v.pager("page", 25), SlicesPager: v.pager("slicesPage", 8)}
	outcomes := client.Enums[client.Outcome](here.All("outcome")...)
	reasons := client.Enums[client.MismatchReason](here.All("reason")...)
	matches := client.Enums[client.Match](here.All("match")...)
	if outcomes == nil && matches == nil {
		outcomes = client.WrongOutcomes
	}
	var confusion *string
	if other := here.Get("other"); other != "" {
		confusion = new(both(oneOf("field", here.Get("field")), oneOf("other field", other)))
	}
	data, err := client.FieldPage(v.ctx, v, v.NodeName, v.number("run"), here.text("only"), here.Get("field"),
		p.SlicesPager.size, p.SlicesPager.offset, outcomes, reasons, matches, p.Pager.size, p.Pager.offset,
		here.text("only") == nil, confusion != nil, confusion)
	run, err := client.RunOf(client.NodeOf(data, err))
	if err != nil {
		return p, err
	}
	p.metricDefinitions = data.MetricDefinitions
	p.Run = run.Narrow
	v.setRun(p.Run.Number)
	field := p.Run.Field
	if field == nil {
		return p, fault.New(fault.NotFound, "run %d has no figures yet", p.Run.Number)
	}
	listed := field.Predictions
	if confusion != nil {
		listed = p.Run.Confused.Predictions
	}
	p.Values = listed.Items
	p.Pager.setTotal(listed.TotalCount)
	p.SlicesPager.setTotal(field.Slices.TotalCount)
	var points []trendPoint
	for _, at := range field.Trend {
		to := here.Run("/field", "run", at.Run.Number, "field", field.Path, "baseline", "")
		points = append(points, trendPoint{at.Run.Number, at.Run.Name, to, []*float64{at.Metrics.F1, at.Metrics.Precision, at.Metrics.Recall}})
	}
	p.Trend = trendChart("F1, precision and recall by run", []string{"F1", "Precision", "Recall"}, points)
	return p, nil
}

// Unpicked is the page with all of its wrong values listed.
func (p fieldPage) Unpicked() link {
	return p.Here.With("outcome", "", "reason", "", "other", "", "match", "")
}

// NarrowedTrend leads to the field's F1 by run under the page's condition, which takes too long to draw unasked.
func (p fieldPage) NarrowedTrend() link {
	return p.Here.Node("/explore", "by", "run", "only", p.Here.Get("only")).Narrow(oneOf("field", p.Run.Field.Path))
}

// Compared reports whether there is a baseline to list changed values against.
func (p fieldPage) Compared() bool {
	baseline := p.Here.Get("baseline")
	return baseline != "none" && (baseline != "" || p.Run.Previous != nil)
}
