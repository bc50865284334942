package web

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

const (
	mostLines       = 6
	mostHeatRows    = 60
	mostHeatColumns = 30
	// mostUnbinned is how many numbers a chart shows before it offers to put them in ranges.
	mostUnbinned = 8
)

// exploreCharts has lines or a heat map, if the rows allow either.
type exploreCharts struct {
	Lines *lineChart
	Heat  *heatMap
	// Both says that the other could be drawn too.
	Both bool
	// Notes say what is not drawn.
	Notes []string
	// Regroupings lead to the same question with numbers or dates in other ranges.
	Regroupings []starter
}

// newCharts draws rows, which follow offset others.
func (p *explorePage) newCharts(rows []exploredRow, offset int) (c exploreCharts, err error) {
	if len(rows) < p.Pager.Total {
		c.Notes = append(c.Notes, fmt.Sprintf("The chart draws rows %s to %s of %s.", format.Count(offset+1), format.Count(offset+len(rows)), format.Count(p.Pager.Total)))
	}
	for along := range p.by {
		if c.Lines == nil && p.by[along].ordered() {
			c.Lines = p.newLines(rows, along)
		}
	}
	c.Both = c.Lines != nil && len(p.by) == 2
	if len(p.by) == 2 && (c.Lines == nil || p.Here.Has("chart", "heat")) {
		c.Lines = nil
		c.Heat = p.newHeat(rows, &c.Notes)
	}
	for i := range p.by {
		regroupings, err := p.regroupings(i, len(p.keys(rows, i, mostCharted)))
		if err != nil {
			return c, err
		}
		c.Regroupings = append(c.Regroupings, regroupings...)
	}
	return c, nil
}

// keys returns the distinct keys of a grouping in their order. Of too many, it keeps those of most values.
func (p *explorePage) keys(rows []exploredRow, of, most int) []key {
	values := map[key]int{}
	for _, row := range rows {
		values[keyOf(row.Keys[of])] += row.ValueCount
	}
	keys := slices.Collect(maps.Keys(values))
	p.by[of].sort(keys)
	slices.SortStableFunc(keys, func(a, b key) int { return values[b] - values[a] })
	keys = keys[:min(len(keys), most)]
	p.by[of].sort(keys)
	return keys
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
	stops := slices.DeleteFunc(p.keys(rows, along, mostCharted), func(k key) bool { return k.Null })
	names := []key{{Text: p.Figure.Label}}
	if len(p.by) == 2 {
		names = p.keys(rows, 1-along, mostLines+1)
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

func (p *explorePage) newHeat(rows []exploredRow, notes *[]string) *heatMap {
	sides := make([][]key, 2)
	for i, most := range []int{mostHeatRows, mostHeatColumns} {
		sides[i] = p.keys(rows, i, most)
		if all := len(p.keys(rows, i, mostCharted)); all > most {
			*notes = append(*notes, fmt.Sprintf("Of %s keys of %s, it has the %d with most values.", format.Count(all), p.by[i].text, most))
		}
	}
	h := newHeatMap(p.by[0].text, p.by[1].text, sides[0], sides[1])
	for _, row := range rows {
		down := slices.Index(sides[0], keyOf(row.Keys[0]))
		across := slices.Index(sides[1], keyOf(row.Keys[1]))
		if down < 0 || across < 0 {
			continue
		}
		c := &heatCell{Title: p.title(row), To: row.To.String(), value: row.Value}
		c.Same = strings.HasPrefix(p.by[0].text, "annotated") && strings.HasPrefix(p.by[1].text, "predicted") && sides[0][down] == sides[1][across]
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
		by := p.Here.All("by")
		by[slices.IndexFunc(by, func(given string) bool { return newGrouping(given, p.Node.Dimensions).Name == g.Name })] = text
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
		node, err := client.NodeOf(client.RangePage(p.ctx, p.view, p.NodeName, p.Runs[:1], g.Quoted))
		if err != nil || len(node.Breakdown.Items) == 0 {
			return nil, err
		}
		span := client.Value(node.Breakdown.Items[0].Measure)
		offer("In ranges", "bins("+g.Quoted+", "+strings.Join(binEdges(span.Min, span.P95), ", ")+")")
	}
	return offered, nil
}

// binEdges returns a few round numbers above low, the last of which is high or more.
func binEdges(low, high float64) (edges []string) {
	for _, edge := range roundAxis(low, high, high-low).steps()[1:] {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(edge, 'g', 15, 64), 64)
		edges = append(edges, strconv.FormatFloat(rounded, 'f', -1, 64))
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
