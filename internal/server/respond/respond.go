// Package respond is the one place where an error becomes a response. Clients get its code and message; the log gets its cause.
package respond

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/fieldscore/fieldscore/internal/fault"
)

var statuses = map[fault.Code]int{
	fault.BadInput:        http.StatusBadRequest,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.LimitExceeded:   http.StatusRequestEntityTooLarge,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.StorageFull:     http.StatusInsufficientStorage,
	fault.Cancelled:       499, // nginx's "client closed request"
}

// Status returns the HTTP status for an error's code.
func Status(code fault.Code) int {
	if status, ok := statuses[code]; ok {
		return status
	}
	return http.StatusInternalServerError
}

type loggerKey struct{}

// WithLogger says where the causes of errors go.
func WithLogger(ctx context.Context, logger *slog.Logger) context.Context {
	return context.WithValue(ctx, loggerKey{}, logger)
}

// Present returns what a client may see of err. It logs the cause of an error that is the server's own.
func Present(ctx context.Context, err error) *gqlerror.Error {
	shown := fault.From(err)
	if logger, ok := ctx.Value(loggerKey{}).(*slog.Logger); ok && Status(shown.Code) >= http.StatusInternalServerError {
		logger.ErrorContext(ctx, "a request failed", "code", shown.Code, "error", shown.Message, "cause", shown.Cause)
	}
	return &gqlerror.Error{Message: shown.Message, Extensions: map[string]any{"code": string(shown.Code)}}
}

// Error answers a request with err, in the shape of a GraphQL response and with the status of its code.
func Error(w http.ResponseWriter, r *http.Request, err error) {
	Errors(w, Status(fault.From(err).Code), Present(r.Context(), err))
}

// Errors answers with errors that are fit to show.
func Errors(w http.ResponseWriter, status int, errs ...*gqlerror.Error) {
	w.Header().Del("Content-Disposition")
	if w.Header().Get("Content-Type") != GraphQLResponse {
		w.Header().Set("Content-Type", JSON)
	}
	body, _ := json.Marshal(map[string]any{"errors": errs})
	body = append(body, '\n')
	w.Header().Set("Content-Length", strconv.Itoa(len(body))) // so the answer is whole even if the handler stays on
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// The content types of responses.
const (
	JSON            = "application/json; charset=utf-8"
	GraphQLResponse = "application/graphql-response+json; charset=utf-8"
)
