package app

import (
	"encoding/json"
	"net/http"

	"github.com/fieldscore/fieldscore/internal/evaluation"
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

func serveRestore(service *evaluation.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		nodes, err := service.Restore(r.Context(), r.Body)
		if err != nil {
			respond.Error(w, r, err)
			return
		}
		runs := 0
		for _, node := range nodes {
			runs += len(node.Runs)
		}
		w.Header().Set("Content-Type", respond.JSON)
		_ = json.NewEncoder(w).Encode(map[string]int{"nodes": len(nodes), "runs": runs})
	}
}
