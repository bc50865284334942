package graph_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// tally is the counts of one field in one document.
type tally struct{ CorrectValues, PredictedValues, AnnotatedValues, TotalErrors, TotalAnnotations float64 }

// tallies has those of a run, by document and path.
type tallies map[string]map[string]tally

func (a api) tallies(number int) tallies {
	var fields []struct {
		Path      string
		Documents []struct {
			DocumentID string
			Metrics    tally
		}
	}
	a.into(&fields, onNode(fmt.Sprintf(`run(number: %d) { fields { items { path documents(first: 200) { items { documentId
		metrics { correctValues predictedValues annotatedValues totalErrors totalAnnotations } } } } } }`, number)))
	run := tallies{}
	for _, field := range fields {
		for _, d := range field.Documents {
			if run[d.DocumentID] == nil {
				run[d.DocumentID] = map[string]tally{}
			}
			run[d.DocumentID][field.Path] = d.Metrics
		}
	}
	return run
}

// figuresOn gives the F1 of each field and group, and the run's figures, on some documents, which may repeat.
func (run tallies) figuresOn(ids []string) map[string]float64 {
	sums, fields := map[string][2]float64{}, map[string]bool{}
	add := func(key string, part, whole float64) {
		sums[key] = [2]float64{sums[key][0] + part, sums[key][1] + whole}
	}
	for _, id := range ids {
		var errors, annotations float64
		for path, c := range run[id] {
			group := path[:max(strings.LastIndex(path, "."), 0)]
			for _, key := range []string{path, "group " + group, "pooled"} {
				add(key, 2*c.CorrectValues, c.PredictedValues+c.AnnotatedValues)
			}
			errors, annotations, fields[path] = errors+c.TotalErrors, annotations+c.TotalAnnotations, true
		}
		add("errors", errors/annotations, 1)
	}
	for path := range fields {
		if sum := sums[path]; sum[1] > 0 {
			add("score", sum[0]/sum[1], 1)
		}
	}
	figures := map[string]float64{}
	for key, sum := range sums {
		figures[key] = 100 * sum[0] / sum[1]
	}
	return figures
}

type bounds struct{ Low, High float64 }

type testedChange struct {
	Delta    float64
	Interval *bounds
}

// testedChanges returns the API's changes under the keys of figuresOn.
func (a api) testedChanges() map[string]testedChange {
	var got struct {
		Score, Pooled, Errors testedChange
		Fields, Groups        []struct {
			Path   string
			Change testedChange
		}
	}
	a.into(&got, onComparison(fmt.Sprintf(`score %s pooled: change %[1]s errors: documentErrorRate %[1]s
		fields { items { path change %[1]s } } groups: fieldGroups { path change %[1]s }`, `{ delta interval { low high } }`)))
	changes := map[string]testedChange{"score": got.Score, "pooled": got.Pooled, "errors": got.Errors}
	for _, field := range got.Fields {
		changes[field.Path] = field.Change
	}
	for _, group := range got.Groups {
		changes["group "+group.Path] = group.Change
	}
	return changes
}

// having returns the documents in which some run has a figure.
func having(key string, ids []string, runs ...tallies) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return !slices.ContainsFunc(runs, func(run tallies) bool {
			figure, found := run.figuresOn([]string{id})[key]
			return found && !math.IsNaN(figure)
		})
	})
}

func TestIntervalsEqualAPlainJackknife(t *testing.T) {
	const documents = 150
	a, r := start(t), rand.New(rand.NewPCG(4, 0))
	draw := func(right float64) vars {
		return a.numbered(documents, func(i int) string {
			rows := make([]string, i%5)
			if i == 70 {
				rows = make([]string, 1100) // counts that need a second word
			}
			for row := range rows {
				rows[row] = fmt.Sprintf(`{"key": "k%d", "n": %s}`, row, word(r.Float64() < right))
			}
			members := fmt.Sprintf(`"a": %s, "rows": [%s]`, word(r.Float64() < right), strings.Join(rows[r.IntN(1+int((1-right)*float64(len(rows)))):], ","))
			if i == 3 || i%13 == 0 && right < 1 {
				members += `, "rare": "x"`
			}
			if i == 99 {
				members += `, "once": ` + word(right > 0.6)
			}
			return members
		})
	}
	a.withTruth(`{fields: [{name: a}, {name: rare}, {name: once}], groups: [{name: rows, repeating: true, fields: [{name: key}, {name: n}]}]}`, draw(1))
	a.predict(draw(0.7))
	a.predict(draw(0.5))
	before, after := a.tallies(1), a.tallies(2)
	ids := make([]string, documents)
	left := map[string]map[string]float64{}
	for i := range ids {
		ids[i] = fmt.Sprint("d", i)
	}
	deltas := func(ids []string) map[string]float64 {
		figures := after.figuresOn(ids)
		for key, was := range before.figuresOn(ids) {
			figures[key] -= was
		}
		return figures
	}
	for i, id := range ids {
		left[id] = deltas(slices.Delete(slices.Clone(ids), i, i+1))
	}
	for key, change := range a.testedChanges() {
		var values []float64
		for _, id := range having(key, ids, before, after) {
			values = append(values, left[id][key])
		}
		n, delta := float64(len(values)), deltas(ids)[key]
		if key == "once" || key == "rare" {
			continue // one rests on a single document and the other does not change, but both bear on the score
		}
		margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * math.Sqrt((n-1)*stat.PopVariance(values, nil))
		if got := change.Interval; !(math.Abs(change.Delta-delta)+math.Abs(got.Low-delta+margin)+math.Abs(got.High-delta-margin) < 1e-6) {
			t.Errorf("%s changed by %v, %v; want %v ± %v", key, change.Delta, got, delta, margin)
		}
	}
	// Each error is in one changed value, on one page.
	var counts struct{ Fixed, Broken, StillWrong float64 }
	a.into(&counts, onComparison(`changedCounts { fixed broken stillWrong }`))
	a.shows(onComparison(`change(metric: TOTAL_ERRORS) { baseline value }`), fmt.Sprint(counts.Fixed+counts.StillWrong, counts.Broken+counts.StillWrong))
}

func TestPagesOfChangedValuesSpanBuckets(t *testing.T) {
	const documents = 4500
	a := start(t)
	all := func(right func(int) bool) vars {
		return a.numbered(documents, func(i int) string { return fmt.Sprintf(`"a": %s, "b": %[1]s`, word(right(i))) })
	}
	a.withTruth(`fields: [{name: a}, {name: b}]`, all(func(int) bool { return true }))
	a.predict(all(func(i int) bool { return i%200 != 0 }))
	a.predict(all(func(i int) bool { return i%300 != 0 }))
	var got, want []string
	for range 2 {
		for i := 300; i < documents; i += 600 {
			want = append(want, fmt.Sprint("d", i))
		}
	}
	var page struct {
		Items    []string
		PageInfo struct {
			HasNextPage bool
			EndCursor   any
		}
	}
	for more := true; more; more = page.PageInfo.HasNextPage {
		cursor, _ := json.Marshal(page.PageInfo.EndCursor)
		a.into(&page, onComparison(fmt.Sprintf(`changedPredictions(kind: BROKEN, first: 3, after: %s) { items { documentId } pageInfo { hasNextPage endCursor } }`, cursor)))
		got = append(got, page.Items...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	a.shows(onComparison(`changedPredictions(kind: STILL_WRONG, path: "b") { totalCount } fixed: changedPredictions(kind: FIXED, path: "a", first: 1000) { totalCount }`), `8 15`)
}

// withCORD makes the node "n" of the public receipts, with their model's run.
func (a api) withCORD() (truth, predictions []string) {
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		a.t.Skip("FIELDSCORE_CORPUS does not name the folder of the public data")
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(corpus, "cord", name))
		if err != nil {
			a.t.Fatal(err)
		}
		return strings.TrimSpace(string(text))
	}
	truth, predictions = strings.Split(read("truth.jsonl"), "\n"), strings.Split(read("qwen-vl-72b.jsonl"), "\n")
	a.withTruth(read("taxonomy.yaml"), a.file(truth...))
	a.predict(a.file(predictions...))
	return truth, predictions
}

func TestIntervalsAgreeWithABootstrapOnCORD(t *testing.T) {
	a, r := start(t), rand.New(rand.NewPCG(1, 0))
	truth, predictions := a.withCORD()
	var own struct {
		Pooled, Score bounds
		Fields        []struct {
			Path        string
			Variability *bounds
		}
	}
	a.into(&own, onRun(`pooled: variability { low high } score: scoreVariability { low high } fields { items { path variability { low high } } }`))
	variability := map[string]*bounds{"pooled": &own.Pooled, "score": &own.Score}
	for _, field := range own.Fields {
		variability[field.Path] = field.Variability
	}
	// The second run gets three receipts in ten right, and has no answer for one.
	var second, ids []string
	for i := range truth {
		if chance := r.Float64(); chance < 0.3 {
			second = append(second, truth[i])
		} else if chance < 0.9 {
			second = append(second, predictions[i])
		}
	}
	a.predict(a.file(second...))
	before, after := a.tallies(1), a.tallies(2)
	for id := range before {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	rates, deltas, drawn := map[string][]float64{}, map[string][]float64{}, slices.Clone(ids)
	for range 2000 {
		for i := range drawn {
			drawn[i] = ids[r.IntN(len(ids))]
		}
		now := after.figuresOn(drawn)
		for key, was := range before.figuresOn(drawn) {
			rates[key], deltas[key] = append(rates[key], was), append(deltas[key], now[key]-was)
		}
	}
	agree := func(what string, got *bounds, values []float64) {
		slices.Sort(values)
		low, high := stat.Quantile(0.025, stat.Empirical, values, nil), stat.Quantile(0.975, stat.Empirical, values, nil)
		apart := max(math.Abs(got.Low-low), math.Abs(got.High-high)) / (high - low)
		t.Logf("%-32s %6.1f to %5.1f, bootstrap %6.1f to %5.1f, width ×%.2f, ends within %.2f", what, got.Low, got.High, low, high, (got.High-got.Low)/(high-low), apart)
		if !(apart <= 0.25) {
			t.Errorf("%s: an end is %.2f of the bootstrap's width away from its end", what, apart)
		}
	}
	for key, change := range a.testedChanges() {
		// A percentile bootstrap is itself too narrow on few documents.
		if len(having(key, ids, before)) >= 30 {
			if agree("change of "+key, change.Interval, deltas[key]); variability[key] != nil {
				agree(key, variability[key], rates[key])
			}
		}
	}
}
