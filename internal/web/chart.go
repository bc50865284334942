package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// Charts place everything in percent of their frame, so that they fit any width and their text keeps its size.

// axis maps figures to 0 to 100.
type axis struct{ low, high, step float64 }

// niceAxis covers rates or their changes, and no less than one point.
func niceAxis(low, high float64) axis { return roundAxis(low, high, max(high-low, 1)) }

// rateAxis takes as much of the scale of rates as they need. Some can pass 100.
func rateAxis(low, high float64) axis {
	const margin = 2 // keeps a flat line from filling the frame with noise
	return niceAxis(max(0, low-margin), min(max(100, high), high+margin))
}

func axisFromZero(low, high float64) axis {
	low = min(low, 0)
	high = max(high, 0)
	return roundAxis(low, high, high-low)
}

// axisAround leaves some room at both ends, and has no steps.
func axisAround(low, high float64) axis {
	room := cmp.Or(high-low, 1) / 25
	return axis{low: low - room, high: high + room}
}

// roundAxis covers low to high with round steps, of which about five make up width.
func roundAxis(low, high, width float64) axis {
	rough := cmp.Or(width, 1) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	a := axis{math.Floor(low/step) * step, math.Ceil(high/step) * step, step}
	if a.high == a.low {
		a.high += step
	}
	return a
}

func (a axis) at(value float64) float64 { return round(100 * (value - a.low) / (a.high - a.low)) }

func round(value float64) float64 { return math.Round(value*100) / 100 }

type tick struct {
	At    float64
	Label string
}

func (a axis) steps() (values []float64) {
	for i := range int(math.Round((a.high-a.low)/a.step)) + 1 {
		values = append(values, (math.Round(a.low/a.step)+float64(i))*a.step)
	}
	return values
}

func (a axis) ticks() (ticks []tick) {
	for _, value := range a.steps() {
		ticks = append(ticks, tick{a.at(value), format.Tick(value)})
	}
	return ticks
}

// point is a figure of a series. A null Y leaves a gap.
type point struct {
	X     float64
	Y     *float64
	Title string // a point with a title is drawn as a dot
	Link  string
	Label string // is written beside the dot
	// Interval has the two ends of that of Y, if it has one.
	Interval []float64
}

type series struct {
	Name   string
	Points []point
	Loose  bool // whether no line joins them
}

type lineChart struct {
	Label, XLabel  string
	XTicks, YTicks []tick
	Lines          []line
}

type line struct {
	Name, Path string
	Dots       []dot
	Loose      bool
}

type dot struct {
	X, Y        float64
	Title, Link string
	Label       string
	LabelY      float64
	Interval    []float64
}

// newChart draws points on the axis that cover gives for their figures. It is nil if they have none.
func newChart(label, xLabel string, x axis, xTicks []tick, cover func(low, high float64) axis, all ...series) *lineChart {
	var figures []float64
	for _, s := range all {
		for _, p := range s.Points {
			if p.Y != nil {
				figures = append(append(figures, *p.Y), p.Interval...)
			}
		}
	}
	if figures == nil {
		return nil
	}
	y := cover(slices.Min(figures), slices.Max(figures))
	chart := &lineChart{Label: label, XLabel: xLabel, XTicks: xTicks}
	for _, t := range y.ticks() {
		chart.YTicks = append(chart.YTicks, tick{round(100 - t.At), t.Label})
	}
	for _, s := range all {
		l := line{Name: s.Name, Loose: s.Loose}
		slices.SortStableFunc(s.Points, func(a, b point) int { return cmp.Compare(a.X, b.X) })
		command := "M"
		for _, p := range s.Points {
			if p.Y == nil {
				command = "M"
				continue
			}
			d := dot{X: x.at(p.X), Y: round(100 - y.at(*p.Y)), Title: p.Title, Link: p.Link, Label: p.Label}
			for _, end := range p.Interval {
				d.Interval = append(d.Interval, round(100-y.at(end)))
			}
			l.Path += fmt.Sprintf("%s%v %v", command, d.X, d.Y)
			command = "L"
			if p.Title != "" {
				l.Dots = append(l.Dots, d)
			}
		}
		chart.Lines = append(chart.Lines, l)
	}
	chart.placeLabels()
	return chart
}

// placeLabels moves each label down until it is clear of those above it.
func (c *lineChart) placeLabels() {
	const width, height = 40, 5.5
	var labelled []*dot
	for _, l := range c.Lines {
		for i, d := range l.Dots {
			if d.Label != "" {
				labelled = append(labelled, &l.Dots[i])
			}
		}
	}
	slices.SortStableFunc(labelled, func(a, b *dot) int { return cmp.Compare(a.Y, b.Y) })
	for i, d := range labelled {
		d.LabelY = d.Y
		for _, above := range labelled[:i] {
			if math.Abs(above.X-d.X) < width {
				d.LabelY = round(max(d.LabelY, above.LabelY+height))
			}
		}
	}
}

// trendPoint is a run with a figure for each line of a trend.
type trendPoint struct {
	run     int
	name    string
	link    link
	figures []*float64
}

// trendChart draws a line for each name over two runs or more.
func trendChart(label string, names []string, points []trendPoint) *lineChart {
	if len(points) < 2 {
		return nil
	}
	x := axis{low: -0.3, high: float64(len(points)) - 0.7}
	runsPerTick := (len(points) + 7) / 8
	all := make([]series, len(names))
	var ticks []tick
	for i, at := range points {
		if (len(points)-1-i)%runsPerTick == 0 {
			ticks = append(ticks, tick{x.at(float64(i)), fmt.Sprint(at.run)})
		}
		for s, value := range at.figures {
			p := point{X: float64(i), Y: value}
			if s == 0 {
				p.Title = fmt.Sprintf("Run %d, %s: %s %s", at.run, format.Clip(60, at.name), names[0], format.Rate(value))
				p.Link = at.link.String()
			}
			all[s] = series{Name: names[s], Points: append(all[s].Points, p)}
		}
	}
	return newChart(label, "Run", x, ticks, rateAxis, all...)
}

// sparkline is the trend of the score, small enough for a row of a table.
func sparkline(runs []client.TrendRun) *lineChart {
	if len(runs) == 0 {
		return nil
	}
	var points []trendPoint
	for _, run := range runs {
		points = append(points, trendPoint{figures: []*float64{run.Score}})
	}
	label := fmt.Sprintf("Score from %s to %s over %s", format.Rate(runs[0].Score), format.Rate(runs[len(runs)-1].Score), format.Plural(len(runs), "run"))
	return trendChart(label, []string{"Score"}, points)
}

var confidenceAxis = axis{0, 1, 0.2}

// thresholdChart draws what each threshold would give.
func thresholdChart(c *client.Curves) *lineChart {
	all := []series{{Name: "Precision"}, {Name: "Recall"}, {Name: "F1"}}
	for _, t := range c.Curve {
		for s, value := range []*float64{t.Precision, t.Recall, t.F1} {
			all[s].Points = append(all[s].Points, point{X: t.Threshold, Y: value})
		}
	}
	return newChart("Precision, recall and F1 by confidence threshold", "Least confidence accepted", confidenceAxis, confidenceAxis.ticks(), rateAxis, all...)
}

// calibrationChart draws how often values are right against how sure the model was.
func calibrationChart(c *client.Curves) *lineChart {
	found := series{Name: "Correct, %"}
	for _, bin := range c.Calibration.Bins {
		title := fmt.Sprintf("%s of mean confidence %s: %s correct",
			format.Plural(bin.Values, "value"), format.Confidence(bin.MeanConfidence), format.Percent(bin.Precision))
		found.Points = append(found.Points, point{X: bin.MeanConfidence, Y: &bin.Precision, Title: title})
	}
	ideal := series{Name: "If calibrated", Points: []point{{X: 0, Y: new(0.0)}, {X: 1, Y: new(100.0)}}}
	return newChart("Share of correct values by confidence", "Confidence", confidenceAxis, confidenceAxis.ticks(), rateAxis, found, ideal)
}

// errorBar shows the errors of a row by kind.
type errorBar struct {
	Label    string
	Segments []segment
}

type segment struct {
	Kind     string
	X, Width float64
}

// newErrorBar makes a bar that is full at most errors.
func newErrorBar(m client.Metrics, most int) errorBar {
	const thinnest = 3 // so that one error among thousands still shows
	var bar errorBar
	x := 0.0
	add := func(kind string, errors int) {
		bar.Label = format.List(bar.Label, format.Count(errors)+" "+kind)
		if errors > 0 {
			width := round(max(thinnest, (100-2*thinnest)*float64(errors)/float64(max(most, errors))))
			bar.Segments = append(bar.Segments, segment{kind, round(x), width})
			x += width
		}
	}
	add("incorrect", m.IncorrectValues)
	add("missed", m.MissedPredictions)
	add("extra", m.ExtraPredictions)
	return bar
}

// forestPlot draws changes with their intervals on one scale.
type forestPlot struct {
	Zero  float64
	Ticks []tick
	Rows  []forestRow
}

type forestRow struct {
	Label         string
	To            string // where its label leads; empty for a figure of the whole run
	OtherRules    bool
	Change        client.Delta
	At, Low, High float64
}

func newForestPlot(rows []forestRow) forestPlot {
	ends := func(c client.Delta) *client.DeltaInterval {
		return cmp.Or(c.Interval, &client.DeltaInterval{Low: client.Value(c.Delta), High: client.Value(c.Delta)})
	}
	low := -1.0
	high := 1.0
	for _, row := range rows {
		low = min(low, ends(row.Change).Low)
		high = max(high, ends(row.Change).High)
	}
	x := niceAxis(low, high)
	for i, row := range rows {
		rows[i].At = x.at(client.Value(row.Change.Delta))
		rows[i].Low = x.at(ends(row.Change).Low)
		rows[i].High = x.at(ends(row.Change).High)
	}
	return forestPlot{x.at(0), x.ticks(), rows}
}
