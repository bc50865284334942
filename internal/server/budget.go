package server

import (
	"context"
	"runtime"
	runtimemetrics "runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/dustin/go-humanize"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

const (
	// An answer is slow once its resolvers have taken slowAfter in all, and large once it has cost largeAfter.
	slowAfter  = time.Second
	largeAfter = 50_000
	// memoryInterval is how often an answer under way looks at the server's memory.
	memoryInterval = 20 * time.Millisecond
)

// capacity is what the answers under way share. Slow and large ones wait for each other, and not the rest for them.
type capacity struct {
	// resolversEach is how many resolvers of one answer run at once.
	resolversEach int
	quick, slow   slots
	// room is counted in cost. A large answer takes the whole limit while it is computed, and its size until it is sent.
	room *pool
}

func newCapacity(limits Limits) *capacity {
	each := max(4, runtime.GOMAXPROCS(0))
	return &capacity{
		resolversEach: each,
		quick:         make(slots, 8*each),
		slow:          make(slots, 2*each),
		room:          newPool(limits.Cost * 5 / 2),
	}
}

// slots bounds how many resolvers run at once.
type slots chan struct{}

// take waits for a slot, and reports false if ctx ends first.
func (s slots) take(ctx context.Context) bool {
	select {
	case s <- struct{}{}: // several times as fast as the select below
		return true
	default:
	}
	select {
	case s <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s slots) free() { <-s }

// budget keeps one answer within the limits on cost, time and memory. Every resolver is called through it.
type budget struct {
	limits    Limits
	capacity  *capacity
	variables map[string]any
	began     time.Time
	slots     slots

	// ctx ends when the answer is lost.
	ctx     context.Context
	stop    context.CancelCauseFunc
	unwatch func()

	cost, busyNanoseconds, errors atomic.Int64

	becomeLarge sync.Once
	hasRoom     bool
	// lastChange is the last mutation that was carried out.
	lastChange *graphql.FieldContext
}

type budgetKey struct{}

func newBudget(ctx context.Context, limits Limits, capacity *capacity, variables map[string]any) *budget {
	b := &budget{
		limits:    limits,
		capacity:  capacity,
		variables: variables,
		began:     time.Now(),
		slots:     make(slots, capacity.resolversEach),
	}
	b.ctx, b.stop = context.WithCancelCause(context.WithValue(ctx, budgetKey{}, b))
	b.watch()
	return b
}

// resolve calls one field's resolver. Once the answer is lost it gives null, which ends the work without an error for each item.
func (b *budget) resolve(ctx context.Context, resolver graphql.Resolver) (result any, err error) {
	field := graphql.GetFieldContext(ctx)
	switch {
	case b.lost():
	case field.Object == "Mutation":
		result, err = b.mutate(ctx, resolver, field)
	case field.Object == "Metrics": // most of a large table, and only a division each
		return resolver(ctx)
	case !field.IsMethod: // a struct's field takes no work
		result, err = resolver(ctx)
	case b.slots.take(b.ctx):
		// The slot is kept through the charge, so that results do not pile up while the answer waits for room.
		defer b.slots.free()
		result, err = b.call(ctx, resolver)
	}
	if err == nil {
		b.charge(costOf(result, field.Field.Selections, b.variables))
	}
	if b.lost() {
		return graphql.Null, nil
	}
	return result, err
}

func (b *budget) lost() bool { return b.ctx.Err() != nil }

// call runs a resolver in one of the server's slots.
func (b *budget) call(ctx context.Context, resolver graphql.Resolver) (any, error) {
	shared := b.capacity.quick
	if time.Duration(b.busyNanoseconds.Load()) > slowAfter {
		shared = b.capacity.slow
	}
	if !shared.take(b.ctx) {
		return nil, nil
	}
	defer shared.free()
	if b.lost() {
		return nil, nil
	}
	start := time.Since(b.began) // reads one clock, where time.Now reads two
	result, err := resolver(ctx)
	b.busyNanoseconds.Add(int64(time.Since(b.began) - start))
	return result, err
}

// mutate lets a change take what it needs. Only the reading of its result is limited.
func (b *budget) mutate(ctx context.Context, resolver graphql.Resolver, field *graphql.FieldContext) (any, error) {
	b.unwatch()
	defer b.watch()
	if b.lost() {
		return nil, nil
	}
	result, err := resolver(ctx)
	if err == nil {
		b.lastChange = field
	}
	return result, err
}

func (b *budget) charge(cost int64) {
	if cost == 0 {
		return
	}
	switch total := b.cost.Add(cost); {
	case total > b.limits.Cost:
		b.stop(stopped("the answer grew past %d values (`maxQueryCost`); ask for smaller pages, or fewer lists inside lists", b.limits.Cost))
	case total > largeAfter:
		b.becomeLarge.Do(func() { b.hasRoom = b.capacity.room.take(b.ctx, b.limits.Cost) })
	}
}

// watch stops the answer if it takes too long or memory grows too far, until unwatch is called.
func (b *budget) watch() {
	deadline := time.Now().Add(b.limits.QueryTime)
	unwatched := make(chan struct{})
	// Most answers are done before this begins.
	timer := time.AfterFunc(min(memoryInterval, b.limits.QueryTime), func() { b.guard(deadline, unwatched) })
	b.unwatch = func() {
		if !timer.Stop() {
			unwatched <- struct{}{}
		}
	}
}

// guard goes by the whole server's memory, since Go cannot say whose it is. That covers what no result shows,
// such as the rows that a resolver loads.
func (b *budget) guard(deadline time.Time, unwatched <-chan struct{}) {
	timeout := time.After(time.Until(deadline))
	ticks := time.Tick(memoryInterval)
	least := memoryInUse()
	for {
		select {
		case <-unwatched:
			return
		case <-timeout:
			b.stop(stopped("the query took longer than %s (`maxQueryTime`)", b.limits.QueryTime))
		case <-ticks:
			used := memoryInUse()
			least = min(least, used)
			if used-least > b.limits.Memory {
				b.stop(stopped("the server's memory grew by more than %s during the query (`maxQueryMemory`); ask for smaller pages, or for fewer at once",
					humanize.IBytes(uint64(b.limits.Memory))))
			}
		}
	}
}

func memoryInUse() int64 {
	samples := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	runtimemetrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// listsError reports whether the answer has a place for one more error.
func (b *budget) listsError() bool { return !b.lost() && b.errors.Add(1) <= maxErrors }

// failure returns the error that takes the place of a lost answer, or nil.
func (b *budget) failure() *gqlerror.Error {
	cause := context.Cause(b.ctx)
	if cause == nil {
		return nil
	}
	if b.lastChange == nil {
		return respond.Present(b.ctx, cause)
	}
	// A path into the result tells programs that the change was made.
	change := b.lastChange.Field
	why := fault.From(cause)
	shown := respond.Present(b.ctx, fault.New(why.Code, "%.100q was carried out, but its result could not be read: %s", change.Alias, why.Message))
	shown.Path = b.lastChange.Path()
	if fields := graphql.CollectFields(graphql.GetOperationContext(b.ctx), change.Selections, nil); len(fields) > 0 {
		shown.Path = append(shown.Path, ast.PathName(fields[0].Alias))
	}
	return shown
}

// close ends the work. A large answer keeps room for its bytes until sent ends.
func (b *budget) close(sent context.Context, bytes int) {
	b.unwatch()
	b.stop(nil)
	if b.hasRoom {
		kept := min(int64(bytes/bytesPerValue), b.limits.Cost)
		b.capacity.room.Release(b.limits.Cost - kept)
		context.AfterFunc(sent, func() { b.capacity.room.Release(kept) })
	}
}
