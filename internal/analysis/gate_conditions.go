package analysis

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// runFigure is the Source of a term of a gate's conditions that is about the whole run.
type runFigure struct {
	of func(*Gate) *float64
	// from says why it may be unknown, where a gate must not pass without it.
	from string
}

func runTerm(name, label string, of func(*Gate) *float64, from string) *metric.Term {
	return &metric.Term{Name: name, Label: label, Source: runFigure{of, from}}
}

var (
	meanCostTerm = runTerm("mean cost", "Cost", func(g *Gate) *float64 {
		if cost := g.summary.Spending.Cost(g.Run.Prices); cost != nil {
			return &cost.Mean
		}
		return nil
	}, "no prediction of the run has a cost, or tokens and prices for its model")

	totalCostTerm = runTerm("total cost", "Total cost", func(g *Gate) *float64 {
		if cost := g.summary.Spending.Cost(g.Run.Prices); cost != nil && g.summary.Spending.Complete(g.Run.Prices) {
			return &cost.Total
		}
		return nil
	}, "not every prediction of the run has a cost, or tokens and prices for its model")
)

func latencyTerm(name, label string, of func(*model.Latency) float64) *metric.Term {
	return runTerm(name, label, func(g *Gate) *float64 {
		if g.summary.Latency != nil {
			return new(of(g.summary.Latency))
		}
		return nil
	}, "no prediction of the run has a latency")
}

var scoreDeltaTerm = runTerm("scoreDelta", "Score delta", func(g *Gate) *float64 { return g.scoreDelta }, "")

// GateTerms is the vocabulary of a gate's conditions.
var GateTerms = FieldTerms.With(
	runTerm("score", "Score", func(g *Gate) *float64 { return g.summary.Score }, ""),
	runTerm("supportedScore", "Supported score", func(g *Gate) *float64 { return g.summary.SupportedScore }, ""),
	runTerm("documentErrorRate", "Document error rate", func(g *Gate) *float64 { return g.summary.DocumentErrorRate }, ""),
	scoreDeltaTerm, accuracyTerm, accuracyDeltaTerm, meanCostTerm, totalCostTerm,
	latencyTerm("mean latency", "Latency", func(l *model.Latency) float64 { return l.Mean }),
	latencyTerm("p50 latency", "Latency p50", func(l *model.Latency) float64 { return l.P50 }),
	latencyTerm("p90 latency", "Latency p90", func(l *model.Latency) float64 { return l.P90 }),
	latencyTerm("p95 latency", "Latency p95", func(l *model.Latency) float64 { return l.P95 }),
	latencyTerm("p99 latency", "Latency p99", func(l *model.Latency) float64 { return l.P99 }),
	latencyTerm("max latency", "Latency max", func(l *model.Latency) float64 { return l.Max }),
).With(typeTerms...)

// gateLanguage takes any text for a type where the taxonomy has none, since the documents may have types all the same.
func gateLanguage(ix *taxonomy.Index) metric.Language {
	language := FieldLanguage(GateTerms, ix)
	checked := language.Lookup
	language.Lookup = func(name string) (*metric.Term, error) {
		if term := query.PathTerm(name, nil); term != nil && isTypeTerm(term) && ix != nil && len(ix.Types) == 0 {
			return term, nil
		}
		return checked(name)
	}
	return language
}

func needsBaseline(f *metric.Filter) bool {
	return slices.ContainsFunc(f.Terms(), func(t *metric.Term) bool {
		return t == scoreDeltaTerm || t == accuracyDeltaTerm || figures[t] != nil && !slices.Contains(metric.Terms, t)
	})
}

// fieldChanges returns the changes of each field, which without a baseline hold only the run's own figures.
func (g *Gate) fieldChanges(ctx context.Context) (map[taxonomy.ID]Changes, error) {
	if g.Comparison != nil {
		return g.Comparison.ChangesBy(ctx, query.ByField)
	}
	totals, err := g.Run.totals(ctx, query.ByField)
	changes := map[taxonomy.ID]Changes{}
	for id, counts := range totals {
		changes[id] = Changes{Now: counts}
	}
	return changes, err
}

func (g *Gate) checkConditions(ctx context.Context, conditions []*metric.Filter) error {
	for i, condition := range conditions {
		check := g.check
		if isAboutTypes(condition) {
			check = g.checkInTypes
		}
		if err := check(ctx, condition, text(g.rules.FailIf[i])); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gate) check(ctx context.Context, condition *metric.Filter, written text) error {
	if g.Comparison != nil && slices.Contains(condition.Terms(), scoreDeltaTerm) {
		score, err := g.Comparison.Score(ctx)
		if err != nil {
			return err
		}
		g.scoreDelta = score.Delta
	}
	if g.failIfUnknown(condition, written) || g.failIf(condition, written, FieldChanges{}) {
		return nil
	}
	changes, err := g.fieldChanges(ctx)
	for _, field := range g.Run.Index.Fields {
		g.failIf(condition, written, FieldChanges{field, changes[field.ID]})
	}
	return err
}

func (g *Gate) failAsUnknown(written text, why string) {
	g.fail(Condition, nil, "The condition %s cannot be checked: %s.", written, why)
}

// failIfUnknown keeps a limit on cost or latency from passing just because the predictions no longer say.
func (g *Gate) failIfUnknown(condition *metric.Filter, written text) bool {
	for _, term := range condition.Terms() {
		if figure, ofRun := term.Source.(runFigure); ofRun && figure.from != "" && figure.of(g) == nil {
			g.failAsUnknown(written, figure.from)
			return true
		}
	}
	return false
}

// failIf fails the gate if a condition holds for a field or, without one, for the run. It shows the figures that it read.
func (g *Gate) failIf(condition *metric.Filter, written text, f FieldChanges) bool {
	var read []string
	holds := condition.HoldsFor(func(t *metric.Term) (values []metric.Value) {
		if figure, ofRun := t.Source.(runFigure); ofRun {
			values = metric.Figure(figure.of(g))
		} else if isTypeTerm(t) {
			values = query.TextOrNull(g.documentType)
		} else if f.Field != nil {
			values = f.values(t)
		}
		if values != nil && !t.Flag && !t.Textual() {
			if shown := t.Label + " " + showFigure(values[0].Number); !slices.Contains(read, shown) {
				read = append(read, shown)
			}
		}
		return values
	})
	subject := say("The run")
	switch {
	case f.Field != nil:
		subject = say("%s", text(f.Field.Path))
	case g.documentType != "":
		subject = say("The type %s", text(g.documentType))
	case g.narrowed:
		subject = say("The set of documents without a type")
	}
	if holds {
		g.fail(Condition, f.Field, "%s meets the condition %s%s.", subject, written, strings.TrimSuffix(": "+strings.Join(read, ", "), ": "))
	}
	return holds
}

// showFigure rounds to three decimals, or a small cost to three digits.
func showFigure(x float64) string {
	scale := 1000.0
	for x != 0 && math.Abs(x)*scale < 100 {
		scale *= 10
	}
	return humanize.Commaf(math.Round(x*scale) / scale)
}
