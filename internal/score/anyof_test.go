package score

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func TestAnyOf(t *testing.T) {
	ix := indexOf(t, `{fields: [{name: v, similarity: 0.6}], groups: [{name: t, repeating: true, fields: [{name: n, type: number}, k]}]}`)
	for _, c := range []struct{ annotation, prediction, want string }{
		{`{"v": {"anyOf": ["Elm Co", "Oak"]}}`, `{"v": "Elm Co"}`, `CORRECT EXACT {"anyOf":["Elm Co","Oak"]}/Elm Co`},
		{`{"v": {"anyOf": ["Elm Co", "Oak"]}}`, `{"v": "Elm Co."}`, `CORRECT SIMILARITY {"anyOf":["Elm Co","Oak"]}/Elm Co.`},
		{`{"v": {"anyOf": ["Elm Co", {"anyOf": ["Oak"]}]}}`, `{"v": "Oak"}`, `CORRECT ALTERNATIVE {"anyOf":["Elm Co",{"anyOf":["Oak"]}]}/Oak`},
		{`{"v": {"anyOf": ["Elm Co", "Oak"]}}`, `{"v": "OAK"}`, `INCORRECT CASE {"anyOf":["Elm Co","Oak"]}/OAK`},
		{`{"v": {"anyOf": ["Elm Co", "Oak"]}}`, `{}`, `MISSED {"anyOf":["Elm Co","Oak"]}/`},
		{`{"v": {"anyOf": ["Elm", "Oak"]}}`, `{"v": ["Elm", "Oak"]}`, `CORRECT; EXTRA`},
		{`{"v": {"anyOf": ["Oak", null]}}`, `{}`, `CORRECT_MISSING {"anyOf":["Oak",null]}/`},
		{`{"v": {"anyOf": [" ", "Oak"]}}`, `{"v": "Oak"}`, `CORRECT EXACT`},
		{`{"v": {"anyOf": ["Oak", null]}}`, `{"v": "Fir"}`, `INCORRECT`},
		{`{"v": {"anyOf": [null]}}`, `{"v": "Fir"}`, `EXTRA`},
		{`{"v": {"value": {"anyOf": ["Elm", "Oak"]}, "confidence": 1}}`, `{"v": "Oak"}`, `CORRECT ALTERNATIVE`},
		{`{"v": {"anyOf": [["Elm", "Oak"], "Fir"]}}`, `{"v": "Oak"}`, `INCORRECT; SHAPE_MISMATCH`},

		// Hedging earns nothing, not even by similarity.
		{`{"v": "a very long name indeed, with Ltd"}`, `{"v": {"anyOf": ["a very long name indeed, with Ltd", ""]}}`, `INCORRECT OTHER; SHAPE_MISMATCH`},
		{`{"v": {"anyOf": ["Elm", "Oak"]}}`, `{"v": {"anyOf": ["Elm", "Oak"]}}`, `INCORRECT OTHER; SHAPE_MISMATCH`},
		{`{"v": null}`, `{"v": {"anyOf": ["Elm", null]}}`, `EXTRA; SHAPE_MISMATCH`},

		// In a list, a prediction goes to a value that would else be missed.
		{`{"v": [{"anyOf": ["Elm", "Oak"]}, "Elm"]}`, `{"v": ["Elm", "Oak"]}`, `CORRECT ALTERNATIVE; CORRECT EXACT`},
		{`{"v": [{"anyOf": ["Elm", null]}, "Elm"]}`, `{"v": "Elm"}`, `CORRECT_MISSING; CORRECT EXACT`},
		{`{"v": [{"anyOf": ["Elm", null]}, "Oak"]}`, `{"v": "Fir"}`, `CORRECT_MISSING; INCORRECT`},

		{`{"t": [{"n": {"anyOf": [1, 2]}}, {"n": 1}]}`, `{"t": [{"n": "1.0"}, {"n": 2}]}`,
			`CORRECT_MISSING; CORRECT ALTERNATIVE; CORRECT_MISSING; CORRECT NUMBER; CORRECT_MISSING; rows 2 2 0 0`},
		{`{"t": [{"n": {"anyOf": [1, null]}}]}`, `{}`, `CORRECT_MISSING; CORRECT_MISSING {"anyOf":[1,null]}/; CORRECT_MISSING`},
	} {
		result := mustScore(t, NewScorer(ix, Limits{}), Document{Annotated: treeOf(t, c.annotation), Predicted: treeOf(t, c.prediction)})
		got, want := summaries(result), strings.Split(c.want, "; ")
		for i := range min(len(got), len(want)) {
			if strings.HasPrefix(got[i], want[i]+" ") {
				got[i] = want[i]
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s against %s:\n%s", c.annotation, c.prediction, diff)
		}
	}
}

// summaries has a line for each outcome, table and note.
func summaries(r *Result) (lines []string) {
	for _, o := range r.Outcomes {
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s %s %s %s/%s", o.Kind, o.Match, o.Reason, o.Annotated, o.Predicted), " NONE", ""))
	}
	for _, rows := range r.Rows {
		lines = append(lines, fmt.Sprint("rows ", rows.Paired, rows.Exact, rows.Missed, rows.Extra))
	}
	for _, note := range r.Notes {
		lines = append(lines, string(note.Code))
	}
	return lines
}

func TestAnyOfEndsAFieldsPendingStateOnlyInTheAnnotation(t *testing.T) {
	ix := indexOf(t, `fields: [v]`)
	pending, anyOf := map[taxonomy.ID]bool{ix.Fields[0].ID: true}, treeOf(t, `{"v": {"anyOf": ["a", null]}}`)
	s := NewScorer(ix, Limits{})
	got := summaries(mustScore(t, s, Document{Annotated: anyOf, Pending: pending}))
	got = append(got, summaries(mustScore(t, s, Document{Predicted: anyOf, Pending: pending}))...)
	if diff := cmp.Diff([]string{`CORRECT_MISSING {"anyOf":["a",null]}/`, "UNANNOTATED_FIELD"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRowsWithNothingInCommonAreMissedAndExtra(t *testing.T) {
	ix := indexOf(t, `groups: [{name: t, repeating: true, fields: [a, b, c]}]`)
	for _, c := range []struct {
		annotated, predicted, rows string
		errors                     int
	}{
		{`"a": 1, "b": 2, "c": 3`, `"a": 4, "b": 5, "c": 6`, "rows 0 0 1 1", 3},
		{`"a": 1, "b": 2, "c": 3`, `"a": 4`, "rows 0 0 1 1", 3},
		{`"a": 1, "b": 2, "c": 3`, `"a": 4, "b": 5, "c": 3`, "rows 1 0 0 0", 2},
		{`"a": 1, "b": 2`, `"a": 4, "b": 5`, "rows 1 0 0 0", 2},
	} {
		doc := Document{Annotated: treeOf(t, `{"t": [{`+c.annotated+`}]}`), Predicted: treeOf(t, `{"t": [{`+c.predicted+`}]}`)}
		result := mustScore(t, NewScorer(ix, Limits{}), doc)
		if got := summaries(result); got[3] != c.rows || countsOf(result).errors() != c.errors {
			t.Errorf("%s against %s: %q", c.annotated, c.predicted, got)
		}
	}
}
