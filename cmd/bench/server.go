package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/engine"
)

// execute runs a program to its end and returns its output.
func (b *bench) execute(program string, args ...string) []byte {
	command := exec.CommandContext(b.ctx, program, args...)
	var messages bytes.Buffer
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		check(fmt.Errorf("%s: %w\n%s", command, err, &messages))
	}
	return output
}

// server is `fieldscore serve` on an engine that the benchmark can also query.
type server struct {
	*bench
	dir    string
	engine *engine.Engine
	sql    driver.Conn

	process *exec.Cmd
	url     string
	api     *client.Client
}

func (b *bench) newServer() *server {
	s := &server{bench: b, dir: must(os.MkdirTemp(b.work, "server-"))}
	s.engine = must(engine.Start(b.ctx, engine.Config{Dir: filepath.Join(s.dir, "engine")}))
	s.sql = must(clickhouse.Open(s.engine.Options()))
	s.restart()
	return s
}

// restart gives a process that has nothing in its caches.
func (s *server) restart(flags ...string) {
	s.stop()
	s.process = exec.Command(s.program, "serve", "--data", filepath.Join(s.dir, "data"), "--listen", "127.0.0.1:0", "--log-level", "warn")
	s.process.Args = append(s.process.Args, flags...)
	s.process.Env = append(os.Environ(), "FIELDSCORE_CLICKHOUSE="+s.dsn())
	s.process.Stderr = os.Stderr
	output := bufio.NewReader(must(s.process.StdoutPipe()))
	check(s.process.Start())
	for s.url = ""; s.url == ""; {
		s.url = regexp.MustCompile(`http://[\d.:]+`).FindString(must(output.ReadString('\n')))
	}
	s.api = client.New(s.url, "")
	check(s.api.Do(s.ctx, "{ __typename }", nil, new(any)))
}

func (s *server) dsn() string {
	o := s.engine.Options()
	return fmt.Sprintf("clickhouse://%s:%s@%s/%s", o.Auth.Username, o.Auth.Password, o.Addr[0], o.Auth.Database)
}

func (s *server) stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGTERM)
		_ = s.process.Wait()
	}
}

func (s *server) close() {
	s.stop()
	_, _, _ = s.sql.Close(), s.engine.Close(), os.RemoveAll(s.dir)
}

// command times a command that finds the server by its data folder.
func (s *server) command(args ...string) time.Duration {
	return timed(func() {
		s.execute(s.program, slices.Concat(args, []string{"--data", filepath.Join(s.dir, "data"), "--clickhouse", s.dsn()})...)
	})
}

// remote times a command that knows only the server's address, and so uploads its files.
func (s *server) remote(args ...string) time.Duration {
	return timed(func() { s.execute(s.program, slices.Concat(args, []string{"--server", s.url})...) })
}

// evaluate times the scoring of a folder's first run, with its annotations.
func (s *server) evaluate(node string, in files, args ...string) time.Duration {
	return s.command(slices.Concat([]string{"eval", "--node", node, "--truth", in.truth(), in.run(1)}, args)...)
}

// settle waits for ClickHouse's merges and for the server to prepare its runs, which would otherwise be timed with
// whatever comes next.
func (s *server) settle() {
	for quiet := 0; quiet < 15; quiet++ {
		var busy uint64
		check(s.sql.QueryRow(s.ctx, `SELECT count() FROM (SELECT 1 FROM system.merges
			UNION ALL SELECT 1 FROM system.processes WHERE query LIKE '%batch%' AND query_id != queryID())`).Scan(&busy))
		if busy > 0 {
			quiet = 0
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// peaks returns the most memory that fieldscore and the engine have had. Only Linux says.
func (s *server) peaks() (fieldscore, clickhouse string) {
	peak := func(pid int) string {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, rest, found := strings.Cut(string(status), "VmHWM:")
		if !found {
			return "unknown"
		}
		return fmt.Sprintf("%d MiB", must(strconv.Atoi(strings.Fields(rest)[0]))>>10)
	}
	return peak(s.process.Process.Pid), peak(s.engine.PID())
}
