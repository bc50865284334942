package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const fieldsPerPage = 100

var (
	defaultDocumentColumns = []string{"f1", "error_rate", "total_errors", "total_annotations", "annotated_values"}
	defaultFieldColumns    = append(slices.Clone(defaultDocumentColumns), "documents_with_errors", "annotated_documents")
)

// changeVariables say what a run is compared with and which changes are shown.
func changeVariables(here link) variables {
	vars := variables{
		"allMetrics": here.Has("show", "all"), "withinVariability": here.Has("show", "variability"), "colorAll": here.Has("show", "colour"),
	}
	if !here.Has("baseline", "none") {
		vars["baseline"] = here.number("baseline")
	}
	return vars
}

// changedMetrics lists the columns whose changes can be shown.
func (v *view) changedMetrics(defaults []string) []any {
	names := []any{}
	for _, c := range newColumns(v.Here, v.Metrics, defaults).Shown() {
		if v.Here.Has("show", "all") || v.performance(c.metricDefinition) {
			names = append(names, c.Metric)
		}
	}
	return names
}

// queryRunTab is queryRun for the pages that share the run's header.
func (v *view) queryRunTab(operation string, own variables) error {
	vars := changeVariables(v.Here)
	vars["tags"], vars["compare"] = v.Here.texts("tag"), !v.Here.Has("baseline", "none")
	maps.Copy(vars, own)
	return v.queryRun(operation, vars)
}

// resultRow is a field or a document in a table of metrics.
type resultRow struct {
	Field    *fieldResult
	Document *documentResult
	Group    *groupRow
	Cells    []cell
	Bar      errorBar
}

type groupRow struct {
	*groupResult
	Cells []cell
}

type resultTable struct {
	Columns columns
	Rows    []resultRow
	Pager   pager
}

// Headings returns the columns that are shown, and notes those in which a row of this page has a change.
func (t resultTable) Headings() columns {
	shown := t.Columns.Shown()
	for _, row := range t.Rows {
		for i := range shown {
			shown[i].Changes = shown[i].Changes || row.Cells[i].Delta != nil || (row.Group != nil && row.Group.Cells[i].Delta != nil)
		}
	}
	return shown
}

func loadRunFields(v *view) (any, error) {
	here := v.Here
	vars := variables{
		"search": here.text("search"), "filter": here.text("filter"), "quick": here.enums("quick"),
		"metrics": v.changedMetrics(defaultFieldColumns),
	}
	if by, direction := sortOrder(here, ""); by != "" {
		vars["order"] = variables{"metric": by, "direction": direction}
		vars["changeOrder"] = variables{"metric": by, "direction": direction, "by": "VALUE"}
	}
	err := v.queryRunTab("RunFields", vars)
	if err == nil && v.Run.Comparison == nil && v.Run.FieldGroups == nil { // there is no run to compare with
		vars["compare"] = false
		err = v.queryRunTab("RunFields", vars)
	}
	if err != nil {
		return nil, err
	}

	table := resultTable{Columns: newColumns(v.Here, v.Metrics, defaultFieldColumns)}
	shown, most := table.Columns.Shown(), 0.0
	for _, g := range v.Run.groups() {
		heading := &groupRow{&g, shown.cells(g.Metrics, g.Rating, g.changes)}
		for i, f := range g.Fields {
			table.Rows = append(table.Rows, resultRow{Field: &g.Fields[i], Group: heading})
			most = max(most, f.Metrics.count("totalErrors"))
		}
	}
	table.Rows, table.Pager = paginate(v.Here, table.Rows, fieldsPerPage)
	for i, row := range table.Rows {
		f := row.Field
		table.Rows[i].Cells, table.Rows[i].Bar = shown.cells(f.Metrics, f.Rating, f.changes), newErrorBar(f.Metrics, most)
	}
	return table, nil
}

// GivenName is the run's name, unless that only repeats its number.
func (r *run) GivenName() string {
	if r.Name == fmt.Sprint("Run ", r.Number) {
		return ""
	}
	return r.Name
}

// groups returns the run's groups, with their changes if it is compared.
func (r *run) groups() []groupResult {
	if r.Comparison == nil {
		return r.FieldGroups
	}
	var groups []groupResult
	for _, g := range r.Comparison.FieldGroups {
		g.Result.changes = g.Changes
		for _, f := range g.Fields {
			f.Result.changes = f.Changes
			g.Result.Fields = append(g.Result.Fields, f.Result)
		}
		groups = append(groups, g.Result)
	}
	return groups
}

func loadRunDocuments(v *view) (any, error) {
	const worstFirst = "-error_rate"
	here := v.Here
	by, direction := sortOrder(here, worstFirst)
	err := v.queryRunTab("RunDocuments", variables{
		"search": here.text("search"), "filter": here.text("filter"), "status": here.enums("status"),
		"order": variables{"metric": by, "direction": direction}, "after": here.text("after"),
	})
	if err != nil {
		return nil, err
	}
	documents := v.Run.Documents
	changes, err := v.documentChanges(documents.Items)
	if err != nil {
		return nil, err
	}

	sorted := v.Here.Set("sort", cmp.Or(here.Get("sort"), worstFirst))
	table := resultTable{Columns: newColumns(sorted, v.Metrics, defaultDocumentColumns), Pager: documents.Pager(v.Here, "after")}
	shown, most := table.Columns.Shown(), 0.0
	for _, d := range documents.Items {
		most = max(most, d.Metrics.count("totalErrors"))
	}
	for _, d := range documents.Items {
		table.Rows = append(table.Rows, resultRow{
			Document: &d, Cells: shown.cells(d.Metrics, d.Rating, changes[d.DocumentID]), Bar: newErrorBar(d.Metrics, most),
		})
	}
	return table, nil
}

// documentChanges asks apart from the page's list, which also has the documents that are not compared.
func (v *view) documentChanges(documents []documentResult) (map[string][]change, error) {
	if v.Run.Comparison == nil || len(documents) == 0 {
		return nil, nil
	}
	vars := changeVariables(v.Here)
	vars["node"], vars["run"], vars["baseline"] = v.Node.Name, v.Run.Number, v.Run.Comparison.Baseline.Number
	vars["documents"] = list(documents, func(d documentResult) string { return d.DocumentID })
	vars["metrics"] = v.changedMetrics(defaultDocumentColumns)
	a, err := v.query("DocumentChanges", vars)
	if err != nil {
		return nil, err
	}
	changes := map[string][]change{}
	if n := a.ExtractNode; n != nil && n.Run != nil && n.Run.Comparison != nil {
		for _, d := range n.Run.Comparison.Documents.Items {
			changes[d.DocumentID] = d.Changes
		}
	}
	return changes, nil
}

func loadRunInsights(v *view) (any, error) {
	if err := v.queryRunTab("RunInsights", variables{"slicesAfter": v.Here.text("slicesAfter")}); err != nil {
		return nil, err
	}
	shown, pager := paginate(v.Here, v.Run.Diagnoses, 10)
	return dict("Diagnoses", shown, "Pager", pager), nil
}

func loadComparison(v *view) (any, error) {
	here := v.Here
	metric, kind := strings.ToUpper(cmp.Or(here.Get("metric"), "f1")), strings.ToUpper(cmp.Or(here.Get("kind"), "broken"))
	chosen, worstFirst := v.Metric(metric), "ASC"
	if chosen.HigherIsBetter != nil && !*chosen.HigherIsBetter {
		worstFirst = "DESC"
	}
	err := v.queryRunTab("RunComparison", variables{
		"metric": metric, "worstFirst": worstFirst, "search": here.text("search"), "filter": here.text("filter"), "fieldsAfter": here.text("fieldsAfter"),
		"kind": kind, "field": here.text("field"), "after": here.text("after"),
	})
	if err != nil || v.Run.Comparison == nil {
		return nil, err
	}
	tested := slices.DeleteFunc(slices.Clone(v.Metrics), func(d metricDefinition) bool { return !v.performance(d) })
	c := v.Run.Comparison
	rows := []forestRow{{Label: "Score", Change: c.Score}, {Label: chosen.Label + ", pooled", Change: c.Pooled}}
	for _, f := range c.Fields.Items {
		rows = append(rows, forestRow{Label: f.Path, Field: f.Path, OtherRules: f.OtherRules, Change: f.Change})
	}
	return dict("Forest", newForest(rows), "Metric", chosen, "Tested", tested, "Kind", kind), nil
}

func loadField(v *view) (any, error) {
	here := v.Here
	outcomes := here.enums("outcome")
	if outcomes == nil {
		outcomes = []any{"INCORRECT", "MISSED", "EXTRA"}
	}
	err := v.queryRun("Field", variables{
		"field": here.Get("field"), "tags": here.texts("tag"), "outcomes": outcomes, "reasons": here.enums("reason"),
		"after": here.text("after"), "slicesAfter": here.text("slicesAfter"),
	})
	if err != nil {
		return nil, err
	}
	f := v.Run.Field
	if f == nil {
		return nil, fault.New(fault.NotFound, "run %d has no figures yet", v.Run.Number)
	}
	runs := make([]run, len(f.Trend))
	for i, p := range f.Trend {
		runs[i] = p.Run
	}
	trend := trendChart("F1, precision and recall by run", runs,
		func(r run) link { return v.Here.Node("/field", "run", r.Number, "field", f.Path) },
		[]string{v.Metric("f1").Label, v.Metric("precision").Label, v.Metric("recall").Label},
		func(i int) []*float64 {
			m := f.Trend[i].Metrics
			return []*float64{m["f1"], m["precision"], m["recall"]}
		})
	return trend, nil
}
