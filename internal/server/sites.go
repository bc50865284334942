package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The content security policies. Nothing inline runs under any of them.
const (
	basePolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	pagePolicy = basePolicy + "; style-src 'self'"
	// GraphiQL sets styles inline, and its style sheet embeds fonts.
	playgroundPolicy = basePolicy + "; style-src 'self' 'unsafe-inline'; font-src data:"
	// An uploaded file gets an origin of its own, and no script.
	sourcePolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)

func withSecurityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(uncached{w}, r)
	})
}

// uncached keeps a response out of every cache, the browser's history included, unless its handler calls it public
// or lets the browser keep it on condition of asking again.
type uncached struct{ http.ResponseWriter }

func (w uncached) forbidStoring() {
	policy := w.Header().Get("Cache-Control")
	if policy != "no-store" && policy != askAgain && !strings.HasPrefix(policy, "public") {
		w.Header().Set("Cache-Control", "no-store")
	}
}

func (w uncached) WriteHeader(status int) {
	w.forbidStoring()
	w.ResponseWriter.WriteHeader(status)
}

func (w uncached) Write(b []byte) (int, error) {
	w.forbidStoring()
	return w.ResponseWriter.Write(b)
}

func (w uncached) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// sites keeps pages of other sites from using a browser to reach the server.
type sites struct {
	loopback       bool
	hosts, origins []string
	crossOrigin    *http.CrossOriginProtection
}

func newSites(config Config, loopback bool) (*sites, error) {
	s := &sites{loopback: loopback, crossOrigin: http.NewCrossOriginProtection()}
	for _, host := range config.AllowedHosts {
		if strings.ContainsAny(host, "/*") {
			return nil, fault.New(fault.BadInput, "the allowed host %q must be a bare name, as in scores.example.com", host)
		}
		s.hosts = append(s.hosts, hostName(host))
	}
	for _, origin := range config.AllowedOrigins {
		origin = strings.ToLower(strings.TrimSuffix(origin, "/"))
		if err := s.crossOrigin.AddTrustedOrigin(origin); err != nil || strings.Contains(origin, "*") {
			return nil, fault.New(fault.BadInput, "the allowed origin %q must be a scheme and a host, as in http://localhost:5173", origin)
		}
		s.origins = append(s.origins, origin)
	}
	return s, nil
}

func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// knows reports whether a Host header is one of ours. A foreign name that resolves to this machine is DNS rebinding.
func (s *sites) knows(host string) bool {
	name := hostName(host)
	if name == "localhost" || slices.Contains(s.hosts, name) {
		return true
	}
	address, err := netip.ParseAddr(name)
	if s.loopback {
		return err == nil && address.IsLoopback()
	}
	// Off loopback there is a token, which a rebound page does not have.
	return err == nil || len(s.hosts) == 0
}

func (s *sites) guard(next http.Handler) http.Handler {
	return failing(func(w http.ResponseWriter, r *http.Request) error {
		if !s.knows(r.Host) {
			return fault.New(fault.Forbidden, "this server does not answer to the name %.100q; its operator can add it to `allowedHosts`", hostName(r.Host))
		}
		if s.share(w, r) {
			return nil
		}
		asWrite := *r
		if isUpgrade(r) {
			asWrite.Method = http.MethodPost // a WebSocket opens with GET, and can then carry anything
		}
		if s.crossOrigin.Check(&asWrite) != nil {
			return fault.New(fault.Forbidden, "requests from other sites are refused; the server's operator can add one to `allowedOrigins`")
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// share lets an allowed origin read the response (CORS), and reports whether it has answered a preflight.
// Cookies are never shared: such a page sends its own token.
func (s *sites) share(w http.ResponseWriter, r *http.Request) bool {
	header := w.Header()
	origin := r.Header.Get("Origin")
	header.Add("Vary", "Origin")
	if !slices.Contains(s.origins, origin) {
		return false
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Content-Disposition")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}

func isUpgrade(r *http.Request) bool { return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") }
