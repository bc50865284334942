package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

const (
	mostLines       = 6
	mostHeatRows    = 40
	mostHeatColumns = 24
	// mostUnbinned is how many numbers a chart shows before it offers to put them in ranges.
	mostUnbinned = 8
)

// exploreCharts has lines or a heat map, if the rows allow either.
type exploreCharts struct {
	Lines *lineChart
	Heat  *heatMap
	// Both says that the other could be drawn too.
	Both bool
	// Note says what is not drawn.
	Note string
	// Regroupings lead to the same question with numbers or dates in other ranges.
	Regroupings []starter
}

// newCharts draws rows, which follow offset others.
func (p *explorePage) newCharts(rows []exploredRow, offset int) (c exploreCharts, err error) {
	if len(rows) < p.Pager.Total {
		c.Note = fmt.Sprintf("Only rows %s to %s of %s are drawn. ", format.Count(offset+1), format.Count(offset+len(rows)), format.Count(p.Pager.Total))
	}
	for along := range p.by {
		if c.Lines == nil && p.by[along].ordered() {
			c.Lines = p.newLines(rows, along)
		}
	}
	c.Both = c.Lines != nil && len(p.by) == 2
	if len(p.by) == 2 && (c.Lines == nil || p.Here.Has("chart", "heat")) {
		c.Lines = nil
		sides, note := p.heatSides(rows)
		c.Heat = p.newHeat(rows, sides)
		c.Note += note
	}
	for i := range p.by {
		regroupings, err := p.regroupings(i, len(p.keys(rows, i)))
		if err != nil {
			return c, err
		}
		c.Regroupings = append(c.Regroupings, regroupings...)
	}
	return c, nil
}

// keys returns the distinct keys of a grouping, in their own order.
func (p *explorePage) keys(rows []exploredRow, of int) (keys []key) {
	for _, row := range rows {
		keys = append(keys, keyOf(row.Keys[of]))
	}
	p.by[of].sort(keys)
	return slices.Compact(keys)
}

// title describes a row's mark.
func (p *explorePage) title(row exploredRow) string {
	var keys []string
	for _, k := range row.Keys {
		keys = append(keys, format.Clip(60, format.Key(k)))
	}
	title := strings.Join(keys, ", ") + ": " + p.Figure.Label + " " + p.Figure.Text(row.Value)
	if row.Variability != nil {
		title += fmt.Sprintf(" (%s to %s)", format.Rate(row.Variability.Low), format.Rate(row.Variability.High))
	}
	return title + "; " + format.Plural(row.DocumentCount, "document") + ", " + format.Plural(row.ValueCount, "value")
}

// newLines draws a line along one grouping for each key of the other. It is nil if they would be too many or too short.
func (p *explorePage) newLines(rows []exploredRow, along int) *lineChart {
	g := p.by[along]
	stops := slices.DeleteFunc(p.keys(rows, along), func(k key) bool { return k.Null })
	names := []key{{Text: p.Figure.Label}}
	if len(p.by) == 2 {
		names = p.keys(rows, 1-along)
	}
	if len(stops) < 2 || len(names) > mostLines {
		return nil
	}
	places := map[key]float64{}
	for i, stop := range stops {
		places[stop] = g.place(stop)
		if g.function == "bins" || g.ofRuns() {
			places[stop] = float64(i)
		}
	}
	x := axisAround(places[stops[0]], places[stops[len(stops)-1]])
	var ticks []tick
	for _, stop := range stops {
		const leastApart = 14
		at := x.at(places[stop])
		if ticks == nil || at-ticks[len(ticks)-1].At >= leastApart {
			ticks = append(ticks, tick{at, stop.Text})
		}
	}
	all := make([]series, len(names))
	for i, name := range names {
		all[i].Name = format.Clip(40, name.Text)
	}
	for _, row := range rows {
		if row.Keys[along] == nil {
			continue
		}
		at := point{X: places[keyOf(row.Keys[along])], Y: row.Value, Title: p.title(row), Link: row.To.String()}
		line := 0
		if len(p.by) == 2 {
			line = slices.Index(names, keyOf(row.Keys[1-along]))
		} else if row.Variability != nil {
			at.Interval = []float64{row.Variability.Low, row.Variability.High}
		}
		all[line].Points = append(all[line].Points, at)
	}
	return newChart(p.Figure.Label+" by "+g.text, g.text, x, ticks, p.Figure.axis, all...)
}

// heatSides returns the keys of a heat map's rows and columns. Of too many, it takes those of the pairs that weigh most.
func (p *explorePage) heatSides(rows []exploredRow) (sides [2][]key, note string) {
	most := [2]int{mostHeatRows, mostHeatColumns}
	all := [2][]key{p.keys(rows, 0), p.keys(rows, 1)}
	if len(all[0]) <= most[0] && len(all[1]) <= most[1] {
		return all, ""
	}
	weight := valuesFigure
	if p.Figure.HigherIsBetter != nil {
		weight = metricFigure(p.metrics.Metric("totalErrors"))
	}
	heaviestFirst := func(a, b exploredRow) int { return cmp.Compare(*weight.of(b.ExploredRow), *weight.of(a.ExploredRow)) }
	for _, row := range slices.SortedStableFunc(slices.Values(rows), heaviestFirst) {
		grown := sides
		for i := range grown {
			if k := keyOf(row.Keys[i]); !slices.Contains(grown[i], k) {
				grown[i] = append(grown[i], k)
			}
		}
		if len(grown[0]) <= most[0] && len(grown[1]) <= most[1] {
			sides = grown
		}
	}
	for i, g := range p.by {
		if g.ordered() || len(all[i]) <= most[i] {
			g.sort(sides[i])
		}
	}
	return sides, fmt.Sprintf("Of %s by %s keys, the map has those with most %s.", format.Count(len(all[0])), format.Count(len(all[1])), strings.ToLower(weight.Label))
}

func (p *explorePage) newHeat(rows []exploredRow, sides [2][]key) *heatMap {
	h := newHeatMap(p.by[0].text, p.by[1].text, sides[0], sides[1])
	for _, row := range rows {
		down := slices.Index(sides[0], keyOf(row.Keys[0]))
		across := slices.Index(sides[1], keyOf(row.Keys[1]))
		if down < 0 || across < 0 {
			continue
		}
		c := &heatCell{Title: p.title(row), To: row.To.String(), value: row.Value}
		c.Same = strings.HasPrefix(p.by[1].Name, "predicted") && sides[0][down] == sides[1][across]
		if row.Change.Display == client.ChangeDisplayColored {
			c.Arrow = row.Arrow
		}
		h.Rows[down].Cells[across] = c
	}
	h.shade(p.Figure)
	return h
}

// regroupings offers other periods for a grouping of dates, and ranges for one of many numbers.
func (p *explorePage) regroupings(of, keys int) (offered []starter, err error) {
	g := p.by[of]
	offer := func(label, text string) {
		by := p.byTexts()
		by[of] = text
		offered = append(offered, starter{Text: label, To: p.Here.With("sort", "").withAll("by", by)})
	}
	switch {
	case g.Kind == client.DimensionKindDate:
		for _, period := range []string{"day", "week", "month"} {
			if period != g.function {
				offer("By "+period, period+"("+g.Quoted+")")
			}
		}
	case g.Kind == client.DimensionKindNumber && g.function == "" && !g.ofRuns() && keys > mostUnbinned:
		node, err := client.NodeOf(client.RangePage(p.ctx, p.api, p.NodeName, p.Runs[:1], g.Quoted))
		if err != nil || len(node.Breakdown.Items) == 0 {
			return nil, err
		}
		span := client.Value(node.Breakdown.Items[0].Measure)
		offer("In ranges", "bins("+g.Quoted+", "+strings.Join(binEdges(span.Min, span.P95), ", ")+")")
	}
	return offered, nil
}

// binEdges returns a few round numbers above low, up to about high.
func binEdges(low, high float64) (edges []string) {
	for _, edge := range roundAxis(low, high, high-low).steps() {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(edge, 'g', 15, 64), 64)
		if rounded > low {
			edges = append(edges, strconv.FormatFloat(rounded, 'f', -1, 64))
		}
	}
	return slices.Compact(edges)
}

// intervalBar is a bar from X, with the interval of its end if it has one.
type intervalBar struct {
	X, Width    float64
	HasInterval bool
	Low, High   float64
}

// addBars gives each row that has a figure a bar, and returns the ticks of their scale.
func addBars(rows []exploredRow) []tick {
	low := 0.0
	high := 0.0
	for _, row := range rows {
		low = min(low, client.Value(row.Value))
		high = max(high, client.Value(row.Value), client.Value(row.Variability).High)
	}
	x := axisFromZero(low, high)
	for i, row := range rows {
		if row.Value != nil {
			interval := client.Value(row.Variability)
			start := x.at(min(0, *row.Value))
			rows[i].Bar = &intervalBar{start, round(x.at(max(0, *row.Value)) - start), row.Variability != nil, x.at(interval.Low), x.at(interval.High)}
		}
	}
	return x.ticks()
}
