package store

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
)

const (
	idsPerReservation = 1024
	commitTimeout     = time.Minute
)

// write runs do as the one writer, with the catalog locked and current.
func (s *Store) write(ctx context.Context, do func(c *catalog) error) error {
	c := &s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh, err := s.holdLease(ctx)
	if err != nil {
		return err
	}
	if fresh { // another server may have written meanwhile
		c.current.Store(nil)
		c.nextID, c.lastBatch = 0, nil
	}
	if c.current.Load() == nil {
		if err := s.refresh(ctx); err != nil {
			return err
		}
	}
	return do(c)
}

// Writable returns why a change would be refused, or nil. After it, Catalog is the state that a change starts from.
func (s *Store) Writable(ctx context.Context) error {
	return s.write(ctx, func(*catalog) error { return nil })
}

// nextID returns an id that was never used, for a node, run, batch or commit.
func (s *Store) nextID(ctx context.Context) (uint32, error) {
	c := &s.catalog
	if c.nextID == 0 || c.nextID >= c.state.ReservedIDs {
		first := c.state.ReservedIDs + 1
		state := storeState{ReservedIDs: first + idsPerReservation}
		var rows entries
		rows.add(0, storeKind, 0, state)
		if err := s.commit(ctx, first, rows); err != nil {
			return 0, err
		}
		c.state, c.nextID = state, first+1
	}
	c.nextID++
	return c.nextID - 1, nil
}

// NewID returns an id for a new node or run.
func (s *Store) NewID(ctx context.Context) (id uint32, err error) {
	err = s.write(ctx, func(*catalog) error {
		id, err = s.nextID(ctx)
		return err
	})
	return id, err
}

// BeginBatch starts a write for a node's dataset or for a run, which have one at a time.
// EndBatch must follow, once it is committed or given up.
func (s *Store) BeginBatch(ctx context.Context, owner uint32) (batch model.Batch, err error) {
	err = s.write(ctx, func(c *catalog) error {
		if batch.ID, err = s.nextID(ctx); err != nil {
			return err
		}
		if c.lastBatch == nil {
			c.lastBatch = map[uint32]uint32{}
		}
		if c.open == nil {
			c.open = map[uint32]bool{}
		}
		batch.Previous, c.lastBatch[owner], c.open[batch.ID] = c.lastBatch[owner], batch.ID, true
		return nil
	})
	return batch, err
}

// EndBatch says that a batch is committed or never will be.
func (s *Store) EndBatch(batch model.Batch) {
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	delete(s.catalog.open, batch.ID)
}

// Update commits what change does to a copy of a node, all or nothing. The copy of a node that does not exist
// is empty. To change a version or run, replace it.
func (s *Store) Update(ctx context.Context, id uint32, change func(*model.Node) error) (*model.Node, error) {
	var node *model.Node
	err := s.write(ctx, func(c *catalog) error {
		before := c.nodes[id]
		if before == nil {
			before = &model.Node{}
		}
		node = &model.Node{State: before.State, Versions: slices.Clone(before.Versions), Runs: before.Runs}
		if err := change(node); err != nil {
			return err
		}
		if other := c.nodes.Named(node.Name); other != nil && other.ID != id {
			return fault.New(fault.Conflict, "there is already a node called %q", node.Name)
		}
		return s.replace(ctx, id, node, difference(id, before, node))
	})
	return node, err
}

// DeleteNode commits the deletion of a node with all that it has.
func (s *Store) DeleteNode(ctx context.Context, id uint32) error {
	return s.write(ctx, func(c *catalog) error {
		if c.nodes[id] == nil {
			return nil
		}
		return s.replace(ctx, id, nil, difference(id, c.nodes[id], &model.Node{}))
	})
}

func (s *Store) replace(ctx context.Context, id uint32, node *model.Node, rows entries) error {
	if len(rows.list) == 0 {
		return rows.err
	}
	seq, err := s.nextID(ctx)
	if err != nil {
		return err
	}
	if err := s.commit(ctx, seq, rows); err != nil {
		return err
	}
	nodes := maps.Clone(s.catalog.nodes)
	if nodes[id] = node; node == nil {
		delete(nodes, id)
	}
	s.catalog.nodes = nodes
	s.catalog.current.Store(&nodes)
	return nil
}

// commit inserts catalog rows as one block. Once begun it is not cancelled, so that its outcome is known.
func (s *Store) commit(ctx context.Context, seq uint32, rows entries) error {
	if rows.err != nil {
		return rows.err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	var (
		nodes, ids, seqs proto.ColUInt32
		kinds, bodies    proto.ColStr
	)
	for _, row := range rows.list {
		nodes.Append(row.node)
		kinds.Append(row.kind)
		ids.Append(row.id)
		seqs.Append(seq)
		bodies.Append(row.body)
	}
	err := s.insert(ctx, "catalog", proto.Input{
		{Name: "node", Data: nodes}, {Name: "kind", Data: kinds}, {Name: "id", Data: ids}, {Name: "seq", Data: seqs}, {Name: "body", Data: bodies},
	})
	if err != nil {
		s.catalog.current.Store(nil) // it may have landed all the same
		return err
	}
	s.catalog.seq = seq
	return nil
}

type entries struct {
	list []entry
	err  error
}

// add appends a row; a nil value is a deletion.
func (e *entries) add(node uint32, kind string, id int, value any) {
	var body []byte
	if value != nil && e.err == nil {
		body, e.err = json.Marshal(value)
	}
	e.list = append(e.list, entry{node, kind, uint32(id), string(body)})
}

// difference returns the rows that turn one state of a node into another. The empty node stands for none.
func difference(id uint32, before, after *model.Node) (rows entries) {
	if after.ID == 0 {
		rows.add(id, nodeKind, 0, nil)
	} else if !reflect.DeepEqual(before.State, after.State) {
		rows.add(id, nodeKind, 0, after.State)
	}
	for _, version := range after.Versions {
		if before.Version(version.Number) != version {
			rows.add(id, versionKind, version.Number, version)
		}
	}
	for _, version := range before.Versions[min(len(before.Versions), len(after.Versions)):] {
		rows.add(id, versionKind, version.Number, nil)
	}
	for _, run := range after.Runs {
		if before.Run(run.Number) != run {
			rows.add(id, runKind, run.Number, run)
		}
	}
	for _, run := range before.Runs {
		if after.Run(run.Number) == nil {
			rows.add(id, runKind, run.Number, nil)
		}
	}
	return rows
}
