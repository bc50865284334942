package npmcache_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/npmcache"
)

// registry serves one package to the real npm client.
func registry(t *testing.T) (npmcache.Package, *httptest.Server) {
	t.Helper()
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for name, text := range map[string]string{
		"package.json": `{"name": "@sample/lib", "version": "1.0.0"}`, "dist/wanted.txt": "content", "other.txt": "other",
	} {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), zipped.Close()
	digest := sha512.Sum512(tarball.Bytes())

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			_, _ = w.Write(tarball.Bytes())
			return
		}
		fmt.Fprintf(w, `{"name": "@sample/lib", "versions": {"1.0.0":
			{"name": "@sample/lib", "version": "1.0.0", "dist": {"tarball": "http://%s/lib.tgz"}}}}`, r.Host)
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"npm_config_registry": server.URL, "npm_config_cache": t.TempDir(), "npm_config_noproxy": "127.0.0.1", "npm_config_update_notifier": "false",
	} {
		t.Setenv(name, value)
		t.Setenv(strings.ToUpper(name), value)
	}
	t.Setenv("FIELDSCORE_CACHE", t.TempDir())
	return npmcache.Package{
		Name: "@sample/lib", Version: "1.0.0", Files: []string{"dist/wanted.txt"}, Purpose: "the sample",
		Integrity: "sha512-" + base64.StdEncoding.EncodeToString(digest[:]),
	}, server
}

func TestFetchesOnceAndThenWorksOffline(t *testing.T) {
	p, server := registry(t)
	var fetchers sync.WaitGroup
	reports := make([]strings.Builder, 4)
	for i := range reports {
		fetchers.Go(func() {
			dir, err := p.Fetch(t.Context(), &reports[i])
			if text, _ := os.ReadFile(filepath.Join(dir, "dist/wanted.txt")); err != nil || string(text) != "content" {
				t.Errorf("got %q, %v", text, err)
			}
		})
	}
	fetchers.Wait()
	fetches := 0
	for i := range reports {
		fetches += strings.Count(reports[i].String(), "Fetching the sample")
	}
	if fetches != 1 {
		t.Errorf("%d fetches, want 1", fetches)
	}

	server.Close()
	t.Setenv("PATH", "")
	dir, err := p.Fetch(t.Context(), nil)
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("offline: %v, %v; want the wanted files alone", entries, err)
	}
}

func TestFailuresNameTheirCauseAndLeaveNothing(t *testing.T) {
	for want, spoil := range map[string]func(*testing.T, *npmcache.Package, *httptest.Server){
		"not the pinned":       func(_ *testing.T, p *npmcache.Package, _ *httptest.Server) { p.Integrity = "sha512-AAAA" },
		"lacks one of":         func(_ *testing.T, p *npmcache.Package, _ *httptest.Server) { p.Files = []string{"absent"} },
		"npm is not installed": func(t *testing.T, _ *npmcache.Package, _ *httptest.Server) { t.Setenv("PATH", "") },
		"check the network":    func(_ *testing.T, _ *npmcache.Package, s *httptest.Server) { s.Close() },
	} {
		t.Run(want, func(t *testing.T) {
			p, server := registry(t)
			spoil(t, &p, server)
			if _, err := p.Fetch(t.Context(), nil); !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if left, _ := os.ReadDir(os.Getenv("FIELDSCORE_CACHE")); len(left) != 1 || !strings.HasSuffix(left[0].Name(), ".lock") {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}
