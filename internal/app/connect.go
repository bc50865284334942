package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"reflect"
	"strings"
	"syscall"

	"github.com/fieldscore/fieldscore/internal/engine"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// ClientConfig holds the flags that all commands share.
type ClientConfig struct {
	Data, ClickHouse, Server, Token, ConfigFile string
	Limits                                      Limits
	// Given is as in Config.
	Given []string
	// Temporary asks for a store of its own that keeps nothing. Data, ClickHouse and Server are then not used.
	Temporary bool
	// Progress is told about downloads and waits. It may be nil.
	Progress io.Writer
}

// Connection says how to reach a server.
type Connection struct {
	URL, Token string
	// Lasting is true if the server outlives its clients.
	Lasting bool
	// LogFile is the log of a server that a command started. That of a temporary store is gone after Close.
	LogFile string

	leave func() error
}

// Close leaves the server. If a command started it and this was its last client, Close returns when it has stopped.
func (c *Connection) Close() error {
	leave := c.leave
	if c.leave = nil; leave == nil {
		return nil
	}
	return leave()
}

// Connect finds the server for a command: the one named by Server, else the one that runs on the data folder,
// else a new one, which lives until its last client leaves.
func Connect(ctx context.Context, client ClientConfig) (*Connection, error) {
	if client.Progress == nil {
		client.Progress = io.Discard
	}
	if client.Server != "" && !client.Temporary {
		return connectRemote(client)
	}
	config, err := Config{Data: client.Data, ClickHouse: client.ClickHouse, Limits: client.Limits, Given: client.Given}.WithFile(client.ConfigFile)
	if err != nil {
		return nil, err
	}
	if !client.Temporary {
		return connectLocal(ctx, config, client)
	}

	dir, err := os.MkdirTemp("", "fieldscore-")
	if err != nil {
		return nil, fault.Wrap(err, fault.Unavailable, "cannot make a temporary store: %v", err)
	}
	config = Config{Data: dir, Temporary: true, Limits: config.Limits, Extractors: config.Extractors}
	connection, err := connectLocal(ctx, config, client)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	leave := connection.leave
	connection.leave = func() error { return errors.Join(leave(), os.RemoveAll(dir)) }
	return connection, nil
}

func connectRemote(client ClientConfig) (*Connection, error) {
	address := client.Server
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(address, "/"), "/graphql"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fault.New(fault.BadInput, "`server` must be a URL such as http://localhost:8080")
	}
	if client.Limits != (Limits{}) {
		return nil, limitsAreTheServers(u.Redacted())
	}
	return &Connection{URL: u.String(), Token: client.Token, Lasting: true}, nil
}

func limitsAreTheServers(url string) error {
	return fault.New(fault.Conflict, "the server at %s has limits of its own; set them where 'fieldscore serve' is started", url)
}

func connectLocal(ctx context.Context, config Config, client ClientConfig) (*Connection, error) {
	database, err := config.external()
	if err != nil {
		return nil, err
	}
	f, err := openFolder(config.Data, database)
	if err != nil {
		return nil, err
	}
	config.Data = f.data
	for {
		lease, server, err := f.join(ctx, func() error {
			if database == nil { // here, where the user sees the progress
				if _, err := engine.Library(ctx, client.Progress); err != nil {
					return err
				}
			}
			return f.spawn(ctx, config)
		})
		if err != nil {
			return nil, err
		}
		connection := server.Connection
		connection.leave = func() error { return leave(lease, server) }
		if !server.Lasting {
			connection.LogFile = f.path(logFile)
		}
		switch {
		case server.Lasting && server.has(Config{Limits: client.Limits}), server.has(config):
			return &connection, nil
		case server.Lasting:
			return nil, errors.Join(limitsAreTheServers(server.URL), connection.Close())
		}
		fmt.Fprintln(client.Progress, "Waiting for commands that use the data folder with other limits or extractors to finish")
		_ = lease.Close()
		if err := errors.Join(poll(ctx, server.withdrawn), server.file.Close()); err != nil {
			return nil, err
		}
	}
}

// join counts this process among the folder's clients and returns the folder's server, which it starts if there is none.
func (f folder) join(ctx context.Context, start func() error) (lease *os.File, server *advert, err error) {
	if lease, err = f.open(clientsLock); err != nil {
		return nil, nil, err
	}
	err = poll(ctx, func() (bool, error) {
		// A server that has lost its last client holds this lock until it is gone.
		if ok, err := tryLock(lease, syscall.LOCK_SH); !ok {
			return false, err
		}
		if server = f.running(); server == nil {
			if err := start(); err != nil {
				return false, err
			}
			server = f.running()
		}
		return server != nil, nil
	})
	if err != nil {
		_ = lease.Close()
	}
	return lease, server, err
}

func leave(lease *os.File, server *advert) error {
	defer server.file.Close()
	last, err := tryLock(lease, syscall.LOCK_EX)
	if err = errors.Join(err, lease.Close()); err != nil || !last || server.Lasting {
		return err
	}
	// Another command may have slipped in and keep the server up, so the wait is bounded.
	ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	_ = poll(ctx, server.withdrawn)
	return nil
}

// has reports whether the server runs with every limit and extractor that wanted sets.
func (a *advert) has(wanted Config) bool {
	fill(reflect.ValueOf(&wanted.Limits).Elem(), reflect.ValueOf(a.Limits), nil)
	return wanted.Limits == a.Limits && (len(wanted.Extractors) == 0 || wanted.extractorsDigest() == a.Extractors)
}

func (c Config) extractorsDigest() string {
	text, _ := json.Marshal(c.Extractors)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
