package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/server/respond"
	"github.com/fieldscore/fieldscore/internal/source"
)

// receiving is a handler that takes a file as the request's body, and answers with JSON.
type receiving func(*http.Request) (any, error)

func (receive receiving) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := receive(r)
	if err == nil {
		w.Header().Set("Content-Type", respond.JSON)
		_ = json.NewEncoder(w).Encode(answer)
		return
	}
	// Closing on a client that is still sending resets the connection, and it would never read why. So it gets a moment.
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	respond.Error(w, r, err)
	_ = control.Flush()
	_ = control.SetReadDeadline(time.Now().Add(5 * time.Second))
	_, _ = io.Copy(io.Discard, r.Body)
}

// upload keeps a request's body for a mutation to commit.
func (b Backend) upload(r *http.Request) (any, error) {
	name := r.URL.Query().Get("name")
	switch {
	case strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/"):
		return nil, fault.New(fault.BadInput, "send the file itself as the body, not a form: curl --data-binary @FILE '…/uploads?name=FILE'")
	case r.ContentLength > b.MaxUploadBytes:
		return nil, exceeded("%.500q has %s, and the limit for an upload is %s; `maxUploadSize` raises it",
			cmp.Or(name, "-"), humanize.IBytes(uint64(r.ContentLength)), humanize.IBytes(uint64(b.MaxUploadBytes)))
	}
	id, err := b.SaveUpload(r.Context(), name, r.Body)
	return map[string]string{"id": id}, err
}

// link spares a command on this machine the copy.
func (b Backend) link(r *http.Request) (any, error) {
	query := r.URL.Query()
	modified, _ := strconv.ParseInt(query.Get("modified"), 10, 64)
	id, err := b.LinkUpload(query.Get("name"), query.Get("link"), time.Unix(0, modified))
	return map[string]string{"id": id}, err
}

func (b Backend) restore(r *http.Request) (any, error) {
	nodes, runs, err := b.Restore(r.Context(), r.Body)
	return map[string]int{"nodes": nodes, "runs": runs}, err
}

// holding keeps rows from being reclaimed under a request.
func (b Backend) holding(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer b.Hold()()
		next.ServeHTTP(w, r)
	})
}

// serveSource sends a document's source file, which is anything that someone uploaded.
func (b Backend) serveSource(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if !query.Has("node") || !query.Has("document") {
		return fault.New(fault.BadInput, "the form is /sources?node=NAME&document=ID")
	}
	file, err := b.OpenSource(r.Context(), query.Get("node"), query.Get("document"))
	if err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Security-Policy", sourcePolicy)
	header.Set("Content-Type", file.MediaType) // never a script's, which our own pages would be allowed to load
	if file.MediaType == "text/plain" || file.MediaType == "text/markdown" {
		header.Set("Content-Type", file.MediaType+"; charset=utf-8") // browsers would assume a legacy encoding
	}
	header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": path.Base(file.Name)}))
	return sendFile(w, file)
}

func sendFile(w io.Writer, file *record.Source) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := io.Copy(w, content); err != nil {
		panic(http.ErrAbortHandler) // a cut connection tells the client that the file is not whole
	}
	return nil
}

// askAgain lets a browser keep an answer, but not show it unasked: the document may be gone, or the session over.
const askAgain = "private, max-age=0, must-revalidate"

// servePage sends the image of a page of a document's source file.
func (b Backend) servePage(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	page, pageErr := strconv.Atoi(query.Get("page"))
	side, sideErr := strconv.Atoi(cmp.Or(query.Get("side"), strconv.Itoa(source.DefaultSide)))
	if !query.Has("node") || !query.Has("document") || pageErr != nil || sideErr != nil {
		return fault.New(fault.BadInput, "the form is /sources/page?node=NAME&document=ID&page=NUMBER, with an optional &side=PIXELS")
	}
	file, err := b.OpenSource(r.Context(), query.Get("node"), query.Get("document"))
	if err != nil {
		return err
	}
	tag := fmt.Sprintf(`"%s-%d-%d"`, file.SHA256, page, side)
	header := w.Header()
	setHeaders := func() {
		header.Set("Content-Security-Policy", sourcePolicy)
		header.Set("Cache-Control", askAgain)
		header.Set("ETag", tag)
	}
	if r.Header.Get("If-None-Match") == tag {
		setHeaders()
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	shown, err := source.PageImage(r.Context(), file, page, side)
	if err != nil {
		return err
	}
	setHeaders()
	header.Set("Content-Type", shown.MediaType)
	if shown.Data == nil {
		return sendFile(w, file)
	}
	_, _ = w.Write(shown.Data)
	return nil
}
