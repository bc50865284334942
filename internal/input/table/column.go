package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// column is a heading of a wide table, or a field name of a long one.
type column struct {
	name     string
	position int
	steps    []step
	path     string          // of its field, as the setting `map` leaves it
	field    *taxonomy.Field // nil if not known
	mapEntry string          // the entry of `map` that went into steps
	marked   bool            // the heading itself says where its values go, as items[].qty and values.total do
	anyOf    bool            // it holds the accepted answers of the field, as a data frame flattens {"anyOf": […]}
	// holdsAnswers marks the column of the values, where text that does not parse is a failed extraction.
	holdsAnswers bool
	// ofDocument marks one that says something about the document, such as its tags or metadata.
	ofDocument bool

	// The rest is what its cells show.
	numbers     *numberEvidence
	numberLists bool // some cell is plainly a list of numbers, so "[12]" is one too
	hasRows     bool // in a long table, some line of it has a row
}

// step is a key of a path, and the row that follows it.
type step struct {
	key string
	row int // a number, or one of the following
}

const (
	noRow   = -1
	lineRow = -2 // the row that the line stands for
)

var (
	rowMark      = regexp.MustCompile(`\s*\[\s*(\d{0,9}|\*)\s*\]$`)
	wideBrackets = strings.NewReplacer("［", "[", "］", "]")
)

// newColumn parses a name such as "total", "vendor.name", "items[].qty" or "items[0].qty".
func (o *Options) newColumn(name string) (*column, error) {
	c := &column{name: name}
	// Other entries of the map are applied to the record. One that leads into a table must give each line its row.
	mapped, entry := o.Map(name)
	if taxonomy.Fold(entry) == taxonomy.Fold(name) && strings.ContainsAny(mapped, ".[") {
		name = mapped
		c.mapEntry = entry
	}
	// Data frames flatten a record to values.total, confidence.total and so on.
	top, rest, dotted := strings.Cut(name, ".")
	if dotted && (top == "values" || top == "confidence") && !o.hasField(top) {
		c.steps = []step{{top, noRow}}
		c.marked = true
		name = rest
	}
	parts := splitPath(wideBrackets.Replace(name))
	last := len(parts) - 1
	if last > 0 && rowMark.ReplaceAllString(parts[last], "") == record.AnyOf {
		c.anyOf = true
		parts = parts[:last]
	}
	if len(parts) > o.Limits.MaxDepth+1 {
		return nil, o.Limits.DepthError()
	}
	path := o.addSteps(c, o.inTable(parts))
	c.path = path
	if c.mapEntry == "" {
		c.path, _ = o.Map(path)
	}
	c.field = o.fieldAt(c.path)
	c.holdsAnswers = c.name == "values" || o.ValuesAt != "" && record.SameName(c.steps[0].key, record.Steps(o.ValuesAt)[0])
	return c, nil
}

// inTable spells the name of a table's column as the taxonomy does. The group of a bare list need not be named.
func (o *Options) inTable(parts []string) []string {
	name := strings.Join(parts, ".")
	if reading.IsRecordKey(name) {
		return parts
	}
	field := o.fieldAt(name)
	if field == nil {
		field = o.fieldAt(taxonomy.Join(record.RowsGroup, name))
	}
	if field == nil || field.Group.Table() == nil {
		return parts
	}
	return splitPath(field.Path)
}

// addSteps gives a column a step for each part of its name, and returns their path.
func (o *Options) addSteps(c *column, parts []string) (path string) {
	for i, part := range parts {
		number, err := strconv.Atoi(part)
		last := len(c.steps) - 1
		if err == nil && number >= 0 && last >= 0 && c.steps[last].row == lineRow && !o.hasField(taxonomy.Join(path, part)) {
			c.steps[last].row = number
			c.marked = true
			continue
		}
		next := parseStep(part)
		path = taxonomy.Join(path, next.key)
		group := o.groupAt(path)
		if next.row != noRow {
			c.marked = true
		} else if group != nil && group.Repeating && i < len(parts)-1 {
			next.row = lineRow
		}
		c.steps = append(c.steps, next)
	}
	return path
}

func parseStep(part string) step {
	if !strings.HasSuffix(part, "]") {
		return step{part, noRow}
	}
	mark := rowMark.FindStringSubmatch(part)
	if mark == nil {
		return step{part, noRow}
	}
	parsed := step{strings.TrimSuffix(part, mark[0]), lineRow}
	number, err := strconv.Atoi(mark[1])
	if err == nil {
		parsed.row = number
	}
	if parsed.key == "" {
		parsed.key = record.RowsGroup
	}
	return parsed
}

// splitPath splits at dots, but not at those of a heading such as "Inv. no.".
func splitPath(name string) []string {
	var parts []string
	start := 0
	for i := 1; i < len(name)-1; i++ {
		if name[i] != '.' || i == start {
			continue
		}
		before := name[i-1]
		after := name[i+1]
		if before != ' ' && before != '.' && after != '.' && (after != ' ' || before == ']') {
			parts = append(parts, strings.TrimSpace(name[start:i]))
			start = i + 1
		}
	}
	return append(parts, strings.TrimSpace(name[start:]))
}

// inLineRow reports whether the column's values go to the rows that lines stand for.
func (c *column) inLineRow() bool { return slices.ContainsFunc(c.steps, isLineRow) }

func isLineRow(s step) bool { return s.row == lineRow }

// follow returns the slot that steps lead to. It stops at the list of a step whose row is the line's.
func follow(slot *record.Slot, steps []step) *record.Slot {
	for _, s := range steps {
		slot = slot.Member(s.key)
		if s.row >= 0 {
			slot = slot.Row(s.row)
		}
	}
	return slot
}
