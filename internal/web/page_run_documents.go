package web

import (
	"cmp"

	"github.com/fieldscore/fieldscore/internal/client"
)

var defaultDocumentColumns = []string{"f1", "error_rate", "total_errors", "total_annotations", "annotated_values"}

type runDocumentsPage struct {
	metricTable
	Documents []documentRow
}

type documentRow struct {
	client.DocumentRow
	Cells []cell
	Bar   errorBar
}

func loadRunDocuments(v *view) (*runDocumentsPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return nil, err
	}
	const worstFirst = "-error_rate"
	sorted := v.Here.Set("sort", cmp.Or(v.Here.Get("sort"), worstFirst))
	p := &runDocumentsPage{metricTable: newMetricTable(header, sorted, defaultDocumentColumns, 50)}
	statuses := client.Enums[client.DocumentStatus](v.Here.All("status")...)
	if p.Run.Comparison == nil {
		err = p.loadPlain(statuses, sortOrder(sorted))
	} else {
		err = p.loadCompared(statuses, changeOrder(sorted))
	}
	mostErrors := 0
	for _, d := range p.Documents {
		mostErrors = max(mostErrors, d.Metrics.TotalErrors)
	}
	for i, d := range p.Documents {
		p.Documents[i].Bar = newErrorBar(d.Metrics, mostErrors)
	}
	return p, err
}

func (p *runDocumentsPage) loadPlain(statuses []client.DocumentStatus, order *client.Order) error {
	run, err := client.RunOf(client.NodeOf(client.DocumentsTab(p.ctx, p.view, p.NodeName, p.RunNumber, p.only,
		p.Here.text("search"), p.Here.text("filter"), statuses, order, p.Pager.size, p.Pager.offset)))
	if err != nil {
		return err
	}
	p.Pager.setTotal(run.Narrow.Documents.TotalCount)
	for _, d := range run.Narrow.Documents.Items {
		p.add(d, nil)
	}
	return nil
}

func (p *runDocumentsPage) loadCompared(statuses []client.DocumentStatus, order *client.ChangeOrder) error {
	run, err := client.RunOf(client.NodeOf(client.ComparedDocumentsTab(p.ctx, p.view, p.NodeName, p.RunNumber, p.only, p.Run.Comparison.Baseline.Number,
		p.changedMetrics(p.Shown), p.allMetrics, p.withinVariability, p.colorAll,
		p.Here.text("search"), p.Here.text("filter"), statuses, order, p.Pager.size, p.Pager.offset)))
	if err != nil {
		return err
	}
	documents := client.Value(run.Narrow.Comparison).Documents
	p.Pager.setTotal(documents.TotalCount)
	for _, d := range documents.Items {
		p.add(d.Result, d.Changes)
	}
	return nil
}

func (p *runDocumentsPage) add(d client.DocumentRow, changes []client.Delta) {
	p.Documents = append(p.Documents, documentRow{DocumentRow: d, Cells: p.Shown.cells(d.Metrics, d.Rating, changes)})
}
