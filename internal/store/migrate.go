package store

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

//go:embed migrations/*.sql
var scripts embed.FS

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

// migrate brings the store to the present format. The table migrations is told first, so that no older program opens
// a half-migrated store. The catalog is told last, in the commit that changes its JSON, and until then every start
// takes all the steps again.
func (s *Store) migrate(ctx context.Context) error {
	begun, layout, err := s.begunFormat(ctx)
	if err != nil {
		return err
	}
	if begun > FormatVersion {
		return errNewer("store", begun)
	}
	if begun > 0 && layout != s.db.Layout() {
		return fault.New(fault.Conflict, "the store was made for %s, not for %s; backup and restore move it", layout, s.db.Layout())
	}
	finished, err := s.finishedFormat(ctx)
	if err != nil || finished == FormatVersion {
		return err
	}
	if s.config.ReadOnly {
		return fault.New(fault.Conflict, "the store is not yet in format version %d; start the server that writes first", FormatVersion)
	}
	if begun < FormatVersion {
		if err := s.beginFormat(ctx); err != nil {
			return err
		}
	}
	for _, m := range migrations[finished:] {
		if err := s.runScript(ctx, m.script); err != nil {
			return err
		}
	}
	return s.finishFormat(ctx, finished)
}

func (s *Store) begunFormat(ctx context.Context) (version int, layout string, err error) {
	var stored uint32
	err = s.db.One(ctx, db.Statement{Name: "format version", SQL: "SELECT version, layout FROM migrations ORDER BY version DESC LIMIT 1"}, &stored, &layout)
	if db.Exception(err) == proto.ErrUnknownTable {
		return 0, "", nil
	}
	return int(stored), layout, err
}

// finishedFormat is 0 for a new store, and for one of format 1, which did not record it and whose script is safe to repeat.
func (s *Store) finishedFormat(ctx context.Context) (int, error) {
	var version uint64
	err := s.db.One(ctx, db.Statement{Name: "finished format version",
		SQL: "SELECT max(JSONExtractUInt(body, 'format')) FROM catalog WHERE node = 0 AND kind = '" + storeKind + "'"}, &version)
	if db.Exception(err) == proto.ErrUnknownTable {
		return 0, nil
	}
	return int(version), err
}

func (s *Store) migrationStatement(name, sql string) db.Statement {
	return db.Statement{Name: name, SQL: sql, Bulk: true, Settings: clickhouse.Settings{"fsync_metadata": !s.config.Temporary, db.FreeSpaceSetting: 0}}
}

func (s *Store) beginFormat(ctx context.Context) error {
	for _, sql := range []string{
		"CREATE TABLE IF NOT EXISTS migrations (version UInt32, layout String) ENGINE = MergeTree ORDER BY version SETTINGS " + s.tableSettings(),
		fmt.Sprintf("INSERT INTO migrations SELECT %d, '%s'", FormatVersion, s.db.Layout()),
	} {
		if err := s.db.Exec(ctx, s.migrationStatement("begin the migration", sql)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) runScript(ctx context.Context, file string) error {
	var script strings.Builder
	parsed := template.Must(template.ParseFS(scripts, "migrations/"+file))
	if err := parsed.Execute(&script, struct{ Settings string }{s.tableSettings()}); err != nil {
		return err
	}
	for sql := range strings.SplitSeq(strings.TrimSuffix(script.String(), ";\n"), ";\n") {
		if err := s.db.DefineTable(ctx, s.migrationStatement(file, sql)); err != nil {
			return err
		}
	}
	return nil
}

// finishFormat takes the steps in Go that follow a format version, and commits the catalog in the present one.
func (s *Store) finishFormat(ctx context.Context, from int) error {
	var rows []entry
	var state storeState
	err := s.inTurn(ctx, func(ctx context.Context) error {
		return s.eachEntry(ctx, 0, func(row entry, _ uint32) error {
			if row.kind == storeKind {
				return json.Unmarshal([]byte(row.body), &state)
			}
			rows = append(rows, row)
			return nil
		})
	})
	if err != nil || state.Format == FormatVersion { // the commit of an interrupted start can land late
		return err
	}
	nodes, err := upgradeCatalog(rows, from)
	if err != nil {
		return err
	}
	if err := s.upgradeRows(ctx, nodes, from); err != nil {
		return err
	}
	state.Format = FormatVersion
	state.ReservedIDs++
	commit := entriesOf(nodes)
	commit.add(0, storeKind, 0, state)
	if commit.err != nil {
		return commit.err
	}
	return s.inTurn(ctx, func(ctx context.Context) error { return s.insertEntries(ctx, state.ReservedIDs, commit.list) })
}

// upgradeCatalog changes the rows of a catalog from a format version to the present one, and returns their nodes.
func upgradeCatalog(rows []entry, from int) (Catalog, error) {
	nodes := Catalog{}
	for i := range rows {
		for _, m := range migrations[from:] {
			if err := rows[i].change(m.catalog); err != nil {
				return nil, err
			}
		}
		if err := rows[i].applyTo(nodes); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (e *entry) change(step func(kind string, body map[string]json.RawMessage) error) error {
	if step == nil || e.body == "" {
		return nil
	}
	var body map[string]json.RawMessage
	if err := json.Unmarshal([]byte(e.body), &body); err != nil {
		return err
	}
	if err := step(e.kind, body); err != nil {
		return err
	}
	changed, err := json.Marshal(body)
	e.body = string(changed)
	return err
}

func (s *Store) upgradeRows(ctx context.Context, nodes Catalog, from int) error {
	defer s.db.ForgetCached()
	for _, m := range migrations[from:] {
		for _, step := range m.rows {
			s.db.ForgetCached() // only here do the rows of a committed batch change
			if err := step(ctx, s, nodes); err != nil {
				return err
			}
		}
	}
	return nil
}
