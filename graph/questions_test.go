package graph_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

const shopTaxonomy = `fields: [{name: vendor}, {name: total, type: money}]`

var shopRun = []string{
	`{"id": "a", "values": {"vendor": "Elm", "total": 10}, "cost": "$0.50", "latencyMs": 100}`,
	`{"id": "b", "values": {"vendor": "Elm", "total": 2}, "inputTokens": 1000, "outputTokens": 100, "latencyMs": 300}`,
	`{"id": "c", "values": {"vendor": "Oak", "total": 30}, "meta": {"usage": {"input_tokens": 3000}}}`,
	`{"id": "d", "values": {"vendor": "Valve Co", "total": 40}}`,
}

// withShop makes a run of the model elm, in which the total of b and the vendor of d are wrong.
func (a api) withShop() api {
	a.withTruth(shopTaxonomy, a.file(
		`{"id": "a", "vendor": "Elm", "total": 10}`, `{"id": "b", "vendor": "Elm", "total": 20}`,
		`{"id": "c", "vendor": "Oak", "total": 30}`, `{"id": "d", "vendor": "Oak", "total": 40}`))
	a.predict(a.file(shopRun...), vars{"model": "elm"})
	return a
}

func (a api) describe(csv string) { a.get(commit, vars{"in": a.named(a.t, "metadata.csv", csv)}) }

const shopPages = "id,metadata.pages,metadata.lang\na,1,de\nb,7,de\nc,7,\n"

func errorsBy(arguments string) string {
	return onNode(`breakdown(` + arguments + `) { items { keys documentCount metrics { totalErrors } } }`)
}

func TestTodaysMetadataSlicesEarlierRuns(t *testing.T) {
	a := start(t).withShop()
	byPages, narrowed := errorsBy(`by: "metadata.pages"`), onRun(`narrow(only: "metadata.pages > 5") { documentCount score }`)
	a.refuse(byPages, "BAD_INPUT", `no document has "metadata.pages"`)
	a.describe(shopPages)
	a.shows(byPages, `[[1] 1 0, [7] 2 1, [-] 1 1]`)
	a.shows(narrowed, `2 75`)
	a.shows(onRun(`matchesCurrent`), `true`)

	// A key that an upload leaves out stays, and null removes one.
	a.get(commit, vars{"in": a.file(`{"id": "a", "metadata": {"pages": 9}}`, `{"id": "b", "metadata": {"lang": null}}`)})
	a.shows(narrowed, `3 83.33`)
	a.expect(onNode(`dataset { documents { items { metadata } } }`), `[{"lang": "de", "pages": 9}, {"pages": "7"}, {"pages": "7"}, null]`)

	a.get(`mutation { tagDocuments(node: "n", ids: ["b"], add: ["source:fax"]) { updated } deleteDocuments(node: "n", ids: ["b"]) { deleted } }`)
	a.shows(byPages, `[[7] 2 1, [9] 1 0, [-] 1 1]`)
	a.shows(onRun(`slices { items { tag } } documents(filter: "tag.source = 'fax'") { items { documentId tags } }`), `[source:fax] [b [source:fax]]`)
	a.shows(onNode(`dataset { documents(only: "metadata.pages = 7") { items { id } } }`), `[c]`)

	a.describe("id,metadata.pages\nd,many\n")
	a.shows(byPages, `[[7] 2 1, [9] 1 0, [many] 1 1]`)
	a.refuse(narrowed, "BAD_INPUT", `position 16: ">" needs a number, and "metadata.pages" is text, since it has the value "many"`)
}

func TestARunKeepsTheAnnotationsThatItScoredUnderAnyName(t *testing.T) {
	a := start(t).withShop()
	a.get(`mutation { correctAnnotation(node: "n", id: "d", path: "vendor", value: "Valve Co") { id }
		editTaxonomy(node: "n", edits: [{changeField: {path: "vendor", name: "seller"}}]) { name } }`)
	for _, name := range []string{"vendor", "seller"} {
		a.shows(errorsBy(`by: "annotated.`+name+`"`), `[[Elm] 2 1, [Oak] 2 1]`)
	}
	a.shows(onNode(`dataset { documents(only: "annotated.seller contains 'valve'") { items { id } } }`), `[d]`)
	a.get(`mutation { rerun(node: "n", number: 1) { number } }`)
	a.settle()
	a.shows(errorsBy(`runs: [1, 2], by: ["run", "field", "annotated.vendor"], filter: "total errors > 0 or annotated.seller = 'Valve Co'"`),
		`[[1, seller, Oak] 2 1, [1, total, Elm] 2 1, [2, seller, Valve Co] 1 0, [2, total, Elm] 2 1, [2, total, Valve Co] 1 0]`)

	// Against the baseline rescored on the corrected annotation, nothing has changed.
	a.shows(onNode(`breakdown(by: "annotated.seller", baseline: 1) { items { keys change { before after } } }`), `[[Elm] 75 75, [Oak] 100 100, [Valve Co] 100 100]`)
	a.shows(onNode(`breakdown(by: "outcome", baseline: 1) { items { keys change(metric: TOTAL_ERRORS) { before after } } }`), `[[correct] 0 0, [incorrect] 1 1]`)
}

func TestARunningRunAndAReadOnlyServerAnswer(t *testing.T) {
	database := enginetest.Options(t)
	a := start(t, func(c *config.Server) { c.Database, c.Temporary = database, false })
	reader := start(t, func(c *config.Server) { c.Database, c.Temporary, c.ReadOnly = database, false, true })
	a.withTruth(`fields: [{name: a}]`, a.numbered(30, func(i int) string { return fmt.Sprintf(`"values": {"a": "x"}, "odd": %v`, i%2 == 1) }))
	add := func(from, to int) {
		var lines []string
		for i := from; i < to; i++ {
			lines = append(lines, fmt.Sprintf(`{"id": "d%d", "a": %s}`, i, word(i%2 == 0)))
		}
		a.get(`mutation($in: RecordsInput!) { addPredictions(node: "n", number: 1, predictions: $in) { number } }`, vars{"in": a.file(lines...)})
	}
	a.get(`mutation { startRun(node: "n", batches: true) { number } }`)
	question := errorsBy(`runs: 1, by: "metadata.odd"`)
	add(0, 2)
	reader.refuse(question, "CONFLICT", "run 1 has not completed and has scored 2 documents")
	reader.refuse(errorsBy(`by: "tag"`), "NOT_FOUND", "no completed run")
	add(2, 20)
	reader.shows(question, `[[false] 10 0, [true] 10 10]`)
	add(20, 30)
	reader.shows(question, `[[false] 15 0, [true] 15 15]`)
	reader.shows(onNode(`run(number: 1) { weakSlices { only documentCount } }`), `[metadata.odd = true 15]`)
	a.describe("id,metadata.odd\nd0,TRUE\n")
	reader.shows(question, `[[false] 14 0, [true] 16 15]`)
	reader.shows(onNode(`run(number: 1) { weakSlices { only documentCount } }`), `[metadata.odd = true 16]`)
}

func TestARunCoversTheDocumentsOfACondition(t *testing.T) {
	a := start(t).withShop()
	a.describe(shopPages)
	a.predict(a.file(shopRun...), vars{"only": "metadata.pages > 5", "onlyWhere": vars{"name": "annotated.total", "lt": 25}})
	a.shows(onNode(`run(number: 2) { subset { only } documents { items { documentId } } }`), `metadata.pages > 5 and annotated.total < 25 [b]`)
	a.describe("id,metadata.pages\na,6\n")
	a.get(`mutation { editTaxonomy(node: "n", edits: [{changeField: {path: "total", name: "sum"}}]) { name } rerun(node: "n", number: 2) { number } }`)
	a.settle()
	a.shows(onNode(`run(number: 3) { documents { items { documentId } } }`), `[a, b]`)
	for only, words := range map[string]string{"latency > 5": `"latency" needs a run`, "metadata.pages > 50": "no "} {
		a.refuse(evaluate, "BAD_INPUT", words, vars{"predictions": a.file(shopRun...), "options": vars{"only": only}})
	}
}

func TestCostIsStatedOrPriced(t *testing.T) {
	a := start(t).withShop()
	costs := onRun(`cost { total mean documents } documents { items { cost } } narrow(only: "annotated.vendor = 'Elm'") { cost { total } }`)
	a.shows(costs, `0.5 0.5 1 [0.5, -, -, -] 0.5`)
	a.get(`mutation { setModelConfiguration(node: "n", model: {name: "elm", prices: {input: 1000, output: 5000}}) { name } }`)
	a.shows(costs, `5 1.67 3 [0.5, 1.5, 3, -] 2`)
	a.shows(onNode(`versions { totalCount } runs(filter: "cost > 1.6 and model = 'elm'") { totalCount } run { matchesCurrent }`), `1 1 true`)
	a.shows(onNode(`breakdown(by: "annotated.vendor", orderBy: {by: "cost", direction: DESC}) { items { keys cost { mean } measure(of: "latency") { mean } } }`),
		`[[Oak] 3 -, [Elm] 1 200]`)
	a.refuse(`mutation { setPrices(node: "n", model: "elm", prices: {input: -1, output: 0}) { name } }`, "BAD_INPUT", "price")
	a.refuse(`mutation { setPrices(node: "n", model: "elk", prices: {input: 1, output: 0}) { name } }`, "NOT_FOUND", `"elm"`)
	a.get(`mutation { setPrices(node: "n", model: "elm") { name } }`)
	a.shows(costs, `0.5 0.5 1 [0.5, -, -, -] 0.5`)
}

func TestAModelIsToldNeitherPricesNorMetadata(t *testing.T) {
	for _, kind := range []string{"openai", "http"} {
		model := extractortest.Start(t)
		a := start(t, func(c *config.Server) { c.Extractors = append(c.Extractors, model.Config("local", kind)) })
		a.withTruth(shopTaxonomy, a.file(`{"id": "d1", "text": "Document: d1\nTotal: 5", "values": {"total": 5}, "metadata": {"box": "secret"}}`))
		a.get(`mutation { setModelConfiguration(node: "n", model: {extractor: "local", prices: {input: 54321, output: 0}}) { name } startRun(node: "n") { number } }`)
		a.settle()
		if request := string(model.Request("d1")); !strings.Contains(request, "Total: 5") || regexp.MustCompile("54321|price|secret").MatchString(request) {
			t.Errorf("%s was sent %s", kind, request)
		}
		if kind == "openai" {
			a.expect(onRun(`cost { total }`), fmt.Sprint(54321*extractortest.InputTokens/1e6))
		}
	}
}

func TestGatesOnOneFieldOnCostAndOnLatency(t *testing.T) {
	a := start(t).withShop()
	gate := func(condition string) string {
		return onRun(fmt.Sprintf(`gate(rules: {failIf: %q}) { reasons { message } }`, condition))
	}
	for condition, want := range map[string]string{
		`field = "total" and F1 < 98`: `"total" meets the condition "field = \"total\" and F1 < 98": F1 75.`,
		`field = "total" and F1 < 75`: ``,
		`cost > 0.4`:                  `The run meets the condition "cost > 0.4": Cost 0.5.`,
		`latency p95 > 300`:           ``,
		`latency >= 200`:              `The run meets the condition "latency >= 200": Latency 200.`,
	} {
		a.shows(gate(condition), "["+want+"]")
	}
	a.refuse(gate(`field = "totl" and F1 < 98`), "BAD_INPUT", `position 9: there is no field "totl"`)
	a.predict(a.file(`{"id": "a", "total": 10}`))
	a.says(gate(`cost > 0.4`), "cannot be checked: no prediction of the run has a cost")
}

func TestModelsAreRankedWithTheirRepeatsPooled(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: a}, {name: b}]`, a.numbered(40, func(i int) string {
		return fmt.Sprintf(`"values": {"a": "x", "b": "x"}, "tags": ["half:%d"]`, i/20)
	}))
	for _, run := range []struct {
		model       string
		wrong, cost int
	}{{"dear", 0, 9}, {"cheap", 16, 1}, {"dear", 2, 9}, {"worse", 20, 2}, {"close", 2, 5}} {
		a.predict(a.numbered(40, func(i int) string {
			return fmt.Sprintf(`"values": {"a": %s, "b": "x"}, "cost": %d`, word(i >= run.wrong), run.cost)
		}), vars{"model": run.model})
	}
	const entries = `entries { rank key value runs { number } gap { delta verdict } onFrontier }`
	a.shows(onNode(`leaderboard(by: MODEL) { `+entries+` fields { path metrics { f1 } } }`), `[1 dear 98.75 [1, 3] - true, 2 close 97.5 [5] -1.25 WITHIN_VARIABILITY true,
		3 cheap 80 [2] -18.75 REGRESSED true, 4 worse 75 [4] -23.75 REGRESSED false] [a [97.5, 95, 60, 50], b [100, 100, 100, 100]]`)
	a.shows(onNode(`leaderboard(by: MODEL, metric: ERROR_RATE, only: "tag.half = 0 and field = 'a'", runs: [1, 2, 3]) { `+entries+` }`),
		`[1 dear 5 [1, 3] - true, 2 cheap 80 [2] 75 REGRESSED true]`)
	a.shows(onNode(`leaderboard(only: "tag.half = 1") { entries { rank } }`), `[1, 1, 1, 1, 1]`)

	// A repeat adds no documents, so an exact one leaves the interval as it was.
	interval := func(runs string) string {
		return a.show(onNode(`breakdown(runs: ` + runs + `, by: "bins(run, 0)") { items { variability { low high } } }`))
	}
	if once, twice := interval("[3]"), interval("[3, 5]"); once != twice {
		t.Errorf("the interval of one run is %s, and with its repeat %s", once, twice)
	}
	a.shows(onNode(`breakdown(runs: [2, 4, 5], by: ["model", "field"], baseline: 1, filter: "regressed", orderBy: {by: "F1 delta"}) { items { keys change { delta } } }`),
		`[[worse, a] -50, [cheap, a] -40]`)
}

func TestAutomationCountsWholeDocuments(t *testing.T) {
	a := start(t)
	a.withTruth(`fields: [{name: a}, {name: b}]`, a.numbered(20, func(int) string { return `"a": "x", "b": "x"` }))
	// d0 misses a, d1 to d9 are sure and right, d10 to d14 less sure with one wrong, and the rest unsure and wrong. b is never sure.
	a.predict(a.numbered(20, func(i int) string {
		if i == 0 {
			return `"values": {"b": "x"}, "confidence": {"b": 0.1}`
		}
		return fmt.Sprintf(`"values": {"a": %s, "b": "y"}, "confidence": {"a": %v, "b": 0.1}`, word(i < 14), []float64{0.99, 0.99, 0.9, 0.5}[i/5])
	}))
	automation := func(arguments string) string {
		return onRun(`automation(` + arguments + `) { threshold precision acceptedDocuments percentDocumentsAccepted wrongDocuments }`)
	}
	a.shows(automation(`precision: 99, fields: "a"`), `0.99 100 9 45 0`)
	a.shows(automation(`precision: 90, fields: "a"`), `0.9 92.86 14 70 1`)
	a.shows(automation(`precision: 90`), `-`)
	a.refuse(automation(`precision: 90, fields: "c"`), "BAD_INPUT", `no field "c"`)
}

func TestNamesAndValuesAreCompleted(t *testing.T) {
	a := start(t).withShop()
	a.describe("id,metadata.paid in,metadata.due\na,EUR,2025-03-01\nb,EUR,2025-04-01\nc,USD,2025-04-01\n")
	a.shows(onNode(`dimensions(search: "meta") { quoted kind of }`),
		"[metadata.due DATE DOCUMENT, `metadata.paid in` TEXT DOCUMENT, response.meta.usage.input_tokens NUMBER RESULT]")
	for question, want := range map[string]string{
		`(name: "metadata.paid in") { values`:              "[`metadata.paid in` = \"EUR\" 2, `metadata.paid in` = \"USD\" 1]",
		`(name: "metadata.due") { values(search: "-04")`:   `[metadata.due = "2025-04-01" 2]`,
		`(name: "annotated.vendor") { values(search: "O")`: `[annotated.vendor = "Oak" 2]`,
		`(name: "annotated.total") { values(search: "3")`:  `[annotated.total = 30 1]`,
		`(name: "document") { values(first: 1)`:            `[document = "a" 1]`,
	} {
		a.shows(onNode(`dimension`+question+` { only documentCount } }`), want)
		a.shows(onNode(`dataset { dimension`+question+` { only documentCount } } }`), want)
	}
	a.shows(onNode(`dimension(name: "field") { values(search: "tot") { text } } outcome: dimension(name: "outcome") { values { text } }`), `[total] [correct, incorrect]`)
}

func TestMistakesInQuestionsAreNamed(t *testing.T) {
	a := start(t).withShop()
	a.describe(shopPages)
	a.predict(a.file(shopRun...))
	for arguments, want := range map[string]string{
		`only: "tag = 'x' and latncy > 5"`:          "`only`, position 15: no dimension is called \"latncy\"; the nearest is \"latency\"",
		`only: "weather = 'fine'"`:                  "`only`, position 1: no dimension is called \"weather\"",
		`only: "metadata.page > 5"`:                 `no document has "metadata.page"; the nearest is "metadata.pages"`,
		`only: "F1 < 50"`:                           "\"F1\" is a metric and no dimension; to pick rows by their figures, use `filter`",
		`only: "outcome = wrong"`:                   `outcome is one of correct, correct_missing, incorrect, missed, extra, and not "wrong"`,
		`filter: "regressed"`:                       `filter, position 1: "regressed" needs a baseline to compare with`,
		`filter: "metadata.pages > 5"`:              "these rows have no \"metadata.pages\"; to count only some documents or values, use `only`",
		`by: "bins(metadata.lang, 1)"`:              `bins(…) needs a number, and "metadata.lang" is text`,
		`by: "bins(cost, 2, 1)"`:                    `rising numbers, as in bins(cost, 1, 5, 20)`,
		`runs: [1, 2], by: "field"`:                 `must name "run", "version" or "model"`,
		`by: "field", orderBy: {by: "colour"}`:      "`orderBy`: no metric is called \"colour\"",
		`by: ["run", "run", "run", "run", "model"]`: "`by` takes at most 4 dimensions",
	} {
		if errors := a.Do(t, errorsBy(arguments), nil).Errors; errors == nil || !strings.HasSuffix(errors[0].Message, want) {
			t.Errorf("%s: %+v, want %s", arguments, errors, want)
		}
	}
}

func TestATotalCostThatIsKnownInPartPassesNoGate(t *testing.T) {
	a := start(t).withShop()
	gate := onRun(`gate(rules: {failIf: ["total cost > 1", "cost > 1"]}) { reasons { message } }`)
	a.shows(gate, `[The condition "total cost > 1" cannot be checked: not every prediction of the run has a cost, or tokens and prices for its model.]`)
	a.predict(a.file(shopRun[0], shopRun[1], `{"id": "c", "error": "timed out"}`), vars{"model": "elm"})
	a.get(`mutation { setPrices(node: "n", model: "elm", prices: {input: 1, output: 1}) { name } }`)
	a.shows(gate, `[]`)
}

func TestCompletionCountsTextsInAllDocuments(t *testing.T) {
	a := start(t)
	var lines []string
	for i := range 2500 {
		lines = append(lines, fmt.Sprintf(`{"id": "d%d", "vendor": %q}`, i, []string{"Elm", "Elm", "Oak", "Elm", fmt.Sprint("Yew ", i)}[i%5]))
	}
	a.get(evaluate, vars{"truth": a.file(lines...), "predictions": a.file(lines...)})
	a.shows(onNode(`dimension(name: "predicted") { common: values(first: 2) { text documentCount } late: values(search: "w 2499") { text documentCount } }`),
		`[Elm 1500, Oak 500] [Yew 2499 1]`)
}

func TestRepeatsDoNotRankAModelLowerByACount(t *testing.T) {
	a := start(t).withShop()
	a.predict(a.file(shopRun...), vars{"model": "elm"})
	a.predict(a.file(shopRun[:3]...), vars{"model": "oak"})
	a.shows(onNode(`leaderboard(by: MODEL, metric: TOTAL_ERRORS) { entries { key value gap { delta } } }`), `[elm 2 -, oak 3 1]`)
}
