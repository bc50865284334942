package input

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// column is a heading of a wide table, or a field name of a long one.
type column struct {
	name     string
	position int
	steps    []step
	field    *taxonomy.Field // nil if not known

	profile      value.Profile
	decimalComma bool
}

// step is a key of a path, and the row that follows it.
type step struct {
	key   string
	label int // a row's number, or one of the following
}

const (
	noRow   = -1
	lineRow = -2 // the row that the line stands for
)

var rowMark = regexp.MustCompile(`\s*\[\s*(\d{0,9}|\*)\s*\]$`)

// newColumn parses a name such as "total", "vendor.name", "items[].qty" or "items[0].qty".
func (s *settings) newColumn(name string) (*column, error) {
	c := &column{name: name}
	if r, mapped := s.mapping[taxonomy.Fold(name)]; mapped && r.from != "" && strings.ContainsAny(r.to, ".[") {
		name = r.to
	}
	// Data frames flatten a record to values.total, confidence.total and so on.
	if top, rest, found := strings.Cut(name, "."); found && (top == "values" || top == "confidence") && !s.hasField(top) {
		c.steps, name = []step{{top, noRow}}, rest
	}
	for _, path := range []string{name, joinPath(record.RowsGroup, name)} {
		if f := s.fieldAt(path); f != nil && !isRecordKey([]byte(name)) {
			if f.Group.Table() != nil {
				name = f.Path
			}
			break
		}
	}
	path := ""
	for _, part := range splitPath(strings.NewReplacer("［", "[", "］", "]").Replace(name)) {
		st, last := step{part, noRow}, len(c.steps)-1
		if n, err := strconv.Atoi(part); err == nil && n >= 0 && last >= 0 && c.steps[last].label == lineRow && !s.hasField(joinPath(path, part)) {
			c.steps[last].label = n
			continue
		}
		if mark := rowMark.FindStringSubmatch(part); mark != nil {
			st = step{strings.TrimSuffix(part, mark[0]), lineRow}
			if n, err := strconv.Atoi(mark[1]); err == nil {
				st.label = n
			}
			if st.key == "" {
				st.key = record.RowsGroup
			}
		}
		if path = joinPath(path, st.key); st.label == noRow && s.Taxonomy != nil {
			if g := s.Taxonomy.GroupAt(path); g != nil && g.Repeating && path != name {
				st.label = lineRow
			}
		}
		if c.steps = append(c.steps, st); len(c.steps) > s.Limits.MaxDepth+1 {
			return nil, s.Limits.depthError()
		}
	}
	c.field = s.fieldAt(path)
	return c, nil
}

// splitPath splits at dots, but not at those of a heading such as "Inv. no.".
func splitPath(name string) []string {
	var parts []string
	start := 0
	for i := 1; i < len(name)-1; i++ {
		if name[i] == '.' && i > start && name[i-1] != ' ' && name[i-1] != '.' && name[i+1] != '.' && (name[i+1] != ' ' || name[i-1] == ']') {
			parts, start = append(parts, strings.TrimSpace(name[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(name[start:]))
}

// follow returns the draft that steps lead to. It stops at the list of a step whose row is the line's.
func follow(d *draft, steps []step) *draft {
	for _, s := range steps {
		if d = d.member(s.key); s.label >= 0 {
			d = d.row(s.label)
		}
	}
	return d
}

// scope is the document, or a table whose rows are lines, with the columns that belong to it.
type scope struct {
	steps   []step // from the enclosing scope to the list
	columns []*column
	within  [][]step // for each column, from the row
	inner   []*scope
}

func (s *scope) insert(c *column, steps []step) {
	n := slices.IndexFunc(steps, func(s step) bool { return s.label == lineRow }) + 1
	if n == 0 {
		s.columns, s.within = append(s.columns, c), append(s.within, steps)
		return
	}
	i := slices.IndexFunc(s.inner, func(inner *scope) bool {
		return slices.EqualFunc(inner.steps, steps[:n], func(a, b step) bool { return a.label == b.label && sameName(a.key, b.key) })
	})
	if i < 0 {
		i, s.inner = len(s.inner), append(s.inner, &scope{steps: steps[:n]})
	}
	s.inner[i].insert(c, steps[n:])
}

// fill adds a line to a row of this scope. On an error it returns the column too.
func (s *scope) fill(row *draft, ln line) (int, error) {
	for i, c := range s.columns {
		into, cell := follow(row, s.within[i]), c.read(ln.cell(c.position))
		switch {
		case len(into.values) == 0 || len(s.within[i]) == 0:
			into.add(cell, noConfidence)
		case !cell.blank() && !cell.equal(into.values[0].scalar):
			return c.position, fmt.Errorf("the id is a duplicate with different content: %s is %s here and %s on an earlier line; "+
				"if the lines are rows of a table, head the column like items[].%s", quote(c.name), quote(cell.trimmed()), quote(into.values[0].trimmed()), s.example(i))
		}
	}
	for _, inner := range s.inner {
		list := follow(row, inner.steps)
		if last := len(list.rows) - 1; last < 0 || !inner.extends(list.rows[last], ln) {
			list.newRow()
		}
		if column, err := inner.fill(list.rows[len(list.rows)-1], ln); err != nil {
			return column, err
		}
	}
	return 0, nil
}

// example returns the last key of a column, fit to stand in a message.
func (s *scope) example(column int) string {
	return strings.Trim(quote(s.within[column][len(s.within[column])-1].key), `"`)
}

// extends reports whether a line only adds to the tables inside a row: its cells for the row are blank or the same.
func (s *scope) extends(row *draft, ln line) bool {
	if !slices.ContainsFunc(s.inner, func(inner *scope) bool { return inner.hasValues(ln) }) {
		return false
	}
	for i, c := range s.columns {
		if cell, before := c.read(ln.cell(c.position)), follow(row, s.within[i]).values; !cell.blank() && (len(before) == 0 || !cell.equal(before[0].scalar)) {
			return false
		}
	}
	return true
}

func (s *scope) hasValues(ln line) bool {
	return slices.ContainsFunc(s.columns, func(c *column) bool { return !ln.cell(c.position).blank() }) ||
		slices.ContainsFunc(s.inner, func(inner *scope) bool { return inner.hasValues(ln) })
}
