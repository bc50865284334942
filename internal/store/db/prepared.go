package db

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"
)

// Preparation collects the results that some work needs, so that they can be stored with a run.
type Preparation struct {
	results sync.Map
	// cache takes the place of the server's, whose values would hide the queries that they were made from.
	cache cache
}

type preparationKey struct{}

// Prepare returns a context whose queries go into a new preparation.
func Prepare(ctx context.Context) (context.Context, *Preparation) {
	p := &Preparation{cache: newCache()}
	return context.WithValue(ctx, preparationKey{}, p), p
}

func preparationOf(ctx context.Context) *Preparation {
	p, _ := ctx.Value(preparationKey{}).(*Preparation)
	return p
}

// Prepared describes a row of the table prepared.
type Prepared struct {
	// Run and Baseline, which may be 0, are those whose values the results may hold.
	Run, Baseline uint32
	// Stamp says what the results were made for.
	Stamp string
	keys  string
}

// SavePrepared stores the results so far in the place of the run's earlier ones.
func (d *DB) SavePrepared(ctx context.Context, of Prepared, p *Preparation) error {
	var keys []byte
	var all []string
	for key, data := range p.results.Range {
		keys = append(keys, key.(string)...)
		all = append(all, string(data.([]byte)))
	}
	var stamp, allKeys proto.ColStr
	results := new(proto.ColStr).Array()
	stamp.Append(of.Stamp)
	allKeys.AppendBytes(keys)
	results.Append(all)
	defer d.cache.Invalidate(preparedListKey)
	return d.Insert(ctx, "prepared", proto.Input{
		{Name: "run", Data: &proto.ColUInt32{of.Run}}, {Name: "baseline", Data: &proto.ColUInt32{of.Baseline}},
		{Name: "stamp", Data: &stamp}, {Name: "keys", Data: &allKeys}, {Name: "results", Data: results},
	}, nil)
}

const (
	preparedListKey = "prepared runs"
	// preparedListAge is how long a server may not know of what another has prepared.
	preparedListAge = 15 * time.Second
)

// PreparedRuns lists them.
func (d *DB) PreparedRuns(ctx context.Context) ([]Prepared, error) {
	type list struct {
		runs []Prepared
		read time.Time
	}
	found, err := get(ctx, d.cache, preparedListKey, func(ctx context.Context) (l list, size int, err error) {
		var row Prepared
		err = d.each(ctx, Statement{Name: "prepared runs", SQL: "SELECT run, baseline, stamp, keys FROM prepared FINAL ORDER BY run DESC"},
			[]any{&row.Run, &row.Baseline, &row.Stamp, &row.keys}, func() error {
				l.runs = append(l.runs, row)
				size += len(row.Stamp) + len(row.keys)
				return nil
			})
		l.read = time.Now()
		return l, size, err
	})
	if err == nil && time.Since(found.read) > preparedListAge {
		d.cache.Invalidate(preparedListKey)
		return d.PreparedRuns(ctx)
	}
	return found.runs, err
}

// findPrepared returns nil unless a prepared run has the result.
func (d *DB) findPrepared(ctx context.Context, key string) ([]byte, error) {
	runs, err := d.PreparedRuns(ctx)
	for _, p := range runs {
		if !strings.Contains(p.keys, key) {
			continue
		}
		results, err := get(ctx, d.cache, "prepared "+p.keys, func(ctx context.Context) (byKey map[string]string, size int, err error) {
			var keys string
			var all []string
			err = d.each(ctx, Statement{Name: "prepared results", SQL: fmt.Sprintf("SELECT keys, results FROM prepared FINAL WHERE run = %d", p.Run)},
				[]any{&keys, &all}, func() error { return nil })
			byKey = map[string]string{}
			for i, data := range all {
				byKey[keys[i*keyBytes:][:keyBytes]] = data
				size += len(data)
			}
			return byKey, size, err
		})
		if err != nil {
			return nil, err
		}
		if data, found := results[key]; found {
			return []byte(data), nil
		}
	}
	return nil, err
}

// DropPrepared deletes the results that hold values of a run that is neither among the living nor new.
func (d *DB) DropPrepared(ctx context.Context, living []uint32, newFrom uint32) error {
	dead := fmt.Sprintf("arrayExists(id -> id < %d AND id NOT IN %s, [run, baseline])", newFrom, Numbers(append(living, 0)))
	var rows uint64
	err := d.One(ctx, Statement{Name: "survey prepared", Bulk: true, SQL: "SELECT count() FROM prepared WHERE " + dead}, &rows)
	if err != nil || rows == 0 {
		return err
	}
	defer d.cache.Invalidate(preparedListKey)
	return d.Exec(ctx, Statement{Name: "delete from prepared", Bulk: true, SQL: "ALTER TABLE prepared DELETE WHERE " + dead})
}
