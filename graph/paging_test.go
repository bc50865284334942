package graph_test

import (
	"fmt"
	"testing"
)

func TestGroupsAndDiagnosesArePagedAndAnyPageTakesAnOffset(t *testing.T) {
	a := start(t)
	documents := func(right bool) vars {
		return a.numbered(12, func(int) string {
			return fmt.Sprintf(`"a": %s, "b": %[1]s, "outer": [{"inner": [{"c": %[1]s, "d": %[1]s}]}]`, word(right))
		})
	}
	a.get(evaluate, vars{"truth": documents(true), "predictions": documents(true)})
	a.predict(documents(false))
	for arguments, want := range map[string]string{
		`first: 1`:            `[Document [a]]`,
		`first: 1, offset: 1`: `[Document [b]]`,
		`first: 2, offset: 1`: `[Document [b], outer [], inner [outer.inner.c]]`,
		`offset: 3`:           `[inner [outer.inner.d]]`,
		`first: 5, offset: 4`: `[]`,
	} {
		groups := `fieldGroups(` + arguments + `) { name fields { path } }`
		a.shows(onRun(groups), want)
		a.shows(onRun(`comparison { `+groups+` }`), want)
	}

	count := int(a.get(onRun(`diagnosisCount`)).(float64))
	all := a.get(onRun(`diagnoses { evidence }`)).([]any)
	if last := a.get(onRun(fmt.Sprintf(`diagnoses(first: 5, offset: %d) { evidence }`, count-1))).([]any); count != len(all) || len(last) != 1 || last[0] != all[count-1] {
		t.Errorf("%d diagnoses, %d listed, and the last page is %v", count, len(all), last)
	}

	a.shows(onRun(`documents(first: 2, offset: 9) { totalCount pageInfo { offset hasNextPage } items { documentId } }`), `12 9 true [d9, d10]`)
	a.shows(onNode(`runs(offset: 1) { items { number } } dataset { documents(offset: 11) { items { documentId } } }`), `[1] [d11]`)
	a.refuse(onRun(`documents(offset: -1) { totalCount }`), "BAD_INPUT", "offset must be")
	a.refuse(onRun(`documents(offset: 1, after: "b2Zmc2V0OjM") { totalCount }`), "BAD_INPUT", "either after or offset")
	for name, definition := range schema.Types {
		for _, field := range definition.Fields {
			if field.Arguments.ForName("after") != nil && field.Arguments.ForName("offset") == nil {
				t.Errorf("%s.%s takes no offset", name, field.Name)
			}
		}
	}
}
