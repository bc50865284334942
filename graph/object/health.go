package object

import (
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
