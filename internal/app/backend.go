package app

import (
	"cmp"
	"context"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fieldscore/fieldscore/graph"
	"github.com/fieldscore/fieldscore/internal/demo"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/export"
	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/server"
	"github.com/fieldscore/fieldscore/internal/store"
)

// openBackend opens the store and builds on it all that the server serves.
func (a *App) openBackend(ctx context.Context, database *clickhouse.Options, tempDir string) (server.Backend, error) {
	service, err := a.openService(ctx, database, tempDir)
	if err != nil {
		return server.Backend{}, err
	}
	if a.config.Demo {
		if err := demo.Load(ctx, service); err != nil {
			return server.Backend{}, err
		}
	}
	if a.lasting {
		a.store.ReclaimInBackground()
	}
	backend := server.Backend{
		Schema:         graph.NewSchema(service),
		Hold:           a.store.Hold,
		SaveUpload:     service.SaveUpload,
		LinkUpload:     service.LinkUpload,
		MaxUploadBytes: cmp.Or(int64(a.config.Limits.MaxUploadSize), input.DefaultMaxUploadBytes),
		OpenSource:     service.OpenSource,
		Exports:        export.Handler(service),
		Backup:         serveBackup(service),
		Restore:        restorer{service, tempDir}.restore,
		Ping:           a.store.Ping,
	}
	if a.lasting && !a.config.ReadOnly {
		backend.Idle = (&preparer{store: a.store, log: a.logger, tried: map[uint32]string{}}).work
	}
	if a.engine != nil {
		backend.Collectors = append(backend.Collectors, prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "fieldscore_engine_restarts_total", Help: "Times that the embedded ClickHouse died and was started again.",
		}, func() float64 { return float64(a.engine.Restarts()) }))
	}
	return backend, nil
}

func (a *App) openService(ctx context.Context, database *clickhouse.Options, tempDir string) (*evaluation.Service, error) {
	c := a.config
	var extractors []*extractor.Extractor
	for _, settings := range c.Extractors {
		e, err := extractor.New(settings)
		if err != nil {
			return nil, err
		}
		extractors = append(extractors, e)
	}
	st, err := store.Open(ctx, store.Config{
		Options: database, Cluster: c.Cluster, ReadOnly: c.ReadOnly, Temporary: c.Temporary, Embedded: a.engine != nil,
		QueryTimeout: cmp.Or(c.Limits.MaxQueryTime, server.DefaultQueryTime), QueryMemory: int64(c.Limits.MaxQueryMemory), Logger: a.logger,
	})
	if err != nil {
		return nil, err
	}
	a.store = st
	a.onClose(st.Close)
	service, err := evaluation.New(ctx, st, evaluation.Config{
		TempDir: tempDir, Extractors: extractors, Logger: a.logger,
		Limits: evaluation.Limits{
			MaxRowPairs: c.Limits.MaxRowPairs, MaxCells: c.Limits.MaxCells, MaxJudgedPairs: c.Limits.MaxJudgedPairs,
			Limits: input.Limits{
				MaxDocumentBytes: int64(c.Limits.MaxDocumentSize),
				MaxUploadBytes:   int64(c.Limits.MaxUploadSize),
				MaxDepth:         c.Limits.MaxDepth,
				MaxFields:        c.Limits.MaxFields,
			},
		},
	})
	if err != nil {
		return nil, err
	}
	a.onClose(service.Close)
	return service, nil
}
