// Package enginetest gives tests a real ClickHouse. Importing it lets the test binary serve as the engine's process.
package enginetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/engine"
)

func init() { engine.RunIfChild() }

var (
	cleanUp   = func() {}
	databases atomic.Int64
)

// shared is the test process's one engine, started at first use.
var shared = sync.OnceValues(func() (*engine.Engine, error) {
	dir, err := os.MkdirTemp("", "fieldscore-test-")
	if err != nil {
		return nil, err
	}
	e, err := engine.Start(context.Background(), engine.Config{Dir: dir, Progress: os.Stderr})
	cleanUp = func() {
		if e != nil {
			_ = e.Close()
		}
		_ = os.RemoveAll(dir)
	}
	return e, err
})

// Main runs a package's tests, then removes the shared engine and its files. Call it from TestMain.
func Main(m *testing.M) {
	defer func() { cleanUp() }()
	m.Run()
}

// Options connects to a new, empty database on the shared engine. The database is dropped when the test ends.
func Options(t testing.TB) *clickhouse.Options {
	t.Helper()
	e, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprintf("%s_test_%d", engine.Database, databases.Add(1))
	exec(t, e, "CREATE DATABASE "+name)
	t.Cleanup(func() { exec(t, e, "DROP DATABASE "+name) })
	options := e.Options()
	options.Auth.Database = name
	return options
}

func exec(t testing.TB, e *engine.Engine, statement string) {
	t.Helper()
	conn, err := clickhouse.Open(e.Options())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := conn.Exec(context.Background(), statement); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// Start runs an engine for this test alone, for tests that kill it. An empty Dir is a temporary folder.
func Start(t testing.TB, config engine.Config) *engine.Engine {
	t.Helper()
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	e, err := engine.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

// Cluster runs one engine for each shard of a cluster, in the order of system.clusters.
func Cluster(t testing.TB, name string, shards int) []*engine.Engine {
	t.Helper()
	ports := make([]int, shards)
	for i := range ports {
		var err error
		if ports[i], err = engine.FreePort(); err != nil {
			t.Fatal(err)
		}
	}
	config := engine.Config{Password: rand.Text(), Clusters: map[string][]int{name: ports}}
	engines := make([]*engine.Engine, shards)
	for i, port := range ports {
		config.Port = port
		engines[i] = Start(t, config)
	}
	return engines
}
