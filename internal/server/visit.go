package server

import (
	"context"
	"net/http"

	"github.com/fieldscore/fieldscore/internal/web"
)

// Visit makes a page of the dashboard for nobody, and reports whether it could.
type Visit func(ctx context.Context, path string) bool

// useIdleTime gives it to the backend, until the server closes.
func (s *Server) useIdleTime(backend Backend, users *traffic) {
	if backend.Idle == nil {
		return
	}
	// An executor of its own needs no token, and stays out of the metrics.
	dashboard := web.Handler(newExecutor(backend, &access{readOnly: true}, s.config.Limits, newMetrics()))
	visit := func(ctx context.Context, path string) bool {
		users.yield(ctx)
		r, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil)
		page := &discardedPage{header: http.Header{}}
		if err == nil && ctx.Err() == nil {
			dashboard.ServeHTTP(page, r)
		}
		return page.status == http.StatusOK
	}
	s.serving.RLock()
	go func() {
		defer s.serving.RUnlock()
		users.whileIdle(s.closing, func(ctx context.Context) { backend.Idle(ctx, visit) })
	}()
}

type discardedPage struct {
	header http.Header
	status int
}

func (p *discardedPage) Header() http.Header            { return p.header }
func (p *discardedPage) WriteHeader(status int)         { p.status = status }
func (p *discardedPage) Write(data []byte) (int, error) { return len(data), nil }
