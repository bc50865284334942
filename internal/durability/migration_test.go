package durability_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store"
)

type writerFunc func([]byte)

func (f writerFunc) Write(line []byte) (int, error) {
	f(line)
	return len(line), nil
}

// afterStatements returns a debug log that calls do once so many SQL statements have ended.
func afterStatements(n int, do func()) writerFunc {
	var seen atomic.Int64
	return func(line []byte) {
		if bytes.Contains(line, []byte("msg=query")) && seen.Add(1) == int64(n) {
			do()
		}
	}
}

// killInMigration kills a server that is opening a store of format 1, and sees that the next one opens it whole.
func killInMigration(t *testing.T, random *rand.Rand) {
	t.Helper()
	want, dir := openFixture(t, 1)
	const fewestStatements = 30 // of that start, from the first that writes to the last
	dying := exec.Command(os.Args[0])
	dying.Env = append(os.Environ(), serveVariable+"="+dir,
		fmt.Sprint(dieVariable, "=", 3+random.IntN(fewestStatements), " ", random.Int64N(int64(10*time.Millisecond))))
	_, err := dying.StdinPipe()
	must(t, err)
	if err := dying.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the server that was to die in its migration ended with %v", err)
	}
	next := &victim{dir: dir}
	next.start(t)
	defer next.kill()
	wantStates(t, &next.Server, want)
}

// gateFailedInFormat1 returns the backup of format 1 with a failed gate on run 3, as that format wrote it.
func gateFailedInFormat1(t *testing.T) []byte {
	return rewrite(t, readFixture(t, 1, "backup.tar.zst"), "manifest.json", func(manifest []byte) []byte {
		return bytes.Replace(manifest, []byte(`"number":3,`), []byte(`"number":3,"gateFailed":true,`), 1)
	})
}

func wantGateFailed(t *testing.T, s *apptest.Server) {
	t.Helper()
	var data struct {
		ExtractNode struct{ Run struct{ GateStatus string } }
	}
	s.Query(t, `{ extractNode(name: "invoices") { run(number: 3) { gateStatus } } }`, nil, &data)
	if got := data.ExtractNode.Run.GateStatus; got != "FAILED" {
		t.Errorf("run 3 failed its gate, and now has the status %q", got)
	}
}

// testdata/matches-in-format1.tar.zst is a backup, in that format, of the run of these files.
const (
	matchTaxonomy = "fields: [{name: total, type: money, tolerance: 0.5}, {name: vendor, ignoreCase: true}, {name: date, type: date}]"
	matchTruth    = `{"id": "a", "total": "493.20", "vendor": "Elm", "date": "2024-03-15"}
{"id": "b", "total": "7.00", "vendor": "Oak", "date": "2024-03-16"}
{"id": "c", "total": "9", "vendor": "Ash", "date": "2024-03-17"}`
	matchPredictions = `{"id": "a", "total": 493.2, "vendor": "ELM", "date": "15 March 2024"}
{"id": "b", "total": "$7", "vendor": "Oak", "date": "2024-03-16"}
{"id": "c", "total": "9.25", "vendor": "Fir"}`
)

func TestRunsOfFormat1SayHowTheirValuesMatched(t *testing.T) {
	t.Parallel()
	shards := enginetest.Cluster(t, "two", 2)
	fresh := apptest.Start(t)
	apply(t, fresh, mutation("n", `createExtractNode(name: $node, taxonomy: {text: %q}) { name }`, matchTaxonomy), evaluate("n", file(matchTruth), file(matchPredictions)))
	matches := func(s *apptest.Server) string {
		return string(s.Do(t, `{ extractNode(name: "n") { run { matches { match count } predictions { items { match } } } } }`, nil).Data)
	}
	backup, err := os.ReadFile("testdata/matches-in-format1.tar.zst")
	must(t, err)
	want := matches(fresh)
	if !strings.Contains(want, `{"match":"NUMBER","count":2}`) || !strings.Contains(want, `{"match":"TOLERANCE","count":1}`) {
		t.Fatal(want)
	}
	for _, s := range []*apptest.Server{apptest.Start(t), apptest.Start(t, on(shards[0].Options()), func(c *config.Server) { c.Cluster = "two" })} {
		if got := matches(restore(t, s, backup)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAMigrationOnShardsCanStopAtAnyStatement(t *testing.T) {
	t.Parallel()
	want, _ := openFixture(t, 1)
	shards := enginetest.Cluster(t, "two", 2)
	sharded := func(c *config.Server) { c.Cluster = "two" }
	s := restore(t, apptest.Start(t, on(shards[0].Options()), sharded), gateFailedInFormat1(t))
	wantStates(t, s, want)
	wantGateFailed(t, s)
	apply(t, s, append(describe, setPrices)...)
	want[described] = stateOf(t, s, described)
	must(t, s.App.Close())

	// Back to format 1, but for one shard that already has the new columns and tables.
	first := connect(t, shards[0].Options()).conn
	for _, sql := range []string{
		"ALTER TABLE outcomes_local DROP COLUMN match", "ALTER TABLE outcomes DROP COLUMN match",
		"ALTER TABLE document_totals_local DROP COLUMN cost", "ALTER TABLE document_totals DROP COLUMN cost",
		"ALTER TABLE predictions_local DROP COLUMN cost", "ALTER TABLE predictions DROP COLUMN cost",
		"DROP TABLE document_attributes", "DROP TABLE document_attributes_local", "DROP TABLE run_attributes", "DROP TABLE run_attributes_local",
		"TRUNCATE TABLE migrations", "INSERT INTO migrations SELECT 1, 'cluster two with 2 shards'",
		`ALTER TABLE catalog UPDATE body = replace(replace(body, '"format":2,', ''), '"gate":"FAILED"', '"gateFailed":true') WHERE true SETTINGS mutations_sync = 1`,
	} {
		must(t, first.Exec(t.Context(), sql))
	}
	for statements := 1; ; statements++ {
		_, err := store.Open(t.Context(), store.Config{Options: shards[0].Options(), Cluster: "two", ReadOnly: true})
		if statements == 1 && !fault.Is(err, fault.Conflict) {
			t.Fatalf("a reader of a store of format 1 got %v", err)
		}
		if err == nil {
			t.Logf("the migration took %d statements", statements)
			break
		}
		ctx, stop := context.WithCancel(t.Context())
		log := slog.New(slog.NewTextHandler(afterStatements(statements, stop), &slog.HandlerOptions{Level: slog.LevelDebug}))
		if st, err := store.Open(ctx, store.Config{Options: shards[0].Options(), Cluster: "two", Logger: log}); err == nil {
			must(t, st.Close())
		} else if ctx.Err() == nil {
			t.Fatal(err)
		}
		stop()
	}
	s = apptest.Start(t, on(shards[0].Options()), sharded)
	wantStates(t, s, want)
	wantGateFailed(t, s)
	apply(t, s, evaluate("invoices", nil, invoices(5, 1, 14)))
}

func TestABackupWithAColumnThatTheStoreLacksIsRefused(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	for _, column := range []string{"reason UInt16", "reasons UInt8", "reason) SELECT (1 UInt8"} {
		backup := rewrite(t, readFixture(t, 1, "backup.tar.zst"), "manifest.json", func(manifest []byte) []byte {
			return bytes.Replace(manifest, []byte("reason UInt8"), []byte(column), 1)
		})
		refused(t, tryRestore(t, s, backup), "BAD_INPUT", `table "outcomes" has a column`)
	}
}

func TestAClickHouseThatCannotKeepCommitsIsRefused(t *testing.T) {
	t.Parallel()
	for words, spoil := range map[string]func(*clickhouse.Options){
		"ClickHouse Cloud":  func(o *clickhouse.Options) { o.Settings = clickhouse.Settings{"cloud_mode": 1} },
		"user is read-only": func(o *clickhouse.Options) { o.Settings = clickhouse.Settings{"readonly": 2} },
		"engine Memory": func(o *clickhouse.Options) {
			conn := connect(t, o).conn
			o.Auth.Database += "_in_memory"
			must(t, conn.Exec(t.Context(), "CREATE DATABASE "+o.Auth.Database+" ENGINE = Memory"))
		},
	} {
		options := enginetest.Options(t)
		spoil(options)
		if _, err := store.Open(t.Context(), store.Config{Options: options}); err == nil || !strings.Contains(fault.From(err).Message, words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
}
