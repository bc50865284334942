package connect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/datadir"
	"github.com/fieldscore/fieldscore/internal/engine"
)

// stopTime bounds the last client's wait for its server to stop, since another command may slip in and keep that up.
const stopTime = 5 * time.Second

// local connects to the server of a data folder.
func local(ctx context.Context, settings config.Server, options Options) (*Connection, error) {
	database, err := settings.ExternalDatabase()
	if err != nil {
		return nil, err
	}
	folder, err := datadir.Open(settings.Data, database)
	if err != nil {
		return nil, err
	}
	settings.Data = folder.Path
	start := func() error {
		if database == nil { // here, where the user sees the progress
			if _, err := engine.Library(ctx, options.Progress); err != nil {
				return err
			}
		}
		return spawn(ctx, folder, settings)
	}
	for {
		clients, server, err := join(ctx, folder, start)
		if err != nil {
			return nil, err
		}
		connection := &Connection{URL: server.URL, Token: server.Token, Lasting: server.Lasting, UploadDir: folder.TempDir()}
		connection.leave = func() error { return leave(clients, server) }
		if !server.Lasting {
			connection.LogFile = folder.LogFile()
		}
		switch {
		case server.Lasting && server.Has(config.Server{Limits: options.Limits}), server.Has(settings):
			return connection, nil
		case server.Lasting:
			return nil, errors.Join(limitsAreTheServers(server.URL), connection.Close())
		}
		fmt.Fprintln(options.Progress, "Waiting for commands that use the data folder with other limits or extractors to finish")
		_ = clients.Close()
		if err := errors.Join(datadir.Poll(ctx, server.Stopped), server.Close()); err != nil {
			return nil, err
		}
	}
}

// join counts this process among the folder's clients and returns the folder's server, which it starts if there is none.
func join(ctx context.Context, folder datadir.Folder, start func() error) (datadir.Lock, *datadir.Server, error) {
	clients, err := folder.ClientsLock()
	if err != nil {
		return clients, nil, err
	}
	var server *datadir.Server
	err = datadir.Poll(ctx, func() (bool, error) {
		// A server that has lost its last client holds this lock until it is gone.
		if ok, err := clients.TryShare(); !ok {
			return false, err
		}
		server = folder.Running()
		if server == nil {
			if err := start(); err != nil {
				return false, err
			}
			server = folder.Running()
		}
		return server != nil, nil
	})
	if err != nil {
		_ = clients.Close()
	}
	return clients, server, err
}

func leave(clients datadir.Lock, server *datadir.Server) error {
	defer server.Close()
	last, err := clients.TryTake()
	err = errors.Join(err, clients.Close())
	if err != nil || !last || server.Lasting {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	_ = datadir.Poll(ctx, server.Stopped)
	return nil
}
