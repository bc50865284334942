package web

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const rowsPerPage = 100

// documentPage is a document in a run or in the dataset.
type documentPage struct {
	Document   *document // nil if it was deleted after the run
	Scored     bool
	Sheet      *sheet
	Pager      pager
	Correction *correction
}

func loadDocument(v *view) (any, error) {
	id, onlyWrong := v.Here.Get("document"), v.Here.Has("rows", "wrong")
	err := v.queryRun("Document", variables{"document": id, "withErrors": onlyWrong, "after": v.Here.text("after")})
	if err != nil {
		return nil, err
	}
	result := v.Run.Document
	if result == nil {
		return nil, fault.New(fault.NotFound, "run %d has not scored a document %q", v.Run.Number, id)
	}
	p := documentPage{Document: result.Document, Scored: true, Pager: result.Rows.Pager(v.Here, "after")}
	p.Sheet = newSheet(newOutline(v.Run.Version.Definition.Taxonomy), result.Rows.Items, v.Here.Has("values", "full"))
	if onlyWrong { // the API counts all values outside tables as one row
		p.Sheet.Fields = slices.DeleteFunc(p.Sheet.Fields, func(c *sheetCell) bool { return !c.Wrong() })
	}
	if p.Document != nil {
		current := newOutline(v.Node.Definition.Taxonomy)
		if result.AnnotationChanged {
			p.Sheet.noteChanges(current, p.Document.Values)
		}
		p.Correction = v.correction(p.Sheet, current, p.Document)
	}
	return p, nil
}

func loadAnnotation(v *view) (any, error) {
	id := v.Here.Get("document")
	if _, err := v.queryNode("Annotation", variables{"document": id}); err != nil {
		return nil, err
	}
	d := v.Node.Dataset.Document
	if d == nil {
		return nil, fault.New(fault.NotFound, "the dataset has no document %q", id)
	}
	o := newOutline(v.Node.Definition.Taxonomy)
	rows, pager := annotatedRows(v.Here, o, d.Values)
	s := newSheet(o, rows, v.Here.Has("values", "full"))
	return documentPage{Document: d, Sheet: s, Pager: pager, Correction: v.correction(s, o, d)}, nil
}

// Link leads to the value in its document. Past the first page of rows, those without errors are left out.
func (p prediction) Link(here link, f field) string {
	to := here.Run("/document", "document", p.DocumentID)
	switch {
	case p.AlignedRow == 0:
		return to.String() + "#" + f.Key()
	case p.AlignedRow >= rowsPerPage:
		to = to.Set("rows", "wrong")
	}
	return to.String() + "#" + rowKey(p.AlignedRow)
}

// Link leads to the field in its document, as the latest of the runs that agree has it, or else the page's run.
func (p placedValue) Link(here link) string {
	to := here.Run("/document", "document", p.DocumentID)
	if len(p.Runs) > 0 {
		to = to.Set("run", slices.Max(p.Runs))
	}
	return to.String() + "#" + p.Field.Key()
}

// annotatedRows returns a page of an annotation in the shape of a run's rows, with no predictions.
func annotatedRows(here link, o outline, values any) ([]alignedRow, pager) {
	type row struct {
		fields   []*place
		position []int
	}
	var all []row
	seen := map[*group]bool{}
	for _, at := range slices.Concat(o.within(nil), o.places) {
		if !seen[at.table] {
			seen[at.table] = true
			fields := o.within(at.table)
			for _, position := range at.positions(values, nil) {
				all = append(all, row{fields, position})
			}
		}
	}
	shown, pager := paginate(here, all, rowsPerPage)
	rows := make([]alignedRow, len(shown))
	for i, r := range shown {
		rows[i].Number = pager.From + i
		for _, at := range r.fields {
			p := prediction{Field: *at.field, AnnotatedRows: r.position}
			if at.depth > 0 {
				p.AnnotatedRow = &r.position[at.depth-1]
			}
			texts := allWritten(at.follow(values, r.position))
			for _, text := range texts {
				p.Annotated = &text
				rows[i].Predictions = append(rows[i].Predictions, p)
			}
			if len(texts) == 0 {
				rows[i].Predictions = append(rows[i].Predictions, p)
			}
		}
	}
	return rows, pager
}

// correction is the form that changes the annotation of one field, or of one row of a table.
type correction struct {
	Table, Row string
	NewRow     bool
	Action     link
	Cells      []correctionCell
}

type correctionCell struct {
	*place
	Values    []string // one box each
	Predicted []string
	Digest    string // of the values as they are stored, so that only what was changed is written
	Numbers   bool   // whether those are JSON numbers, which no decimal separator applies to
}

// correction returns the form that the address asks for, if any. It starts from the annotation as it is now.
func (v *view) correction(s *sheet, current outline, d *document) *correction {
	key := v.Here.Get("correct")
	if key == "" || !v.CanWrite {
		return nil
	}
	c := &correction{Action: v.Here.Node("/actions/correct", "document", d.ID)}
	for _, shown := range s.Fields {
		if at := current.byID[shown.ID]; shown.Key() == key && at != nil && at.depth == 0 {
			c.add(at, d.Values, nil, shown)
			return c
		}
	}
	for _, t := range s.Tables {
		for _, row := range t.Rows {
			if row.Key == key && row.Correctable && c.addRow(row, current, d.Values) {
				return c
			}
		}
	}
	v.Problems["correct"] = "This value cannot be corrected here: the taxonomy or the annotation has changed since."
	return nil
}

// addRow reports whether the taxonomy still has the row's table.
func (c *correction) addRow(row *sheetRow, current outline, values any) bool {
	first := slices.IndexFunc(current.places, func(at *place) bool {
		shown := row.byField[at.ID]
		return shown != nil && shown.depth == at.depth
	})
	if first < 0 {
		return false
	}
	at, rows := current.places[first], row.position
	if c.NewRow = len(rows) < at.depth; c.NewRow {
		rows = append(slices.Clip(rows), len(at.follow(values, rows)))
	}
	c.Table, c.Row = at.table.Path, position(rows)
	for _, number := range rows {
		c.Action.query.Add("row", strconv.Itoa(number))
	}
	for _, column := range current.within(at.table) {
		c.add(column, values, rows, row.byField[column.ID])
	}
	return true
}

func (c *correction) add(at *place, values any, rows []int, shown *sheetCell) {
	stored := at.follow(values, rows)
	cell := correctionCell{place: at, Values: allWritten(stored)}
	cell.Digest = digest(cell.Values)
	cell.Numbers = slices.ContainsFunc(stored, func(value any) bool { _, ok := value.(json.Number); return ok })
	if shown != nil && shown.Wrong() {
		cell.Predicted = shown.texts(predictedSide)
	}
	if c.NewRow {
		cell.Values, cell.Predicted = cell.Predicted, nil
	}
	for len(cell.Values) < max(1, len(cell.Predicted)) {
		cell.Values = append(cell.Values, "")
	}
	c.Cells = append(c.Cells, cell)
}

// asInBrowser is what a text box makes of the text that it is given.
var asInBrowser = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

func digest(texts []string) string {
	return strconv.FormatUint(xxh3.HashString(asInBrowser.Replace(strings.Join(texts, "\x1f"))), 36)
}
