package extractor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/record"
)

const (
	longestBackoff = 30 * time.Second
	// longestRetryAfter is the most that a run waits when told to. Past it the run stops, and can be resumed.
	longestRetryAfter = 5 * time.Minute
	// freeWaits is how often a document may be told to wait by a rate limit without using up its retries.
	freeWaits = 20
)

// sourceFile is a document's file, read whole.
type sourceFile struct {
	Name      string `json:"name"`
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

func readSource(source *record.Source) (*sourceFile, error) {
	if source == nil {
		return nil, nil
	}
	file, err := source.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	mediaType, _, _ := mime.ParseMediaType(source.MediaType)
	return &sourceFile{Name: source.Name, MediaType: cmp.Or(mediaType, "application/octet-stream"), Data: data}, nil
}

// extract gets one document's prediction. Its error is a *failure, unless the run was stopped or the store failed.
func (e *Extractor) extract(ctx context.Context, p protocol, doc *record.Record) (*record.Record, error) {
	file, err := readSource(doc.Source)
	if err != nil {
		return nil, err
	}
	request, err := p.request(doc, file)
	if err != nil {
		return nil, &failure{blame: onDocument, cause: err.Error()}
	}
	body, latency, err := e.postWithRetries(ctx, request)
	if err != nil {
		return nil, err
	}
	// Hidden before parsing, since a parser's error may quote a part of its input.
	prediction, err := p.answer(doc, e.secrets.hide(body, shortestInAnswer))
	if err != nil {
		return nil, &failure{blame: onEither, cause: e.secrets.quote(err.Error())}
	}
	return &record.Record{
		ID:           doc.ID,
		Values:       e.secrets.scrub(prediction.Values),
		Confidence:   e.secrets.scrub(prediction.Confidence),
		Extra:        e.secrets.scrub(prediction.Extra),
		Error:        e.secrets.quote(prediction.Error),
		LatencyMs:    cmp.Or(prediction.LatencyMs, new(float64(latency.Microseconds())/1000)),
		InputTokens:  prediction.InputTokens,
		OutputTokens: prediction.OutputTokens,
	}, nil
}

// postWithRetries returns the successful response and the time that its attempt took.
func (e *Extractor) postWithRetries(ctx context.Context, request []byte) (string, time.Duration, error) {
	delays := backoff.ExponentialBackOff{
		InitialInterval: e.config.RetryDelay, RandomizationFactor: 0.25, Multiplier: 2,
		MaxInterval: max(longestBackoff, e.config.RetryDelay),
	}
	retries, waits := 0, 0
	for {
		start := time.Now()
		body, f := e.post(ctx, request)
		switch {
		case f == nil:
			return body, time.Since(start), nil
		case ctx.Err() != nil:
			return "", 0, ctx.Err()
		case !f.retry:
			return "", 0, f
		case f.wait > longestRetryAfter:
			return "", 0, &failure{blame: onEndpoint,
				cause: fmt.Sprintf("told to wait %s, so resume the run later: %s", f.wait.Round(time.Second), f.cause)}
		case f.rateLimited && f.wait > 0 && waits < freeWaits:
			waits++
			delays.Reset()
		case retries < *e.config.Retries:
			retries++
		default:
			if attempts := 1 + retries + waits; attempts > 1 {
				f.cause += fmt.Sprintf(" (%d attempts)", attempts)
			}
			return "", 0, f
		}
		select {
		case <-time.After(max(f.wait, delays.NextBackOff())):
		case <-ctx.Done():
			return "", 0, ctx.Err()
		}
	}
}

func (e *Extractor) post(ctx context.Context, body []byte) (string, *failure) {
	ctx, cancel := context.WithTimeout(ctx, e.config.Timeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint, bytes.NewReader(body))
	if err != nil {
		return "", e.transportFailure(err, false)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "fieldscore")
	if e.config.KeyHeader != "" {
		request.Header.Set(e.config.KeyHeader, e.key)
	} else if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return "", e.transportFailure(err, connected.Load())
	}
	defer response.Body.Close()

	var answer strings.Builder
	_, err = io.Copy(&answer, http.MaxBytesReader(nil, response.Body, e.config.MaxResponseBytes))
	if response.StatusCode/100 != 2 {
		if err != nil {
			answer.Reset() // a part of a body may end in a part of the key
		}
		return "", e.statusFailure(response, answer.String())
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", &failure{blame: onDocument,
			cause: fmt.Sprintf("the answer is larger than %s, the extractor's maxResponseBytes", humanize.IBytes(uint64(e.config.MaxResponseBytes)))}
	}
	if err != nil {
		return "", e.transportFailure(err, true)
	}
	return answer.String(), nil
}

func (e *Extractor) transportFailure(err error, connected bool) *failure {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case !connected:
		return &failure{blame: onEndpoint, retry: true, cause: "the endpoint cannot be reached: " + e.secrets.quote(err.Error())}
	case errors.Is(err, context.DeadlineExceeded):
		return &failure{blame: onEither, retry: true, cause: fmt.Sprintf("no answer within the timeout of %s", e.config.Timeout)}
	}
	return &failure{blame: onEither, retry: true, cause: "the connection broke: " + e.secrets.quote(err.Error())}
}
