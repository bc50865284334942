package extractor

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/record"
)

// blame says whose fault a failure is, and so whether the run goes on.
type blame int

const (
	onDocument blame = iota
	// onRequest is a request turned down as invalid: the fault of the document, the definition or the account.
	onRequest
	// onEither is an error or a silence that one document or an outage can cause.
	onEither
	onEndpoint
)

// failure is a call that gave no answer. Its cause holds no credential.
type failure struct {
	blame blame
	cause string
	retry bool
	wait  time.Duration
	// closed marks an endpoint that says it cannot or will not serve.
	closed      bool
	rateLimited bool
}

func (f *failure) Error() string { return f.cause }

func asFailure(err error) (*failure, bool) { return errors.AsType[*failure](err) }

func (e *Extractor) statusFailure(response *http.Response, body string) *failure {
	status := response.StatusCode
	name := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	message, code := errorInBody(body)
	f := &failure{blame: onEither, cause: name, closed: status == http.StatusForbidden}
	if message = e.secrets.quote(message); message != "" {
		f.cause += ": " + message
	}
	switch {
	case status == http.StatusUnauthorized || code == "invalid_api_key":
		// The body is left out: providers quote both ends of the key in it.
		f.blame, f.cause = onEndpoint, "the endpoint rejected the key ("+name+")"
		if e.key == "" {
			f.cause = "the endpoint wants a key (" + name + "); name its variable in keyEnv"
		}
	case status/100 == 3:
		f.blame, f.cause = onEndpoint, "the endpoint redirects elsewhere ("+name+"); give the final address as the extractor's url"
	case status == http.StatusPaymentRequired || code == "insufficient_quota" || code == "model_not_found":
		f.blame = onEndpoint
	case status == http.StatusRequestEntityTooLarge || code == "context_length_exceeded" || code == "content_filter":
		f.blame = onDocument
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		f.blame = onRequest
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500:
		f.retry, f.wait = true, retryAfter(response.Header, time.Now())
		f.rateLimited = status == http.StatusTooManyRequests
		f.closed = f.rateLimited || status == http.StatusBadGateway || status == http.StatusServiceUnavailable
	}
	return f
}

// errorInBody returns the message and code of an error in OpenAI's shape, or else the whole body.
func errorInBody(body string) (message, code string) {
	var shaped struct {
		Error struct {
			Message string
			Code    any
		}
	}
	if json.Unmarshal([]byte(body), &shaped) == nil && shaped.Error.Message != "" {
		code, _ = shaped.Error.Code.(string)
		return shaped.Error.Message, code
	}
	// Writing the JSON again undoes the escapes that could disguise a key.
	if tree, err := record.FromJSON([]byte(body)); err == nil {
		return string(tree.JSON()), ""
	}
	return body, ""
}

// retryAfter reads Retry-After, in seconds or as a date, and the finer retry-after-ms of OpenAI.
func retryAfter(header http.Header, now time.Time) time.Duration {
	const year = 365 * 24 * time.Hour // keeps a huge number from overflowing
	for _, h := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(header.Get(h.name), 64); err == nil && n >= 0 {
			return time.Duration(min(n*float64(h.unit), float64(year)))
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(date.Sub(now), 0)
	}
	return 0
}
