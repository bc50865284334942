// Package apptest gives tests a real server on a real store. Importing it lets the test binary serve as the
// processes that app.Start and connect.Open launch. Call enginetest.Main from TestMain.
package apptest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func init() { app.RunIfChild() }

// Server is a running server, and a client of it.
type Server struct {
	URL string
	// Token goes with each request. It starts as the write token, if there is one.
	Token string
	App   *app.App

	config config.Server
	log    *log
}

// Option changes a server's configuration.
type Option func(*config.Server)

// With makes an option of any change.
func With(change func(*config.Server)) Option { return change }

// WithDemo loads the demo: the node "invoices", with runs 1 to 3.
func WithDemo() Option { return func(c *config.Server) { c.Demo = true } }

// WithOwnEngine runs an engine for this server alone, with fsync on, as in production.
func WithOwnEngine() Option { return func(c *config.Server) { c.Temporary = false } }

// Start runs a server on an empty database until the test ends. A test that fails prints the server's log.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	s := &Server{log: &log{}}
	s.config = config.Server{Data: t.TempDir(), Listen: "127.0.0.1:0", Temporary: true, Log: s.log, LogLevel: "warn"}
	for _, option := range options {
		option(&s.config)
	}
	if s.config.Temporary && s.config.Database == nil && s.config.ClickHouse == "" {
		s.config.Database = enginetest.Options(t)
	}
	s.Token = cmp.Or(s.config.WriteToken, s.config.ReadToken)
	t.Cleanup(func() {
		s.stop(t)
		if text := s.Log(); t.Failed() && text != "" {
			t.Logf("the server's log:\n%s", text)
		}
	})
	s.Restart(t)
	return s
}

// Restart stops the server and starts it on the same data, at a new URL.
func (s *Server) Restart(t testing.TB, options ...Option) {
	t.Helper()
	s.stop(t)
	for _, option := range options {
		option(&s.config)
	}
	var err error
	s.App, err = app.Start(t.Context(), s.config)
	if err != nil {
		t.Fatal(err)
	}
	s.URL = s.App.URL()
}

func (s *Server) stop(t testing.TB) {
	if s.App != nil {
		if err := s.App.Close(); err != nil {
			t.Error(err)
		}
	}
}

// Config returns what the server was started with.
func (s *Server) Config() config.Server { return s.config }

// Log returns what the server has logged.
func (s *Server) Log() string {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.text.String()
}

type log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *log) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(b)
}

// Response is a GraphQL response.
type Response struct {
	Data   json.RawMessage
	Errors []Error
}

// Error is one error of a response.
type Error struct {
	Message    string
	Path       []any
	Extensions struct{ Code string }
}

// Code returns the code of the first error, or "" if there is none.
func (r Response) Code() string {
	if len(r.Errors) == 0 {
		return ""
	}
	return r.Errors[0].Extensions.Code
}

// Do runs an operation that may fail.
func (s *Server) Do(t testing.TB, query string, variables map[string]any) Response {
	t.Helper()
	request, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	if err != nil {
		t.Fatal(err)
	}
	_, body := s.Send(t, http.MethodPost, "/graphql", request, "Content-Type", "application/json")
	var response Response
	if err := json.Unmarshal(body, &response); err != nil {
		t.Fatalf("%v in the response %.500s", err, body)
	}
	return response
}

// Query runs an operation that must succeed, and decodes its data into out, which may be nil.
func (s *Server) Query(t testing.TB, query string, variables map[string]any, out any) {
	t.Helper()
	response := s.Do(t, query, variables)
	if len(response.Errors) > 0 {
		t.Fatalf("%.1000s\nfailed: %+v", query, response.Errors)
	}
	if out != nil {
		if err := json.Unmarshal(response.Data, out); err != nil {
			t.Fatalf("%v in the data %.500s", err, response.Data)
		}
	}
}

// Upload sends a file and returns the id by which a mutation commits it.
func (s *Server) Upload(t testing.TB, name string, content []byte) string {
	t.Helper()
	response, body := s.Send(t, http.MethodPost, "/uploads?name="+url.QueryEscape(name), content)
	var upload struct{ ID string }
	if err := json.Unmarshal(body, &upload); err != nil || upload.ID == "" {
		t.Fatalf("uploading %s: %s %s", name, response.Status, body)
	}
	return upload.ID
}

// Get returns the body of a path, such as an export's, that must answer 200.
func (s *Server) Get(t testing.TB, path string) []byte {
	t.Helper()
	response, body := s.Send(t, http.MethodGet, path, nil)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s %.500s", path, response.Status, body)
	}
	return body
}

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Reply is an HTTP response whose body has been read and closed.
type Reply struct{ *http.Response }

// Send makes any request, with headers as pairs of name and value, and reads the body. It follows no redirect.
func (s *Server) Send(t testing.TB, method, path string, body []byte, headers ...string) (Reply, []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if s.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Reply{response}, content
}

// Chromium returns the path of a browser. Without one it skips the test, or in CI fails it.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const message = "this test drives a browser: put chromium or google-chrome on PATH"
	if os.Getenv("CI") != "" {
		t.Fatal(message)
	}
	t.Skip(message)
	return ""
}
