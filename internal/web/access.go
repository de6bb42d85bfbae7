package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// linkLife is short because the link is printed, and so may lie in a log.
	linkLife = time.Hour
	// sessionLife starts anew with use, so that a screen on a wall is never signed out.
	sessionLife = 30 * 24 * time.Hour
)

// Access decides who is let in: whoever sends the admin token, and browsers that have
// signed in. A session is a date signed with the token, so it outlasts a restart, and
// a new token ends them all.
type Access struct {
	token    string
	code     string // signs in by link
	codeEnds time.Time
}

// NewAccess guards with the given admin token.
func NewAccess(token string) *Access {
	return &Access{token: token, code: rand.Text(), codeEnds: time.Now().Add(linkLife)}
}

// SignInPath returns the path and query of the link that signs a browser in for the next hour.
func (a *Access) SignInPath() string { return "/signin?code=" + a.code }

func (a *Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case a.hasToken(r) || a.resumeSession(w, r):
			next.ServeHTTP(w, r)
		case r.URL.Path == "/" && strings.Contains(r.Header.Get("Accept"), "text/html"):
			redirect(w, "signin")
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="watchd"`)
			fail(w, http.StatusUnauthorized, `sign in, or send "Authorization: Bearer" with the token in the state folder's `+TokenFile)
		}
	})
}

func (a *Access) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && same(strings.TrimSpace(token), a.token)
}

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

func (a *Access) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(a.token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName differs between daemons, since those on one host share a browser's cookies.
func (a *Access) cookieName() string { return "watchd-" + a.sign("cookie")[:8] }

func (a *Access) setCookie(w http.ResponseWriter, r *http.Request, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: a.cookieName(), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (a *Access) startSession(w http.ResponseWriter, r *http.Request) {
	ends := strconv.FormatInt(time.Now().Add(sessionLife).Unix(), 10)
	a.setCookie(w, r, ends+"."+a.sign("session "+ends), sessionLife)
}

// resumeSession reports whether the browser is signed in, and renews a session that is a day old.
func (a *Access) resumeSession(w http.ResponseWriter, r *http.Request) bool {
	cookie, err := r.Cookie(a.cookieName())
	if err != nil {
		return false
	}
	ends, signature, _ := strings.Cut(cookie.Value, ".")
	seconds, _ := strconv.ParseInt(ends, 10, 64) // anything else has ended
	left := time.Until(time.Unix(seconds, 0))
	if left <= 0 || !same(signature, a.sign("session "+ends)) {
		return false
	}
	if left < sessionLife-24*time.Hour {
		a.startSession(w, r)
	}
	return true
}
