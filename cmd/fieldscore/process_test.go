package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
)

func TestCommandsShareADataFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var running []*process
	for _, predictions := range []string{"run1.jsonl", "run2.jsonl", "run1.jsonl"} {
		running = append(running, u.start("eval", "--node", "invoices", "--truth", "truth.jsonl", "--format", "json", predictions))
	}
	var numbers, correct []int
	scores := map[int]float64{}
	for _, p := range running {
		run := decode[exported](t, p.exits(0)).Run
		numbers, correct = append(numbers, run.Number), append(correct, run.Metrics.CorrectValues)
		scores[run.Number] = run.Score
	}
	if slices.Sort(numbers); !slices.Equal(numbers, []int{1, 2, 3}) || !slices.Equal(correct, []int{70, 62, 70}) {
		t.Errorf("runs %v have %v correct values", numbers, correct)
	}
	// The server ended with the last of them, so this command reads what another start finds.
	for _, run := range decode[[]client.ListedRun](t, u.run("runs", "list", "--node", "invoices", "--format", "json")) {
		if want := scores[run.Number]; run.Score == nil || *run.Score != want {
			t.Errorf("after a restart, run %d lost its score of %v", run.Number, want)
		}
	}
	// No server is running, so a run that is left to itself would end at once.
	p := u.start("runs", "start", "--node", "invoices", "--batches")
	p.exits(exitError)
	contains(t, p.errOut.String(), "fieldscore serve")
}

func TestSignalsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the processes are found in /proc")
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		u := newUser(t)
		p := u.command(program, "eval", "--truth", "truth.jsonl", "-")
		p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		stdin, err := p.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		p.start()
		// More than a pipe holds, so this returns only once the upload is under way. Then the input stalls.
		if _, err := io.WriteString(stdin, strings.Repeat("\n", 2<<20)); err != nil {
			t.Fatal(err)
		}
		started := descendants(p.Process.Pid)
		if len(started) < 2 {
			t.Fatalf("the command started %v, not a server and an engine", started)
		}
		// A terminal signals the whole group.
		if err := syscall.Kill(-p.Process.Pid, signal); err != nil {
			t.Fatal(err)
		}
		p.exits(exitError)
		eventually(t, "the server and the engine have ended", func() bool {
			running := parents()
			return !slices.ContainsFunc(started, func(pid int) bool { return running[pid] != 0 })
		})
		if got := p.errOut.String(); got != "error: interrupted\n" {
			t.Errorf("after %v: %q", signal, got)
		}
		u.leftNothing()
	}
}

// parents returns the parent of each process that is running.
func parents() map[int]int {
	found := map[int]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		var parent int
		var state string
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil && state != "Z" {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			found[pid] = parent
		}
	}
	return found
}

func descendants(ancestor int) (pids []int) {
	for pid, parent := range parents() {
		if parent == ancestor {
			pids = append(append(pids, pid), descendants(pid)...)
		}
	}
	return pids
}

func TestEncodingIsNotShared(t *testing.T) {
	t.Parallel()
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	u.write("utf8.csv", "id,vendor\na,Müller\n")
	u.write("excel.csv", "id,vendor\na,M\xfcller\n")
	contains(t, u.run("eval", "--truth", "utf8.csv", "--encoding", "windows-1252", "excel.csv"), "1 correct")
	contains(t, u.run("eval", "--truth", "excel.csv", "--truth-encoding", "windows-1252", "utf8.csv"), "1 correct")
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	for _, format := range []string{"table", "csv"} {
		p := u.command(program, "eval", "--truth", "truth.jsonl", "--taxonomy", "taxonomy.yaml", "--format", format, "run1.jsonl")
		p.Stdout = w
		if p.start().exits(exitError); p.errOut.Len() > 0 {
			t.Errorf("%s into a closed pipe: %s", format, &p.errOut)
		}
	}
	if nodes := u.run("node", "list", "--format", "json"); nodes != "[]\n" {
		t.Errorf("nodes were left: %s", nodes)
	}
}

func TestInterruptCancelsOnlyTheCommandsOwnRun(t *testing.T) {
	t.Parallel()
	model := extractortest.Start(t)
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t, withModel(model)).URL)
	u.run("node", "create", "invoices", "--taxonomy", "taxonomy.yaml", "--extractor", "local")
	u.run("dataset", "add", "-n", "invoices", "truth.jsonl")
	status := func() string {
		return string(decode[[]client.ListedRun](t, u.run("runs", "list", "-n", "invoices", "--format", "json"))[0].Status)
	}

	model.HoldAfter(5)
	starter := u.onTerminal(80, "runs", "start", "-n", "invoices")
	starter.await("Run 1: .* 41%")
	follower := u.onTerminal(80, "runs", "follow", "-n", "invoices", "1")
	follower.await("41%")
	follower.signal(os.Interrupt).exits(exitError)
	if got := status(); got != "RUNNING" {
		t.Fatalf("after its follower left, the run is %s", got)
	}
	starter.signal(os.Interrupt).exits(exitError)
	starter.await("Cancelled run 1")
	if got := status(); got != "CANCELLED" {
		t.Fatalf("after its starter was interrupted, the run is %s", got)
	}

	model.Release()
	run := decode[exported](t, u.run("runs", "resume", "-n", "invoices", "1", "--format", "json")).Run
	if run.Status != "COMPLETED" || run.DocumentCount != 12 {
		t.Errorf("the resumed run: %+v", run)
	}

	model.AcceptKey("another")
	p := u.start("runs", "start", "-n", "invoices")
	p.exits(exitError)
	contains(t, p.errOut.String(), "run 2 failed")
}

func TestUsersTextOnATerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t, "FIELDSCORE_SERVER="+apptest.Start(t).URL)
	const hostile = `\u001b]0;title\u0007\u009b2J\u202e`
	for name, record := range map[string]string{
		"t.jsonl": `{"id": "a` + hostile + `", "tags": ["` + hostile + `"], "values": {"total": "x` + hostile + `"}}`,
		"p.jsonl": `{"id": "a` + hostile + `", "values": {"total": "y` + hostile + `", "k` + hostile + `": 1}}`,
	} {
		u.write(name, record)
	}
	ours := regexp.MustCompile("\x1b\\[[0-9]*[mK]")
	for _, command := range []string{
		"eval -n n --truth t.jsonl p.jsonl", "check t.jsonl", "runs errors -n n", "runs errors -n n --format json", "dataset list -n n",
		"export -n n --format results", "export -n n --format dataset", "runs show -n n --format markdown",
	} {
		p := u.onTerminal(80, strings.Fields(command)...)
		p.exits(0)
		if shown := ours.ReplaceAllString(p.all(), ""); strings.ContainsAny(shown, "\x1b\a\u009b\u202e") || !strings.Contains(shown, "title") {
			t.Errorf("%s shows %q", command, shown)
		}
	}

	for env, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		u.env = append(u.env, env)
		p := u.onTerminal(80, "runs", "show", "-n", "n")
		if p.exits(0); strings.Contains(p.all(), "\x1b[31mpoor") != coloured {
			t.Errorf("with %s: %q", env, p.all())
		}
	}
}

// watched is a process that writes to a terminal.
type watched struct {
	*process
	terminal *os.File
	shown    []byte
}

func (u *user) onTerminal(columns uint16, args ...string) *watched {
	u.t.Helper()
	terminal, line, err := pty.Open()
	if err != nil {
		u.t.Fatal(err)
	}
	defer line.Close()
	u.t.Cleanup(func() { terminal.Close() })
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: columns}); err != nil {
		u.t.Fatal(err)
	}
	p := u.command(program, args...)
	p.Env, p.Stdout, p.Stderr = slices.Concat(p.Env, []string{"TERM=xterm"}), line, line
	return &watched{process: p.start(), terminal: terminal}
}

// read reports whether the terminal may show more.
func (w *watched) read() bool {
	buffer := make([]byte, 4096)
	n, err := w.terminal.Read(buffer)
	w.shown = append(w.shown, buffer[:n]...)
	return err == nil
}

func (w *watched) await(pattern string) {
	w.t.Helper()
	for expected := regexp.MustCompile(pattern); !expected.Match(w.shown); {
		if !w.read() {
			w.t.Fatalf("no %q in %q", pattern, w.shown)
		}
	}
}

func (w *watched) all() string {
	for w.read() {
		continue
	}
	return string(w.shown)
}

func TestATemporaryNodeEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	server := apptest.Start(t)
	// The proxy keeps the command from going on once its run is stored.
	target, _ := url.Parse(server.URL)
	stored := make(chan struct{})
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			// The proxy's server closes a body once the answer starts, which would break off a stream that starts early.
			if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
		},
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ModifyResponse: func(response *http.Response) error {
			if response.Header.Get("Content-Type") == "text/event-stream" {
				return nil
			}
			body, err := io.ReadAll(response.Body)
			response.Body = io.NopCloser(bytes.NewReader(body))
			if bytes.Contains(body, []byte(`"evaluate"`)) {
				stored <- struct{}{}
				<-response.Request.Context().Done()
			}
			return err
		},
	})
	t.Cleanup(proxy.Close)
	nodes := func() int {
		var data struct{ ExtractNodes struct{ TotalCount int } }
		server.Query(t, `{ extractNodes { totalCount } }`, nil, &data)
		return data.ExtractNodes.TotalCount
	}
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL} {
		p := newUser(t).start("eval", "--server", proxy.URL, "--truth", "truth.jsonl", "run1.jsonl")
		<-stored
		if nodes() != 1 {
			t.Fatal("the command has no node")
		}
		_ = p.signal(signal).Wait()
		eventually(t, "the node is gone", func() bool { return nodes() == 0 })
	}
}
