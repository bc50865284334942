package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// figure is what a chart can draw of a breakdown's rows: a metric, a count, or a statistic of a numeric dimension.
type figure struct {
	client.MetricDefinition        // its Metric is empty unless it is one of the API's
	Key                     string // names it in the address

	measure string // the numeric dimension, if it is of one
	sort    string // the API's name for sorting by it, if it has one
	of      func(client.ExploredRow) *float64
	write   func(*float64) string
}

func metricFigure(d client.MetricDefinition) figure {
	key := strings.ToLower(string(d.Metric))
	return figure{MetricDefinition: d, Key: key, sort: key, of: func(r client.ExploredRow) *float64 { return r.Metrics.Of(d.Name) }, write: metricWriter(d)}
}

var (
	scoreFigure = figure{
		MetricDefinition: client.MetricDefinition{Label: "Score", Category: "Performance", Rate: true, HigherIsBetter: new(true)},
		Key:              "score", sort: "score", write: format.Rate[*float64],
		of: func(r client.ExploredRow) *float64 { return r.Score },
	}
	perfectFigure = figure{
		MetricDefinition: client.MetricDefinition{Label: "% perfect documents", Category: "Documents", Rate: true, HigherIsBetter: new(true)},
		Key:              "percent_perfect_documents", sort: "percent_perfect_documents", write: format.Percent[*float64],
		of: func(r client.ExploredRow) *float64 { return &r.PercentPerfectDocuments },
	}
	documentsFigure = figure{
		MetricDefinition: client.MetricDefinition{Label: "Documents", Category: "Counts"},
		Key:              "documents", sort: "documents", write: format.Count[*float64],
		of: func(r client.ExploredRow) *float64 { return format.Figure(r.DocumentCount) },
	}
	valuesFigure = figure{
		MetricDefinition: client.MetricDefinition{Label: "Values", Category: "Counts"},
		Key:              "values", write: format.Count[*float64],
		of: func(r client.ExploredRow) *float64 { return format.Figure(countValues(r.Metrics)) },
	}
)

// countValues counts all that was scored, as a list of values does.
func countValues(m client.Metrics) int { return m.CorrectValues + m.CorrectMissing + m.TotalErrors }

// statistic is a way to sum up a numeric dimension.
type statistic struct{ Key, Label string }

var statistics = []statistic{{"mean", "Mean"}, {"p50", "Median"}, {"p95", "p95"}, {"min", "Lowest"}, {"max", "Highest"}, {"sum", "Total"}}

const measureCategory = "Measures"

// measureFigure takes the mean if there is no statistic of that key.
func measureFigure(dimension, statisticKey string) figure {
	s := statistics[max(0, slices.IndexFunc(statistics, func(s statistic) bool { return s.Key == statisticKey }))]
	f := figure{MetricDefinition: client.MetricDefinition{Label: s.Label + " " + dimension, Category: measureCategory}, Key: dimension, measure: dimension}
	f.sort = dimension + " " + s.Key
	f.of = func(r client.ExploredRow) *float64 { return r.Measure.Of(s.Key) }
	switch dimension {
	case "cost":
		f.write = format.Cost[*float64]
	case "latency":
		f.write = format.Milliseconds[*float64]
	default:
		f.write = format.Measure[*float64]
	}
	return f
}

// Text writes one of its values.
func (f figure) Text(value *float64) string { return f.write(value) }

// IsMeasure reports whether it is a statistic of a numeric dimension.
func (f figure) IsMeasure() bool { return f.measure != "" }

// worstFirst is the sort key that starts with the worst rows, or the largest.
func (f figure) worstFirst() string {
	if client.Value(f.HigherIsBetter) {
		return f.sort
	}
	return "-" + cmp.Or(f.sort, documentsFigure.sort)
}

// axis covers some of its values. Only a rate's may leave out zero.
func (f figure) axis(low, high float64) axis {
	if f.Rate {
		return rateAxis(low, high)
	}
	return axisFromZero(low, high)
}

// figures are those that a page offers.
type figures []figure

// metricFigures lists the score and the API's metrics.
func metricFigures(metrics metricDefinitions) figures {
	all := figures{scoreFigure}
	for _, d := range metrics {
		all = append(all, metricFigure(d))
	}
	return all
}

func (all figures) find(key string) (figure, bool) {
	at := slices.IndexFunc(all, func(f figure) bool { return f.Key == key })
	return all[max(at, 0)], at >= 0
}

// Categories returns the figures under each heading of the chooser.
func (all figures) Categories() []figures {
	return groupBy(all, func(f figure) string { return f.Category })
}
