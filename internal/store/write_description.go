package store

import (
	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/model"
)

// description is the columns that say what became of a document in a run.
type description struct {
	doc, inputTokens, outputTokens proto.ColUInt32
	id, status, failure            proto.ColStr
	documentType, predictedType    proto.ColStr
	annotationHash                 proto.ColUInt64
	tableRows                      *proto.ColArr[uint32]
	latency, cost                  *proto.ColNullable[float64]
	rows                           []uint32
}

func newDescription() description {
	return description{tableRows: new(proto.ColUInt32).Array(), latency: new(proto.ColFloat64).Nullable(), cost: new(proto.ColFloat64).Nullable()}
}

func nullable(x *float64) proto.Nullable[float64] {
	if x == nil {
		return proto.Null[float64]()
	}
	return proto.NewNullable(*x)
}

func (c *description) add(d *Scored, usage model.Usage) {
	c.doc.Append(d.Doc)
	c.id.Append(d.ID)
	c.status.Append(string(d.Status))
	c.failure.Append(d.Prediction.Error)
	c.annotationHash.Append(d.Hash)
	c.latency.Append(nullable(d.Prediction.LatencyMs))
	c.cost.Append(nullable(usage.Cost))
	c.inputTokens.Append(usage.InputTokens)
	c.outputTokens.Append(usage.OutputTokens)
	c.documentType.Append(d.TypeName)
	c.predictedType.Append(d.PredictedType)
	c.rows = c.rows[:0]
	for _, r := range d.Result.Rows {
		c.rows = append(c.rows, uint32(r.Group), r.Paired, r.Exact, r.Missed, r.Extra)
	}
	c.tableRows.Append(c.rows)
}

func (c *description) bytes() int {
	const perRow = 150
	return perRow*len(c.doc) + len(c.id.Buf) + len(c.failure.Buf) + 4*c.tableRows.Data.Rows()
}

func (c *description) columns() proto.Input {
	return proto.Input{
		{Name: "doc", Data: &c.doc}, {Name: "id", Data: &c.id}, {Name: "status", Data: &c.status}, {Name: "error", Data: &c.failure},
		{Name: "annotation_hash", Data: &c.annotationHash}, {Name: "latency_ms", Data: c.latency}, {Name: "cost", Data: c.cost},
		{Name: "input_tokens", Data: &c.inputTokens}, {Name: "output_tokens", Data: &c.outputTokens},
		{Name: "document_type", Data: &c.documentType}, {Name: "predicted_type", Data: &c.predictedType},
		{Name: "table_rows", Data: c.tableRows},
	}
}
