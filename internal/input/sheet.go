package input

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/record"
)

// sheet reads the lines of a sheet. Excelize streams the text of cells, but neither their types nor their styles,
// which tell 45000 from a date; those come from the attributes in the same XML, read in step.
type sheet struct {
	book    *workbook
	table   *table
	rows    *excelize.Rows
	reached int // the row that rows is at

	content io.Closer
	guard   *documentGuard
	markup  *xml.Decoder
	number  int
	cells   []cellMarkup
	line    line
}

type cellMarkup struct {
	column, style int
	kind          string
	formula       bool
}

func (l *loader) openSheet(book *workbook, t *table, part *zip.File) (*sheet, error) {
	content, err := part.Open()
	if err != nil {
		return nil, errDamagedWorkbook
	}
	rows, err := book.Rows(t.sheet)
	if err != nil {
		content.Close()
		return nil, errDamagedWorkbook
	}
	// Markup takes several times the space of the values that it holds.
	const markupFactor = 2
	guard := &documentGuard{Reader: content, limits: l.Limits, slack: l.Limits.MaxDocumentBytes * (markupFactor - 1)}
	return &sheet{book: book, table: t, rows: rows, content: content, guard: guard, markup: xml.NewDecoder(guard)}, nil
}

func (s *sheet) close() {
	s.rows.Close()
	s.content.Close()
}

// nextMarkup reads the attributes of the next row's cells.
func (s *sheet) nextMarkup() error {
	s.cells = s.cells[:0]
	for {
		token, err := s.markup.Token()
		switch {
		case s.guard.err != nil:
			return s.guard.err
		case errors.Is(err, io.EOF):
			return io.EOF
		case err != nil:
			return errDamagedWorkbook
		}
		switch t := token.(type) {
		case xml.EndElement:
			switch t.Name.Local {
			case "row":
				s.guard.mark = s.markup.InputOffset()
				return nil
			case "sheetData":
				return io.EOF
			}
		case xml.StartElement:
			if err := s.start(t); err != nil {
				return errDamagedWorkbook
			}
		}
	}
}

func (s *sheet) start(element xml.StartElement) (err error) {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	switch last := len(s.cells) - 1; element.Name.Local {
	case "row":
		number, _ := strconv.Atoi(attribute("r"))
		if number = cmp.Or(number, s.number+1); number <= s.number || number > excelize.TotalRows {
			return errDamagedWorkbook
		}
		s.number = number
	case "c":
		c := cellMarkup{kind: attribute("t")}
		c.style, _ = strconv.Atoi(attribute("s"))
		if name := attribute("r"); name != "" {
			c.column, _, err = excelize.CellNameToCoordinates(name)
			c.column--
		} else if last >= 0 {
			c.column = s.cells[last].column + 1
		}
		if c.column >= excelize.MaxColumns || last >= 0 && c.column <= s.cells[last].column {
			return errDamagedWorkbook
		}
		s.cells = append(s.cells, c)
	case "f":
		if last >= 0 {
			s.cells[last].formula = true
		}
	}
	return err
}

// next is a lineReader.
func (s *sheet) next() (line, error) {
	for {
		if err := s.nextMarkup(); err != nil {
			return line{}, err
		}
		for ; s.reached < s.number; s.reached++ {
			if !s.rows.Next() {
				return line{}, errDamagedWorkbook
			}
		}
		texts, err := s.rows.Columns()
		if err != nil {
			return line{}, errDamagedWorkbook
		}
		s.line = line{s.number, append(s.line.cells[:0], make([]scalar, len(texts))...)}
		for _, c := range s.cells {
			if c.column >= len(texts) {
				break
			}
			if s.line.cells[c.column], err = s.book.read(c, texts[c.column]); err != nil {
				return line{}, s.table.place(s.line, c.column, "").wrap(err)
			}
		}
		if s.line.filled() > 0 {
			return s.line, nil
		}
	}
}

// read returns a cell's value as its user sees it, but not rounded.
func (b *workbook) read(c cellMarkup, text string) (scalar, error) {
	switch {
	case c.kind == "e":
		return scalar{}, fmt.Errorf("the cell has the error %s; give it a value or clear it", quote(text))
	case c.formula && text == "" && c.kind != "str":
		return scalar{}, errors.New("the cell has a formula that was never calculated; open the workbook in a spreadsheet and save it")
	case c.kind == "b":
		return boolValue(text == "1" || text == "true"), nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if isNumber := err == nil && !math.IsNaN(n) && !math.IsInf(n, 0); !isNumber || c.kind != "" && c.kind != "n" {
		return textValue(text), nil
	}
	format := b.format(c.style)
	if format.date && n >= 0 {
		if moment, err := excelize.ExcelDateToTime(n, b.date1904); err == nil {
			switch moment = moment.Round(time.Second); {
			case format.timeOnly && n < 1:
				return textValue(strings.TrimSuffix(moment.Format(time.TimeOnly), ":00")), nil
			case moment.Equal(moment.Truncate(24 * time.Hour)):
				return textValue(moment.Format(time.DateOnly)), nil
			}
			return textValue(moment.Format("2006-01-02T15:04:05")), nil
		}
	}
	if format.percent {
		return textValue(string(amount([]byte(decimal(n*100)), "").text) + "%"), nil
	}
	if strings.Trim(text, "0123456789") != "" || text[0] == '0' {
		text = decimal(n)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(fraction) < format.decimals {
		text = whole + "." + fraction + strings.Repeat("0", format.decimals-len(fraction))
	}
	if len(text) < format.width && n >= 0 {
		return textValue(strings.Repeat("0", format.width-len(text)) + text), nil
	}
	return scalar{record.Number, []byte(text)}, nil
}

// decimal writes a number with the 15 digits that a spreadsheet keeps, which drops binary noise.
func decimal(n float64) string {
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64); err == nil {
		n = rounded
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// cellFormat is what a number format says about the meaning of a number.
type cellFormat struct {
	date, timeOnly, percent bool
	decimals                int // shown even when they are zeros
	width                   int // of a code with leading zeros
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general|e[+-])`)
	formatDecimals = regexp.MustCompile(`\.(0+)`)
	// builtInFormats stand for those that a file names by number only, as far as cellFormat tells them apart.
	builtInFormats = []struct {
		first, last int
		code        string
	}{{2, 2, "0.00"}, {4, 4, "0.00"}, {7, 8, "0.00"}, {9, 10, "0%"}, {14, 17, "d"}, {18, 21, "h"}, {22, 22, "d"}, {27, 31, "d"}, {32, 33, "h"},
		{34, 36, "d"}, {39, 40, "0.00"}, {43, 44, "0.00"}, {45, 47, "h"}, {50, 58, "d"}}
)

func (b *workbook) format(style int) cellFormat {
	format, known := b.formats[style]
	if known || b.Styles == nil || b.Styles.CellXfs == nil || style < 0 || style >= len(b.Styles.CellXfs.Xf) {
		return format
	}
	code := ""
	if id := b.Styles.CellXfs.Xf[style].NumFmtID; id != nil {
		for _, f := range builtInFormats {
			if f.first <= *id && *id <= f.last {
				code = f.code
			}
		}
		if b.Styles.NumFmts != nil {
			for _, f := range b.Styles.NumFmts.NumFmt {
				if f.NumFmtID == *id {
					code = f.FormatCode
				}
			}
		}
	}
	code, _, _ = strings.Cut(strings.ToLower(formatLiterals.ReplaceAllString(code, "")), ";")
	format = cellFormat{date: strings.ContainsAny(code, "ymdhs"), timeOnly: !strings.ContainsAny(code, "yd"), percent: strings.Contains(code, "%")}
	if m := formatDecimals.FindStringSubmatch(code); m != nil {
		format.decimals = len(m[1])
	}
	if strings.Trim(code, "0") == "" {
		format.width = len(code)
	}
	b.formats[style] = format
	return format
}
