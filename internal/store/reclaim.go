package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

const (
	// idsPerSweep makes a sweep due after 16 processes have written. An engine that lives for one command at a time
	// never gets to remove the files that it has merged.
	idsPerSweep = 16 * idsPerReservation
	// A server's sweeps are at least sweepInterval apart, and sweepRest times as long as the last one took.
	sweepInterval = 2 * time.Second
	sweepRest     = 10
	// deleteTimeout ends the wait for a deletion that has no room to run, so that the next sweep can make some.
	deleteTimeout   = 10 * time.Minute
	statesPerDelete = 1 << 18
)

var errYielded = fault.New(fault.Conflict, "another server has taken over the database")

// ReclaimDue reports whether it is worth starting a process to Reclaim. This store's own failed writes do not count,
// so that an interrupted command leaves nothing running; they do for the next to open the database.
func (s *Store) ReclaimDue() bool {
	c := &s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	return !s.config.ReadOnly && (c.garbage || c.state.ReservedIDs-c.swept > idsPerSweep)
}

// ReclaimInBackground reclaims whenever there is cause, until Close.
func (s *Store) ReclaimInBackground() {
	s.background.Go(func() {
		for rest := sweepInterval; pause(s.alive, rest) == nil; {
			s.catalog.mu.Lock()
			abandoned := s.catalog.abandoned
			s.catalog.mu.Unlock()
			if !s.isWriter() || !abandoned && !s.ReclaimDue() {
				rest = sweepInterval
				continue
			}
			var began time.Time
			err := s.reclaim(s.alive, func(ctx context.Context, m moment) error {
				began = time.Now()
				return s.sweep(ctx, m)
			})
			if err == nil {
				rest = min(max(sweepInterval, sweepRest*time.Since(began)), deleteTimeout)
			} else if rest = min(2*rest, time.Minute); s.alive.Err() == nil {
				s.log.Warn("space could not be reclaimed; trying again later", "error", err, "cause", errors.Unwrap(err))
			}
		}
	})
}

// Reclaim removes the rows that nothing needs, once nothing reads them. It counts as done when finish has returned too.
func (s *Store) Reclaim(ctx context.Context, finish func(context.Context) error) error {
	return s.reclaim(ctx, func(ctx context.Context, m moment) error {
		if err := s.sweep(ctx, m); err != nil {
			return err
		}
		return finish(ctx)
	})
}

// moment is the catalog when a sweep began. A row that it does not need, of a batch that had ended, is never needed again.
type moment struct {
	nodes Catalog
	// Batches from horizon up began later.
	horizon uint32
	open    map[uint32]*openBatch
}

// reclaim calls sweep once every reader has come as far as the present commit.
func (s *Store) reclaim(ctx context.Context, sweep func(context.Context, moment) error) (err error) {
	if err := s.sweeper.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.sweeper.Release(1)
	var m moment
	var seq uint32
	c := &s.catalog
	err = s.asWriter(ctx, func() error {
		if m.horizon, err = s.nextID(ctx); err == nil {
			m.nodes, m.open, seq = c.nodes, maps.Clone(c.open), c.seq.Load()
			maps.DeleteFunc(m.open, func(_ uint32, batch *openBatch) bool { return batch.done })
			c.garbage, c.abandoned, c.sweeping = false, false, true
		}
		return err
	})
	if err != nil {
		return err
	}
	if err = s.awaitReaders(ctx, seq); err == nil {
		err = sweep(ctx, m)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sweeping = false; err != nil {
		c.garbage = true
	} else {
		c.swept = c.state.ReservedIDs
	}
	return err
}

// place is the rows of one table on one server.
type place struct {
	server *db.DB
	table  string
	name   string // on that server
}

func (s *Store) places() (places []place) {
	servers, suffix := s.db.Servers()
	for _, table := range db.DataTables() {
		for _, server := range servers {
			places = append(places, place{server, table, table + suffix})
		}
	}
	return places
}

func (s *Store) sweep(ctx context.Context, m moment) error {
	need, err := s.neededBy(ctx, m.nodes)
	if err != nil {
		return err
	}
	// Whole parts go first, everywhere: that takes no room, and makes room for rewriting the others.
	places := s.places()
	left := make([][]origin, len(places))
	for i, p := range places {
		left[i], err = p.dropParts(ctx, func(o origin) bool { return o.batch < m.horizon && m.open[o.batch] == nil && !need.has(p.table, o) })
		if err != nil {
			return err
		}
	}
	for i, p := range places {
		for origins := range slices.Chunk(left[i], statesPerDelete) {
			if err := p.deleteRows(ctx, origins); err != nil {
				return err
			}
		}
	}
	if err := s.sweepPrepared(ctx, m); err != nil {
		return err
	}
	// Deletions stay, as empty rows: a read-only server learns of them from these.
	return s.db.Exec(ctx, db.Statement{Name: "drop superseded catalog rows", Bulk: true, SQL: "OPTIMIZE TABLE catalog FINAL"})
}

// dropParts drops the parts that hold only dead rows, and returns the origins of the dead rows in the others.
func (p place) dropParts(ctx context.Context, dead func(origin) bool) (left []origin, err error) {
	// What an interrupted sweep had asked for is found again below.
	err = p.server.Exec(ctx, db.Statement{Name: "end deletions", Bulk: true,
		SQL: fmt.Sprintf("KILL MUTATION WHERE database = currentDatabase() AND table = '%s'", p.name)})
	if err != nil {
		return nil, err
	}
	var (
		part   string
		row    origin
		deadIn = map[string][]origin{}
		alive  = map[string]bool{}
	)
	err = p.server.Each(ctx, db.Statement{Name: "survey " + p.table, Bulk: true, Settings: map[string]any{"max_threads": 1},
		SQL: fmt.Sprintf("SELECT DISTINCT _part, %s FROM %s", originColumns(p.table), p.name),
	}, []any{&part, &row.owner, &row.batch, &row.doc}, func() error {
		if dead(row) {
			deadIn[part] = append(deadIn[part], row)
		} else {
			alive[part] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for part, origins := range deadIn {
		if !alive[part] {
			args := &db.Params{}
			err := p.server.Exec(ctx, db.Statement{Name: "drop a part of " + p.table, Bulk: true, Params: args,
				SQL: fmt.Sprintf("ALTER TABLE %s DROP PART %s", p.name, args.Bind(part))})
			if err == nil {
				continue
			} else if db.Exception(err) != proto.ErrNoSuchDataPart { // which means that it has been merged since
				return nil, err
			}
		}
		left = append(left, origins...)
	}
	return left, nil
}

// deleteRows rewrites the parts that have rows of these origins, without them.
func (p place) deleteRows(ctx context.Context, origins []origin) error {
	owners, keys := map[uint32]bool{}, make([]uint64, len(origins))
	for i, o := range origins {
		owners[o.owner], keys[i] = true, uint64(o.batch)<<32|uint64(o.doc)
	}
	key := "bitShiftLeft(toUInt64(batch), 32)"
	if ownerColumn(p.table) == "node" {
		key += " + doc"
	}
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	return p.server.Exec(ctx, db.Statement{Name: "delete from " + p.table, Bulk: true, SQL: fmt.Sprintf(
		"ALTER TABLE %s DELETE WHERE %s IN %s AND %s IN %s", p.name, ownerColumn(p.table), db.Numbers(slices.Collect(maps.Keys(owners))), key, db.Numbers(keys))})
}
