package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

var twoColumns = []Column{{Name: "a", Label: "A", Width: 10}, {Name: "b", Label: "B", Width: 10}}

func TestSafeCSV(t *testing.T) {
	for _, text := range []string{"=1+1", "+1+1", "-1+1", "-A1", "@SUM(A1)", " =1", `"=1`, "＝1", "'=1", "+49 30 123", "-1e3+cmd|x!A0"} {
		if got := SafeCSV(text); got != "'"+text {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{"", "-", "-5", "+5", "-1,200.50", "-.5", "-1e-3", "-5%", "-$5.00", "-5,00 €", "a=1", "'quoted'", "日本"} {
		if got := SafeCSV(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSafeCSVWhereOtherSeparatorsSplit(t *testing.T) {
	for text, want := range map[string]string{
		"x;=1+1;y": "x;'=1+1;y", "x\t@A1": "x\t'@A1", "\t=1": "\t'=1", "x\r\n+1+1": "x\r\n'+1+1", `x;"=1"`: `x;'"=1"`,
		"=1; =2": "'=1;' =2", "x;-5": "x;'-5", "a;b\tc\nd;": "a;b\tc\nd;",
	} {
		if got := SafeCSV(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestNoSeparatorStartsAFormula(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune("=+-@;,\t\r\n\"' 5x")))
	formula := regexp.MustCompile(`(^|[;\t\r\n])[ "]*[=+@-]`)
	rapid.Check(t, func(t *rapid.T) {
		row := []Cell{Text(text.Draw(t, "a")), Text(text.Draw(t, "b"))}
		var out bytes.Buffer
		if err := WriteCSV(&out, twoColumns, each([][]Cell{row})); err != nil {
			t.Fatal(err)
		}
		if formula.Match(out.Bytes()) {
			t.Fatalf("a cell starts a formula in %q", &out)
		}
		if got, want := strings.ReplaceAll(SafeCSV(row[0].text), "'", ""), strings.ReplaceAll(row[0].text, "'", ""); got != want {
			t.Fatalf("more than apostrophes changed: %q, want %q", got, want)
		}
	})
}

func TestCSV(t *testing.T) {
	var out bytes.Buffer
	rows := [][]Cell{{Text("=1+1"), Decimal(new(-200.0 / 3))}, {Text("a,\"b\"\nc"), Count(-5_000_000_000)}, {Text("-5"), Decimal(nil)}}
	if err := WriteCSV(&out, twoColumns, each(rows)); err != nil {
		t.Fatal(err)
	}
	got, err := csv.NewReader(&out).ReadAll()
	want := [][]string{{"a", "b"}, {"'=1+1", "-66.66666666666667"}, {"a,\"b\"\nc", "-5000000000"}, {"'-5", ""}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func each(rows [][]Cell) func(Rows) error {
	return func(add Rows) error {
		for _, row := range rows {
			if err := add(row...); err != nil {
				return err
			}
		}
		return nil
	}
}

type fataler interface{ Fatal(...any) }

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func workbook(t fataler, maxRows int, rows ...[]Cell) *excelize.File {
	var out bytes.Buffer
	book := NewWorkbook(&out, time.Now())
	book.maxRows = maxRows
	if err := book.Add(Table{Name: "T", Columns: twoColumns, Frozen: 1}, each(rows)); err != nil {
		t.Fatal(err)
	}
	if err := book.Close(); err != nil {
		t.Fatal(err)
	}
	return must(excelize.OpenReader(&out))(t)
}

func TestWorkbookCells(t *testing.T) {
	file := workbook(t, 10, []Cell{Text("=1+1"), Decimal(new(-66.666015625)).In(Poor)})
	if formula, text := must(file.GetCellFormula("T", "A2"))(t), must(file.GetCellValue("T", "A2"))(t); formula != "" || text != "=1+1" {
		t.Errorf("formula %q, text %q", formula, text)
	}
	shown, stored := must(file.GetCellValue("T", "B2"))(t), must(file.GetCellValue("T", "B2", excelize.Options{RawCellValue: true}))(t)
	if kind := must(file.GetCellType("T", "B2"))(t); shown != "-66.67" || stored != "-66.666015625" || kind != excelize.CellTypeUnset {
		t.Errorf("shown %q, stored %q, type %v", shown, stored, kind)
	}
	style := file.Styles.CellXfs.Xf[must(file.GetCellStyle("T", "B2"))(t)]
	if fill := file.Styles.Fills.Fill[*style.FillID].PatternFill.FgColor.RGB; fill != "FF"+colours[Poor].fill {
		t.Errorf("fill %s", fill)
	}
}

func TestWrappedRowsAreTallEnough(t *testing.T) {
	var out bytes.Buffer
	book := NewWorkbook(&out, time.Now())
	table := Table{Name: "T", Prose: true, Columns: []Column{{Label: "Error rate excluding missing", Width: 15}}}
	if err := errors.Join(book.Add(table, each([][]Cell{{Text("One line")}, {Text(strings.Repeat("x", 50))}})), book.Close()); err != nil {
		t.Fatal(err)
	}
	file := must(excelize.OpenReader(&out))(t)
	if height := must(workbook(t, 10, []Cell{Text("a\n\nb")}).GetRowHeight("T", 2))(t); height != 3*lineHeight {
		t.Errorf("a value of three lines is %v points high", height)
	}
	for i, lines := range []float64{3, 1, 4} {
		if height := must(file.GetRowHeight("T", i+1))(t); height != lines*lineHeight {
			t.Errorf("row %d is %v points high, want %v lines", i+1, height, lines)
		}
	}
}

func TestRowsPastTheLimitGoOnInMoreSheets(t *testing.T) {
	for count, want := range map[int][]string{0: {"T"}, 2: {"T"}, 3: {"T", "T 2"}, 5: {"T", "T 2", "T 3"}} {
		var rows [][]Cell
		for i := range count {
			rows = append(rows, []Cell{Count(i)})
		}
		file := workbook(t, 3, rows...)
		if got := file.GetSheetList(); !slices.Equal(got, want) || len(file.GetDefinedName()) != 2*len(want) {
			t.Fatalf("%d rows: sheets %v, filters %v", count, got, file.GetDefinedName())
		}
		numbers := ""
		for _, name := range want {
			got := must(file.GetRows(name))(t)
			if panes := must(file.GetPanes(name))(t); !slices.Equal(got[0], []string{"A", "B"}) || !panes.Freeze || panes.YSplit != 1 {
				t.Errorf("%s: header %v, panes %+v", name, got[0], panes)
			}
			numbers += strings.Join(slices.Concat(got[1:]...), "")
		}
		if numbers != "01234"[:count] {
			t.Errorf("%d rows: got %s", count, numbers)
		}
	}
}

func TestAnyTextReadsBackFromAWorkbook(t *testing.T) {
	pieces := []string{"_x", "0041", "000D", "_", "\x00", "\x1b", "\r", "\n", "\t", " ", "<", "&", "]]>", "\uFFFF", "😀", "é", "=", "'"}
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), 20, 20).Draw(t, "texts")
		var rows [][]Cell
		for _, text := range texts {
			rows = append(rows, []Cell{Text(strings.Join(text, ""))})
		}
		for i, row := range must(workbook(t, 100, rows...).GetRows("T"))(t)[1:] {
			if row[0] != rows[i][0].text {
				t.Fatalf("%q came back as %q", rows[i][0].text, row[0])
			}
		}
	})
}

func TestTextPastTheCellLimitIsCutAndSaysSo(t *testing.T) {
	for _, whole := range []string{strings.Repeat("a", 32767), strings.Repeat("日", 32767)} {
		if fit(whole) != whole {
			t.Error("a text that fits was cut")
		}
	}
	for long, size := range map[string]string{strings.Repeat("a", 32768): "32768", strings.Repeat("😀", 20000): "20000"} {
		got := must(workbook(t, 10, []Cell{Text(long)}).GetCellValue("T", "A2"))(t)
		kept, note, _ := strings.Cut(got, " … ")
		if units := len(utf16.Encode([]rune(got))); units > 32767 || units < 32766 || !strings.HasPrefix(long, kept) || !strings.Contains(note, size) {
			t.Errorf("%d units, ending in %q", units, note)
		}
	}
}
