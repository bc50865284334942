package db

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"
)

const (
	// maxResultBytes bounds a result that is remembered.
	maxResultBytes = 2 << 20
	keyBytes       = 16
)

// Build names this program, since another may compute a result otherwise. One without a version goes by its file.
var Build = sync.OnceValue(func() string {
	info, found := debug.ReadBuildInfo()
	if found && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	path, _ := os.Executable()
	file, err := os.Stat(path)
	if err != nil {
		return rand.Text()
	}
	return fmt.Sprint(file.Size(), file.ModTime().UnixNano())
})

// Remembering returns the connection for reading committed batches. A query whose text names its batches always has the
// same result, so it is made once, however many ask at a time. Bulk ones, and those that name none, are not remembered.
func (d *DB) Remembering() *DB {
	remembering := *d
	remembering.remembers = true
	return &remembering
}

// result returns the encoded result that a text names: from memory, from a prepared run, or else from load.
func (d *DB) result(ctx context.Context, name string, load func(context.Context) ([]byte, error)) ([]byte, error) {
	digest := sha256.Sum256([]byte(Build() + " " + name))
	key := string(digest[:keyBytes])
	data, err := get(ctx, d.cache, key, func(ctx context.Context) (data []byte, _ int, err error) {
		data, err = d.findPrepared(ctx, key)
		if data == nil && (err == nil || Exception(err) != 0) { // what was prepared can be made again
			data, err = load(ctx)
		}
		return data, cap(data), err
	})
	if p := preparationOf(ctx); p != nil && err == nil && data != nil {
		p.results.Store(key, data)
	}
	return data, err
}

// Remembered is Cached for a value that is much smaller than the results of its queries, and is stored with a prepared
// run in their place. All fields in T must be exported.
func Remembered[T any](ctx context.Context, d *DB, key string, load func(context.Context) (T, error)) (T, error) {
	return Cached(ctx, d, key, func(ctx context.Context) (value T, size int, err error) {
		data, err := d.result(ctx, key, func(ctx context.Context) ([]byte, error) {
			made, err := load(context.WithValue(ctx, preparationKey{}, nil))
			return encode(nil, reflect.ValueOf(made)), err
		})
		if err == nil {
			decode(data, reflect.ValueOf(&value).Elem())
		}
		return value, 4 * len(data), err
	})
}

var errNotShared = errors.New("the query failed for the request that made it")

// Each scans every row of a result into dest and then calls row.
func (d *DB) Each(ctx context.Context, st Statement, dest []any, row func() error) error {
	if !d.remembers || st.Bulk || !strings.Contains(st.SQL, "batch") {
		return d.each(ctx, st, dest, row)
	}
	name := fmt.Sprint(st.Total != nil, len(st.SQL), " ", st.SQL, st.Params)
	columns := make([]reflect.Value, len(dest))
	for i := range dest {
		pointer := reflect.ValueOf(dest[i])
		if pointer.Kind() != reflect.Pointer || !encodable(pointer.Type().Elem()) {
			return d.each(ctx, st, dest, row)
		}
		columns[i] = pointer.Elem()
		name += pointer.Type().String()
	}
	// The first to ask gets the rows as they come, and keeps its error to itself.
	var asked bool
	var own error
	data, err := d.result(ctx, name, func(ctx context.Context) (data []byte, _ error) {
		asked = true
		data, own = d.record(ctx, st, dest, columns, row)
		if own != nil {
			return nil, errNotShared
		}
		return data, nil
	})
	switch {
	case asked:
		return own
	case err != nil && !errors.Is(err, errNotShared):
		return err
	case data == nil:
		return d.each(ctx, st, dest, row)
	}
	d.config.Logger.DebugContext(ctx, "query", "name", st.Name, "remembered", true)
	for data[0] == moreRows {
		data = data[1:]
		for _, column := range columns {
			data = decode(data, column)
		}
		if err := row(); err != nil {
			return err
		}
	}
	if st.Total != nil {
		decode(data[1:], reflect.ValueOf(st.Total).Elem())
	}
	return nil
}

// In a result, moreRows starts each row. noMoreRows ends them, and the total follows if it was asked for.
const (
	noMoreRows = iota
	moreRows
)

// record is each that also returns the result, unless it is too large.
func (d *DB) record(ctx context.Context, st Statement, dest []any, columns []reflect.Value, row func() error) (data []byte, err error) {
	err = d.each(ctx, st, dest, func() error {
		if len(data) <= maxResultBytes {
			data = append(data, moreRows)
			for _, column := range columns {
				data = encode(data, column)
			}
		}
		return row()
	})
	if len(data) > maxResultBytes {
		return nil, err
	}
	data = append(data, noMoreRows)
	if st.Total != nil {
		data = encode(data, reflect.ValueOf(*st.Total))
	}
	return data, err
}
