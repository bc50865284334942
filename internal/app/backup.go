package app

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

func serveBackup(service *evaluation.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		backup, err := service.Store.Backup(r.Context())
		if err != nil {
			respond.Error(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/zstd")
		w.Header().Set("Content-Disposition", `attachment; filename="fieldscore.tar.zst"`)
		if r.Method == http.MethodHead {
			return
		}
		if err := backup.Write(r.Context(), w); err != nil {
			_ = respond.Present(r.Context(), err) // for the log
			panic(http.ErrAbortHandler)           // a cut connection tells the client that the file is not whole
		}
	}
}

// restorer loads backups. The store refuses writes while it restores, so all that a client could delay is done before.
type restorer struct {
	service *evaluation.Service
	tempDir string
}

func (r restorer) restore(ctx context.Context, body io.Reader) (nodes, runs int, err error) {
	catalog, err := r.service.Store.Catalog(ctx)
	if err != nil {
		return 0, 0, err
	}
	if len(catalog) > 0 {
		return 0, 0, fault.New(fault.Conflict,
			"the store already has %s, and a backup is restored only into an empty one; name another with `data` or `clickhouse`", format.Plural(len(catalog), "node"))
	}
	backup, err := receive(body, r.tempDir)
	if err != nil {
		return 0, 0, err
	}
	defer backup.Close()
	// This waits for the downloads of deleted nodes that are still under way.
	if err := r.service.Store.Reclaim(ctx, func(context.Context) error { return nil }); err != nil {
		return 0, 0, err
	}
	restored, err := r.service.Restore(ctx, backup)
	for _, node := range restored {
		runs += len(node.Runs)
	}
	return len(restored), runs, err
}

// receive copies a backup into a file that has no name, and so is gone once it is closed.
func receive(body io.Reader, dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "restore-")
	if err != nil {
		return nil, notReceived(err)
	}
	_ = os.Remove(file.Name()) // the folder goes with the server in any case
	_, err = io.Copy(file, body)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		_ = file.Close()
		return nil, notReceived(err)
	}
	return file, nil
}

func notReceived(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.Wrap(err, fault.StorageFull, "the server's data folder has no room for a copy of the backup; nothing was restored")
	}
	if _, ofTheFile := errors.AsType[*fs.PathError](err); ofTheFile {
		return err
	}
	return fault.Wrap(err, fault.BadInput, "the backup is cut short; nothing was restored")
}
