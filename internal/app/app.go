// Package app puts the program together: ClickHouse, the store, the service and the HTTP server.
// It also finds or starts the server that a command talks to.
package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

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
	config  Config
	lasting bool // false if a command started it
	logger  *slog.Logger
	folder  folder
	advert  advert
	server  *server.Server
	engine  *engine.Engine
	store   *store.Store

	// closers undo the start, last first.
	closers   []func() error
	closeOnce sync.Once
}

// Start runs a server until Close. The context bounds only the start.
func Start(ctx context.Context, config Config) (*App, error) { return start(ctx, config, true) }

func start(ctx context.Context, config Config, lasting bool) (*App, error) {
	if config.Log == nil {
		config.Log = io.Discard
	}
	a := &App{config: config, lasting: lasting}
	if err := a.start(ctx); err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

func (a *App) start(ctx context.Context) error {
	database, err := a.config.external()
	if err = cmp.Or(err, a.config.Limits.validate()); err != nil {
		return err
	}
	if a.config.Cluster != "" && database == nil {
		return fault.New(fault.BadInput, "`cluster` needs `clickhouse`, the DSN of one of the cluster's servers")
	}
	access, err := a.serverConfig(database)
	if err != nil {
		return err
	}
	// Read-only servers run beside the one that writes, so they neither claim its folder nor attract its commands.
	claims := !a.config.ReadOnly || database == nil || !a.lasting
	var tempDir string
	if claims {
		tempDir, err = a.claim(ctx, database)
	} else {
		tempDir, err = os.MkdirTemp("", "fieldscore-")
	}
	if err != nil {
		return err
	}
	a.onClose(func() error { return os.RemoveAll(tempDir) })

	if !claims && a.advert.Token != "" { // browsers will sign in
		a.folder, err = openFolder(a.config.Data, database)
		if err != nil {
			return err
		}
	}
	access.SessionDir = a.folder.path("sessions")
	a.server, err = server.Listen(access)
	if err != nil {
		return err
	}
	if database == nil {
		if database, err = a.startEngine(ctx); err != nil {
			return err
		}
	}
	backend, err := a.openBackend(ctx, database, tempDir)
	if err != nil {
		return err
	}
	a.server.Serve(backend)
	if !claims {
		return nil
	}
	a.advert.URL, a.advert.Lasting = a.URL(), a.lasting
	a.advert.Limits, a.advert.Extractors = a.config.Limits, a.config.extractorsDigest()
	return a.folder.publish(&a.advert)
}

func (a *App) onClose(closer func() error) { a.closers = append(a.closers, closer) }

// serverConfig reads the tokens, and sets up the logger that must not repeat them.
func (a *App) serverConfig(database *clickhouse.Options) (server.Config, error) {
	c := a.config
	writeTokens, writeErr := tokens(c.WriteToken, c.WriteTokenEnv)
	readTokens, readErr := tokens(c.ReadToken, c.ReadTokenEnv)
	if len(writeTokens)+len(readTokens) > 0 || !a.lasting {
		// Whoever can read the data folder has the data anyway, so commands find a token there.
		a.advert.Token = rand.Text()
		writeTokens = append(writeTokens, a.advert.Token)
	}
	secrets := slices.Concat(writeTokens, readTokens)
	if database != nil {
		secrets = append(secrets, database.Auth.Password)
	}
	var err error
	a.logger, err = c.logger(secrets)
	return server.Config{
		Listen: cmp.Or(c.Listen, DefaultListen), WriteTokens: writeTokens, ReadTokens: readTokens, ReadOnly: c.ReadOnly,
		AllowedHosts: c.AllowedHosts, AllowedOrigins: c.AllowedOrigins, Logger: a.logger,
		Limits: server.Limits{
			BodyBytes: int64(c.Limits.MaxBodySize), Tokens: c.Limits.MaxQueryTokens, Depth: c.Limits.MaxQueryDepth,
			Aliases: c.Limits.MaxQueryAliases, Cost: c.Limits.MaxQueryCost, QueryTime: c.Limits.MaxQueryTime,
			Memory: int64(c.Limits.MaxQueryMemory),
			// A variable may hold a whole document, inside the inputs that carry it.
			ValueDepth: max(c.Limits.MaxDepth, input.DefaultMaxDepth) + 32,
		},
	}, cmp.Or(writeErr, readErr, err)
}

// errServed means that the data folder has its server already.
var errServed = errors.New("the data folder is served")

// claim makes this the data folder's one server, and returns an empty folder for its temporary files.
func (a *App) claim(ctx context.Context, database *clickhouse.Options) (string, error) {
	var err error
	if a.folder, err = openFolder(a.config.Data, database); err != nil {
		return "", err
	}
	lock, err := a.folder.open(serverLock)
	if err != nil {
		return "", err
	}
	a.onClose(lock.Close)
	wanted, err := a.folder.want()
	if err != nil {
		return "", err
	}
	defer wanted.Close()
	announce := sync.OnceFunc(func() { a.logger.Info("waiting for the commands that use the data folder to finish") })
	err = poll(ctx, func() (bool, error) {
		if other := a.folder.running(); other != nil {
			_ = other.file.Close()
			if other.Lasting || !a.lasting {
				return false, fault.Wrap(errServed, fault.Conflict, "a server already runs on %s, at %s", a.folder.data, other.URL)
			}
			announce()
		}
		return tryLock(lock, syscall.LOCK_EX)
	})
	if err != nil {
		return "", err
	}
	tempDir := a.folder.path("tmp")
	return tempDir, errors.Join(os.RemoveAll(tempDir), os.Mkdir(tempDir, 0o700))
}

func (a *App) startEngine(ctx context.Context) (_ *clickhouse.Options, err error) {
	a.engine, err = engine.Start(ctx, engine.Config{
		Dir: a.folder.engineDir(), MaxMemory: int64(a.config.Limits.MaxEngineMemory), Progress: a.config.Log, Logger: a.logger,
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
		if a.advert.file != nil {
			// New commands stop coming at once. Those that wait for the end see the lock go last.
			_ = os.Remove(a.folder.path(advertFile))
			defer a.advert.file.Close()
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
