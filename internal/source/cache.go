package source

import (
	"context"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

const (
	maxCachedBytes = 128 << 20
	// entryBytes is about what an entry takes besides its value.
	entryBytes = 512
)

type entry struct {
	value any
	err   error
	size  int
}

var (
	results = otter.Must(&otter.Options[string, entry]{
		MaximumWeight: maxCachedBytes,
		Weigher:       func(_ string, e entry) uint32 { return uint32(e.size + entryBytes) },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[string, entry]) time.Duration {
			if e.Value.err != nil {
				return time.Minute // a busy machine may have been the cause
			}
			return time.Hour
		}),
	})
	// computing is used instead of the cache's loaders, which would fail all who wait when the first one leaves.
	computing locks
)

func keyOf(file *record.Source) string { return file.SHA256 + " " + file.MediaType }

// cached computes something once, however many ask at a time. It also remembers what is wrong with a file.
func cached[T any](ctx context.Context, key string, compute func() (value T, size int, err error)) (none T, _ error) {
	waiting, cancel := context.WithTimeoutCause(ctx, longestWait, errBusy)
	defer cancel()
	unlock, err := computing.lock(waiting, key)
	if err != nil {
		return none, err
	}
	defer unlock()
	e, found := results.GetIfPresent(key)
	if !found {
		value, size, err := compute()
		e = entry{value: value, size: size}
		if err != nil {
			e = entry{value: none, err: err}
		}
		if err == nil || ctx.Err() == nil && (fault.Is(err, fault.BadInput) || fault.Is(err, fault.LimitExceeded)) {
			results.Set(key, e)
		}
	}
	return e.value.(T), e.err
}

// locks has one for each key. Those who wait get it in the order in which they came.
type locks struct {
	mu   sync.Mutex
	keys map[string]*keyLock
}

type keyLock struct {
	held  chan struct{}
	users int
}

func (l *locks) lock(ctx context.Context, key string) (unlock func(), err error) {
	held := l.count(key, 1)
	select {
	case held <- struct{}{}:
		return func() {
			<-held
			l.count(key, -1)
		}, nil
	case <-ctx.Done():
		l.count(key, -1)
		return nil, context.Cause(ctx)
	}
}

// count changes the number of a lock's users, and forgets a lock that has none.
func (l *locks) count(key string, change int) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys == nil {
		l.keys = map[string]*keyLock{}
	}
	if l.keys[key] == nil {
		l.keys[key] = &keyLock{held: make(chan struct{}, 1)}
	}
	lock := l.keys[key]
	lock.users += change
	if lock.users == 0 {
		delete(l.keys, key)
	}
	return lock.held
}
