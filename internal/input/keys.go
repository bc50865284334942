package input

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

// recordKeys are the keys of a record that say something about its document, other than "values".
var recordKeys = []string{"id", "tags", "annotation", "text", "uri", "confidence", "latencyMs", "error", "inputTokens", "outputTokens"}

func isRecordKey(key []byte) bool { return slices.Contains(recordKeys, string(key)) }

// member is a key and value on their way to Record.Extra.
type member struct {
	key   string
	value view
}

// isValue reports whether a key that is not an ordinary one stands for a field all the same.
func (p *parser) isValue(doc *document, key []byte) bool {
	if !doc.bare || string(key) == doc.idKey {
		return false
	}
	return string(key) == "id" || bytes.HasSuffix(key, []byte("Tokens")) || p.hasField(string(key))
}

// bareValues returns the values of a record that has them at its top, or nil if it has none.
func (p *parser) bareValues(doc *document, others record.Tree) record.Tree {
	changed := doc.idKey != "" && doc.other.member(doc.idKey).exists()
	failed := p.Role == Predictions && len(doc.other.Children()) == 0 && doc.meta.member("error").exists()
	for key := range doc.meta.members() {
		if p.isValue(doc, key) {
			changed = true
		} else if string(key) != doc.idKey && !failed {
			p.notes.add(keysTaken, string(key))
		}
	}
	if changed {
		p.values.BeginObject()
		for key, v := range doc.meta.members() {
			if p.isValue(doc, key) {
				p.values.member(key, v)
			}
		}
		for key, v := range doc.other.members() {
			if string(key) != doc.idKey {
				p.values.member(key, v)
			}
		}
		p.values.End()
		others = p.values.finish()
	}
	if len(others.Root().Children()) == 0 {
		return nil
	}
	return others
}

// recordKeys sets the parts of the record that its keys give, and adds those of another role to extra.
func (p *parser) recordKeys(doc *document, extra []member) ([]member, error) {
	var seen uint
	for key, v := range doc.meta.members() {
		bit := uint(1) << (slices.Index(recordKeys, string(key)) + 1)
		if seen&bit != 0 {
			return nil, fmt.Errorf("the key %s is there twice", quote(string(key)))
		}
		seen |= bit
		if string(key) == doc.idKey && NormalizeID(v.text()) == p.record.ID || p.isValue(doc, key) {
			continue
		}
		set := p.annotationKey
		if p.Role == Predictions {
			set = p.predictionKey
		}
		used, err := set(string(key), v)
		switch {
		case err != nil && doc.bare:
			return nil, fmt.Errorf(`%w; if it is a field, give a taxonomy that has it, or put the fields under "values"`, err)
		case err != nil:
			return nil, err
		case used || v.is(record.Null) || string(key) == doc.idKey && v.is(record.Number):
		case string(key) == "id" || string(key) == "confidence" && p.Role == Predictions:
			// Under its own name it would clash with the record's when that is written out.
			extra = append(extra, member{"_" + string(key), v})
		default:
			extra = append(extra, member{string(key), v})
		}
	}
	return extra, nil
}

func wrongKind(key, want string, v view) error {
	got := describeJSON([]byte(v.json()))
	if v.Text() != nil {
		got = quote(v.text())
	}
	return fmt.Errorf("%q must be %s, and it is %s", key, want, got)
}

func (p *parser) annotationKey(key string, v view) (used bool, err error) {
	r := &p.record
	switch {
	case v.is(record.Null):
		return false, nil
	case key == "tags":
		r.Tags, err = tagsOf(v)
	case key == "annotation":
		r.Annotation = record.Annotation(strings.ToUpper(strings.TrimSpace(v.text())))
		if v.Text() == nil || !slices.Contains([]record.Annotation{"", record.Full, record.Partial, record.None}, r.Annotation) {
			err = wrongKind(key, "full, partial or none", v)
		}
	case (key == "text" || key == "uri") && v.Text() == nil:
		err = wrongKind(key, "text", v)
	case key == "text":
		r.Text = v.text()
	case key == "uri":
		r.URI = v.text()
	default:
		return false, nil
	}
	return true, err
}

// tagsOf reads a list of tags, or text that has them between commas, semicolons or bars.
func tagsOf(v view) ([]string, error) {
	if v.is(record.String) && bytes.HasPrefix(v.Text(), []byte("[")) {
		if list, err := record.FromJSON(v.Text()); err == nil {
			v = viewOf(list)
		}
	}
	if v.is(record.Object) {
		return nil, wrongKind("tags", "a list of text", v)
	}
	tags, seen := make([]string, 0, 4), map[string]bool{"": true}
	add := func(tag string) {
		if tag = NormalizeID(tag); !seen[tag] {
			tags, seen[tag] = append(tags, tag), true
		}
	}
	for tag := range strings.FieldsFuncSeq(v.text(), func(r rune) bool { return r == ',' || r == ';' || r == '|' }) {
		add(tag)
	}
	for _, item := range v.items() {
		if item.Text() == nil && !item.is(record.Null) {
			return nil, wrongKind("tags", "a list of text", item)
		}
		add(item.text())
	}
	return tags, nil
}

func (p *parser) predictionKey(key string, v view) (used bool, err error) {
	r := &p.record
	switch {
	case v.is(record.Null):
		return false, nil
	case key == "confidence" && v.is(record.Object), key == "confidence" && v.is(record.Array):
		p.confidence.Copy(v.Node, v.keys)
		r.Confidence, err = p.asObject(p.confidence.finish())
	case key == "latencyMs" && (v.Text() == nil || len(bytes.TrimSpace(v.Text())) > 0):
		ms, isNumber := numberOf(v)
		if r.LatencyMs = &ms; !isNumber || ms < 0 {
			err = wrongKind(key, "a number of milliseconds, 0 or more", v)
		}
	case key == "error":
		if v.is(record.String) {
			r.Error = strings.TrimSpace(v.text())
		} else if !v.is(record.False) && (v.Text() != nil || len(v.Children()) > 0) {
			r.Error = v.json()
		}
	case key == "inputTokens" || key == "outputTokens":
		n, err := strconv.ParseUint(v.text(), 10, 32)
		if err != nil {
			return true, wrongKind(key, "a whole number", v)
		}
		if key == "inputTokens" {
			r.InputTokens = uint32(n)
		} else {
			r.OutputTokens = uint32(n)
		}
	default:
		return false, nil
	}
	return true, err
}

// numberOf reads a number, or text that is one.
func numberOf(v view) (float64, bool) { return parseNumber(v.Text()) }

// parseNumber reads a measurement, which may have a decimal comma, as spreadsheets in Europe write it.
func parseNumber(text []byte) (float64, bool) {
	n, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
	if whole, fraction, found := bytes.Cut(bytes.TrimSpace(text), []byte(",")); err != nil && found && (len(fraction) != 3 || string(whole) == "0") {
		n, err = strconv.ParseFloat(string(whole)+"."+string(fraction), 64)
	}
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// extra packs the members that have no meaning here, or returns nil if there are none.
func (p *parser) extra(doc *document, placed view, extra []member) record.Tree {
	if len(extra) == 0 && (doc.bare || len(doc.other.Children()) == 0) {
		return nil
	}
	p.aux.BeginObject()
	// A record's own keys come first, which is where reading the printed record would put them.
	for _, own := range []bool{true, false} {
		for _, m := range extra {
			if isRecordKey([]byte(m.key)) == own {
				p.aux.member([]byte(m.key), m.value)
			}
		}
	}
	if !doc.bare {
		for key, v := range doc.other.members() {
			if string(key) == doc.idKey || sameNode(v, placed) {
				continue
			}
			if isRecordKey(key) || string(key) == "values" {
				key = append([]byte("_"), key...)
			}
			p.aux.Key(key)
			copyWithout(&p.aux.Builder, v, placed)
		}
	}
	p.aux.End()
	if tree := p.aux.finish(); len(tree.Root().Children()) > 0 {
		return tree
	}
	return nil
}

func sameNode(a, b view) bool { return a.exists() && b.exists() && &a.Node[0] == &b.Node[0] }

// copyWithout adds v, with null in place of the node omit.
func copyWithout(b *record.Builder, v, omit view) {
	switch {
	case sameNode(v, omit):
		b.Null()
	case v.is(record.Object):
		b.BeginObject()
		for key, member := range v.members() {
			b.Key(key)
			copyWithout(b, member, omit)
		}
		b.End()
	case v.is(record.Array):
		b.BeginArray()
		for _, item := range v.items() {
			copyWithout(b, item, omit)
		}
		b.End()
	default:
		b.Copy(v.Node, nil)
	}
}
