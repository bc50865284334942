// Package web serves the dashboard: pages rendered from the answers to GraphQL operations.
package web

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/zeebo/xxh3"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

// Executor runs GraphQL operations in process, with the rights of the request that ctx belongs to.
type Executor interface {
	// Execute runs a query or a mutation. Errors carry their code in the extension "code".
	Execute(ctx context.Context, query string, variables map[string]any) *graphql.Response
	// CanWrite reports whether mutations would be let through.
	CanWrite(ctx context.Context) bool
}

// SessionCookie is the cookie of a browser that has signed in. Pages offer to sign out while it is there.
const SessionCookie = "fieldscore_session"

//go:embed operations static templates
var files embed.FS

// A loader asks for a page's data. What it returns is the template's .Data.
type loader func(*view) (any, error)

var pages = []struct {
	path, template string
	load           loader
}{
	{"/{$}", "nodes", loadNodes},
	{"/new", "new-node", loadNewNode},
	{"/node", "node", loadNode},
	{"/runs", "runs", loadRuns},
	{"/runs/new", "new-run", loadNewRun},
	{"/taxonomy", "taxonomy", loadTaxonomy},
	{"/versions", "versions", loadVersions},
	{"/dataset", "dataset", loadDataset},
	{"/dataset/document", "annotation", loadAnnotation},
	{"/dataset/suspects", "suspects", loadSuspects},
	{"/run", "run-fields", loadRunFields},
	{"/run/documents", "run-documents", loadRunDocuments},
	{"/run/insights", "run-insights", loadRunInsights},
	{"/run/compare", "run-compare", loadComparison},
	{"/field", "field", loadField},
	{"/document", "document", loadDocument},
}

// Handler serves the dashboard's pages, forms and static files. It is mounted at "/".
func Handler(exec Executor) http.Handler {
	mux := http.NewServeMux()
	for _, page := range pages {
		mux.Handle("GET "+page.path, servePage(exec, page.template, page.load))
	}
	for name, act := range actions {
		mux.Handle("POST /actions/"+name, serveAction(exec, act))
	}
	mux.HandleFunc("GET /static/{file}", serveStatic)
	mux.Handle("GET /", servePage(exec, "error", func(*view) (any, error) {
		return nil, fault.New(fault.NotFound, "there is no page at this address")
	}))
	return mux
}

// SignIn answers with the page that asks for a token, and posts it to /login. problem may be empty.
func SignIn(w http.ResponseWriter, r *http.Request, problem string) {
	next := r.URL.RequestURI()
	if r.Method == http.MethodPost {
		next = r.PostFormValue("next")
	}
	render(w, r, http.StatusUnauthorized, "sign-in", &view{Data: struct{ Next, Problem string }{next, problem}})
}

func servePage(exec Executor, name string, load loader) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := newView(exec, r)
		err := v.loadMetrics()
		if err == nil {
			v.Data, err = load(v)
		}
		if err != nil {
			status := respond.Status(fault.From(err).Code)
			v.Data = struct{ Title, Message string }{words(http.StatusText(status)), respond.Present(r.Context(), err).Message}
			render(w, r, status, "error", v)
			return
		}
		render(w, r, http.StatusOK, name, v)
	}
}

// templates holds a set for each page: the shared parts, and the page's own "title", "crumbs" and "main".
var templates = func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
	sets := map[string]*template.Template{}
	for _, file := range must(fs.Glob(files, "templates/pages/*.html")) {
		sets[strings.TrimSuffix(path.Base(file), ".html")] = must(must(shared.Clone()).ParseFS(files, file))
	}
	return sets
}()

func render(w http.ResponseWriter, r *http.Request, status int, name string, v *view) {
	var page bytes.Buffer // so that a failure sends no half page
	if err := templates[name].ExecuteTemplate(&page, "layout", v); err != nil {
		respond.Error(w, r, fmt.Errorf("rendering %s: %w", name, err))
		return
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
