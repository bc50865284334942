package web

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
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
	*place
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
	fields []*place
	shown  map[int]*sheetCell
}

// findTarget returns nil if the taxonomy or the annotation no longer has what the key names.
func findTarget(s *sheet, current outline, key string) *correctionTarget {
	for _, shown := range s.Fields {
		if at := current.byID[shown.ID]; shown.Key() == key && at != nil && at.depth == 0 {
			return &correctionTarget{path: at.Path, rows: []int{}, fields: []*place{at}, shown: map[int]*sheetCell{at.ID: shown}}
		}
	}
	for _, t := range s.Tables {
		for _, row := range t.Rows {
			if row.Key != key || !row.Correctable || row.Gone {
				continue
			}
			for _, at := range current.places {
				if shown := row.byField[at.ID]; shown != nil && shown.depth == at.depth {
					return &correctionTarget{path: at.table.Path, rows: *row.position, fields: current.within(at.table), shown: row.byField}
				}
			}
		}
	}
	return nil
}

// correction returns the form that the address asks for, if any. It starts from the annotation as it is now.
func (v *view) correction(s *sheet, current outline, d *document, predictedValues any) (*correction, error) {
	key := v.Here.Get("correct")
	if key == "" || !v.CanWrite {
		return nil, nil
	}
	target := findTarget(s, current, key)
	if target == nil {
		v.Problems["correct"] = "This value cannot be corrected here: the taxonomy or the annotation has changed since. Open the document in the dataset."
		return nil, nil
	}
	// The values come with their fingerprint, so the form shows just the state that its edit is checked against.
	a, err := execute(v.ctx, v.exec, "Correction", variables{"node": v.Node.Name, "document": d.ID, "path": target.path, "rows": target.rows})
	if err != nil {
		return nil, err
	}
	if a.ExtractNode == nil || a.ExtractNode.Dataset.Document == nil {
		return nil, fault.New(fault.NotFound, "the document %q has just been deleted", d.ID)
	}
	now := a.ExtractNode.Dataset.Document
	action := func(name string) link {
		to := v.Here.Node("/actions/"+name, "document", d.ID, "path", target.path, "basedOn", now.Fingerprint)
		for _, number := range target.rows {
			to.query.Add("row", strconv.Itoa(number))
		}
		return to
	}
	c := &correction{Action: action("correct")}
	if first := target.fields[0]; first.table != nil {
		c.Table, c.Row = target.path, position(target.rows)
		c.NewRow = len(target.rows) < first.depth
		if c.NewRow {
			c.Action.query.Set("edit", "add-row")
		} else {
			c.Action.query.Set("edit", "change-row")
			c.Remove = new(action("remove-row"))
		}
	}
	separators := decimalSeparators(a.ExtractNode.Definition.Taxonomy)
	for _, at := range target.fields {
		known := knownValues{Path: at.Path, Predicted: knownAs(predictionsOf(target.shown[at.ID], predictedValues, c.NewRow), separators[at.ID])}
		if !c.NewRow {
			known.Stored = knownAs(at.follow(now.Values, target.rows), separators[at.ID])
		}
		c.Cells = append(c.Cells, newCorrectionCell(at, known, c.NewRow))
	}
	return c, nil
}

func newCorrectionCell(at *place, known knownValues, newRow bool) correctionCell {
	cell := correctionCell{place: at, Known: known, Values: boxes(known.Stored), Predicted: boxes(known.Predicted)}
	if newRow {
		cell.Values, cell.Predicted = cell.Predicted, nil
	}
	for len(cell.Values) < max(1, len(cell.Predicted)) {
		cell.Values = append(cell.Values, "")
	}
	return cell
}

// predictionsOf returns what was predicted in a cell that is wrong, as the JSON values that the model gave.
func predictionsOf(shown *sheetCell, predictedValues any, newRow bool) (values []any) {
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
func decimalSeparators(t taxonomy) map[int]any {
	separators := map[int]any{}
	for _, g := range t.Groups {
		for _, f := range g.Fields {
			if f.Type != "NUMBER" && f.Type != "MONEY" {
				continue
			}
			separators[f.ID] = f.Options["decimalSeparator"]
			if separators[f.ID] == nil {
				separators[f.ID] = t.Defaults["decimalSeparator"]
			}
		}
	}
	return separators
}

// pointOrThousands matches a JSON number that as text may be read as having no fraction.
var pointOrThousands = regexp.MustCompile(`^-?[1-9][0-9]{0,2}\.[0-9]{3}$`)

// asInBrowser is what a text box makes of the text that it is given.
var asInBrowser = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// knownAs spells each value for its box, so that the field would read that text as the same value.
func knownAs(values []any, decimalSeparator any) (known []knownValue) {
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
		known = append(known, knownValue{box, json.RawMessage(compactJSON(value))})
	}
	return known
}

func boxes(known []knownValue) (texts []string) {
	for _, value := range known {
		texts = append(texts, value.Box)
	}
	return texts
}

// value returns what a box's text stands for. New text stays text, but in a cell that held JSON numbers or objects
// it is one of those where that cannot change its meaning.
func (k knownValues) value(text string) any {
	for _, known := range slices.Concat(k.Stored, k.Predicted) {
		if known.Box == text {
			return decodeJSON(known.JSON)
		}
	}
	typed := decodeJSON([]byte(text))
	for _, stored := range k.Stored {
		switch decodeJSON(stored.JSON).(type) {
		case json.Number:
			if number, ok := typed.(json.Number); ok && !pointOrThousands.MatchString(number.String()) {
				return number
			}
		case map[string]any:
			if object, ok := typed.(map[string]any); ok {
				return object
			}
		}
	}
	return text
}

// decodeJSON keeps numbers as they are written. It returns nil for text that is not JSON.
func decodeJSON(text []byte) (value any) {
	if json.Valid(text) {
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		_ = decoder.Decode(&value)
	}
	return value
}

// changedCells returns the cells of a correction form whose boxes differ from what is stored.
func changedCells(s submission) (cells []any, err error) {
	for i, cell := range s.All("cell") {
		var known knownValues
		if err := json.Unmarshal([]byte(cell), &known); err != nil {
			return nil, fault.Wrap(err, fault.BadInput, "the form cannot be read; load the page again")
		}
		var texts []string
		for _, text := range s.All("value." + strconv.Itoa(i)) {
			if strings.TrimSpace(text) != "" {
				texts = append(texts, asInBrowser.Replace(text))
			}
		}
		if slices.Equal(texts, boxes(known.Stored)) {
			continue
		}
		value := list(texts, known.value)
		if len(texts) == 1 {
			value = known.value(texts[0])
		}
		cells = append(cells, variables{"path": known.Path, "value": value})
	}
	return cells, nil
}

// placeOf returns the variables that say where a correction goes.
func placeOf(s submission) (variables, error) {
	rows := []any{}
	for _, row := range s.All("row") {
		number, err := strconv.Atoi(row)
		if err != nil {
			return nil, fault.New(fault.BadInput, "the row %q is no number", row)
		}
		rows = append(rows, number)
	}
	return variables{"document": s.Get("document"), "path": s.Get("path"), "rows": rows, "basedOn": s.Get("basedOn")}, nil
}

const corrected = "The annotation was corrected. The next run scores against it."

func correct(s submission) (outcome, error) {
	cells, err := changedCells(s)
	if err != nil || len(cells) == 0 {
		return outcome{Message: "Nothing was changed."}, err
	}
	vars, err := placeOf(s)
	if err != nil {
		return outcome{}, err
	}
	switch s.Get("edit") {
	case "add-row":
		vars["cells"] = cells
		return s.change("AddRow", vars, corrected)
	case "change-row":
		vars["cells"] = cells
		return s.change("ChangeRow", vars, corrected)
	}
	vars["value"] = cells[0].(variables)["value"]
	return s.change("CorrectAnnotation", vars, corrected)
}

func removeRow(s submission) (outcome, error) {
	vars, err := placeOf(s)
	if err != nil {
		return outcome{}, err
	}
	return s.change("RemoveRow", vars, "The row was removed. The next run scores without it.")
}
