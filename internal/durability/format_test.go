package durability_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store"
)

var rewriteFixture = flag.Bool("rewrite", false, "write the fixture of the present format version anew")

func TestANewerStoreIsRefused(t *testing.T) {
	t.Parallel()
	database := enginetest.Options(t)
	must(t, open(t, store.Config{Options: database}).Close())
	must(t, connect(t, database).conn.Exec(t.Context(), "INSERT INTO migrations SELECT version + 1, layout FROM migrations"))
	for _, readOnly := range []bool{false, true} {
		_, err := store.Open(t.Context(), store.Config{Options: database, ReadOnly: readOnly})
		if !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "use a newer fieldscore") {
			t.Errorf("read-only %v: %v", readOnly, err)
		}
	}
}

// Each format version has a folder in testdata: the engine's files, a backup of them, and what the server read from them.
func TestStoresOfEveryFormatVersionOpen(t *testing.T) {
	t.Parallel()
	if *rewriteFixture {
		writeFixture(t, fixturePath(store.FormatVersion))
	}
	for version := 1; version <= store.FormatVersion; version++ {
		want, dir := openFixture(t, version)
		opened := apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) { c.Data = dir })
		restored := restore(t, apptest.Start(t), readFixture(t, version, "backup.tar.zst"))
		for _, s := range []*apptest.Server{opened, restored} {
			wantStates(t, s, want)
			apply(t, s, mutation("invoices", resume+`(node: $node, number: 4) { number } finishRun(node: $node, number: 4) { number }`),
				evaluate("invoices", nil, invoices(5, 1, 14)))
		}
		wantStates(t, opened, statesOf(t, restored))
	}
}

const engineFolder = "fieldscore.db"

func fixturePath(version int) string { return filepath.Join("testdata", fmt.Sprint("format", version)) }

func readFixture(t *testing.T, version int, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(fixturePath(version), name))
	must(t, err)
	return content
}

// openFixture returns what a store of a format version holds, and a new data folder that has it.
func openFixture(t *testing.T, version int) (states map[string]state, dir string) {
	t.Helper()
	must(t, json.Unmarshal(readFixture(t, version, "states.json"), &states))
	if version == 1 { // its oldest run was read with the tags of its own day, and now has today's
		var later map[string]state
		must(t, json.Unmarshal(readFixture(t, 2, "states.json"), &later))
		oldestRun(states)["narrow"] = oldestRun(later)["narrow"]
	}
	dir = t.TempDir()
	unpack(t, readFixture(t, version, "engine.tar.zst"), filepath.Join(dir, engineFolder))
	return states, dir
}

func oldestRun(states map[string]state) vars {
	runs := states["invoices"].Node.(vars)["extractNode"].(vars)["runs"].(vars)["items"].([]any)
	return runs[len(runs)-1].(vars)
}

func writeFixture(t *testing.T, fixture string) {
	s := apptest.Start(t, apptest.WithOwnEngine())
	furnish(t, s, 1000)
	states, err := json.Marshal(statesOf(t, s))
	must(t, err)
	backup := s.Get(t, "/backup")
	must(t, s.App.Engine().AwaitIdle(t.Context()))
	must(t, s.App.Close())

	dir := filepath.Join(s.Config().Data, engineFolder)
	for _, ofThisMachine := range []string{"config.xml", "users.xml", "status"} {
		must(t, os.Remove(filepath.Join(dir, ofThisMachine)))
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	must(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), os.MkdirAll(fixture, 0o755)))
	for name, content := range map[string][]byte{"states.json": states, "backup.tar.zst": backup, "engine.tar.zst": zstd.EncodeTo(nil, files.Bytes())} {
		must(t, os.WriteFile(filepath.Join(fixture, name), content, 0o644))
	}
}

func unpack(t *testing.T, packed []byte, dir string) {
	t.Helper()
	files, err := zstd.DecodeTo(nil, packed)
	must(t, errors.Join(err, os.Mkdir(dir, 0o700)))
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	for archive := tar.NewReader(bytes.NewReader(files)); ; {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		switch member.FileInfo().Mode().Type() {
		case fs.ModeDir:
			must(t, root.MkdirAll(member.Name, 0o700))
		case fs.ModeSymlink:
			must(t, root.Symlink(member.Linkname, member.Name))
		default:
			content, err := io.ReadAll(archive)
			must(t, errors.Join(err, root.WriteFile(member.Name, content, 0o600)))
		}
	}
}
