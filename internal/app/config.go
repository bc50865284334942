package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// DefaultListen is where a server listens unless told otherwise.
const DefaultListen = "127.0.0.1:8080"

// Config is everything that an operator can set, with the keys of the config file. A zero takes the default.
type Config struct {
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
	WriteTokenEnv []string           `yaml:"writeTokenEnv"`
	ReadTokenEnv  []string           `yaml:"readTokenEnv"`
	Limits        Limits             `yaml:"limits"`
	Extractors    []extractor.Config `yaml:"extractors"`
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

// Limits bounds what a server accepts.
type Limits struct {
	MaxDocumentSize Size  `yaml:"maxDocumentSize"`
	MaxUploadSize   Size  `yaml:"maxUploadSize"`
	MaxDepth        int   `yaml:"maxDepth"`
	MaxFields       int   `yaml:"maxFields"`
	MaxRowPairs     int64 `yaml:"maxRowPairs"`
	MaxCells        int64 `yaml:"maxCells"`

	MaxBodySize     Size          `yaml:"maxBodySize"`
	MaxQueryTokens  int           `yaml:"maxQueryTokens"`
	MaxQueryDepth   int           `yaml:"maxQueryDepth"`
	MaxQueryAliases int           `yaml:"maxQueryAliases"`
	MaxQueryCost    int64         `yaml:"maxQueryCost"`
	MaxQueryTime    time.Duration `yaml:"maxQueryTime"`
	MaxQueryMemory  Size          `yaml:"maxQueryMemory"`
	MaxEngineMemory Size          `yaml:"maxEngineMemory"`
}

// Flags adds the flags for the limits on input files.
func (l *Limits) Flags(flags *pflag.FlagSet) {
	flags.Var(&l.MaxDocumentSize, "max-document-size", "largest document (default 64MiB)")
	flags.Var(&l.MaxUploadSize, "max-upload-size", "largest upload, unpacked (default 8GiB)")
	flags.IntVar(&l.MaxDepth, "max-depth", 0, "deepest nesting in a document, in `N` levels (default 32)")
	flags.IntVar(&l.MaxFields, "max-fields", 0, "at most `N` fields in a taxonomy (default 10000)")
	flags.Int64Var(&l.MaxRowPairs, "max-row-pairs", 0, "at most `N` pairs of rows to align in one table (default 100000000)")
	flags.Int64Var(&l.MaxCells, "max-cells", 0, "at most `N` cells in one document, as rows times fields")
}

// RequestFlags adds the flags for the limits on requests and memory.
func (l *Limits) RequestFlags(flags *pflag.FlagSet) {
	flags.Var(&l.MaxBodySize, "max-body-size", "largest GraphQL request (default 8MiB)")
	flags.IntVar(&l.MaxQueryTokens, "max-query-tokens", 0, "at most `N` names, values and brackets in a query (default 10000)")
	flags.IntVar(&l.MaxQueryDepth, "max-query-depth", 0, "deepest nesting of a query, in `N` levels (default 20)")
	flags.IntVar(&l.MaxQueryAliases, "max-query-aliases", 0, "at most `N` aliases in a query (default 100)")
	flags.Int64Var(&l.MaxQueryCost, "max-query-cost", 0, "at most `N` values in an answer (default 1000000)")
	flags.DurationVar(&l.MaxQueryTime, "max-query-time", 0, "longest `TIME` that a query may take (default 1m)")
	flags.Var(&l.MaxQueryMemory, "max-query-memory", "most memory for one SQL query (default 2GiB)")
	flags.Var(&l.MaxEngineMemory, "max-engine-memory", "most memory for the embedded ClickHouse (default 3.5GiB)")
}

func (l Limits) validate() error {
	for field, value := range reflect.ValueOf(l).Fields() {
		if value.Int() < 0 {
			return fault.New(fault.BadInput, "the limit `%s` cannot be negative", field.Tag.Get("yaml"))
		}
	}
	return nil
}

// Size is a number of bytes, written as 1048576, 1MB or 1MiB.
type Size int64

// Set reads a size from a flag.
func (s *Size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size such as 64MiB", text)
	}
	*s = Size(n)
	return nil
}

// UnmarshalYAML reads a size from the config file.
func (s *Size) UnmarshalYAML(unmarshal func(any) error) error {
	var text string
	if err := unmarshal(&text); err != nil {
		return err
	}
	return s.Set(text)
}

func (s *Size) String() string { return strconv.FormatInt(int64(*s), 10) }

// Type names the value in a command's help.
func (*Size) Type() string { return "SIZE" }

// WithFile fills what c leaves unset from a config file. An empty path is no file.
func (c Config) WithFile(path string) (Config, error) {
	if path == "" {
		return c, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return c, fault.Wrap(err, fault.BadInput, "cannot read the config file %s: %v", path, errors.Unwrap(err))
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	var file Config
	if err := yaml.UnmarshalWithOptions(text, &file, yaml.Strict()); err != nil {
		// Without the lines around the mistake, which may hold a password.
		return c, fault.New(fault.BadInput, "%s: %s", path, yaml.FormatError(err, false, false))
	}
	if file.Data != "" && !filepath.IsAbs(file.Data) {
		file.Data = filepath.Join(filepath.Dir(path), file.Data)
	}
	fill(reflect.ValueOf(&c).Elem(), reflect.ValueOf(file), c.Given)
	return c, nil
}

// fill copies each setting of from that into leaves at zero, unless that zero is a false or a 0 that was given.
// An empty text is never taken as given, since an unset shell variable makes one.
func fill(into, from reflect.Value, given []string) {
	for field, value := range into.Fields() {
		zeroIsGiven := value.Kind() != reflect.String && slices.Contains(given, field.Tag.Get("yaml"))
		switch other := from.FieldByIndex(field.Index); {
		case value.Kind() == reflect.Struct:
			fill(value, other, given)
		case value.IsZero() && !zeroIsGiven:
			value.Set(other)
		}
	}
}

// defaultData is the place for programs' data that the platform gives each user.
func defaultData() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "fieldscore"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.New(fault.BadInput, "there is no home folder (%v); name a data folder with `data`", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "fieldscore"), nil
	}
	return filepath.Join(home, ".local", "share", "fieldscore"), nil
}

// tokens joins a token that was given outright to those in the named environment variables.
func tokens(given string, variables []string) ([]string, error) {
	var all []string
	if given != "" {
		all = append(all, given)
	}
	for i, name := range variables {
		if os.Getenv(name) == "" {
			// Not by name: a token written here by mistake must not reach the log.
			return nil, fault.New(fault.BadInput,
				"`writeTokenEnv` and `readTokenEnv` list the names of environment variables, and entry %d of one names a variable that is not set", i+1)
		}
		all = append(all, os.Getenv(name))
	}
	return all, nil
}

// external returns the options for a ClickHouse that someone else runs, or nil for the embedded engine.
func (c Config) external() (*clickhouse.Options, error) {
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

// logger hides the given secrets, and the extractors' keys, wherever an error's text repeats them.
func (c Config) logger(secrets []string) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(cmp.Or(c.LogLevel, "info"))); err != nil {
		return nil, fault.New(fault.BadInput, "the log level %q is not debug, info, warn or error", c.LogLevel)
	}
	for _, e := range c.Extractors {
		secrets = append(secrets, os.Getenv(e.KeyEnv))
	}
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, "[hidden]")
		}
	}
	hide := strings.NewReplacer(pairs...)
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); a.Key != slog.LevelKey && (kind == slog.KindString || kind == slog.KindAny) {
			a.Value = slog.StringValue(hide.Replace(a.Value.String()))
		}
		return a
	}}
	switch c.LogFormat {
	case "", "text":
		return slog.New(slog.NewTextHandler(c.Log, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(c.Log, options)), nil
	}
	return nil, fault.New(fault.BadInput, "the log format %q is not text or json", c.LogFormat)
}
