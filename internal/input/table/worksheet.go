package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// worksheetReader reads the lines of a worksheet. Excelize streams the text of cells, but neither their types nor
// their styles, which tell 45000 from a date; those come from the attributes in the same XML, read in step.
type worksheetReader struct {
	book    *workbook
	table   *table
	texts   *excelize.Rows
	reached int // the line that texts is at

	content io.Closer
	guard   *reading.Guard
	markup  *xml.Decoder
	number  int
	cells   []cellMarkup
	line    line
}

type cellMarkup struct {
	position, style int
	kind            string
	formula         bool
}

func (b *workbook) openWorksheet(t *table) (*worksheetReader, error) {
	part := b.cellPart(t.sheetName)
	visible, _ := b.GetSheetVisible(t.sheetName)
	if !visible || part == nil {
		return nil, errOtherSheet
	}
	content, err := part.Open()
	if err != nil {
		return nil, errDamagedWorkbook
	}
	texts, err := b.Rows(t.sheetName)
	if err != nil {
		content.Close()
		return nil, errDamagedWorkbook
	}
	// Markup takes as much space again as the values that it holds.
	guard := &reading.Guard{Reader: content, Limits: b.limits, Slack: b.limits.MaxDocumentBytes}
	return &worksheetReader{book: b, table: t, texts: texts, content: content, guard: guard, markup: xml.NewDecoder(guard)}, nil
}

func (w *worksheetReader) close() {
	w.texts.Close()
	w.content.Close()
}

// next is a lineReader.
func (w *worksheetReader) next() (line, error) {
	for {
		if err := w.nextMarkup(); err != nil {
			return line{}, err
		}
		for ; w.reached < w.number; w.reached++ {
			if !w.texts.Next() {
				return line{}, errDamagedWorkbook
			}
		}
		texts, err := w.texts.Columns()
		if err != nil {
			return line{}, errDamagedWorkbook
		}
		w.line = line{number: w.number, cells: append(w.line.cells[:0], make([]record.Scalar, len(texts))...)}
		for _, c := range w.cells {
			if c.position >= len(texts) {
				break
			}
			w.line.cells[c.position], err = w.book.read(c, texts[c.position])
			if err != nil {
				return line{}, w.table.place(w.line, c.position, "").Wrap(err)
			}
		}
		if !w.line.blank() {
			return w.line, nil
		}
	}
}

// nextMarkup reads the attributes of the next line's cells.
func (w *worksheetReader) nextMarkup() error {
	w.cells = w.cells[:0]
	for {
		token, err := w.markup.Token()
		switch {
		case w.guard.Err != nil:
			return w.guard.Err
		case errors.Is(err, io.EOF):
			return io.EOF
		case err != nil:
			return errDamagedWorkbook
		}
		switch t := token.(type) {
		case xml.EndElement:
			switch t.Name.Local {
			case "row":
				w.guard.Mark = w.markup.InputOffset()
				return nil
			case "sheetData":
				return io.EOF
			}
		case xml.StartElement:
			if !w.start(t) {
				return errDamagedWorkbook
			}
		}
	}
}

// start takes in an element, and reports whether it is sound.
func (w *worksheetReader) start(element xml.StartElement) bool {
	switch element.Name.Local {
	case "row":
		stated, _ := strconv.Atoi(attribute(element, "r"))
		number := cmp.Or(stated, w.number+1)
		if number <= w.number || number > excelize.TotalRows {
			return false
		}
		w.number = number
	case "c":
		return w.startCell(element)
	case "f":
		if len(w.cells) > 0 {
			w.cells[len(w.cells)-1].formula = true
		}
	}
	return true
}

func (w *worksheetReader) startCell(element xml.StartElement) bool {
	following := 0
	if len(w.cells) > 0 {
		following = w.cells[len(w.cells)-1].position + 1
	}
	c := cellMarkup{position: following, kind: attribute(element, "t")}
	c.style, _ = strconv.Atoi(attribute(element, "s"))
	name := attribute(element, "r")
	if name != "" {
		fromOne, _, err := excelize.CellNameToCoordinates(name)
		if err != nil {
			return false
		}
		c.position = fromOne - 1
	}
	w.cells = append(w.cells, c)
	return following <= c.position && c.position < excelize.MaxColumns
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
