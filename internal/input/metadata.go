package input

import (
	"bytes"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

const metadataAsFields reading.Topic = `The key %s stands among the fields, so it was read as fields too. If it describes the documents, put the fields under "values".`

// setAside returns the test for the keys among a bare record's fields that say something about it instead: the
// metadata of an annotation, and the cost of a prediction.
func (p *parser) setAside(doc *document, name naming) func(key []byte) bool {
	if p.Role == Predictions {
		return func(key []byte) bool { return p.Taxonomy != nil && reading.IsCost(key) && !p.hasField(string(key)) }
	}
	found, alone, namesField := false, true, false
	for key, v := range doc.other.Members() {
		if !reading.IsMetadata(key) {
			alone = alone && string(key) == doc.idKey
			continue
		}
		found = found || v.Is(record.Object) || bytes.ContainsRune(key, '.')
		namesField = namesField || p.fieldAt(string(key)) != nil
		for inner := range v.Members() {
			namesField = namesField || p.hasField(string(key)+"."+string(inner))
		}
	}
	switch {
	case !found || namesField || !alone && p.hasField(record.MetadataKey):
	case alone || name.fromTable || p.Taxonomy != nil:
		return reading.IsMetadata[[]byte]
	default:
		p.notes.Add(metadataAsFields, record.MetadataKey)
	}
	return func([]byte) bool { return false }
}

// withoutBlanks returns a table's other columns without the empty cells, which cannot be left out and so say nothing.
func withoutBlanks(extra record.Tree) record.Tree {
	if !extra.Root().HasValue() {
		return nil
	}
	var b record.Builder
	addFilled(&b, extra.View())
	return b.Finish(nil)
}

func addFilled(b *record.Builder, v record.View) {
	if !v.Is(record.Object) {
		b.Add(v)
		return
	}
	b.BeginObject()
	for key, member := range v.Members() {
		if member.HasValue() {
			b.Key(key)
			addFilled(b, member)
		}
	}
	b.End()
}
