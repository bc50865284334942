package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

const runStatus = "JSONExtractString(body, 'status')"

// runFigure reads a figure from a run's summary. It is null while the run has none; see model.Run.HasFigures.
func runFigure(path string) string {
	return fmt.Sprintf("if(%s = '%s' OR JSONExtractInt(body, 'summary', 'documents') >= %d, JSONExtract(body, 'summary', %s, 'Nullable(Float64)'), NULL)",
		runStatus, model.Completed, model.MinPartialDocuments, path)
}

// RunTerms is the vocabulary of filters on runs.
var RunTerms = metric.Terms.With(
	&metric.Term{Name: "number", Label: "Number", SQL: "id"},
	&metric.Term{Name: "version", Label: "Version", SQL: "JSONExtractInt(body, 'version')"},
	&metric.Term{Name: "score", Label: "Score", SQL: runFigure("'score'")},
	&metric.Term{Name: "supportedScore", Label: "Supported score", SQL: runFigure("'supportedScore'")},
	&metric.Term{Name: "documentErrorRate", Label: "Document error rate", SQL: runFigure("'documentErrorRate'")},
	&metric.Term{Name: "documentCount", Label: "Documents", SQL: "JSONExtractInt(body, 'summary', 'documents')"},
	&metric.Term{Name: "durationMs", Label: "Duration", SQL: fmt.Sprintf("if(%s = '%s', NULL, JSONExtractInt(body, 'durationMs'))", runStatus, model.Running)},
	&metric.Term{Name: "latencyMs", Label: "Latency", SQL: runFigure("'latency', 'mean'")},
)

// RunSortTerms adds what runs can be sorted by but not compared with a number.
var RunSortTerms = RunTerms.With(
	&metric.Term{Name: "name", SQL: "lowerUTF8(JSONExtractString(body, 'name'))"},
	&metric.Term{Name: "status", SQL: runStatus},
	&metric.Term{Name: "startedAt", SQL: "parseDateTime64BestEffort(JSONExtractString(body, 'startedAt'), 6)"},
)

// runKey tells the runs of all nodes apart.
func runKey(node *model.Node, run *model.Run) uint64 { return uint64(node.ID)<<32 | uint64(run.Number) }

// RunLanguage is that of filters on the runs of some nodes. Their model, and their mean cost, are not in their rows.
func RunLanguage(nodes []*model.Node, terms metric.Vocabulary) metric.Language {
	return metric.Language{Terms: terms, Lookup: func(name string) (*metric.Term, error) {
		models := text("model", "key")
		models.Members = []metric.Member{}
		costs := map[uint64]float64{}
		for _, node := range nodes {
			for _, run := range node.Runs {
				models.Members = append(models.Members, member(runKey(node, run), node.ModelOf(run)))
				if cost := run.Summary.Spending.Cost(node.Prices[node.ModelOf(run)]); cost != nil && run.HasFigures() {
					costs[runKey(node, run)] = cost.Mean
				}
			}
		}
		return map[string]*metric.Term{"model": &models, "cost": given("key", &metric.Term{Name: "cost"}, costs), "run": terms.Find("number")}[metric.Fold(name)], nil
	}}
}

// RunQuery asks for runs.
type RunQuery struct {
	// Keep chooses the candidates, by what is not a figure.
	Keep   func(*model.Node, *model.Run) bool
	Filter *metric.Filter
	Order  Order
	Window Window
}

// Runs returns a page of runs for each node. The newest come first unless the query has an order.
func (r *Reader) Runs(ctx context.Context, nodes []*model.Node, q RunQuery) (map[uint32]*Page[*model.Run], error) {
	var (
		result  = map[uint32]*Page[*model.Run]{}
		byKey   = map[uint64]*model.Run{}
		keys    = []uint64{0}
		nodeIDs []uint32
	)
	for _, node := range nodes {
		candidates := []*model.Run{}
		for _, run := range slices.Backward(node.Runs) {
			if q.Keep(node, run) {
				key := runKey(node, run)
				candidates, keys, byKey[key] = append(candidates, run), append(keys, key), run
			}
		}
		result[node.ID], nodeIDs = PageOf(candidates, q.Window), append(nodeIDs, node.ID)
	}
	if q.Filter == nil && q.Order.Term == nil {
		return result, nil
	}
	counts := make([]string, len(metric.Columns))
	for i, column := range metric.Columns {
		counts[i] = runFigure(fmt.Sprintf("'counts', %d", i+1)) + " AS " + column
	}
	p := &db.Params{}
	var key uint64
	return pages(ctx, r, listing{
		name: "runs", columns: "key", owner: "node", owners: nodeIDs, order: q.Order.then("id DESC"), params: p,
		from: fmt.Sprintf(`(SELECT node, id, body, bitShiftLeft(toUInt64(node), 32) + id AS key, %s FROM catalog FINAL
			WHERE node IN %s AND kind = 'RUN') WHERE body != '' AND key IN %s AND %s`,
			strings.Join(counts, ", "), db.Numbers(nodeIDs), db.Numbers(keys), q.Filter.SQL(p.Bind)),
	}, q.Window, []any{&key}, func() *model.Run { return byKey[key] })
}
