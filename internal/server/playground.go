package server

import (
	"context"
	"embed"
	"net/http"
	"path"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/fieldscore/fieldscore/internal/npmcache"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

//go:embed playground
var playgroundFiles embed.FS

var playgroundPackages = []npmcache.Package{
	{
		Name: "graphiql", Version: "4.1.2", Files: []string{"graphiql.min.js", "graphiql.min.css"}, Purpose: "the playground",
		Integrity: "sha512-rNlzQIAzm6i2KBXmVQWBgLvt0TloxFVB2d18bukvdsvjEuFDHsKx5IVOomL1W1o5WW+tE54+ioHb2AEKzO2cUg==",
	},
	{
		Name: "react", Version: "18.2.0", Files: []string{"umd/react.production.min.js"}, Purpose: "React for the playground",
		Integrity: "sha512-/3IjMdb2L9QbBdWiW5e3P2/npwMBaU9mHCSCUzNln0ZCYbcfTsGbTJrU/kGemdH2IWmB2ioZ+zkxtmq6g09fGQ==",
	},
	{
		Name: "react-dom", Version: "18.2.0", Files: []string{"umd/react-dom.production.min.js"}, Purpose: "React DOM for the playground",
		Integrity: "sha512-6IMTriUmvsjHUjNtEDudZfuDQUoWXVxKHhlEGSk81n4YFS+r/Kl99wXiwlVXtPBtJenozv2P+hxDsw9eA7Xo6g==",
	},
}

// FetchPlayground brings the playground's libraries into the cache, after which it needs no network.
// It returns the path of each file by its name.
func FetchPlayground(ctx context.Context) (map[string]string, error) {
	dirs := make([]string, len(playgroundPackages))
	var group errgroup.Group
	for i, p := range playgroundPackages {
		group.Go(func() (err error) {
			dirs[i], err = p.Fetch(ctx, nil)
			return err
		})
	}
	err := group.Wait()
	paths := map[string]string{}
	for i, p := range playgroundPackages {
		for _, file := range p.Files {
			paths[path.Base(file)] = filepath.Join(dirs[i], file)
		}
	}
	return paths, err
}

func servePlayground(w http.ResponseWriter, r *http.Request) {
	if _, err := FetchPlayground(r.Context()); err != nil {
		respond.Error(w, r, err)
		return
	}
	w.Header().Set("Content-Security-Policy", playgroundPolicy)
	http.ServeFileFS(w, r, playgroundFiles, "playground/page.html")
}

func servePlaygroundFile(w http.ResponseWriter, r *http.Request) {
	paths, err := FetchPlayground(r.Context())
	if err != nil {
		respond.Error(w, r, err)
	} else if cached, ok := paths[r.PathValue("file")]; ok {
		w.Header().Set("Cache-Control", "public, no-cache")
		http.ServeFile(w, r, cached)
	} else {
		http.ServeFileFS(w, r, playgroundFiles, path.Join("playground", r.PathValue("file")))
	}
}
