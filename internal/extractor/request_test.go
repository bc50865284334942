package extractor_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

func withSource(id, name, mediaType, data string) extractor.Document {
	return extractor.Document{ID: id, Source: &record.Source{Name: name, MediaType: mediaType, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(data)), nil
	}}}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// untouched returns the address of a server that must get no request.
func untouched(t *testing.T) string {
	return serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) })
}

func TestSourceFilesReachTheModel(t *testing.T) {
	model := extractortest.Start(t)
	parts := map[string]string{
		"application/pdf":           `"file_data":"data:application/pdf;base64,`,
		"image/png":                 `"image_url":{"url":"data:image/png;base64,`,
		"text/plain; charset=utf-8": `"content":"Document: d`,
	}
	for mediaType, part := range parts {
		for _, kind := range kinds {
			got := mustRun(t, model.Config("m", kind), []extractor.Document{withSource("d", "d.bin", mediaType, invoiceText("d"))})["d"]
			if !strings.Contains(string(got.Values.JSON()), `"10.00"`) {
				t.Errorf("%s, %s: got %s, error %q", kind, mediaType, got.Values.JSON(), got.Error)
			}
			if kind == extractor.KindOpenAI && !strings.Contains(string(model.Request("d")), part) {
				t.Errorf("%s: no %s in %s", mediaType, part, model.Request("d"))
			}
		}
	}
}

func TestADocumentThatAChatCannotTakeIsUnscoredWithoutACall(t *testing.T) {
	model := extractortest.Start(t)
	for _, doc := range []extractor.Document{{ID: "no text"}, {ID: "only a uri", URI: untouched(t) + "/a.pdf"}, withSource("none of them", "a.bmp", "image/bmp", "BM")} {
		// However many there are, the run goes on past them.
		got, err := run(t, model.Config("m", extractor.KindOpenAI), slices.Repeat([]extractor.Document{doc}, 50))
		wantError(t, err, fault.Unavailable, "left 50 documents unanswered")
		if len(got) != 0 || strings.Count(err.Error(), doc.ID) != 2*3 {
			t.Errorf("%d documents emitted, and the error %v", len(got), err)
		}
	}
	if model.TotalCalls() != 0 {
		t.Errorf("%d calls", model.TotalCalls())
	}
}

func TestAURIIsPassedOnAndNotFetched(t *testing.T) {
	model, link := extractortest.Start(t), untouched(t)+"/scan.PNG?page=1"
	for kind, id := range map[string]string{extractor.KindHTTP: "d", extractor.KindOpenAI: ""} {
		mustRun(t, model.Config("m", kind), []extractor.Document{{ID: "d", URI: link}})
		if !strings.Contains(string(model.Request(id)), link) {
			t.Errorf("%s: the uri is not in %s", kind, model.Request(id))
		}
	}
}

func TestChatRequest(t *testing.T) {
	model, j := extractortest.Start(t), extractor.Job{}
	j.Model, j.Settings = "reader-2", map[string]any{"temperature": 0.5, "think": true}
	config := model.Config("m", extractor.KindOpenAI)
	config.AllowSettings = []string{"think"}
	docs := invoices(1)
	docs[0].Taxonomy = fields("With tax.")
	if _, err := runJob(t, config, j, docs); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Model       string
		Temperature float64
		Think       bool
		Messages    []struct{ Role, Content string }
	}
	if err := json.Unmarshal(model.Request("d0"), &got); err != nil {
		t.Fatal(err)
	}
	if got.Model != "reader-2" || got.Temperature != 0.5 || !got.Think || got.Messages[0].Role != "system" || got.Messages[1].Content != invoiceText("d0") {
		t.Errorf("got %+v", got)
	}
	const want = `
Invoices from Europe.

Keys:
- "total" (amount, as written, with its currency if shown): With tax.
- "status" (one of "paid", "open")
- "items" (table): Leave out shipping.
  - "name" (text, as written)
  - "qty" (number)
`
	if !strings.HasSuffix(got.Messages[0].Content, want) {
		t.Errorf("the prompt is\n%s", got.Messages[0].Content)
	}
}

func TestPlainAnswerIsAWholeRecord(t *testing.T) {
	model := extractortest.Start(t)
	model.Script("d0", extractortest.Raw(200, `{"id": "d0", "values": {"total": 1}, "confidence": {"total": 0.5}, "latencyMs": 7, "trace": "t1"}`))
	got := mustRun(t, model.Config("m", extractor.KindHTTP), invoices(1))["d0"]
	if s := fmt.Sprintf("%s %s %v %s", got.Values.JSON(), got.Confidence.JSON(), *got.LatencyMs, got.Extra.JSON()); s != `{"total":1} {"total":0.5} 7 {"trace":"t1"}` {
		t.Errorf("got %s", s)
	}
}

func TestSettingsCannotChangeTheRequest(t *testing.T) {
	e := mustNew(t, extractor.Config{Name: "m", Kind: "openai", URL: untouched(t), Model: "x"})
	for _, name := range []string{"messages", "Messages", "response_format", "model", "stream", "n", "tools", "url", "api_base", "chat_template"} {
		j := extractor.Job{}
		j.Settings = map[string]any{name: "x"}
		wantError(t, e.Run(t.Context(), j, each(invoices(1)), nil), fault.BadInput, fmt.Sprintf("does not take the setting %q", name))
	}
	j := extractor.Job{}
	j.Settings = map[string]any{"temprature": 0}
	wantError(t, e.Check(j), fault.BadInput, `did you mean "temperature"`)
}

func TestNoCredentialIsKeptEvenIfEchoed(t *testing.T) {
	const password, token = "pass/word-123", "query+token-456"
	t.Setenv(extractortest.KeyEnv, extractortest.Key)
	echo := "got " + extractortest.Key + " " + password + " " + token + " " + url.QueryEscape(token)
	disguised := strings.NewReplacer("/", `\/`, "-", `\u002d`).Replace(echo)
	replies := []http.HandlerFunc{
		extractortest.Error(401, "", echo),
		extractortest.Error(400, "", echo),
		extractortest.Error(402, "", strings.Repeat("x", 380)+echo),
		extractortest.Raw(500, echo),
		extractortest.Raw(500, `{"detail": "`+disguised+`"}`),
		extractortest.Raw(200, echo),
		extractortest.Raw(200, `{"values": {"total": "`+disguised+`"}, "debug": "`+disguised+`", "text": "`+echo+`"}`),
		extractortest.Raw(200, `{"error": "`+disguised+`"}`),
		extractortest.Raw(200, `{"error": {"code": 502, "message": "x", "metadata": {"raw": `+strconv.Quote(`{"detail": "`+disguised+`"}`)+`}}}`),
		extractortest.Raw(400, `[{"error": {"message": "`+disguised+`"}}]`),
		extractortest.Raw(200, `{"choices": [{"finish_reason": "error", "error": {"message": "`+disguised+`"}}]}`),
		extractortest.Refusal(echo),
		extractortest.Completion(echo, "stop"),
		extractortest.Completion(`{"total": "`+disguised+`"}`, "stop"),
		func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.String(), http.StatusNotFound) },
		hangUp,
	}
	for i, reply := range replies {
		for _, kind := range kinds {
			address := strings.Replace(serve(t, reply), "//", "//me:"+url.QueryEscape(password)+"@", 1) + "/x?api_key=" + url.QueryEscape(token)
			config := extractor.Config{Name: "m", Kind: kind, URL: address, Model: "x", KeyEnv: extractortest.KeyEnv, Retries: new(0)}
			got, err := run(t, config, invoices(1))
			kept := fmt.Sprint(err)
			for _, r := range got {
				kept += fmt.Sprintf("%s %s %s %s", r.Error, r.Text, r.Values.JSON(), r.Extra.JSON())
			}
			for _, part := range []string{"sk-local", "abcdef", "word-123", "token-456"} {
				if strings.Contains(kept, part) {
					t.Errorf("reply %d to %s: %q is in %s", i, kind, part, kept)
				}
			}
		}
	}
}

func TestHidingLeavesOrdinaryValuesAlone(t *testing.T) {
	t.Setenv("PLACEHOLDER_KEY", "EMPTY")
	const values = `{"date":"2024-10-21","status":"EMPTY"}`
	address := serve(t, extractortest.Completion(values, "stop")) + "/chat/completions?api-version=2024-10-21"
	got := mustRun(t, extractor.Config{Name: "m", Kind: "openai", URL: address, Model: "x", KeyEnv: "PLACEHOLDER_KEY"}, invoices(1))
	if string(got["d0"].Values.JSON()) != values {
		t.Errorf("got %s", got["d0"].Values.JSON())
	}
}

func TestRedirectsStayAtTheSameAddress(t *testing.T) {
	t.Setenv(extractortest.KeyEnv, extractortest.Key)
	elsewhere := untouched(t)
	var keys atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		case "/near":
			http.Redirect(w, r, "/near/", http.StatusTemporaryRedirect)
		default:
			if r.Header.Get("Api-Key") == extractortest.Key && r.Header.Get("Authorization") == "" {
				keys.Add(1)
			}
			extractortest.Raw(200, `{"values": {}}`)(w, r)
		}
	})
	config := extractor.Config{Name: "m", Kind: "http", URL: address + "/away", KeyEnv: extractortest.KeyEnv, KeyHeader: "api-key"}
	_, err := run(t, config, invoices(1))
	wantError(t, err, fault.Unavailable, "redirects elsewhere")
	config.URL = address + "/near"
	if mustRun(t, config, invoices(1)); keys.Load() != 1 {
		t.Error("the key did not come in its header")
	}
}

func TestConfigMistakesAreNamed(t *testing.T) {
	address := untouched(t)
	for cause, change := range map[string]func(*extractor.Config){
		"has no name":                 func(c *extractor.Config) { c.Name = "" },
		"`kind` must be":              func(c *extractor.Config) { c.Kind = "grpc" },
		"`url` must be":               func(c *extractor.Config) { c.URL = "http://me:s3cret@[bad" },
		"a full http":                 func(c *extractor.Config) { c.URL = "models/v1" },
		"not the key itself":          func(c *extractor.Config) { c.KeyEnv = "sk-s3cret" },
		"`concurrency` must be":       func(c *extractor.Config) { c.Concurrency = -1 },
		"schema, json or none":        func(c *extractor.Config) { c.ResponseFormat = "xml" },
		"file, images or text":        func(c *extractor.Config) { c.PDF = "ocr" },
		"for the kind openai":         func(c *extractor.Config) { c.Kind, c.ResponseFormat = "http", "json" },
		"with a unit":                 func(c *extractor.Config) { c.Timeout = 30 * time.Nanosecond },
		"`allowSettings` cannot name": func(c *extractor.Config) { c.AllowSettings = []string{"messages"} },
	} {
		config := extractor.Config{Name: "m", Kind: "openai", URL: address}
		change(&config)
		_, err := extractor.New(config)
		wantError(t, err, fault.BadInput, cause)
		if strings.Contains(err.Error(), "s3cret") {
			t.Errorf("a secret is in %v", err)
		}
	}
	wantError(t, mustNew(t, extractor.Config{Name: "m", Kind: "openai", URL: address}).Check(extractor.Job{}), fault.BadInput, "must name one")
	wantError(t, mustNew(t, extractor.Config{Name: "m", Kind: "http", URL: address, KeyEnv: "NOT_SET_ANYWHERE"}).Check(extractor.Job{}), fault.Unavailable, "has no key")
}
