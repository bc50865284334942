package pdf

import (
	"io"
	"path/filepath"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/fieldscore/fieldscore/internal/npmcache"
)

const (
	// mostOpen is how many documents are open at once, each in a sandbox of its own.
	mostOpen     = 2
	maxMemory    = 512 << 20
	wasmPageSize = 64 << 10
)

// sandboxes compiles PDFium when it is first called, which takes seconds unless the cache has the result.
var sandboxes = sync.OnceValues(func() (pdfium.Pool, error) {
	if cache := compilationCache(); cache != nil {
		if pool, err := compile(cache); err == nil {
			return pool, nil
		}
	}
	// A cache that is read-only or damaged costs only time.
	return compile(wazero.NewCompilationCache())
})

// Prepare compiles PDFium ahead of a time limit. Open reports a failure.
func Prepare() { _, _ = sandboxes() }

func compilationCache() wazero.CompilationCache {
	root, err := npmcache.Root()
	if err != nil {
		return nil
	}
	cache, _ := wazero.NewCompilationCacheWithDir(filepath.Join(root, "pdfium"))
	return cache
}

func compile(cache wazero.CompilationCache) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		MaxTotal: mostOpen,
		// Without one, the library mounts all of the host's files. WebAssembly has no network.
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxMemory / wasmPageSize).
			WithCloseOnContextDone(true).
			WithCompilationCache(cache),
	})
}
