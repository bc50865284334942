package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// Catalog is all nodes at one moment, by id. It never changes.
type Catalog map[uint32]*model.Node

// Named returns the node of this name, or nil.
func (c Catalog) Named(name string) *model.Node {
	for _, node := range c {
		if node.Name == name {
			return node
		}
	}
	return nil
}

// Sorted returns the nodes by name.
func (c Catalog) Sorted() []*model.Node {
	return slices.SortedFunc(maps.Values(c), func(a, b *model.Node) int { return strings.Compare(a.Name, b.Name) })
}

// catalog mirrors the table of that name in memory.
type catalog struct {
	// current is nil while the table may hold commits that the mirror lacks.
	current atomic.Pointer[Catalog]
	// seq is that of the last commit applied. It is never ahead of current.
	seq atomic.Uint32

	mu    sync.Mutex // guards all below, and is held through each commit
	nodes Catalog
	state storeState
	// nextID counts up to state.ReservedIDs; 0 until this process has reserved some.
	nextID uint32
	// lastBatch has the last batch begun for each node and run.
	lastBatch map[uint32]uint32
	open      map[uint32]*openBatch
	restoring bool

	// Each of these makes the store untidy: rows that a change or an earlier process left, rows of this process's
	// failed writes, a sweep under way, and a writer that has so many batches that it stays untidy until it closes.
	garbage, abandoned, sweeping, busy bool
	// swept and restores go into the next state.
	swept, restores uint32
}

// storeState is the catalog's one row about the store itself.
type storeState struct {
	// Format is the format version that the store has been brought to.
	Format int `json:"format"`
	// ReservedIDs is above every id that was ever handed out, committed or not.
	ReservedIDs uint32 `json:"reservedIds"`
	// Writer is the process that last wrote.
	Writer string `json:"writer"`
	// Untidy is set before there can be rows that nothing needs.
	Untidy bool `json:"untidy"`
	// Swept is what ReservedIDs was after the last sweep.
	Swept uint32 `json:"swept"`
	// Restores counts the backups that were restored, each of which gives ids a new meaning.
	Restores uint32 `json:"restores"`
}

func (c *catalog) publish(nodes Catalog, state storeState, seq uint32) {
	c.nodes, c.state = nodes, state
	c.current.Store(&nodes)
	c.seq.Store(seq)
}

// The kinds of catalog row.
const (
	storeKind   = "STORE"
	nodeKind    = "NODE"
	versionKind = "VERSION"
	runKind     = "RUN"
)

// Catalog returns the nodes as last committed. The writer has them at hand; other servers ask for what is new.
func (s *Store) Catalog(ctx context.Context) (Catalog, error) {
	if s.isWriter() {
		if current := s.catalog.current.Load(); current != nil {
			return *current, nil
		}
	}
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	err := s.refresh(ctx)
	return s.catalog.nodes, err
}

// LastCatalog returns the catalog with all of this store's own commits, without asking ClickHouse.
func (s *Store) LastCatalog() Catalog {
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	return s.catalog.nodes
}

// refresh applies the rows that the mirror has not seen. The writer first lets a commit that is under way end.
func (s *Store) refresh(ctx context.Context) error {
	if s.config.ReadOnly {
		return s.readCatalog(ctx)
	}
	return s.inTurn(ctx, s.readCatalog)
}

func (s *Store) readCatalog(ctx context.Context) error {
	c := &s.catalog
	var (
		latest   = c.seq.Load()
		state    = c.state
		nodes    = Catalog{}
		unshared = map[uint32]bool{}
	)
	maps.Copy(nodes, c.nodes)
	err := s.eachEntry(ctx, latest, func(row entry, seq uint32) error {
		latest = max(latest, seq)
		if row.kind == storeKind {
			return json.Unmarshal([]byte(row.body), &state)
		}
		if node := nodes[row.node]; node != nil && !unshared[row.node] {
			nodes[row.node] = &model.Node{State: node.State, Versions: slices.Clone(node.Versions), Runs: slices.Clone(node.Runs)}
		}
		unshared[row.node] = true
		return row.applyTo(nodes)
	})
	if err != nil {
		return err
	}
	if state.Format > FormatVersion { // a newer writer has migrated it under a read-only server
		return errNewer("store", state.Format)
	}
	if state.Restores != c.state.Restores {
		s.db.ForgetCached()
	}
	if state.Writer != s.id {
		c.nextID, c.garbage, c.swept, c.restores = 0, state.Untidy, state.Swept, state.Restores
		clear(c.lastBatch)
		for _, batch := range c.open {
			batch.void = true
		}
	}
	c.publish(nodes, state, latest)
	return nil
}

// eachEntry visits the rows that stand in the catalog and were committed after some commit, nodes before what they have.
func (s *Store) eachEntry(ctx context.Context, after uint32, visit func(row entry, seq uint32) error) error {
	var row entry
	var seq uint32
	return s.db.Each(ctx, db.Statement{Name: "catalog", Bulk: true, SQL: fmt.Sprintf(
		"SELECT node, kind, id, seq, body FROM catalog WHERE seq > %d ORDER BY node, kind, id, seq DESC LIMIT 1 BY node, kind, id", after,
	)}, []any{&row.node, &row.kind, &row.id, &seq, &row.body}, func() error { return visit(row, seq) })
}

// entry is a row of the catalog. Versions and runs have their number as id.
type entry struct {
	node uint32
	kind string
	id   uint32
	body string
}

func (e entry) applyTo(nodes Catalog) error {
	node := nodes[e.node]
	switch {
	case e.kind == nodeKind && e.body == "":
		delete(nodes, e.node)
	case e.kind == nodeKind:
		if node == nil {
			node = &model.Node{}
			nodes[e.node] = node
		}
		node.State = model.State{}
		return json.Unmarshal([]byte(e.body), &node.State)
	case node == nil:
	case e.kind == versionKind && e.body == "": // of a deleted node whose id a restored one has
		node.Versions = node.Versions[:min(len(node.Versions), int(e.id)-1)]
	case e.kind == versionKind:
		version := &model.Version{}
		if int(e.id) > len(node.Versions) {
			node.Versions = append(node.Versions, nil)
		}
		node.Versions[e.id-1] = version
		return json.Unmarshal([]byte(e.body), version)
	case e.body == "":
		node.RemoveRun(int(e.id))
	default:
		run := &model.Run{}
		if err := json.Unmarshal([]byte(e.body), run); err != nil {
			return err
		}
		if n := len(node.Runs); n == 0 || node.Runs[n-1].Number < run.Number {
			node.Runs = append(node.Runs, run)
		} else {
			node.PutRun(run)
		}
	}
	return nil
}
