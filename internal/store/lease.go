package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// claim is a query that never ends, under an id that ClickHouse lets run only once. No clock is involved, and the id
// is free again a moment after its holder dies. A nil claim is not held.
type claim struct {
	id     string
	cancel context.CancelFunc
	ended  chan struct{}
}

// queryID returns an id that only the servers of this database use.
func (s *Store) queryID(purpose string) string {
	return "fieldscore/" + s.db.Database() + "/" + purpose
}

// claim starts the query. Others can see its label in the query's text.
func (s *Store) claim(ctx context.Context, id, label string) (*claim, error) {
	held, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	rows, err := s.db.Begin(held, id, "SELECT sleepEachRow(0.1) AS "+label+" FROM numbers() WHERE NOT ignore(number)")
	if err != nil {
		cancel()
		return nil, err
	}
	c := &claim{id: id, cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		defer cancel()
		_ = rows.Close() // reads until the query ends
	}()
	return c, nil
}

func (c *claim) held() bool {
	if c == nil {
		return false
	}
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (c *claim) release() {
	if c != nil {
		c.cancel()
		<-c.ended
	}
}

// lease is the right to write.
type lease struct {
	atomic.Pointer[claim]
	// regained is when it was last taken after a loss. The catalog's lock guards it.
	regained time.Time
}

const (
	// leaseWait covers the time that ClickHouse needs to notice a dead holder.
	leaseWait = 2 * time.Second
	// yieldingLabel marks the lease of a store that any other writer may take it from.
	yieldingLabel = "yielding"
)

func (s *Store) isWriter() bool {
	return !s.config.ReadOnly && (s.config.Temporary || s.lease.Load().held())
}

// holdLease makes sure that this store is the writer. The caller holds the catalog's lock.
func (s *Store) holdLease(ctx context.Context, patience time.Duration) error {
	if s.config.ReadOnly {
		return errReadOnly
	}
	id, label := s.queryID("writer"), "writer"
	if s.config.Yielding {
		label = yieldingLabel
	}
	for deadline := time.Now().Add(patience); !s.isWriter(); time.Sleep(25 * time.Millisecond) {
		taken, err := s.claim(ctx, id, label)
		if err == nil {
			s.catalog.current.Store(nil) // another server may have written meanwhile
			if s.lease.Swap(taken) != nil {
				s.lease.regained = time.Now()
			}
		}
		if db.Exception(err) != proto.ErrQueryWithSameIDIsAlreadyRunning {
			return err
		}
		if time.Now().After(deadline) {
			return fault.New(fault.Conflict,
				"another fieldscore server is writing to this database; use it as the `server`, or start this one as `readOnly`")
		}
		p := &db.Params{}
		// Without the right to do this, the wait is all that is left.
		_ = s.db.Exec(ctx, db.Statement{Name: "end a sweeper's lease", Params: p,
			SQL: "KILL QUERY WHERE query_id = " + p.Bind(id) + " AND " + db.Contains(p, "query", yieldingLabel)})
	}
	return nil
}

// inTurn runs a statement once every earlier one that passed here has ended in ClickHouse, whichever process sent it.
// An insert gets its rows only after it has its turn, so one whose answer was lost cannot land after a later statement.
func (s *Store) inTurn(ctx context.Context, run func(context.Context) error) error {
	ctx = clickhouse.Context(ctx, clickhouse.WithQueryID(s.queryID("commit")))
	for deadline := time.Now().Add(commitTimeout); ; time.Sleep(2 * time.Millisecond) {
		err := run(ctx)
		if db.Exception(err) != proto.ErrQueryWithSameIDIsAlreadyRunning {
			return err
		}
		if time.Now().After(deadline) {
			return fault.Wrap(err, fault.Unavailable, "ClickHouse is still storing an earlier change; try again")
		}
	}
}
