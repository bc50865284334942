package input

import "testing"

const (
	azureResult = `{"apiVersion":"2024-11-30","modelId":"prebuilt-invoice","documents":[{"docType":"invoice","fields":{
		"InvoiceId":{"type":"string","valueString":"A-1","content":"A- 1","confidence":0.9},
		"InvoiceDate":{"type":"date","valueDate":"2024-04-03","content":"03/04/24","confidence":0.8},
		"DueDate":{"type":"date","content":"on receipt"},
		"InvoiceTotal":{"type":"currency","valueCurrency":{"amount":1.234,"currencySymbol":"€","currencyCode":"EUR"},"content":"1,234 €","confidence":0.7},
		"VendorAddress":{"type":"address","valueAddress":{"city":"Ulm"},"content":"Weg 1, Ulm"},
		"Phone":{"type":"phoneNumber","valuePhoneNumber":"+49731123","content":"0731 123"},
		"Paid":{"type":"selectionMark","valueSelectionMark":"unselected","content":":unselected:"},
		"Items":{"type":"array","valueArray":[
			{"type":"object","confidence":0.5,"valueObject":{"Quantity":{"type":"number","valueNumber":2,"content":"2x","confidence":0.6}}},
			{"type":"object","confidence":0.5,"valueObject":{"Quantity":{"type":"number","valueNumber":2,"content":"2x"}}}]}}}]}`
	azureFromPython = `{"api_version":"2023-07-31","model_id":"prebuilt-invoice","documents":[{"doc_type":"invoice","fields":{
		"InvoiceId":{"value_type":"string","value":"A-1","content":"A- 1","confidence":0.9},
		"InvoiceDate":{"value_type":"date","value":"2024-04-03","content":"03/04/24","confidence":0.8},
		"DueDate":{"value_type":"date","value":null,"content":"on receipt","confidence":null},
		"InvoiceTotal":{"value_type":"currency","value":{"amount":1.234,"symbol":"€","code":"EUR"},"content":"1,234 €","confidence":0.7},
		"VendorAddress":{"value_type":"address","value":{"city":"Ulm"},"content":"Weg 1, Ulm"},
		"Phone":{"value_type":"phoneNumber","value":"+49731123","content":"0731 123"},
		"Paid":{"value_type":"selectionMark","value":"unselected","content":":unselected:"},
		"Items":{"value_type":"list","value":[
			{"value_type":"dictionary","confidence":0.5,"value":{"Quantity":{"value_type":"float","value":2,"content":"2x","confidence":0.6}}},
			{"value_type":"dictionary","confidence":0.5,"value":{"Quantity":{"value_type":"float","value":2,"content":"2x"}}}]}}}]}`
	azureRecord = `{"id":"a","values":{"InvoiceId":"A-1","InvoiceDate":"2024-04-03","DueDate":"on receipt","InvoiceTotal":"1.2340 EUR","VendorAddress":"Weg 1, Ulm",` +
		`"Phone":"0731 123","Paid":false,"Items":[{"Quantity":2},{"Quantity":2}]},"confidence":{"InvoiceId":0.9,"InvoiceDate":0.8,"DueDate":null,"InvoiceTotal":0.7,` +
		`"VendorAddress":null,"Phone":null,"Paid":null,"Items":[{"Quantity":0.6},{"Quantity":0.5}]}}`

	entitiesFromPython = `{"document":{"text":"…","entities":[
		{"type_":"date","mention_text":"3 Apr 24","confidence":0.5,"normalized_value":{"text":"2024-04-03","date_value":{"year":2024,"month":4,"day":3}},"properties":[]},
		{"type_":"vendor","mention_text":"007","normalized_value":{"text":"7","integer_value":7}},
		{"type_":"signed","text_anchor":{"content":"☑"},"normalized_value":{"boolean_value":true}},
		{"type_":"items","properties":[{"type_":"items/qty","mention_text":"1.000","normalized_value":{"text":"1000"}}]}]}}`
	expense = `{"ExpenseDocuments":[{"SummaryFields":[{"Type":{"Text":"TOTAL"},"ValueDetection":{"Text":"$5","Confidence":99.9}}]}]}`
	labels  = `{"Predictions":[{"DocumentId":"a","Labels":[
		{"Name":"Head > Lines","Occurrence":1,"Fields":[{"FieldId":"2","FieldName":"Qty","FormattedValue":"1"}]},
		{"Name":"Head","Occurrence":0,"Fields":[{"FieldId":"1","FieldName":"No","FormattedValue":"7"}]},
		{"Name":"Head > Lines","Occurrence":0,"Fields":[{"FieldId":"2","FieldName":"Qty","FormattedValue":""}]}]},{"DocumentId":"b","Labels":[]}]}`
	labelRecords = `{"id":"a","values":{"Head":[{"Lines":[{"Qty":"1"},{"Qty":null}],"No":"7"}]}}` + "\n" + `{"id":"b","values":{}}`
)

func TestServices(t *testing.T) {
	const total = `"values":{"TOTAL":"$5"},"confidence":{"TOTAL":0.999}`
	runExamples(t, []example{
		{about: "Azure over REST", name: "a.json", content: `{"status":"succeeded","analyzeResult":` + azureResult + "}", opts: predicted, want: azureRecord, form: "Azure Document Intelligence, JSON"},
		{about: "Azure from the SDK for v4", name: "a.json", content: azureResult, opts: predicted, want: azureRecord},
		{about: "Azure from the SDK for v3", name: "a.json", content: azureFromPython, opts: predicted, want: azureRecord},
		{about: "Azure from the SDK for JavaScript", name: "a.json", want: `{"id":"a","values":{"Total":"5 $","Items":[{"Quantity":2}]}}`,
			content: `{"apiVersion":"2023-07-31","modelId":"m","documents":[{"fields":{"Total":{"kind":"currency","value":{"amount":5,"currencySymbol":"$"}},
				"Items":{"kind":"array","values":[{"kind":"object","content":"2x","properties":{"Quantity":{"kind":"number","value":2}}}]}}}]}`},
		{about: "Azure's key-value pairs", name: "a.json", want: `{"id":"a","values":{"Order no":"7"}}`,
			content: `{"analyzeResult":{"keyValuePairs":[{"key":{"content":"Order no.:"},"value":{"content":"7"},"confidence":0.5}]}}`},
		{about: "Azure failed", name: "a.json", opts: predicted, want: `{"id":"a","values":{},"error":"the analysis has the status failed: {\"code\":\"InvalidContent\"}"}`,
			content: `{"status":"failed","createdDateTime":"x","lastUpdatedDateTime":"x","error":{"code":"InvalidContent"}}`},
		{about: "Document AI from the SDK", name: "a.json", content: entitiesFromPython, opts: Options{Taxonomy: invoices},
			want: `{"id":"a","values":{"date":"2024-04-03","vendor":"007","signed":true,"items":[{"qty":1000}]}}`},
		{about: "Document AI without normalized text", name: "a.json", want: `{"id":"a","values":{"signed":false,"rate":1.5,"count":1000}}`,
			content: `{"entities":[{"type":"signed","pageAnchor":{},"normalizedValue":{"signatureValue":false}},
				{"type":"rate","mentionText":"1,5","normalizedValue":{"floatValue":1.5}},{"type":"count","mentionText":"1.000","normalizedValue":{"integerValue":1000}}]}`},
		{about: "entities that are fields", content: `{"id":"a","entities":[{"type":"person","properties":{"age":3}}]}`, want: `{"id":"a","values":{"entities":[{"type":"person","properties":{"age":3}}]}}`},
		{about: "Textract in records", name: "t.jsonl", content: `{"id":"a","latencyMs":3,` + expense[1:] + "\n" + `{"id":"b","by":"x","values":` + expense + "}", opts: predicted,
			want: `{"id":"a",` + total + `,"latencyMs":3}` + "\n" + `{"id":"b",` + total + `,"by":"x"}`},
		{about: "Textract in an envelope, mapped", content: `{"id":"a","response":` + expense + "}", opts: Options{Role: Predictions, ValuesAt: "response", Map: map[string]string{"TOTAL": "sum"}},
			want: `{"id":"a","values":{"sum":"$5"},"confidence":{"sum":0.999}}`},
		{about: "Textract without ids", name: "t.jsonl", content: expense + "\n" + expense, errs: []string{"line 1", "line 2", "id is missing"}},
		{about: "IXP predictions", name: "p.json", content: labels, want: labelRecords},
		{about: "IXP predictions in their envelope", name: "-", content: `{"Result":"Success","Data":` + labels + "}", want: labelRecords},
		{about: "Document Understanding with cells only", name: "-", opts: predicted,
			content: `{"status":"Succeeded","result":{"extractionResult":{"documentId":"g","resultsDocument":{
				"fields":[{"fieldName":"Date","fieldType":"Date","values":[{"value":"3.4.24","confidence":-1,
					"derivedFields":[{"fieldId":"Year","value":"2024"},{"fieldId":"Month","value":"4"},{"fieldId":"Day","value":"3"}]}]}],
				"tables":[{"fieldName":"Items","values":[{"columnInfo":[{"fieldName":"Qty"}],"cells":[
					{"rowIndex":0,"columnIndex":0,"values":[{"value":"Qty"}]},
					{"rowIndex":2,"columnIndex":0,"isMissing":true},
					{"rowIndex":1,"columnIndex":0,"values":[{"value":"2","confidence":0.5}]}]}]}]}}}}`,
			want: `{"id":"g","values":{"Date":"2024-04-03","Items":[{"Qty":"2"},{"Qty":null}]},"confidence":{"Date":null,"Items":[{"Qty":0.5},{"Qty":null}]}}`},
		{about: "an IXP projection", name: "a.json", content: `{"data_projection":[{"field_group_name":"G","field_values":[{"name":"x","value":"1","confidence":1}]}]}`, opts: predicted,
			want: `{"id":"a","values":{"G":[{"x":"1"}]},"confidence":{"G":[{"x":1}]}}`},
	})
}
