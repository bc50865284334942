package durability_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/fault"
)

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=112m"); err != nil {
		t.Skipf("a small disk cannot be mounted here: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	s := apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) { c.Data = dir })
	wantFull := func(err error) {
		t.Helper()
		if answer, _ := errors.AsType[client.Error](err); answer.Extensions.Code != fault.StorageFull || !strings.Contains(answer.Message, "disk is full") {
			t.Fatalf("got %s: %v", answer.Extensions.Code, err)
		}
	}
	run := evaluate("kept", invoices(0, 1, 20), invoices(1, 1, 20))
	apply(t, s, run, evaluate("large", invoices(0, 1, 20), invoices(1, 1, 20)))

	// The store fills the disk itself, and can still delete.
	var err error
	for i := 1; err == nil; i++ {
		err = attach("large", fmt.Sprint("d", i), noise(byte(i), 12<<20)).send(t.Context(), s.URL)
	}
	wantFull(err)
	apply(t, s, mutation("large", deleteNode))
	eventually(t, "the space is free again", func() bool {
		var disk syscall.Statfs_t
		return syscall.Statfs(dir, &disk) == nil && disk.Bavail*uint64(disk.Bsize) > 105<<20
	})
	apply(t, s, run)
	want := statesOf(t, s)

	// Something else fills it to the last byte.
	filler, err := os.Create(filepath.Join(dir, "filler"))
	must(t, err)
	fill := func() {
		for _, size := range []int{1 << 20, 1 << 12} {
			for err = nil; err == nil; {
				_, err = filler.Write(make([]byte, size))
			}
		}
	}
	fill()
	wantFull(run.send(t.Context(), s.URL))
	wantFull(mutation("kept", `tagDocuments(node: $node, ids: ["d1"], add: ["scan"]) { updated }`).send(t.Context(), s.URL))
	wantFull(mutation("kept", deleteNode).send(t.Context(), s.URL))
	wantStates(t, s, want)
	wantStates(t, restoreInto(t, s), want)

	must(t, s.App.Close())
	fill()
	if started, err := app.Start(t.Context(), s.Config()); err == nil {
		must(t, started.Close())
	} else if !strings.Contains(strings.ToLower(err.Error()), "no space left") {
		t.Errorf("starting on a full disk: %v", err)
	}
	must(t, errors.Join(filler.Truncate(0), filler.Close()))
	s.Restart(t)
	wantStates(t, s, want)
	apply(t, s, run)
}
