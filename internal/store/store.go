// Package store writes and keeps all data. ClickHouse has no transactions, so rows are written under a fresh batch id and
// count only once one insert into the catalog lists that batch.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/semaphore"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

var errReadOnly = fault.New(fault.Forbidden, "this server is read-only; send changes to the server that writes")

// Config says where the store is and how it is used.
type Config struct {
	Options *clickhouse.Options
	// Cluster names the ClickHouse cluster to shard over; empty for one server.
	Cluster string
	// ReadOnly opens the store beside its writer.
	ReadOnly bool
	// Embedded says that the ClickHouse is ours alone, and ends with us.
	Embedded bool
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
	// Reader has the queries.
	*query.Reader

	config  Config
	db      *db.DB
	log     *slog.Logger
	catalog catalog
	lease   lease
	// id tells this opening of the store from all others.
	id      string
	readers readers
	sweeper *semaphore.Weighted
	merges  mergeHold

	// alive ends at Close, which waits for the work in the background.
	alive      context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open connects, brings the tables up to date and, unless read-only, becomes the database's one writer.
func Open(ctx context.Context, config Config) (*Store, error) {
	log := cmp.Or(config.Logger, slog.Default())
	connection, err := db.Open(ctx, db.Config{
		Options: config.Options, Cluster: config.Cluster, QueryTimeout: config.QueryTimeout, QueryMemory: config.QueryMemory, Logger: log,
	})
	if err != nil {
		return nil, err
	}
	s := &Store{
		Reader: query.NewReader(connection), config: config, db: connection, log: log,
		id: rand.Text(), sweeper: semaphore.NewWeighted(1), readers: readers{since: map[uint32]int{}},
		merges:  mergeHold{blocks: map[uint32]map[string]int{}},
		catalog: catalog{lastBatch: map[uint32]uint32{}, open: map[uint32]*openBatch{}},
	}
	s.alive, s.stop = context.WithCancel(context.Background())
	if err := s.prepare(ctx); err != nil {
		_ = s.Close()
		return nil, err
	}
	if !config.Yielding {
		s.background.Go(func() { s.upkeep(s.alive) })
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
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
func (s *Store) Ping(ctx context.Context) error { return s.db.Ping(ctx) }

// Close gives up the connections and the right to write.
func (s *Store) Close() error {
	s.stop()
	s.background.Wait()
	if err := s.markTidy(); err != nil {
		s.log.Debug("the next start will look for space to reclaim", "error", err)
	}
	s.readers.notice.release()
	s.lease.Load().release()
	return s.db.Close()
}
