// Package server is the HTTP face of fieldscore: who may ask, how much they may ask for, and where each request goes.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/server/respond"
	"github.com/fieldscore/fieldscore/internal/web"
)

// Config says where a server listens and whom it serves.
type Config struct {
	// Listen is host:port. Port 0 picks a free one.
	Listen string
	// With no token at all, every request may read and write, and Listen must be a loopback address.
	WriteTokens, ReadTokens []string
	// Authors has the names of those write tokens that have one.
	Authors map[string]string
	// SessionDir is where the sessions of browsers are kept. It is made at the first sign-in.
	SessionDir string
	// ReadOnly refuses every write, whatever the token.
	ReadOnly bool
	// AllowedHosts are names, besides localhost, by which clients may call the server.
	AllowedHosts []string
	// AllowedOrigins are other sites whose pages may use the API, such as "https://ui.example.com".
	AllowedOrigins []string
	Limits         Limits
	Logger         *slog.Logger
}

// Backend is what a server serves.
type Backend struct {
	Schema graphql.ExecutableSchema
	// Hold keeps the rows that are stored now from being reclaimed, until release is called.
	Hold       func() (release func())
	SaveUpload func(ctx context.Context, name string, body io.Reader) (id string, err error)
	LinkUpload func(name, link string, modified time.Time) (id string, err error)
	// MaxUploadBytes is the limit of SaveUpload, so that a body which declares more is refused unread.
	MaxUploadBytes int64
	OpenSource     func(ctx context.Context, node, documentID string) (*record.Source, error)
	Exports        http.Handler
	// Backup sends all that is stored. Restore takes that, and counts what it held.
	Backup  http.Handler
	Restore func(ctx context.Context, backup io.Reader) (nodes, runs int, err error)
	// Ping fails while the store cannot be reached.
	Ping       func(context.Context) error
	Collectors []prometheus.Collector
	// Idle is called now and then while no change, upload or download is under way, and ctx ends when one begins. It may be nil.
	Idle func(ctx context.Context, visit Visit)
}

// Server is an open port. It answers from Serve until Close.
type Server struct {
	config   Config
	listener *net.TCPListener
	access   *access
	sites    *sites
	metrics  *metrics
	http     *http.Server

	// closing ends subscriptions, which never finish by themselves. abort ends every other request.
	closing             context.Context
	beginClosing, abort context.CancelFunc
	// serving is held for reading by each request, so Close can wait for them all.
	serving sync.RWMutex
}

// Listen checks the configuration and opens the port.
func Listen(config Config) (*Server, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.Limits = config.Limits.withDefaults()
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	if err != nil {
		return nil, fault.New(fault.BadInput, "cannot listen on %q: %v; the form is host:port, as in 127.0.0.1:8080", config.Listen, err)
	}
	s := &Server{config: config, metrics: newMetrics()}
	s.access, err = newAccess(config)
	if err != nil {
		return nil, err
	}
	if s.access.open() && !address.IP.IsLoopback() {
		return nil, fault.New(fault.BadInput,
			"other machines can reach %s, so it needs a token: set FIELDSCORE_TOKEN (or FIELDSCORE_READ_TOKEN), or listen on 127.0.0.1", config.Listen)
	}
	s.sites, err = newSites(config, address.IP.IsLoopback())
	if err != nil {
		return nil, err
	}
	s.listener, err = net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fault.Wrap(err, fault.Unavailable, "cannot listen on %s (%v); give `listen` another address", config.Listen, errors.Unwrap(err))
	}
	return s, nil
}

// URL returns the address at which this machine reaches the server.
func (s *Server) URL() string {
	address := s.listener.Addr().(*net.TCPAddr).AddrPort()
	if address.Addr().IsUnspecified() {
		address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return "http://" + address.String()
}

// Serve starts answering requests, and returns.
func (s *Server) Serve(backend Backend) {
	var base context.Context
	base, s.abort = context.WithCancel(respond.WithLogger(context.Background(), s.config.Logger))
	s.closing, s.beginClosing = context.WithCancel(base)
	s.http = &http.Server{
		Handler:           s.observe(withSecurityHeaders(s.sites.guard(s.access.identify(s.routes(backend))))),
		BaseContext:       func(net.Listener) context.Context { return base },
		ConnContext:       withConnection,
		ErrorLog:          slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	go func() { _ = s.http.Serve(listener{s.listener, s.config.Limits.StallTime}) }()
}

func (s *Server) routes(backend Backend) http.Handler {
	exec := newExecutor(backend, s.access, s.config.Limits, s.metrics)
	dashboard := web.Handler(exec)
	s.useIdleTime(backend, exec.traffic)
	downloads := newPool(maxDownloads)
	mux := http.NewServeMux()
	route := func(pattern string, needs right, handler http.Handler) {
		mux.Handle(pattern, s.access.require(needs, handler))
	}
	route("GET /healthz", none, probe(func(context.Context) error { return nil }))
	route("GET /readyz", none, probe(backend.Ping))
	route("POST /login", none, failing(s.access.signIn))
	route("POST /logout", none, failing(s.access.signOut))
	route("GET /static/", none, dashboard)
	// A WebSocket may bring its token in its first message, so this handler checks rights itself.
	route("/graphql", none, newEndpoint(s.closing, exec))
	route("GET /metrics", read, s.metrics.handler(backend.Collectors))
	route("GET /playground", read, http.HandlerFunc(servePlayground))
	route("GET /playground/{file}", read, http.HandlerFunc(servePlaygroundFile))
	route("GET /sources", read, backend.holding(failing(backend.serveSource)))
	route("GET /sources/page", read, backend.holding(failing(backend.servePage)))
	route("GET /exports", read, downloads.inTurn(exec.traffic.asJob(backend.holding(backend.Exports))))
	route("POST /uploads", write, exec.traffic.asJob(receiving(backend.upload)))
	route("POST /uploads/links", write, receiving(backend.link))
	route("GET /backup", read, downloads.inTurn(exec.traffic.asJob(backend.holding(backend.Backup))))
	route("POST /restore", write, receiving(backend.restore))
	route("/", read, dashboard)
	return mux
}

// failing is a handler that leaves the answer to an error to its caller.
type failing func(http.ResponseWriter, *http.Request) error

func (f failing) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := f(w, r); err != nil {
		respond.Error(w, r, err)
	}
}

func probe(check func(context.Context) error) failing {
	return func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		if err := check(ctx); err != nil {
			return fault.Wrap(err, fault.Unavailable, "ClickHouse does not answer")
		}
		_, _ = io.WriteString(w, "ok\n")
		return nil
	}
}

// Close stops taking requests, gives those under way some time to finish, cancels the rest and waits for them.
func (s *Server) Close(grace time.Duration) {
	_ = s.listener.Close()
	if s.http == nil {
		return
	}
	s.beginClosing()
	cut := func() {
		s.abort()
		_ = s.http.Close()
	}
	timer := time.AfterFunc(grace, cut)
	defer timer.Stop()
	s.serving.Lock() // for good: later requests are turned away

	// Shutdown lets the last answers leave, but would wait seconds for a browser's spare connections.
	ctx, cancel := context.WithTimeout(context.Background(), min(grace, 100*time.Millisecond))
	defer cancel()
	_ = s.http.Shutdown(ctx)
	cut()
}
