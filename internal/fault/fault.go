// Package fault is the one error type that users see: a stable code and a message that names the cause.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Code classifies an error for programs. Codes are part of the API and never change.
type Code string

// The codes that an error can carry.
const (
	BadInput        Code = "BAD_INPUT"
	NotFound        Code = "NOT_FOUND"
	Conflict        Code = "CONFLICT"
	LimitExceeded   Code = "LIMIT_EXCEEDED"
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	Unavailable     Code = "UNAVAILABLE"
	StorageFull     Code = "STORAGE_FULL"
	Cancelled       Code = "CANCELLED"
	Internal        Code = "INTERNAL"
)

// Error has a Message that is safe to show to any client. Its Cause is for logs only.
type Error struct {
	Code    Code
	Message string
	Cause   error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// New returns an error whose message users may see.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Wrap is New with a cause that users do not see.
func Wrap(cause error, code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Cause: cause}
}

// From returns what users may see of err. An error without a code is internal and shows nothing of itself.
func From(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	switch {
	case errors.Is(err, context.Canceled):
		return &Error{Code: Cancelled, Message: "the request was cancelled", Cause: err}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: LimitExceeded, Message: "the request took longer than its time limit", Cause: err}
	}
	return &Error{Code: Internal, Message: "internal error; the server's log has the cause", Cause: err}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// Nearest returns the candidate that name most likely misspells, or "" if none is close.
func Nearest(name string, candidates []string) string {
	const longest = 200 // edit distance is quadratic
	if len(name) > longest {
		return ""
	}
	name = strings.ToLower(name)
	best := ""
	bestDistance := max(2, len(name)/3) + 1
	for _, candidate := range candidates {
		if gap := len(candidate) - len(name); gap >= bestDistance || -gap >= bestDistance {
			continue
		}
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); d < bestDistance && d < len(name) {
			best = candidate
			bestDistance = d
		}
	}
	return best
}

// DidYouMean returns a suggestion to append to a message, or "" if no candidate is close.
func DidYouMean(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
