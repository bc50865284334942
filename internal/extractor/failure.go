package extractor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/record"
)

// failureKind says what follows from a failure. Only modelFailed is ever scored.
type failureKind int

const (
	// modelFailed is an error that reports what the model did, and so a failed extraction.
	modelFailed failureKind = iota
	// unsendable is a document that no request can be made of.
	unsendable
	// rejected is a request that would be turned down again.
	rejected
	// transient is an error or a silence that a retry may cure.
	transient
	// unreachable is transient too, but if it lasts no other document will fare better.
	unreachable
	// rateLimited is waited out, and uses up no retry.
	rateLimited
	// fatal ends the run.
	fatal
)

// failure is why a document got no answer. Its cause holds no credential.
type failure struct {
	kind  failureKind
	cause string
	// wait is how long the endpoint asked to be left alone, if it did.
	wait time.Duration
}

func (f *failure) Error() string { return f.cause }

// statusOverloaded is Anthropic's.
const statusOverloaded = 529

// Few providers have a code for these errors, so their words are read too.
var (
	ofTheModel = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|ContextWindowExceeded|maximum (context|prompt) length|` +
		`(prompt|input) is too long|exceeds the (available context|context window|maximum number of tokens)|longer than the (maximum )?model|` +
		`content_filter\b|ContentPolicyViolation|json_validate_failed`)
	ofTheAccount = regexp.MustCompile(`(?i)insufficient_quota|model_not_found|DeploymentNotFound|credit balance is too low`)
	// ofTheContent is how local servers turn down a kind of content, with the status of an outage.
	ofTheContent = regexp.MustCompile(`(?i)image input|part type|multimodal`)
	ofTheSchema  = regexp.MustCompile(`(?i)schema|grammar|response_format`)
	ofTheRate    = regexp.MustCompile(`(?i)rate.?limit|RESOURCE_EXHAUSTED|overloaded`)
	// pastTheWholeQuota is a request with more tokens than a minute allows, which no wait cures.
	pastTheWholeQuota = regexp.MustCompile(`(?i)request too large`)
)

// failureOf reads a response that reports an error, whatever its status.
func (e *Extractor) failureOf(response *response, reported reportedError) *failure {
	status := response.status
	name := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	words := reported.words()
	if status/100 == 2 {
		// A gateway sends its status before the model has started, and the real one in the body.
		status = reported.status()
		name = "the provider reported an error"
		if status != 0 {
			name += " " + strconv.Itoa(status)
		}
	}
	f := &failure{kind: rejected, cause: name, wait: cmp.Or(retryAfter(response.header, time.Now()), reported.retryDelay())}
	if message := e.secrets.quote(reported.message()); message != "" {
		f.cause += ": " + message
	}
	switch {
	case status == http.StatusUnauthorized || reported.Code == "invalid_api_key":
		// The body is left out: providers quote both ends of the key in it.
		f.kind = fatal
		f.cause = "the endpoint rejected the key (" + name + ")"
		if e.key == "" {
			f.cause = "the endpoint wants a key (" + name + "); name its variable in `keyEnv`"
		}
	case status/100 == 3:
		f.kind = fatal
		f.cause = "the endpoint redirects elsewhere (" + name + "); give the final address as the extractor's `url`"
	case f.wait > 0 && (status == http.StatusPaymentRequired || status == http.StatusServiceUnavailable):
		f.kind = rateLimited
	case status == http.StatusPaymentRequired || ofTheAccount.MatchString(words):
		f.kind = fatal
	case pastTheWholeQuota.MatchString(words):
		f.kind = rejected
	case status == http.StatusTooManyRequests || status == statusOverloaded || status == 0 && ofTheRate.MatchString(words):
		f.kind = rateLimited
	case ofTheModel.MatchString(words):
		f.kind = modelFailed
	case status >= 500 && ofTheContent.MatchString(words):
		f.kind = rejected
	case status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict || status >= 500:
		f.kind = transient
	case e.config.ResponseFormat == formatSchema && ofTheSchema.MatchString(words):
		f.cause += withoutSchema
	}
	return f
}

// reportedError is an error in OpenAI's shape, with what other providers add to it.
type reportedError struct {
	Message            string
	Code, Type, Status any
	// Details are Google's.
	Details []struct{ RetryDelay string }
	// Metadata has the words of the provider behind OpenRouter.
	Metadata struct{ Raw string }
}

// errorIn returns the error that a body reports. If it reports none, the message is the whole body.
func errorIn(body string) (reported reportedError, found bool) {
	var shaped struct{ Error json.RawMessage }
	var list []json.RawMessage // Gemini wraps its error in one
	text := []byte(body)
	if json.Unmarshal(text, &list) == nil && len(list) == 1 {
		text = list[0]
	}
	if json.Unmarshal(text, &shaped) == nil && json.Unmarshal(shaped.Error, &reported.Message) != nil {
		_ = json.Unmarshal(shaped.Error, &reported) // a member of another type is skipped, and the rest is read
	}
	found = reported.Message != "" || reported.Code != nil
	if reported.Message == "" {
		reported.Message = body
		// Writing the JSON again undoes the escapes that could disguise a key.
		if tree, err := record.FromJSON(text); err == nil {
			reported.Message = string(tree.JSON())
		}
	}
	return reported, found
}

func (r reportedError) message() string {
	if r.Metadata.Raw == "" {
		return r.Message
	}
	upstream, _ := errorIn(r.Metadata.Raw)
	return r.Message + ": " + upstream.Message
}

// words are all that may tell the error's kind.
func (r reportedError) words() string { return fmt.Sprintln(r.Code, r.Type, r.Status, r.message()) }

// status returns the code if it is an HTTP error's, as a number or as text, and else 0.
func (r reportedError) status() int {
	status, _ := strconv.Atoi(fmt.Sprint(r.Code))
	if status < 400 || status > 599 {
		return 0
	}
	return status
}

func (r reportedError) retryDelay() time.Duration {
	for _, detail := range r.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			return max(delay, 0)
		}
	}
	return 0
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
