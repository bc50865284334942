package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/engine/enginetest"
)

// program is this test binary under the name fieldscore, by which it runs as the real program.
var program string

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "fieldscore" {
		main()
	}
	dir, err := os.MkdirTemp("", "fieldscore-bin-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	program = filepath.Join(dir, "fieldscore")
	if err := errors.Join(err, os.Symlink(self, program), os.Setenv("PATH", dir+":"+os.Getenv("PATH"))); err != nil {
		log.Fatal(err)
	}
	enginetest.Main(m)
}

// user runs the program in a copy of docs/example, with a data folder and a temporary folder of its own.
type user struct {
	t               *testing.T
	dir, data, temp string
	env             []string
	// ids has, for the id of a task or a change in the docs, the one that it has here.
	ids map[string]string
}

func newUser(t *testing.T, env ...string) *user {
	t.Helper()
	root := t.TempDir()
	u := &user{t: t, ids: map[string]string{}, dir: filepath.Join(root, "work"), data: filepath.Join(root, "data"), temp: filepath.Join(root, "tmp")}
	if err := errors.Join(os.CopyFS(u.dir, os.DirFS(exampleDir)), os.Mkdir(u.temp, 0o700)); err != nil {
		t.Fatal(err)
	}
	// A developer's own settings must not point a test at a real server or change its output.
	u.env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return strings.HasPrefix(name, "FIELDSCORE_") || strings.HasSuffix(name, "_COLOR") || name == "COLUMNS"
	})
	u.env = append(append(u.env, "FIELDSCORE_DATA="+u.data, "TMPDIR="+u.temp), env...)
	return u
}

const exampleDir = "../../docs/example"

// process is one run of a command.
type process struct {
	*exec.Cmd
	t           *testing.T
	out, errOut bytes.Buffer
}

func (u *user) command(name string, args ...string) *process {
	p := &process{Cmd: exec.Command(name, args...), t: u.t}
	p.Dir, p.Env, p.Stdout, p.Stderr = u.dir, u.env, &p.out, &p.errOut
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		if p.ProcessState == nil {
			_ = p.Process.Kill()
			_ = p.Wait()
		}
	})
	return p
}

// exits waits for the process to end with a status, and returns its standard output.
func (p *process) exits(status int) string {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q: %v, want exit status %d\n%s%s", p.Args[1:], err, status, &p.out, &p.errOut)
	}
	return p.out.String()
}

func (p *process) signal(signal os.Signal) *process {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func (u *user) start(args ...string) *process {
	u.t.Helper()
	return u.command(program, args...).start()
}

// run runs a command that must succeed, and returns its standard output.
func (u *user) run(args ...string) string {
	u.t.Helper()
	return u.start(args...).exits(0)
}

// leftNothing checks that no temporary file remains.
func (u *user) leftNothing() {
	u.t.Helper()
	if left, err := os.ReadDir(u.temp); err != nil || len(left) > 0 {
		u.t.Errorf("the temporary folder holds %v (%v)", left, err)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
