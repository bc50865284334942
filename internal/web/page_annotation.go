package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

func loadAnnotation(v *view) (documentView, error) {
	id := v.Here.Get("document")
	node, err := client.NodeOf(client.AnnotationPage(v.ctx, v, v.NodeName, id))
	if err != nil {
		return documentView{}, err
	}
	p := documentView{view: v, Document: node.Dataset.Document, Pager: v.pager("page", rowsPerPage)}
	if p.Document == nil {
		return p, fault.New(fault.NotFound, "the dataset has no document %q", id)
	}
	o := newOutline(node.Definition.Taxonomy).of(p.Document.DocumentType)
	rows := annotatedRows(p.Pager, o, decodeJSON(client.Value(p.Document.Values)))
	p.Values = newDocumentValues(o, rows, v.Here.Has("values", "full"))
	p.Correction, err = v.correction(p.Values, o, id, nil)
	return p, err
}

// annotatedRows returns a page of an annotation in the shape of a run's rows, with no predictions.
func annotatedRows(pager *pager, o outline, values any) (rows []client.AlignedRow) {
	type row struct {
		fields   []*placedField
		position []int
	}
	var all []row
	seen := map[*client.OutlineGroup]bool{}
	for _, at := range slices.Concat(o.within(nil), o.fields) {
		if !seen[at.table] {
			seen[at.table] = true
			fields := o.within(at.table)
			for _, position := range at.positions(values, []int{}) {
				all = append(all, row{fields, position})
			}
		}
	}
	for i, r := range cut(pager, all) {
		aligned := client.AlignedRow{Number: pager.From() + i, CurrentRows: r.position}
		for _, at := range r.fields {
			value := client.AlignedValue{Field: client.AlignedValueField{FieldId: at.FieldId}, AnnotatedRows: r.position}
			if at.depth > 0 {
				value.AnnotatedRow = &r.position[at.depth-1]
			}
			texts := allWritten(at.follow(values, r.position))
			if len(texts) == 0 {
				texts = []string{""}
			}
			for _, text := range texts {
				value.Annotated = client.Optional(text)
				aligned.Predictions = append(aligned.Predictions, value)
			}
		}
		rows = append(rows, aligned)
	}
	return rows
}

func setState(f form) (reply, error) {
	state := client.Enum[client.AnnotationState](f.Get("state"))
	_, err := client.SetAnnotationState(f.ctx, f.api, f.node, []string{f.Get("document")}, state)
	return say("The document counts as %s.", format.State(state)), err
}

func confirmMissing(f form) (reply, error) {
	data, err := client.ConfirmMissing(f.ctx, f.api, f.node, f.Get("field"), f.All("document"))
	return say("%s is confirmed as missing in %s.", f.Get("field"), format.Plural(data.ConfirmMissing.Updated, "document")), err
}
