// Package connect finds the server that a command talks to, and starts one if there is none.
package connect

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// Options holds the flags that all commands share.
type Options struct {
	Data, ClickHouse, Server, Token, ConfigFile string
	Limits                                      config.Limits
	// Given is as in config.Server.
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
	// UploadDir is where a server on this machine keeps uploads.
	UploadDir string

	leave func() error
}

// Close leaves the server. If a command started it and this was its last client, Close returns when it has stopped.
func (c *Connection) Close() error {
	leave := c.leave
	c.leave = nil
	if leave == nil {
		return nil
	}
	return leave()
}

// Open finds the server for a command: the one named by Server, else the one that runs on the data folder,
// else a new one, which lives until its last client leaves.
func Open(ctx context.Context, options Options) (*Connection, error) {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	if options.Server != "" && !options.Temporary {
		return remote(options)
	}
	settings, err := config.Server{Data: options.Data, ClickHouse: options.ClickHouse, Limits: options.Limits, Given: options.Given}.WithFile(options.ConfigFile)
	if err != nil {
		return nil, err
	}
	if !options.Temporary {
		return local(ctx, settings, options)
	}

	dir, err := os.MkdirTemp("", "fieldscore-")
	if err != nil {
		return nil, fault.Wrap(err, fault.Unavailable, "cannot make a temporary store: %v", err)
	}
	settings = config.Server{Data: dir, Temporary: true, Limits: settings.Limits, Extractors: settings.Extractors}
	connection, err := local(ctx, settings, options)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	leave := connection.leave
	connection.leave = func() error { return errors.Join(leave(), os.RemoveAll(dir)) }
	return connection, nil
}

func remote(options Options) (*Connection, error) {
	address := options.Server
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(address, "/"), "/graphql"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fault.New(fault.BadInput, "`server` must be a URL such as http://localhost:8080")
	}
	if options.Limits != (config.Limits{}) {
		return nil, limitsAreTheServers(u.Redacted())
	}
	return &Connection{URL: u.String(), Token: options.Token, Lasting: true}, nil
}

func limitsAreTheServers(url string) error {
	return fault.New(fault.Conflict, "the server at %s has limits of its own; set them where 'fieldscore serve' is started", url)
}
