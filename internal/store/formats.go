package store

import (
	"context"
	"encoding/json"
)

// migration leads from one format version to the next. Opening a store takes all of its steps. Restoring a backup
// takes those in Go, since the tables are already there.
type migration struct {
	// script is a file in the folder migrations. Each statement names one table, and must be safe to repeat.
	script string
	// catalog changes the JSON of a node, version or run. It may be nil.
	catalog func(kind string, body map[string]json.RawMessage) error
	// rows complete the stored rows of nodes that are already in the present format, and the summaries of their runs.
	// Each must be safe to repeat.
	rows []rowStep
}

type rowStep func(ctx context.Context, s *Store, nodes Catalog) error

// migrations has one for each format version, from 1. A released one is never changed.
var migrations = [...]migration{
	{script: "001_tables.sql"},
	{script: "002_dimensions.sql", catalog: gateFailedToGate, rows: []rowStep{fillMatches, fillAttributes}},
}

// FormatVersion is the version of the store that this program writes.
const FormatVersion = len(migrations)
