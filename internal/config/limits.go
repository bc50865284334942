package config

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Limits bounds what a server accepts.
type Limits struct {
	MaxDocumentSize Size  `yaml:"maxDocumentSize"`
	MaxUploadSize   Size  `yaml:"maxUploadSize"`
	MaxDepth        int   `yaml:"maxDepth"`
	MaxFields       int   `yaml:"maxFields"`
	MaxRowPairs     int64 `yaml:"maxRowPairs"`
	MaxCells        int64 `yaml:"maxCells"`
	MaxJudgedPairs  int64 `yaml:"maxJudgedPairs"`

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
	flags.Int64Var(&l.MaxCells, "max-cells", 0, "at most `N` cells in one document, as rows times fields (default 2000000)")
	flags.Int64Var(&l.MaxJudgedPairs, "max-judged-pairs", 0, "ask judges about at most `N` new pairs of values for one run (default 5000)")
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

// Validate refuses a negative limit.
func (l Limits) Validate() error {
	for field, value := range reflect.ValueOf(l).Fields() {
		if value.Int() < 0 {
			return fault.New(fault.BadInput, "the limit `%s` cannot be negative", field.Tag.Get("yaml"))
		}
	}
	return nil
}

// Or returns the limits, with each zero replaced by that of the others.
func (l Limits) Or(others Limits) Limits {
	fill(reflect.ValueOf(&l).Elem(), reflect.ValueOf(others), nil)
	return l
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

func (s *Size) String() string { return strconv.FormatInt(int64(*s), 10) }

// Type names the value in a command's help.
func (*Size) Type() string { return "SIZE" }
