package evaluation

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store"
)

// nodeEdit is a node that is being changed. While it exists nothing else changes the node's state or versions,
// though running runs go on committing their batches.
type nodeEdit struct {
	model.Node
	// changedRuns are to be added or replaced.
	changedRuns []*model.Run
	// uploaded is set if the edit has merged annotations that are still at hand.
	uploaded *uploaded
	// cleanups run once the edit is committed, with the error if it is not.
	cleanups []func(error)
}

func (d *nodeEdit) afterwards(cleanup func(error)) { d.cleanups = append(d.cleanups, cleanup) }

// edit commits what change does to a node.
func (s *Service) edit(ctx context.Context, name string, change func(*nodeEdit) error) (*model.Node, error) {
	return s.editOrCreate(ctx, name, false, change)
}

func (s *Service) editOrCreate(ctx context.Context, name string, create bool, change func(*nodeEdit) error) (node *model.Node, err error) {
	unlock, err := s.lockNode(ctx, name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	node, err = s.Node(ctx, name)
	var before model.State
	if err == nil {
		before = node.State
	} else if create && fault.Is(err, fault.NotFound) {
		node, err = s.newNode(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	d := &nodeEdit{Node: model.Node{State: node.State, Versions: slices.Clone(node.Versions), Runs: node.Runs}}
	defer func() {
		for _, cleanup := range d.cleanups {
			cleanup(err)
		}
	}()
	if err := change(d); err != nil {
		return nil, err
	}
	return s.Store.Edit(ctx, d.ID, func(n *model.Node) error {
		if !reflect.DeepEqual(n.State, before) { // the node's lock holds only within this server
			return store.ErrOvertaken
		}
		n.State, n.Versions = d.State, d.Versions
		for _, run := range d.changedRuns {
			n.PutRun(run)
		}
		return nil
	})
}

func (s *Service) lockNode(ctx context.Context, name string) (unlock func(), err error) {
	if err := s.Store.Writable(ctx); err != nil {
		return nil, err
	}
	return s.nodeLocks.lock(ctx, NormalizeName(name))
}

// locks is a mutex for each name, which a caller can stop waiting for.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *locks) lock(ctx context.Context, name string) (unlock func(), err error) {
	for {
		l.mu.Lock()
		released, held := l.held[name]
		if !held {
			if l.held == nil {
				l.held = map[string]chan struct{}{}
			}
			released = make(chan struct{})
			l.held[name] = released
		}
		l.mu.Unlock()
		if !held {
			return func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.held, name)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
