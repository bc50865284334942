package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
)

type fieldPage struct {
	*view
	metricDefinitions
	Run                client.RunWithField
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
	data, err := client.FieldPage(v.ctx, v, v.NodeName, v.number("run"), here.text("only"), here.Get("field"),
		p.SlicesPager.size, p.SlicesPager.offset, outcomes, reasons, matches, p.Pager.size, p.Pager.offset)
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
	p.Pager.setTotal(field.Predictions.TotalCount)
	p.SlicesPager.setTotal(field.Slices.TotalCount)
	var points []trendPoint
	for _, at := range field.Trend {
		to := here.Node("/field", "run", at.Run.Number, "field", field.Path)
		points = append(points, trendPoint{at.Run.Number, at.Run.Name, to, []*float64{at.Metrics.F1, at.Metrics.Precision, at.Metrics.Recall}})
	}
	p.Trend = trendChart("F1, precision and recall by run", []string{"F1", "Precision", "Recall"}, points)
	return p, nil
}
