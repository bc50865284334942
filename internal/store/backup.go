package store

import (
	"archive/tar"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// A backup is a tar archive in one Zstandard frame, whose checksum covers it all. Its members are, in order: the
// format version, the manifest, pieces of the tables in ClickHouse's RowBinary format, and the count of each table's rows.
const (
	versionMember  = "fieldscore-format"
	manifestMember = "manifest.json"
	countsMember   = "rows.json"
	pieceBytes     = 32 << 20
)

// manifest has its nodes as *model.Node when it is written, and as storedNode when it is read.
type manifest[Node any] struct {
	ReservedIDs uint32 `json:"reservedIds"`
	// Columns has the names and types of each table's.
	Columns map[string]string `json:"columns"`
	Nodes   []Node            `json:"nodes"`
}

// Backup is the whole store at one commit.
type Backup struct {
	store    *Store
	manifest manifest[*model.Node]
	need     *needed
}

// Backup prepares a backup of what is committed now. The caller must Hold the store until it is written.
func (s *Store) Backup(ctx context.Context) (*Backup, error) {
	nodes, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	nodes = maps.Clone(nodes)
	maps.DeleteFunc(nodes, func(_ uint32, node *model.Node) bool { return node.Temporary })
	if len(nodes) == 0 { // most likely the wrong store, whose backup must not replace a good one
		return nil, fault.New(fault.NotFound, "the store has no nodes, so there is nothing to back up")
	}
	s.catalog.mu.Lock()
	b := &Backup{store: s, manifest: manifest[*model.Node]{ReservedIDs: s.catalog.state.ReservedIDs, Nodes: nodes.Sorted()}}
	s.catalog.mu.Unlock()
	if b.manifest.Columns, err = s.columns(ctx); err != nil {
		return nil, err
	}
	b.need, err = s.neededBy(ctx, nodes)
	return b, err
}

// columns lists those of each table.
func (s *Store) columns(ctx context.Context) (result map[string]string, err error) {
	result = map[string]string{}
	for _, table := range db.DataTables() {
		if result[table], err = s.db.Columns(ctx, table); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// Write streams the backup.
func (b *Backup) Write(ctx context.Context, w io.Writer) error {
	compressor, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	archive := archiveWriter{tar.NewWriter(compressor), time.Now()}
	if err := archive.addJSON(versionMember, FormatVersion); err != nil {
		return err
	}
	if err := archive.addJSON(manifestMember, b.manifest); err != nil {
		return err
	}
	counts := map[string]uint64{}
	for _, table := range db.DataTables() {
		if counts[table], err = b.writeTable(ctx, archive, table); err != nil {
			return err
		}
	}
	if err := archive.addJSON(countsMember, counts); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return compressor.Close()
}

func (b *Backup) writeTable(ctx context.Context, archive archiveWriter, table string) (count uint64, err error) {
	var (
		row    origin
		data   string
		piece  []byte
		pieces int
	)
	flush := func() error {
		pieces++
		err := archive.add(fmt.Sprintf("%s/%06d.rowbinary", table, pieces), piece)
		piece = piece[:0]
		return err
	}
	err = b.store.db.Each(ctx, db.Statement{Name: "back up " + table, Bulk: true, Settings: map[string]any{"max_block_size": 8192, "max_threads": 1},
		SQL: fmt.Sprintf("SELECT %s, formatRow('RowBinary', *) FROM %s", originColumns(table), table),
	}, []any{&row.owner, &row.batch, &row.doc, &data}, func() error {
		if !b.need.has(table, row) {
			return nil
		}
		count++
		if piece = append(piece, data...); len(piece) < pieceBytes {
			return nil
		}
		return flush()
	})
	if err == nil && len(piece) > 0 {
		err = flush()
	}
	return count, err
}

type archiveWriter struct {
	*tar.Writer
	now time.Time
}

func (a archiveWriter) add(name string, content []byte) error {
	if err := a.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600, ModTime: a.now}); err != nil {
		return err
	}
	_, err := a.Write(content)
	return err
}

func (a archiveWriter) addJSON(name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return a.add(name, content)
}
