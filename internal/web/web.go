// Package web serves the dashboard: pages rendered from the answers to GraphQL operations.
package web

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// Executor is the server, as the dashboard uses it.
type Executor interface {
	client.Executor
	// CanWrite reports whether mutations would be let through.
	CanWrite(ctx context.Context) bool
}

// SessionCookie is the cookie of a browser that has signed in. Pages offer to sign out while it is there.
const SessionCookie = "fieldscore_session"

//go:embed static templates
var files embed.FS

// page is an address, its template, and a loader that returns what the template shows.
type page struct {
	path, template string
	load           func(*view) (any, error)
}

func newPage[Data any](path, template string, load func(*view) (Data, error)) page {
	return page{path, template, func(v *view) (any, error) { return load(v) }}
}

var pages = []page{
	newPage("/{$}", "nodes", loadNodes),
	newPage("/new", "new-node", loadNewNode),
	newPage("/node", "node", loadNode),
	newPage("/runs", "runs", loadRuns),
	newPage("/runs/new", "new-run", loadNewRun),
	newPage("/taxonomy", "taxonomy", loadTaxonomy),
	newPage("/prompt", "prompt", loadPrompt),
	newPage("/versions", "versions", loadVersions),
	newPage("/dataset", "dataset", loadDataset),
	newPage("/review", "review", loadReview),
	newPage("/dataset/suspects", "suspects", loadSuspects),
	newPage("/dataset/history", "history", loadHistory),
	newPage("/explore", "explore", loadExplore),
	newPage("/explore/documents", "explore", loadExploredDocuments),
	newPage("/explore/values", "explore-values", loadExploredValues),
	newPage("/models", "models", loadModels),
	newPage("/models/saved", "models-saved", loadSavedModels),
	newPage("/run", "run-fields", loadRunFields),
	newPage("/run/types", "run-types", loadRunTypes),
	newPage("/run/documents", "run-documents", loadRunDocuments),
	newPage("/run/insights", "run-insights", loadRunInsights),
	newPage("/run/matches", "run-matches", loadRunMatches),
	newPage("/run/verdicts", "run-verdicts", loadVerdicts),
	newPage("/run/automation", "run-automation", loadRunAutomation),
	newPage("/run/compare", "run-compare", loadComparison),
	newPage("/field", "field", loadField),
	newPage("/document", "document", loadDocument),
	newPage("/", "error", loadNoPage),
}

// Handler serves the dashboard's pages, forms and static files. It is mounted at "/".
func Handler(exec Executor) http.Handler {
	mux := http.NewServeMux()
	for _, page := range pages {
		mux.Handle("GET "+page.path, servePage(exec, page))
	}
	for name, act := range actions {
		mux.Handle("POST /actions/"+name, serveAction(exec, act))
	}
	mux.HandleFunc("GET /dataset/document", redirectToReview)
	mux.Handle("GET /run/csv", serveListExport(exec, exportListedFields))
	mux.Handle("GET /run/documents/csv", serveListExport(exec, exportListedDocuments))
	// Whoever has not signed in gets the form at any address, and then comes back to it.
	mux.Handle("GET /login", http.RedirectHandler("/", http.StatusSeeOther))
	mux.Handle("GET /logout", http.RedirectHandler("/", http.StatusSeeOther))
	mux.Handle("GET /complete", serveCompletion(exec))
	mux.HandleFunc("GET /static/{file}", serveStatic)
	return mux
}

func servePage(exec Executor, p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := newView(exec, r, link{r.URL.Path, r.URL.Query()}.withTagsInOnly())
		data, err := p.load(v)
		if err == nil && v.instead != nil {
			v = newView(exec, r, *v.instead)
			data, err = p.load(v)
		}
		if err != nil {
			showError(w, r, v, err)
			return
		}
		render(w, r, http.StatusOK, p.template, data)
	}
}

// templates holds a set for each page: the shared parts, and the page's own "title", "crumbs" and "main".
// Each is parsed at its first use, since a server that a command started shows none.
var templates = newTemplates()

func newTemplates() map[string]func() *template.Template {
	shared := sync.OnceValue(func() *template.Template {
		return must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
	})
	sets := map[string]func() *template.Template{}
	for _, file := range must(fs.Glob(files, "templates/pages/*.html")) {
		sets[strings.TrimSuffix(path.Base(file), ".html")] = sync.OnceValue(func() *template.Template {
			return must(must(shared().Clone()).ParseFS(files, file))
		})
	}
	return sets
}

func render(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	var page bytes.Buffer // so that a failure sends no half page
	if err := templates[name]().ExecuteTemplate(&page, "layout", data); err != nil {
		respond.Error(w, r, fmt.Errorf("rendering %s: %w", name, err))
		return
	}
	if file, ok := data.(interface{ fileName() string }); ok && file.fileName() != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.fileName()}))
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

// staticURLs hold a digest of each file, so that browsers may keep it for good.
var staticURLs = func() map[string]string {
	urls := map[string]string{}
	for _, file := range must(fs.Glob(files, "static/*")) {
		urls[path.Base(file)] = "/" + file + "?v=" + strconv.FormatUint(xxh3.Hash(must(files.ReadFile(file))), 36)
	}
	return urls
}()

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	url, ok := staticURLs[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if r.URL.RequestURI() == url {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "static/"+name)
}

// must is for embedded files, where an error is a fault of the build.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
