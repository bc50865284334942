package source

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"testing"

	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

func fileOf(name string, data []byte) *record.Source {
	sum := sha256.Sum256(data)
	return &record.Source{Name: name, MediaType: input.MediaType(name), SHA256: hex.EncodeToString(sum[:]), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data)), nil
	}}
}

// forget empties the cache and closes the kept file.
func forget() {
	results.InvalidateAll()
	takeKept(func(*opened) bool { return true }).close()
}

// onePage has these entries and this content in its page, and further objects from number 5 on.
func onePage(entries, content string, more ...string) *record.Source {
	return fileOf("a.pdf", pdftest.Assemble("", append([]string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources" + pdftest.Resources + entries + ">>", pdftest.Stream("", content),
	}, more...)...))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func indexOf(t testing.TB, name string, text []byte) *taxonomy.Index {
	t.Helper()
	parsed, err := taxonomy.Parse(name, text)
	if err != nil {
		t.Fatal(err)
	}
	return taxonomy.NewIndex(parsed)
}
