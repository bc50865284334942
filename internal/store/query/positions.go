package query

import (
	"strconv"
	"strings"
)

// WrittenConfidence returns the shortest decimal that is stored as c, which is what the model wrote: 0.9, not 0.89999998.
func WrittenConfidence(c float32) float64 {
	var digits [24]byte
	written, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(c), 'g', -1, 32)), 64)
	return written
}

// Positions returns one side of an outcome as its place in each of the tables around its field: outermost first, from 0,
// and as far as that side has those rows. It reuses buffer, which may be nil.
func Positions(buffer []int, tables int, parents string, row uint32) []int {
	rows := buffer[:0]
	for parents != "" {
		var text string
		text, parents, _ = strings.Cut(parents, ".")
		n, _ := strconv.Atoi(text)
		if n == 0 {
			break
		}
		rows = append(rows, n-1)
	}
	if row > 0 {
		rows = append(rows, int(row)-1)
	}
	return rows[:min(len(rows), tables)]
}
