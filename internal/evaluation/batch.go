package evaluation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
)

// AddPredictions scores a batch of a run that waits for them.
func (s *Service) AddPredictions(ctx context.Context, name string, number int, in Records) (*model.Node, *model.Run, error) {
	defer s.DiscardUpload(in.Upload)
	return s.feed(ctx, name, number, func(ctx context.Context, n *session) error {
		predictions, err := n.loadBatch(ctx, in)
		if err != nil {
			return err
		}
		defer predictions.close()
		if err := n.roster.checkDocuments(predictions, false); err != nil {
			return err
		}
		if err := n.checkFields(ctx, predictions); err != nil {
			return err
		}
		return n.add(ctx, predictions.Spool, predictions.Notices(), false)
	})
}

// FinishRun completes a run that waits for batches, or an extractor's that has stopped. Finishing it again changes
// nothing, so that a call can be retried.
func (s *Service) FinishRun(ctx context.Context, name string, number int) (*model.Node, *model.Run, error) {
	node, run, err := s.Run(ctx, name, number)
	switch {
	case err != nil || run.Number != number:
	case run.Status == model.Completed:
		return node, run, nil
	case run.Judging.Open && run.Status != model.Running:
		return nil, nil, fault.New(fault.Conflict, "run %d has all of its predictions, and lacks only verdicts; resume it instead", number)
	case run.Source == model.Extractor && run.Status != model.Running:
		return s.finishStopped(ctx, name, run)
	}
	return s.feed(ctx, name, number, func(ctx context.Context, n *session) error { return n.addRecords(ctx, nil, true) })
}

// finishStopped gives up on the documents that an extractor never answered, and scores them as having no prediction.
func (s *Service) finishStopped(ctx context.Context, name string, run *model.Run) (*model.Node, *model.Run, error) {
	if done, _ := run.Done(); done == 0 {
		return nil, nil, fault.New(fault.Conflict, "run %d has no answer to score; resume it instead", run.Number)
	}
	none, err := input.NewSpool(s.tempDir)
	if err != nil {
		return nil, nil, err
	}
	if _, _, err := s.reopen(ctx, name, run.Number, &loaded{Spool: none}); err != nil {
		_ = none.Close()
		return nil, nil, err
	}
	if n := s.session(run.ID); n != nil {
		<-n.ended
	}
	return s.Run(ctx, name, run.Number)
}

// feed runs do on a session that waits for batches, until either the caller or the session ends.
func (s *Service) feed(ctx context.Context, name string, number int, do func(context.Context, *session) error) (*model.Node, *model.Run, error) {
	n, err := s.running(ctx, name, number)
	if err != nil {
		return nil, nil, err
	}
	if !n.takesBatches {
		return nil, nil, fault.New(fault.Conflict, "run %d does not take batches; start one with batches: true", number)
	}
	both, cancel := context.WithCancelCause(n.ctx)
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })()
	if err := do(both, n); err != nil {
		return nil, nil, err
	}
	return n.result()
}

// result returns the run after a commit. It does not ask ClickHouse, so a change that was made is never reported as failed.
func (n *session) result() (*model.Node, *model.Run, error) {
	node := n.service.Store.LastCatalog()[n.node]
	if node == nil {
		return nil, nil, fault.New(fault.NotFound, "the node has just been deleted")
	}
	run, err := node.FindRun(n.number)
	return node, run, err
}

func (n *session) addRecords(ctx context.Context, predictions []*record.Record, last bool) error {
	spool, err := input.NewSpool(n.service.tempDir)
	if err != nil {
		return err
	}
	defer spool.Close()
	for _, prediction := range predictions {
		if err := spool.Add(prediction); err != nil {
			return err
		}
	}
	return n.add(ctx, spool, nil, last)
}

// add scores and commits the predictions that the run does not have yet. The last batch completes the run.
func (n *session) add(ctx context.Context, predictions *input.Spool, notices []string, last bool) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	st := n.service.Store
	run, err := n.committed(ctx)
	if err != nil {
		return err
	}
	hashes, err := n.unseen(predictions, last)
	if err != nil || (len(hashes) == 0 && !last) {
		return err
	}
	batch, err := st.BeginBatch(ctx, n.run)
	if err != nil {
		return err
	}
	defer st.EndBatch(batch)
	stage := n.meter.stage.Load()
	defer func() { n.meter.follow(*stage, run) }()
	scored, err := n.batch(ctx, *run, batch, n.plan(predictions, func(id string) bool { _, seen := n.seen[id]; return seen }, last))
	if err != nil {
		return err
	}
	toJudges := last && len(n.judges) > 0
	node, err := n.service.updateRun(ctx, n.node, n.number, func(run *model.Run) {
		run.TakeScores(scored)
		run.Judging.Open = toJudges
		run.Notices = addNotices(run.Notices, notices)
		if run.DurationMs = time.Since(n.started).Milliseconds(); last && !toJudges {
			run.Status = model.Completed
		}
	})
	if err != nil {
		n.seen = nil // the commit may have landed all the same
		return err
	}
	run = scored
	maps.Copy(n.seen, hashes)
	if toJudges {
		return n.completeByVerdicts()
	}
	if last {
		n.completed(ctx, node)
	}
	return nil
}

func (n *session) completed(ctx context.Context, node *model.Node) {
	n.service.prepareComparisons(ctx, node, node.Run(n.number))
	n.cancel(errCompleted)
}

// addNotices leaves out repeats, and keeps a run of many batches from gathering notices without end.
func addNotices(notices, more []string) []string {
	const most = 50
	for _, notice := range more {
		if len(notices) < most && !slices.Contains(notices, notice) {
			notices = append(slices.Clip(notices), notice)
		}
	}
	return notices
}

// committed returns the run as the store has it, and brings seen up to date. The caller holds mu.
func (n *session) committed(ctx context.Context) (*model.Run, error) {
	catalog, err := n.service.Store.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	var run *model.Run
	if node := catalog[n.node]; node != nil {
		run = node.Run(n.number)
	}
	switch {
	case run != nil && run.Status == model.Completed:
		n.cancel(errCompleted)
		return nil, errCompleted
	case run == nil || run.Status != model.Running:
		return nil, errCancelled
	case n.seen != nil:
		return run, nil
	}
	seen := map[string]uint64{}
	if len(run.Batches) > 0 {
		var packed []byte
		err = n.service.Store.EachPrediction(ctx, run, func(r *record.Record) error {
			packed = r.Pack(packed[:0])
			seen[r.ID] = xxh3.Hash(packed)
			return nil
		})
	}
	if err == nil {
		n.seen = seen
	}
	return run, err
}

// unseen returns the hashes of the predictions that are new to the run, unless no batch will follow. It refuses
// a second, different prediction for a document.
func (n *session) unseen(predictions *input.Spool, last bool) (map[string]uint64, error) {
	hashes := map[string]uint64{}
	var prediction record.Record
	reader := predictions.Reader()
	for i := range predictions.Len() {
		id := predictions.ID(i)
		earlier, seen := n.seen[id]
		if last && !seen {
			continue
		}
		packed, err := reader.Read(i, &prediction)
		if err != nil {
			return nil, err
		}
		if hash := xxh3.Hash(packed); !seen {
			hashes[id] = hash
		} else if hash != earlier {
			return nil, fault.New(fault.Conflict, "run %d already has another prediction for document %.200q; nothing of this batch was stored", n.number, id)
		}
	}
	return hashes, nil
}
