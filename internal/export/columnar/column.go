package columnar

import (
	"encoding/binary"
	"math"
)

// Type is that of a column's values.
type Type uint8

// The types. Names are texts that repeat, and Counts small numbers from 0. Both are stored as a dictionary, and a code
// for each value.
const (
	Text Type = iota
	Names
	Counts
	Double
)

// Field describes a column.
type Field struct {
	Name     string
	Type     Type
	Optional bool
}

// Column collects the values of one field in a row group.
type Column struct {
	Field
	// defined has a 1 for each value and a 0 for each null.
	defined []byte
	// plain holds the values, or the dictionary, in the encoding of that name.
	plain []byte
	codes []int32
	// codeOf has the code of each key, from 1, and names the name of each code.
	codeOf  []int32
	names   []string
	entries int32
}

// Null adds no value.
func (c *Column) Null() { c.defined = append(c.defined, 0) }

// Count adds a value, or null for a negative one.
func (c *Column) Count(n int32) {
	if n < 0 {
		c.Null()
	} else if c.code(int(n)) {
		c.plain = binary.LittleEndian.AppendUint32(c.plain, uint32(n))
	}
}

// Double adds a value.
func (c *Column) Double(n float64) {
	c.defined = append(c.defined, 1)
	c.plain = binary.LittleEndian.AppendUint64(c.plain, math.Float64bits(n))
}

// Text adds a value, or null for an empty one.
func (c *Column) Text(text string) {
	if text == "" {
		c.Null()
		return
	}
	c.defined = append(c.defined, 1)
	c.plain = appendText(c.plain, text)
}

func appendText(dst []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
}

// Coded adds a value to a column of Names, or to an optional one null for an empty name. The key is a small number
// that stands for the name throughout the row group, which spares hashing it.
func (c *Column) Coded(key int, name string) {
	if name == "" && c.Optional {
		c.Null()
	} else if c.code(key) {
		c.names = append(c.names, name)
		c.plain = appendText(c.plain, name)
	}
}

// code adds the code of a key, and reports whether the dictionary still lacks its value.
func (c *Column) code(key int) (isNew bool) {
	if key >= len(c.codeOf) {
		c.codeOf = append(c.codeOf, make([]int32, key+1-len(c.codeOf))...)
	}
	isNew = c.codeOf[key] == 0
	if isNew {
		c.entries++
		c.codeOf[key] = c.entries
	}
	c.defined = append(c.defined, 1)
	c.codes = append(c.codes, c.codeOf[key]-1)
	return isNew
}

func (f Field) hasDictionary() bool { return f.Type == Names || f.Type == Counts }

func (c *Column) reset() {
	*c = Column{Field: c.Field, defined: c.defined[:0], plain: c.plain[:0], codes: c.codes[:0], codeOf: c.codeOf[:0], names: c.names[:0]}
}
