package input

import (
	"bytes"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// leavesKey is the record's other key that has the values as they came, where reading them left something out.
const leavesKey = "_leaves"

// confidenceScale is what the confidences of an input go up to. It holds for all of them, since 1 could be either.
type confidenceScale int

const (
	scaleUnknown confidenceScale = iota // each is taken for what it can be
	scaleOne
	scaleHundred
)

// confidenceTally counts the confidences that speak for each scale.
type confidenceTally struct{ upToOne, upToHundred int64 }

func (t *confidenceTally) add(other confidenceTally) {
	t.upToOne += other.upToOne
	t.upToHundred += other.upToHundred
}

// mixed reports whether confidences were read on both scales, so that the input must be read again on one.
func (t confidenceTally) mixed() bool { return t.upToOne > 0 && t.upToHundred > 0 }

func (t confidenceTally) scale() confidenceScale {
	if t.upToHundred > t.upToOne {
		return scaleHundred
	}
	return scaleOne
}

// splitConfidences moves the confidence of each leaf {"value": …, "confidence": …} to the record's Confidence,
// and makes all confidences numbers from 0 to 1.
func (p *parser) splitConfidences(doc *document) {
	r := &p.record
	if !p.inspect(r.Values).confidence && p.scale != scaleHundred {
		count, sound := countSound(r.Confidence.Root())
		if sound {
			p.confidences.upToOne += count
			return
		}
	}
	s := splitter{parser: p}
	s.walk(r.Values.View(), r.Confidence.View(), "")
	if s.leaves > 0 && (s.hadMoreKeys || s.hadUnread || p.Role == Annotations) {
		doc.keep(leavesKey, r.Values.View())
	}
	if s.hadUnread && r.Confidence != nil {
		doc.keep("_confidence", r.Confidence.View())
	}
	if p.Role == Predictions && (s.leaves > 0 || r.Confidence != nil) {
		r.Confidence = nil
		if r.Values != nil {
			r.Confidence = s.confidence.Finish(nil)
		}
	}
	if s.leaves > 0 {
		r.Values = s.values.Finish(nil)
	}
}

// countSound reports whether all that n holds is null or plainly a number from 0 to 1, and counts those above 0.
func countSound(n record.Node) (count int64, sound bool) {
	switch n.Kind() {
	case record.Null:
		return 0, true
	case record.Number:
		text := n.Text()
		if text[0] == '0' && !bytes.ContainsAny(text, "eE") {
			if len(bytes.TrimRight(text, "0.")) == 0 {
				return 0, true
			}
			return 1, true
		}
		c, isNumber := parseMeasurement(text)
		return 1, isNumber && c > 0 && c <= 1
	case record.Object, record.Array:
	default:
		return 0, false
	}
	for c := n.Children(); len(c) > 0; {
		var child record.Node
		if n.Kind() == record.Object {
			_, child, c = c.Member()
		} else {
			child, c = c.Item()
		}
		more, sound := countSound(child)
		if !sound {
			return 0, false
		}
		count += more
	}
	return count, true
}

type splitter struct {
	*parser
	values, confidence record.Builder
	leaves             int
	hadMoreKeys        bool // in a leaf
	hadUnread          bool // among the confidences
}

// leaf returns the parts of v if it is a value with its confidence. Only the taxonomy can tell a leaf
// with further keys, such as a page number, from a group that has fields of these names.
func (s *splitter) leaf(v record.View, path string) (value, confidence record.View, is bool) {
	value = v.Member("value")
	confidence = v.Member("confidence")
	if path == "" || !value.Exists() || !confidence.Exists() || confidence.Is(record.Object) || confidence.Is(record.Array) {
		return value, confidence, false
	}
	mapped, _ := s.mapping.path(path)
	if s.fieldAt(mapped) != nil {
		s.hadMoreKeys = s.hadMoreKeys || v.Len() > 2
		return value, confidence, true
	}
	return value, confidence, v.Len() == 2 && s.fieldAt(taxonomy.Join(mapped, "value")) == nil
}

// walk adds v to both trees. A confidence that is given for a whole object or list holds for all in it.
func (s *splitter) walk(v, given record.View, path string) {
	value, confidence, isLeaf := s.leaf(v, path)
	if isLeaf {
		s.leaves++
		s.walk(value, record.FirstOf(confidence, given), path)
		return
	}
	confidences := given.Companion()
	switch v.Kind() {
	case record.Object:
		s.values.BeginObject()
		s.confidence.BeginObject()
		for key, member := range v.Members() {
			s.values.Key(key)
			s.confidence.Key(key)
			s.walk(member, confidences.Member(key), taxonomy.Join(path, string(key)))
		}
	case record.Array:
		s.values.BeginArray()
		s.confidence.BeginArray()
		for _, item := range v.Items() {
			s.walk(item, confidences.NextItem(), path)
		}
	default:
		s.values.Add(v)
		s.addConfidence(bytes.TrimSpace(given.Text()))
		return
	}
	s.values.End()
	s.confidence.End()
}

// addConfidence leaves out a word such as "high": any number for it would be invented, and would show in calibration.
func (s *splitter) addConfidence(text []byte) {
	if len(text) == 0 || s.Role == Annotations {
		s.confidence.Null()
		return
	}
	c, readable := s.readConfidence(text)
	if !readable {
		s.hadUnread = true
		s.notes.Add(confidenceUnread, string(text[:min(len(text), 200)]))
		s.confidence.Null()
		return
	}
	var space [32]byte
	s.confidence.Number(strconv.AppendFloat(space[:0], c, 'g', -1, 64))
}

func (p *parser) readConfidence(text []byte) (c float64, readable bool) {
	digits, hasSign := bytes.CutSuffix(text, []byte("%"))
	c, isNumber := parseMeasurement(digits)
	switch {
	case !isNumber || c < 0 || c > 100:
		return 0, false
	case c == 0:
		return 0, true
	case hasSign:
		return reading.FromPercent(c), true
	case c > 1:
		p.confidences.upToHundred++
	default:
		p.confidences.upToOne++
	}
	if p.scale == scaleHundred || p.scale == scaleUnknown && c > 1 {
		p.notes.Add(confidencePercent, "")
		return reading.FromPercent(c), true
	}
	return c, c <= 1
}
