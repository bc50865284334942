package store

import (
	"context"

	"github.com/ClickHouse/ch-go/proto"
	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// ResultWriter adds scored documents to a batch of a run. It serves one goroutine, and is quickest if the documents
// come in the order of their numbers.
type ResultWriter struct {
	store      *Store
	run, batch uint32
	outcomes   outcomeBlock
	attributes *attributeWriter
	sums       sums
	// The tables predictions and document_totals describe a document alike.
	predictions, documents description
	records                blobs
}

// NewResultWriter returns a writer for a run with this taxonomy. It must be flushed before the batch is committed.
func (s *Store) NewResultWriter(run uint32, batch model.Batch, ix *taxonomy.Index) *ResultWriter {
	return &ResultWriter{
		store: s, run: run, batch: batch.ID, attributes: s.newAttributeWriter(runAttributes), sums: newSums(ix),
		outcomes: outcomeBlock{fieldBlock: newFieldBlock(ix, outcomeWords)}, predictions: newDescription(), documents: newDescription(),
	}
}

// Scored is a document with its prediction, both unpacked and packed, and what the scorer made of them.
type Scored struct {
	*model.Document
	Status     model.DocumentStatus
	Prediction *record.Record
	Packed     []byte
	Result     *score.Result
	Header     []score.HeaderCell
	// TypeName and PredictedType are empty for none.
	TypeName, PredictedType string
}

// Add writes a document's outcomes, their sums and its prediction.
func (w *ResultWriter) Add(ctx context.Context, d Scored) error {
	usage := model.UsageOf(d.Prediction, &w.attributes.scratch)
	w.predictions.add(&d, usage)
	w.records.add(d.Packed)
	if d.Status != model.Unscored {
		at := origin{w.run, w.batch, d.Doc}
		w.attributes.addResponse(at, d.Prediction)
		w.attributes.addHeader(at, d.Header)
		w.documents.add(&d, usage)
		w.outcomes.add(d.Doc, d.Result)
		w.sums.add(d.Doc, d.Result)
	}
	return w.flush(ctx, false)
}

// AddUnscored keeps a prediction for a document that the run does not cover, so that a later run can score it.
func (w *ResultWriter) AddUnscored(ctx context.Context, prediction *record.Record, packed []byte) error {
	return w.Add(ctx, Scored{
		Document: &model.Document{Record: record.Record{ID: prediction.ID}}, Status: model.Unscored, Prediction: prediction, Packed: packed, Result: &score.Result{},
	})
}

// Flush sends what is still held.
func (w *ResultWriter) Flush(ctx context.Context) error { return w.flush(ctx, true) }

// flush sends the blocks that are full, or all, side by side.
func (w *ResultWriter) flush(ctx context.Context, all bool) error {
	var sends []func(*ResultWriter, context.Context) error
	if all || w.outcomes.bytes >= outcomeBlockBytes {
		sends = append(sends, (*ResultWriter).sendOutcomes)
	}
	if all || w.sums.cells.rows >= cellBlockRows {
		sends = append(sends, (*ResultWriter).sendCells)
	}
	if all || len(w.records.data)+w.predictions.bytes() >= recordBlockBytes {
		sends = append(sends, (*ResultWriter).sendPredictions)
	}
	if all || w.attributes.full() {
		sends = append(sends, (*ResultWriter).sendAttributes)
	}
	if w.documents.bytes() >= recordBlockBytes || all && w.documents.bytes() > 0 {
		sends = append(sends, (*ResultWriter).sendDocuments, (*ResultWriter).sendTotals)
	}
	if sends == nil {
		return nil
	}
	var g errgroup.Group
	g.SetLimit(2) // one is sent while the other is synced
	for _, send := range sends {
		g.Go(func() error { return send(w, ctx) })
	}
	return g.Wait()
}

func (w *ResultWriter) send(ctx context.Context, table string, columns proto.Input) error {
	return w.store.flush(ctx, table, "run", w.run, w.batch, columns)
}

func (w *ResultWriter) sendOutcomes(ctx context.Context) error {
	defer w.outcomes.reset()
	return w.send(ctx, "outcomes", w.outcomes.columns())
}

func (w *ResultWriter) sendCells(ctx context.Context) error {
	defer w.sums.cells.reset()
	return w.send(ctx, "cells", w.sums.cellColumns())
}

func (w *ResultWriter) sendPredictions(ctx context.Context) error {
	return w.send(ctx, "predictions", append(w.predictions.columns(), proto.InputColumn{Name: "record", Data: &w.records}))
}

func (w *ResultWriter) sendAttributes(ctx context.Context) error { return w.attributes.flush(ctx) }

func (w *ResultWriter) sendDocuments(ctx context.Context) error {
	return w.send(ctx, "document_totals", append(w.documents.columns(), w.sums.documentColumns()...))
}

func (w *ResultWriter) sendTotals(ctx context.Context) error {
	return w.send(ctx, "totals", w.sums.takeTotals())
}
