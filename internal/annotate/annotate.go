// Package annotate changes the cells and rows of an annotation, however the document spells its keys.
package annotate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// scope is an object, with the path under which its keys are resolved.
type scope struct {
	object *node
	path   string
}

// entry is a member of an object, with what its key means.
type entry struct {
	in     scope
	value  *node
	target taxonomy.Target
}

// row is the document, or a row of a table: every object that holds some of it, and their members.
type row struct {
	ix    *taxonomy.Index
	table *taxonomy.Group // nil for the document
	// outer is the row around it. object is the row itself, or nil for one that is made of dotted keys.
	outer   *row
	object  *node
	scopes  []scope
	entries []entry
}

func (r *row) enter(s scope) {
	r.scopes = append(r.scopes, s)
	for _, member := range s.object.children {
		r.add(entry{s, member, r.ix.Resolve(s.path, member.key)})
	}
}

func (r *row) add(e entry) {
	t := e.target
	if t.Within && e.value.objects() != nil {
		for _, object := range e.value.objects() {
			r.enter(scope{object, t.Path})
		}
		return
	}
	r.entries = append(r.entries, e)
	if t.Group != nil && !t.Group.Repeating && t.Group.Table() == r.table {
		for _, item := range e.value.items() {
			if item.kind == record.Object {
				r.enter(scope{item, t.Path})
			}
		}
	}
}

// Set returns the annotation with one cell replaced, and all else as it was. rows has the positions, from 0, in the
// tables around the field, outermost first; one past the end adds a row. A nil value is written as null, which says
// that the field is missing.
func Set(values record.Tree, ix *taxonomy.Index, field *taxonomy.Field, rows []int, value record.Tree) (record.Tree, error) {
	root := unpack(values)
	r, err := find(root, ix, field.Group, fmt.Sprintf("the field %q", field.Path), rows)
	if err != nil {
		return nil, err
	}
	r.set(field, value)
	return root.pack(), nil
}

func (r *row) set(field *taxonomy.Field, value record.Tree) {
	cells := r.cells(field)
	if len(cells) == 0 {
		r.create(field.Group, field.Name).become(unpack(value))
		return
	}
	cells[0].value.become(unpack(value))
	for _, other := range cells[1:] {
		other.in.object.remove(other.value)
	}
}

func (r *row) cells(field *taxonomy.Field) []entry {
	return slices.DeleteFunc(slices.Clone(r.entries), func(e entry) bool { return e.target.Field != field })
}

// find returns the row at the positions, adding it to root if it is one past the end.
// subject names what is looked for in that group, for errors.
func find(root *node, ix *taxonomy.Index, g *taxonomy.Group, subject string, positions []int) (*row, error) {
	tables := g.Tables()
	switch {
	case len(tables) == 0 && len(positions) > 0:
		return nil, fault.New(fault.BadInput, "%s is in no table, so it has no rows", subject)
	case len(tables) != len(positions):
		paths := make([]string, len(tables))
		for i, table := range tables {
			paths[i] = table.Path
		}
		return nil, fault.New(fault.BadInput, "%s needs one row for each table around it (%s), and %d were given",
			subject, strings.Join(paths, ", "), len(positions))
	}
	if root.kind != record.Object {
		root.become(newObject())
	}
	r := &row{ix: ix}
	r.enter(scope{root, ""})
	for i, table := range tables {
		var err error
		if r, err = r.rowOf(table, positions[i]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// tableIn is what a row holds of a table that lies directly in it.
type tableIn struct {
	list *node
	rows []*node
	// dotted are keys such as "items.qty" beside the table, which belong to its first row.
	dotted []entry
}

func (r *row) held(table *taxonomy.Group) (t tableIn) {
	for _, e := range r.entries {
		if e.target.Group == table {
			t.list = e.value
			if !t.list.blank() {
				t.rows = append(t.rows, t.list.items()...)
			}
		} else if slices.Contains(groupOf(e.target).Tables(), table) {
			t.dotted = append(t.dotted, e)
		}
	}
	return t
}

func (t tableIn) count() int { return max(len(t.rows), min(len(t.dotted), 1)) }

// rowOf returns a row of a table that lies directly in r.
func (r *row) rowOf(table *taxonomy.Group, position int) (*row, error) {
	held := r.held(table)
	list, rows, dotted, count := held.list, held.rows, held.dotted, held.count()
	if position < 0 || position > count {
		return nil, fault.New(fault.BadInput, "the table %q has %s here: rows count from 0, and the one after the last adds a row",
			table.Path, format.Plural(count, "row"))
	}
	if list == nil && (position > 0 || len(dotted) == 0) {
		list = r.create(table.Parent, table.Name)
	}
	// Keys such as "items.qty" beside the table make up its first row, and move into it once there is a list.
	next := &row{ix: r.ix, table: table, outer: r}
	if list == nil {
		for _, e := range dotted {
			next.add(e)
		}
		next.scopes = append(next.scopes, dotted[0].in)
		return next, nil
	}
	for len(rows) <= position {
		rows = append(rows, list.asList().add("", newObject()))
	}
	for _, i := range []int{position, 0} {
		if rows[i].kind == record.Object || (i != position && len(dotted) == 0) {
			continue
		}
		if !rows[i].blank() {
			return nil, fault.New(fault.BadInput, "the table %q holds a single value where this row should be; submit the document again with the row as an object", table.Path)
		}
		rows[i].become(newObject())
	}
	for _, e := range dotted {
		e.in.object.remove(e.value)
		rows[0].add(relative(e.target.Path, table.Path), e.value)
	}
	next.object = rows[position]
	next.enter(scope{rows[position], table.Path})
	return next, nil
}

// groupOf returns the group that a key leads to or into, or nil.
func groupOf(t taxonomy.Target) *taxonomy.Group {
	if t.Field != nil {
		return t.Field.Group
	}
	return t.Group
}

func relative(path, parentPath string) string {
	if parentPath == "" {
		return path
	}
	return strings.TrimPrefix(path, parentPath+".")
}

// create adds a null member to a group of the row, and the objects that lead there.
func (r *row) create(g *taxonomy.Group, name string) *node {
	for _, s := range r.scopes {
		if s.path == g.Path {
			return s.object.add(name, &node{})
		}
	}
	if g == r.table {
		s := r.scopes[len(r.scopes)-1]
		return s.object.add(relative(taxonomy.Join(g.Path, name), s.path), &node{})
	}
	var object *node
	if i := slices.IndexFunc(r.entries, func(e entry) bool { return e.target.Group == g }); i < 0 {
		object = r.create(g.Parent, g.Name)
	} else if object = r.entries[i].value; !object.blank() {
		// A value stands in the group's place, and a dotted key leaves it there.
		return r.create(g.Parent, g.Name+"."+name)
	}
	object.become(newObject())
	return object.add(name, &node{})
}
