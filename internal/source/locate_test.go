package source

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/dustin/go-humanize"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
	"github.com/fieldscore/fieldscore/internal/record"
)

// cellOf returns the field "f" of a rule in YAML, with a value in JSON.
func cellOf(t *testing.T, rule, wanted string) Cell {
	ix := indexOf(t, "t.yaml", []byte("fields: [{name: f, type: "+rule+"}]"))
	return Cell{Index: ix, Field: ix.Fields[0], Value: must(record.FromJSON([]byte(wanted)))}
}

// bracketed returns a text with brackets around some marks.
func bracketed(text string, marks []Mark) string {
	units := utf16.Encode([]rune(text))
	var out []uint16
	for i := 0; i <= len(units); i++ {
		for _, m := range marks {
			if *m.End == i {
				out = append(out, ']')
			}
			if *m.Start == i {
				out = append(out, '[')
			}
		}
		out = append(out, units[i:min(i+1, len(units))]...)
	}
	return string(utf16.Decode(out))
}

var unbracketed = strings.NewReplacer("[", "", "]", "").Replace

func TestAValueIsFoundAsPeopleWriteIt(t *testing.T) {
	for _, c := range [][3]string{
		{"text", `"Müller & Co."`, "😀 [MULLER\n&co.], Müller & Company"},
		{"text", `"office"`, "[oﬃce] offices backoffice"},
		{"text", `"Straße 5"`, "[STRASSE 5], Straße 51, Straße 5.1"},
		{"text", `"DE89370400"`, "IBAN [DE89 3704 00]"},
		{"text", `"15"`, "1 5 1.5 150 A15 15,20 [15]."},
		{"text", `"東京都"`, "住所は[東京都]大田区"},
		{"text", `"$"`, "[$]5"},
		{"text", `"2024-03-05"`, "on [5 March 2024]"},
		{"text", `["a1", {"anyOf": ["b2", null, "c3"]}]`, "[c3] [a1] d4 [b2]"},
		{"text", `null`, "null"},
		{"text, remove: ['^INV-']", `"INV-77"`, "No. [77]"},
		{"choice, choices: [{value: USD, aliases: [US dollar]}, EUR]", `"usd"`, "[US Dollar] EUR [USD]"},
		{"boolean", `true`, "[Yes] no"},
		{"money", `1234.5`, "$[1,234.50] [1.234,50] € [1 234,50] [EUR1234.5] 11,234.50 1234.56 -1234.50 X1234.5"},
		{"money", `-12`, "12 [-12.00] [(12)] [12.00-] [-$12] Total - 12, A-12"},
		{"money, tolerance: 1", `"€12"`, "Total - [12], 12.01, ....[12]"},
		{"money", `5000000`, "[5 million]"},
		{"number", `12`, "2024-12-01 12:30 1/12 112 12.5 0.12 [12kg] [12]. [12.0]"},
		{"number", `0.5`, "[.5] [0,50] 5"},
		{"number", `1234`, "[1.234] [1,234]"},
		{"number, decimalSeparator: '.'", `1234`, "1.234 and [1,234]"},
		{"number", `"about ten"`, "[About ten]"},
		{"date", `"2024-03-05"`, "[March 5th, 2024]; [05.03.2024]; [3/5/24]; [5\nMar 2024]; [2024年3月5日]に; 15.03.2024; 05.03.20245; [2024-03-05T10:00:00Z]"},
		{"date, dateOrder: DMY", `"2024-03-05"`, "[05/03/2024]; 03/05/2024"},
	} {
		text := unbracketed(c[2])
		found := must(Locate(t.Context(), nil, text, cellOf(t, c[0], c[1])))
		if got := bracketed(text, found.Marks); got != c[2] || !found.Searchable {
			t.Errorf("%s as %s:\n got %q\nwant %q", c[1], c[0], got, c[2])
		}
	}
}

func TestTheCommasOfACSVEndItsNumbers(t *testing.T) {
	const want = "a,b,c\n1,[234],\"1,234\""
	found := must(Locate(t.Context(), fileOf("a.csv", []byte(unbracketed(want))), "", cellOf(t, "number", "234")))
	if got := bracketed(unbracketed(want), found.Marks); got != want {
		t.Errorf("got %q", got)
	}
}

func TestRandomFiguresAreFoundInAnySpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		amount := float64(1+random.IntN(1e8)) / 100
		day := time.Date(2001, 1, 1+random.IntN(9000), 0, 0, 0, 0, time.UTC)
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		printed := humanize.FormatFloat(pick("#,###.##", "#.###,##", "#\u202f###,##", "#'###.##", "####.##"), amount)
		dated := day.Format(pick("2 January 2006", "Jan 2, 2006", "02.01.2006", "1/2/2006", "02-Jan-06", time.DateOnly))
		for _, c := range [][3]string{
			{"money", fmt.Sprint(amount), fmt.Sprintf("Sum: [%s]; 9%[1]s; %[1]s9", printed)},
			{"date", day.Format(`"2006-01-02"`), fmt.Sprintf("Due [%s]; %[1]s9", dated)},
		} {
			text := unbracketed(c[2])
			if got := bracketed(text, must(Locate(t.Context(), nil, text, cellOf(t, c[0], c[1]))).Marks); got != c[2] {
				t.Errorf("%s: got %q", c[1], got)
			}
		}
	}
}

func TestTheLikeliestComesFirst(t *testing.T) {
	ix := indexOf(t, "t.yaml", []byte(`
fields: [{name: subtotal, type: money}, {name: amountDue, type: money}]
groups: [{name: items, repeating: true, fields: [{name: name, type: text}, {name: ordered, type: number}, {name: sent, type: number}]}]`))
	annotation := must(record.FromJSON([]byte(`{"subtotal": 7, "amountDue": 7, "items": [
		{"name": "Nut", "ordered": 7, "sent": 2}, {"name": "Bolt", "ordered": 7, "sent": 7}, {"name": "Nut", "ordered": 7, "sent": 2}]}`)))
	const text = "Nut x 7 x 2\nBolt x 7 x 7\nNut x 7 x 2\nSubtotal 7.00\nAmount due 7.00"
	for _, file := range []*record.Source{
		fileOf("a.txt", []byte(text)), fileOf("a.pdf", pdftest.New(text)),
		onePage("/Rotate 90", "BT /F 14 Tf 20 TL 50 750 Td ("+strings.ReplaceAll(text, "\n", ")Tj T*(")+")Tj ET"),
	} {
		// Without clues, the marks are in the order of the text.
		all := must(Locate(t.Context(), file, "", cellOf(t, "number", "7"))).Marks
		for want, c := range []struct {
			path string
			rows []int
		}{{"items.ordered", []int{0}}, {"items.ordered", []int{1}}, {"items.sent", []int{1}}, {"items.ordered", []int{2}}, {"subtotal", nil}, {"amountDue", nil}} {
			marks := must(Locate(t.Context(), file, "", Cell{Index: ix, Annotation: annotation, Field: ix.FieldAt(c.path), Rows: c.rows})).Marks
			if len(marks) != 6 || !reflect.DeepEqual(marks[0], all[want]) {
				t.Errorf("%s %v in %s: %d marks, and the first is not number %d", c.path, c.rows, file.Name, len(marks), want)
			}
		}
	}
}

// inkOf returns the box around what is dark in a page's image, and the image's size.
func inkOf(t *testing.T, file *record.Source, page int) (Box, image.Point) {
	drawn, _, err := image.Decode(bytes.NewReader(must(PageImage(t.Context(), file, page, 800)).Data))
	if err != nil {
		t.Fatal(err)
	}
	var ink image.Rectangle
	size := drawn.Bounds().Size()
	for i := range size.X * size.Y {
		at := image.Pt(i%size.X, i/size.X)
		if red, _, _, _ := drawn.At(at.X, at.Y).RGBA(); red < 0x8000 {
			ink = ink.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
		}
	}
	share := func(part, whole int) float64 { return float64(part) / float64(whole) }
	return Box{share(ink.Min.X, size.X), share(ink.Min.Y, size.Y), share(ink.Dx(), size.X), share(ink.Dy(), size.Y)}, size
}

var roughly = cmpopts.EquateApprox(0, 0.01)

func TestABoxCoversItsInkOnTurnedAndCroppedPages(t *testing.T) {
	for _, crop := range []string{"", "/CropBox[100 300 500 600]"} {
		for _, turn := range []int{0, 90, 180, 270} {
			file := onePage(fmt.Sprint(crop, "/Rotate ", turn), "BT /F 20 Tf 150 500 Td (Initech Ltd)Tj 0 900 Td (Initech Ltd)Tj ET")
			ink, size := inkOf(t, file, 1)
			want := []Mark{{Page: new(1), Boxes: []Box{ink}}}
			if diff := cmp.Diff(want, must(Locate(t.Context(), file, "", cellOf(t, "text", `"initech ltd"`))).Marks, roughly); diff != "" {
				t.Errorf("%s turned by %d:\n%s", crop, turn, diff)
			}
			if page := must(Pages(t.Context(), file))[0]; !cmp.Equal(page.Width/page.Height, float64(size.X)/float64(size.Y), roughly) {
				t.Errorf("%s turned by %d is %v, and its image %v", crop, turn, page, size)
			}
		}
	}
}

func TestMarksInAPDF(t *testing.T) {
	cells := onePage("", "BT /F 10 Tf 50 700 Td (12)Tj 40 0 Td (345)Tj 40 0 Td (67 890)Tj ET")
	form := onePage("/Annots[5 0 R]", "", "<</Type/Annot/Subtype/Widget/FT/Tx/T(sum)/V(1,200.00)/Rect[60 400 360 480]>>")
	for _, c := range []struct {
		file         *record.Source
		rule, wanted string
		page, boxes  int
	}{
		{fileOf("a.pdf", pdftest.New("Cover", "Canal Wharf,\nLeeds")), "text", `"Canal Wharf Leeds"`, 2, 2},
		{fileOf("a.pdf", pdftest.New("a docu-\nment")), "text", `"document"`, 1, 2},
		{cells, "number", "345", 1, 1}, {cells, "number", "12345", 0, 0}, {cells, "number", "67890", 1, 1}, {cells, "number", "890", 0, 0},
		{form, "money", "1200", 1, 1},
	} {
		marks := must(Locate(t.Context(), c.file, "", cellOf(t, c.rule, c.wanted))).Marks
		if len(marks) != min(c.page, 1) || c.page > 0 && (*marks[0].Page != c.page || len(marks[0].Boxes) != c.boxes) {
			t.Errorf("%s: got %+v", c.wanted, marks)
		}
	}
	if diff := cmp.Diff([]Box{{0.1, 0.4, 0.5, 0.1}}, must(Locate(t.Context(), form, "", cellOf(t, "money", "1200"))).Marks[0].Boxes, roughly); diff != "" {
		t.Error(diff)
	}
}

func TestNotFoundMeansSomethingOnlyIfAllWasSearched(t *testing.T) {
	scan := fileOf("a.pdf", pdftest.New(""))
	for name, c := range map[string]struct {
		file       *record.Source
		text, rule string
		want       bool
	}{
		"a PDF":                {fileOf("a.pdf", pdftest.New("Total", "")), "", "text", true},
		"a scan":               {scan, "", "text", false},
		"a scan with its text": {scan, "Total", "text", true},
		"scans behind a cover": {fileOf("a.pdf", pdftest.New("Cover", "", "")), "", "text", false},
		"an image":             {fileOf("a.png", nil), "", "text", false},
		"nothing":              {nil, "", "text", false},
		"a long text":          {fileOf("a.txt", bytes.Repeat([]byte("a "), maxTextBytes)), "", "text", false},
		"a boolean":            {nil, "Total", "boolean", false},
	} {
		if found := must(Locate(t.Context(), c.file, c.text, cellOf(t, c.rule, `"true"`))); found.Searchable != c.want || len(found.Marks) > 0 {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestMarksAndCharactersAreLimited(t *testing.T) {
	crowded := onePage("", "BT /F 1 Tf 2 TL 5 790 Td "+strings.Repeat("("+strings.Repeat("abcd ", 200)+")' ", 210)+"ET")
	if _, err := Locate(t.Context(), crowded, "", cellOf(t, "number", "7")); err == nil || !strings.Contains(err.Error(), "more than 200,000 characters") {
		t.Errorf("got %v", err)
	}
	if found := must(Locate(t.Context(), nil, strings.Repeat("7; ", 5000), cellOf(t, "number", "7"))); len(found.Marks) != maxMarks {
		t.Errorf("%d marks", len(found.Marks))
	}
}
