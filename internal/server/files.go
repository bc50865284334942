package server

import (
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// serveUpload keeps a request's body for a mutation to commit.
func (b Backend) serveUpload(w http.ResponseWriter, r *http.Request) error {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return fault.New(fault.BadInput, "send the file itself as the body, not a form: curl --data-binary @FILE '…/uploads?name=FILE'")
	}
	id, err := b.SaveUpload(r.Context(), r.URL.Query().Get("name"), r.Body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", respond.JSON)
	_ = json.NewEncoder(w).Encode(map[string]string{"id": id})
	return nil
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

	mediaType := cmp.Or(source.MediaType, "application/octet-stream")
	if strings.Contains(strings.ToLower(mediaType), "script") {
		mediaType = "text/plain; charset=utf-8" // or our own pages would be allowed to load it as theirs
	}
	header := w.Header()
	header.Set("Content-Security-Policy", sourcePolicy)
	header.Set("Content-Type", mediaType)
	header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": path.Base(source.Name)}))
	if _, err := io.Copy(w, content); err != nil {
		panic(http.ErrAbortHandler) // a cut connection tells the client that the file is not whole
	}
	return nil
}
