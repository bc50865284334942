package input

import (
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const (
	// topLevel is the path of KeysAsRows for a document's own keys.
	topLevel = "."
	// The columns of the rows that an object becomes.
	keyColumn   = "key"
	valueColumn = "value"
)

// foldRowPaths returns the paths as they were given, by their folded spelling.
func foldRowPaths(paths []string) map[string]string {
	folded := map[string]string{}
	for _, path := range paths {
		if strings.TrimSpace(path) != "" {
			folded[taxonomy.Fold(strings.ReplaceAll(path, "[]", ""))] = path
		}
	}
	return folded
}

// keysAsRows makes tables of the objects that the setting names. The top level becomes the table of a bare list.
func (p *parser) keysAsRows(root *node) *node {
	given, atTop := p.rowPaths[topLevel]
	if atTop && len(root.children) > 0 {
		p.notes.Add(rowPathFound, given)
		rows := root.children[0]
		if len(root.children) > 1 || rows.key != record.RowsGroup || rows.kind != record.Array {
			rows = root
		}
		rows = asKeyRows(rows)
		if rows.kind == record.Object {
			rows = &node{kind: record.Array, children: []*node{rows}}
		}
		rows.key = record.RowsGroup
		root = &node{kind: record.Object, children: []*node{rows}}
	}
	p.keysAsRowsBelow(root, "")
	return root
}

func (p *parser) keysAsRowsBelow(n *node, path string) {
	for i, child := range n.children {
		if child.kind == record.Null {
			continue
		}
		if n.kind == record.Array {
			p.keysAsRowsBelow(child, path)
			continue
		}
		childPath := taxonomy.Join(path, child.key)
		given, named := p.rowPaths[taxonomy.Fold(childPath)]
		if named {
			p.notes.Add(rowPathFound, given)
			n.children[i] = asKeyRows(child)
			n.children[i].key = child.key
		}
		p.keysAsRowsBelow(n.children[i], childPath)
	}
}

// asKeyRows returns a list with a row for each key of an object, or of the objects of a list.
func asKeyRows(n *node) *node {
	if hasRowForm(n) {
		return n
	}
	rows := &node{kind: record.Array}
	rows.addKeyRows(n)
	return rows
}

// hasRowForm reports whether a list has a key column in every row, or an object is just one such row.
func hasRowForm(n *node) bool {
	if n.kind == record.Object {
		return len(n.children) == 2 && n.member(keyColumn) != nil && n.member(valueColumn) != nil
	}
	return !slices.ContainsFunc(n.children, func(row *node) bool {
		key := row.member(keyColumn)
		return row.hasValue() && (key == nil || key.kind != record.Null)
	})
}

func (n *node) member(key string) *node {
	position := slices.IndexFunc(n.children, func(child *node) bool { return child.key == key })
	if n.kind != record.Object || position < 0 {
		return nil
	}
	return n.children[position]
}

// addKeyRows leaves out a key without a value, as a wide table has one for every key of the other documents.
func (n *node) addKeyRows(from *node) {
	for _, child := range from.children {
		switch {
		case !child.hasValue():
		case from.kind == record.Object:
			n.children = append(n.children, keyRow(child))
		case child.kind == record.Null:
			n.children = append(n.children, child)
		default:
			n.addKeyRows(child)
		}
	}
}

func keyRow(member *node) *node {
	key := &node{key: keyColumn, value: record.TextView(member.key)}
	row := &node{kind: record.Object, children: []*node{key}}
	if member.kind != record.Object {
		member.key = valueColumn
		row.children = append(row.children, member)
		return row
	}
	for _, field := range member.children {
		if field.key == keyColumn {
			field.key = taxonomy.Join(valueColumn, keyColumn)
		}
		row.children = append(row.children, field)
	}
	return row
}
