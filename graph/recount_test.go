package graph_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

const randomTaxonomy = `
fields: [{name: a, type: text}, {name: b, type: number}, {name: never, type: text}]
groups:
  - {name: party, fields: [{name: c, type: text}]}
  - name: t
    repeating: true
    fields: [{name: x, type: text}, {name: y, type: text}]
    groups: [{name: u, repeating: true, fields: [{name: z, type: text}]}]
  - {name: unused, repeating: true, fields: [{name: w, type: text}]}
`

type object = map[string]any

// randomValues draws from so few values that rows tie and repeat.
func randomValues(r *rand.Rand) object {
	draw := func() any { return []any{nil, "1", "1", "1", "1", "2", "p", []any{"1", "2"}}[r.IntN(8)] }
	rows := func(most int, row func() object) []any {
		list := []any{}
		for range r.IntN(most + 1) {
			list = append(list, row())
		}
		return list
	}
	return object{"a": draw(), "b": draw(), "party": object{"c": draw()}, "t": rows(3, func() object {
		return object{"x": draw(), "y": draw(), "u": rows(2, func() object { return object{"z": draw()} })}
	})}
}

// sample is random annotations and predictions.
type sample struct{ truth, predictions []object }

func randomSample(seed uint64, documents int) (s sample) {
	r := rand.New(rand.NewPCG(seed, 1))
	for i := range documents {
		id := fmt.Sprint("d", i)
		s.truth = append(s.truth, object{"id": id, "tags": []any{fmt.Sprint("tag", r.IntN(3))}, "values": randomValues(r)})
		if r.IntN(10) > 0 {
			s.predictions = append(s.predictions, object{"id": id, "latencyMs": float64(r.IntN(1000)), "values": randomValues(r)})
		}
	}
	return s
}

func (a api) records(records []object) vars {
	var lines []string
	for _, r := range records {
		line, _ := json.Marshal(r)
		lines = append(lines, string(line))
	}
	return a.file(lines...)
}

func (a api) evaluateSample(node string, s sample) {
	a.t.Helper()
	a.get(evaluate, vars{"node": node, "truth": a.records(s.truth), "predictions": a.records(s.predictions), "taxonomy": vars{"text": randomTaxonomy}})
}

// figures has each metric by name; nil for null.
type figures map[string]*float64

var allMetrics = func() string {
	var names []string
	for _, m := range metric.All {
		names = append(names, m.Name)
	}
	return "metrics { " + strings.Join(names, " ") + " }"
}()

type scoredValue struct {
	score.Outcome
	document, field, group string
}

// scoreAll scores the documents with a tag, or all, without the store.
func (s sample) scoreAll(t *testing.T, tag string) (values []scoredValue, documents []string, ix *taxonomy.Index) {
	parsed, err := taxonomy.Parse("taxonomy", []byte(randomTaxonomy))
	if err == nil {
		parsed, _, err = taxonomy.Registry{}.Assign(parsed, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	ix = taxonomy.NewIndex(parsed)
	tree := func(r object) record.Tree {
		text, _ := json.Marshal(r["values"])
		tree, _ := record.FromJSON(text)
		return tree
	}
	for _, truth := range s.truth {
		if tag != "" && truth["tags"].([]any)[0] != tag {
			continue
		}
		document := score.Document{Annotated: tree(truth)}
		if i := slices.IndexFunc(s.predictions, func(p object) bool { return p["id"] == truth["id"] }); i >= 0 {
			document.Predicted = tree(s.predictions[i])
		}
		result, err := score.NewScorer(ix, score.Limits{}).Score(t.Context(), document)
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, truth["id"].(string))
		for _, o := range result.Outcomes {
			values = append(values, scoredValue{o, truth["id"].(string), ix.Field(o.Field).Path, ix.Field(o.Field).Group.Path})
		}
	}
	return values, documents, ix
}

// recount works every metric out from its definition in words, apart from the catalogue.
func recount(values []scoredValue, keep func(scoredValue) bool) figures {
	n := map[score.Kind]float64{}
	asMissing, withErrors, withValues := 0.0, map[string]bool{}, map[string]bool{}
	for _, v := range values {
		if !keep(v) {
			continue
		}
		if n[v.Kind]++; v.AnnotatedAsMissing {
			asMissing++
		}
		if v.Kind != score.Correct && v.Kind != score.CorrectMissing {
			withErrors[v.document] = true
		}
		if len(v.Annotated) > 0 {
			withValues[v.document] = true
		}
	}
	rate := func(a, b float64) *float64 {
		if b == 0 {
			return nil
		}
		return new(100 * a / b)
	}
	correct, errors := n[score.Correct], n[score.Incorrect]+n[score.Missed]+n[score.Extra]
	predicted, annotated := correct+n[score.Incorrect]+n[score.Extra], correct+n[score.Incorrect]+n[score.Missed]
	return figures{
		"correctValues": &correct, "correctMissing": new(n[score.CorrectMissing]), "incorrectValues": new(n[score.Incorrect]),
		"missedPredictions": new(n[score.Missed]), "extraPredictions": new(n[score.Extra]), "totalErrors": &errors,
		"totalPredictions": new(correct + n[score.CorrectMissing] + n[score.Incorrect]), "predictedValues": &predicted,
		"annotatedValues": &annotated, "annotatedAsMissing": &asMissing, "totalAnnotations": new(annotated + asMissing),
		"precision": rate(correct, predicted), "recall": rate(correct, annotated), "f1": rate(2*correct, predicted+annotated),
		"errorRate": rate(errors, annotated+asMissing), "errorRateExcludingMissing": rate(errors-n[score.Extra], annotated),
		"documentsWithErrors": new(float64(len(withErrors))), "annotatedDocuments": new(float64(len(withValues))),
		"percentDocumentsWithErrors": rate(float64(len(withErrors)), float64(len(withValues))),
	}
}

type row struct {
	Key     string
	Metrics figures
}

func meanOf(rows []row, name string) *float64 {
	sum, count := 0.0, 0.0
	for _, r := range rows {
		if v := r.Metrics[name]; v != nil {
			sum, count = sum+*v, count+1
		}
	}
	return new(sum / count)
}

type tables struct {
	Score, SupportedScore, DocumentErrorRate *float64
	Metrics                                  figures
	Fields, FieldGroups, Documents           []row
}

var selectTables = fmt.Sprintf(`score supportedScore documentErrorRate %s fields { items { key: path %[1]s } }
	fieldGroups { key: path %[1]s } documents { items { key: documentId %[1]s } }`, allMetrics)

func TestFiguresFromSQLEqualAPlainRecount(t *testing.T) {
	a := start(t)
	for seed := range uint64(4) {
		s, node := randomSample(seed, 60), fmt.Sprint("n", seed)
		a.evaluateSample(node, s)
		for tag, narrow := range map[string]string{"": "narrow", "tag1": `narrow(tags: ["tag1"])`} {
			values, documents, ix := s.scoreAll(t, tag)
			want := tables{Metrics: recount(values, func(scoredValue) bool { return true })}
			for _, field := range ix.Fields {
				want.Fields = append(want.Fields, row{field.Path, recount(values, func(v scoredValue) bool { return v.field == field.Path })})
			}
			for _, group := range ix.Groups {
				want.FieldGroups = append(want.FieldGroups, row{group.Path, recount(values, func(v scoredValue) bool { return v.group == group.Path })})
			}
			for _, id := range documents {
				want.Documents = append(want.Documents, row{id, recount(values, func(v scoredValue) bool { return v.document == id })})
			}
			supported := slices.DeleteFunc(slices.Clone(want.Fields), func(r row) bool { return *r.Metrics["annotatedValues"] < 10 })
			want.Score, want.SupportedScore, want.DocumentErrorRate = meanOf(want.Fields, "f1"), meanOf(supported, "f1"), meanOf(want.Documents, "errorRate")

			var got tables
			a.into(&got, fmt.Sprintf(`{ extractNode(name: %q) { run { %s { %s } } } }`, node, narrow, selectTables))
			if diff := gocmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-10)); diff != "" {
				t.Fatalf("seed %d, tag %q (-want +got)\n%s", seed, tag, diff)
			}
		}
	}
}

func TestLatencyIsByNearestRank(t *testing.T) {
	a, s := start(t), randomSample(1, 57)
	a.evaluateSample("n", s)
	var latencies []float64
	sum := 0.0
	for _, p := range s.predictions {
		latencies, sum = append(latencies, p["latencyMs"].(float64)), sum+p["latencyMs"].(float64)
	}
	slices.Sort(latencies)
	rank := func(percent float64) float64 { return latencies[int(math.Ceil(percent*float64(len(latencies))/100))-1] }
	a.expect(onRun(`latency { mean p50 p90 p95 p99 max }`), fmt.Sprintf(`{"mean": %v, "p50": %v, "p90": %v, "p95": %v, "p99": %v, "max": %v}`,
		sum/float64(len(latencies)), rank(50), rank(90), rank(95), rank(99), rank(100)))
}

func shuffled(r *rand.Rand, v any) any {
	switch v := v.(type) {
	case object:
		out := object{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out[key] = shuffled(r, v[key])
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, to := range r.Perm(len(v)) {
			out[to] = shuffled(r, v[i])
		}
		return out
	}
	return v
}

func TestTheOrderOfDocumentsAndRowsChangesNoFigure(t *testing.T) {
	a, s := start(t), randomSample(7, 80)
	r := rand.New(rand.NewPCG(7, 2))
	shuffle := func(records []object) []object {
		out := make([]object, len(records))
		for i, to := range r.Perm(len(records)) {
			out[to] = shuffled(r, records[i]).(object)
		}
		return out
	}
	a.evaluateSample("first", s)
	a.evaluateSample("second", sample{shuffle(s.truth), shuffle(s.predictions)})
	var results [2]tables
	for i, node := range []string{"first", "second"} {
		a.into(&results[i], fmt.Sprintf(`{ extractNode(name: %q) { run { %s } } }`, node, selectTables))
		slices.SortFunc(results[i].Documents, func(a, b row) int { return cmp.Compare(a.Key, b.Key) })
	}
	if diff := gocmp.Diff(results[0], results[1]); diff != "" {
		t.Error(diff)
	}
}
