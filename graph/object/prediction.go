package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

// Prediction is one scored value.
type Prediction struct {
	Run                          *Run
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
func (r *Run) newPredictions(outcomes []*query.Outcome, documentID string) []*Prediction {
	return each(outcomes, func(o *query.Outcome) *Prediction { return r.newPrediction(o, documentID) })
}

func (r *Run) newPrediction(o *query.Outcome, documentID string) *Prediction {
	ix := r.Index
	field := ix.Field(o.Field)
	p := &Prediction{
		Run: r, DocumentID: cmp.Or(o.DocumentID, documentID), Field: field, Outcome: Outcome(o.Kind.String()),
		Annotated: nonEmpty(o.Annotated), Predicted: nonEmpty(o.Predicted), AlignedRow: int(o.Pair),
		AnnotatedRows: positions(field, o.AnnotatedParents, o.AnnotatedRow),
		PredictedRows: positions(field, o.PredictedParents, o.PredictedRow),
	}
	if o.Confidence != score.NoConfidence {
		p.Confidence = new(query.WrittenConfidence(o.Confidence))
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
}

func positions(field *taxonomy.Field, parents string, row uint32) []int {
	return query.Positions(nil, len(field.Group.Tables()), parents, row)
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

func outcomeQuery(outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string, offset *int64) (q query.OutcomeQuery, err error) {
	q.Kinds = convert[string](orAll(outcomes))
	q.Reasons = orAll(each(reasons, func(name MismatchReason) value.Reason {
		return value.Reason(slices.Index(value.ReasonNames[:], string(name)))
	}))
	q.Matches = orAll(each(matches, func(name Match) value.Match { return value.Match(slices.Index(value.MatchNames[:], string(name))) }))
	q.Window, err = Window(first, after, offset)
	return q, err
}

type outcomePages = map[uint32]*query.Page[*query.Outcome]

func (r *Run) predictionPage(page *query.Page[*query.Outcome], documentID string) *PredictionPage {
	return &PredictionPage{pageOf(page, func(outcomes []*query.Outcome) []*Prediction { return r.newPredictions(outcomes, documentID) })}
}

// Predictions lists the run's values.
func (r *Run) Predictions(ctx context.Context, outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string, offset *int64) (*PredictionPage, error) {
	q, err := outcomeQuery(outcomes, reasons, matches, first, after, offset)
	if err != nil {
		return nil, err
	}
	page, err := loadForSiblings(r, []any{"predictions", q}, func(v query.Views) (outcomePages, error) { return r.reader().Outcomes(ctx, v, q) })
	return r.predictionPage(page, ""), err
}

// Predictions lists the field's values.
func (f *FieldResult) Predictions(ctx context.Context, outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string, offset *int64) (*PredictionPage, error) {
	q, err := outcomeQuery(outcomes, reasons, matches, first, after, offset)
	if err != nil {
		return nil, err
	}
	pages, err := shared(f.siblings, []any{"predictions", q}, func(fields []*FieldResult) (outcomePages, error) {
		q.Fields = fieldIDs(fields)
		return f.run.reader().Outcomes(ctx, query.Views{f.run.View}, q)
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
func (d *DocumentResult) of(documents []*DocumentResult, q query.OutcomeQuery) (query.View, query.OutcomeQuery) {
	if q.Docs = documentNumbers(documents); d.field != nil {
		q.Fields = []taxonomy.ID{d.field.ID}
	}
	return d.run.InAllDocuments(), q
}

// Predictions lists the document's values.
func (d *DocumentResult) Predictions(ctx context.Context, outcomes []Outcome, reasons []MismatchReason, matches []Match, first int, after *string, offset *int64) (*PredictionPage, error) {
	q, err := outcomeQuery(outcomes, reasons, matches, first, after, offset)
	if err != nil {
		return nil, err
	}
	pages, err := shared(d.siblings, []any{"predictions", q}, func(documents []*DocumentResult) (outcomePages, error) {
		v, q := d.of(documents, q)
		return d.run.reader().Outcomes(ctx, query.Views{v}, q)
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
func (d *DocumentResult) Rows(ctx context.Context, withErrors bool, first int, after *string, offset *int64) (*AlignedRowPage, error) {
	w, err := Window(first, after, offset)
	if err != nil {
		return nil, err
	}
	pages, err := shared(d.siblings, []any{"rows", withErrors, w}, func(documents []*DocumentResult) (map[uint32]*query.Page[*query.AlignedRow], error) {
		v, q := d.of(documents, query.OutcomeQuery{Window: w})
		return d.run.reader().AlignedRows(ctx, v.Whole(), q, withErrors)
	})
	return &AlignedRowPage{pageOf(pages[d.Doc], func(rows []*query.AlignedRow) []*AlignedRow {
		return each(rows, func(row *query.AlignedRow) *AlignedRow {
			return &AlignedRow{Number: int(row.Pair), Predictions: d.run.newPredictions(row.Outcomes, d.ID), document: d}
		})
	})}, err
}

// RowPlace is where a row stands among those of its document.
type RowPlace struct {
	Number int
	Offset int64
}

// FindRow finds the row of a value, so that a client can ask for the page that has it.
func (d *DocumentResult) FindRow(ctx context.Context, number *int, path string, annotatedRows []int, annotated, predicted *string) (*RowPlace, error) {
	field, err := d.run.findField(path)
	if field == nil {
		return nil, err
	}
	v, q := d.of([]*DocumentResult{d}, query.OutcomeQuery{})
	if number == nil {
		like := query.Likeness{Field: field.ID, AnnotatedRows: orAll(annotatedRows), Annotated: annotated, Predicted: predicted}
		pair, err := d.run.reader().RowLike(ctx, v.Whole(), d.Doc, like)
		if pair == nil {
			return nil, err
		}
		number = new(int(*pair))
	}
	offset, err := d.run.reader().RowsBefore(ctx, v.Whole(), q, *number)
	return &RowPlace{*number, offset}, err
}
