package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/metric"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

const (
	shopTaxonomy = `
fields: [{name: total, type: money}, {name: note, type: text}, {name: unused, type: text}]
groups:
  - name: items
    repeating: true
    fields: [{name: name, type: text}]
    groups: [{name: parts, repeating: true, fields: [{name: code, type: text}]}]`
	shopTruth = `{"id": "=1+1", "tags": ["scan", "de"], "values": {"total": -5, "note": "=SUM(A1)", "items": [{"name": "bolt", "parts": [{"code": "007"}]}, {"name": "nut"}]}}
{"id": "b", "values": {"total": "7.50", "note": "line 1\nline \"2\"\u0001"}}
{"id": "c", "values": {"total": 1}}
`
	shopPredictions = `{"id": "=1+1", "values": {"total": "-5.00", "note": "-5", "items": [{"name": "nut"}, {"name": "bolt", "parts": [{"code": "007"}]}, {"name": "@extra"}]}, "confidence": {"total": 0.97, "note": 0}, "latencyMs": 12.5}
{"id": "b", "values": {"total": "75.0", "surplus": 1}, "trace": "t1"}
{"id": "c", "error": "timed out"}
`
)

func evaluate(t testing.TB, s *apptest.Server, node, taxonomy, truth, predictions string) {
	t.Helper()
	s.Query(t, `mutation($node: String!, $taxonomy: String!, $truth: ID!, $predictions: ID!) {
		evaluate(node: $node, taxonomy: {text: $taxonomy}, annotations: {upload: $truth}, predictions: {upload: $predictions}, options: {model: "m1"}) { number }
	}`, map[string]any{
		"node": node, "taxonomy": taxonomy,
		"truth": s.Upload(t, "truth.jsonl", []byte(truth)), "predictions": s.Upload(t, "run.jsonl", []byte(predictions)),
	}, nil)
}

func startShop(t *testing.T) *apptest.Server {
	s := apptest.Start(t)
	evaluate(t, s, "shop", shopTaxonomy, shopTruth, shopPredictions)
	return s
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func readCSV(t *testing.T, data []byte) [][]string {
	t.Helper()
	return must(csv.NewReader(bytes.NewReader(data)).ReadAll())(t)
}

// pick returns the named columns of each row below the header, joined by bars.
func pick(rows [][]string, names ...string) (lines []string) {
	for _, row := range rows[1:] {
		cells := make([]string, len(names))
		for i, name := range names {
			if at := slices.Index(rows[0], name); at < len(row) {
				cells[i] = row[at]
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

type parquetRow struct {
	DocumentID   string   `parquet:"documentId"`
	Field        string   `parquet:"field"`
	Outcome      string   `parquet:"outcome"`
	Annotated    *string  `parquet:"annotated"`
	Predicted    *string  `parquet:"predicted"`
	Confidence   *float64 `parquet:"confidence"`
	AnnotatedRow *int32   `parquet:"annotatedRow"`
	PredictedRow *int32   `parquet:"predictedRow"`
	Reason       *string  `parquet:"reason"`
	AlignedRow   int32    `parquet:"alignedRow"`
}

func readParquet(t *testing.T, data []byte) []parquetRow {
	t.Helper()
	return must(parquet.Read[parquetRow](bytes.NewReader(data), int64(len(data))))(t)
}

func TestRunExports(t *testing.T) {
	s := startShop(t)
	get := func(format string) []byte { return s.Get(t, "/exports?node=shop&run=1&format="+format) }

	t.Run("json agrees with GraphQL", func(t *testing.T) {
		all := "metrics {"
		for _, m := range metric.All {
			all += " " + m.Name
		}
		all += " }"
		type shape struct {
			Run    map[string]any
			Fields []any
		}
		var api struct {
			ExtractNode struct {
				Run    map[string]any
				Tables struct{ Fields struct{ Items []any } }
			}
		}
		s.Query(t, `{ extractNode(name: "shop") {
			run { number name status partial score supportedScore rating projectRating documentErrorRate documentCount durationMs `+all+`
				latency { mean p50 p90 p95 p99 max } warnings { code message count examples { documentId path detail } } }
			tables: run { fields { items { path type rating warnings `+all+` } } } } }`, nil, &api)
		var got shape
		if err := json.Unmarshal(get("json"), &got); err != nil {
			t.Fatal(err)
		}
		for key, want := range api.ExtractNode.Run {
			same(t, map[string]any{key: want}, map[string]any{key: got.Run[key]})
		}
		same(t, api.ExtractNode.Tables.Fields.Items, got.Fields)
		same(t, "m1", got.Run["model"])
	})

	t.Run("fields", func(t *testing.T) {
		rows := readCSV(t, get("csv"))
		same(t, 3+len(metric.All), len(rows[0]))
		same(t, []string{
			"total|MONEY|FAIR|40|33.333333333333336|2", "note|TEXT|POOR|0|0|2", "unused|TEXT||||0",
			"items.name|TEXT|GOOD|80|100|1", "items.parts.code|TEXT|GOOD|100|100|0",
		}, pick(rows, "path", "type", "rating", "f1", "recall", "totalErrors"))
	})

	t.Run("a filter picks fields", func(t *testing.T) {
		filter := "&filter=" + url.QueryEscape("F1 < 50")
		same(t, []string{"total", "note"}, pick(readCSV(t, get("csv"+filter)), "path"))
		same(t, 2, bytes.Count(get("json"+filter), []byte(`"type":`)))
	})

	t.Run("documents", func(t *testing.T) {
		rows := readCSV(t, get("documents"))
		same(t, []string{"'=1+1|PREDICTED|2|12.5|", "b|PREDICTED|2||", "c|FAILED_EXTRACTION|1||timed out"},
			pick(rows, "documentId", "status", "totalErrors", "latencyMs", "error"))
		if tags := pick(rows, "tags")[0]; tags != "scan, de" && tags != "de, scan" {
			t.Errorf("tags %q", tags)
		}
	})

	t.Run("results", func(t *testing.T) {
		same(t, `documentId,field,outcome,annotated,predicted,confidence,reason,otherField,annotatedRow,predictedRow,annotatedParents,predictedParents,alignedRow,match
'=1+1,total,CORRECT,-5,-5.00,0.97,,,,,,,0,NUMBER
'=1+1,note,INCORRECT,'=SUM(A1),-5,0,OTHER_FIELD,total,,,,,0,
'=1+1,unused,CORRECT_MISSING,,,,,,,,,,0,
'=1+1,items.name,CORRECT,bolt,bolt,,,,0,1,,,1,EXACT
'=1+1,items.parts.code,CORRECT,007,007,,,,0,0,[0],[1],2,EXACT
'=1+1,items.name,CORRECT,nut,nut,,,,1,0,,,3,EXACT
'=1+1,items.name,EXTRA,,'@extra,,OTHER,,,2,,,4,
b,total,INCORRECT,7.50,75.0,,SCALE,,,,,,0,
b,note,MISSED,"line 1
line ""2""`+"\x01"+`",,,,,,,,,0,
b,unused,CORRECT_MISSING,,,,,,,,,,0,
c,total,MISSED,1,,,,,,,,,0,
c,note,CORRECT_MISSING,,,,,,,,,,0,
c,unused,CORRECT_MISSING,,,,,,,,,,0,
`, string(get("results")))
	})

	t.Run("parquet agrees with GraphQL", func(t *testing.T) {
		var want []parquetRow
		var api struct {
			ExtractNode struct {
				Run struct {
					Documents struct {
						Items []struct {
							Predictions struct {
								Items []struct {
									parquetRow
									Field struct{ Path string }
								}
							}
						}
					}
				}
			}
		}
		s.Query(t, `{ extractNode(name: "shop") { run { documents { items { predictions { items {
			documentId field { path } outcome annotated predicted confidence annotatedRow predictedRow reason alignedRow } } } } } } }`, nil, &api)
		for _, document := range api.ExtractNode.Run.Documents.Items {
			for _, item := range document.Predictions.Items {
				item.parquetRow.Field = item.Field.Path
				want = append(want, item.parquetRow)
			}
		}
		same(t, 13, len(want))
		same(t, want, readParquet(t, get("parquet")))
	})

	t.Run("workbook", func(t *testing.T) {
		book := must(excelize.OpenReader(bytes.NewReader(get("xlsx"))))(t)
		same(t, []string{"Summary", "Fields", "Documents", "Predictions"}, book.GetSheetList())
		summary := pick(must(book.GetRows("Summary"))(t), "Run", "Value")
		for _, line := range []string{"Node|shop", "Score|55.00", "Project rating|AVERAGE", "FAILED_EXTRACTION|1", "Total errors|5", "p50|12.50"} {
			if !slices.Contains(summary, line) {
				t.Errorf("no %s in %q", line, summary)
			}
		}
		same(t, "total|FAIR|40.00|33.33", pick(must(book.GetRows("Fields"))(t), "Field", "Rating", "F1", "Recall")[0])
		same(t, []string{"=1+1", "b", "c"}, pick(must(book.GetRows("Documents"))(t), "Document"))
		values := pick(must(book.GetRows("Predictions"))(t), "Annotated", "Predicted")
		same(t, []string{"=SUM(A1)|-5", "007|007", "line 1\nline \"2\"\x01|"}, []string{values[1], values[4], values[8]})
	})
}

func TestEveryURLThatGraphQLGivesAnswers(t *testing.T) {
	s := apptest.Start(t)
	const name = `Rechnungen/ü "2027" & =x;..`
	evaluate(t, s, name, shopTaxonomy, shopTruth, shopPredictions)
	var names []string
	for _, owner := range []struct{ enum, selection string }{
		{"RunExportFormat", "owner: run { exportUrl(format: %s) }"}, {"NodeExportFormat", "exportUrl(format: %s)"},
	} {
		var enum struct {
			Type struct{ EnumValues []struct{ Name string } } `json:"__type"`
		}
		s.Query(t, fmt.Sprintf(`{ __type(name: %q) { enumValues { name } } }`, owner.enum), nil, &enum)
		for _, format := range enum.Type.EnumValues {
			var data struct {
				ExtractNode struct {
					ExportURL string
					Owner     struct{ ExportURL string }
				}
			}
			s.Query(t, fmt.Sprintf(`query($name: String!) { extractNode(name: $name) { `+owner.selection+` } }`, format.Name), map[string]any{"name": name}, &data)
			response, body := s.Send(t, http.MethodGet, data.ExtractNode.ExportURL+data.ExtractNode.Owner.ExportURL, nil)
			_, params, err := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
			if response.StatusCode != http.StatusOK || len(body) == 0 || err != nil {
				t.Fatalf("%s: %s, %v, %s", format.Name, response.Status, err, body)
			}
			names = append(names, strings.TrimPrefix(params["filename"], "Rechnungen-ü-2027-x-"))
		}
	}
	same(t, []string{
		"run-1.json", "run-1-fields.csv", "run-1-documents.csv", "run-1-results.csv", "run-1-results.parquet", "run-1.xlsx",
		"run-1-predictions.jsonl", "dataset.jsonl", "dataset.zip", "taxonomy.yaml",
	}, names)
}

func TestMistakesGetACodedError(t *testing.T) {
	s := startShop(t)
	s.Query(t, `mutation { createExtractNode(name: "empty") { name } startRun(node: "shop", batches: true) { number } }`, nil, nil)
	for query, want := range map[string]string{
		"node=shop&format=xslx":                   `400 BAD_INPUT did you mean "xlsx"`,
		"format=json":                             "400 BAD_INPUT name the node",
		"node=shoq&format=json":                   `404 NOT_FOUND did you mean "shop"`,
		"node=shop&run=9&format=json":             "404 NOT_FOUND no run 9",
		"node=shop&run=one&format=json":           "400 BAD_INPUT not a number",
		"node=empty&format=json":                  "404 NOT_FOUND no completed run",
		"node=shop&format=csv&filter=recal+>+5":   `400 BAD_INPUT the nearest is "Recall"`,
		"node=shop&format=xlsx&filter=recall+>+5": "400 BAD_INPUT json and csv",
		"node=shop&run=1&format=dataset":          "400 BAD_INPUT takes no run",
		"node=shop&run=2&format=results":          "409 CONFLICT from 10 on",
	} {
		response, body := s.Send(t, http.MethodGet, "/exports?"+query, nil)
		var answer apptest.Response
		parts := strings.SplitN(want, " ", 3)
		if json.Unmarshal(body, &answer) != nil || fmt.Sprint(response.StatusCode) != parts[0] || answer.Code() != parts[1] ||
			!strings.Contains(answer.Errors[0].Message, parts[2]) || response.Header.Get("Content-Disposition") != "" {
			t.Errorf("%s: got %s %s, want %s", query, response.Status, body, want)
		}
	}
}
