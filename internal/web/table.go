package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/format"
)

// metricDefinitions are the API's, in the order of its tables.
type metricDefinitions []client.MetricDefinition

// Metric returns the definition of a metric by its field in Metrics or its enum value.
func (all metricDefinitions) Metric(name string) client.MetricDefinition {
	for _, definition := range all {
		if definition.Name == name || string(definition.Metric) == name {
			return definition
		}
	}
	return client.MetricDefinition{}
}

// isPerformance reports whether a metric is one of the rates whose changes are tested, and shown by default.
func (all metricDefinitions) isPerformance(d client.MetricDefinition) bool {
	return d.Category == all.Metric("f1").Category
}

// metricText returns one metric's figure.
func metricText(d client.MetricDefinition, m client.Metrics) string {
	return metricWriter(d)(m.Of(d.Name))
}

func metricWriter(d client.MetricDefinition) func(*float64) string {
	switch {
	case d.Metric == client.MetricF1: // a score, like the run's
		return format.Rate[*float64]
	case d.Rate:
		return format.Percent[*float64]
	}
	return format.Count[*float64]
}

// column is one that a table can show. Its key in the address is the API's name for sorting by it, in lower case.
type column struct {
	client.MetricDefinition
	Key     string
	Shown   bool
	Changes bool   // whether a column of changes follows it
	Sorted  string // "ascending" or "descending" if the table is sorted by it
	Sort    link   // sorts by it, then the other way, then not at all
}

// columns are all that a table can show.
type columns []column

// newColumns applies the address to what a table offers.
func newColumns(here link, offered metricDefinitions, defaults []string) columns {
	shown := here.All("column")
	if len(shown) == 0 {
		shown = defaults
	}
	all := make(columns, len(offered))
	for i, definition := range offered {
		key := strings.ToLower(string(definition.Metric))
		orders := []string{"-" + key, key, ""} // the worst first, then the best, then none
		if client.Value(definition.HigherIsBetter) {
			orders = []string{key, "-" + key, ""}
		}
		sort := here.Get("sort")
		all[i] = column{
			MetricDefinition: definition,
			Key:              key,
			Shown:            slices.Contains(shown, key),
			Sorted:           map[string]string{key: "ascending", "-" + key: "descending"}[sort],
			Sort:             here.With("sort", orders[slices.Index(orders[:2], sort)+1]),
		}
	}
	return all
}

// Shown returns the columns that are chosen.
func (all columns) Shown() columns {
	return slices.DeleteFunc(slices.Clone(all), func(c column) bool { return !c.Shown })
}

// Categories returns the columns under each heading of the chooser.
func (all columns) Categories() []columns {
	return groupBy(all, func(c column) string { return c.Category })
}

// groupBy keeps the order in which the groups first come.
func groupBy[List ~[]T, T any](all List, nameOf func(T) string) (groups []List) {
	for _, item := range all {
		at := slices.IndexFunc(groups, func(group List) bool { return nameOf(group[0]) == nameOf(item) })
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// sortOrder reads the address's sort key, such as "-error_rate". It is nil if there is none.
func sortOrder(here link) *client.Order {
	key, direction := client.SortKey(here.Get("sort"))
	if key == "" {
		return nil
	}
	return &client.Order{Metric: client.Enum[client.Metric](key), Direction: direction}
}

// changeOrder is sortOrder for a compared table.
func changeOrder(here link) *client.ChangeOrder {
	by := sortOrder(here)
	if by == nil {
		return nil
	}
	return &client.ChangeOrder{Metric: by.Metric, By: client.ChangeFigureValue, Direction: by.Direction}
}

// cell is a metric in a table.
type cell struct {
	Text   string
	Rating *client.Rating
	Zero   bool
	Arrow  *arrow
}

// cells makes the cells of a row, and notes the columns in which it has a change to show.
func (all columns) cells(m client.Metrics, rating *client.Rating, changes []client.Delta) []cell {
	cells := make([]cell, len(all))
	for i, c := range all {
		cells[i] = cell{Text: metricText(c.MetricDefinition, m), Zero: client.Value(m.Of(c.Name)) == 0}
		if c.Metric == client.MetricF1 {
			cells[i].Rating = rating
		}
		for _, change := range changes {
			if client.Value(change.Metric) == c.Metric {
				cells[i].Arrow = newArrow(change, c.Rate)
			}
		}
		all[i].Changes = all[i].Changes || cells[i].Arrow != nil
	}
	return cells
}

// arrow shows a change.
type arrow struct{ Sign, Size, Tone, Meaning string }

// newArrow returns a change as the visibility settings have it, or nil if they hide it.
func newArrow(c client.Delta, isRate bool) *arrow {
	if c.Display == client.ChangeDisplayHidden || client.Value(c.Delta) == 0 {
		return nil
	}
	figure := format.Count[*float64]
	a := &arrow{Sign: "▲", Size: format.Count(math.Abs(*c.Delta)), Tone: "neutral"}
	if isRate {
		figure = format.Rate[*float64]
		a.Size = format.Points(c.Delta)
	}
	if *c.Delta < 0 {
		a.Sign = "▼"
	}
	if c.Display == client.ChangeDisplayColored {
		a.Tone = format.Words(c.Direction)
	} else { // hollow, so that grey is not the only sign
		a.Sign = map[string]string{"▲": "△", "▼": "▽"}[a.Sign]
	}
	judgement := cmp.Or(format.Label(client.Value(c.Verdict)), format.Label(c.Direction))
	a.Meaning = fmt.Sprintf("%s; from %s to %s like for like", judgement, figure(c.Before), figure(c.After))
	if c.Interval != nil {
		a.Meaning += "; 95% interval " + format.Interval(c.Interval.Low, c.Interval.High)
	}
	return a
}
