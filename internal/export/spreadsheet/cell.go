// Package spreadsheet streams tables as CSV and as Excel workbooks, in which users' text stays text.
package spreadsheet

import (
	"strconv"
	"strings"
)

// Cell is one value of a row. The zero Cell is empty.
type Cell struct {
	text     string
	number   float64
	isNumber bool
	decimal  bool
	tone     Tone
	// headsNumbers marks the header of a numeric column.
	headsNumbers bool
}

// Tone is how a workbook sets a cell off. CSV ignores it.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Good
	Fair
	Poor
	Heading
	tones
)

// Text returns a cell that no spreadsheet takes for a formula.
func Text(text string) Cell { return Cell{text: text} }

// Count returns a whole number.
func Count[N ~int | ~int32 | ~int64 | ~uint32 | ~uint64](n N) Cell {
	return Cell{number: float64(n), isNumber: true}
}

// Decimal returns a number that is stored unrounded and that a workbook shows to two places. Nil is an empty cell.
func Decimal(n *float64) Cell {
	if n == nil {
		return Cell{}
	}
	return Cell{number: *n, isNumber: true, decimal: true}
}

// In returns the cell in a tone.
func (c Cell) In(tone Tone) Cell {
	c.tone = tone
	return c
}

func (c Cell) hasLines() bool { return strings.IndexByte(c.text, '\n') >= 0 }

func (c Cell) appendNumber(dst []byte) []byte {
	switch n := int64(c.number); {
	case c.decimal:
		return strconv.AppendFloat(dst, c.number, 'f', -1, 64)
	case uint64(n) < 10:
		return append(dst, '0'+byte(n))
	default:
		return strconv.AppendInt(dst, n, 10)
	}
}

// Column is a table's column.
type Column struct {
	// Name heads it in CSV, for programs, and Label in a workbook, for people.
	Name, Label string
	// Width is in characters.
	Width int
	// Numeric puts the label at the right, above its numbers.
	Numeric bool
}

// Rows takes a table's rows in order. It does not keep the slice.
type Rows func(cells ...Cell) error
