package evaluation

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
)

// session is a running run. It takes batches one at a time, and records how the run ended.
type session struct {
	*scoring
	node, run uint32
	number    int
	// started is when the run would have started had it never been stopped.
	started      time.Time
	takesBatches bool

	ctx    context.Context
	cancel context.CancelCauseFunc
	ended  chan struct{}

	mu sync.Mutex // held through each batch
	// seen has the hash of each committed prediction, by id. It is nil until it is read from the store.
	seen map[string]uint64
}

var (
	errCancelled = fault.New(fault.Cancelled, "the run was cancelled")
	errCompleted = fault.New(fault.Conflict, "the run is already completed")
)

// openSession starts the session of a run once the edit is committed. It then owns the predictions, if any.
func (s *Service) openSession(d *nodeEdit, run *model.Run, sc *scoring, config model.Configuration, predictions *loaded) error {
	d.changedRuns = append(d.changedRuns, run)
	n := &session{
		scoring: sc, node: d.ID, run: run.ID, number: run.Number, ended: make(chan struct{}),
		started: time.Now().Add(-time.Duration(run.DurationMs) * time.Millisecond),
	}
	stage, drive := "Waiting for predictions", func() error {
		<-n.ctx.Done()
		return context.Cause(n.ctx)
	}
	switch {
	case predictions != nil:
		stage, drive = "Scoring", func() error {
			defer predictions.close()
			return n.add(n.ctx, predictions.Spool, nil, true)
		}
	case run.Source == model.Extractor:
		x, err := s.newExtraction(n, run, config)
		if err != nil {
			return err
		}
		stage, drive = "Extracting", x.drive
	default:
		n.takesBatches = true
	}
	sc.meter.follow(stage, run)
	n.ctx, n.cancel = context.WithCancelCause(s.alive)
	// The session is known before the commit, so that no one sees the run without it.
	s.mu.Lock()
	s.sessions[n.run] = n
	s.mu.Unlock()
	d.afterwards(func(err error) {
		if err != nil {
			go n.end(err) // the commit may have landed all the same
			return
		}
		go func() { n.end(drive()) }()
	})
	return nil
}

// end records why the run stopped, unless it completed, and keeps trying while the store is away.
func (n *session) end(cause error) {
	s := n.service
	n.cancel(cmp.Or(cause, errCompleted))
	cause = context.Cause(n.ctx) // work that was cut short may say only that, and not why
	n.mu.Lock()
	defer n.mu.Unlock()
	if !errors.Is(cause, errCompleted) {
		if fault.Is(cause, fault.Internal) {
			s.log.Error("run failed", "run", n.number, "error", cause)
		}
		record := func() (*model.Node, error) {
			node, err := s.updateRun(context.WithoutCancel(n.ctx), n.node, n.number, func(run *model.Run) {
				if run.ID == n.run && run.Status == model.Running {
					run.DurationMs = time.Since(n.started).Milliseconds()
					endWith(cause)(run)
				}
			})
			if fault.Is(err, fault.NotFound) {
				return nil, nil
			}
			return node, err
		}
		if _, err := backoff.Retry(s.alive, record, backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(0)); err != nil {
			s.log.Warn("a stopped run will be marked as failed at the next start", "run", n.number, "error", err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[n.run] == n {
		delete(s.sessions, n.run)
	}
	close(n.ended)
}

// endWith returns the change that stops a run.
func endWith(cause error) func(*model.Run) {
	return func(run *model.Run) {
		if run.Status, run.Error = model.Failed, fault.From(diskFault(cause)).Message; errors.Is(cause, errCancelled) {
			run.Status, run.Error = model.Cancelled, ""
		}
	}
}

// stop ends the session and waits until that is recorded.
func (n *session) stop(ctx context.Context, cause error) error {
	n.cancel(cause)
	select {
	case <-n.ended:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *Service) session(run uint32) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[run]
}

func (s *Service) openSessions(keep func(*session) bool) (open []*session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range s.sessions {
		if keep(n) {
			open = append(open, n)
		}
	}
	return open
}

func (s *Service) cancelSessions(ctx context.Context, keep func(*session) bool) error {
	for _, n := range s.openSessions(keep) {
		if err := n.stop(ctx, errCancelled); err != nil {
			return err
		}
	}
	return nil
}

// running returns the session of a run, which must be running.
func (s *Service) running(ctx context.Context, name string, number int) (*session, error) {
	if err := s.Store.Writable(ctx); err != nil {
		return nil, err
	}
	node, err := s.Node(ctx, name)
	if err != nil {
		return nil, err
	}
	run, err := node.FindRun(number)
	if err != nil {
		return nil, err
	}
	if n := s.session(run.ID); n != nil && run.Status == model.Running {
		return n, nil
	}
	return nil, fault.New(fault.Conflict, "run %d is %s, not running", number, strings.ToLower(string(run.Status)))
}

// Progress returns how many of a run's documents are scored, counting those of a batch that is under way.
func (s *Service) Progress(run *model.Run) *model.Progress {
	if run.Status == model.Running && !s.Store.ReadOnly() {
		if n := s.session(run.ID); n != nil {
			return n.meter.read()
		}
		// It has ended since the caller read it, and its own count would be a step back.
		if catalog, err := s.Store.Catalog(s.alive); err == nil && catalog[run.Dataset.Node] != nil {
			run = cmp.Or(catalog[run.Dataset.Node].Run(run.Number), run)
		}
	}
	stage := string(run.Status[:1]) + strings.ToLower(string(run.Status[1:]))
	done, total := run.Done()
	return &model.Progress{Stage: stage, Done: done, Total: total}
}

// follow begins a stage at what a run has committed.
func (m *meter) follow(stage string, run *model.Run) {
	done, total := run.Done()
	m.begin(stage, done, total)
}
