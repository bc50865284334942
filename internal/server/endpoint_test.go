package server_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/fieldscore/fieldscore/graph"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/export"
	"github.com/fieldscore/fieldscore/internal/npmcache"
	"github.com/fieldscore/fieldscore/internal/server"
)

func TestGraphQLOverHTTPAudit(t *testing.T) {
	dir, err := npmcache.Package{
		Name: "graphql-http", Version: "1.23.1", Purpose: "the audit",
		Files:     []string{"lib/audits/server.mjs", "lib/audits/utils.mjs", "lib/utils.mjs"},
		Integrity: "sha512-h6AcykL7+xp22QvOnK0fu1eHk9AZG1ngF71rk0ZGuGupnjm1yqXRFrZ/eMv4Q1FTCWILJ5o6hVAxzt3S8/wPHQ==",
	}.Fetch(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	const script = `const { auditServer } = await import(process.argv[1]);
		console.log(JSON.stringify(await auditServer({ url: process.argv[2] })));`
	output, err := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", script,
		filepath.Join(dir, "lib/audits/server.mjs"), apptest.Start(t).URL+"/graphql").CombinedOutput()
	var checks []struct{ Name, Status, Reason string }
	if err != nil || json.Unmarshal(output, &checks) != nil || len(checks) != 61 {
		t.Fatalf("%v, with %d checks: %s", err, len(checks), output)
	}
	for _, check := range checks {
		if check.Status != "ok" {
			t.Errorf("%s: %s", check.Name, check.Reason)
		}
	}
}

func TestErrorsHaveCodesAndShowNothingOfTheInside(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	wantError(t, s.Do(t, "{ readOnly", nil), "GRAPHQL_PARSE_FAILED", "Expected")
	wantError(t, s.Do(t, "{ readOnli }", nil), "GRAPHQL_VALIDATION_FAILED", `Did you mean "readOnly"`)
	wantError(t, s.Do(t, "query($n: String!) { extractNode(name: $n) { name } }", nil), "GRAPHQL_VALIDATION_FAILED", "variable.n: must be defined")
	wantError(t, s.Do(t, `mutation { deleteExtractNode(node: "absent") }`, nil), "NOT_FOUND", "absent")
	wantError(t, s.Do(t, watchRun, nil), "BAD_INPUT", "text/event-stream")
	if _, body := s.Send(t, "POST", "/graphql", []byte(`{"query": private-text`), "Content-Type", "application/json"); strings.Contains(string(body), "private-text") {
		t.Errorf("a malformed body came back: %s", body)
	}

	database(t, s, "DROP TABLE outcomes")
	response := s.Do(t, readOutcomes, nil)
	wantError(t, response, "INTERNAL", "the server's log has the cause")
	_, export := s.Send(t, "GET", "/exports?node=n&run=1&format=results", nil)
	if shown := fmt.Sprint(response.Errors, string(export)); strings.Contains(shown, "outcomes") || strings.Contains(shown, "SELECT") {
		t.Errorf("SQL got out: %s", shown)
	}
	if !strings.Contains(s.Log(), "outcomes") {
		t.Errorf("the log lacks the cause: %s", s.Log())
	}
}

func TestPanicShowsNoStackTrace(t *testing.T) {
	s, err := server.Listen(server.Config{Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close(0)
	// Without a service, every resolver that needs one panics.
	s.Serve(server.Backend{Schema: graph.NewSchema(nil), Hold: func() func() { return func() {} }, Exports: export.Handler(nil)})
	client := &apptest.Server{URL: s.URL()}
	for path, status := range map[string]int{"/graphql?query={readOnly}": 200, "/exports?node=n&run=1&format=csv": 500} {
		response, body := client.Send(t, "GET", path, nil)
		wantAnswer(t, path, status, "INTERNAL")(response, body)
		if strings.Contains(string(body), ".go") || strings.Contains(string(body), "nil") {
			t.Errorf("%s: %s", path, body)
		}
	}
}

func TestPlaygroundWithoutNpmSaysWhatToDo(t *testing.T) {
	s := apptest.Start(t)
	t.Setenv("FIELDSCORE_CACHE", t.TempDir())
	t.Setenv("PATH", "")
	s.App.PreparePlayground(t.Context())
	response, body := s.Send(t, "GET", "/playground", nil)
	if want := "it comes with Node.js"; response.StatusCode != http.StatusServiceUnavailable || !strings.Contains(string(body), want) || !strings.Contains(s.Log(), "not available yet") {
		t.Errorf("got %s %s, and the log %s", response.Status, body, s.Log())
	}
	s.Get(t, "/")
}

func TestLogsAndMetricsDescribeRequests(t *testing.T) {
	s := apptest.Start(t, withTokens, func(c *config.Server) { c.LogFormat, c.LogLevel = "json", "info" })
	s.Do(t, "{ readOnly }", nil)
	s.Do(t, "{ absent }", nil)
	s.Send(t, "GET", "/"+readToken+"?filter=private-text", nil)
	eventually(t, "the requests were logged", func() bool { return strings.Count(s.Log(), `"msg":"request"`) == 3 })
	if log := s.Log(); !strings.Contains(log, `"method":"POST","path":"/graphql","status":200`) || strings.Contains(log, "0123456789") || strings.Contains(log, "private-text") {
		t.Errorf("the log is %s", log)
	}
	metrics := string(s.Get(t, "/metrics"))
	for _, want := range []string{
		`fieldscore_http_requests_total{route="graphql",status="200"} 2`, `fieldscore_http_requests_total{route="dashboard",status="404"} 1`,
		`fieldscore_graphql_errors_total{code="GRAPHQL_VALIDATION_FAILED"} 1`, `fieldscore_graphql_operation_duration_seconds_count{type="query"}`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

const (
	startRun  = `mutation { startRun(node: "n", batches: true) { number } }`
	cancelRun = `mutation { cancelRun(node: "n", number: 2) { number } }`
	watchRun  = `subscription { runProgress(node: "n", number: 2) { status node { dataset { document(id: "d") { values } } } } }`
)

func watch(t *testing.T, s *apptest.Server) (await func(string) bool) {
	t.Helper()
	return subscribe(t, s, watchRun)
}

// subscribe uses server-sent events, and returns a way to wait for a line that holds a text.
func subscribe(t *testing.T, s *apptest.Server, query string) (await func(string) bool) {
	t.Helper()
	response, err := http.DefaultClient.Do(newRequest(t, s, query, "text/event-stream")) //nolint:bodyclose // closed with the test
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 16<<20)
	return func(text string) bool {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && !json.Valid([]byte(data)) {
				t.Errorf("an event is not JSON: %s", data)
			}
			if strings.Contains(lines.Text(), text) {
				return true
			}
		}
		return false
	}
}

func TestSubscriptionByServerSentEvents(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Query(t, startRun, nil, nil)
	await := watch(t, s)
	if !await("RUNNING") {
		t.Fatal("no first event")
	}
	s.Query(t, cancelRun, nil, nil)
	if !await("CANCELLED") || !await("event: complete") {
		t.Error("the stream did not end with the run")
	}
}

func TestShutdownDoesNotLookLikeTheEndOfARun(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	s.Query(t, startRun, nil, nil)
	await := watch(t, s)
	if !await("RUNNING") || s.App.Close() != nil || await("event: complete") {
		t.Error("want a first event, and then a stream that breaks off")
	}
}

type socket struct {
	t *testing.T
	*websocket.Conn
}

// dial opens a WebSocket, and sends its first message if the server accepts it.
func dial(t *testing.T, s *apptest.Server, header http.Header, token string) (socket, error) {
	t.Helper()
	options := &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: header}
	conn, _, err := websocket.Dial(t.Context(), s.URL+"/graphql", options) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return socket{}, err
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	ws := socket{t, conn}
	ws.send("connection_init", map[string]string{"Authorization": "Bearer " + token})
	return ws, ws.await("connection_ack")
}

func (ws socket) send(kind string, payload any) {
	if err := wsjson.Write(ws.t.Context(), ws.Conn, map[string]any{"id": fmt.Sprint(payload), "type": kind, "payload": payload}); err != nil {
		ws.t.Fatal(err)
	}
}

// await reads up to a message that holds the text. An operation that completes first is an error.
func (ws socket) await(text string) error {
	for {
		_, message, err := ws.Read(ws.t.Context())
		if err != nil || strings.Contains(string(message), text) {
			return err
		}
		if strings.Contains(string(message), `"complete"`) {
			return fmt.Errorf("completed without %s", text)
		}
	}
}

func TestSubscriptionByWebSocket(t *testing.T) {
	s := apptest.Start(t, withTokens)
	seed(t, s)
	s.Query(t, startRun, nil, nil)
	if _, err := dial(t, s, nil, "wrong"); websocket.CloseStatus(err) != 4403 {
		t.Errorf("a wrong token: %v", err)
	}
	if _, err := dial(t, s, http.Header{"Origin": {"https://other.example"}}, writeToken); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("another site: %v", err)
	}
	for query, want := range map[string]string{createNode: "FORBIDDEN", "{" + each(101, "a{i}: readOnly ") + "}": "LIMIT_EXCEEDED"} {
		ws, err := dial(t, s, http.Header{"Authorization": {"Bearer " + readToken}}, "")
		if err != nil {
			t.Fatal(err)
		}
		ws.send("subscribe", map[string]string{"query": query})
		if err := ws.await(want); err != nil {
			t.Error(err)
		}
	}

	ws, err := dial(t, s, http.Header{"Origin": {s.URL}}, readToken)
	if err != nil {
		t.Fatal(err)
	}
	ws.send("subscribe", map[string]string{"query": watchRun})
	if err := ws.await("RUNNING"); err != nil {
		t.Fatal(err)
	}
	s.Query(t, cancelRun, nil, nil)
	if err := ws.await("CANCELLED"); err != nil {
		t.Error(err)
	}
}

func TestOversizedWebSocketMessageIsRefused(t *testing.T) {
	ws, err := dial(t, apptest.Start(t), nil, "")
	if err != nil {
		t.Fatal(err)
	}
	payload := map[string]any{"query": "{ readOnly }", "variables": map[string]string{"v": strings.Repeat("x", 1<<20)}}
	_ = wsjson.Write(t.Context(), ws.Conn, map[string]any{"id": "1", "type": "subscribe", "payload": payload})
	if err := ws.await("readOnly"); err == nil {
		t.Error("the message was answered")
	}
}
