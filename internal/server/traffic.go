package server

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// turnLength is how long an answer keeps others waiting. One that takes longer is waiting for ClickHouse, or is slow,
	// and must not hold up the quick ones.
	turnLength = 20 * time.Millisecond
	// quietAfter is how long after a change the next one is no longer expected at once.
	quietAfter = 100 * time.Millisecond
)

// traffic knows the changes and queries under way, so that changes come first, queries next and idle work last.
type traffic struct {
	changes, queries atomic.Int64
	// turns admit queries in order while a change is under way. Go shares the cores among goroutines, so each further
	// client would otherwise slow a load down.
	turns slots
	// changed has a token once a change has ended.
	changed chan struct{}
	// interrupt ends the idle work.
	interrupt atomic.Pointer[context.CancelFunc]
}

func newTraffic() *traffic {
	return &traffic{turns: make(slots, max(runtime.GOMAXPROCS(0)/2, 1)), changed: make(chan struct{}, 1)}
}

func (t *traffic) beginChange() (end func()) {
	t.changes.Add(1)
	if interrupt := t.interrupt.Load(); interrupt != nil {
		(*interrupt)()
	}
	return func() {
		t.changes.Add(-1)
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
}

// changing counts a handler's requests as changes.
func (t *traffic) changing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer t.beginChange()()
		next.ServeHTTP(w, r)
	})
}

func (t *traffic) beginQuery(ctx context.Context) (end func()) {
	t.queries.Add(1)
	if t.changes.Load() == 0 || !t.turns.take(ctx) {
		return func() { t.queries.Add(-1) }
	}
	free := sync.OnceFunc(t.turns.free)
	timer := time.AfterFunc(turnLength, free)
	return func() {
		timer.Stop()
		free()
		t.queries.Add(-1)
	}
}

// whileIdle calls work soon after each change, and every few seconds, until ctx ends. The next change cancels it.
func (t *traffic) whileIdle(ctx context.Context, work func(context.Context)) {
	for wait := quietAfter; ; {
		select {
		case <-ctx.Done():
			return
		case <-t.changed:
			wait = quietAfter
		case <-time.After(wait):
			wait = 2 * time.Second // runs also complete without a request
			idle, interrupt := context.WithCancel(ctx)
			t.interrupt.Store(&interrupt)
			if t.changes.Load() == 0 {
				work(idle)
			}
			interrupt()
		}
	}
}

// yield waits until no query is under way, but no longer than a second.
func (t *traffic) yield(ctx context.Context) {
	for range time.Second / turnLength {
		if t.queries.Load() == 0 || ctx.Err() != nil {
			return
		}
		time.Sleep(turnLength)
	}
}
