package analysis

import (
	"strings"

	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/stats"
)

var verdicts = []stats.Verdict{
	stats.Regressed, stats.Improved, stats.WithinVariability, stats.Unchanged, stats.TooFewDocuments, stats.NotComparable,
}

// addVerdicts adds the terms for each metric's verdicts and p-value, such as "recall regressed". Those that name no
// metric are F1's.
func addVerdicts(add func(*metric.Term, func(Changes) *float64)) {
	of := func(m *metric.Metric, name, label string) {
		add(&metric.Term{Name: name + "pValue", Label: label + "P value"}, func(c Changes) *float64 { return c.Of(m).PValue })
		for _, verdict := range verdicts {
			add(&metric.Term{Name: name + words(verdict), Label: label + words(verdict), Flag: true}, func(c Changes) *float64 {
				if c.Of(m).outcome() == verdict {
					return new(1.0)
				}
				return new(0.0)
			})
		}
	}
	of(metric.F1, "", "")
	for _, m := range metric.All {
		of(m, m.Name+" ", m.Label+" ")
	}
}

// outcome is the verdict. A figure that is not tested, such as a count, has the one that its delta alone suggests.
func (c *Change) outcome() stats.Verdict {
	switch {
	case c.Verdict != "":
		return c.Verdict
	case c.Delta == nil:
		return stats.NotComparable
	case *c.Delta == 0:
		return stats.Unchanged
	case c.Direction() == Better:
		return stats.Improved
	case c.Direction() == Worse:
		return stats.Regressed
	}
	return ""
}

func words(verdict stats.Verdict) string {
	return strings.ReplaceAll(strings.ToLower(string(verdict)), "_", " ")
}
