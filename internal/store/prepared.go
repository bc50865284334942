package store

import (
	"context"

	"github.com/fieldscore/fieldscore/internal/store/db"
)

// PreparedRuns lists those that have results stored with them.
func (s *Store) PreparedRuns(ctx context.Context) ([]db.Prepared, error) {
	return s.db.PreparedRuns(ctx)
}

// SavePrepared stores results with a run. It takes no commit, since each names the batches that it was made from.
// The caller must Hold the store from before it read the catalog, so that the sweep for a deletion comes after.
func (s *Store) SavePrepared(ctx context.Context, of db.Prepared, p *db.Preparation) error {
	if !s.isWriter() {
		return errYielded
	}
	return s.db.SavePrepared(ctx, of, p)
}

func (s *Store) sweepPrepared(ctx context.Context, m moment) error {
	var living []uint32
	for _, node := range m.nodes {
		for _, run := range node.Runs {
			living = append(living, run.ID)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	return s.db.DropPrepared(ctx, living, m.horizon)
}
