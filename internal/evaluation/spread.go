package evaluation

import (
	"context"
	"iter"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// maxWorkers bounds memory, since each worker fills blocks of its own.
	maxWorkers = 16
	maxChunk   = 12_500
)

// spread shares items out among workers on all cores. Each worker gets consecutive chunks, in rising order.
func spread[T any](ctx context.Context, items []T, worker func(ctx context.Context, chunks iter.Seq[[]T]) error) error {
	// One more than there are cores, since a worker idles while its block is synced to disk.
	workers := min(runtime.GOMAXPROCS(0)+1, maxWorkers)
	if len(items) <= 256 {
		workers = min(workers, max(1, len(items)/16)) // each worker costs a query and a few inserts
	}
	rounds := max(1, (len(items)+workers*maxChunk-1)/(workers*maxChunk))
	size := max(1, (len(items)+workers*rounds-1)/(workers*rounds))
	var next atomic.Int64
	g, ctx := errgroup.WithContext(ctx)
	for range workers {
		g.Go(func() error {
			err := worker(ctx, func(yield func([]T) bool) {
				for ctx.Err() == nil {
					from := int(next.Add(int64(size))) - size
					if from >= len(items) || !yield(items[from:min(from+size, len(items))]) {
						return
					}
				}
			})
			if err == nil && ctx.Err() != nil {
				return context.Cause(ctx) // the chunks ended early
			}
			return err
		})
	}
	return g.Wait()
}
