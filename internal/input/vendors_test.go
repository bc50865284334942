package input

import (
	"strings"
	"testing"
)

func failed(values, reason string) string {
	return `{"id":"a","values":` + values + `,"error":"` + reason + `"}`
}

// inFolders runs examples whose input is several files.
func inFolders(t *testing.T, cases map[*example]map[string]string) {
	for e, files := range cases {
		t.Run(e.about, func(t *testing.T) { inFolderAndZip(t, files, e.opts, e.check) })
	}
}

const (
	understood = `{"id":"11111111-2222-3333-4444-555555555555","status":"Succeeded","result":{"analyzerId":"bills","warnings":[],"contents":[
		{"kind":"document","markdown":"x"},
		{"kind":"document","fields":{"vendor":{"type":"string","valueString":"Elm"},"due":{"type":"date"},"raw":{"type":"json","valueJson":{"a":[1]}},
			"items":{"type":"array","valueArray":[{"type":"object","valueObject":{"qty":{"type":"integer","valueInteger":2}}}]}}}]}}`
	understoodRecord = `{"id":"a","values":{"vendor":"Elm","due":null,"raw":{"a":[1]},"items":[{"qty":2}]}}`
	labelledWords    = `{"$schema":"https://example.com/2021-03-01/labels.json","document":"a.pdf","labels":[
		{"label":"Vendor","value":[{"text":"Elm","boundingBoxes":[]},{"text":"Co"}]},{"label":"In~1out","value":[{"text":"selected"}]},
		{"label":"Items/1/Qty","value":[{"text":"2"}]},{"label":"Items/0/Qty","value":[{"text":"1"}]},{"label":"Taxes/State/Rate","value":[{"text":"5"}]}]}`
	labelledFields = `{"$schema":"labels.json","fileId":"","fieldLabels":{"total":{"type":"number","valueNumber":41,"kind":"corrected"},"due":{"type":"date"}}}`
)

func TestAzure(t *testing.T) {
	runExamples(t, []example{
		{about: "an analysis that is still running", name: "a.json", opts: predicted, content: `{"status":"running","analyzeResult":{}}`,
			want: failed("{}", "the analysis has the status running")},
		{about: "version 2", name: "a.json", content: `{"analyzeResult":{"documentResults":[{"fields":{"Total":{"type":"number","text":"5"}}}]}}`, want: withValues(`{"Total":"5"}`)},
		{about: "a tick box", name: "a.json", content: `{"analyzeResult":{"keyValuePairs":[{"key":{"content":"Paid"},"value":{"content":":selected:"}}]}}`, want: withValues(`{"Paid":true}`)},
		{about: "Content Understanding", name: "a.json", content: understood, want: understoodRecord, form: "Azure Content Understanding, JSON"},
		{about: "with the user's id", name: "t.json", content: strings.Replace(understood, "11111111-2222-3333-4444-555555555555", "a", 1), want: understoodRecord},
		{about: "not finished", name: "a.json", opts: predicted, content: `{"status":"Running","result":{"analyzerId":"bills","contents":[]}}`,
			want: failed("{}", "the analysis has the status Running")},
		{about: "of a part of the input", name: "a.json", content: strings.Replace(understood, `"warnings":[]`, `"warnings":[{"message":"The input was truncated."}]`, 1),
			errs: []string{"cannot serve as annotations", "incomplete"}},
		{about: "labelled fields", name: "a.labels.json", content: labelledFields, want: withValues(`{"total":41,"due":null}`)},
		{about: "labelled fields by their path", name: "a.json", opts: Options{ValuesAt: "fieldLabels"}, content: labelledFields,
			want: `{"id":"a","values":{"total":41,"due":null},"$schema":"labels.json","fileId":""}`},
		{about: "fields that only share a name", content: withValues(`{"valueDate":"x","g":{"type":"a"}}`), want: withValues(`{"valueDate":"x","g":{"type":"a"}}`)},
	})
	inFolders(t, map[*example]map[string]string{
		{about: "an operation's id is no document's", want: understoodRecord}: {"a.json": understood},
		{about: "a labelling project", notice: `"a.pdf.ocr.json", "fields.json"`,
			want: `{"id":"a.pdf","values":{"Vendor":"Elm Co","In/out":true,"Items":[{"Qty":"1"},{"Qty":"2"}],"Taxes":{"State":{"Rate":"5"}}}}`}: {
			"a.pdf": "%PDF-", "a.pdf.labels.json": labelledWords, "a.pdf.ocr.json": azureResult, "fields.json": `{"fields":[]}`},
	})
}

const form = `{"text":"Größe: 12\nPaid","entities":[{"type":"generic_entities","properties":[{"type":"quantity","mentionText":"12"}]}],"pages":[{"formFields":[
	{"fieldName":{"textAnchor":{"textSegments":[{"endIndex":"7"}]}},"fieldValue":{"textAnchor":{"textSegments":[{"startIndex":"7","endIndex":"10"}]},"confidence":0.5}},
	{"fieldName":{"textAnchor":{"content":"Paid"}},"valueType":"unfilled_checkbox"}]}]}`

func TestDocumentAI(t *testing.T) {
	shard := func(index, item string) string {
		return `{"shardInfo":{` + index + `"shardCount":"2"},"entities":[{"type":"no","mentionText":"7"},{"type":"t","properties":[{"type":"x","mentionText":"` + item + `"}]}]}`
	}
	first := shard("", "p")
	second := shard(`"shardIndex":"1",`, "q")
	const whole = `{"id":"a","values":{"no":"7","t":[{"x":"p"},{"x":"q"}]}}`
	byName := Options{Role: Predictions, IDPattern: "^(.*)-[0-9]+[.]json"}
	runExamples(t, []example{
		{about: "a form", name: "a.json", content: form, opts: predicted, want: `{"id":"a","values":{"Größe":"12","Paid":false},"confidence":{"Größe":0.5,"Paid":null}}`},
		{about: "a form in its response", name: "a.json", content: `{"document":` + form + "}", want: withValues(`{"Größe":"12","Paid":false}`)},
		{about: "a form without its text", name: "a.json", content: strings.Replace(form, `"text":`, `"other":`, 1), errs: []string{"incomplete"}},
		{about: "a currency beside the text", name: "a.json", want: withValues(`{"total":"5 DKK"}`),
			content: `{"entities":[{"type":"total","mentionText":"5 kr","normalizedValue":{"text":"5","moneyValue":{"currencyCode":"DKK"}}}]}`},
		{about: "an error", name: "a.json", content: `{"error":{"message":"no"},` + form[1:], errs: []string{"cannot serve as annotations: no"}},
		{about: "shards in a list", name: "a.json", content: "[" + second + "," + first + "]", want: whole},
		{about: "shards in records", name: "t.jsonl", content: withValues(first) + "\n" + withValues(second), want: whole},
		{about: "one shard of two", name: "a.json", content: first, opts: predicted, notice: "`idPattern`",
			want: failed(`{"no":"7","t":[{"x":"p"}]}`, "the response is incomplete: 1 of its 2 shards came with this id")},
		{about: "one shard as annotations", name: "a.json", content: second, errs: []string{`a.json, line 1, document "a"`, "incomplete"}},
	})
	inFolders(t, map[*example]map[string]string{
		{about: "shards in files, one of them twice", opts: byName, want: whole}:        {"a-0.json": first, "a-1.json": second, "copy/a-1.json": second},
		{about: "shards in a list", opts: predicted, want: whole}:                       {"a.json": "[" + first + "," + second + "]"},
		{about: "the shards of two jobs", opts: byName, errs: []string{"duplicate"}}:    {"1/a-0.json": first, "2/a-0.json": shard("", "r")},
		{about: "shards and a whole record", opts: byName, errs: []string{"duplicate"}}: {"a-0.json": first, "a-1.json": second, "a.json": `{"x":1}`},
	})
}

const (
	firstPage = `{"DocumentMetadata":{"Pages":2},"JobStatus":"SUCCEEDED","NextToken":"t","Blocks":[{"BlockType":"PAGE","Id":"p1"},` +
		`{"BlockType":"QUERY","Id":"q","Query":{"Alias":"no"},"Relationships":[{"Type":"ANSWER","Ids":["r"]}]}]}`
	lastPage       = `{"DocumentMetadata":{"Pages":2},"JobStatus":"SUCCEEDED","Blocks":[{"BlockType":"QUERY_RESULT","Id":"r","Text":"7"},{"BlockType":"PAGE","Id":"p2"}]}`
	queriesAndForm = `{"DocumentMetadata":{"Pages":1},"Blocks":[
		{"BlockType":"QUERY","Id":"q","Query":{"Text":"Who pays?"}},
		{"BlockType":"KEY_VALUE_SET","Id":"k","EntityTypes":["KEY"],"Relationships":[{"Type":"VALUE","Ids":["v"]},{"Type":"CHILD","Ids":["1","2"]}]},
		{"BlockType":"KEY_VALUE_SET","Id":"v","EntityTypes":["VALUE"],"Confidence":90,"Relationships":[{"Type":"CHILD","Ids":["3"]}]},
		{"BlockType":"KEY_VALUE_SET","Id":"k2","EntityTypes":["KEY"],"Relationships":[{"Type":"VALUE","Ids":["v2"]},{"Type":"CHILD","Ids":["1"]}]},
		{"BlockType":"KEY_VALUE_SET","Id":"v2","EntityTypes":["VALUE"],"Relationships":[{"Type":"CHILD","Ids":["4"]}]},
		{"BlockType":"WORD","Id":"1","Text":"Order"},{"BlockType":"WORD","Id":"2","Text":"no.:"},{"BlockType":"WORD","Id":"3","Text":"7"},
		{"BlockType":"SELECTION_ELEMENT","Id":"4","SelectionStatus":"SELECTED"}]}`
	identity = `{"IdentityDocuments":[{"DocumentIndex":1,"IdentityDocumentFields":[
		{"Type":{"Text":"LAST_NAME"},"ValueDetection":{"Text":"VALE"}},{"Type":{"Text":"SUFFIX"},"ValueDetection":{"Text":""}},
		{"Type":{"Text":"DATE_OF_BIRTH"},"ValueDetection":{"Text":"03/04/80","NormalizedValue":{"Value":"1980-03-04T00:00:00","ValueType":"DATE"}}}]}]}`
)

func TestTextract(t *testing.T) {
	summary := func(fields ...string) string {
		for i, field := range fields {
			parts := strings.Split(field, "|")
			fields[i] = `{"Type":{"Text":"` + parts[0] + `"},"LabelDetection":{"Text":"` + parts[1] + `"},"ValueDetection":{"Text":"` + parts[2] + `"}}`
		}
		return `{"ExpenseDocuments":[{"SummaryFields":[` + strings.Join(fields, ",") + `]}]}`
	}
	job := func(keys, index string) string {
		return `{"JobStatus":"SUCCEEDED",` + keys + `"ExpenseDocuments":[{"ExpenseIndex":` + index + `}]}`
	}
	const advice = "; save all pages in one list"
	runExamples(t, []example{
		{about: "queries and a form", name: "a.json", content: queriesAndForm, opts: predicted,
			want: `{"id":"a","values":{"Who pays?":null,"Order no":"7","Order":true},"confidence":{"Who pays?":null,"Order no":0.9,"Order":null}}`},
		{about: "only text", name: "a.json", content: `{"Blocks":[{"BlockType":"LINE","Id":"1","Text":"x"}]}`, notice: "only queries and forms", want: withValues("{}")},
		{about: "an identity document", name: "a.json", content: identity, want: withValues(`{"LAST_NAME":"VALE","SUFFIX":null,"DATE_OF_BIRTH":"1980-03-04"}`)},
		{about: "one amount in several spellings", name: "a.json", content: summary("TOTAL|Total|$1,028.60", "TOTAL|Due|1028.6", "TOTAL||€1,028.60", "TOTAL||-1,028.60", "TOTAL||10,286"),
			want: withValues(`{"TOTAL":["$1,028.60","€1,028.60","-1,028.60","10,286"]}`)},
		{about: "two equal taxes", name: "a.json", content: summary("TAX|CGST|54.00", "TAX|SGST|54.00", "TAX|CGST:|₹54", "TAX||54.00"), want: withValues(`{"TAX":["54.00","54.00"]}`)},
		{about: "pages in a list", name: "a.json", content: "[" + firstPage + "," + lastPage + "]", want: withValues(`{"no":"7"}`)},
		{about: "pages on lines", name: "a.jsonl", content: firstPage + "\n" + lastPage, want: withValues(`{"no":"7"}`)},
		{about: "the first page alone", name: "a.json", content: firstPage, opts: predicted,
			want: failed(`{"no":null}`, "the response is incomplete: it has a NextToken, and its last page is missing"+advice)},
		{about: "the last page alone", name: "a.json", content: lastPage, opts: predicted, want: failed("{}", "the response is incomplete: it has 1 of the document's 2 pages"+advice)},
		{about: "the last expenses alone", name: "a.json", content: job("", "2"), opts: predicted, want: failed("{}", "the response is incomplete: it has 1 of 2 ExpenseDocuments"+advice)},
		{about: "blocks that are gone", name: "a.json", content: strings.Replace(queriesAndForm, `"Id":"3"`, `"Id":"x"`, 1), errs: []string{"blocks that it lacks"}},
		{about: "a page that it could not read", name: "a.json", opts: predicted,
			content: `{"JobStatus":"PARTIAL_SUCCESS","ExpenseDocuments":[],"Warnings":[{"ErrorCode":"INTERNAL_SERVER_ERROR","Pages":[2]}]}`,
			want:    failed("{}", "the job has the status PARTIAL_SUCCESS: it could not read the pages [2] (INTERNAL_SERVER_ERROR)")},
		{about: "a job in progress", name: "a.json", opts: predicted, content: `{"JobStatus":"IN_PROGRESS","AnalyzeDocumentModelVersion":"1.0"}`,
			want: failed("{}", "the job has the status IN_PROGRESS")},
		{about: "two jobs", name: "a.jsonl", content: job("", "1") + "\n" + job(`"Other":1,`, "1"), errs: []string{"duplicate"}},
		{about: "a field called JobStatus", content: withValues(`{"JobStatus":"FAILED"}`), want: withValues(`{"JobStatus":"FAILED"}`)},
	})
	inFolders(t, map[*example]map[string]string{
		{about: "pages in a list", want: withValues(`{"no":"7"}`)}: {"a.json": "[" + firstPage + "," + lastPage + "]"},
		{about: "pages without tokens, as in S3", opts: Options{IDPattern: "([^/]+)/"}, want: withValues(`{"no":"7"}`)}: {
			"a/1.json": strings.Replace(firstPage, `"t"`, "null", 1), "a/2.json": lastPage},
		{about: "a call for each page", want: withValues(`{"A":"1","B":"2"}`)}: {"a.json": "[" + summary("A||1") + "," + summary("B||2") + "]"},
		{about: "an error in place of a page", opts: predicted, want: failed(`{"A":"1"}`, "item 2 of the list is not a response of Amazon Textract, as the first is")}: {
			"a.json": "[" + summary("A||1") + `,{"Error":{"Code":"Throttling"}}]`},
	})
}

const automated = `{"matched_blueprint":{"name":"bill","confidence":1},"split_document":{"page_indices":[0]},` +
	`"inference_result":{"total":10,"po":"","to":{"city":"Ulm"},"items":[{"qty":1}]},` +
	`"explainability_info":[{"items":[{"qty":{"success":true,"confidence":0.7,"value":1}}],"total":{"confidence":0.9},"to":{"city":{"confidence":0.8}}}]}`

func TestBedrock(t *testing.T) {
	const want = `{"id":"a","values":{"total":10,"po":null,"to":{"city":"Ulm"},"items":[{"qty":1}]},"confidence":{"total":0.9,"po":null,"to":{"city":0.8},"items":[{"qty":0.7}]}}`
	call := func(segments string) string {
		return `{"semanticModality":"DOCUMENT","outputSegments":[` + segments + `]}`
	}
	const unmatched = `{"customOutputStatus":"NO_MATCH"}`
	runExamples(t, []example{
		{about: "a result", name: "a.json", content: automated, opts: predicted, want: want},
		{about: "a synchronous call", name: "a.json", opts: predicted, want: want,
			content: call(unmatched + `,{"customOutputStatus":"MATCH","customOutput":"` + strings.ReplaceAll(automated, `"`, `\"`) + `"}`)},
		{about: "no blueprint", name: "a.json", content: call(unmatched), opts: predicted, want: failed("{}", "the document matched no blueprint")},
		{about: "a failed job", name: "a.json", content: `{"status":"ClientError","errorType":"x","errorMessage":"Too large"}`, opts: predicted,
			want: failed("{}", "the job has the status ClientError: Too large")},
	})
	const metadata = `{"job_id":"j","output_metadata":[{"segment_metadata":[{"custom_output_status":"MATCH"},{"custom_output_status":"MATCH"}]}]}`
	const later = `{"split_document":{"page_indices":[1]},"inference_result":{"total":10,"items":[{"qty":2}]}}`
	byFolder := Options{IDPattern: "([^/]+)/(0/custom_output|job_metadata)"}
	inFolders(t, map[*example]map[string]string{
		{about: "a job's folder", opts: byFolder, notice: "standard_output", want: withValues(`{"total":10,"po":null,"to":{"city":"Ulm"},"items":[{"qty":1},{"qty":2}]}`)}: {
			"a/job_metadata.json": metadata, "a/0/custom_output/0/result.json": automated, "a/0/custom_output/1/result.json": later, "a/0/standard_output/0/result.json": "{}"},
		{about: "a job's folder that lacks a segment", opts: byFolder, errs: []string{"1 of its 2 segments"}}: {
			"a/job_metadata.json": metadata, "a/0/custom_output/0/result.json": automated},
		{about: "two jobs under one name", errs: []string{"duplicate"}}: {
			"a/result.json": automated, "b/result.json": strings.Replace(automated, "Ulm", "Bonn", 1)},
	})
}

const task = `{"id":3,"data":{"ocr":"/data/upload/1/0a1b2c3d-a.jpg"},"annotations":[{"was_cancelled":false,"result":[
	{"id":"1","from_name":"box","value":{"x":1}},{"id":"1","from_name":"label","value":{"labels":["total"]}},{"id":"1","from_name":"words","value":{"text":["41"]}},
	{"id":"2","parentID":"3","value":{"rectanglelabels":["qty"]}},{"id":"2","value":{"number":2}},{"id":"3","value":{"rectanglelabels":["items"]}},
	{"id":"4","from_name":"kind","value":{"choices":["bill"]}},{"type":"relation","from_id":"1","to_id":"2"}]},{"was_cancelled":true,"result":[]}],
	"predictions":[{"result":[{"from_name":"total","score":0.5,"value":{"text":["14"]}}]}]}`

func TestLabelStudio(t *testing.T) {
	const values = `{"total":"41","items":[{"qty":2}],"kind":"bill"}`
	const spans = `{"id":4,"data":{"text":"Größe 12 by Elm"},"annotations":[{"ground_truth":true,"result":[` +
		`{"id":"1","value":{"start":6,"end":8,"labels":["size"]}},{"id":"2","value":{"start":12,"end":15,"text":"Elm","labels":["vendor"]}}]},{"result":[]}]}`
	const untouched = `{"id":5,"data":{"image":"s3://scans/b%20c.png?signed"},"annotations":[],"predictions":[]}`
	const export = "[" + task + "," + untouched + "]"
	const want = `{"id":"a","values":` + values + "}\n" + `{"id":"b c","values":null}`
	runExamples(t, []example{
		{about: "an export", name: "project.json", content: export, want: want, form: "JSON, Label Studio"},
		{about: "an export in a zip", content: zipped(map[string]string{"project.json": export}), want: want},
		{about: "its predictions", name: "project.json", content: export, opts: predicted,
			want: `{"id":"a","values":{"total":"14"},"confidence":{"total":0.5}}` + "\n" + `{"id":"b c","values":{},"error":"the task has no prediction"}`},
		{about: "by the task's number", content: task, opts: Options{IDKey: "id"}, want: `{"id":"3","values":` + values + "}"},
		{about: "spans of text", content: spans, notice: "several annotations", want: `{"id":"4","values":{"size":"12","vendor":"Elm"},"text":"Größe 12 by Elm"}`},
		{about: "from cloud storage", content: `{"id":9,"was_cancelled":false,"task":{"data":{"id":"a"}},"result":[{"from_name":"x","value":{"datetime":"2024-03-15"}}]}`,
			want: withValues(`{"x":"2024-03-15"}`)},
		{about: "boxes without text", content: `{"id":"a","data":{},"annotations":[{"result":[{"value":{"rectanglelabels":["logo"]}}]}]}`, notice: `"logo"`, want: withValues("{}")},
		{about: "the minimal export", content: `[{"id":1,"label":[{"labels":["a"]}],"annotator":1,"annotation_id":1}]`, errs: []string{`export as "JSON"`}},
	})
}

func TestDonut(t *testing.T) {
	const line = `{"file_name":"a.jpg","ground_truth":"{\"gt_parse\": {\"menu\": [{\"nm\": {\"anyOf\": [\"Tea\", null]}}]}, \"meta\": {}}"}`
	const values = `{"menu":[{"nm":{"anyOf":["Tea",null]}}]}`
	runExamples(t, []example{
		{about: "as it is", name: "metadata.jsonl", content: line, want: `{"id":"a.jpg","values":` + values + "}", form: "Donut, JSON Lines"},
		{about: "with a pattern", name: "metadata.jsonl", content: line, opts: Options{IDPattern: `(.*)\.jpg`}, want: withValues(values)},
		{about: "beside its images", content: zipped(map[string]string{"test/metadata.jsonl": line, "test/a.jpg": "x"}), want: `{"id":"a.jpg","values":` + values + "}"},
		{about: "a field of that name", content: `{"id":"a","ground_truth":"yes"}`, want: withValues(`{"ground_truth":"yes"}`)},
	})
}
