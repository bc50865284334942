package pdf_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/pdf"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

func open(t testing.TB, data []byte) *pdf.Document {
	t.Helper()
	d, err := pdf.Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

// onePage has these entries in its page, and further objects from number 4 on.
func onePage(trailer, entries string, more ...string) []byte {
	return pdftest.Assemble(trailer, append([]string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>", "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]" + entries + ">>",
	}, more...)...)
}

// ink counts the dark pixels of a page.
func ink(t testing.TB, d *pdf.Document, page int) (dark int) {
	t.Helper()
	drawn, err := d.Image(page, 800)
	if err != nil {
		t.Fatal(err)
	}
	pixels := drawn.(*image.RGBA).Pix
	for i := 0; i < len(pixels); i += 4 {
		if pixels[i] < 128 {
			dark++
		}
	}
	return dark
}

func TestPagesHaveTextAndImages(t *testing.T) {
	texts := []string{"Invoice 7\nTotal: 11.90", ""}
	d := open(t, pdftest.New(texts...))
	if d.Pages != 2 {
		t.Fatalf("%d pages", d.Pages)
	}
	for i, want := range texts {
		if got, err := d.Text(i + 1); got != want || err != nil {
			t.Errorf("page %d: got %q, error %v", i+1, got, err)
		}
		if dark := ink(t, d, i+1); (dark > 0) != (want != "") {
			t.Errorf("page %d has %d dark pixels", i+1, dark)
		}
	}
	if drawn, err := d.Image(1, 400); err != nil || drawn.Bounds().Size() != image.Pt(300, 400) {
		t.Errorf("got %v, error %v", drawn.Bounds(), err)
	}
	for _, page := range []int{0, 3} {
		_, textErr := d.Text(page)
		if _, err := d.Image(page, 100); !fault.Is(err, fault.NotFound) || !fault.Is(textErr, fault.NotFound) {
			t.Errorf("page %d: got %v and %v", page, err, textErr)
		}
	}
}

func TestAFormsValuesAreReadAndDrawn(t *testing.T) {
	d := open(t, onePage("", "/Annots[4 0 R]",
		"<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Initech)/F 4/Rect[50 700 250 730]/AP<</N 5 0 R>>>>",
		pdftest.Stream("/Type/XObject/Subtype/Form/BBox[0 0 200 30]/Resources"+pdftest.Resources, "BT /F 14 Tf 2 8 Td (Initech)Tj ET")))
	if text, err := d.Text(1); text != "name: Initech" || err != nil || ink(t, d, 1) == 0 {
		t.Errorf("got %q, error %v, %d dark pixels", text, err, ink(t, d, 1))
	}
}

func TestAValueThatIsShownTwiceIsRead(t *testing.T) {
	const widget = "<</Type/Annot/Subtype/Widget/Parent 4 0 R/Rect[50 700 250 730]>>"
	d := open(t, pdftest.Assemble("", "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Annots[5 0 R 6 0 R<</Subtype/Link/Rect[0 0 9 9]>>]>>",
		"<</FT/Tx/T(name)/V(Initech)/Kids[5 0 R 6 0 R]>>", widget, widget))
	for range 2 {
		if text, err := d.Text(1); text != "name: Initech\nname: Initech" || err != nil || ink(t, d, 1) == 0 {
			t.Errorf("got %q, error %v", text, err)
		}
	}
}

func TestATransparentPageIsWhite(t *testing.T) {
	d := open(t, onePage("", "/Resources<</ExtGState<</G<</BM/Difference>>>>>>/Contents 4 0 R", pdftest.Stream("", "/G gs 0 0 10 10 re f")))
	if dark := ink(t, d, 1); dark > 200 {
		t.Errorf("%d dark pixels", dark)
	}
}

func TestWhatCannotBeOpenedSaysWhy(t *testing.T) {
	hash := "<" + strings.Repeat("ab", 32) + ">"
	for _, c := range []struct {
		cause string
		data  []byte
	}{
		{"is empty", nil},
		{"is not a PDF", []byte("<html>Sign in</html>")},
		{"damaged", pdftest.New("Total")[:60]},
		{"damaged", pdftest.New()},
		{"encrypted", onePage("/Encrypt 4 0 R/ID[<01><01>]", "", "<</Filter/Standard/V 1/R 2/P -4/O"+hash+"/U"+hash+">>")},
		{"the limit is 128 MiB", make([]byte, 129<<20)},
	} {
		if _, err := pdf.Open(t.Context(), c.data); err == nil || !strings.Contains(fault.From(err).Message, c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
}

func TestAPageThatOutgrowsTheMemoryFailsAlone(t *testing.T) {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	spaces := bytes.Repeat([]byte(" "), 1<<20)
	for range 600 {
		_, _ = w.Write(spaces)
	}
	_ = w.Close()
	d := open(t, onePage("", "/Contents 4 0 R", pdftest.Stream("/Filter/FlateDecode", packed.String())))
	if _, err := d.Text(1); err == nil || !strings.Contains(err.Error(), "page 1 of the PDF is damaged, or needs more than 512 MiB") {
		t.Errorf("got %v", err)
	}
	if text, err := open(t, pdftest.New("next")).Text(1); text != "next" {
		t.Errorf("the next document has %q, error %v", text, err)
	}
}

func TestEndlessDrawingStopsWithItsContext(t *testing.T) {
	slow := onePage("", "/Resources<</ExtGState<</G<</ca 0.5/BM/Hue>>>>>>/Contents 4 0 R", pdftest.Stream("", "/G gs "+strings.Repeat("0 0 600 800 re f ", 20_000)))
	for range 3 { // more than there are sandboxes
		ctx, cancel := context.WithCancel(t.Context())
		d, err := pdf.Open(ctx, slow)
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(100*time.Millisecond, cancel)
		if _, err := d.Image(1, 2000); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		d.Close()
	}
}

func TestRealDocuments(t *testing.T) {
	corpus := os.Getenv("FIELDSCORE_CORPUS")
	if corpus == "" {
		t.Skip("FIELDSCORE_CORPUS is not set")
	}
	files, _ := filepath.Glob(filepath.Join(corpus, "*", "sources", "*.pdf"))
	if len(files) == 0 {
		t.Fatal("the corpus has no PDF")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			d := open(t, data)
			text, err := d.Text(1)
			if dark := ink(t, d, 1); err != nil || len(text) < 100 || dark < 500 || dark > 200_000 {
				t.Errorf("%d bytes of text, %d dark pixels, error %v", len(text), dark, err)
			}
		})
	}
}

func BenchmarkPage(b *testing.B) {
	data := pdftest.New(strings.Repeat(fmt.Sprintln(strings.Repeat("Total 11.90 ", 6)), 35))
	for b.Loop() {
		d := open(b, data)
		if _, err := d.Image(1, 2000); err != nil {
			b.Fatal(err)
		}
		d.Close()
	}
}
