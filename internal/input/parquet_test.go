package input

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

func parquetOf[T any](rows []T, options ...parquet.WriterOption) string {
	var out bytes.Buffer
	must(0, parquet.Write(&out, rows, options...))
	return out.String()
}

// asParquet writes text under the headings of the first row.
func asParquet(rows [][]string) string {
	columns := parquet.Group{}
	for _, heading := range rows[0] {
		columns[heading] = parquet.Optional(parquet.String())
	}
	var named []map[string]any
	for _, row := range rows[1:] {
		cells := map[string]any{}
		for i, text := range row {
			cells[rows[0][i]] = text
		}
		named = append(named, cells)
	}
	return parquetOf(named, parquet.NewSchema("table", columns))
}

type parquetItem struct {
	Name  *string  `parquet:"name"`
	Codes []string `parquet:"codes,list"`
}

type parquetInvoice struct {
	ID    string           `parquet:"id"`
	Total float64          `parquet:"total"`
	Items []parquetItem    `parquet:"items,list"`
	Old   []int32          `parquet:"old"`
	Stock map[string]int64 `parquet:"stock"`
}

var (
	parquetInvoices = []parquetInvoice{
		{"a", 1.5, []parquetItem{{new("nut"), []string{"p", "q"}}, {nil, nil}, {new(`{"anyOf": ["x", null]}`), []string{"r"}}}, []int32{1, 2}, map[string]int64{"A1": 3}},
		{ID: "total", Total: math.NaN()},
	}
	parquetCodecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw}
)

const parquetRecords = `{"id":"a","values":{"total":1.5,"items":[{"name":"nut","codes":["p","q"]},{"name":null,"codes":[]},` +
	`{"name":{"anyOf":["x",null]},"codes":["r"]}],"old":[1,2],"stock":{"A1":3}}}
	{"id":"total","values":{"total":null,"items":[],"old":[],"stock":{}}}`

func TestParquet(t *testing.T) {
	plain := parquetOf(parquetInvoices)
	type scan struct {
		Image struct {
			Bytes []byte `parquet:"bytes"`
			Path  string `parquet:"path"`
		} `parquet:"image"`
		Truth string `parquet:"ground_truth"`
	}
	donut := scan{Truth: `{"gt_parse": {"total": "41"}}`}
	donut.Image.Bytes = []byte("\x89PNG")
	donut.Image.Path = "r1.jpg"
	examples := []example{
		{about: "nested", name: "-", content: plain, want: parquetRecords, form: "wide Parquet"},
		{about: "in small groups and pages", content: parquetOf(parquetInvoices, parquet.MaxRowsPerRowGroup(1), parquet.PageBufferSize(1)), want: parquetRecords},
		{about: "gzipped", content: gzipped(plain), want: parquetRecords},
		{about: "in a zip", content: zipped(map[string]string{"part-0.parquet": plain}), want: parquetRecords},
		{about: "with images", content: parquetOf([]scan{donut}), opts: Options{IDKey: "image.path"}, notice: `"image.bytes"`, want: `{"id":"r1.jpg","values":{"total":"41"}}`},
		{about: "from pandas", content: string(must(os.ReadFile("testdata/pandas.parquet"))), notice: `"__index_level_0__"`,
			want: `{"id":"7","values":{"price":-12.50,"rate":0.1,"due":"2024-03-15","sent":"2024-03-15T10:30:00","at":"09:05","paid":true,"kind":"bill","big":18446744073709551615,` +
				`"none":null,"vendor":{"anyOf":["Elm",null]},"items":[{"qty":1,"parts":["a"]},{"qty":null,"parts":null}]},"tags":["scan"]}
				{"id":"8","values":{"price":null,"rate":null,"due":null,"sent":"2024-03-16","at":null,"paid":null,"kind":null,"big":0,"none":null,"vendor":null,"items":null},"tags":[]}`},

		{about: "without an id", name: "t.parquet", content: asParquet([][]string{{"x"}, {"id"}}), errs: []string{"t.parquet: the id is missing", `"x"`}},
		{about: "cut short", content: plain[:len(plain)/2], errs: []string{"Parquet file that is damaged"}},
		{about: "with a damaged page", content: strings.ReplaceAll(plain, "nut", "not"), errs: []string{"damaged"}},
		{about: "with a large cell", content: asParquet([][]string{{"id", "x"}, {"a", strings.Repeat("x", 2000)}}),
			opts: Options{Limits: Limits{MaxDocumentBytes: 1000}}, errs: []string{"`maxDocumentSize`"}},
		{about: "that unpacks to too much", content: parquetOf([]parquetInvoice{{ID: strings.Repeat("x", 1<<20)}}, parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("id"), parquet.SkipPageStatistics("id")),
			opts: Options{Limits: Limits{MaxUploadBytes: 100_000}}, errs: []string{"`maxUploadSize`"}},
	}
	type sorted struct {
		ID string `parquet:"id,delta"`
		N  int64  `parquet:"n,optional,delta"`
	}
	var many []sorted
	for i := range int64(300) {
		many = append(many, sorted{fmt.Sprint("invoice-", i), i * i})
	}
	for version := 1; version <= 2; version++ {
		spool := must(upload(t, "-", parquetOf(many, parquet.DataPageVersion(version), parquet.Compression(&parquet.Snappy)), Options{}))
		if got := printed(spool); len(got) != 300 || got[299] != `{"id":"invoice-299","values":{"n":89401}}` {
			t.Errorf("by differences, in version %d: %q", version, got[len(got)-1])
		}
	}
	for _, codec := range parquetCodecs {
		examples = append(examples, example{about: codec.String(), content: parquetOf(parquetInvoices, parquet.Compression(codec)), want: parquetRecords})
	}
	runExamples(t, examples)
}
