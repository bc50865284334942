package server_test

import (
	"bytes"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server"
)

func TestListenRefusesUnsafeSettings(t *testing.T) {
	const loopback = "127.0.0.1:0"
	for _, c := range []struct {
		config server.Config
		want   string
	}{
		{server.Config{Listen: ":0"}, "needs a token"},
		{server.Config{Listen: "0.0.0.0:0"}, "needs a token"},
		{server.Config{Listen: "[::]:0"}, "needs a token"},
		{server.Config{Listen: "8080"}, "host:port"},
		{server.Config{Listen: loopback, WriteTokens: []string{" "}}, "blank"},
		{server.Config{Listen: loopback, WriteTokens: []string{"same"}, ReadTokens: []string{"same"}}, "must differ"},
		{server.Config{Listen: loopback, AllowedOrigins: []string{"*"}}, "scheme and a host"},
		{server.Config{Listen: loopback, AllowedHosts: []string{"https://scores.example"}}, "bare name"},
	} {
		s, err := server.Listen(c.config)
		if err == nil {
			s.Close(0)
		}
		if !fault.Is(err, fault.BadInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.config, err, c.want)
		}
	}
}

func TestHostIsChecked(t *testing.T) {
	s := apptest.Start(t, func(c *config.Server) { c.AllowedHosts = []string{"Scores.example"} })
	for _, host := range []string{"localhost:8080", "127.0.0.1", "[::1]:8080", "scores.example", "SCORES.example.:443"} {
		wantAnswer(t, host, 200, "")(post(t, s, "{ readOnly }", "Host", host))
	}
	for _, host := range []string{"other.example", "localhost.other.example:8080", "127.0.0.1.other.example"} {
		wantAnswer(t, host, 403, "FORBIDDEN")(post(t, s, "{ readOnly }", "Host", host))
		wantAnswer(t, host, 403, "FORBIDDEN")(s.Send(t, "GET", "/", nil, "Host", host))
	}
}

func TestOtherSitesCannotWrite(t *testing.T) {
	s := apptest.Start(t)
	for _, headers := range [][]string{
		{"Origin", "https://other.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site", "Origin", "http://127.0.0.1:3000"},
	} {
		wantAnswer(t, "mutation", 403, "FORBIDDEN")(post(t, s, createNode, headers...))
		for _, path := range []string{"/uploads?name=a.json", "/actions/delete", "/login"} {
			wantAnswer(t, path, 403, "FORBIDDEN")(s.Send(t, "POST", path, []byte("{}"), headers...))
		}
	}
	wantAnswer(t, "mutation by GET", 405, "BAD_INPUT")(s.Send(t, "GET", "/graphql?query="+url.QueryEscape(createNode), nil))
	wantAnswer(t, "mutation as a form", 415, "BAD_INPUT")(post(t, s, createNode, "Content-Type", "text/plain"))
	if n := nodeCount(t, s); n != 0 {
		t.Errorf("%d nodes were created", n)
	}
	wantAnswer(t, "our own page", 200, "")(post(t, s, createNode, "Origin", s.URL, "Sec-Fetch-Site", "same-origin"))
}

func TestAllowedOriginMayUseTheAPI(t *testing.T) {
	const ui = "https://ui.example"
	s := apptest.Start(t, withTokens, func(c *config.Server) { c.AllowedOrigins = []string{ui + "/"} })
	for origin, want := range map[string]string{ui: ui, "https://other.example": ""} {
		preflight, _ := as(s, "").Send(t, "OPTIONS", "/graphql", nil, "Origin", origin, "Access-Control-Request-Headers", "authorization")
		answer, _ := post(t, s, createNode, "Origin", origin, "Sec-Fetch-Site", "cross-site")
		for _, response := range []apptest.Reply{preflight, answer} {
			if got := response.Header.Get("Access-Control-Allow-Origin"); got != want || (response.StatusCode < 300) != (want != "") {
				t.Errorf("%s from %s: %s, shared with %q", response.Request.Method, origin, response.Status, got)
			}
		}
	}
	wantAnswer(t, "without a token", 401, "UNAUTHENTICATED")(post(t, as(s, ""), "{ readOnly }", "Origin", ui))
}

// withSource seeds a server and attaches a source file to the document "d".
func withSource(t *testing.T, s *apptest.Server, name, content string) (path string) {
	t.Helper()
	var data struct {
		AttachSource struct{ Source struct{ URL string } }
	}
	s.Query(t, `mutation($u: ID!) { attachSource(node: "n", id: "d", upload: $u) { source { url } } }`,
		map[string]any{"u": s.Upload(t, name, []byte(content))}, &data)
	return data.AttachSource.Source.URL
}

func TestTokensCoverEverything(t *testing.T) {
	s := apptest.Start(t, withTokens)
	seed(t, s)
	for _, path := range []string{
		"/", "/playground", "/playground/start.js", "/metrics", "/backup", "/graphql?query={readOnly}",
		"/exports?node=n&run=1&format=csv", withSource(t, s, "d.txt", "text"),
	} {
		for _, token := range []string{"", "wrong", readToken[:len(readToken)-1]} {
			wantAnswer(t, path, 401, "UNAUTHENTICATED")(as(s, token).Send(t, "GET", path, nil))
		}
		wantAnswer(t, path, 200, "")(as(s, readToken).Send(t, "GET", path, nil))
		wantAnswer(t, path, 200, "")(s.Send(t, "GET", path, nil))
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		wantAnswer(t, path, 200, "")(as(s, "").Send(t, "GET", path, nil))
	}
	wantAnswer(t, "events", 401, "UNAUTHENTICATED")(post(t, as(s, ""), watchRun, "Accept", "text/event-stream"))
	for _, path := range []string{"/uploads?name=a", "/restore"} {
		wantAnswer(t, path, 401, "UNAUTHENTICATED")(as(s, "").Send(t, "POST", path, nil))
		wantAnswer(t, path, 403, "FORBIDDEN")(as(s, readToken).Send(t, "POST", path, nil))
	}
	wantAnswer(t, "mutation", 403, "FORBIDDEN")(post(t, as(s, readToken), createNode))
	if n := nodeCount(t, s); n != 1 {
		t.Errorf("%d nodes, want 1", n)
	}
}

func TestReadOnlyServerFollowsTheWriter(t *testing.T) {
	writer := apptest.Start(t, func(c *config.Server) { c.Temporary, c.Database = false, enginetest.Options(t) })
	reader := apptest.Start(t, func(c *config.Server) {
		c.Temporary, c.Database, c.Data, c.ReadOnly = false, writer.Config().Database, writer.Config().Data, true
	})
	const runs = `{ extractNodes(first: 5) { items { name runs { items { number status score predictions { items { annotated } } } } } } }`
	agree := func(want string) {
		t.Helper()
		if got := reader.Do(t, runs, nil); !strings.Contains(string(got.Data), want) || !bytes.Equal(got.Data, writer.Do(t, runs, nil).Data) {
			t.Errorf("the reader has %s %+v, want %s", got.Data, got.Errors, want)
		}
	}
	agree(`"items":[]`)
	seed(t, writer)
	agree("Oslo")

	writer.Query(t, startRun, nil, nil)
	await := watch(t, reader)
	if !await("RUNNING") || writer.Do(t, cancelRun, nil).Code() != "" || !await("CANCELLED") {
		t.Error("a subscription on the reader does not follow the run")
	}
	wantAnswer(t, "mutation", 403, "FORBIDDEN")(post(t, reader, createNode))
	wantAnswer(t, "upload", 403, "FORBIDDEN")(reader.Send(t, "POST", "/uploads?name=a", nil))
	reader.Get(t, "/exports?node=n&run=1&format=results")

	writer.Query(t, `mutation { deleteExtractNode(node: "n") }`, nil, nil)
	agree(`"items":[]`)
}

func signIn(t *testing.T, s *apptest.Server, token, next string) apptest.Reply {
	t.Helper()
	form := url.Values{"token": {token}, "next": {next}}.Encode()
	response, _ := as(s, "").Send(t, "POST", "/login", []byte(form), "Content-Type", "application/x-www-form-urlencoded")
	return response
}

func TestBrowserSignsInOnce(t *testing.T) {
	s := apptest.Start(t, withTokens)
	browser := as(s, "")
	if response, page := browser.Send(t, "GET", "/playground", nil, "Accept", "text/html"); response.StatusCode != http.StatusUnauthorized || !strings.Contains(string(page), `action="/login"`) {
		t.Fatalf("got %s %s, want the form", response.Status, page)
	}
	if response := signIn(t, s, "wrong", "/"); response.StatusCode != http.StatusUnauthorized || len(response.Cookies()) > 0 {
		t.Errorf("a wrong token: %s, %v", response.Status, response.Cookies())
	}

	cookie := signIn(t, s, readToken, "/").Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, readToken) {
		t.Errorf("the cookie is %v", cookie)
	}
	session := cookie.Name + "=" + cookie.Value
	wantAnswer(t, "reading", 200, "")(post(t, browser, "{ readOnly }", "Cookie", session))
	wantAnswer(t, "writing", 403, "FORBIDDEN")(post(t, browser, createNode, "Cookie", session))
	wantAnswer(t, "a made-up cookie", 401, "UNAUTHENTICATED")(post(t, browser, "{ readOnly }", "Cookie", cookie.Name+"=x"))
	if response, _ := browser.Send(t, "POST", "/logout", nil, "Cookie", session); response.Cookies()[0].MaxAge >= 0 {
		t.Error("signing out keeps the cookie")
	}

	for next, want := range map[string]string{
		"/nodes/a%2Fb?filter=F1+%3C+50": "/nodes/a%2Fb?filter=F1+%3C+50", "": "/",
		"https://other.example/x": "/x", "//other.example/x": "/x", "///other.example": "/other.example", `/\other.example`: "/%5Cother.example",
	} {
		if got := signIn(t, s, readToken, next).Header.Get("Location"); got != want {
			t.Errorf("next=%s leads to %s, want %s", next, got, want)
		}
	}
}

func sessionOf(t *testing.T, s *apptest.Server, token string) string {
	t.Helper()
	cookie := signIn(t, s, token, "/").Cookies()[0]
	return cookie.Name + "=" + cookie.Value
}

func TestSigningOutEndsThatSessionForGood(t *testing.T) {
	s := apptest.Start(t, withTokens)
	ended := sessionOf(t, s, writeToken)
	replaced := sessionOf(t, s, writeToken)
	kept := sessionOf(t, s, writeToken)
	ws, err := dial(t, s, http.Header{"Cookie": {ended}}, "")
	if err != nil {
		t.Fatal(err)
	}
	as(s, "").Send(t, "POST", "/logout", nil, "Cookie", ended)
	as(s, "").Send(t, "POST", "/login", []byte("token="+readToken), "Cookie", replaced, "Content-Type", "application/x-www-form-urlencoded")
	ws.send("subscribe", map[string]string{"query": "{ readOnly }"})
	if err := ws.await("UNAUTHENTICATED"); err != nil {
		t.Errorf("a WebSocket of the session: %v", err)
	}
	_ = ws.CloseNow()

	ask := func(session string) (apptest.Reply, []byte) {
		return post(t, as(s, ""), "{ readOnly }", "Cookie", session)
	}
	for range 2 {
		wantAnswer(t, "signed out", 401, "UNAUTHENTICATED")(ask(ended))
		wantAnswer(t, "signed in anew", 401, "UNAUTHENTICATED")(ask(replaced))
		wantAnswer(t, "another browser", 200, "")(ask(kept))
		s.Restart(t)
	}
	s.Restart(t, func(c *config.Server) { c.WriteToken = "another-token" })
	wantAnswer(t, "a token that was withdrawn", 401, "UNAUTHENTICATED")(ask(kept))
}

func TestSessionsExpire(t *testing.T) {
	s := apptest.Start(t, withTokens)
	session := sessionOf(t, s, readToken)
	files, _ := filepath.Glob(filepath.Join(s.Config().Data, "*", "sessions", "*"))
	if len(files) != 1 || os.Chtimes(files[0], time.Time{}, time.Now().AddDate(0, 0, -31)) != nil {
		t.Fatalf("the sessions are %q", files)
	}
	wantAnswer(t, "after 31 days", 401, "UNAUTHENTICATED")(post(t, as(s, ""), "{ readOnly }", "Cookie", session))
	sessionOf(t, s, readToken)
	if _, err := os.Stat(files[0]); err == nil {
		t.Error("the expired session's file stays")
	}
}

func TestServersOnOneDataFolderShareSessions(t *testing.T) {
	writer := apptest.Start(t, withTokens)
	reader := apptest.Start(t, withTokens, func(c *config.Server) {
		c.Database = writer.Config().Database
		c.Data = writer.Config().Data
		c.ReadOnly = true
	})
	session := sessionOf(t, writer, readToken)
	wantAnswer(t, "at the reader", 200, "")(post(t, as(reader, ""), "{ readOnly }", "Cookie", session))
	as(reader, "").Send(t, "POST", "/logout", nil, "Cookie", session)
	wantAnswer(t, "at the writer", 401, "UNAUTHENTICATED")(post(t, as(writer, ""), "{ readOnly }", "Cookie", session))
}

func TestUsersDataIsNeverStoredByABrowser(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	for _, path := range []string{
		"/", "/dataset/document?node=n&document=d", "/absent", "/graphql?query={readOnly}", "/backup",
		"/exports?node=n&format=dataset", withSource(t, s, "d.txt", "text"),
	} {
		if response, _ := s.Send(t, "GET", path, nil); response.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: %v", path, response.Header)
		}
	}
	style := regexp.MustCompile(`/static/dashboard.css[^"]+`).Find(s.Get(t, "/"))
	if response, _ := s.Send(t, "GET", string(style), nil); !strings.Contains(response.Header.Get("Cache-Control"), "immutable") {
		t.Errorf("%s: %v", style, response.Header)
	}
}

func TestPagesAndSourcesHaveStrictPolicies(t *testing.T) {
	s := apptest.Start(t)
	seed(t, s)
	for _, path := range []string{"/", "/playground", "/healthz"} {
		response, _ := s.Send(t, "GET", path, nil)
		policy := response.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") || response.Header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: %v", path, response.Header)
		}
	}
	response, body := s.Send(t, "GET", withSource(t, s, `façade "1".js`, "let a"), nil)
	if header := response.Header; string(body) != "let a" || !strings.HasPrefix(header.Get("Content-Security-Policy"), "sandbox;") ||
		strings.Contains(header.Get("Content-Type"), "script") || !strings.Contains(header.Get("Content-Disposition"), "fa%C3%A7ade%20%221%22.js") {
		t.Errorf("got %q with %v", body, header)
	}
	if response, _ := s.Send(t, "GET", withSource(t, s, "d.txt", "façade"), nil); response.Header.Get("Content-Type") != "text/plain; charset=utf-8" {
		t.Errorf("a text has %v", response.Header)
	}
	wantAnswer(t, "another document", 404, "NOT_FOUND")(s.Send(t, "GET", "/sources?node=n&document=x", nil))
}
