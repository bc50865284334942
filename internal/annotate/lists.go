package annotate

import (
	"bytes"

	"github.com/fieldscore/fieldscore/internal/record"
)

// The keys under which an exported record lists what the store knows of its annotation.
const (
	// PendingKey lists the fields that were added after the document was annotated.
	PendingKey = "pendingFields"
	// DraftedKey lists the models that drafted it.
	DraftedKey = "draftedBy"
)

// WithList returns a record's other keys with a list of texts.
func WithList(extra record.Tree, key string, texts []string) record.Tree {
	var b record.Builder
	b.BeginObject()
	b.Key([]byte(key))
	b.BeginArray()
	for _, text := range texts {
		b.String([]byte(text))
	}
	b.End()
	b.End()
	return record.Overlay(extra, b.Finish(nil))
}

// TakeList is the reverse of WithList.
func TakeList(extra record.Tree, key string) (rest record.Tree, texts []string) {
	if !bytes.Contains(extra.KeyTable(), []byte(key)) || !extra.View().Member(key).Is(record.Array) {
		return extra, nil
	}
	for _, item := range extra.View().Member(key).Items() {
		texts = append(texts, item.String())
	}
	return record.Without(extra, key), texts
}
