package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// childArgument marks a process as the server that a command started. Its Config comes on standard input,
// where other users cannot see it, and one report on its start goes to standard output.
const childArgument = "__server"

// report has no code if the data folder now has a server.
type report struct {
	Code    fault.Code
	Message string
}

// RunIfChild turns this process into a server or an engine, and never returns, if it was started as one.
// Call it first in main.
func RunIfChild() {
	engine.RunIfChild()
	if len(os.Args) != 2 || os.Args[1] != childArgument {
		return
	}
	if err := serveCommands(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// spawn starts a server in a process of its own, so that it can outlive this command for the sake of another.
func (f folder) spawn(ctx context.Context, config Config) error {
	config.Listen, config.WriteTokenEnv, config.ReadTokenEnv, config.LogLevel = "127.0.0.1:0", nil, nil, "warn"
	request, err := json.Marshal(config)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(f.path(logFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	reports, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()

	cmd := exec.Command(self, childArgument)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request), childEnd, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C is for the command alone
	if err := errors.Join(cmd.Start(), childEnd.Close()); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()

	defer context.AfterFunc(ctx, func() { _ = reports.Close() })()
	var r report
	switch err := json.NewDecoder(reports).Decode(&r); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fault.Wrap(err, fault.Unavailable, "the server died while starting; see %s", log.Name())
	case r.Code != "":
		return fault.New(r.Code, "%s", r.Message)
	}
	return nil
}

// serveCommands runs a server until its last client has left, and then sweeps up after it.
func serveCommands() error {
	signal.Ignore(syscall.SIGPIPE) // the command that waits for the report may be gone
	unsignalled, stopSignals := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stopSignals()
	ctx, stop := context.WithCancel(unsignalled)
	defer stop()

	config := Config{Log: os.Stderr}
	if err := json.NewDecoder(os.Stdin).Decode(&config); err != nil {
		return err
	}
	if config.Temporary {
		defer os.RemoveAll(config.Data) // the command does too, unless it was killed
	}
	clients, err := watchClients(config, stop)
	if err != nil {
		return tell(os.Stdout, err)
	}
	defer clients.Close()
	a, err := start(ctx, config, false)
	if errors.Is(err, errServed) {
		return tell(os.Stdout, nil)
	} else if err != nil {
		return tell(os.Stdout, err)
	}
	_ = tell(os.Stdout, nil)
	<-ctx.Done()
	if err := errors.Join(a.Close(), clients.Close()); err != nil {
		return err
	}
	return a.sweep(unsignalled)
}

// watchClients calls gone when no client is left, and from then on keeps new ones waiting until the file is closed.
func watchClients(config Config, gone func()) (*os.File, error) {
	database, err := config.external()
	if err != nil {
		return nil, err
	}
	f, err := openFolder(config.Data, database)
	if err != nil {
		return nil, err
	}
	clients, err := f.open(clientsLock)
	if err != nil {
		return nil, err
	}
	fd := int(clients.Fd())
	go func() {
		for errors.Is(syscall.Flock(fd, syscall.LOCK_EX), syscall.EINTR) {
			continue
		}
		gone()
	}()
	return clients, nil
}

// tell reports err in full: the command runs as the same user, so it may know what a client may not.
func tell(w io.Writer, err error) error {
	var r report
	if err != nil {
		r = report{Code: fault.From(err).Code, Message: err.Error()}
	}
	return errors.Join(err, json.NewEncoder(w).Encode(r))
}
