package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
)

// origin is what decides whether a row is needed. doc is 0 for a row of a run, which goes with its whole batch.
type origin struct{ owner, batch, doc uint32 }

// originColumns returns the select list that gives a row's origin.
func originColumns(table string) string {
	if ownerColumn(table) == "node" {
		return "node, batch, doc"
	}
	return "run, batch, toUInt32(0)"
}

func ownerColumn(table string) string {
	if table == "documents" || table == "sources" || table == documentAttributes {
		return "node"
	}
	return "run"
}

// needed tells the rows that a catalog can read from all others.
type needed struct {
	// batches is by the id of a node or a run.
	batches map[uint32]model.Batches
	// superseded has the states of documents that neither the dataset nor a run sees, and sources the files of the others.
	superseded, sources map[origin]bool
	// history has the superseded states that are kept all the same: deletions, and those of documents that still live.
	history map[origin]bool
	// erased has the deletions of documents that no run has, whose last tags and metadata serve nothing.
	erased map[origin]bool
}

func (n *needed) committed(o origin) bool { return n.batches[o.owner].Has(o.batch) }

func (n *needed) has(table string, o origin) bool {
	switch table {
	case "documents":
		return n.committed(o) && (!n.superseded[o] || n.history[o])
	case documentAttributes:
		return n.committed(o) && !n.superseded[o] && !n.erased[o]
	case "sources":
		return n.sources[o]
	}
	return n.committed(o)
}

func (s *Store) neededBy(ctx context.Context, nodes Catalog) (*needed, error) {
	n := &needed{batches: map[uint32]model.Batches{}, superseded: map[origin]bool{}, sources: map[origin]bool{}, erased: map[origin]bool{}, history: map[origin]bool{}}
	// Each revision is the batches of the dataset up to some last one, which pins it.
	pins := map[uint32][]uint32{}
	for id, node := range nodes {
		n.batches[id] = node.Dataset.Batches
		maps.Copy(n.batches, node.RunBatches())
		pins[id] = []uint32{node.Dataset.Batches.Last()}
		for _, run := range node.Runs {
			pins[id] = append(pins[id], run.Dataset.Batches.Last())
		}
		slices.Sort(pins[id])
	}

	type state struct {
		origin
		file    uint32
		deleted bool
	}
	var row, previous state
	scored := false   // a run sees one of the document's states so far
	var life []origin // its states since it was last deleted
	// judge sorts out the previous state, which stood until the batch next.
	judge := func(next uint32) {
		life = append(life, previous.origin)
		if previous.deleted {
			n.history[previous.origin] = true
			life = life[:0]
		} else if next == math.MaxUint32 {
			for _, earlier := range life[:len(life)-1] {
				n.history[earlier] = true
			}
			life = life[:0]
		}
		own := pins[previous.owner]
		i, _ := slices.BinarySearch(own, previous.batch)
		switch {
		case i == len(own) || own[i] >= next:
			n.superseded[previous.origin] = true
		case !previous.deleted:
			scored = true
			if previous.file != 0 {
				n.sources[origin{previous.owner, previous.file, previous.doc}] = true
			}
		case !scored:
			n.erased[previous.origin] = true
		}
	}
	err := s.db.Each(ctx, db.Statement{Name: "states of documents", Bulk: true,
		SQL: "SELECT node, batch, doc, toUInt32(JSONExtractUInt(file, 'batch')), deleted FROM documents ORDER BY node, doc, batch",
	}, []any{&row.owner, &row.batch, &row.doc, &row.file, &row.deleted}, func() error {
		if !n.committed(row.origin) {
			return nil
		}
		if row.owner == previous.owner && row.doc == previous.doc {
			judge(row.batch)
		} else {
			judge(math.MaxUint32)
			scored = false
		}
		previous = row
		return nil
	})
	judge(math.MaxUint32)
	return n, err
}

// frees reports whether a change to a node may leave rows that are not needed. The empty node stands for none.
func frees(before, after *model.Node) bool {
	for _, run := range before.Runs {
		now := after.Run(run.Number)
		if now == nil || len(run.Rescorings) > 0 && !slices.Contains(now.Rescorings, run.Rescorings[0]) {
			return true
		}
	}
	old := before.Dataset.Batches.Last()
	return before.ID != after.ID && after.ID == 0 || old != 0 && old != after.Dataset.Batches.Last() &&
		!slices.ContainsFunc(after.Runs, func(run *model.Run) bool { return run.Dataset.Batches.Last() == old })
}
