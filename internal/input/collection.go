package input

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-faster/jx"
)

// keysAreIDs is the --id-key of an object that has each document under its id.
const keysAreIDs = "*"

// listKeys are those under which a file may keep its list of records.
var listKeys = []string{"documents", "records", "data", "results", "predictions", "annotations", "examples"}

// errNoID is the cause of the error for a record or a table without ids.
var errNoID = errors.New("the id is missing")

// parseCollection parses the documents within a valid JSON object that has no id, and reports whether it has any.
func (p *parser) parseCollection(b *batch, at place, text []byte, sole bool) (found bool) {
	var others []string
	counted := 0
	parseNext := func(d *jx.Decoder, name naming) error {
		raw, err := d.Raw()
		if raw = bytes.TrimLeft(raw, jsonSpace); err == nil {
			start := cap(text) - cap(raw)
			at.line, counted, found = at.line+bytes.Count(text[counted:start], newline), start, true
			if err := p.parseRecord(b, at, raw, name); err != nil {
				b.fail(located(b.at, raw, err))
			}
		}
		return err
	}
	_ = jx.DecodeBytes(text).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch name := string(key); {
		case p.IDKey == keysAreIDs:
			return parseNext(d, naming{id: NormalizeID(name), whole: true, matched: true})
		case sole && d.Next() == jx.Array && name != p.envelope && slices.Contains(listKeys, name):
			return d.Arr(func(d *jx.Decoder) error { return parseNext(d, naming{}) })
		default:
			others = append(others, name)
			return d.Skip()
		}
	})
	for i := 0; found && i < len(others); i++ {
		p.notes.add(keysIgnored, others[i])
	}
	return found
}
