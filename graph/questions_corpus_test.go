package graph_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

var docuBenchModels = []string{"claude", "docupipe_high", "docupipe_standard", "extend", "gemini", "gpt"}

func docuBench(t *testing.T, name string) string {
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		t.Skip("FIELDSCORE_CORPUS does not name the folder of the public data")
	}
	return filepath.Join(corpus, "docubench", name)
}

func (a api) docuBenchFolder(name string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := archive.AddFS(os.DirFS(docuBench(a.t, name))); err != nil || archive.Close() != nil {
		a.t.Fatal(err)
	}
	return a.Upload(a.t, "folder.zip", packed.Bytes())
}

// Seven questions that people bring, on the answers of six extraction systems.
func TestQuestionsOnDocuBench(t *testing.T) {
	a := start(t)
	folder := a.docuBenchFolder
	for _, model := range docuBenchModels {
		a.get(evaluate, vars{
			"truth": vars{"upload": folder("labels")}, "predictions": vars{"upload": folder("results/" + model), "valuesAt": "data"}, "options": vars{"model": model},
		})
	}
	metadata, err := os.ReadFile(docuBench(t, "metadata.csv"))
	if err != nil {
		t.Fatal(err)
	}
	a.describe(string(metadata))
	a.get(`mutation { setPrices(node: "n", model: "gpt", prices: {input: 2, output: 10}) { name } }`)
	for _, c := range [][2]string{
		{`breakdown(by: "annotated.currency") { items { keys documentCount metrics { f1 } } }`, `[[AED] 1 98.36, [-] 15 96.02]`},
		{`run { documents(filter: "metadata.pages > 5") { items { documentId } } }`, `[IPm0MkgQ]`},
		{
			`values(runs: [1, 2, 3, 4, 5, 6], only: "outcome = incorrect and predicted contains 'maryland'") { items { run { model } } }`,
			`[docupipe_high, docupipe_standard, gpt]`,
		},
		{
			`breakdown(by: "bins(metadata.pages, 2)") { items { keys documentCount score cost { total } measure(of: "response.time_sec") { p50 } } }`,
			`[[under 2] 10 93.94 0.21 14.16, [2 or more] 6 97.64 0.13 14.56]`,
		},
		{
			`leaderboard(by: MODEL, only: "metadata.lang = 'en'") { entries { key value } }`,
			`[gemini 98.62, docupipe_standard 97.62, docupipe_high 97.58, extend 97.16, claude 96.12, gpt 94.92]`,
		},
		{`run { gate(rules: {failIf: "field = 'invoiceNumber' and F1 < 98"}) { passed } }`, `true`},
		{
			`leaderboard(by: MODEL) { entries { key value row { cost { total } } onFrontier } }`,
			`[docupipe_high 98.07 1.18 true, gemini 97.74 - -, docupipe_standard 97.64 0.21 true, extend 96.71 1.93 false, claude 96.32 - -, gpt 94.95 0.34 false]`,
		},
	} {
		a.shows(onNode(c[0]), c[1])
	}
}
