package main

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
)

// exported is what --format json prints of a run.
type exported struct {
	Run struct {
		Number, DocumentCount int
		Status                string
		Score                 float64
		Metrics               outcomes
	}
}

type outcomes struct{ CorrectValues, IncorrectValues, MissedPredictions, ExtraPredictions int }

// corpus returns a function that gives paths within one of the public data sets.
func corpus(t *testing.T, set string) func(string) string {
	root := os.Getenv("FIELDSCORE_CORPUS")
	if root == "" {
		t.Skip("FIELDSCORE_CORPUS is not set")
	}
	return func(name string) string { return filepath.Join(root, set, name) }
}

func TestCORD(t *testing.T) {
	t.Parallel()
	cord, u := corpus(t, "cord"), newUser(t)
	truth, predictions := cord("truth.jsonl"), cord("qwen-vl-72b.jsonl")

	contains(t, u.run("eval", "--truth", truth, "--taxonomy", cord("taxonomy.yaml"), predictions),
		"77.07 (precision 75.78, recall 78.40)", "1,020 correct, 167 incorrect, 114 missed, 159 extra")
	if _, err := os.Stat(u.data); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("eval without a node touched the data folder: %v", err)
	}
	u.leftNothing()

	p := u.start("eval", "--node", "cord", "--truth", truth, predictions)
	contains(t, p.exits(0), "82.43", "1,091 correct, 96 incorrect, 114 missed, 159 extra")
	contains(t, p.errOut.String(), "Inferred a taxonomy", `decimalSeparator "none"`)

	// The server and the engine ended with that command, so this one starts them again.
	got := decode[struct {
		Data struct{ ExtractNode exported }
	}](t, u.run("query", `{ extractNode(name: "cord") { run { metrics { correctValues incorrectValues missedPredictions extraPredictions } } } }`))
	if got := got.Data.ExtractNode.Run.Metrics; got != (outcomes{1091, 96, 114, 159}) {
		t.Errorf("after a restart: %+v", got)
	}
}

func TestLongListFromItsFolders(t *testing.T) {
	t.Parallel()
	longlist := corpus(t, "longlist")
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	for run, want := range map[string]outcomes{"run1": {32261, 181, 0, 42}, "run2": {31350, 1092, 0, 78}, "run3": {31191, 1249, 2, 102}} {
		output := u.run("eval", "--truth", longlist("truth"), "--id-pattern", "^(.*)_ocr_", "--format", "json", longlist(run))
		if got := decode[exported](t, output).Run.Metrics; got != want {
			t.Errorf("%s: got %+v, want %+v", run, got, want)
		}
	}
}

func TestDocuBenchWithASchemaForEachDocument(t *testing.T) {
	t.Parallel()
	docubench := corpus(t, "docubench")
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	u.dir = docubench("")
	eval := func(args ...string) *process {
		return u.start(append([]string{"eval", "--truth", "labels", "--values-at", "data", "results/gpt"}, args...)...)
	}
	together := decode[struct {
		DocumentTypes []struct {
			Name    string
			Score   float64
			Metrics outcomes
		}
	}](t, eval("--taxonomy", "schemas", "--format", "json").exits(0)).DocumentTypes
	if len(together) != 16 {
		t.Fatalf("there are %d types", len(together))
	}
	for _, got := range together {
		alone := decode[exported](t, eval("--taxonomy", "schemas/"+got.Name+".json", "--id", got.Name, "--format", "json").exits(0)).Run
		if got.Metrics != alone.Metrics || math.Abs(got.Score-alone.Score) > 1e-9 {
			t.Errorf("got %+v, and alone %+v", got, alone)
		}
	}
	contains(t, u.run("eval", "--taxonomy", "schemas", "--truth", "labels", "--values-at", "data", "results/gpt"),
		"94.79 excellent", "1,193 correct, 42 incorrect, 12 missed, 2 extra", "Document type  Documents")

	untyped := eval()
	untyped.exits(0)
	contains(t, untyped.errOut.String(), "MIXED_DOCUMENT_TYPES", "--types-from-folders")
}

func TestDocuBenchFromSourcesToAFirstScore(t *testing.T) {
	t.Parallel()
	docubench := corpus(t, "docubench")
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	contains(t, u.follow("dataset", "add", "-n", "n", "--taxonomy", docubench("schemas"), docubench("sources")), "9 documents: 9 added")
	systems := []string{"gpt", "claude", "extend"}
	for _, system := range systems {
		contains(t, u.run("eval", "-n", "n", "--model", system, "--values-at", "data", docubench("results/"+system)), "none yet", "9 documents")
	}
	contains(t, u.dataset("draft", "1", "2", "3").exits(0), "9 drafted")

	// Before any review, the drafts are nearer to the published labels than the mean of the systems.
	u.run("export", "-n", "n", "--format", "dataset", "-o", "drafts.jsonl")
	published := func(args ...string) float64 {
		eval := []string{"eval", "--taxonomy", docubench("schemas"), "--truth", docubench("labels"), "--format", "json"}
		for _, document := range decode[[]struct{ ID string }](t, u.dataset("list", "--format", "json").exits(0)) {
			eval = append(eval, "--id", document.ID)
		}
		return decode[exported](t, u.run(append(eval, args...)...)).Run.Score
	}
	drafts := published("drafts.jsonl")
	mean := 0.0
	for _, system := range systems {
		mean += published("--values-at", "data", docubench("results/"+system)) / float64(len(systems))
	}
	t.Logf("against the published labels, the drafts score %.2f and the systems %.2f", drafts, mean)
	if drafts < mean+1 {
		t.Error("the drafts are not a point better")
	}

	disputes := u.tasks(client.TaskKindDisputed)
	u.dataset("settle", "keep", disputes[0]).exits(0)
	u.dataset("settle", "accept", disputes[1]).exits(0)
	u.dataset(append([]string{"settle", "keep"}, u.tasks(client.TaskKindSpotCheck)...)...).exits(0)
	if left := len(u.tasks(client.TaskKindDisputed)); left != len(disputes)-2 {
		t.Errorf("%d of %d disputes are left", left, len(disputes))
	}
	contains(t, u.dataset("confirm", "--all").exits(0), "Confirmed 9 drafts")
	contains(t, u.run("runs", "rescore", "-n", "n", "1"), "Documents    9", "helped to draft the labels of 9 documents")
	contains(t, u.run("node", "show", "n"), "9 fully annotated", "Wrong labels about 0.0%", "from run 4")
}
