package report

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// Row is one of a breakdown, with the measures that its columns need.
type Row struct {
	client.CountedRow
	// Change is nil without a baseline.
	Change *client.MetricChange `json:"change"`
	// Measures are by the name of their dimension.
	Measures map[string]*client.Measure `json:"measures"`
}

// Figure is a column of a breakdown that shows a number.
type Figure struct {
	column[Row]
	// Dimension is what it is a measure of, if it is one.
	Dimension string
}

func figure(name, title string, cell func(Row) table.Cell) Figure {
	return Figure{column: column[Row]{table.Column{Name: name, Title: title, Right: true}, cell}}
}

func metricFigure(m *metric.Metric) Figure {
	return figure(m.Name, m.Label, func(r Row) table.Cell { return metricCell(m, r.Metrics.Of(m.Name)) })
}

// rowFigures are those that a row has besides its metrics and measures.
var rowFigures = []Figure{
	figure("documentCount", "Documents", func(r Row) table.Cell { return table.Count(r.DocumentCount) }),
	figure("score", "Score", func(r Row) table.Cell { return table.Rate(r.Score) }),
	figure("percentPerfectDocuments", "% perfect documents", func(r Row) table.Cell { return table.Rate(r.PercentPerfectDocuments) }),
}

// FigureOf returns the column of a name: a metric, another figure of a row, or else a measure, whose dimension the server checks.
func FigureOf(name string) Figure {
	if term := metric.Terms.Find(name); term != nil {
		return metricFigure(term.Metric)
	}
	for _, f := range rowFigures {
		if metric.Fold(name) == metric.Fold(f.Name) || metric.Fold(name) == metric.Fold(f.Title) {
			return f
		}
	}
	dimension, statistic, _ := metric.CutMeasure(name)
	cell := func(n *float64) table.Cell { return table.Figure(format.Measure(n), n) }
	title := name
	if write, ours := units[metric.Fold(dimension)]; ours {
		dimension = metric.Fold(dimension)
		title = format.Capital(name)
		if statistic != "count" {
			cell = write
		}
	}
	f := figure(name, title, func(r Row) table.Cell { return cell(r.Measures[dimension].Of(statistic)) })
	f.Dimension = dimension
	f.UsersTitle = title == name
	return f
}

// units write the measures of the dimensions that have one.
var units = map[string]func(*float64) table.Cell{"cost": costCell, "latency": latencyCell}

// UsualFigures follow F1 in a breakdown, unless others are chosen.
func UsualFigures() []Figure {
	figures := []Figure{
		metricFigure(metric.Precision), metricFigure(metric.Recall), metricFigure(metric.AnnotatedValues), metricFigure(metric.TotalErrors),
		FigureOf("cost"), FigureOf("latency"),
	}
	for i, spare := range []int{4, 4, 1, 1, 3, 3} {
		figures[i].Spare = spare
		figures[i].Optional = figures[i].Dimension != ""
	}
	return figures
}

// Breakdown says how to show the rows of one.
type Breakdown struct {
	// By has the headings of the keys.
	By       []string
	Figures  []Figure
	Compared bool
}

// Keep shows a figure, on any screen.
func (b *Breakdown) Keep(f Figure) {
	if i := slices.IndexFunc(b.Figures, func(other Figure) bool { return metric.Fold(other.Name) == metric.Fold(f.Name) }); i >= 0 {
		b.Figures[i] = f
		return
	}
	b.Figures = append(b.Figures, f)
}

// Measured lists the dimensions whose measures the rows need.
func (b *Breakdown) Measured() (dimensions []string) {
	for _, f := range b.Figures {
		if f.Dimension != "" && !slices.Contains(dimensions, f.Dimension) {
			dimensions = append(dimensions, f.Dimension)
		}
	}
	return dimensions
}

// Table returns some of its rows.
func (b *Breakdown) Table(rows []Row) table.Table {
	var columns []column[Row]
	for i, heading := range b.By {
		columns = append(columns, column[Row]{
			table.Column{Title: heading, UsersTitle: true, Wrap: true}, func(r Row) table.Cell { return table.Key(r.Keys[i]) },
		})
	}
	columns = append(columns, rowFigures[0].column)
	if b.Compared {
		columns = append(columns, rowChange...)
	} else {
		columns = append(columns, metricFigure(metric.F1).column, rowInterval)
	}
	for _, f := range b.Figures {
		if !slices.ContainsFunc(columns[len(b.By):], func(c column[Row]) bool { return c.Name == f.Name }) {
			columns = append(columns, f.column)
		}
	}
	return tableOf(columns, rows)
}

var rowInterval = column[Row]{table.Column{Title: "95% interval", Right: true, Spare: 2}, func(r Row) table.Cell {
	if r.Variability == nil {
		return table.Words(format.None)
	}
	return table.Words(format.Rate(r.Variability.Low) + " to " + format.Rate(r.Variability.High))
}}

var rowChange = []column[Row]{
	figure("f1Before", "F1 before", func(r Row) table.Cell { return table.Rate(r.Change.Before) }).column,
	figure("f1After", "F1 after", func(r Row) table.Cell { return table.Rate(r.Change.After) }).column,
	figure("f1Delta", "Change", func(r Row) table.Cell { return changeCell(metric.F1, *r.Change) }).column,
	{table.Column{Title: "95% interval", Right: true, Spare: 2}, func(r Row) table.Cell { return table.Words(interval(*r.Change)) }},
	{table.Column{Title: "Verdict"}, func(r Row) table.Cell { return coloured(r.Change.Verdict) }},
}

// Dimensions lists what conditions and breakdowns can name. Those that share a description have it once.
func (p *Printer) Dimensions(dimensions []client.ListedDimension) {
	columns := []table.Column{{Title: "Dimension", Wrap: true}, {Title: "Kind"}, {Title: "Of"}, {Title: "Description", Wrap: true, Spare: 1}}
	last := ""
	list(p, dimensions, columns, func(d client.ListedDimension) []table.Cell {
		description := table.Words(when(d.Description != last, d.Description))
		last = d.Description
		return []table.Cell{table.Text(d.Quoted), table.Words(format.Words(d.Kind)), table.Words(format.Words(d.Of)), description}
	})
}

// DimensionValues lists the most common values of a dimension.
func (p *Printer) DimensionValues(values []client.CommonValue) {
	columns := []table.Column{{Title: "Value", Wrap: true}, {Title: "Documents", Right: true}, {Title: "Condition", Wrap: true}}
	list(p, values, columns, func(v client.CommonValue) []table.Cell {
		return []table.Cell{table.Key(&v.Text), table.Count(v.DocumentCount), table.Text(v.Only)}
	})
}
