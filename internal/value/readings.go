package value

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// several is set in the kept of a value that has several readings. The rest is its position in Scratch.readingEnds.
const several = 1 << 31

// Several reports whether the value matches whatever one of its Readings does. Its Key then only tells it from others.
func (v Value) Several() bool { return v.kept&several != 0 }

// Readings returns those of a value that has Several. None of them has several itself.
func (s *Scratch) Readings(v Value) []Value {
	at, start := v.kept&^several, 0
	if at > 0 {
		start = s.readingEnds[at-1]
	}
	return s.readings[start:s.readingEnds[at]]
}

// HasReadings reports whether any value since the last Reset has several.
func (s *Scratch) HasReadings() bool { return len(s.readings) > 0 }

// FirstReading returns the likeliest reading of a value.
func (s *Scratch) FirstReading(v Value) Value {
	if v.Several() {
		return s.Readings(v)[0]
	}
	return v
}

// AnyOf returns a value that matches whatever one of the given does. It is valid until s is Reset.
func (s *Scratch) AnyOf(values ...Value) Value {
	start := len(s.readings)
	for _, v := range values {
		if v.Several() {
			s.readings = append(s.readings, s.Readings(v)...)
		} else {
			s.readings = append(s.readings, v)
		}
	}
	var sum uint64
	for _, v := range s.readings[start:] {
		sum += Mix(v.Key + uint64(v.Detail))
	}
	s.readingEnds = append(s.readingEnds, len(s.readings))
	return Value{Key: fingerprint(classSeveral, sum), kept: several | uint32(len(s.readingEnds)-1)}
}

// Unreadable returns a value for a prediction that must match no annotation, whatever the field's options.
func Unreadable(text []byte) Value { return Value{Key: fingerprint(classUnreadable, xxh3.Hash(text))} }

// matchAny is Match for values of which at least one has several readings.
func (m *Matcher) matchAny(s *Scratch, annotated, predicted Value) bool {
	if annotated.Several() {
		return slices.ContainsFunc(s.Readings(annotated), func(v Value) bool { return m.Match(s, v, predicted) })
	}
	return slices.ContainsFunc(s.Readings(predicted), func(v Value) bool { return m.Match(s, annotated, v) })
}
