package graph_test

import (
	"fmt"
	"testing"
)

// In run 2, d0 to d7 lose their value of a, which costs recall alone, and d8 has b right at last. d12 is new.
func TestFiltersOnChanges(t *testing.T) {
	t.Parallel()
	a := start(t)
	right := func(int) string { return `"a": "x", "b": "x"` }
	a.get(evaluate, vars{"truth": a.numbered(12, right), "predictions": a.numbered(12, func(i int) string {
		return fmt.Sprintf(`"a": "x", "b": %q`, map[bool]string{true: "y", false: "x"}[i == 8])
	})})
	a.get(evaluate, vars{"truth": a.numbered(13, right), "predictions": a.numbered(13, func(i int) string {
		if i < 8 {
			return `"b": "x"`
		}
		return right(i)
	})})
	for arguments, want := range map[string]string{
		`filter: "regressed"`:                           `[a]`,
		`filter: "regressed", metric: PRECISION`:        `[]`,
		`filter: "p value < 0.05", metric: PRECISION`:   `[]`,
		`filter: "recall regressed", metric: PRECISION`: `[a]`,
		`filter: "delta > 0", metric: PRECISION`:        `[b]`,
		`filter: "improved"`:                            `[]`,
		`filter: "improved", metric: TOTAL_ERRORS`:      `[b]`,
	} {
		a.shows(onComparison(`fields(`+arguments+`) { items { path } }`), want)
		a.shows(onComparison(`fieldGroups(`+arguments+`) { fields { path } }`), "["+map[bool]string{true: want}[want != "[]"]+"]")
	}
	for arguments, want := range map[string]string{
		`filter: ""`:                             "9",
		`filter: "regressed"`:                    "8",
		`filter: "regressed", metric: PRECISION`: "0",
		`filter: "regressed", path: "b"`:         "0",
		`filter: "F1 delta > 0", kind: FIXED`:    "1",
		`search: "B"`:                            "1",
	} {
		a.shows(onComparison(`changedPredictions(`+arguments+`) { totalCount }`), want)
	}
	for arguments, want := range map[string]string{
		`filter: "regressed"`:                                      `8 [d0 -33.33]`,
		`filter: "regressed", metric: PRECISION`:                   `0 []`,
		`filter: "improved", metric: PRECISION, all: true`:         `1 [d8 50]`,
		`filter: "recall delta < 0", status: [MISSING_PREDICTION]`: `0 []`,
		`search: "d12"`:                 `0 []`,
		`search: "d12", all: true`:      `1 [d12 -]`,
		`filter: "F1 < 100", all: true`: `8 [d0 -33.33]`,
		`all: true, orderBy: {metric: F1, by: VALUE, direction: DESC}`: `13 [d8 50]`,
		`all: true, orderBy: {metric: F1, direction: DESC}`:            `12 [d8 50]`,
	} {
		a.shows(onComparison(`documents(first: 1, `+arguments+`) { totalCount items { documentId change { delta } } }`), want)
	}
	a.refuse(onRun(`documents(filter: "recall regressed") { totalCount }`), "BAD_INPUT", "needs a baseline")
	a.refuse(onComparison(`documents(all: true, filter: "regresed") { totalCount }`), "BAD_INPUT", `the nearest is "regressed"`)
}
