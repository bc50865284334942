package server

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

// Between answers a feed pauses, so that all feeds together take about a tenth of one core.
const (
	pauseFactor        = 10
	pausePerSubscriber = 3 * time.Millisecond
	longestPause       = 10 * time.Second
)

// feed computes the answers of a subscription once, for all who subscribed with the same operation.
// An event is a whole state, so the feed skips those that it is too slow for, and a subscriber skips answers likewise.
type feed struct {
	feeds *feeds
	key   string
	stop  context.CancelFunc

	// The mutex of feeds guards these.
	subscribers int
	event       any
	answer      *graphql.Response
	ended       bool
	// changed is closed and replaced when answer or ended changes.
	changed chan struct{}
}

// feeds has the server's feeds by their operation.
type feeds struct {
	mu    sync.Mutex
	byKey map[string]*feed
}

// subscription is an operation whose resolver has been called.
type subscription struct {
	// events is the resolver's channel, which closes when ctx ends. Its events are pointers.
	events reflect.Value
	ctx    context.Context
	stop   context.CancelFunc
	// answer computes the answer to an event, and reports whether it kept the limits.
	answer func(event any) (*graphql.Response, bool)
}

// subscribe returns the answers of a subscription, one for each call and then nil.
func (e *executor) subscribe(ctx context.Context, op *graphql.OperationContext) graphql.ResponseHandler {
	s, refusal := e.openSubscription(ctx, op)
	if refusal != nil {
		return graphql.OneShot(refusal)
	}
	detach := context.AfterFunc(ctx, s.stop)
	first, ok := s.events.Recv()
	if !ok || !detach() {
		return graphql.OneShot(nil)
	}
	key, _ := json.Marshal([]any{op.RawQuery, op.OperationName, op.Variables})
	f := e.feeds.join(string(key), first.Interface(), s)
	context.AfterFunc(ctx, f.leave)

	var sent *graphql.Response
	return func(ctx context.Context) *graphql.Response {
		sent = f.next(ctx, sent)
		if e.access.check(ctx, read) != nil { // the subscriber has signed out
			return nil
		}
		return sent
	}
}

// openSubscription calls the resolver, and gets between its channel and gqlgen.
// The subscription does not end with ctx, since others may come to share it.
func (e *executor) openSubscription(ctx context.Context, op *graphql.OperationContext) (*subscription, *graphql.Response) {
	s := &subscription{}
	s.ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	var toGqlgen reflect.Value
	op.ResolverMiddleware = func(ctx context.Context, resolver graphql.Resolver) (any, error) {
		events, err := resolver(ctx)
		if err != nil {
			return nil, err
		}
		s.events = reflect.ValueOf(events)
		toGqlgen = reflect.MakeChan(reflect.ChanOf(reflect.BothDir, s.events.Type().Elem()), 1)
		return toGqlgen.Convert(s.events.Type()).Interface(), nil
	}
	next, opCtx := e.Executor.DispatchOperation(s.ctx, op)
	if !s.events.IsValid() {
		defer s.stop()
		return nil, e.finish(next(opCtx))
	}
	freeRoom := func() {}
	s.answer = func(event any) (*graphql.Response, bool) {
		freeRoom() // of the answer that this one replaces
		ctx, cancel := context.WithCancel(opCtx)
		freeRoom = cancel
		toGqlgen.Send(reflect.ValueOf(event))
		response, ok := e.answer(ctx, next)
		response.Data = bytes.Clone(response.Data) // gqlgen writes the next answer over it
		return response, ok
	}
	return s, nil
}

// join returns the feed that has the same operation and is at the same event, and starts one from s if there is none.
func (fs *feeds) join(key string, event any, s *subscription) *feed {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.byKey[key]
	if f != nil && f.event == event {
		s.stop()
	} else {
		f = &feed{feeds: fs, key: key, stop: s.stop, event: event, changed: make(chan struct{})}
		fs.byKey[key] = f
		go f.run(s)
	}
	f.subscribers++
	return f
}

func (f *feed) leave() {
	f.feeds.mu.Lock()
	defer f.feeds.mu.Unlock()
	f.subscribers--
	if f.subscribers > 0 {
		return
	}
	f.stop()
	if f.feeds.byKey[f.key] == f {
		delete(f.feeds.byKey, f.key)
	}
}

// run answers the latest event until the last. That one waits for no pause.
func (f *feed) run(s *subscription) {
	news := make(chan struct{}, 1)
	closed := make(chan struct{})
	go f.receive(s.events, news, closed)
	defer f.update(func() { f.ended = true })

	var answered any
	for last := false; !last && s.ctx.Err() == nil; {
		last = isClosed(closed)
		event := f.latestEvent()
		if event == answered {
			select {
			case <-news:
			case <-closed:
			}
			continue
		}
		start := time.Now()
		answer, ok := s.answer(event)
		answered = event
		f.update(func() { f.answer = answer })
		if !ok {
			return
		}
		select {
		case <-time.After(f.pause(time.Since(start))):
		case <-closed:
		}
	}
}

func (f *feed) receive(events reflect.Value, news, closed chan<- struct{}) {
	defer close(closed)
	for event := range events.Seq() {
		f.feeds.mu.Lock()
		f.event = event.Interface()
		f.feeds.mu.Unlock()
		select {
		case news <- struct{}{}:
		default:
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (f *feed) latestEvent() any {
	f.feeds.mu.Lock()
	defer f.feeds.mu.Unlock()
	return f.event
}

func (f *feed) pause(took time.Duration) time.Duration {
	f.feeds.mu.Lock()
	defer f.feeds.mu.Unlock()
	computing := took * pauseFactor * time.Duration(len(f.feeds.byKey))
	sending := pausePerSubscriber * time.Duration(f.subscribers)
	return min(computing+sending, longestPause)
}

// update makes a change and wakes the subscribers.
func (f *feed) update(change func()) {
	f.feeds.mu.Lock()
	defer f.feeds.mu.Unlock()
	change()
	close(f.changed)
	f.changed = make(chan struct{})
}

// next waits for an answer other than the one that was sent, and returns nil if none will come.
func (f *feed) next(ctx context.Context, sent *graphql.Response) *graphql.Response {
	for {
		f.feeds.mu.Lock()
		answer := f.answer
		ended := f.ended
		changed := f.changed
		f.feeds.mu.Unlock()
		switch {
		case ctx.Err() != nil:
			return nil
		case answer != sent:
			return answer
		case ended:
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
