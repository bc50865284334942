package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	gqlgen "github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// maxErrors is how many errors a response lists.
const maxErrors = 20

// executor is gqlgen's, behind rights and limits. Every transport and the dashboard go through it.
type executor struct {
	*gqlgen.Executor
	backend  Backend
	access   *access
	limits   Limits
	metrics  *metrics
	capacity *capacity
	traffic  *traffic
	feeds    *feeds
}

func newExecutor(backend Backend, access *access, limits Limits, metrics *metrics) *executor {
	e := &executor{
		Executor: gqlgen.New(backend.Schema),
		backend:  backend,
		access:   access,
		limits:   limits,
		metrics:  metrics,
		capacity: newCapacity(limits),
		traffic:  newTraffic(),
		feeds:    &feeds{byKey: map[string]*feed{}},
	}
	e.SetParserTokenLimit(limits.Tokens)
	e.SetQueryCache(lru.New[*ast.QueryDocument](100))
	e.SetErrorPresenter(present)
	e.SetRecoverFunc(func(_ context.Context, cause any) error { return panicked(cause) })
	e.Use(extension.Introspection{})
	return e
}

// CreateOperationContext parses and checks a request.
func (e *executor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	if err := e.limits.checkShape(params.Query, params.Variables); err != nil {
		return &graphql.OperationContext{}, gqlerror.List{respond.Present(ctx, err)}
	}
	op, errs := e.Executor.CreateOperationContext(ctx, params)
	if errs != nil {
		for _, err := range errs {
			if len(err.Path) > 0 {
				err.Message = fmt.Sprintf("%s: %s", err.Path, err.Message) // "must be defined" alone names no cause
			}
			err.Message = clip(err.Message)
		}
		return op, errs[:min(len(errs), maxErrors)]
	}
	needs := read
	if op.Operation.Operation == ast.Mutation {
		needs = write
	}
	err := e.access.check(ctx, needs)
	if err == nil {
		err = e.limits.checkOperation(e.backend.Schema.Schema(), op)
	}
	if err != nil {
		return op, gqlerror.List{respond.Present(ctx, err)}
	}
	return op, nil
}

// DispatchError answers a request that was not run.
func (e *executor) DispatchError(_ context.Context, errs gqlerror.List) *graphql.Response {
	return e.finish(&graphql.Response{Errors: errs})
}

// DispatchOperation returns the operation's responses, one for each call and then nil. The caller ends ctx once it has sent them.
func (e *executor) DispatchOperation(ctx context.Context, op *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	kind := op.Operation.Operation
	if kind == ast.Subscription {
		return e.subscribe(ctx, op), ctx
	}
	next, ctx := e.Executor.DispatchOperation(ctx, op)
	done := false
	return func(ctx context.Context) *graphql.Response {
		if done {
			return nil
		}
		done = true
		defer prometheus.NewTimer(e.metrics.opSeconds.WithLabelValues(string(kind))).ObserveDuration()
		response, _ := e.answer(ctx, next)
		return response
	}, ctx
}

// answer computes one response, and reports whether it kept the limits.
func (e *executor) answer(ctx context.Context, next graphql.ResponseHandler) (response *graphql.Response, ok bool) {
	op := graphql.GetOperationContext(ctx)
	if op.Operation.Operation == ast.Mutation {
		defer e.traffic.beginJob()()
	} else {
		defer e.traffic.beginQuery(ctx, op.RawQuery)()
	}
	defer e.backend.Hold()()
	b := newBudget(ctx, e.limits, e.capacity, op.Variables)
	op.ResolverMiddleware = b.resolve
	defer func() {
		if cause := recover(); cause != nil {
			b.stop(panicked(cause))
		}
		failure := b.failure()
		ok = failure == nil
		if !ok {
			// Lists may have been cut short, so none of the data can be trusted.
			response = &graphql.Response{Data: []byte("null"), Errors: gqlerror.List{failure}}
		}
		b.close(ctx, len(response.Data))
		e.finish(response)
	}()
	return next(b.ctx), true
}

// finish counts a response's errors.
func (e *executor) finish(response *graphql.Response) *graphql.Response {
	for _, err := range response.Errors {
		e.metrics.errors.WithLabelValues(fmt.Sprint(err.Extensions["code"])).Inc()
	}
	return response
}

// Execute runs a query or a mutation in process, with the rights of the request that ctx belongs to.
func (e *executor) Execute(ctx context.Context, query string, variables map[string]any) *graphql.Response {
	ctx, cancel := context.WithCancel(graphql.StartOperationTrace(ctx))
	defer cancel()
	op, errs := e.CreateOperationContext(ctx, &graphql.RawParams{Query: query, Variables: variables})
	if errs != nil {
		return e.DispatchError(ctx, errs)
	}
	next, ctx := e.DispatchOperation(ctx, op)
	return next(ctx)
}

// CanWrite reports whether the request that ctx belongs to may run mutations.
func (e *executor) CanWrite(ctx context.Context) bool { return e.access.check(ctx, write) == nil }

// present gives an error of one field its code, and keeps its place in the response.
func present(ctx context.Context, err error) *gqlerror.Error {
	if b, ok := ctx.Value(budgetKey{}).(*budget); ok && !b.listsError() {
		return nil
	}
	located, ok := errors.AsType[*gqlerror.Error](err)
	if !ok {
		return respond.Present(ctx, err)
	}
	// A path that goes on past the field ends in an argument, which gqlgen could not read.
	if _, coded := errors.AsType[*fault.Error](err); !coded && len(located.Path) > len(graphql.GetPath(ctx)) {
		err = fault.New(fault.BadInput, "%s", clip(located.Message))
	}
	shown := respond.Present(ctx, err)
	shown.Path = located.Path
	shown.Locations = located.Locations
	return shown
}

// clip shortens text that may repeat a client's own input.
func clip(text string) string { return format.Clip(500, text) }
