package query

import (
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
	errors := ChangeTerm(metric.TotalErrors, Delta).SQL
	return terms.With(
		&metric.Term{Name: "regressed", Label: "Regressed", Flag: true, SQL: errors + " > 0"},
		&metric.Term{Name: "improved", Label: "Improved", Flag: true, SQL: errors + " < 0"},
	)
}()

// ComparedDocument is a document in a run and its baseline.
type ComparedDocument struct {
	*DocumentResult
	Baseline metric.Counts
	// Before and After count only the cells that both runs scored.
	Before, After metric.Counts
}

// ComparedDocuments returns a page of the documents of a sample of two runs. If ids is not nil, it keeps to those.
func (r *Reader) ComparedDocuments(ctx context.Context, m *Sample, q DocumentQuery, ids []string) (*Page[*ComparedDocument], error) {
	p := &db.Params{}
	chosen := DocumentQuery{Search: q.Search}.condition(p, Views{m.run}, ofValues)
	if ids != nil {
		chosen += fmt.Sprintf(" AND doc IN (SELECT doc FROM document_totals WHERE %s AND %s)", m.run.committed(), db.OneOf(p, "id", ids))
	}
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
		docs          []uint32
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
		docs = append(docs, doc)
		return new(row)
	})
	if err != nil {
		return nil, err
	}
	results, err := r.DocumentResultsAt(ctx, m.run, docs)
	for i, item := range result[0].Items {
		item.DocumentResult = results[docs[i]]
	}
	return result[0], err
}
