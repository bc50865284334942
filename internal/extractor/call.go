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

const longestBackoff = 30 * time.Second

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
	return &sourceFile{Name: source.Name, MediaType: mediaTypeOf(source), Data: data}, nil
}

func mediaTypeOf(source *record.Source) string {
	mediaType, _, _ := mime.ParseMediaType(source.MediaType)
	return cmp.Or(mediaType, "application/octet-stream")
}

// extract gets one document's prediction. Its error is a *failure if the document got no answer, and any other ends the run.
func (e *Extractor) extract(ctx context.Context, p protocol, doc Document) (*record.Record, error) {
	file, err := readSource(doc.Source)
	if err != nil {
		return nil, err
	}
	request, err := p.request(ctx, doc, file)
	if err != nil {
		return nil, err
	}
	return e.call(ctx, p, doc, request)
}

// call posts a request until it is answered, or until the retries or the time to wait are used up.
func (e *Extractor) call(ctx context.Context, p protocol, doc Document, request []byte) (*record.Record, error) {
	delays := backoff.ExponentialBackOff{
		InitialInterval: e.config.RetryDelay, RandomizationFactor: 0.25, Multiplier: 2,
		MaxInterval: max(longestBackoff, e.config.RetryDelay),
	}
	retries := 0
	var firstLimited time.Time
	for attempts := 1; ; attempts++ {
		if err := e.throttle.enter(ctx); err != nil {
			return nil, err
		}
		started := time.Now()
		prediction, f := e.attempt(ctx, p, doc, request)
		e.throttle.leave(started, f, e.config.MaxWait)
		switch {
		case f == nil:
			return prediction, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case f.kind == modelFailed:
			return &record.Record{ID: doc.ID, Error: f.cause}, nil
		case f.kind == rejected || f.kind == fatal:
			return nil, f
		case f.wait > e.config.MaxWait:
			return nil, &failure{kind: fatal, cause: fmt.Sprintf("told to wait %s, so resume the run later: %s", f.wait.Round(time.Second), f.cause)}
		case f.kind == rateLimited:
			firstLimited = cmp.Or(firstLimited, time.Now())
			if e.throttle.silence(firstLimited) > e.config.MaxWait {
				return nil, &failure{kind: fatal, cause: fmt.Sprintf("still limited after %s, so resume the run later: %s", e.config.MaxWait, f.cause)}
			}
			if f.wait > 0 {
				delays.Reset()
			}
		case retries < *e.config.Retries:
			retries++
		default:
			if attempts > 1 {
				f.cause += fmt.Sprintf(" (%d attempts)", attempts)
			}
			return nil, f
		}
		select {
		case <-time.After(max(f.wait, delays.NextBackOff())):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// attempt posts a request once, and returns its answer without credentials.
func (e *Extractor) attempt(ctx context.Context, p protocol, doc Document, request []byte) (*record.Record, *failure) {
	started := time.Now()
	response, f := e.post(ctx, request)
	if f != nil {
		return nil, f
	}
	latency := time.Since(started)
	if response.status/100 != 2 {
		reported, _ := errorIn(response.body)
		return nil, e.failureOf(response, reported)
	}
	prediction, f := p.answer(doc, response)
	if f != nil {
		return nil, f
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

// response is an endpoint's, read whole.
type response struct {
	status int
	header http.Header
	body   string
}

func (e *Extractor) post(ctx context.Context, body []byte) (*response, *failure) {
	ctx, cancel := context.WithTimeout(ctx, e.config.Timeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, e.transportFailure(err, false)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "fieldscore")
	if e.config.KeyHeader != "" {
		request.Header.Set(e.config.KeyHeader, e.key)
	} else if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	reply, err := e.client.Do(request)
	if err != nil {
		return nil, e.transportFailure(err, connected.Load())
	}
	defer reply.Body.Close()

	var answer strings.Builder
	_, err = io.Copy(&answer, http.MaxBytesReader(nil, reply.Body, e.config.MaxResponseBytes))
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
	case reply.StatusCode/100 != 2:
		answer.Reset() // a part of a body may end in a part of the key
	case tooLarge:
		return nil, &failure{kind: modelFailed,
			cause: fmt.Sprintf("the answer is larger than %s, the extractor's `maxResponseBytes`", humanize.IBytes(uint64(e.config.MaxResponseBytes)))}
	default:
		return nil, e.transportFailure(err, true)
	}
	// Hidden before parsing, since a parser's error may quote a part of its input.
	return &response{status: reply.StatusCode, header: reply.Header, body: e.secrets.hide(answer.String(), shortestInAnswer)}, nil
}

func (e *Extractor) transportFailure(err error, connected bool) *failure {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case !connected:
		return &failure{kind: unreachable, cause: "the endpoint cannot be reached: " + e.secrets.quote(err.Error())}
	case errors.Is(err, context.DeadlineExceeded):
		return &failure{kind: transient, cause: fmt.Sprintf("no answer within the `timeout` of %s", e.config.Timeout)}
	}
	return &failure{kind: transient, cause: "the connection broke: " + e.secrets.quote(err.Error())}
}
