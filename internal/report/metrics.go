package report

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// MetricColumn is a column that shows a metric.
type MetricColumn struct {
	metric *metric.Metric
	title  string
	spare  int
}

// ColumnOf returns a metric's column, which no screen leaves out.
func ColumnOf(m *metric.Metric) MetricColumn { return MetricColumn{metric: m, title: m.Label} }

func headings(shown []MetricColumn) (columns []table.Column) {
	for _, c := range shown {
		columns = append(columns, table.Column{Title: c.title, Right: true, Spare: c.spare})
	}
	return columns
}

func metricCells(shown []MetricColumn, metrics client.Metrics) (cells []table.Cell) {
	for _, c := range shown {
		cells = append(cells, metricCell(c.metric, metrics.Of(c.metric.Name)))
	}
	return cells
}

func metricCell(m *metric.Metric, value *float64) table.Cell {
	if m.Rate() {
		return table.Rate(value)
	}
	return table.Count(value)
}

func deltaCell(m *metric.Metric, delta *float64) table.Cell {
	if m.Rate() {
		return table.Delta(delta)
	}
	return table.Figure(format.CountDelta(delta), delta)
}
