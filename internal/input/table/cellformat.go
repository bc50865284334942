package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// read returns a cell's value as its user sees it, but not rounded.
func (b *workbook) read(c cellMarkup, text string) (record.Scalar, error) {
	switch {
	case c.kind == "e":
		return record.Scalar{}, fmt.Errorf("the cell has the error %s; give it a value or clear it", reading.Quote(text))
	case c.formula && text == "" && c.kind != "str":
		return record.Scalar{}, errors.New("the cell has a formula that was never calculated; open the workbook in a spreadsheet and save it")
	case c.kind == "b":
		return record.BoolScalar(text == "1" || text == "true"), nil
	case c.kind != "" && c.kind != "n":
		return record.TextScalar(text), nil
	}
	n, isNumber := parseFinite(text)
	if !isNumber {
		return record.TextScalar(text), nil
	}
	format := b.format(c.style)
	if format.date && n >= 0 {
		moment, err := excelize.ExcelDateToTime(n, b.date1904)
		if err == nil && format.timeOnly && n < 1 {
			return timeOfDay(moment.Round(time.Second)), nil
		}
		if err == nil {
			return dateOrMoment(moment.Round(time.Second)), nil
		}
	}
	if format.percent {
		return record.TextScalar(string(reading.Amount(asPercent(n), "").Text) + "%"), nil
	}
	return format.number(n, text), nil
}

func parseFinite(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func timeOfDay(moment time.Time) record.Scalar {
	return record.TextScalar(strings.TrimSuffix(moment.Format(time.TimeOnly), ":00"))
}

// dateOrMoment leaves out a time of midnight, which is how spreadsheets and data frames keep a date.
func dateOrMoment(moment time.Time) record.Scalar {
	if moment.Equal(moment.Truncate(24 * time.Hour)) {
		return record.TextScalar(moment.Format(time.DateOnly))
	}
	return record.TextScalar(moment.Format("2006-01-02T15:04:05"))
}

// shownDigits is how many digits of a number a spreadsheet shows at most.
const shownDigits = 15

func rounded(n float64, digits int) float64 {
	result, err := strconv.ParseFloat(strconv.FormatFloat(n, 'e', digits-1, 64), 64)
	if err != nil {
		return n
	}
	return result
}

// asPercent multiplies by 100, so that 0.07 gives 7 and not 7.000000000000001.
func asPercent(share float64) []byte {
	return strconv.AppendFloat(nil, rounded(share*100, shownDigits), 'f', -1, 64)
}

// asShown returns the number that a spreadsheet shows, if that is free of binary noise, as 0.3 is for 0.1+0.2.
// Otherwise it keeps all digits, as JSON would: by them matching tells noise from a long number.
func asShown(n float64) float64 {
	const cleanDigits = 12
	shown := rounded(n, shownDigits)
	if shown == rounded(n, cleanDigits) {
		return shown
	}
	return n
}

// cellFormat is what a number format says about the meaning of a number.
type cellFormat struct {
	date, timeOnly, percent bool
	decimals                int // shown even when they are zeros
	width                   int // of a code with leading zeros
}

// number writes the number that a cell stores as text.
func (f cellFormat) number(n float64, text string) record.Scalar {
	if strings.Trim(text, "0123456789") != "" || text[0] == '0' {
		text = strconv.FormatFloat(asShown(n), 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if len(fraction) < f.decimals {
		text = whole + "." + fraction + strings.Repeat("0", f.decimals-len(fraction))
	}
	if len(text) < f.width && n >= 0 {
		return record.TextScalar(strings.Repeat("0", f.width-len(text)) + text)
	}
	return record.Scalar{Kind: record.Number, Text: []byte(text)}
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general|e[+-])`)
	formatDecimals = regexp.MustCompile(`\.(0+)`)
	// builtInFormats stand for those that a file names by number only, as far as cellFormat tells them apart.
	builtInFormats = []struct {
		first, last int
		code        string
	}{
		{2, 2, "0.00"}, {4, 4, "0.00"}, {7, 8, "0.00"}, {9, 10, "0%"}, {14, 17, "d"}, {18, 21, "h"}, {22, 22, "d"},
		{27, 31, "d"}, {32, 33, "h"}, {34, 36, "d"}, {39, 40, "0.00"}, {43, 44, "0.00"}, {45, 47, "h"}, {50, 58, "d"},
	}
)

func (b *workbook) format(style int) cellFormat {
	format, known := b.formats[style]
	if known || b.Styles == nil || b.Styles.CellXfs == nil || style < 0 || style >= len(b.Styles.CellXfs.Xf) {
		return format
	}
	code := strings.ToLower(formatLiterals.ReplaceAllString(b.formatCode(style), ""))
	code, _, _ = strings.Cut(code, ";")
	format = cellFormat{
		date:     strings.ContainsAny(code, "ymdhs"),
		timeOnly: !strings.ContainsAny(code, "yd"),
		percent:  strings.Contains(code, "%"),
	}
	zeros := formatDecimals.FindStringSubmatch(code)
	if zeros != nil {
		format.decimals = len(zeros[1])
	}
	if strings.Trim(code, "0") == "" {
		format.width = len(code)
	}
	b.formats[style] = format
	return format
}

func (b *workbook) formatCode(style int) string {
	id := b.Styles.CellXfs.Xf[style].NumFmtID
	if id == nil {
		return ""
	}
	if b.Styles.NumFmts != nil {
		for _, f := range b.Styles.NumFmts.NumFmt {
			if f.NumFmtID == *id {
				return f.FormatCode
			}
		}
	}
	for _, f := range builtInFormats {
		if f.first <= *id && *id <= f.last {
			return f.code
		}
	}
	return ""
}
