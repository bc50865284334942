package input

import (
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// mapping is the setting Map. An entry whose from is one name renames that key at any depth. One whose from is a
// path moves that value.
type mapping struct {
	byFrom map[string]mapEntry
	// below has the entries that lie within each group of the input.
	below map[string][]mapEntry
}

type mapEntry struct{ from, to string }

// newMapping returns nil for no entries. Its keys are folded.
func newMapping(entries map[string]string) *mapping {
	if len(entries) == 0 {
		return nil
	}
	m := &mapping{byFrom: map[string]mapEntry{}, below: map[string][]mapEntry{}}
	for _, from := range slices.Sorted(maps.Keys(entries)) {
		entry := mapEntry{from, entries[from]}
		m.byFrom[taxonomy.Fold(from)] = entry
		for group := parentOf(from); group != ""; group = parentOf(group) {
			m.below[taxonomy.Fold(group)] = append(m.below[taxonomy.Fold(group)], entry)
		}
	}
	return m
}

func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

func lastStep(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// within returns the rest of a path that lies below a group. The top level has the path "".
func within(path, group string) (rest string, is bool) {
	if group == "" {
		return path, true
	}
	depth := strings.Count(group, ".") + 1
	steps := strings.SplitN(path, ".", depth+1)
	if len(steps) <= depth || !samePath(strings.Join(steps[:depth], "."), group) {
		return "", false
	}
	return steps[depth], true
}

func samePath(a, b string) bool { return a == b || taxonomy.Fold(a) == taxonomy.Fold(b) }

// path returns where a path of the input leads by its own entry or that of its last name, and that entry's from.
// It serves readers that must know a field before the record is mapped. The mapping may be nil.
func (m *mapping) path(path string) (mapped, from string) {
	if m == nil {
		return path, ""
	}
	entry, found := m.byFrom[taxonomy.Fold(path)]
	if found {
		return entry.to, entry.from
	}
	entry, found = m.byFrom[taxonomy.Fold(lastStep(path))]
	if found {
		return renamed(entry.to, parentOf(path)), entry.from
	}
	return path, ""
}

// renamed returns the path of a value that takes the name of to, and stays in its group.
func renamed(to, group string) string {
	_, stays := within(to, group)
	if stays {
		return to
	}
	return taxonomy.Join(group, lastStep(to))
}

// mover applies a mapping to one document. In its methods, from is a value's path in the input and to that in the result.
type mover struct {
	*parser
	leftBehind bool // a value took the place of the object around it, which had more
}

// mappedRow is the document or a row of a table. Values move within it, and never out of it.
type mappedRow struct {
	to    string
	moved []movedNode // that have left their objects
}

type movedNode struct {
	*node
	to string
}

func (m *mover) moveRow(n *node, from, to string) *node {
	row := &mappedRow{to: to}
	result := m.move(n, from, to, row)
	if result == nil {
		result = &node{kind: record.Object}
	}
	if result.kind != record.Object {
		m.leftBehind = m.leftBehind || len(row.moved) > 0
		return result
	}
	for _, moved := range row.moved {
		moved.key, _ = within(moved.to, to)
		result.children = append(result.children, moved.node)
	}
	return result
}

// move returns what stays in the place of n, or nil if all of it has left.
func (m *mover) move(n *node, from, to string, row *mappedRow) *node {
	if n.kind == record.Array {
		for i, item := range n.children {
			n.children[i] = m.moveRow(item, from, to)
		}
	}
	if n.kind != record.Object || len(n.children) == 0 {
		return n
	}
	earlier := len(row.moved)
	var kept []*node
	for _, child := range n.children {
		childFrom := taxonomy.Join(from, child.key)
		childTo, unchanged := m.destination(child, childFrom, to, row)
		key := child.key
		child = m.move(child, childFrom, childTo, row)
		if child == nil {
			continue
		}
		stays := unchanged
		if !unchanged {
			key, stays = within(childTo, to)
		}
		if stays {
			child.key = key
			kept = append(kept, child)
		} else {
			row.moved = append(row.moved, movedNode{child, childTo})
		}
	}
	n.children = kept
	if m.isWrapper(from, to) {
		m.leftBehind = m.leftBehind || n.hasValue()
		return row.take(to, earlier)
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
func (m *mover) destination(n *node, from, group string, row *mappedRow) (to string, unchanged bool) {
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
		_, inRow := within(to, row.to)
		own := m.groupAt(from) // a group of the taxonomy keeps its other fields
		if inRow && (own == nil || own == m.groupAt(to)) {
			return to, false
		}
	}
	return taxonomy.Join(group, n.key), true
}

// mayMove reports whether a value can go from its group to a path. If not, it only takes the path's last name:
// in Items.Count=qty because it is in a table, and in Vendor.Nm=name if the taxonomy has just vendor.name.
func (m *mover) mayMove(to, group string, row *mappedRow) bool {
	_, inRow := within(to, row.to)
	if !inRow {
		return samePath(to, row.to)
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
