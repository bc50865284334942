package input

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// findValues makes an object of a document's values, wherever they stand. What is wrong with those of a prediction
// fails its extraction, and is no error.
func (p *parser) findValues(doc *document, name naming) error {
	if p.ValuesAt != "" {
		p.takePlaced(doc)
	}
	given := doc.values
	if doc.failure == nil {
		doc.values, doc.failure = p.asObject(given)
		if doc.failure != nil {
			doc.keep("_answer", given.View())
		}
	}
	if reading.IsLimit(doc.failure) || doc.failure != nil && p.Role == Annotations {
		return doc.failure
	}
	if !doc.bare && !doc.stated {
		doc.failure = fmt.Errorf("the record has nothing at %s", reading.Quote(p.ValuesAt))
	}
	// A cell cannot be left out, so an empty one says nothing.
	if name.fromTable && doc.values == nil {
		doc.stated = false
	}
	return nil
}

// takePlaced makes the values what ValuesAt leads to. A record with nothing there may still have the key "values".
func (p *parser) takePlaced(doc *document) {
	own := slices.Clone(doc.values).View() // its buffer is about to be used again
	start := doc.other
	if p.envelope == "" {
		start = own
	}
	doc.placed, doc.failure = p.follow(start, p.ValuesAt)
	if doc.placed.Exists() || doc.failure != nil {
		if p.hasValues {
			doc.keep("_values", own)
		}
		p.notes.Add(placeFound, "")
		doc.stated = true
		p.values.Add(doc.placed)
		doc.values = p.values.finish()
		if doc.failure != nil {
			doc.values = nil
		}
	}
	if doc.stated {
		p.notes.Add(valuesFound, "")
		return
	}
	for key := range doc.other.Members() {
		p.notes.Add(valuesAbsent, string(key))
	}
}

// follow returns what a path leads to. It goes on into text that holds JSON, and fails if that does not parse.
func (p *parser) follow(v record.View, path string) (record.View, error) {
	whole := v.Member(path)
	if whole.Exists() {
		return whole, nil
	}
	for _, step := range record.Steps(path) {
		if v.Is(record.String) && bytes.ContainsAny(v.Text(), "{[") {
			inner, err := parseAnswer(v.Text(), p.Limits)
			if err != nil {
				return record.View{}, err
			}
			v = inner.View()
		}
		v = v.Step(step)
	}
	return v, nil
}

// asObject returns values as an object: a list is rows, and text is a model's answer.
func (p *parser) asObject(values record.Tree) (record.Tree, error) {
	switch root := values.Root(); root.Kind() {
	case record.Object:
		return values, nil
	case record.Null:
		return nil, nil
	case record.Array:
		return asRows(values), nil
	case record.String:
		answer, err := parseAnswer(root.Text(), p.Limits)
		if err != nil {
			return nil, err
		}
		return p.asObject(answer)
	default:
		return nil, fmt.Errorf("the values must be an object or a list of rows, and they are %s", root.Text())
	}
}

func asRows(list record.Tree) record.Tree {
	var b record.Builder
	b.BeginObject()
	if len(list.Root().Children()) > 0 {
		b.AddMember([]byte(record.RowsGroup), list.View())
	}
	b.End()
	return b.Finish(nil)
}

// isList reports whether values were a bare list.
func isList(values record.View) bool {
	return values.Member(record.RowsGroup).Is(record.Array) && values.Len() == 1
}

// fitList reads a predicted list of one object as that object, where the taxonomy has its fields and no table for it.
func (p *parser) fitList() {
	r := &p.record
	if p.Role != Predictions || p.Taxonomy == nil || p.KeepLists || !taxonomy.IsList(r.Values) || p.hasField(record.RowsGroup) {
		return
	}
	rows := r.Values.View().Member(record.RowsGroup)
	only := rows.Item(0)
	if rows.Len() != 1 || !p.namesField(only) {
		return
	}
	r.Values = only.Tree()
	confidences := r.Confidence.View().Member(record.RowsGroup)
	if confidences.Item(0).Is(record.Object) {
		r.Confidence = confidences.Item(0).Tree()
	}
}

// namesField reports whether an object has a key that the taxonomy knows, as it is or by the setting `map`.
func (p *parser) namesField(object record.View) bool {
	for key := range object.Members() {
		mapped, _ := p.mapping.path(string(key))
		if len(key) > 0 && p.hasField(mapped) {
			return true
		}
	}
	return false
}

// bareValues returns the values of a record that has them at its top, or nil if it has none.
// The keys that aside accepts go to the record's other keys.
func (p *parser) bareValues(doc *document, aside func(key []byte) bool) record.Tree {
	values := doc.values
	changed := doc.idKey != "" && doc.other.Member(doc.idKey).Exists()
	empty := true
	for key, v := range doc.other.Members() {
		if aside(key) {
			doc.keep(string(key), v)
			changed = true
		} else {
			empty = false
		}
	}
	failed := p.Role == Predictions && empty && doc.meta.Member("error").Exists()
	for key := range doc.meta.Members() {
		onlyLabels := p.Role == Annotations && empty && (string(key) == "tags" || string(key) == "annotation")
		if p.isValue(doc, key) {
			changed = true
		} else if string(key) != doc.idKey && string(key) != record.TypeKey && !failed && !onlyLabels {
			p.notes.Add(keysTaken, string(key))
		}
	}
	if changed {
		p.values.BeginObject()
		for key, v := range doc.meta.Members() {
			if p.isValue(doc, key) {
				p.values.AddMember(key, v)
			}
		}
		for key, v := range doc.other.Members() {
			if string(key) != doc.idKey && !aside(key) {
				p.values.AddMember(key, v)
			}
		}
		p.values.End()
		values = p.values.finish()
	}
	if len(values.Root().Children()) == 0 {
		return nil
	}
	return values
}

// isValue reports whether one of a record's own keys stands for a field all the same.
func (p *parser) isValue(doc *document, key []byte) bool {
	if !doc.bare || string(key) == doc.idKey {
		return false
	}
	if string(key) == record.TypeKey && doc.meta.Member(record.TypeKey).HasValue() && p.record.DocumentType == "" {
		return true
	}
	return string(key) == "id" || bytes.HasSuffix(key, []byte("Tokens")) || p.hasField(string(key))
}
