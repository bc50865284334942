package object

import (
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/model"
)

// Health is a node's standing.
type Health struct {
	Run                *Run
	Score              *float64
	Rating             *metric.Rating
	Healthy            bool
	AnnotatedDocuments int64
	Version            *Version
	Model              string
	Warnings           []FieldWarningCount
}

// FieldWarningCount is how many fields have a warning.
type FieldWarningCount struct {
	Kind  FieldWarning
	Count int64
}

// Health is nil until a full run has completed.
func (n *ExtractNode) Health() *Health {
	run := only(n.relatedRuns([]any{"health"}, func(n *ExtractNode) []*model.Run { return []*model.Run{n.HealthRun()} }))
	if run == nil {
		return nil
	}
	summary, version := &run.Summary, run.Version()
	h := &Health{
		Run: run, Score: summary.Score, Rating: metric.RateProject(summary.Score), Healthy: summary.Healthy(),
		AnnotatedDocuments: summary.Documents, Version: version, Model: version.Model(),
	}
	h.Warnings = warningCounts(summary)
	return h
}

func warningCounts(summary *model.Summary) (counts []FieldWarningCount) {
	for _, warning := range metric.FieldWarnings {
		if count := summary.FieldWarnings[warning.Kind]; count > 0 {
			counts = append(counts, FieldWarningCount{FieldWarning(warning.Kind), count})
		}
	}
	return counts
}

// HealthReason is one thing that keeps a node from being healthy.
type HealthReason struct {
	Text   string
	Filter *string
}

var warningWords = map[string]string{
	"FEW_ANNOTATED_VALUES": fmt.Sprintf("fewer than %d annotated values", metric.EnoughValues),
	"FAIR_RATING":          fmt.Sprintf("an F1 from %d to under %d", metric.FairF1, metric.GoodF1),
	"POOR_RATING":          fmt.Sprintf("an F1 under %d", metric.FairF1),
}

// Reasons says why it is not healthy.
func (h *Health) Reasons() (reasons []HealthReason) {
	switch {
	case h.Score == nil:
		reasons = append(reasons, HealthReason{Text: "there is no score"})
	case *h.Score < metric.GoodScore:
		reasons = append(reasons, HealthReason{Text: fmt.Sprint("the score is under ", metric.GoodScore)})
	}
	for _, warning := range slices.Backward(metric.FieldWarnings) {
		count := h.Run.Summary.FieldWarnings[warning.Kind]
		verb := " have "
		if count == 1 {
			verb = " has "
		}
		if count > 0 {
			reasons = append(reasons, HealthReason{format.Plural(count, "field") + verb + warningWords[warning.Kind], &warning.Label})
		}
	}
	return reasons
}

// Trend lists the latest completed full runs up to its own, oldest first.
func (h *Health) Trend(first int) ([]*Run, error) {
	if _, err := Window(first, nil, nil); err != nil {
		return nil, err
	}
	return h.Run.Node.relatedRuns([]any{"trend", first}, func(n *ExtractNode) (runs []*model.Run) {
		last := n.HealthRun()
		for _, run := range n.Node.Runs {
			if run.CompletedFull() && run.Number <= last.Number {
				runs = append(runs, run)
			}
		}
		return runs[max(0, len(runs)-first):]
	}), nil
}
