// Package table reads documents from the lines of CSV files, workbooks and Parquet files.
//
// A Reader takes the files one by one, and keeps their lines by document in a temporary file. Assemblers then
// turn the lines of each document into its values, on all cores.
package table

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// Options say how to read the tables of one input.
type Options struct {
	// Predictions says that the tables hold those, and not annotations.
	Predictions bool
	IDKey       string
	ValuesAt    string
	Taxonomy    *taxonomy.Index // may be nil
	Limits      reading.Limits
	TempDir     string
	// NullColumns is the width up to which a table's empty cells become nulls. In a wider one they are left out,
	// so that a line costs no more than its text.
	NullColumns int

	// ID returns the id that the text of a cell stands for.
	ID func(text string) string
	// Map returns the path that a name is read as, and the entry of the setting `map` that says so, or "".
	Map func(name string) (path, entry string)
	// IsType reports whether a name is that of one of the taxonomy's document types.
	IsType func(name string) bool
	// SheetsAreTypes says that a worksheet of any name may have the documents of a type.
	SheetsAreTypes bool
	// CheckText finds bytes that were not valid in the file's encoding.
	CheckText func([]byte) error
}

const (
	columnsIgnored reading.Topic = "These columns were left out, having no heading or no meaning in this form: %s."
	sheetsIgnored  reading.Topic = "These sheets were left out: %s. To read one as a table of the documents, head its columns like items[].qty. " +
		"If each has the annotations of one document type, set `typesFromFolders`."
	totalsIgnored reading.Topic = "These lines of totals were left out: %s."
	linesIgnored  reading.Topic = "These lines above the header were left out: %s."
)

// Reader reads the tables of one input. It is for one goroutine.
type Reader struct {
	*Options
	ctx   context.Context
	notes reading.Notes
	fail  func(error)
	store *lineStore
}

// NewReader returns a reader, which must be closed. It calls fail for each problem after which it can go on.
func NewReader(ctx context.Context, opts Options, notes reading.Notes, fail func(error)) (*Reader, error) {
	store, err := newLineStore(opts.TempDir)
	if err != nil {
		return nil, err
	}
	return &Reader{Options: &opts, ctx: ctx, notes: notes, fail: fail, store: store}, nil
}

// Close removes the temporary file, which assemblers read from.
func (r *Reader) Close() error { return r.store.file.Close() }

// Finish settles what only all lines can tell, and returns the documents to assemble.
func (r *Reader) Finish() ([]Document, error) {
	r.store.index = nil
	if err := r.settleRows(); err != nil {
		return nil, err
	}
	sound := true
	for _, t := range r.store.tables {
		for _, problem := range t.linesWithoutID {
			r.fail(problem)
			sound = false
		}
	}
	if !sound {
		return nil, nil
	}
	return r.store.documents, r.store.file.Flush()
}

// gather stores the lines below a table's header.
func (r *Reader) gather(t *table, next lineReader) error {
	r.store.tables = append(r.store.tables, t)
	ids := idReader{Options: r.Options, table: t}
	var totals *line // held back, since it is a line like any other unless it is the last
	for r.ctx.Err() == nil {
		ln, err := next()
		switch {
		case errors.Is(err, io.EOF):
			if totals != nil {
				r.notes.Add(totalsIgnored, t.place(*totals, wholeLine, "").String())
			}
			return nil
		case reading.IsProblem(err) && !reading.IsLimit(err):
			r.fail(err)
			continue
		case err != nil:
			return err
		case !t.onlyData && (t.isHeader(ln) || ln.isFence()):
			continue
		}
		if totals != nil {
			if err := r.keep(t, &ids, *totals); err != nil {
				return err
			}
			totals = nil
		}
		if !t.onlyData && ids.last != "" && t.isTotals(ln) {
			totals = new(ln.clone())
		} else if err := r.keep(t, &ids, ln); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

// keep checks a line and stores it with its document.
func (r *Reader) keep(t *table, ids *idReader, ln line) error {
	id, stated := ids.read(ln)
	if !stated && (id == "" || t.top.hasOwnValues(ln)) {
		problem := t.place(ln, t.idColumn, "").Errorf("%w: the column %s is empty", reading.ErrNoID, reading.Quote(t.headings[t.idColumn]))
		if id == "" || t.rows == nil {
			r.fail(problem)
			return nil
		}
		if len(t.linesWithoutID) <= reading.MaxProblems {
			t.linesWithoutID = append(t.linesWithoutID, problem)
		}
	}
	err := r.observe(t, ln, id)
	if reading.IsLimit(err) {
		return err
	}
	if err != nil {
		r.fail(err)
	}
	size, err := r.store.add(id, ln)
	switch {
	case size > r.Limits.MaxDocumentBytes:
		return t.place(ln, wholeLine, id).Wrap(r.Limits.DocumentError())
	case r.store.file.Size()/2 > r.Limits.MaxUploadBytes:
		// A workbook or a Parquet file can repeat one long text in any number of cells.
		return r.Limits.UploadError()
	}
	return err
}

// observe checks a line's cells against the header, and notes what can only be told from all lines.
func (r *Reader) observe(t *table, ln line, id string) error {
	for position, cell := range ln.cells {
		beyond := position >= len(t.headings)
		if !beyond && !t.unused[position] || cell.Blank() {
			continue
		}
		if beyond && t.sheetName == "" {
			return t.place(ln, wholeLine, id).Errorf("the line has %d cells and the header %d; a value that has the separator in it needs double quotes",
				len(ln.cells), len(t.headings))
		}
		r.notes.Add(columnsIgnored, t.columnName(position))
	}
	if t.long != nil {
		if err := r.observeLong(t, ln); err != nil {
			return t.place(ln, t.long.field, id).Wrap(err)
		}
		return nil
	}
	for position, c := range t.columns[:min(len(t.columns), len(ln.cells))] {
		if c != nil {
			c.observe(ln.cells[position], t.semicolons)
		}
	}
	if t.rows != nil {
		t.rows.add(t, id, ln)
	}
	return nil
}

// idReader finds the ids of a table's lines.
type idReader struct {
	*Options
	table    *table
	last     string
	lastCell []byte
}

// read returns the id of a line. If the line states none, that is the id of the line above.
func (r *idReader) read(ln line) (id string, stated bool) {
	cell := ln.cell(r.table.idColumn)
	if r.table.idPath != "" {
		cell = within(cell, r.table.idPath)
	}
	if cell.Blank() {
		return r.last, false
	}
	if !bytes.Equal(cell.Text, r.lastCell) {
		r.last = r.ID(string(cell.Text))
		r.lastCell = append(r.lastCell[:0], cell.Text...)
	}
	return r.last, true
}

// within returns the value at a path in a cell that holds an object or a list.
func within(cell record.Scalar, path string) record.Scalar {
	nested, _ := readNested(cell, false)
	if nested.Kind != record.Object {
		return record.Scalar{}
	}
	tree, err := record.FromJSON(nested.Text)
	if err != nil {
		return record.Scalar{}
	}
	return tree.View().At(path).Scalar()
}
