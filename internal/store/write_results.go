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
	attributes *attributeWriter

	doc, inputTokens, outputTokens proto.ColUInt32
	id, status, failure            proto.ColStr
	documentType, predictedType    proto.ColStr
	records                        blobs
	annotationHash                 proto.ColUInt64
	tableRows                      *proto.ColArr[uint32]
	latency, cost                  *proto.ColNullable[float64]
	rows                           []uint32
}

// NewResultWriter returns a writer, which must be flushed before the batch is rolled up.
func (s *Store) NewResultWriter(run uint32, batch model.Batch) *ResultWriter {
	return &ResultWriter{
		store: s, run: run, batch: batch.ID, attributes: s.newAttributeWriter(runAttributes),
		tableRows: new(proto.ColUInt32).Array(), latency: new(proto.ColFloat64).Nullable(), cost: new(proto.ColFloat64).Nullable(),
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

func nullable(x *float64) proto.Nullable[float64] {
	if x == nil {
		return proto.Null[float64]()
	}
	return proto.NewNullable(*x)
}

// Add writes a document's outcomes and its prediction.
func (w *ResultWriter) Add(ctx context.Context, d Scored) error {
	usage := model.UsageOf(d.Prediction, &w.attributes.scratch)
	w.doc.Append(d.Doc)
	w.id.Append(d.ID)
	w.status.Append(string(d.Status))
	w.failure.Append(d.Prediction.Error)
	w.annotationHash.Append(d.Hash)
	w.latency.Append(nullable(d.Prediction.LatencyMs))
	w.cost.Append(nullable(usage.Cost))
	w.inputTokens.Append(usage.InputTokens)
	w.outputTokens.Append(usage.OutputTokens)
	w.documentType.Append(d.TypeName)
	w.predictedType.Append(d.PredictedType)
	w.rows = w.rows[:0]
	for _, r := range d.Result.Rows {
		w.rows = append(w.rows, uint32(r.Group), r.Paired, r.Exact, r.Missed, r.Extra)
	}
	w.tableRows.Append(w.rows)
	w.records.add(d.Packed)
	if d.Status != model.Unscored {
		at := origin{w.run, w.batch, d.Doc}
		w.attributes.addResponse(at, d.Prediction)
		w.attributes.addHeader(at, d.Header)
	}
	w.outcomes.add(d.Doc, d.Result)
	if w.outcomes.bytes >= outcomeBlockBytes {
		if err := w.flushOutcomes(ctx); err != nil {
			return err
		}
	}
	if len(w.records.data)+len(w.id.Buf) >= recordBlockBytes || w.attributes.full() {
		return w.flushPredictions(ctx)
	}
	return nil
}

// AddUnscored keeps a prediction for a document that the run does not cover, so that a later run can score it.
func (w *ResultWriter) AddUnscored(ctx context.Context, prediction *record.Record, packed []byte) error {
	return w.Add(ctx, Scored{
		Document: &model.Document{Record: record.Record{ID: prediction.ID}}, Status: model.Unscored, Prediction: prediction, Packed: packed, Result: &score.Result{},
	})
}

func (w *ResultWriter) flushOutcomes(ctx context.Context) error {
	defer w.outcomes.reset()
	return w.store.flush(ctx, "outcomes", "run", w.run, w.batch, w.outcomes.columns())
}

func (w *ResultWriter) flushPredictions(ctx context.Context) error {
	if err := w.attributes.flush(ctx); err != nil {
		return err
	}
	return w.store.flush(ctx, "predictions", "run", w.run, w.batch, proto.Input{
		{Name: "doc", Data: &w.doc}, {Name: "id", Data: &w.id}, {Name: "status", Data: &w.status}, {Name: "error", Data: &w.failure},
		{Name: "annotation_hash", Data: &w.annotationHash}, {Name: "latency_ms", Data: w.latency}, {Name: "cost", Data: w.cost},
		{Name: "input_tokens", Data: &w.inputTokens}, {Name: "output_tokens", Data: &w.outputTokens},
		{Name: "document_type", Data: &w.documentType}, {Name: "predicted_type", Data: &w.predictedType},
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
