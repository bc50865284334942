package durability_test

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

func tryRestore(t *testing.T, s *apptest.Server, backup []byte) (response apptest.Response) {
	t.Helper()
	if _, body := s.Send(t, http.MethodPost, "/restore", backup); json.Unmarshal(body, &response) != nil {
		t.Fatalf("the answer is %.500s", body)
	}
	return response
}

func restore(t *testing.T, s *apptest.Server, backup []byte) *apptest.Server {
	t.Helper()
	if response := tryRestore(t, s, backup); response.Errors != nil {
		t.Fatalf("restoring: %+v", response.Errors)
	}
	return s
}

// restoreInto returns a new server with what another has.
func restoreInto(t *testing.T, from *apptest.Server) *apptest.Server {
	t.Helper()
	return restore(t, apptest.Start(t), from.Get(t, "/backup"))
}

func TestABackupTravelsBetweenEngineClusterAndServer(t *testing.T) {
	t.Parallel()
	embedded := apptest.Start(t, apptest.WithOwnEngine())
	furnish(t, embedded, 3<<20)
	want := statesOf(t, embedded)

	shards := enginetest.Cluster(t, "two", 2)
	cluster := apptest.Start(t, on(shards[0].Options()), func(c *config.Server) { c.Cluster = "two" })
	wantStates(t, restore(t, cluster, embedded.Get(t, "/backup")), want)
	server := restoreInto(t, cluster)
	wantStates(t, server, want)

	// Each goes on as the original does, and has its rows reclaimed.
	for _, s := range []*apptest.Server{embedded, cluster, server} {
		apply(t, s, mutation("invoices", `resumeRun(node: $node, number: 4) { number } finishRun(node: $node, number: 4) { number }`),
			evaluate("invoices", invoices(5, 3, 20), invoices(6, 1, 20)), mutation("invoices", deleteRun, 1))
	}
	want = statesOf(t, embedded)
	tidy, sharded := connect(t, restoreInto(t, server).Config().Database).rows(), connect(t, shards[0].Options())
	eventually(t, "the cluster is swept", func() bool { return sharded.rows() == tidy })
	wantStates(t, cluster, want)
	wantStates(t, server, want)
}

func TestABackupIsOfOneMoment(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	// More than the sockets between the server and us can hold, so that the backup waits for us.
	apply(t, s, evaluate("n", invoices(0, 1, 30), invoices(1, 1, 30)), attach("n", "d1", noise(1, 40<<20)),
		mutation("n", startBatches), addPredictions("n", 2, invoices(2, 1, 12)))
	want := statesOf(t, s)
	finish := beginDownload(t, s, "/backup")
	apply(t, s, addPredictions("n", 2, invoices(2, 13, 20)), mutation("n", deleteNode), evaluate("later", invoices(0, 1, 3), invoices(1, 1, 3)))
	outlastSweep()

	restored := restore(t, apptest.Start(t), finish())
	wantStates(t, restored, want)
	if got := statusOf(t, restored, "n", 2); got.Status != "FAILED" || !strings.Contains(got.Error, "when the backup was taken") {
		t.Errorf("the run that was running is %+v", got)
	}
}

// rewrite returns a backup in which one member is changed.
func rewrite(t *testing.T, backup []byte, name string, change func([]byte) []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	plain, err := zstd.DecodeTo(nil, backup)
	from, to := tar.NewReader(bytes.NewReader(plain)), tar.NewWriter(&out)
	for err == nil {
		var member *tar.Header
		if member, err = from.Next(); err == nil {
			content, _ := io.ReadAll(from)
			if member.Name == name {
				content = change(content)
			}
			member.Size = int64(len(content))
			_ = to.WriteHeader(member)
			_, err = to.Write(content)
		}
	}
	if err := to.Close(); err != nil {
		t.Fatal(err)
	}
	return zstd.EncodeTo(nil, out.Bytes())
}

func TestOnlyAWholeBackupIsRestoredAndOnlyIntoAnEmptyStore(t *testing.T) {
	t.Parallel()
	source := apptest.Start(t)
	furnish(t, source, 300<<10)
	backup, want := source.Get(t, "/backup"), statesOf(t, source)
	refused(t, tryRestore(t, source, backup), "CONFLICT", "already has 4 nodes")

	// The target has had the same ids for other things, which a reader has seen.
	database := enginetest.Options(t)
	target := apptest.Start(t, on(database))
	reader := apptest.Start(t, on(database), readOnly)
	apply(t, target, evaluate("gone", invoices(0, 1, 3), invoices(1, 1, 3)), mutation("gone", deleteNode), evaluate("other", invoices(7, 1, 14), invoices(8, 1, 14)))
	for _, model := range []string{"x", "y", "z"} {
		apply(t, target, mutation("other", `setModelConfiguration(node: $node, model: {name: %q}) { name } `+startBatches, model))
	}
	wantStates(t, reader, statesOf(t, target))
	apply(t, target, mutation("other", deleteNode))
	if response, _ := target.Send(t, http.MethodGet, "/backup", nil); response.StatusCode != http.StatusNotFound {
		t.Errorf("the backup of an empty store: %s", response.Status)
	}

	flipped := bytes.Clone(backup)
	flipped[len(backup)/2] ^= 1
	for _, bad := range []struct {
		content     []byte
		code, words string
	}{
		{nil, "BAD_INPUT", "not a backup"},
		{invoices(0, 1, 3), "BAD_INPUT", "not a backup"},
		{backup[:20], "BAD_INPUT", "cut short"},
		{backup[:len(backup)/2], "BAD_INPUT", "cut short"},
		{backup[:len(backup)-1], "BAD_INPUT", "cut short"},
		{flipped, "BAD_INPUT", "damaged"},
		{rewrite(t, backup, "fieldscore-format", func([]byte) []byte { return []byte("999") }), "CONFLICT", "format version 999"},
		{rewrite(t, backup, "documents/000001.rowbinary", func(rows []byte) []byte { return bytes.Repeat(rows, 2) }), "CONFLICT", "where the backup has"},
	} {
		refused(t, tryRestore(t, target, bad.content), bad.code, bad.words)
		wantStates(t, target, map[string]state{})
	}

	wantStates(t, restore(t, target, backup), want)
	wantStates(t, reader, want)
	target.Restart(t)
	wantStates(t, target, want)
}

func TestARestoreEmptiesEveryServersCache(t *testing.T) {
	t.Parallel()
	source, database := apptest.Start(t), enginetest.Options(t)
	apply(t, source, mutation("n", `createExtractNode(name: $node) { name }`))
	stores := []*store.Store{open(t, store.Config{Options: database}), open(t, store.Config{Options: database, ReadOnly: true})}
	wantLoaded := func(want string) {
		t.Helper()
		for _, st := range stores {
			_, err := st.Catalog(t.Context())
			must(t, err)
			got, _ := query.Cached(t.Context(), st.Reader, "run 1", func(context.Context) (string, int, error) { return want, 0, nil })
			if got != want {
				t.Errorf("read-only %v: got the figure of %s", st.ReadOnly(), got)
			}
		}
	}
	wantLoaded("before")
	_, err := stores[0].Restore(t.Context(), bytes.NewReader(source.Get(t, "/backup")), func(*model.Node) {})
	must(t, err)
	wantLoaded("after")
}

func TestChangesAreRefusedWhileARestoreLoads(t *testing.T) {
	t.Parallel()
	st := open(t, store.Config{Options: enginetest.Options(t)})
	body, sender := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := st.Restore(t.Context(), body, func(*model.Node) {})
		ended <- err
	}()
	_, _ = sender.Write([]byte{0x28}) // which returns once the restore reads
	if err := st.Writable(t.Context()); err == nil || !strings.Contains(err.Error(), "being restored") {
		t.Errorf("a change during the restore: %v", err)
	}
	_ = sender.Close()
	if <-ended == nil {
		t.Error("one byte was restored")
	}
	must(t, st.Writable(t.Context()))
}
