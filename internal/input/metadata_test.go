package input

import "testing"

func TestMetadataAndCostAreNoFields(t *testing.T) {
	plain, own := index(`fields: [total]`), index(`{fields: [total, cost], groups: [{name: metadata, fields: [pages]}]}`)
	const asFields = `{"id":"a","values":{"total":1,"metadata":{"pages":2}}}`
	runExamples(t, []example{
		{about: "alone", content: `{"id":"a","metadata":{"pages":2}}`, want: `{"id":"a","values":null,"metadata":{"pages":2}}`},
		{about: "alone in a table", name: "m.csv", content: "id,metadata.pages,metadata.lang\na,2,\nb,,\n", want: `{"id":"a","values":null,"metadata":{"pages":"2"}}
			{"id":"b","values":null}`},
		{about: "among columns", name: "m.csv", content: "id,total,metadata.pages\na,1,2\n", want: `{"id":"a","values":{"total":"1"},"metadata":{"pages":"2"}}`},
		{about: "among known fields", opts: Options{Taxonomy: plain}, content: `{"id":"a","total":1,"metadata":{"pages":2}}`,
			want: `{"id":"a","values":{"total":1},"metadata":{"pages":2}}`},
		{about: "among fields that are yet to be inferred", content: `{"id":"a","total":1,"metadata":{"pages":2}}`, want: asFields, notice: `put the fields under "values"`},
		{about: "as a group of the taxonomy", opts: Options{Taxonomy: own}, content: `{"id":"a","total":1,"metadata":{"pages":2}}`, want: asFields},
		{about: "as a group, alone", opts: Options{Taxonomy: own}, content: `{"id":"a","metadata":{"pages":2}}`, want: withValues(`{"metadata":{"pages":2}}`)},
		{about: "a cost", opts: Options{Role: Predictions, Taxonomy: plain}, content: `{"id":"a","total":1,"cost":0.5}`, want: `{"id":"a","values":{"total":1},"cost":0.5}`},
		{about: "a field called cost", opts: Options{Role: Predictions, Taxonomy: own}, content: `{"id":"a","cost":0.5}`, want: withValues(`{"cost":0.5}`)},
	})
}
