package input

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/literal"
	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// readRecordKeys sets the parts of the record that its own keys give, and keeps those of the other role.
func (p *parser) readRecordKeys(doc *document) error {
	var seen uint
	for key, v := range doc.meta.Members() {
		bit := uint(1) << (slices.Index(reading.RecordKeys, string(key)) + 1)
		if seen&bit != 0 {
			return fmt.Errorf("the key %s is there twice", reading.Quote(string(key)))
		}
		seen |= bit
		isID := string(key) == doc.idKey
		if isID && (v.Is(record.Number) || NormalizeID(v.String()) == p.record.ID) || p.isValue(doc, key) {
			continue
		}
		used, err := p.readRecordKey(string(key), v)
		switch {
		case err != nil && doc.bare:
			return fmt.Errorf(`%w; if it is a field, give a taxonomy that has it, or put the fields under "values"`, err)
		case err != nil:
			return err
		case used || v.Is(record.Null):
		case string(key) == "id" || string(key) == record.TypeKey || string(key) == "confidence" && p.Role == Predictions:
			// Under its own name it would clash with the record's when that is written out.
			doc.keep("_"+string(key), v)
		default:
			doc.keep(string(key), v)
		}
	}
	return nil
}

func (p *parser) readRecordKey(key string, v record.View) (used bool, err error) {
	switch {
	case v.Is(record.Null):
		return false, nil
	case key == record.TypeKey:
		return typeName(v) != "" || !v.HasValue(), nil
	case p.Role == Predictions:
		return p.predictionKey(key, v)
	}
	return p.annotationKey(key, v)
}

func wrongKind(key, want string, v record.View) error {
	got := describeJSON(v.JSON())
	if v.Text() != nil {
		got = reading.Quote(v.String())
	}
	return fmt.Errorf("%s must be %s, and it is %s", reading.Quote(key), want, got)
}

var annotationStates = []record.Annotation{"", record.Full, record.Partial, record.None, record.Draft}

func (p *parser) annotationKey(key string, v record.View) (used bool, err error) {
	r := &p.record
	switch {
	case key == "tags":
		r.Tags, err = tagsOf(v)
	case key == "annotation":
		r.Annotation = record.Annotation(strings.ToUpper(strings.TrimSpace(v.String())))
		if v.Text() == nil || !slices.Contains(annotationStates, r.Annotation) {
			err = wrongKind(key, "full, partial, draft or none", v)
		}
	case (key == "text" || key == "uri") && v.Text() == nil:
		err = wrongKind(key, "text", v)
	case key == "text":
		r.Text = v.String()
	case key == "uri":
		r.URI = v.String()
	default:
		return false, nil
	}
	return true, err
}

// tagsOf reads a list of tags, or text that has them between commas, semicolons or bars.
func tagsOf(v record.View) ([]string, error) {
	if bytes.HasPrefix(v.Text(), []byte("[")) {
		parsed, _ := literal.Parse(v.Text())
		list, err := record.FromJSON(parsed.JSON)
		if err == nil {
			v = list.View()
		}
	}
	if v.Is(record.Object) {
		return nil, wrongKind("tags", "a list of text", v)
	}
	tags := make([]string, 0, 4)
	seen := map[string]bool{"": true}
	add := func(text string) {
		tag := reading.Normalize(text)
		if !seen[tag] {
			tags = append(tags, tag)
			seen[tag] = true
		}
	}
	for tag := range strings.FieldsFuncSeq(v.String(), func(r rune) bool { return r == ',' || r == ';' || r == '|' }) {
		add(tag)
	}
	for _, item := range v.Items() {
		if item.Text() == nil && !item.Is(record.Null) {
			return nil, wrongKind("tags", "a list of text", item)
		}
		add(item.String())
	}
	return tags, nil
}

func (p *parser) predictionKey(key string, v record.View) (used bool, err error) {
	r := &p.record
	switch {
	case key == "confidence" && (v.Is(record.Object) || v.Is(record.Array)):
		p.confidence.Add(v)
		r.Confidence, err = p.asObject(p.confidence.finish())
	case key == "latencyMs" && (v.Text() == nil || v.HasValue()):
		ms, isNumber := parseMeasurement(v.Text())
		r.LatencyMs = &ms
		if !isNumber || ms < 0 {
			err = wrongKind(key, "a number of milliseconds, 0 or more", v)
		}
	case key == "error":
		if v.Is(record.String) {
			r.Error = strings.TrimSpace(v.String())
		} else if !v.Is(record.False) && (v.Text() != nil || !v.IsEmpty()) {
			r.Error = string(v.JSON())
		}
	case key == "inputTokens":
		r.InputTokens, err = tokensOf(key, v)
	case key == "outputTokens":
		r.OutputTokens, err = tokensOf(key, v)
	default:
		return false, nil
	}
	return true, err
}

// tokensOf reads a count. A data frame writes 7 as 7.0 once a column has a gap.
func tokensOf(key string, v record.View) (uint32, error) {
	n, err := strconv.ParseUint(strings.TrimSuffix(v.String(), ".0"), 10, 32)
	if err != nil {
		return 0, wrongKind(key, "a whole number", v)
	}
	return uint32(n), nil
}

// parseMeasurement reads a number that may have a decimal comma, as spreadsheets in Europe write it.
func parseMeasurement(text []byte) (float64, bool) {
	text = bytes.TrimSpace(text)
	n, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		whole, fraction, hasComma := strings.Cut(string(text), ",")
		if hasComma && (len(fraction) != 3 || whole == "0") {
			n, err = strconv.ParseFloat(whole+"."+fraction, 64)
		}
	}
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// extra packs the members that have no meaning here, or returns nil if there are none.
func (p *parser) extra(doc *document) record.Tree {
	if len(doc.extra) == 0 && (doc.bare || doc.other.IsEmpty()) {
		return nil
	}
	b := &p.extras.Builder
	b.BeginObject()
	// A record's own keys come first, which is where reading the printed record would put them.
	for _, own := range []bool{true, false} {
		for _, m := range doc.extra {
			if reading.IsRecordKey(m.key) == own {
				b.Key([]byte(m.key))
				copyWithout(b, m.value, doc.placed)
			}
		}
	}
	for key, v := range doc.other.Members() {
		if doc.bare || string(key) == doc.idKey || sameNode(v, doc.placed) {
			continue
		}
		if reading.IsRecordKey(string(key)) || string(key) == "values" {
			key = append([]byte("_"), key...)
		}
		b.Key(key)
		copyWithout(b, v, doc.placed)
	}
	b.End()
	tree := p.extras.finish()
	if len(tree.Root().Children()) == 0 {
		return nil
	}
	return tree
}

func sameNode(a, b record.View) bool { return a.Exists() && b.Exists() && &a.Node[0] == &b.Node[0] }

// copyWithout adds v, with null in place of the node omit.
func copyWithout(b *record.Builder, v, omit record.View) {
	switch {
	case sameNode(v, omit):
		b.Null()
	case v.Is(record.Object):
		b.BeginObject()
		for key, member := range v.Members() {
			b.Key(key)
			copyWithout(b, member, omit)
		}
		b.End()
	case v.Is(record.Array):
		b.BeginArray()
		for _, item := range v.Items() {
			copyWithout(b, item, omit)
		}
		b.End()
	default:
		b.Add(v)
	}
}
