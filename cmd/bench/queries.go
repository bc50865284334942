package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/graph/object"
)

// The yardsticks: what it takes to get an answer straight from the outcome rows of the first two runs stored.
const (
	fieldScan = `SELECT field, countIf(outcome = 'CORRECT'), countIf(outcome = 'CORRECT_MISSING'), countIf(outcome = 'INCORRECT'),
		countIf(outcome = 'MISSED'), countIf(outcome = 'EXTRA'), countIf(annotated_as_missing),
		uniqExactIf(doc, outcome IN ('INCORRECT', 'MISSED', 'EXTRA')), uniqExactIf(doc, outcome IN ('CORRECT', 'INCORRECT', 'MISSED'))
		FROM outcomes WHERE run = {2} GROUP BY field`
	pairedScan = `SELECT field, sum(a), sum(b), sum(c), sum(d), sum(a * a), sum(b * b), sum(c * c), sum(d * d), sum(a * c), sum(b * d) FROM (
		SELECT field, countIf(run = {1} AND outcome = 'CORRECT') AS a, countIf(run = {1} AND outcome != 'CORRECT_MISSING') AS b,
			countIf(run = {2} AND outcome = 'CORRECT') AS c, countIf(run = {2} AND outcome != 'CORRECT_MISSING') AS d
		FROM outcomes WHERE run IN ({1}, {2}) GROUP BY field, doc) GROUP BY field`
)

// request is a GraphQL query, the path of a page, or a command.
type request struct {
	name, text string
	// paired has the paired scan as its yardstick, and repeated is timed when it is made again.
	paired, repeated bool
}

func onRun(selection string) string {
	return `{ extractNode(name: "large") { run(number: 2) { ` + selection + ` } } }`
}

func (b *bench) requests() []request {
	requests := b.basicRequests()
	for _, q := range b.questions() {
		requests = append(requests, q.request)
	}
	return append(requests,
		request{name: "Page: run by field, of one tag", text: "/run?node=large&run=2&tag=source:1"},
		request{name: "Command: regressed documents", text: "runs documents --node large 2 --filter regressed", paired: true},
		request{name: "Page: automation", text: "/run/automation?node=confident&run=1"},
	)
}

// basicRequests are those that every release can answer.
func (b *bench) basicRequests() []request {
	const (
		figures    = `metrics { f1 errorRate totalErrors totalAnnotations annotatedValues }`
		worst      = `orderBy: {metric: ERROR_RATE, direction: DESC}, first: 50`
		comparison = `comparison(baseline: 1) { documentsCompared score { delta interval { low high } verdict }
			fields { items { path change(metric: F1) { delta interval { low high } pValue verdict } } } }`
		run = "?node=large&run=2"
	)
	documents := func(args string) string {
		return onRun(`documents(` + args + `) { totalCount items { documentId ` + figures + ` } }`)
	}
	errors := func(args string) string {
		return onRun(`field(path: "items.amount") { predictions(outcomes: [INCORRECT], first: 50` + args + `) { totalCount items { documentId annotated predicted } } }`)
	}
	deep := fmt.Sprintf(", after: %q", object.Cursor(b.documents/2))
	return []request{
		{name: "Field table, filtered and sorted", text: onRun(`fields(filter: "F1 < 95 or annotated values < 10", orderBy: {metric: F1}) { totalCount items { path rating ` + figures + ` } }`)},
		{name: "Worst documents", text: documents(`filter: "error rate > 20", ` + worst)},
		{name: "Worst documents, a deep page", text: documents(worst + deep)},
		{name: "A field's worst documents", text: onRun(`field(path: "items.amount") { documents(` + worst + `) { items { documentId ` + figures + ` } } }`)},
		{name: "A field's errors", text: errors("")},
		{name: "A field's errors, a deep page", text: errors(deep)},
		{name: "One document", text: onRun(`document(id: "d77") { predictions { items { field { path } annotatedRow predictedRow outcome annotated predicted } } }`)},
		{name: "Field table of one tag", text: onRun(`narrow(tags: ["source:1"]) { fields { items { path ` + figures + ` } } }`)},
		{name: "Comparison of all fields", text: onRun(comparison), paired: true},
		{name: "Comparison, again", text: onRun(comparison), paired: true, repeated: true},
		{name: "Changed values", text: onRun(`comparison(baseline: 1) { changedPredictions(kind: BROKEN, first: 20) { totalCount items { documentId field { path } annotated before after } } }`)},
		{name: "Diagnoses and reasons", text: onRun(`fields { items { path diagnoses { kind evidence advice } mismatchReasons { reason count } } }`)},
		{name: "Slices", text: onRun(`slices { items { tag ` + figures + ` } }`)},
		{name: "Confidence curves", text: `{ extractNode(name: "confident") { run { confidence { curve { threshold precision recall f1 } calibration { ece } } } } }`},
		{name: "Page: nodes", text: "/"},
		{name: "Page: node", text: "/node?node=large"},
		{name: "Page: runs", text: "/runs?node=large"},
		{name: "Page: dataset", text: "/dataset?node=large"},
		{name: "Page: run by field", text: "/run" + run},
		{name: "Page: run by document", text: "/run/documents" + run},
		{name: "Page: insights", text: "/run/insights" + run},
		{name: "Page: comparison", text: "/run/compare" + run},
		{name: "Page: field", text: "/field" + run + "&field=items.amount"},
		{name: "Page: document", text: "/document" + run + "&document=d77"},
		{name: "Command: compare", text: "compare --node large 2 1", paired: true},
	}
}

func (s *server) send(r request) error {
	switch r.text[0] {
	case '/':
		return s.api.Download(s.ctx, r.text, io.Discard)
	case '{':
		return s.api.Do(s.ctx, r.text, nil, new(any))
	}
	s.remote(strings.Fields(r.text)...)
	return nil
}

// basicServer has two runs of the invoices, and one of other documents that has confidences.
func (b *bench) basicServer() (*server, files) {
	large := b.invoices(b.documents, 10)
	confident := b.shaped(invoiceLike.with(b.documents, func(s *shape) { s.confidence = true }))
	s := b.newServer()
	s.evaluate("large", large)
	s.command("eval", "--node", "large", large.run(2))
	s.evaluate("confident", confident)
	return s, large
}

// loadedServer also has the invoices' metadata.
func (b *bench) loadedServer() (*server, files) {
	s, large := b.basicServer()
	s.command("dataset", "add", "--node", "large", b.metadata())
	return s, large
}

// yardstick returns the measure of a scan.
func (s *server) yardstick(scan string) func() time.Duration {
	var runs struct {
		ExtractNode struct{ A, B struct{ ID string } }
	}
	check(s.api.Do(s.ctx, `{ extractNode(name: "large") { a: run(number: 1) { id } b: run(number: 2) { id } } }`, nil, &runs))
	scan = strings.NewReplacer("{1}", runs.ExtractNode.A.ID, "{2}", runs.ExtractNode.B.ID).Replace(scan)
	return func() time.Duration { return timed(func() { check(must(s.sql.Query(s.ctx, scan)).Close()) }) }
}

// timeUnprepared is timeRequests on runs that have nothing stored with them. A read-only server leaves them so.
func (s *server) timeUnprepared() []time.Duration {
	s.restart("--read-only")
	check(s.sql.Exec(s.ctx, "TRUNCATE TABLE prepared"))
	defer s.restart()
	return s.timeRequests("--read-only")
}

// timeRequests returns the times of the two yardsticks and then of the requests, each as the first on a new process.
func (s *server) timeRequests(flags ...string) []time.Duration {
	s.settle()
	measures := []func() time.Duration{s.yardstick(fieldScan), s.yardstick(pairedScan)}
	for _, r := range s.requests() {
		measures = append(measures, func() time.Duration {
			if !r.repeated {
				s.restart(flags...)
			}
			return timed(func() { check(s.send(r)) })
		})
	}
	return s.medians(measures...)
}

// printRequests prints the first times against their yardsticks, and the later ones against the first.
func (b *bench) printRequests(columns []any, unprepared, first []time.Duration, later ...[]time.Duration) {
	heading("Queries", append([]any{"Request", "Time", "Share of its scan", "Unprepared, in field scans"}, columns...)...)
	for i, r := range append([]request{{name: "Field scan"}, {name: "Paired scan", paired: true}}, b.requests()...) {
		cells := []any{r.name, first[i], ratio(first[i], first[0]), ratio(unprepared[i], unprepared[0])}
		if r.paired {
			cells[2] = fmt.Sprintf("%.2f of the paired", ratio(first[i], first[1]))
		}
		for _, times := range later {
			cells = append(cells, ratio(times[i], first[i]))
		}
		row(cells...)
	}
}

func (b *bench) queries() {
	s, _ := b.loadedServer()
	defer s.close()
	b.printRequests(nil, s.timeUnprepared(), s.timeRequests())
}
