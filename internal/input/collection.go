package input

import (
	"bytes"
	"slices"

	"github.com/go-faster/jx"

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

// keysAreIDs is the IDKey of an object that has each document under its id.
const keysAreIDs = "*"

// listKeys are those under which a file may keep its list of records.
var listKeys = []string{"documents", "records", "data", "results", "predictions", "annotations", "examples"}

// parseCollection parses the documents within a valid JSON object that has no id, and reports whether it has any.
func (p *parser) parseCollection(b *batch, at reading.Place, text []byte, sole bool) (found bool) {
	var others []string
	counted := 0
	parseNext := func(d *jx.Decoder, name naming) error {
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		raw = bytes.TrimLeft(raw, jsonSpace)
		start := cap(text) - cap(raw)
		at.Line += bytes.Count(text[counted:start], newline)
		counted = start
		found = true
		if err := p.parseRecord(b, at, raw, name); err != nil {
			b.fail(located(b.at, raw, err))
		}
		return nil
	}
	_ = jx.DecodeBytes(text).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch name := string(key); {
		case p.IDKey == keysAreIDs:
			return parseNext(d, naming{id: p.documentID(name), whole: true, matched: true})
		case sole && d.Next() == jx.Array && name != p.envelope && slices.Contains(listKeys, name):
			return d.Arr(func(d *jx.Decoder) error { return parseNext(d, naming{}) })
		default:
			others = append(others, name)
			return d.Skip()
		}
	})
	for i := 0; found && i < len(others); i++ {
		p.notes.Add(keysIgnored, others[i])
	}
	return found
}
