package metric

import (
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
)

func TestMetricsOfAWorkedExample(t *testing.T) {
	// One of the four extra values is in a cell annotated as missing; the others are in an extra row.
	c := Counts{correct: 10, correctMissing: 2, incorrect: 2, missed: 8, extra: 4, asMissing: 3, documentsWithErrors: 5, annotatedDocuments: 4}
	want := map[string]float64{
		"f1": 2000.0 / 36, "precision": 62.5, "recall": 50, "errorRate": 1400.0 / 23, "errorRateExcludingMissing": 50,
		"totalErrors": 14, "incorrectValues": 2, "missedPredictions": 8, "extraPredictions": 4,
		"totalPredictions": 14, "predictedValues": 16, "correctValues": 10, "correctMissing": 2,
		"totalAnnotations": 23, "annotatedValues": 20, "annotatedAsMissing": 3,
		"documentsWithErrors": 5, "annotatedDocuments": 4, "percentDocumentsWithErrors": 125,
	}
	for _, m := range All {
		if got := *m.Value(c); got != want[m.Name] {
			t.Errorf("%s = %v, want %v", m.Name, got, want[m.Name])
		}
		if null := m.Value(Counts{}) == nil; null != m.Rate() {
			t.Errorf("%s of nothing: null is %v", m.Name, null)
		}
	}
}

func TestRatingsChangeAtTheirThresholds(t *testing.T) {
	for f1, want := range map[float64][2]Rating{
		100: {Good, Excellent}, 85: {Good, Excellent}, 84.99: {Good, Good}, 80: {Good, Good}, 79.99: {Fair, Good}, 70: {Fair, Good},
		69.99: {Fair, Average}, 50: {Fair, Average}, 49.99: {Fair, Poor}, 40: {Fair, Poor}, 39.99: {Poor, Poor},
	} {
		if got := [2]Rating{*Rate(&f1), *RateProject(&f1)}; got != want {
			t.Errorf("%v is rated %v, want %v", f1, got, want)
		}
	}
	if Rate(nil) != nil || RateProject(nil) != nil {
		t.Error("null has a rating")
	}
}

func TestFieldWarnings(t *testing.T) {
	for c, want := range map[Counts][]string{
		{correct: 10}:              {},
		{correct: 8, incorrect: 2}: {},
		{correct: 9}:               {"FEW_ANNOTATED_VALUES"},
		{}:                         {"FEW_ANNOTATED_VALUES"},
		{correct: 4, incorrect: 6}: {"FAIR_RATING"},
		{correct: 1, incorrect: 2}: {"FEW_ANNOTATED_VALUES", "POOR_RATING"},
	} {
		if got := c.Warnings(); !slices.Equal(got, want) {
			t.Errorf("%v: %v, want %v", c, got, want)
		}
	}
}

func TestFiltersAsPeopleWriteThem(t *testing.T) {
	c := Counts{correct: 3, incorrect: 2, documentsWithErrors: 1} // F1 60, and no annotated documents
	for text, want := range map[string]bool{
		"": true, "F1 < 70": true, "f1<60": false, "F1 score <= 60%": true, "F1 ≥ 60 %": true, "f1 == 6e1": true, "F1 <> 60": false,
		"Error Rate > 39.5": true, "ERROR_RATE = 40": true, "errorRate != 40": false, "annotated\u00a0values = 5": true,
		"F1 between 50 and 70": true, "F1 between 70 and 50": true, "f1 not between 50 and 70": false, "50 ≤ F1 ≤ 59": false, "70 > f1": true,
		"F1 > -5": true, "F1 > −5": true, "f1 > .5": true,
		"f1 > 90 and recall > 0 or precision = 60": true, "f1 > 90 AND (recall > 0 OR precision = 60)": false,
		"not f1 > 90": true, "not not f1 > 90": false, "f1 between 50 and 70 and recall < 1": false,
		"% documents with errors > 0": false, "not percent documents with errors > 0": false, "% documents with errors > 0 || f1 = 60": true,
	} {
		f, err := Terms.Parse(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := f.Holds(func(t *Term) *float64 { return t.Metric.Value(c) }); got != want {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestMistakesGetTheirPositionAndTheNearestName(t *testing.T) {
	for text, want := range map[string]string{
		"F1 < 50 or precison > 3":    `position 12: no metric is called "precison"; the nearest is "Precision"`,
		"errors > 3":                 `position 1: no metric is called "errors"; the nearest is "Total errors"`,
		"missed > 3":                 `the nearest is "Missed predictions"`,
		"F1 ≥ 50 and":                `position 12: expected a metric, such as "F1", found the end`,
		"F1 50":                      `position 4: expected one of <`,
		"total errors > 1,000":       `position 16: expected a number such as 50 or 12.5, found "1,000"`,
		"F1 < nan":                   `expected a number`,
		"F1 < 1e999":                 `expected a number`,
		"(F1 < 5":                    `position 8: expected ")"`,
		"F1 < 5; DROP TABLE catalog": `position 7: expected "and", "or" or the end, found ";"`,
		"F1 between 1 or 2":          `position 14: expected "and"`,
		"F1 < 5 or regressed":        `position 11: "regressed" needs a baseline`,
		"F1 delta < -5":              `"F1 delta" needs a baseline`,
		"not comparable":             `position 1: "not comparable" needs a baseline`,
		"F1 contains 5":              `position 4: "contains" needs text, and "f1" is a number`,
	} {
		if _, err := Terms.Parse(text); !fault.Is(err, fault.BadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestFilterSizeIsLimited(t *testing.T) {
	nested := map[string]any{"f1": &Bounds{Lt: new(1.0)}}
	for range 2 * MaxConditions {
		nested = map[string]any{"not": nested}
	}
	if _, err := Terms.Compile(nil, nested); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("typed: %v", err)
	}
	chain := func(n int) string { return "f1<1" + strings.Repeat(" or f1<1", n-1) }
	for _, text := range []string{chain(MaxConditions + 1), strings.Repeat("(", 1000), strings.Repeat("not ", 900), strings.Repeat(" ", MaxFilterLength+1)} {
		if _, err := Terms.Parse(text); !fault.Is(err, fault.LimitExceeded) {
			t.Errorf("%.20q: %v", text, err)
		}
	}
	if _, err := Terms.Parse(chain(MaxConditions)); err != nil {
		t.Error(err)
	}
}
