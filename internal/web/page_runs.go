package web

import (
	"slices"

	"github.com/fieldscore/fieldscore/internal/client"
)

type runsPage struct {
	*view
	Node    *client.RunsPageExtractNode
	Columns columns
	Pager   *pager
}

// runColumn describes a figure of a run itself as if it were a metric, since the list offers both alike.
func runColumn(key client.RunSortKey, label, description string) client.MetricDefinition {
	return client.MetricDefinition{Metric: client.Metric(key), Category: "Run", Label: label, Description: description}
}

// The pooled metrics stand between these two.
var (
	firstRunColumns = metricDefinitions{
		runColumn(client.RunSortKeyStatus, "Status", "Where the run stands, and its progress while it runs."),
		runColumn(client.RunSortKeyVersion, "Version", "The version that it evaluates, and that version's model."),
		runColumn("MATCHES_CURRENT", "Matches current", "Whether that version's definition is the node's current one."),
		runColumn(client.RunSortKeyScore, "Score", "The mean of the fields' F1."),
		runColumn(client.RunSortKeySupportedScore, "Supported score", "The mean F1 of fields with at least 10 annotated values."),
	}
	lastRunColumns = metricDefinitions{
		runColumn(client.RunSortKeyDocumentErrorRate, "Document error rate", "The mean of the documents' error rates."),
		runColumn(client.RunSortKeyDocumentCount, "Documents", "How many documents it has scored."),
		runColumn(client.RunSortKeyDurationMs, "Duration", "How long it ran."),
		runColumn(client.RunSortKeyLatencyMs, "Latency", "The mean time of an extraction."),
		runColumn(client.RunSortKeyCost, "Cost", "The mean cost of a document."),
		runColumn(client.RunSortKeyStartedAt, "Started", "When it started."),
	}
)

var defaultRunColumns = []string{"status", "version", "matches_current", "score", "supported_score", "document_error_rate", "document_count", "cost", "started_at", "f1"}

func loadRuns(v *view) (runsPage, error) {
	here := v.Here
	pager := v.pager("page", 25)
	data, err := client.RunsPage(v.ctx, v, v.NodeName, client.Enums[client.RunStatus](here.All("status")...), v.number("version"),
		here.text("search"), here.text("filter"), runOrder(sortOrder(here)), pager.size, pager.offset, nil)
	node, err := client.NodeOf(data, err)
	if err != nil {
		return runsPage{}, err
	}
	pager.setTotal(node.Runs.TotalCount)
	pooled := data.MetricDefinitions
	for i := range pooled {
		if pooled[i].Metric == client.MetricF1 { // it stands beside the scores
			pooled[i].Label = "Pooled F1"
		}
	}
	return runsPage{v, node, newColumns(here, slices.Concat(firstRunColumns, pooled, lastRunColumns), defaultRunColumns), pager}, nil
}

func runOrder(order *client.Order) *client.RunOrder {
	if order == nil {
		return nil
	}
	if key := client.RunSortKey(order.Metric); slices.Contains(client.AllRunSortKey, key) {
		return &client.RunOrder{By: &key, Direction: order.Direction}
	}
	return &client.RunOrder{Metric: &order.Metric, Direction: order.Direction}
}

func rerun(f form) (reply, error) {
	data, err := client.Rerun(f.ctx, f.api, f.node, f.number("run"), false)
	return openRun(f.node, data.Rerun.Number), err
}

// rescore leads to what has moved, or to the first figures of a run that had none.
func rescore(f form) (reply, error) {
	data, err := client.RescoreAction(f.ctx, f.api, f.node, f.number("run"))
	if f.Has("first", "true") {
		return openRun(f.node, data.RescoreRun.Number), err
	}
	return reply{Location: f.Node("/run/compare", "run", data.RescoreRun.Number, "baseline", f.Get("run")).String()}, err
}

func cancelRun(f form) (reply, error) {
	_, err := client.CancelRun(f.ctx, f.api, f.node, f.number("run"))
	return say("Run %s was cancelled.", f.Get("run")), err
}

func resumeRun(f form) (reply, error) {
	_, err := client.ResumeRun(f.ctx, f.api, f.node, f.number("run"))
	return say("Run %s continues.", f.Get("run")), err
}

func deleteRun(f form) (reply, error) {
	_, err := client.DeleteRun(f.ctx, f.api, f.node, f.number("run"))
	return say("Run %s was deleted.", f.Get("run")), err
}
