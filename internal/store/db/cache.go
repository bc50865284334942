package db

import (
	"context"
	"errors"

	"github.com/maypok86/otter/v2"
)

// cache keeps what is derived from committed batches. Those never change, so a key that names them never goes stale.
type cache struct{ *otter.Cache[string, cached] }

type cached struct {
	value any
	bytes int
}

const cacheBytes = 128 << 20

func newCache() cache {
	return cache{otter.Must(&otter.Options[string, cached]{
		MaximumWeight: cacheBytes,
		Weigher:       func(key string, c cached) uint32 { return uint32(min(len(key)+c.bytes+256, cacheBytes)) },
	})}
}

// Cached returns the value under key, which load makes once, along with its rough size in bytes.
// The key must name all that the value depends on.
func Cached[T any](ctx context.Context, d *DB, key string, load func(context.Context) (T, int, error)) (T, error) {
	if p := preparationOf(ctx); p != nil {
		return get(ctx, p.cache, key, load)
	}
	return get(ctx, d.cache, key, load)
}

func get[T any](ctx context.Context, from cache, key string, load func(context.Context) (T, int, error)) (T, error) {
	for {
		c, err := from.Get(ctx, key, otter.LoaderFunc[string, cached](func(ctx context.Context, _ string) (cached, error) {
			value, bytes, err := load(ctx)
			return cached{value, bytes}, err
		}))
		if errors.Is(err, context.Canceled) && ctx.Err() == nil {
			continue // the client whose load we shared hung up
		}
		value, _ := c.value.(T)
		return value, err
	}
}

// ForgetCached empties the cache, for when ids take on a new meaning.
func (d *DB) ForgetCached() { d.cache.InvalidateAll() }
