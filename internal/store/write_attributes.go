package store

import (
	"context"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/score"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

// The tables that hold the values of dimensions.
const (
	documentAttributes = "document_attributes"
	runAttributes      = "run_attributes"
)

// attributeWriter adds rows to one of them. It serves one goroutine.
type attributeWriter struct {
	store   *Store
	table   string
	scratch value.Scratch
	values  []value.Canonical
	bytes   int

	owner, batch, doc proto.ColUInt32
	key, kind         proto.ColStr
	texts             *proto.ColArr[string]
	numbers           *proto.ColArr[float64]
}

func (s *Store) newAttributeWriter(table string) *attributeWriter {
	return &attributeWriter{store: s, table: table, texts: new(proto.ColStr).Array(), numbers: new(proto.ColFloat64).Array()}
}

// addDescription adds the tags and metadata of a document.
func (w *attributeWriter) addDescription(at origin, r *record.Record) {
	tags := make([]value.Canonical, len(r.Tags))
	byKey := map[string][]record.Scalar{}
	for i, tag := range r.Tags {
		tags[i] = value.Canonical{Kind: value.Text, Text: tag}
		if key, rest, found := query.CutTag(tag); found {
			byKey[key] = append(byKey[key], record.TextScalar(rest))
		}
	}
	if len(tags) > 0 {
		w.add(at, query.TagKey, tags)
	}
	w.addGuessed(at, query.TagPrefix, byKey)
	w.addGuessed(at, query.MetadataPrefix, record.Leaves(record.Metadata(r.Extra)))
}

// addResponse adds the other keys of a prediction.
func (w *attributeWriter) addResponse(at origin, prediction *record.Record) {
	w.addGuessed(at, query.ResponsePrefix, record.Leaves(prediction.Extra))
}

func (w *attributeWriter) addHeader(at origin, cells []score.HeaderCell) {
	for _, cell := range cells {
		w.add(at, query.HeaderKey(cell.Field, cell.Predicted), cell.Values)
	}
}

func (w *attributeWriter) addGuessed(at origin, prefix string, byKey map[string][]record.Scalar) {
	for key, scalars := range byKey {
		w.values = w.values[:0]
		for _, scalar := range scalars {
			w.values = append(w.values, value.Guess(&w.scratch, scalar))
		}
		w.add(at, prefix+key, w.values)
	}
}

func (w *attributeWriter) add(at origin, key string, values []value.Canonical) {
	const bytesPerRow, bytesPerValue = 40, 16
	kind := value.Text
	if len(values) > 0 && !slices.ContainsFunc(values, func(v value.Canonical) bool { return v.Kind != values[0].Kind }) {
		kind = values[0].Kind
	}
	w.owner.Append(at.owner)
	w.batch.Append(at.batch)
	w.doc.Append(at.doc)
	w.key.Append(key)
	w.kind.Append(string(kind))
	w.bytes += bytesPerRow + len(key)
	for _, v := range values {
		w.texts.Data.Append(v.Text)
		if kind == value.Number || kind == value.Date {
			w.numbers.Data.Append(v.Number)
		}
		w.bytes += bytesPerValue + len(v.Text)
	}
	w.texts.Offsets.Append(uint64(w.texts.Data.Rows()))
	w.numbers.Offsets.Append(uint64(w.numbers.Data.Rows()))
}

func (w *attributeWriter) full() bool { return w.bytes >= recordBlockBytes }

func (w *attributeWriter) columns() proto.Input {
	return proto.Input{
		{Name: ownerColumn(w.table), Data: &w.owner}, {Name: "batch", Data: &w.batch}, {Name: "doc", Data: &w.doc},
		{Name: "key", Data: &w.key}, {Name: "kind", Data: &w.kind}, {Name: "texts", Data: w.texts}, {Name: "numbers", Data: w.numbers},
	}
}

func (w *attributeWriter) flush(ctx context.Context) error {
	if w.bytes == 0 {
		return nil
	}
	err := w.store.db.Insert(ctx, w.table, w.columns(), nil)
	if err == nil {
		w.columns().Reset()
		w.bytes = 0
	}
	return err
}
