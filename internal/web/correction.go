package web

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

// correction is the form that changes the annotation of one field, or of one row of a table.
type correction struct {
	Table, Row string
	NewRow     bool
	Action     link
	Remove     *link // nil unless it is of a row that exists
	Cells      []correctionCell
}

type correctionCell struct {
	*placedField
	Values    []string // one box each
	Predicted []string
	Known     knownValues
}

// knownValues goes with a cell's boxes, so that a value that was not retyped is stored exactly as it was written.
type knownValues struct {
	Path              string
	Stored, Predicted []knownValue
}

type knownValue struct {
	Box  string
	JSON json.RawMessage
}

// correctionTarget is what a pencil points at.
type correctionTarget struct {
	path   string
	rows   []int
	fields []*placedField
	shown  map[int]*valueCell
}

// findTarget returns nil if the taxonomy or the annotation no longer has what the key names.
func findTarget(shown *documentValues, current outline, key string) *correctionTarget {
	for _, cell := range shown.Fields {
		at := current.byID[cell.FieldId]
		if cell.Key() == key && at != nil && at.depth == 0 {
			return &correctionTarget{path: at.Path, rows: []int{}, fields: []*placedField{at}, shown: map[int]*valueCell{at.FieldId: cell}}
		}
	}
	for _, t := range shown.Tables {
		for _, row := range t.Rows {
			if row.Key != key || !row.Correctable || row.Gone {
				continue
			}
			for _, at := range current.fields {
				cell := row.byField[at.FieldId]
				if cell != nil && cell.depth == at.depth {
					return &correctionTarget{path: at.table.Path, rows: row.position, fields: current.within(at.table), shown: row.byField}
				}
			}
		}
	}
	return nil
}

// correction returns the form that the address asks for, if any. It starts from the annotation as it is now.
func (v *view) correction(shown *documentValues, current outline, id string, predictedValues any) (*correction, error) {
	key := v.Here.Get("correct")
	if key == "" || !v.CanWrite {
		return nil, nil
	}
	target := findTarget(shown, current, key)
	if target == nil {
		v.Problems["correct"] = "This value cannot be corrected here: the taxonomy or the annotation has changed since. Open the document in the dataset."
		return nil, nil
	}
	// The values come with their fingerprint, so the form shows just the state that its edit is checked against.
	node, err := client.NodeOf(client.CorrectionForm(v.ctx, v.api, v.NodeName, id, target.path, target.rows))
	if err != nil {
		return nil, err
	}
	now := node.Dataset.Document
	if now == nil {
		return nil, fault.New(fault.NotFound, "the document %q has just been deleted", id)
	}
	action := func(name string) link {
		to := v.Here.Node("/actions/"+name, "document", id, "path", target.path, "basedOn", now.Fingerprint)
		for _, number := range target.rows {
			to.query.Add("row", strconv.Itoa(number))
		}
		return to
	}
	c := &correction{Action: action("correct")}
	if first := target.fields[0]; first.table != nil {
		c.Table = first.table.LocalPath
		c.Row = format.Position(target.rows)
		c.NewRow = len(target.rows) < first.depth
		if c.NewRow {
			c.Action.query.Set("edit", "add-row")
		} else {
			c.Action.query.Set("edit", "change-row")
			c.Remove = new(action("remove-row"))
		}
	}
	separators := decimalSeparators(node.Definition.Taxonomy)
	values := decodeJSON(client.Value(now.Values))
	for _, at := range target.fields {
		known := knownValues{Path: at.Path, Predicted: knownAs(predictionsOf(target.shown[at.FieldId], predictedValues, c.NewRow), separators[at.FieldId])}
		if !c.NewRow {
			known.Stored = knownAs(at.follow(values, target.rows), separators[at.FieldId])
		}
		c.Cells = append(c.Cells, newCorrectionCell(at, known, c.NewRow))
	}
	return c, nil
}

func newCorrectionCell(at *placedField, known knownValues, newRow bool) correctionCell {
	cell := correctionCell{placedField: at, Known: known, Values: boxes(known.Stored), Predicted: boxes(known.Predicted)}
	if newRow {
		cell.Values = cell.Predicted
		cell.Predicted = nil
	}
	for len(cell.Values) < max(1, len(cell.Predicted)) {
		cell.Values = append(cell.Values, "")
	}
	return cell
}

// predictionsOf returns what was predicted in a cell that is wrong, as the JSON values that the model gave.
func predictionsOf(shown *valueCell, predictedValues any, newRow bool) (values []any) {
	if shown == nil || !shown.Wrong() && !newRow {
		return nil
	}
	for _, v := range shown.Values {
		if v.Predicted == nil {
			continue
		}
		given := shown.follow(predictedValues, v.PredictedRows)
		if i := slices.IndexFunc(given, func(value any) bool { return written(value) == *v.Predicted }); i >= 0 {
			values = append(values, given[i])
		} else {
			values = append(values, *v.Predicted)
		}
	}
	return values
}

// decimalSeparators returns the option of each field of numbers that has it.
func decimalSeparators(rules client.NumberRules) map[int]string {
	separators := map[int]string{}
	for _, f := range rules.Fields {
		if f.Type == client.FieldTypeNumber || f.Type == client.FieldTypeMoney {
			separators[f.FieldId] = client.Value(cmp.Or(f.Options.DecimalSeparator, rules.Defaults.DecimalSeparator))
		}
	}
	return separators
}

// pointOrThousands matches a JSON number that as text may be read as having no fraction.
var pointOrThousands = regexp.MustCompile(`^-?[1-9][0-9]{0,2}\.[0-9]{3}$`)

// asInBrowser is what a text box makes of the text that it is given.
var asInBrowser = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// knownAs spells each value for its box, so that the field would read that text as the same value.
func knownAs(values []any, decimalSeparator string) (known []knownValue) {
	for _, value := range values {
		box := asInBrowser.Replace(written(value))
		if _, isNumber := value.(json.Number); isNumber && pointOrThousands.MatchString(box) {
			switch decimalSeparator {
			case ",":
				box = strings.Replace(box, ".", ",", 1)
			case "none":
				box += "0"
			}
		}
		known = append(known, knownValue{box, json.RawMessage(format.JSON(value))})
	}
	return known
}

func boxes(known []knownValue) (texts []string) {
	for _, value := range known {
		texts = append(texts, value.Box)
	}
	return texts
}

// value returns what a box's text stands for. New text stays text, unless it lists accepted answers. In a cell that
// held JSON numbers or objects it is one of those, where that cannot change its meaning.
func (k knownValues) value(text string) (any, error) {
	for _, known := range slices.Concat(k.Stored, k.Predicted) {
		if known.Box == text {
			return known.JSON, nil
		}
	}
	value, err := client.Typed(text)
	if _, isText := value.(string); !isText {
		return value, err
	}
	typed := decodeJSON([]byte(text))
	for _, stored := range k.Stored {
		switch decodeJSON(stored.JSON).(type) {
		case json.Number:
			if number, ok := typed.(json.Number); ok && !pointOrThousands.MatchString(number.String()) {
				return number, nil
			}
		case map[string]any:
			if object, ok := typed.(map[string]any); ok {
				return object, nil
			}
		}
	}
	return text, nil
}

// changedCells returns the cells of a correction form whose boxes differ from what is stored.
func changedCells(f form) (cells []client.CellInput, err error) {
	for i, cell := range f.All("cell") {
		var known knownValues
		if err := json.Unmarshal([]byte(cell), &known); err != nil {
			return nil, fault.Wrap(err, fault.BadInput, "the form cannot be read; load the page again")
		}
		var texts []string
		var values []any
		for _, text := range f.All("value." + strconv.Itoa(i)) {
			if strings.TrimSpace(text) == "" {
				continue
			}
			text = asInBrowser.Replace(text)
			value, err := known.value(text)
			if err != nil {
				return nil, err
			}
			texts = append(texts, text)
			values = append(values, value)
		}
		if !slices.Equal(texts, boxes(known.Stored)) {
			cells = append(cells, client.CellInput{Path: known.Path, Value: client.Cell(values)})
		}
	}
	return cells, nil
}

// rowsOf returns the position that a correction goes to.
func rowsOf(f form) ([]int, error) {
	rows := []int{}
	for _, row := range f.All("row") {
		number, err := strconv.Atoi(row)
		if err != nil {
			return nil, fault.New(fault.BadInput, "the row %q is no number", row)
		}
		rows = append(rows, number)
	}
	return rows, nil
}

func correct(f form) (reply, error) {
	cells, err := changedCells(f)
	if err != nil || len(cells) == 0 {
		return say("Nothing was changed."), err
	}
	rows, err := rowsOf(f)
	if err != nil {
		return reply{}, err
	}
	document := f.Get("document")
	path := f.Get("path")
	basedOn := f.Get("basedOn")
	switch f.Get("edit") {
	case "add-row":
		_, err = client.AddRow(f.ctx, f.api, f.node, document, path, rows, cells, basedOn)
	case "change-row":
		_, err = client.ChangeRow(f.ctx, f.api, f.node, document, path, rows, cells, basedOn)
	default:
		_, err = client.CorrectAnnotation(f.ctx, f.api, f.node, document, path, nil, cells[0].Value, &basedOn)
	}
	return say("The annotation was corrected. The next run scores against it."), err
}

func removeRow(f form) (reply, error) {
	rows, err := rowsOf(f)
	if err == nil {
		_, err = client.RemoveRow(f.ctx, f.api, f.node, f.Get("document"), f.Get("path"), rows, f.Get("basedOn"))
	}
	return say("The row was removed. The next run scores without it."), err
}
