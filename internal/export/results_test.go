package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

const rareTaxonomy = `
fields: [{name: z, type: text}, {name: list, type: text}, {name: a, type: text}]
groups:
  - name: items
    repeating: true
    fields: [{name: name, type: text}]
    groups: [{name: parts, repeating: true, fields: [{name: code, type: text}]}]`

// rareRecords has so few errors, rows and confidences that ClickHouse stores their columns sparsely.
func rareRecords(documents int) (truth, predictions string) {
	type object = map[string]any
	random := rand.New(rand.NewPCG(3, 4))
	rarely := func() bool { return random.IntN(150) == 0 }
	word := func() string {
		return fmt.Sprint("w", random.IntN(1000), strings.Repeat("é", random.IntN(2)*random.IntN(90)))
	}
	var sides [2]strings.Builder
	for doc := range documents {
		values := object{"z": word(), "a": word(), "list": []string{word(), word(), word()}}
		if rarely() {
			values["items"] = []object{{"name": word(), "parts": []object{{"code": word()}, {"code": word()}}}, {"name": word()}}
		}
		record := object{"id": fmt.Sprintf("d%03d", doc), "values": values}
		_ = json.NewEncoder(&sides[0]).Encode(record)
		switch {
		case rarely():
			values["a"] = values["z"]
		case rarely():
			values["list"] = []string{word(), values["list"].([]string)[1]}
		case rarely():
			values["items"] = []object{{"name": word()}, {"name": word(), "parts": []object{{"code": word()}}}}
		case rarely():
			record["confidence"] = object{"z": float64(random.IntN(100)) / 100}
		}
		_ = json.NewEncoder(&sides[1]).Encode(record)
	}
	return sides[0].String(), sides[1].String()
}

// The API reads the same rows by plain SQL, which also orders them.
func TestResultsAgreeWithTheAPI(t *testing.T) {
	truth, predictions := rareRecords(700)
	shards := enginetest.Cluster(t, "two", 2)
	for name, s := range map[string]*apptest.Server{
		"one server": apptest.Start(t),
		"shards": apptest.Start(t, apptest.With(func(c *config.Server) {
			c.Database = shards[0].Options()
			c.Cluster = "two"
		})),
	} {
		evaluate(t, s, "rare", rareTaxonomy, truth, predictions)
		all := resultsByAPI(t, s)
		for only, mark := range map[string]string{"": "", "outcome = incorrect": "|INCORRECT|", "document = 'd699'": "d699|"} {
			t.Run(name+" "+only, func(t *testing.T) {
				want := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return !strings.Contains(line, mark) })
				path := "/exports?node=rare&only=" + url.QueryEscape(only) + "&format="
				table := readCSV(t, s.Get(t, path+"results"))
				same(t, want, pick(table, table[0]...))
				same(t, want, parquetLines(t, s.Get(t, path+"parquet"), table[0]))
			})
		}
	}
}

func parquetLines(t *testing.T, file []byte, columns []string) (lines []string) {
	for _, row := range must(parquet.Read[any](bytes.NewReader(file), int64(len(file))))(t) {
		var cells []any
		for _, name := range columns {
			cells = append(cells, row.(map[string]any)[name])
		}
		lines = append(lines, joined(cells...))
	}
	return lines
}

func joined(cells ...any) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if cell != nil {
			texts[i] = fmt.Sprint(cell)
		}
	}
	return strings.Join(texts, "|")
}

func resultsByAPI(t *testing.T, s *apptest.Server) (lines []string) {
	type prediction struct {
		DocumentID, Outcome, Annotated, Predicted, Reason, Match string
		Field, OtherField                                        struct{ Path string }
		Confidence, AnnotatedRow, PredictedRow, AlignedRow       any
		AnnotatedRows, PredictedRows                             []int
	}
	var answer struct {
		ExtractNode struct {
			Run struct {
				Documents struct {
					Items []struct{ Predictions struct{ Items []prediction } }
				}
			}
		}
	}
	s.Query(t, `{ extractNode(name: "rare") { run { documents(first: 700) { items { predictions(first: 20) { items {
		documentId field { path } outcome annotated predicted confidence reason otherField { path }
		annotatedRow predictedRow annotatedRows predictedRows alignedRow match } } } } } } }`, nil, &answer)
	parents := func(p prediction, rows []int) any {
		if p.Field.Path != "items.parts.code" || len(rows) == 0 {
			return nil
		}
		return rows[:1]
	}
	for _, document := range answer.ExtractNode.Run.Documents.Items {
		for _, p := range document.Predictions.Items {
			lines = append(lines, joined(p.DocumentID, p.Field.Path, p.Outcome, p.Annotated, p.Predicted, p.Confidence, p.Reason, p.OtherField.Path,
				p.AnnotatedRow, p.PredictedRow, parents(p, p.AnnotatedRows), parents(p, p.PredictedRows), p.AlignedRow, p.Match))
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:len("d000")], b[:len("d000")]) })
	return lines
}
