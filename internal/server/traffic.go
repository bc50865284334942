package server

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	// turnLength is how long an answer keeps others waiting. One that takes longer is waiting for ClickHouse, or is slow,
	// and must not hold up the quick ones.
	turnLength = 20 * time.Millisecond
	// An operation is quick if its last answer took less than quickAnswer.
	quickAnswer = 2 * time.Millisecond
	// quietAfter is how long after a job the next one is no longer expected at once.
	quietAfter = 100 * time.Millisecond
)

// traffic shares the cores among queries, idle work and jobs, which are mutations, uploads and downloads.
type traffic struct {
	jobs, queries atomic.Int64
	// turns admit queries in order while a job is under way. Go shares the cores among goroutines, so each further
	// client would otherwise slow a load down. Quick operations have turns of their own.
	turns, quickTurns slots
	// quick has the hashes of some of those, each at its remainder.
	quick [256]atomic.Uint64
	// jobEnded has a token once a job has ended.
	jobEnded chan struct{}
	// interrupt ends the idle work.
	interrupt atomic.Pointer[context.CancelFunc]
}

func newTraffic() *traffic {
	half := max(runtime.GOMAXPROCS(0)/2, 1)
	return &traffic{turns: make(slots, half), quickTurns: make(slots, half), jobEnded: make(chan struct{}, 1)}
}

func (t *traffic) beginJob() (end func()) {
	t.jobs.Add(1)
	if interrupt := t.interrupt.Load(); interrupt != nil {
		(*interrupt)()
	}
	return func() {
		t.jobs.Add(-1)
		select {
		case t.jobEnded <- struct{}{}:
		default:
		}
	}
}

// asJob counts a handler's requests as jobs.
func (t *traffic) asJob(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer t.beginJob()()
		next.ServeHTTP(w, r)
	})
}

// beginQuery waits for the turn of an operation, which it knows by its text.
func (t *traffic) beginQuery(ctx context.Context, operation string) (end func()) {
	t.queries.Add(1)
	hash := xxh3.HashString(operation)
	known := &t.quick[hash%uint64(len(t.quick))]
	turns := t.turns
	if known.Load() == hash {
		turns = t.quickTurns
	}
	endTurn := func() {}
	if t.jobs.Load() > 0 && turns.take(ctx) {
		endTurn = sync.OnceFunc(turns.free)
		time.AfterFunc(turnLength, endTurn)
	}
	began := time.Now()
	return func() {
		endTurn()
		t.queries.Add(-1)
		if time.Since(began) < quickAnswer {
			known.Store(hash)
		} else {
			known.CompareAndSwap(hash, 0)
		}
	}
}

// whileIdle calls work soon after each job, and every few seconds, until ctx ends. The next job cancels it.
func (t *traffic) whileIdle(ctx context.Context, work func(context.Context)) {
	for wait := quietAfter; ; {
		select {
		case <-ctx.Done():
			return
		case <-t.jobEnded:
			wait = quietAfter
		case <-time.After(wait):
			wait = 2 * time.Second // runs also complete without a request
			idle, interrupt := context.WithCancel(ctx)
			t.interrupt.Store(&interrupt)
			if t.jobs.Load() == 0 {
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
