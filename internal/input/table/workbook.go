package table

import (
	"archive/zip"
	"errors"
	"io"
	"slices"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

var errOtherSheet = errors.New("the sheet is no part of the data")

// ReadWorkbook reads the first worksheet that has a header with an id column, and the later ones that add to it.
func (r *Reader) ReadWorkbook(name string, archive *zip.Reader) (err error) {
	// excelize indexes into parts that a damaged file may lack.
	defer func() {
		if recover() != nil {
			err = errDamagedWorkbook
		}
	}()
	book, err := r.openWorkbook(archive)
	if err != nil {
		return err
	}
	defer book.Close()
	r.store.beginFile()
	var first *table
	var withoutHeader error
	for _, sheetName := range book.GetSheetList() {
		t := &table{file: name, sheetName: sheetName}
		err := r.readWorksheet(book, t, first)
		switch {
		case errors.Is(err, reading.ErrNoID), errors.Is(err, errOtherSheet):
			r.notes.Add(sheetsIgnored, sheetName)
			if withoutHeader == nil && errors.Is(err, reading.ErrNoID) {
				withoutHeader = err
			}
		case err != nil:
			return err
		case first == nil:
			first = t
		}
	}
	if first == nil {
		return withoutHeader
	}
	return nil
}

// readWorksheet reads the first worksheet with data, or one that adds to first: documents under the same header or
// of another type, or rows for the documents of a wide table.
func (r *Reader) readWorksheet(book *workbook, t, first *table) error {
	lines, err := book.openWorksheet(t)
	if err != nil {
		return err
	}
	defer lines.close()
	titles, below, err := r.open(t, lines.next)
	if err != nil {
		return err
	}
	switch {
	case first == nil, slices.EqualFunc(t.headings, first.headings, record.SameName), r.IsType(t.sheetName):
	case first.long != nil:
		return errOtherSheet
	case len(t.top.inner) > 0:
	case t.rows != nil && r.holdsRows(book, t):
		group, known := r.tableOfLines(t)
		if !known {
			group = t.sheetName
		}
		if err := r.moveInto(t, group); err != nil {
			return err
		}
		t.rows = nil
	case r.SheetsAreTypes, r.statesTypes(t):
	default:
		return errOtherSheet
	}
	r.noteTitles(titles)
	r.notes.Add(reading.FormRead, t.formName("xlsx"))
	return r.gather(t, below)
}

// statesTypes reports whether a table has a column for the type of its documents.
func (r *Reader) statesTypes(t *table) bool {
	return !r.hasField(record.TypeKey) && slices.ContainsFunc(t.headings, func(heading string) bool { return r.canonicalHeading(heading) == record.TypeKey })
}

// holdsRows reports whether a later worksheet is a table of the documents: the taxonomy has one of its name, or its
// lines are plainly rows. It reads the worksheet to find out, since nothing of another one must be stored.
func (r *Reader) holdsRows(book *workbook, planned *table) bool {
	group := r.groupAt(planned.sheetName)
	if group != nil {
		return group.Repeating
	}
	t := &table{file: planned.file, sheetName: planned.sheetName}
	lines, err := book.openWorksheet(t)
	if err != nil {
		return false
	}
	defer lines.close()
	_, next, err := r.open(t, lines.next)
	ids := idReader{Options: r.Options, table: t}
	for err == nil && r.ctx.Err() == nil {
		var ln line
		ln, err = next()
		if err == nil {
			id, _ := ids.read(ln)
			t.rows.add(t, id, ln)
		} else if reading.IsProblem(err) {
			err = nil // it is reported if the worksheet is read
		}
	}
	return errors.Is(err, io.EOF) && t.rows.plain()
}
