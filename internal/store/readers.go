package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fieldscore/fieldscore/internal/store/db"
)

// upkeepInterval is how often a server looks after its lease or, if it has none, says what it is reading.
const upkeepInterval = time.Second

// readers counts the reads under way by the last commit before each began.
type readers struct {
	mu    sync.Mutex
	since map[uint32]int
	// notice tells the writer the oldest commit that this server may be reading.
	notice *claim
}

// Hold keeps the rows of every catalog that is read from now on from being reclaimed, until release is called.
func (s *Store) Hold() (release func()) {
	r := &s.readers
	r.mu.Lock()
	defer r.mu.Unlock()
	seq := s.catalog.seq.Load()
	r.since[seq]++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.since[seq]--; r.since[seq] == 0 {
			delete(r.since, seq)
		}
	}
}

// oldestRead returns the earliest commit that this server is reading, or may yet read.
func (s *Store) oldestRead() uint32 {
	s.readers.mu.Lock()
	defer s.readers.mu.Unlock()
	oldest := s.catalog.seq.Load()
	for seq := range s.readers.since {
		oldest = min(oldest, seq)
	}
	return oldest
}

// announce brings the notice up to date. The new one stands before the old one goes.
func (s *Store) announce(ctx context.Context) error {
	old, id := s.readers.notice, s.queryID(fmt.Sprintf("reader/%s/%d", s.id, s.oldestRead()))
	if old.held() && old.id == id {
		return nil
	}
	notice, err := s.claim(ctx, id, "reader")
	if err == nil {
		s.readers.notice = notice
		old.release()
	}
	return err
}

// upkeep takes back a lease that was lost, as when ClickHouse restarts. A server that has none is a reader.
func (s *Store) upkeep(ctx context.Context) {
	for pause(ctx, upkeepInterval) == nil {
		if !s.isWriter() {
			s.catalog.mu.Lock()
			_ = s.holdLease(ctx, 0)
			s.catalog.mu.Unlock()
		}
		// What fails here fails for requests too, which report it.
		if s.isWriter() {
			s.readers.notice.release()
		} else if _, err := s.Catalog(ctx); err == nil {
			_ = s.announce(ctx)
		}
	}
}

// awaitReaders returns once no server reads a catalog from before a commit.
func (s *Store) awaitReaders(ctx context.Context, seq uint32) error {
	for {
		p := &db.Params{}
		var behind uint64
		err := s.db.One(ctx, db.Statement{Name: "readers", Params: p, SQL: fmt.Sprintf(
			"SELECT count() FROM system.processes WHERE startsWith(query_id, %s) AND toUInt32OrZero(splitByChar('/', query_id)[-1]) < %d",
			p.Bind(s.queryID("reader/")), seq)}, &behind)
		if err != nil {
			return err
		}
		s.catalog.mu.Lock()
		// What ended the lease ended the readers' notices too.
		noticesStand := s.isWriter() && time.Since(s.lease.regained) > 3*upkeepInterval
		s.catalog.mu.Unlock()
		if behind == 0 && noticesStand && s.oldestRead() >= seq {
			return nil
		}
		if s.config.Yielding && !s.isWriter() {
			return errYielded
		}
		if err := pause(ctx, upkeepInterval/4); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
