package store

import (
	"encoding/json"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/model"
)

// reviewColumns are those of the table documents that hold a state's review, and the change that wrote it.
type reviewColumns struct {
	review, author, kind, note proto.ColStr
	doubts                     proto.ColUInt32
	lots                       *proto.ColArr[float32]
	findings                   *proto.ColArr[uint8]
	seen                       *proto.ColArr[uint64]
	at                         proto.ColInt64
}

func newReviewColumns() reviewColumns {
	return reviewColumns{lots: new(proto.ColFloat32).Array(), findings: new(proto.ColUInt8).Array(), seen: new(proto.ColUInt64).Array()}
}

func (c *reviewColumns) add(review model.Review, change model.Change) (err error) {
	var stored []byte
	if !review.IsZero() {
		stored, err = json.Marshal(review)
	}
	var lots []float32
	var findings []uint8
	for _, task := range review.Tasks {
		if task.Kind == model.SpotCheck {
			lots = append(lots, task.Lot)
			findings = append(findings, uint8(task.Finding))
		}
	}
	c.review.AppendBytes(stored)
	c.doubts.Append(uint32(review.Doubts()))
	c.lots.Append(lots)
	c.findings.Append(findings)
	c.seen.Append(review.SeenKeys())
	c.at.Append(change.At.UnixMilli())
	c.author.Append(change.Author)
	c.kind.Append(string(change.Kind))
	c.note.Append(change.Note)
	return err
}

func (c *reviewColumns) columns() proto.Input {
	return proto.Input{
		{Name: "review", Data: &c.review}, {Name: "doubts", Data: &c.doubts}, {Name: "lots", Data: c.lots},
		{Name: "findings", Data: c.findings}, {Name: "seen", Data: c.seen},
		{Name: "changed_at", Data: &c.at}, {Name: "changed_by", Data: &c.author}, {Name: "change_kind", Data: &c.kind}, {Name: "change_note", Data: &c.note},
	}
}
