package extractor_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

var kinds = []string{extractor.KindOpenAI, extractor.KindHTTP}

var invoiceFields = fields("")

func fields(totalInstructions string) *taxonomy.Index {
	return taxonomy.NewIndex(&taxonomy.Taxonomy{Group: taxonomy.Group{
		Instructions: "Invoices from Europe.",
		Fields: []*taxonomy.Field{
			{ID: 1, Name: "total", Type: value.Money, Instructions: totalInstructions},
			{ID: 2, Name: "status", Type: value.Choice, Choices: []value.Alternative{{Value: "paid"}, {Value: "open"}}},
		},
		Groups: []*taxonomy.Group{{ID: 3, Name: "items", Repeating: true, Instructions: "Leave out shipping.", Fields: []*taxonomy.Field{
			{ID: 4, Name: "name", Type: value.Text}, {ID: 5, Name: "qty", Type: value.Number},
		}}},
	}})
}

func invoiceText(id string) string {
	return "Document: " + id + "\nTotal: 10.00\nAmount due: 11.90\nItems: name=bolt; qty=2\n"
}

func invoices(n int) []extractor.Document {
	docs := make([]extractor.Document, n)
	for i := range docs {
		id := fmt.Sprint("d", i)
		docs[i] = extractor.Document{ID: id, Text: invoiceText(id)}
	}
	return docs
}

func each(docs []extractor.Document) iter.Seq2[extractor.Document, error] {
	return func(yield func(extractor.Document, error) bool) {
		for _, doc := range docs {
			doc.Taxonomy = cmp.Or(doc.Taxonomy, invoiceFields)
			if !yield(doc, nil) {
				return
			}
		}
	}
}

func mustNew(t *testing.T, config extractor.Config) *extractor.Extractor {
	t.Helper()
	e, err := extractor.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func run(t *testing.T, config extractor.Config, docs []extractor.Document) (map[string]*record.Record, error) {
	t.Helper()
	return runJob(t, config, extractor.Job{}, docs)
}

func runJob(t *testing.T, config extractor.Config, job extractor.Job, docs []extractor.Document) (map[string]*record.Record, error) {
	t.Helper()
	got := map[string]*record.Record{}
	err := mustNew(t, config).Run(t.Context(), job, each(docs), func(r *record.Record) error {
		if got[r.ID] != nil {
			t.Errorf("%s was emitted twice", r.ID)
		}
		got[r.ID] = r
		return nil
	})
	return got, err
}

func mustRun(t *testing.T, config extractor.Config, docs []extractor.Document) map[string]*record.Record {
	t.Helper()
	got, err := run(t, config, docs)
	if err != nil || len(got) != len(docs) {
		t.Fatalf("got %d of %d documents, error %v", len(got), len(docs), err)
	}
	return got
}

func wantError(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want %s with %q", err, code, words)
	}
}

func waitFor(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain")
		}
	}
}

func TestEachDocumentIsAskedByItsOwnTaxonomy(t *testing.T) {
	model := extractortest.Start(t)
	for _, kind := range kinds {
		docs := invoices(3)
		docs[1].Taxonomy = fields(`Take the line "Amount due".`)
		answers := mustRun(t, model.Config("m", kind), docs)
		for id, total := range map[string]string{"d0": "10.00", "d1": "11.90", "d2": "10.00"} {
			got := answers[id]
			want := `{"items":[{"name":"bolt","qty":2}],"status":null,"total":"` + total + `"}`
			if kind == extractor.KindHTTP {
				want = `{"items":[{"name":["bolt"],"qty":[2]}],"status":[],"total":["` + total + `"]}`
			}
			if string(got.Values.JSON()) != want || got.Error != "" || got.LatencyMs == nil {
				t.Errorf("%s: got %s, error %q, latency %v; want %s", kind, got.Values.JSON(), got.Error, got.LatencyMs, want)
			}
			if kind == extractor.KindOpenAI && (got.InputTokens != extractortest.InputTokens || got.OutputTokens != extractortest.OutputTokens) {
				t.Errorf("got %d and %d tokens", got.InputTokens, got.OutputTokens)
			}
		}
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestWhatTheModelDidIsAFailedExtraction(t *testing.T) {
	chat, plain := extractor.KindOpenAI, extractor.KindHTTP
	for _, c := range []struct {
		kind  string
		reply http.HandlerFunc
		cause string
	}{
		{chat, extractortest.Refusal("I cannot help."), "the model refused: I cannot help."},
		{chat, extractortest.Completion([]any{map[string]any{"type": "refusal", "refusal": "No."}}, "stop"), "the model refused: No."},
		{chat, extractortest.Completion(`{"total": "1"}`, "length"), "cut off"},
		{chat, extractortest.Completion(`{"total": "1"}`, "model_length"), "cut off"},
		{chat, extractortest.Completion("", "content_filter"), "content filter"},
		{chat, extractortest.Completion("", "stop"), "invalid answer: it is empty"},
		{chat, extractortest.Completion("The total is 10.", "stop"), "invalid answer"},
		{chat, extractortest.Completion("null", "stop"), "invalid answer"},
		{chat, extractortest.Error(400, "context_length_exceeded", "Too long."), "HTTP 400 Bad Request: Too long."},
		{chat, extractortest.Error(400, "json_validate_failed", "Failed to generate JSON."), "Failed to generate JSON."},
		{chat, extractortest.Error(400, "", "prompt is too long: 210000 tokens > 200000 maximum"), "prompt is too long"},
		{chat, extractortest.Raw(400, `[{"error": {"code": 400, "status": "INVALID_ARGUMENT",
			"message": "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."}}]`), "Request: The input token count"},
		{chat, extractortest.Raw(200, `{"error": {"code": 400, "message": "This endpoint's maximum context length is 8192 tokens."}}`), "8192 tokens"},
		{chat, extractortest.Raw(200, strings.Repeat(" ", 5000)), "larger than 4.0 KiB"},
		{plain, extractortest.Raw(200, `{"error": "page 2 is blank"}`), "page 2 is blank"},
		{plain, extractortest.Raw(200, `{"values": {"total": `), "invalid answer"},
		{plain, extractortest.Raw(200, `{"id": "d2", "values": {"total": 1}}`), `it is for the document "d2"`},
	} {
		t.Run(c.cause, func(t *testing.T) {
			model := extractortest.Start(t)
			model.Script("d1", c.reply)
			config := model.Config("m", c.kind)
			config.MaxResponseBytes = 4096
			for id, got := range mustRun(t, config, invoices(4)) {
				if id == "d1" && (!strings.Contains(got.Error, c.cause) || got.Values != nil) || id != "d1" && got.Error != "" {
					t.Errorf("%s: error %q, values %s", id, got.Error, got.Values.JSON())
				}
			}
			if model.Calls("d1") != 1 {
				t.Errorf("%d calls", model.Calls("d1"))
			}
		})
	}
}

func TestWhatTheProviderDidLeavesTheDocumentUnscored(t *testing.T) {
	chat, plain := []string{extractor.KindOpenAI}, []string{extractor.KindHTTP}
	for _, c := range []struct {
		kinds []string
		reply http.HandlerFunc
		cause string
		calls int
	}{
		{kinds, extractortest.Error(400, "invalid_image", "Bad image."), "HTTP 400 Bad Request: Bad image.", 1},
		{kinds, extractortest.Raw(404, `no such document`), "HTTP 404 Not Found: no such document", 1},
		{kinds, extractortest.Raw(413, `<h1>Too large</h1>`), "HTTP 413", 1},
		{kinds, extractortest.Error(429, "rate_limit_exceeded", "Request too large for gpt-4o on tokens per min (TPM)."), "Request too large", 1},
		{kinds, extractortest.Error(500, "", "Oops."), "HTTP 500 Internal Server Error: Oops. (4 attempts)", 4},
		{kinds, extractortest.Error(503, "", "Busy."), "Busy. (4 attempts)", 4},
		{kinds, hangUp, "the connection broke", 4},
		{kinds, extractortest.Raw(200, "\n \n"), "empty", 4},
		{kinds, extractortest.Raw(200, `{"error": {"code": 502, "message": "Provider returned error", "metadata": {"raw": "GPU lost"}}}`),
			"the provider reported an error 502: Provider returned error: GPU lost", 4},
		{chat, extractortest.Raw(200, `{"error": {"message": "upstream fell over"}}`), "upstream fell over", 4},
		{chat, extractortest.Raw(200, `{"error": "runner has stopped"}`), "an error: runner has stopped", 4},
		{chat, extractortest.Raw(200, `{"choices": [{"finish_reason": "error", "message": {"content": "{\"to"},
			"error": {"code": 502, "message": "Provider disconnected"}}]}`), "502: Provider disconnected", 4},
		{chat, extractortest.Completion("", "error"), "finish reason error", 4},
		{chat, extractortest.Completion(`{"total": "1"}`, "insufficient_system_resource"), "insufficient_system_resource", 4},
		{chat, extractortest.Completion("", ""), "neither an answer nor a finish reason", 4},
		{chat, extractortest.Raw(200, `{"choices": [{"mess`), "not a chat completion", 4},
		{plain, extractortest.Raw(200, `<html>Sign in</html>`), "HTML or XML", 1},
	} {
		t.Run(c.cause, func(t *testing.T) {
			for _, kind := range c.kinds {
				for _, bad := range []string{"d0", "d1", "d3"} {
					model := extractortest.Start(t)
					model.Script(bad, c.reply)
					config := model.Config("m", kind)
					config.Concurrency = 1
					got, err := run(t, config, invoices(4))
					wantError(t, err, fault.Unavailable, "left 1 document unanswered")
					wantError(t, err, fault.Unavailable, `Document "`+bad+`": `)
					wantError(t, err, fault.Unavailable, c.cause)
					if len(got) != 3 || got[bad] != nil || model.Calls(bad) != c.calls {
						t.Errorf("%s: %d documents emitted, and %d calls for %s; want 3 and %d", kind, len(got), model.Calls(bad), bad, c.calls)
					}
				}
			}
		})
	}
}

func TestContentMayBeAListOfParts(t *testing.T) {
	model := extractortest.Start(t)
	// As Mistral's reasoning models answer.
	model.Script("d0", extractortest.Completion(json.RawMessage(`[
		{"type": "thinking", "thinking": [{"type": "text", "text": "{\"total\": \"draft\"}"}]},
		{"type": "text", "text": "{\"total\": "}, {"type": "text", "text": "\"7\"}"}]`), "stop"))
	if got := mustRun(t, model.Config("m", extractor.KindOpenAI), invoices(1))["d0"]; string(got.Values.JSON()) != `{"total":"7"}` {
		t.Errorf("got %s, error %q", got.Values.JSON(), got.Error)
	}
}

func TestARetryCuresAPassingFailure(t *testing.T) {
	model := extractortest.Start(t)
	const wait = 50 * time.Millisecond
	model.Script("d0", extractortest.Error(500, "", "Oops."), hangUp, extractortest.Error(429, "", "Slow down.", "Retry-After", "0.05"), nil)
	start := time.Now()
	got := mustRun(t, model.Config("m", extractor.KindOpenAI), invoices(1))["d0"]
	took := time.Since(start)
	if got.Error != "" || model.Calls("d0") != 4 || took < wait {
		t.Errorf("error %q after %d calls and %s", got.Error, model.Calls("d0"), took)
	}
	if latency := time.Duration(*got.LatencyMs * float64(time.Millisecond)); latency > took-wait {
		t.Errorf("the latency of %s includes the wait", latency)
	}
}

func TestASilentEndpointTimesOut(t *testing.T) {
	model := extractortest.Start(t)
	model.HoldAfter(0)
	config := model.Config("m", extractor.KindHTTP)
	config.Timeout, config.Retries = 500*time.Millisecond, new(0)
	_, err := run(t, config, invoices(1))
	wantError(t, err, fault.Unavailable, "no answer within the `timeout` of 500ms")
}

func TestABrokenEndpointFailsTheRunEarly(t *testing.T) {
	for _, c := range []struct {
		reply     http.HandlerFunc
		cause     string
		mostCalls int
	}{
		{extractortest.Error(401, "invalid_api_key", "No."), "rejected the key", 10},
		{extractortest.Error(429, "insufficient_quota", "Out of credit."), "Out of credit.", 10},
		{extractortest.Error(402, "", "Insufficient credits."), "Insufficient credits.", 10},
		{extractortest.Error(404, "model_not_found", "No such model."), "No such model.", 10},
		{extractortest.Error(429, "", "Daily limit.", "Retry-After", "3600"), "told to wait 1h0m0s", 10},
		{extractortest.Error(400, "", "Invalid schema."), "failed on 15 documents in a row: HTTP 400 Bad Request: Invalid schema.", 25},
		{extractortest.Error(403, "", "No access."), "No access.", 25},
		{extractortest.Raw(200, "<html>Welcome</html>"), "not a chat completion", 25 * 4},
		{extractortest.Error(503, "", "Down."), "Down.", 25 * 4},
	} {
		t.Run(c.cause, func(t *testing.T) {
			model, docs := extractortest.Start(t), invoices(500)
			for _, doc := range docs {
				model.Script(doc.ID, c.reply)
			}
			got, err := run(t, model.Config("m", extractor.KindOpenAI), docs)
			wantError(t, err, fault.Unavailable, c.cause)
			if len(got) != 0 || model.TotalCalls() > c.mostCalls {
				t.Errorf("%d documents emitted and %d calls; want none and at most %d", len(got), model.TotalCalls(), c.mostCalls)
			}
		})
	}
}

func TestAnEndpointThatIsDownFailsTheRun(t *testing.T) {
	got, err := run(t, extractor.Config{Name: "m", Kind: "http", URL: extractortest.DeadURL(t), RetryDelay: time.Millisecond}, invoices(100))
	wantError(t, err, fault.Unavailable, "cannot be reached")
	if len(got) != 0 {
		t.Errorf("%d documents were emitted", len(got))
	}
}

func TestAnOutageIsNotScoredAsTheModelsErrors(t *testing.T) {
	for _, status := range []int{400, 403, 404, 500, 502} {
		model, docs := extractortest.Start(t), invoices(50)
		for _, doc := range docs[20:] {
			model.Script(doc.ID, extractortest.Error(status, "", "Down."))
		}
		config := model.Config("m", extractor.KindHTTP)
		config.Concurrency = 1
		got, err := run(t, config, docs)
		wantError(t, err, fault.Unavailable, "Down.")
		if len(got) != 20 {
			t.Errorf("status %d: %d documents were emitted, want the 20 that were answered", status, len(got))
		}
	}
}

func TestRunsShareTheConcurrencyLimit(t *testing.T) {
	model := extractortest.Start(t)
	model.HoldAfter(0)
	e := mustNew(t, model.Config("m", extractor.KindHTTP))
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if err := e.Run(t.Context(), extractor.Job{}, each(invoices(30)), func(*record.Record) error { return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	waitFor(t, func() bool { now, _ := model.InFlight(); return now >= 10 })
	model.Release()
	runs.Wait()
	if _, peak := model.InFlight(); peak != 10 || model.TotalCalls() != 90 {
		t.Errorf("%d calls, at most %d at once; want 90 and 10", model.TotalCalls(), peak)
	}
}

func TestCancellingEmitsNoUnfinishedDocument(t *testing.T) {
	model := extractortest.Start(t)
	model.HoldAfter(5)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	emitted := 0
	err := mustNew(t, model.Config("m", extractor.KindOpenAI)).Run(ctx, extractor.Job{}, each(invoices(100)), func(r *record.Record) error {
		if r.Error != "" {
			t.Errorf("%s failed: %s", r.ID, r.Error)
		}
		if emitted++; emitted == 5 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || emitted != 5 {
		t.Errorf("error %v after %d documents", err, emitted)
	}
}

func TestAnErrorOfTheCallerStopsTheRun(t *testing.T) {
	model, full := extractortest.Start(t), errors.New("disk full")
	e := mustNew(t, model.Config("m", extractor.KindHTTP))
	if err := e.Run(t.Context(), extractor.Job{}, each(invoices(500)), func(*record.Record) error { return full }); !errors.Is(err, full) {
		t.Errorf("from emit: got %v", err)
	}
	if model.TotalCalls() > 10 {
		t.Errorf("%d calls were paid for", model.TotalCalls())
	}
	broken := func(yield func(extractor.Document, error) bool) { yield(extractor.Document{}, full) }
	if err := e.Run(t.Context(), extractor.Job{}, broken, nil); !errors.Is(err, full) {
		t.Errorf("from the documents: got %v", err)
	}
}
