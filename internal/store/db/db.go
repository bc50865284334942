// Package db is the connection to ClickHouse, on one server or on shards. Every statement passes here and gets its limits.
package db

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The default limits of a query that reads.
const (
	DefaultQueryTimeout = 30 * time.Second
	DefaultQueryMemory  = 2 << 30
)

// Config says where ClickHouse is and how it is used.
type Config struct {
	Options *clickhouse.Options
	// Cluster names the ClickHouse cluster to shard over; empty for one server.
	Cluster string
	// QueryTimeout and QueryMemory bound each query that reads; 0 takes the default.
	QueryTimeout time.Duration
	QueryMemory  int64
	Logger       *slog.Logger
}

// DB is safe for concurrent use.
type DB struct {
	config Config
	conn   driver.Conn
	// shards is set on a cluster.
	shards   []*DB
	database string
	cache    cache
	// remembers is set by Remembering.
	remembers bool
	// pushesConditions says that the server has the setting pushConditions.
	pushesConditions bool
}

// Rows are refused once the disk has less than keptFree, which leaves room for the commits that delete some.
const (
	FreeSpaceSetting = "min_free_disk_bytes_to_perform_insert"
	keptFree         = 64 << 20
)

// sessionSettings pins what differs between the embedded engine and a stock server, or would make a figure wrong.
var sessionSettings = clickhouse.Settings{
	"async_insert":                  0,
	"mutations_sync":                1,
	"distributed_foreground_insert": 1,
	"skip_unavailable_shards":       0,
	"distributed_product_mode":      "global",
	"join_use_nulls":                0,
	"use_query_cache":               0,
	"max_query_size":                64 << 20, // lists of ids
	"precise_float_parsing":         1,
	"replace_running_query":         0,
	FreeSpaceSetting:                keptFree,
	// Compiling gains little on these queries, and stalls the third use of each.
	"compile_expressions": 0, "compile_aggregate_expressions": 0, "compile_sort_description": 0,
	"log_queries": 0,
}

// Open connects to a ClickHouse that can hold a store.
func Open(ctx context.Context, config Config) (*DB, error) {
	if len(config.Options.Addr) > 1 {
		return nil, fault.New(fault.BadInput, "the ClickHouse DSN must name one server, which keeps the catalog; `cluster` shards over more")
	}
	config.QueryTimeout = cmp.Or(config.QueryTimeout, DefaultQueryTimeout)
	config.QueryMemory = cmp.Or(config.QueryMemory, DefaultQueryMemory)
	options := *config.Options
	options.Settings = clickhouse.Settings{}
	maps.Copy(options.Settings, config.Options.Settings)
	maps.Copy(options.Settings, sessionSettings)
	// A scoring worker reads on one connection while it inserts on another, so the pool must never be the limit.
	options.MaxOpenConns = 512
	options.MaxIdleConns = 32
	options.ReadTimeout = 24 * time.Hour
	options.MaxCompressionBuffer = 256 << 10 // sends each large column as soon as it is encoded
	conn, err := clickhouse.Open(&options)
	if err != nil {
		return nil, translate(err)
	}
	d := &DB{config: config, conn: conn, database: options.Auth.Database, cache: newCache()}
	err = d.checkServer(ctx)
	if err == nil && d.database == "" {
		err = d.One(ctx, Statement{Name: "database", SQL: "SELECT currentDatabase()"}, &d.database)
	}
	if err == nil && config.Cluster != "" {
		err = d.connectShards(ctx, options)
	}
	if err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}

// Database returns the database's name.
func (d *DB) Database() string { return d.database }

// QueryMemory returns the limit of a query that reads.
func (d *DB) QueryMemory() int64 { return d.config.QueryMemory }

// Ping reports whether ClickHouse answers, on every shard.
func (d *DB) Ping(ctx context.Context) error {
	for _, server := range append([]*DB{d}, d.shards...) {
		if err := server.conn.Ping(ctx); err != nil {
			return translate(err)
		}
	}
	return nil
}

// Close gives up the connections.
func (d *DB) Close() error {
	err := d.conn.Close()
	for _, shard := range d.shards {
		err = errors.Join(err, shard.Close())
	}
	return err
}
