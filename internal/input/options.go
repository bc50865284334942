// Package input reads annotations and predictions in every supported form and turns them into records.
// Tables are read by the package table, and the output of services by the package service.
package input

import (
	"github.com/fieldscore/fieldscore/internal/input/reading"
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
type Limits = reading.Limits

// The default limits.
const (
	DefaultMaxDocumentBytes = reading.DefaultMaxDocumentBytes
	DefaultMaxUploadBytes   = reading.DefaultMaxUploadBytes
	DefaultMaxDepth         = reading.DefaultMaxDepth
	DefaultMaxFields        = reading.DefaultMaxFields
)

// Options say how to read an input.
type Options struct {
	Role Role
	// Name is the file as the user named it, or "-" for standard input. It defaults to the last element of the path.
	Name string

	IDKey      string            // the key, path or column of the id
	ValuesAt   string            // the key, path or column of the values
	IDPattern  string            // a regular expression whose first group takes the id from a file's name or another id
	Encoding   string            // of text without a byte order mark; UTF-8 by default
	Map        map[string]string // names or paths in the input, to those of the taxonomy
	KeysAsRows []string          // the paths, after Map, of objects whose keys are data; "." is the top level

	// TypesFromFolders gives an annotation the name of the folder that holds it as its document type.
	TypesFromFolders bool
	// SourcesOnly takes every file for the source of a document.
	SourcesOnly bool

	Taxonomy *taxonomy.Index // may be nil
	// StoredTypes has, by id, the type that each of the dataset's documents states. It is nil if the taxonomy has none.
	StoredTypes map[string]string
	// KeepLists says that the taxonomy may yet be fitted to lists, so a predicted list of one object stays a list.
	KeepLists bool
	Limits    Limits
	TempDir   string

	// Progress is called one call at a time, with the bytes read and the size of the input.
	Progress func(done, total int64)
}

// NormalizeID returns a document id as it is stored and compared.
func NormalizeID(id string) string { return reading.Normalize(id) }
