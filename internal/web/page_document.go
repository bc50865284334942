package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/fault"
)

type documentPage struct {
	documentView
	metricDefinitions
	Run *client.RunWithDocument
}

func loadDocument(v *view) (documentPage, error) {
	id := v.Here.Get("document")
	linkedField := v.Here.Get("field")
	linkedRow, err := v.findLinkedRow()
	if err != nil {
		return documentPage{}, err
	}
	onlyWrong := v.Here.Has("rows", "wrong")
	p := documentPage{documentView: documentView{view: v, Pager: v.pager("page", rowsPerPage)}}
	data, err := client.DocumentPage(v.ctx, v, v.NodeName, v.number("run"), id, onlyWrong, p.Pager.size, p.Pager.offset)
	p.Run, err = client.RunOf(client.NodeOf(data, err))
	if err != nil {
		return p, err
	}
	p.metricDefinitions = data.MetricDefinitions
	v.setRun(p.Run.Number)
	result := p.Run.Document
	if result == nil {
		return p, fault.New(fault.NotFound, "run %d has not scored a document %q", p.Run.Number, id)
	}
	rows := result.Rows.Items
	p.Pager.setTotal(result.Rows.TotalCount)
	p.Values = newDocumentValues(newOutline(p.Run.Version.Definition.Taxonomy), rows, v.Here.Has("values", "full"))
	if linkedRow != nil {
		p.Values.mark(*linkedRow, linkedField)
	}
	if onlyWrong { // the API counts all values outside tables as one row
		p.Values.Fields = slices.DeleteFunc(p.Values.Fields, func(c *valueCell) bool { return !c.Wrong() })
	}
	p.Document = result.Document
	if p.Document != nil && result.AnnotationChanged {
		current := newOutline(data.ExtractNode.Definition.Taxonomy).of(p.Document.DocumentType)
		p.Values.noteChanges(current, decodeJSON(client.Value(p.Document.Values)))
	}
	return p, nil
}

// Pencil leads to a field outside tables on the review page.
func (v *view) Pencil(c *valueCell) link {
	return v.Here.Node("/review", "document", v.Here.Get("document"), "run", v.RunNumber, "path", c.Path)
}

// RowPencil leads to a row's first error on the review page, or offers an extra row there.
func (v *view) RowPencil(t *valueTable, row *valueRow) link {
	if len(row.Cells) == 0 {
		return v.Here.Node("/review", "document", v.Here.Get("document"))
	}
	to := v.Pencil(row.Cells[max(0, slices.IndexFunc(row.Cells, (*valueCell).Wrong))]).Set("rows", rowsKey(row.position))
	if row.Annotated == "" {
		return to.Set("path", t.Path, "extra", rowsKey(row.predictedAt))
	}
	return to
}
