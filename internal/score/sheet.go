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

// sheet is one side of a document, laid out by the taxonomy. Row 0 is the document itself.
type sheet struct {
	rows   []row
	cells  []cell  // a run for each row, with one for each field of its group
	tables []table // a run for each row, with one for each group in its group
	leaves []leaf
	// lists are the cells with several values. scattered says that the values of one are not side by side yet.
	lists     []int32
	scattered bool
}

type row struct {
	group         *group
	cells, tables int32 // where its runs start
	parent, next  int32
	values        int32  // those of nested rows too
	position      uint32 // in the input's list, from 1
	lists         bool   // one of its cells has several values
}

type cell struct {
	key          uint64 // of the only value, unless that is fuzzy; else 0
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
	kind       record.Kind
}

func (l *leaf) raw() value.Raw { return value.Raw{Text: l.text, Kind: l.kind} }

func (h *sheet) reset(root *group) {
	h.rows, h.cells, h.tables, h.leaves, h.lists = h.rows[:0], h.cells[:0], h.tables[:0], h.leaves[:0], h.lists[:0]
	h.scattered = false
	h.addRow(root, none, 0)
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

func (h *sheet) addRow(g *group, parent int32, position uint32) int32 {
	h.rows = append(h.rows, row{group: g, cells: int32(len(h.cells)), tables: int32(len(h.tables)), parent: parent, position: position})
	h.cells = extend(h.cells, len(g.fields))
	if len(g.groups) > 0 {
		h.tables = extend(h.tables, len(g.groups))
	}
	return int32(len(h.rows) - 1)
}

// tableOf returns g's table within a row of g's parent.
func (h *sheet) tableOf(parent int32, g *group) *table {
	return &h.tables[h.rows[parent].tables+g.slot]
}

// reach returns the row of g that belongs with the given row: one that encloses it, or an implicit one.
func (h *sheet) reach(from int32, g *group) int32 {
	for h.rows[from].group.depth > g.depth {
		from = h.rows[from].parent
	}
	if h.rows[from].group == g {
		return from
	}
	parent := h.reach(from, g.parent)
	if t := h.tableOf(parent, g); t.implicit == 0 {
		t.positions++
		added := h.addRow(g, parent, t.positions)
		h.tableOf(parent, g).implicit = added
	}
	return h.tableOf(parent, g).implicit
}

func (h *sheet) addLeaf(rowAt int32, f *field, v value.Value, text []byte, kind record.Kind, confidence float32) {
	r := &h.rows[rowAt]
	cellAt, leafAt := r.cells+f.slot, int32(len(h.leaves))
	h.leaves = grow(h.leaves, 1)
	l := &h.leaves[leafAt]
	l.Value, l.text, l.cell, l.row, l.order, l.confidence, l.kind = v, text, cellAt, rowAt, leafAt, confidence, kind
	r.values++
	c := &h.cells[cellAt]
	if c.count == 0 {
		if *c = (cell{key: v.Key, first: leafAt, count: 1}); v.Fuzzy() {
			c.key = 0
		}
		return
	}
	if c.count == 1 {
		h.lists = append(h.lists, cellAt)
	}
	h.scattered = h.scattered || c.first+c.count != leafAt
	c.key, r.lists = 0, true
	c.count++
}

// finish chains the rows that have values, and puts each list in an order that follows from its content.
func (h *sheet) finish() {
	for i := int32(len(h.rows) - 1); i > 0; i-- {
		if r := &h.rows[i]; r.values > 0 {
			t := h.tableOf(r.parent, r.group)
			r.next, t.first = t.first, i
			t.count++
			h.rows[r.parent].values += r.values
		}
	}
	if h.scattered {
		slices.SortFunc(h.leaves, func(a, b leaf) int { return cmp.Compare(a.cell, b.cell) })
		for i := range slices.Backward(h.leaves) {
			h.cells[h.leaves[i].cell].first = int32(i)
		}
	}
	for _, at := range h.lists {
		slices.SortFunc(h.valuesOf(h.cells[at]), func(a, b leaf) int {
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

func (h *sheet) valuesOf(c cell) []leaf { return h.leaves[c.first : c.first+c.count] }

func (h *sheet) cellsOf(r *row) []cell { return h.cells[r.cells:][:len(r.group.fields)] }

// appendRows appends the rows of a table in input order.
func (h *sheet) appendRows(dst []int32, t table) []int32 {
	for at := t.first; at != 0; at = h.rows[at].next {
		dst = append(dst, at)
	}
	return dst
}

// digest combines a number for each value of a row, nested ones too. It shows which values share a nested row,
// but not the order of values, fields or rows.
func (h *sheet) digest(at int32, of func(*field, *leaf) uint64) uint64 {
	var sum uint64
	r := &h.rows[at]
	for slot, c := range h.cellsOf(r) {
		for i := range c.count {
			sum += value.Mix(of(r.group.fields[slot], &h.leaves[c.first+i]))
		}
	}
	for _, g := range r.group.groups {
		for child := h.tableOf(at, g).first; child != 0; child = h.rows[child].next {
			sum += h.digest(child, of)
		}
	}
	return value.Mix(sum + 1)
}
