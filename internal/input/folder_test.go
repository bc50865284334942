package input

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// inFolderAndZip runs a test on the files as a folder and as a zip, which must behave alike.
func inFolderAndZip(t *testing.T, files map[string]string, opts Options, test func(*testing.T, *Spool, error)) {
	t.Run("folder", func(t *testing.T) {
		spool, err := Load(t.Context(), writeFolder(t, files), opts)
		t.Cleanup(func() { spool.Close() })
		test(t, spool, err)
	})
	t.Run("zip", func(t *testing.T) {
		spool, err := upload(t, "labels", zipped(files), opts)
		test(t, spool, err)
	})
}

func TestFolders(t *testing.T) {
	type files = map[string]string
	for _, c := range []struct {
		files
		example
	}{
		{files{
			"a.json": `{"x":1}`, "deep/er/b.JSON": `[{"id":1,"x":2}]`, "c.json.gz": gzipped(reading.ByteOrderMark + `{"values":{"x":3},"tags":["t"]}`),
			"d.json": `{"id":"own","values":{}}`, "e.json": "```json\n{\"x\":5}\n```\n", "same/a.json": `{"id": "a", "x": 1}`,
			".hidden.json": "?", ".git/x.json": "?", "__MACOSX/._a.json": "?", "~$a.xlsx": "?", "LICENSE": "",
		}, example{about: "every kind of file", form: "folder", notice: `"LICENSE"`, want: `{"id":"a","values":{"x":1}}
			{"id":"c","values":{"x":3},"tags":["t"]}
			{"id":"own","values":{}}
			{"id":"b","values":{"rows":[{"id":1,"x":2}]}}
			{"id":"e","values":{"x":5}}`}},
		{files{"a_ocr_1.json": `{"id":"z","values":{}}`, "b.json": `[]`}, example{about: "a pattern", opts: Options{IDPattern: "^(.*)_ocr_"}, notice: "`idKey` to \"id\"",
			want: `{"id":"a","values":{},"_id":"z"}` + "\n" + `{"id":"b","values":{}}`}},
		{files{"a/out.json": `{"x":1}`, "b/out.json": `{"x":2}`}, example{about: "a pattern for folders", opts: Options{IDPattern: "([^/]+)/out"},
			want: `{"id":"a","values":{"x":1}}` + "\n" + `{"id":"b","values":{"x":2}}`}},
		{files{"a.json": `{"id":"INV-1"}`}, example{about: "a field named id", opts: Options{Taxonomy: index(`fields: [{name: id, type: text}]`)}, want: `{"id":"a","values":{"id":"INV-1"}}`}},
		{files{"a.json": `{"id":"b","x":1}`}, example{about: "the id key by request", opts: Options{IDKey: "id"}, want: `{"id":"b","values":{"x":1}}`}},
		{files{"1.csv": "id,x\na,1\n", "2.tsv": "id\tx\nb\t2\n"}, example{about: "tables", form: "wide CSV, wide TSV",
			want: `{"id":"a","values":{"x":"1"}}` + "\n" + `{"id":"b","values":{"x":"2"}}`}},
		{files{"a.json": "{\n\"x\": }", "b/c.json": ``, "d.json": `{"x":1}`, "e/d.json": `{"x":2}`}, example{about: "problems", opts: Options{Name: "labels"},
			errs: []string{"3 problems", "labels/a.json, line 2", "labels/b/c.json: the file is empty", `e/d.json, document "d"`, "(d.json)"}}},
		{files{
			"a.json": "<think>{\"x\": 0}</think>\n{\"x\": 1}", "b.json": "Here it is: {\"x\": 2}", "c.json": "{\"x\": 3}\nI hope this helps.", "d.json": "Sorry.",
		}, example{about: "answers as they came", opts: predicted, want: `{"id":"a","values":{"x":1}}
			{"id":"b","values":{"x":2}}
			{"id":"c","values":{"x":3}}
			{"id":"d","values":null,"error":"the answer is not a JSON object or list: it starts with \"Sorry.\"","_answer":"Sorry."}`}},
		{files{"a.json": `{"x": 1, "y": "cut`, "b.json": `{"x": 1},`}, example{about: "broken predictions", opts: predicted, errs: []string{"2 problems", "cut short"}}},
		{files{"a.json": `[{"x":1}]`, "b.json": `[{"role":"user"},{"x":2}]`}, example{about: "the last of a list", opts: Options{ValuesAt: "[-1]"},
			want: `{"id":"a","values":{"x":1},"_values":[null]}` + "\n" + `{"id":"b","values":{"x":2},"_values":[{"role":"user"},null]}`}},
		{files{"1.csv": "id,x\na,1\na,2\n", "2.csv": "id,x\nb,3\n"}, example{about: "rows in one table and not in another", notice: `"rows"`,
			want: `{"id":"a","values":{"rows":[{"x":"1"},{"x":"2"}]}}` + "\n" + `{"id":"b","values":{"rows":[{"x":"3"}]}}`}},
		{files{"1.csv": "id,t[].x\na,1\n", "copy.csv": "id,t[].x\na,1\n"}, example{about: "a copy of a table", want: `{"id":"a","values":{"t":[{"x":"1"}]}}`}},
		{files{".keep": ""}, example{about: "nothing", errs: []string{"no documents"}}},
	} {
		t.Run(c.about, func(t *testing.T) { inFolderAndZip(t, c.files, c.opts, c.check) })
	}
}

func TestSources(t *testing.T) {
	const awkward = "../x:y"
	files := map[string]string{
		"a.json": `{"x":1}`, "a.txt": "text", "scans/a.PDF": "pdf", "b.png.json": `{"x":1}`, "b.png": "png", "c.jpg": "alone", "README.md": "",
		"more.jsonl": `{"id":"` + awkward + `","x":1}`, SourcePath(awkward, ".data.json"): "not JSON",
	}
	inFolderAndZip(t, files, Options{}, func(t *testing.T, spool *Spool, err error) {
		got := map[string]string{}
		for _, r := range records(must(spool, err)) {
			content := must(r.Source.Open())
			got[r.ID] = fmt.Sprintln(r.Annotation, r.Source.Name, r.Source.MediaType, string(must(io.ReadAll(content))))
			content.Close()
		}
		want := map[string]string{
			"a": "FULL a.PDF application/pdf pdf\n", "b.png": "FULL b.png image/png png\n", "c": " c.jpg image/jpeg alone\n",
			awkward: "FULL .data.json application/octet-stream not JSON\n",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if notices := strings.Join(spool.Notices(), " "); !strings.Contains(notices, `"README.md", "a.txt"`) || !strings.Contains(notices, `"c.jpg"`) {
			t.Error(notices)
		}
	})
}

func TestAScanOnItsOwn(t *testing.T) {
	r := records(must(upload(t, `C:\scans\inv-1.PNG`, "\x89PNG", Options{})))[0]
	content := must(r.Source.Open())
	defer content.Close()
	got := fmt.Sprintln(r.ID, r.Given == record.ValuesLeftOut, r.Source.Name, r.Source.MediaType, string(must(io.ReadAll(content))))
	if want := "inv-1 true inv-1.PNG image/png \x89PNG\n"; got != want {
		t.Errorf("got %s", got)
	}
	spool, err := upload(t, "inv-1.pdf", "%PDF-", predicted)
	example{errs: []string{"a document to extract from"}}.check(t, spool, err)
}
