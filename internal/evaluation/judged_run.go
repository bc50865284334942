package evaluation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// completeByVerdicts asks the judges about a run whose documents are all scored, and scores it anew if that changes a value.
// Its predictions are stored by then, so a judge that fails loses none. The caller holds mu.
func (n *session) completeByVerdicts() (err error) {
	defer func() {
		if err != nil {
			n.cancel(err)
		}
	}()
	s, ctx := n.service, n.ctx
	run, err := n.committed(ctx)
	if err != nil {
		return err
	}
	sc := *n.scoring
	t, err := sc.judgeStored(ctx, n.node, run)
	if err != nil {
		return err
	}
	scored := run
	if t.changesAny() {
		batch, err := s.Store.BeginBatch(ctx, n.run)
		if err != nil {
			return err
		}
		defer s.Store.EndBatch(batch)
		scored, err = sc.scoreAnew(ctx, run, batch)
		if err != nil {
			return err
		}
	}
	node, err := s.updateRun(ctx, n.node, n.number, func(run *model.Run) {
		run.TakeScores(scored)
		run.Notices = addNotices(run.Notices, t.notices())
		run.DurationMs = time.Since(n.started).Milliseconds()
		run.Judging.Open = false
		run.Judging.Overrulings = t.node.Overruled
		run.Status = model.Completed
	})
	if err == nil {
		n.completed(ctx, node)
	}
	return err
}

// judgeStored gets the verdicts on a run, whose outcomes say which documents have anything to decide.
func (sc *scoring) judgeStored(ctx context.Context, nodeID uint32, run *model.Run) (*trial, error) {
	s := sc.service
	docs, err := s.Store.DocumentsWithIncorrect(ctx, run, slices.Collect(maps.Keys(sc.judges)))
	if err != nil {
		return nil, err
	}
	predictions, err := input.NewSpool(s.tempDir)
	if err != nil {
		return nil, err
	}
	defer predictions.Close()
	if err := s.Store.PredictionsAt(ctx, run, docs, predictions.Add); err != nil {
		return nil, diskFault(err)
	}
	return sc.judge(ctx, nodeID, run, &work{predictions: predictions, docs: docs})
}

// scoreAnew returns the run with all its stored predictions scored into one batch.
func (sc *scoring) scoreAnew(ctx context.Context, run *model.Run, batch model.Batch) (*model.Run, error) {
	predictions, err := sc.service.storedPredictions(ctx, run)
	if err != nil {
		return nil, err
	}
	defer predictions.close()
	sc.roster, err = sc.service.newRoster(ctx, run.Dataset, sc.index, run.Subset, predictions.Spool)
	if err != nil {
		return nil, err
	}
	sc.mixture = newMixture(sc.index, sc.roster)
	sc.meter.begin("Scoring", 0, run.Covered)
	return sc.batch(ctx, run.Unscored(), batch, sc.plan(predictions.Spool, func(string) bool { return false }, true))
}

// awaitJudges returns a run once the judges of it and of the runs made with it are done.
func (s *Service) awaitJudges(ctx context.Context, name string, runs ...*model.Run) (node *model.Node, run *model.Run, err error) {
	for _, started := range runs {
		if n := s.session(started.ID); n != nil {
			select {
			case <-n.ended:
			case <-ctx.Done():
				return nil, nil, context.Cause(ctx)
			}
		}
		if node, run, err = s.Run(ctx, name, started.Number); err != nil {
			return nil, nil, err
		}
		if run.Status == model.Cancelled {
			return nil, nil, errCancelled
		}
		if run.Status != model.Completed {
			return nil, nil, fault.New(fault.Unavailable, "run %d is stored, but not complete: %s", run.Number, run.Error)
		}
	}
	return node, run, nil
}

// Overrule puts a person's verdict in the place of a judge's for all later scoring. nil gives the judge's back.
func (s *Service) Overrule(ctx context.Context, name, id string, same *bool) (*model.Node, *model.Verdict, error) {
	var verdict *model.Verdict
	node, err := s.edit(ctx, name, func(d *nodeEdit) error {
		pair, err := model.ParsePairID(id)
		if err != nil {
			return fault.New(fault.BadInput, "%.80q is not the id of a verdict", id)
		}
		found, err := s.Store.Verdicts(ctx, d.Runs, query.VerdictQuery{Pair: &pair, Window: query.Window{Limit: 1}})
		if err != nil {
			return err
		}
		if len(found.Items) == 0 {
			return fault.New(fault.NotFound, "no run of node %q has the verdict %s", name, pair)
		}
		verdict = &found.Items[0]
		changed := map[string]model.Overruling{}
		maps.Copy(changed, d.Overrulings)
		delete(changed, pair.String())
		if same != nil && *same != verdict.Same {
			changed[pair.String()] = model.Overruling{Same: *same, Author: authorOf(ctx)}
		}
		if len(changed) != len(d.Overrulings) {
			d.Overrulings = changed
			d.Overruled++
		}
		return nil
	})
	return node, verdict, err
}
