package store

import (
	"context"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/model"
)

// WriteVerdicts stores some under a batch of a run.
func (s *Store) WriteVerdicts(ctx context.Context, run uint32, batch model.Batch, verdicts []model.Verdict) error {
	var (
		pair                         proto.ColUInt64
		field                        proto.ColUInt32
		annotated, predicted, reason proto.ColStr
		same                         proto.ColBool
	)
	for _, v := range verdicts {
		pair.Append(uint64(v.Pair))
		field.Append(uint32(v.Field))
		annotated.Append(v.Annotated)
		predicted.Append(v.Predicted)
		same.Append(v.Same)
		reason.Append(v.Reason)
	}
	return s.flush(ctx, "verdicts", "run", run, batch.ID, proto.Input{
		{Name: "pair", Data: &pair}, {Name: "field", Data: &field}, {Name: "annotated", Data: &annotated},
		{Name: "predicted", Data: &predicted}, {Name: "same", Data: &same}, {Name: "reason", Data: &reason},
	})
}
