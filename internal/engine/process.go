package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/creack/pty"
)

// process is one life of the engine.
type process struct {
	cmd     *exec.Cmd
	address string
	exited  chan struct{}
	output  tail // complete once exited is closed
}

// launch starts a child and returns when it accepts queries.
func launch(ctx context.Context, config Config, library string) (*process, error) {
	port := config.Port
	if port == 0 {
		var err error
		port, err = FreePort()
		if err != nil {
			return nil, err
		}
	}
	args, err := config.arguments(port)
	if err != nil {
		return nil, err
	}
	p := &process{address: net.JoinHostPort(host, strconv.Itoa(port)), exited: make(chan struct{})}
	if err := p.start(config.Dir, append([]string{childArgument, library}, args...)); err != nil {
		return nil, err
	}
	if err := p.prepare(ctx, config.Password); err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

// FreePort returns a loopback port that nothing listens on at this moment.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(host)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (p *process) start(dir string, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Without a terminal as its input, ClickHouse aborts on any failed connection, even a wrong password.
	master, terminal, err := pty.Open()
	if err != nil {
		return fmt.Errorf("opening a pseudo-terminal: %w", err)
	}
	defer terminal.Close()
	childEnd, lifeline, err := os.Pipe()
	if err != nil {
		return errors.Join(err, master.Close())
	}
	defer childEnd.Close()

	p.cmd = exec.Command(self, args...)
	p.cmd.Dir = dir
	p.cmd.Env = childEnvironment(dir)
	p.cmd.Stdin = terminal
	p.cmd.Stdout = terminal
	p.cmd.Stderr = &p.output
	p.cmd.ExtraFiles = []*os.File{childEnd}
	// Its own session keeps Ctrl-C from it: the parent finishes its writes first, then stops it.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.cmd.Start(); err != nil {
		return errors.Join(err, master.Close(), lifeline.Close())
	}
	go func() { _, _ = io.Copy(io.Discard, master) }()
	go func() {
		_ = p.cmd.Wait()
		_ = errors.Join(master.Close(), lifeline.Close())
		close(p.exited)
	}()
	return nil
}

// childEnvironment keeps the user's secrets, and the user's own ClickHouse settings, from the engine.
func childEnvironment(dir string) []string {
	env := []string{"HOME=" + dir, "TMPDIR=" + dir, "TERM=dumb", "GOMAXPROCS=1"}
	for _, name := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// prepare waits for the port to open, then creates the database.
func (p *process) prepare(ctx context.Context, password string) error {
	conn, err := clickhouse.Open(&clickhouse.Options{
		Addr: []string{p.address},
		Auth: clickhouse.Auth{Username: user, Password: password, Database: "system"},
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.exited:
			return errors.New(p.cause())
		case <-tick:
		}
		if err := conn.Exec(ctx, "CREATE DATABASE IF NOT EXISTS "+Database); !errors.Is(err, syscall.ECONNREFUSED) {
			return err
		}
	}
}

// kill is how the engine always stops. ClickHouse keeps what it acknowledged through a kill, and an orderly
// shutdown would only add its own time to every command.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// cause describes the end of a process that has exited.
func (p *process) cause() string {
	return strings.TrimSpace(fmt.Sprintf("%v\n%s", p.cmd.ProcessState, p.output))
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(b []byte) (int, error) {
	const keep = 2000
	*t = append(*t, b...)
	*t = (*t)[max(0, len(*t)-keep):]
	return len(b), nil
}
