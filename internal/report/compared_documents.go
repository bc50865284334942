package report

import (
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/report/table"
)

// ComparedDocuments prints how one metric of each document changed.
func (p *Printer) ComparedDocuments(documents []client.ComparedDocumentRow, m *metric.Metric) {
	columns := []table.Column{
		{Title: "Document", Wrap: true}, {Title: m.Label + " before", Right: true}, {Title: "After", Right: true}, {Title: "Change", Right: true},
	}
	list(p, documents, columns, func(d client.ComparedDocumentRow) []table.Cell {
		after := d.Change.After
		if d.Change.Baseline == nil && after == nil {
			after = d.Change.Value
		}
		change := deltaCell(m, d.Change.Delta).In(coloured(&d.Change.Direction).Style)
		return []table.Cell{table.Text(d.Result.DocumentId), metricCell(m, d.Change.Before), metricCell(m, after), change}
	})
}
