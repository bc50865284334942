package metric

import (
	"fmt"
	"slices"
)

// Rating grades an F1 or a score.
type Rating string

// The ratings. Fields are Good, Fair or Poor; projects Excellent, Good, Average or Poor.
const (
	Excellent Rating = "EXCELLENT"
	Good      Rating = "GOOD"
	Average   Rating = "AVERAGE"
	Fair      Rating = "FAIR"
	Poor      Rating = "POOR"
)

// The thresholds of field ratings and warnings.
const (
	GoodF1 = 80
	FairF1 = 40
	// EnoughValues is how many annotated values a field needs for its figures to be more than a direction.
	EnoughValues = 10
)

// GoodScore is the lowest score that is rated good.
const GoodScore = 70

// Rate returns the rating of an F1, or nil if it is null.
func Rate(f1 *float64) *Rating {
	switch {
	case f1 == nil:
		return nil
	case *f1 >= GoodF1:
		return new(Good)
	case *f1 >= FairF1:
		return new(Fair)
	}
	return new(Poor)
}

// RateProject returns the rating of a run's score, or nil if it is null.
func RateProject(score *float64) *Rating {
	switch {
	case score == nil:
		return nil
	case *score >= 85:
		return new(Excellent)
	case *score >= GoodScore:
		return new(Good)
	case *score >= 50:
		return new(Average)
	}
	return new(Poor)
}

// Condition is a named filter on fields.
type Condition struct {
	Kind, Label string
	Filter      *Filter
}

var fewValues = condition("FEW_ANNOTATED_VALUES", fmt.Sprintf("Annotated values < %d", EnoughValues))

// QuickFilters are the conditions that tables offer at a click.
var QuickFilters = []Condition{
	fewValues,
	condition("F1_BELOW_50", "F1 < 50"),
	condition("F1_50_TO_70", "F1 between 50 and 70"),
}

// FieldWarnings are the conditions that speak against trusting a field.
var FieldWarnings = []Condition{
	fewValues,
	condition("FAIR_RATING", fmt.Sprintf("%d <= F1 < %d", FairF1, GoodF1)),
	condition("POOR_RATING", fmt.Sprintf("F1 < %d", FairF1)),
}

func condition(kind, text string) Condition {
	filter, err := Terms.Parse(text)
	if err != nil {
		panic(err)
	}
	return Condition{Kind: kind, Label: text, Filter: filter}
}

// AnyQuickFilter returns the union of the quick filters of these kinds; nil if there are none.
func AnyQuickFilter(kinds []string) *Filter {
	var chosen []*Filter
	for _, quick := range QuickFilters {
		if slices.Contains(kinds, quick.Kind) {
			chosen = append(chosen, quick.Filter)
		}
	}
	return Or(chosen...)
}

// Warnings returns the kinds of FieldWarnings that a field with these counts has.
func (c Counts) Warnings() []string {
	kinds := []string{}
	for _, warning := range FieldWarnings {
		if warning.Filter.Holds(func(t *Term) *float64 { return t.Metric.Value(c) }) {
			kinds = append(kinds, warning.Kind)
		}
	}
	return kinds
}
