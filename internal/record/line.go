package record

import (
	"strings"

	"github.com/go-faster/jx"
)

// AppendJSON appends one line of JSON, without a line break, that reads back as the same record.
func (r *Record) AppendJSON(dst []byte) []byte {
	w := jx.Writer{Buf: dst}
	var space [64][]byte
	key := func(name string) {
		w.Comma()
		w.FieldStart(name)
	}
	text := func(name, text string) {
		if text != "" {
			key(name)
			w.Str(text)
		}
	}
	w.RawStr(`{"id":`)
	w.Str(r.ID)
	text(TypeKey, r.DocumentType)
	// Written even when null: without it, the keys of Extra would read as values.
	key("values")
	r.Values.Root().write(&w, r.Values.Keys(space[:0]))
	if r.Tags != nil {
		key("tags")
		w.ArrStart()
		for i, tag := range r.Tags {
			if i > 0 {
				w.Comma()
			}
			w.Str(tag)
		}
		w.ArrEnd()
	}
	if r.Annotation != DefaultAnnotation(r.Values) {
		text("annotation", strings.ToLower(string(r.Annotation)))
	}
	text("text", r.Text)
	text("uri", r.URI)
	if len(r.Confidence) > 0 {
		key("confidence")
		r.Confidence.Root().write(&w, r.Confidence.Keys(space[:0]))
	}
	if r.LatencyMs != nil {
		key("latencyMs")
		w.Float64(*r.LatencyMs)
	}
	text("error", r.Error)
	if r.InputTokens > 0 || r.OutputTokens > 0 {
		key("inputTokens")
		w.UInt32(r.InputTokens)
		key("outputTokens")
		w.UInt32(r.OutputTokens)
	}
	keys := r.Extra.Keys(space[:0])
	for name, member := range r.Extra.Root().Members() {
		key(string(keys[name]))
		member.write(&w, keys)
	}
	w.ObjEnd()
	return w.Buf
}

// DefaultAnnotation is the state of a document whose record does not name one.
func DefaultAnnotation(values Tree) Annotation {
	if len(values) == 0 {
		return None
	}
	return Full
}
