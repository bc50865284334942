package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// Figure is one side of a metric's change.
type Figure string

// The figures.
const (
	Value    Figure = "VALUE"
	Baseline Figure = "BASELINE"
	Before   Figure = "BEFORE"
	After    Figure = "AFTER"
	Delta    Figure = "DELTA"
)

// ChangeTerm returns the term for a figure of a metric in a table of compared documents.
func ChangeTerm(m *metric.Metric, figure Figure) *metric.Term {
	switch figure {
	case Baseline:
		return &metric.Term{Name: "baseline " + m.Name, Label: "Baseline " + m.Label, SQL: m.SQL("was_"), Metric: m}
	case Before:
		return &metric.Term{Name: m.Name + " before", Label: m.Label + " before", SQL: m.SQL("before_"), Metric: m}
	case After:
		return &metric.Term{Name: m.Name + " after", Label: m.Label + " after", SQL: m.SQL("after_"), Metric: m}
	case Delta:
		// Rounded, so that a change of exactly 5 points is not a hair more.
		sql := fmt.Sprintf("round(%s - %s, 9)", m.SQL("after_"), m.SQL("before_"))
		return &metric.Term{Name: m.Name + " delta", Label: m.Label + " delta", SQL: sql, Metric: m}
	}
	return &metric.Term{Name: m.Name, Label: m.Label, SQL: m.SQL("now_"), Metric: m}
}

// ComparedDocumentTerms is the vocabulary of filters on compared documents.
var ComparedDocumentTerms = func() (terms metric.Vocabulary) {
	for _, figure := range []Figure{Value, Baseline, Before, After, Delta} {
		for _, m := range metric.All {
			terms = append(terms, ChangeTerm(m, figure))
		}
	}
	moved := func(m *metric.Metric, name, label string) {
		gain := fmt.Sprintf("%s * %d", ChangeTerm(m, Delta).SQL, m.Better)
		terms = append(terms,
			&metric.Term{Name: name + "regressed", Label: label + "regressed", Flag: true, SQL: gain + " < 0"},
			&metric.Term{Name: name + "improved", Label: label + "improved", Flag: true, SQL: gain + " > 0"})
	}
	moved(metric.TotalErrors, "", "")
	for _, m := range metric.All {
		moved(m, m.Name+" ", m.Label+" ")
	}
	return terms
}()

// ComparedDocument is a document in a run and its baseline.
type ComparedDocument struct {
	*DocumentResult
	// Compared is false for a document that the sample leaves out, which has none of the counts below.
	Compared bool
	Baseline metric.Counts
	// Before and After count only the cells that both runs scored.
	Before, After metric.Counts
}

// ComparedDocuments returns a page of the documents of a sample of two runs.
func (r *Reader) ComparedDocuments(ctx context.Context, m *Sample, q DocumentQuery) (*Page[*ComparedDocument], error) {
	p := &db.Params{}
	page, err := r.comparedCounts(ctx, m, p, DocumentQuery{Search: q.Search, IDs: q.IDs, Statuses: q.Statuses}.condition(p, Views{m.run}, ofValues), q)
	if err != nil {
		return nil, err
	}
	var docs []uint32
	for _, item := range page.Items {
		docs = append(docs, item.Doc)
	}
	results, err := r.DocumentResultsAt(ctx, m.run, docs)
	for _, item := range page.Items {
		item.DocumentResult = cmp.Or(results[item.Doc], item.DocumentResult)
	}
	return page, err
}

// DocumentsBeside returns a page of all documents of a sample's run, by a query on the run alone, beside the baseline.
func (r *Reader) DocumentsBeside(ctx context.Context, m *Sample, q DocumentQuery) (*Page[*ComparedDocument], error) {
	own, err := r.DocumentResults(ctx, Views{m.run}, q)
	if err != nil {
		return nil, err
	}
	page := own[m.run.ID]
	docs := []uint32{0}
	for _, d := range page.Items {
		docs = append(docs, d.Doc)
	}
	compared, err := r.comparedCounts(ctx, m, &db.Params{}, "doc IN "+db.Numbers(docs), DocumentQuery{Window: Window{Limit: len(docs)}})
	if err != nil {
		return nil, err
	}
	byDoc := map[uint32]*ComparedDocument{}
	for _, item := range compared.Items {
		byDoc[item.Doc] = item
	}
	items := make([]*ComparedDocument, len(page.Items))
	for i, d := range page.Items {
		items[i] = cmp.Or(byDoc[d.Doc], &ComparedDocument{})
		items[i].DocumentResult = d
	}
	return WithItems(page, items), nil
}

// comparedCounts takes the filter, order and window of a query on some chosen documents. Of their results in the run,
// it gives only the numbers.
func (r *Reader) comparedCounts(ctx context.Context, m *Sample, p *db.Params, chosen string, q DocumentQuery) (*Page[*ComparedDocument], error) {
	_, values := split(m.run.Only)
	asStored := m.whole()
	asStored[0].Rescored = 0
	alike := m.allCells() && m.sides[0].Rescored == 0
	rows := fmt.Sprintf("SELECT run, doc, true AS own, %t AS shared, %s FROM %s",
		alike, countColumns, db.All(asStored.Narrow(values).rows(p, documentGrain), m.hasDocument(p), chosen))
	if !alike {
		rows += fmt.Sprintf(" UNION ALL SELECT run, doc, false, true, %s FROM %s AND %s", countColumns, m.rows(p, cellGrain), chosen)
	}
	var (
		row           ComparedDocument
		doc           uint32
		sums, columns = []string{"doc"}, []string{"doc"}
		before, after = m.sides[0].is(), m.sides[1].is()
	)
	for _, part := range [][2]string{{"now_", "own AND " + after}, {"was_", "own AND " + before}, {"before_", "shared AND " + before}, {"after_", "shared AND " + after}} {
		prefix, condition := part[0], part[1]
		sums = append(sums,
			eachColumn("sumIf(%[1]s, "+condition+") AS "+prefix+"%[1]s", outcomeColumns),
			eachColumn("maxIf(%[1]s, "+condition+") AS "+prefix+"%[1]s", metric.Columns[len(outcomeColumns):]))
		if prefix != "now_" {
			columns = append(columns, eachColumn("toInt64("+prefix+"%s)", metric.Columns[:]))
		}
	}
	dest := countsDest(&row.After, countsDest(&row.Before, countsDest(&row.Baseline, &doc)...)...)
	result, err := pages(ctx, r, listing{
		name: "compared documents", columns: strings.Join(columns, ", "), owner: "0", owners: []uint32{0}, order: q.Order.then("doc"), params: p,
		from: r.shardwise("SELECT * FROM (SELECT *, toUInt32(%d) AS run FROM (SELECT %s FROM (%s) GROUP BY doc)) WHERE %s",
			m.run.ID, strings.Join(sums, ", "), rows, Views{m.run}.condition(p, q.Filter, ofValues)) + " WHERE true",
	}, q.Window, dest, func() *ComparedDocument {
		row.DocumentResult = &DocumentResult{Doc: doc}
		row.Compared = true
		return new(row)
	})
	return result[0], err
}
