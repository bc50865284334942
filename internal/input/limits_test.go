package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
)

func joined(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func TestLimits(t *testing.T) {
	document, upload := Options{Limits: Limits{MaxDocumentBytes: 1000}}, Options{Limits: Limits{MaxUploadBytes: 20_000}}
	depth := Options{Limits: Limits{MaxDepth: 3}}
	tooLarge := []string{"1000 B", "`maxDocumentSize`"}
	tooMuch := []string{"`maxUploadSize`"}
	tooDeep := []string{"of 3", "`maxDepth`"}
	long, many := strings.Repeat("x", 1000), joined(2000, `{"id":#,"x":1}`, "\n")
	atLimit := `{"id":"a","values":{"x":"` + long[:972] + `"}}`
	runExamples(t, []example{
		{about: "a document at the limit", content: atLimit + "\r\n", opts: document, want: atLimit},
		{about: "a line", content: `{"id":1,"x":"` + long + `"}`, opts: document, errs: tooLarge},
		{about: "an element", content: `[{"id":1,"x":"` + long + `"}]`, opts: document, errs: tooLarge},
		{about: "a member", content: zipped(map[string]string{"a.json": `"` + long + `"`}), opts: document, errs: tooLarge},
		{about: "a gzipped member", content: zipped(map[string]string{"a.json.gz": gzipped(`"` + long + `"`)}), opts: document, errs: tooLarge},
		{about: "a source", content: zipped(map[string]string{"a.json": "{}", "a.pdf": long + "x"}), opts: document, errs: tooLarge},
		{about: "the lines of a document", content: "id,t[].x\n" + joined(300, "a,#\nb,#", "\n"), opts: document, errs: tooLarge},
		{about: "a cell", content: workbookOf([][]any{{"id", "x"}, {"a", long}}), opts: document, errs: tooLarge},

		{about: "a file", content: many, opts: upload, errs: tooMuch},
		{about: "gzip", content: gzipped(many), opts: upload, errs: tooMuch},
		{about: "a zip", content: zipped(map[string]string{"a.jsonl": many}), opts: upload, errs: tooMuch},
		{about: "gzip in a zip", content: zipped(map[string]string{"a.json.gz": gzipped(strings.Repeat(" ", 30_000))}), opts: upload, errs: tooMuch},
		{about: "a workbook", content: workbookOf([][]any{{"id", "x"}, {"a", strings.Repeat(long, 30)}}), opts: upload, errs: tooMuch},

		{about: "depth at the limit", content: `{"id":"a","d":{"a":[{"b":1}]}}`, opts: Options{ValuesAt: "d", Limits: depth.Limits}, want: `{"id":"a","values":{"a":[{"b":1}]}}`},
		{about: "deep values", content: `{"id":1,"values":{"a":[{"b":{}}]}}`, opts: depth, errs: tooDeep},
		{about: "a deep bare record", content: `{"id":1,"a":[{"b":{}}]}`, opts: depth, errs: tooDeep},
		{about: "a deep answer", content: `{"id":1,"values":"[[[[1]]]]"}`, opts: Options{Role: Predictions, Limits: depth.Limits}, errs: tooDeep},
		{about: "a deep heading", content: "id,a.b.c.d\n1,2\n", opts: depth, errs: tooDeep},
		{about: "a very deep list", content: strings.Repeat("[", 100_000), errs: []string{"`maxDepth`"}},

		{about: "the parts of a response", opts: document, errs: tooLarge, content: joined(20, `{"id":"a","shardInfo":{"shardIndex":#,"shardCount":20}}`, "\n")},
		{about: "text that a response points to", opts: document, errs: tooLarge, content: `{"id":"a","text":"` + long[:300] + `","entities":[` +
			joined(5, `{"type":"t#","textAnchor":{"textSegments":[{"endIndex":300}]}}`, ",") + "]}"},
		{about: "the values of many labels", opts: document, errs: tooLarge,
			content: `{"id":1,"data":{},"annotations":[{"result":[{"value":{"labels":[` + joined(9, `"#"`, ",") + `],"text":[` + joined(9, `"#"`, ",") + "]}}]}]}"},
		{about: "a deep Python literal", content: "id,x\na,[[[['b']]]]\n", opts: depth, errs: tooDeep},
		{about: "a deep label", opts: Options{Limits: Limits{MaxDepth: 6}}, errs: []string{"`maxDepth`"},
			content: `{"id":"a","$schema":"/labels.json","labels":[{"label":"` + strings.Repeat("a/", 10) + `"}]}`},
	})
}

// Each document has a key of its own, so a reader that gave every document every key would need 121 million values.
func TestInventedKeysAreNoFields(t *testing.T) {
	const keys = 11_000
	header := "id," + joined(keys, "k#", ",") + "\n"
	for name, content := range map[string]string{
		"lines":      joined(keys, `{"id":#,"k#":1}`, "\n"),
		"long table": "id,field,value\n" + joined(keys, "#,k#,1", "\n"),
		"wide table": header + joined(keys, "#,1", "\n"),
		"tables":     "id," + joined(keys, "t#[].x", ",") + "\n" + joined(keys, "#,1", "\n"),
		"answers":    joined(keys, `{"id":#,"values":"{\"k#\": 1}"}`, "\n"),
	} {
		spool := must(upload(t, name, content, Options{Role: Predictions, Taxonomy: invoices}))
		for _, r := range records(spool) {
			if r.Values.View().Len() != 1 {
				t.Fatalf("%s: %.100s", name, r.Values.JSON())
			}
		}
	}
}

func TestOnlySeparatorsOutsideQuotesCountAsCells(t *testing.T) {
	commas := strings.Repeat(",", 3<<20)
	if _, err := upload(t, "-", "id,x\na"+commas, Options{}); !fault.Is(err, fault.LimitExceeded) || !strings.Contains(err.Error(), "1,000,000 cells") {
		t.Errorf("got %v", err)
	}
	r := records(must(upload(t, "-", "id,x\na,\"\"\""+commas+`"`, Options{})))[0]
	if got := r.Values.View().Member("x").String(); got != `"`+commas {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestFieldNamesPastThoseRemembered(t *testing.T) {
	const keys = 100_100
	spool := must(upload(t, "-", "id,field,value\n"+joined(keys, "a,k#,#", "\n"), predicted))
	values := records(spool)[0].Values.View()
	if values.Len() != keys || values.Member("k100099").String() != "100099" {
		t.Errorf("%d values, the last %q", values.Len(), values.Member("k100099"))
	}
}

// TestBombs reads small files that unpack to one huge document, and bounds what that allocates.
func TestBombs(t *testing.T) {
	const size = 48 << 20
	filler, megabyte := strings.Repeat("x", size), gzipped(strings.Repeat("x", 1<<20))
	endless := func(start string) string { return gzipped(start) + strings.Repeat(megabyte, size>>20) }
	book := workbookOf([][]any{{"id", "x"}, {"a", "text"}})
	for name, content := range map[string]string{
		"lines":          endless(two + "\n" + `{"id":"`),
		"list":           endless(`[{"id":"`),
		"CSV":            endless("id,x\na,\""),
		"zip":            zipped(map[string]string{"a.json": filler}),
		"shared strings": editPart(book, "xl/sharedStrings.xml", ">text<", ">"+filler+"<"),
		"sheet":          editPart(book, "xl/worksheets/sheet1.xml", "</row></sheetData>", "<c t=\"str\"><v>"+filler+"</v></c></row></sheetData>"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := upload(t, name, content, Options{Limits: Limits{MaxDocumentBytes: 1 << 20}})
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !fault.Is(err, fault.LimitExceeded) || allocated > size/2 {
			t.Errorf("%s: %d MiB allocated, and %v", name, allocated>>20, err)
		}
	}
}

func TestVisitAndProgress(t *testing.T) {
	content := joined(40_000, `{"id":#,"x":#}`, "\n") + "\n" + `{"id":7,"x":7}`
	var visited atomic.Int64
	var done, total int64
	spool := must(upload(t, "t.jsonl", content, Options{
		Progress: func(d, all int64) {
			if d < done {
				t.Errorf("progress fell from %d to %d", done, d)
			}
			done, total = d, all
		},
	}))
	err := spool.Visit(t.Context(), func() func(*record.Record) {
		return func(r *record.Record) {
			if string(r.Values.JSON()) == `{"x":`+r.ID+`}` {
				visited.Add(1)
			}
		}
	})
	if err != nil || visited.Load() != 40_000 || done != total || total != int64(len(content)) {
		t.Errorf("visited %d, with progress %d of %d", visited.Load(), done, total)
	}
	for i := range spool.Len() {
		if at, found := spool.Find(fmt.Sprint(i)); !found || at != i || spool.ID(i) != fmt.Sprint(i) {
			t.Fatalf("document %d is at %d", i, at)
		}
	}
}

func TestCancel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	must(0, os.WriteFile(path, []byte(joined(100_000, `{"id":#}`, "\n")), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Load(ctx, path, Options{Progress: func(int64, int64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSpoolFromManyGoroutines(t *testing.T) {
	spool := must(NewSpool(t.TempDir()))
	defer spool.Close()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var got record.Record
			reader := spool.Reader()
			for i := range 1000 {
				r := record.Record{ID: fmt.Sprint(i), Text: strings.Repeat("x", i)}
				must(0, spool.Add(&r))
				at, _ := spool.Find(r.ID)
				if _, err := reader.Read(at, &got); err != nil || got.ID != r.ID || got.Text != r.Text {
					t.Errorf("document %d reads as %s: %v", i, got.ID, err)
				}
			}
		})
	}
	group.Wait()
	if err := spool.Add(&record.Record{ID: "1"}); spool.Len() != 1000 || !fault.Is(err, fault.BadInput) {
		t.Errorf("%d documents, and %v", spool.Len(), err)
	}
}

func TestReaderInAnyOrder(t *testing.T) {
	const documents = 500
	random := rand.New(rand.NewPCG(1, 2))
	spool := must(NewSpool(t.TempDir()))
	defer spool.Close()
	var want [][]byte
	for i := range documents {
		r := record.Record{ID: fmt.Sprint(i), Text: strings.Repeat(fmt.Sprint(i), random.IntN(1<<random.IntN(17)))}
		must(0, spool.Add(&r))
		want = append(want, r.Pack(nil))
	}
	reader, i := spool.Reader(), 0
	for range 20 * documents {
		var got record.Record
		if packed := must(reader.Read(i, &got)); !bytes.Equal(packed, want[i]) || got.ID != fmt.Sprint(i) {
			t.Fatalf("document %d reads as %s", i, got.ID)
		}
		steps := []int{0, 1, 1, 1, 1, 1, 2, documents - 1, random.IntN(documents)}
		i = (i + steps[random.IntN(len(steps))]) % documents
	}
}
