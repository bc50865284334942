package input

import (
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// answers has what each text gives: its values, or a part of its error. ~~~ stands for a fence.
var answers = map[string]string{
	` {"a": 1} `:                       `{"a":1}`,
	"~~~\n[{\"a\": 1}]\n~~~":           `{"rows":[{"a":1}]}`,
	"~~~JSON{\"a\": \"~~~\"}~~~":       `{"a":"~~~"}`,
	"~~~json\n{\"a\": 1}":              `{"a":1}`,
	"~~~py\nx\n~~~\n~~~json\n{}\n~~~.": `{}`,
	"~~~json\n[]\n~~~":                 `{}`,
	`{'a': None, 'b': [True]}`:         `{"a":null,"b":[true]}`,
	`<answer>{"a": 1}</answer>`:        `{"a":1}`,
	`{"a": {"anyOf": [1, null]}} Done`: `{"a":{"anyOf":[1,null]}}`,

	// Reasoning
	`<think>{"a": 0}</think>{"a": 1}`:                                             `{"a":1}`,
	"<thinking>\n~~~json\n{\"a\": 0}\n~~~\n</thinking>\nIt is {\"a\": 1} I think": `{"a":1}`,
	"So {\"a\": maybe\n{\"a\": 0}\n</think>\n{\"a\": 1}":                          `{"a":1}`,
	`[THINK]{"a": 0}[/THINK]{"a": 1}`:                                             `{"a":1}`,
	`<|channel|>analysis<|message|>{"a": 0}<|end|><|channel|>final<|message|>{}`:  `{}`,
	"{\"a\": 1}\n<reasoning>\n{\"a\": 0}\n</reasoning>":                           `{"a":1}`,
	"~~~json\n{\"a\": \"</think>\"}\n~~~":                                         `{"a":"</think>"}`,
	"Let's see: it's on page [1], under {total}.\n{\"a\": 1}":                     `{"a":1}`,
	"<think>\n{\"a\": 0}\n":                                                       "within the model's reasoning",
	"<think>\n{\"a\": 0}\n</think>I cannot tell.":                                 "not a JSON object",

	// The last answer, and remarks
	"~~~json\n{\"a\": 0}\n~~~\nCorrected:\n~~~json\n{\"a\": 1}\n~~~": `{"a":1}`,
	"~~~json\n{\"a\": 0}\n~~~\nSorry, it must be: {\"a\": 1}.":       `{"a":1}`,
	"~~~json\n{\"a\": \n~~~\nAgain:\n~~~json\n{\"a\": 1}\n~~~":       `{"a":1}`,
	`{"a": 0} {"a": 1}`: `{"a":1}`,
	"{\"a\": 1}\nNote: {\"a\": 0} would be the net. Missing ones are {}.":  `{"a":1}`,
	"{\"a\": 1}\n[1] See [the page](x).\n- [ ] check\n{placeholder}":       `{"a":1}`,
	"{\"a\": 1} I hope that helps, and can also give {\"b\": 2} if wanted": `{"a":1}`,

	// No part of a broken answer, and no withdrawn one, takes its place.
	"~~~json\n{\"a\": 1\n~~~":                             "cut short",
	"Here: {\"t\": [\n{\"a\": 1}\n,{\"a\":":               "cut short",
	"~~~json\n{\"a\": 0}\n~~~\nNo:\n~~~json\n{\"a\": [":   "cut short",
	"~~~json\n{\"a\": 0}\n~~~\nNo:\n~~~json\n{":           "cut short",
	"{total: 1, items: [\n{\"a\": 1}\n]}":                 "not valid JSON",
	"{\"a\": 1, // the total\n\"t\": [\n{\"b\": 1}\n]\n}": "JSON has no comments",
	"There are no items [].":                              "not a JSON object",
	`"a"`:                                                 "not a JSON object",
	"":                                                    "empty",
}

func TestParseAnswer(t *testing.T) {
	fenced := strings.NewReplacer("~~~", "```")
	for answer, want := range answers {
		answer = fenced.Replace(answer)
		tree, err := ParseAnswer(answer)
		if want[0] == '{' && (err != nil || string(tree.JSON()) != fenced.Replace(want)) ||
			want[0] != '{' && (!fault.Is(err, fault.BadInput) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %s, %v; want %s", answer, tree.JSON(), err, want)
		}
	}
}

func TestAListOfOneObject(t *testing.T) {
	known := Options{Role: Predictions, Taxonomy: invoices}
	ofRows := Options{Role: Predictions, Taxonomy: index(`groups: [{name: rows, repeating: true, fields: [total]}]`)}
	const list = `{"id":"a","values":[{"total":1}],"confidence":[{"total":0.5}]}`
	runExamples(t, []example{
		{about: "is the document", opts: known, content: list, want: `{"id":"a","values":{"total":1},"confidence":{"total":0.5}}`},
		{about: "also in an answer", opts: known, content: `{"id":"a","values":"[{\"total\": 1}]"}`, want: `{"id":"a","values":{"total":1}}`},
		{about: "is a row where documents are lists", opts: ofRows, content: list, want: `{"id":"a","values":{"rows":[{"total":1}]},"confidence":{"rows":[{"total":0.5}]}}`},
		{about: "but not of two", opts: known, content: `{"id":"a","values":[{"total":1},{"total":2}]}`, want: `{"id":"a","values":{"rows":[{"total":1},{"total":2}]}}`},
	})
}

func TestConfidenceScales(t *testing.T) {
	line := func(id, confidences string) string {
		return `{"id":"` + id + `","values":{"x":1,"y":2},"confidence":` + confidences + "}\n"
	}
	runExamples(t, []example{
		{about: "percent", opts: predicted, notice: "percentages", content: line("a", `{"x":99.9,"y":0}`), want: line("a", `{"x":0.999,"y":0}`)},
		{about: "percent, also where one document does not show it", opts: predicted, notice: "percentages",
			content: line("a", `{"x":1,"y":0}`) + line("b", `{"y":80,"x":"90"}`), want: line("a", `{"x":0.01,"y":0}`) + line("b", `{"x":0.9,"y":0.8}`)},
		{about: "with a percent sign", opts: predicted, content: line("a", `{"x":"90 %","y":0.5}`), want: line("a", `{"x":0.9,"y":0.5}`)},
		{about: "one that is out of range", opts: predicted, notice: `"1.2"`, content: line("a", `{"x":1.2,"y":0.5}`) + line("b", `{"x":1,"y":0.5}`),
			want: line("a", `{"x":null,"y":0.5},"_confidence":{"x":1.2,"y":0.5}`) + line("b", `{"x":1,"y":0.5}`)},
		{about: "words", opts: predicted, notice: `"-1", "High"`, content: `{"id":"a","x":{"value":1,"confidence":"High"},"y":{"value":2,"confidence":-1}}`,
			want: line("a", `{"x":null,"y":null},"_leaves":{"x":{"value":1,"confidence":"High"},"y":{"value":2,"confidence":-1}}`)},
		{about: "percent in a table", opts: predicted, notice: "percentages", content: "id,field,value,confidence\na,x,1,80\n",
			want: `{"id":"a","values":{"x":"1"},"confidence":{"x":0.8}}`},
		{about: "words in a table", opts: predicted, notice: `"low"`, content: "id,field,value,confidence\na,x,1,low\n",
			want: `{"id":"a","values":{"x":"1"},"confidence":{"x":null},"_confidence":{"x":"low"}}`},
		{about: "of accepted answers", content: `{"id":"a","x":{"value":{"anyOf":[1,null]},"confidence":1},"y":{"anyOf":["value","confidence"]}}`,
			want: `{"id":"a","values":{"x":{"anyOf":[1,null]},"y":{"anyOf":["value","confidence"]}},` +
				`"_leaves":{"x":{"value":{"anyOf":[1,null]},"confidence":1},"y":{"anyOf":["value","confidence"]}}}`},
	})
}
