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

// kindCodes has the values of their column `kind`, by their codes.
var kindCodes = []value.Type{value.Text, value.Number, value.Date, value.Boolean}

// attributeWriter adds rows to one of them. It serves one goroutine.
type attributeWriter struct {
	store   *Store
	table   string
	scratch value.Scratch
	values  []value.Canonical
	tags    []string
	bytes   int

	owner, batch, doc proto.ColUInt32
	key               proto.ColStr
	kind              proto.ColUInt8
	texts             *proto.ColArr[string]
	numbers           *proto.ColArr[float64]
}

func (s *Store) newAttributeWriter(table string) *attributeWriter {
	return &attributeWriter{store: s, table: table, texts: new(proto.ColStr).Array(), numbers: new(proto.ColFloat64).Array()}
}

// addDescription adds the tags and metadata of a document.
func (w *attributeWriter) addDescription(at origin, r *record.Record) {
	w.values = w.values[:0]
	for _, tag := range r.Tags {
		w.values = append(w.values, value.Canonical{Kind: value.Text, Text: tag})
	}
	if len(r.Tags) > 0 {
		w.add(at, "", query.TagKey, w.values)
	}
	w.addTagKeys(at, r.Tags)
	w.addGuessed(at, query.MetadataPrefix, record.Leaves(record.Metadata(r.Extra)))
}

// addTagKeys adds a row for each key that some tags have. Once they are sorted, those of one key stand together.
func (w *attributeWriter) addTagKeys(at origin, tags []string) {
	w.tags = append(w.tags[:0], tags...)
	slices.Sort(w.tags)
	w.values = w.values[:0]
	last := ""
	for _, tag := range w.tags {
		key, rest, found := query.CutTag(tag)
		if !found {
			continue
		}
		if key != last && len(w.values) > 0 {
			w.add(at, query.TagPrefix, last, w.values)
			w.values = w.values[:0]
		}
		last = key
		w.values = append(w.values, value.Guess(&w.scratch, record.TextScalar(rest)))
	}
	if len(w.values) > 0 {
		w.add(at, query.TagPrefix, last, w.values)
	}
}

// addResponse adds the other keys of a prediction.
func (w *attributeWriter) addResponse(at origin, prediction *record.Record) {
	w.addGuessed(at, query.ResponsePrefix, record.Leaves(prediction.Extra))
}

func (w *attributeWriter) addHeader(at origin, cells []score.HeaderCell) {
	for _, cell := range cells {
		w.add(at, "", query.HeaderKey(cell.Field, cell.Predicted), cell.Values)
	}
}

func (w *attributeWriter) addGuessed(at origin, prefix string, byKey map[string][]record.Scalar) {
	for key, scalars := range byKey {
		w.values = w.values[:0]
		for _, scalar := range scalars {
			w.values = append(w.values, value.Guess(&w.scratch, scalar))
		}
		w.add(at, prefix, key, w.values)
	}
}

func (w *attributeWriter) add(at origin, prefix, key string, values []value.Canonical) {
	const bytesPerRow, bytesPerValue = 40, 16
	kind := value.Text
	if len(values) > 0 && !slices.ContainsFunc(values, func(v value.Canonical) bool { return v.Kind != values[0].Kind }) {
		kind = values[0].Kind
	}
	w.owner.Append(at.owner)
	w.batch.Append(at.batch)
	w.doc.Append(at.doc)
	w.key.Append(prefix + key)
	w.kind.Append(uint8(slices.Index(kindCodes, kind)))
	w.bytes += bytesPerRow + len(prefix) + len(key)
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
