package input

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// splitter makes two trees of one whose values carry their confidences. It reuses its memory.
type splitter struct {
	*parser
	values, confidence treeMaker
	keys, givenKeys    [][]byte
	// valueKey and confidenceKey are the indexes of those two keys, or -1.
	valueKey, confidenceKey int

	roots  map[*taxonomy.Index]*spot
	spots  int
	recent []*spot // by the index of a key: where it last led

	leaves      int
	hadMoreKeys bool // in a leaf
	hadUnread   bool // among the confidences
}

// spot is a path in the documents, with what the taxonomy says of it.
type spot struct {
	parent   *spot
	key      string
	path     string
	children map[string]*spot
	// The rest is set once the spot has had something like a leaf.
	asked, isField, hasValueField bool
}

// split walks the parser's record.
func (s *splitter) split(p *parser) *splitter {
	const mostSpots = 1 << 16
	if s.roots == nil || s.spots > mostSpots {
		s.roots = map[*taxonomy.Index]*spot{}
		s.spots = 0
	}
	if s.roots[p.part] == nil {
		s.roots[p.part] = &spot{}
	}
	s.parser = p
	s.leaves = 0
	s.hadMoreKeys = false
	s.hadUnread = false
	s.values.Reset()
	s.confidence.Reset()
	values := p.record.Values.ViewIn(&s.keys)
	s.valueKey = slices.IndexFunc(s.keys, func(key []byte) bool { return string(key) == "value" })
	s.confidenceKey = slices.IndexFunc(s.keys, func(key []byte) bool { return string(key) == "confidence" })
	s.recent = slices.Grow(s.recent[:0], len(s.keys))[:len(s.keys)]
	given := p.record.Confidence.ViewIn(&s.givenKeys)
	s.walk(values.Node, given, s.roots[p.part])
	return s
}

func (s *splitter) enter(at *spot, key int) *spot {
	name := s.keys[key]
	child := s.recent[key]
	if child != nil && child.parent == at && child.key == string(name) {
		return child
	}
	child = at.children[string(name)]
	if child == nil {
		child = &spot{parent: at, key: string(name), path: taxonomy.Join(at.path, string(name))}
		if at.children == nil {
			at.children = map[string]*spot{}
		}
		at.children[child.key] = child
		s.spots += 1 + len(child.path)/maxSpotBytes
	}
	s.recent[key] = child
	return child
}

// maxSpotBytes is how much of a path counts as one remembered place.
const maxSpotBytes = 100

// leaf returns the parts of an object if it is a value with its confidence. Only the taxonomy can tell a leaf
// with further keys, such as a page number, from a group that has fields of these names.
func (s *splitter) leaf(object record.Node, at *spot) (value, confidence record.Node, is bool) {
	members := 0
	for c := object.Children(); len(c) > 0; members++ {
		key, member, rest := c.Member()
		c = rest
		if key == s.valueKey && value == nil {
			value = member
		} else if key == s.confidenceKey && confidence == nil {
			confidence = member
		}
	}
	if at.path == "" || value == nil || confidence == nil || confidence.Kind() == record.Object || confidence.Kind() == record.Array {
		return nil, nil, false
	}
	if !at.asked {
		mapped, _ := s.mapping.path(at.path)
		at.asked = true
		at.isField = s.fieldAt(mapped) != nil
		at.hasValueField = s.fieldAt(taxonomy.Join(mapped, "value")) != nil
	}
	s.hadMoreKeys = s.hadMoreKeys || at.isField && members > 2
	return value, confidence, at.isField || members == 2 && !at.hasValueField
}

// walk adds n to both trees. A confidence that is given for a whole object or list holds for all in it.
func (s *splitter) walk(n record.Node, given record.View, at *spot) {
	switch n.Kind() {
	case record.Object:
		value, confidence, isLeaf := s.leaf(n, at)
		if !isLeaf {
			s.walkObject(n, given.Companion(), at)
			return
		}
		s.leaves++
		own := record.FirstOf(record.View{Node: confidence}, given)
		s.walk(value, own, at)
	case record.Array:
		confidences := given.Companion()
		s.values.BeginArray()
		s.confidence.BeginArray()
		for _, item := range n.Items() {
			own := confidences.NextItem()
			s.walk(item, own, at)
		}
		s.values.End()
		s.confidence.End()
	default:
		s.values.Copy(n, nil)
		s.addConfidence(bytes.TrimSpace(given.Text()))
	}
}

func (s *splitter) walkObject(n record.Node, confidences record.Companion, at *spot) {
	s.values.BeginObject()
	s.confidence.BeginObject()
	for c := n.Children(); len(c) > 0; {
		key, member, rest := c.Member()
		c = rest
		s.values.Key(s.keys[key])
		s.confidence.Key(s.keys[key])
		own := confidences.Member(s.keys[key])
		s.walk(member, own, s.enter(at, key))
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
	if isPlainFraction(text) && s.scale != scaleHundred {
		s.confidences.upToOne++
		s.confidence.Number(text)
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
