package input

import "testing"

func TestErrorsAboutHeadings(t *testing.T) {
	const noID = `line 1: the id is missing: no column is headed "id"`
	runExamples(t, []example{
		{about: "Idaho twice alike", content: "state,miles,taxed\nOH,1,2\nID,23720,23720\n", errs: []string{noID, `add a column "id"`}},
		{about: "Idaho first", content: "state,miles\nID,5\nOH,7\n", errs: []string{noID}},
		{about: "a kind of paper among words", content: "kind,owner\nPassport,Ann\nDocument,Ann\n", errs: []string{noID}},
		{about: "years under a line of groups", content: "Key,Sales,Sales\nid,2023,2024\na,1,2\n", want: `{"id":"a","values":{"2023":"1","2024":"2"}}`, notice: "Key Sales"},
		{about: "quarters under a line of groups", content: "Key,Sales,Sales\nID,Q1,Q2\na,1,2\n", want: `{"id":"a","values":{"Q1":"1","Q2":"2"}}`, notice: "Key Sales"},
		{about: "several headings twice", content: "id,x,y,x,y,y\n", errs: []string{`two columns are headed "x", "y"`}},
		{about: "several columns that are no rows", content: "id,t[].a,b,c,d,e\n1,1,1,1,1,1\n1,2,2,1,1,1\n1,3,2,5,,6\n", errs: []string{`lines are "b", "c", "e"`}},
	})
}
