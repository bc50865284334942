package server_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/fieldscore/fieldscore/internal/app/apptest"
	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/datadir"
)

func TestOnlyTheOwnerOfTheDataFolderCanHaveAFileReadInPlace(t *testing.T) {
	s := apptest.Start(t)
	folder, err := datadir.Open(s.Config().Data, s.Config().Database)
	if err != nil {
		t.Fatal(err)
	}
	outside := t.TempDir()
	path := filepath.Join(outside, "truth.jsonl")
	const content = `{"id": "d1", "values": {"total": 1}}`
	for _, err := range []error{
		os.WriteFile(path, []byte(content), 0o600),
		os.Symlink(path, filepath.Join(outside, "link")),
		os.Symlink(path, filepath.Join(folder.TempDir(), "stale")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	info, _ := os.Stat(path)
	upwards, _ := filepath.Rel(folder.TempDir(), filepath.Join(outside, "link"))
	now := info.ModTime().UnixNano()
	for link, modified := range map[string]int64{path: now, filepath.Join(outside, "link"): now, upwards: now, "": now, "..": now, "stale": now - 1} {
		wantAnswer(t, link, 404, "NOT_FOUND")(s.Send(t, "POST", fmt.Sprintf("/uploads/links?link=%s&modified=%d", url.QueryEscape(link), modified), nil))
	}

	file, err := client.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	id, linked := client.New(s.URL, "").Link(t.Context(), file, folder.TempDir())
	if !linked {
		t.Fatal("the link was refused")
	}
	var answer struct{ Evaluate struct{ Score float64 } }
	s.Query(t, `mutation($id: ID!, $records: [JSON!]) { evaluate(node: "n", annotations: {upload: $id}, predictions: {records: $records}) { score } }`,
		map[string]any{"id": id, "records": []any{map[string]any{"id": "d1", "total": 1}}}, &answer)
	if kept, _ := os.ReadFile(path); answer.Evaluate.Score != 100 || string(kept) != content {
		t.Errorf("the score is %v, and the file now has %q", answer.Evaluate.Score, kept)
	}
}
