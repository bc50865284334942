package input

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

const (
	wide = "id,total,items[].name,items[].qty\na,5,bolt,2\na,5,nut,\nb,,,\n"
	// wideRecords is what wide holds.
	wideRecords = `{"id":"a","values":{"total":"5","items":[{"name":"bolt","qty":"2"},{"name":"nut","qty":null}]}}
		{"id":"b","values":{"total":null,"items":[{"name":null,"qty":null}]}}`
)

func TestWideTables(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(wide) }
	known := Options{Taxonomy: invoices}
	runExamples(t, []example{
		{about: "plain", name: "t.csv", content: wide, want: wideRecords, form: "wide CSV"},
		{about: "from Excel in Europe", name: "-", content: reading.ByteOrderMark + "sep=;\r\n" + swap(",", ";", "\n", ";\r\n") + ";;;;\r\n", want: wideRecords},
		{about: "as Unicode text", name: "t.txt", content: utf16(unicode.LittleEndian, unicode.UseBOM, swap(",", "\t")), want: wideRecords, form: "wide TSV"},
		{about: "with spaces", name: "t.csv.gz", content: gzipped(swap(",", ", ")), want: wideRecords},
		{about: "from an old Mac", name: "t.csv", content: swap("\n", "\r"), errs: []string{"carriage return alone"}},
		{about: "from an old Mac, with quotes", name: "t.csv", content: swap("\n", "\r", "nut,", `nut,"1"`), errs: []string{"carriage return alone"}},
		{about: "in UTF-16 without a mark", name: "t.csv", content: utf16(unicode.LittleEndian, unicode.IgnoreBOM, wide), errs: []string{`"utf-16le"`}},
		{about: "under a title", content: "Invoices; all, checked\nDocument,labels\n\n,,,\n" + wide, want: wideRecords, notice: "Document labels"},
		{about: "with an empty column on the left", content: "," + swap("\n", "\n,"), want: wideRecords},
		{about: "with a data frame's index", content: ",id,x\n0,a,1\n", want: `{"id":"a","values":{"x":"1"}}`, notice: "column A"},
		{about: "with header values on the first line only", content: swap("a,5,nut", "a,,nut", "id,", " Document ID ,"), want: wideRecords},
		{about: "with the id on the first line only", content: swap("a,5,nut", ",,nut"), want: wideRecords},
		{about: "with lines apart, from joined files", content: "id,total,items[].name,items[].qty\na,5,bolt,2\nb\nid,total,items[].name,items[].qty\na,,nut\n", want: wideRecords},
		{about: "with totals", content: wide + "Total,5,,2\n", want: wideRecords, notice: "line 5"},
		{about: "with a document named total", content: "id,x\na,1\ntotal,2\nb,3\n", want: `{"id":"a","values":{"x":"1"}}
			{"id":"total","values":{"x":"2"}}
			{"id":"b","values":{"x":"3"}}`},
		{about: "with tables that the taxonomy names", content: swap("items[].name", "Items.Name", "[]", ""), opts: known, want: wideRecords},
		{about: "with numbered rows", content: "id,items[1].qty,items[0].qty,items.2.qty\na,2,1,3\n", opts: known, want: `{"id":"a","values":{"items":[{"qty":"1"},{"qty":"2"},{"qty":"3"}]}}`},
		{about: "with a table in a table", content: "id,items[].name,items[].parts[].code\na,x,1\na,,2\na,x,3\na,y,4\n",
			want: `{"id":"a","values":{"items":[{"name":"x","parts":[{"code":"1"},{"code":"2"},{"code":"3"}]},{"name":"y","parts":[{"code":"4"}]}]}}`},
		{about: "with equal rows and a list", content: "id,t[].x,codes[]\na,1,p\na,1,q\n", want: `{"id":"a","values":{"t":[{"x":"1"},{"x":"1"}],"codes":["p","q"]}}`},
		{about: "with dots in headings", content: "id,Inv. no.,total,total.tax,to.city\na,1,2,3,4\n", want: `{"id":"a","values":{"Inv. no.":"1","total":"2","total.tax":"3","to":{"city":"4"}}}`},
		{about: "with quotes", content: "id,x,y\na,5\" bolt,\"p,\"\"q\"\"\r\nr\"\nb,5\" nut,\"s,t\" \n", errs: []string{"line 2", "double quote"}},
		{about: "with inches", content: "id,x,y\na,\"5\"\" bolt\",\"p,q\"\nb,\"1\n2\",\"s\"\n", want: `{"id":"a","values":{"x":"5\" bolt","y":"p,q"}}
			{"id":"b","values":{"x":"1\n2","y":"s"}}`},
		{about: "with a record's keys", content: "ID,Tags,x\na,p;q,1\n", want: `{"id":"a","values":{"x":"1"},"tags":["p","q"]}`, notice: `"tags"`},
		{about: "flattened by a data frame", content: "id;values.x;values.t;confidence.x;latency_ms\na;1;\"[{\"\"y\"\":2}]\";0,5;12,5\n", opts: predicted,
			want: `{"id":"a","values":{"x":"1","t":[{"y":2}]},"confidence":{"x":0.5,"t":[{"y":null}]},"latencyMs":12.5}`},
		{about: "with answers in a column", content: "Name,Answer,model\na,\"```json\n{\"\"x\"\":1}```\",m\n", opts: Options{Role: Predictions, IDKey: "name", ValuesAt: "answer"},
			want: `{"id":"a","values":{"x":1},"model":"m"}`},
		{about: "with a field named id", content: "file,id\na,7\n", opts: Options{IDKey: "file"}, want: `{"id":"a","values":{"id":"7"}}`},
		{about: "with a column mapped into a table", content: "id,Count\na,1\na,2\n", opts: Options{Taxonomy: invoices, Map: map[string]string{"Count": "items.qty"}},
			want: `{"id":"a","values":{"items":[{"qty":"1"},{"qty":"2"}]}}`},
		{about: "with decimal commas", content: "id;total;vendor;items.qty\na;12,50;1.234;1,250\nb;1.234 €;x;2.000\n", opts: known,
			want: `{"id":"a","values":{"total":"12,50","vendor":"1.234","items":[{"qty":"1,250"}]}}
				{"id":"b","values":{"total":"1.234 €","vendor":"x","items":[{"qty":"2.000"}]}}`},
		{about: "in a Markdown fence", content: "```csv\n" + wide + "```\n", want: wideRecords, notice: "```csv"},
		{about: "with day numbers for dates", content: "id,date,total\na,45366,45366\n", opts: known, want: `{"id":"a","values":{"date":"45366","total":"45366"}}`},
		{about: "with semicolons and no sign of them", content: "id;total\na;1.234\n", opts: known, want: `{"id":"a","values":{"total":"1.234"}}`},

		{about: "without an id column", name: "t.csv", content: "Title\nnumber;total\n1;2\n", errs: []string{"t.csv, line 2", `"number", "total"`, "`idKey`"}},
		{about: "without an id", content: wide + ",7,,\n", errs: []string{"line 5", "id is missing"}},
		{about: "without documents", content: "id,x\n", errs: []string{"no documents"}},
		{about: "with two values for one field", content: "id,qty\na,1\nb,1\na,2\n", errs: []string{`line 4, document "a"`, `"qty" is "2" here and "1"`, "items[].qty"}},
		{about: "with one heading twice", content: "id,x,x\na,1,2\n", errs: []string{`two columns are headed "x"`}},
		{about: "with a comma too many", content: "id,x\na,\"1\n\"\nb,1,5\n", errs: []string{`line 4, document "b"`, "3 cells"}},
		{about: "with an open quote", content: "id,x\na,\"1\nb,2\n", errs: []string{"line 2", "double quote"}},
		{about: "in another encoding", content: "id,x\na,1\nb,\xe9\n", errs: []string{"line 3", "`encoding`"}},
	})
}

func TestLongTables(t *testing.T) {
	const long = "Document,Field,Row,Value\na,items.qty,2,7\nb,total,,\na,total,,5\na,items.qty,1,6\na,items.name,1,bolt\na,codes,,p\na,codes,,q\nc,,,\n"
	const want = `{"id":"a","values":{"items":[{"qty":"6","name":"bolt"},{"qty":"7"}],"total":"5","codes":["p","q"]}}
		{"id":"b","values":{"total":null}}
		{"id":"c","values":null}`
	known := Options{Taxonomy: invoices}
	runExamples(t, []example{
		{about: "plain", content: long, want: want, form: "long CSV"},
		{about: "with a taxonomy", content: long, opts: known, want: want},
		{about: "with marks and the rows of a data frame", content: strings.NewReplacer("items.", "items[].", ",1,", ",1.0,").Replace(long), want: want},
		{about: "with a row on every line", content: "id,field,row,value\na,total,0,5\na,t.x,0,1\n", want: `{"id":"a","values":{"total":"5","t":[{"x":"1"}]}}`},
		{about: "of a bare list", content: "id,field,row,value\na,x,0,5\na,x,1,6\n", want: `{"id":"a","values":{"rows":[{"x":"5"},{"x":"6"}]}}`},
		{about: "with a table in a table", content: "id,field,row,value\na,items.parts.code,1.2,q\na,items.parts.code,1.1,p\na,items.name,1,x\na,items[2].name,,y\n", opts: known,
			want: `{"id":"a","values":{"items":[{"parts":[{"code":"p"},{"code":"q"}],"name":"x"},{"name":"y"}]}}`},
		{about: "with confidences and more", content: "document;field;value;confidence;latencyMs;page\na;x;1;0,75;20;1\n;y;2;;;\n", opts: predicted,
			want: `{"id":"a","values":{"x":"1","y":"2"},"confidence":{"x":0.75,"y":null},"latencyMs":20}`, notice: `"page"`},

		{about: "with a bad row", content: "id,field,row,value\na,t.x,one,1\n", errs: []string{`line 2, document "a"`, `"one"`}},
		{about: "without rows for a table", content: "id,field,value\na,items.qty,1\na,items.qty,2\n", opts: known, errs: []string{"line 3", `"row"`}},
		{about: "without a field", content: "id,field,value\na,,1\n", errs: []string{"line 2", "no field"}},
	})
}

func TestWorkbooks(t *testing.T) {
	style := func(cell string, s excelize.Style) func(*excelize.File) {
		return func(f *excelize.File) { must(0, f.SetCellStyle("Sheet1", cell, cell, must(f.NewStyle(&s)))) }
	}
	custom := func(cell, code string) func(*excelize.File) { return style(cell, excelize.Style{CustomNumFmt: &code}) }
	sheet := func(name string, rows ...[]any) func(*excelize.File) {
		return func(f *excelize.File) { setRows(f, name, rows) }
	}
	simple := [][]any{{"id", "x"}, {"a", 1}}
	const simpleRecord = `{"id":"a","values":{"x":1}}`
	tenth := 0.1
	runExamples(t, []example{
		{about: "cells as they are seen", name: "-", form: "wide xlsx",
			content: workbookOf([][]any{
				{"Labels"}, {},
				{nil, "id", "n", "s", "noise", "date", "local", "moment", "time", "rate", "zip", "money", "rounded", "flag", "tiny"},
				{nil, 7, 1.234, "1.234", tenth + 0.2, 45000, 45000, time.Date(2024, 3, 4, 5, 6, 7, 0, time.UTC), 0.5, 0.075, 501, 12.5, 2.71828, true, 1e-7},
			}, style("F4", excelize.Style{NumFmt: 14}), custom("G4", `[$-407]dd\.mm\.yyyy`), style("I4", excelize.Style{NumFmt: 20}), style("J4", excelize.Style{NumFmt: 9}),
				custom("K4", "00000"), custom("L4", `#,##0.00 "USD";[Red]-#,##0.00`), style("M4", excelize.Style{NumFmt: 2})),
			want: `{"id":"7","values":{"n":1.234,"s":"1.234","noise":0.3,"date":"2023-03-15","local":"2023-03-15","moment":"2024-03-04T05:06:07",` +
				`"time":"12:00","rate":"7.5%","zip":"00501","money":12.50,"rounded":2.71828,"flag":true,"tiny":0.0000001}}`, notice: "Labels"},
		{about: "dates from 1904", want: `{"id":"a","values":{"x":"1904-01-02"}}`, content: workbookOf(simple, style("B2", excelize.Style{NumFmt: 14}),
			func(f *excelize.File) {
				must(0, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
			})},
		{about: "with binary noise, which matching knows by its digits", want: `{"id":"a","values":{"x":-26.669999999999643}}`,
			content: editPart(workbookOf(simple), "xl/worksheets/sheet1.xml", "<v>1</v></c></row></sheetData>", "<v>-26.669999999999643</v></c></row></sheetData>")},
		{about: "with noise that a spreadsheet does not show", want: `{"id":"a","values":{"x":0.3}}`,
			content: editPart(workbookOf(simple), "xl/worksheets/sheet1.xml", "<v>1</v></c></row></sheetData>", "<v>0.30000000000000004</v></c></row></sheetData>")},
		{about: "with 17 digits, as Excel stores 4.1", want: `{"id":"a","values":{"x":4.1}}`,
			content: editPart(workbookOf(simple), "xl/worksheets/sheet1.xml", "<v>1</v></c></row></sheetData>", "<v>4.0999999999999996</v></c></row></sheetData>")},
		{about: "with a sheet of rows", notice: `"Lines"`, want: `{"id":"a","values":{"x":1,"Lines":[{"y":3},{"y":4}]}}`,
			content: workbookOf(simple, sheet("Lines", []any{"id", "y"}, []any{"a", 3}, []any{nil, 4}))},
		{about: "with a sheet named after a table", opts: Options{Taxonomy: invoices}, notice: `"items"`, want: `{"id":"a","values":{"x":1,"items":[{"qty":3}]}}`,
			content: workbookOf(simple, sheet("Items", []any{"id", "qty"}, []any{"a", 3}))},
		{about: "gzipped", content: gzipped(workbookOf(simple)), want: simpleRecord},
		{about: "in a zip", content: zipped(map[string]string{"t.xlsx": workbookOf(simple)}), want: simpleRecord},
		{about: "long", content: workbookOf([][]any{{"document", "field", "row", "value"}, {"a", "t.x", 1, 2}}), want: `{"id":"a","values":{"t":[{"x":2}]}}`, form: "long xlsx"},
		{about: "after notes", content: workbookOf([][]any{{"Read me"}}, sheet("Data", simple...)), want: simpleRecord, notice: `"Sheet1"`},
		{about: "over several sheets", notice: `"Review"`, want: `{"id":"a","values":{"x":1,"t":[{"y":3}]}}` + "\n" + `{"id":"b","values":{"x":2}}`,
			content: workbookOf(simple, sheet("More", []any{"ID", "x"}, []any{"b", 2}), sheet("Rows", []any{"id", "t[].y"}, []any{"a", 3}), sheet("Review", []any{"id", "remark"}, []any{"a", "ok"}))},

		{about: "with two values for one field", name: "t.xlsx", content: workbookOf(append(simple, []any{"b", 1}, []any{"a", 2})), errs: []string{`t.xlsx, sheet "Sheet1", cell B4, document "a"`}},
		{about: "with a formula never calculated", errs: []string{"cell B2", "never calculated"},
			content: editPart(workbookOf(simple), "xl/worksheets/sheet1.xml", "<v>1</v></c></row></sheetData>", "<f>1+1</f></c></row></sheetData>")},
		{about: "with an error cell", errs: []string{"cell B2", "#DIV/0!"},
			content: editPart(workbookOf(simple), "xl/worksheets/sheet1.xml", `<c r="B2"><v>1</v>`, `<c r="B2" t="e"><v>#DIV/0!</v>`)},
		{about: "with a damaged sheet", content: editPart(workbookOf(simple), "xl/worksheets/sheet1.xml", "</row></sheetData>", "</ro"), errs: []string{"damaged"}},
		{about: "cut short", content: workbookOf(simple)[:2000], errs: []string{"cut short"}},
		{about: "without an id column", content: workbookOf([][]any{{"x"}, {1}}), errs: []string{"`idKey`"}},
		{about: "of the old kind", content: "\xd0\xcf\x11\xe0\xa1\xb1", errs: []string{"save it as .xlsx"}},
	})
}

func TestLinesThatAreRows(t *testing.T) {
	const plain = "id,state,miles\nq1,Ohio,120\nq1,Iowa,75\nq2,Utah,40\n"
	const rows = `{"id":"q1","values":{"rows":[{"state":"Ohio","miles":"120"},{"state":"Iowa","miles":"75"}]}}
		{"id":"q2","values":{"rows":[{"state":"Utah","miles":"40"}]}}`
	known := Options{Taxonomy: invoices}
	runExamples(t, []example{
		{about: "plainly", content: plain, want: rows, notice: `"rows"`},
		{about: "under merged ids", content: strings.Replace(plain, "q1,Iowa", ",Iowa", 1), want: rows, notice: `"rows"`},
		{about: "with tags", content: "id,tags,x\na,t,1\na,t,2\n", notice: `"rows"`, want: `{"id":"a","values":{"rows":[{"x":"1"},{"x":"2"}]},"tags":["t"]}`},
		{about: "of the taxonomy's table", content: "id,total,name,qty\na,5,nut,1\na,5,bolt,2\nb,1,x,3\nc,1,x,3\nd,1,x,3\n", opts: known, notice: `"items"`,
			want: `{"id":"a","values":{"total":"5","items":[{"name":"nut","qty":"1"},{"name":"bolt","qty":"2"}]}}
				{"id":"b","values":{"total":"1","items":[{"name":"x","qty":"3"}]}}
				{"id":"c","values":{"total":"1","items":[{"name":"x","qty":"3"}]}}
				{"id":"d","values":{"total":"1","items":[{"name":"x","qty":"3"}]}}`},
		{about: "with an invented column", content: "id,items.qty,note\na,1,p\na,2,q\n", opts: known, notice: `"items"`,
			want: `{"id":"a","values":{"items":[{"qty":"1","note":"p"},{"qty":"2","note":"q"}]}}`},
		{about: "not for a line that is repeated", content: "id,x\na,1\na,1\n", want: `{"id":"a","values":{"x":"1"}}`},

		{about: "not for one id twice among many", content: "id,x\na,1\na,2\nb,1\nc,1\nd,1\n", errs: []string{"line 3", "duplicate"}},
		{about: "not for one id missing among many", content: "id,x\na,1\n,2\nb,1\nc,1\nd,1\n", errs: []string{"line 3: the id is missing"}},
		{about: "not for two runs in one file", content: "id,x\na,1\nb,1\na,2\nb,2\n", errs: []string{"line 4", "duplicate"}},
		{about: "not for a field of the document", content: "id,total\na,1\na,2\n", opts: known, errs: []string{"duplicate"}},
		{about: "not for two answers", content: "id,answer\na,{}\na,[]\n", opts: Options{ValuesAt: "answer"}, errs: []string{"duplicate"}},
	})
}

func TestListsAndDictsInCells(t *testing.T) {
	for cell, want := range map[string]string{
		`['R. Vale', "O'Neil"]`:       `["R. Vale","O'Neil"]`,
		`['a' 'b']`:                   `["a","b"]`,
		`[{'qty': 1, 'name': None}]`:  `[{"qty":1,"name":null}]`,
		`{'anyOf': ['a', None]}`:      `{"anyOf":["a",null]}`,
		`{"anyOf": ["a", null]}`:      `{"anyOf":["a",null]}`,
		`{"a": NaN}`:                  `{"a":null}`,
		`('a', 'b')`:                  `["a","b"]`,
		`[1.5, 2]`:                    `[1.5,2]`,
		`[]`:                          `[]`,
		`{}`:                          `{}`,
		`[12]`:                        `"[12]"`,
		`[1,234]`:                     `"[1,234]"`,
		`(1,234)`:                     `"(1,234)"`,
		`{1}`:                         `"{1}"`,
		`[ ]`:                         `"[ ]"`,
		`[x]`:                         `"[x]"`,
		`("Seller")`:                  `"(\"Seller\")"`,
		`['Tis the season] of offers`: `"['Tis the season] of offers"`,
	} {
		rows := [][]string{{"id", "x"}, {"a", cell}}
		for _, content := range []string{asCSV(rows, ','), asWorkbook(rows), asCSV([][]string{{"id", "field", "value"}, {"a", "x", cell}}, ';')} {
			got := records(must(upload(t, "-", content, Options{})))[0].Values.View().Member("x").JSON()
			if string(got) != want {
				t.Errorf("%s gives %s, want %s", cell, got, want)
			}
		}
	}
	runExamples(t, []example{
		{about: "one number in a column of lists", content: "id,x\na,[12]\nb,\"[1, 2]\"\n", want: `{"id":"a","values":{"x":[12]}}` + "\n" + `{"id":"b","values":{"x":[1,2]}}`},
		{about: "numbers by the field's type", content: "id,total,vendor\na,[12],\"[1, 2]\"\n", opts: Options{Taxonomy: invoices},
			want: `{"id":"a","values":{"total":[12],"vendor":"[1, 2]"}}`},
		{about: "tags and counts", content: "id,values,tags\na,{},\"['p', 'q']\"\n", want: `{"id":"a","values":{},"tags":["p","q"]}`},
		{about: "tokens in a column with gaps", content: "id,values,inputTokens\na,{},7.0\n", opts: predicted, want: `{"id":"a","values":{},"inputTokens":7,"outputTokens":0}`},
		{about: "a list that NumPy has shortened", content: "id,x\na,['a' 'b' ... 'z']\n", errs: []string{`line 2, document "a"`, "json.dumps"}},
		{about: "an answer that is cut short", content: "id,values\na,\"{\"\"x\"\": 1\"\n", opts: predicted,
			want: `{"id":"a","values":null,"error":"the answer is not valid JSON: it is cut short (unexpected EOF)","_answer":"{\"x\": 1"}`},
	})
}

func TestAcceptedAnswersInColumns(t *testing.T) {
	runExamples(t, []example{
		{about: "as a data frame flattens them", content: "id,v,v.anyOf\na,x,\nb,,\"['p', None]\"\n",
			want: `{"id":"a","values":{"v":"x"}}` + "\n" + `{"id":"b","values":{"v":{"anyOf":["p",null]}}}`},
		{about: "a column for each", content: "id,v.anyOf[0],v.anyOf[1]\na,p,q\nb,p,\n",
			want: `{"id":"a","values":{"v":{"anyOf":["p","q"]}}}` + "\n" + `{"id":"b","values":{"v":{"anyOf":["p"]}}}`},
		{about: "a line for each", content: "id,field,row,value\na,t.v.anyOf,1,p\na,t.v.anyOf,1,q\n", want: `{"id":"a","values":{"t":[{"v":{"anyOf":["p","q"]}}]}}`},
	})
}

func TestDecimalCommas(t *testing.T) {
	for content, want := range map[string][]string{
		"id;total;qty;n\na;12,50;1,250;4\n":                         {"qty"},
		"id;total\na;12,50\nb;€1.234\n":                             {"total"},
		"id;total;rate;qty\na;12,50;0.5;1,250\nb;1,234;;\n":         {"total"},
		"id;total;qty\na;12,50;1,250\na;1,50;2\n":                   {"rows.qty"},
		"id;field;row;value\na;total;1;12,50\na;qty;2;1,250\n":      {"rows.qty"},
		"id;field;row;value\na;total;;12,50\na;items.qty;2;1,250\n": {"items.qty"},
		"id;qty\na;1,250\n":                                         nil,
		"id,total,qty\na,\"12,50\",\"1,250\"\n":                     nil,
	} {
		if got := must(upload(t, "-", content, Options{})).DecimalCommas(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
