package evaluation

import (
	"context"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
)

func errNothingStored(number int) error {
	return fault.New(fault.Conflict, "run %d stopped before its predictions were stored; upload them again", number)
}

// ResumeRun continues a failed or cancelled run.
func (s *Service) ResumeRun(ctx context.Context, name string, number int) (*model.Node, *model.Run, error) {
	return s.reopen(ctx, name, number, nil)
}

// reopen opens a session of a stopped run. Given predictions, it scores those as the run's last.
func (s *Service) reopen(ctx context.Context, name string, number int, last *loaded) (*model.Node, *model.Run, error) {
	var run model.Run
	node, err := s.edit(ctx, name, func(d *nodeEdit) error {
		stopped, err := d.FindRun(number)
		if err != nil {
			return err
		}
		if run = *stopped; run.Status == model.Completed || run.Status == model.Running {
			return fault.New(fault.Conflict, "run %d is %s; only a failed or cancelled run can be resumed", number, strings.ToLower(string(run.Status)))
		}
		if run.Source == model.Upload && !run.InBatches && !run.Judging.Open {
			return errNothingStored(number)
		}
		// A run shows as stopped a moment before its session is gone.
		if err := s.cancelSessions(ctx, func(other *session) bool { return other.run == run.ID }); err != nil {
			return err
		}
		definition := d.Version(run.Version).Definition
		r, err := s.newRoster(ctx, run.Dataset, definition.Index, run.Subset, nil)
		if err != nil {
			return err
		}
		run.Status, run.Error = model.Running, ""
		sc := s.newScoring(&d.Node, definition.Index, r, &meter{})
		sc.model = d.ModelOf(&run)
		return s.openSession(d, &run, sc, definition.Model, last)
	})
	return node, &run, err
}

// updateRun commits what change does to a copy of a run.
func (s *Service) updateRun(ctx context.Context, nodeID uint32, number int, change func(*model.Run)) (*model.Node, error) {
	return s.Store.Update(ctx, nodeID, func(node *model.Node) error {
		run, err := node.FindRun(number)
		if err != nil {
			return err
		}
		changed := *run
		change(&changed)
		node.PutRun(&changed)
		return nil
	})
}

// CancelRun stops a running run and waits until it has.
func (s *Service) CancelRun(ctx context.Context, name string, number int) (*model.Node, *model.Run, error) {
	session, err := s.running(ctx, name, number)
	if err != nil {
		return nil, nil, err
	}
	if err := session.stop(ctx, errCancelled); err != nil {
		return nil, nil, err
	}
	return session.result()
}

// DeleteRun deletes a run, cancelling it first if it is running.
func (s *Service) DeleteRun(ctx context.Context, name string, number int) error {
	unlock, err := s.lockNode(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	node, err := s.Node(ctx, name)
	if err != nil {
		return err
	}
	run, err := node.FindRun(number)
	if err != nil {
		return err
	}
	if err := s.cancelSessions(ctx, func(other *session) bool { return other.run == run.ID }); err != nil {
		return err
	}
	_, err = s.Store.Update(ctx, node.ID, func(node *model.Node) error {
		node.RemoveRun(number)
		forgetModel(node)
		return nil
	})
	return err
}
