package store

import (
	"context"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
)

// ResultWriter adds scored documents to a batch of a run. It serves one goroutine, and is quickest if the documents
// come in the order of their numbers.
type ResultWriter struct {
	store      *Store
	run, batch uint32
	outcomes   outcomeBlock

	doc, inputTokens, outputTokens proto.ColUInt32
	id, status, failure            proto.ColStr
	records                        blobs
	annotationHash                 proto.ColUInt64
	tags                           *proto.ColArr[string]
	tableRows                      *proto.ColArr[uint32]
	latency                        *proto.ColNullable[float64]
	rows                           []uint32
}

// NewResultWriter returns a writer, which must be flushed before the batch is rolled up.
func (s *Store) NewResultWriter(run uint32, batch model.Batch) *ResultWriter {
	return &ResultWriter{
		store: s, run: run, batch: batch.ID,
		tags: new(proto.ColStr).Array(), tableRows: new(proto.ColUInt32).Array(), latency: new(proto.ColFloat64).Nullable(),
	}
}

// Add writes a document's outcomes and its prediction, which is given both unpacked and packed.
func (w *ResultWriter) Add(ctx context.Context, d *model.Document, status model.DocumentStatus, prediction *record.Record, packed []byte, result *score.Result) error {
	w.doc.Append(d.Doc)
	w.id.Append(d.ID)
	w.status.Append(string(status))
	w.failure.Append(prediction.Error)
	w.tags.Append(d.Tags)
	w.annotationHash.Append(d.Hash)
	if prediction.LatencyMs == nil {
		w.latency.Append(proto.Null[float64]())
	} else {
		w.latency.Append(proto.NewNullable(*prediction.LatencyMs))
	}
	w.inputTokens.Append(prediction.InputTokens)
	w.outputTokens.Append(prediction.OutputTokens)
	w.rows = w.rows[:0]
	for _, r := range result.Rows {
		w.rows = append(w.rows, uint32(r.Group), r.Paired, r.Exact, r.Missed, r.Extra)
	}
	w.tableRows.Append(w.rows)
	w.records.add(packed)

	if w.outcomes.add(d.Doc, result); w.outcomes.bytes >= outcomeBlockBytes {
		if err := w.flushOutcomes(ctx); err != nil {
			return err
		}
	}
	if len(w.records.data)+len(w.id.Buf) >= recordBlockBytes {
		return w.flushPredictions(ctx)
	}
	return nil
}

// AddUnscored keeps a prediction for a document that the run does not cover, so that a later run can score it.
func (w *ResultWriter) AddUnscored(ctx context.Context, prediction *record.Record, packed []byte) error {
	return w.Add(ctx, &model.Document{Record: record.Record{ID: prediction.ID}}, model.Unscored, prediction, packed, &score.Result{})
}

func (w *ResultWriter) flushOutcomes(ctx context.Context) error {
	defer w.outcomes.reset()
	return w.store.flush(ctx, "outcomes", "run", w.run, w.batch, w.outcomes.columns())
}

func (w *ResultWriter) flushPredictions(ctx context.Context) error {
	return w.store.flush(ctx, "predictions", "run", w.run, w.batch, proto.Input{
		{Name: "doc", Data: &w.doc}, {Name: "id", Data: &w.id}, {Name: "status", Data: &w.status}, {Name: "error", Data: &w.failure},
		{Name: "tags", Data: w.tags}, {Name: "annotation_hash", Data: &w.annotationHash}, {Name: "latency_ms", Data: w.latency},
		{Name: "input_tokens", Data: &w.inputTokens}, {Name: "output_tokens", Data: &w.outputTokens},
		{Name: "table_rows", Data: w.tableRows}, {Name: "record", Data: &w.records},
	})
}

// Flush sends what is still held.
func (w *ResultWriter) Flush(ctx context.Context) error {
	if err := w.flushOutcomes(ctx); err != nil {
		return err
	}
	return w.flushPredictions(ctx)
}
