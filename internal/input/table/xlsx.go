package table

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

	"github.com/fieldscore/fieldscore/internal/input/reading"
)

var errDamagedWorkbook = errors.New("it cannot be read: it is not an Excel workbook (.xlsx), or a damaged one")

// workbook is an open xlsx file.
type workbook struct {
	*excelize.File
	limits   reading.Limits
	parts    map[string]*zip.File // by name in lower case
	date1904 bool
	formats  map[int]cellFormat // by style
}

// inMemory is the size above which excelize unpacks a worksheet or the shared strings to disk.
const inMemory = 4 << 20

func (r *Reader) openWorkbook(archive *zip.Reader) (*workbook, error) {
	copied, err := os.CreateTemp(r.TempDir, "fieldscore-input-*.xlsx")
	if err != nil {
		return nil, reading.TempFailure(err)
	}
	defer os.Remove(copied.Name())
	defer copied.Close()
	book := &workbook{limits: r.Limits, formats: map[int]cellFormat{}}
	book.parts, err = r.copyCellParts(copied, archive)
	if err != nil {
		return nil, err
	}
	book.File, err = excelize.OpenFile(copied.Name(), excelize.Options{
		RawCellValue:      true,
		TmpDir:            r.TempDir,
		UnzipXMLSizeLimit: inMemory,
		UnzipSizeLimit:    max(r.Limits.MaxUploadBytes, inMemory),
	})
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

var cellFolders = []string{".", "_rels", "xl", "xl/_rels", "xl/worksheets"}

// copyCellParts writes a workbook with only the parts that cells need, since excelize keeps all others in memory.
func (r *Reader) copyCellParts(to io.Writer, archive *zip.Reader) (map[string]*zip.File, error) {
	parts := map[string]*zip.File{}
	out := zip.NewWriter(to)
	var held uint64
	for _, part := range archive.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		if !slices.Contains(cellFolders, path.Dir(name)) || name == "xl/calcchain.xml" {
			continue
		}
		large := part.UncompressedSize64 > inMemory
		switch {
		case large && name == "xl/sharedstrings.xml":
			if err := r.checkStrings(part); err != nil {
				return nil, err
			}
		case large && strings.HasPrefix(name, "xl/worksheets/sheet"):
		default:
			held += part.UncompressedSize64
		}
		if held > uint64(max(r.Limits.MaxDocumentBytes, reading.DefaultMaxDocumentBytes)) {
			return nil, r.Limits.DocumentError()
		}
		parts[name] = part
		if err := out.Copy(part); err != nil {
			return nil, errDamagedWorkbook
		}
	}
	return parts, reading.TempFailure(out.Close())
}

// checkStrings refuses shared strings that would not fit in memory: excelize reads each whole, and indexes all.
func (r *Reader) checkStrings(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return errDamagedWorkbook
	}
	defer content.Close()
	guard := &reading.Guard{Reader: content, Limits: r.Limits}
	d := xml.NewDecoder(guard)
	const bytesPerString = 1 << 10 // of the upload limit
	allowed := max(r.Limits.MaxUploadBytes, reading.DefaultMaxUploadBytes) / bytesPerString
	for r.ctx.Err() == nil {
		token, err := d.RawToken()
		switch {
		case guard.Err != nil:
			return guard.Err
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errDamagedWorkbook
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "si" {
			guard.Mark = d.InputOffset()
			allowed--
		}
		if allowed < 0 {
			return r.Limits.UploadError()
		}
	}
	return r.ctx.Err()
}

// cellPart returns the part that holds a worksheet's cells, or nil for a tab that has none, such as a chart.
func (b *workbook) cellPart(sheetName string) *zip.File {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	stored, _ := b.Pkg.Load("xl/_rels/workbook.xml.rels")
	text, _ := stored.([]byte)
	_ = xml.Unmarshal(text, &links)
	for _, tab := range b.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if tab.Name != sheetName || tab.ID != link.ID {
				continue
			}
			target, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
			if !absolute {
				target = path.Join("xl", target)
			}
			return b.parts[target]
		}
	}
	return nil
}
