package record

import "bytes"

// Scalar is one value as a file or a service gives it. The kind Object stands for valid JSON text of any shape.
// The zero Scalar is blank.
type Scalar struct {
	Kind Kind
	Text []byte
}

// TextScalar returns text as a value.
func TextScalar(text string) Scalar { return Scalar{String, []byte(text)} }

// BoolScalar returns true or false as a value.
func BoolScalar(v bool) Scalar {
	if v {
		return Scalar{True, trueText}
	}
	return Scalar{False, falseText}
}

// Scalar returns the value if it is a scalar. Anything else is blank.
func (v View) Scalar() Scalar { return Scalar{v.Kind(), v.Text()} }

// Blank reports whether the value is nothing but white space.
func (s Scalar) Blank() bool {
	if len(s.Text) > 0 && s.Text[0] > ' ' && s.Text[0] < 0x80 {
		return false
	}
	return len(bytes.TrimSpace(s.Text)) == 0
}

// Trimmed returns the text without the white space around it.
func (s Scalar) Trimmed() string { return string(bytes.TrimSpace(s.Text)) }

// Equal reports whether two values differ at most in the white space around them.
func (s Scalar) Equal(other Scalar) bool {
	return bytes.Equal(s.Text, other.Text) || bytes.Equal(bytes.TrimSpace(s.Text), bytes.TrimSpace(other.Text))
}
