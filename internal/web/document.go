package web

import (
	"slices"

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
	err := v.queryRun("Document", variables{"document": id, "withErrors": onlyWrong, "correcting": v.Here.Get("correct") != "", "after": v.Here.text("after")})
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
		p.Correction, err = v.correction(p.Sheet, current, p.Document, result.PredictedValues)
	}
	return p, err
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
	correction, err := v.correction(s, o, d, nil)
	return documentPage{Document: d, Sheet: s, Pager: pager, Correction: correction}, err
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
		rows[i].CurrentRows = &r.position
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
