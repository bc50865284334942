package analysis

import (
	"context"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// classified is what a gate knows of a run's classification. Either may be nil.
type classified struct {
	now    *Classification
	change *ClassificationChange
}

const unclassified = `no document of the run has a "documentType" both in its annotation and in its prediction`

var (
	accuracyTerm = runTerm("classification accuracy", "Classification accuracy", func(g *Gate) *float64 {
		if g.classified.now == nil {
			return nil
		}
		return new(g.classified.now.Accuracy())
	}, unclassified)

	accuracyDeltaTerm = runTerm("classification accuracy delta", "Classification accuracy delta", func(g *Gate) *float64 {
		if g.classified.change == nil {
			return nil
		}
		return g.classified.change.Accuracy.Delta
	}, "")

	// typeTerms are the figures of one type against the others.
	typeTerms = []*metric.Term{classificationTerm(metric.F1), classificationTerm(metric.Precision), classificationTerm(metric.Recall)}
)

func classificationTerm(m *metric.Metric) *metric.Term {
	return runTerm("classification "+m.Name, "Classification "+m.Label, func(g *Gate) *float64 {
		if g.classified.now == nil || g.documentType == "" {
			return nil
		}
		i := slices.IndexFunc(g.classified.now.Types, func(t *TypeClassification) bool { return t.Name == g.documentType })
		if i < 0 {
			return nil
		}
		return m.Value(g.classified.now.Types[i].Counts)
	}, "")
}

func isTypeTerm(t *metric.Term) bool { return t.Name == query.DocumentType }

// isAboutTypes reports whether a condition is checked within each type, where the run's figures are the type's.
func isAboutTypes(condition *metric.Filter) bool {
	return slices.ContainsFunc(condition.Terms(), func(t *metric.Term) bool { return isTypeTerm(t) || slices.Contains(typeTerms, t) })
}

func (g *Gate) loadClassification(ctx context.Context) (err error) {
	g.classified.now, err = g.Run.Classification(ctx)
	if err == nil && g.Comparison != nil {
		g.classified.change, err = g.Comparison.Classification(ctx)
	}
	return err
}

func (g *Gate) checkInTypes(ctx context.Context, condition *metric.Filter, written text) error {
	if g.classified.now == nil && slices.ContainsFunc(condition.Terms(), func(t *metric.Term) bool { return slices.Contains(typeTerms, t) }) {
		g.failAsUnknown(written, unclassified)
		return nil
	}
	totals, err := g.Run.reader.TypeTotals(ctx, g.Run.View)
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(totals)), func(name string) bool { return !mayHoldIn(condition, name) })
	if len(names) == 0 {
		g.fail(Condition, nil, "The condition %s cannot be checked: the run has no document of such a type.", written)
	}
	for _, name := range names {
		within, err := g.ofType(ctx, name)
		if err == nil {
			err = within.check(ctx, condition, written)
		}
		if err != nil {
			return err
		}
		g.Reasons = append(g.Reasons, within.Reasons...)
	}
	return nil
}

// mayHoldIn reports whether a type passes the parts of a condition that test nothing else.
func mayHoldIn(condition *metric.Filter, name string) bool {
	return !slices.ContainsFunc(condition.Parts(), func(part *metric.Filter) bool {
		testsOthers := slices.ContainsFunc(part.Terms(), func(t *metric.Term) bool { return !isTypeTerm(t) })
		return !testsOthers && !part.HoldsFor(func(*metric.Term) []metric.Value { return query.TextOrNull(name) })
	})
}

// ofType returns a gate for the documents of one type. The classification stays that of all.
func (g *Gate) ofType(ctx context.Context, name string) (within *Gate, err error) {
	within = &Gate{Run: g.Run.narrow(g.Run.scope().OfType(query.DocumentType, name)), classified: g.classified, documentType: name, narrowed: true}
	within.summary, err = within.Run.summary(ctx)
	if err == nil && g.Comparison != nil {
		within.Comparison, err = within.Run.Compare(ctx, g.Comparison.Baseline.Run)
	}
	return within, err
}
