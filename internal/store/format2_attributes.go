package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/store/query"
)

// fillAttributes works out from the stored records what format 2 keeps beside them. Each attempt starts afresh.
func fillAttributes(ctx context.Context, s *Store, nodes Catalog) error {
	for _, table := range []string{documentAttributes, runAttributes} {
		if err := s.db.ExecOnShards(ctx, s.migrationStatement("empty "+table, "TRUNCATE TABLE "+s.db.LocalTable(table))); err != nil {
			return err
		}
	}
	f := &filler{documents: s.newAttributeWriter(documentAttributes), runs: s.newAttributeWriter(runAttributes), store: s, usages: map[uint64]model.Usage{}}
	for _, node := range nodes {
		if err := f.addDataset(ctx, node.Dataset); err != nil {
			return err
		}
		for _, run := range node.Runs {
			if err := f.addRun(ctx, node, run); err != nil {
				return err
			}
		}
	}
	if err := f.flush(ctx); err != nil {
		return err
	}
	for _, view := range f.used {
		summaries, err := s.Summaries(ctx, query.Views{view})
		if err != nil {
			return err
		}
		view.Summary = *summaries[view.ID]
	}
	return nil
}

// filler gathers the rows of many runs into one insert or update.
type filler struct {
	store           *Store
	documents, runs *attributeWriter
	// usages has those that the columns of document_totals lack, by batch and document.
	usages map[uint64]model.Usage
	// used are the runs that have any.
	used query.Views
}

func (f *filler) addDataset(ctx context.Context, ds model.Dataset) error {
	var lastDoc uint32
	var last record.Record
	return f.store.EachState(ctx, ds, func(batch uint32, d *model.Document) error {
		if !d.Deleted || d.Doc != lastDoc {
			last = d.Record
			lastDoc = d.Doc
		}
		f.documents.addDescription(origin{ds.Node, batch, d.Doc}, &last)
		return f.flushIfFull(ctx)
	})
}

func (f *filler) addRun(ctx context.Context, node *model.Node, run *model.Run) error {
	scorer := score.NewScorer(node.Index(run), score.Limits{MaxCells: math.MaxInt32})
	addHeader := func(at origin, doc score.Document) error {
		err := scorer.Read(ctx, doc)
		if err == nil {
			f.runs.addHeader(at, scorer.Header(false))
		} else if !fault.Is(err, fault.LimitExceeded) {
			return err
		}
		return f.flushIfFull(ctx)
	}
	batches := map[uint32]uint32{} // by document
	used := false
	err := f.store.EachScored(ctx, run, func(batch, doc uint32, prediction *record.Record) error {
		batches[doc] = batch
		at := origin{run.ID, batch, doc}
		f.runs.addResponse(at, prediction)
		usage := model.UsageOf(prediction, &f.runs.scratch)
		if usage != (model.Usage{InputTokens: prediction.InputTokens, OutputTokens: prediction.OutputTokens}) {
			f.usages[uint64(batch)<<32|uint64(doc)] = usage
		}
		used = used || usage != model.Usage{}
		if prediction.Error != "" {
			return nil
		}
		return addHeader(at, score.Document{Predicted: prediction.Values})
	})
	if err != nil {
		return err
	}
	if used {
		f.used = append(f.used, query.ViewOf(node, run))
	}
	return f.store.EachDocument(ctx, run.Dataset, slices.Sorted(maps.Keys(batches)), func(d *model.Document) error {
		return addHeader(origin{run.ID, batches[d.Doc], d.Doc}, score.Document{Annotated: d.Values})
	})
}

func (f *filler) flushIfFull(ctx context.Context) error {
	const usagesPerUpdate = 1 << 15
	if f.documents.full() || f.runs.full() || len(f.usages) >= usagesPerUpdate {
		return f.flush(ctx)
	}
	return nil
}

// flush inserts in turn with commits, so that the next attempt waits for an insert that outlives this one.
func (f *filler) flush(ctx context.Context) error {
	for _, w := range []*attributeWriter{f.documents, f.runs} {
		if err := f.store.inTurn(ctx, w.flush); err != nil {
			return err
		}
	}
	if len(f.usages) == 0 {
		return nil
	}
	var keys []uint64
	var costs []float64
	var inputs, outputs []uint32
	for key, usage := range f.usages {
		keys = append(keys, key)
		costs = append(costs, *cmp.Or(usage.Cost, new(-1.0)))
		inputs = append(inputs, usage.InputTokens)
		outputs = append(outputs, usage.OutputTokens)
	}
	clear(f.usages)
	p := &db.Params{}
	st := f.store.migrationStatement("fill in costs", fmt.Sprintf(`ALTER TABLE %s UPDATE
		cost = nullIf(transform(%s, %s, %s, toFloat64(-1)), -1),
		input_tokens = transform(%[2]s, %[3]s, %[5]s, input_tokens), output_tokens = transform(%[2]s, %[3]s, %[6]s, output_tokens) WHERE %[2]s IN %[3]s`,
		f.store.db.LocalTable("document_totals"), "bitShiftLeft(toUInt64(batch), 32) + doc", db.Numbers(keys), p.Bind(costs), db.Numbers(inputs), db.Numbers(outputs)))
	st.Params = p
	return f.store.db.ExecOnShards(ctx, st)
}
