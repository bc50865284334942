package query

import (
	"context"
	"fmt"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Outcome is one scored value. Its parts mean what those of score.Outcome and score.Pair do.
type Outcome struct {
	Doc                                uint32
	DocumentID                         string
	Field, OtherField                  taxonomy.ID
	Pair, AnnotatedRow, PredictedRow   uint32
	AnnotatedParents, PredictedParents string
	Kind                               score.Kind
	Reason                             value.Reason
	Match                              value.Match
	Annotated, Predicted               string // empty where there is no value
	Confidence                         float32
}

const (
	// predictedText restores the predictions that are stored only as their annotation.
	predictedText = "if(outcome = 'CORRECT' AND predicted = '', annotated, predicted)"
	// outcomeRow is the select list that Outcome.dest scans.
	outcomeRow = "doc, field, other_field, pair, annotated_row, predicted_row, annotated_parents, predicted_parents, " +
		"toUInt8(outcome), reason, match, annotated, " + predictedText + ", confidence"
	// withinCell orders the several values that a cell can have.
	withinCell  = "outcome, annotated, predicted, confidence"
	isPredicted = "outcome IN ('CORRECT', 'INCORRECT', 'EXTRA')"
	isError     = "outcome IN ('INCORRECT', 'MISSED', 'EXTRA')"
)

func (o *Outcome) dest() []any {
	return []any{
		&o.Doc, &o.Field, &o.OtherField, &o.Pair, &o.AnnotatedRow, &o.PredictedRow, &o.AnnotatedParents, &o.PredictedParents,
		(*uint8)(&o.Kind), (*uint8)(&o.Reason), (*uint8)(&o.Match), &o.Annotated, &o.Predicted, &o.Confidence,
	}
}

// OutcomeQuery asks for scored values. Each list that is not nil keeps to its members.
type OutcomeQuery struct {
	Fields  []taxonomy.ID
	Docs    []uint32
	Kinds   []string
	Reasons []value.Reason
	Matches []value.Match
	Window  Window
}

func (q OutcomeQuery) from(p *db.Params, vs Views) string {
	conditions := []string{vs.rows(p, valueGrain)}
	if q.Fields != nil {
		conditions = append(conditions, "field IN "+db.Numbers(q.Fields))
	}
	if q.Docs != nil {
		conditions = append(conditions, "doc IN "+db.Numbers(q.Docs))
	}
	if q.Kinds != nil {
		conditions = append(conditions, db.OneOf(p, "outcome", q.Kinds))
	}
	if q.Reasons != nil {
		conditions = append(conditions, "reason IN "+db.Numbers(q.Reasons))
	}
	if q.Matches != nil {
		conditions = append(conditions, "match IN "+db.Numbers(q.Matches))
	}
	return db.All(conditions...)
}

// readingOrder orders the values of one document of the view's run.
func (v View) readingOrder() string {
	return "pair, " + placeOf("field", model.FieldIDs(v.Index.Fields)) + ", " + withinCell
}

// Outcomes returns a page of values for each view if the query has neither fields nor documents.
// Otherwise there is one view, and there is a page for each of the query's documents, or else each of its fields.
func (r *Reader) Outcomes(ctx context.Context, vs Views, q OutcomeQuery) (map[uint32]*Page[*Outcome], error) {
	p := &db.Params{}
	l := listing{name: "outcomes", columns: outcomeRow, from: q.from(p, vs), params: p}
	switch {
	case q.Docs != nil:
		l.owner, l.owners, l.order = "doc", q.Docs, vs[0].readingOrder()
	case q.Fields != nil:
		l.owner, l.owners, l.order = "field", widen(q.Fields), "doc, pair, "+withinCell
		l.seek = "doc"
	default:
		l.owner, l.owners, l.order = "run", vs.runIDs(), "field, doc, pair, "+withinCell
		l.seek = "field * 4294967296 + doc"
	}
	var row Outcome
	var docs []uint32
	result, err := pages(ctx, r, l, q.Window, row.dest(), func() *Outcome {
		docs = append(docs, row.Doc)
		return new(row)
	})
	if err != nil || q.Docs != nil { // who names the documents has their ids
		return result, err
	}
	ids, err := r.DocumentIDs(ctx, vs, docs)
	for run, page := range result {
		if q.Fields != nil {
			run = vs[0].ID
		}
		for _, outcome := range page.Items {
			outcome.DocumentID = ids[RunDoc{run, outcome.Doc}]
		}
	}
	return result, err
}

// RunOutcome is a scored value with the id of its run.
type RunOutcome struct {
	Run uint32
	Outcome
}

// Values returns a page of the values of all views together: by run, by field and then by document.
func (r *Reader) Values(ctx context.Context, vs Views, w Window) (*Page[*RunOutcome], error) {
	p := &db.Params{}
	l := listing{
		name: "values", columns: "run, " + outcomeRow, from: vs.rows(p, valueGrain), params: p,
		owner: "0", owners: []uint32{0}, order: "run, field, doc, pair, " + withinCell,
	}
	if len(vs) == 1 {
		l.seek = "field * 4294967296 + doc"
	}
	var row RunOutcome
	var docs []uint32
	result, err := pages(ctx, r, l, w, append([]any{&row.Run}, row.dest()...), func() *RunOutcome {
		docs = append(docs, row.Doc)
		return new(row)
	})
	if err != nil {
		return nil, err
	}
	ids, err := r.DocumentIDs(ctx, vs, docs)
	for _, item := range result[0].Items {
		item.DocumentID = ids[RunDoc{item.Run, item.Doc}]
	}
	return result[0], err
}

// MatchCounts has the number of correct values of each value.Match.
type MatchCounts [len(value.MatchNames)]int64

// CountMatches returns the counts of each field of the view's run, and under 0 those of the run.
func (r *Reader) CountMatches(ctx context.Context, v View) (map[taxonomy.ID]MatchCounts, error) {
	return Cached(ctx, r, "matches "+v.Key(), func(ctx context.Context) (map[taxonomy.ID]MatchCounts, int, error) {
		var (
			p      = &db.Params{}
			result = map[taxonomy.ID]MatchCounts{}
			field  taxonomy.ID
			match  uint8
			count  int64
		)
		err := r.db.Each(ctx, db.Statement{Name: "count matches", Params: p,
			SQL: "SELECT field, match, toInt64(count()) FROM " + v.rows(p, valueGrain) + " GROUP BY field, match",
		}, []any{&field, &match, &count}, func() error {
			for _, id := range []taxonomy.ID{0, field} {
				counts := result[id]
				counts[match] += count
				result[id] = counts
			}
			return nil
		})
		return result, 8 * len(value.MatchNames) * len(result), err
	})
}

// AlignedRow is the values of one pair of rows, or of one row without a partner.
type AlignedRow struct {
	Pair     uint32
	Outcomes []*Outcome
}

// AlignedRows returns a page of whole rows for each of the query's documents, in the view's run.
func (r *Reader) AlignedRows(ctx context.Context, v View, q OutcomeQuery, withErrors bool) (map[uint32]*Page[*AlignedRow], error) {
	p := &db.Params{}
	from := q.from(p, Views{v})
	having := "true"
	if withErrors {
		having = "countIf(" + isError + ") > 0"
	}
	var (
		doc, pair uint32
		keys      []uint64
		rows      = map[uint64]*AlignedRow{}
	)
	key := func(doc, pair uint32) uint64 { return uint64(doc)<<32 | uint64(pair) }
	result, err := pages(ctx, r, listing{
		name: "aligned rows", columns: "doc, pair", owner: "doc", owners: q.Docs, order: "pair", params: p,
		from: fmt.Sprintf("(SELECT doc, pair FROM %s GROUP BY doc, pair HAVING %s)", from, having),
	}, q.Window, []any{&doc, &pair}, func() *AlignedRow {
		keys = append(keys, key(doc, pair))
		rows[key(doc, pair)] = &AlignedRow{Pair: pair}
		return rows[key(doc, pair)]
	})
	if err != nil || len(keys) == 0 {
		return result, err
	}
	var outcome Outcome
	return result, r.db.Each(ctx, db.Statement{Name: "outcomes of rows", Params: p, SQL: fmt.Sprintf(
		"SELECT %s FROM %s AND bitShiftLeft(toUInt64(doc), 32) + pair IN %s ORDER BY doc, %s", outcomeRow, from, db.Numbers(keys), v.readingOrder(),
	)}, outcome.dest(), func() error {
		row := rows[key(outcome.Doc, outcome.Pair)]
		row.Outcomes = append(row.Outcomes, new(outcome))
		return nil
	})
}
