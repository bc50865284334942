package store

import (
	"context"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// lease is the right to write. It is a query that never ends, under an id that ClickHouse lets run only once:
// no clock is involved, and it is free again a moment after its holder dies.
type lease struct {
	mu     sync.Mutex
	cancel context.CancelFunc
	ended  chan struct{}
}

const (
	leaseSQL = "SELECT sleepEachRow(0.1) FROM numbers() WHERE NOT ignore(number)"
	// leaseWait covers the time that ClickHouse needs to notice a dead holder.
	leaseWait = 2 * time.Second
)

// holdLease makes sure that this store is the writer. fresh says that it was not a moment ago.
func (s *Store) holdLease(ctx context.Context) (fresh bool, err error) {
	if s.config.ReadOnly {
		return false, errReadOnly
	}
	if s.config.Temporary {
		return false, nil
	}
	s.lease.mu.Lock()
	defer s.lease.mu.Unlock()
	if s.lease.ended != nil {
		select {
		case <-s.lease.ended:
		default:
			return false, nil
		}
	}
	for deadline := time.Now().Add(leaseWait); ; time.Sleep(25 * time.Millisecond) {
		err := s.takeLease(ctx)
		if exception(err) != proto.ErrQueryWithSameIDIsAlreadyRunning {
			return err == nil, translate(err)
		}
		if time.Now().After(deadline) {
			return false, fault.New(fault.Conflict,
				"another fieldscore server is writing to this database; use it with --server, or start this one with --read-only")
		}
	}
}

func (s *Store) takeLease(ctx context.Context) error {
	held, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	rows, err := s.conn.Query(clickhouse.Context(held,
		clickhouse.WithQueryID("fieldscore-writer-"+s.config.Options.Auth.Database), clickhouse.WithoutProfileEvents(),
		clickhouse.WithSettings(clickhouse.Settings{
			"max_block_size": 1, "max_threads": 1, "max_execution_time": 0, "replace_running_query": 0, "use_concurrency_control": 0,
		})), leaseSQL)
	if err != nil {
		cancel()
		return err
	}
	ended := make(chan struct{})
	s.lease.cancel, s.lease.ended = cancel, ended
	go func() {
		defer close(ended)
		defer cancel()
		_ = rows.Close() // reads until the query ends
	}()
	return nil
}

func (l *lease) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cancel != nil {
		l.cancel()
		<-l.ended
	}
}
