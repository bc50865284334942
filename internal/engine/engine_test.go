package engine_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
)

const parentVariable = "ENGINE_TEST_PARENT_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(parentVariable); dir != "" {
		actAsParent(dir)
	}
	enginetest.Main(m)
}

// actAsParent stores a row, prints the engine's address and waits to be killed.
func actAsParent(dir string) {
	ctx := context.Background()
	e, err := engine.Start(ctx, engine.Config{Dir: dir})
	if err != nil {
		panic(err)
	}
	conn, err := clickhouse.Open(e.Options())
	if err == nil {
		err = conn.Exec(ctx, "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n")
	}
	if err != nil {
		panic(err)
	}
	fmt.Println(e.Options().Addr[0])
	time.Sleep(time.Hour)
}

func connect(t testing.TB, options *clickhouse.Options) clickhouse.Conn {
	t.Helper()
	conn, err := clickhouse.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func run(t testing.TB, conn clickhouse.Conn, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if err := conn.Exec(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

func wantNumber(ctx context.Context, t *testing.T, conn clickhouse.Conn, query string, want uint64) {
	t.Helper()
	var got uint64
	if err := conn.QueryRow(ctx, query).Scan(&got); err != nil || got != want {
		t.Fatalf("%s = %d, %v; want %d", query, got, err, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func TestUserCanDoWhatTheStoreNeeds(t *testing.T) {
	conn := connect(t, enginetest.Options(t))
	run(t, conn,
		"CREATE TABLE a (n UInt64) ENGINE = MergeTree ORDER BY n",
		"CREATE TABLE b (n UInt64) ENGINE = ReplacingMergeTree ORDER BY n",
		"INSERT INTO a SELECT number FROM numbers(10)",
		"ALTER TABLE a DELETE WHERE n > 3 SETTINGS mutations_sync = 1",
		"OPTIMIZE TABLE a FINAL",
		"KILL QUERY WHERE query_id = 'none'",
		"CREATE TEMPORARY TABLE c (n UInt64)",
	)
	for _, table := range []string{"clusters", "parts", "mutations", "processes", "tables", "columns"} {
		run(t, conn, "SELECT * FROM system."+table)
	}
	wanted, err := ext.NewTable("wanted", ext.Column("n", "UInt64"))
	if err == nil {
		err = wanted.Append(uint64(3))
	}
	if err != nil {
		t.Fatal(err)
	}
	wantNumber(clickhouse.Context(t.Context(), clickhouse.WithExternalTable(wanted)), t, conn, "SELECT sum(n) FROM a WHERE n IN wanted", 3)
	wantNumber(t.Context(), t, conn, "SELECT sum(n) FROM a", 6)
}

func TestUserIsConfinedToItsDatabases(t *testing.T) {
	conn := connect(t, enginetest.Options(t))
	file := filepath.Join(t.TempDir(), "own.csv")
	if err := os.WriteFile(file, []byte("1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, statement := range []string{
		fmt.Sprintf("SELECT * FROM file('%s')", file),
		"CREATE TABLE f (n UInt8) ENGINE = File(CSV)",
		"CREATE DATABASE other",
		"CREATE USER other",
	} {
		if err := conn.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "Not enough privileges") {
			t.Errorf("%s: got %v, want a refusal", statement, err)
		}
	}
}

func TestNobodyGetsInWithoutThePassword(t *testing.T) {
	dir := t.TempDir()
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	e := enginetest.Start(t, engine.Config{Dir: dir})
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is not private: %v, %v", info.Mode(), err)
	}
	for _, auth := range []clickhouse.Auth{{Username: "default"}, {Username: "fieldscore"}, {Username: "fieldscore", Password: "wrong"}} {
		if err := connect(t, &clickhouse.Options{Addr: e.Options().Addr, Auth: auth}).Exec(t.Context(), "SELECT 1"); err == nil {
			t.Errorf("%+v got in", auth)
		}
	}
	run(t, connect(t, e.Options()), "SELECT 1")
	if e.Restarts() != 0 {
		t.Error("a refused login killed the engine")
	}
}

func TestDeadEngineIsRestartedWithItsData(t *testing.T) {
	e := enginetest.Start(t, engine.Config{})
	conn := connect(t, e.Options())
	run(t, conn, "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n")
	first := e.PID()
	if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the engine died", func() bool { return syscall.Kill(first, 0) != nil })
	wantNumber(t.Context(), t, conn, "SELECT sum(n) FROM t", 7)

	if err := e.Close(); err != nil || e.Restarts() != 1 || syscall.Kill(e.PID(), 0) == nil {
		t.Errorf("Close: %v, with %d restarts; want one restart and no process left", err, e.Restarts())
	}
	if err := conn.Ping(t.Context()); !fault.Is(err, fault.Unavailable) {
		t.Errorf("after Close: %v", err)
	}
}

func TestEngineDiesWithItsParent(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			parent := exec.CommandContext(t.Context(), os.Args[0])
			parent.Env = append(os.Environ(), parentVariable+"="+dir)
			parent.Stderr = os.Stderr
			stdout, err := parent.StdoutPipe()
			if err == nil {
				err = parent.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			address, _, err := bufio.NewReader(stdout).ReadLine()
			if err != nil {
				t.Fatal(err)
			}
			if _, err := engine.Start(t.Context(), engine.Config{Dir: dir}); !fault.Is(err, fault.Conflict) {
				t.Errorf("a second engine on the folder: %v", err)
			}
			if err := parent.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			_ = parent.Wait()

			next := enginetest.Start(t, engine.Config{Dir: dir})
			wantNumber(t.Context(), t, connect(t, next.Options()), "SELECT sum(n) FROM t", 7)
			if conn, err := net.Dial("tcp", string(address)); err == nil && string(address) != next.Options().Addr[0] {
				_ = conn.Close()
				t.Error("the old engine still listens")
			}
		})
	}
}

func TestMemoryIsCapped(t *testing.T) {
	conn := connect(t, enginetest.Start(t, engine.Config{MaxMemory: 600 << 20}).Options())
	err := conn.Exec(t.Context(), "SELECT length(groupArray(number)) FROM numbers(200000000)")
	if err == nil || !strings.Contains(err.Error(), "600.00 MiB") {
		t.Errorf("got %v, want the memory limit", err)
	}
	run(t, conn, "SELECT 1")
}

func TestClusterServesDistributedTables(t *testing.T) {
	var conn clickhouse.Conn
	for _, e := range enginetest.Cluster(t, "pair", 2) {
		conn = connect(t, e.Options())
		run(t, conn,
			"CREATE TABLE part (n UInt64) ENGINE = MergeTree ORDER BY n",
			"CREATE TABLE whole AS part ENGINE = Distributed(pair, currentDatabase(), part, n)")
	}
	run(t, conn, "INSERT INTO whole SETTINGS distributed_foreground_insert = 1 SELECT number FROM numbers(10)")
	wantNumber(t.Context(), t, conn, "SELECT sum(n) FROM whole", 45)
	wantNumber(t.Context(), t, conn, "SELECT sum(n) FROM part", 1+3+5+7+9)
}

func TestBadLibraryIsExplained(t *testing.T) {
	notALibrary := filepath.Join(t.TempDir(), "libchdb.so")
	if err := os.WriteFile(notALibrary, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{notALibrary: notALibrary, notALibrary + ".gone": "CHDB_LIB_PATH", "": "`clickhouse`"} {
		t.Setenv("CHDB_LIB_PATH", path)
		t.Setenv("FIELDSCORE_CACHE", t.TempDir())
		t.Setenv("PATH", "")
		if _, err := engine.Start(t.Context(), engine.Config{Dir: t.TempDir()}); err == nil || !strings.Contains(fault.From(err).Message, want) {
			t.Errorf("CHDB_LIB_PATH=%s: got %v, want a mention of %s", path, err, want)
		}
	}
}

func BenchmarkStartAndStop(b *testing.B) {
	for b.Loop() {
		if err := enginetest.Start(b, engine.Config{}).Close(); err != nil {
			b.Fatal(err)
		}
	}
}
