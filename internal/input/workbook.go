package input

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

var errDamagedWorkbook = errors.New("it cannot be read: it is not an Excel workbook (.xlsx), or a damaged one")

// workbook is an open xlsx file.
type workbook struct {
	*excelize.File
	parts    map[string]*zip.File // by name in lower case
	date1904 bool
	formats  map[int]cellFormat // by style
}

// readWorkbook reads the first sheet that has a header with an id column, and the later ones that add to it.
func (l *loader) readWorkbook(name string, archive *zip.Reader) (err error) {
	// excelize indexes into parts that a damaged file may lack.
	defer func() {
		if recover() != nil {
			err = errDamagedWorkbook
		}
	}()
	book, err := l.openWorkbook(archive)
	if err != nil {
		return err
	}
	defer book.Close()
	g, err := l.newGathered()
	if err != nil {
		return err
	}
	var headless error
	for _, sheet := range book.GetSheetList() {
		err := l.readSheet(g, book, &table{file: name, sheet: sheet})
		if errors.Is(err, errNoID) || errors.Is(err, errOtherSheet) {
			l.notes.add(sheetsIgnored, sheet)
			if headless == nil && errors.Is(err, errNoID) {
				headless = err
			}
		} else if err != nil {
			return err
		}
	}
	if len(g.tables) == 0 {
		return headless
	}
	return l.assemble(g)
}

var errOtherSheet = errors.New("the sheet is no part of the data")

func (l *loader) readSheet(g *gathered, book *workbook, t *table) error {
	part := book.sheetPart(t.sheet)
	if visible, _ := book.GetSheetVisible(t.sheet); !visible || part == nil {
		return errOtherSheet
	}
	sheet, err := l.openSheet(book, t, part)
	if err != nil {
		return err
	}
	defer sheet.close()
	next, err := l.openTable(t, sheet.next)
	if err != nil {
		return err
	}
	// A later sheet adds documents under the same header, or rows to the documents of a wide one.
	if len(g.tables) > 0 && !slices.EqualFunc(t.headings, g.tables[0].headings, sameName) && (len(t.top.inner) == 0 || g.tables[0].long != nil) {
		return errOtherSheet
	}
	l.notes.add(formRead, t.formName("xlsx"))
	return l.gather(g, t, next)
}

// inMemory is the size above which excelize unpacks a sheet or the shared strings to disk.
const inMemory = 4 << 20

// openWorkbook gives excelize only the parts that hold cells, since it keeps all others in memory.
func (l *loader) openWorkbook(archive *zip.Reader) (*workbook, error) {
	copied, err := os.CreateTemp(l.TempDir, "fieldscore-input-*.xlsx")
	if err != nil {
		return nil, tempFailure(err)
	}
	defer os.Remove(copied.Name())
	defer copied.Close()
	book := &workbook{parts: map[string]*zip.File{}, formats: map[int]cellFormat{}}
	out, held := zip.NewWriter(copied), uint64(0)
	for _, part := range archive.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		if !slices.Contains([]string{".", "_rels", "xl", "xl/_rels", "xl/worksheets"}, path.Dir(name)) || name == "xl/calcchain.xml" {
			continue
		}
		isStrings := name == "xl/sharedstrings.xml"
		if part.UncompressedSize64 <= inMemory || !isStrings && !strings.HasPrefix(name, "xl/worksheets/sheet") {
			if held += part.UncompressedSize64; held > uint64(max(l.Limits.MaxDocumentBytes, DefaultMaxDocumentBytes)) {
				return nil, l.Limits.documentError()
			}
		} else if isStrings {
			if err := l.checkStrings(part); err != nil {
				return nil, err
			}
		}
		book.parts[name] = part
		if err := out.Copy(part); err != nil {
			return nil, errDamagedWorkbook
		}
	}
	if err := out.Close(); err != nil {
		return nil, tempFailure(err)
	}
	book.File, err = excelize.OpenFile(copied.Name(), excelize.Options{
		RawCellValue: true, TmpDir: l.TempDir, UnzipXMLSizeLimit: inMemory, UnzipSizeLimit: max(l.Limits.MaxUploadBytes, inMemory)})
	if err != nil || len(book.GetSheetList()) == 0 {
		if book.File != nil {
			book.Close()
		}
		return nil, errDamagedWorkbook
	}
	properties, _ := book.GetWorkbookProps()
	book.date1904 = properties.Date1904 != nil && *properties.Date1904
	return book, nil
}

// checkStrings refuses shared strings that would not fit in memory: excelize reads each whole, and indexes all.
func (l *loader) checkStrings(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return errDamagedWorkbook
	}
	defer content.Close()
	guard := &documentGuard{Reader: content, limits: l.Limits}
	d := xml.NewDecoder(guard)
	const bytesPerString = 1 << 10 // of the upload limit
	for count := int64(0); l.ctx.Err() == nil; {
		token, err := d.RawToken()
		switch {
		case guard.err != nil:
			return guard.err
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errDamagedWorkbook
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "si" {
			if guard.mark, count = d.InputOffset(), count+1; count > max(l.Limits.MaxUploadBytes, DefaultMaxUploadBytes)/bytesPerString {
				return l.Limits.uploadError()
			}
		}
	}
	return l.ctx.Err()
}

// sheetPart returns the part that holds a sheet's cells, or nil for a sheet that has none, such as a chart.
func (b *workbook) sheetPart(name string) *zip.File {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	stored, _ := b.Pkg.Load("xl/_rels/workbook.xml.rels")
	text, _ := stored.([]byte)
	_ = xml.Unmarshal(text, &links)
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if sheet.Name == name && sheet.ID == link.ID {
				target, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
				if !absolute {
					target = path.Join("xl", target)
				}
				return b.parts[target]
			}
		}
	}
	return nil
}

func columnLetters(column int) string {
	letters, _ := excelize.ColumnNumberToName(column + 1)
	return letters
}
