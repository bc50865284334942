package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
)

const fieldsPerPage = 100

var defaultFieldColumns = append(slices.Clone(defaultDocumentColumns), "documents_with_errors", "annotated_documents")

type runFieldsPage struct {
	metricTable
	QuickFilters []client.QuickFilter
	Groups       []groupRow

	// mostErrors are those of the worst field on any page, which fill a bar.
	mostErrors int
	types      []client.TypeResult
}

type groupRow struct {
	client.GroupRow
	Cells  []cell
	Fields []fieldRow
	// Opens is the document type whose rows start here, if any.
	Opens *typeRow
}

// typeRow pools all values of a type. The API's group of that name has only the fields that lie directly in it.
type typeRow struct {
	client.TypeResult
	Cells []cell
}

// TypeName is that of the document type that the group is or lies in; empty outside types.
func (g groupRow) TypeName() string { return client.Value(g.Group.DocumentType).Name }

type fieldRow struct {
	client.FieldRow
	Cells []cell
	Bar   errorBar
}

func loadRunFields(v *view) (*runFieldsPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return nil, err
	}
	p := &runFieldsPage{metricTable: newMetricTable(header, v.Here, defaultFieldColumns, fieldsPerPage)}
	quick := client.Enums[client.QuickFilterKind](v.Here.All("quick")...)
	if p.Run.Comparison == nil {
		return p, p.loadPlain(quick)
	}
	return p, p.loadCompared(quick)
}

func (p *runFieldsPage) loadPlain(quick []client.QuickFilterKind) error {
	run, err := client.RunOf(client.NodeOf(client.FieldsTab(p.ctx, p.view, p.NodeName, p.RunNumber, p.only,
		p.Here.text("search"), p.Here.text("filter"), quick, sortOrder(p.Here), p.Pager.size, p.Pager.offset)))
	if err != nil {
		return err
	}
	p.QuickFilters = run.Narrow.QuickFilters
	p.types = run.Narrow.DocumentTypes
	total := 0
	for _, group := range run.Narrow.FieldGroups {
		for _, field := range group.Fields {
			total++
			p.mostErrors = max(p.mostErrors, field.Metrics.TotalErrors)
		}
	}
	if total == p.Pager.size || p.Pager.offset > 0 { // only a list of several pages is worth another query
		all, err := client.RunOf(client.NodeOf(client.WorstField(p.ctx, p.view, p.NodeName, p.RunNumber, p.only, p.Here.text("search"), p.Here.text("filter"), quick)))
		if err != nil {
			return err
		}
		total = all.Narrow.Fields.TotalCount
		for _, worst := range all.Narrow.Fields.Items {
			p.mostErrors = worst.Metrics.TotalErrors
		}
	}
	p.Pager.setTotal(total)
	for _, group := range run.Narrow.FieldGroups {
		var fields []fieldRow
		for _, field := range group.Fields {
			fields = append(fields, p.newFieldRow(field, nil))
		}
		p.addGroup(group.GroupRow, nil, fields)
	}
	return nil
}

func (p *runFieldsPage) loadCompared(quick []client.QuickFilterKind) error {
	run, err := client.RunOf(client.NodeOf(client.ComparedFieldsTab(p.ctx, p.view, p.NodeName, p.RunNumber, p.only, p.Run.Comparison.Baseline.Number,
		p.changedMetrics(p.Shown), p.allMetrics, p.withinVariability, p.colorAll,
		p.Here.text("search"), p.Here.text("filter"), quick, changeOrder(p.Here), p.Pager.size, p.Pager.offset)))
	if err != nil {
		return err
	}
	comparison := client.Value(run.Narrow.Comparison)
	p.QuickFilters = comparison.QuickFilters
	p.types = run.Narrow.DocumentTypes
	p.Pager.setTotal(comparison.Worst.TotalCount)
	for _, worst := range comparison.Worst.Items {
		p.mostErrors = worst.Result.Metrics.TotalErrors
	}
	for _, group := range comparison.FieldGroups {
		var fields []fieldRow
		for _, field := range group.Fields {
			fields = append(fields, p.newFieldRow(field.Result, field.Changes))
		}
		p.addGroup(group.Result, group.Changes, fields)
	}
	return nil
}

func (p *runFieldsPage) newFieldRow(field client.FieldRow, changes []client.Delta) fieldRow {
	return fieldRow{field, p.Shown.cells(field.Metrics, field.Rating, changes), newErrorBar(field.Metrics, p.mostErrors)}
}

func (p *runFieldsPage) addGroup(group client.GroupRow, changes []client.Delta, fields []fieldRow) {
	if len(fields) == 0 {
		return
	}
	row := groupRow{GroupRow: group, Cells: p.Shown.cells(group.Metrics, group.Rating, changes), Fields: fields}
	if len(p.Groups) == 0 || p.Groups[len(p.Groups)-1].TypeName() != row.TypeName() {
		at := slices.IndexFunc(p.types, func(t client.TypeResult) bool { return t.Name != nil && *t.Name == row.TypeName() })
		if at >= 0 {
			row.Opens = &typeRow{p.types[at], p.Shown.cells(p.types[at].Metrics, nil, nil)}
		}
	}
	p.Groups = append(p.Groups, row)
}
