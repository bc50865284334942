// Package input reads annotations and predictions in every supported form and turns them into records.
package input

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Role says what an input holds.
type Role int

// The roles.
const (
	Annotations Role = iota
	Predictions
)

// Limits bound an input. A limit of 0 takes its default.
type Limits struct {
	MaxDocumentBytes int64
	MaxUploadBytes   int64 // unpacked
	MaxDepth         int
	MaxFields        int
}

// The default limits.
const (
	DefaultMaxDocumentBytes = 64 << 20
	DefaultMaxUploadBytes   = 8 << 30
	DefaultMaxDepth         = 32
	DefaultMaxFields        = 10_000
)

// WithDefaults returns the limits in force.
func (l Limits) WithDefaults() Limits {
	const largestDocument = 1 << 30 // a tree's offsets have 32 bits
	return Limits{
		MaxDocumentBytes: min(cmp.Or(l.MaxDocumentBytes, DefaultMaxDocumentBytes), largestDocument),
		MaxUploadBytes:   cmp.Or(l.MaxUploadBytes, DefaultMaxUploadBytes),
		MaxDepth:         cmp.Or(l.MaxDepth, DefaultMaxDepth),
		MaxFields:        cmp.Or(l.MaxFields, DefaultMaxFields),
	}
}

// Options say how to read an input.
type Options struct {
	Role Role
	// Name is the file as the user named it, or "-" for standard input. It defaults to the last element of the path.
	Name string

	IDKey     string            // the key, path or column of the id
	ValuesAt  string            // the key, path or column of the values
	IDPattern string            // a regular expression whose first group takes the id from a file name
	Encoding  string            // of text without a byte order mark; UTF-8 by default
	Map       map[string]string // names or paths in the input, to those of the taxonomy

	Taxonomy *taxonomy.Index // may be nil
	Limits   Limits
	TempDir  string

	// Visit is called once per worker, one call at a time, after the whole input has proved sound. Each distinct
	// record goes to one of its results, and is valid only during that call.
	Visit func() func(*record.Record)
	// Progress is called one call at a time, with the bytes read and the size of the input.
	Progress func(done, total int64)
}

// NormalizeID returns a document id as it is stored and compared.
func NormalizeID(id string) string { return norm.NFC.String(strings.TrimSpace(id)) }
