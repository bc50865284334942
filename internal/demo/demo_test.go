package demo_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/demo"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func TestGenerateRepeats(t *testing.T) {
	if !reflect.DeepEqual(demo.Generate(), demo.Generate()) || !reflect.DeepEqual(demo.GenerateDrafts(), demo.GenerateDrafts()) {
		t.Error("two calls gave different demos")
	}
}

type run struct {
	Score          float64
	DocumentCount  int
	MatchesCurrent bool
	Version        struct{ Number int }
	Latency        struct{ P50 float64 }
	Warnings       []struct{ Code string }
	Fields         struct {
		Items []struct {
			Path    string
			Metrics struct{ F1 float64 }
		}
	}
	Weak, Bad struct{ TotalCount int }
}

func TestLoad(t *testing.T) {
	s := apptest.Start(t, apptest.WithDemo())
	s.Restart(t) // which must not load it again
	for name, test := range map[string]func(*testing.T, *apptest.Server){
		"runs": checkRuns, "diagnoses": checkDiagnoses, "comparison": checkComparison, "weak slices": checkWeakSlices, "drafts": checkDrafts,
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

func checkDrafts(t *testing.T, s *apptest.Server) {
	var got struct {
		ExtractNode struct {
			Runs    struct{ Items []struct{ Score *float64 } }
			Dataset struct {
				Drafts    int
				Documents struct {
					Items []struct {
						Source struct{ Pages []struct{ Number int } }
						Total  struct{ Marks []struct{ Page int } }
					}
				}
			}
			ReviewQueue struct {
				Items []struct {
					Kind  string
					Table *struct{}
				}
			}
		}
	}
	s.Query(t, `query($node: String!) { extractNode(name: $node) { runs { items { score } } reviewQueue(first: 200) { items { kind table { path } } }
		dataset { drafts documents { items { source { pages { number } } total: locate(path: "total") { marks { page } } } } } } }`,
		map[string]any{"node": demo.DraftsNode}, &got)
	node := got.ExtractNode
	if runs := node.Runs.Items; len(runs) != 3 || runs[0].Score != nil || node.Dataset.Drafts != demo.Drafts {
		t.Errorf("got %d drafts and the runs %+v", node.Dataset.Drafts, runs)
	}
	pages := 0
	for i, doc := range node.Dataset.Documents.Items {
		pages += len(doc.Source.Pages)
		if len(doc.Total.Marks) == 0 {
			t.Errorf("the total of document %d is not in its PDF", i)
		}
	}
	kinds := map[string]int{}
	for _, task := range node.ReviewQueue.Items {
		kinds[task.Kind]++
		if task.Table != nil {
			kinds["of a row"]++
		}
	}
	t.Log(kinds, pages)
	if pages <= demo.Drafts || kinds["DISPUTED"] == 0 || kinds["LOW_CONFIDENCE"] == 0 || kinds["of a row"] == 0 || kinds["SPOT_CHECK"] == 0 {
		t.Errorf("%d pages and the tasks %v", pages, kinds)
	}
}

func checkDiagnoses(t *testing.T, s *apptest.Server) {
	var got struct {
		ExtractNode struct {
			Run struct {
				Diagnoses []struct {
					demo.Fault
					DocumentIDs []string
				}
				Narrow struct {
					Documents struct{ Items []struct{ DocumentID string } }
				}
			}
		}
	}
	s.Query(t, `query($tag: String!) { extractNode(name: "invoices") { run { diagnoses { path kind documentIds }
		narrow(tags: [$tag]) { documents { items { documentId } } } } } }`, map[string]any{"tag": demo.WorstSlice}, &got)
	var found []demo.Fault
	for _, d := range got.ExtractNode.Run.Diagnoses {
		if d.Kind != "WEAK_SLICE" {
			found = append(found, d.Fault)
		}
		if (len(d.DocumentIDs) > 0) != (d.Kind == "CONCENTRATED_ERRORS") {
			t.Errorf("%v lists the documents %v", d.Fault, d.DocumentIDs)
		}
		for _, id := range d.DocumentIDs {
			if !slices.Contains(got.ExtractNode.Run.Narrow.Documents.Items, struct{ DocumentID string }{id}) {
				t.Errorf("%v lists %s, which is no fax", d.Fault, id)
			}
		}
	}
	if diff := cmp.Diff(demo.Planted, found, cmpopts.SortSlices(func(a, b demo.Fault) bool { return a.Path < b.Path })); diff != "" {
		t.Errorf("(-planted +found)\n%s", diff)
	}
}

func checkWeakSlices(t *testing.T, s *apptest.Server) {
	type list []struct{ Only string }
	var got struct {
		ExtractNode struct {
			Run struct {
				Diagnoses  list
				Comparison struct{ WeakSlices list }
			}
		}
	}
	s.Query(t, `{ extractNode(name: "invoices") { run { diagnoses { only } comparison { weakSlices { only } } } } }`, nil, &got)
	found := slices.Concat(got.ExtractNode.Run.Diagnoses[:1], got.ExtractNode.Run.Comparison.WeakSlices)
	if want := (list{{`tag.source = "fax"`}, {demo.FallenSlice}}); !slices.Equal(found, want) {
		t.Errorf("found %v, want %v", found, want)
	}
}

func checkComparison(t *testing.T, s *apptest.Server) {
	type list struct {
		Items []struct{ Path, Tag, DocumentID string }
	}
	var got struct {
		ExtractNode struct {
			Suspects list
			Run      struct {
				Comparison struct{ Fields list }
				Slices     list
			}
		}
	}
	s.Query(t, `{ extractNode(name: "invoices") { suspects: suspectAnnotations { items { documentId } } run(number: 2) {
		comparison { fields(filter: "regressed") { items { path } } } slices(orderBy: {metric: F1}, first: 1) { items { tag } } } } }`, nil, &got)
	var found []string
	for _, item := range slices.Concat(got.ExtractNode.Suspects.Items, got.ExtractNode.Run.Comparison.Fields.Items, got.ExtractNode.Run.Slices.Items) {
		found = append(found, item.Path+item.Tag+item.DocumentID)
	}
	if want := append(slices.Clone(demo.MisannotatedDocuments), demo.RegressedField, demo.WorstSlice); !slices.Equal(found, want) {
		t.Errorf("the suspects, regressed fields and worst slice are %v, want %v", found, want)
	}
}

func checkRuns(t *testing.T, s *apptest.Server) {
	var got struct {
		ExtractNodes struct {
			Items []struct {
				Name string
				Runs struct{ Items []run }
			}
		}
	}
	s.Query(t, `{ extractNodes(first: 3) { items { name runs(first: 5) { items {
		score documentCount matchesCurrent version { number } latency { p50 } warnings { code }
		fields(first: 30) { items { path metrics { f1 } } }
		weak: fields(filter: "F1 < 50", first: 1) { totalCount }
		bad: documents(filter: "error rate > 20", first: 1) { totalCount }
	} } } } }`, nil, &got)
	nodes := got.ExtractNodes.Items
	if len(nodes) != 2 || nodes[0].Name != demo.Node || nodes[1].Name != demo.DraftsNode || len(nodes[0].Runs.Items) != 3 {
		t.Fatalf("got %+v, want two nodes, the first with three runs", nodes)
	}
	runs := nodes[0].Runs.Items
	slices.SortFunc(runs, func(a, b run) int { return a.Version.Number - b.Version.Number })
	for i, r := range runs {
		if r.Version.Number != i+1 || r.DocumentCount != demo.Scored || r.Latency.P50 == 0 || r.Bad.TotalCount == 0 ||
			r.MatchesCurrent != (i == 2) || (i > 0 && (r.Score <= runs[i-1].Score || len(r.Warnings) > 0)) {
			t.Errorf("run %d is %+v", i+1, r)
		}
	}
	if runs[0].Weak.TotalCount == 0 {
		t.Error("run 1 has no field with an F1 under 50")
	}
	for i, field := range runs[1].Fields.Items {
		if worse := field.Metrics.F1 < runs[0].Fields.Items[i].Metrics.F1; worse != (field.Path == demo.RegressedField) {
			t.Errorf("%s went from %v to %v", field.Path, runs[0].Fields.Items[i].Metrics.F1, field.Metrics.F1)
		}
	}
	for id, source := range demo.Generate().Sources {
		if !bytes.Equal(s.Get(t, "/sources?node="+demo.Node+"&document="+id), source.Data) {
			t.Errorf("%s has another source", id)
		}
	}
}
