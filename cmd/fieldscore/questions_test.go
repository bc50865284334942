package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/demo"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

const questionsPage = "../../docs/questions.md"

func readText(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestDocsListTheDimensions(t *testing.T) {
	subjects := map[query.Subject]string{query.OfDocument: "A document", query.OfResult: "A document in a run", query.OfValue: "A value", query.OfRun: "A run"}
	want := "| Dimension | Of | Is |\n|---|---|---|\n"
	for _, d := range query.Dimensions {
		var words []string
		for _, member := range d.Members {
			words = append(words, "`"+member.Text+"`")
		}
		description := d.Description
		if words != nil {
			description += " One of " + strings.Join(words, ", ") + "."
		}
		want += fmt.Sprintf("| `%s` | %s | %s |\n", d.Name, subjects[d.Of], description)
	}
	page := readText(t, questionsPage)
	got := regexp.MustCompile(`(?m)^\| Dimension \| Of \|.*\n(\|.*\n)*`).FindString(page)
	switch {
	case got == want:
	case *update && got != "":
		if err := os.WriteFile(questionsPage, []byte(strings.Replace(page, got, want, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s should have this table, which -update writes:\n%s", questionsPage, want)
	}
}

func TestQuestionsOnTheDemo(t *testing.T) {
	t.Parallel()
	u := userWith(t, apptest.Start(t, apptest.WithDemo()), nil)
	ask := func(args ...string) string { return u.run(append(args, "-n", demo.Node)...) }

	forms := regexp.MustCompile(`(?m)^\| Form \| Example \|\n.*\n((?:\|.*\n)*)`).FindStringSubmatch(readText(t, questionsPage))[1]
	for line := range strings.Lines(forms) {
		for _, example := range regexp.MustCompile("`([^`]*)`").FindAllStringSubmatch(strings.Split(line, " | ")[1], -1) {
			if rows := csvRows(t, ask("breakdown", "--only", example[1], "--format", "csv")); len(rows) != 1 {
				t.Errorf("the example %s of the docs chooses nothing", example[0])
			}
		}
	}

	contains(t, ask("runs", "diagnose"), "weak slice", `Only       tag.source = "fax"`)
	shown := regexp.MustCompile(regexp.QuoteMeta(demo.FallenSlice) + `( \S+){6} regressed`)
	inTable := shown.FindString(words(ask("compare")))
	inReport := shown.FindString(words(ask("compare", "--format", "markdown")))
	if inTable == "" || inTable != inReport {
		t.Errorf("the table shows the fallen slice as %q, and the report as %q", inTable, inReport)
	}
}

// csvRows returns each line's cells by their headings.
func csvRows(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, heading := range lines[0] {
			row[heading] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func near(t *testing.T, what, got string, want float64) {
	t.Helper()
	if x, err := strconv.ParseFloat(got, 64); err != nil || math.Abs(x-want) > 1e-9 {
		t.Errorf("%s is %q, want %v", what, got, want)
	}
}

// More rows than a page has, with keys that need quotes, come whole and with their own measures.
func TestABreakdownHasTheSameRowsInEveryFormat(t *testing.T) {
	t.Parallel()
	const documents = 1300
	random := rand.New(rand.NewPCG(5, 0))
	type sums struct{ documents, correct, cost, slowest float64 }
	want := map[string]sums{}
	var truth, predictions strings.Builder
	for i := range documents {
		key := fmt.Sprintf("k%d, \"q\"\n|", i%1100)
		correct := random.IntN(2)
		cost := float64(1+random.IntN(99)) / 1e5
		latency := float64(random.IntN(900))
		fmt.Fprintf(&truth, `{"id": "d%d", "values": {"total": 1}, "metadata": {"a, (b": %q}}`+"\n", i, key)
		fmt.Fprintf(&predictions, `{"id": "d%d", "values": {"total": %d}, "cost": %v, "latencyMs": %v}`+"\n", i, correct, cost, latency)
		was := want[key]
		want[key] = sums{was.documents + 1, was.correct + float64(correct), was.cost + cost, max(was.slowest, latency)}
	}
	u := userWith(t, apptest.Start(t), map[string]string{"truth": truth.String(), "out": predictions.String()})
	u.run("eval", "-n", "n", "--truth", "truth", "out")
	ask := func(format string) string {
		return u.run("breakdown", "-n", "n", "--by", "`metadata.a, (b`", "--columns", "total cost,latency max", "--limit", "0", "--format", format)
	}

	rows := csvRows(t, ask("csv"))
	listed := decode[[]struct {
		Keys     []string
		Metrics  struct{ F1 json.Number }
		Measures map[string]struct{ Sum, Max json.Number }
	}](t, ask("json"))
	if len(rows) != len(want) || len(listed) != len(want) || strings.Count(ask("markdown"), "\n") != 2+len(want) {
		t.Fatalf("CSV has %d rows and JSON %d, want %d, as Markdown must", len(rows), len(listed), len(want))
	}
	for i, key := range slices.Sorted(maps.Keys(want)) {
		if rows[i]["metadata.a, (b"] != key || listed[i].Keys[0] != key {
			t.Fatalf("row %d is %q and %q, want %q", i, rows[i], listed[i].Keys, key)
		}
		for _, got := range [][3]string{
			{rows[i]["f1"], rows[i]["total cost"], rows[i]["latency max"]},
			{string(listed[i].Metrics.F1), string(listed[i].Measures["cost"].Sum), string(listed[i].Measures["latency"].Max)},
		} {
			near(t, "the F1 of "+key, got[0], 100*want[key].correct/want[key].documents)
			near(t, "the cost of "+key, got[1], want[key].cost)
			near(t, "the latency of "+key, got[2], want[key].slowest)
		}
	}
}

// The costs are summed from the systems' own files.
func TestModelsOnDocuBench(t *testing.T) {
	t.Parallel()
	docubench := corpus(t, "docubench")
	u := userWith(t, apptest.Start(t), nil)
	models := []string{"docupipe_standard", "extend", "gpt"}
	for _, model := range models {
		u.run("eval", "-n", "n", "--truth", docubench("labels"), "--values-at", "data", "--model", model, docubench("results/"+model))
	}
	u.run("dataset", "add", "-n", "n", docubench("metadata.csv"))
	u.run("node", "set-prices", "n", "gpt", "--input", "2", "--output", "10")
	english := slices.DeleteFunc(csvRows(t, readText(t, docubench("metadata.csv"))), func(d map[string]string) bool { return d["metadata.lang"] != "en" })

	entries := csvRows(t, u.run("runs", "leaderboard", "-n", "n", "--by", "model", "--only", `metadata.lang = "en"`, "--format", "csv"))
	for i, model := range models {
		cost := 0.0
		for _, document := range english {
			result := decode[struct {
				Cost float64
				Meta struct{ Usage map[string]any }
			}](t, readText(t, docubench("results/"+model+"/"+document["id"]+".json")))
			input, _ := result.Meta.Usage["input_tokens"].(float64)
			output, _ := result.Meta.Usage["output_tokens"].(float64)
			cost += result.Cost + (2*input+10*output)/1e6
		}
		if entry := entries[i]; entry["model"] != model || (entry["frontier"] == "cost") != (i == 0) {
			t.Errorf("place %d has %v", i+1, entry)
		}
		near(t, "the cost of "+model, entries[i]["cost"], cost/float64(len(english)))
	}
}
