package web

import (
	"slices"
	"strings"
)

func loadNodes(v *view) (any, error) {
	a, err := v.query("Nodes", variables{"search": v.Here.text("search"), "after": v.Here.text("after")})
	if err != nil {
		return nil, err
	}
	return a.ExtractNodes, nil
}

func loadNewNode(*view) (any, error) { return nil, nil }

func loadNode(v *view) (any, error) {
	if _, err := v.queryNode("Node", variables{}); err != nil {
		return nil, err
	}
	var data struct {
		Trend   *lineChart
		Pinned  []version // published or starred
		Changes []difference
		Pager   pager
	}
	if health := v.Node.Health; health != nil {
		runs := health.Trend
		data.Trend = trendChart("Score and pooled F1 by run", runs,
			func(r run) link { return v.Here.Node("/run", "run", r.Number) },
			[]string{"Score", "Pooled F1"}, func(i int) []*float64 { return []*float64{runs[i].Score, runs[i].Metrics["f1"]} })
	}
	pin := func(candidate *version) {
		if candidate != nil && !slices.ContainsFunc(data.Pinned, func(p version) bool { return p.Number == candidate.Number }) {
			data.Pinned = append(data.Pinned, *candidate)
		}
	}
	pin(v.Node.Live)
	pin(v.Node.Staging)
	for _, starred := range v.Node.Versions.Items {
		pin(&starred)
	}
	data.Changes, data.Pager = paginate(v.Here, v.Node.UnevaluatedChanges, 10)
	return data, nil
}

// runColumns are the figures of a run itself. The list of runs offers the pooled metrics beside them.
var runColumns = []metricDefinition{
	{Metric: "STATUS", Label: "Status", Description: "Where the run stands, and its progress while it runs."},
	{Metric: "VERSION", Label: "Version", Description: "The version that it evaluates, and that version's model."},
	{Metric: "MATCHES_CURRENT", Label: "Matches current", Description: "Whether that version's definition is the node's current one."},
	{Metric: "SCORE", Label: "Score", Description: "The mean of the fields' F1."},
	{Metric: "SUPPORTED_SCORE", Label: "Supported score", Description: "The mean F1 of fields with at least 10 annotated values."},
	{Metric: "DOCUMENT_ERROR_RATE", Label: "Document error rate", Description: "The mean of the documents' error rates."},
	{Metric: "DOCUMENT_COUNT", Label: "Documents", Description: "How many documents it has scored."},
	{Metric: "DURATION_MS", Label: "Duration", Description: "How long it ran."},
	{Metric: "LATENCY_MS", Label: "Latency", Description: "The mean time of an extraction."},
	{Metric: "STARTED_AT", Label: "Started", Description: "When it started."},
}

var defaultRunColumns = []string{"status", "version", "matches_current", "score", "supported_score", "document_error_rate", "document_count", "started_at", "f1"}

func loadRuns(v *view) (any, error) {
	here := v.Here
	vars := variables{
		"status": here.enums("status"), "version": here.number("version"),
		"search": here.text("search"), "filter": here.text("filter"), "after": here.text("after"),
	}
	if by, direction := sortOrder(here, ""); slices.ContainsFunc(runColumns, func(c metricDefinition) bool { return c.Metric == by }) {
		vars["order"] = variables{"by": by, "direction": direction}
	} else if by != "" {
		vars["order"] = variables{"metric": by, "direction": direction}
	}
	if _, err := v.queryNode("Runs", vars); err != nil {
		return nil, err
	}
	offered := slices.Clone(runColumns)
	for i := range offered {
		offered[i].Category = "Run"
	}
	// The pooled F1 belongs beside the scores.
	pooled := slices.Clone(v.Metrics)
	pooled[slices.Index(pooled, v.Metric("f1"))].Label = "Pooled F1"
	afterScores := slices.IndexFunc(offered, func(c metricDefinition) bool { return c.Metric == "DOCUMENT_ERROR_RATE" })
	return newColumns(here, slices.Insert(offered, afterScores, pooled...), defaultRunColumns), nil
}

func loadNewRun(v *view) (any, error) { return v.queryNode("NewRun", variables{}) }

func loadTaxonomy(v *view) (any, error) {
	if _, err := v.queryNode("Taxonomy", variables{"edit": v.CanWrite && v.Here.Has("edit", "1")}); err != nil {
		return nil, err
	}
	type row struct {
		Group *group
		Field *field
	}
	var rows []row
	search := strings.ToLower(strings.TrimSpace(v.Here.Get("search")))
	for _, g := range v.Node.Definition.Taxonomy.Groups {
		for _, f := range g.Fields {
			if strings.Contains(strings.ToLower(f.Path), search) {
				rows = append(rows, row{g, f})
			}
		}
	}
	shown, pager := paginate(v.Here, rows, fieldsPerPage)
	return dict("Rows", shown, "Pager", pager), nil
}

func loadVersions(v *view) (any, error) {
	vars := variables{"after": v.Here.text("after"), "from": v.Here.number("from"), "to": v.Here.number("to")}
	vars["differ"] = vars["from"] != nil
	if _, err := v.queryNode("Versions", vars); err != nil {
		return nil, err
	}
	shown, pager := paginate(v.Here, v.Node.VersionDifference, 50)
	return dict("Changes", shown, "Pager", pager), nil
}

func loadDataset(v *view) (any, error) {
	here := v.Here
	return v.queryNode("Dataset", variables{
		"search": here.text("search"), "tags": here.texts("tag"), "states": here.enums("state"), "after": here.text("after"),
	})
}

func loadSuspects(v *view) (any, error) {
	return v.queryNode("Suspects", variables{"after": v.Here.text("after")})
}
