package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Prediction is one scored value.
type Prediction struct {
	DocumentID                   string
	Field, OtherField            *taxonomy.Field
	Outcome                      Outcome
	Annotated, Predicted         *string
	Confidence                   *float64
	AnnotatedRows, PredictedRows []int
	AlignedRow                   int
	Reason                       *MismatchReason
	Match                        *Match
}

// newPredictions returns the objects of outcomes. documentID serves those that do not have theirs.
func (r *Run) newPredictions(outcomes []*store.Outcome, documentID string) []*Prediction {
	ix := r.index()
	return each(outcomes, func(o *store.Outcome) *Prediction {
		field := ix.Field(o.Field)
		p := &Prediction{
			DocumentID: cmp.Or(o.DocumentID, documentID), Field: field, Outcome: Outcome(o.Kind.String()),
			Annotated: nonEmpty(o.Annotated), Predicted: nonEmpty(o.Predicted), AlignedRow: int(o.Pair),
			AnnotatedRows: positions(field, o.AnnotatedParents, o.AnnotatedRow),
			PredictedRows: positions(field, o.PredictedParents, o.PredictedRow),
		}
		if o.Confidence != score.NoConfidence {
			p.Confidence = new(store.WrittenConfidence(o.Confidence))
		}
		if o.Reason != value.ReasonNone {
			p.Reason = new(MismatchReason(o.Reason.String()))
		}
		if o.Match != value.MatchNone {
			p.Match = new(Match(o.Match.String()))
		}
		if o.Reason == value.ReasonOtherField {
			p.OtherField = ix.Field(o.OtherField)
		}
		return p
	})
}

func positions(field *taxonomy.Field, parents string, row uint32) []int {
	return store.Positions(nil, len(field.Group.Tables()), parents, row)
}

// AnnotatedRow returns the place in the innermost annotated table, or nil.
func (p *Prediction) AnnotatedRow() *int { return p.innermost(p.AnnotatedRows) }

// PredictedRow returns the place in the innermost predicted table, or nil.
func (p *Prediction) PredictedRow() *int { return p.innermost(p.PredictedRows) }

func (p *Prediction) innermost(rows []int) *int {
	if len(rows) == 0 || len(rows) < len(p.Field.Group.Tables()) {
		return nil
	}
	return &rows[len(rows)-1]
}

func outcomeQuery(outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string) (q store.OutcomeQuery, err error) {
	q.Kinds = convert[string](orAll(outcomes))
	q.Reasons = orAll(each(reasons, func(name MismatchReason) value.Reason {
		return value.Reason(slices.Index(value.ReasonNames[:], string(name)))
	}))
	q.Matches = orAll(each(matches, func(name Match) value.Match { return value.Match(slices.Index(value.MatchNames[:], string(name))) }))
	q.Window, err = Window(first, after)
	return q, err
}

type outcomePages = map[uint32]*store.Page[*store.Outcome]

func (r *Run) predictionPage(page *store.Page[*store.Outcome], documentID string) *PredictionPage {
	return &PredictionPage{pageOf(page, func(outcomes []*store.Outcome) []*Prediction { return r.newPredictions(outcomes, documentID) })}
}

// Predictions lists the run's values.
func (r *Run) Predictions(ctx context.Context, outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string) (*PredictionPage, error) {
	q, err := outcomeQuery(outcomes, reasons, matches, first, after)
	if err != nil {
		return nil, err
	}
	page, err := loadForSiblings(r, []any{"predictions", q}, func(v store.View) (outcomePages, error) { return r.store().Outcomes(ctx, v, q) })
	return r.predictionPage(page, ""), err
}

// Predictions lists the field's values.
func (f *FieldResult) Predictions(ctx context.Context, outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string) (*PredictionPage, error) {
	q, err := outcomeQuery(outcomes, reasons, matches, first, after)
	if err != nil {
		return nil, err
	}
	pages, err := shared(f.siblings, []any{"predictions", q}, func(fields []*FieldResult) (outcomePages, error) {
		q.Fields = fieldIDs(fields)
		return f.run.store().Outcomes(ctx, f.run.view(), q)
	})
	page := f.run.predictionPage(pages[uint32(f.ID)], "")
	if q.Reasons == nil && q.Matches == nil {
		page.total = func(context.Context) (int64, error) { return countOutcomes(f.Metrics, q.Kinds), nil }
	}
	return page, err
}

// countOutcomes spares a scan. The first counts are those of the kinds of outcome, in their order.
func countOutcomes(counts metric.Counts, kinds []string) (total int64) {
	for kind, name := range score.KindNames {
		if kinds == nil || slices.Contains(kinds, name) {
			total += counts[kind]
		}
	}
	return total
}

// of returns the query for some siblings of d, and the view to run it on.
func (d *DocumentResult) of(documents []*DocumentResult, q store.OutcomeQuery) (store.View, store.OutcomeQuery) {
	if q.Docs = documentNumbers(documents); d.field != nil {
		q.Fields = []taxonomy.ID{d.field.ID}
	}
	return store.ViewOf(d.run.Node.Node, d.run.Run), q
}

// Predictions lists the document's values.
func (d *DocumentResult) Predictions(ctx context.Context, outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string) (*PredictionPage, error) {
	q, err := outcomeQuery(outcomes, reasons, matches, first, after)
	if err != nil {
		return nil, err
	}
	pages, err := shared(d.siblings, []any{"predictions", q}, func(documents []*DocumentResult) (outcomePages, error) {
		v, q := d.of(documents, q)
		return d.run.store().Outcomes(ctx, v, q)
	})
	return d.run.predictionPage(pages[d.Doc], d.ID), err
}

// AlignedRow is the values of a pair of rows.
type AlignedRow struct {
	Number      int
	Predictions []*Prediction
	document    *DocumentResult
}

// Rows lists the document's values as whole rows.
func (d *DocumentResult) Rows(ctx context.Context, withErrors bool, first int, after *string) (*AlignedRowPage, error) {
	w, err := Window(first, after)
	if err != nil {
		return nil, err
	}
	pages, err := shared(d.siblings, []any{"rows", withErrors, w}, func(documents []*DocumentResult) (map[uint32]*store.Page[*store.AlignedRow], error) {
		v, q := d.of(documents, store.OutcomeQuery{Window: w})
		return d.run.store().AlignedRows(ctx, v, q, withErrors)
	})
	return &AlignedRowPage{pageOf(pages[d.Doc], func(rows []*store.AlignedRow) []*AlignedRow {
		return each(rows, func(row *store.AlignedRow) *AlignedRow {
			return &AlignedRow{Number: int(row.Pair), Predictions: d.run.newPredictions(row.Outcomes, d.ID), document: d}
		})
	})}, err
}
