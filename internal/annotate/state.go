package annotate

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// State is what the document, or one row of it, holds. It does not depend on how keys are spelt or on renames.
type State struct {
	// cells has a hash for each field with a value.
	cells  map[taxonomy.ID]uint64
	tables map[taxonomy.ID][]*State
	// own is a hash of the cells, and whole of the rows within it too.
	own, whole uint64
}

// StateOf returns the state of an annotation.
func StateOf(values record.Tree, ix *taxonomy.Index) *State {
	tables := map[*taxonomy.Group][]*taxonomy.Group{} // by the table that they lie directly in
	for _, g := range ix.Groups {
		if g.Repeating {
			tables[g.Parent.Table()] = append(tables[g.Parent.Table()], g)
		}
	}
	document, _ := find(unpack(values), ix, ix.Groups[0], "", nil) // it is always there
	return document.state(tables)
}

func (r *row) state(tables map[*taxonomy.Group][]*taxonomy.Group) *State {
	s := &State{cells: map[taxonomy.ID]uint64{}, tables: map[taxonomy.ID][]*State{}}
	for _, e := range r.entries {
		if field := e.target.Field; field != nil && field.Group.Table() == r.table && !e.value.blank() {
			hash := combine(field.ID, e.value.pack().Hash())
			s.cells[field.ID] += hash
			s.own += hash
		}
	}
	s.whole = s.own
	for _, table := range tables[r.table] {
		held := r.held(table)
		for i := range held.count() {
			inner := &row{ix: r.ix, table: table}
			if i < len(held.rows) && held.rows[i].kind == record.Object {
				inner.enter(scope{held.rows[i], table.Path})
			}
			if i == 0 {
				for _, e := range held.dotted {
					inner.add(e)
				}
			}
			state := inner.state(tables)
			s.tables[table.ID] = append(s.tables[table.ID], state)
			s.whole += combine(table.ID, state.whole)
		}
	}
	return s
}

func combine(id taxonomy.ID, hash uint64) uint64 {
	return xxh3.HashSeed(nil, hash+uint64(id)*0x9e3779b97f4a7c15)
}

// descend returns the row at some positions in the outermost of these tables, or nil, and a hash of the rows around it.
func (s *State) descend(tables []*taxonomy.Group, positions []int) (row *State, around uint64) {
	for i, position := range positions {
		if i >= len(tables) || position < 0 || position >= len(s.tables[tables[i].ID]) {
			return nil, 0
		}
		if i > 0 {
			around = combine(tables[i].ID, around+s.own)
		}
		s = s.tables[tables[i].ID][position]
	}
	return s, around
}

func text(hash uint64) string { return strconv.FormatUint(hash, 36) }

// FieldFingerprint identifies the state of a cell. In a table it covers the whole row, which tells it from other rows.
func (s *State) FieldFingerprint(field *taxonomy.Field, rows []int) string {
	if table := field.Group.Table(); table != nil {
		return s.RowFingerprint(table, rows)
	}
	return text(s.cells[field.ID])
}

// RowFingerprint identifies the state of a row, with the cells of the rows around it. Without the row's own position,
// it is for adding a row: it then has a part for the rows around the table, and one for the table.
func (s *State) RowFingerprint(table *taxonomy.Group, rows []int) string {
	tables := table.Tables()
	row, around := s.descend(tables, rows)
	switch {
	case row == nil:
		return "none"
	case len(rows) == len(tables):
		return text(combine(table.ID, around+row.whole))
	}
	var content uint64
	for _, inner := range row.tables[table.ID] {
		content += combine(table.ID, inner.whole)
	}
	if len(rows) > 0 {
		around += row.own
	}
	return fmt.Sprint(text(around), FingerprintParts, text(content))
}

// FingerprintParts stands between the two parts of a table's fingerprint.
const FingerprintParts = "."

// LastRowRepeats reports whether the last row of a table has the same cells as an earlier one.
func (s *State) LastRowRepeats(table *taxonomy.Group, outer []int) bool {
	around, _ := s.descend(table.Tables(), outer)
	if around == nil {
		return false
	}
	rows := around.tables[table.ID]
	last := len(rows) - 1
	return last > 0 && slices.ContainsFunc(rows[:last], func(row *State) bool { return row.own == rows[last].own })
}
