package web

import (
	"html/template"
	"net/http"
	"strings"
	"time"
)

var signInPage = template.Must(template.ParseFS(page, "page/signin.html"))

// signInRoutes are open to all, as are the two files that the sign-in page needs.
func (a *Access) signInRoutes(mux *router) {
	mux.HandleFunc("GET /signin", func(w http.ResponseWriter, r *http.Request) {
		switch code := r.FormValue("code"); {
		case code == "":
			showSignIn(w, http.StatusOK, "")
		case same(code, a.code) && time.Now().Before(a.codeEnds):
			a.startSession(w, r)
			redirect(w, "./")
		case a.resumeSession(w, r): // an old link, kept as a bookmark
			redirect(w, "./")
		default:
			showSignIn(w, http.StatusUnauthorized, "That link has expired. Sign in with the token.")
		}
	})
	mux.HandleFunc("POST /signin", func(w http.ResponseWriter, r *http.Request) {
		if !same(strings.TrimSpace(r.PostFormValue("token")), a.token) {
			showSignIn(w, http.StatusUnauthorized, "That is not the admin token.")
			return
		}
		a.startSession(w, r)
		redirect(w, "./")
	})
	mux.HandleFunc("POST /signout", func(w http.ResponseWriter, r *http.Request) {
		a.setCookie(w, r, "", -time.Second)
		redirect(w, "signin")
	})
	mux.HandleFunc("GET /page/base.css", servePageFile)
	mux.HandleFunc("GET /page/icon.svg", servePageFile)
}

func showSignIn(w http.ResponseWriter, status int, problem string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = signInPage.Execute(w, problem) // the client has gone
}
