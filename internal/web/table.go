package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// column is one that a table can show. Its key in the address is the API's name for sorting by it, in lower case.
type column struct {
	metricDefinition
	Key     string
	Shown   bool
	Changes bool   // whether a column of changes follows it
	Sorted  string // "ascending" or "descending" if the table is sorted by it
	Sort    link   // sorts by it, then the other way, then not at all
}

// columns are all that a table can show.
type columns []column

// newColumns applies the address to what a table offers.
func newColumns(here link, offered []metricDefinition, defaults []string) columns {
	shown := shownKeys(here, defaults)
	all := make(columns, len(offered))
	for i, definition := range offered {
		c := column{metricDefinition: definition, Key: strings.ToLower(definition.Metric)}
		c.Shown = slices.Contains(shown, c.Key)
		first, second := "-"+c.Key, c.Key // the worst first
		if definition.HigherIsBetter != nil && *definition.HigherIsBetter {
			first, second = second, first
		}
		next := first
		switch here.Get("sort") {
		case first:
			next = second
		case second:
			next = ""
		}
		c.Sorted = map[string]string{c.Key: "ascending", "-" + c.Key: "descending"}[here.Get("sort")]
		c.Sort = here.With("sort", next)
		all[i] = c
	}
	return all
}

func shownKeys(here link, defaults []string) []string {
	if chosen := here.All("column"); len(chosen) > 0 {
		return chosen
	}
	return defaults
}

// Shown returns the columns that are chosen.
func (all columns) Shown() columns {
	return slices.DeleteFunc(slices.Clone(all), func(c column) bool { return !c.Shown })
}

// Categories returns the columns under each heading of the chooser.
func (all columns) Categories() (categories []columns) {
	for _, c := range all {
		at := slices.IndexFunc(categories, func(category columns) bool { return category[0].Category == c.Category })
		if at < 0 {
			at, categories = len(categories), append(categories, nil)
		}
		categories[at] = append(categories[at], c)
	}
	return categories
}

// sortOrder reads the address's sort key, such as "-error_rate", as the API's names.
func sortOrder(here link, byDefault string) (by, direction string) {
	key, descending := strings.CutPrefix(cmp.Or(here.Get("sort"), byDefault), "-")
	if descending {
		return strings.ToUpper(key), "DESC"
	}
	return strings.ToUpper(key), "ASC"
}

// cell is a metric in a table.
type cell struct {
	Text, Rating string
	Zero         bool
	Delta        *delta
}

func (all columns) cells(m metrics, rating string, changes []change) []cell {
	cells := make([]cell, len(all))
	for i, c := range all {
		cells[i] = cell{Text: c.Format(m), Zero: m.count(c.Name) == 0}
		if c.Name == "f1" {
			cells[i].Rating = rating
		}
		if at := slices.IndexFunc(changes, func(ch change) bool { return ch.Metric == c.Metric }); at >= 0 {
			cells[i].Delta = changes[at].Shown(c.Rate)
		}
	}
	return cells
}

// Format returns this metric's figure among m.
func (d metricDefinition) Format(m metrics) string {
	switch {
	case d.Name == "f1": // a score, like the run's
		return rate(m[d.Name])
	case d.Rate:
		return percent(m[d.Name])
	}
	return count(m[d.Name])
}

// delta is a change as an arrow and its size.
type delta struct{ Arrow, Size, Tone, Meaning string }

// Shown returns the change as the visibility settings have it, or nil if they hide it.
func (c change) Shown(isRate bool) *delta {
	if c.Display == "HIDDEN" || c.Delta == nil || *c.Delta == 0 {
		return nil
	}
	format := count
	if isRate {
		format = rate
	}
	d := &delta{Arrow: "▲", Size: format(math.Abs(*c.Delta)), Tone: "neutral"}
	if *c.Delta < 0 {
		d.Arrow = "▼"
	}
	if c.Display == "COLORED" {
		d.Tone = strings.ToLower(c.Direction)
	} else { // hollow, so that grey is not the only sign
		d.Arrow = map[string]string{"▲": "△", "▼": "▽"}[d.Arrow]
	}
	d.Meaning = fmt.Sprintf("%s; from %s to %s like for like", words(cmp.Or(c.Verdict, c.Direction)), format(c.Before), format(c.After))
	if c.Interval != nil {
		d.Meaning += fmt.Sprintf("; 95%% interval %s to %s", signed(c.Interval.Low), signed(c.Interval.High))
	}
	return d
}

// pager leads through a list. Its links are nil where there is no such page.
type pager struct {
	From, To, Total       int
	First, Previous, Next *link
}

// Pager returns the pager of a page whose cursor the address holds under key.
func (p page[T]) Pager(here link, key string) pager {
	info := p.PageInfo
	return newPager(here, key, info.Offset, len(p.Items), p.TotalCount, info.PreviousCursor, info.EndCursor)
}

func newPager(here link, key string, offset, length, total int, previous, next any) pager {
	p := pager{From: offset + 1, To: offset + length, Total: total}
	if offset > 0 {
		p.First, p.Previous = new(here.Set(key, "")), new(here.Set(key, previous))
	}
	if p.To < total {
		p.Next = new(here.Set(key, next))
	}
	return p
}

// paginate cuts the page that the address names from a list that the API gives whole.
func paginate[T any](here link, items []T, size int) ([]T, pager) {
	number, _ := strconv.Atoi(here.Get("page"))
	number = max(1, min(number, (len(items)+size-1)/size))
	offset := (number - 1) * size
	shown := items[offset:min(offset+size, len(items))]
	return shown, newPager(here, "page", offset, len(shown), len(items), number-1, number+1)
}
