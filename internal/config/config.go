// Package config has what an operator can set, and reads it from flags and from the config file.
package config

import (
	"io"
	"maps"
	"os"
	"slices"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// DefaultListen is where a server listens unless told otherwise.
const DefaultListen = "127.0.0.1:8080"

// Server is everything that an operator can set, with the keys of the config file. A zero takes the default.
type Server struct {
	// Data is the data folder.
	Data string `yaml:"data"`
	// ClickHouse is the DSN of a server to use in place of the embedded engine.
	ClickHouse     string   `yaml:"clickhouse"`
	Cluster        string   `yaml:"cluster"`
	Listen         string   `yaml:"listen"`
	ReadOnly       bool     `yaml:"readOnly"`
	AllowedHosts   []string `yaml:"allowedHosts"`
	AllowedOrigins []string `yaml:"allowedOrigins"`
	// WriteTokenEnv and ReadTokenEnv name environment variables that hold further tokens.
	WriteTokenEnv []string `yaml:"writeTokenEnv"`
	ReadTokenEnv  []string `yaml:"readTokenEnv"`
	// Authors has, for the name that a dataset's history shows, the environment variable that holds a further write token.
	Authors    map[string]string  `yaml:"authors"`
	Limits     Limits             `yaml:"limits"`
	Extractors []extractor.Config `yaml:"extractors"`
	// LogFormat is "text" or "json". LogLevel is "debug", "info", "warn" or "error".
	LogFormat string `yaml:"logFormat"`
	LogLevel  string `yaml:"logLevel"`

	// Given has the keys of the settings that a flag or a variable has set. For those, false and 0 win over the file too.
	Given []string `yaml:"-" json:"-"`

	WriteToken string `yaml:"-"`
	ReadToken  string `yaml:"-"`
	// Demo loads the demo node, unless it is there.
	Demo bool `yaml:"-"`
	// Temporary says that the data need not survive a crash of the machine, which makes writes faster.
	Temporary bool `yaml:"-"`
	// Log receives the log, and the progress of first-time downloads. It may be nil.
	Log io.Writer `yaml:"-" json:"-"`
	// Database, if set, is used in place of both the embedded engine and ClickHouse.
	Database *clickhouse.Options `yaml:"-" json:"-"`
}

// WriteTokens returns the tokens that may read and write.
func (c Server) WriteTokens() ([]string, error) {
	return tokens(c.WriteToken, "writeTokenEnv", c.WriteTokenEnv)
}

// AuthorTokens returns the name of each author by their token.
func (c Server) AuthorTokens() (map[string]string, error) {
	names := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Authors)) {
		token := os.Getenv(c.Authors[name])
		if token == "" {
			return nil, fault.New(fault.BadInput, "`authors` gives each name an environment variable, and that of %q is not set", name)
		}
		if names[token] != "" {
			return nil, fault.New(fault.BadInput, "`authors` gives %q and %q the same token", names[token], name)
		}
		names[token] = name
	}
	return names, nil
}

// ReadTokens returns the tokens that may only read.
func (c Server) ReadTokens() ([]string, error) {
	return tokens(c.ReadToken, "readTokenEnv", c.ReadTokenEnv)
}

// tokens joins a token that was given outright to those in the named environment variables.
func tokens(given, setting string, variables []string) ([]string, error) {
	var all []string
	if given != "" {
		all = append(all, given)
	}
	for i, name := range variables {
		if os.Getenv(name) == "" {
			// Not by name: a token written here by mistake must not reach the log.
			return nil, fault.New(fault.BadInput, "`%s` lists the names of environment variables, and its entry %d names one that is not set", setting, i+1)
		}
		all = append(all, os.Getenv(name))
	}
	return all, nil
}

// ExternalDatabase returns the options for a ClickHouse that someone else runs, or nil for the embedded engine.
func (c Server) ExternalDatabase() (*clickhouse.Options, error) {
	if c.Database != nil || c.ClickHouse == "" {
		return c.Database, nil
	}
	options, err := clickhouse.ParseDSN(c.ClickHouse)
	if err != nil { // its text repeats the password
		return nil, fault.New(fault.BadInput,
			"the ClickHouse DSN is not of the form clickhouse://USER:PASSWORD@HOST:9000/DATABASE, with special characters percent-encoded")
	}
	return options, nil
}
