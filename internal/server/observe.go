package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
)

type metrics struct {
	registry           *prometheus.Registry
	requests, errors   *prometheus.CounterVec
	seconds, opSeconds *prometheus.HistogramVec
	inFlight           prometheus.Gauge
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	buckets := prometheus.ExponentialBuckets(0.001, 4, 10)
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "fieldscore_http_requests_total", Help: "HTTP requests answered."}, []string{"route", "status"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "fieldscore_http_request_duration_seconds", Help: "Time to answer an HTTP request.", Buckets: buckets}, []string{"route"}),
		inFlight: add.NewGauge(prometheus.GaugeOpts{
			Name: "fieldscore_http_requests_in_flight", Help: "HTTP requests being answered, subscriptions included."}),
		opSeconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "fieldscore_graphql_operation_duration_seconds", Help: "Time to run a query or a mutation.", Buckets: buckets}, []string{"type"}),
		errors: add.NewCounterVec(prometheus.CounterOpts{
			Name: "fieldscore_graphql_errors_total", Help: "Errors in GraphQL responses."}, []string{"code"}),
	}
}

func (m *metrics) handler(more []prometheus.Collector) http.Handler {
	m.registry.MustRegister(more...)
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

var (
	probeRoutes = []string{"healthz", "readyz", "metrics", "static"}
	otherRoutes = []string{"graphql", "uploads", "exports", "sources", "backup", "restore", "playground", "login", "logout"}
)

// routeOf names a request by a small fixed set, so that clients cannot make up new series.
func routeOf(r *http.Request) (string, slog.Level) {
	switch name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); {
	case slices.Contains(probeRoutes, name):
		return name, slog.LevelDebug
	case slices.Contains(otherRoutes, name):
		return name, slog.LevelInfo
	}
	return "dashboard", slog.LevelInfo
}

// observe counts and logs each request, and turns a panic into a coded error.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(original http.ResponseWriter, r *http.Request) {
		if !s.serving.TryRLock() {
			respond.Error(original, r, fault.New(fault.Unavailable, "the server is shutting down"))
			return
		}
		defer s.serving.RUnlock()
		s.metrics.inFlight.Inc()
		w := &statusWriter{ResponseWriter: original}
		start := time.Now()
		defer func() {
			cause := recover()
			cut := cause != nil && w.status != 0
			if cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
				cut = true
			} else if cause != nil {
				respond.Error(w, r, panicked(cause))
			}
			route, level := routeOf(r)
			status := cmp.Or(w.status, http.StatusOK)
			took := time.Since(start)
			s.metrics.inFlight.Dec()
			s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
			s.metrics.seconds.WithLabelValues(route).Observe(took.Seconds())
			// The query string stays out: it may hold values from documents.
			s.config.Logger.Log(r.Context(), level, "request", "method", r.Method, "path", clip(r.URL.Path),
				"status", status, "ms", took.Milliseconds(), "client", r.RemoteAddr)
			if cut {
				panic(http.ErrAbortHandler)
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func panicked(cause any) error {
	return fault.From(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	if w.status == 0 {
		w.status = status
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *statusWriter) Write(b []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	return w.ResponseWriter.Write(b)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
