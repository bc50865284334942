package extractor

import (
	"context"
	"sync"
	"time"
)

// throttle fits an extractor's calls to its provider's rate limit, over all runs. A limit halves the calls at once,
// and each round of answers adds one again.
type throttle struct {
	most int

	mu       sync.Mutex
	allowed  float64
	inFlight int
	// halved is when allowed last fell. The calls that were under way then met the same limit, and do not halve it again.
	halved, pausedUntil, lastAnswer time.Time
	// changed is closed and replaced whenever a call ends.
	changed chan struct{}
}

func newThrottle(concurrency int) *throttle {
	return &throttle{most: concurrency, allowed: float64(concurrency), changed: make(chan struct{})}
}

// enter waits for a call's turn, which leave must end.
func (t *throttle) enter(ctx context.Context) error {
	for ctx.Err() == nil {
		t.mu.Lock()
		pause := time.Until(t.pausedUntil)
		changed := t.changed
		free := pause <= 0 && t.inFlight < int(t.allowed)
		if free {
			t.inFlight++
		}
		t.mu.Unlock()
		if free {
			return nil
		}
		var pauseOver <-chan time.Time
		if pause > 0 {
			pauseOver = time.After(pause)
		}
		select {
		case <-changed:
		case <-pauseOver:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// leave ends a call. Its failure is nil if it was answered. A wait that is longer than longestWait is not begun.
func (t *throttle) leave(started time.Time, f *failure, longestWait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	switch {
	case f == nil:
		t.lastAnswer = now
		t.allowed = min(t.allowed+1/t.allowed, float64(t.most))
	case f.kind == rateLimited:
		if started.After(t.halved) {
			t.halved = now
			t.allowed = max(t.allowed/2, 1)
		}
		if until := now.Add(f.wait); f.wait <= longestWait && until.After(t.pausedUntil) {
			t.pausedUntil = until
		}
	}
	t.inFlight--
	close(t.changed)
	t.changed = make(chan struct{})
}

// silence returns how long no call has been answered, counting from since at the earliest.
func (t *throttle) silence(since time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return min(time.Since(since), time.Since(t.lastAnswer))
}
