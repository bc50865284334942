package extractor_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fieldscore/fieldscore/internal/extractor"
	"github.com/fieldscore/fieldscore/internal/extractor/extractortest"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/pdf"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

func pdfOf(id string, data []byte) extractor.Document {
	return withSource(id, id+".pdf", "application/pdf", string(data))
}

// knownPage is how the providers here read an image: by finding the page that it shows.
type knownPage struct {
	image image.Image
	text  string
}

func pagesOf(t *testing.T, data []byte) (pages []knownPage) {
	doc, err := pdf.Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	defer doc.Close()
	for page := 1; page <= doc.Pages; page++ {
		text, textErr := doc.Text(page)
		drawn, err := doc.Image(page, 2000)
		if err != nil || textErr != nil {
			t.Fatal(err, textErr)
		}
		pages = append(pages, knownPage{drawn, text})
	}
	return pages
}

func grey(in image.Image, x, y int) int {
	return int(color.GrayModel.Convert(in.At(x, y)).(color.Gray).Y)
}

func (p knownPage) is(sent image.Image) bool {
	for y := 0; y < 1000; y += 4 {
		for x := 0; x < 1000; x += 4 {
			if gap := grey(sent, x, y) - grey(p.image, x, y); max(gap, -gap) > 100 {
				return false
			}
		}
	}
	return true
}

func decodeImage(t *testing.T, part map[string]any) image.Image {
	link := part["image_url"].(map[string]any)["url"].(string)
	decoded, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.TrimPrefix(link, "data:image/jpeg;base64,"))))
	if err != nil {
		t.Error(err)
		return image.Black
	}
	return decoded
}

// provider stands in front of a model. It refuses or drops the parts of some types, and reads images of known pages.
type provider struct {
	refuses map[string]http.HandlerFunc
	drops   string
}

func (p provider) start(t *testing.T, model *extractortest.Server, known []knownPage) string {
	target, _ := url.Parse(model.URL)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request map[string]any
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			return
		}
		parts, _ := request["messages"].([]any)[1].(map[string]any)["content"].([]any)
		for i, item := range parts {
			part := item.(map[string]any)
			switch kind := part["type"].(string); {
			case p.refuses[kind] != nil:
				p.refuses[kind](w, r)
				return
			case kind == p.drops:
				parts[i] = map[string]any{"type": "text", "text": ""}
			case kind == "image_url":
				sent := decodeImage(t, part)
				if at := slices.IndexFunc(known, func(page knownPage) bool { return page.is(sent) }); at >= 0 {
					parts[i] = map[string]any{"type": "text", "text": known[at].text}
				}
			}
		}
		body, _ := json.Marshal(request)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}) + "/v1"
}

func TestEachProviderGetsPDFsInAFormThatItsModelReads(t *testing.T) {
	type refusals = map[string]http.HandlerFunc
	sample, err := os.ReadFile("sample.pdf")
	if err != nil {
		t.Fatal(err)
	}
	invoice := pdftest.New("Total: 10.00", "Items: name=bolt; qty=2")
	known := append(pagesOf(t, sample), pagesOf(t, invoice)...)
	for name, c := range map[string]struct {
		provider provider
		form     extractor.PDFForm
	}{
		"OpenAI": {provider{}, extractor.PDFFile},
		"Azure":  {provider{refuses: refusals{"file": extractortest.Error(400, "invalid_value", "Invalid Value: 'file'.")}}, extractor.PDFImages},
		"Gemini": {provider{refuses: refusals{
			"file": extractortest.Raw(400, `[{"error": {"code": 400, "message": "Invalid content part type: file", "status": "INVALID_ARGUMENT"}}]`),
		}}, extractor.PDFImages},
		"Claude": {provider{drops: "file"}, extractor.PDFImages},
		"vLLM":   {provider{refuses: refusals{"file": extractortest.Error(501, "", "Unknown part type: file")}}, extractor.PDFImages},
		"llama.cpp": {provider{refuses: refusals{
			"file":      extractortest.Error(400, "", "unsupported content[].type"),
			"image_url": extractortest.Error(500, "", "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
		}}, extractor.PDFText},
		"Ollama": {provider{refuses: refusals{"file": extractortest.Error(400, "", "invalid message format")}, drops: "image_url"}, extractor.PDFText},
	} {
		t.Run(name, func(t *testing.T) {
			model := extractortest.Start(t)
			config := model.Config("m", extractor.KindOpenAI)
			config.URL = c.provider.start(t, model, known)
			var forms sync.Map
			job := extractor.Job{SentPDF: func(form extractor.PDFForm) { forms.Store(form, true) }}
			got, err := runJob(t, config, job, []extractor.Document{pdfOf("a", invoice), pdfOf("b", invoice), pdfOf("c", invoice)})
			if _, sent := forms.Load(c.form); err != nil || len(got) != 3 || !sent {
				t.Fatalf("%d documents, sent as %s: %v, error %v", len(got), c.form, sent, err)
			}
			for id, answer := range got {
				if values := string(answer.Values.JSON()); values != `{"items":[{"name":"bolt","qty":2}],"status":null,"total":"10.00"}` {
					t.Errorf("%s: got %s, error %q", id, values, answer.Error)
				}
			}
			if model.Calls("sample") != 1 {
				t.Errorf("the model read the sample %d times", model.Calls("sample"))
			}
		})
	}
}

func TestTroubleWithTheSampleSettlesNoForm(t *testing.T) {
	for _, reply := range []http.HandlerFunc{extractortest.Error(503, "", "Trouble."), extractortest.Error(400, "", "Trouble.")} {
		config := extractortest.Start(t).Config("m", extractor.KindOpenAI)
		config.URL = serve(t, reply)
		job := extractor.Job{SentPDF: func(form extractor.PDFForm) { t.Errorf("settled on %s", form) }}
		_, err := runJob(t, config, job, []extractor.Document{pdfOf("a", pdftest.New("Total: 1"))})
		wantError(t, err, fault.Unavailable, "no answer for the sample")
		wantError(t, err, fault.Unavailable, "Trouble.")
	}
}

// tiffOf returns a file with a page of each shade of grey, whose directories say that it has this size.
func tiffOf(order binary.AppendByteOrder, width, height int, shades ...byte) string {
	file := order.AppendUint16([]byte(map[string]string{"LittleEndian": "II", "BigEndian": "MM"}[order.String()]), 42)
	pixels := min(width*height, 1<<20)
	for _, shade := range shades {
		start := len(file) + 4
		file = append(order.AppendUint32(file, uint32(start+pixels)), bytes.Repeat([]byte{shade}, pixels)...)
		entries := [][2]int{{256, width}, {257, height}, {258, 8}, {262, 1}, {273, start}, {278, height}, {279, pixels}}
		file = order.AppendUint16(file, uint16(len(entries)))
		for _, entry := range entries {
			file = order.AppendUint16(order.AppendUint16(file, uint16(entry[0])), 4)
			file = order.AppendUint32(order.AppendUint32(file, 1), uint32(entry[1]))
		}
	}
	return string(order.AppendUint32(file, 0))
}

func imagesSent(t *testing.T, tiff string) (images []image.Image) {
	model := extractortest.Start(t)
	mustRun(t, model.Config("m", extractor.KindOpenAI), []extractor.Document{withSource("d", "d.tif", "image/tiff", tiff)})
	var request struct{ Messages []struct{ Content any } }
	if err := json.Unmarshal(model.Request(""), &request); err != nil {
		t.Fatal(err)
	}
	for _, part := range request.Messages[1].Content.([]any) {
		images = append(images, decodeImage(t, part.(map[string]any)))
	}
	return images
}

func TestEveryPageOfATIFFGoesAsAnImage(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		var pages []string
		for _, page := range imagesSent(t, tiffOf(order, 4000, 100, 0, 128, 255)) {
			pages = append(pages, fmt.Sprint(page.Bounds().Size(), grey(page, 9, 9)))
		}
		if want := []string{"(2000,50) 0", "(2000,50) 128", "(2000,50) 255"}; !slices.Equal(pages, want) {
			t.Errorf("%s: got %q", order, pages)
		}
	}
}

func TestAFaxIsBlackOnWhiteWhicheverItsZeroIs(t *testing.T) {
	for _, name := range []string{"white-is-zero.tif", "black-is-zero.tif"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		page := imagesSent(t, string(data))[0]
		if paper, ink := grey(page, 9, 9), grey(page, 50, 50); paper < 250 || ink > 5 {
			t.Errorf("%s: the paper is %d and the ink %d", name, paper, ink)
		}
	}
}

func TestADocumentsOwnTextStandsInForAScanThatGoesAsText(t *testing.T) {
	model := extractortest.Start(t)
	config := model.Config("m", extractor.KindOpenAI)
	config.PDF = extractor.PDFText
	for _, doc := range []extractor.Document{pdfOf("d", pdftest.New("")), withSource("d", "d.tif", "image/tiff", tiffOf(binary.BigEndian, 2, 2, 0))} {
		doc.Text = invoiceText("d")
		mustRun(t, config, []extractor.Document{doc})
		if request := string(model.Request("d")); !strings.Contains(request, `"content":"Document: d`) {
			t.Errorf("the request is %s", request)
		}
	}
}

func TestAScanThatCannotBeSentSaysWhy(t *testing.T) {
	tiff := func(data string) extractor.Document { return withSource("d", "d.tif", "image/tiff", data) }
	small := tiffOf(binary.LittleEndian, 2, 2, 0)
	for _, c := range []struct {
		form  extractor.PDFForm
		doc   extractor.Document
		cause string
	}{
		{extractor.PDFText, pdfOf("d", pdftest.New("", "")), "this one has none"},
		{extractor.PDFText, pdfOf("d", []byte("%PDF-1.4")), "damaged"},
		{extractor.PDFImages, pdfOf("d", []byte("%PDF-1.4")), "damaged"},
		{extractor.PDFImages, pdfOf("d", pdftest.New(make([]string, 101)...)), "more than 100 pages"},
		{"", tiff("II*"), "is not a TIFF"},
		{"", tiff(small[:len(small)-10]), "damaged"},
		{"", tiff(small[:len(small)-4] + small[4:8]), "more than 100 pages"}, // the page links to itself
		{"", tiff(tiffOf(binary.LittleEndian, 10_000, 10_000, 0)), "10000 by 10000 pixels"},
		{"", tiff(tiffOf(binary.LittleEndian, 2000, 2000, 0)), "page 1 of the TIFF cannot be read"},
	} {
		_, err := run(t, extractor.Config{Name: "m", Kind: "openai", URL: untouched(t), Model: "x", PDF: c.form}, []extractor.Document{c.doc})
		wantError(t, err, fault.Unavailable, c.cause)
	}
}
