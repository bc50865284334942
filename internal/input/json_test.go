package input

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

const two = `{"id":"a","values":{"n":1.50,"s":"é"}}
{"id":"b","values":{"t":[{"x":null}]}}`

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	return must(unicode.UTF16(order, bom).NewEncoder().String(text))
}

func TestJSONForms(t *testing.T) {
	list := "[\n " + strings.Replace(two, "\n", ",\n ", 1) + "\n]\n"
	runExamples(t, []example{
		{about: "lines", name: "t.jsonl", content: two, want: two, form: "JSON Lines"},
		{about: "lines from Windows", name: "T.JSONL", content: reading.ByteOrderMark + strings.ReplaceAll(two, "\n", " \r\n\r\n  \r\n") + "\r\n", want: two},
		{about: "lines with carriage returns alone", name: "t.jsonl", content: strings.ReplaceAll(two, "\n", "\r"), want: two},
		{about: "joined files", name: "t.jsonl", content: reading.ByteOrderMark + strings.ReplaceAll(two, "\n", "\n"+reading.ByteOrderMark), want: two},
		{about: "lines named as JSON", name: "t.json", content: two, want: two, form: "JSON Lines"},
		{about: "a list", name: "t.json", content: list, want: two, form: "JSON"},
		{about: "a list on standard input", name: "-", content: list, want: two},
		{about: "indented records", name: "t.jsonl", content: strings.ReplaceAll(two, `{"`, "{\n  \""), want: two},
		{about: "a list under a key", name: "-", content: `{"version": 2, "documents": ` + list + "}", want: two, notice: `"version"`},
		{about: "documents under their ids", name: "t.json", opts: Options{IDKey: "*"}, want: two, content: `{"a": {"n":1.50,"s":"é"},` + "\n" + `"b": {"values":{"t":[{"x":null}]}}}`},
		{about: "ids as keys, asked of records", name: "t.json", opts: Options{IDKey: "*"}, content: two, want: two},
		{about: "gzip", name: "-", content: gzipped(two), want: two},
		{about: "UTF-16", name: "t.jsonl", content: utf16(unicode.LittleEndian, unicode.UseBOM, two), want: two},
		{about: "UTF-16, big end first, gzipped", name: "t.json.gz", content: gzipped(utf16(unicode.BigEndian, unicode.UseBOM, list)), want: two},
		{about: "UTF-16 by name", name: "t.jsonl", content: utf16(unicode.LittleEndian, unicode.IgnoreBOM, two), opts: Options{Encoding: "utf-16le"}, want: two},
		{about: "another encoding", name: "t.jsonl", content: strings.ReplaceAll(two, "é", "\xe9"), opts: Options{Encoding: "Latin1"}, want: two},
		{about: "a zip of one file", name: "t.zip", content: zipped(map[string]string{"x/t.jsonl": two}), want: two, form: "JSON Lines"},
		{about: "a zip of one list", name: "t.zip", content: zipped(map[string]string{"t.json": list}), want: two},
	})
}

func TestRecords(t *testing.T) {
	withText := index(`fields: [{name: text, type: text}, {name: total, type: money}]`)
	const full = `{"id":"a","values":{"x":1},"tags":["scan"],"annotation":"partial","text":"T","uri":"u","note":{"by":"x"}}`
	const prediction = `{"id":"a","values":{"x":1},"confidence":{"x":0.5},"latencyMs":12.5,"error":"late","inputTokens":3,"outputTokens":4,"tags":5}`
	runExamples(t, []example{
		{about: "every key of annotations", content: full, want: full},
		{about: "every key of predictions", content: prediction, opts: predicted, want: prediction},
		{about: "ids are trimmed and composed", content: `{"id":" e\u0301 ","values":{}}` + "\n" + `{"id":7.0,"values":{}}`,
			want: `{"id":"é","values":{}}` + "\n" + `{"id":"7","values":{}}`},
		{about: "a list is rows", content: `{"id":1,"values":[{"x":1}]}`, want: `{"id":"1","values":{"rows":[{"x":1}]}}`},
		{about: "an empty list is annotated", content: `{"id":1,"values":[]}`, want: `{"id":"1","values":{}}`},
		{about: "tags as text, and cleared", content: `{"id":1,"values":{},"tags":"a; b,a"}` + "\n" + `{"id":2,"values":{},"tags":[]}`,
			want: `{"id":"1","values":{},"tags":["a","b"]}` + "\n" + `{"id":"2","values":{},"tags":[]}`},
		{about: "bare", content: `{"total":1,"ID":"a"}`, want: `{"id":"a","values":{"total":1}}`},
		{about: "bare with a record's keys", content: `{"id":"a","text":"T","total":1}`, want: `{"id":"a","values":{"total":1},"text":"T"}`, notice: `"text"`},
		{about: "bare with such a field", content: `{"id":"a","text":"T","total":1}`, opts: Options{Taxonomy: withText}, want: `{"id":"a","values":{"text":"T","total":1}}`},
		{about: "bare and failed", content: `{"id":"a","error":"late"}`, opts: predicted, want: `{"id":"a","values":null,"error":"late"}`},
		{about: "bare with no value", content: `{"id":"a"}`, want: `{"id":"a","values":null}`},
		{about: "the same id and content", content: `{"id":"a","values":{"x":1,"y":2}}` + "\n" + `{"values":{"y":2,"x":1,"z":null},"id":"a"}`, want: `{"id":"a","values":{"x":1,"y":2}}`},
		{about: "another id key", content: `{"doc":"a","id":"INV-1"}`, opts: Options{IDKey: "doc"}, want: `{"id":"a","values":{"id":"INV-1"}}`},
		{about: "an id key that is a path", content: `{"m":{"f":"a"},"id":9,"values":{}}`, opts: Options{IDKey: "m.f"}, want: `{"id":"a","values":{},"_id":9,"m":{"f":"a"}}`},
		{about: "an id key that the file lacks", content: two, opts: Options{IDKey: "doc"}, want: two},
		{about: "an envelope", content: `{"id":"a","result":{"fields":{"x":1},"ms":3},"values":2}`, opts: Options{ValuesAt: "result.fields"},
			want: `{"id":"a","values":{"x":1},"_values":2,"result":{"fields":null,"ms":3}}`},
		{about: "an envelope that the annotations lack", content: `{"id":"a","x":1}`, opts: Options{ValuesAt: "data"}, want: `{"id":"a","values":{"x":1}}`, notice: `"data"`},
		{about: "an envelope that records lack", content: two, opts: Options{Role: Predictions, ValuesAt: "data"}, want: two},
		{about: "answers", opts: Options{Role: Predictions, ValuesAt: "choices[0].text"},
			content: `{"id":"a","choices":[{"text":"Sure:\n` + "```json" + `\n{\"x\": 1}\n` + "```" + `\nDone."}]}
				{"id":"b","choices":[{"text":"No."}]}
				{"id":"c","choices":[]}
				{"id":"d","error":{"code":429}}`,
			want: `{"id":"a","values":{"x":1},"choices":[{"text":null}]}
				{"id":"b","values":null,"error":"the answer is not a JSON object or list: it starts with \"No.\"","_answer":"No.","choices":[{"text":null}]}
				{"id":"c","values":null,"error":"the record has nothing at \"choices[0].text\"","choices":[]}
				{"id":"d","values":null,"error":"{\"code\":429}"}`},
		{about: "confidences in leaves", opts: predicted,
			content: `{"id":"a","values":{"x":{"value":1,"confidence":0.9},"y":2,"t":[{"z":{"confidence":"0.25","value":["p","q"]}}]},"confidence":{"y":1}}`,
			want:    `{"id":"a","values":{"x":1,"y":2,"t":[{"z":["p","q"]}]},"confidence":{"x":0.9,"y":1,"t":[{"z":[0.25,0.25]}]}}`},
		{about: "a row that only looks like a leaf", opts: predicted, content: `{"id":"a","values":{"t":[{"k":"a","value":1,"confidence":0.9}]}}`,
			want: `{"id":"a","values":{"t":[{"k":"a","value":1,"confidence":0.9}]}}`},
		{about: "a field's leaf with more keys", opts: Options{Role: Predictions, Taxonomy: invoices}, content: `{"id":"a","total":{"value":1,"confidence":0.9,"page":2}}`,
			want: `{"id":"a","values":{"total":1},"confidence":{"total":0.9},"_leaves":{"total":{"value":1,"confidence":0.9,"page":2}}}`},
		{about: "a confidence for the whole document", opts: predicted, content: `{"id":"a","values":{"x":1},"confidence":0.5}`, want: `{"id":"a","values":{"x":1},"_confidence":0.5}`},
	})
}

func TestBadJSON(t *testing.T) {
	runExamples(t, []example{
		{about: "syntax", name: "t.jsonl", content: two + "\n\n" + `{"id":"c","values":{"x":NaN}}`, errs: []string{`t.jsonl, line 4, document "c"`, "write null"}},
		{about: "syntax on the first line", name: "t.jsonl", content: `{"id":"c","values":{"x":1` + "\n" + two, errs: []string{`t.jsonl, line 1, document "c"`, "cut short"}},
		{about: "syntax in a list", name: "t.json", content: "[\n{\"id\":1,\n\"x\":1},\n\n{\"id\":\"b\",\n\"x\":1,}]", errs: []string{`t.json, line 6, document "b"`, "trailing comma"}},
		{about: "a list cut short", name: "t.json", content: `[{"id":1,"x":1},`, errs: []string{"cut short"}},
		{about: "a list never closed", name: "t.json", content: `[{"id":1,"x":1}`, errs: []string{"cut short"}},
		{about: "text after a record", name: "-", content: two + " }", errs: []string{"standard input, line 2", "follows the end"}},
		{about: "no object", name: "t.json", content: "[\n1]", errs: []string{"line 2", "must be a JSON object"}},
		{about: "a missing id", name: "t.jsonl", content: `{"doc_id":"a","x":1}`, errs: []string{"line 1", "id is missing", `"doc_id"`, "`idKey`"}},
		{about: "ids as keys", content: `{"a":{"x":1},"b":{"x":2}}`, errs: []string{"`idKey` to \"*\""}},
		{about: "a missing id in a list under a key", content: "{\n\"data\": [\n{\"id\":1},\n\n {\"x\":1}]}", errs: []string{"line 5: the id is missing"}},
		{about: "lines without ids that have lists", content: strings.Repeat(`{"data":[{"id":1}]}`+"\n", 2), errs: []string{"line 1: the id is missing", "line 2"}},
		{about: "an empty id", name: "t.jsonl", content: `{"id":" ","x":1}`, errs: []string{"id is missing"}},
		{about: "an id that is a list", content: `{"id":[1],"x":1}`, errs: []string{"text or a number"}},
		{about: "two ids", content: `{"id":1,"id":2,"x":1}`, errs: []string{`"id" is there twice`}},
		{about: "values twice", content: `{"id":1,"values":{},"values":{}}`, errs: []string{`"values" is there twice`}},
		{about: "one id twice", name: "t.jsonl", content: two + "\n" + `{"id":"a","values":{"n":2}}`, errs: []string{`line 3, document "a"`, "t.jsonl, line 1", "different content"}},
		{about: "an unknown state", content: `{"id":1,"values":{},"annotation":"done"}`, errs: []string{"full, partial, draft or none", `"done"`}},
		{about: "an answer among annotations", content: `{"id":1,"values":"none"}`, errs: []string{"not a JSON object"}},
		{about: "a negative latency", opts: predicted, content: `{"id":1,"values":{},"latencyMs":-1}`, errs: []string{"latencyMs"}},
		{about: "a misspelt envelope", opts: Options{Role: Predictions, ValuesAt: "date"}, content: `{"id":1,"data":{}}`, errs: []string{"`valuesAt`", `did you mean "data"`}},
		{about: "invalid UTF-8", name: "t.jsonl", content: two + "\n{\"id\":\"c\",\"x\":\"\xe9\"}", errs: []string{`line 3, document "c"`, "0xE9", "`encoding`"}},
		{about: "invalid in the named encoding", content: "{\"id\":\"\x81\x20\"}", opts: Options{Encoding: "shift_jis"}, errs: []string{"shift_jis"}},
		{about: "an unknown encoding", content: two, opts: Options{Encoding: "utf-9"}, errs: []string{`"utf-9" is not known`}},
		{about: "a bad pattern", content: two, opts: Options{IDPattern: "("}, errs: []string{"`idPattern`"}},
		{about: "nothing", name: "t.jsonl", content: "\n", errs: []string{"t.jsonl: it has no documents"}},
		{about: "gzip cut short", name: "t.gz", content: gzipped(two)[:30], errs: []string{"cut short"}},
		{about: "gzip without its end", name: "t.gz", content: strings.TrimSuffix(gzipped(strings.Repeat(two+"\n", 2000)), "\x00"), errs: []string{"cut short"}},
		{about: "binary", name: "t.bin", content: "\x7fELF\x00\x00", errs: []string{"not JSON, CSV"}},
		{about: "UTF-16 without a mark", name: "t.jsonl", content: utf16(unicode.LittleEndian, unicode.IgnoreBOM, two), errs: []string{`"utf-16le"`}},
		{about: "a data frame by columns", content: `{"id":{"0":"a"},"x":{"0":1}}`, errs: []string{`orient="records"`}},
		{about: "a data frame split up", content: `{"columns":["id"],"data":[["a"]]}`, errs: []string{`orient="records"`}},
		{about: "the likeliest id", content: `{"customer_id":1,"file_name":"a"}`, errs: []string{"set `idKey` to \"file_name\""}},
		{about: "accepted answers without an id", content: `{"a":{"anyOf":[1]},"b":{"anyOf":[2]}}`, errs: []string{"`idKey` names another key"}},
		{about: "broken JSON on the way to annotations", opts: Options{ValuesAt: "a.b"}, content: `{"id":1,"a":"{\"b\": {"}`, errs: []string{"cut short"}},
	})
}

func TestFirstProblemsInOrder(t *testing.T) {
	var content strings.Builder
	for line := 1; line <= 30_000; line++ {
		if line%1000 == 0 {
			content.WriteString("{oops}\n")
		} else {
			fmt.Fprintf(&content, `{"id":%d,"values":{"x":"some text to fill batches"}}`+"\n", line)
		}
	}
	_, err := upload(t, "t.jsonl", content.String(), Options{})
	lines := strings.Split(fault.From(err).Message, "\n")
	if len(lines) != 21 || !strings.Contains(lines[0], "first 20") {
		t.Fatal(err)
	}
	for i, line := range lines[1:] {
		if want := fmt.Sprintf("t.jsonl, line %d:", 1000*(i+1)); !strings.Contains(line, want) {
			t.Errorf("%q lacks %q", line, want)
		}
	}
}

func TestPaths(t *testing.T) {
	at := func(path string) Options { return Options{Role: Predictions, ValuesAt: path} }
	runExamples(t, []example{
		{about: "into JSON text", opts: at("a.b"), content: `{"id":"d","a":"{\"b\":{\"x\":1}}"}`, want: `{"id":"d","values":{"x":1},"a":"{\"b\":{\"x\":1}}"}`},
		{about: "into text within text", opts: at("a.b.c"), content: `{"id":"d","a":"{'b': '{\"c\": [{\"x\": 1}]}'}"}`,
			want: `{"id":"d","values":{"rows":[{"x":1}]},"a":"{'b': '{\"c\": [{\"x\": 1}]}'}"}`},
		{about: "into text that is cut short", opts: at("a.b"), content: `{"id":"d","a":"{\"b\":{"}`,
			want: `{"id":"d","values":null,"error":"the answer is not valid JSON: it is cut short (unexpected EOF)","a":"{\"b\":{"}`},
		{about: "to the last message", opts: at("messages[-1].content"), content: `{"id":"d","messages":[{"content":"{}"},{"content":"{\"x\":1}"}]}`,
			want: `{"id":"d","values":{"x":1},"messages":[{"content":"{}"},{"content":null}]}`},
		{about: "that ends in the last item", opts: at("tries[-1]"), content: `{"id":"d","tries":[{"x":0},{"x":1}]}`, want: `{"id":"d","values":{"x":1},"tries":[{"x":0},null]}`},
		{about: "into the values", opts: at("[0]"), content: `{"id":"d","values":[{"x":1}]}` + "\n" + `{"id":"e","values":{"x":2}}`,
			want: `{"id":"d","values":{"x":1},"_values":[null]}` + "\n" + `{"id":"e","values":{"x":2}}`},
		{about: "of an id into JSON text", opts: Options{IDKey: "meta.file"}, content: `{"meta":"{\"file\":\"d\"}","values":{}}`,
			want: `{"id":"d","values":{},"meta":"{\"file\":\"d\"}"}`},
		{about: "into cells", opts: Options{IDKey: "meta.file", ValuesAt: "gold[-1]"}, content: "meta,gold\n{'file': 'd'},\"[{'x': 0}, {'x': 1}]\"\n",
			want: `{"id":"d","values":{"x":1},"meta":{"file":"d"},"gold":[{"x":0},null]}`},
	})
}

func TestThePatternAppliesToEveryID(t *testing.T) {
	stem := Options{IDPattern: `^(.*)\.\w+$`}
	keyed := stem
	keyed.IDKey = "*"
	const want = `{"id":"a","values":{"x":"1"}}` + "\n" + `{"id":"b","values":{"x":"2"}}`
	const kept = `{"id":"a","values":{"x":"1"},"_id":"a.jpg"}` + "\n" + `{"id":"b","values":{"x":"2"}}`
	runExamples(t, []example{
		{about: "of records", name: "t.jsonl", opts: stem, content: `{"id":"a.jpg","x":"1"}` + "\n" + `{"id":"b","x":"2"}`, want: kept},
		{about: "in a list whose file it matches too", name: "t.json", opts: stem, content: `[{"id":"a.jpg","x":"1"},{"id":"b","x":"2"}]`, want: kept},
		{about: "that is a key", name: "t.json", opts: keyed, content: `{"a.jpg":{"x":"1"},"b":{"x":"2"}}`, want: want},
		{about: "of lines", name: "t.csv", opts: stem, content: "id,x\na.jpg,1\nb,2\n", want: want},
		{about: "so that two become one", opts: stem, content: `{"id":"a.jpg","x":1}{"id":"a.png","x":2}`, errs: []string{"duplicate", "`idPattern` shortens"}},
		{about: "only once", name: "t.csv", opts: stem, content: "id,x\na.b.jpg,1\n", want: `{"id":"a.b","values":{"x":"1"}}`},
		{about: "of a file that is one document", name: "a.json", opts: stem, content: `[{"id":7}]`, want: `{"id":"a","values":{"rows":[{"id":7}]}}`},
	})
}

func TestWhatARecordSaysOfItsValues(t *testing.T) {
	type said struct {
		given record.Given
		state record.Annotation
	}
	leftOut := said{record.ValuesLeftOut, ""}
	for content, want := range map[string]said{
		`{"id":1,"values":{"x":1}}`:           {record.ValuesStated, record.Full},
		`{"id":1,"values":null}`:              {record.ValuesStated, record.None},
		`{"id":1,"values":[]}`:                {record.ValuesStated, record.Full},
		`{"id":1,"x":null}`:                   {record.ValuesBare, record.Full},
		`{"id":1,"annotation":"none"}`:        {record.ValuesLeftOut, record.None},
		`{"id":1}`:                            leftOut,
		`{"id":1,"tags":[],"text":"t"}`:       leftOut,
		"id,tags,uri\n1,a,u":                  leftOut,
		"id,values,tags\n1,,a":                leftOut,
		"id,field,value,tags\n1,,,a":          leftOut,
		"id,field,value\n1,x,":                {record.ValuesStated, record.Full},
		"id,x\n1,":                            {record.ValuesBare, record.Full},
		`{"id":1,"data":{},"annotations":[]}`: leftOut,
	} {
		r := records(must(upload(t, "-", content, Options{})))[0]
		if got := (said{r.Given, r.Annotation}); got != want {
			t.Errorf("%s: got %v, want %v", content, got, want)
		}
	}
}

func TestParseRecord(t *testing.T) {
	for text, want := range map[string]string{
		`{"x":{"value":1,"confidence":1}}`:                                  `{"id":"","values":{"x":1},"confidence":{"x":1}}`,
		`{"id":"a","values":{"x":1}}`:                                       `{"id":"a","values":{"x":1}}`,
		`{"values":{"x":1,"y":2,"z":3},"confidence":{"x":1,"y":90,"z":80}}`: `{"id":"","values":{"x":1,"y":2,"z":3},"confidence":{"x":0.01,"y":0.9,"z":0.8}}`,
		`[{"x":1}]`: `{"id":"","values":{"rows":[{"x":1}]}}`,
	} {
		if got := must(ParseRecord([]byte(text), predicted)).AppendJSON(nil); string(got) != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	if _, err := ParseRecord([]byte(`{"x":`), predicted); !fault.Is(err, fault.BadInput) {
		t.Errorf("got %v", err)
	}
}
