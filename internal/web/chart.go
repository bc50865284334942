package web

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Charts place everything in percent of their frame, so that they fit any width and their text keeps its size.

// axis maps figures to 0 to 100.
type axis struct{ low, high, step float64 }

// niceAxis covers low to high with about five round steps.
func niceAxis(low, high float64) axis {
	rough := max(high-low, 1) / 5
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

func (a axis) ticks() (ticks []tick) {
	for i := range int(math.Round((a.high-a.low)/a.step)) + 1 {
		value := (math.Round(a.low/a.step) + float64(i)) * a.step
		ticks = append(ticks, tick{a.at(value), withMinus(humanize.Ftoa(value))})
	}
	return ticks
}

// point is a figure of a series. A null Y leaves a gap.
type point struct {
	X     float64
	Y     *float64
	Title string // a point with a title is drawn as a dot
	Link  string
}

type series struct {
	Name   string
	Points []point
}

type lineChart struct {
	Label, XLabel  string
	XTicks, YTicks []tick
	Lines          []line
}

type line struct {
	Name, Path string
	Dots       []dot
}

type dot struct {
	X, Y        float64
	Title, Link string
}

// newLineChart draws rates, on as much of the scale from 0 to 100 as they need.
func newLineChart(label, xLabel string, x axis, xTicks []tick, all ...series) *lineChart {
	low, high := 100.0, 0.0
	for _, s := range all {
		for _, p := range s.Points {
			if p.Y != nil {
				low, high = min(low, *p.Y), max(high, *p.Y)
			}
		}
	}
	if low > high {
		return nil
	}
	const margin = 2 // keeps a flat line from filling the frame with noise
	y := niceAxis(max(0, low-margin), min(100, high+margin))
	chart := &lineChart{Label: label, XLabel: xLabel, XTicks: xTicks}
	for _, t := range y.ticks() {
		chart.YTicks = append(chart.YTicks, tick{round(100 - t.At), t.Label})
	}
	for _, s := range all {
		l, command := line{Name: s.Name}, "M"
		for _, p := range s.Points {
			if p.Y == nil {
				command = "M"
				continue
			}
			d := dot{x.at(p.X), round(100 - y.at(*p.Y)), p.Title, p.Link}
			l.Path += fmt.Sprintf("%s%v %v", command, d.X, d.Y)
			command = "L"
			if p.Title != "" {
				l.Dots = append(l.Dots, d)
			}
		}
		chart.Lines = append(chart.Lines, l)
	}
	return chart
}

// trendChart draws figures over two runs or more. figures returns those of the run at an index, one for each name.
func trendChart(label string, runs []run, to func(run) link, names []string, figures func(int) []*float64) *lineChart {
	if len(runs) < 2 {
		return nil
	}
	x := axis{low: -0.3, high: float64(len(runs)) - 0.7}
	all := make([]series, len(names))
	var ticks []tick
	for i, r := range runs {
		if every := (len(runs) + 7) / 8; (len(runs)-1-i)%every == 0 {
			ticks = append(ticks, tick{x.at(float64(i)), fmt.Sprint(r.Number)})
		}
		for s, value := range figures(i) {
			p := point{X: float64(i), Y: value}
			if s == 0 {
				p.Title, p.Link = fmt.Sprintf("Run %d, %s: %s %s", r.Number, clip(60, r.Name), names[0], rate(value)), to(r).String()
			}
			all[s] = series{names[s], append(all[s].Points, p)}
		}
	}
	return newLineChart(label, "Run", x, ticks, all...)
}

// sparkline is the trend of the score, small enough for a row of a table.
func sparkline(runs []run) *lineChart {
	if len(runs) == 0 {
		return nil
	}
	label := fmt.Sprintf("Score from %s to %s over %d runs", rate(runs[0].Score), rate(runs[len(runs)-1].Score), len(runs))
	return trendChart(label, runs, func(run) link { return link{} }, []string{"Score"}, func(i int) []*float64 { return []*float64{runs[i].Score} })
}

var confidenceAxis = axis{0, 1, 0.2}

// Curves draws what each threshold would give.
func (c *confidence) Curves() *lineChart {
	all := []series{{Name: "Precision"}, {Name: "Recall"}, {Name: "F1"}}
	for _, t := range c.Curve {
		for s, value := range []*float64{t.Precision, t.Recall, t.F1} {
			all[s].Points = append(all[s].Points, point{X: t.Threshold, Y: value})
		}
	}
	return newLineChart("Precision, recall and F1 by confidence threshold", "Least confidence accepted", confidenceAxis, confidenceAxis.ticks(), all...)
}

// Reliability draws how often values are right against how sure the model was.
func (c *confidence) Reliability() *lineChart {
	found := series{Name: "Correct, %"}
	for _, bin := range c.Calibration.Bins {
		title := fmt.Sprintf("%s of mean confidence %.2f: %s correct", plural(bin.Values, "value"), bin.MeanConfidence, percent(bin.Precision))
		found.Points = append(found.Points, point{X: bin.MeanConfidence, Y: &bin.Precision, Title: title})
	}
	ideal := series{"If calibrated", []point{{X: 0, Y: new(0.0)}, {X: 1, Y: new(100.0)}}}
	return newLineChart("Share of correct values by confidence", "Confidence", confidenceAxis, confidenceAxis.ticks(), found, ideal)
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
func newErrorBar(m metrics, most float64) errorBar {
	const thinnest = 3 // so that one error among thousands still shows
	var bar errorBar
	var labels []string
	x := 0.0
	for _, kind := range [][2]string{{"incorrect", "incorrectValues"}, {"missed", "missedPredictions"}, {"extra", "extraPredictions"}} {
		n := m.count(kind[1])
		labels = append(labels, count(n)+" "+kind[0])
		if n > 0 {
			width := round(max(thinnest, (100-2*thinnest)*n/most))
			bar.Segments = append(bar.Segments, segment{kind[0], round(x), width})
			x += width
		}
	}
	bar.Label = strings.Join(labels, ", ")
	return bar
}

// forest plots changes with their intervals on one scale.
type forest struct {
	Zero  float64
	Ticks []tick
	Rows  []forestRow
}

type forestRow struct {
	Label, Field  string // Field is empty for a figure of the whole run
	OtherRules    bool
	Change        change
	At, Low, High float64
}

func newForest(rows []forestRow) forest {
	ends := func(c change) interval { return *cmp.Or(c.Interval, &interval{*c.Delta, *c.Delta}) }
	low, high := -1.0, 1.0
	for _, row := range rows {
		if row.Change.Delta != nil {
			low, high = min(low, ends(row.Change).Low), max(high, ends(row.Change).High)
		}
	}
	x := niceAxis(low, high)
	for i, row := range rows {
		if c := row.Change; c.Delta != nil {
			rows[i].At, rows[i].Low, rows[i].High = x.at(*c.Delta), x.at(ends(c).Low), x.at(ends(c).High)
		}
	}
	return forest{x.at(0), x.ticks(), rows}
}
