package input

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// pythonRows matches a list of dicts as Python prints it, which is how a data frame saves one.
var pythonRows = regexp.MustCompile(`^\[\{'[^']*': `)

// observeCell checks a cell of a field, and notes what can only be told from all of them.
func (l *loader) observeCell(t *table, c *column, cell scalar) error {
	if len(cell.text) > 0 && cell.text[0] == '[' && c.name != l.ValuesAt && pythonRows.Match(cell.text) {
		return fmt.Errorf("%s holds a Python list, with single quotes; write it with json.dumps, or give each row a line", quote(c.name))
	}
	if len(cell.text) == dayDigits && (c.field == nil || c.field.Untyped) && dayNumber(cell) != "" && strings.Contains(strings.ToLower(c.name), "date") {
		l.notes.add(dayNumbers, c.name)
	}
	if t.semicolons {
		c.profile.Add(cell.text, cell.kind)
	}
	return nil
}

// dayDigits is the length of the numbers by which spreadsheets count the days since 1927.
const dayDigits = 5

// dayNumber returns the date that a cell stands for if it has lost its date format, or "".
func dayNumber(cell scalar) string {
	const first, last = 10_000, 73_050 // the end of 2099
	days, err := strconv.Atoi(string(cell.text))
	if err != nil || days < first || days > last {
		return ""
	}
	day, _ := excelize.ExcelDateToTime(float64(days), false) // it fails only below 0
	return day.Format(time.DateOnly)
}

// ambiguous matches a number whose one separator may be the decimal one or not.
var ambiguous = regexp.MustCompile(`^(\D*)([1-9]\d{0,2})([.,])(\d{3})(\D*)$`)

// read returns a cell as a value.
func (c *column) read(cell scalar) scalar {
	if len(cell.text) == dayDigits && c.field != nil && c.field.Type == value.Date {
		if day := dayNumber(cell); day != "" {
			return textValue(day)
		}
	}
	if cell.kind != record.String || len(cell.text) < 2 {
		return cell
	}
	// A list or an object in one cell, as data frames save them.
	if first := cell.text[0]; first == '[' || first == '{' {
		if rest := bytes.TrimLeft(cell.text[1:], jsonSpace); bytes.IndexAny(rest, `{"]`) == 0 && jx.Valid(cell.text) {
			return scalar{record.Object, cell.text}
		}
	}
	if !c.decimalComma {
		return cell
	}
	m := ambiguous.FindStringSubmatch(cell.trimmed())
	switch {
	case m == nil:
		return cell
	case m[3] == ".":
		return textValue(m[1] + m[2] + m[4] + m[5])
	case (m[1] == "" || m[1] == "-") && m[5] == "":
		return scalar{record.Number, []byte(m[1] + m[2] + "." + m[4])}
	}
	return textValue(m[1] + m[2] + "," + m[4] + "0" + m[5])
}

// settleDecimals finds the number columns of a file with semicolons in which 1,234 has a decimal comma and 1.234
// has none: those whose other values show it, or all that show nothing where the rest of the file agrees.
func (s *settings) settleDecimals(t *table) {
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c == nil })
	if t.long != nil {
		columns = t.long.all
	}
	separator := func(r value.Rule) string {
		if r.Options.DecimalSeparator == nil {
			return ""
		}
		return *r.Options.DecimalSeparator
	}
	shown := map[string]bool{}
	for _, c := range columns {
		shown[separator(c.profile.Rule())] = true
	}
	for _, c := range columns {
		rule := c.profile.Rule()
		own, declared := separator(rule), ""
		if c.field != nil && !c.field.Untyped {
			rule = s.Taxonomy.Rule(c.field)
			declared = separator(rule)
		}
		c.decimalComma = (rule.Type == value.Number || rule.Type == value.Money) && (declared == "" || declared == value.DecimalPoint) &&
			(own == value.DecimalComma && c.field != nil || own != value.DecimalComma && shown[value.DecimalComma] && !shown[value.DecimalPoint])
	}
}
