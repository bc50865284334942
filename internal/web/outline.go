package web

import (
	"slices"
	"strings"
)

// place is a field with the way to it.
type place struct {
	*field
	Group  *group
	groups []*group // those around it, outermost first, without the root
	table  *group   // the innermost that repeats; nil outside tables
	depth  int      // how many repeat
}

// outline is a taxonomy's fields in reading order.
type outline struct {
	places []*place
	byID   map[int]*place
}

func newOutline(t taxonomy) outline {
	o := outline{byID: map[int]*place{}}
	ways := map[string]place{}
	for _, g := range t.Groups { // a parent comes before its groups
		var way place
		if g.Parent != nil {
			way = ways[g.Parent.Path]
			way.groups = append(slices.Clip(way.groups), g)
		}
		if way.Group = g; g.Repeating {
			way.table, way.depth = g, way.depth+1
		}
		ways[g.Path] = way
		for _, f := range g.Fields {
			p := way
			p.field = f
			o.places, o.byID[f.ID] = append(o.places, &p), &p
		}
	}
	return o
}

// within returns the fields of a table, or those outside tables for nil.
func (o outline) within(table *group) []*place {
	return slices.DeleteFunc(slices.Clone(o.places), func(p *place) bool { return p.table != table })
}

// Heading names the field within its table.
func (p *place) Heading() string {
	if p.table == nil {
		return p.Path
	}
	return strings.TrimPrefix(p.Path, p.table.Path+".")
}

// follow goes down canonical values as far as rows lead. It returns the field's values if they are a whole
// position, and else the rows of the first table that they give no position in.
func (p *place) follow(values any, rows []int) []any {
	for _, g := range p.groups {
		items, at := member(values, g.Name), 0
		if g.Repeating {
			if len(rows) == 0 {
				return items
			}
			at, rows = rows[0], rows[1:]
		}
		if at >= len(items) {
			return nil
		}
		values = items[at]
	}
	return slices.DeleteFunc(slices.Clone(member(values, p.Name)), func(value any) bool { return strings.TrimSpace(written(value)) == "" })
}

// positions lists every row of the field's table that lies within the row at outer.
func (p *place) positions(values any, outer []int) (all [][]int) {
	if len(outer) == p.depth {
		return [][]int{outer}
	}
	for i := range p.follow(values, outer) {
		all = append(all, p.positions(values, append(slices.Clip(outer), i))...)
	}
	return all
}

// member returns what an object has under a key, as a list.
func member(object any, key string) []any {
	members, _ := object.(map[string]any)
	switch value := members[key].(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// written returns an annotated value as its file spells it.
func written(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	return compactJSON(value)
}

func allWritten(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = written(value)
	}
	return texts
}
