package input

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// mover applies a mapping to one document at a time. In its methods, from is a value's path in the input and to that in the result.
type mover struct {
	*parser
	leftBehind bool // a value took the place of the object around it, which had more

	// roots remember, for each part of the taxonomy, what was worked out for earlier documents.
	roots  map[*taxonomy.Index]*route
	routes int
}

// route is where the values at one place of the input go.
type route struct {
	from, to string
	row      string // the to of the row that they are in
	// key is their new one, if they stay in their object.
	key              string
	stays, isWrapper bool

	members map[routeKey]*route
	items   *route
}

type routeKey struct {
	key  string
	kind record.Kind
}

// apply returns what the mapping makes of a document of the parser's.
func (m *mover) apply(p *parser, document *node) *node {
	const mostRoutes = 1 << 16
	m.parser = p
	m.leftBehind = false
	if m.roots == nil || m.routes > mostRoutes {
		m.roots = map[*taxonomy.Index]*route{}
		m.routes = 0
	}
	if m.roots[p.part] == nil {
		m.roots[p.part] = m.newRoute("", "", "")
	}
	return m.moveRow(document, m.roots[p.part])
}

func (m *mover) newRoute(from, to, row string) *route {
	m.routes += 1 + len(from)/maxSpotBytes
	return &route{from: from, to: to, row: row, isWrapper: m.isWrapper(from, to), members: map[routeKey]*route{}}
}

func (m *mover) routeOf(member *node, object *route) *route {
	r := object.members[routeKey{member.key, member.kind}]
	if r != nil {
		return r
	}
	from := taxonomy.Join(object.from, member.key)
	to, unchanged := m.destination(member, from, object.to, object.row)
	r = m.newRoute(from, to, object.row)
	r.key = member.key
	r.stays = true
	if !unchanged {
		r.key, r.stays = within(to, object.to)
	}
	object.members[routeKey{member.key, member.kind}] = r
	return r
}

// mappedRow is the document or a row of a table. Values move within it, and never out of it.
type mappedRow struct {
	moved []movedNode // that have left their objects
}

type movedNode struct {
	*node
	to string
}

func (m *mover) moveRow(n *node, at *route) *node {
	row := &mappedRow{}
	result := m.move(n, at, row)
	if result == nil {
		result = &node{kind: record.Object}
	}
	if result.kind != record.Object {
		m.leftBehind = m.leftBehind || len(row.moved) > 0
		return result
	}
	for _, moved := range row.moved {
		moved.key, _ = within(moved.to, at.to)
		result.children = append(result.children, moved.node)
	}
	return result
}

// move returns what stays in the place of n, or nil if all of it has left.
func (m *mover) move(n *node, at *route, row *mappedRow) *node {
	if n.kind == record.Array {
		if at.items == nil {
			at.items = m.newRoute(at.from, at.to, at.to)
		}
		for i, item := range n.children {
			n.children[i] = m.moveRow(item, at.items)
		}
	}
	if n.kind != record.Object || len(n.children) == 0 {
		return n
	}
	earlier := len(row.moved)
	kept := n.children[:0]
	for _, child := range n.children {
		r := m.routeOf(child, at)
		child = m.move(child, r, row)
		switch {
		case child == nil:
		case r.stays:
			child.key = r.key
			kept = append(kept, child)
		default:
			row.moved = append(row.moved, movedNode{child, r.to})
		}
	}
	n.children = kept
	if at.isWrapper {
		m.leftBehind = m.leftBehind || n.hasValue()
		return row.take(at.to, earlier)
	}
	if len(kept) == 0 {
		return nil
	}
	return n
}

// isWrapper reports whether an entry puts something within an object in its place, as vendor.value=vendor does.
func (m *mover) isWrapper(from, to string) bool {
	return slices.ContainsFunc(m.mapping.below[taxonomy.Fold(from)], func(entry mapEntry) bool { return samePath(entry.to, to) })
}

// take returns the value that was moved to a path since a position, or null.
func (r *mappedRow) take(to string, since int) *node {
	for i, moved := range r.moved[since:] {
		if samePath(moved.to, to) {
			r.moved = slices.Delete(r.moved, since+i, since+i+1)
			return moved.node
		}
	}
	return &node{}
}

// destination returns the path of a member in the result, and whether no entry concerns it. Its object is at group.
func (m *mover) destination(n *node, from, group, row string) (to string, unchanged bool) {
	entry, isPath := m.mapping.byFrom[taxonomy.Fold(from)]
	if isPath {
		m.notes.Add(reading.NameMapped, entry.from)
		if m.mayMove(entry.to, group, row) {
			return entry.to, false
		}
		return renamed(entry.to, group), false
	}
	entry, isName := m.mapping.byFrom[taxonomy.Fold(n.key)]
	if isName {
		m.notes.Add(reading.NameMapped, entry.from)
		return renamed(entry.to, group), false
	}
	to = m.implied(n, from)
	if to != "" {
		_, inRow := within(to, row)
		own := m.groupAt(from) // a group of the taxonomy keeps its other fields
		if inRow && (own == nil || own == m.groupAt(to)) {
			return to, false
		}
	}
	return taxonomy.Join(group, n.key), true
}

// mayMove reports whether a value can go from its group to a path. If not, it only takes the path's last name:
// in Items.Count=qty because it is in a table, and in Vendor.Nm=name if the taxonomy has just vendor.name.
func (m *mover) mayMove(to, group, row string) bool {
	_, inRow := within(to, row)
	if !inRow {
		return samePath(to, row)
	}
	return m.hasField(to) || !m.hasField(renamed(to, group))
}

// implied returns where the entries within a group take the group itself, or "": Lines.Qty=items.qty implies Lines=items.
func (m *mover) implied(n *node, from string) string {
	if n.kind == record.Null {
		return ""
	}
	entries := m.mapping.below[taxonomy.Fold(from)]
	if len(entries) == 0 {
		return ""
	}
	entry := entries[0]
	rest, _ := within(entry.from, from)
	to := entry.to
	for range strings.Count(rest, ".") + 1 {
		to = parentOf(to)
	}
	if n.kind == record.Object {
		return to
	}
	// A table goes to the table of the entry's field, whatever groups lie between the two.
	field := m.fieldAt(entry.to)
	if field != nil && field.Group.Table() != nil && strings.Count(to, ".") >= strings.Count(field.Group.Table().Path, ".") {
		return field.Group.Table().Path
	}
	if to == "" && strings.Contains(entry.to, ".") {
		to, _, _ = strings.Cut(entry.to, ".")
	}
	return to
}
