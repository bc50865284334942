package durability_test

import (
	"os"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

const described = "described"

// describe makes a node with something for each kind of dimension. testdata/dimensions-in-format1.tar.zst is a
// backup of it in that format.
var describe = []change{
	mutation(described, `createExtractNode(name: $node, taxonomy: {text: %q}, model: {name: "elm"}) { name }`, matchTaxonomy),
	evaluate(described, file(`{"id": "a", "values": {"total": "$1,493.20", "date": "15 March 2024"}, "metadata": {"pages": 2}, "tags": ["lang:de"]}
		{"id": "b", "values": {"total": "7.00", "date": "2024-03-16"}, "pages": 4}
		{"id": "c", "values": {"total": 7, "vendor": "Ash"}, "metadata": {"pages": 6}, "tags": ["lang:fr"]}
		{"id": "d", "values": {"vendor": "Oak"}}`),
		file(`{"id": "a", "values": {"total": 1493.2}, "cost": 0.5, "meta": {"try": 2}}
		{"id": "b", "values": {"total": "$7"}, "meta": {"usage": {"prompt_tokens": 1000, "completion_tokens": 10}}}
		{"id": "c", "values": {"total": "9.25"}, "inputTokens": 2000}`)),
	mutation(described, `tagDocuments(node: $node, ids: ["b"], add: ["lang:de"]) { updated } deleteDocuments(node: $node, ids: ["c"]) { deleted }`),
}

var setPrices = mutation(described, `setPrices(node: $node, model: "elm", prices: {input: 1000, output: 10000}) { name }`)

// answers returns what the node says of each kind of dimension.
func answers(t *testing.T, s *apptest.Server) string {
	t.Helper()
	return string(s.Do(t, `{ extractNode(name: "described") { run { cost { total documents } }
		own: breakdown(by: ["metadata.pages", "tag.lang", "annotated.total", "annotated.date"]) { items { keys } }
		inRun: breakdown(by: ["document", "predicted.total", "cost", "response.meta.try"]) { items { keys } } } }`, nil).Data)
}

func wantAnswers(t *testing.T, s *apptest.Server) {
	t.Helper()
	want := strings.Join(strings.Fields(`{"extractNode": {"run": {"cost": {"total": 3.6, "documents": 3}},
		"own": {"items": [{"keys": ["2", "de", "1493.2", "2024-03-15"]}, {"keys": ["4", "de", "7", "2024-03-16"]},
			{"keys": ["6", "fr", "7", null]}, {"keys": [null, null, null, null]}]},
		"inRun": {"items": [{"keys": ["a", "1493.2", "0.5", "2"]}, {"keys": ["b", "7", "1.1", null]},
			{"keys": ["c", "9.25", "2", null]}, {"keys": ["d", null, null, null]}]}}}`), "")
	if got := answers(t, s); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func dimensionsInFormat1(t *testing.T) []byte {
	backup, err := os.ReadFile("testdata/dimensions-in-format1.tar.zst")
	must(t, err)
	return backup
}

func TestRunsOfFormat1CanBeAskedEverything(t *testing.T) {
	t.Parallel()
	shards := enginetest.Cluster(t, "two", 2)
	fresh := apptest.Start(t)
	apply(t, fresh, describe...)
	sharded := apptest.Start(t, on(shards[0].Options()), func(c *config.Server) { c.Cluster = "two" })
	for _, s := range []*apptest.Server{fresh, restore(t, apptest.Start(t), dimensionsInFormat1(t)), restore(t, sharded, dimensionsInFormat1(t))} {
		apply(t, s, setPrices)
		wantAnswers(t, s)
		wantAnswers(t, restoreInto(t, s))
	}
}

func TestMetadataOfADeletedDocumentGoesWithItsLastRun(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	db := connect(t, s.Config().Database)
	apply(t, s, append(describe, setPrices)...)
	apply(t, s, mutation("gone", `createExtractNode(name: $node) { name }`), evaluate("gone", invoices(0, 1, 3), invoices(1, 1, 3)), mutation("gone", deleteNode))
	eventually(t, "a sweep has passed", func() bool { return db.count("(SELECT DISTINCT run FROM outcomes)") == 1 })
	wantAnswers(t, s)

	apply(t, s, mutation(described, deleteRun, 1))
	eventually(t, "only the documents of the dataset are described", func() bool {
		return db.count("document_attributes WHERE hasAny(texts, ['6', 'fr', 'lang:fr'])")+db.count("run_attributes") == 0
	})
	if left := db.count("document_attributes"); left != 6 {
		t.Errorf("%d rows describe two documents with three keys each", left)
	}
}
