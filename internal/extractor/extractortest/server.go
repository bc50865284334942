// Package extractortest is a local model server for tests. It serves both kinds of extractor.
//
// Its model reads documents of "label: value" lines. A field takes the line whose label its instructions quote,
// and without a quote the line of its own name. A table has one line per row. The line "Document" gives the id:
//
//	Document: d1
//	Total: 10.00
//	Amount due: 11.90
//	Items: name=bolt; qty=2
//
// Here the field total is 10.00, and 11.90 once its instructions say `Take the line "Amount due".`
package extractortest

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/extractor"
)

// The server's model, its key, and the environment variable in which Start puts the key.
const (
	Model  = "reader-1"
	Key    = "sk-local-0123456789/abcdef"
	KeyEnv = "FIELDSCORE_TEST_MODEL_KEY"
)

// Server is a running model server.
type Server struct {
	// URL has /v1/chat/completions and /extract under it.
	URL string

	mu       sync.Mutex
	key      string
	calls    map[string]int
	answers  map[string]int
	bodies   map[string][]byte
	scripts  map[string][]http.HandlerFunc
	gate     chan struct{} // nil while calls are not held
	passes   int
	inFlight int
	peak     int
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	// Not t.Setenv, which rules out parallel tests: the value is always the same.
	if err := os.Setenv(KeyEnv, Key); err != nil {
		t.Fatal(err)
	}
	s := &Server{key: Key, calls: map[string]int{}, answers: map[string]int{}, bodies: map[string][]byte{}, scripts: map[string][]http.HandlerFunc{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.serve(readChat, func(values any) http.HandlerFunc {
		content, _ := json.Marshal(values) // made of JSON's own types
		return Completion(string(content), "stop")
	}))
	mux.HandleFunc("POST /extract", s.serve(readPlain, func(values any) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			writeJSON(w, http.StatusOK, map[string]any{"values": values})
		}
	}))
	server := httptest.NewServer(mux)
	t.Cleanup(func() { s.Release(); server.Close() })
	s.URL = server.URL
	return s
}

// DeadURL returns an address that refuses connections until the test ends. It is the near end of an open connection,
// whose port nothing listens on and no other test can take.
func DeadURL(t testing.TB) string {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(Start(t).URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return "http://" + conn.LocalAddr().String()
}

// Config returns an extractor of the kind that calls this server, and retries without a noticeable wait.
func (s *Server) Config(name, kind string) extractor.Config {
	path := "/extract"
	if kind == extractor.KindOpenAI {
		path = "/v1"
	}
	return extractor.Config{Name: name, Kind: kind, URL: s.URL + path, Model: Model, KeyEnv: KeyEnv, RetryDelay: time.Millisecond}
}

func (s *Server) serve(read func([]byte) (task, error), answer func(values any) http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		t, err := read(body)
		if err != nil {
			Error(http.StatusBadRequest, "invalid_request", err.Error())(w, r)
			return
		}
		verdicts := judge(t.text)
		if verdicts != nil {
			t.id = Pairs
		}
		reply, gate := s.arrive(t.id, body, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if gate != nil {
			select {
			case <-gate:
			case <-r.Context().Done():
			}
		}
		s.locked(func() {
			s.inFlight--
			if reply == nil && r.Context().Err() == nil {
				s.answers[t.id]++
			}
		})
		if reply == nil && verdicts != nil {
			reply = answer(verdicts)
		}
		if reply == nil {
			reply = answer(parsePage(t.text, "\n", ":").extract(t.schema))
		}
		reply(w, r)
	}
}

// arrive counts a call, and returns what replaces the model's answer and what the call must wait for.
func (s *Server) arrive(id string, body []byte, key string) (reply http.HandlerFunc, gate chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[id]++
	s.bodies[id] = body
	s.inFlight++
	s.peak = max(s.peak, s.inFlight)
	if key != s.key {
		return Error(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key), nil
	}
	if script := s.scripts[id]; len(script) > 0 {
		reply = script[0]
		if len(script) > 1 {
			s.scripts[id] = script[1:]
		}
	}
	if s.passes > 0 {
		s.passes--
		return reply, nil
	}
	return reply, s.gate
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Script gives a document's next calls these replies, the last of them for good. A nil reply is the model's own.
func (s *Server) Script(id string, replies ...http.HandlerFunc) {
	s.locked(func() { s.scripts[id] = replies })
}

// AcceptKey makes the server accept this key alone.
func (s *Server) AcceptKey(key string) { s.locked(func() { s.key = key }) }

// HoldAfter answers n more calls, and makes later ones wait for Release.
func (s *Server) HoldAfter(n int) {
	s.locked(func() {
		s.passes = n
		if s.gate == nil {
			s.gate = make(chan struct{})
		}
	})
}

// Release answers the calls that wait, and all later ones.
func (s *Server) Release() {
	s.locked(func() {
		if s.gate != nil {
			close(s.gate)
			s.gate = nil
		}
	})
}

// Calls returns how many requests came for a document.
func (s *Server) Calls(id string) (n int) {
	s.locked(func() { n = s.calls[id] })
	return n
}

// TotalCalls returns how many requests came for all documents.
func (s *Server) TotalCalls() (n int) {
	s.locked(func() {
		for _, calls := range s.calls {
			n += calls
		}
	})
	return n
}

// Answers returns how often the model answered for a document, which is what a provider would charge for.
func (s *Server) Answers(id string) (n int) {
	s.locked(func() { n = s.answers[id] })
	return n
}

// InFlight returns how many calls are waiting now, and the most that ever were at once.
func (s *Server) InFlight() (now, peak int) {
	s.locked(func() { now, peak = s.inFlight, s.peak })
	return now, peak
}

// Request returns the body of a document's latest request.
func (s *Server) Request(id string) (body []byte) {
	s.locked(func() { body = s.bodies[id] })
	return body
}
