package web

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"watchd/internal/web/access"
)

// renewAfter is the age at which use renews a session, so that a screen on a wall is never signed out.
const renewAfter = 24 * time.Hour

// securePrefix gives a session under TLS a name of its own. A browser lets no plain reply replace
// a secure cookie, so with one name nobody could sign in once TLS was turned off.
const securePrefix = "__Secure-"

var firstFormatCookie = regexp.MustCompile(`^watchd-[0-9a-f]{8}$`)

type grantKey struct{}

// grantOf returns the token that a request to a guarded route came with.
func grantOf(r *http.Request) *access.Grant { return r.Context().Value(grantKey{}).(*access.Grant) }

func isAdmin(r *http.Request) bool { return grantOf(r).Role == access.Admin }

// guard lets through those whose token allows the route. Revoking the token ends their request.
func (s *Server) guard(routes *router) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		pattern := routes.match(r)
		if routes.needs[pattern] == nothing {
			routes.mux.ServeHTTP(w, r)
			return
		}
		grant := s.bearer(r)
		if grant == nil {
			grant = s.resumeSession(w, r)
		}
		switch {
		case grant == nil:
			s.refuse(w, r)
		case grant.Role == access.Carer && pattern != "" && routes.needs[pattern] == adminToken:
			fail(w, http.StatusForbidden, "this needs an admin token, and yours is a carer's")
		case grant.Role != access.Admin && grant.Role != access.Carer && pattern != "" && routes.needs[pattern] != anyToken:
			fail(w, http.StatusForbidden, "your token is view-only, and cannot do this")
		default:
			ctx, cancel := context.WithCancel(context.WithValue(r.Context(), grantKey{}, grant))
			defer cancel()
			defer context.AfterFunc(grant.Valid, cancel)()
			routes.mux.ServeHTTP(w, r.WithContext(ctx))
		}
	}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Authorization") != "" && s.wrongGuess(w, r):
		fail(w, http.StatusTooManyRequests, tooManyGuesses)
	case !s.knownHost(r):
		refuseHost(w, r)
	case r.URL.Path == "/" && strings.Contains(r.Header.Get("Accept"), "text/html"):
		redirect(w, "signin")
	default:
		w.Header().Set("WWW-Authenticate", `Bearer realm="watchd"`)
		fail(w, http.StatusUnauthorized, `sign in, or send "Authorization: Bearer" with a token, such as the state folder's `+access.AdminFile)
	}
}

func (s *Server) bearer(r *http.Request) *access.Grant {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	return s.unlessGuessed(r, s.Tokens.Check(secret))
}

func setCookie(w http.ResponseWriter, name, value, path string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(life.Seconds()),
		// Lax, because the link in an alert must open signed in.
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(name, securePrefix),
	})
}

func (s *Server) ownsCookie(cookie *http.Cookie) bool {
	return strings.TrimPrefix(cookie.Name, securePrefix) == s.Tokens.CookieName()
}

// renewSession replaces the browser's cookie with a newer one of the same session.
func (s *Server) renewSession(w http.ResponseWriter, r *http.Request, grant *access.Grant) {
	s.clearCookies(w, r)
	s.setSession(w, r, grant)
}

func (s *Server) setSession(w http.ResponseWriter, r *http.Request, grant *access.Grant) {
	name := s.Tokens.CookieName()
	if callerOf(r).secure {
		name = securePrefix + name
	}
	setCookie(w, name, s.Tokens.Issue(access.Session, grant), callerOf(r).base+"/", access.Session.Life)
}

// signOut ends the browser's sessions, so that no copy of their cookies works either.
func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	for _, grant := range s.clearCookies(w, r) {
		s.Tokens.SignOut(grant)
	}
}

// clearCookies removes what the browser holds, under whichever name and path it was set. It returns those sessions.
func (s *Server) clearCookies(w http.ResponseWriter, r *http.Request) (sessions []*access.Grant) {
	for _, cookie := range r.Cookies() {
		grant := s.firstFormatSession(r, cookie)
		if s.ownsCookie(cookie) {
			grant, _ = s.Tokens.Redeem(access.Session, cookie.Value)
		}
		if grant != nil && !slices.Contains(sessions, grant) {
			sessions = append(sessions, grant)
		}
		if grant != nil || s.ownsCookie(cookie) {
			setCookie(w, cookie.Name, "", "/", -time.Second)
			if base := callerOf(r).base; base != "" {
				setCookie(w, cookie.Name, "", base+"/", -time.Second)
			}
		}
	}
	return sessions
}

// resumeSession returns the token that the browser has signed in with, or nil.
func (s *Server) resumeSession(w http.ResponseWriter, r *http.Request) *access.Grant {
	for _, cookie := range r.Cookies() {
		if !s.ownsCookie(cookie) {
			continue
		}
		if grant, left := s.Tokens.Redeem(access.Session, cookie.Value); grant != nil {
			if left < access.Session.Life-renewAfter {
				s.renewSession(w, r, grant)
			}
			return grant
		}
	}
	for _, cookie := range r.Cookies() {
		if grant := s.firstFormatSession(r, cookie); grant != nil {
			s.renewSession(w, r, grant)
			return grant
		}
	}
	return nil
}

// firstFormatSession counts a wrong one as a guess, since anyone can make such a cookie from a guess at the token.
func (s *Server) firstFormatSession(r *http.Request, cookie *http.Cookie) *access.Grant {
	if !firstFormatCookie.MatchString(cookie.Name) {
		return nil
	}
	grant := s.unlessGuessed(r, s.Tokens.RedeemFirstFormat(cookie.Value))
	if grant == nil {
		s.guesses.add(callerOf(r).address)
	}
	return grant
}
