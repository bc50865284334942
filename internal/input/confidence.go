package input

import (
	"bytes"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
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
	s := p.splitter.split(p)
	if s.leaves > 0 && (s.hadMoreKeys || s.hadUnread || p.Role == Annotations) {
		doc.keep(leavesKey, r.Values.View())
	}
	if s.hadUnread && r.Confidence != nil {
		doc.keep("_confidence", r.Confidence.View())
	}
	if p.Role == Predictions && (s.leaves > 0 || r.Confidence != nil) {
		r.Confidence = nil
		if r.Values != nil {
			r.Confidence = s.confidence.finish()
		}
	}
	if s.leaves > 0 {
		r.Values = s.values.finish()
	}
}

// countSound reports whether all that n holds is null or plainly a number from 0 to 1, and counts those above 0.
func countSound(n record.Node) (count int64, sound bool) {
	switch n.Kind() {
	case record.Null:
		return 0, true
	case record.Number:
		text := n.Text()
		if isPlainFraction(text) {
			return 1, true
		}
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

// isPlainFraction reports whether text is a number between 0 and 1 in its shortest form, as nearly all confidences are.
func isPlainFraction(text []byte) bool {
	const exactDigits = 15
	digits, found := bytes.CutPrefix(text, []byte("0."))
	if !found || len(digits) == 0 || len(digits) > exactDigits || digits[len(digits)-1] == '0' || bytes.HasPrefix(digits, []byte("0000")) {
		return false
	}
	for _, c := range digits {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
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
