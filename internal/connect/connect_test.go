package connect_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/app"
	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
)

const commandVariable = "APP_TEST_COMMAND"

// actAsCommand connects to a temporary store, prints its URL and waits to be killed.
func actAsCommand() {
	connection, err := connect.Open(context.Background(), connect.Options{Temporary: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(connection.URL)
	time.Sleep(time.Hour)
	_ = connection.Close()
}

type connected struct {
	*connect.Connection
	api *apptest.Server
}

func open(t *testing.T, options connect.Options) connected {
	t.Helper()
	connection, err := connect.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	return connected{connection, &apptest.Server{URL: connection.URL, Token: connection.Token}}
}

func TestServerLivesUntilItsLastClientLeaves(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	first, second := open(t, connect.Options{}), open(t, connect.Options{Data: filepath.Join(os.Getenv("XDG_DATA_HOME"), "fieldscore")})
	if first.URL != second.URL || first.Lasting {
		t.Fatalf("%+v and %+v", first.Connection, second.Connection)
	}
	if code := (&apptest.Server{URL: first.URL}).Do(t, "{ readOnly }", nil).Code(); code != "UNAUTHENTICATED" {
		t.Errorf("another user of the machine gets %q", code)
	}
	if _, err := os.Stat(first.LogFile); err != nil {
		t.Errorf("the server's log: %v", err)
	}
	create(t, first.api, "first")
	_ = first.Close()
	create(t, second.api, "second")
	if err := second.Close(); err != nil || listens(second.URL) {
		t.Fatalf("the server stayed: %v", err)
	}
	wantNodes(t, open(t, connect.Options{}).api, 2)
}

func TestCommandsComeAndGoAtOnce(t *testing.T) {
	options := connect.Options{Data: t.TempDir()}
	var commands sync.WaitGroup
	for i := range 4 {
		commands.Go(func() {
			for j := range 3 {
				t.Run("", func(t *testing.T) { create(t, open(t, options).api, fmt.Sprintf("node-%d-%d", i, j)) })
			}
		})
	}
	commands.Wait()
	wantNodes(t, open(t, options).api, 12)
}

func TestCommandsUseARunningServer(t *testing.T) {
	s := apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) { c.WriteToken, c.Limits.MaxFields = "token", 50 })
	data := s.Config().Data
	c := open(t, connect.Options{Data: data, Limits: config.Limits{MaxFields: 50}})
	create(t, c.api, "local")
	if err := c.Close(); err != nil || c.URL != s.URL || !c.Lasting {
		t.Errorf("%+v, %v", c.Connection, err)
	}
	for _, address := range []string{s.URL + "/", s.URL + "/graphql", strings.TrimPrefix(s.URL, "http://")} {
		wantNodes(t, open(t, connect.Options{Server: address, Token: "token"}).api, 1)
	}

	for _, options := range []connect.Options{{Data: data}, {Server: s.URL}} {
		options.Limits.MaxFields = 60
		_, err := connect.Open(t.Context(), options)
		wantFault(t, err, fault.Conflict, "fieldscore serve")
	}
	_, err := app.Start(t.Context(), config.Server{Data: data, Listen: "127.0.0.1:0"})
	wantFault(t, err, fault.Conflict, s.URL)
}

// onWrite calls a function whenever something is reported.
type onWrite func()

func (f onWrite) Write(b []byte) (int, error) {
	f()
	return len(b), nil
}

func leaveOnReport(c connected) io.Writer { return onWrite(sync.OnceFunc(func() { _ = c.Close() })) }

func TestServeWaitsForCommands(t *testing.T) {
	data := t.TempDir()
	command := open(t, connect.Options{Data: data})
	create(t, command.api, "kept")
	wantNodes(t, apptest.Start(t, apptest.WithOwnEngine(), func(c *config.Server) {
		c.Data, c.Log, c.LogLevel = data, leaveOnReport(command), "info"
	}), 1)
}

func TestSettingsReachTheServerThatACommandStarts(t *testing.T) {
	options := connect.Options{Data: t.TempDir()}
	// This one's server has other settings, so the next command must wait for it to leave.
	options.Progress = leaveOnReport(open(t, options))
	options.Limits.MaxFields = 1
	options.ConfigFile = writeConfig(t, `
listen: 127.0.0.1:1
writeTokenEnv: [ONLY_THE_SERVER_HAS_THIS]
limits: {maxQueryAliases: 1}
extractors: [{name: local, kind: http, url: "http://127.0.0.1:1/"}]`)
	api := open(t, options).api
	for query, want := range map[string]string{
		`{ extractors { name } }`:     "local",
		`{ a: readOnly b: readOnly }`: "`maxQueryAliases`",
		`mutation { createExtractNode(name: "n", taxonomy: {text: "fields: [{name: a}, {name: b}]"}) { name } }`: "`maxFields`",
	} {
		if response := api.Do(t, query, nil); !strings.Contains(fmt.Sprint(string(response.Data), response.Errors), want) {
			t.Errorf("%s: got %s %v, want %s", query, response.Data, response.Errors, want)
		}
	}
}

func TestFailedStartIsReportedToTheCommand(t *testing.T) {
	_, err := connect.Open(t.Context(), connect.Options{Data: t.TempDir(), Limits: config.Limits{MaxDepth: -1}})
	wantFault(t, err, fault.BadInput, "negative")
	_, err = connect.Open(t.Context(), connect.Options{Data: writeConfig(t, "a file")})
	wantFault(t, err, fault.BadInput, "not a directory")
}

func TestTemporaryStoreKeepsNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	clean := func() bool {
		left, err := os.ReadDir(temp)
		return err == nil && len(left) == 0
	}
	c := open(t, connect.Options{Temporary: true})
	create(t, c.api, "gone")
	if clean() || c.Close() != nil || !clean() || listens(c.URL) {
		t.Fatal("want a store while connected, and nothing after")
	}

	ctx, interrupt := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer interrupt()
	if connection, err := connect.Open(ctx, connect.Options{Temporary: true}); err == nil {
		_ = connection.Close()
	}
	eventually(t, "an interrupted start was cleaned up", clean)

	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), commandVariable+"=1")
	stdout, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		t.Fatal(err)
	}
	url, _, err := bufio.NewReader(stdout).ReadLine()
	if err != nil || clean() {
		t.Fatalf("the command has no store: %v", err)
	}
	_, _ = command.Process.Kill(), command.Wait()
	eventually(t, "a killed command was cleaned up after", func() bool { return clean() && !listens(string(url)) })
}
