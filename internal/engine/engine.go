// Package engine runs ClickHouse as a child of this program, behind the same driver as any ClickHouse server.
//
// The child is this program's own executable, which loads chDB (see RunIfChild). It listens on loopback,
// admits one user with a random password, is restarted if it dies, and never outlives its parent.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Engine is a running ClickHouse.
type Engine struct {
	config  Config
	library string
	lock    *flock.Flock
	stop    context.CancelFunc
	stopped chan struct{}

	mu       sync.Mutex
	current  *process
	replaced chan struct{} // closed when current changes
	restarts int
}

// Start runs an engine on a folder, until Close. The context bounds only the start.
func Start(ctx context.Context, config Config) (*Engine, error) {
	library, err := Library(ctx, config.Progress)
	if err != nil {
		return nil, err
	}
	config.Password = cmp.Or(config.Password, rand.Text())
	config.MaxMemory = cmp.Or(config.MaxMemory, DefaultMaxMemory)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.Dir, err = PrivateDir(config.Dir)
	if err != nil {
		return nil, err
	}

	e := &Engine{
		config: config, library: library, lock: flock.New(filepath.Join(config.Dir, "engine.lock")),
		stopped: make(chan struct{}), replaced: make(chan struct{}),
	}
	if free, err := e.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, fault.New(fault.Conflict, "another process runs ClickHouse on %s", config.Dir)
	}
	// A start fails for a moment if the port was taken since it was picked, or the engine of a killed parent is still dying.
	e.current, err = e.launch(ctx, backoff.WithMaxTries(5))
	if err != nil {
		_ = e.lock.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fault.Wrap(err, fault.Unavailable, "the embedded ClickHouse did not start: %v", err)
	}
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	go e.supervise(ctx, e.current)
	return e, nil
}

// PrivateDir creates a folder if need be, closes it to other users, and returns its absolute path.
func PrivateDir(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	if err == nil {
		err = os.Chmod(path, 0o700)
	}
	if err != nil {
		return "", fault.Wrap(err, fault.BadInput, "cannot use %s as a data folder: %v", dir, errors.Unwrap(err))
	}
	return path, nil
}

func (e *Engine) launch(ctx context.Context, options ...backoff.RetryOption) (*process, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, Multiplier: 2, MaxInterval: 5 * time.Second}
	return backoff.Retry(ctx, func() (*process, error) { return launch(ctx, e.config, e.library) },
		append(options, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))...)
}

func (e *Engine) supervise(ctx context.Context, p *process) {
	defer close(e.stopped)
	for {
		select {
		case <-ctx.Done():
			p.kill()
			return
		case <-p.exited:
		}
		e.config.Logger.Warn("the engine died and is being restarted", "cause", p.cause())
		var err error
		p, err = e.launch(ctx, backoff.WithNotify(func(err error, _ time.Duration) {
			e.config.Logger.Error("the engine did not restart", "cause", err)
		}))
		if err != nil {
			return
		}
		e.mu.Lock()
		close(e.replaced)
		e.current = p
		e.replaced = make(chan struct{})
		e.restarts++
		e.mu.Unlock()
	}
}

// Options connects to Database. They stay valid when the engine restarts: a new connection waits for it.
func (e *Engine) Options() *clickhouse.Options {
	p, _ := e.process()
	return &clickhouse.Options{
		Addr:        []string{p.address},
		Auth:        clickhouse.Auth{Database: Database, Username: user, Password: e.config.Password},
		Compression: &clickhouse.Compression{Method: clickhouse.CompressionNone},
		DialContext: e.dial,
	}
}

func (e *Engine) dial(ctx context.Context, _ string) (net.Conn, error) {
	patience := time.After(10 * time.Second)
	for {
		p, replaced := e.process()
		var dialer net.Dialer
		select {
		case <-p.exited: // its port may be someone else's by now
		default:
			if conn, err := dialer.DialContext(ctx, "tcp", p.address); err == nil {
				return conn, nil
			}
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-e.stopped:
			return nil, fault.New(fault.Unavailable, "the embedded ClickHouse has stopped")
		case <-patience:
			return nil, fault.New(fault.Unavailable, "the embedded ClickHouse is not running; the server's log has the cause")
		}
	}
}

func (e *Engine) process() (*process, <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.current, e.replaced
}

// AwaitIdle returns once the engine has done the work that only a running one does: merging parts, and removing the
// files of those that it has replaced.
func (e *Engine) AwaitIdle(ctx context.Context) error {
	conn, err := clickhouse.Open(e.Options())
	if err != nil {
		return err
	}
	defer conn.Close()
	// The engine learns of such files only a moment after its start, so one quiet look is not enough.
	for quiet := 0; quiet < 3; quiet++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
		var busy uint64
		err := conn.QueryRow(ctx, `SELECT count() FROM (
			SELECT 1 FROM system.parts WHERE NOT active OR rows = 0 UNION ALL SELECT 1 FROM system.merges)`).Scan(&busy)
		if err != nil {
			return err
		}
		if busy > 0 {
			quiet = -1
		}
	}
	return nil
}

// PID returns the id of the engine's latest process.
func (e *Engine) PID() int {
	p, _ := e.process()
	return p.cmd.Process.Pid
}

// Restarts counts how often the engine died and was started again.
func (e *Engine) Restarts() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.restarts
}

// Close stops the engine and returns when its process is gone.
func (e *Engine) Close() error {
	e.stop()
	<-e.stopped
	return e.lock.Close()
}
