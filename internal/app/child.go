package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/datadir"
	"github.com/fieldscore/fieldscore/internal/engine"
)

// RunIfChild turns this process into a server or an engine, and never returns, if it was started as one.
// Call it first in main.
func RunIfChild() {
	engine.RunIfChild()
	if len(os.Args) != 2 || os.Args[1] != connect.ServerArgument {
		return
	}
	if err := serveCommands(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serveCommands runs a server until its last client has left, and then sweeps up after it.
func serveCommands() error {
	signal.Ignore(syscall.SIGPIPE) // the command that waits for the report may be gone
	unsignalled, stopSignals := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stopSignals()
	ctx, stop := context.WithCancel(unsignalled)
	defer stop()

	settings := config.Server{Log: os.Stderr}
	if err := json.NewDecoder(os.Stdin).Decode(&settings); err != nil {
		return err
	}
	if settings.Temporary {
		defer os.RemoveAll(settings.Data) // the command does too, unless it was killed
	}
	clients, err := watchClients(settings, stop)
	if err != nil {
		return connect.ReportStart(os.Stdout, err)
	}
	defer clients.Close()
	a, err := start(ctx, settings, false)
	if errors.Is(err, errServed) {
		return connect.ReportStart(os.Stdout, nil)
	} else if err != nil {
		return connect.ReportStart(os.Stdout, err)
	}
	_ = connect.ReportStart(os.Stdout, nil)
	<-ctx.Done()
	if err := errors.Join(a.Close(), clients.Close()); err != nil {
		return err
	}
	return a.sweep(unsignalled)
}

// watchClients calls gone when no client is left, and from then on keeps new ones waiting until the lock is closed.
func watchClients(settings config.Server, gone func()) (datadir.Lock, error) {
	database, err := settings.ExternalDatabase()
	if err != nil {
		return datadir.Lock{}, err
	}
	folder, err := datadir.Open(settings.Data, database)
	if err != nil {
		return datadir.Lock{}, err
	}
	clients, err := folder.ClientsLock()
	if err == nil {
		clients.TakeWhenFree(gone)
	}
	return clients, err
}
