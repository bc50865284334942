package durability_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store"
)

// lossyConn breaks for its client when the rows of a run's commit are sent. ClickHouse gets them late, or never.
type lossyConn struct {
	net.Conn
	armed   *atomic.Bool
	deliver bool
	held    []byte
	broken  atomic.Bool
}

func (c *lossyConn) Write(b []byte) (int, error) {
	if !c.broken.Load() && (!bytes.Contains(b, []byte(`"status":"COMPLETED"`)) || !c.armed.CompareAndSwap(true, false)) {
		return c.Conn.Write(b)
	}
	c.broken.Store(true)
	c.held = append(c.held, b...)
	return len(b), nil
}

func (c *lossyConn) Read(b []byte) (int, error) {
	if c.broken.Load() {
		return 0, io.ErrUnexpectedEOF
	}
	return c.Conn.Read(b)
}

func (c *lossyConn) Close() error {
	if !c.broken.Load() {
		return c.Conn.Close()
	}
	time.AfterFunc(300*time.Millisecond, func() {
		if c.deliver {
			_, _ = c.Conn.Write(c.held)
			_ = c.SetReadDeadline(time.Now().Add(5 * time.Second))
			_, _ = io.Copy(io.Discard, c.Conn)
		}
		_ = c.Conn.Close()
	})
	return nil
}

func TestACommitWhoseAnswerIsLostIsReportedAsItEnded(t *testing.T) {
	t.Parallel()
	for name, lands := range map[string]bool{"late": true, "never": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var armed atomic.Bool
			database := enginetest.Options(t)
			dial := database.DialContext
			database.DialContext = func(ctx context.Context, address string) (net.Conn, error) {
				conn, err := dial(ctx, address)
				return &lossyConn{Conn: conn, armed: &armed, deliver: lands}, err
			}
			s, twin := apptest.Start(t, on(database)), apptest.Start(t)
			lost, next := evaluate("n", invoices(0, 1, 12), invoices(1, 1, 12)), evaluate("n", invoices(2, 1, 11), invoices(3, 1, 11))
			armed.Store(true)
			err := lost.send(t.Context(), s.URL)
			if armed.Load() || (err == nil) != lands || !lands && !strings.Contains(err.Error(), "cannot be reached; try again") {
				t.Fatalf("the answer was lost: %v; the error is %v", !armed.Load(), err)
			}
			if lands {
				apply(t, twin, lost)
			}
			apply(t, s, next)
			apply(t, twin, next)
			s.Restart(t)
			wantStates(t, s, statesOf(t, twin))
			db, tidy := connect(t, database), connect(t, twin.Config().Database).rows()
			eventually(t, "what did not land is swept", func() bool { return db.rows() == tidy })
		})
	}
}

func TestAnInterruptedRunFailsAndKeepsItsBatches(t *testing.T) {
	t.Parallel()
	v, twin := &victim{dir: t.TempDir()}, apptest.Start(t)
	v.start(t)
	defer v.kill()
	for _, s := range []*apptest.Server{&v.Server, twin} {
		apply(t, s, evaluate("n", invoices(0, 1, 20), invoices(1, 1, 20)), mutation("n", startBatches), addPredictions("n", 2, invoices(2, 1, 12)))
	}
	v.kill()
	v.start(t)
	if got := statusOf(t, &v.Server, "n", 2); got.Status != "FAILED" || !strings.Contains(got.Error, "the server stopped") {
		t.Errorf("the run is %+v", got)
	}
	wantStates(t, &v.Server, statesOf(t, twin))

	apply(t, &v.Server, mutation("n", resume+`(node: $node, number: 2) { number }`))
	for _, s := range []*apptest.Server{&v.Server, twin} {
		apply(t, s, addPredictions("n", 2, invoices(2, 10, 20)), mutation("n", `finishRun(node: $node, number: 2) { number }`))
	}
	wantStates(t, &v.Server, statesOf(t, twin))
}

func TestTheLeaseIsTakenBackWhenClickHouseRestarts(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, apptest.WithOwnEngine())
	e := s.App.Engine()
	must(t, syscall.Kill(e.PID(), syscall.SIGKILL))
	eventually(t, "the engine is back", func() bool { return e.Restarts() == 1 })
	db := connect(t, e.Options())
	eventually(t, "the lease is held", func() bool { return db.count("system.processes WHERE query_id LIKE '%/writer'") == 1 })
	if _, err := store.Open(t.Context(), store.Config{Options: e.Options()}); !fault.Is(err, fault.Conflict) {
		t.Errorf("a second writer: %v", err)
	}
}

func TestAWriterThatWasOvertakenCommitsNothingOfBefore(t *testing.T) {
	t.Parallel()
	database := enginetest.Options(t)
	first := open(t, store.Config{Options: database, Yielding: true})
	node, batch := writeDocument(t, first)
	defer first.EndBatch(batch)

	second := open(t, store.Config{Options: database})
	reclaim(t, second)
	commit := func() error {
		_, err := first.Edit(t.Context(), node, func(n *model.Node) error {
			n.ID, n.Dataset.Batches = node, n.Dataset.Batches.With(batch)
			return nil
		})
		return err
	}
	eventually(t, "the first knows that it has no lease", func() bool { return fault.Is(first.Writable(t.Context()), fault.Conflict) })
	must(t, second.Close())
	if err := commit(); !errors.Is(err, store.ErrOvertaken) {
		t.Errorf("committing a batch that the other writer has swept: %v", err)
	}
}
