// Package query has the SQL that reads runs and datasets, and that sums a run's outcomes up.
package query

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/store/db"
)

// Reader runs queries. Their results are remembered, so one that names batches must read nothing else.
// It is safe for concurrent use.
type Reader struct{ db *db.DB }

// NewReader returns the reader of a database that is in the present format.
func NewReader(connection *db.DB) *Reader { return &Reader{connection.Remembering()} }

// Cached returns the value under key, which load makes once, along with its rough size in bytes.
// The key must name all that the value depends on; see View.Key.
func Cached[T any](ctx context.Context, r *Reader, key string, load func(context.Context) (T, int, error)) (T, error) {
	return db.Cached(ctx, r.db, key, load)
}

// Remembered is db.Remembered.
func Remembered[T any](ctx context.Context, r *Reader, key string, load func(context.Context) (T, error)) (T, error) {
	return db.Remembered(ctx, r.db, key, load)
}
