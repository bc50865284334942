package app_test

import (
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func create(t *testing.T, s *apptest.Server, node string) {
	t.Helper()
	s.Query(t, `mutation($n: String!) { createExtractNode(name: $n) { name } }`, map[string]any{"n": node}, nil)
}

func wantNodes(t *testing.T, s *apptest.Server, want int) {
	t.Helper()
	var data struct{ ExtractNodes struct{ TotalCount int } }
	if s.Query(t, `{ extractNodes { totalCount } }`, nil, &data); data.ExtractNodes.TotalCount != want {
		t.Errorf("%d nodes, want %d", data.ExtractNodes.TotalCount, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func writeConfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fieldscore.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBadSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	const secret = "s3cret"
	closed, err := engine.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	dsn := func(address string) string {
		return "clickhouse: clickhouse://fieldscore:" + secret + "@" + address + "/fieldscore\n"
	}
	for text, want := range map[string]string{
		dsn("host") + "limits: {maxDepth: -1}": "`maxDepth` cannot be negative",
		dsn("host:port"):                       "not of the form",
		dsn((&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: closed}).String()): "cannot be reached",
		dsn(enginetest.Options(t).Addr[0]):                                     "refused the user name or password",
		"writeTokenEnv: [" + secret + "]":                                      "not set",
		"cluster: main":                                                        "`cluster` needs `clickhouse`",
		"logFormat: xml":                                                       "text or json",
	} {
		var log strings.Builder
		settings, err := config.Server{Data: t.TempDir(), Listen: "127.0.0.1:0", Log: &log}.WithFile(writeConfig(t, text))
		if err == nil {
			_, err = app.Start(t.Context(), settings)
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error()+log.String(), secret) {
			t.Errorf("%s\ngot %v (log: %s), want %q", text, err, &log, want)
		}
	}
}

func TestTokensComeFromTheEnvironment(t *testing.T) {
	t.Setenv("TEAM_TOKEN", "for-the-team")
	s := apptest.Start(t, func(c *config.Server) { c.ReadTokenEnv = []string{"TEAM_TOKEN"} })
	if code := s.Do(t, "{ readOnly }", nil).Code(); code != "UNAUTHENTICATED" {
		t.Errorf("without the token: %q", code)
	}
	s.Token = "for-the-team"
	wantNodes(t, s, 0)
}

func TestDataIsPrivate(t *testing.T) {
	shared := t.TempDir()
	own := filepath.Join(shared, "tmp")
	if err := os.Mkdir(own, 0o755); err != nil || os.Chmod(shared, 0o755) != nil {
		t.Fatal(err)
	}
	fresh := filepath.Join(t.TempDir(), "new")
	for data, want := range map[string]fs.FileMode{fresh: 0o700, shared: 0o755} {
		apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) { c.Data = data })
		ours, _ := filepath.Glob(filepath.Join(data, "fieldscore*"))
		modes := map[string]fs.FileMode{data: want, ours[0]: 0o700, ours[1]: 0o700}
		for path, want := range modes {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
				t.Errorf("%s: %v, %v; want %v", path, info.Mode(), err, want)
			}
		}
	}
	if _, err := os.Stat(own); err != nil {
		t.Errorf("the user's own folder: %v", err)
	}
}

func TestServerOutlivesItsEngine(t *testing.T) {
	s := apptest.Start(t, apptest.WithOwnEngine())
	create(t, s, "before")
	if err := syscall.Kill(s.App.Engine().PID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the restart was counted", func() bool {
		return strings.Contains(string(s.Get(t, "/metrics")), "fieldscore_engine_restarts_total 1")
	})
	s.Get(t, "/readyz")
	create(t, s, "after")
	s.Restart(t)
	wantNodes(t, s, 2)
}

func TestExternalClickHouseIsPickedUpAgain(t *testing.T) {
	port, err := engine.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	database := engine.Config{Dir: t.TempDir(), Port: port, Password: "s3cret"}
	external := enginetest.Start(t, database)
	s := apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) {
		c.ClickHouse = "clickhouse://fieldscore:s3cret@" + external.Options().Addr[0] + "/fieldscore"
	})
	create(t, s, "before")

	_ = external.Close()
	s.Get(t, "/healthz")
	ready, _ := s.Send(t, http.MethodGet, "/readyz", nil)
	if code := s.Do(t, `mutation { createExtractNode(name: "lost") { name } }`, nil).Code(); code != "UNAVAILABLE" || ready.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("while it is away: %q, and /readyz is %s", code, ready.Status)
	}

	enginetest.Start(t, database)
	s.Get(t, "/readyz")
	create(t, s, "after")
	wantNodes(t, s, 2)
	if strings.Contains(s.Log(), "s3cret") {
		t.Errorf("the log holds the password: %s", s.Log())
	}
}

func TestRequestUnderWayFinishesBeforeTheServerStops(t *testing.T) {
	s := apptest.Start(t)
	body, sender := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer close(status)
		if response, err := http.Post(s.URL+"/uploads?name=a.jsonl", "", body); err == nil {
			status <- response.StatusCode
			_ = response.Body.Close()
		}
	}()
	_, _ = sender.Write(make([]byte, 1<<16))
	eventually(t, "the upload began", func() bool {
		return strings.Contains(string(s.Get(t, "/metrics")), "fieldscore_http_requests_in_flight 2")
	})
	go func() { _ = s.App.Close() }()
	eventually(t, "the port closed", func() bool { return !listens(s.URL) })
	_ = sender.Close()
	if got := <-status; got != http.StatusOK {
		t.Errorf("the upload got status %d", got)
	}
}

func listens(url string) bool {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
