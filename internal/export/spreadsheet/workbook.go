package spreadsheet

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"
)

// Workbook writes an Excel file as its rows arrive. It writes the XML itself because excelize, even through its
// stream writer, builds the whole archive in memory before the first byte.
type Workbook struct {
	archive *zip.Writer
	created time.Time
	maxRows int
	// defined and listed are the workbook's entries for the sheets so far.
	defined, listed strings.Builder
	sheets          int
}

// NewWorkbook starts a workbook, which Close completes.
func NewWorkbook(w io.Writer, created time.Time) *Workbook {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return &deflater{out: w}, nil })
	return &Workbook{archive: archive, created: created, maxRows: excelize.TotalRows}
}

// Table describes a sheet. Its name is the program's own, and needs no escaping.
type Table struct {
	Name    string
	Columns []Column
	// Frozen is how many columns stay in view, as the header does.
	Frozen int
	// Prose marks a sheet for reading, not for filtering: its cells wrap, and numbers stand at the left as text does.
	Prose bool
}

// Add writes a table. Rows past Excel's limit go on in sheets named "Name 2", "Name 3" and so on.
func (b *Workbook) Add(table Table, fill func(Rows) error) error {
	s := &worksheet{book: b, table: table}
	for i := range table.Columns {
		letters, err := excelize.ColumnNumberToName(i + 1)
		if err != nil {
			return err
		}
		s.letters = append(s.letters, letters)
	}
	if err := s.begin(); err != nil {
		return err
	}
	if err := fill(s.add); err != nil {
		return err
	}
	return s.end()
}

type worksheet struct {
	book    *Workbook
	table   Table
	letters []string
	part    int
	rows    int
	out     io.Writer
	buf     []byte
}

func (s *worksheet) begin() (err error) {
	s.part++
	s.book.sheets++
	s.out, err = s.book.create(fmt.Sprintf("xl/worksheets/sheet%d.xml", s.book.sheets))
	if err != nil {
		return err
	}
	split := ""
	pane := "bottomLeft"
	if s.table.Frozen > 0 {
		split, pane = fmt.Sprintf(`xSplit="%d" `, s.table.Frozen), "bottomRight"
	}
	s.buf = fmt.Appendf(s.buf[:0], xmlHeader+`<worksheet xmlns="%s"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>`+
		`<sheetViews><sheetView workbookViewId="0"><pane %sySplit="1" topLeftCell="%s2" activePane="%s" state="frozen"/></sheetView></sheetViews>`+
		`<sheetFormatPr defaultRowHeight="%d"/><cols>`,
		mainNamespace, split, s.letters[s.table.Frozen], pane, lineHeight)
	header := make([]Cell, len(s.table.Columns))
	for i, column := range s.table.Columns {
		header[i] = Cell{text: column.Label, tone: Heading, headsNumbers: column.Numeric}
		s.buf = fmt.Appendf(s.buf, `<col min="%d" max="%d" width="%d" customWidth="1"/>`, i+1, i+1, column.Width)
	}
	s.buf = append(s.buf, `</cols><sheetData>`...)
	s.rows = 0
	return s.add(header...)
}

func (s *worksheet) add(cells ...Cell) error {
	if s.rows == s.book.maxRows {
		if err := s.end(); err != nil {
			return err
		}
		if err := s.begin(); err != nil {
			return err
		}
	}
	s.rows++
	var digits [8]byte
	row := strconv.AppendInt(digits[:0], int64(s.rows), 10)
	buf := append(append(s.buf, `<row r="`...), row...)
	if s.rows == 1 || s.table.Prose || slices.ContainsFunc(cells, Cell.hasLines) {
		buf = fmt.Appendf(buf, `" ht="%d" customHeight="1`, s.height(cells))
	}
	buf = append(buf, `">`...)
	for i, cell := range cells {
		if cell == (Cell{}) {
			continue
		}
		buf = append(append(append(buf, `<c r="`...), s.letters[i]...), row...)
		if style := styleOf(cell, s.table.Prose || cell.hasLines()); style != 0 {
			buf = strconv.AppendInt(append(buf, `" s="`...), int64(style), 10)
		}
		switch {
		case cell.isNumber:
			buf = append(cell.appendNumber(append(buf, `"><v>`...)), `</v></c>`...)
		case cell.text == "":
			buf = append(buf, `"/>`...)
		default:
			buf = append(appendText(append(buf, `" t="inlineStr"><is>`...), cell.text), `</is></c>`...)
		}
	}
	s.buf = append(buf, `</row>`...)
	const flushAt = 64 << 10
	if len(s.buf) < flushAt {
		return nil
	}
	return s.flush()
}

// Heights are in points.
const (
	lineHeight = 16
	tallestRow = 409
)

// height estimates what a row of wrapped text needs, since LibreOffice does not fit it when it opens the file.
func (s *worksheet) height(cells []Cell) int {
	lines := 1
	for i, cell := range cells {
		if s.rows == 1 || s.table.Prose || cell.hasLines() {
			lines = max(lines, wrapped(cell.text, s.table.Columns[i].Width))
		}
	}
	return min(lines*lineHeight, tallestRow)
}

// wrapped returns about how many lines text takes in a column.
func wrapped(text string, width int) (lines int) {
	const margin = 2
	room := max(1, width-margin)
	for line := range strings.Lines(text) {
		used := 0
		for word := range strings.FieldsSeq(line) {
			length := utf8.RuneCountInString(word)
			if used > 0 && used+length > room {
				used = 0
				lines = lines + 1
			}
			used, lines = used+(length-1)%room+2, lines+(length-1)/room
		}
		lines++
	}
	return lines
}

func (s *worksheet) flush() error {
	_, err := s.out.Write(s.buf)
	s.buf = s.buf[:0]
	return err
}

func (s *worksheet) end() error {
	name := s.table.Name
	n := s.book.sheets
	last := s.letters[len(s.letters)-1]
	if s.part > 1 {
		name += " " + strconv.Itoa(s.part)
	}
	fmt.Fprintf(&s.book.listed, `<sheet name="%s" sheetId="%d" r:id="rId%d"/>`, name, n, n)
	s.buf = append(s.buf, `</sheetData>`...)
	if !s.table.Prose {
		s.buf = fmt.Appendf(s.buf, `<autoFilter ref="A1:%s%d"/>`, last, s.rows)
		fmt.Fprintf(&s.book.defined, `<definedName name="_xlnm._FilterDatabase" localSheetId="%d" hidden="1">'%s'!$A$1:$%s$%d</definedName>`,
			n-1, name, last, s.rows)
		fmt.Fprintf(&s.book.defined, `<definedName name="_xlnm.Print_Titles" localSheetId="%d">'%s'!$1:$1</definedName>`, n-1, name)
	}
	// Values are kept as they were written, so Excel need not flag each one that looks like a number.
	s.buf = fmt.Appendf(s.buf, `<pageSetup orientation="landscape" fitToHeight="0"/>`+
		`<ignoredErrors><ignoredError sqref="A1:%s%d" numberStoredAsText="1" twoDigitTextYear="1"/></ignoredErrors></worksheet>`, last, s.rows)
	return s.flush()
}

const (
	xmlHeader        = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainNamespace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationTypes    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageNamespace = "http://schemas.openxmlformats.org/package/2006"
	contentTypes     = "application/vnd.openxmlformats-officedocument.spreadsheetml"
)

func (b *Workbook) create(name string) (io.Writer, error) {
	return b.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: b.created})
}

// Close writes the parts that list the sheets, and ends the file.
func (b *Workbook) Close() error {
	relation := func(id int, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationTypes, kind, target)
	}
	override := func(part, kind string) string {
		return fmt.Sprintf(`<Override PartName="/xl/%s" ContentType="%s.%s+xml"/>`, part, contentTypes, kind)
	}
	relations := relation(b.sheets+1, "styles", "styles.xml")
	overrides := override("workbook.xml", "sheet.main") + override("styles.xml", "styles")
	for n := 1; n <= b.sheets; n++ {
		part := fmt.Sprintf("worksheets/sheet%d.xml", n)
		relations += relation(n, "worksheet", part)
		overrides += override(part, "worksheet")
	}
	defined := b.defined.String()
	if defined != "" {
		defined = `<definedNames>` + defined + `</definedNames>`
	}
	const relationsStart = `<Relationships xmlns="` + packageNamespace + `/relationships">`
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packageNamespace + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` + overrides + `</Types>`},
		{"_rels/.rels", relationsStart + relation(1, "officeDocument", "xl/workbook.xml") + `</Relationships>`},
		{"xl/_rels/workbook.xml.rels", relationsStart + relations + `</Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationTypes + `"><bookViews><workbookView/></bookViews>` +
			`<sheets>` + b.listed.String() + `</sheets>` + defined + `</workbook>`},
		{"xl/styles.xml", styles()},
	} {
		w, err := b.create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, xmlHeader+part[1]); err != nil {
			return err
		}
	}
	return b.archive.Close()
}
