package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
	"github.com/dustin/go-humanize"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

const (
	keepAlive   = 15 * time.Second
	bodyTimeout = time.Minute
)

// endpoint serves /graphql. It takes the place of gqlgen's HTTP transports, whose statuses are not those of
// the GraphQL over HTTP specification, and which echo and log a malformed body.
type endpoint struct {
	exec      *executor
	closing   context.Context
	websocket transport.Websocket
}

func newEndpoint(closing context.Context, exec *executor) *endpoint {
	return &endpoint{exec: exec, closing: closing, websocket: transport.Websocket{
		// sites.guard has checked the origin.
		Implementation:        transport.CoderWebsocketImplementation{AcceptOptions: websocket.AcceptOptions{InsecureSkipVerify: true}},
		InitTimeout:           10 * time.Second,
		KeepAlivePingInterval: keepAlive,
		PongOnlyInterval:      keepAlive,
		InitFunc: func(ctx context.Context, payload transport.InitPayload) (context.Context, *transport.InitPayload, error) {
			ctx = withAuthorization(ctx, payload.Authorization())
			err := exec.access.check(ctx, read)
			if err != nil {
				ctx = transport.WithWebsocketCloseCode(transport.AppendCloseReason(ctx, string(fault.Unauthenticated)), 4403)
			}
			return ctx, nil, err
		},
	}}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(graphql.StartOperationTrace(r.Context()))
	defer cancel()
	aborted := r.Context()
	r = r.WithContext(ctx)
	switch {
	case isUpgrade(r):
		defer context.AfterFunc(e.closing, cancel)()
		// net/http does not close a WebSocket, and gqlgen cannot while it writes to a client that has stopped reading.
		defer context.AfterFunc(aborted, func() { _ = connectionOf(ctx).Close() })()
		e.websocket.Do(w, r, e.exec)
	case r.Method == http.MethodGet && wantsPage(r) && !r.URL.Query().Has("query"):
		http.Redirect(w, r, "/playground", http.StatusSeeOther)
	case e.exec.access.admit(w, r, read):
		e.serve(w, r, cancel)
	}
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, cancel context.CancelFunc) {
	ctx := r.Context()
	accept := r.Header.Get("Accept")
	// Under plain JSON, a well-formed request that GraphQL refuses still answers 200.
	refused := http.StatusOK
	w.Header().Set("Content-Type", respond.JSON)
	if strings.Contains(accept, "application/graphql-response+json") {
		refused = http.StatusBadRequest
		w.Header().Set("Content-Type", respond.GraphQLResponse)
	}
	reject := func(status int, err error) { respond.Errors(w, status, respond.Present(ctx, err)) }

	params, status, err := e.parameters(w, r)
	if err != nil {
		reject(status, err)
		return
	}
	op, errs := e.exec.CreateOperationContext(ctx, params)
	var kind ast.Operation
	if op.Operation != nil {
		kind = op.Operation.Operation
	}
	streams := strings.Contains(accept, "text/event-stream") && (kind == ast.Subscription || !strings.Contains(accept, "json"))
	switch {
	case errs != nil && streams:
		// The protocol has them sent as an event, since a browser's EventSource cannot read a refusal.
		stream(ctx, w, graphql.OneShot(e.exec.DispatchError(ctx, errs)))
	case errs != nil:
		if errs[0].Extensions["code"] == string(fault.Forbidden) {
			refused = http.StatusForbidden
		}
		respond.Errors(w, refused, e.exec.DispatchError(ctx, errs).Errors...)
	case kind == ast.Mutation && r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		reject(http.StatusMethodNotAllowed, fault.New(fault.BadInput, "a mutation must be sent with POST"))
	case kind == ast.Subscription && !streams:
		reject(refused, fault.New(fault.BadInput, `a subscription needs a WebSocket, or the header "Accept: text/event-stream"`))
	case streams:
		defer context.AfterFunc(e.closing, cancel)()
		next, ctx := e.exec.DispatchOperation(ctx, op)
		stream(ctx, w, next)
	default:
		next, ctx := e.exec.DispatchOperation(ctx, op)
		writeResponse(w, next(ctx))
	}
}

// parameters reads a request, or gives the status and the error that refuse it.
func (e *endpoint) parameters(w http.ResponseWriter, r *http.Request) (*graphql.RawParams, int, error) {
	params := &graphql.RawParams{}
	var err error
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.Method == http.MethodGet:
		query := r.URL.Query()
		params.Query = query.Get("query")
		params.OperationName = query.Get("operationName")
		if variables := query.Get("variables"); variables != "" {
			err = decode([]byte(variables), &params.Variables)
		}
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", "GET, POST")
		return nil, http.StatusMethodNotAllowed, fault.New(fault.BadInput, "send GraphQL requests with GET or POST")
	case mediaType != "application/json":
		return nil, http.StatusUnsupportedMediaType, fault.New(fault.BadInput, `the request needs the header "Content-Type: application/json"`)
	default:
		var body []byte
		body, err = e.readBody(w, r)
		if err == nil {
			err = decode(body, params)
		}
	}
	if err == nil && params.Query == "" {
		err = fault.New(fault.BadInput, `the request has no "query"`)
	}
	if err != nil {
		return nil, respond.Status(fault.From(err).Code), err
	}
	return params, http.StatusOK, nil
}

func (e *endpoint) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	limit := e.exec.limits.BodyBytes
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, exceeded("the request is larger than %s (`maxBodySize`); send files to /uploads", humanize.IBytes(uint64(limit)))
	} else if err != nil {
		return nil, fault.Wrap(err, fault.BadInput, "the request's body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

// decode keeps numbers as they were written, so that an annotation of 1.50 stays 1.50.
func decode(text []byte, into any) error {
	if err := checkJSON(text); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.New(fault.BadInput, `the request must be a JSON object with a string "query" and an object "variables", but has an unexpected %.20s`, wrong.Value)
	} else if err != nil {
		return fault.New(fault.BadInput, "the request is not valid JSON: %v", err)
	}
	return nil
}

// writeResponse writes one line of JSON. Data is JSON already, and may be large, so it is neither encoded again nor copied.
func writeResponse(w io.Writer, response *graphql.Response) {
	start := []byte("{")
	if len(response.Errors) > 0 {
		errs, _ := json.Marshal(response.Errors)
		start = fmt.Appendf(start, `"errors":%s`, errs)
		if response.Data == nil { // the operation did not run
			fmt.Fprintf(w, "%s}\n", start)
			return
		}
		start = append(start, ',')
	}
	fmt.Fprintf(w, `%s"data":`, start)
	// gqlgen's scalars for maps end in a line break, which would end a server-sent event.
	for part := range bytes.SplitSeq(response.Data, []byte("\n")) {
		_, _ = w.Write(part)
	}
	_, _ = io.WriteString(w, "}\n")
}

// stream sends responses as server-sent events, in the form of the graphql-sse protocol.
func stream(ctx context.Context, w http.ResponseWriter, next graphql.ResponseHandler) {
	control := http.NewResponseController(w)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // asks nginx not to hold events back
	_, _ = io.WriteString(w, ":\n\n")
	for {
		_ = control.Flush()
		// A response is asked for only when the last has left, so that a slow client gets the newest.
		responses := make(chan *graphql.Response, 1)
		go func() { responses <- next(ctx) }()
		response := awaitResponse(w, responses)
		if response == nil {
			break
		}
		_, _ = io.WriteString(w, "event: next\ndata: ")
		writeResponse(w, response)
		_, _ = io.WriteString(w, "\n")
	}
	if ctx.Err() == nil {
		_, _ = io.WriteString(w, "event: complete\ndata:\n\n")
	}
}

// awaitResponse sends comments meanwhile, which keep proxies from closing the stream.
func awaitResponse(w http.ResponseWriter, responses <-chan *graphql.Response) *graphql.Response {
	for {
		select {
		case response := <-responses:
			return response
		case <-time.After(keepAlive):
			_, _ = io.WriteString(w, ":\n\n")
			_ = http.NewResponseController(w).Flush()
		}
	}
}
