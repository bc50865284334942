package table

import (
	"regexp"
	"slices"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// numberEvidence is what the cells of a column show about its numbers.
type numberEvidence struct {
	profile  value.Profile
	doubtful bool // some cell is like 1,250 or 1.250
}

func (e *numberEvidence) add(cell record.Scalar) {
	e.profile.Add(cell.Text, cell.Kind)
	e.doubtful = e.doubtful || isDoubtful(cell.Text)
}

// doubtfulNumber matches a number whose one separator may be the decimal one or not.
var doubtfulNumber = regexp.MustCompile(`^\D*[1-9]\d{0,2}[.,]\d{3}\D*$`)

// isDoubtful spares most cells the regular expression, by looking for a separator before their last three digits.
func isDoubtful(text []byte) bool {
	last := len(text) - 1
	for last >= 0 && (text[last] < '0' || text[last] > '9') {
		last--
	}
	separator := last - 3
	return separator > 0 && (text[separator] == '.' || text[separator] == ',') && doubtfulNumber.Match(text)
}

// separator returns the decimal separator that the column's own numbers show, or "".
func (e *numberEvidence) separator() string {
	shown := e.profile.Rule().Options.DecimalSeparator
	if shown == nil {
		return ""
	}
	return *shown
}

// DecimalCommas returns the paths of the fields in which 1,250 is 1.25 and 1.250 is 1250, and that have such numbers.
// That holds in a file with semicolons for a column that shows a decimal comma, and for all others if no column
// shows a decimal point.
func (r *Reader) DecimalCommas() []string {
	var paths []string
	for _, t := range r.store.tables {
		columns := t.columns
		if t.long != nil {
			columns = t.long.columns
		}
		columns = slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c == nil || c.numbers == nil })
		shown := map[string]bool{}
		for _, c := range columns {
			shown[c.numbers.separator()] = true
		}
		onlyCommas := shown[value.DecimalComma] && !shown[value.DecimalPoint]
		for _, c := range columns {
			if c.numbers.doubtful && (onlyCommas || c.numbers.separator() == value.DecimalComma) {
				paths = append(paths, t.pathOf(c))
			}
		}
	}
	return paths
}

func (t *table) pathOf(c *column) string {
	if t.long != nil && t.long.isList(c) {
		return record.RowsGroup + "." + c.path
	}
	return c.path
}
