package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/stats"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Rules say what a run must meet.
type Rules struct {
	MinScore         *float64
	FailOnRegression bool
	MaxDrop          float64
	FailIf           []string
	Baseline         *int
}

const maxFailIf = 20

// Validate returns the error that a gate would, but for the path of a field that the run lacks.
func (rules Rules) Validate() error {
	_, err := rules.conditions(nil)
	return err
}

func (rules Rules) conditions(ix *taxonomy.Index) ([]*metric.Filter, error) {
	switch {
	case rules.MinScore != nil && !(*rules.MinScore >= 0 && *rules.MinScore <= 100):
		return nil, fault.New(fault.BadInput, "the minimum score must be from 0 to 100")
	case !(rules.MaxDrop >= 0 && rules.MaxDrop <= 100):
		return nil, fault.New(fault.BadInput, "the largest drop must be from 0 to 100 points")
	case len(rules.FailIf) > maxFailIf:
		return nil, fault.New(fault.LimitExceeded, "a gate has at most %d conditions", maxFailIf)
	}
	conditions := make([]*metric.Filter, len(rules.FailIf))
	for i, condition := range rules.FailIf {
		var err error
		if conditions[i], err = gateLanguage(ix).Parse(condition); err != nil {
			return nil, err
		}
		if conditions[i] == nil {
			return nil, fault.New(fault.BadInput, "a condition to fail on is empty; give one such as \"F1 < 50\"")
		}
	}
	return conditions, nil
}

// Any reports whether there is a rule to meet.
func (rules Rules) Any() bool {
	return rules.MinScore != nil || rules.FailOnRegression || len(rules.FailIf) > 0
}

// ReasonKind is a way to fail a gate.
type ReasonKind string

// The ways to fail a gate.
const (
	NoScore          ReasonKind = "NO_SCORE"
	MinScore         ReasonKind = "MIN_SCORE"
	NothingToCompare ReasonKind = "NOTHING_TO_COMPARE"
	Regression       ReasonKind = "REGRESSION"
	FieldLost        ReasonKind = "FIELD_LOST"
	MaxDrop          ReasonKind = "MAX_DROP"
	Condition        ReasonKind = "CONDITION"
)

// Reason is one reason why a run failed a gate.
type Reason struct {
	Kind ReasonKind
	// Field is nil unless the reason is about one.
	Field *taxonomy.Field
	words sentence
}

// Message gives the reason with its figures.
func (r *Reason) Message() string { return r.words.String() }

// Gate says whether a run meets some rules.
type Gate struct {
	Run *Run
	// Comparison is nil if there is no baseline.
	Comparison *Comparison
	Reasons    []*Reason
	rules      Rules
	summary    *model.Summary
	scoreDelta *float64
	classified classified
	notes      []sentence
	// narrowed marks the gate of one type within that of a run.
	narrowed     bool
	documentType string
}

// Passed reports whether the run meets all rules.
func (g *Gate) Passed() bool { return len(g.Reasons) == 0 }

// Notes says what else to know.
func (g *Gate) Notes() []string { return plainAll(g.notes) }

func (g *Gate) fail(kind ReasonKind, field *taxonomy.Field, format string, args ...any) {
	g.Reasons = append(g.Reasons, &Reason{kind, field, say(format, args...)})
}

// Gate checks the run against rules.
func (r *Run) Gate(ctx context.Context, rules Rules) (*Gate, error) {
	conditions, err := rules.conditions(r.Index)
	if err != nil {
		return nil, err
	}
	g := &Gate{Run: r, rules: rules, summary: &model.Summary{}}
	if r.HasFigures() {
		if g.summary, err = r.summary(ctx); err != nil {
			return nil, err
		}
	}
	if err := g.compare(ctx, rules.FailOnRegression || slices.ContainsFunc(conditions, needsBaseline)); err != nil {
		return nil, err
	}
	if err := g.loadClassification(ctx); err != nil {
		return nil, err
	}
	switch score := g.summary.Score; {
	case r.Status != model.Completed:
		g.fail(NoScore, nil, "Run %d has not completed: it is %s.", r.Number, strings.ToLower(string(r.Status)))
		return g, nil
	case score == nil:
		g.fail(NoScore, nil, "Run %d has no score: it has no annotated or predicted value.", r.Number)
		return g, nil
	case rules.MinScore != nil && *score < *rules.MinScore:
		g.fail(MinScore, nil, "The score, %s, is under the minimum of %v.", format.Beside(*score, *rules.MinScore), *rules.MinScore)
	}
	if rules.FailOnRegression && g.Comparison != nil {
		if err := g.checkRegression(ctx); err != nil {
			return nil, err
		}
	}
	return g, g.checkConditions(ctx, conditions)
}

// compare finds the baseline. Where a rule needs one, it fails the gate unless enough can be compared.
func (g *Gate) compare(ctx context.Context, needed bool) (err error) {
	r := g.Run
	baseline := r.node.GateBaseline(r.Run)
	latest := r.node.LatestRun(func(o *model.Run) bool { return o.Number < r.Number && o.CompletedFull() })
	switch {
	case g.rules.Baseline != nil:
		if baseline, err = r.node.FindRun(*g.rules.Baseline); err != nil {
			return err
		}
		if needed && (baseline.ID == r.ID || baseline.Status != model.Completed) {
			return fault.New(fault.BadInput, "the baseline of a gate must be another run that has completed, which run %d is not", baseline.Number)
		}
	case !needed:
	case latest == nil:
		g.fail(NothingToCompare, nil, "There is no earlier full run to compare with. %s", howToStart)
	case baseline == nil:
		g.fail(NothingToCompare, nil, "No earlier full run has passed its gate, so there is none to compare with. %s", howToStart)
	case baseline != latest:
		g.notes = append(g.notes, say("Run %d has not passed its gate, so the baseline is run %d.", latest.Number, baseline.Number))
	}
	g.Comparison, err = r.Compare(ctx, baseline)
	if err == nil && g.Comparison != nil && needed {
		g.checkCoverage()
	}
	return err
}

const howToStart = "To start, keep one run without a gate, or name a `baseline`."

func (g *Gate) checkCoverage() {
	c := g.Comparison
	ofBaseline := c.Documents + c.OnlyInBaseline + c.AnnotationsChanged
	switch {
	case c.Documents == 0 || len(c.shared) == 0:
		g.fail(NothingToCompare, nil, "Runs %d and %d have no document that both scored on the same fields and annotations. %s",
			c.Baseline.Number, c.Run.Number, howToStart)
	case c.Run.Subset == nil && 2*c.Documents < ofBaseline:
		g.fail(NothingToCompare, nil, "Only %s of run %d can be compared, which is under half. %s",
			of(c.Documents, ofBaseline, "document"), c.Baseline.Number, howToStart)
	}
}

func (g *Gate) checkRegression(ctx context.Context) error {
	c := g.Comparison
	score, err := c.Score(ctx)
	if err != nil {
		return err
	}
	run, err := c.ChangesBy(ctx, query.ByRun)
	if err != nil {
		return err
	}
	fields, err := c.Fields(ctx, nil, query.Order{})
	if err != nil {
		return err
	}
	type tested struct {
		name  sentence
		field *taxonomy.Field
		*Change
	}
	pooled := run[0].Of(metric.F1)
	family := []tested{{say("The score"), nil, score}, {say("The pooled F1"), nil, pooled}}
	for _, f := range fields {
		family = append(family, tested{say("The F1 of %s", text(f.Field.Path)), f.Field, f.Of(metric.F1)})
	}
	if change := g.classified.change; change != nil {
		family = append(family, tested{say("The classification accuracy"), nil, change.Accuracy})
		for _, t := range change.Types {
			family = append(family, tested{say("The classification F1 of %s", text(t.Name)), nil, t.Of(metric.F1)})
		}
	}
	tests := make([]stats.Test, len(family))
	for i, member := range family {
		tests[i] = member.Test
	}
	regressions := stats.Regressions(tests)
	for _, i := range slices.Sorted(maps.Keys(regressions)) {
		m := family[i]
		g.fail(Regression, m.field, "%s fell by %s points against run %d (95%% interval %s; corrected %s).",
			m.name, format.Points(m.Delta), c.Baseline.Number, interval(m.Interval), format.PValue(regressions[i]))
	}
	for _, f := range fields {
		if f.paired != nil && stats.Lost(f.paired.CorrectBefore, f.paired.CorrectAfter) {
			g.fail(FieldLost, f.Field, "%s was correct in %s of run %d, and now is in none.",
				text(f.Field.Path), format.Plural(f.paired.CorrectBefore, "document"), c.Baseline.Number)
		}
	}
	if correct := run[0].Of(metric.CorrectValues).Delta; pooled.Delta != nil && stats.Collapsed(*pooled.Delta, *correct, g.rules.MaxDrop) {
		g.fail(MaxDrop, nil, "The pooled F1 fell by %s points against run %d, more than the %v allowed, and %s correct values were lost.",
			format.Beside(-*pooled.Delta, g.rules.MaxDrop), c.Baseline.Number, g.rules.MaxDrop, format.Count(-*correct))
	}
	return nil
}

func interval(i *stats.Interval) string {
	if i == nil {
		return points(nil)
	}
	return format.Interval(i.Low, i.High)
}
