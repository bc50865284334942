package store

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// maxMemberBytes bounds what is held in memory: a piece of a table with its last row, or the manifest.
const maxMemberBytes = 1 << 30

// Restore loads a backup into a store that has no nodes, in one commit. Until it ends, other changes are refused.
// prepare may change each node before it is committed.
func (s *Store) Restore(ctx context.Context, from io.Reader, prepare func(*model.Node)) (Catalog, error) {
	c := &s.catalog
	err := s.write(ctx, func() error {
		err := c.checkEmpty()
		c.restoring = err == nil
		return err
	})
	if err != nil {
		return nil, err
	}
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.restoring = false
	}()

	decompressor, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	r := &restoration{store: s, stream: decompressor, archive: tar.NewReader(decompressor)}
	if err := r.readManifest(ctx); err != nil {
		return nil, err
	}
	for _, node := range r.nodes.Sorted() {
		prepare(node)
	}
	// The backup keeps its ids, so no row of an earlier life of this store may remain. If the restore fails, or its
	// process dies, its own rows are those of a sweep that did not end.
	return r.nodes, s.reclaim(ctx, func(ctx context.Context, m moment) error {
		if err := s.sweep(ctx, m); err != nil {
			return err
		}
		if err := s.asWriter(ctx, func() error { return s.reserveIDs(ctx, r.manifest.ReservedIDs) }); err != nil {
			return err
		}
		if err := r.loadTables(ctx); err != nil {
			return err
		}
		if err := s.upgradeRows(ctx, r.nodes, r.version); err != nil {
			return err
		}
		return s.asWriter(ctx, func() error {
			if err := c.checkEmpty(); err != nil {
				return err
			}
			c.restores++
			s.db.ForgetCached()
			return s.commitNext(ctx, entriesOf(r.nodes), r.nodes)
		})
	})
}

func (c *catalog) checkEmpty() error {
	if len(c.nodes) > 0 {
		return fault.New(fault.Conflict, "the store already has %s, and a backup is restored only into an empty one; name another with `data` or `clickhouse`",
			format.Plural(len(c.nodes), "node"))
	}
	if len(c.open) > 0 {
		return fault.New(fault.Conflict, "the store is being written to, and a backup is restored only into an empty one")
	}
	return nil
}

// restoration is a backup that is being read.
type restoration struct {
	store    *Store
	stream   io.Reader
	archive  *tar.Reader
	version  int
	manifest manifest[storedNode]
	// columns lists those of each table in the backup, for an INSERT.
	columns map[string]string
	nodes   Catalog
}

func damaged(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, io.EOF) {
		return fault.Wrap(cause, fault.BadInput, "the backup is cut short; nothing was restored")
	}
	return fault.Wrap(cause, fault.BadInput, "the backup is damaged; nothing was restored")
}

// next moves to the next member.
func (r *restoration) next() (*tar.Header, error) {
	member, err := r.archive.Next()
	if err != nil {
		return nil, damaged(err)
	}
	if member.Size > maxMemberBytes {
		return nil, fault.New(fault.LimitExceeded, "a member of the backup is larger than %s", humanize.IBytes(maxMemberBytes))
	}
	return member, nil
}

func (r *restoration) decode(into any) error {
	if err := json.NewDecoder(r.archive).Decode(into); err != nil {
		return damaged(err)
	}
	return nil
}

func (r *restoration) readManifest(ctx context.Context) error {
	member, err := r.archive.Next()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged(err)
	}
	if err != nil || member.Name != versionMember || r.decode(&r.version) != nil || r.version < 1 {
		return fault.Wrap(err, fault.BadInput, "the file is not a backup that 'fieldscore backup' wrote")
	}
	if r.version > FormatVersion {
		return errNewer("backup", r.version)
	}
	if _, err := r.next(); err != nil {
		return err
	}
	if err := r.decode(&r.manifest); err != nil {
		return err
	}
	own, err := r.store.columns(ctx)
	if err != nil {
		return err
	}
	r.columns = map[string]string{}
	for table, columns := range r.manifest.Columns {
		if r.columns[table], err = matchColumns(table, columns, own[table]); err != nil {
			return err
		}
	}
	// The nodes take the way that they will at every start, so that none is committed that cannot be loaded.
	var rows []entry
	for _, node := range r.manifest.Nodes {
		rows = append(rows, node...)
	}
	if r.nodes, err = upgradeCatalog(rows, r.version); err != nil {
		return damaged(err)
	}
	return nil
}

func (r *restoration) loadTables(ctx context.Context) error {
	for {
		member, err := r.next()
		if err != nil {
			return err
		}
		if member.Name == countsMember {
			return r.verify(ctx)
		}
		table := path.Dir(member.Name)
		columns, known := r.columns[table]
		if !known {
			return damaged(fmt.Errorf("unknown member %q", member.Name))
		}
		// ClickHouse parses nothing after the line break as SQL.
		var sql strings.Builder
		sql.WriteString("INSERT INTO " + table + " (" + columns + ") FORMAT RowBinary\n")
		sql.Grow(int(min(member.Size, 2*pieceBytes)))
		if _, err := io.Copy(&sql, r.archive); err != nil {
			return damaged(err)
		}
		err = r.store.inTurn(ctx, func(ctx context.Context) error {
			return r.store.db.Exec(ctx, db.Statement{Name: "restore " + table, Bulk: true, SQL: sql.String()})
		})
		if err != nil {
			// ClickHouse may stumble over damage before the checksum shows it.
			if fault.Is(err, fault.Internal) || fault.Is(err, fault.LimitExceeded) {
				if _, damage := io.Copy(io.Discard, r.stream); damage != nil {
					return damaged(damage)
				}
			}
			return err
		}
	}
}

// verify reads on to the checksum, and sees that the tables have the backup's rows and no others.
func (r *restoration) verify(ctx context.Context) error {
	var counts map[string]uint64
	if err := r.decode(&counts); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, r.stream); err != nil {
		return damaged(err)
	}
	for _, table := range db.DataTables() {
		var count uint64
		if err := r.store.db.One(ctx, db.Statement{Name: "count " + table, Bulk: true, SQL: "SELECT count() FROM " + table}, &count); err != nil {
			return err
		}
		if count != counts[table] {
			return fault.New(fault.Conflict, "the table %s has %d rows where the backup has %d; nothing was restored", table, count, counts[table])
		}
	}
	return nil
}
