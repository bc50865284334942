package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/pdf"
	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
	"github.com/fieldscore/fieldscore/internal/record"
)

// tiffOf has a page for each set of further tags. It is 200 by 100 pixels, and the first quarter of its first rows is black.
func tiffOf(pages ...map[uint16]uint32) []byte {
	const width, height = 200, 100
	order := binary.LittleEndian
	data := append([]byte("II*\x00"), 0, 0, 0, 0)
	for i := range width * height {
		data = append(data, 0xFF)
		if i%width < width/4 && i/width < height/2 {
			data[len(data)-1] = 0
		}
	}
	link := 4
	for _, more := range pages {
		tags := map[uint16]uint32{256: width, 257: height, 258: 8, 259: 1, 262: 1, 273: 8, 278: height, 279: width * height}
		maps.Copy(tags, more)
		order.PutUint32(data[link:], uint32(len(data)))
		data = order.AppendUint16(data, uint16(len(tags)))
		for _, tag := range slices.Sorted(maps.Keys(tags)) {
			data = order.AppendUint32(append(order.AppendUint16(data, tag), 4, 0, 1, 0, 0, 0), tags[tag])
		}
		link = len(data)
		data = append(data, 0, 0, 0, 0)
	}
	return data
}

func pngOf(width, height int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height)))
	return encoded.Bytes()
}

func TestThePagesOfATIFFAreUpright(t *testing.T) {
	wide := Page{200, 100}
	tall := Page{100, 200}
	cases := []struct {
		tags map[uint16]uint32
		page Page
		ink  Box
	}{
		{nil, wide, Box{0, 0, 0.25, 0.5}},
		{map[uint16]uint32{274: 2}, wide, Box{0.75, 0, 0.25, 0.5}},
		{map[uint16]uint32{274: 3}, wide, Box{0.75, 0.5, 0.25, 0.5}},
		{map[uint16]uint32{274: 4}, wide, Box{0, 0.5, 0.25, 0.5}},
		{map[uint16]uint32{274: 5}, tall, Box{0, 0, 0.5, 0.25}},
		{map[uint16]uint32{274: 6}, tall, Box{0.5, 0, 0.5, 0.25}},
		{map[uint16]uint32{274: 7}, tall, Box{0.5, 0.75, 0.5, 0.25}},
		{map[uint16]uint32{274: 8}, tall, Box{0, 0.75, 0.5, 0.25}},
		{map[uint16]uint32{282: 200, 283: 100}, Page{200, 200}, Box{0, 0, 0.25, 0.5}},
	}
	var tags []map[uint16]uint32
	for _, c := range cases {
		tags = append(tags, c.tags)
	}
	file := fileOf("a.tif", tiffOf(tags...))
	pages := must(Pages(t.Context(), file))
	for i, c := range cases {
		if ink, size := inkOf(t, file, i+1); pages[i] != c.page || c.page != (Page{float64(size.X), float64(size.Y)}) || !cmp.Equal(ink, c.ink, roughly) {
			t.Errorf("%v: the page is %v, its image %v and its ink %v", c.tags, pages[i], size, ink)
		}
	}
}

func TestAPictureIsSentAsItIs(t *testing.T) {
	photo := must(JPEG(image.NewGray(image.Rect(0, 0, 40, 30)))).Data
	note := append([]byte("Exif\x00\x00"), tiffOf(map[uint16]uint32{274: 6})...)
	turned := slices.Concat(photo[:2], binary.BigEndian.AppendUint16([]byte{0xFF, 0xE1}, uint16(len(note)+2)), note, photo[2:])
	for _, c := range []struct {
		name, mediaType string
		data            []byte
		page            Page
	}{
		{"a.jpg", "image/jpeg", photo, Page{40, 30}},
		{"turned.jpg", "image/jpeg", turned, Page{30, 40}},
		{"misnamed.tif", "image/png", pngOf(4, 3), Page{4, 3}},
	} {
		file := fileOf(c.name, c.data)
		if pages := must(Pages(t.Context(), file)); !slices.Equal(pages, []Page{c.page}) || !cmp.Equal(must(PageImage(t.Context(), file, 1, 10)), Image{MediaType: c.mediaType}) {
			t.Errorf("%s has the pages %v, or another image", c.name, pages)
		}
	}
}

func TestTextIsReadAsItWasSaved(t *testing.T) {
	for _, saved := range []string{"é\n1", "\xEF\xBB\xBFé\r\n1", "\xE9\r1", "\xFF\xFE\xE9\x00\n\x001\x00", "\xFE\xFF\x00\xE9\x00\n\x001"} {
		if got := *must(Text(t.Context(), fileOf("a.txt", []byte(saved)))); got != "é\n1" {
			t.Errorf("%q is read as %q", saved, got)
		}
	}
	long := strings.Repeat("€", maxTextBytes)
	if got := *must(Text(t.Context(), fileOf("a.md", []byte(long)))); got != long[:maxTextBytes/3*3] {
		t.Errorf("a long text has %d bytes, and starts with %.9q", len(got), got)
	}
}

func TestWhatCannotBeShownSaysWhy(t *testing.T) {
	hash := "<" + strings.Repeat("ab", 32) + ">"
	encrypted := pdftest.Assemble("/Encrypt 3 0 R/ID[<01><01>]", "<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 0/Kids[]>>",
		"<</Filter/Standard/V 1/R 2/P -4/O"+hash+"/U"+hash+">>")
	endless := tiffOf(nil)
	copy(endless[len(endless)-4:], endless[4:8])
	huge := fileOf("a.pdf", []byte("huge"))
	huge.Open = func() (io.ReadCloser, error) { return io.NopCloser(rand.NewChaCha8([32]byte{})), nil }
	var group sync.WaitGroup
	for file, cause := range map[*record.Source]string{
		fileOf("a.pdf", nil):                                        "damaged",
		fileOf("a.pdf", pdftest.New("Total")[:60]):                  "damaged",
		fileOf("a.pdf", encrypted):                                  "encrypted",
		fileOf("a.pdf", pdftest.New(make([]string, maxPages+1)...)): "more than 10,000 pages",
		huge: "larger than 128 MiB",
		fileOf("a.png", []byte("<svg onload='alert(1)'/>")):                    "damaged",
		fileOf("a.png", pngOf(99, 99)[:60]):                                    "damaged",
		fileOf("a.gif", []byte("GIF89a\xFF\xFF\xFF\xFF\x00\x00\x00")):          "65535 by 65535 pixels",
		fileOf("a.tif", tiffOf(nil)[:100]):                                     "damaged",
		fileOf("a.tif", endless):                                               "more than 10,000 pages",
		fileOf("a.tif", tiffOf(map[uint16]uint32{256: 1 << 20, 257: 1 << 20})): "the limit is 70 million",
		fileOf("a.tif", tiffOf(map[uint16]uint32{259: 99})):                    "cannot be read",
	} {
		for side := range 10 {
			group.Go(func() {
				if _, err := PageImage(t.Context(), file, 1, 100+side); err == nil || !strings.Contains(fault.From(err).Message, cause) {
					t.Errorf("%s: got %v, want %q", file.Name, err, cause)
				}
			})
		}
	}
	group.Wait()
}

func TestDamageAnywhereIsTheFilesFault(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, whole := range map[string][]byte{
		"a.pdf": pdftest.New("Total 5"), "a.tif": tiffOf(nil, nil), "a.jpg": must(JPEG(image.NewGray(image.Rect(0, 0, 9, 9)))).Data,
	} {
		for range 40 {
			data := slices.Clone(whole)
			for range 4 {
				data[len(data)-1-random.IntN(min(len(data), 500))] = byte(random.IntN(256))
			}
			_, drawErr := PageImage(t.Context(), fileOf(name, data), 1, 50)
			_, findErr := Locate(t.Context(), fileOf(name, data), "", cellOf(t, "number", "5"))
			for _, err := range []error{drawErr, findErr} {
				if err != nil && !fault.Is(err, fault.BadInput) && !fault.Is(err, fault.LimitExceeded) {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}

// counted counts how often a file is read.
func counted(file *record.Source) *atomic.Int32 {
	var reads atomic.Int32
	open := file.Open
	file.Open = func() (io.ReadCloser, error) {
		reads.Add(1)
		return open()
	}
	return &reads
}

func TestManyRequestsOpenAFileOnceAndLeaveASandbox(t *testing.T) {
	forget()
	file := fileOf("a.pdf", pdftest.New("One 1", "Two 2", "Three 3"))
	reads := counted(file)
	cell := cellOf(t, "number", "2")
	var group sync.WaitGroup
	for i := range 30 {
		group.Go(func() { must(PageImage(t.Context(), file, 1+i%3, 100+i%2)) })
		group.Go(func() { must(Locate(t.Context(), file, "", cell)) })
	}
	group.Wait()
	must(Pages(t.Context(), fileOf("b.pdf", pdftest.New("Another"))))
	must(PageImage(t.Context(), file, 1, 100))
	if reads.Load() != 1 || len(files.keys)+len(computing.keys) != 0 {
		t.Errorf("the file was read %d times, and %d locks are left", reads.Load(), len(files.keys)+len(computing.keys))
	}
	ctx, cancel := context.WithTimeout(t.Context(), keptFor/2)
	defer cancel()
	must(pdf.Open(ctx, pdftest.New("For an extractor"))).Close()
}

func TestAnEndlessPageIsGivenUpOnceAndHoldsUpNoOtherFile(t *testing.T) {
	forget()
	slow := onePage("", strings.Repeat("0 0 m 600 800 l 600 0 l 0 800 l b* ", 300_000))
	must(Pages(t.Context(), slow))
	defer func(usual time.Duration) { longestTurn = usual }(longestTurn)
	longestTurn = 2 * time.Second
	reads := counted(slow)
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if _, err := PageImage(t.Context(), slow, 1, MaxSide); !errors.Is(err, errTooSlow) {
				t.Errorf("got %v", err)
			}
		})
	}
	must(Pages(t.Context(), fileOf("a.png", pngOf(2, 2))))
	group.Wait()
	if reads.Load() > 1 {
		t.Errorf("the file was read %d times", reads.Load())
	}
}

func TestARequestThatWaitsTooLongIsToldAndNotRemembered(t *testing.T) {
	forget()
	usual := longestWait
	longestWait = time.Millisecond
	_ = turns.Acquire(t.Context(), 2)
	file := fileOf("a.png", pngOf(2, 2))
	_, err := Pages(t.Context(), file)
	turns.Release(2)
	longestWait = usual
	if !errors.Is(err, errBusy) || len(must(Pages(t.Context(), file))) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	for i := range 40 {
		must(cached(t.Context(), fmt.Sprint(i), func() (int, int, error) { return i, maxCachedBytes / 10, nil }))
	}
	results.CleanUp()
	if size := results.WeightedSize(); size == 0 || size > maxCachedBytes {
		t.Errorf("it holds %d bytes", size)
	}
	forget()
}

func TestAPDFReachesNoFileAndNoServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the PDF asked for %s", r.URL) }))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "content")
	if err := os.WriteFile(path, []byte("BT /F 40 Tf 50 700 Td (secret)Tj ET"), 0o600); err != nil {
		t.Fatal(err)
	}
	file := fileOf("a.pdf", pdftest.Assemble("",
		"<</Type/Catalog/Pages 2 0 R/OpenAction<</S/URI/URI("+server.URL+")/Next<</S/JavaScript/JS(this.submitForm('"+server.URL+"'))>>>>>>",
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents[4 0 R 5 0 R]/Resources"+pdftest.Resources+">>",
		pdftest.Stream("/F("+filepath.ToSlash(path)+")", ""), pdftest.Stream("/F<</FS/URL/F("+server.URL+")>>", "")))
	ink, _ := inkOf(t, file, 1)
	if found := must(Locate(t.Context(), file, "", cellOf(t, "text", `"secret"`))); ink != (Box{}) || len(found.Marks) > 0 {
		t.Errorf("the page has ink at %v, and the marks %v", ink, found.Marks)
	}
}
