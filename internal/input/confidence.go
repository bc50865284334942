package input

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// splitConfidences moves the confidence of each leaf {"value": …, "confidence": …} to the record's Confidence,
// and checks that all confidences are numbers from 0 to 1.
func (p *parser) splitConfidences(extra []member) ([]member, error) {
	r := &p.record
	if !p.inspect(r.Values).confidence && soundConfidences(r.Confidence.Root()) {
		return extra, nil
	}
	s := splitter{parser: p}
	s.walk(viewOf(r.Values), viewOf(r.Confidence), "")
	if s.err != nil {
		return nil, s.err
	}
	if s.lossy || s.leaves > 0 && p.Role == Annotations {
		extra = append(extra, member{"_leaves", viewOf(r.Values)})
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
	return extra, nil
}

// soundConfidences reports whether all that n holds is null, or plainly a number from 0 to 1.
func soundConfidences(n record.Node) bool {
	switch n.Kind() {
	case record.Object:
		for _, member := range n.Members() {
			if !soundConfidences(member) {
				return false
			}
		}
	case record.Array:
		for _, item := range n.Items() {
			if !soundConfidences(item) {
				return false
			}
		}
	case record.Null:
	case record.Number:
		if text := n.Text(); text[0] != '0' || bytes.ContainsAny(text, "eE") {
			c, isNumber := parseNumber(text)
			return isNumber && c >= 0 && c <= 1
		}
	default:
		return false
	}
	return true
}

type splitter struct {
	parser             *parser
	values, confidence record.Builder
	leaves             int
	lossy              bool // a leaf had further keys
	err                error
}

// leaf returns the parts of v if it is a value with its confidence. Only the taxonomy can tell a leaf
// with further keys, such as a page number, from a group that has fields of these names.
func (s *splitter) leaf(v view, path string) (value, confidence view, is bool) {
	value, confidence = v.member("value"), v.member("confidence")
	if path == "" || !value.exists() || !confidence.exists() || confidence.is(record.Object) || confidence.is(record.Array) {
		return value, confidence, false
	}
	members := 0
	for range v.members() {
		members++
	}
	if ix := s.parser.Taxonomy; ix != nil && ix.FieldAt(path) != nil {
		s.lossy = s.lossy || members > 2
		return value, confidence, true
	} else if ix != nil && ix.FieldAt(taxonomy.Join(path, "value")) != nil {
		return value, confidence, false
	}
	return value, confidence, members == 2
}

// walk adds v to both trees. A confidence that is given for a whole object or list holds for all in it.
func (s *splitter) walk(v, given view, path string) {
	if value, confidence, is := s.leaf(v, path); is {
		s.leaves++
		s.walk(value, firstOf(confidence, given), path)
		return
	}
	inherited := view{}
	if given.Text() != nil {
		inherited = given
	}
	switch v.Kind() {
	case record.Object:
		s.values.BeginObject()
		s.confidence.BeginObject()
		for key, member := range v.members() {
			s.values.Key(key)
			s.confidence.Key(key)
			s.walk(member, firstOf(given.member(string(key)), inherited), taxonomy.Join(path, string(key)))
		}
	case record.Array:
		s.values.BeginArray()
		s.confidence.BeginArray()
		var rest record.Cursor
		if given.is(record.Array) {
			rest = given.Children()
		}
		for _, item := range v.items() {
			own := view{keys: given.keys}
			if len(rest) > 0 {
				own.Node, rest = rest.Item()
			}
			s.walk(item, firstOf(own, inherited), path)
		}
	default:
		s.values.Copy(v.Node, nil)
		s.number(inherited, path)
		return
	}
	s.values.End()
	s.confidence.End()
}

func (s *splitter) number(given view, path string) {
	if len(bytes.TrimSpace(given.Text())) == 0 || s.parser.Role == Annotations {
		s.confidence.Null()
		return
	}
	c, err := parseConfidence(given.Text(), path)
	if s.err == nil {
		s.err = err
	}
	addConfidence(&s.confidence, c)
}

func parseConfidence(text []byte, path string) (float64, error) {
	digits, percent := bytes.CutSuffix(bytes.TrimSpace(text), []byte("%"))
	c, isNumber := parseNumber(digits)
	if percent {
		c = fromPercent(c)
	}
	if !isNumber || c < 0 || c > 1 {
		return noConfidence, fmt.Errorf("the confidence of %s must be a number from 0 to 1, and it is %s", quote(path), quote(string(text)))
	}
	return c, nil
}

// fromPercent divides by 100 in decimal, so that 99.9 gives 0.999 and not 0.9990000000000001.
func fromPercent(percent float64) float64 {
	c, _ := strconv.ParseFloat(strconv.FormatFloat(percent, 'f', -1, 64)+"e-2", 64)
	return c
}

const noConfidence = -1

func addConfidence(b *record.Builder, c float64) {
	if c < 0 || c > 1 {
		b.Null()
		return
	}
	var space [32]byte
	b.Number(strconv.AppendFloat(space[:0], c, 'g', -1, 64))
}
