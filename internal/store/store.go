// Package store holds all SQL. ClickHouse has no transactions, so rows are written under a fresh batch id and
// count only once one insert into the catalog lists that batch.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/semaphore"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The default limits of a query that reads.
const (
	DefaultQueryTimeout = 30 * time.Second
	DefaultQueryMemory  = 2 << 30
)

// Config says where the store is and how it is used.
type Config struct {
	Options *clickhouse.Options
	// Cluster names the ClickHouse cluster to shard over; empty for one server.
	Cluster string
	// ReadOnly opens the store beside its writer.
	ReadOnly bool
	// Temporary gives up durability, for a store that is thrown away.
	Temporary bool
	// Yielding lets any other writer take over, for a store that is open only to reclaim space.
	Yielding bool
	// QueryTimeout and QueryMemory bound each query that reads; 0 takes the default.
	QueryTimeout time.Duration
	QueryMemory  int64
	Logger       *slog.Logger
}

// Store is the database. It is safe for concurrent use.
type Store struct {
	config Config
	conn   driver.Conn
	// shards is set on a cluster.
	shards   []driver.Conn
	database string
	log      *slog.Logger
	catalog  catalog
	lease    lease
	cache    cache
	// id tells this opening of the store from all others.
	id      string
	readers readers
	sweeper *semaphore.Weighted

	// alive ends at Close, which waits for the work in the background.
	alive      context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Rows are refused once the disk has less than keptFree, which leaves room for the commits that delete some.
const (
	freeSpaceSetting = "min_free_disk_bytes_to_perform_insert"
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
	"replace_running_query":         0,
	freeSpaceSetting:                keptFree,
	// Compiling gains little on these queries, and stalls the third use of each.
	"compile_expressions": 0, "compile_aggregate_expressions": 0, "compile_sort_description": 0,
	"log_queries": 0,
}

// Open connects, brings the tables up to date and, unless read-only, becomes the database's one writer.
func Open(ctx context.Context, config Config) (*Store, error) {
	config.QueryTimeout = cmp.Or(config.QueryTimeout, DefaultQueryTimeout)
	config.QueryMemory = cmp.Or(config.QueryMemory, DefaultQueryMemory)
	options := *config.Options
	options.Settings = clickhouse.Settings{}
	maps.Copy(options.Settings, config.Options.Settings)
	maps.Copy(options.Settings, sessionSettings)
	// A scoring worker reads on one connection while it inserts on another, so the pool must never be the limit.
	options.MaxOpenConns, options.MaxIdleConns = 512, 32
	options.ReadTimeout = 24 * time.Hour
	options.MaxCompressionBuffer = 256 << 10 // sends each large column as soon as it is encoded
	conn, err := clickhouse.Open(&options)
	if err != nil {
		return nil, translate(err)
	}
	s := &Store{
		config: config, conn: conn, database: options.Auth.Database, log: cmp.Or(config.Logger, slog.Default()), cache: newCache(),
		id: rand.Text(), sweeper: semaphore.NewWeighted(1), readers: readers{since: map[uint32]int{}},
		catalog: catalog{lastBatch: map[uint32]uint32{}, open: map[uint32]*flight{}},
	}
	s.alive, s.stop = context.WithCancel(context.Background())
	if err := s.prepare(ctx, options); err != nil {
		_ = s.Close()
		return nil, err
	}
	if !config.Yielding {
		s.background.Go(func() { s.upkeep(s.alive) })
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context, options clickhouse.Options) error {
	if len(options.Addr) > 1 {
		return fault.New(fault.BadInput, "the ClickHouse DSN must name one server, which keeps the catalog; `cluster` shards over more")
	}
	if err := s.checkServer(ctx, s.conn); err != nil {
		return err
	}
	if s.database == "" {
		if err := s.one(ctx, statement{name: "database", sql: "SELECT currentDatabase()"}, &s.database); err != nil {
			return err
		}
	}
	if s.config.Cluster != "" {
		if err := s.connectShards(ctx, options); err != nil {
			return err
		}
	}
	var err error
	if s.config.ReadOnly {
		err = s.announce(ctx)
	} else {
		err = s.holdLease(ctx, leaseWait)
	}
	if err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	_, err = s.Catalog(ctx)
	return err
}

// ReadOnly reports whether the store refuses writes.
func (s *Store) ReadOnly() bool { return s.config.ReadOnly }

// Ping reports whether ClickHouse answers, on every shard.
func (s *Store) Ping(ctx context.Context) error {
	for _, conn := range append([]driver.Conn{s.conn}, s.shards...) {
		if err := conn.Ping(ctx); err != nil {
			return translate(err)
		}
	}
	return nil
}

// Close gives up the connections and the right to write.
func (s *Store) Close() error {
	s.stop()
	s.background.Wait()
	if err := s.markTidy(); err != nil {
		s.log.Debug("the next start will look for space to reclaim", "error", err)
	}
	s.readers.notice.release()
	s.lease.Load().release()
	err := s.conn.Close()
	for _, conn := range s.shards {
		err = errors.Join(err, conn.Close())
	}
	return err
}
