package db

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
)

const errAccessDenied proto.Error = 497 // the driver has no name for it

// Exception returns ClickHouse's code for an error, or 0.
func Exception(err error) proto.Error {
	if ex, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return proto.Error(ex.Code)
	}
	return 0
}

// translate gives the errors that users can act on a code and words that hold no SQL.
func translate(err error) error {
	if _, coded := errors.AsType[*fault.Error](err); err == nil || coded ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	switch code := Exception(err); code {
	case proto.ErrMemoryLimitExceeded:
		return fault.Wrap(err, fault.LimitExceeded, "the query needs more memory than its limit; narrow it, or raise the limit")
	case proto.ErrTimeoutExceeded, proto.ErrTooSlow:
		return fault.Wrap(err, fault.LimitExceeded, "the query took longer than its time limit; narrow it, or raise the limit")
	case proto.ErrAuthenticationFailed, proto.ErrWrongPassword, proto.ErrRequiredPassword, proto.ErrUnknownUser:
		return fault.Wrap(err, fault.Unavailable, "ClickHouse refused the user name or password")
	case proto.ErrReadonly:
		return fault.Wrap(err, fault.Forbidden,
			"the ClickHouse user is read-only. A server that writes needs readonly = 0; one that is `readOnly` may have readonly = 2, which lets it set query limits")
	case errAccessDenied:
		return fault.Wrap(err, fault.Forbidden,
			"the ClickHouse user lacks a right. A server that writes needs all rights on its database, and SELECT on system.processes and system.mutations")
	case proto.ErrUnknownDatabase:
		return fault.Wrap(err, fault.Unavailable, "the ClickHouse database does not exist; create it first")
	case proto.ErrAllConnectionTriesFailed, proto.ErrNetworkError, proto.ErrSocketTimeout, proto.ErrAttemptToReadAfterEOF:
		return fault.Wrap(err, fault.Unavailable, "a shard of the ClickHouse cluster cannot be reached")
	case proto.ErrQueryWasCancelled, proto.ErrAborted:
		return fault.Wrap(err, fault.Unavailable, "ClickHouse ended the query, as it does when it shuts down; try again once it is back")
	case proto.ErrTooManySimultaneousQueries:
		return fault.Wrap(err, fault.Unavailable, "ClickHouse is busy; try again")
	case 0:
		_, network := errors.AsType[net.Error](err)
		if network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, clickhouse.ErrAcquireConnTimeout) {
			return fault.Wrap(err, fault.Unavailable, "ClickHouse cannot be reached; try again once it is back")
		}
	default:
		if code == proto.ErrNotEnoughSpace || strings.Contains(err.Error(), "No space left on device") {
			return fault.Wrap(err, fault.StorageFull, "ClickHouse's disk is full; nothing was changed. Free some space and try again")
		}
	}
	return err
}
