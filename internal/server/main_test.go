package server_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

const (
	writeToken = "write-0123456789"
	readToken  = "read-0123456789"

	createNode = `mutation { createExtractNode(name: "new") { name } }`
	// readOutcomes cannot be answered without ClickHouse.
	readOutcomes = `{ extractNode(name: "n") { run { predictions { items { annotated } } } } }`
)

func withTokens(c *config.Server) { c.WriteToken, c.ReadToken = writeToken, readToken }

// as returns a client of the same server with another token.
func as(s *apptest.Server, token string) *apptest.Server {
	other := *s
	other.Token = token
	return &other
}

// seed makes the node "n", with the document "d" and a completed run.
func seed(t *testing.T, s *apptest.Server) {
	t.Helper()
	records := map[string]any{"records": []any{map[string]any{"id": "d", "values": map[string]any{"name": "Ada", "city": "Oslo"}}}}
	s.Query(t, `mutation($r: RecordsInput!) { evaluate(node: "n", annotations: $r, predictions: $r) { number } }`, map[string]any{"r": records}, nil)
}

func post(t *testing.T, s *apptest.Server, query string, headers ...string) (apptest.Reply, []byte) {
	t.Helper()
	body, _ := json.Marshal(map[string]string{"query": query})
	return s.Send(t, http.MethodPost, "/graphql", body, append([]string{"Content-Type", "application/json"}, headers...)...)
}

func newRequest(t *testing.T, s *apptest.Server, query, accept string) *http.Request {
	body, _ := json.Marshal(map[string]string{"query": query})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", bytes.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}}
	return request
}

// send starts a query, which the end of the test cancels.
func send(t *testing.T, s *apptest.Server, query string) <-chan string {
	return answerTo(http.DefaultClient, newRequest(t, s, query, "application/json"))
}

// answerTo sends a request, and gives the body of its response or what went wrong.
func answerTo(client *http.Client, request *http.Request) <-chan string {
	answer := make(chan string, 1)
	go func() {
		response, err := client.Do(request)
		if err != nil {
			answer <- err.Error()
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		answer <- string(body)
	}()
	return answer
}

// wantAnswer checks a response's status, and the code of its first error.
func wantAnswer(t *testing.T, what string, status int, code string) func(apptest.Reply, []byte) {
	return func(response apptest.Reply, body []byte) {
		t.Helper()
		var decoded apptest.Response
		_ = json.Unmarshal(body, &decoded)
		if response.StatusCode != status || decoded.Code() != code {
			t.Errorf("%s: got %d %.300s, want %d %s", what, response.StatusCode, body, status, code)
		}
	}
}

func wantError(t *testing.T, response apptest.Response, code, mention string) {
	t.Helper()
	if response.Code() != code || !strings.Contains(response.Errors[0].Message, mention) {
		t.Errorf("got %+v and %.200s, want %s with %q", response.Errors, response.Data, code, mention)
	}
}

func nodeCount(t *testing.T, s *apptest.Server) int {
	t.Helper()
	var data struct{ ExtractNodes struct{ TotalCount int } }
	s.Query(t, `{ extractNodes { totalCount } }`, nil, &data)
	return data.ExtractNodes.TotalCount
}

// database connects to the server's ClickHouse behind its back, and runs the statements there.
func database(t *testing.T, s *apptest.Server, statements ...string) clickhouse.Conn {
	t.Helper()
	conn, err := clickhouse.Open(s.Config().Database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	for _, statement := range statements {
		if err := conn.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	return conn
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
