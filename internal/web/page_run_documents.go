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
	run, err := client.RunOf(client.NodeOf(client.DocumentsTab(v.ctx, v, v.NodeName, v.RunNumber, p.only,
		v.Here.text("search"), v.Here.text("filter"), statuses, sortOrder(sorted), p.Pager.size, p.Pager.offset)))
	if err != nil {
		return nil, err
	}
	documents := run.Narrow.Documents
	p.Pager.setTotal(documents.TotalCount)
	var ids []string
	mostErrors := 0
	for _, d := range documents.Items {
		ids = append(ids, d.DocumentId)
		mostErrors = max(mostErrors, d.Metrics.TotalErrors)
	}
	changes, err := p.loadChanges(ids)
	for _, d := range documents.Items {
		p.Documents = append(p.Documents, documentRow{d, p.Shown.cells(d.Metrics, d.Rating, changes[d.DocumentId]), newErrorBar(d.Metrics, mostErrors)})
	}
	return p, err
}

// loadChanges asks apart from the page's list, which also has the documents that are not compared.
func (p *runDocumentsPage) loadChanges(ids []string) (map[string][]client.Delta, error) {
	if p.Run.Comparison == nil || len(ids) == 0 {
		return nil, nil
	}
	run, err := client.RunOf(client.NodeOf(client.DocumentChanges(p.ctx, p.view, p.NodeName, p.RunNumber, p.only, p.Run.Comparison.Baseline.Number,
		ids, p.Pager.size, p.changedMetrics(p.Shown), p.allMetrics, p.withinVariability, p.colorAll)))
	if err != nil {
		return nil, err
	}
	changes := map[string][]client.Delta{}
	for _, d := range client.Value(run.Narrow.Comparison).Documents.Items {
		changes[d.DocumentId] = d.Changes
	}
	return changes, nil
}
