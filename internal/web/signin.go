package web

import (
	"html/template"
	"net/http"

	"watchd/internal/web/access"
)

var (
	signInPage = template.Must(template.ParseFS(page, "page/signin.html"))
	switchPage = template.Must(template.ParseFS(page, "page/switch.html"))
)

// signInRoutes are open to all, as are the files that the sign-in page needs.
func (s *Server) signInRoutes(mux *router) {
	mux.Open("GET /signin", s.onKnownHost(func(w http.ResponseWriter, r *http.Request) {
		code := r.FormValue("code")
		switch grant, _ := s.Tokens.Redeem(access.Link, code); {
		case code == "":
			showSignIn(w, http.StatusOK, "")
		case grant == nil && s.resumeSession(w, r) != nil: // an old link, kept as a bookmark
			redirect(w, "./")
		case grant != nil && r.FormValue("switch") == "" && s.wouldLoseAccess(w, r, grant):
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_ = switchPage.Execute(w, map[string]string{"Name": grant.Name, "Code": code}) // the client has gone
		default:
			s.signIn(w, r, grant, "That link has expired. Sign in with a token.")
		}
	}))
	mux.Open("POST /signin", s.onKnownHost(func(w http.ResponseWriter, r *http.Request) {
		s.signIn(w, r, s.unlessGuessed(r, s.Tokens.Check(r.PostFormValue("token"))), "That token is wrong, or has been revoked.")
	}))
	mux.Open("POST /signout", func(w http.ResponseWriter, r *http.Request) {
		s.signOut(w, r)
		redirect(w, "signin")
	})
	mux.Open("GET /page/base.css", servePageFile)
	mux.Open("GET /page/icon.svg", servePageFile)
	mux.Open("GET /page/signin.js", servePageFile)
	// A phone fetches these for its home screen without the cookie.
	mux.Open("GET /page/icon.png", servePageFile)
	mux.Open("GET /page/manifest.json", servePageFile)
}

// wouldLoseAccess reports whether a link would replace the browser's session with one that may do less.
func (s *Server) wouldLoseAccess(w http.ResponseWriter, r *http.Request, link *access.Grant) bool {
	session := s.resumeSession(w, r)
	return session != nil && session.Role != link.Role && session.Role != access.View && link.Role != access.Admin
}

// signIn starts a session, or says what the problem is if there is no grant.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request, grant *access.Grant, problem string) {
	switch {
	case grant != nil:
		// A browser that signs in again stays in its session, so that signing out ends its earlier cookies too.
		for _, session := range s.clearCookies(w, r) {
			if session.Hash == grant.Hash {
				grant = session
			}
		}
		s.setSession(w, r, grant)
		redirect(w, "./")
	case s.wrongGuess(w, r):
		showSignIn(w, http.StatusTooManyRequests, "Too many wrong tokens have come from this address. Wait a few seconds.")
	default:
		showSignIn(w, http.StatusUnauthorized, problem)
	}
}

func showSignIn(w http.ResponseWriter, status int, problem string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = signInPage.Execute(w, problem) // the client has gone
}
