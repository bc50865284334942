package score

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

type jsonRecord struct {
	ID     string
	Values json.RawMessage
}

func documentsOf(t testing.TB, truth, predictions []jsonRecord) (docs []Document) {
	byID := map[string]string{}
	for _, p := range predictions {
		byID[p.ID] = string(p.Values)
	}
	for _, a := range truth {
		docs = append(docs, Document{Annotated: treeOf(t, string(a.Values)), Predicted: treeOf(t, byID[a.ID])})
	}
	return docs
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readLines(t testing.TB, path ...string) (records []jsonRecord) {
	for line := range bytes.Lines(readFile(t, path...)) {
		var r jsonRecord
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func TestCasesOnWhichScorersGoWrong(t *testing.T) {
	var cases []struct {
		Name               string
		Taxonomy           json.RawMessage
		Truth, Predictions []jsonRecord
		Metrics            map[string]float64
		Warnings           []Code
	}
	if err := json.Unmarshal(readFile(t, "testdata", "scoring.json"), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			docs := documentsOf(t, c.Truth, c.Predictions)
			ix := inferred(t, docs...)
			if c.Taxonomy != nil {
				ix = indexOf(t, string(c.Taxonomy))
			}
			var got counts
			var warnings []Code
			for _, doc := range docs {
				result := mustScore(t, NewScorer(ix, Limits{}), doc)
				got.add(result)
				for _, note := range result.Notes {
					warnings = append(warnings, note.Code)
				}
			}
			for kind, name := range []string{"correctValues", "correctMissing", "incorrectValues", "missedPredictions", "extraPredictions"} {
				if want, given := c.Metrics[name]; given && got[kind] != int(want) {
					t.Errorf("%s: got %d, want %v", name, got[kind], want)
				}
			}
			// Only the caller can tell a missing prediction from an empty one.
			if want := slices.DeleteFunc(c.Warnings, func(code Code) bool { return code == MissingPrediction }); !slices.Equal(warnings, want) {
				t.Errorf("warnings: got %v, want %v", warnings, want)
			}
		})
	}
}

func corpus(t *testing.T, name string) string {
	folder := os.Getenv("FIELDSCORE_CORPUS")
	if folder == "" {
		t.Skip("FIELDSCORE_CORPUS is not set")
	}
	return filepath.Join(folder, name)
}

func checkCounts(t *testing.T, ix *taxonomy.Index, docs []Document, want [4]int) {
	t.Helper()
	var c counts
	s := NewScorer(ix, Limits{})
	for _, doc := range docs {
		c.add(mustScore(t, s, doc))
	}
	if got := [4]int{c[Correct], c[Incorrect], c[Missed], c[Extra]}; got != want {
		t.Errorf("correct, incorrect, missed and extra: got %v, want %v", got, want)
	}
}

func TestReceipts(t *testing.T) {
	folder := corpus(t, "cord")
	docs := documentsOf(t, readLines(t, folder, "truth.jsonl"), readLines(t, folder, "qwen-vl-72b.jsonl"))
	given := indexOf(t, string(readFile(t, folder, "taxonomy.yaml")))
	checkCounts(t, given, docs, [4]int{1020, 167, 114, 159})
	checkCounts(t, inferred(t, docs...), docs, [4]int{1091, 96, 114, 159})

	misplaced, totals, s := 0, 0, NewScorer(given, Limits{})
	for _, doc := range docs {
		for _, o := range mustScore(t, s, doc).Outcomes {
			if o.Kind == Extra && o.Reason == value.ReasonOtherField {
				if misplaced++; given.Field(o.Field).Name == "subtotal_price" && given.Field(o.OtherField).Name == "total_price" {
					totals++
				}
			}
		}
	}
	if misplaced != 106 || totals != 22 {
		t.Errorf("%d extras are another field's value, %d of them the total as the subtotal; want 106 and 22", misplaced, totals)
	}
}

func TestLongLists(t *testing.T) {
	folder := corpus(t, "longlist")
	rows := func(part string) (records []jsonRecord) {
		names, _ := filepath.Glob(filepath.Join(folder, part, "*.json"))
		for _, name := range names {
			id, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(name), ".json"), "_ocr_")
			records = append(records, jsonRecord{id, []byte(`{"rows":` + string(readFile(t, name)) + "}")})
		}
		return records
	}
	for run, want := range map[string][4]int{"run1": {32261, 181, 0, 42}, "run2": {31350, 1092, 0, 78}, "run3": {31191, 1249, 2, 102}} {
		docs := documentsOf(t, rows("truth"), rows(run))
		checkCounts(t, inferred(t, docs...), docs, want)
	}
}

func TestNestedDocumentsArePerfectAgainstThemselves(t *testing.T) {
	folder, w := corpus(t, "nested"), world{Rand: rand.New(rand.NewPCG(1, 1))}
	for part, schema := range map[string]string{"10kq": "10kq-schema.json", "credit": "credit_agreement-schema.json"} {
		var docs []Document
		names, _ := filepath.Glob(filepath.Join(folder, part, "*.json"))
		for _, name := range names {
			var values any
			decoder := json.NewDecoder(bytes.NewReader(readFile(t, name)))
			decoder.UseNumber()
			if err := decoder.Decode(&values); err != nil {
				t.Fatal(err)
			}
			docs = append(docs, Document{Annotated: w.tree(values), Predicted: w.tree(values)})
		}
		for _, ix := range []*taxonomy.Index{inferred(t, docs...), indexOf(t, string(readFile(t, folder, schema)))} {
			var c counts
			for _, doc := range docs {
				c.add(mustScore(t, NewScorer(ix, Limits{}), doc))
			}
			if c.errors() > 0 || c[Correct] == 0 {
				t.Errorf("%s: %v", part, c)
			}
		}
	}
}
