package graph_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

const likeForLikeFigures = `documentsCompared changedCounts { fixed broken stillWrong }
	score { ...Paired } documentErrorRate { ...Paired } changes { ...Paired }
	fieldGroups { changes { ...Paired } fields { changes { ...Paired } } }
	documents(orderBy: {metric: F1, by: BEFORE}) { items { documentId changes { ...Paired } } }
	changedPredictions(first: 1000) { items { kind documentId field { path } annotatedRows annotated before after } }`

// A comparison across changed annotations must give what a comparison with a rerun of the baseline gives.
func TestARescoredBaselineEqualsItsRerun(t *testing.T) {
	shards := enginetest.Cluster(t, "two", 2)
	for seed, a := range []api{start(t), start(t, apptest.With(func(c *config.Server) { c.Database, c.Cluster = shards[0].Options(), "two" }))} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		values := func(key string) string {
			word := func() string { return []string{`"x"`, `"x"`, `"x"`, `"y"`, `"z"`, `null`}[random.IntN(6)] }
			rows := make([]string, random.IntN(4))
			for i := range rows {
				rows[i] = fmt.Sprintf(`{"c": %s, "d": %s}`, word(), word())
			}
			return fmt.Sprintf(`"values": {%q: %s, "b": %s, "rows": [%s]}`, key, word(), word(), strings.Join(rows, ","))
		}
		tags := func(i int) string { return fmt.Sprintf(`"tags": ["t%d"], `, i%2) }
		a.withTruth(`{fields: [a, b], groups: [{name: rows, repeating: true, fields: [c, d]}]}`, a.numbered(40, func(i int) string { return tags(i) + values("a") }))
		a.predict(a.numbered(38, func(int) string { return values("a") }))
		a.get(`mutation { editTaxonomy(node: "n", edits: [{changeField: {path: "a", name: "renamed"}}]) { name } }`)
		a.get(commit, vars{"in": a.numbered(25, func(int) string { return values("renamed") })})
		a.predict(a.numbered(40, func(int) string { return values("renamed") }))
		a.get(`mutation { rerun(node: "n", number: 1) { number } }`)
		a.settle()
		for _, narrowing := range []string{`tags: null`, `tags: ["t1"]`} {
			against := func(baseline int) any {
				return a.get(onNode(fmt.Sprintf(`run(number: 2) { narrow(%s) { comparison(baseline: %d) { %s } } }`, narrowing, baseline, likeForLikeFigures)) +
					` fragment Paired on MetricChange { before after delta verdict interval { low high } }`)
			}
			if diff := cmp.Diff(against(3), against(1), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
				t.Errorf("seed %d, %s (-rerun +rescored)\n%.3000s", seed, narrowing, diff)
			}
		}
	}
}

func TestAReadOnlyServerHasTheUsualComparisonRescored(t *testing.T) {
	database := enginetest.Options(t)
	on := func(readOnly bool) apptest.Option {
		return apptest.With(func(c *config.Server) { c.Database, c.Temporary, c.ReadOnly = database, false, readOnly })
	}
	writer := start(t, on(false))
	reader := start(t, on(true))
	all := func(right bool) vars { return writer.numbered(3, func(int) string { return `"a": ` + word(right) }) }
	writer.get(evaluate, vars{"truth": all(false), "predictions": all(true)})
	writer.get(evaluate, vars{"truth": all(true), "predictions": all(true)})
	const figures = `{ documentsCompared documentsRescored leftOut { annotationsChanged } }`
	reader.shows(onRun(`comparison `+figures), `3 3 0`)

	backwards := onNode(`run(number: 1) { comparison(baseline: 2) ` + figures + ` }`)
	reader.shows(backwards, `0 0 3`)
	writer.shows(backwards, `3 3 0`)
	reader.shows(backwards, `3 3 0`)
	// The baseline's own figures are as they were.
	reader.shows(onNode(`run(number: 1) { score documents { totalCount } predictions { totalCount } fields { items { metrics { f1 } } } }`), `0 3 3 [0]`)
}
