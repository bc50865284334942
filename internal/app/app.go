// Package app puts the program together: ClickHouse, the store, the service and the HTTP server.
package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/datadir"
	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/server"
	"github.com/fieldscore/fieldscore/internal/store"
)

// shutdownGrace is how long requests under way may go on once the server is told to stop.
const shutdownGrace = 5 * time.Second

// App is a running server.
type App struct {
	config  config.Server
	lasting bool // false if a command started it
	logger  *slog.Logger
	folder  datadir.Folder
	// commandToken is the one that commands find in the data folder. It is empty if the server needs none.
	commandToken string
	published    *datadir.Server
	server       *server.Server
	engine       *engine.Engine
	store        *store.Store

	// closers undo the start, last first.
	closers   []func() error
	closeOnce sync.Once
}

// Start runs a server until Close. The context bounds only the start.
func Start(ctx context.Context, settings config.Server) (*App, error) {
	return start(ctx, settings, true)
}

func start(ctx context.Context, settings config.Server, lasting bool) (*App, error) {
	if settings.Log == nil {
		settings.Log = io.Discard
	}
	a := &App{config: settings, lasting: lasting}
	if err := a.start(ctx); err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

func (a *App) start(ctx context.Context) error {
	database, err := a.config.ExternalDatabase()
	if err := cmp.Or(err, a.config.Limits.Validate()); err != nil {
		return err
	}
	if a.config.Cluster != "" && database == nil {
		return fault.New(fault.BadInput, "`cluster` needs `clickhouse`, the DSN of one of the cluster's servers")
	}
	serverConfig, err := a.serverConfig(database)
	if err != nil {
		return err
	}
	// Read-only servers run beside the one that writes, so they neither claim its folder nor attract its commands.
	// They use the folder only for the sessions of browsers.
	claims := !a.config.ReadOnly || database == nil || !a.lasting
	if claims || a.commandToken != "" {
		a.folder, err = datadir.Open(a.config.Data, database)
		if err != nil {
			return err
		}
		serverConfig.SessionDir = a.folder.SessionDir()
	}
	var tempDir string
	if claims {
		tempDir, err = a.claim(ctx)
	} else {
		tempDir, err = os.MkdirTemp("", "fieldscore-")
	}
	if err != nil {
		return err
	}
	a.onClose(func() error { return os.RemoveAll(tempDir) })

	a.server, err = server.Listen(serverConfig)
	if err != nil {
		return err
	}
	if database == nil {
		database, err = a.startEngine(ctx)
		if err != nil {
			return err
		}
	}
	backend, err := a.openBackend(ctx, database, tempDir)
	if err != nil {
		return err
	}
	a.server.Serve(backend)
	if claims {
		a.published, err = a.folder.Publish(datadir.Server{URL: a.URL(), Token: a.commandToken, Lasting: a.lasting}, a.config)
	}
	return err
}

func (a *App) onClose(closer func() error) { a.closers = append(a.closers, closer) }

// serverConfig reads the tokens, and sets up the logger that must not repeat them.
func (a *App) serverConfig(database *clickhouse.Options) (server.Config, error) {
	c := a.config
	writeTokens, writeErr := c.WriteTokens()
	readTokens, readErr := c.ReadTokens()
	authors, authorErr := c.AuthorTokens()
	writeTokens = slices.AppendSeq(writeTokens, maps.Keys(authors))
	if len(writeTokens)+len(readTokens) > 0 || !a.lasting {
		// Whoever can read the data folder has the data anyway, so commands find a token there.
		a.commandToken = rand.Text()
		writeTokens = append(writeTokens, a.commandToken)
	}
	secrets := slices.Concat(writeTokens, readTokens)
	if database != nil {
		secrets = append(secrets, database.Auth.Password)
	}
	var err error
	a.logger, err = c.Logger(secrets)
	return server.Config{
		Listen:         cmp.Or(c.Listen, config.DefaultListen),
		WriteTokens:    writeTokens,
		ReadTokens:     readTokens,
		Authors:        authors,
		ReadOnly:       c.ReadOnly,
		AllowedHosts:   c.AllowedHosts,
		AllowedOrigins: c.AllowedOrigins,
		Logger:         a.logger,
		Limits: server.Limits{
			BodyBytes: int64(c.Limits.MaxBodySize),
			Tokens:    c.Limits.MaxQueryTokens,
			Depth:     c.Limits.MaxQueryDepth,
			Aliases:   c.Limits.MaxQueryAliases,
			Cost:      c.Limits.MaxQueryCost,
			QueryTime: c.Limits.MaxQueryTime,
			Memory:    int64(c.Limits.MaxQueryMemory),
			// A variable may hold a whole document, inside the inputs that carry it.
			ValueDepth: max(c.Limits.MaxDepth, input.DefaultMaxDepth) + 32,
		},
	}, cmp.Or(writeErr, readErr, authorErr, err)
}

// errServed means that the data folder has its server already.
var errServed = errors.New("the data folder is served")

// claim makes this the data folder's one server, and returns an empty folder for its temporary files.
func (a *App) claim(ctx context.Context) (string, error) {
	lock, err := a.folder.ServerLock()
	if err != nil {
		return "", err
	}
	a.onClose(lock.Close)
	wanted, err := a.folder.Want()
	if err != nil {
		return "", err
	}
	defer wanted.Close()
	announce := sync.OnceFunc(func() { a.logger.Info("waiting for the commands that use the data folder to finish") })
	err = datadir.Poll(ctx, func() (bool, error) {
		if other := a.folder.Running(); other != nil {
			_ = other.Close()
			if other.Lasting || !a.lasting {
				return false, fault.Wrap(errServed, fault.Conflict, "a server already runs on %s, at %s", a.folder.Path, other.URL)
			}
			announce()
		}
		return lock.TryTake()
	})
	if err != nil {
		return "", err
	}
	tempDir := a.folder.TempDir()
	return tempDir, errors.Join(os.RemoveAll(tempDir), os.Mkdir(tempDir, 0o700))
}

func (a *App) startEngine(ctx context.Context) (_ *clickhouse.Options, err error) {
	a.engine, err = engine.Start(ctx, engine.Config{
		Dir: a.folder.EngineDir(), MaxMemory: int64(a.config.Limits.MaxEngineMemory), Progress: a.config.Log, Logger: a.logger,
	})
	if err != nil {
		return nil, err
	}
	a.onClose(a.engine.Close)
	return a.engine.Options(), nil
}

// URL returns the address at which this machine reaches the server.
func (a *App) URL() string { return a.server.URL() }

// PreparePlayground fetches the playground's files ahead of its first use, which may be offline.
func (a *App) PreparePlayground(ctx context.Context) {
	if _, err := server.FetchPlayground(ctx); err != nil && ctx.Err() == nil {
		a.logger.Warn("the playground is not available yet; everything else is", "cause", err)
	}
}

// Engine returns the embedded ClickHouse, or nil if the server uses another.
func (a *App) Engine() *engine.Engine { return a.engine }

// Close stops the server, then the runs under way, then the engine.
func (a *App) Close() (err error) {
	a.closeOnce.Do(func() {
		if a.published != nil {
			// New commands stop coming at once. Those that wait for the end see the lock go last.
			a.folder.Unpublish()
			defer a.published.Close()
		}
		if a.server != nil && a.lasting {
			a.server.Close(shutdownGrace)
		} else if a.server != nil {
			a.server.Close(0)
		}
		for _, closer := range slices.Backward(a.closers) {
			err = errors.Join(err, closer())
		}
	})
	return err
}
