// Package durability_test checks what the store keeps and frees, through crashes, full disks and backups.
package durability_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(serveVariable); dir != "" {
		serveUntilKilled(dir)
	}
	enginetest.Main(m)
}

type vars = map[string]any

// on puts a server on a database, with a lease and fsync as in production.
func on(database *clickhouse.Options) apptest.Option {
	return func(c *config.Server) { c.Database, c.Temporary = database, false }
}

func readOnly(c *config.Server) { c.ReadOnly = true }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func refused(t *testing.T, response apptest.Response, code, words string) {
	t.Helper()
	if response.Code() != code || !strings.Contains(response.Errors[0].Message, words) {
		t.Fatalf("got %+v, want %s with %q", response.Errors, code, words)
	}
}

// file is an upload that the variable $file of a change stands for.
type file []byte

// change is one mutation. Its text may use $node, and $file and $truth, which are uploaded first.
type change struct {
	text        string
	node        string
	file, truth file
}

func (c change) send(ctx context.Context, server string) error {
	declared, variables := "$node: String!", vars{"node": c.node}
	for name, content := range map[string]file{"file": c.file, "truth": c.truth} {
		if content == nil {
			continue
		}
		response, err := http.Post(server+"/uploads?name="+name+".jsonl", "", bytes.NewReader(content))
		if err != nil {
			return err
		}
		var upload struct {
			ID     string
			Errors []client.Error
		}
		err = json.NewDecoder(response.Body).Decode(&upload)
		if _ = response.Body.Close(); err != nil {
			return err
		} else if upload.Errors != nil {
			return upload.Errors[0]
		}
		declared, variables[name] = declared+", $"+name+": ID!", upload.ID
	}
	return client.New(server, "").Do(ctx, "mutation("+declared+") { "+c.text+" }", variables, nil)
}

func apply(t *testing.T, s *apptest.Server, changes ...change) {
	t.Helper()
	for _, c := range changes {
		if err := c.send(t.Context(), s.URL); err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
	}
}

func mutation(node, format string, args ...any) change {
	return change{node: node, text: fmt.Sprintf(format, args...)}
}

func (c change) with(content file) change {
	c.file = content
	return c
}

func evaluate(node string, truth, predictions file) change {
	annotations := ""
	if truth != nil {
		annotations = "annotations: {upload: $truth}, replaceDataset: true, "
	}
	return change{"evaluate(node: $node, " + annotations + "predictions: {upload: $file}) { number }", node, predictions, truth}
}

func attach(node, id string, content file) change {
	return mutation(node, `attachSource(node: $node, id: %q, upload: $file) { id }`, id).with(content)
}

func addPredictions(node string, run int, predictions file) change {
	return mutation(node, `addPredictions(node: $node, number: %d, predictions: {upload: $file}) { number }`, run).with(predictions)
}

const (
	startBatches = `startRun(node: $node, batches: true) { number }`
	deleteNode   = `deleteExtractNode(node: $node)`
	deleteRun    = `deleteRun(node: $node, number: %d)`
)

// invoices returns the documents d<from> up to d<to>, in which about one value in five depends on the seed.
func invoices(seed uint64, from, to int) (lines file) {
	for i := from; i <= to; i++ {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		value := func(usual int) int { return usual + random.IntN(5)/4*random.IntN(1000) }
		lines = fmt.Appendf(lines, `{"id": "d%d", "vendor": "Müller '%d'", "total": %d, "items": [{"sku": "a%d", "amount": %d}, {"sku": "b%d", "amount": %d}]}`+"\n",
			i, value(i), value(10*i), value(i), value(1), value(i), value(2))
	}
	return lines
}

// noise returns bytes that do not compress.
func noise(seed byte, size int) file {
	content := make(file, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}

// furnish gives a server something of every kind that is stored, and something deleted of every kind.
func furnish(t *testing.T, s *apptest.Server, sourceBytes int) {
	t.Helper()
	const n = "invoices"
	apply(t, s,
		evaluate("gone", invoices(0, 1, 3), invoices(1, 1, 3)), mutation("gone", deleteNode),
		evaluate(n, invoices(0, 1, 14), invoices(1, 2, 15)),
		attach(n, "d1", noise(1, sourceBytes)), attach(n, "d2", noise(2, 100)),
		mutation(n, `tagDocuments(node: $node, ids: ["d1", "d3"], add: ["scan"]) { updated }`),
		evaluate(n, nil, invoices(2, 1, 14)), mutation(n, deleteRun, 2),
		mutation(n, `correctAnnotation(node: $node, id: "d4", path: "total", value: 7) { id }
			deleteDocuments(node: $node, ids: ["d2"]) { deleted }
			setModelConfiguration(node: $node, model: {name: "second"}) { name }`),
		evaluate(n, nil, invoices(3, 1, 14)),
		mutation(n, `publishVersion(node: $node, number: 1) { number } starVersion(node: $node, number: 2) { number } `+startBatches),
		addPredictions(n, 4, invoices(4, 1, 6)), addPredictions(n, 4, invoices(4, 7, 12)),
		mutation(n, `cancelRun(node: $node, number: 4) { number }`),
		mutation("empty", `createExtractNode(name: $node) { name }`),
	)
	apply(t, s, append(describe, setPrices)...)
	apply(t, s, review...)
}

// everything reads each table, and nothing that differs between two servers which were given the same changes.
const everything = `query($node: String!) { extractNode(name: $node) {
	definition { model { name } taxonomy { fields { id path type } } }
	versions(first: 20) { items { number model starred tags } }
	dataset { revision documentCount documents(first: 500) { totalCount items { id tags annotation corrected values source { name size } } } }
	runs(first: 20) { items { number name datasetRevision documentCount score documentErrorRate version { number }
		metrics { totalErrors totalPredictions totalAnnotations }
		fields(first: 10) { items { path metrics { correctValues incorrectValues missedPredictions extraPredictions documentsWithErrors } } }
		narrow(tags: ["scan"]) { documentCount fields(first: 10) { items { metrics { correctValues totalErrors } } } }
		documents(first: 20) { totalCount items { documentId status metrics { totalErrors } document { values source { size } } } }
		predictions(first: 30, outcomes: [INCORRECT, MISSED, EXTRA]) { totalCount items { documentId field { path } annotated predicted } } } } } }`

// state is all that a server has of a node, for comparing.
type state struct {
	Node    any
	Digests map[string]string
}

func stateOf(t *testing.T, s *apptest.Server, node string) state {
	t.Helper()
	var data json.RawMessage
	s.Query(t, everything, vars{"node": node}, &data)
	result := state{Digests: map[string]string{}}
	var parts struct {
		ExtractNode struct {
			Runs    struct{ Items []struct{ Number int } }
			Dataset struct {
				Documents struct {
					Items []struct {
						ID     string
						Source any
					}
				}
			}
		}
	}
	for _, into := range []any{&result.Node, &parts} {
		if err := json.Unmarshal(data, into); err != nil {
			t.Fatal(err)
		}
	}
	if node == described {
		result.Digests["answers"] = answers(t, s)
	}
	if node == reviewed {
		result.Digests["review"] = reviewOf(t, s)
	}
	query := "?node=" + url.QueryEscape(node)
	for _, document := range parts.ExtractNode.Dataset.Documents.Items {
		if document.Source != nil {
			result.Digests["source of "+document.ID] = fmt.Sprintf("%x", sha256.Sum256(s.Get(t, "/sources"+query+"&document="+document.ID)))
		}
	}
	for _, run := range parts.ExtractNode.Runs.Items {
		lines := strings.Split(string(s.Get(t, fmt.Sprintf("/exports%s&run=%d&format=predictions", query, run.Number))), "\n")
		slices.Sort(lines)
		result.Digests[fmt.Sprint("predictions of run ", run.Number)] = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, lines)))
	}
	return result
}

func statesOf(t *testing.T, s *apptest.Server) map[string]state {
	t.Helper()
	var data struct {
		ExtractNodes struct{ Items []struct{ Name string } }
	}
	s.Query(t, `{ extractNodes { items { name } } }`, nil, &data)
	states := map[string]state{}
	for _, node := range data.ExtractNodes.Items {
		states[node.Name] = stateOf(t, s, node.Name)
	}
	return states
}

func wantStates(t *testing.T, s *apptest.Server, want map[string]state) {
	t.Helper()
	if diff := cmp.Diff(want, statesOf(t, s)); diff != "" {
		t.Fatalf("(-want +got)\n%.4000s", diff)
	}
}

type runStatus struct{ Status, Error string }

func statusOf(t *testing.T, s *apptest.Server, node string, run int) runStatus {
	t.Helper()
	var data struct{ ExtractNode struct{ Run runStatus } }
	s.Query(t, `query($node: String!, $run: Int) { extractNode(name: $node) { run(number: $run) { status error } } }`, vars{"node": node, "run": run}, &data)
	return data.ExtractNode.Run
}

// database looks at the tables behind a server's back.
type database struct {
	t    *testing.T
	conn clickhouse.Conn
}

func connect(t *testing.T, options *clickhouse.Options) database {
	t.Helper()
	conn, err := clickhouse.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return database{t, conn}
}

func (d database) count(from string) (count uint64) {
	d.t.Helper()
	if err := d.conn.QueryRow(d.t.Context(), "SELECT count() FROM "+from).Scan(&count); err != nil {
		d.t.Fatal(err)
	}
	return count
}

// rows counts the documents, chunks of sources, predictions and outcomes.
func (d database) rows() [4]uint64 {
	d.t.Helper()
	return [...]uint64{d.count("documents"), d.count("sources"), d.count("predictions"), d.count("outcomes")}
}
