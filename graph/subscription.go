package graph

import (
	"context"
	"sync"
	"time"

	"github.com/fieldscore/fieldscore/graph/object"
	"github.com/fieldscore/fieldscore/internal/evaluation"
	"github.com/fieldscore/fieldscore/internal/model"
)

// progressInterval is how often a run is looked at. Looking works on read-only servers too, which no writer can notify.
const progressInterval = 100 * time.Millisecond

// watcher looks at one running run for all its subscribers. They get the same object, and so share what it loads.
type watcher struct {
	watched
	stop context.CancelFunc

	// The mutex of watchers guards these. A subscriber's channel holds the one state that it has not taken yet.
	latest      *object.Run
	subscribers map[chan *object.Run]bool
}

type watched struct {
	service *evaluation.Service
	runID   uint32
}

var watchers = struct {
	sync.Mutex
	byRun map[watched]*watcher
}{byRun: map[watched]*watcher{}}

func (s subscription) RunProgress(ctx context.Context, name string, number int) (<-chan *object.Run, error) {
	node, run, err := s.service.Run(ctx, name, number)
	if err != nil {
		return nil, err
	}
	states := make(chan *object.Run, 1)
	state := object.NewNode(s.service, node).RunOf(run)
	if run.Status != model.Running {
		states <- state
		close(states)
		return states, nil
	}
	progress := *s.service.Progress(run)

	watchers.Lock()
	defer watchers.Unlock()
	key := watched{s.service, run.ID}
	w := watchers.byRun[key]
	if w == nil {
		watching, stop := context.WithCancel(context.WithoutCancel(ctx))
		w = &watcher{watched: key, stop: stop, latest: state, subscribers: map[chan *object.Run]bool{}}
		watchers.byRun[key] = w
		go w.watch(watching, node, run.Number, progress)
	}
	w.subscribers[states] = true
	states <- w.latest
	context.AfterFunc(ctx, func() {
		watchers.Lock()
		defer watchers.Unlock()
		w.remove(states)
	})
	return states, nil
}

// watch publishes each change of the run or its node, until the run ends or is deleted.
func (w *watcher) watch(ctx context.Context, node *model.Node, number int, progress model.Progress) {
	for ticks := time.Tick(progressInterval); ctx.Err() == nil; {
		<-ticks
		catalog, err := w.service.Store.Catalog(ctx)
		if err != nil {
			continue // while the store is away, the run stays as it was last seen
		}
		nodeNow := catalog[node.ID]
		if nodeNow == nil || nodeNow.Run(number) == nil {
			w.publish(nil)
			return
		}
		run := nodeNow.Run(number)
		progressNow := *w.service.Progress(run)
		if nodeNow != node || progressNow != progress {
			node = nodeNow
			progress = progressNow
			w.publish(object.NewNode(w.service, node).RunOf(run))
		}
	}
}

// publish replaces the state that each subscriber has not taken yet, so it waits for none. Nil is a deleted run.
func (w *watcher) publish(state *object.Run) {
	watchers.Lock()
	defer watchers.Unlock()
	w.latest = state
	for states := range w.subscribers {
		if state != nil {
			select {
			case <-states:
			default:
			}
			states <- state
		}
		if state == nil || state.Status != model.Running {
			w.remove(states)
		}
	}
}

// remove ends a subscription, and with the last one the watcher. The caller holds the mutex.
func (w *watcher) remove(states chan *object.Run) {
	if !w.subscribers[states] {
		return
	}
	delete(w.subscribers, states)
	close(states)
	if len(w.subscribers) == 0 {
		w.stop()
		delete(watchers.byRun, w.watched)
	}
}
