package store

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

const (
	idsPerReservation = 1024
	commitTimeout     = time.Minute
)

// ErrOvertaken refuses a change that began before another server wrote.
var ErrOvertaken = fault.New(fault.Conflict, "another server wrote to the database meanwhile; nothing was changed. Try again")

// asWriter runs do as the one writer, with the catalog locked and current.
func (s *Store) asWriter(ctx context.Context, do func() error) error {
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	if err := s.holdLease(ctx, leaseWait); err != nil {
		return err
	}
	if s.catalog.current.Load() == nil {
		if err := s.refresh(ctx); err != nil {
			return err
		}
	}
	return do()
}

// write is asWriter for the changes that users make.
func (s *Store) write(ctx context.Context, do func() error) error {
	return s.asWriter(ctx, func() error {
		if s.catalog.restoring {
			return fault.New(fault.Conflict, "a backup is being restored; try again when it has been")
		}
		return do()
	})
}

// Writable returns why a change would be refused, or nil. After it, Catalog is the state that a change starts from.
func (s *Store) Writable(ctx context.Context) error {
	return s.write(ctx, func() error { return nil })
}

// nextID returns an id that was never used, for a node, run, batch or commit.
func (s *Store) nextID(ctx context.Context) (uint32, error) {
	c := &s.catalog
	if c.nextID == 0 || c.nextID >= c.state.ReservedIDs {
		if err := s.reserveIDs(ctx, 0); err != nil {
			return 0, err
		}
	}
	c.nextID++
	return c.nextID - 1, nil
}

func (s *Store) reserveIDs(ctx context.Context, above uint32) error {
	c := &s.catalog
	first := max(c.state.ReservedIDs, above) + 1
	state := s.nextState()
	state.ReservedIDs, state.Untidy = first+idsPerReservation, true // which saves the first batch a commit
	c.nextID = 0
	err := s.commit(ctx, first, entries{}, state, c.nodes)
	if err == nil {
		c.nextID = first + 1
	}
	return err
}

// nextState returns what the next commit is to say of the store.
func (s *Store) nextState() storeState {
	c := &s.catalog
	untidy := c.garbage || c.abandoned || c.sweeping || c.busy
	for _, batch := range c.open {
		untidy = untidy || !batch.done
	}
	return storeState{Format: FormatVersion, ReservedIDs: c.state.ReservedIDs, Writer: s.id, Untidy: untidy, Swept: c.swept, Restores: c.restores}
}

// NewID returns an id for a new node or run.
func (s *Store) NewID(ctx context.Context) (id uint32, err error) {
	err = s.write(ctx, func() error {
		id, err = s.nextID(ctx)
		return err
	})
	return id, err
}

// openBatch is a batch that has begun and not ended.
type openBatch struct {
	owner uint32
	// done is set by the commit that it belongs to; void when another server has written, and may have swept it.
	done, void bool
}

// BeginBatch starts a write for a node's dataset or for a run, which have one at a time.
// EndBatch must follow, once it is committed or given up.
func (s *Store) BeginBatch(ctx context.Context, owner uint32) (batch model.Batch, err error) {
	c := &s.catalog
	err = s.write(ctx, func() error {
		if !c.state.Untidy && c.nextID != 0 {
			c.busy = true
			if err := s.commitNext(ctx, entries{}, c.nodes); err != nil {
				return err
			}
		}
		if batch.ID, err = s.nextID(ctx); err != nil {
			return err
		}
		batch.Previous, c.lastBatch[owner], c.open[batch.ID] = c.lastBatch[owner], batch.ID, &openBatch{owner: owner}
		return nil
	})
	return batch, err
}

// EndBatch says that a batch is committed or never will be.
func (s *Store) EndBatch(batch model.Batch) {
	s.endMergeHold(batch.ID)
	c := &s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abandoned = c.abandoned || !c.open[batch.ID].done
	delete(c.open, batch.ID)
}

// Update commits what change does to a copy of a node, all or nothing. The copy of a node that does not exist
// is empty. To change a version or run, replace it.
func (s *Store) Update(ctx context.Context, id uint32, change func(*model.Node) error) (*model.Node, error) {
	return s.update(ctx, id, false, change)
}

// Edit is Update for the one caller that may have a batch of the node's dataset open. If the change does not list
// that batch, it has no rows.
func (s *Store) Edit(ctx context.Context, id uint32, change func(*model.Node) error) (*model.Node, error) {
	return s.update(ctx, id, true, change)
}

func (s *Store) update(ctx context.Context, id uint32, endsDatasetBatch bool, change func(*model.Node) error) (node *model.Node, err error) {
	c := &s.catalog
	err = s.write(ctx, func() error {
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
		ofRuns := node.RunBatches()
		for batchID, batch := range c.open {
			if endsDatasetBatch && batch.owner == id || ofRuns[batch.owner].Has(batchID) {
				if batch.void && !batch.done {
					return ErrOvertaken
				}
				batch.done = true
			}
		}
		err := s.replace(ctx, id, before, node)
		c.abandoned = c.abandoned || err != nil
		return err
	})
	return node, err
}

// DeleteNode commits the deletion of a node with all that it has.
func (s *Store) DeleteNode(ctx context.Context, id uint32) error {
	return s.write(ctx, func() error {
		if node := s.catalog.nodes[id]; node != nil {
			return s.replace(ctx, id, node, &model.Node{})
		}
		return nil
	})
}

// replace commits one state of a node in place of another. The empty node stands for none.
func (s *Store) replace(ctx context.Context, id uint32, before, after *model.Node) error {
	c := &s.catalog
	var rows entries
	if rows.addDifference(id, before, after); len(rows.list) == 0 {
		return nil
	}
	c.garbage = c.garbage || frees(before, after)
	nodes := maps.Clone(c.nodes)
	if nodes[id] = after; after.ID == 0 {
		delete(nodes, id)
	}
	return s.commitNext(ctx, rows, nodes)
}

// markTidy spares the next process a sweep, if this one leaves nothing to reclaim.
func (s *Store) markTidy() error {
	c := &s.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = false
	if s.config.Temporary || !s.isWriter() || c.current.Load() == nil || c.nextID == 0 || s.nextState() == c.state {
		return nil
	}
	return s.commitNext(context.Background(), entries{}, c.nodes)
}

func (s *Store) commitNext(ctx context.Context, rows entries, nodes Catalog) error {
	seq, err := s.nextID(ctx)
	if err != nil {
		return err
	}
	return s.commit(ctx, seq, rows, s.nextState(), nodes)
}

// commit inserts the rows that make the catalog these nodes. Once begun it is not cancelled, so that its outcome is known.
func (s *Store) commit(ctx context.Context, seq uint32, rows entries, state storeState, nodes Catalog) error {
	c := &s.catalog
	if state != c.state {
		rows.add(0, storeKind, 0, state)
	}
	if rows.err != nil {
		return rows.err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ctx = context.WithoutCancel(ctx)
	err := s.inTurn(ctx, func(ctx context.Context) error { return s.insertEntries(ctx, seq, rows.list) })
	if err == nil {
		c.publish(nodes, state, seq)
		return nil
	}
	// It may have landed all the same.
	c.current.Store(nil)
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	switch lost := s.refresh(ctx); {
	case lost != nil || c.seq.Load() > seq:
		return fault.Wrap(err, fault.Unavailable,
			"ClickHouse cannot be reached, and did not say whether it stored the change. It is there whole or not at all; look once ClickHouse is back")
	case c.seq.Load() == seq:
		return nil
	}
	return err
}

// insertEntries sends rows as one block, which ClickHouse stores whole or not at all.
func (s *Store) insertEntries(ctx context.Context, seq uint32, rows []entry) error {
	var (
		nodes, ids    proto.ColUInt32
		kinds, bodies proto.ColStr
	)
	for _, row := range rows {
		nodes.Append(row.node)
		kinds.Append(row.kind)
		ids.Append(row.id)
		bodies.Append(row.body)
	}
	input := proto.Input{
		{Name: "node", Data: nodes}, {Name: "kind", Data: kinds}, {Name: "id", Data: ids}, constant("seq", seq, len(rows)), {Name: "body", Data: bodies},
	}
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	return s.db.Insert(ctx, "catalog", input, clickhouse.Settings{db.FreeSpaceSetting: 0})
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

// addDifference appends the rows that turn one state of a node into another. The empty node stands for none.
func (e *entries) addDifference(id uint32, before, after *model.Node) {
	if after.ID == 0 {
		e.add(id, nodeKind, 0, nil)
	} else if !reflect.DeepEqual(before.State, after.State) {
		e.add(id, nodeKind, 0, after.State)
	}
	for _, version := range after.Versions {
		if before.Version(version.Number) != version {
			e.add(id, versionKind, version.Number, version)
		}
	}
	for _, version := range before.Versions[min(len(before.Versions), len(after.Versions)):] {
		e.add(id, versionKind, version.Number, nil)
	}
	for _, run := range after.Runs {
		if before.Run(run.Number) != run {
			e.add(id, runKind, run.Number, run)
		}
	}
	for _, run := range before.Runs {
		if after.Run(run.Number) == nil {
			e.add(id, runKind, run.Number, nil)
		}
	}
}

// entriesOf returns all rows of a catalog.
func entriesOf(nodes Catalog) (rows entries) {
	for _, node := range nodes.Sorted() {
		rows.addDifference(node.ID, &model.Node{}, node)
	}
	return rows
}
