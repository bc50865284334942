package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// maxDownloads is how many exports and backups are sent at once. Each takes memory, here and in ClickHouse.
const maxDownloads = 8

// pool is something that requests wait for, and keep while their response is sent.
type pool struct {
	*semaphore.Weighted
	waiting atomic.Int64
}

func newPool(size int64) *pool { return &pool{Weighted: semaphore.NewWeighted(size)} }

// take waits for a share, and reports false if ctx ends first.
func (p *pool) take(ctx context.Context, share int64) bool {
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	if p.Acquire(ctx, share) != nil {
		return false
	}
	connectionOf(ctx).holds.Store(p)
	return true
}

// inTurn serves each request with one share of the pool.
func (p *pool) inTurn(next http.Handler) http.Handler {
	return failing(func(w http.ResponseWriter, r *http.Request) error {
		if !p.take(r.Context(), 1) {
			return context.Cause(r.Context())
		}
		defer p.Release(1)
		next.ServeHTTP(w, r)
		return nil
	})
}

// connection gives up on a client that has stopped reading, since its response holds memory and stored rows.
type connection struct {
	*net.TCPConn
	stallTime time.Duration
	// holds is the pool that it last took from.
	holds atomic.Pointer[pool]
}

type connectionKey struct{}

func withConnection(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

func connectionOf(ctx context.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

// Write closes the connection once the client has read nothing for stallTime. While others wait for what the client
// holds, a sixtieth of that time is enough.
func (c *connection) Write(b []byte) (int, error) {
	written := 0
	lastRead := time.Now()
	for {
		_ = c.SetWriteDeadline(time.Now().Add(c.stallTime / 60))
		n, err := c.TCPConn.Write(b[written:])
		written += n
		switch {
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return written, err
		case n > 0:
			lastRead = time.Now()
		case c.inTheWay() || time.Since(lastRead) > c.stallTime:
			_ = c.Close()
			return written, err
		}
	}
}

func (c *connection) inTheWay() bool {
	p := c.holds.Load()
	return p != nil && p.waiting.Load() > 0
}

// listener accepts connections that give up after stallTime.
type listener struct {
	*net.TCPListener
	stallTime time.Duration
}

func (l listener) Accept() (net.Conn, error) {
	c, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &connection{TCPConn: c, stallTime: l.stallTime}, nil
}
