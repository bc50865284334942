package score

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// none stands for no row, value or partner.
const none = -1

// flatDocument is one side of a document, laid out by the taxonomy. Row 0 is the document itself.
type flatDocument struct {
	rows   []row
	cells  []cell  // a run for each row, with one for each field of its group
	tables []table // a run for each row, with one for each group in its group
	leaves []leaf
	// lists are the cells with several values. scattered says that the values of one are not side by side yet.
	lists     []int32
	scattered bool
	// alternatives has the values of each anyOf, by the order of its leaf.
	alternatives map[int32][]leaf
	// size is the cells that count against Limits.MaxCells.
	size int64
}

type row struct {
	group         *group
	cells, tables int32 // where its runs start
	parent, next  int32
	values        int32  // those of nested rows too
	position      uint32 // in the input's list, from 1
	compound      bool   // one of its cells has several values, or a value with several readings
}

type cell struct {
	key          uint64 // of the only value, if that is Exact; else 0
	first, count int32  // in leaves
}

// table is the rows of one group within a row.
type table struct {
	first, count int32 // of the rows with values, which are chained by next
	// implicit is the row that objects and dotted keys fill, as opposed to the items of a list. It is 0 until needed.
	implicit  int32
	positions uint32
}

// leaf is one value.
type leaf struct {
	value.Value
	text       []byte
	cell, row  int32
	order      int32 // in the input
	token      int32 // belongs to whichever index is being built
	confidence float32
	kind       record.Kind // record.Object for an anyOf
	// optional marks an anyOf that has null among its values.
	optional bool
}

func (l *leaf) raw() value.Raw { return value.Raw{Text: l.text, Kind: l.kind} }

func (d *flatDocument) reset(root *group) {
	*d = flatDocument{rows: d.rows[:0], cells: d.cells[:0], tables: d.tables[:0], leaves: d.leaves[:0], lists: d.lists[:0], size: root.width}
	d.addRow(root, none, 0)
}

// extend lengthens a slice by n zero elements.
func extend[T any](s []T, n int) []T {
	size := len(s)
	s = grow(s, n)
	clear(s[size:])
	return s
}

// grow lengthens a slice by n elements of any content. It doubles, where append would copy a large slice more often.
func grow[T any](s []T, n int) []T {
	if cap(s)-len(s) < n {
		s = slices.Grow(s, max(n, len(s)))
	}
	return s[:len(s)+n]
}

// doubled is the rare part of growing by one, for the loops in which grow itself costs too much.
//
//go:noinline
func doubled[T any](s []T) []T { return slices.Grow(s, max(1, len(s))) }

func (d *flatDocument) addRow(g *group, parent int32, position uint32) int32 {
	d.rows = append(d.rows, row{group: g, cells: int32(len(d.cells)), tables: int32(len(d.tables)), parent: parent, position: position})
	d.cells = extend(d.cells, len(g.fields))
	if len(g.groups) > 0 {
		d.tables = extend(d.tables, len(g.groups))
	}
	return int32(len(d.rows) - 1)
}

// tableOf returns g's table within a row of g's parent.
func (d *flatDocument) tableOf(parent int32, g *group) *table {
	return &d.tables[d.rows[parent].tables+g.slot]
}

// reach returns the row of g that belongs with the given row: one that encloses it, or an implicit one.
func (d *flatDocument) reach(from int32, g *group) int32 {
	for d.rows[from].group.depth > g.depth {
		from = d.rows[from].parent
	}
	if d.rows[from].group == g {
		return from
	}
	parent := d.reach(from, g.parent)
	if t := d.tableOf(parent, g); t.implicit == 0 {
		t.positions++
		if g.Repeating {
			d.size += g.width
		}
		added := d.addRow(g, parent, t.positions)
		d.tableOf(parent, g).implicit = added
	}
	return d.tableOf(parent, g).implicit
}

func (d *flatDocument) addLeaf(rowAt int32, f *field, v value.Value, text []byte, kind record.Kind, confidence float32) {
	r := &d.rows[rowAt]
	cellAt, leafAt := r.cells+f.slot, int32(len(d.leaves))
	if len(d.leaves) == cap(d.leaves) {
		d.leaves = doubled(d.leaves)
	}
	d.leaves = d.leaves[:leafAt+1]
	l := &d.leaves[leafAt]
	l.Value = v
	l.text = text
	l.cell = cellAt
	l.row = rowAt
	l.order = leafAt
	l.confidence = confidence
	l.kind = kind
	l.optional = false
	r.values++
	c := &d.cells[cellAt]
	if c.count == 0 {
		*c = cell{key: v.Key, first: leafAt, count: 1}
		if !v.Exact() {
			c.key = 0
			r.compound = r.compound || v.Several()
		}
		return
	}
	if c.count == 1 {
		d.lists = append(d.lists, cellAt)
	}
	d.scattered = d.scattered || c.first+c.count != leafAt
	c.key = 0
	r.compound = true
	c.count++
}

// finish chains the rows that have values, and puts each list in an order that follows from its content.
func (d *flatDocument) finish() {
	for i := int32(len(d.rows) - 1); i > 0; i-- {
		if r := &d.rows[i]; r.values > 0 {
			t := d.tableOf(r.parent, r.group)
			r.next = t.first
			t.first = i
			t.count++
			d.rows[r.parent].values += r.values
		}
	}
	if d.scattered {
		slices.SortFunc(d.leaves, func(a, b leaf) int { return cmp.Compare(a.cell, b.cell) })
		for i := range slices.Backward(d.leaves) {
			d.cells[d.leaves[i].cell].first = int32(i)
		}
	}
	for _, at := range d.lists {
		slices.SortFunc(d.valuesOf(d.cells[at]), func(a, b leaf) int {
			if order := compareValues(a.Value, b.Value); order != 0 {
				return order
			}
			return cmp.Or(cmp.Compare(b.confidence, a.confidence), bytes.Compare(a.text, b.text), cmp.Compare(a.kind, b.kind), cmp.Compare(a.order, b.order))
		})
	}
}

func compareValues(a, b value.Value) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Detail, b.Detail))
}

func (d *flatDocument) valuesOf(c cell) []leaf { return d.leaves[c.first : c.first+c.count] }

func (d *flatDocument) cellsOf(r *row) []cell { return d.cells[r.cells:][:len(r.group.fields)] }

// appendRows appends the rows of a table in input order.
func (d *flatDocument) appendRows(dst []int32, t table) []int32 {
	for at := t.first; at != 0; at = d.rows[at].next {
		dst = append(dst, at)
	}
	return dst
}

// digest combines a number for each value of a row, nested ones too. It shows which values share a nested row,
// but not the order of values, fields or rows.
func (d *flatDocument) digest(at int32, of func(*field, *leaf) uint64) uint64 {
	var sum uint64
	r := &d.rows[at]
	cells := d.cellsOf(r)
	for slot, f := range r.group.fields[:len(cells)] {
		c := &cells[slot]
		if c.count == 1 {
			sum += value.Mix(of(f, &d.leaves[c.first]))
			continue
		}
		for i := range c.count {
			sum += value.Mix(of(f, &d.leaves[c.first+i]))
		}
	}
	for _, g := range r.group.groups {
		for child := d.tableOf(at, g).first; child != 0; child = d.rows[child].next {
			sum += d.digest(child, of)
		}
	}
	return value.Mix(sum + 1)
}
