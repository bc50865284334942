package store

import (
	"context"
	"errors"
	"sync"

	"github.com/cenkalti/backoff/v5"

	"github.com/fieldscore/fieldscore/internal/store/db"
)

const (
	// A batch holds merges back once it has sent blocksToHold large blocks to one table, which is before any start.
	blocksToHold   = 12
	largeBlockRows = 1000
	// mostHeldBlocks, of any size and batch, end the hold well before ClickHouse slows inserts down.
	mostHeldBlocks = 700
)

// mergeHold keeps the embedded engine from merging the parts of a very large batch until it has ended. Merging costs
// about as much as storing does, and nobody needs to wait for it. A hold ends with the engine, so it is never put on
// another server, where it would outlast a crash of ours.
type mergeHold struct {
	mu     sync.Mutex
	blocks map[uint32]map[string]int // by batch and table
	holder uint32                    // a batch, or 0
	held   int                       // blocks sent since
}

// countBlock is told of each block before it is sent.
func (s *Store) countBlock(ctx context.Context, batch uint32, table string, rows int) error {
	h := &s.merges
	h.mu.Lock()
	defer h.mu.Unlock()
	h.held++
	if h.holder != 0 && h.held > mostHeldBlocks {
		s.releaseMerges()
	}
	if !s.config.Embedded || rows < largeBlockRows {
		return nil
	}
	if h.blocks[batch] == nil {
		h.blocks[batch] = map[string]int{}
	}
	h.blocks[batch][table]++
	// A sweep's deletions run as merges do, so the two take turns.
	if h.blocks[batch][table] != blocksToHold || !s.sweeper.TryAcquire(1) {
		return nil
	}
	h.holder = batch
	h.held = 0
	return s.switchMerges(ctx, "STOP")
}

// endMergeHold is told of each batch that ends.
func (s *Store) endMergeHold(batch uint32) {
	h := &s.merges
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.blocks, batch)
	if h.holder == batch {
		s.releaseMerges()
	}
}

func (s *Store) releaseMerges() {
	s.merges.holder = 0
	s.catalog.mu.Lock()
	s.catalog.garbage = true // the engine of a command ends too soon to merge, and that of a sweep does not
	s.catalog.mu.Unlock()
	go func() {
		defer s.sweeper.Release(1)
		_, _ = backoff.Retry(s.alive, func() (any, error) { return nil, s.switchMerges(s.alive, "START") }, backoff.WithMaxElapsedTime(0))
	}()
}

func (s *Store) switchMerges(ctx context.Context, verb string) (err error) {
	for _, table := range db.DataTables() {
		err = errors.Join(err, s.db.Exec(ctx, db.Statement{Name: "switch merges", SQL: "SYSTEM " + verb + " MERGES " + table}))
	}
	return err
}
