package table

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/input/literal"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

var (
	// severalNumbers matches the start of a list that is hardly meant as text.
	severalNumbers = regexp.MustCompile(`^\[(\]$| *-?[\d.]+,? +-?\d)`)
	// pythonStart matches the start of a dict, or of a list of dicts or of text, as Python prints it.
	pythonStart = regexp.MustCompile(`^(\[?\{'[^']*': |\['[^']*',?\s+')`)
)

// observe notes what can only be told from all cells of a column.
func (c *column) observe(cell record.Scalar, semicolons bool) {
	if len(cell.Text) == 0 {
		return
	}
	if cell.Text[0] == '[' && !c.numberLists {
		c.numberLists = severalNumbers.Match(cell.Text)
	}
	if semicolons {
		if c.numbers == nil {
			c.numbers = &numberEvidence{}
		}
		c.numbers.add(cell)
	}
}

// read returns a cell as a value. That is the cell as it is written, unless it holds a list or an object.
func (c *column) read(cell record.Scalar) (record.Scalar, error) {
	if cell.Kind != record.String || len(cell.Text) < 2 || !isOpening(cell.Text[0]) {
		return cell, nil
	}
	numberLists := c.numberLists
	if c.field != nil && !c.field.Untyped {
		numberLists = c.field.Type == value.Number || c.field.Type == value.Money
	}
	nested, broken := readNested(cell, numberLists)
	if broken && !c.holdsAnswers {
		return cell, fmt.Errorf("%s starts as a Python list or dict, but is cut short or holds other objects; write it with json.dumps", reading.Quote(c.name))
	}
	return nested, nil
}

func isOpening(c byte) bool { return c == '[' || c == '{' || c == '(' }

// readNested returns a cell as JSON if it holds JSON or a Python literal, and else as it is.
func readNested(cell record.Scalar, numberLists bool) (_ record.Scalar, broken bool) {
	text := cell.Text
	if cell.Kind != record.String || len(text) < 2 || !isOpening(text[0]) {
		return cell, false
	}
	inside := bytes.TrimSpace(text[1:])
	if len(inside) == 0 {
		return cell, false
	}
	switch first := inside[0]; {
	case len(inside) == 1 && text[1] != first: // a box that is not ticked: [ ]
		return cell, false
	case text[0] == '(' && first != '\'' && first != '"' && first != '{': // a remark or a negative amount
		return cell, false
	case (first == '{' || first == '"') && jx.Valid(text):
		return record.Scalar{Kind: record.Object, Text: text}, false
	}
	parsed, ok := literal.Parse(text)
	if !ok {
		return cell, pythonStart.Match(text)
	}
	if parsed.OnlyNumbers && (text[0] != '[' || !numberLists) {
		return cell, false
	}
	return record.Scalar{Kind: record.Object, Text: parsed.JSON}, false
}
