package durability_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store"
)

// beginDownload reads the start of a response, and returns a function that reads it to its end.
func beginDownload(t *testing.T, s *apptest.Server, path string) (finish func() []byte) {
	t.Helper()
	response, err := http.Get(s.URL + path) //nolint:bodyclose // when the test ends
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %v, %v", path, response, err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return func() []byte {
		t.Helper()
		content, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatalf("GET %s: %v", path, err)
		}
		return content
	}
}

// outlastSweep gives a sweep that does not wait for readers the time to do harm.
func outlastSweep() { time.Sleep(4 * time.Second) }

func TestRowsGoOnceNoRunPinsThem(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	db := connect(t, s.Config().Database)
	settles := func(documents, sources, runs uint64) {
		t.Helper()
		want := statesOf(t, s)
		eventually(t, "only the rows that are needed are left", func() bool {
			return db.count("documents") == documents && db.count("sources") == sources && db.count("(SELECT DISTINCT run FROM outcomes)") == runs
		})
		wantStates(t, s, want)
	}
	apply(t, s, evaluate("n", invoices(0, 1, 12), invoices(1, 1, 12)),
		attach("n", "d1", noise(1, 10)), attach("n", "d1", noise(2, 10)), attach("n", "d2", noise(3, 10)),
		mutation("n", `tagDocuments(node: $node, ids: ["d2"], add: ["scan"]) { updated }`), evaluate("n", nil, invoices(2, 1, 12)),
		mutation("n", `deleteDocuments(node: $node, ids: ["d1"]) { deleted }`))
	// Parts that hold rows of both kinds must be rewritten, not dropped.
	for _, table := range []string{"documents", "sources", "outcomes"} {
		if err := db.conn.Exec(t.Context(), "OPTIMIZE TABLE "+table+" FINAL"); err != nil {
			t.Fatal(err)
		}
	}
	// The history keeps the 11 first states of the others and two more of d2, and the dataset the mark of d1's deletion.
	// Run 1 pins d1's first state, and run 2 its last one, with its file.
	settles(16, 2, 2)
	apply(t, s, mutation("n", deleteRun, 2))
	settles(15, 1, 1)
	eventually(t, "the catalog has no superseded row", func() bool { return db.count("catalog") == db.count("catalog FINAL") })

	apply(t, s, mutation("n", deleteNode))
	eventually(t, "no table has a part left on disk", func() bool {
		return db.count("system.parts WHERE database = currentDatabase() AND table NOT IN ('catalog', 'migrations')") == 0
	})
	if left := db.count("catalog WHERE body != '' AND kind != 'STORE'"); left != 0 {
		t.Errorf("the catalog keeps %d rows of the node", left)
	}
}

func TestRowsAreNotTakenFromUnderAReader(t *testing.T) {
	t.Parallel()
	for _, who := range []string{"the writer", "a read-only server"} {
		t.Run(who, func(t *testing.T) {
			t.Parallel()
			database, content := enginetest.Options(t), noise(1, 24<<20)
			writer := apptest.Start(t, on(database))
			reader := writer
			if who != "the writer" {
				reader = apptest.Start(t, on(database), readOnly)
			}
			apply(t, writer, evaluate("n", invoices(0, 1, 3), invoices(1, 1, 3)), attach("n", "d1", content))
			finish := beginDownload(t, reader, "/sources?node=n&document=d1")
			apply(t, writer, mutation("n", deleteNode))
			wantStates(t, reader, map[string]state{})
			outlastSweep()
			if !bytes.Equal(finish(), content) {
				t.Error("the file is not whole")
			}
			db := connect(t, database)
			eventually(t, "the rows are gone", func() bool { return db.rows() == [4]uint64{} })
		})
	}
}

func open(t *testing.T, config store.Config) *store.Store {
	t.Helper()
	st, err := store.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reclaim(t *testing.T, st *store.Store) {
	t.Helper()
	must(t, st.Reclaim(t.Context(), func(context.Context) error { return nil }))
}

// writeDocument begins a batch of a new node, and writes one row of it.
func writeDocument(t *testing.T, st *store.Store) (node uint32, batch model.Batch) {
	t.Helper()
	node, err := st.NewID(t.Context())
	must(t, err)
	batch, err = st.BeginBatch(t.Context(), node)
	must(t, err)
	w := st.NewDocumentWriter(node, batch)
	must(t, w.Add(t.Context(), nil, &model.Document{Doc: 1, Record: record.Record{ID: "d1", Annotation: record.None}}))
	must(t, w.Flush(t.Context()))
	return node, batch
}

func TestABatchIsSweptOnlyOnceItIsGivenUp(t *testing.T) {
	t.Parallel()
	config := store.Config{Options: enginetest.Options(t)}
	st, db := open(t, config), connect(t, config.Options)
	_, batch := writeDocument(t, st)
	if reclaim(t, st); db.count("documents") != 1 {
		t.Fatal("a batch in flight was swept")
	}
	st.EndBatch(batch)
	must(t, st.Close())

	if st = open(t, config); !st.ReclaimDue() {
		t.Fatal("the next process does not know of the batch")
	}
	if reclaim(t, st); db.count("documents") != 0 {
		t.Error("the batch was not swept")
	}
	must(t, st.Close())
	if open(t, config).ReclaimDue() {
		t.Error("the next process would sweep again")
	}
}

func TestOnlyWhatFreesRowsCostsASweep(t *testing.T) {
	t.Parallel()
	config := store.Config{Options: enginetest.Options(t)}
	s := apptest.Start(t, on(config.Options))
	truth := invoices(0, 1, 12)
	apply(t, s, evaluate("n", truth, invoices(1, 1, 12)), evaluate("n", truth, invoices(2, 1, 12)), evaluate("n", invoices(3, 1, 12), truth),
		mutation("n", startBatches), addPredictions("n", 4, truth), mutation("n", `starVersion(node: $node, number: 1) { number }`))
	must(t, s.App.Close())
	if open(t, config).ReclaimDue() {
		t.Error("a sweep is due")
	}
}
