package extractor_test

import (
	"context"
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

func job(totalInstructions string) extractor.Job {
	return extractor.Job{Taxonomy: taxonomy.NewIndex(&taxonomy.Taxonomy{Group: taxonomy.Group{
		Instructions: "Invoices from Europe.",
		Fields: []*taxonomy.Field{
			{ID: 1, Name: "total", Type: value.Money, Instructions: totalInstructions},
			{ID: 2, Name: "status", Type: value.Choice, Choices: []value.Alternative{{Value: "paid"}, {Value: "open"}}},
		},
		Groups: []*taxonomy.Group{{ID: 3, Name: "items", Repeating: true, Instructions: "Leave out shipping.", Fields: []*taxonomy.Field{
			{ID: 4, Name: "name", Type: value.Text}, {ID: 5, Name: "qty", Type: value.Number},
		}}},
	}})}
}

func invoiceText(id string) string {
	return "Document: " + id + "\nTotal: 10.00\nAmount due: 11.90\nItems: name=bolt; qty=2\n"
}

func invoices(n int) []*record.Record {
	docs := make([]*record.Record, n)
	for i := range docs {
		id := fmt.Sprint("d", i)
		docs[i] = &record.Record{ID: id, Text: invoiceText(id)}
	}
	return docs
}

func each(docs []*record.Record) iter.Seq2[*record.Record, error] {
	return func(yield func(*record.Record, error) bool) {
		for _, doc := range docs {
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

func run(t *testing.T, config extractor.Config, job extractor.Job, docs []*record.Record) (map[string]*record.Record, error) {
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

func mustRun(t *testing.T, config extractor.Config, job extractor.Job, docs []*record.Record) map[string]*record.Record {
	t.Helper()
	got, err := run(t, config, job, docs)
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

func TestAnswersFollowTheInstructions(t *testing.T) {
	model := extractortest.Start(t)
	for _, kind := range kinds {
		for instructions, total := range map[string]string{"": "10.00", `Take the line "Amount due".`: "11.90"} {
			got := mustRun(t, model.Config("m", kind), job(instructions), invoices(3))["d1"]
			want := `{"items":[{"name":"bolt","qty":2}],"status":null,"total":"` + total + `"}`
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

func TestOneBadDocumentDoesNotStopTheRun(t *testing.T) {
	chat, plain := extractor.KindOpenAI, extractor.KindHTTP
	for _, c := range []struct {
		kind  string
		reply http.HandlerFunc
		cause string
		calls int
	}{
		{chat, extractortest.Refusal("I cannot help."), "the model refused: I cannot help.", 1},
		{chat, extractortest.Completion(`{"total": "1"}`, "length"), "cut off", 1},
		{chat, extractortest.Completion("", "content_filter"), "content filter", 1},
		{chat, extractortest.Completion("", "stop"), "invalid answer: it is empty", 1},
		{chat, extractortest.Completion("The total is 10.", "stop"), "invalid answer", 1},
		{chat, extractortest.Completion("null", "stop"), "invalid answer", 1},
		{chat, extractortest.Raw(200, `{"error": {"message": "upstream fell over"}}`), "not a chat completion: upstream fell over", 1},
		{chat, extractortest.Error(400, "context_length_exceeded", "Too long."), "HTTP 400 Bad Request: Too long.", 1},
		{chat, extractortest.Error(400, "invalid_image", "Bad image."), "Bad image.", 1},
		{chat, extractortest.Error(500, "", "Oops."), "HTTP 500 Internal Server Error: Oops. (4 attempts)", 4},
		{chat, extractortest.Error(503, "", "Busy."), "Busy. (4 attempts)", 4},
		{chat, extractortest.Error(429, "", "Slow down.", "Retry-After-Ms", "1"), "Slow down. (24 attempts)", 24},
		{chat, extractortest.Raw(200, strings.Repeat(" ", 5000)), "larger than 4.0 KiB", 1},
		{chat, hangUp, "the connection broke", 4},
		{plain, extractortest.Raw(200, `{"error": "page 2 is blank"}`), "page 2 is blank", 1},
		{plain, extractortest.Raw(200, `{"values": {"total": `), "invalid answer", 1},
		{plain, extractortest.Raw(200, ``), "invalid answer", 1},
		{plain, extractortest.Raw(200, `{"id": "d2", "values": {"total": 1}}`), `it is for the document "d2"`, 1},
		{plain, extractortest.Raw(404, `no such document`), "HTTP 404 Not Found: no such document", 1},
	} {
		t.Run(c.cause, func(t *testing.T) {
			// First, in the middle and last: the three places at which a failure is judged differently.
			for _, bad := range []string{"d0", "d1", "d3"} {
				model := extractortest.Start(t)
				model.Script(bad, c.reply)
				config := model.Config("m", c.kind)
				config.MaxResponseBytes, config.Concurrency = 4096, 1
				for id, got := range mustRun(t, config, job(""), invoices(4)) {
					if id == bad && (!strings.Contains(got.Error, c.cause) || got.Values != nil) || id != bad && got.Error != "" {
						t.Errorf("%s: error %q, values %s", id, got.Error, got.Values.JSON())
					}
				}
				if model.Calls(bad) != c.calls {
					t.Errorf("%d calls, want %d", model.Calls(bad), c.calls)
				}
			}
		})
	}
}

func TestARetryCuresAPassingFailure(t *testing.T) {
	model := extractortest.Start(t)
	const wait = 50 * time.Millisecond
	model.Script("d0", extractortest.Error(500, "", "Oops."), hangUp, extractortest.Error(429, "", "Slow down.", "Retry-After", "0.05"), nil)
	start := time.Now()
	got := mustRun(t, model.Config("m", extractor.KindOpenAI), job(""), invoices(1))["d0"]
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
	_, err := run(t, config, job(""), invoices(1))
	wantError(t, err, fault.Unavailable, "no answer within the timeout of 500ms")
}

func TestABrokenEndpointFailsTheRunEarly(t *testing.T) {
	for _, c := range []struct {
		reply     http.HandlerFunc
		cause     string
		mostCalls int
	}{
		{extractortest.Error(401, "invalid_api_key", "No."), "rejected the key", 10},
		{extractortest.Error(429, "insufficient_quota", "Out of credit."), "Out of credit.", 10},
		{extractortest.Error(404, "model_not_found", "No such model."), "No such model.", 10},
		{extractortest.Error(429, "", "Daily limit.", "Retry-After", "3600"), "told to wait 1h0m0s", 10},
		{extractortest.Error(400, "", "Invalid schema."), "failed on 15 documents in a row: HTTP 400 Bad Request: Invalid schema.", 25},
		{extractortest.Error(403, "", "No access."), "No access.", 25},
		{extractortest.Raw(200, "<html>Welcome</html>"), "not a chat completion", 25},
		{extractortest.Error(503, "", "Down."), "Down.", 25 * 4},
	} {
		t.Run(c.cause, func(t *testing.T) {
			model, docs := extractortest.Start(t), invoices(500)
			for _, doc := range docs {
				model.Script(doc.ID, c.reply)
			}
			got, err := run(t, model.Config("m", extractor.KindOpenAI), job(""), docs)
			wantError(t, err, fault.Unavailable, c.cause)
			if len(got) != 0 || model.TotalCalls() > c.mostCalls {
				t.Errorf("%d documents emitted and %d calls; want none and at most %d", len(got), model.TotalCalls(), c.mostCalls)
			}
		})
	}
}

func TestAnEndpointThatIsDownFailsTheRun(t *testing.T) {
	got, err := run(t, extractor.Config{Name: "m", Kind: "http", URL: extractortest.DeadURL(t), RetryDelay: time.Millisecond}, job(""), invoices(100))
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
		got, err := run(t, config, job(""), docs)
		wantError(t, err, fault.Unavailable, "Down.")
		if len(got) != 20 {
			t.Errorf("status %d: %d documents were emitted, want the 20 that were answered", status, len(got))
		}
	}
}

func TestAResumedRunCanEndOnDocumentsThatAlwaysFail(t *testing.T) {
	model, resumed := extractortest.Start(t), job("")
	resumed.Resumed = true
	config := model.Config("m", extractor.KindHTTP)
	model.Script("d0", extractortest.Error(500, "", "Oops."))
	if got := mustRun(t, config, resumed, invoices(1))["d0"]; !strings.Contains(got.Error, "Oops.") {
		t.Errorf("got error %q", got.Error)
	}
	for _, status := range []int{403, 503} {
		model.Script("d0", extractortest.Error(status, "", "Still down."))
		_, err := run(t, config, resumed, invoices(1))
		wantError(t, err, fault.Unavailable, "Still down.")
	}
	docs := invoices(40)
	for _, doc := range docs {
		model.Script(doc.ID, extractortest.Error(422, "", "Unreadable."))
	}
	mustRun(t, config, resumed, docs)
}

func TestRunsShareTheConcurrencyLimit(t *testing.T) {
	model := extractortest.Start(t)
	model.HoldAfter(0)
	e := mustNew(t, model.Config("m", extractor.KindHTTP))
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if err := e.Run(t.Context(), job(""), each(invoices(30)), func(*record.Record) error { return nil }); err != nil {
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
	err := mustNew(t, model.Config("m", extractor.KindOpenAI)).Run(ctx, job(""), each(invoices(100)), func(r *record.Record) error {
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
	if err := e.Run(t.Context(), job(""), each(invoices(500)), func(*record.Record) error { return full }); !errors.Is(err, full) {
		t.Errorf("from emit: got %v", err)
	}
	if model.TotalCalls() > 10 {
		t.Errorf("%d calls were paid for", model.TotalCalls())
	}
	broken := func(yield func(*record.Record, error) bool) { yield(nil, full) }
	if err := e.Run(t.Context(), job(""), broken, nil); !errors.Is(err, full) {
		t.Errorf("from the documents: got %v", err)
	}
}
