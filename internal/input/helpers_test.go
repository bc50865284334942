package input

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// must is for steps of a test that are not under test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func index(yaml string) *taxonomy.Index {
	return taxonomy.NewIndex(must(taxonomy.Parse("taxonomy.yaml", []byte(yaml))))
}

var invoices = index(`
fields: [{name: total, type: money}, {name: vendor, type: text}, {name: date, type: date}]
groups:
  - name: items
    repeating: true
    fields: [{name: name, type: text}, {name: qty, type: number}]
    groups: [{name: parts, repeating: true, fields: [{name: code, type: text}]}]
`)

// upload loads content as the server does: from a path that tells nothing.
func upload(t testing.TB, name, content string, opts Options) (*Spool, error) {
	dir := t.TempDir()
	path := filepath.Join(dir, "upload")
	must(0, os.WriteFile(path, []byte(content), 0o600))
	opts.Name, opts.TempDir = name, dir
	spool, err := Load(t.Context(), path, opts)
	t.Cleanup(func() { spool.Close() })
	if left := must(os.ReadDir(dir)); len(left) != 1 {
		t.Errorf("temporary files were left: %v", left)
	}
	return spool, err
}

func writeFolder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func zipped(files map[string]string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(files))) {
		must(must(w.Create(name)).Write([]byte(files[name])))
	}
	must(0, w.Close())
	return out.String()
}

// editPart replaces text in one part of a zip, which must have it.
func editPart(archive, name, old, replacement string) string {
	files := map[string]string{}
	for _, f := range must(zip.NewReader(strings.NewReader(archive), int64(len(archive)))).File {
		files[f.Name] = string(must(io.ReadAll(must(f.Open()))))
	}
	if !strings.Contains(files[name], old) {
		panic(old + " is not in " + files[name])
	}
	files[name] = strings.Replace(files[name], old, replacement, 1)
	return zipped(files)
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return out.String()
}

// workbookOf saves rows as the first sheet, after edit has changed the workbook.
func workbookOf(rows [][]any, edit ...func(*excelize.File)) string {
	f := excelize.NewFile()
	defer f.Close()
	setRows(f, "Sheet1", rows)
	for _, e := range edit {
		e(f)
	}
	return must(f.WriteToBuffer()).String()
}

func setRows(f *excelize.File, sheet string, rows [][]any) {
	must(f.NewSheet(sheet))
	for i, row := range rows {
		must(0, f.SetSheetRow(sheet, must(excelize.CoordinatesToCellName(1, i+1)), &row))
	}
}

func records(s *Spool) []*record.Record {
	all := make([]*record.Record, s.Len())
	for i := range all {
		all[i] = &record.Record{}
		must(s.Reader().Read(i, all[i]))
	}
	return all
}

func printed(s *Spool) []string {
	var lines []string
	for _, r := range records(s) {
		lines = append(lines, string(r.AppendJSON(nil)))
	}
	return lines
}

// example is an input with its records, one a line, or with parts of its error.
type example struct {
	about, name, content string
	opts                 Options
	want                 string
	form, notice         string
	errs                 []string
}

func (e example) check(t *testing.T, spool *Spool, err error) {
	t.Helper()
	if e.errs != nil {
		if err == nil {
			t.Fatalf("no error; read %q", printed(spool))
		}
		wantCode := fault.BadInput
		if strings.Contains(strings.Join(e.errs, " "), "`max") {
			wantCode = fault.LimitExceeded
		}
		if shown := fault.From(err); shown.Code != wantCode {
			t.Errorf("code %s, want %s: %v", shown.Code, wantCode, err)
		}
		for _, part := range e.errs {
			if !strings.Contains(fault.From(err).Message, part) {
				t.Errorf("the error lacks %q: %v", part, err)
			}
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for line := range strings.Lines(strings.TrimSpace(e.want)) {
		want = append(want, strings.TrimSpace(line))
	}
	if got := printed(spool); !slices.Equal(want, got) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if e.form != "" && spool.Form() != e.form {
		t.Errorf("form %q, want %q", spool.Form(), e.form)
	}
	if notices := strings.Join(spool.Notices(), "\n"); !strings.Contains(notices, e.notice) || e.notice == "" && notices != "" {
		t.Errorf("notices %q, want %q", notices, e.notice)
	}
	checkReadsBack(t, spool, e.opts)
}

// checkReadsBack checks that printed records are read as the same records.
func checkReadsBack(t testing.TB, spool *Spool, opts Options) {
	t.Helper()
	lines := printed(spool)
	again, err := upload(t, "again.jsonl", strings.Join(lines, "\n"), Options{Role: opts.Role, Taxonomy: opts.Taxonomy})
	if err != nil {
		t.Fatalf("%q does not read back: %v", lines, err)
	}
	if diff := cmp.Diff(lines, printed(again)); diff != "" {
		t.Errorf("records changed when read back:\n%s", diff)
	}
}

func runExamples(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.about, func(t *testing.T) {
			spool, err := upload(t, e.name, e.content, e.opts)
			e.check(t, spool, err)
		})
	}
}

var predicted = Options{Role: Predictions}
