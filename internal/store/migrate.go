package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// Each file is one format version, in the order of their names. Every statement must be safe to repeat, since a
// migration that is interrupted runs again.
//
//go:embed migrations/*.sql
var migrations embed.FS

// FormatVersion is the version of the store that this program writes.
var FormatVersion = len(migrationFiles())

func migrationFiles() []string {
	files, _ := fs.Glob(migrations, "migrations/*.sql") // fails only on a bad pattern
	return files
}

// tableSettings turns fsync on, for merges and deletions too, bounds parts so that a deletion rewrites little, and
// has replaced parts removed within seconds.
func (s *Store) tableSettings() string {
	settings := "max_bytes_to_merge_at_max_space_in_pool = 1073741824, old_parts_lifetime = 1, " +
		"cleanup_delay_period = 1, max_cleanup_delay_period = 2, cleanup_delay_period_random_add = 0"
	if !s.config.Temporary {
		settings += ", fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1"
	}
	return settings
}

func errNewer(what string, version int) error {
	return fault.New(fault.Conflict, "the %s has format version %d, and this fieldscore reads up to %d; use a newer fieldscore", what, version, FormatVersion)
}

func (s *Store) migrate(ctx context.Context) error {
	var stored uint32
	var layout string
	err := s.one(ctx, statement{name: "format version", sql: "SELECT version, layout FROM migrations ORDER BY version DESC LIMIT 1"}, &stored, &layout)
	if err != nil && exception(err) != proto.ErrUnknownTable {
		return err
	}
	switch version := int(stored); {
	case version > FormatVersion:
		return errNewer("store", version)
	case version > 0 && layout != s.layout():
		return fault.New(fault.Conflict, "the store was made for %s, not for %s; backup and restore move it", layout, s.layout())
	case version < FormatVersion && s.config.ReadOnly:
		return fault.New(fault.Conflict, "the store has format version %d, not %d; start the server that writes first", version, FormatVersion)
	}
	for i, file := range migrationFiles()[stored:] {
		if err := s.apply(ctx, file, int(stored)+i+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) apply(ctx context.Context, file string, version int) error {
	var script strings.Builder
	if err := template.Must(template.ParseFS(migrations, file)).Execute(&script, struct{ Settings string }{s.tableSettings()}); err != nil {
		return err
	}
	statements := append(strings.Split(strings.TrimSuffix(script.String(), ";\n"), ";\n"),
		"CREATE TABLE IF NOT EXISTS migrations (version UInt32, layout String) ENGINE = MergeTree ORDER BY version SETTINGS "+s.tableSettings(),
		fmt.Sprintf("INSERT INTO migrations SELECT %d, '%s'", version, s.layout()))
	settings := clickhouse.Settings{"fsync_metadata": !s.config.Temporary, freeSpaceSetting: 0}
	for _, sql := range statements {
		if err := s.migrateTable(ctx, statement{name: file, sql: sql, bulk: true, settings: settings}); err != nil {
			return err
		}
	}
	return nil
}
