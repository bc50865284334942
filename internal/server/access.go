package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/server/respond"
	"github.com/fieldscore/fieldscore/internal/web"
)

// right is what a request may do. Each includes those before it.
type right int

const (
	none right = iota
	read
	write
)

type rightKey struct{}

func withRight(ctx context.Context, r right) context.Context {
	return context.WithValue(ctx, rightKey{}, r)
}

func rightOf(ctx context.Context) right {
	r, _ := ctx.Value(rightKey{}).(right)
	return r
}

const sessionLifetime = 30 * 24 * time.Hour

// access decides what the holder of a token may do.
type access struct {
	sessions map[string]right
	readOnly bool
}

func newAccess(config Config) (*access, error) {
	a := &access{sessions: map[string]right{}, readOnly: config.ReadOnly}
	for granted, tokens := range map[right][]string{read: config.ReadTokens, write: config.WriteTokens} {
		for _, token := range tokens {
			if strings.TrimSpace(token) == "" {
				return nil, fault.New(fault.BadInput, "a token is blank")
			}
			if granted == read && slices.Contains(config.WriteTokens, token) {
				return nil, fault.New(fault.BadInput, "the read token and the write token must differ")
			}
			a.sessions[sessionOf(token)] = granted
		}
	}
	return a, nil
}

// sessionOf is the value of the cookie that stands for a token, so that a browser never stores the token itself.
func sessionOf(token string) string {
	digest := sha256.Sum256([]byte("fieldscore session\x00" + strings.TrimSpace(token)))
	return hex.EncodeToString(digest[:])
}

func (a *access) open() bool { return len(a.sessions) == 0 }

func (a *access) bySession(session string) right {
	if a.open() {
		return write
	}
	for known, granted := range a.sessions {
		if subtle.ConstantTimeCompare([]byte(known), []byte(session)) == 1 {
			return granted
		}
	}
	return none
}

// byAuthorization reads the value of an Authorization header.
func (a *access) byAuthorization(value string) right {
	scheme, token, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return a.bySession(sessionOf(token))
}

// identify puts the request's right into its context.
func (a *access) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		authorization := r.Header.Get("Authorization")
		granted := a.byAuthorization(authorization)
		if cookie, err := r.Cookie(web.SessionCookie); err == nil && granted == none {
			granted = a.bySession(cookie.Value)
		}
		next.ServeHTTP(w, r.WithContext(withRight(r.Context(), granted)))
	})
}

// check says why the request that ctx belongs to may not do something, or returns nil.
func (a *access) check(ctx context.Context, needs right) error {
	switch granted := rightOf(ctx); {
	case needs == none:
		return nil
	case granted == none:
		return fault.New(fault.Unauthenticated, `this server needs a valid token, sent as "Authorization: Bearer TOKEN" (--token on the command line)`)
	case needs == write && a.readOnly:
		return fault.New(fault.Forbidden, "this server is read-only")
	case needs > granted:
		return fault.New(fault.Forbidden, "this token may only read")
	}
	return nil
}

func (a *access) require(needs right, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if a.admit(w, r, needs) {
			next.ServeHTTP(w, r)
		}
	})
}

// admit reports whether the request may go on. If not, it has answered: a browser gets the sign-in form.
func (a *access) admit(w http.ResponseWriter, r *http.Request, needs right) bool {
	err := a.check(r.Context(), needs)
	if err == nil {
		return true
	}
	if fault.Is(err, fault.Unauthenticated) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="fieldscore"`)
		if r.Method == http.MethodGet && wantsPage(r) {
			web.SignIn(w, r, "")
			return false
		}
	}
	respond.Error(w, r, err)
	return false
}

func wantsPage(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

func (a *access) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
	session := sessionOf(r.PostFormValue("token"))
	if a.bySession(session) == none {
		web.SignIn(w, r, "That is not a token of this server.")
		return
	}
	setSession(w, r, session, int(sessionLifetime.Seconds()))
	http.Redirect(w, r, localPath(r.PostFormValue("next")), http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setSession(w, r, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func setSession(w http.ResponseWriter, r *http.Request, session string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: web.SessionCookie, Value: session, Path: "/", MaxAge: seconds, HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // a link from another site may open a page; writes have their own guard
		Secure:   strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}

// localPath keeps a redirect on this server.
func localPath(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return "/"
	}
	return (&url.URL{Path: "/" + strings.TrimLeft(u.Path, "/"), RawPath: u.RawPath, RawQuery: u.RawQuery}).String()
}
