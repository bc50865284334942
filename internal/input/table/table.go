package table

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/value"
)

// table is what the header of a file or a worksheet says about the lines below it.
type table struct {
	file       string
	sheetName  string // in a workbook
	semicolons bool   // the separator of spreadsheets that write decimal commas
	onlyData   bool   // the format has no titles, totals or repeated headers

	headings []string
	idColumn int
	idPath   string // within the cells of idColumn, if they hold objects
	unused   []bool
	columns  []*column // by position; nil where a column holds no field
	sparse   bool      // empty cells give no nulls
	top      scope
	long     *longLayout // nil in a wide table

	rows *rowEvidence // nil unless the lines may be rows that no heading marks
	// linesWithoutID are problems unless the lines turn out to be rows.
	linesWithoutID []error
}

// wholeLine stands for a column where a problem is that of no single cell.
const wholeLine = -1

func (t *table) place(ln line, position int, id string) reading.Place {
	at := reading.Place{File: t.file, Sheet: t.sheetName, Line: ln.number, Document: id}
	if t.sheetName != "" {
		at.File = fmt.Sprintf("%s, sheet %s", t.file, reading.Quote(t.sheetName))
		if position != wholeLine {
			at.Cell = fmt.Sprint(columnLetters(position), ln.number)
		}
	}
	return at
}

func (t *table) columnName(position int) string {
	if position < len(t.headings) && t.headings[position] != "" {
		return t.headings[position]
	}
	return "column " + columnLetters(position)
}

func columnLetters(position int) string {
	letters, _ := excelize.ColumnNumberToName(position + 1)
	return letters
}

// formName returns the name of a table's form, such as "wide CSV".
func (t *table) formName(format string) string {
	if t.long != nil {
		return "long " + format
	}
	return "wide " + format
}

// isHeader reports whether a line repeats the header, as where files were joined.
func (t *table) isHeader(ln line) bool {
	for i, heading := range t.headings {
		text := bytes.TrimPrefix(bytes.TrimSpace(ln.cell(i).Text), []byte(reading.ByteOrderMark))
		if string(text) != heading {
			return false
		}
	}
	return true
}

// isTotals reports whether a line sums those above it: it is of no document, says "Total", and has only numbers besides.
func (t *table) isTotals(ln line) bool {
	id := ln.cell(t.idColumn)
	if !isTotalWord(id) && (!id.Blank() || t.long != nil) {
		return false
	}
	words := 0
	for _, cell := range ln.cells {
		if isTotalWord(cell) {
			words++
		} else if !cell.Blank() && !value.ReadsAs(value.Number, cell.Text, cell.Kind) {
			return false
		}
	}
	return words == 1
}

var totalWords = []string{"total", "totals", "grand total", "sum"}

func isTotalWord(cell record.Scalar) bool {
	word := bytes.TrimRight(bytes.TrimSpace(cell.Text), ":")
	return slices.ContainsFunc(totalWords, func(w string) bool { return record.SameName(word, w) })
}
