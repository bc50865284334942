package graph_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

var questionCount = flag.Int("questions", 16, "how many random questions to ask of each layout")

const worldTaxonomy = `
fields: [{name: a, type: text}, {name: b, type: number, decimalSeparator: ","}, {name: day, type: date, dateOrder: DMY}, {name: ok, type: boolean}]
groups:
  - {name: party, fields: [{name: c, type: choice, choices: [{value: EUR, aliases: [euro]}, {value: USD}]}]}
  - {name: t, repeating: true, fields: [{name: x, type: text}, {name: y, type: text}]}
`

// spelt is a value as an input has it, and the values of its dimension.
type spelt struct {
	written any
	read    []string
}

func as(written any, read ...string) spelt { return spelt{written, read} }

// spellings has what each key can be, by the name of its dimension or the path of its field.
var spellings = map[string][]spelt{
	"a":       {as(nil), as("Elm", "Elm"), as("Elm", "Elm"), as("O’Neil  & Co", "O'Neil & Co"), as([]any{"Elm", "Öl"}, "Elm", "Öl"), as(`q"\`, `q"\`)},
	"b":       {as(nil), as(1.25, "1.25"), as("1,250", "1.25"), as("1.250", "1250"), as("-0", "0"), as("7", "7"), as("$7.00", "7"), as("n/a")},
	"day":     {as(nil), as("2024-03-04", "2024-03-04"), as("04/03/2024", "2024-03-04"), as("2024-03-31", "2024-03-31"), as("1850-12-31", "1850-12-31")},
	"ok":      {as(nil), as(true, "true"), as("yes", "true"), as("0", "false")},
	"party.c": {as(nil), as("EUR", "EUR"), as("Euro", "EUR"), as("usd", "USD"), as("yen", "yen")},

	"metadata.pages":    {as(nil), as(1, "1"), as("5", "5"), as(5.5, "5.5"), as(20, "20"), as([]any{0, 30}, "0", "30")},
	"metadata.in box":   {as(nil), as("it's", "it's"), as("007", "007"), as([]any{"x", "y", "x"}, "x", "y")},
	"metadata.received": {as(nil), as("2023-12-31", "2023-12-31"), as("2024-01-01T10:00:00Z", "2024-01-01"), as("7 January 2024", "2024-01-07")},
	"metadata.signed":   {as(nil), as(true, "true"), as("FALSE", "false")},
	"response.meta.try": {as(nil), as(1, "1"), as(2, "2")},
}

// fact is a scored value, or a document, with the values of each of its dimensions.
type fact struct {
	scoredValue
	run        int
	dimensions map[string][]string
}

// world is three runs, of which the last two are of one model.
type world struct {
	ix                *taxonomy.Index
	truth, later      []object
	runs              [3][]object
	documents, values []fact
}

var worldModels = [3]string{"elm", "oak", "oak"}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func drawValues(r *rand.Rand, prefix string, dimensions map[string][]string) (values, confidence object) {
	values, confidence = object{}, object{}
	for _, path := range []string{"a", "b", "day", "ok", "party.c"} {
		s := pick(r, spellings[path]...)
		values[path], confidence[path], dimensions[prefix+path] = s.written, pick[any](r, 0.9, 0.9, 0.99, 0.99, 1, 0.5, 0.123, nil), s.read
	}
	rows := []any{}
	for range r.IntN(4) {
		rows = append(rows, object{"x": pick[any](r, "1", "1", "Valve", nil), "y": pick[any](r, "1", "2")})
	}
	values["t"], confidence["t"] = rows, object{}
	if r.IntN(4) > 0 {
		confidence["t"] = slices.Repeat([]any{object{"x": 0.9, "y": 0.95}}, len(rows))
	}
	return values, confidence
}

func drawDescription(r *rand.Rand, id string, dimensions map[string][]string) object {
	metadata := object{}
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		if key, found := strings.CutPrefix(name, "metadata."); found {
			s := pick(r, spellings[name]...)
			metadata[key], dimensions[name] = s.written, s.read
		}
	}
	tags := pick(r, []string{}, []string{"hard"}, []string{"lang:de", "hard"}, []string{"lang:fr"}, []string{"lang:de", "lang:fr"})
	dimensions["tag"], dimensions["tag.lang"] = tags, nil
	for _, tag := range tags {
		if rest, found := strings.CutPrefix(tag, "lang:"); found {
			dimensions["tag.lang"] = append(dimensions["tag.lang"], rest)
		}
	}
	return object{"id": id, "tags": tags, "metadata": metadata}
}

func newWorld(t *testing.T, seed uint64) *world {
	parsed, err := taxonomy.Parse("taxonomy", []byte(worldTaxonomy))
	if err == nil {
		parsed, _, err = taxonomy.Registry{}.Assign(parsed, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	w, r := &world{ix: taxonomy.NewIndex(parsed)}, rand.New(rand.NewPCG(seed, 3))
	for i := range 60 {
		id := fmt.Sprint("d", i)
		dimensions := map[string][]string{"document": {id}}
		truth := drawDescription(r, id, dimensions)
		truth["values"], _ = drawValues(r, "annotated.", dimensions)
		w.truth = append(w.truth, truth)
		if i%3 == 0 {
			w.later = append(w.later, drawDescription(r, id, dimensions))
		}
		for run := range w.runs {
			w.predict(t, r, run+1, truth, maps.Clone(dimensions))
		}
	}
	return w
}

func (w *world) predict(t *testing.T, r *rand.Rand, run int, truth object, dimensions map[string][]string) {
	id := truth["id"].(string)
	dimensions["run"], dimensions["version"], dimensions["model"] = []string{fmt.Sprint(run)}, []string{fmt.Sprint(min(run, 2))}, []string{worldModels[run-1]}
	dimensions["status"] = []string{pick(r, "predicted", "predicted", "predicted", "predicted", "predicted", "predicted", "missing_prediction", "failed_extraction")}
	prediction := object{"id": id, "values": nil}
	switch dimensions["status"][0] {
	case "predicted":
		prediction["values"], prediction["confidence"] = drawValues(r, "predicted.", dimensions)
	case "failed_extraction":
		prediction["error"] = "no answer"
	}
	if dimensions["status"][0] != "missing_prediction" {
		try := pick(r, spellings["response.meta.try"]...)
		latency, tokens := pick(r, 100.0, 250.5, 900), pick(r, 0.0, 1e6, 3e6)
		prediction["meta"], prediction["latencyMs"], prediction["inputTokens"] = object{"try": try.written}, latency, tokens
		dimensions["response.meta.try"], dimensions["latency"] = try.read, []string{number(latency)}
		if tokens > 0 {
			dimensions["input tokens"] = []string{number(tokens)}
		}
		if r.IntN(3) == 0 {
			prediction["cost"], dimensions["cost"] = 0.25, []string{"0.25"}
		} else if tokens > 0 && run > 1 {
			dimensions["cost"] = []string{number(2 * tokens / 1e6)}
		}
		w.runs[run-1] = append(w.runs[run-1], prediction)
	}
	tree := func(v any) record.Tree {
		text, _ := json.Marshal(v)
		tree, _ := record.FromJSON(text)
		return tree
	}
	result, err := score.NewScorer(w.ix, score.Limits{}).Score(t.Context(),
		score.Document{Annotated: tree(truth["values"]), Predicted: tree(prediction["values"]), Confidence: tree(prediction["confidence"])})
	if err != nil {
		t.Fatal(err)
	}
	confidence := func(c float32) []string { return []string{strconv.FormatFloat(float64(c), 'f', -1, 32)} }
	lowest := float32(2)
	for _, o := range result.Outcomes {
		if len(o.Predicted) > 0 {
			lowest = min(lowest, o.Confidence)
		}
	}
	if lowest >= 0 && lowest <= 1 {
		dimensions["lowest confidence"] = confidence(lowest)
	}
	w.documents = append(w.documents, fact{scoredValue{document: id}, run, dimensions})
	for _, o := range result.Outcomes {
		field, own := w.ix.Field(o.Field), maps.Clone(dimensions)
		own["field"], own["group"] = []string{field.Path}, []string{field.Group.Path}
		for name, text := range map[string]string{
			"outcome": strings.ToLower(o.Kind.String()), "reason": strings.ToLower(o.Reason.String()), "match": strings.ToLower(o.Match.String()),
			"annotated": string(o.Annotated), "predicted": string(o.Predicted), "confidence": confidence(o.Confidence)[0],
			"row": fmt.Sprint(int(result.Pairs[o.Pair].AnnotatedRow) - 1),
		} {
			if text != "" && text != "none" && text != "-1" {
				own[name] = []string{text}
			}
		}
		// The same document in two runs counts twice.
		w.values = append(w.values, fact{scoredValue{o, fmt.Sprint(run, id), field.Path, field.Group.Path}, run, own})
	}
}

// load stores the world. A third of the documents get other tags and metadata after the runs, and one of those is then deleted.
func (w *world) load(a api) {
	for i, run := range w.runs {
		a.get(evaluate, vars{"truth": a.records(w.truth), "predictions": a.records(run), "taxonomy": vars{"text": worldTaxonomy}, "options": vars{"model": worldModels[i]}})
	}
	a.get(`mutation($later: RecordsInput!) { commitDataset(node: "n", annotations: $later) { updated } deleteDocuments(node: "n", ids: ["d3"]) { deleted }
		setPrices(node: "n", model: "oak", prices: {input: 2, output: 9}) { name } }`, vars{"later": a.records(w.later)})
}

var (
	valueDimensions = []string{"field", "group", "outcome", "reason", "match", "annotated", "predicted", "confidence", "row"}
	numbers         = []string{
		"metadata.pages", "annotated.b", "predicted.b", "latency", "cost", "input tokens", "lowest confidence", "response.meta.try", "confidence", "row", "run", "version",
	}
	dates    = []string{"metadata.received", "annotated.day", "predicted.day"}
	booleans = []string{"metadata.signed", "annotated.ok", "predicted.ok"}
	texts    = []string{
		"document", "tag", "tag.lang", "metadata.in box", "annotated.a", "predicted.a", "annotated.party.c", "predicted.party.c", "status", "model",
		"field", "field", "group", "outcome", "reason", "match", "annotated", "predicted",
	}
	allDimensions = slices.Concat(numbers, dates, booleans, texts)
)

func ordinal(name, text string) float64 {
	if day, err := time.Parse(time.DateOnly, text); err == nil && slices.Contains(dates, name) {
		return float64(day.Unix())
	}
	x, _ := strconv.ParseFloat(text, 64)
	return x
}

// drawnCondition is a condition in both of its forms, with its truth: -1 for false, 0 for unknown and 1 for true.
type drawnCondition struct {
	text  string
	typed vars
	truth func(fact) int
}

func (w *world) someValue(r *rand.Rand, name string) string {
	for {
		if own := pick(r, w.values...).dimensions[name]; len(own) > 0 {
			return pick(r, own...)
		}
	}
}

func (w *world) drawTest(r *rand.Rand) drawnCondition {
	name := pick(r, allDimensions...)
	x, y := w.someValue(r, name), w.someValue(r, name)
	literal := func(text string) string {
		if slices.Contains(numbers, name) {
			return text
		}
		return strconv.Quote(text)
	}
	type test struct {
		text   string
		typed  vars
		passes func(string) bool
	}
	tests := []test{
		{"= " + literal(x), vars{"eq": x}, func(v string) bool { return v == x }},
		{"in (" + literal(x) + ", " + literal(y) + ")", vars{"in": []any{x, y}}, func(v string) bool { return v == x || v == y }},
		{"is null", vars{"isNull": true}, nil},
	}
	if start := string([]rune(x + " ")[:1]); slices.Contains(texts, name) {
		tests = append(tests,
			test{"contains " + literal(strings.ToUpper(start)), vars{"contains": strings.ToUpper(start)}, func(v string) bool { return strings.Contains(strings.ToLower(v), strings.ToLower(start)) }},
			test{"starts with " + literal(start), vars{"startsWith": start}, func(v string) bool { return strings.HasPrefix(v, start) }})
	} else if !slices.Contains(booleans, name) {
		if ordinal(name, x) > ordinal(name, y) {
			x, y = y, x
			tests = tests[1:]
		}
		tests = append(tests,
			test{"> " + literal(x), vars{"gt": x}, func(v string) bool { return ordinal(name, v) > ordinal(name, x) }},
			test{"between " + literal(x) + " and " + literal(y), vars{"gte": x, "lte": y}, func(v string) bool {
				return ordinal(name, x) <= ordinal(name, v) && ordinal(name, v) <= ordinal(name, y)
			}})
	}
	chosen := pick(r, tests...)
	chosen.typed["name"] = name
	return drawnCondition{"`" + name + "` " + chosen.text, chosen.typed, func(f fact) int {
		switch own := f.dimensions[name]; {
		case chosen.passes == nil && len(own) == 0, chosen.passes != nil && slices.ContainsFunc(own, chosen.passes):
			return 1
		case len(own) == 0 && name != "tag":
			return 0
		}
		return -1
	}}
}

func (w *world) drawCondition(r *rand.Rand, depth int) drawnCondition {
	if depth == 0 {
		return w.drawTest(r)
	}
	a, b := w.drawCondition(r, r.IntN(depth)), w.drawCondition(r, r.IntN(depth))
	switch r.IntN(3) {
	case 0:
		return drawnCondition{"not (" + a.text + ")", vars{"not": a.typed}, func(f fact) int { return -a.truth(f) }}
	case 1:
		return drawnCondition{"(" + a.text + ") and (" + b.text + ")", vars{"and": []any{a.typed, b.typed}}, func(f fact) int { return min(a.truth(f), b.truth(f)) }}
	}
	return drawnCondition{"(" + a.text + ") or (" + b.text + ")", vars{"or": []any{a.typed, b.typed}}, func(f fact) int { return max(a.truth(f), b.truth(f)) }}
}

// grouping is an entry of `by`, with the key that it gives a value.
type grouping struct {
	text, name string
	key        func(string) string
}

func drawGrouping(r *rand.Rand, name string) grouping {
	switch {
	case r.IntN(2) == 0:
	case slices.Contains(numbers, name):
		return grouping{"bins(" + name + ", 0.9, 2, 250.5)", name, func(v string) string {
			above := slices.IndexFunc([]float64{0.9, 2, 250.5, math.Inf(1)}, func(edge float64) bool { return ordinal(name, v) < edge })
			return []string{"under 0.9", "0.9 to under 2", "2 to under 250.5", "250.5 or more"}[above]
		}}
	case slices.Contains(dates, name) && r.IntN(2) == 0:
		return grouping{"month(" + name + ")", name, func(v string) string { return v[:7] }}
	case slices.Contains(dates, name):
		return grouping{"week(" + name + ")", name, func(v string) string {
			day, _ := time.Parse(time.DateOnly, v)
			for day.Weekday() != time.Monday {
				day = day.AddDate(0, 0, -1)
			}
			return day.Format(time.DateOnly)
		}}
	}
	return grouping{name, name, func(v string) string { return v }}
}

// rowsOf returns the keys of each row that a fact counts in, as JSON.
func rowsOf(f fact, by []grouping) (rows []string) {
	combinations := [][]*string{{}}
	for _, g := range by {
		keys := map[string]*string{}
		for _, v := range f.dimensions[g.name] {
			keys[g.key(v)] = new(g.key(v))
		}
		if len(keys) == 0 {
			keys[""] = nil
		}
		var longer [][]*string
		for _, combination := range combinations {
			for _, key := range keys {
				longer = append(longer, append(slices.Clip(combination), key))
			}
		}
		combinations = longer
	}
	for _, keys := range combinations {
		text, _ := json.Marshal(keys)
		rows = append(rows, string(text))
	}
	return rows
}

type measured struct{ Count, Sum, Min, P50, Max float64 }

type askedRow struct {
	DocumentCount, PercentPerfectDocuments float64
	Score                                  *float64
	Metrics                                figures
	Measure                                *measured
}

func scoreOf(values []scoredValue) *float64 {
	var fields []row
	for _, path := range []string{"a", "b", "day", "ok", "party.c", "t.x", "t.y"} {
		fields = append(fields, row{path, recount(values, func(v scoredValue) bool { return v.field == path })})
	}
	if mean := meanOf(fields, "f1"); !math.IsNaN(*mean) {
		return mean
	}
	return nil
}

// recountRows works a breakdown out from the facts. Every document of the world has values, so they give its documents too.
func (w *world) recountRows(runs []int, by []grouping, only drawnCondition, measure string) map[string]askedRow {
	facts := map[string][]fact{}
	for _, f := range w.values {
		if slices.Contains(runs, f.run) && only.truth(f) == 1 {
			for _, key := range rowsOf(f, by) {
				facts[key] = append(facts[key], f)
			}
		}
	}
	rows := map[string]askedRow{}
	for key, own := range facts {
		var values []scoredValue
		var numbers []float64
		seen := map[string]bool{}
		for _, f := range own {
			values = append(values, f.scoredValue)
			for _, v := range f.dimensions[measure] {
				if !seen[f.document] || slices.Contains(valueDimensions, measure) {
					numbers = append(numbers, ordinal(measure, v))
				}
			}
			seen[f.document] = true
		}
		r := askedRow{DocumentCount: float64(len(seen)), Score: scoreOf(values), Metrics: recount(values, func(scoredValue) bool { return true })}
		r.PercentPerfectDocuments = 100 * (1 - *r.Metrics["documentsWithErrors"]/r.DocumentCount)
		if slices.Sort(numbers); numbers != nil {
			r.Measure = &measured{Count: float64(len(numbers)), Min: numbers[0], P50: numbers[(len(numbers)-1)/2], Max: numbers[len(numbers)-1]}
			for _, x := range numbers {
				r.Measure.Sum += x
			}
		}
		rows[key] = r
	}
	return rows
}

var breakdownQuery = `query($runs: [Int!], $by: [String!], $only: String, $typed: Condition, $filter: String, $measure: String!) { extractNode(name: "n") {
	breakdown(runs: $runs, by: $by, only: $only, onlyWhere: $typed, filter: $filter, first: 1000) { totalCount items {
		keys only documentCount percentPerfectDocuments score measure(of: $measure) { count sum min p50 max } variability { low high } ` + allMetrics + ` } } } }`

// ask returns the rows of a breakdown by their keys, with the condition of each.
func (a api) ask(variables vars) (rows map[string]askedRow, only map[string]string, total int) {
	a.t.Helper()
	var page struct {
		TotalCount int
		Items      []struct {
			askedRow
			Keys []*string
			Only string
		}
	}
	a.into(&page, breakdownQuery, variables)
	rows, only = map[string]askedRow{}, map[string]string{}
	for _, item := range page.Items {
		key, _ := json.Marshal(append([]*string{}, item.Keys...))
		rows[string(key)], only[string(key)] = item.askedRow, item.Only
	}
	return rows, only, page.TotalCount
}

func (w *world) checkQuestion(t *testing.T, a api, r *rand.Rand) {
	runs := pick(r, []int{1}, []int{3}, []int{2, 3}, []int{1, 2, 3})
	var by []grouping
	if len(runs) > 1 {
		by = append(by, drawGrouping(r, pick(r, "run", "version", "model")))
	}
	for range r.IntN(3) {
		by = slices.Insert(by, r.IntN(len(by)+1), drawGrouping(r, pick(r, allDimensions...)))
	}
	only := drawnCondition{truth: func(fact) int { return 1 }}
	if r.IntN(5) > 0 {
		only = w.drawCondition(r, r.IntN(3))
	}
	measure := pick(r, numbers...)
	question := vars{"runs": runs, "by": []string{}, "only": only.text, "measure": measure}
	for _, g := range by {
		question["by"] = append(question["by"].([]string), g.text)
	}
	if r.IntN(3) == 0 {
		question["only"], question["typed"] = nil, only.typed
	}
	same := func(what string, want, got any) {
		t.Helper()
		if diff := gocmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 1e-9), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s of %v, where %s (-want +got)\n%.3000s", what, question, only.text, diff)
		}
	}
	want := w.recountRows(runs, by, only, measure)
	got, conditions, total := a.ask(question)
	same("the number of rows", len(want), total)
	if len(want) > 1000 || len(want) == 0 {
		return
	}
	same("the rows", want, got)

	key := pick(r, slices.Sorted(maps.Keys(want))...)
	drilled, _, _ := a.ask(vars{"runs": runs, "by": []string{"bins(run, 0)"}, "only": conditions[key], "measure": measure})
	same("the row of "+conditions[key], map[string]askedRow{`["0 or more"]`: want[key]}, drilled)
	counts := want[key].Metrics
	same("the values", *counts["totalErrors"]+*counts["correctValues"]+*counts["correctMissing"],
		a.get(`query($runs: [Int!], $only: String) { extractNode(name: "n") { values(runs: $runs, only: $only, first: 3) { totalCount } } }`, vars{"runs": runs, "only": conditions[key]}))

	filtered := maps.Clone(want)
	maps.DeleteFunc(filtered, func(_ string, r askedRow) bool { return r.DocumentCount < 3 || r.Score == nil || *r.Score >= 40.01 })
	question["filter"] = "documents >= 3 and score < 40.01"
	got, _, total = a.ask(question)
	same("the filtered rows", filtered, got)
	same("the number of filtered rows", len(filtered), total)

	w.checkNarrowed(t, a, runs[0], only, same)
	if !slices.ContainsFunc(by, func(g grouping) bool { return slices.Contains(valueDimensions[2:], g.name) }) && len(runs) == 1 {
		w.checkChange(a, question, key, conditions[key], same)
	}
}

// checkNarrowed holds the tables of a narrowed run to the recount.
func (w *world) checkNarrowed(t *testing.T, a api, run int, only drawnCondition, same func(string, any, any)) {
	t.Helper()
	var got tables
	a.into(&got, `query($run: Int, $only: String) { extractNode(name: "n") { run(number: $run) { narrow(only: $only) { `+selectTables+` } } } }`, vars{"run": run, "only": only.text})
	for name, table := range map[string][]row{"field": got.Fields, "group": got.FieldGroups, "document": got.Documents} {
		want, rows := map[string]figures{}, map[string]figures{}
		for key, r := range w.recountRows([]int{run}, []grouping{{name: name, key: func(v string) string { return v }}}, only, "") {
			want[key] = r.Metrics
		}
		for _, r := range table {
			if *r.Metrics["totalAnnotations"]+*r.Metrics["totalErrors"] > 0 || name == "document" {
				rows[fmt.Sprintf("[%q]", r.Key)] = r.Metrics
			}
		}
		same("the narrowed run's rows by "+name, want, rows)
	}
	same("the narrowed run's score", w.recountRows([]int{run}, nil, only, "")["[]"].Score, got.Score)
}

// checkChange holds a row's change to the comparison of the run that is narrowed to it, which other SQL makes.
func (w *world) checkChange(a api, question vars, key, only string, same func(string, any, any)) {
	const change = `change(metric: ERROR_RATE) { before after delta pValue verdict }`
	var page []struct {
		Keys   []*string
		Change any
	}
	a.into(&page, `query($runs: [Int!], $by: [String!], $only: String, $typed: Condition) { extractNode(name: "n") {
		breakdown(runs: $runs, by: $by, only: $only, onlyWhere: $typed, baseline: 2, first: 1000) { items { keys `+change+` } } } }`,
		vars{"runs": question["runs"], "by": question["by"], "only": question["only"], "typed": question["typed"]})
	for _, item := range page {
		if own, _ := json.Marshal(append([]*string{}, item.Keys...)); string(own) == key {
			same("the change of "+only, a.get(`query($run: Int, $only: String) { extractNode(name: "n") { run(number: $run) { narrow(only: $only) {
				comparison(baseline: 2) { `+change+` } } } } }`, vars{"run": question["runs"].([]int)[0], "only": only}), item.Change)
		}
	}
}

// everyAnalysis must not fail, however a run is narrowed.
var everyAnalysis = `query($only: String) { extractNode(name: "n") {
	dimension(name: "annotated.b") { values(search: "2") { only } }
	dataset { documents(only: "annotated.b > 5 or not tag.lang = 'de'") { totalCount } dimension(name: "metadata.pages") { values { only } } }
	leaderboard(by: MODEL, only: $only) { entries { value gap { delta verdict } onFrontier } fields { metrics { f1 } } }
	run { narrow(only: $only) {
		scoreVariability { low } cost { total } latency { p50 } diagnoses { evidence } matches { count } mismatchReasons { count }
		confidence { curve { f1 } } automation(precision: 20) { threshold } slices { items { tag cost { mean } } } weakSlices { only }
		fields { items { wrongPairs { count } variability { low } slices(first: 2) { totalCount } documents(first: 2, filter: "cost > 0") { items { tags } } } }
		documents(first: 3, filter: "metadata.pages > 1") { totalCount items { predictions(first: 3) { totalCount } rows(first: 3) { totalCount } } }
		gate(rules: {failOnRegression: true, failIf: ["field = 'a' and F1 < 5"]}) { markdown }
		comparison { score { delta } weakSlices { only } fieldGroups { change { delta } } changedPredictions(first: 20) { totalCount items { kind before } }
			documents(filter: "F1 delta < 50 or tag = 'hard'") { items { documentId change { delta } result { metrics { f1 } } } } } } } } }`

func TestQuestionsEqualAPlainRecount(t *testing.T) {
	for seed, layout := range []string{"one server", "two shards"} {
		t.Run(layout, func(t *testing.T) {
			var options []apptest.Option
			if layout == "two shards" {
				shards := enginetest.Cluster(t, "two", 2)
				options = append(options, func(c *config.Server) { c.Database, c.Cluster = shards[0].Options(), "two" })
			}
			a, w := start(t, options...), newWorld(t, uint64(seed))
			w.load(a)
			for i := range *questionCount {
				r := rand.New(rand.NewPCG(uint64(seed), uint64(i)))
				w.checkQuestion(t, a, r)
				if i%8 == 0 {
					only := w.drawCondition(r, 1).text
					if response := a.Do(t, everyAnalysis, vars{"only": only}); response.Errors != nil {
						t.Fatalf("where %s: %+v", only, response.Errors)
					}
					for _, format := range []string{"json", "documents", "parquet", "xlsx", "predictions", "breakdown&by=tag&baseline=1"} {
						a.Get(t, "/exports?node=n&format="+format+"&only="+url.QueryEscape(only))
					}
				}
			}
		})
	}
}
