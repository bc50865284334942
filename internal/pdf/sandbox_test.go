package pdf

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klippa-app/go-pdfium/requests"

	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

func TestPDFiumCannotOpenAFileEvenIfToldTo(t *testing.T) {
	data := pdftest.New("secret")
	path := filepath.Join(t.TempDir(), "a.pdf")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	d, err := Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	if _, err := d.sandbox.FPDF_LoadDocument(&requests.FPDF_LoadDocument{Path: &path}); err == nil {
		t.Error("the sandbox read a file")
	}
}
