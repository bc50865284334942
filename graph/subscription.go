package graph

import (
	"context"
	"time"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/model"
)

// progressInterval is how often a run is looked at. Looking works on read-only servers too, which no writer can notify.
const progressInterval = 100 * time.Millisecond

func (s subscription) RunProgress(ctx context.Context, name string, number int) (<-chan *object.Run, error) {
	node, run, err := s.service.Run(ctx, name, number)
	if err != nil {
		return nil, err
	}
	updates := make(chan *object.Run)
	go func() {
		defer close(updates)
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		var sent *model.Run
		var progress model.Progress
		for nodeID, number := node.ID, run.Number; ; {
			var out chan *object.Run // nil, and so never ready, while there is no news
			now := *s.service.Progress(run)
			if run != sent || now != progress {
				out = updates
			}
			select {
			case <-ctx.Done():
				return
			case out <- object.NewNode(s.service, node).RunOf(run):
				if sent, progress = run, now; run.Status != model.Running {
					return
				}
				<-ticker.C
			case <-ticker.C:
			}
			// While the store is away, the run stays as it was last seen.
			if catalog, err := s.service.Store.Catalog(ctx); err == nil {
				if node = catalog[nodeID]; node == nil || node.Run(number) == nil {
					return
				}
				run = node.Run(number)
			}
		}
	}()
	return updates, nil
}
