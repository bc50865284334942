package web

import (
	"cmp"

	"github.com/fieldscore/fieldscore/internal/client"
)

// runHeader is what the tabs of a run share. Each tab then asks for its own part of that run.
type runHeader struct {
	*view
	Run       *client.RunOverview
	Baselines client.Baselines
	Dataset   client.RunHeaderExtractNodeDataset

	metrics metricDefinitions
	only    *string // nil if the run is whole
	// These three say which changes are shown.
	allMetrics, withinVariability, colorAll bool
}

// loadRunHeader loads the run that the address names, else the latest full one.
func loadRunHeader(v *view) (runHeader, error) {
	h := runHeader{
		view:              v,
		only:              v.Here.text("only"),
		allMetrics:        v.Here.Has("show", "all"),
		withinVariability: v.Here.Has("show", "variability"),
		colorAll:          v.Here.Has("show", "colour"),
	}
	compare := !v.Here.Has("baseline", "none")
	var baseline *int
	if compare {
		baseline = v.number("baseline")
	}
	data, err := client.RunHeader(v.ctx, v, v.NodeName, v.number("run"), h.only, compare, baseline, h.allMetrics, h.withinVariability, h.colorAll)
	run, err := client.RunOf(client.NodeOf(data, err))
	if err != nil {
		return h, err
	}
	if v.Problems["only"] != "" {
		h.only = nil
	}
	h.Run = &run.Narrow
	h.Baselines = data.ExtractNode.Runs
	h.Dataset = data.ExtractNode.Dataset
	h.metrics = data.MetricDefinitions
	v.setRun(h.Run.Number)
	return h, nil
}

// Unscored reports whether the run only keeps predictions, since none of its documents was annotated.
func (h runHeader) Unscored() bool {
	return h.Run.Status == client.RunStatusCompleted && h.Run.DocumentCount == 0 && h.Run.KeptPredictions > 0 && h.only == nil
}

// Outdated reports whether scoring the run's predictions again could give other figures.
func (h runHeader) Outdated() bool {
	changed := h.Run.DatasetRevision != h.Dataset.Revision || client.Value(h.Run.JudgeUsage).Outdated
	return h.Run.Status == client.RunStatusCompleted && changed && h.Dataset.FullyAnnotated > 0
}

// HasTypes reports whether the run's taxonomy has document types, or its predictions classify the documents.
func (h runHeader) HasTypes() bool {
	return len(h.Run.Evaluated.Definition.Taxonomy.DocumentTypes) > 0 || h.Run.Classification != nil
}

// FilterCompletion returns the address that completes a filter on its fields or documents.
func (h runHeader) FilterCompletion(of string) link {
	to := h.Here.Completion().Set("filter", of)
	if h.Run.Comparison != nil {
		return to.Set("compared", h.Run.Comparison.Baseline.Number)
	}
	return to
}

// changedMetrics lists the columns whose changes can be shown.
func (h runHeader) changedMetrics(shown columns) []client.Metric {
	metrics := []client.Metric{}
	for _, c := range shown {
		if h.allMetrics || h.metrics.isPerformance(c.MetricDefinition) {
			metrics = append(metrics, c.Metric)
		}
	}
	return metrics
}

// metricTable is a tab that has a row of metrics for each field or document.
type metricTable struct {
	runHeader
	Columns columns // all that can be chosen
	Shown   columns
	Pager   *pager
}

func newMetricTable(h runHeader, here link, defaults []string, pageSize int) metricTable {
	all := newColumns(here, h.metrics, defaults)
	return metricTable{h, all, all.Shown(), h.pager("page", cmp.Or(h.pageSize, pageSize))}
}
