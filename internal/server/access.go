package server

import (
	"context"
	"crypto/sha256"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/evaluation"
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

// credentials are what a request has shown. They are looked up at each use, since a WebSocket may outlast its session.
type credentials struct {
	tokens []string
	cookie string
}

type credentialsKey struct{}

func credentialsOf(ctx context.Context) credentials {
	c, _ := ctx.Value(credentialsKey{}).(credentials)
	return c
}

// withAuthorization adds the token in the value of an Authorization header.
func withAuthorization(ctx context.Context, value string) context.Context {
	scheme, token, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ctx
	}
	c := credentialsOf(ctx)
	c.tokens = append(slices.Clip(c.tokens), token)
	return context.WithValue(ctx, credentialsKey{}, c)
}

// identify puts the request's credentials into its context.
func (a *access) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := evaluation.WithAuthor(r.Context(), a.authorOf)
		if cookie, err := r.Cookie(web.SessionCookie); err == nil {
			ctx = context.WithValue(ctx, credentialsKey{}, credentials{cookie: cookie.Value})
		}
		next.ServeHTTP(w, r.WithContext(withAuthorization(ctx, r.Header.Get("Authorization"))))
	})
}

// digest stands for a token, so that the time of a look-up says nothing of the token.
type digest [sha256.Size]byte

func digestOf(token string) digest { return sha256.Sum256([]byte(strings.TrimSpace(token))) }

// access decides what the holder of a token may do.
type access struct {
	rights   map[digest]right
	names    map[digest]string
	sessions sessions
	readOnly bool
}

func newAccess(config Config) (*access, error) {
	a := &access{rights: map[digest]right{}, sessions: sessions{config.SessionDir}, readOnly: config.ReadOnly}
	a.names = map[digest]string{}
	for token, name := range config.Authors {
		a.names[digestOf(token)] = name
	}
	for granted, tokens := range map[right][]string{read: config.ReadTokens, write: config.WriteTokens} {
		for _, token := range tokens {
			if strings.TrimSpace(token) == "" {
				return nil, fault.New(fault.BadInput, "a token is blank")
			}
			if granted == read && slices.Contains(config.WriteTokens, token) {
				return nil, fault.New(fault.BadInput, "the read token and the write token must differ")
			}
			a.rights[digestOf(token)] = granted
		}
	}
	return a, nil
}

func (a *access) open() bool { return len(a.rights) == 0 }

// rightOf goes by the cookie only where there is no valid token.
func (a *access) rightOf(c credentials) right {
	if a.open() {
		return write
	}
	granted := none
	for _, token := range c.tokens {
		granted = max(granted, a.rights[digestOf(token)])
	}
	if granted != none || c.cookie == "" {
		return granted
	}
	for token, granted := range a.rights {
		if a.sessions.has(c.cookie, token) {
			return granted
		}
	}
	return none
}

// authorOf returns the name of the token that a request writes with, or "".
func (a *access) authorOf(ctx context.Context) string {
	c := credentialsOf(ctx)
	for _, token := range c.tokens {
		if a.rights[digestOf(token)] == write {
			return a.names[digestOf(token)]
		}
	}
	for token, name := range a.names {
		if c.cookie != "" && a.sessions.has(c.cookie, token) {
			return name
		}
	}
	return ""
}

// check says why the request that ctx belongs to may not do something, or returns nil.
func (a *access) check(ctx context.Context, needs right) error {
	if needs == none {
		return nil
	}
	switch granted := a.rightOf(credentialsOf(ctx)); {
	case granted == none:
		return fault.New(fault.Unauthenticated, "this server needs a valid `token`, sent as %q", "Authorization: Bearer TOKEN")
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

// signIn serves the sign-in page's form, and a page's script, which asks for JSON and stays where it is.
func (a *access) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
	byScript := r.Header.Get("Accept") == "application/json"
	if !a.open() {
		token := digestOf(r.PostFormValue("token"))
		const unknown = "That is not a token of this server."
		switch granted := a.rights[token]; {
		case granted == none && byScript:
			return fault.New(fault.Unauthenticated, unknown)
		case granted == none:
			web.SignIn(w, r, unknown)
			return nil
		case granted == read && r.PostFormValue("writes") != "":
			return fault.New(fault.Forbidden, "That token may only read, and this page makes changes.")
		}
		// The browser is about to forget its old cookie, and could then never sign that one out.
		if err := a.endSession(r); err != nil {
			return err
		}
		cookie, err := a.sessions.begin(token)
		if err != nil {
			return fault.Wrap(err, fault.Unavailable, "signing in needs a file in the data folder, which the server cannot write")
		}
		setSession(w, r, cookie, int(sessionLifetime.Seconds()))
	}
	if byScript {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	http.Redirect(w, r, localPath(r.PostFormValue("next")), http.StatusSeeOther)
	return nil
}

func (a *access) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := a.endSession(r); err != nil {
		return err
	}
	setSession(w, r, "", -1)
	w.Header().Set("Clear-Site-Data", `"cache"`) // also the pages that a browser keeps alive for Back
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func (a *access) endSession(r *http.Request) error {
	for token := range a.rights {
		if err := a.sessions.end(credentialsOf(r.Context()).cookie, token); err != nil {
			return fault.Wrap(err, fault.Unavailable, "the session could not be ended, since the server cannot write to its data folder")
		}
	}
	return nil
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
