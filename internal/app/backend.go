package app

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server"
)

func (a *App) openBackend(context.Context, *clickhouse.Options, string) (server.Backend, error) {
	return server.Backend{}, fault.New(fault.Unavailable, "the store is not connected yet")
}
