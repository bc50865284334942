package metric

import "fmt"

// Category is the heading that a metric is listed under.
type Category = string

// The categories.
const (
	Performance Category = "Performance"
	Errors      Category = "Errors"
	Predictions Category = "Predictions"
	Annotations Category = "Annotations"
	Documents   Category = "Documents"
)

// Direction says which way a metric improves, as the sign of a change for the better.
type Direction int

// The directions.
const (
	Lower   Direction = -1
	Neither Direction = 0
	Higher  Direction = 1
)

// Metric is a count, or a percentage if it has a Denominator.
type Metric struct {
	Name, Enum, Label, Description string
	Category                       Category
	Better                         Direction
	Numerator, Denominator         Sum
}

// ByEnum returns the metric with this name in the API's Metric enum, or nil.
func ByEnum(enum string) *Metric {
	for _, m := range All {
		if m.Enum == enum {
			return m
		}
	}
	return nil
}

// Rate reports whether the metric is a percentage.
func (m *Metric) Rate() bool { return m.Denominator != Sum{} }

// HigherIsBetter is nil where neither direction is better.
func (m *Metric) HigherIsBetter() *bool {
	if m.Better == Neither {
		return nil
	}
	return new(m.Better == Higher)
}

// Value returns the metric of the counts; nil for a rate whose denominator is zero.
func (m *Metric) Value(c Counts) *float64 {
	if !m.Rate() {
		return new(float64(m.Numerator.Of(c)))
	}
	denominator := m.Denominator.Of(c)
	if denominator == 0 {
		return nil
	}
	return new(float64(100*m.Numerator.Of(c)) / float64(denominator))
}

// SQL returns the expression that gives exactly Value, over Columns with the prefix.
func (m *Metric) SQL(prefix string) string {
	if !m.Rate() {
		return m.Numerator.SQL(prefix)
	}
	return fmt.Sprintf("(100 * %s / nullIf(%s, 0))", m.Numerator.SQL(prefix), m.Denominator.SQL(prefix))
}
