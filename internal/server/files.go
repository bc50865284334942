package server

import (
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// serveUpload keeps a request's body for a mutation to commit.
func (b Backend) serveUpload(w http.ResponseWriter, r *http.Request) {
	id, err := b.saveUpload(r)
	if err == nil {
		w.Header().Set("Content-Type", respond.JSON)
		_ = json.NewEncoder(w).Encode(map[string]string{"id": id})
		return
	}
	// Closing on a client that is still sending resets the connection, and it would never read why. So it gets a moment.
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	respond.Error(w, r, err)
	_, _ = control.Flush(), control.SetReadDeadline(time.Now().Add(5*time.Second))
	_, _ = io.Copy(io.Discard, r.Body)
}

func (b Backend) saveUpload(r *http.Request) (string, error) {
	name := r.URL.Query().Get("name")
	switch {
	case strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/"):
		return "", fault.New(fault.BadInput, "send the file itself as the body, not a form: curl --data-binary @FILE '…/uploads?name=FILE'")
	case r.ContentLength > b.MaxUploadBytes:
		return "", exceeded("%s has %s, and the limit for an upload is %s; --max-upload-size raises it",
			clip(cmp.Or(name, "the file")), humanize.IBytes(uint64(r.ContentLength)), humanize.IBytes(uint64(b.MaxUploadBytes)))
	}
	return b.SaveUpload(r.Context(), name, r.Body)
}

// serveSource sends a document's source file, which is anything that someone uploaded.
func (b Backend) serveSource(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if !query.Has("node") || !query.Has("document") {
		return fault.New(fault.BadInput, "the form is /sources?node=NAME&document=ID")
	}
	source, err := b.OpenSource(r.Context(), query.Get("node"), query.Get("document"))
	if err != nil {
		return err
	}
	content, err := source.Open()
	if err != nil {
		return err
	}
	defer content.Close()

	header := w.Header()
	header.Set("Content-Security-Policy", sourcePolicy)
	header.Set("Content-Type", source.MediaType) // never a script's, which our own pages would be allowed to load
	if source.MediaType == "text/plain" || source.MediaType == "text/markdown" {
		header.Set("Content-Type", source.MediaType+"; charset=utf-8") // browsers would assume a legacy encoding
	}
	header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": path.Base(source.Name)}))
	if _, err := io.Copy(w, content); err != nil {
		panic(http.ErrAbortHandler) // a cut connection tells the client that the file is not whole
	}
	return nil
}
