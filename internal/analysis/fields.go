package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// figures says how each of changeTerms is read from a field's changes. Verdicts exist only here and not in SQL,
// so these filters are evaluated in Go.
var figures = map[*metric.Term]func(Changes) *float64{}

// FieldTerms is the vocabulary of filters on compared fields.
var FieldTerms = changeTerms.With(query.PathTerms()...)

// FieldLanguage is that of filters with some terms, on the fields of a taxonomy, which may be nil.
func FieldLanguage(terms metric.Vocabulary, ix *taxonomy.Index) metric.Language {
	return metric.Language{Terms: terms, Lookup: func(name string) (*metric.Term, error) {
		if term := cmp.Or(query.PathTerm(name, ix), terms.Find(name)); term != nil {
			return term, nil
		}
		return nil, query.NotInRows(name)
	}}
}

// values returns those that a term of FieldTerms has for a field.
func (f FieldChanges) values(t *metric.Term) []metric.Value {
	if t.Textual() {
		return query.PathOf(f.Field, t)
	}
	return metric.Figure(figures[t](f.Changes))
}

// changeTerms are the metrics, their changes and their verdicts.
var changeTerms = func() (terms metric.Vocabulary) {
	add := func(term *metric.Term, figure func(Changes) *float64) {
		terms, figures[term] = append(terms, term), figure
	}
	for i, m := range metric.All {
		add(metric.Terms[i], func(c Changes) *float64 { return c.Of(m).Value })
		add(query.ChangeTerm(m, query.Baseline), func(c Changes) *float64 { return c.Of(m).Baseline })
		add(query.ChangeTerm(m, query.Before), func(c Changes) *float64 { return c.Of(m).Before })
		add(query.ChangeTerm(m, query.After), func(c Changes) *float64 { return c.Of(m).After })
		add(query.ChangeTerm(m, query.Delta), func(c Changes) *float64 { return c.Of(m).Delta })
	}
	addVerdicts(add)
	return terms
}()

// FieldChanges is one of the run's fields beside the baseline.
type FieldChanges struct {
	Field *taxonomy.Field
	Changes
}

// Fields returns the run's fields that satisfy a filter, in an order. Both use terms of FieldTerms.
func (c *Comparison) Fields(ctx context.Context, filter *metric.Filter, order query.Order) ([]FieldChanges, error) {
	changes, err := c.ChangesBy(ctx, query.ByField)
	var fields []FieldChanges
	for _, field := range c.Run.Index.Fields {
		if f := (FieldChanges{field, changes[field.ID]}); filter.HoldsFor(f.values) {
			fields = append(fields, f)
		}
	}
	if order.Term != nil {
		figure := figures[order.Term]
		slices.SortStableFunc(fields, func(a, b FieldChanges) int { return nullsLast(figure(a.Changes), figure(b.Changes), order.Descending) })
	}
	return fields, err
}

func nullsLast(a, b *float64, descending bool) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case descending:
		return cmp.Compare(*b, *a)
	}
	return cmp.Compare(*a, *b)
}
