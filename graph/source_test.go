package graph_test

import (
	"bytes"
	"image"
	"net/http"
	"testing"

	"github.com/fieldscore/fieldscore/internal/pdf/pdftest"
)

// withDocuments starts a server whose node "n" has these annotations.
func withDocuments(t *testing.T, lines ...string) api {
	a := start(t)
	a.get(evaluate, vars{"truth": a.file(lines...), "predictions": a.file(lines...)})
	return a
}

func (a api) attach(id, name string, content []byte) {
	a.t.Helper()
	a.get(`mutation($id: String!, $upload: ID!) { attachSource(node: "n", id: $id, upload: $upload) { __typename } }`,
		vars{"id": id, "upload": a.Upload(a.t, name, content)})
}

func ofDocument(id, selection string) string {
	return onNode(`dataset { document(id: "` + id + `") { ` + selection + ` } }`)
}

func TestASourceHasPagesOrText(t *testing.T) {
	a := withDocuments(t, `{"id": "a", "values": {"total": 1}}`)
	content := ofDocument("a", `source { text pages { number width height imageUrl } }`)
	const address = "/sources/page?document=a&node=n&page="

	a.attach("a", "a.pdf", pdftest.New("One", "Two"))
	a.expect(content, `{"text": null, "pages": [
		{"number": 1, "width": 600, "height": 800, "imageUrl": "`+address+`1"}, {"number": 2, "width": 600, "height": 800, "imageUrl": "`+address+`2"}]}`)
	for query, want := range map[string]image.Point{"1": {1200, 1600}, "2&side=400": {300, 400}} {
		if size, _, err := image.DecodeConfig(bytes.NewReader(a.Get(t, address+query))); err != nil || image.Pt(size.Width, size.Height) != want {
			t.Errorf("page %s: got %+v, error %v", query, size, err)
		}
	}
	for query, want := range map[string]int{"0": 404, "3": 404, "": 400, "1&side=0": 400, "1&side=5001": 400, "1&side=x": 400} {
		if reply, body := a.Send(t, "GET", address+query, nil); reply.StatusCode != want {
			t.Errorf("page %s: got %d %.100s", query, reply.StatusCode, body)
		}
	}

	first, _ := a.Send(t, "GET", address+"1", nil)
	again := func() int {
		reply, _ := a.Send(t, "GET", address+"1", nil, "If-None-Match", first.Header.Get("ETag"))
		return reply.StatusCode
	}
	if policy := first.Header.Get("Cache-Control"); policy != "private, max-age=0, must-revalidate" || again() != http.StatusNotModified {
		t.Errorf("a browser cannot keep the page: %q, %d", policy, again())
	}
	a.attach("a", "a.pdf", pdftest.New("Another"))
	if again() != http.StatusOK {
		t.Error("a browser keeps the page of a replaced file")
	}

	photo := a.Get(t, address+"1")
	a.attach("a", "a.png", photo)
	if reply, body := a.Send(t, "GET", address+"1", nil); !bytes.Equal(body, photo) || reply.Header.Get("Content-Type") != "image/jpeg" {
		t.Errorf("a picture is sent as %d bytes, with %v", len(body), reply.Header)
	}

	a.attach("a", "a.pdf", []byte("<html>"))
	a.refuse(content, "BAD_INPUT", "damaged")
	a.attach("a", "a.txt", []byte("caf\xe9\r\nau lait"))
	a.expect(content, `{"text": "café\nau lait", "pages": []}`)

	a.attach("a", "a.pdf", pdftest.New("One", "Two"))
	a.get(`mutation { deleteDocuments(node: "n", ids: ["a"]) { __typename } }`)
	if again() != http.StatusNotFound {
		t.Error("the page of a deleted document is still served")
	}
}

func TestLocate(t *testing.T) {
	a := withDocuments(t, `{"id": "a", "text": "Total 1,200.00, bolts 3", "values": {"total": 1200, "items": [{"count": 3}]}}`)
	a.expect(ofDocument("a", `locate(path: "total") { searchable marks { page boxes { top } start end } }`),
		`{"searchable": true, "marks": [{"page": null, "boxes": [], "start": 6, "end": 14}]}`)
	a.expect(ofDocument("a", `locate(path: "items.count", rows: [0]) { marks { start } }`), `[22]`)
	a.expect(ofDocument("a", `locate(path: "items.count", rows: [5], value: [1200, 3]) { marks { start } }`), `[6, 22]`)
	a.expect(ofDocument("a", `locate(path: "total", value: 12) { searchable marks { start } }`), `{"searchable": true, "marks": []}`)
	a.refuse(ofDocument("a", `locate(path: "items.count") { searchable }`), "BAD_INPUT", "needs a position")
	a.refuse(ofDocument("a", `locate(path: "totl") { searchable }`), "NOT_FOUND", "totl")

	a.attach("a", "a.pdf", pdftest.New("Cover", "Total 1200"))
	a.expect(ofDocument("a", `locate(path: "total") { marks { page start } }`), `[{"page": 2, "start": null}]`)
}
